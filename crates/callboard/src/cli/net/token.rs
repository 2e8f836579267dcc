//! `token`: keys, and the tokens that they sign.

use std::{
    io::{self, Write},
    net::SocketAddr,
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use callboard_core::Result;
use callboard_net::{Key, Token};

use super::{
    allocation,
    flags::{self, PassFlags},
    secrets,
};

#[derive(clap::Args)]
pub(crate) struct Issue {
    /// Write a new key to this file, and issue nothing
    #[arg(long, value_name = "FILE", exclusive = true)]
    new_key: Option<PathBuf>,
    /// The server's key
    #[arg(long, value_name = "FILE", required_unless_present = "new_key")]
    key: Option<PathBuf>,
    /// The address at which the player reaches the server
    #[arg(long, value_name = "ADDRESS", required_unless_present_any = ["new_key", "allocation"], value_parser = flags::address)]
    server: Option<SocketAddr>,
    /// Take that address from the JSON of an Agones GameServerAllocation; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "server")]
    allocation: Option<PathBuf>,
    #[command(flatten)]
    pass_flags: PassFlags,
    /// How soon the token must be used
    #[arg(long, value_name = "SECONDS", default_value = "3600", value_parser = flags::seconds)]
    lifetime: Duration,
    /// Write the token to this new file instead of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Issue {
    pub(super) fn execute(&self) -> Result<ExitCode> {
        if let Some(path) = &self.new_key {
            secrets::create(path, &Key::generate().to_text())?;
        }
        let allocated = self.allocation.as_deref().map(allocation::read).transpose()?;
        if let Some((key, server)) = self.key.as_ref().zip(self.server.or(allocated)) {
            let key = secrets::read(key, Key::from_text)?;
            let token = Token::issue(&key, server, self.pass_flags.pass()?, self.lifetime)?.to_text();
            match &self.out {
                Some(path) => secrets::create(path, &token)?,
                None => io::stdout().write_all(token.as_bytes())?,
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
