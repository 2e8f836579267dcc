//! Keys, sticks, bindings and the pointer, and what render hooks see of them.

use std::time::Duration;

use callboard_2d::{Viewport, vec2};

use crate::rig::*;

const MAIN: Layout = Layout::Keyboard(0);

fn push(host: &mut Host, [x, y]: [f32; 2]) -> [f32; 2] {
    host.input(DeviceEvent::Stick(GamepadId(0), StickAxis::LeftX, x));
    host.input(DeviceEvent::Stick(GamepadId(0), StickAxis::LeftY, y));
    let input = host.ticks(3).world().unwrap().input_of(Player::FIRST);
    [WALK, CLIMB].map(|axis| (input.axis(axis) * 1000.0).round() / 1000.0)
}

#[test]
fn a_stick_has_a_round_dead_zone_that_keeps_its_direction() {
    let mut host = fresh(&builder());
    assert_eq!(push(&mut host, [0.14, -0.14]), [0.0, 0.0]);
    assert_eq!(push(&mut host, [-0.6, 0.0]), [-0.5, 0.0]);
    // A square dead zone would lose the small part of this, and a corner is no further than a side.
    assert_eq!(push(&mut host, [0.96, 0.28]), [0.96, 0.28]);
    assert_eq!(push(&mut host, [1.0, -1.0]), [0.707, -0.707]);
    assert_eq!(push(&mut host, [f32::NAN, 0.0]), [0.0, 0.0]);
    host.settings().set_dead_zone(0.5);
    assert_eq!(push(&mut host, [0.75, 0.0]), [0.5, 0.0]);
}

#[test]
fn a_prompt_names_the_button_on_the_screen_while_that_is_touched() {
    let mut host = fresh(builder().plugin(WindowOptions::new().touch_button("Hop!", "PadSouth")));
    host.input(DeviceEvent::Touched);
    assert_eq!(host.tap("PadSouth").tap("MouseLeft").devices().prompt(None, HOP), "Hop!");
    assert_eq!(host.tap("Z").devices().prompt(None, HOP), "Z");
    assert_eq!(host.hops(), [(0, 2)]);

    let app = builder().plugin(WindowOptions::new().touch_button("Hop!", "PadSouht")).build().unwrap();
    assert!(Host::builder(&app, MemoryStorage::new()).start().unwrap_err().to_string().contains("`PadSouht`"));
}

#[test]
fn a_key_is_bound_by_its_place_and_shown_by_its_label() {
    let storage = MemoryStorage::new();
    let mut host = start(&builder(), &storage);
    for (place, label) in [("Z", 'w'), ("1", '&'), ("2", 'é'), ("Semicolon", 'm'), ("Numpad1", 'x'), ("B", 'b')] {
        host.input(DeviceEvent::Label(key(place), label));
    }
    // Shift changes no key, and the keypad stands in for the digits.
    host.key("ShiftLeft", true).tap("1").tap("Z").tap("Numpad1").settle();
    assert_eq!(host.hops(), [(0, 3)]);
    for mut host in [host, start(&builder(), &storage)] {
        let labels = ["Z", "1", "2", "Semicolon", "Numpad1", "Comma", "Space"].map(|it| host.devices().label(key(it)));
        assert_eq!(labels, ["W", "&", "é", "M", "Numpad 1", ",", "Space"]);
        let in_words = ["ShiftLeft", "LeftStickUp", "F11"].map(|it| host.devices().label(key(it)));
        assert_eq!(in_words, ["Left Shift", "Left Stick Up", "F11"]);
        assert_eq!(host.devices().prompt(None, HOP), "W");
    }
}

#[test]
fn a_new_key_is_waited_for_works_at_once_and_is_stored() {
    let storage = MemoryStorage::new();
    let mut host = start(&builder(), &storage);
    host.devices().rebind(MAIN, HOP).unwrap();
    host.key("K", true).key("K", true).ticks(2).key("K", false);
    assert_eq!((host.hops(), host.seen().presses.len(), host.devices().rebinding()), (vec![], 0, None));
    assert!(matches!(&host.seen().rebounds[..], [it] if it.key == Some(key("K")) && it.conflicts.is_empty()));
    assert_eq!(host.tap("K").tap("Z").tap_on(0, "PadSouth").settle().hops(), [(0, 2)]);

    let mut later = start(&builder(), &storage);
    assert_eq!(later.tap("K").tap("Z").hops(), [(0, 1)]);
    later.devices().bindings().reset(MAIN);
    later.settle();
    assert_eq!(start(&builder(), &storage).tap("K").tap("Z").tap("Q").hops(), [(0, 2)]);
}

