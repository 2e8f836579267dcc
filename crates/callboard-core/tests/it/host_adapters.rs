//! What an engine needs to host a game that knows nothing of it.

use callboard_core::{App, Axis, Button, Error, Frame, Inspect, LocalRunner, Player, World};
use std::sync::{Arc, Mutex};

#[test]
fn a_stick_moves_an_axis_by_degrees_and_works_a_button_without_fluttering() {
    let (duck, steer) = (Button::new("duck"), Axis::new("steer"));
    let app = App::builder().button(duck, ["StickLeft"]).axis(steer, ["stickleft", "A"], ["D"]).build().unwrap();
    let mut runner = LocalRunner::new(World::new(&app, 0));
    let moves = [
        ("StickLeft", 0.5, (false, -50.0)),
        ("StickLeft", 0.75, (true, -75.0)),
        ("StickLeft", 0.5, (true, -50.0)),
        ("A", 1.0, (true, -100.0)),
        ("A", 0.0, (true, -50.0)),
        ("D", 7.0, (true, 50.0)),
        ("StickLeft", f32::NAN, (false, 100.0)),
        ("D", -1.0, (false, 0.0)),
    ];
    for (key, tilt, expected) in moves {
        assert!(runner.pad().tilt(key, tilt));
        runner.tick();
        let input = runner.world().input_of(Player::FIRST);
        assert_eq!((input.held(duck), (input.axis(steer) * 100.0).round()), expected, "{key} at {tilt}");
    }
}

#[test]
fn a_render_handler_is_no_state_and_outlasts_restores_and_errors_but_not_a_panic() {
    let mut world = World::new(&App::builder().build().unwrap(), 0);
    let (checksum, faults) = (world.checksum(), Arc::new(Mutex::new(Vec::new())));
    let noted = faults.clone();
    world.on_fault(move |fault| noted.lock().unwrap().push(fault.to_string()));
    world.on_render(|cx| {
        let alpha = cx.alpha();
        cx.local::<Vec<f32>>().push(alpha);
        assert!(alpha != 0.75, "the brush broke");
        if alpha == 0.5 { Err(Error::msg("no paint")) } else { Ok(()) }
    });
    assert_eq!(world.checksum(), checksum);
    world.restore(&World::new(&App::builder().resource("Other", 1_u8).build().unwrap(), 0).snapshot());
    [0.25, 0.5, 0.75, 1.0].into_iter().for_each(|alpha| world.render(Frame::new(0.0, 0.0).alpha(alpha)));
    assert_eq!(*world.local::<Vec<f32>>(), [0.25, 0.5, 0.75]);
    let faults = faults.lock().unwrap();
    assert!(matches!(&faults[..], [a, b] if a.contains("no paint") && b.contains("the brush broke")), "{faults:?}");
}
