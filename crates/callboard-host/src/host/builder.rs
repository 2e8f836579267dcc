//! How a host starts.

use std::{
    fmt,
    hash::{BuildHasher, RandomState},
    sync::Arc,
    time::Duration,
};

use callboard_core::{App, ContentError, LocalRunner, Player, Profile, Refusal, Result, World, tools::printable};

use super::Host;
use crate::{
    Assists, Bindings, Key, MemoryStorage, Notice, NoticeKind, Runner, Storage, WindowOptions,
    input::Router,
    local::LocalGame,
    mode::{Mode, Plain, Services},
    shared::{Shared, or_default},
    storage::{Archive, ValuesFile},
};

/// Makes a [`Host`]. Each way to finish it refuses a game that binds an unknown key.
#[must_use]
pub struct HostBuilder {
    app: App,
    storage: Box<dyn Storage>,
    profile: Option<String>,
    players: usize,
    autopilot: bool,
    records: bool,
    #[cfg_attr(not(any(feature = "2d", feature = "reload")), allow(dead_code, reason = "nothing is left out"))]
    is_for_players: bool,
    #[cfg(feature = "net")]
    dial: Option<crate::Dial>,
}

pub(crate) fn random_seed() -> u64 {
    RandomState::new().hash_one(())
}

impl HostBuilder {
    pub(super) fn new(app: &App, storage: Box<dyn Storage>) -> Self {
        let profile = Some("profile.ron".into());
        Self {
            app: app.clone(),
            storage,
            profile,
            players: 1,
            autopilot: false,
            records: false,
            is_for_players: false,
            #[cfg(feature = "net")]
            dial: None,
        }
    }

    /// Keeps the profile in the storage's file of this name, in place of `profile.ron`. With `None` it is left alone.
    pub fn profile(self, name: Option<&str>) -> Self {
        Self { profile: name.map(Into::into), ..self }
    }

    /// Has this many players sit down at once in a local game, as for an autopilot. The default is one, and more than
    /// the game has [seats](callboard_core::AppBuilder::seats) are refused.
    pub fn players(self, players: usize) -> Self {
        Self { players, ..self }
    }

    /// Lets a local game play itself.
    pub fn autopilot(self, autopilot: bool) -> Self {
        Self { autopilot, ..self }
    }

    /// Keeps a [recording](Host::recording) of the whole local game.
    pub fn record(self, records: bool) -> Self {
        Self { records, ..self }
    }

    /// Leaves out what is for developers: live reload, the key F3, and the notices in English unless the game
    /// [wants them](WindowOptions::notices).
    pub fn for_players(self, is_for_players: bool) -> Self {
        Self { is_for_players, ..self }
    }

    /// Reaches the servers that the game [joins](crate::Online::join) by this in place of UDP, as a browser must.
    #[cfg(feature = "net")]
    pub fn dial_with(self, dial: crate::Dial) -> Self {
        Self { dial: Some(dial), ..self }
    }

    /// Starts a local game in a new world, with a new seed.
    pub fn start(self) -> Result<Host> {
        let world = World::new(&self.app, random_seed());
        self.start_in(world)
    }

    /// Starts a local game in this world of the app, such as one with a chosen seed or a loaded one.
    pub fn start_in(self, world: World) -> Result<Host> {
        let (seats, players) = (self.app.seats(), self.players);
        if !(1..=seats).contains(&players) {
            return Err(
                Refusal::Invalid(format!("this game has seats for {seats} at one machine, not {players}")).into()
            );
        }
        let mut runner = LocalRunner::new(world);
        (0..self.players).for_each(|seat| runner.join(Player::new(seat as u8)));
        runner.set_autopilot(self.autopilot)?;
        #[cfg_attr(not(feature = "reload"), expect(unused_mut, reason = "nothing is watched"))]
        let mut game = LocalGame::new(runner, self.records);
        #[cfg(feature = "reload")]
        if !self.is_for_players && !cfg!(target_family = "wasm") {
            game.reload = Some(crate::LiveReload::watch(&self.app)?);
        }
        self.finish(|_| Ok(Box::new(game)))
    }

    /// Shows a replay, with keys to pause and seek.
    #[cfg(feature = "2d")]
    pub fn watch(self, replay: callboard_core::Replay) -> Result<Host> {
        self.profile(None).finish(|_| Ok(Box::new(crate::viewer::Viewer::new(replay))))
    }

    /// Starts as this client of a match. With no local game to go back to, it goes on showing the match once that has ended.
    #[cfg(feature = "net")]
    pub fn join(self, client: callboard_net::Client) -> Result<Host> {
        self.finish(|_| Ok(Box::new(crate::online::OnlineGame::new(client, None))))
    }

