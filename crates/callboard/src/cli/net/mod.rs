//! `serve`, `host`, `join` and `token`.

#[cfg_attr(not(feature = "agones"), path = "agones/absent.rs")]
mod agones;
mod allocation;
mod flags;
mod host;
mod join;
mod secrets;
mod serve;
mod status;
mod token;
mod web_flags;

use std::{path::PathBuf, process::ExitCode};

use callboard_core::{App, Result};

use super::setup::Setup;

#[derive(clap::Subcommand)]
pub(crate) enum Net {
    /// Serve network games, with no window
    Serve(serve::Serve),
    /// Serve a network game and play in it
    Host(host::Host),
    /// Play in a network game, or watch it
    Join(join::Join),
    /// Issue a token that lets one player into a server, or make the key for such tokens
    Token(token::Issue),
}

impl Net {
    pub(crate) fn set_up_logging(&self) {
        if let Self::Serve(serve) = self {
            serve.set_up_logging();
        }
    }

    pub(crate) fn execute(&self, app: &App) -> Result<ExitCode> {
        match self {
            Self::Serve(serve) => serve.execute(app),
            Self::Host(host) => host.execute(app),
            Self::Join(join) => join.execute(app),
            Self::Token(token) => token.execute(),
        }
    }
}

/// The app with the level from the command line, and a build id.
fn app_for(app: &App, level: Option<PathBuf>) -> Result<App> {
    callboard_host::with_build_id(&Setup { seed: None, level }.app(app)?)
}
