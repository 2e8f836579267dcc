//! `serve`: rooms with no window.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use callboard_core::{App, ContentError, Error, Result, tools::printable};
use callboard_host::Service;
use callboard_net::{Outcome, Server, ServerSettings};

use super::flags::{self, ServerFlags};
use crate::cli::interrupt::{self, Interrupt};

/// How long a server for one match waits for its first client, unless it is told.
const DEFAULT_IDLE_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub(crate) struct Serve {
    /// Play this level file instead of the game's first level; clients must give the same
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    /// Print one JSON object for each room that closes
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server_flags: ServerFlags,
    /// Rooms at once
    #[arg(long, value_name = "N", default_value_t = ServerSettings::default().rooms)]
    rooms: usize,
    /// Exit after this long with no room open [default: never, but 60 with --ticks]
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    idle: Option<Duration>,
}

impl Serve {
    pub(super) fn execute(&self, app: &App) -> Result<ExitCode> {
        let mut settings = self.server_flags.settings()?;
        settings.rooms = self.rooms;
        let app = super::app_for(app, self.level.clone())?;
        self.server_flags.load(&app, &mut settings)?;
        let (interrupt, json) = (Interrupt::watch(), self.json);
        let server = Server::new(&app, self.server_flags.listen(&settings.access)?, settings)?;
        let mut service = service(server, &self.server_flags, move |outcome| print(outcome, json))?;
        service.idle_timeout = self.idle.or(self.server_flags.ticks.map(|_| DEFAULT_IDLE_TIMEOUT));

        service.run(|| interrupt.is_raised(), |_, _, _| None);
        match service {
            Service { is_single_match: true, .. } if interrupt.is_raised() => Ok(interrupt::EXIT_CODE.into()),
            Service { is_single_match: true, closed: 0, .. } => Err(Error::msg("nobody joined")),
            Service { failed, .. } => Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }),
        }
    }
}

/// Prints how a room ended. Errors are ignored, since a server goes on for its players even if nobody reads its output.
fn print(outcome: &Outcome, json: bool) {
    let Outcome { room, tick, actors, faults, players, .. } = outcome;
    let checksum = outcome.checksum.map(|checksum| checksum.to_string());
    let line = if json {
        let (room, checksum, ended) = (&**room, checksum, outcome.reason.to_string());
        let line = serde_json::json!({
            "room": room, "tick": tick, "checksum": checksum, "actors": actors, "faults": faults, "players": players,
            "ended": ended,
        });
        line.to_string()
    } else {
        let checksum = checksum.as_deref().unwrap_or("none");
        format!("room {room}: tick {tick}, checksum {checksum}, actors {actors}, faults {faults}, players {players}")
    };
    _ = writeln!(io::stdout(), "{line}");
}

/// The server as its flags ask: it reports each room that closes, after writing its replay.
pub(super) fn service(
    server: Server,
    server_flags: &ServerFlags,
    report: impl Fn(&Outcome) + Send + Sync + 'static,
) -> Result<Service> {
    // Better to learn now that the folder takes no files than after the match.
    if let Some(folder) = &server_flags.record {
        let tried = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        tried.map_err(|error| ContentError::new(error).in_file(folder))?;
    }
    let (mut service, replays, mut closed) = (Service::new(server), server_flags.record.clone(), 0);
    service.is_single_match = server_flags.ticks.is_some();
    service.on_closed = Box::new(move |outcome| {
        closed += 1;
        let written = replays.as_ref().map_or(Ok(()), |folder| write_replay(folder, outcome, closed));
        let written =
            written.inspect_err(|error| tracing::error!("room {}: the replay was not written: {error}", outcome.room));
        report(outcome);
        written.is_ok()
    });
    Ok(service)
}

/// Writes a room's replay. Its name has the time, the process and the room's number, so that it is nobody else's.
fn write_replay(folder: &Path, outcome: &Outcome, number: u64) -> Result {
    let Some(recording) = &outcome.recording else { return Ok(()) };
    let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let path = folder.join(format!("{}-{time}-{}-{number}.replay", outcome.room, std::process::id()));
    crate::cli::drive::write_recording(&path, recording)?;
    tracing::info!("room {}: wrote {}", outcome.room, printable(&path.to_string_lossy()));
    Ok(())
}
