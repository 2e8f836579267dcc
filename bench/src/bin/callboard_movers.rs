//! callboard's side of `movers`: the commonest hook of a 2D game, with `Plugin2d`.

use facade::{Frame, Inputs, prelude::*};
use peers::N;
use peers::movers::{self, RADIUS};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
struct Mover {
    velocity: Vec2,
}

impl Controller for Mover {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let step = self.velocity * cx.dt();
        cx.get_mut::<Transform>()?.position += step;
        Ok(())
    }
}

fn run(name: &str) {
    let mut world = World::new(&App::builder().plugin(Plugin2d).controller::<Mover>("Mover").build().unwrap(), 0);
    world.edit(|cx| {
        cx.spawn((Transform::default(), Camera::new(Vec2::new(1280.0, 720.0)))).unwrap();
        for (position, velocity) in (0..N).map(movers::mover) {
            let (transform, mover) = (Transform::at(position.into()), Mover { velocity: velocity.into() });
            let spawned = match name {
                "movers_sprites" => cx.spawn((transform, mover, Sprite::new("dot").size(Vec2::splat(8.0)))),
                "movers_colliders" => cx.spawn((transform, mover, Collider::new(Shape::Circle(RADIUS)))),
                _ => cx.spawn((transform, mover)),
            };
            spawned.unwrap();
        }
    });
    let inputs = Inputs::new();
    let tick = |world: &mut World| {
        world.step(&inputs);
        if name == "movers_sprites" {
            world.render(Frame::new(world.tick() as f64 / 60.0, movers::DT).alpha(0.5));
        }
    };
    let position = |world: &World, actor| world.of::<Transform>(actor).unwrap().position.into();
    movers::run(world, tick, |world| world.actors::<Mover>().map(|actor| position(world, actor)).collect());
}

fn main() {
    peers::run(&[("movers movers_sprites movers_colliders", "-", run)]);
}
