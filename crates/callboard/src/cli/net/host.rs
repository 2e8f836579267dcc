//! `host`: a server, and an ordinary client of it.

use std::{path::PathBuf, process::ExitCode};

use callboard_core::{App, Result};
use callboard_host::Service;
use callboard_net::Server;

use super::{
    flags::{ClientFlags, PassFlags, ServerFlags},
    serve,
};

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

impl Host {
    pub(super) fn execute(&self, app: &App) -> Result<ExitCode> {
        let (mut settings, pass) = (self.server_flags.settings(false)?, self.pass_flags.pass()?);
        self.client_flags.check_window()?;
        let app = super::app_for(app, self.level.clone())?;
        self.server_flags.load(&app, &mut settings)?;
        let listener = self.server_flags.listen(&settings.access)?;
        let address = Service::admit_host(&listener, &mut settings);

        let (socket, access) = (self.client_flags.socket(address)?, settings.access.clone());
        let server = Server::new(&app, listener, settings)?;
        let client = Service::host_client(&app, socket, address, pass, &access, self.client_flags.settings())?;
        let service = serve::service(server, &self.server_flags, |_| {})?;
        self.client_flags.play(&app, address, |builder| builder.host(client, service))
    }
}
