//! `run`: ticks with no window.

use std::{path::PathBuf, process::ExitCode};

use callboard_core::{App, Error, Inspect, Recording, Result, tools::printable};
use callboard_host::BlackBox;

use super::{
    drive::{Drive, Progress, save, write_recording},
    report::Report,
};
use crate::files;

#[derive(clap::Args)]
pub(crate) struct Run {
    #[command(flatten)]
    drive: Drive,
    /// Save the world after the last tick
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Record the ticks, for `replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// List every hook and change of state
    #[arg(long)]
    trace: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Run {
    pub(crate) fn execute(&self, app: &App) -> Result<ExitCode> {
        if self.save.is_some() && self.save == self.record {
            return Err(Error::msg("`--save` and `--record` name the same file, so one would replace the other"));
        }
        self.save.iter().chain(&self.record).try_for_each(|path| files::check_writable(path))?;
        let progress = Progress::new(self.trace)?;
        let (mut runner, mut input) = self.drive.start(app, self.trace)?;
        let mut black_box = BlackBox::install(&mut runner, self.record.is_some());
        let mut report = Report::new(self.json, self.trace);

        let ticked = self.drive.tick((&mut runner, &mut input), &progress, |runner, _| {
            let tick = runner.world().tick();
            match black_box.watch(runner).map(|recording| write_fault(recording, tick)) {
                Some(Ok(path)) => {
                    tracing::info!("to see this fault again: replay {}", printable(&path.to_string_lossy()))
                }
                Some(Err(error)) => tracing::warn!("no replay of this fault was written: {error}"),
                None => {}
            }
            Ok(report.trace(runner.world_mut())?)
        });
        // What has run is kept however the ticks end, even if nobody reads the output any more.
        let recorded =
            self.record.as_ref().zip(runner.recording()).map_or(Ok(()), |(path, it)| write_recording(path, it));
        let stored = save(self.save.as_ref(), runner.world()).and(recorded);
        report.conclude(runner.world_mut(), stored.and(ticked), &progress.interrupt)
    }
}

/// Writes a fault's replay among the temporary files. The name is claimed first, as other users share that folder.
fn write_fault(recording: &Recording, tick: u64) -> Result<PathBuf> {
    let claimed =
        tempfile::Builder::new().prefix(&format!("fault-{tick}-")).suffix(".replay").tempfile()?.into_temp_path();
    write_recording(&claimed, recording)?;
    Ok(claimed.keep()?)
}
