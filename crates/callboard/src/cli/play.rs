//! `play`: the game in a window.

use std::{
    hash::{BuildHasher, RandomState},
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use callboard_core::{App, Result, World};
use callboard_host::{Folder, Host, HostAccess, HostBuilder, files};
use callboard_studio::Session;

use super::{
    interrupt::Interrupt,
    report::Report,
    setup::{Players, Setup},
    window,
};

#[derive(clap::Args)]
pub(crate) struct Play {
    #[command(flatten)]
    setup: Setup,
    /// Watch the game play itself; the profile is left alone
    #[arg(long)]
    autopilot: bool,
    #[command(flatten)]
    players: Players,
    /// Keep the profile in this file, and the settings, saves and ghosts beside it, instead of the user's data folder
    #[arg(long, value_name = "FILE", conflicts_with = "autopilot")]
    profile: Option<PathBuf>,
    /// Go on from this save, which has its own seed
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Record the whole game, and write that here when the window closes
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Watch this recording instead of playing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "autopilot", "profile", "load", "record", "trace", "players"])]
    replay: Option<PathBuf>,
    /// List every hook and change of state
    #[arg(long)]
    trace: bool,
    #[cfg(feature = "editor")]
    #[command(flatten)]
    watching: super::watch::Watching,
}

impl Play {
    pub(crate) fn execute(&self, app: &App) -> Result<ExitCode> {
        let app = self.setup.app(app)?;
        #[cfg(feature = "editor")]
        if self.watching.watch {
            return self.watching.execute(self, &app);
        }
        self.play(&app, None, window::show)
    }

    /// Has `show` show the game, in this world or else in the one that the flags ask for. It also gets what to do
    /// without a window.
    pub(super) fn play(
        &self,
        app: &App,
        world: Option<World>,
        show: impl FnOnce(&mut dyn Session, &str) -> Result,
    ) -> Result<ExitCode> {
        if let Some(path) = &self.record {
            files::check_writable(path)?;
        }
        // An autopilot stores nothing among the player's files.
        let mut scratch =
            self.autopilot.then(|| tempfile::Builder::new().prefix("callboard-").tempdir()).transpose()?;
        let builder = match &scratch {
            Some(folder) => Host::builder(app, Folder::new(folder.path())).profile(None),
            None => window::host_builder(app, self.profile.as_deref())?,
        };
        let (host, instead) = match &self.replay {
            Some(path) => (builder.watch(super::replay::open(path, app)?)?, "use `replay FILE`"),
            None => (self.start(builder, app, world)?, "use `run --ticks N`"),
        };
        let (interrupt, report) = (Interrupt::watch(), Report::new(false, self.trace));
        let mut game = Game { host, interrupt, report, record: self.record.clone(), recorded: Ok(()) };
        let shown = show(&mut game, instead);
        if shown.is_err() {
            game.record = None;
            game.close();
        }
        // The log has named a replay in there.
        if let Some(folder) = &mut scratch {
            folder.disable_cleanup(game.host.world().is_some_and(|world| world.fault_count() > 0));
        }
        shown.and(game.recorded)?;
        Ok(if game.host.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    /// Starts a local game, in this world or else in the one that the flags ask for.
    pub(super) fn start(&self, builder: HostBuilder, app: &App, world: Option<World>) -> Result<Host> {
        let seed = self.setup.seed.unwrap_or_else(|| RandomState::new().hash_one(()));
        let mut world = match (world, &self.load) {
            (Some(world), _) => world,
            (None, Some(path)) => self.setup.load(path, app)?,
            (None, None) => World::builder(app).seed(seed).tracing(self.trace).start(),
        };
        world.set_tracing(self.trace);
        let builder = builder.players(self.players.count.into()).autopilot(self.autopilot);
        builder.record(self.record.is_some()).start_in(world)
    }
}

struct Game {
    host: Host,
    interrupt: Interrupt,
    report: Report,
    record: Option<PathBuf>,
    /// How writing the recording went, once the window has closed.
    recorded: Result,
}

impl Game {
    fn print_trace(&mut self) {
        if let Some(world) = self.host.world_mut()
            && self.report.trace(world).and_then(|()| self.report.flush()).is_err()
        {
            world.set_tracing(false);
        }
    }
}

impl Session for Game {
    fn host(&mut self) -> &mut Host {
        &mut self.host
    }

    fn after_frame(&mut self, _: Duration) {
        self.print_trace();
        if self.interrupt.is_raised() {
            self.host.window().close();
        }
    }

    fn close(&mut self) {
        if let Some((path, recording)) = self.record.take().zip(self.host.recording()) {
            self.recorded = super::drive::write_recording(&path, recording);
        }
        self.host.close();
        self.print_trace();
    }
}
