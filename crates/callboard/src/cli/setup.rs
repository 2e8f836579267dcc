//! The flags that say which world to start.

use std::path::{Path, PathBuf};

use callboard_core::{App, Inspect, Result, Source, World};
use callboard_host::{files, playable};

/// The name that a level from the command line gets in a game with no first level of its own.
const GIVEN_LEVEL: &str = "main";

#[derive(clap::Args)]
pub(crate) struct Setup {
    /// Seed of all random numbers [default: 0, but `play` picks a new one each time]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,
    /// Start in this RON, LDtk or Tiled file instead of the game's first level
    #[arg(long, value_name = "FILE")]
    pub level: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct Players {
    /// How many players are there from the start, as for an autopilot
    #[arg(id = "players", long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=8))]
    pub count: u8,
}

impl Setup {
    /// The world in a save, ready to tick.
    pub(crate) fn load(&self, path: &Path, app: &App) -> Result<World> {
        let world = files::read(path, |bytes| playable(app, bytes))?.0;
        if let Some(seed) = self.seed.filter(|&seed| seed != world.seed()) {
            tracing::warn!("the save goes on with its own seed, {}, and not with {seed}", world.seed());
        }
        Ok(world)
    }

    /// The app with the given level in the place of its first, so that a game which reopens that gets this one.
    pub(crate) fn app(&self, app: &App) -> Result<App> {
        let Some(path) = &self.level else { return Ok(app.clone()) };
        let name = app.first_level().unwrap_or(GIVEN_LEVEL);
        #[cfg(feature = "import")]
        if callboard_import::Import::handles(path) {
            let app = callboard_import::Import::file(path).named(name).add_to(app)?.into_app();
            return Ok(if app.first_level() == Some(name) {
                app
            } else {
                app.to_builder().first_level(name).build()?
            });
        }
        Ok(app.to_builder().level_file(name, Source::read(path)?).first_level(name).build()?)
    }
}
