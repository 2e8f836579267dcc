//! A player's files from the first release: `run --seed 7 --autopilot`, saved at tick 900 and recorded from there.

use callboard::{files, prelude::*};
use runner::score::Score;

fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// The tick, the number of actors, the hero's position, and its metres and coins.
fn standing(world: &World) -> Result<(u64, usize, Vec2, u32, u32)> {
    let hero = world.find("hero")?;
    let score = world.of::<Score>(hero)?;
    Ok((world.tick(), world.actor_count(), world.world_position(hero)?, score.metres, score.coins))
}

#[test]
fn a_save_opens_with_the_values_that_it_had_and_plays_on() -> Result {
    let app = runner::app()?;
    let world = files::read(fixture("race-1.save"), |bytes| World::from_bytes(&app, bytes))?;
    assert_eq!(standing(&world)?, (900, 45, vec2(2493.751, 0.0), 155, 33));
    assert_eq!(world.of::<Body>(world.find("hero")?)?.velocity, vec2(173.95334, 0.0));

    let mut runner = callboard::LocalRunner::new(world);
    runner.set_autopilot(true)?;
    (0..300).for_each(|_| _ = runner.tick());
    runner.world().validate()?;
    assert!(standing(runner.world())?.3 > 200 && runner.world().fault_count() == 0);
    Ok(())
}

#[test]
fn a_replay_plays_to_its_end() -> Result {
    let app = runner::app()?;
    let recording = files::read(fixture("race-1.replay"), |bytes| callboard::Recording::from_bytes(&app, bytes))?;
    let mut replay = callboard::Replay::new(recording);
    while replay.step()? {}
    let world = replay.world();
    let (tick, actors, position, metres, coins) = standing(world)?;
    assert_eq!((tick, actors, position.round(), metres, coins), (1500, 54, vec2(4280.0, -70.0), 267, 53));
    assert_eq!(world.fault_count(), 0);
    Ok(())
}

#[test]
fn the_replay_command_says_once_that_the_checksums_cannot_be_compared() {
    let shell = crate::commands::Shell::new();
    std::fs::copy(fixture("race-1.replay"), shell.0.path().join("old.replay")).unwrap();
    let outcome = shell.run("replay old.replay");
    assert_eq!((outcome.code, outcome.errors.lines().count()), (Some(0), 1), "{outcome:?}");
    assert!(outcome.errors.contains("its checksums cannot be compared"), "{outcome:?}");
}

#[test]
fn a_save_gains_the_music_and_its_camera_frames_the_hero_as_in_a_new_game() -> Result {
    let app = runner::app()?;
    let old = files::read(fixture("race-1.save"), |bytes| World::from_bytes(&app, bytes))?;
    for world in [old, World::new(&app, 7)] {
        let mut runner = callboard::LocalRunner::new(world);
        runner.tick();
        let world = runner.world_mut();
        world.render(callboard::Frame::new(0.0, 0.0));
        let feet = world.world_position(world.find("hero")?)?;
        assert_eq!((world.local::<Viewport>().view.center - feet).round(), vec2(130.0, -81.0));
        assert_eq!(world.local::<callboard::Playlist>().music().map(|music| &*music.track), Some("dusk"));
    }
    Ok(())
}
