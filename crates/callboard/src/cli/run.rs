//! `run`: ticks with no window.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use callboard_core::{App, EndReason, Inspect, LocalRunner, Quit, Result, Source, World};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{
    input_file::InputFile,
    interrupt::{self, Interrupt},
    report::{Report, Summary},
    setup::Setup,
};

/// A run that is over sooner shows no progress bar.
const QUIET_TIME: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub(crate) struct Run {
    /// How many ticks to run
    #[arg(long, value_name = "N")]
    ticks: u64,
    #[command(flatten)]
    setup: Setup,
    /// Press buttons as this file says, in lines such as `120 jump down`
    #[arg(long, value_name = "FILE", conflicts_with = "autopilot")]
    input: Option<PathBuf>,
    /// Let the game play itself
    #[arg(long)]
    autopilot: bool,
    /// List every hook and change of state
    #[arg(long)]
    trace: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Run {
    pub(crate) fn execute(&self, app: &App) -> Result<ExitCode> {
        let app = self.setup.app(app)?;
        let mut input = match &self.input {
            Some(path) => InputFile::parse(&Source::read(path)?, &app)?,
            None => InputFile::default(),
        };
        let interrupt = Interrupt::watch();
        let world = World::builder(&app).seed(self.setup.seed.unwrap_or(0)).tracing(self.trace).start();
        let mut runner = LocalRunner::new(world);
        let mut report = Report::new(self.json, self.trace);

        // The world is shut down however the ticks end, even if nobody reads the output any more.
        let ticked = self.tick(&mut runner, &mut input, &interrupt, &mut report);
        let mut world = runner.into_world();
        let mut summary = Summary::of(&world);
        world.shut_down(EndReason::Quit);
        ticked?;

        report.trace(&mut world)?;
        summary.faults = world.fault_count();
        report.finish(&summary)?;
        Ok(match summary.faults {
            _ if interrupt.is_raised() => interrupt::EXIT_CODE.into(),
            0 => ExitCode::SUCCESS,
            _ => ExitCode::FAILURE,
        })
    }

    fn tick(
        &self,
        runner: &mut LocalRunner,
        input: &mut InputFile,
        interrupt: &Interrupt,
        report: &mut Report,
    ) -> Result {
        runner.set_autopilot(self.autopilot)?;
        let progress = progress_bar(self.ticks, self.trace && io::stdout().is_terminal())?;
        for done in (0..self.ticks).take_while(|_| !interrupt.is_raised()) {
            input.feed(runner.world().tick() + 1, runner.pad())?;
            let quit = runner.tick().iter().any(|effect| effect.get::<Quit>().is_some());
            report.trace(runner.world_mut())?;
            if quit {
                break;
            }
            if !progress.is_hidden() && progress.elapsed() > QUIET_TIME {
                progress.set_position(done);
            }
        }
        Ok(())
    }
}

/// It draws on standard error, and only if that is a terminal.
fn progress_bar(ticks: u64, hidden: bool) -> Result<ProgressBar> {
    let bar = if hidden { ProgressBar::hidden() } else { ProgressBar::new(ticks) };
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} ticks, {eta} left")?;
    Ok(bar.with_style(style).with_finish(ProgressFinish::AndClear))
}
