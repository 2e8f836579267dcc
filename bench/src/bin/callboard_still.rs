//! Small jobs in a 2D world that mostly stands still. Each should take as long when that world is ten times the size.

use facade::{DrawList, Frame, History, Inputs, prelude::*};
use peers::time;

const BLOCKS: u32 = 20_000;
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

fn walk(world: &mut World, hero: Actor) {
    world.edit(|cx| cx.of_mut::<Body>(hero).unwrap().velocity.x = 300.0);
    world.step(&Inputs::new());
}

fn checksum(world: &mut World, hero: Actor) -> u64 {
    let (x, drawn) = (world.world_position(hero).unwrap().x, world.local::<DrawList>().items().len());
    peers::hash([x.to_bits(), drawn as u32, world.contacts(hero).count() as u32])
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
            walk(world, hero);
            if name == "still_history" {
                history.save(world);
            }
        }
    });
    println!("{} {:016x}", ns / 1e3, checksum(&mut world, hero));
}

fn memory(_: &str) {
    let ((mut world, hero), mut history) = (floor(BLOCKS), History::new(600));
    let before = peers::live_bytes();
    for _ in 0..600 {
        walk(&mut world, hero);
        history.save(&world);
    }
    println!("{} {:016x}", (peers::live_bytes() - before) as f64 / f64::from(BLOCKS), checksum(&mut world, hero));
}

fn main() {
    const ALL: &str = "still_tick still_frame still_restore still_history";
    peers::run(&[
        (ALL, "-", |name| run(name, BLOCKS)),
        (ALL, "tenfold", |name| run(name, 10 * BLOCKS)),
        ("memory_history", "-", memory),
    ]);
}
