//! Rigid bodies under pauses, time scales, pools, levels, saves and patches, and with values that cannot be right.

use crate::{rigid_bodies::*, support::*};

fn tower(world: &mut World) -> Vec<Actor> {
    (0..5)
        .map(|nth| spawn(world, crate_at(nth as f32 * 3.0, -20.0 - nth as f32 * 24.0, RigidBody::default())))
        .collect()
}

#[test]
fn a_pause_and_a_hit_stop_leave_no_trace() {
    let run = |stop: fn(&mut WorldCx, bool)| {
        let (mut world, _) = yard();
        let crates = tower(&mut world);
        world.run(25).edit(|cx| stop(cx, true));
        let ticks = if world.is_paused() || world.world_time_scale() == 0.0 { 17 } else { 0 };
        world.run(ticks).edit(|cx| stop(cx, false));
        world.run(40);
        crates.into_iter().map(|it| (place(&world, it), rigid(&world, it))).collect::<Vec<_>>()
    };
    let plain = run(|_, _| {});
    assert_eq!(run(|cx, on| cx.set_paused(on)), plain);
    assert_eq!(run(|cx, on| cx.set_world_time_scale(if on { 0.0 } else { 1.0 }).unwrap()), plain);
}

#[test]
fn a_time_scale_changes_when_a_body_gets_somewhere_and_not_where() {
    for (scale, is_own) in [(0.25, false), (4.0, false), (0.25, true), (2.0, true)] {
        let mut world = start(&game(GRAVITY));
        let thrown = spawn(&mut world, crate_at(0.0, 0.0, RigidBody::default().velocity(vec2(100.0, -300.0))));
        world
            .edit(|cx| if is_own { cx.set_time_scale(thrown, scale) } else { cx.set_world_time_scale(scale) })
            .unwrap();
        assert_within(place(world.run((60.0 / scale) as u32), thrown), 100.0, 0.0, 3.0);
        assert_within(rigid(&world, thrown).velocity, 100.0, 300.0, 0.5);
    }
}

#[test]
fn a_frozen_body_is_solid_and_goes_on_with_its_velocity_and_the_impulses_that_it_took() {
    let freezes: [fn(&mut WorldCx, [Actor; 2], bool); 3] = [
        |cx, [it, _], on| cx.set_culled(it, Cull::Simulation, on).unwrap(),
        |cx, [it, _], on| cx.set_time_scale(it, if on { 0.0 } else { 1.0 }).unwrap(),
        |cx, [_, other], on| {
            cx.set_runs_while_paused(other, true).unwrap();
            cx.set_paused(on);
        },
    ];
    for freeze in freezes {
        let mut world = start(&game(GRAVITY));
        let frozen = spawn(&mut world, crate_at(0.0, 0.0, RigidBody::default().velocity(vec2(50.0, 0.0))));
        let other = spawn(&mut world, crate_at(0.0, -40.0, RigidBody::default()));
        let before = (place(world.run(2), frozen), rigid(&world, frozen).velocity);
        world.edit(|cx| freeze(cx, [frozen, other], true));
        write(world.run(1), frozen, |it: &mut RigidBody| it.add_impulse(vec2(30.0, 0.0)));
        assert_eq!((place(world.run(120), frozen), rigid(&world, frozen).velocity), before);
        assert_within(place(&world, other), 0.0, before.0.y - 16.0, 0.2);
        world.edit(|cx| cx.destroy(other));
        world.edit(|cx| {
            cx.set_paused(false);
            cx.set_culled(frozen, Cull::Simulation, false).and(cx.set_time_scale(frozen, 1.0)).unwrap();
        });
        assert_within(rigid(world.run(1), frozen).velocity, 80.0, 30.0, 0.01);
    }
}

#[test]
fn culling_and_a_patch_send_no_contact_event() {
    let (mut world, floor) = yard();
    let resting = spawn(&mut world, (crate_at(0.0, -8.0, RigidBody::default()), Ear));
    assert_eq!(heard(world.run(10)), [(resting, Heard::Enter, floor)]);
    for culled in [true, false] {
        world.run(50).edit(|cx| cx.set_culled(resting, Cull::Simulation, culled)).unwrap();
    }
    world.run(50).reload(&game(GRAVITY).prefab("new", Prefab::new()).build().unwrap()).unwrap();
    assert_eq!(heard(world.run(50)), []);
}