#[test]
fn escape_or_another_kind_of_device_backs_out_and_a_stick_can_be_the_new_key() {
    let mut host = fresh(&builder());
    for (layout, name) in [(MAIN, "Escape"), (MAIN, "PadNorth"), (Layout::Gamepad, "K")] {
        host.devices().rebind(layout, HOP).unwrap();
        assert_eq!(host.tap(name).seen().rebounds.pop().unwrap().key, None);
    }
    host.devices().rebind(Layout::Gamepad, HOP).unwrap();
    for value in [0.3, -0.9, 0.0, -0.9, 0.0] {
        host.input(DeviceEvent::Stick(GamepadId(0), StickAxis::RightY, value));
    }
    assert_eq!(host.ticks(4).devices().bindings().keys(Layout::Gamepad, HOP), [key("RightStickDown")]);
    assert_eq!(host.tap("Z").hops(), [(0, 2)]);
    assert!(host.devices().rebind(Layout::Keyboard(3), HOP).is_err());
    assert!(host.devices().bindings().bind(MAIN, HOP, &[key("PadEast")]).is_err());
}

#[test]
fn a_conflict_is_reported_also_with_another_players_keys_and_the_hosts_own() {
    let mut app = builder_with(assists().quick_save("F5", "F9"));
    let mut host = fresh(app.seats(2).keyboard_part(["Q", "A", "D"]).button(Button::new("duck"), ["Z"]));
    assert_eq!(host.devices().bindings().conflicts(MAIN, HOP), [], "the game itself gives Z two uses");
    let expected = [
        ("Left", MAIN, Action::Negative(WALK)),
        ("Q", Layout::Keyboard(1), HOP.into()),
        ("F5", MAIN, Action::QuickSave),
    ];
    for (name, layout, action) in expected {
        host.devices().rebind(MAIN, HOP).unwrap();
        let conflicts = host.tap(name).seen().rebounds.pop().unwrap().conflicts;
        assert!(matches!(conflicts[..], [it] if (it.key, it.layout, it.action) == (key(name), layout, action)));
    }
}

#[test]
fn a_key_that_is_held_while_its_binding_changes_is_still_let_go() {
    let mut host = fresh(&builder());
    host.key("Z", true).ticks(1).devices().bindings().bind(MAIN, HOP, &[key("K")]).unwrap();
    assert!(!host.key("Z", false).ticks(1).world().unwrap().input_of(Player::FIRST).held(HOP));
}

#[test]
fn a_render_hook_gets_each_press_and_character_once_at_any_frame_rate() {
    for hertz in [2, 30, 144] {
        let mut host = fresh(&builder());
        for step in 0..1440 {
            if step % 144 == 0 {
                host.key("Z", true).key("Z", true).key("Z", false).input(DeviceEvent::Text("한\u{8}".into()));
            }
            if step % (1440 / hertz) == 0 {
                host.frame(Duration::from_secs(1) / hertz);
            }
        }
        let seen = host.ticks(1).seen();
        assert!(seen.presses.iter().all(|it| it.actions == [HOP.into()] && it.player == Some(Player::FIRST)));
        assert_eq!((seen.presses.len(), &seen.typed), (10, &"한".repeat(10)), "{hertz} Hz");
    }
}

#[test]
fn an_open_menu_keeps_keys_from_the_game_and_so_does_the_key_that_closes_it() {
    let mut host = fresh(&builder());
    let is_held = |host: &mut Host| host.ticks(2).world().unwrap().input_of(Player::FIRST).held(HOP);
    assert!(is_held(host.key("Z", true)));
    host.seen().is_menu_open = true;
    assert!(!is_held(&mut host) && !is_held(host.tap("Q").key("1", true)));
    host.seen().is_menu_open = false;
    assert!(!is_held(host.ticks(1).key("1", true)));
    assert_eq!((host.tap("Q").hops(), host.seen().presses.len()), (vec![(0, 2)], 4));
}

#[test]
fn the_pointer_is_a_position_in_the_world_for_whoever_has_the_mouse() {
    let pointer = |host: &mut Host| host.ticks(1).world().unwrap().input_of(Player::FIRST).pointer();
    for (app, expected) in [(builder().pointer_input().clone(), Some([990.0, -25.0])), (builder(), None)] {
        let mut host = fresh(&app);
        let view = &mut host.world_mut().unwrap().local::<Viewport>().view;
        (view.center, view.zoom) = (vec2(1000.0, 0.0), 2.0);
        host.input(DeviceEvent::Resized([400.0, 300.0], 1.0));
        host.input(DeviceEvent::Pointer(Some([180.0, 100.0])));
        assert_eq!((pointer(&mut host), pointer(host.tap_on(0, "PadSouth"))), (expected, None));
    }
}
