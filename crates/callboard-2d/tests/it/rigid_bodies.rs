//! How rigid bodies move, and how they meet the rest of the world.

pub use callboard_2d::physics::*;
use serde::{Deserialize, Serialize};

use crate::support::*;

pub const GRAVITY: f32 = 600.0;

/// Notes the impulse of each contact that begins.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Knocks(pub Vec<Vec2>);

impl Controller for Knocks {
    fn describe(this: &mut Describe<Self>) {
        this.on(|knocks, touch: &ContactEnter, cx| {
            knocks.0.push(touch.impulse(cx));
            Ok(())
        });
    }
}

/// Keeps its body walking at this velocity.
#[derive(Clone, Serialize, Deserialize)]
pub struct Walk(pub f32);

impl Controller for Walk {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        cx.get_mut::<Body>()?.velocity.x = self.0;
        Ok(())
    }
}

pub fn game(gravity: f32) -> AppBuilder {
    let mut app = app();
    app.plugin(PhysicsPlugin::new(vec2(0.0, gravity))).controller::<Knocks>("Knocks").controller::<Walk>("Walk");
    app
}

/// A world with a floor whose top is at 0.
pub fn yard() -> (TestWorld, Actor) {
    let mut world = start(&game(GRAVITY));
    let floor = spawn(&mut world, (at(0.0, 10.0), slab(4000.0, 20.0).solid()));
    (world, floor)
}

pub fn crate_at(x: f32, y: f32, rigid: RigidBody) -> (Transform, Collider, RigidBody) {
    (at(x, y), square(16.0).solid(), rigid)
}

pub fn place(world: &World, node: Actor) -> Vec2 {
    world.world_position(node).unwrap()
}

pub fn rigid(world: &World, node: Actor) -> RigidBody {
    *world.of(node).unwrap()
}

#[track_caller]
pub fn assert_within(found: Vec2, x: f32, y: f32, error: f32) {
    assert!(found.distance(vec2(x, y)) <= error, "{found} is not within {error} of ({x}, {y})");
}

#[test]
fn a_crate_falls_lands_and_goes_to_sleep() {
    let (mut world, floor) = yard();
    let falling = spawn(&mut world, (crate_at(0.0, -208.0, RigidBody::default()), Ear));
    assert_within(rigid(world.run(30), falling).velocity, 0.0, 300.0, 0.01);
    assert_within(place(&world, falling), 0.0, -133.0, 1.0);
    assert!(rigid(world.run(120), falling).is_asleep());
    assert_within(place(&world, falling), 0.0, -8.0, 0.1);
    assert_eq!(heard(&mut world), [(falling, Heard::Enter, floor)]);
    let hit = world.edit(|cx| cx.cast_ray(vec2(0.0, -100.0), vec2(0.0, 200.0), Filter::ALL)).unwrap();
    assert_eq!(hit.actor, falling);
}

#[test]
fn a_bounce_is_heard_with_its_impulse_though_it_is_over_within_the_tick() {
    let mut world = start(&game(0.0));
    let wall = spawn(&mut world, (at(100.0, 0.0), slab(20.0, 200.0).solid(), Knocks::default()));
    let rubber = RigidBody::default().mass(2.0).bounce(1.0).velocity(vec2(200.0, 0.0));
    let ball =
        spawn(&mut world, (at(0.0, 0.0), Collider::new(Shape::Circle(8.0)).solid(), rubber, Knocks::default(), Ear));
    assert_within(rigid(world.run(60), ball).velocity, -200.0, 0.0, 2.0);
    assert_eq!(heard(&mut world), [(ball, Heard::Enter, wall), (ball, Heard::Exit, wall)]);
    assert_within(world.of::<Knocks>(ball).unwrap().0[0], -800.0, 0.0, 10.0);
    assert_within(world.of::<Knocks>(wall).unwrap().0[0], 800.0, 0.0, 10.0);
}

