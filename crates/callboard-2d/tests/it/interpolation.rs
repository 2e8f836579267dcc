use std::time::Duration;

use crate::support::*;

/// Where each figure is drawn along x, in a frame at this fraction between the last two ticks.
fn drawn(world: &mut World, alpha: f32) -> Vec<f32> {
    world.render(Frame::new(0.0, 0.0).alpha(alpha));
    shown(world)
}

fn shown(world: &mut World) -> Vec<f32> {
    let marks = crate::drawing::paint(world).into_iter().map(|mark| mark.bounds.center().x - 640.0);
    marks.map(|x| (x * 100.0).round() / 100.0).collect()
}

fn mover(x: f32) -> (Transform, Drift, Figure) {
    (at(x, 0.0), Drift(vec2(4.0, 0.0)), Figure::default())
}

#[test]
fn an_actor_is_drawn_between_its_last_two_ticks_and_never_slides_in_from_the_origin() {
    let mut world = start(&app());
    drawn(world.run(3), 0.5);
    spawn(&mut world, mover(500.0));
    assert_eq!(drawn(&mut world, 0.0), [500.0]);
    assert_eq!(
        [0.0, 0.25, 1.0].map(|alpha| drawn(world.run(u32::from(alpha == 0.0)), alpha)),
        [[500.0], [501.0], [504.0]]
    );
    assert_eq!(drawn(world.run(3), 0.5), [514.0]);
}

#[test]
fn a_teleport_does_not_smear_the_actor_or_its_children() {
    let mut world = start(&app());
    let cart = spawn(&mut world, mover(0.0));
    spawn(&mut world, Spawn::new((at(10.0, 0.0), Figure::default().layer(1))).parent(cart));
    drawn(&mut world, 1.0);
    write(&mut world, cart, |cart: &mut Transform| cart.teleport(vec2(400.0, 0.0)));
    assert_eq!(drawn(world.run(1), 0.5), [404.0, 414.0]);
    assert_eq!(drawn(world.run(1), 0.5), [406.0, 416.0]);
}

#[test]
fn a_pooled_actor_does_not_slide_from_its_last_life() {
    let mut world = start(app().prefab("spark", Prefab::new().with(mover(0.0)).pooled(Pool::new())));
    let first = spawn(&mut world, Spawn::prefab("spark"));
    drawn(world.run(1), 1.0);
    world.edit(|cx| cx.destroy(first));
    spawn(world.run(1), Spawn::prefab("spark").with(at(300.0, 0.0)));
    assert_eq!(drawn(&mut world, 0.5), [300.0]);
}

#[test]
fn a_child_keeps_to_its_parent_in_the_tick_that_it_appears_and_a_rewind_does_not_smear() {
    let mut world = start(&app());
    let (cart, snapshot) = (spawn(&mut world, mover(0.0)), world.snapshot());
    drawn(&mut world, 1.0);
    spawn(world.run(1), Spawn::new((at(10.0, 0.0), Figure::default().layer(1))).parent(cart));
    assert_eq!(drawn(&mut world, 0.5), [2.0, 12.0]);
    world.restore(&snapshot);
    assert_eq!(drawn(&mut world, 0.5), [0.0]);
}

#[test]
fn steady_motion_is_drawn_steadily_at_any_frame_rate() {
    for rate in [20.0, 50.0, 60.0, 144.0] {
        let mut world = start(&app());
        spawn(&mut world, mover(-300.0));
        let positions = [(); 30].map(|()| shown(world.frame(Duration::from_secs_f32(1.0 / rate)))[0]);
        for pair in positions[4..].windows(2) {
            assert!((pair[1] - pair[0] - 240.0 / rate).abs() < 0.03, "at {rate} frames a second: {positions:?}");
        }
    }
}

#[test]
fn a_correction_is_faded_in_unless_it_is_a_teleport() {
    for teleports in [false, true] {
        let mut world = start(&app());
        let cart = spawn(&mut world, mover(0.0));
        spawn(&mut world, Spawn::new((at(10.0, 0.0), Figure::default().layer(1))).parent(cart));
        drawn(world.run(1), 1.0);
        let uncorrected = World::clone(world.run(1));
        write(&mut world, cart, |cart: &mut Transform| match teleports {
            true => cart.teleport(vec2(88.0, 0.0)),
            false => cart.position.x = 88.0,
        });
        let frames = [1.0, 2.0, 3.0, 99.0].map(|number| {
            let frame = Frame::new(number, if number < 9.0 { 0.05 } else { 5.0 }).alpha(0.5);
            world.render(if number == 1.0 { frame.corrected_from(&uncorrected) } else { frame });
            shown(&mut world)
        });
        let expected = if teleports { [88.0; 4] } else { [6.0, 46.0, 66.0, 86.0] };
        assert_eq!(frames, expected.map(|x| [x, x + 10.0]));
    }
}

#[test]
fn a_proxy_is_drawn_between_confirmed_ticks_whatever_tick_is_predicted() {
    let mut confirmed = start(&app());
    spawn(&mut confirmed, mover(0.0));
    let mut predicted = World::clone(&confirmed);
    predicted.predict_only(Some(Player::FIRST));
    let frames = [9, 7, 12].map(|ahead| {
        predicted.clone_from(confirmed.run(1));
        (0..ahead).for_each(|_| predicted.step(&Inputs::new()));
        predicted.render(Frame::new(0.0, 0.0).alpha(0.9).proxies_at(confirmed.tick(), 0.25));
        shown(&mut predicted)[0]
    });
    assert_eq!(frames, [4.0, 5.0, 9.0]);
}
