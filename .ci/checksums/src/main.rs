//! Prints the checksum of every tick of a recording, of both games and of a scene, for `.ci/platforms` to compare.
//!
//! With the argument `record` it makes the recording instead. That is the file in `RUNNER_RECORDING`, which a wasm32
//! build has compiled in.

mod scene;

use std::{fmt::Write, process::ExitCode};

use callboard::{Inputs, LocalRunner, Recording, Replay, prelude::*};

const RACE_TICKS: u32 = 1200;
const FIGHT_TICKS: u32 = 480;
const SCENE_TICKS: u32 = 600;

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

fn report(recording: &[u8], out: &mut String) -> Result {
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

    let mut world = World::new(&scene::app()?, 7);
    for _ in 0..SCENE_TICKS {
        world.step(&Inputs::new());
        line("scene", &world)?;
    }
    scene::check_it_was_busy(&world)
}

/// Whatever goes wrong is part of the text, so that it shows on every platform.
fn conclude(recording: &[u8]) -> (String, ExitCode) {
    let mut out = String::new();
    match report(recording, &mut out) {
        Ok(()) => (out, ExitCode::SUCCESS),
        Err(error) => (format!("{out}error: {error}\n"), ExitCode::FAILURE),
    }
}

#[cfg(not(target_arch = "wasm32"))]
fn main() -> Result<ExitCode> {
    let path = std::env::var("RUNNER_RECORDING").map_err(|error| Error::msg(format!("RUNNER_RECORDING: {error}")))?;
    if std::env::args().nth(1).is_some_and(|argument| argument == "record") {
        std::fs::write(path, race(|_| Ok(()))?.to_bytes()?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let (out, code) = conclude(&std::fs::read(path)?);
    print!("{out}");
    Ok(code)
}

/// See `run.mjs`.
#[cfg(target_arch = "wasm32")]
fn main() -> ExitCode {
    let (out, code) = conclude(include_bytes!(env!("RUNNER_RECORDING")));
    let mut marked = String::with_capacity(out.len() + 128);
    marked.extend(std::iter::repeat_n(std::hint::black_box('<'), 64).chain(out.chars()).chain(['>'; 64]));
    std::hint::black_box(marked.leak());
    code
}