#[test]
fn a_resting_contact_tells_the_weight_that_it_bears() {
    let (mut world, _) = yard();
    let resting = spawn(&mut world, crate_at(0.0, -8.0, RigidBody::default().mass(3.0)));
    let contact = world.run(20).contacts(resting).next().unwrap();
    assert_within(contact.impulse(&*world), 0.0, -3.0 * GRAVITY / 60.0, 0.5);
}

#[test]
fn forces_last_a_tick_and_impulses_act_once() {
    let mut world = start(&game(0.0));
    let body = spawn(&mut world, crate_at(0.0, 0.0, RigidBody::default().mass(2.0)));
    write(&mut world, body, |it: &mut RigidBody| it.add_force(vec2(1200.0, 0.0)));
    assert_within(rigid(world.run(5), body).velocity, 10.0, 0.0, 0.01);
    write(&mut world, body, |it: &mut RigidBody| it.add_impulse_at(vec2(0.0, 40.0), vec2(8.0, 0.0)));
    assert_within(rigid(world.run(5), body).velocity, 10.0, 20.0, 0.01);
    let inertia = 2.0 * (16.0 * 16.0 * 2.0) / 12.0;
    assert!((rigid(&world, body).angular_velocity - 320.0 / inertia).abs() < 0.01);
    assert!(world.of::<Transform>(body).unwrap().rotation > 0.25);
}

#[test]
fn the_lower_friction_counts_and_damping_slows() {
    let slid = |floor: Option<f32>, own: RigidBody| {
        let (mut world, ground) = yard();
        if let Some(friction) = floor {
            world.edit(|cx| cx.add(ground, RigidBody::new(RigidKind::Fixed).friction(friction)).map(drop)).unwrap();
        }
        let body = spawn(&mut world, crate_at(0.0, -8.0, own.velocity(vec2(120.0, 0.0))));
        place(world.run(60), body).x
    };
    assert!((slid(None, RigidBody::default()) - 24.0).abs() < 1.5);
    assert!((slid(Some(0.0), RigidBody::default()) - 120.0).abs() < 0.5);
    assert!((slid(None, RigidBody::default().friction(0.0).damping(1.0)) - 75.9).abs() < 1.5);
}

#[test]
fn layers_triggers_and_parts_decide_what_collides() {
    let (mut world, _) = yard();
    let ghost = (at(-100.0, -20.0), square(16.0).solid().mask(Mask::NONE), RigidBody::default());
    let [ghost, first, second] = [
        spawn(&mut world, ghost),
        spawn(&mut world, (at(0.0, -20.0), square(16.0), RigidBody::default(), Ear)),
        spawn(&mut world, (at(0.0, -60.0), square(16.0), RigidBody::default())),
    ];
    let table = spawn(&mut world, (at(100.0, -60.0), RigidBody::default()));
    for (x, collider) in [(-20.0, square(10.0).solid()), (20.0, square(10.0).solid()), (0.0, square(80.0))] {
        world.edit(|cx| cx.spawn(Spawn::new((at(x, 10.0), collider)).part_of(table))).unwrap();
    }
    assert!(place(world.run(120), ghost).y > 100.0);
    assert_within(place(&world, first), 0.0, -8.0, 0.1);
    assert_within(place(&world, second), 0.0, -8.0, 0.1);
    assert!(heard(&mut world).contains(&(first, Heard::Enter, second)));
    assert_within(place(&world, table), 100.0, -15.0, 0.1);
}

#[test]
fn tiles_stop_it_and_a_one_way_ledge_only_from_above() {
    for speed in [260.0, 330.0, 700.0] {
        let mut world = start(&game(GRAVITY));
        spawn(&mut world, (at(0.0, 0.0), TileMap::new("room")));
        let small = |x, velocity| (at(x, 44.0), square(8.0).solid(), RigidBody::default().velocity(velocity));
        let (jumper, sitter) =
            (spawn(&mut world, small(80.0, vec2(0.0, -speed))), spawn(&mut world, small(30.0, Vec2::ZERO)));
        assert_within(rigid(world.run(12), jumper).velocity, 0.0, 120.0 - speed, 1.0);
        assert_within(place(world.run(240), jumper), 80.0, 12.0, 0.2);
        assert_within(place(&world, sitter), 30.0, 44.0, 0.2);
    }
}

