//! What `run` and `verify` share: which world to start, and who presses its buttons.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    time::Duration,
};

use callboard_core::{App, Effect, Inspect, LocalRunner, Player, Quit, Recording, Result, Source, World};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{
    input_file::InputFile,
    interrupt::Interrupt,
    setup::{Players, Setup},
};
use crate::files;

/// A run that is over sooner shows no progress bar.
const QUIET_TIME: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub(crate) struct Drive {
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
    #[command(flatten)]
    players: Players,
    /// Go on from this save, which has its own seed
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
}

impl Drive {
    /// Reads every file, and only then runs the first hook.
    pub(crate) fn start(&self, app: &App, tracing: bool) -> Result<(LocalRunner, InputFile)> {
        let app = self.setup.app(app)?;
        let mut input = match &self.input {
            Some(path) => InputFile::parse(&Source::read(path)?, &app)?,
            None => InputFile::default(),
        };
        let mut world = match &self.load {
            Some(path) => self.setup.load(path, &app)?,
            None => World::builder(&app).seed(self.setup.seed.unwrap_or(0)).tracing(tracing).start(),
        };
        world.set_tracing(tracing);
        let mut runner = LocalRunner::new(world);
        (0..self.players.count).for_each(|seat| runner.join(Player::new(seat)));
        if self.load.is_some() {
            input.resume(&mut runner)?;
        }
        Ok((runner, input))
    }

    /// Runs the ticks, and calls `after` with each one's effects. It stops early on `Quit` or an interrupt.
    pub(crate) fn tick(
        &self,
        (runner, input): (&mut LocalRunner, &mut InputFile),
        progress: &Progress,
        mut after: impl FnMut(&mut LocalRunner, &[Effect]) -> Result,
    ) -> Result {
        runner.set_autopilot(self.autopilot)?;
        let mut effects = Vec::new();
        for () in progress.count(self.ticks) {
            input.feed(runner.world().tick() + 1, runner)?;
            runner.tick().clone_into(&mut effects);
            after(runner, &effects)?;
            if effects.iter().any(|effect| effect.get::<Quit>().is_some()) {
                break;
            }
        }
        Ok(())
    }
}

/// Counts ticks on standard error, if that is a terminal, until the process is interrupted.
pub(crate) struct Progress {
    pub interrupt: Interrupt,
    style: Option<ProgressStyle>,
}

impl Progress {
    pub(crate) fn new(tracing: bool) -> Result<Self> {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} ticks, {eta} left")?;
        // A trace on the same terminal would tear the bar.
        let style = (!tracing || !io::stdout().is_terminal()).then_some(style);
        Ok(Self { interrupt: Interrupt::watch(), style })
    }

    pub(crate) fn count(&self, ticks: u64) -> impl Iterator<Item = ()> {
        let shown = |style| ProgressBar::new(ticks).with_style(style).with_finish(ProgressFinish::AndClear);
        let bar = self.style.clone().map_or_else(ProgressBar::hidden, shown);
        (0..ticks).take_while(|_| !self.interrupt.is_raised()).map(move |done| {
            if !bar.is_hidden() && bar.elapsed() > QUIET_TIME {
                bar.set_position(done);
            }
        })
    }
}

/// Saves a world, if the command line has asked for that.
pub(crate) fn save(path: Option<&PathBuf>, world: &World) -> Result {
    path.map_or(Ok(()), |path| Ok(files::write(path, &world.to_bytes()?)?))
}

pub(crate) fn write_recording(path: &Path, recording: &Recording) -> Result {
    Ok(files::write(path, &recording.to_bytes()?)?)
}
