//! A player's files from the first release, made with `run --seed 7 --autopilot`.

use callboard::{Inputs, files, prelude::*};
use swarm::{fight::Fight, ship::Ship};

use crate::support::*;

fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn load(name: &str) -> Result<World> {
    let app = swarm::app()?;
    Ok(files::read(fixture(name), |bytes| World::from_bytes(&app, bytes))?)
}

#[test]
fn a_save_opens_with_the_values_that_it_had_and_plays_on() -> Result {
    let mut world = load("fight-1.save")?;
    let held = world.of::<Ship>(ship(&world))?;
    assert_eq!((world.tick(), world.actor_count(), held.lives, held.bombs), (240, 2710, 5, 3));
    assert_eq!(fight(&world), Fight::On { since: world.ticks(2) });

    (0..40).for_each(|_| world.step(&Inputs::new()));
    world.validate()?;
    assert_eq!((world.actor_count(), world.fault_count()), (3350, 0));
    Ok(())
}

#[test]
fn a_save_from_the_middle_of_a_hit_stop_does_not_stay_in_it() -> Result {
    let mut world = load("hit-stop-1.save")?;
    let stopped = world.time();
    assert_eq!((world.tick(), world.actor_count()), (1366, 476));
    (0..10).for_each(|_| world.step(&Inputs::new()));
    assert!(world.time() > stopped && world.fault_count() == 0);
    Ok(())
}

#[test]
fn a_replay_plays_to_its_end() -> Result {
    let app = swarm::app()?;
    let recording = files::read(fixture("fight-1.replay"), |bytes| callboard::Recording::from_bytes(&app, bytes))?;
    let mut replay = callboard::Replay::new(recording);
    while replay.step()? {}
    let world = replay.world();
    assert_eq!((world.tick(), world.actor_count(), lives(world)), (300, 3350, 5));
    assert_eq!(world.fault_count(), 0);
    Ok(())
}
