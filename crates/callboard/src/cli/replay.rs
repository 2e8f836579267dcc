//! `replay`: plays a recording back with no window, and checks it.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use callboard_core::{App, Recording, Replay, Result};

use super::{
    drive::{Progress, save},
    report::Report,
    setup::Setup,
};
use crate::files;

#[derive(clap::Args)]
pub(crate) struct PlayBack {
    /// The recording
    file: PathBuf,
    /// The level file that it was recorded with, if any
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    /// Stop after this many ticks
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Save the world where the replay stops, even if that is at a divergence
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// List every hook and change of state
    #[arg(long)]
    trace: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl PlayBack {
    pub(crate) fn execute(&self, app: &App) -> Result<ExitCode> {
        self.save.iter().try_for_each(|path| files::check_writable(path))?;
        let mut replay = open(&self.file, &Setup { seed: None, level: self.level.clone() }.app(app)?)?;
        replay.world_mut().set_tracing(self.trace);
        let (progress, mut report) = (Progress::new(self.trace)?, Report::new(self.json, self.trace));

        let ticks = self.ticks.unwrap_or(u64::MAX).min(replay.recording().len() as u64);
        let played = progress.count(ticks).try_for_each(|()| -> Result {
            let stepped = replay.step();
            replay.world_mut().take_effects().for_each(drop);
            report.trace(replay.world_mut())?;
            Ok(stepped.map(drop)?)
        });
        let stored = save(self.save.as_ref(), replay.world());
        report.conclude(replay.world_mut(), stored.and(played), &progress.interrupt)
    }
}

/// Reads a recording, and warns if it was made with other content or another callboard.
pub(crate) fn open(path: &Path, app: &App) -> Result<Replay> {
    const MOST_NAMED: usize = 8;
    let recording = files::read(path, |bytes| Recording::from_bytes(app, bytes))?;
    if recording.is_from_other_callboard() {
        tracing::warn!("another version of callboard recorded this, so its checksums cannot be compared");
    }
    let changed = recording.changed_content();
    if !changed.is_empty() {
        let more = if changed.len() > MOST_NAMED { " and more" } else { "" };
        let names = changed[..changed.len().min(MOST_NAMED)].join(", ");
        tracing::warn!("the content differs from what this was recorded with, so it may diverge: {names}{more}");
    }
    Ok(Replay::new(recording))
}
