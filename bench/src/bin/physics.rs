//! A pile of 2,000 boxes and balls in a bin: a tick beside a step of bare rapier, and what the pile costs once it sleeps.

use facade::{Inputs, physics::*, prelude::*};
use peers::{median, mix, nanos};
use rapier2d::prelude as rapier;

const COLUMNS: u32 = 100;
const GRAVITY: f32 = 600.0;
const ROUNDS: usize = 11;
/// The middle and the size of the floor and of each wall.
const BIN: [[f32; 4]; 3] = [[0.0, 20.0, 2000.0, 40.0], [-920.0, -500.0, 40.0, 1000.0], [920.0, -500.0, 40.0, 1000.0]];

/// Where each starts, and whether it is a ball.
fn pile() -> impl Iterator<Item = (Vec2, bool)> {
    (0..2000).map(|id| {
        let jitter = (mix(id) % 100) as f32 / 100.0;
        (
            vec2((id % COLUMNS) as f32 * 17.5 - 870.0 + jitter, -10.0 - (id / COLUMNS) as f32 * 18.0),
            mix(id + 9) % 4 == 0,
        )
    })
}

fn ours(sleeps: bool) -> World {
    let mut world = World::new(&App::builder().plugin(PhysicsPlugin::new(vec2(0.0, GRAVITY))).build().unwrap(), 0);
    world.edit(|cx| {
        for [x, y, width, height] in BIN {
            cx.spawn((Transform::at(vec2(x, y)), Collider::new(Shape::Box(vec2(width, height))).solid())).unwrap();
        }
        for (position, is_ball) in pile() {
            let (shape, mut rigid) =
                (if is_ball { Shape::Circle(8.0) } else { Shape::default() }, RigidBody::default());
            rigid.sleeps = sleeps;
            cx.spawn((Transform::at(position), Collider::new(shape).solid(), rigid)).unwrap();
        }
    });
    world
}

fn bare() -> rapier::PhysicsWorld {
    let mut world = rapier::PhysicsWorld::new();
    (world.gravity, world.integration_parameters.length_unit) = (rapier::Vector::new(0.0, GRAVITY), 32.0);
    for [x, y, width, height] in BIN {
        let wall = rapier::RigidBodyBuilder::fixed().translation(rapier::Vector::new(x, y));
        world.insert(wall, rapier::ColliderBuilder::cuboid(width / 2.0, height / 2.0));
    }
    for (position, is_ball) in pile() {
        let body = rapier::RigidBodyBuilder::dynamic().translation(position.to_array().into()).can_sleep(false);
        let shape =
            if is_ball { rapier::ColliderBuilder::ball(8.0) } else { rapier::ColliderBuilder::cuboid(8.0, 8.0) };
        world.insert(body, shape.mass(1.0));
    }
    world
}

/// The median of the first five seconds, in which the pile lands and settles, in microseconds.
fn time(mut tick: impl FnMut()) -> f64 {
    median((0..300).map(|_| nanos(&mut tick)).collect()) / 1e3
}

fn main() {
    let (inputs, mut asleep) = (Inputs::new(), ours(true));
    while !asleep.actors::<RigidBody>().all(|body| asleep.of::<RigidBody>(body).unwrap().is_asleep()) {
        assert!(asleep.tick() < 20_000, "the pile does not come to rest");
        asleep.step(&inputs);
    }
    let names = ["bare rapier", "a tick", "a tick and a snapshot", "the same, with all asleep"];
    let mut fastest = [f64::INFINITY; 4];
    for _ in 0..std::env::args().nth(1).map_or(ROUNDS, |rounds| rounds.parse().unwrap()) {
        let (mut rapier, mut plain, mut saved) = (bare(), ours(false), ours(false));
        let with_snapshots = |world: &mut World| {
            let mut snapshot = world.snapshot();
            time(|| {
                world.step(&inputs);
                world.snapshot_into(&mut snapshot);
            })
        };
        let round = [
            time(|| rapier.step()),
            time(|| plain.step(&inputs)),
            with_snapshots(&mut saved),
            with_snapshots(&mut asleep),
        ];
        fastest = std::array::from_fn(|at| fastest[at].min(round[at]));
    }
    for (name, micros) in names.into_iter().zip(fastest) {
        println!("{name:28}{micros:9.1} µs{:8.3}x", micros / fastest[0]);
    }
    println!("the sleeping world's bytes: {}", asleep.to_bytes().unwrap().len());
}
