//! movers, on components with the fields of callboard's.

use hecs::World;
use peers::N;
use peers::movers::{self, DT};

#[expect(dead_code, reason = "the other fields give it the size of callboard's")]
struct Transform {
    position: [f32; 2],
    rotation: f32,
    scale: [f32; 2],
    teleports: u8,
}

struct Mover {
    velocity: [f32; 2],
}

pub fn run(_: &str) {
    let mut world = World::new();
    for (position, velocity) in (0..N).map(movers::mover) {
        world.spawn((Transform { position, rotation: 0.0, scale: [1.0; 2], teleports: 0 }, Mover { velocity }));
    }
    let tick = |world: &mut World| {
        let dt = std::hint::black_box(DT);
        world.query_mut::<(&mut Transform, &Mover)>().into_iter().for_each(|(transform, mover)| {
            transform.position[0] += mover.velocity[0] * dt;
            transform.position[1] += mover.velocity[1] * dt;
        });
    };
    movers::run(world, tick, |world| world.query_mut::<&Transform>().into_iter().map(|it| it.position).collect());
}
