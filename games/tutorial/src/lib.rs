//! The game. All its state is in the world, so it can be saved, replayed and played online.

pub mod coin;
pub mod hero;
pub mod wasp;

use callboard::{host::WindowOptions, menu::PauseMenu, prelude::*};

/// From left to right.
pub const ACROSS: Axis = Axis::new("across");
/// From top to bottom.
pub const DOWN: Axis = Axis::new("down");
/// Opens the menu, which has the saves, online play and the options.
pub const PAUSE: Button = Button::new("pause");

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
        .button(PAUSE, ["Escape", "PadStart"])
        .plugin(Plugin2d)
        .plugin(PauseMenu::new(PAUSE))
        .plugin(
            WindowOptions::new()
                .touch_stick()
                .touch_button("Menu", "PadStart"),
        )
        .plugin(callboard::package!())
        .plugin(coin::plugin)
        .plugin(hero::plugin)
        .plugin(wasp::plugin)
        .plugin(
            callboard::Assists::new()
                .quick_save("F5", "F9")
                .rewind("Backspace", secs(10.0)),
        )
        .first_level("yard")
        .build()
}
