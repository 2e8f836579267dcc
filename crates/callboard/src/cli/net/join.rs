//! `join`: one end of somebody's match.

use std::{
    io::{self, Write},
    net::SocketAddr,
    path::PathBuf,
    process::ExitCode,
    time::{Duration, Instant},
};

use callboard_core::{App, Error, Inspect, Player, Result, World};
use callboard_host::{Host, HostBuilder, MemoryStorage};
use callboard_net::{Client, Status, Token};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{
    flags::{self, ClientFlags, PassFlags},
    secrets,
};
use crate::cli::interrupt::{self, Interrupt};

#[cfg(feature = "window")]
const WITHOUT_WINDOW: &str = "give `--headless`";

#[derive(clap::Args)]
pub(crate) struct Join {
    /// The server, as HOST or HOST:PORT; a token has it already
    #[arg(value_name = "ADDRESS", required_unless_present = "token", value_parser = flags::address)]
    server: Option<SocketAddr>,
    /// Enter with the token in this file, which says where to and as whom
    #[arg(long, value_name = "FILE", conflicts_with_all = ["room", "name", "spectate", "secret"])]
    token: Option<PathBuf>,
    #[command(flatten)]
    pass_flags: PassFlags,
    /// Keep the secret by which the server knows this player in this file [default: with --name, in the data folder]
    #[arg(long, value_name = "FILE")]
    secret: Option<PathBuf>,
    /// The level file that the server was given
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    #[command(flatten)]
    client_flags: ClientFlags,
}

impl Join {
    pub(super) fn execute(&self, app: &App) -> Result<ExitCode> {
        self.client_flags.check_window()?;
        let app = super::app_for(app, self.level.clone())?;
        let token = self.token.as_ref().map(|path| secrets::read(path, Token::from_text)).transpose()?;
        let server =
            self.server.or(token.as_ref().map(Token::server)).ok_or_else(|| Error::msg("no server is given"))?;
        let (socket, settings) = (|| self.client_flags.socket(server), self.client_flags.settings());
        let client = match token {
            Some(token) if token.server() != server => {
                return Err(Error::msg(format!("the token is for {}, not for {server}", token.server())));
            }
            Some(token) => Client::with_token(&app, socket()?, token, settings)?,
            None => {
                let usual = self.pass_flags.name.as_ref().filter(|_| self.secret.is_none());
                let mut pass = self.pass_flags.pass()?;
                if let Some(path) =
                    usual.map(|name| secrets::default_path(server, name)).transpose()?.or(self.secret.clone())
                {
                    pass = pass.secret(secrets::read_or_create(&path)?);
                }
                Client::new(&app, socket()?, server, pass, settings)?
            }
        };
        self.client_flags.play(&app, server, |builder| builder.join(client))
    }
}

impl ClientFlags {
    /// Fails if a window is wanted and cannot be opened. Call it before taking a seat.
    pub(super) fn check_window(&self) -> Result {
        match self.headless {
            true => Ok(()),
            #[cfg(feature = "window")]
            false => {
                callboard_studio::check_display().map_err(|error| crate::cli::window::advise(error, WITHOUT_WINDOW))
            }
            #[cfg(not(feature = "window"))]
            false => Err(Error::msg("this build has no window; give `--headless` to play without one")),
        }
    }