#[test]
fn a_crate_slides_over_the_seams_of_a_floor() {
    for speed in [40.0, 170.0, 900.0] {
        let mut world = start(&game(GRAVITY));
        for nth in 0..80 {
            spawn(&mut world, (at(nth as f32 * 24.0, 10.0), slab(24.0, 20.0).solid()));
        }
        let body =
            spawn(&mut world, crate_at(0.0, -8.0, RigidBody::default().friction(0.0).velocity(vec2(speed, 0.0))));
        assert_within(place(world.run(120), body), 2.0 * speed, -8.0, 0.01 * speed);
    }
}

#[test]
fn a_fast_body_passes_through_no_wall_and_a_continuous_one_through_no_body() {
    let shot = |target: Option<RigidBody>, own: RigidBody| {
        let mut world = start(&game(0.0));
        let wall = spawn(&mut world, (at(250.0, 0.0), slab(2.0, 100.0).solid()));
        if let Some(rigid) = target {
            world.edit(|cx| cx.add(wall, rigid.mass(1e4)).map(drop)).unwrap();
        }
        let bullet = spawn(&mut world, (at(0.0, 0.0), square(2.0).solid(), own.velocity(vec2(6000.0, 0.0))));
        place(world.run(10), bullet).x
    };
    assert!(shot(None, RigidBody::default()) < 251.0);
    assert!(shot(Some(RigidBody::default()), RigidBody::default()) > 900.0);
    assert!(shot(Some(RigidBody::default()), RigidBody::default().continuous()) < 251.0);
}

#[test]
fn a_moving_solid_carries_what_sleeps_on_it_and_a_teleported_one_drops_it() {
    for speed in [1.0, 30.0] {
        for is_kinematic in [false, true] {
            let (mut world, floor) = yard();
            let rider = spawn(&mut world, crate_at(0.0, -8.0, RigidBody::default()));
            assert!(rigid(world.run(60), rider).is_asleep());
            let kinematic = RigidBody::new(RigidKind::Kinematic).velocity(vec2(speed, 0.0));
            let started = world.edit(|cx| match is_kinematic {
                true => cx.add(floor, kinematic).map(drop),
                false => cx.add(floor, Drift(vec2(speed / 60.0, 0.0))).map(drop),
            });
            started.unwrap();
            assert_within(place(world.run(180), floor), 3.0 * speed, 10.0, 0.01);
            assert_within(place(&world, rider), 3.0 * speed, -8.0, 0.07 * speed + 0.05);
        }
    }
    let (mut world, floor) = yard();
    let rider = spawn(&mut world, crate_at(0.0, -8.0, RigidBody::default()));
    write(world.run(60), floor, |it: &mut Transform| it.teleport(vec2(50.0, 60.0)));
    assert_within(place(world.run(90), rider), 0.0, 42.0, 0.1);
}

fn hero(x: f32, y: f32, is_solid: bool, speed: f32) -> impl Spawnable {
    let collider = if is_solid { square(12.0).solid() } else { square(12.0) };
    (at(x, y), collider, Body::default().gravity(GRAVITY), Walk(speed), Bruises::default(), Ear)
}

