//! `play`: the game in a window.

mod assistant;
mod ghosts;
mod overlay;
mod slots;
#[cfg(test)]
mod tests;
mod viewer;

use std::{
    hash::{BuildHasher, RandomState},
    ops::ControlFlow,
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use callboard_core::{App, ContentError, Effect, EndReason, Error, LocalRunner, Quit, Result, SaveToProfile, World};
use callboard_studio::{Session, WindowError};

use self::{assistant::Assistant, viewer::Viewer};
use super::{black_box::BlackBox, interrupt::Interrupt, profile::ProfileFile, report::Report, setup::Setup};
use crate::{LiveReload, files};

#[derive(clap::Args)]
pub(crate) struct Play {
    #[command(flatten)]
    setup: Setup,
    /// Watch the game play itself; the profile is left alone
    #[arg(long)]
    autopilot: bool,
    /// Keep the profile in this file, and quick saves and ghosts beside it, instead of the user's data folder
    #[arg(long, value_name = "FILE", conflicts_with = "autopilot")]
    profile: Option<PathBuf>,
    /// Go on from this save, which has its own seed
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Record the whole game, and write that here when the window closes
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Watch this recording instead of playing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "autopilot", "profile", "load", "record", "trace"])]
    replay: Option<PathBuf>,
    /// List every hook and change of state
    #[arg(long)]
    trace: bool,
}

impl Play {
    pub(crate) fn execute(&self, app: &App) -> Result<ExitCode> {
        let app = self.setup.app(app)?;
        if let Some(path) = &self.replay {
            let mut viewer = Viewer::new(super::replay::open(path, &app)?, Interrupt::watch());
            show(&mut viewer, "replay FILE")?;
            return Ok(if viewer.diverged.is_some() { ExitCode::FAILURE } else { ExitCode::SUCCESS });
        }
        let mut game = self.start(&app, Interrupt::watch())?;
        let shown = show(&mut game, "run --ticks N");
        if shown.is_err() {
            game.shut_down();
        }
        shown.and(game.recorded).map(|()| ExitCode::SUCCESS)
    }

    fn start(&self, app: &App, interrupt: Interrupt) -> Result<LocalGame> {
        self.record.iter().try_for_each(|path| files::check_writable(path))?;
        let reload = LiveReload::watch(app)?;
        let seed = self.setup.seed.unwrap_or_else(|| RandomState::new().hash_one(()));
        let mut runner = LocalRunner::new(match &self.load {
            Some(path) => self.setup.load(path, app)?,
            None => World::builder(app).seed(seed).tracing(self.trace).start(),
        });
        runner.world_mut().set_tracing(self.trace);
        runner.set_autopilot(self.autopilot)?;

        let file = self.profile.clone().map_or_else(|| ProfileFile::of_game(app.name()), |at| Ok(ProfileFile::at(at)));
        let folder = file.as_ref().ok().filter(|_| !self.autopilot).map(ProfileFile::folder);
        let profile = if self.autopilot { None } else { send_profile(file, &mut runner) };
        let black_box = BlackBox::install(&mut runner, self.record.clone(), folder.clone());
        let (assistant, report) = (Assistant::new(runner.world(), folder), Report::new(false, self.trace));
        Ok(LocalGame { runner, reload, profile, assistant, black_box, interrupt, report, recorded: Ok(()) })
    }
}

fn show(session: &mut dyn Session, instead: &str) -> Result {
    callboard_studio::play(session).map_err(|error| match error {
        WindowError::Unavailable(_) => Error::msg(format!("{error}\nTo play without a window, use `{instead}`.")),
        error => error.into(),
    })
}

/// Hands the stored profile to the game. One that cannot be read is no reason not to play, but is never replaced.
fn send_profile(file: Result<ProfileFile, ContentError>, runner: &mut LocalRunner) -> Option<ProfileFile> {
    let opened = file.and_then(|file| {
        runner.pad().command(file.read()?);
        Ok(file)
    });
    opened.inspect_err(|error| tracing::warn!("playing without a profile, so nothing will be stored: {error}")).ok()
}

struct LocalGame {
    runner: LocalRunner,
    reload: LiveReload,
    profile: Option<ProfileFile>,
    assistant: Assistant,
    black_box: BlackBox,
    interrupt: Interrupt,
    report: Report,
    /// How writing the recording went, once the window has closed.
    recorded: Result,
}

impl LocalGame {
    /// What the last hooks store still reaches the profile.
    fn shut_down(&mut self) {
        let world = self.runner.world_mut();
        world.shut_down(EndReason::Quit);
        store(self.profile.as_ref(), &world.take_effects().collect::<Vec<_>>());
        _ = self.report.trace(world).and_then(|()| self.report.flush());
    }
}

impl Session for LocalGame {
    fn world(&mut self) -> &mut World {
        self.runner.world_mut()
    }

    fn own_keys(&self) -> &[&'static str] {
        &self.assistant.keys
    }

    fn key(&mut self, name: &str, down: bool) {
        self.assistant.key(name, down, self.runner.world_mut());
        self.runner.pad().key(name, down);
    }

    fn tilt(&mut self, name: &str, tilt: f32) {
        self.runner.pad().tilt(name, tilt);
    }

    fn frame(&mut self, elapsed: Duration) -> ControlFlow<()> {
        if self.reload.update(self.runner.world_mut()) {
            self.assistant.reloaded(self.runner.world_mut());
        }
        // Or a world from before a high score would store a lower one over it.
        if std::mem::take(&mut self.assistant.went_back) {
            self.profile = self.profile.take().and_then(|file| send_profile(Ok(file), &mut self.runner));
        }
        let effects = self.assistant.frame(&mut self.runner, elapsed);
        store(self.profile.as_ref(), effects);
        let quit = effects.iter().any(|effect| effect.get::<Quit>().is_some());
        if self.black_box.watch(&mut self.runner).is_some() {
            self.assistant.notice.show("Something went wrong; the log names a replay of it");
        }
        self.assistant.notice.draw(self.runner.world_mut(), elapsed);
        self.reload.draw(self.runner.world_mut());
        if self.report.trace(self.runner.world_mut()).and_then(|()| self.report.flush()).is_err() {
            self.runner.world_mut().set_tracing(false);
        }
        if quit || self.interrupt.is_raised() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn close(&mut self) {
        self.recorded = self.black_box.finish(&self.runner);
        self.shut_down();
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
