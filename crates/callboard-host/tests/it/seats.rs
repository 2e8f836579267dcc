//! Several players at one machine.

use crate::rig::*;

fn plug(host: &mut Host, gamepad: u64, is_plugged: bool) {
    host.input(DeviceEvent::Gamepad(GamepadId(gamepad), is_plugged));
}

#[test]
fn a_game_has_one_seat_unless_it_declares_more_and_every_device_works_it() {
    let mut host = fresh(&builder());
    host.tap("Z").tap("Q").tap_on(1, "PadSouth").tap_on(2, "PadSouth").tap_on(2, "PadStart");
    assert_eq!((host.players(), host.hops()), (vec![0], vec![(0, 4)]));
}

#[test]
fn a_press_on_another_device_takes_the_next_seat_and_does_nothing_else() {
    let mut host = fresh(&couch());
    host.tap_on(7, "PadSouth").tap("Q").tap_on(9, "PadSouth");
    assert_eq!((host.players(), host.hops()), (vec![0, 1, 2], vec![(0, 1)]));
    host.tap("Q").tap("Q").tap_on(9, "PadSouth");
    assert_eq!(host.hops(), [(0, 1), (1, 2), (2, 1)]);
    let devices: Vec<_> = host.devices().seats().iter().filter_map(Seat::device).collect();
    assert_eq!(devices, [Device::Gamepad(GamepadId(7)), Device::Keyboard(1), Device::Gamepad(GamepadId(9))]);

    // With every seat taken a spare gamepad is dead, and the main keys go to the first player.
    host.tap_on(4, "PadSouth").tap("Z");
    assert_eq!(host.hops(), [(0, 2), (1, 2), (2, 1)]);
}

#[test]
fn with_a_button_to_join_one_player_has_the_whole_keyboard_until_that_is_pressed() {
    let mut host = fresh(couch().join_button(JOIN));
    let walks = |host: &mut Host| [0, 1].map(|seat| host.world().unwrap().input_of(Player::new(seat)).axis(WALK));
    host.tap("Q").tap("Z").key("D", true).key("Left", true).ticks(2);
    assert_eq!((host.hops(), walks(&mut host)), (vec![(0, 2)], [0.0, 0.0]));
    // The first player lets go of the part that they have given up, and keeps the rest.
    assert_eq!(walks(host.tap("Tab")), [-1.0, 0.0]);
    assert_eq!(walks(host.key("D", false).key("D", true).ticks(1)), [-1.0, 1.0]);
    assert_eq!([None, Some(Player::FIRST), Some(SECOND)].map(|it| host.devices().prompt(it, HOP)), ["Q", "Z", "Q"]);
}

#[test]
fn a_first_player_who_has_pressed_nothing_is_not_told_of_the_seconds_keys() {
    let mut host = fresh(couch().join_button(JOIN));
    host.tap("Tab");
    assert_eq!([Player::FIRST, SECOND].map(|player| host.devices().prompt(Some(player), HOP)), ["Z", "Q"]);
}

#[test]
fn gamepads_that_are_unplugged_come_back_to_their_seats_in_any_order() {
    let mut host = fresh(&couch());
    host.tap_on(1, "PadSouth").tap_on(2, "PadSouth");
    host.input(DeviceEvent::Stick(GamepadId(2), StickAxis::LeftX, 1.0));
    assert_eq!(host.ticks(1).world().unwrap().input_of(SECOND).axis(WALK), 1.0);
    for gamepad in [1, 2] {
        plug(&mut host, gamepad, false);
    }
    assert_eq!(host.ticks(1).world().unwrap().input_of(SECOND).axis(WALK), 0.0);
    assert!(host.devices().seats()[..2].iter().all(Seat::is_unplugged));
    assert_eq!(host.told(), [(NoticeKind::Unplugged, ""); 2]);

    for gamepad in [2, 1] {
        plug(&mut host, gamepad, true);
    }
    host.tap_on(2, "PadSouth");
    // Another gamepad takes over a seat that waits, before any free one.
    plug(&mut host, 2, false);
    host.tap_on(5, "PadSouth").tap_on(5, "PadSouth");
    assert_eq!((host.players(), host.hops(), host.ledger().joins), (vec![0, 1], vec![(0, 1), (1, 2)], 2));
}

#[test]
fn a_player_leaves_by_a_menu_or_by_the_game_and_the_last_one_quits() {
    let mut host = fresh(&couch());
    host.tap("Z").tap("Q").tap_on(1, "PadSouth");
    host.devices().leave(1);
    assert_eq!(host.ticks(2).players(), [0, 2]);
    assert_eq!(host.order(Order::Resign).players(), [2]);
    host.devices().leave(2);
    assert_eq!((host.tap_on(1, "PadSouth").hops(), host.is_finished()), (vec![(0, 1), (2, 1)], false));
    assert!(host.order(Order::Resign).is_finished());
}

#[test]
fn a_saves_second_player_stands_still_until_somebody_takes_their_seat() {
    let storage = MemoryStorage::new();
    let mut first = start(&couch(), &storage);
    first.tap("Z").tap("Q").tap("Q").key("D", true).order(Order::Save("two".into()));

    let mut later = start(&couch(), &storage);
    later.order(Order::Load("two".into()));
    assert_eq!((later.players(), later.world().unwrap().input_of(SECOND).axis(WALK)), (vec![0, 1], 0.0));
    later.tap("Z").tap_on(3, "PadSouth").tap_on(3, "PadSouth");
    assert_eq!((later.hops(), later.ledger().joins), (vec![(0, 2), (1, 2)], 2));
}

#[test]
fn a_recording_has_every_player() {
    let mut host = Host::builder(&couch().build().unwrap(), MemoryStorage::new()).record(true).start().unwrap();
    host.tap("Z").tap("Q").tap("Q").tap_on(1, "PadSouth").tap_on(1, "PadSouth");
    let mut replay = Replay::new(host.recording().unwrap().clone());
    replay.seek(usize::MAX).unwrap();
    assert_eq!((replay.world().checksum(), host.hops().len()), (host.world().unwrap().checksum(), 3));
}

#[test]
fn a_key_or_a_part_of_the_keyboard_that_cannot_be_is_refused() {
    let error = |app: &mut AppBuilder| {
        Host::builder(&app.build().unwrap(), MemoryStorage::new()).start().unwrap_err().to_string()
    };
    let misspelt = error(builder().button(Button::new("menu"), ["Escpae"]));
    assert_eq!(misspelt, "the game binds the unknown key \"Escpae\"; did you mean \"Escape\"?");
    assert!(error(couch().keyboard_part(["Q"])).ends_with("is in another part too"));
    assert!(error(couch().keyboard_part(["K"])).ends_with("is bound to nothing"));
    assert!(error(couch().keyboard_part(["PadSouth"])).ends_with("is a gamepad's"));
}

#[test]
fn no_more_players_sit_down_at_the_start_than_the_game_has_seats() {
    let start = |players| Host::builder(&couch().build().unwrap(), MemoryStorage::new()).players(players).start();
    assert_eq!(start(3).unwrap().ticks(1).players(), [0, 1, 2]);
    assert!(start(4).unwrap_err().to_string().contains("seats for 3 at one machine, not 4"));
}
