//! callboard's side of `colliders`: a whole tick of a world in which each ball is an actor.

use facade::{Inputs, prelude::*};
use peers::colliders::{self, COUNT, RADIUS};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
struct Ball {
    id: u32,
    velocity: [f32; 2],
}

impl Controller for Ball {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        colliders::step(cx.get_mut::<Transform>()?.position.as_mut(), &mut self.velocity);
        Ok(())
    }
}

fn pairs(world: &World) -> Vec<[u32; 2]> {
    let id = |actor| world.of::<Ball>(actor).unwrap().id;
    let sides = world.actors::<Ball>().flat_map(|ball| world.contacts(ball).map(move |it| [id(ball), id(it.other)]));
    sides.filter(|[ours, theirs]| ours < theirs).collect()
}

fn run(_: &str) {
    let mut world = World::new(&App::builder().plugin(Plugin2d).controller::<Ball>("Ball").build().unwrap(), 0);
    world.edit(|cx| {
        for id in 0..COUNT {
            let (position, velocity) = colliders::ball(id);
            let collider = Collider::new(Shape::Circle(RADIUS));
            cx.spawn((Transform::at(position.into()), collider, Ball { id, velocity })).unwrap();
        }
    });
    let inputs = Inputs::new();
    colliders::run(world, |world| world.step(&inputs), pairs);
}

fn main() {
    peers::run(&[("colliders", "-", run)]);
}
