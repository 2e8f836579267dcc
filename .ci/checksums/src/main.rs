//! Prints the checksum of every tick of a recording, of both games and of two scenes, for `.ci/platforms` to compare.
//!
//! With the argument `record` it makes the recording instead, and a save of the second scene. Those are the files in
//! `RUNNER_RECORDING` and `YARD_SAVE`, which a wasm32 build has compiled in.

mod scene;
mod yard;

use std::{fmt::Write, process::ExitCode};

use callboard::{Inputs, LocalRunner, Recording, Replay, prelude::*};

const RACE_TICKS: u32 = 1200;
const FIGHT_TICKS: u32 = 480;
const SCENE_TICKS: u32 = 600;
const YARD_TICKS: u32 = 400;
#[cfg(not(target_arch = "wasm32"))]
const YARD_SAVED_AT: u32 = 300;

/// The autopilot's race, with `after` each tick.
fn race(mut after: impl FnMut(&World) -> Result) -> Result<Recording> {
    let mut runner = LocalRunner::new(World::new(&runner::app()?, 7));
    runner.set_autopilot(true)?;
    runner.set_recording(Some(Recording::new(runner.world())));
    for _ in 0..RACE_TICKS {
        runner.tick();
        after(runner.world())?;
    }
    runner.set_recording(None).ok_or_else(|| Error::msg("nothing was recorded"))
}

/// The autopilot against swarm's boss, with few enough bullets for an unoptimised build under emulation.
fn fight(mut after: impl FnMut(&World) -> Result) -> Result {
    let mut runner = LocalRunner::new(World::new(&swarm::app()?.to_builder().first_level("sparse").build()?, 7));
    runner.set_autopilot(true)?;
    for _ in 0..FIGHT_TICKS {
        runner.tick();
        after(runner.world())?;
    }
    match runner.world().actors::<swarm::bullet::Bullet>().len() {
        bullets @ ..50 => Err(Error::msg(format_args!("the fight has only {bullets} bullets"))),
        _ => Ok(()),
    }
}

/// Steps a world until a tick, with `after` each.
fn run_to(last: u32, mut world: World, mut after: impl FnMut(&World) -> Result) -> Result<World> {
    while world.tick() < last.into() {
        world.step(&Inputs::new());
        after(&world)?;
    }
    Ok(world)
}

fn report(recording: &[u8], save: &[u8], out: &mut String) -> Result {
    let mut line = |name: &str, world: &World| match world.fault_count() {
        0 => Ok(writeln!(out, "{name} {} {}", world.tick(), world.checksum())?),
        _ => Err(Error::msg(format_args!("the {name} has a fault in tick {}", world.tick()))),
    };
    let mut replay = Replay::new(Recording::from_bytes(&runner::app()?, recording)?);
    if let [changed, ..] = replay.recording().changed_content() {
        return Err(Error::msg(format_args!("the fingerprint differs in {changed}")));
    }
    while replay.step()? {
        replay.world_mut().take_effects().for_each(drop);
        line("replay", replay.world())?;
    }
    race(|world| line("race", world))?;
    fight(|world| line("fight", world))?;

    scene::check_it_was_busy(&run_to(SCENE_TICKS, World::new(&scene::app()?, 7), |world| line("scene", world))?)?;
    let played = run_to(YARD_TICKS, World::new(&yard::app()?, 7), |world| line("yard", world))?;
    let loaded = run_to(YARD_TICKS, World::from_bytes(&yard::app()?, save)?, |world| line("loaded yard", world))?;
    if loaded.checksum() != played.checksum() {
        return Err(Error::msg("the yard's save has played on differently"));
    }
    yard::check_it_was_busy(&played)
}

/// Whatever goes wrong is part of the text, so that it shows on every platform.
fn conclude(recording: &[u8], save: &[u8]) -> (String, ExitCode) {
    let mut out = String::new();
    match report(recording, save, &mut out) {
        Ok(()) => (out, ExitCode::SUCCESS),
        Err(error) => (format!("{out}error: {error}\n"), ExitCode::FAILURE),
    }
}

#[cfg(not(target_arch = "wasm32"))]
fn main() -> Result<ExitCode> {
    let path = |name| std::env::var(name).map_err(|error| Error::msg(format!("{name}: {error}")));
    let (recording, save) = (path("RUNNER_RECORDING")?, path("YARD_SAVE")?);
    if std::env::args().nth(1).is_some_and(|argument| argument == "record") {
        std::fs::write(recording, race(|_| Ok(()))?.to_bytes()?)?;
        std::fs::write(save, run_to(YARD_SAVED_AT, World::new(&yard::app()?, 7), |_| Ok(()))?.to_bytes()?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let (out, code) = conclude(&std::fs::read(recording)?, &std::fs::read(save)?);
    print!("{out}");
    Ok(code)
}

/// See `run.mjs`.
#[cfg(target_arch = "wasm32")]
fn main() -> ExitCode {
    let (out, code) = conclude(include_bytes!(env!("RUNNER_RECORDING")), include_bytes!(env!("YARD_SAVE")));
    let mut marked = String::with_capacity(out.len() + 128);
    marked.extend(std::iter::repeat_n(std::hint::black_box('<'), 64).chain(out.chars()).chain(['>'; 64]));
    std::hint::black_box(marked.leak());
    code
}
