//! `serve`: rooms with no window.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    time::{Duration, Instant, SystemTime, UNIX_EPOCH},
};

use callboard_core::{App, ContentError, Error, Result, tools::printable};
use callboard_net::{Event, Outcome, Reason, Server, ServerSettings};

use super::flags::{self, ServerFlags};
use crate::cli::interrupt::{self, Interrupt};

/// How often an idle server looks whether it has been interrupted.
const IDLE_POLL_INTERVAL: Duration = Duration::from_millis(200);
/// How long a server that is stopping waits for its clients to hear of it.
const LINGER: Duration = Duration::from_secs(3);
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
        let interrupt = Interrupt::watch();
        let server = Server::new(&app, self.server_flags.listen(&settings.access)?, settings)?;
        let mut service = Service::new(server, &self.server_flags)?;
        service.idle_timeout = self.idle.or(self.server_flags.ticks.map(|_| DEFAULT_IDLE_TIMEOUT));

        service.run(|| interrupt.is_raised(), |outcome| print(outcome, self.json));
        match service {
            Service { single_match: true, .. } if interrupt.is_raised() => Ok(interrupt::EXIT_CODE.into()),
            Service { single_match: true, closed: 0, .. } => Err(Error::msg("nobody joined")),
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

/// A server on the real clock, with its log and its replays.
pub(super) struct Service {
    server: Server,
    replays: Option<PathBuf>,
    single_match: bool,
    idle_timeout: Option<Duration>,
    closed: u64,
    /// Whether a room had a fault, or a replay was lost.
    pub failed: bool,
}

impl Service {
    pub(super) fn new(server: Server, server_flags: &ServerFlags) -> Result<Self> {
        // Better to learn now that the folder takes no files than after the match.
        if let Some(folder) = &server_flags.record {
            let tried = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
            tried.map_err(|error| ContentError::new(error).in_file(folder))?;
        }
        tracing::info!("listening on {}", server.address());
        let (replays, single_match) = (server_flags.record.clone(), server_flags.ticks.is_some());
        Ok(Self { server, replays, single_match, idle_timeout: None, closed: 0, failed: false })
    }

    /// Serves until it is done or told to stop, and then closes every room.
    pub(super) fn run(&mut self, stop: impl Fn() -> bool, mut report: impl FnMut(&Outcome)) {
        let (mut last, mut stopped) = (Instant::now(), None);
        let mut busy = last;
        loop {
            let now = Instant::now();
            for event in self.server.update(now - std::mem::replace(&mut last, now)) {
                self.note(event, &mut report);
            }
            let empty = self.server.rooms().len() == 0;
            busy = if empty { busy } else { now };
            let waited_enough = self.idle_timeout.is_some_and(|idle_timeout| now - busy >= idle_timeout);
            match stopped {
                Some(since) if self.server.connections() == 0 || now - since > LINGER => return,
                None if stop() || empty && (waited_enough || self.single_match && self.closed > 0) => {
                    self.server.shut_down();
                    stopped = Some(Instant::now());
                }
                _ => self.server.wait(IDLE_POLL_INTERVAL),
            }
        }
    }

    fn note(&mut self, event: Event, report: &mut impl FnMut(&Outcome)) {
        match event {
            Event::Entered(member) => tracing::info!("room {}: {member} has entered", member.room),
            Event::Joined(room, player) => tracing::info!("room {room}: {player} has joined the game"),
            Event::Returned(member) => tracing::info!("room {}: {member} is back", member.room),
            Event::Departed(member, Reason::Left) => tracing::info!("room {}: {member} has left", member.room),
            Event::Departed(member, why) => tracing::warn!("room {}: {member} was dropped: {why}", member.room),
            Event::Refused(address, why) => tracing::warn!("{address} was refused: {why}"),
            Event::Closed(outcome) => {
                self.closed += 1;
                self.failed |= outcome.faults > 0 || !outcome.reason.is_orderly();
                match &outcome.reason {
                    Reason::Left => tracing::info!("room {} has closed: nobody is left", outcome.room),
                    why => tracing::info!("room {} has closed: {why}", outcome.room),
                }
                if let Some(Err(error)) =
                    self.replays.as_ref().map(|folder| write_replay(folder, &outcome, self.closed))
                {
                    tracing::error!("room {}: the replay was not written: {error}", outcome.room);
                    self.failed = true;
                }
                report(&outcome);
            }
            _ => {}
        }
    }
}

/// Writes a room's replay. Its name has the time, the process and the room's number, so that it is nobody else's.
fn write_replay(folder: &Path, outcome: &Outcome, number: u64) -> Result {
    let Some(recording) = &outcome.recording else { return Ok(()) };
    let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let path = folder.join(format!("{}-{time}-{}-{number}.replay", outcome.room, std::process::id()));
    crate::files::write(&path, &recording.to_bytes()?)?;
    tracing::info!("room {}: wrote {}", outcome.room, printable(&path.to_string_lossy()));
    Ok(())
}
