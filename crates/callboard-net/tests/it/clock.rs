use crate::rig::*;

/// How many of some taps came late, and how far ahead of the server the client then is.
fn tap_for(rig: &mut Rig, frames: u32) -> (u64, u64) {
    let before = rig.guests[0].client.stats().late_inputs;
    for _ in 0..frames / 10 {
        rig.guests[0].tap();
        rig.run(10);
    }
    (rig.guests[0].client.stats().late_inputs - before, rig.guests[0].shown().tick() - rig.world().tick())
}

#[test]
fn a_client_runs_just_far_enough_ahead_for_its_inputs_to_arrive_in_time() {
    for (round_trip, one_way) in [(0, 1), (100, 4), (400, 13)] {
        let mut rig = Rig::new();
        rig.join(lag(round_trip));
        let (late, lead) = tap_for(&mut rig, 600);
        assert!(late == 0 && (one_way..=one_way + 3).contains(&lead), "{round_trip} ms: {late} late, {lead} ahead");
        // Each way, a datagram waits for the next frame twice: in the link and at its end.
        let measured = rig.guests[0].client.stats().round_trip;
        assert!((millis(round_trip)..millis(round_trip + 55)).contains(&measured), "{measured:?}");
    }
}

#[test]
fn a_clock_that_runs_fast_or_slow_is_kept_in_step() {
    for rate in [0.995, 1.005] {
        let mut rig = Rig::new();
        rig.join(lag(100));
        rig.guests[0].rate = rate;
        let (late, lead) = tap_for(&mut rig, 6000);
        assert!(late == 0 && lead <= 9, "at {rate}: {late} late, {lead} ahead");
    }
}

#[test]
fn a_client_falls_back_in_step_after_the_server_has_stalled() {
    let mut rig = Rig::new();
    rig.join(lag(100));
    (0..120).for_each(|_| _ = rig.guests[0].client.update(FRAME));
    assert_eq!(rig.guests[0].client.stats().ahead, 60);
    rig.server.update(FRAME * 120);
    rig.run(720);
    let (late, lead) = tap_for(&mut rig, 300);
    assert!(late == 0 && lead <= 7, "{late} late, {lead} ahead");
}

#[test]
fn input_delay_shows_a_press_later_and_shortens_the_prediction() {
    let mut rig = Rig::new();
    rig.join(lag(150));
    let mut ahead = Vec::new();
    for delay in [0, 4, 30, 2] {
        let mut settings = ClientSettings::default();
        settings.input_delay = delay;
        rig.guests[0].client.set_settings(settings).unwrap();
        rig.run(120);
        let tick = rig.guests[0].shown().tick();
        rig.guests[0].tap();
        rig.run(120);
        assert_eq!(rig.pawn(0).pressed_at, tick + 1 + u64::from(delay));
        ahead.push(rig.guests[0].client.stats().ahead);
    }
    assert!(ahead[0].abs_diff(ahead[1] + 4) <= 1 && ahead[2] == 0, "{ahead:?}");
}
