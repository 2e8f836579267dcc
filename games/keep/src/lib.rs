//! Ember Keep: a top-down action adventure for one to four players.
//!
//! Each module is a plugin, and [`party`] is the place to start reading. The rooms, the items, the talks and what each
//! foe does are not in the code but under `content`.

mod autopilot;
pub mod fight;
pub mod hero;
pub mod items;
pub mod party;
pub mod rooms;
pub mod talk;
mod view;

use callboard::{Assists, navigation::NavigationPlugin, physics::PhysicsPlugin, prelude::*};

/// Walks left and right.
pub const MOVE_X: Axis = Axis::new("move_x");
/// Walks up and down.
pub const MOVE_Y: Axis = Axis::new("move_y");
/// Walks to the pointer while it is held.
pub const FOLLOW: Button = Button::new("follow");
/// Swings the sword, or speaks to whoever is near.
pub const SWORD: Button = Button::new("sword");
/// Throws a bomb, or at a standstill on dry ground puts one down.
pub const BOMB: Button = Button::new("bomb");
/// Opens the menu.
pub const PAUSE: Button = Button::new("pause");
/// Takes a further seat at this machine.
pub const JOIN: Button = Button::new("join");

/// The room in which a game begins.
const FIRST_ROOM: &str = "Gatehouse";

/// The whole game.
pub fn app() -> Result<App, BuildError> {
    let trigger = Some(ColliderKind::Trigger);
    App::builder()
        .name("Ember Keep")
        .axis(MOVE_X, ["Left", "A", "PadLeft", "LeftStickLeft"], ["Right", "D", "PadRight", "LeftStickRight"])
        .axis(MOVE_Y, ["Up", "W", "PadUp", "LeftStickUp"], ["Down", "S", "PadDown", "LeftStickDown"])
        .button(SWORD, ["Z", "Period", "Space", "MouseRight", "PadSouth"])
        .button(BOMB, ["X", "Slash", "Q", "MouseMiddle", "PadWest"])
        .button(FOLLOW, ["MouseLeft"])
        .button(PAUSE, ["Escape", "P", "PadStart"])
        .button(JOIN, ["Tab", "ControlRight", "PadSelect"])
        .pointer_input()
        .seats(party::HEROES)
        .keyboard_part(["W", "A", "S", "D", "Space", "Q", "Tab"])
        .join_button(JOIN)
        .plugin(Assists::new().quick_save("F5", "F9").summary(|world| Ok(party::room_name(world).into())))
        .plugin(ImportPlugin::new().collision("water", trigger).collision("ferry", trigger))
        .plugin(PhysicsPlugin::new(Vec2::ZERO).units_per_meter(16.0))
        // The IntGrid's values 2 and 3 are water, and the water that a raft crosses.
        .plugin(NavigationPlugin::new(8.0).tile_cost("Walls", 2, 255).tile_cost("Walls", 3, 2))
        .plugin(party::plugin)
        .plugin(hero::plugin)
        .plugin(fight::plugin)
        .plugin(items::plugin)
        .plugin(rooms::plugin)
        .plugin(talk::plugin)
        .plugin(view::plugin)
        .plugin(callboard::package!())
        .table::<items::Item>("items.csv")
        .first_level(FIRST_ROOM)
        .autopilot(autopilot::play)
        .build()
}
