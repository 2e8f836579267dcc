//! `run`: ticks with no window.

use std::{path::PathBuf, process::ExitCode};

use callboard_core::{App, Error, Result};

use super::{
    black_box::BlackBox,
    drive::{Drive, Progress, save},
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
        let mut black_box = BlackBox::install(&mut runner, self.record.clone(), None);
        let mut report = Report::new(self.json, self.trace);

        let ticked = self.drive.tick((&mut runner, &mut input), &progress, |runner, _| {
            black_box.watch(runner);
            Ok(report.trace(runner.world_mut())?)
        });
        // What has run is kept however the ticks end, even if nobody reads the output any more.
        let stored = save(self.save.as_ref(), runner.world()).and(black_box.finish(&runner));
        report.conclude(runner.world_mut(), stored.and(ticked), &progress.interrupt)
    }
}
