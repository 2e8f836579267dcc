//! The game. All its state is in the world, so it can be saved, replayed and played online.

pub mod coin;
pub mod hero;

use callboard::{host::WindowOptions, prelude::*};

/// From left to right.
pub const ACROSS: Axis = Axis::new("across");
/// From top to bottom.
pub const DOWN: Axis = Axis::new("down");

/// The whole game.
pub fn app() -> Result<App, BuildError> {
    App::builder()
        .name("coins")
        .axis(
            ACROSS,
            ["Left", "A", "LeftStickLeft"],
            ["Right", "D", "LeftStickRight"],
        )
        .axis(
            DOWN,
            ["Up", "W", "LeftStickUp"],
            ["Down", "S", "LeftStickDown"],
        )
        .plugin(Plugin2d)
        .plugin(WindowOptions::new().touch_stick())
        .plugin(callboard::package!())
        .plugin(coin::plugin)
        .plugin(hero::plugin)
        .first_level("yard")
        .build()
}
