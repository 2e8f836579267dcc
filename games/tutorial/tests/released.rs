//! A player's files from the first release: a save at tick 90, and a replay from there.

use callboard::{Inputs, files, prelude::*};
use game::{hero::Hero, wasp::Chasing};

fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn a_save_opens_with_the_values_that_it_had_and_plays_on() -> Result {
    let app = game::app()?;
    let mut world = files::read(fixture("yard-1.save"), |bytes| {
        World::from_bytes(&app, bytes)
    })?;
    let (hero, wasp) = (world.find("hero")?, world.find("wasp")?);
    assert_eq!((world.tick(), world.actor_count()), (90, 11));
    assert_eq!(world.world_position(hero)?, vec2(96.0, -60.0));
    assert_eq!(world.world_position(wasp)?, vec2(102.523705, -19.831486));
    assert!(world.of::<Hero>(hero)?.coins == 1 && world.is_in::<Chasing>(wasp));

    (0..60).for_each(|_| world.step(&Inputs::new()));
    assert_eq!((world.of::<Hero>(hero)?.coins, world.fault_count()), (0, 0));
    Ok(())
}

#[test]
fn a_replay_plays_to_its_end() -> Result {
    let app = game::app()?;
    let recording = files::read(fixture("yard-1.replay"), |bytes| {
        callboard::Recording::from_bytes(&app, bytes)
    })?;
    let mut replay = callboard::Replay::new(recording);
    while replay.step()? {}
    let world = replay.world();
    let hero = world.world_position(world.find("hero")?)?;
    assert_eq!((world.tick(), hero.round()), (240, vec2(-109.0, 67.0)));
    assert_eq!(world.fault_count(), 0);
    Ok(())
}
