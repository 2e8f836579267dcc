//! `serve`: rooms with no window.

use std::{
    fs,
    io::{self, Write},
    net::SocketAddr,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::atomic::{AtomicU64, Ordering},
    time::{Duration, Instant, SystemTime, UNIX_EPOCH},
};

use callboard_core::{App, ContentError, Error, Result, tools::printable};
use callboard_host::{Service, ServiceOrder};
use callboard_net::{Outcome, Server, ServerSettings};

use super::{
    agones::Agones,
    flags::{self, ServerFlags},
    status::{self, StatusBoard},
};
use crate::cli::interrupt::{self, Interrupt};

/// How long a server for one match waits for its first client, unless it is told.
const DEFAULT_IDLE_TIMEOUT: Duration = Duration::from_secs(60);
/// Kubernetes gives a pod 30 seconds to end, unless the fleet says otherwise.
const DEFAULT_FLEET_DRAIN_TIME: Duration = Duration::from_secs(20);
/// How often the metrics, and what Agones is told, are brought up to date.
const STATUS_INTERVAL: Duration = Duration::from_millis(100);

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
    #[arg(long, value_name = "N", default_value_t = ServerSettings::default().rooms, help_heading = "Running rooms")]
    rooms: usize,
    /// Threads that run rooms [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Running rooms")]
    threads: Option<u16>,
    /// Give up a room that is stuck for this long, and then drain
    #[arg(long, value_name = "SECONDS", default_value = "8", value_parser = flags::seconds, help_heading = "Running rooms")]
    hang_time: Duration,
    /// On an interrupt or SIGTERM, open no new room and give the matches this long to end [default: 0, but 20 with --agones]
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds, help_heading = "Running rooms")]
    drain_time: Option<Duration>,
    /// Exit after this long with no room open [default: never, but 60 with --ticks outside a fleet]
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds, help_heading = "Running rooms")]
    idle: Option<Duration>,
    /// Serve Prometheus metrics here; a bare port is on loopback
    #[arg(long, value_name = "ADDRESS", value_parser = status::metrics_address, help_heading = "Operating")]
    metrics: Option<SocketAddr>,
    /// How to write the log
    #[arg(long, value_name = "FORMAT", default_value = "text", help_heading = "Operating")]
    log_format: LogFormat,
    /// Be a server of an Agones fleet
    #[arg(long, help_heading = "Operating")]
    agones: bool,
    /// Give up an allocated room that nobody has joined after this long
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = flags::seconds, requires = "agones", help_heading = "Operating")]
    join_time: Duration,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum LogFormat {
    Text,
    /// One object on each line
    Json,
}

impl Serve {
    /// Has the log written as JSON, if that was asked for. It must come before any other logging is set up.
    pub(super) fn set_up_logging(&self) {
        let logs = tracing_subscriber::fmt().json().flatten_event(true).with_span_list(false).with_target(false);
        if self.log_format == LogFormat::Json && logs.with_writer(io::stderr).try_init().is_ok() {
            std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
        }
    }

    pub(super) fn execute(&self, app: &App) -> Result<ExitCode> {
        match self.serve(app) {
            Err(error) if self.log_format == LogFormat::Json => {
                tracing::error!("{error}");
                Ok(ExitCode::FAILURE)
            }
            result => result,
        }
    }

    fn serve(&self, app: &App) -> Result<ExitCode> {
        let mut settings = self.server_flags.settings(self.agones)?;
        (settings.rooms, settings.hang_time) = (self.rooms, self.hang_time);
        settings.threads = match self.threads {
            Some(threads) => threads.into(),
            None => std::thread::available_parallelism()?.get(),
        };
        let app = super::app_for(app, self.level.clone())?;
        self.server_flags.load(&app, &mut settings)?;

        let agones = self.agones.then(Agones::new).transpose()?;
        let drain_time = self.drain_time.or(self.agones.then_some(DEFAULT_FLEET_DRAIN_TIME));
        let interrupt = Interrupt::watch_for(if drain_time.is_some() { 2 } else { 1 });
        if let Some(agones) = &agones {
            let Some(addresses) = agones.public_addresses(&interrupt) else { return Ok(interrupt::EXIT_CODE.into()) };
            settings.public_addresses.extend(addresses);
        }

        let (board, json) = (StatusBoard::default(), self.json);
        if let Some(address) = self.metrics {
            board.serve_metrics(address)?;
        }
        let server = Server::new(&app, self.server_flags.listen(&settings.access)?, settings)?;
        let mut service = service(server, &self.server_flags, move |outcome| print(outcome, json))?;
        let is_expected_soon = self.server_flags.ticks.is_some() && !self.agones;
        service.idle_timeout = self.idle.or(is_expected_soon.then_some(DEFAULT_IDLE_TIMEOUT));

        let mut run = || self.run(&mut service, &board, &interrupt, drain_time);
        match &agones {
            Some(agones) => agones.attend(&board, self.rooms, self.join_time, run),
            None => run(),
        }
        match service {
            Service { is_single_match: true, closed, cut_short, .. }
                if interrupt.is_raised() && (closed == 0 || cut_short > 0) =>
            {
                Ok(interrupt::EXIT_CODE.into())
            }
            Service { is_single_match: true, closed: 0, .. } => Err(Error::msg("nobody joined")),
            Service { failed, .. } => Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }),
        }
    }

    /// With a time to drain, the first interrupt begins that time and a second one ends it.
    fn run(&self, service: &mut Service, board: &StatusBoard, interrupt: &Interrupt, drain_time: Option<Duration>) {
        let (mut next_status, mut interrupted) = (Instant::now(), None);
        service.run(|server| {
            let now = Instant::now();
            if now >= next_status && (self.agones || self.metrics.is_some()) {
                next_status = now + STATUS_INTERVAL;
                board.post(server);
            }
            match (interrupt.count(), drain_time) {
                (0, _) => ServiceOrder::Serve,
                (1, Some(time)) if now - *interrupted.get_or_insert(now) < time => ServiceOrder::Drain,
                _ => ServiceOrder::Stop,
            }
        });
        board.post(&service.server);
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
    let (mut service, replays, closed) = (Service::new(server), server_flags.record.clone(), AtomicU64::new(0));
    service.is_single_match = server_flags.ticks.is_some();
    service.on_closed = Box::new(move |outcome| {
        let number = closed.fetch_add(1, Ordering::Relaxed) + 1;
        let written = replays.as_ref().map_or(Ok(()), |folder| write_replay(folder, outcome, number));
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
