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
    flags::{ClientFlags, PassFlags, ServerFlags},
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
    pass_flags: PassFlags,
    #[command(flatten)]
    server_flags: ServerFlags,
    #[command(flatten)]
    client_flags: ClientFlags,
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
        let (mut settings, pass) = (self.server_flags.settings()?, self.pass_flags.pass()?);
        self.client_flags.check_window()?;
        let app = super::app_for(app, self.level.clone())?;
        let listener = self.server_flags.listen(&settings.access)?;
        let address = local_address(listener.address());
        settings.rooms = 1;
        settings.public_addresses.push(address);

        let (socket, client_flags) = (self.client_flags.socket(address)?, self.client_flags.settings());
        let client = match &settings.access {
            Access::Tokens(key) => {
                Client::with_token(&app, socket, Token::issue(key, address, pass, TOKEN_LIFETIME)?, client_flags)?
            }
            _ => Client::new(&app, socket, address, pass, client_flags)?,
        };
        let (interrupt, stop) = (Interrupt::watch(), AtomicBool::new(false));
        let mut service = Service::new(Server::new(&app, listener, settings)?, &self.server_flags)?;

        let played = std::thread::scope(|scope| {
            let server = scope.spawn(|| service.run(|| stop.load(Ordering::Relaxed), |_| {}));
            let played = {
                let _stop = Stop(&stop);
                self.client_flags.play(client, &app, address, &interrupt)
            };
            server.join().map_or_else(|_| Err(Error::msg("the server has failed, as reported above")), |()| played)
        })?;
        Ok(if service.failed { ExitCode::FAILURE } else { played })
    }
}

/// Where this machine reaches a socket that may listen on all its addresses.
fn local_address(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}
