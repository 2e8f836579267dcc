//! The recording that is always running, so that the report of a fault can be a file.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use callboard_core::{Inspect, LocalRunner, Recording, Result, tools::printable};

use crate::files;

/// A fault's replay has at least this many ticks before it: half a minute at the default step.
const TICKS: usize = 1800;
/// A game that goes on failing gets no more files than this from one run.
const MAX_WRITTEN: usize = 3;
/// How many files of one kind the host keeps in a game's data folder.
const MAX_KEPT: usize = 10;
/// Checksums are spread out so that they cover about this many actors in a tick.
const ACTORS_PER_TICK: usize = 10;

pub(crate) struct BlackBox {
    /// Where the whole recording goes, if one was asked for.
    record: Option<PathBuf>,
    /// The folder for the replays of faults. Without one, a fault's replay goes among the temporary files.
    folder: Option<PathBuf>,
    faults: u64,
    /// The ticks at which a file was written.
    written: Vec<u64>,
}

impl BlackBox {
    pub(crate) fn install(runner: &mut LocalRunner, record: Option<PathBuf>, folder: Option<PathBuf>) -> Self {
        let world = runner.world();
        let faults = world.fault_count();
        runner.set_recording(Some(if record.is_some() {
            Recording::new(world)
        } else {
            Recording::rolling(world, TICKS)
        }));
        Self { record, folder, faults, written: Vec::new() }
    }

    /// Call it after each tick or frame. It writes the recording out if there has been a fault, and says where.
    pub(crate) fn watch(&mut self, runner: &mut LocalRunner) -> Option<PathBuf> {
        let world = runner.world();
        let (tick, actors, faults) = (world.tick(), world.actor_count(), world.fault_count());
        let recording = runner.recording_mut().filter(|_| self.record.is_none())?;
        recording.set_checksum_interval(actors.div_ceil(ACTORS_PER_TICK).next_power_of_two().min(512) as u32);
        let failed = std::mem::replace(&mut self.faults, faults) < faults;
        let covered = self.written.last().is_some_and(|last| last.abs_diff(tick) < TICKS as u64);
        if !failed || covered || self.written.len() == MAX_WRITTEN {
            return None;
        }
        self.written.push(tick);
        let written = self.write(recording, tick);
        match &written {
            Ok(path) => tracing::info!("to see this fault again: replay {}", printable(&path.to_string_lossy())),
            Err(error) => tracing::warn!("no replay of this fault was written: {error}"),
        }
        written.ok()
    }

    fn write(&self, recording: &Recording, tick: u64) -> Result<PathBuf> {
        let bytes = recording.to_bytes()?;
        let folder = self.folder.clone().unwrap_or_else(std::env::temp_dir);
        fs::create_dir_all(&folder)?;
        // The name is claimed first, as the folder may be shared with other users.
        let mut name = tempfile::Builder::new();
        let prefix = format!("fault-{tick}-");
        let claimed = name.prefix(&prefix).suffix(".replay").tempfile_in(&folder)?.into_temp_path();
        files::write(&claimed, &bytes)?;
        if let Some(folder) = &self.folder {
            prune(folder, "fault-");
        }
        Ok(claimed.keep()?)
    }

    /// Writes the whole recording, if one was asked for.
    pub(crate) fn finish(&self, runner: &LocalRunner) -> Result {
        let Some((path, recording)) = self.record.as_ref().zip(runner.recording()) else { return Ok(()) };
        Ok(files::write(path, &recording.to_bytes()?)?)
    }
}

/// Removes all but the latest replays of one kind from a folder that is the host's own.
pub(crate) fn prune(folder: &Path, prefix: &str) {
    let is_ours = |name: &str| name.starts_with(prefix) && name.ends_with(".replay");
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let ours = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_ours));
    let dated = ours.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())));
    let mut dated: Vec<(SystemTime, PathBuf)> = dated.collect();
    dated.sort();
    for (_, path) in dated.iter().rev().skip(MAX_KEPT) {
        _ = fs::remove_file(path);
    }
}
