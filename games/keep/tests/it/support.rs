//! The app, the autopilot's playthrough that several tests share, and ways to take a hand.

use std::sync::LazyLock;

pub use callboard::{LocalRunner, prelude::*, testing::TestWorld};
pub use keep::{
    fight::Health,
    hero::Hero,
    items::Bag,
    party::{Quest, here, room_name},
};

pub static APP: LazyLock<App> = LazyLock::new(|| keep::app().unwrap());

/// What one player's autopilot has gone through: each room, line of a talk and state of the king's, with a save.
pub static SOLO: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let mut moments: Vec<(String, Vec<u8>)> = Vec::new();
    finish(World::new(&APP, 4), 1, |world| {
        let phase = PHASES.into_iter().find(|phase| king_is_in(world, phase));
        let moment = keep::talk::line(world).or(phase).unwrap_or(room_name(world));
        if moments.last().is_none_or(|(last, _)| last != moment) {
            moments.push((moment.into(), world.to_bytes().unwrap()));
        }
    });
    moments
});

pub const PHASES: [&str; 4] = ["proud", "angry", "desperate", "dying"];

pub fn autopiloted(world: World, players: u8) -> LocalRunner {
    let mut runner = LocalRunner::new(world);
    for seat in 1..players {
        runner.join(Player::new(seat));
    }
    runner.set_autopilot(true).unwrap();
    runner
}

/// Lets the autopilot play until the beacon is lit, and shows `watch` each tick.
#[track_caller]
pub fn finish(mut world: World, players: u8, mut watch: impl FnMut(&World)) -> World {
    world.on_fault(|fault| eprintln!("{fault}"));
    let mut runner = autopiloted(world, players);
    while !matches!(runner.world().resource().unwrap(), Quest::Won(..)) {
        runner.tick();
        let world = runner.world();
        assert!(world.tick() < 30_000 && world.fault_count() == 0, "it did not get past {}", room_name(world));
        watch(world);
    }
    runner.world().validate().unwrap();
    runner.into_world()
}

/// The world as the shared playthrough first came to a room, a line or a phase.
#[track_caller]
pub fn at(moment: &str) -> TestWorld {
    let (_, save) = SOLO.iter().find(|(name, _)| name == moment).expect("the autopilot has been there");
    TestWorld::with(&APP, |_| World::from_bytes(&APP, save).unwrap())
}

/// The same for a room, with no key held and its foes slain.
pub fn at_peace(room: &str) -> TestWorld {
    let mut world = at(room);
    let foes: Vec<_> = here(&*world, "foe").collect();
    for foe in foes {
        world.edit(|cx| cx.destroy(foe));
    }
    world
}

pub fn king_is_in(world: &World, state: &str) -> bool {
    here(world, "boss").any(|king| world.of::<Statechart>(king).unwrap().is_in(state))
}

pub fn hero(world: &World) -> Actor {
    world.possessed(Player::FIRST).next().unwrap()
}

pub fn health(world: &World, actor: Actor) -> u32 {
    world.of::<Health>(actor).unwrap().left()
}

pub fn bag(world: &World) -> &Bag {
    world.resource().unwrap()
}

/// The top left corner of the party's room.
pub fn corner(world: &World) -> Vec2 {
    world.world_position(world.find(room_name(world)).unwrap()).unwrap()
}

/// Where an actor is in the party's room.
pub fn spot(world: &World, actor: Actor) -> Vec2 {
    world.world_position(actor).unwrap() - corner(world)
}

pub fn put(world: &mut World, actor: Actor, x: f32, y: f32) {
    let at = corner(world) + vec2(x, y);
    world.edit(|cx| cx.of_mut::<Transform>(actor).unwrap().teleport(at));
}

pub fn spawn(world: &mut World, prefab: &str, x: f32, y: f32) -> Actor {
    let (at, room) = (Transform::at(corner(world) + vec2(x, y)), world.find(room_name(world)).unwrap());
    world.edit(|cx| cx.as_actor(room, |cx| cx.spawn(Spawn::prefab(prefab).with(at)))).unwrap().unwrap()
}
