//! `verify`: runs each tick again in copies of the world, to find state that escapes it.

use std::process::ExitCode;

use callboard_core::{App, Inspect, Result, Verifier};

use super::{
    drive::{Drive, Progress},
    report::Report,
};

#[derive(clap::Args)]
pub(crate) struct Verify {
    #[command(flatten)]
    drive: Drive,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Verify {
    pub(crate) fn execute(&self, app: &App) -> Result<ExitCode> {
        let progress = Progress::new(false)?;
        let (mut runner, mut input) = self.drive.start(app, false)?;
        let mut verifier = Verifier::new(runner.world());
        let first = runner.world().tick();
        let checked = self.drive.tick((&mut runner, &mut input), &progress, |runner, effects| {
            Ok(verifier.check(runner.world(), runner.last_inputs(), effects)?)
        });
        if checked.is_ok() && !self.json {
            tracing::info!("verified {} ticks: each came out the same in every copy", runner.world().tick() - first);
        }
        Report::new(self.json, false).conclude(runner.world_mut(), checked, &progress.interrupt)
    }
}
