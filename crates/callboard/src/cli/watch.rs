//! `play --watch`: the game in a window, built again whenever a source file is saved.

use std::process::ExitCode;

use callboard_core::{App, Error, Result};
use callboard_host::{Host, MemoryStorage};
use callboard_studio::rebuild::{Handover, Watch};

use super::{play::Play, rebuild::Rebuilding, window};

#[derive(clap::Args)]
#[command(mut_arg("build", |flag| flag.requires("watch")), mut_arg("resume", |flag| flag.requires("watch")))]
pub(super) struct Watching {
    /// Build the game again whenever a source file is saved, and go on from the same moment
    #[arg(long, conflicts_with_all = ["record", "replay"])]
    pub watch: bool,
    #[command(flatten)]
    rebuilding: Rebuilding,
}

impl Watching {
    pub fn execute(&self, play: &Play, app: &App) -> Result<ExitCode> {
        let program = self.rebuilding.program(app)?;
        let opened = self.rebuilding.open_state(|state| {
            let handover = Handover::read(state)?;
            Ok((handover.world(app)?, handover))
        })?;
        let (world, earlier) = opened.map_or((None, None), |(world, handover)| (world, Some(handover)));
        if self.rebuilding.trial {
            // The host has checks of its own, such as of the names of keys.
            let builder = Host::builder(app, MemoryStorage::new()).for_players(true);
            return play.start(builder, app, world).map(|_| ExitCode::SUCCESS);
        }
        let (watch, mut next) = (Watch::new(program.clone(), earlier.as_ref())?, None);
        let code = play.play(app, world, |session, instead| {
            if let Some(earlier) = &earlier {
                earlier.restore(session.host());
            }
            next = watch.show(session).map_err(|error| window::advise(error, instead))?;
            Ok(())
        })?;
        // The host is gone by now, and so has stored all that it had to.
        self.rebuilding.discard_state();
        next.map_or(Ok(code), |state| program.restart(&state).map_err(Error::msg))
    }
}
