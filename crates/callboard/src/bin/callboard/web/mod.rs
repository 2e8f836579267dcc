//! `callboard web`: a game as a folder of static files, and as a zip.

mod cargo;
mod serve;
mod site;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use callboard::{Result, tools::printable};

use self::{cargo::Game, site::Site};

/// Where `serve --web` listens unless it is told.
const LOCAL_SERVER: &str = "ws://127.0.0.1:7777";

#[derive(clap::Args)]
pub(crate) struct Web {
    #[command(flatten)]
    build: cargo::Options,
    /// Then serve it to this machine, until interrupted
    #[arg(long)]
    serve: bool,
    /// The port for that; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 8000, requires = "serve")]
    port: u16,
    /// The game, in a workspace with several packages
    #[arg(short, long, value_name = "PACKAGE")]
    package: Option<String>,
    /// Its program, if it has several
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,
    /// The folder to write; the zip goes beside it [default: web/NAME in Cargo's target folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// A server that the page may join, such as wss://play.example.org; the first is the usual one [default: none, but
    /// ws://127.0.0.1:7777 with --serve]
    #[arg(long, value_name = "URL", value_parser = site::server_url)]
    server: Vec<String>,
}

impl Web {
    pub(crate) fn execute(&self) -> Result<ExitCode> {
        let game = Game::find(self.package.as_deref(), self.bin.as_deref())?;
        let out = self.out.clone().unwrap_or_else(|| game.target_folder.join("web").join(&game.program));
        site::check_folder(&out)?;
        // Better to learn that the port is taken now than after the build.
        let listener = self.serve.then(|| serve::listen(self.port)).transpose()?;

        let built = game.build(&self.build)?;
        let servers =
            if self.server.is_empty() && self.serve { vec![LOCAL_SERVER.into()] } else { self.server.clone() };
        let site = Site::new(&game.program, &built, &servers)?;
        site.write(&out)?;
        let (zip, bytes) = site.write_zip(&out)?;
        let [out, zip] = [out, zip].map(|path| printable(&path.to_string_lossy()));
        writeln!(io::stdout(), "Wrote {out}\nWrote {zip}, of {:.2} MB", bytes as f64 / 1e6)?;
        if let Some(listener) = listener {
            writeln!(io::stdout(), "Serving at http://{}/", listener.local_addr()?)?;
            serve::run(&listener, &site);
        }
        Ok(ExitCode::SUCCESS)
    }
}
