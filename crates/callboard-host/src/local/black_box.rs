//! The recording that is always running, so that the report of a fault can be a file.

use callboard_core::{Inspect, LocalRunner, Recording};

/// A fault's replay has at least this many ticks before it: half a minute at the default step.
const TICKS: usize = 1800;
/// A game that goes on failing gets no more files than this from one run.
const MAX_WRITTEN: usize = 3;
/// Checksums are spread out so that they cover about this many actors in a tick.
const ACTORS_PER_TICK: usize = 10;

/// Decides when a fault is worth a replay.
#[derive(Debug)]
pub struct BlackBox {
    /// Whether the whole game is recorded, which then has every fault in it.
    records_all: bool,
    faults: u64,
    /// The ticks at which a replay was given out.
    written: Vec<u64>,
}

impl BlackBox {
    /// Gives the runner its recording.
    pub fn install(runner: &mut LocalRunner, records_all: bool) -> Self {
        let world = runner.world();
        let faults = world.fault_count();
        runner.set_recording(Some(if records_all { Recording::new(world) } else { Recording::rolling(world, TICKS) }));
        Self { records_all, faults, written: Vec::new() }
    }

    /// Call it after each tick or frame. It gives the recording to store if there has been a fault.
    pub fn watch<'a>(&mut self, runner: &'a mut LocalRunner) -> Option<&'a Recording> {
        let world = runner.world();
        let (tick, actors, faults) = (world.tick(), world.actor_count(), world.fault_count());
        let recording = runner.recording_mut().filter(|_| !self.records_all)?;
        recording.set_checksum_interval(actors.div_ceil(ACTORS_PER_TICK).next_power_of_two().min(512) as u32);
        let failed = std::mem::replace(&mut self.faults, faults) < faults;
        let covered = self.written.last().is_some_and(|last| last.abs_diff(tick) < TICKS as u64);
        if !failed || covered || self.written.len() == MAX_WRITTEN {
            return None;
        }
        self.written.push(tick);
        Some(recording)
    }
}
