//! Small courses, and ways to watch a hero on them.

use std::time::Duration;

use callboard::{DrawList, Inputs, Value, prelude::*, testing::TestWorld};
use runner::{JUMP, course::Ground, hero::*, score::Score};

pub fn place(prefab: &str, x: f32, y: f32) -> Prefab {
    Prefab::extending(prefab).with(Transform::at(vec2(x, y)))
}

pub fn ground(from: f32, to: f32, top: f32) -> Prefab {
    place("ground", from, top).with(Ground { width: to - from, depth: 64.0 })
}

pub fn flat() -> Prefab {
    ground(-100.0, 100_000.0, 0.0)
}

/// An endless course from `x` on, whose sections are given in RON.
pub fn endless(x: f32, sections: &str) -> Prefab {
    let sections = Value::from_ron(&Source::new("sections", sections.to_owned())).unwrap();
    place("endless", x, 0.0).field("Endless", "sections", sections)
}

/// The game with these pieces, and a start at the origin, as its course.
pub fn app_with(pieces: impl IntoIterator<Item = Prefab>) -> App {
    let level = pieces.into_iter().fold(Level::new().place(place("start", 0.0, 0.0)), Level::place);
    runner::app().unwrap().to_builder().level("test", level).first_level("test").build().unwrap()
}

/// A hero that has just landed from the jump that starts a race, about 95 pixels on.
#[track_caller]
pub fn running(pieces: impl IntoIterator<Item = Prefab>) -> TestWorld {
    let mut world = TestWorld::new(&app_with(pieces));
    world.run(2).tap(JUMP).run(2);
    until::<Run>(&mut world);
    world.trace();
    world
}

pub fn hero(world: &World) -> Actor {
    hero_of(world, Player::FIRST).unwrap()
}

pub fn feet(world: &World) -> Vec2 {
    world.world_position(hero(world)).unwrap()
}

pub fn score(world: &World) -> &Score {
    world.of(hero(world)).unwrap()
}

pub fn state(world: &World) -> &'static str {
    world.state_name::<Moves>(hero(world)).unwrap()
}

/// Runs until the hero is in a state, and says how many ticks that took.
#[track_caller]
pub fn until<S: State>(world: &mut TestWorld) -> u32 {
    world.run_until(1000, |world| world.is_in::<S>(hero(world)))
}

#[track_caller]
pub fn run_to(world: &mut TestWorld, x: f32) {
    world.run_until(2000, |world| feet(world).x >= x);
}

/// Takes the changes of state so far, such as `Run -> Jump`.
pub fn changes(world: &mut TestWorld) -> Vec<String> {
    let change = |line: String| Some(line.split_once("Moves.transition(")?.1.trim_end_matches(')').to_owned());
    world.trace().into_iter().filter_map(change).collect()
}

/// The text on the screen.
pub fn texts(world: &mut TestWorld) -> Vec<String> {
    world.frame(Duration::ZERO);
    world.local::<DrawList>().texts().map(str::to_owned).collect()
}

#[track_caller]
pub fn assert_shows(world: &mut TestWorld, text: &str) {
    let texts = texts(world);
    assert!(texts.iter().any(|shown| shown == text), "{text:?} is not among {texts:?}");
}

/// Runs one tick, in which the autopilot plays for these seats and the other players hold nothing.
#[track_caller]
pub fn fly(world: &mut World, seats: &[u8], mut inputs: Inputs) {
    for player in world.players().filter(|player| seats.contains(&player.seat())) {
        let mut pad = Pad::new(world.app());
        world.app().autopilot().unwrap()(world, player, &mut pad).unwrap();
        pad.sample(player, &mut inputs);
    }
    world.step(&inputs);
    world.take_effects().for_each(drop);
    assert_eq!(world.fault_count(), 0);
}
