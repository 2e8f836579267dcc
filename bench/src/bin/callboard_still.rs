//! Small jobs in a 2D world that mostly stands still. Each should take as long when that world is ten times the size.

use facade::{DrawList, Frame, History, Inputs, prelude::*};
use peers::time;

const SIDE: f32 = 16.0;

/// A floor of solid, touching blocks with a sprite each, and a body that can walk on it.
fn floor(blocks: u32) -> (World, Actor) {
    let mut world = World::new(&App::builder().plugin(Plugin2d).build().unwrap(), 0);
    let hero = world.edit(|cx| {
        let square = Collider::new(Shape::Box(Vec2::splat(SIDE)));
        for block in 0..blocks {
            let place = Transform::at(vec2((block % 1_000) as f32, (1 + block / 1_000 * 100) as f32) * SIDE);
            cx.spawn((place, square.solid(), Sprite::new("block").size(Vec2::splat(SIDE)))).unwrap();
        }
        cx.spawn((Transform::default(), square, Body::default().gravity(900.0))).unwrap()
    });
    // The grids sort what stands still once they have been searched for a while.
    for _ in 0..60 {
        world.step(&Inputs::new());
        world.render(Frame::new(0.0, 0.0));
    }
    (world, hero)
}

fn run(name: &str, blocks: u32) {
    let ((mut world, hero), inputs) = (floor(blocks), Inputs::new());
    let (snapshot, mut history) = (world.snapshot(), History::new(8));
    let ns = time(&mut world, 20, 200, |world, _| match name {
        "still_tick" => world.step(&inputs),
        "still_frame" => world.render(Frame::new(0.0, 0.0)),
        _ => {
            if name == "still_restore" {
                world.restore(&snapshot);
            }
            world.edit(|cx| cx.of_mut::<Body>(hero).unwrap().velocity.x = 300.0);
            world.step(&inputs);
            if name == "still_history" {
                history.save(world);
            }
        }
    });
    let (x, drawn) = (world.world_position(hero).unwrap().x, world.local::<DrawList>().items().len());
    println!("{} {:016x}", ns / 1e3, peers::hash([x.to_bits(), drawn as u32, world.contacts(hero).count() as u32]));
}

fn main() {
    const ALL: &str = "still_tick still_frame still_restore still_history";
    peers::run(&[(ALL, "-", |name| run(name, 20_000)), (ALL, "tenfold", |name| run(name, 200_000))]);
}
