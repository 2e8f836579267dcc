//! Swarm: a bullet-hell for one or two players.
//!
//! Each module is a plugin. What the boss does, and when, is not in the code but in `content/charts/boss.ron` and the
//! sequences that it plays. Nothing here knows of windows, saves or networks.

mod autopilot;
pub mod boss;
pub mod bullet;
pub mod fight;
pub mod ship;
mod view;

use callboard::{Assists, prelude::*};

/// Flies left and right.
pub const MOVE_X: Axis = Axis::new("move_x");
/// Flies up and down.
pub const MOVE_Y: Axis = Axis::new("move_y");
/// Shoots while it is held. It also starts a fight.
pub const FIRE: Button = Button::new("fire");
/// Sweeps away the bullets around the ship.
pub const BOMB: Button = Button::new("bomb");
/// Flies slowly while it is held.
pub const FOCUS: Button = Button::new("focus");
/// Pauses and resumes.
pub const PAUSE: Button = Button::new("pause");
/// Goes back to the title, after a fight or in a pause.
pub const RETRY: Button = Button::new("retry");
/// Takes the second seat at this machine.
pub const JOIN: Button = Button::new("join");

/// All that is in sight. The boss is in the middle.
pub const ARENA: Rect = Rect::new(-800.0, -450.0, 1600.0, 900.0);

/// The whole game.
pub fn app() -> Result<App, BuildError> {
    App::builder()
        .name("Swarm")
        .axis(MOVE_X, ["Left", "A", "PadLeft", "LeftStickLeft"], ["Right", "D", "PadRight", "LeftStickRight"])
        .axis(MOVE_Y, ["Up", "W", "PadUp", "LeftStickUp"], ["Down", "S", "PadDown", "LeftStickDown"])
        .button(FIRE, ["Z", "Period", "Space", "PadSouth"])
        .button(BOMB, ["X", "Slash", "Q", "PadEast"])
        .button(FOCUS, ["ShiftLeft", "ShiftRight", "PadRightTrigger"])
        .button(PAUSE, ["P", "Escape", "PadStart"])
        .button(RETRY, ["Enter", "PadNorth"])
        .button(JOIN, ["ControlRight", "Tab", "PadSelect"])
        .seats(fight::SHIPS)
        .keyboard_part(["W", "A", "S", "D", "Space", "Q", "ShiftLeft", "Tab"])
        .join_button(JOIN)
        // Each tick within reach keeps a copy of every bullet.
        .plugin(Assists::new().quick_save("F5", "F9").rewind("Backspace", secs(2.0)))
        .plugin(Plugin2d)
        .plugin(ship::plugin)
        .plugin(boss::plugin)
        .plugin(bullet::plugin)
        .plugin(fight::plugin)
        .plugin(view::plugin)
        .plugin(callboard::package!())
        .first_level("hive")
        .autopilot(autopilot::fly)
        .build()
}
