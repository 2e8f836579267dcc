//! `host`: a server on a thread of its own, and an ordinary client of it. So a slow frame stalls no guest.

use std::{
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    path::PathBuf,
    process::ExitCode,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use callboard_core::{App, Error, Result};
use callboard_net::{Access, Client, Server, Socket, Token};

use super::{
    flags::{Entering, Playing, Serving},
    serve::Service,
};
use crate::cli::interrupt::Interrupt;

/// The host's own token is used at once.
const TOKEN_LIFETIME: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub(crate) struct Host {
    /// Play this level file instead of the game's first level; guests must give the same
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    #[command(flatten)]
    entering: Entering,
    #[command(flatten)]
    serving: Serving,
    #[command(flatten)]
    playing: Playing,
}

/// Stops the server however the player's part ends, in a panic too.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Host {
    pub(super) fn execute(&self, app: &App) -> Result<ExitCode> {
        let (mut settings, pass) = (self.serving.settings()?, self.entering.pass()?);
        self.playing.check_window()?;
        let app = super::app_for(app, self.level.clone())?;
        let listener = self.serving.listen(&settings.access)?;
        let address = from_inside(listener.address());
        settings.rooms = 1;
        settings.public_addresses.push(address);

        let (socket, playing) = (self.playing.socket(address)?, self.playing.settings());
        let client = match &settings.access {
            Access::Tokens(key) => {
                Client::with_token(&app, socket, Token::issue(key, address, pass, TOKEN_LIFETIME)?, playing)?
            }
            _ => Client::new(&app, socket, address, pass, playing)?,
        };
        let (interrupt, stop) = (Interrupt::watch(), AtomicBool::new(false));
        let mut service = Service::new(Server::new(&app, listener, settings)?, &self.serving)?;

        let played = std::thread::scope(|scope| {
            let server = scope.spawn(|| service.run(|| stop.load(Ordering::Relaxed), |_| {}));
            let played = {
                let _stop = Stop(&stop);
                self.playing.play(client, &app, address, &interrupt)
            };
            server.join().map_or_else(|_| Err(Error::msg("the server has failed, as reported above")), |()| played)
        })?;
        Ok(if service.failed { ExitCode::FAILURE } else { played })
    }
}

/// Where this machine reaches a socket that may listen on all its addresses.
fn from_inside(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}
