//! `play`: the game in a window.

use std::{
    hash::{BuildHasher, RandomState},
    ops::ControlFlow,
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use callboard_core::{App, Effect, EndReason, Error, LocalRunner, Quit, Result, SaveToProfile, World};
use callboard_studio::{Session, WindowError};

use super::{interrupt::Interrupt, profile::ProfileFile, report::Report, setup::Setup};
use crate::LiveReload;

#[derive(clap::Args)]
pub(crate) struct Play {
    #[command(flatten)]
    setup: Setup,
    /// Watch the game play itself; the profile is left alone
    #[arg(long)]
    autopilot: bool,
    /// Keep the profile in this file instead of the user's data folder
    #[arg(long, value_name = "FILE", conflicts_with = "autopilot")]
    profile: Option<PathBuf>,
    /// List every hook and change of state
    #[arg(long)]
    trace: bool,
}

impl Play {
    pub(crate) fn execute(&self, app: &App) -> Result<ExitCode> {
        let app = self.setup.app(app)?;
        let seed = self.setup.seed.unwrap_or_else(|| RandomState::new().hash_one(()));
        let reload = LiveReload::watch(&app)?;
        let world = World::builder(&app).seed(seed).tracing(self.trace).reloadable(reload.is_watching());
        let mut runner = LocalRunner::new(world.start());
        runner.set_autopilot(self.autopilot)?;
        let profile = if self.autopilot { None } else { self.open_profile(&app, &mut runner) };
        let report = Report::new(false, self.trace);
        let mut game = LocalGame { runner, reload, profile, interrupt: Interrupt::watch(), report };

        let shown = callboard_studio::play(&mut game);
        game.shut_down();
        match shown {
            Ok(()) => Ok(ExitCode::SUCCESS),
            Err(error @ WindowError::Unavailable(_)) => {
                Err(Error::msg(format!("{error}\nTo play without a window, use `run --ticks N`.")))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Hands the stored profile to the game. One that cannot be read is no reason not to play, but is never replaced.
    fn open_profile(&self, app: &App, runner: &mut LocalRunner) -> Option<ProfileFile> {
        let file =
            self.profile.clone().map_or_else(|| ProfileFile::of_game(app.name()), |path| Ok(ProfileFile::at(path)));
        let opened = file.and_then(|file| {
            runner.pad().command(file.read()?);
            Ok(file)
        });
        opened.inspect_err(|error| tracing::warn!("playing without a profile, so nothing will be stored: {error}")).ok()
    }
}

struct LocalGame {
    runner: LocalRunner,
    reload: LiveReload,
    profile: Option<ProfileFile>,
    interrupt: Interrupt,
    report: Report,
}

impl LocalGame {
    /// What the last hooks store still reaches the profile.
    fn shut_down(mut self) {
        let world = self.runner.world_mut();
        world.shut_down(EndReason::Quit);
        store(self.profile.as_ref(), &world.take_effects().collect::<Vec<_>>());
        _ = self.report.trace(world);
    }
}

impl Session for LocalGame {
    fn world(&mut self) -> &mut World {
        self.runner.world_mut()
    }

    fn key(&mut self, name: &str, down: bool) {
        self.runner.pad().key(name, down);
    }

    fn frame(&mut self, elapsed: Duration) -> ControlFlow<()> {
        self.reload.update(self.runner.world_mut());
        let effects = self.runner.frame(elapsed);
        store(self.profile.as_ref(), effects);
        let quit = effects.iter().any(|effect| effect.get::<Quit>().is_some());
        self.reload.draw(self.runner.world_mut());
        if self.report.trace(self.runner.world_mut()).and_then(|()| self.report.flush()).is_err() {
            self.runner.world_mut().set_tracing(false);
        }
        if quit || self.interrupt.is_raised() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

fn store(profile: Option<&ProfileFile>, effects: &[Effect]) {
    let changes: Vec<&SaveToProfile> = effects.iter().filter_map(Effect::get).collect();
    if let Some(profile) = profile.filter(|_| !changes.is_empty())
        && let Err(error) = profile.store(changes)
    {
        tracing::warn!("the profile was not stored: {error}");
    }
}
