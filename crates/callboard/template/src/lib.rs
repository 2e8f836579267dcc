//! The game. All its state is in the world, so it can be saved, replayed and played online.

pub mod coin;
pub mod hero;

use callboard::prelude::*;

/// From left to right.
pub const ACROSS: Axis = Axis::new("across");
/// From top to bottom.
pub const DOWN: Axis = Axis::new("down");

/// The whole game.
pub fn app() -> Result<App, BuildError> {
    App::builder()
        .name("coins")
        .axis(ACROSS, ["Left", "A"], ["Right", "D"])
        .axis(DOWN, ["Up", "W"], ["Down", "S"])
        .plugin(Plugin2d)
        .plugin(callboard::package!())
        .plugin(coin::plugin)
        .plugin(hero::plugin)
        .first_level("yard")
        .build()
}
