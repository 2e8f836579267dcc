//! The host: what stands between a world and a machine.

mod builder;
mod events;
mod frame;
#[cfg(feature = "2d")]
mod screen;

use std::{any::Any, fmt, time::Duration};

use callboard_core::{App, Cue, Pad, Recording, World};

pub use self::builder::HostBuilder;
#[cfg(feature = "net")]
pub(crate) use self::builder::random_seed;
use crate::{
    HostAccess, Runner, Storage,
    input::Router,
    local::LocalGame,
    mode::{Mode, Services},
    shared::{Shared, sealed::HasShared},
};

/// Runs a game on one machine: a local game, a replay, or one end of a match, and goes from one to another.
///
/// It has no window and no clock. Give it each [`input`](Self::input) of the devices, and the time of each
/// [`frame`](Self::frame); then paint the draw list and play the sounds of its [`world`](Self::world_mut), and give the
/// window what it [asks for](HostAccess::window). Writing files and going online happen on other threads.
///
/// ```
/// # use {callboard_core::*, callboard_host::*, std::time::Duration};
/// # let app = App::builder().build()?;
/// let mut host = Host::builder(&app, MemoryStorage::new()).start()?;
/// host.input(DeviceEvent::Key(Key::named("Space").unwrap(), true));
/// host.frame(Duration::from_millis(50));
/// assert_eq!(host.world().map(|world| world.tick()), Some(3));
/// host.close();
/// # Ok::<(), Error>(())
/// ```
pub struct Host {
    pub(crate) mode: Box<dyn Mode>,
    pub(crate) services: Services,
    pub(crate) shared: Shared,
    pub(crate) router: Router,
    #[cfg(feature = "net")]
    pub(crate) network: crate::online::Network,
    #[cfg(feature = "2d")]
    screen: screen::Screen,
    cues: Vec<Cue>,
    /// How long ago a device last did something, or the host had something to tell.
    quiet_for: Duration,
    is_listening: bool,
    is_finished: bool,
    is_closed: bool,
}

impl Host {
    /// Begins to make a host for a game, which keeps its files in `storage`.
    pub fn builder(app: &App, storage: impl Storage) -> HostBuilder {
        HostBuilder::new(app, Box::new(storage))
    }

    /// The world that is shown. A host that began as a client has none until it has joined.
    pub fn world(&self) -> Option<&World> {
        self.mode.runner().world()
    }

    /// The same, for its locals, or offline to edit it.
    pub fn world_mut(&mut self) -> Option<&mut World> {
        self.mode.runner_mut().world_mut()
    }

    /// Where the first player's commands go, and input that no key is bound to.
    pub fn pad(&mut self) -> &mut Pad {
        self.mode.runner_mut().pad()
    }

    /// What runs the world that is shown, if that is an `R`: a `LocalRunner`, a `net::Client`, or a runner of your own.
    pub fn runner<R: Runner>(&self) -> Option<&R> {
        (self.mode.runner() as &dyn Any).downcast_ref()
    }

    /// The same, to change it.
    pub fn runner_mut<R: Runner>(&mut self) -> Option<&mut R> {
        (self.mode.runner_mut() as &mut dyn Any).downcast_mut()
    }

    /// Whether keys reach the game. Stopping them, as for a menu of the engine's, lets go of all. A render hook does the
    /// same with [`Devices::capture`](crate::Devices::capture).
    pub fn set_listening(&mut self, listening: bool) {
        self.is_listening = listening;
        self.update_capture();
    }

    fn update_capture(&mut self) {
        let wishes = &self.shared.devices.wishes;
        let is_deaf = !self.is_listening || wishes.is_typing;
        self.router.set_captured(is_deaf || wishes.captures, is_deaf, self.mode.runner_mut());
    }

    /// Whether it keeps time with other machines now, and so must be given real time, with no pause or speed.
    pub fn needs_real_time(&self) -> bool {
        #[cfg(feature = "net")]
        if self.network.is_busy() {
            return true;
        }
        self.mode.runner().needs_real_time()
    }

    /// The recording of the local game: all of it if that was [asked for](HostBuilder::record), or else its last minute.
    pub fn recording(&self) -> Option<&Recording> {
        self.local_game()?.runner.recording()
    }

    /// The same, with the tick that a panic has cut short in a browser.
    #[doc(hidden)]
    pub fn recording_so_far(&self) -> Option<Recording> {
        self.local_game()?.runner.recording_so_far()
    }

    fn local_game(&self) -> Option<&LocalGame> {
        #[cfg(feature = "net")]
        let mode = self.network.title.as_ref().unwrap_or(&self.mode);
        #[cfg(not(feature = "net"))]
        let mode = &self.mode;
        (&**mode as &dyn Any).downcast_ref()
    }

    /// Whether the game has quit. [`close`](Self::close) it then, and end the program.
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// Whether a replay has diverged, or the server of a host that began with one had a fault. It is final after closing.
    #[doc(hidden)]
    pub fn has_failed(&self) -> bool {
        #[cfg(feature = "net")]
        if self.online_game().is_some_and(|game| game.has_failed) {
            return true;
        }
        #[cfg(feature = "2d")]
        if self.runner::<crate::viewer::Viewer>().is_some_and(|viewer| viewer.diverged.is_some()) {
            return true;
        }
        false
    }

    /// Waits until all that was saved or changed is stored. The next frame then hears how that went.
    pub fn flush(&mut self) {
        self.serve_requests();
        self.services.archive.wait();
    }

    /// Leaves any match, ends every actor with the reason `Quit`, and waits until everything is stored. It returns the last
    /// effects. A host that is merely dropped runs no hook, but stores all that it was asked to.
    pub fn close(&mut self) -> &[Cue] {
        self.cues.clear();
        if !std::mem::replace(&mut self.is_closed, true) {
            self.is_finished = true;
            self.serve_requests();
            self.cues.extend(self.mode.close(&mut self.services).into_iter().map(Cue::Play));
            #[cfg(feature = "net")]
            {
                self.network.finish(&mut self.services);
                if let Some(title) = &mut self.network.title {
                    self.cues.extend(title.close(&mut self.services).into_iter().map(Cue::Play));
                }
            }
            self.services.archive.finish();
            self.hear_archive();
            self.shared.profile = self.services.profile.clone();
        }
        &self.cues
    }
}

impl HostAccess for Host {}

impl HasShared for Host {
    fn shared(&mut self) -> &mut Shared {
        &mut self.shared
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if self.is_closed {
            self.store_settings();
            self.services.archive.wait();
        } else {
            self.serve_requests();
            self.services.archive.finish();
        }
    }
}

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Host").field("world", &self.world()).finish_non_exhaustive()
    }
}