#[test]
fn what_lay_on_a_destroyed_body_hears_one_exit_and_falls() {
    let (mut world, floor) = yard();
    let lower = spawn(&mut world, crate_at(0.0, -8.0, RigidBody::default()));
    let upper = spawn(&mut world, (crate_at(0.0, -24.0, RigidBody::default()), Ear));
    assert!(rigid(world.run(90), upper).is_asleep());
    world.edit(|cx| cx.destroy(lower));
    assert_within(place(world.run(60), upper), 0.0, -8.0, 0.1);
    assert_eq!(
        heard(&mut world),
        [(upper, Heard::Enter, lower), (upper, Heard::Exit, lower), (upper, Heard::Enter, floor)]
    );
}

#[test]
fn a_pooled_body_keeps_nothing_of_its_last_life() {
    let prefab = Prefab::new().with(crate_at(0.0, 0.0, RigidBody::default())).pooled(Pool::new());
    let mut world = start(game(0.0).prefab("crate", prefab));
    let first = spawn(&mut world, Spawn::prefab("crate"));
    write(&mut world, first, |it: &mut RigidBody| it.add_impulse_at(vec2(90.0, 0.0), Vec2::Y));
    world.run(10).edit(|cx| cx.destroy(first));
    let passer = spawn(&mut world, crate_at(60.0, 0.0, RigidBody::default().velocity(vec2(-120.0, 0.0))));
    assert_within(place(world.run(60), passer), -60.0, 0.0, 0.01);
    assert_eq!(world.idle_count("crate"), 1);
    let second = spawn(&mut world, Spawn::prefab("crate"));
    assert_eq!(*world.run(10).of::<Transform>(second).unwrap(), at(0.0, 0.0));
}

#[test]
fn a_floor_holds_while_its_level_is_in() {
    let level = Level::new().place(Prefab::new().with((at(0.0, 0.0), TileMap::new("room"))));
    let mut world = start(game(GRAVITY).level("room", level).level("sky", Level::new()).first_level("sky"));
    let room = world.edit(|cx| cx.add_level("room")).unwrap();
    let resting = spawn(&mut world, crate_at(40.0, 0.0, RigidBody::default()));
    assert_within(place(world.run(90), resting), 40.0, 40.0, 0.1);
    world.edit(|cx| cx.remove_level(room)).unwrap();
    assert!(place(world.run(30), resting).y > 100.0);
}

#[test]
fn a_sleeping_body_follows_a_patch_to_its_tiles_and_a_change_of_gravity() {
    let mut world = start(&game(GRAVITY));
    spawn(&mut world, (at(0.0, 0.0), TileMap::new("room")));
    let resting = spawn(&mut world, crate_at(40.0, 0.0, RigidBody::default()));
    assert!(rigid(world.run(120), resting).is_asleep());
    let deeper = game(GRAVITY).tiles("room", tiles(&["####", "", "", "", "", "####"])).build().unwrap();
    let mut world = TestWorld::with(&deeper, |_| World::from_bytes(&deeper, &world.to_bytes().unwrap()).unwrap());
    write(&mut world, resting, |_: &mut RigidBody| {});
    assert_within(place(world.run(120), resting), 40.0, 72.0, 0.1);
    world.edit(|cx| cx.resource_mut::<Gravity>().map(|it| it.0.y = -GRAVITY)).unwrap();
    assert_within(place(world.run(120), resting), 40.0, 24.0, 0.1);
}