    /// Like [`join`](Self::join), and runs the match's server too.
    #[cfg(feature = "net")]
    #[doc(hidden)]
    pub fn host(self, client: callboard_net::Client, service: crate::online::Service) -> Result<Host> {
        self.finish(|archive| {
            let server = crate::online::ServerThread::spawn(service, archive.clone())?;
            Ok(Box::new(crate::online::OnlineGame::new(client, Some(server))))
        })
    }

    /// Drives a runner of your own. It gets input, seats and settings; slots and the profile are left to it.
    pub fn drive(self, runner: impl Runner) -> Result<Host> {
        self.profile(None).finish(|_| Ok(Box::new(Plain(Box::new(runner)))))
    }

    fn finish(self, mode: impl FnOnce(&Archive) -> Result<Box<dyn Mode>>) -> Result<Host> {
        let Self { app, storage, profile, .. } = self;
        let (actions, options) = (app.actions(), or_default::<WindowOptions>(app.service()));
        let bindings = Bindings::declared(actions, or_default::<Assists>(app.service()))?;
        if let Some((_, key)) = options.touch_buttons().find(|(_, key)| Key::named(key).is_none()) {
            return Err(
                Refusal::Invalid(format!("a touch button presses `{}`, which is no key", printable(key))).into()
            );
        }
        let archive = Archive::new(&app, storage);
        let mut services = Services { archive, profile_file: None, profile: Arc::default(), notices: Vec::new() };
        let mut router = Router::default();
        router.join_button = actions.join_button;

        let mut shared = Shared::new(app.name(), actions, bindings, options.clone());
        read_settings(&mut shared, &mut services);
        if let Some(name) = profile {
            read_profile(ValuesFile::Profile(name), &mut services);
        }
        shared.profile = services.profile.clone();
        services.archive.list(&app);

        let mut host = Host {
            mode: mode(&services.archive)?,
            services,
            shared,
            router,
            #[cfg(feature = "net")]
            network: crate::online::Network::new(self.dial),
            #[cfg(feature = "2d")]
            screen: super::screen::Screen::new(options.notices.unwrap_or(!self.is_for_players), !self.is_for_players),
            cues: Vec::new(),
            quiet_for: Duration::ZERO,
            is_listening: true,
            is_finished: false,
            is_closed: false,
        };
        host.follow_seats();
        Ok(host)
    }
}

/// A setting that cannot be right is told of and passed over. It stays in the file until the player changes it.
fn read_settings(shared: &mut Shared, services: &mut Services) {
    let (file, storage) = (ValuesFile::Settings, services.archive.storage());
    let mut fail = |what: &str, error| {
        services.notices.push(Notice::failure(NoticeKind::SettingsFailed, "damaged", format_args!("{what}: {error}")));
    };
    let values = file.read(storage).map_err(|error| fail("Playing with the default settings", error));
    for (name, value) in values.unwrap_or_default() {
        let restored = value.and_then(|value| match name.strip_prefix("label.") {
            Some(key) => shared.devices.restore_label(key, &value),
            None if name.starts_with("keys.") => shared.devices.bindings.restore(&name, &value),
            None => shared.settings.restore(&name, &value),
        });
        if let Err(why) = restored {
            fail("A setting is passed over", file.error(storage, why).in_field(name));
        }
    }
}

/// A profile that cannot be read is no reason not to play, but is never replaced.
fn read_profile(file: ValuesFile, services: &mut Services) {
    let storage = services.archive.storage();
    let read = || {
        let mut profile = Profile::new();
        for (name, value) in file.read(storage)? {
            profile.set(&name, value.map_err(|why| file.error(storage, why).in_field(&name))?);
        }
        Ok::<_, ContentError>(profile)
    };
    match read() {
        Ok(profile) => (services.profile_file, services.profile) = (Some(file), Arc::new(profile)),
        Err(error) => {
            let why = format_args!("Playing without a profile, so nothing will be stored: {error}");
            services.notices.push(Notice::failure(NoticeKind::ProfileFailed, "damaged", why));
        }
    }
}

impl Host {
    /// A host that only gives a runner its input and time, and stores nothing.
    pub fn of_runner(mut runner: impl Runner) -> Result<Self> {
        Self::builder(&runner.pad().app().clone(), MemoryStorage::new()).for_players(true).drive(runner)
    }
}

impl fmt::Debug for HostBuilder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("HostBuilder").field("app", &self.app).finish_non_exhaustive()
    }
}
