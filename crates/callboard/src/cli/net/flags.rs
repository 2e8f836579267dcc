//! The flags that several network commands share.

use std::{
    hash::{BuildHasher, RandomState},
    net::SocketAddr,
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use callboard_core::{App, Error, Result};
pub(super) use callboard_host::resolve_address as address;
use callboard_net::{
    Access, ClientSettings, Conditions, Key, NetError, Pass, Prediction, ServerSettings, SimulatedLink, Socket, Udp,
};

use super::{secrets, web_flags::WebFlags};
use crate::cli::setup::Setup;

/// An hour at 60 ticks a second.
const RECORDED_TICKS: usize = 216_000;

#[derive(clap::Args)]
#[command(next_help_heading = "Serving")]
pub(super) struct ServerFlags {
    /// Where to listen; anywhere but on loopback takes --key or --open
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7777", value_parser = address)]
    listen: SocketAddr,
    /// Let in only those with a token from this key, and encrypt all traffic
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Let in anyone who can reach the server, with no protection from those who can watch its traffic
    #[arg(long, conflicts_with = "key")]
    open: bool,
    /// The address that tokens name, if it is not the one listened on
    #[arg(long, value_name = "ADDRESS", requires = "key", value_parser = address)]
    public: Vec<SocketAddr>,
    /// End the match after this many ticks, and then exit
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// Seed of all random numbers [default: a new one for each room]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Start each room from this save
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Players in a room
    #[arg(long, value_name = "N", default_value_t = ServerSettings::default().seats)]
    seats: usize,
    /// Spectators in a room
    #[arg(long, value_name = "N", default_value_t = ServerSettings::default().spectators)]
    spectators: usize,
    /// Keep a lost player's seat for this long
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    rejoin_time: Duration,
    /// Send to clients every this many ticks
    #[arg(long, value_name = "N", default_value_t = ServerSettings::default().send_every)]
    send_every: u32,
    /// Write each room's replay into this folder when it closes
    #[arg(long, value_name = "FOLDER")]
    pub record: Option<PathBuf>,
    #[command(flatten)]
    web: WebFlags,
}

impl ServerFlags {
    /// The server's settings. This binds no socket. A server of a fleet learns its public address later.
    pub(super) fn settings(&self, is_in_fleet: bool) -> Result<ServerSettings> {
        let mut settings = ServerSettings::default();
        settings.access = match &self.key {
            Some(path) => Access::Tokens(secrets::read(path, Key::from_text)?),
            None if self.open => Access::Open,
            None => Access::Local,
        };
        if let Err(NetError::NotLoopback(address)) = settings.access.check(self.listen) {
            return Err(Error::msg(format!(
                "others could reach {address}; give `--key FILE` to let in only those with a token, or `--open` to let \
                 in anyone"
            )));
        }
        self.web.check(&settings.access)?;
        if self.key.is_some() && self.listen.ip().is_unspecified() && self.public.is_empty() && !is_in_fleet {
            return Err(Error::msg(format!("no token can name {}; give `--public ADDRESS` too", self.listen)));
        }
        (settings.public_addresses, settings.seed, settings.ticks) = (self.public.clone(), self.seed, self.ticks);
        (settings.seats, settings.spectators) = (self.seats, self.spectators);
        (settings.rejoin_time, settings.send_every) = (self.rejoin_time, self.send_every);
        settings.recorded_ticks = self.record.as_ref().map(|_| RECORDED_TICKS);
        Ok(settings)
    }

    /// Adds the save to start from, which must be loaded by the app that is served.
    pub(super) fn load(&self, app: &App, settings: &mut ServerSettings) -> Result {
        let world =
            self.load.as_ref().map(|path| Setup { seed: self.seed, level: None }.load(path, app)).transpose()?;
        settings.first_world = world.map(|world| Arc::new(world.snapshot()));
        Ok(())
    }

    pub(super) fn listen(&self, access: &Access) -> Result<Box<dyn Socket>> {
        self.web.beside(Udp::listen(self.listen, access)?, access)
    }
}

#[derive(clap::Args)]
pub(super) struct PassFlags {
    /// The room to enter
    #[arg(long, value_name = "NAME", default_value = "main")]
    pub room: String,
    /// The player's name, under which they can come back to their seat
    #[arg(long)]
    pub name: Option<String>,
    /// Watch, and take no seat
    #[arg(long)]
    spectate: bool,
}

impl PassFlags {
    pub(super) fn pass(&self) -> Result<Pass> {
        let pass = Pass::new(&self.room).name(self.name.clone().unwrap_or_default()).spectator(self.spectate);
        Ok(pass.check().map(|()| pass)?)
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Predict {
    /// The whole world
    All,
    /// The player's own actors; others are drawn between confirmed ticks
    Own,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Playing")]
pub(super) struct ClientFlags {
    /// Open no window
    #[arg(long)]
    pub headless: bool,
    /// Let the game play itself
    #[arg(long)]
    pub autopilot: bool,
    #[command(flatten)]
    pub players: crate::cli::setup::Players,
    /// What to run ahead of the server
    #[arg(long, value_name = "WHAT", default_value = "all")]
    predict: Predict,
    /// Show a press this many ticks later, for shorter rollbacks
    #[arg(long, value_name = "TICKS", default_value_t = 0)]
    input_delay: u32,
    /// Show round-trip time, rollback depth and traffic from the start; F3 switches them
    #[arg(long, conflicts_with = "headless")]
    pub stats: bool,
    /// Print one JSON object at the end
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    link: LinkFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Simulating a bad connection")]
struct LinkFlags {
    /// Add this much to each round trip
    #[arg(long, value_name = "MS", default_value_t = 0)]
    lag: u64,
    /// Make each way up to this much longer or shorter
    #[arg(long, value_name = "MS", default_value_t = 0)]
    jitter: u64,
    /// Lose this share of datagrams, each way
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = percent)]
    loss: f32,
    /// Deliver this share twice
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = percent)]
    duplicate: f32,
    /// Let later datagrams overtake this share
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = percent)]
    reorder: f32,
}

