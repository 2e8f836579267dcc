//! A player's build: the window and nothing else, with a log file.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
    process::ExitCode,
    sync::Mutex,
    time::Duration,
};

use callboard_core::{App, Result, tools::printable};
use callboard_host::{Folder, Host, HostAccess};
use callboard_studio::Session;

use super::{IntoApp, interrupt::Interrupt, terminal, window};

/// A game that logs in every tick must not fill the disk.
const MAX_LOG_BYTES: usize = 4 << 20;

/// Runs a game for its players: it opens the window, and has no commands.
///
/// It passes over all arguments, since stores' launchers add their own. It has no live reload, draws no words of its own
/// unless the game [asks for them](callboard_host::WindowOptions::notices), and logs to `log.txt` beside the profile. The
/// last run's log is kept as `log.previous.txt`.
///
/// On Windows, only this line at the top of the game's `main.rs` keeps a console from opening:
///
/// ```no_run
/// #![windows_subsystem = "windows"]
/// # fn app() -> Result<callboard::App, callboard::BuildError> { callboard::App::builder().build() }
///
/// fn main() -> std::process::ExitCode {
///     callboard::main_for_players(app())
/// }
/// ```
pub fn main_for_players(app: impl IntoApp) -> ExitCode {
    let app = match app.into_app() {
        Ok(app) => app,
        Err(error) => return terminal::conclude(|| Err(error.into())),
    };
    match Folder::of_game(&app).and_then(|folder| Ok(Log::create(folder.as_path())?)) {
        Ok(log) => terminal::log_to(Mutex::new(log)),
        Err(error) => {
            terminal::log_to(io::stderr);
            tracing::warn!("there is no log file: {error}");
        }
    }
    let earlier_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        tracing::error!("{panic}");
        earlier_hook(panic);
    }));
    tracing::info!("{} {}", printable(app.name()), super::version(&app));
    terminal::conclude(|| play(&app).inspect_err(|error| tracing::error!("{error}")))
}

fn play(app: &App) -> Result<ExitCode> {
    let host = window::host_builder(app, None)?.for_players(true).start()?;
    callboard_studio::play(&mut Game { host, interrupt: Interrupt::watch() })?;
    Ok(ExitCode::SUCCESS)
}

struct Game {
    host: Host,
    interrupt: Interrupt,
}

impl Session for Game {
    fn host(&mut self) -> &mut Host {
        &mut self.host
    }

    fn after_frame(&mut self, _: Duration) {
        if self.interrupt.is_raised() {
            self.host.window().close();
        }
    }
}

struct Log {
    file: File,
    room: usize,
}

impl Log {
    fn create(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        match fs::rename(folder.join("log.txt"), folder.join("log.previous.txt")) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(Self { file: File::create(folder.join("log.txt"))?, room: MAX_LOG_BYTES }),
        }
    }
}

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.room > 0 {
            self.room = self.room.saturating_sub(line.len());
            self.file.write_all(if self.room > 0 { line } else { b"The log is full.\n" })?;
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_keeps_the_last_runs_and_stops_at_its_limit() {
        let temporary = tempfile::tempdir().unwrap();
        let folder = temporary.path().join("new");
        Log::create(&folder).unwrap().write_all(b"first\n").unwrap();
        let mut log = Log::create(&folder).unwrap();
        (0..10).for_each(|_| log.write_all(&vec![b'x'; MAX_LOG_BYTES / 3]).unwrap());
        let [last, previous] =
            ["log.txt", "log.previous.txt"].map(|name| fs::read_to_string(folder.join(name)).unwrap());
        assert!(previous == "first\n" && last.ends_with("xThe log is full.\n") && last.len() < MAX_LOG_BYTES + 20);
    }
}