#[test]
fn a_character_pushes_a_crate_until_a_wall_stops_both() {
    for is_solid in [false, true] {
        let (mut world, _) = yard();
        spawn(&mut world, (at(160.0, -50.0), slab(20.0, 100.0).solid()));
        let (pusher, pushed) = (
            spawn(&mut world, hero(0.0, -6.0, is_solid, 80.0)),
            spawn(&mut world, crate_at(30.0, -8.0, RigidBody::default())),
        );
        assert!(place(world.run(60), pushed).x > 75.0, "{}", place(&world, pushed));
        assert!(world.contacts(pusher).find(|it| it.other == pushed).unwrap().impulse(&*world).x < -1.0);
        assert_within(place(world.run(180), pushed), 142.0, -8.0, 0.5);
        assert_within(place(&world, pusher), 128.0, -6.0, 0.5);
        assert_eq!(heard(&mut world).iter().filter(|it| it.2 == pushed).count(), 1);
        assert!(world.of::<Bruises>(pusher).unwrap().0.is_empty());
    }
}

#[test]
fn a_heavy_crate_stops_a_character() {
    let (mut world, _) = yard();
    let pusher = spawn(&mut world, hero(0.0, -6.0, false, 80.0));
    let boulder = spawn(&mut world, crate_at(30.0, -8.0, RigidBody::default().mass(200.0)));
    assert_within(place(world.run(180), boulder), 30.0, -8.0, 0.5);
    assert!(world.of::<Body>(pusher).unwrap().on_wall());
}

#[test]
fn a_character_stands_on_a_crate_and_rides_it() {
    for is_solid in [false, true] {
        let (mut world, _) = yard();
        let sledge = spawn(&mut world, (at(0.0, -8.0), slab(40.0, 16.0).solid(), RigidBody::default().friction(0.0)));
        let rider = spawn(&mut world, hero(0.0, -60.0, is_solid, 0.0));
        assert_within(place(world.run(90), rider), 0.0, -22.0, 0.2);
        write(&mut world, sledge, |it: &mut RigidBody| it.velocity.x = 60.0);
        for _ in 0..60 {
            assert_eq!(world.run(1).of::<Body>(rider).unwrap().ground().map(|it| it.0), Some(sledge));
        }
        assert_within(place(&world, rider), 60.0, -22.0, 0.5);
    }
}

#[test]
fn a_solid_character_stops_a_falling_crate_and_is_not_crushed() {
    let (mut world, _) = yard();
    let below = spawn(&mut world, hero(0.0, -6.0, true, 0.0));
    let falling = spawn(&mut world, crate_at(0.0, -60.0, RigidBody::default()));
    assert_within(place(world.run(120), falling), 0.0, -20.0, 0.2);
    assert_within(place(&world, below), 0.0, -6.0, 0.01);
    assert!(world.of::<Bruises>(below).unwrap().0.is_empty());
    write(&mut world, below, |it: &mut Walk| it.0 = 200.0);
    assert!(place(world.run(120), falling).y > -9.0);
}

#[test]
fn seen_from_above_a_character_pushes_in_every_direction() {
    for direction in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
        let mut world = start(&game(0.0));
        let pusher = spawn(&mut world, (at(0.0, 0.0), square(12.0).solid(), Body::default().max_slope(0.0)));
        let pushed = spawn(
            &mut world,
            crate_at(direction.x * 20.0, direction.y * 20.0, RigidBody::default().damping(8.0).upright()),
        );
        for _ in 0..60 {
            write(&mut world, pusher, |it: &mut Body| it.velocity = direction * 60.0);
            world.run(1);
        }
        assert!(place(&world, pushed).dot(direction) > 60.0, "{direction}: {}", place(&world, pushed));
    }
}

#[test]
fn a_body_below_another_moves_by_itself() {
    let (mut world, _) = yard();
    let parent = spawn(&mut world, crate_at(0.0, -8.0, RigidBody::default().friction(0.0)));
    let child =
        world.edit(|cx| cx.spawn(Spawn::new(crate_at(-50.0, -30.0, RigidBody::default())).parent(parent))).unwrap();
    write(world.run(90), parent, |it: &mut RigidBody| it.velocity.x = 100.0);
    assert_within(place(world.run(60), child), -50.0, -8.0, 0.1);
    assert_within(place(&world, parent), 100.0, -8.0, 0.5);
    assert!(rigid(&world, child).is_asleep());
}