    /// Connects, plays until the match or the player is done, leaves, and prints how the world stood.
    pub(super) fn play(
        &self,
        app: &App,
        server: SocketAddr,
        start: impl FnOnce(HostBuilder) -> Result<Host>,
    ) -> Result<ExitCode> {
        if usize::from(self.players.count) > app.seats() {
            return Err(Error::msg(format!("this game has seats for {} at one machine", app.seats())));
        }
        let interrupt = &Interrupt::watch();
        let mut host = start(self.host_builder(app)?)?;
        let client = client_of(&mut host);
        client.set_autopilot(self.autopilot)?;
        (0..self.players.count).for_each(|seat| client.take_seat(seat.into()));
        // Twice in a tick, so that an input is not sent much later than it is due.
        let pace = Duration::from_secs_f64(app.timestep().as_secs_f64() / 2.0).min(Duration::from_millis(20));
        let mut progress = None;
        let style = ProgressStyle::with_template("fetching the world {wide_bar} {percent}%")?;
        run_while(client, pace, |client| {
            if let Status::Loading(share @ 0.001..) = client.status() {
                let new_bar = || ProgressBar::new(1000).with_style(style.clone()).with_finish(ProgressFinish::AndClear);
                progress.get_or_insert_with(new_bar).set_position((share * 1000.0) as u64);
            }
            client.world().is_none() && !interrupt.is_raised()
        });
        drop(progress);

        let first_player = client.player();
        let shown = self.show(&mut host, interrupt);
        let client = client_of(&mut host);
        if self.headless {
            run_while(client, pace, |_| !interrupt.is_raised());
        }
        // The last ticks take the player out of the world.
        let player = client.player().or(first_player);
        let cut_short = self.headless && interrupt.is_raised();
        host.finish_match();
        shown?;

        let failed = self.conclude(&mut host, player)? || host.has_failed();
        let client = client_of(&mut host);
        match client.status() {
            Status::Ended(why) if !why.is_orderly() || client.world().is_none() && !interrupt.is_raised() => {
                let verb = if client.world().is_none() { "cannot join" } else { "dropped from" };
                Err(Error::msg(format!("{verb} {server}: {why}")))
            }
            _ if cut_short => Ok(interrupt::EXIT_CODE.into()),
            _ => Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }),
        }
    }

    /// Without a window, nothing is read from the user's files or written there.
    fn host_builder(&self, app: &App) -> Result<HostBuilder> {
        #[cfg(feature = "window")]
        if !self.headless {
            return crate::cli::window::host_builder(app, None);
        }
        Ok(Host::builder(app, MemoryStorage::new()).profile(None))
    }

    fn show(&self, host: &mut Host, interrupt: &Interrupt) -> Result {
        #[cfg(feature = "window")]
        if !self.headless && client_of(host).status() == Status::Playing {
            host.show_stats(self.stats);
            return crate::cli::window::show(
                &mut window::Match { host, interrupt, ended: Duration::ZERO },
                WITHOUT_WINDOW,
            );
        }
        _ = (host, interrupt);
        Ok(())
    }

    /// Shuts the world down and prints its summary. Says whether there was a fault or a desync.
    fn conclude(&self, host: &mut Host, player: Option<Player>) -> io::Result<bool> {
        let last =
            client_of(host).confirmed().map(|world| (world.tick(), world.checksum().to_string(), world.actor_count()));
        host.close();
        let (Some((tick, checksum, actors)), client) = (last, client_of(host)) else { return Ok(false) };
        let faults = [client.confirmed(), client.world()].into_iter().flatten().map(World::fault_count).sum::<u64>();
        let (stats, player) = (client.stats(), player.map(Player::seat));
        let line = if self.json {
            let line = serde_json::json!({
                "tick": tick, "checksum": checksum, "actors": actors, "faults": faults, "player": player,
                "desyncs": stats.desyncs, "rollbacks": stats.rollbacks, "late_inputs": stats.late_inputs,
                "round_trip_ms": stats.round_trip.as_millis() as u64, "sent": stats.sent, "received": stats.received,
            });
            line.to_string()
        } else {
            format!("tick {tick}, checksum {checksum}, actors {actors}, faults {faults}, desyncs {}", stats.desyncs)
        };
        writeln!(io::stdout(), "{line}").map(|()| faults + stats.desyncs > 0)
    }
}

fn client_of(host: &mut Host) -> &mut Client {
    host.runner_mut().expect("a host that begins as a client has no local game to go to")
}

#[cfg(feature = "window")]
mod window {
    use std::time::Duration;

    use callboard_host::{Host, HostAccess};
    use callboard_net::Status;

    /// How long the window stays, to say why the match has ended.
    const CLOSE_DELAY: Duration = Duration::from_secs(3);

    pub struct Match<'a> {
        pub host: &'a mut Host,
        pub interrupt: &'a super::Interrupt,
        /// How long ago the connection ended.
        pub ended: Duration,
    }

    impl callboard_studio::Session for Match<'_> {
        fn host(&mut self) -> &mut Host {
            self.host
        }

        fn after_frame(&mut self, elapsed: Duration) {
            if matches!(super::client_of(self.host).status(), Status::Ended(_)) {
                self.ended += elapsed;
            }
            if self.ended > CLOSE_DELAY || self.interrupt.is_raised() {
                self.host.window().close();
            }
        }

        /// The world is summed up before it is shut down, so the host is closed later. This much must not wait.
        fn close(&mut self) {
            super::client_of(self.host).leave();
            self.host.flush();
        }
    }
}

/// Updates a client on the real clock, until it has ended or is not wanted any more.
fn run_while(client: &mut Client, pace: Duration, mut wanted: impl FnMut(&Client) -> bool) {
    let mut last = Instant::now();
    while !matches!(client.status(), Status::Ended(_)) && wanted(client) {
        client.wait(pace.saturating_sub(last.elapsed()));
        let now = Instant::now();
        client.update(now - std::mem::replace(&mut last, now));
    }
}
