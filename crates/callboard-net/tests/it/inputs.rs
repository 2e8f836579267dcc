use crate::rig::*;

#[test]
fn each_press_and_release_is_seen_by_exactly_one_tick_even_across_an_outage() {
    let mut rig = Rig::new();
    rig.join(bad());
    for round in 0..60 {
        rig.network.set_unplugged(rig.guests[0].address, (20..26).contains(&round));
        rig.guests[0].tap();
        rig.run(1 + round % 11);
    }
    rig.run(120);
    assert_eq!((rig.pawn(0).presses, rig.pawn(0).releases), (60, 60));
    assert!(rig.guests[0].client.stats().late_inputs > 0);
}

#[test]
fn each_tap_of_an_axis_is_seen_by_exactly_one_tick_even_across_an_outage() {
    let mut rig = Rig::new();
    rig.join(bad());
    let start = rig.pawn(0).x;
    for round in 0..60 {
        rig.network.set_unplugged(rig.guests[0].address, (20..26).contains(&round));
        for down in [true, false] {
            assert!(rig.guests[0].client.pad().key("Right", down));
        }
        rig.run(2 + round % 11);
    }
    rig.run(120);
    // A release that is late can make a tap longer, but none is lost.
    assert_eq!(rig.pawn(0).strides, 60);
    assert!(rig.pawn(0).x >= start + 60.0 && rig.guests[0].client.stats().late_inputs > 0);
}

#[test]
fn a_silent_player_goes_on_holding_and_stalls_nobody() {
    let mut rig = Rig::new();
    let [other, silent] = [(); 2].map(|()| rig.join(lag(60)));
    rig.guests[silent].hold(true);
    rig.run(20);
    rig.guests[silent].rate = 0.0;
    let before = [rig.world().tick(), rig.guests[other].shown().tick()];
    rig.run(300);
    assert_eq!(rig.world().tick(), before[0] + 300);
    assert!(rig.guests[other].shown().tick().abs_diff(before[1] + 300) <= 1);
    assert_eq!((rig.pawn(silent).presses, rig.pawn(silent).releases), (1, 0));

    // It wakes from one long frame, and plays on.
    rig.guests[silent].client.update(FRAME * 300);
    rig.guests[silent].rate = 1.0;
    rig.run(60);
    rig.guests[silent].hold(false);
    rig.run(30);
    assert_eq!(rig.pawn(silent).releases, 1);
    rig.finish([other, silent]);
}

#[test]
fn a_backlog_of_axis_changes_clears() {
    let mut rig = Rig::new();
    rig.join(lag(60));
    let mut late = Vec::new();
    for frame in 0..400 {
        rig.network.set_unplugged(rig.guests[0].address, (30..70).contains(&frame));
        rig.guests[0].client.pad().set_axis(WALK, frame as f32 / 400.0).unwrap();
        rig.frame();
        late.push(rig.guests[0].client.stats().late_inputs);
    }
    assert!(late[120] > 20 && late[399] == late[120], "{} and {}", late[120], late[399]);
}

#[test]
fn a_burst_of_commands_waits_its_turn_and_holds_up_no_press() {
    let mut rig = Rig::new();
    rig.join(bad());
    (0..40).for_each(|number| rig.guests[0].order(Order::Say(number, "x".repeat(900))));
    rig.run(120);
    rig.guests[0].tap();
    assert!(rig.until(|rig| rig.pawn(0).presses == 1) < 60);
    let said = |rig: &Rig| rig.world().resource::<Minutes>().unwrap().said[&Player::FIRST];
    assert!(said(&rig) < 15);
    rig.until(|rig| said(rig) == 40);
    assert_eq!(rig.world().resource::<Minutes>().unwrap().out_of_turn, 0);
    rig.finish([0]);
}

#[test]
fn a_command_that_a_server_would_refuse_is_named_and_not_sent() {
    let mut rig = Rig::new();
    rig.join(lag(0));
    rig.guests[0].order(Order::Say(0, "x".repeat(limits::COMMAND_BYTES)));
    rig.guests[0].client.pad().command(Pawn::default());
    rig.run(10);
    let notices: Vec<_> = rig.guests[0].client.take_notices().iter().map(Notice::to_string).collect();
    assert!(notices[0].contains("`Order` takes") && notices[0].ends_with("the limit is 1024"), "{notices:?}");
    assert!(notices[1].contains("Pawn") && notices.len() == 2, "{notices:?}");
    rig.finish([0]);
}

#[test]
fn a_client_at_a_thousand_frames_a_second_keeps_within_the_limits() {
    let mut rig = Rig::new();
    rig.join(lag(200));
    rig.guests[0].rate = 0.0;
    for frame in 0..12_000 {
        rig.guests[0].hold(frame % 2 == 0);
        if frame % 10 == 0 {
            rig.guests[0].order(Order::Say(frame / 10, "x".repeat(500)));
        }
        rig.server.update(millis(1));
        rig.guests[0].client.update(millis(1));
    }
    assert_eq!(rig.guests[0].client.status(), Status::Playing);
}

#[test]
fn a_long_outage_keeps_its_first_seconds_taps_eight_more_and_every_command() {
    let mut rig = Rig::new();
    let guest = rig.join(lag(30));
    rig.network.set_unplugged(rig.guests[guest].address, true);
    for (taps, frames) in [(3, 90), (20, 200)] {
        for _ in 0..taps {
            rig.guests[guest].tap();
            rig.run(4);
        }
        rig.run(frames);
    }
    for number in 0..30 {
        rig.guests[guest].order(Order::Say(number, String::new()));
    }
    assert_eq!(rig.pawn(guest).presses, 0);
    rig.network.set_unplugged(rig.guests[guest].address, false);
    rig.run(120);
    let minutes = rig.world().resource::<Minutes>().unwrap();
    assert_eq!((rig.pawn(guest).presses, rig.pawn(guest).releases), (3 + 8, 3 + 8));
    assert_eq!((minutes.said[&Player::FIRST], minutes.out_of_turn), (30, 0));
}
