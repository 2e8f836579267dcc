//! Times a tick with 20,000 colliders, in four arrangements. Run it with `--release`.

use std::time::Instant;

use callboard_2d::*;
use callboard_core::*;
use serde::{Deserialize, Serialize};

const COUNT: usize = 20_000;
const ARENA: f32 = 1000.0;
const BULLET: Layer = Layer::new(1);
const TARGET: Layer = Layer::new(2);

#[derive(Clone, Serialize, Deserialize)]
struct Bounce(Vec2);

impl Controller for Bounce {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let step = self.0 * cx.dt();
        let position = &mut cx.get_mut::<Transform>()?.position;
        *position += step;
        self.0 = Vec2::select((*position * self.0).cmpgt(self.0.abs() * ARENA), -self.0, self.0);
        Ok(())
    }
}

fn main() -> Result {
    let app = App::builder().plugin(Plugin2d).controller::<Bounce>("Bounce").build()?;
    let ball = Collider::new(Shape::Circle(3.0)).layer(BULLET);
    for (name, collider, moving) in [
        ("at rest, meeting each other", ball, false),
        ("moving, meeting 10 targets", ball.mask(TARGET), true),
        ("moving, swept, meeting 10 targets", ball.mask(TARGET).swept(), true),
        ("moving, meeting each other", ball, true),
    ] {
        let mut world = World::new(&app, 1);
        world.edit(|cx| populate(cx, collider, moving))?;
        let mut times = [(); 600].map(|()| {
            let start = Instant::now();
            world.step(&Inputs::new());
            start.elapsed()
        });
        times.sort();
        let sides: usize = world.actors::<Collider>().map(|node| world.contacts(node).count()).sum();
        println!("{name}: median {:.2?}, fastest {:.2?}, {} contacts", times[300], times[0], sides / 2);
    }
    Ok(())
}

fn populate(cx: &mut WorldCx, collider: Collider, moving: bool) -> Result {
    for number in 0..COUNT + 10 {
        let [x, y, angle] = [(); 3].map(|()| cx.rng().float(-ARENA..ARENA));
        let collider = if number < COUNT { collider } else { Collider::new(Shape::Circle(16.0)).layer(TARGET) };
        let actor = cx.spawn((Transform::at(vec2(x, y)), collider))?;
        if moving {
            cx.add(actor, Bounce(math::direction(angle) * 120.0))?;
        }
    }
    Ok(())
}