#[test]
fn a_save_of_another_solver_is_rebuilt_from_its_controllers() {
    let (mut world, _) = yard();
    let pin = Joint::hinge().anchor(vec2(-40.0, 0.0));
    let bob = spawn(&mut world, (crate_at(200.0, -100.0, RigidBody::default()), pin));
    let crates = tower(&mut world);
    let mut bytes = world.run(20).to_bytes().unwrap();
    let tag = bytes.windows(9).position(|it| it == b"rapier2d ").unwrap();
    bytes[tag + 9] = b'9';
    bytes[tag + 40..tag + 200].fill(b'?');
    let end = bytes.len() - 8;
    let hash = xxhash_rust::xxh3::xxh3_64(&bytes[..end]);
    bytes[end..].copy_from_slice(&hash.to_le_bytes());
    let mut loaded = TestWorld::with(world.app(), |_| World::from_bytes(world.app(), &bytes).unwrap());
    world.run(20);
    loaded.run(20);
    for node in crates.into_iter().chain([bob]) {
        assert_within(place(&loaded, node), place(&world, node).x, place(&world, node).y, 1.0);
    }
}

#[test]
fn a_value_that_cannot_be_right_is_one_fault_that_names_the_actor() {
    type Mistake = fn(&mut WorldCx, Actor) -> Result;
    let mistakes: [(&str, Mistake); 8] = [
        ("mass is 0", |cx, it| Ok(cx.of_mut::<RigidBody>(it).map(|it| it.mass = 0.0)?)),
        ("mass is NaN", |cx, it| Ok(cx.of_mut::<RigidBody>(it).map(|it| it.mass = f32::NAN)?)),
        ("friction is -1", |cx, it| Ok(cx.of_mut::<RigidBody>(it).map(|it| it.friction = -1.0)?)),
        ("velocity is inf", |cx, it| Ok(cx.of_mut::<RigidBody>(it).map(|it| it.velocity.y = f32::INFINITY)?)),
        ("force is NaN", |cx, it| Ok(cx.of_mut::<RigidBody>(it).map(|it| it.add_force(Vec2::NAN))?)),
        ("impulse is", |cx, it| Ok(cx.of_mut::<RigidBody>(it).map(|it| it.add_impulse(Vec2::MAX))?)),
        ("position", |cx, it| Ok(cx.of_mut::<Transform>(it).map(|it| it.position.x = 1e30)?)),
        ("`Body` moves it", |cx, it| Ok(cx.add(it, Body::default()).map(drop)?)),
    ];
    for (words, mistake) in mistakes {
        let (mut world, _) = yard();
        let (bad, good) = (
            spawn(&mut world, crate_at(0.0, -50.0, RigidBody::default())),
            spawn(&mut world, crate_at(50.0, -50.0, RigidBody::default())),
        );
        world.allow_faults().run(2).edit(|cx| mistake(cx, bad)).unwrap();
        let faults = world.run(60).faults();
        assert!(
            matches!(&faults[..], [it] if it.contains(words) && it.contains(&bad.to_string())),
            "{words}: {faults:?}"
        );
        assert!(!world.is_enabled::<RigidBody>(bad));
        assert_within(place(&world, good), 50.0, -8.0, 0.1);
    }
    assert!(game(f32::NAN).build().unwrap_err().to_string().contains("finite gravity"));
}

#[test]
fn shapes_with_no_area_and_extreme_numbers_do_no_harm() {
    let (mut world, _) = yard();
    let line = Shape::Triangle(Vec2::ZERO, Vec2::X * 9.0, Vec2::X * 4.0);
    let shapes = [
        Shape::POINT,
        Shape::Circle(0.0),
        Shape::Box(vec2(9.0, 0.0)),
        line,
        Shape::Triangle(Vec2::ONE, Vec2::ONE, Vec2::ONE),
    ];
    let mut bodies = Vec::new();
    for (nth, shape) in shapes.into_iter().enumerate() {
        bodies.push(spawn(
            &mut world,
            (at(nth as f32 * 30.0, -20.0), Collider::new(shape).solid(), RigidBody::default()),
        ));
    }
    spawn(&mut world, (at(-200.0, -8.0).scale(Vec2::ZERO), square(9.0).solid(), RigidBody::default().mass(1e12)));
    spawn(&mut world, crate_at(-900.0, -8.0, RigidBody::default().mass(1e-6).velocity(vec2(-1e12, 0.0))));
    world.run(90);
    for body in bodies {
        assert!(place(&world, body).y.abs() < 2.0, "{}", place(&world, body));
    }
}