impl ClientFlags {
    pub(super) fn settings(&self) -> ClientSettings {
        let mut settings = ClientSettings::default();
        settings.input_delay = self.input_delay;
        settings.prediction = match self.predict {
            Predict::All => Prediction::Everything,
            Predict::Own => Prediction::OwnActors,
        };
        settings
    }

    pub(super) fn socket(&self, server: SocketAddr) -> Result<SimulatedLink<Udp>> {
        let (LinkFlags { lag, jitter, loss, duplicate, reorder }, mut link) = (&self.link, Conditions::default());
        (link.round_trip, link.jitter) = (Duration::from_millis(*lag), Duration::from_millis(*jitter));
        (link.loss, link.duplication, link.reordering) = (*loss, *duplicate, *reorder);
        Ok(SimulatedLink::new(Udp::towards(server)?, link, RandomState::new().hash_one(()))?)
    }
}

pub(super) fn seconds(text: &str) -> Result<Duration, String> {
    // Any more, added to the time of day, could overflow.
    let seconds = text.parse().ok().filter(|seconds| (0.0..=1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| "expected a number of seconds, from 0 to 1000000000".into())
}

fn percent(text: &str) -> Result<f32, String> {
    let percent = text.trim_end_matches('%').parse::<f32>().ok().filter(|percent| (0.0..=100.0).contains(percent));
    percent.map(|percent| percent / 100.0).ok_or_else(|| "expected a number from 0 to 100".into())
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    /// What the flags come to. No socket is made.
    fn access_for(flags: &[&str]) -> Result<Access, String> {
        #[derive(Parser)]
        struct Call {
            #[command(flatten)]
            server_flags: ServerFlags,
        }
        let call = Call::try_parse_from([&["serve"], flags].concat()).map_err(|error| error.to_string())?;
        assert!(flags.contains(&"--listen") || call.server_flags.listen.ip().is_loopback());
        call.server_flags.settings(false).map(|settings| settings.access).map_err(|error| error.to_string())
    }

    #[test]
    fn listening_beyond_loopback_takes_a_key_or_the_open_flag() {
        let folder = tempfile::tempdir().unwrap();
        let key = folder.path().join("key");
        secrets::create(&key, &Key::generate().to_text()).unwrap();
        let key = key.to_str().unwrap();

        assert!(matches!(access_for(&[]), Ok(Access::Local)));
        for listen in ["0.0.0.0:7", "[::]:7", "192.0.2.1"] {
            assert!(access_for(&["--listen", listen]).unwrap_err().contains("`--key FILE`"));
            assert!(matches!(access_for(&["--listen", listen, "--open"]), Ok(Access::Open)));
            let keyed = access_for(&["--listen", listen, "--key", key, "--public", "192.0.2.1:7"]);
            assert!(matches!(keyed, Ok(Access::Tokens(_))));
        }
        assert!(access_for(&["--listen", "0.0.0.0:7", "--key", key]).unwrap_err().contains("`--public ADDRESS`"));
        assert!(access_for(&["--open", "--key", key]).unwrap_err().contains("cannot be used with"));
    }
}
