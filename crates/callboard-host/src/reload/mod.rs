//! Live reload: shows changes to content files in a running game.

#[cfg(feature = "2d")]
mod banner;
mod rebuild;
#[cfg(all(test, feature = "chart", feature = "import"))]
mod tests;
mod watch;

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use callboard_core::{App, BuildError, Error, World};

use self::watch::Watcher;

/// How often files are looked at. A change is read once it has stood for this long.
const INTERVAL: Duration = Duration::from_millis(100);

/// Watches an app's content files, from levels and images to sounds and tables, and brings a world up to date.
///
/// Files are watched and read on a thread of its own, which ends when this is dropped. What a change does to the
/// world is [`World::reload`].
///
/// ```
/// # use {callboard_core::*, callboard_host::LiveReload};
/// # let app = App::builder().build()?;
/// let mut reload = LiveReload::watch(&app)?;
/// let mut world = World::new(&app, 0);
/// // In each frame:
/// reload.update(&mut world);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct LiveReload {
    /// The lock is never taken. It is there so that threads can share a host, as Bevy asks.
    built: Mutex<Receiver<Result<App, BuildError>>>,
    /// Dropping it stops the thread.
    running: Option<Sender<()>>,
    error: Option<String>,
}

impl LiveReload {
    /// Begins to watch. A [`Source`](callboard_core::Source), even one that is compiled in, stands for the file that
    /// [`App::file_of`] finds now.
    pub fn watch(app: &App) -> Result<Self, Error> {
        let (mut watcher, (sender, built)) = (Watcher::new(app), mpsc::channel());
        let (running, stopped) = mpsc::channel();
        let running = watcher.has_files().then_some(running);
        if running.is_some() {
            std::thread::Builder::new().name("live reload".into()).spawn(move || {
                while stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    if let Some(result) = watcher.poll() {
                        _ = sender.send(result);
                    }
                }
            })?;
        }
        Ok(Self { built: Mutex::new(built), running, error: None })
    }

    /// Whether any of the app's files is on disk. In a shipped game, usually none is.
    pub fn is_watching(&self) -> bool {
        self.running.is_some()
    }

    /// Gives the world the newest content that is sound, and says whether there was any. It never waits for a file.
    ///
    /// A broken file leaves the world as it is. Its error is logged, and kept until the files are sound again.
    pub fn update(&mut self, world: &mut World) -> bool {
        let mut changed = false;
        for built in self.built.get_mut().unwrap_or_else(PoisonError::into_inner).try_iter() {
            let result = built.map_err(Error::from).and_then(|app| Ok(world.reload(&app)?));
            match &result {
                Ok(()) => tracing::info!("reloaded"),
                Err(error) => tracing::error!("not reloaded: {error}"),
            }
            changed |= result.is_ok();
            self.error = result.err().map(|error| error.to_string());
        }
        changed
    }

    /// The newest app or error that no call has taken yet, for a host that makes its own worlds. It never waits.
    pub fn take(&mut self) -> Option<Result<App, BuildError>> {
        self.built.get_mut().unwrap_or_else(PoisonError::into_inner).try_iter().last()
    }

    /// Why the files as they now are cannot be loaded.
    pub fn error(&self) -> Option<&str> {
        self.error.as_deref()
    }

    /// Adds the error, if there is one, to the top of a world's draw list. Call it after rendering.
    #[cfg(feature = "2d")]
    pub fn draw(&self, world: &mut World) {
        if let Some(error) = &self.error {
            banner::draw(&format!("Not reloaded: {error}"), world);
        }
    }
}
