//! `serve`, `host`, `join` and `token`.

mod flags;
mod host;
mod join;
#[cfg(feature = "window")]
mod overlay;
mod secrets;
mod serve;
mod token;
#[cfg(feature = "window")]
mod window;

use std::{
    fs::File,
    io::{self, Read},
    path::PathBuf,
    process::ExitCode,
};

use callboard_core::{App, Error, Result};
use xxhash_rust::xxh3::Xxh3;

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
///
/// Nothing in an app shows that a hook has changed. So in a game that does not name its build, only copies of one
/// program file play together.
fn app_for(app: &App, level: Option<PathBuf>) -> Result<App> {
    let app = Setup { seed: None, level }.app(app)?;
    if app.build_id().is_some() {
        return Ok(app);
    }
    let digest = digest_of_program().map_err(|error| {
        Error::msg(format!("the game has no build id, and its program cannot be read for one: {error}"))
    })?;
    Ok(app.to_builder().build_id(format!("of the program file {digest:016x}")).build()?)
}

fn digest_of_program() -> io::Result<u64> {
    let (mut program, mut digest, mut block) = (File::open(std::env::current_exe()?)?, Xxh3::new(), vec![0; 1 << 16]);
    loop {
        match program.read(&mut block)? {
            0 => return Ok(digest.digest()),
            length => digest.update(&block[..length]),
        }
    }
}
