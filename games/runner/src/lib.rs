//! Dusk Runner: a side-scrolling runner for one to eight players.
//!
//! Each module is a plugin. [`hero`] is the place to start reading, and [`race`] ties the rest together. Nothing here
//! knows of windows, saves or networks: all state is in the world, and that is enough for those to work.

mod autopilot;
pub mod course;
pub mod cue;
mod difficulty;
mod ghost;
pub mod hero;
pub mod race;
pub mod rules;
pub mod score;
mod view;

use callboard::prelude::*;

/// Jumps, and in the air jumps again.
pub const JUMP: Button = Button::new("jump");
/// Slides while it is held, and in the air falls fast.
pub const SLIDE: Button = Button::new("slide");
/// Pauses and resumes.
pub const PAUSE: Button = Button::new("pause");
/// Does what a click on "Retry" does.
pub const RETRY: Button = Button::new("retry");

/// The whole game.
pub fn app() -> Result<App, BuildError> {
    let rules = rules::Rules::default();
    App::builder()
        .name("Dusk Runner")
        .button(JUMP, ["Z", "Space", "Up", "PadSouth"])
        .button(SLIDE, ["X", "Down", "PadWest", "PadDown", "LeftStickDown"])
        .button(PAUSE, ["P", "Escape", "PadStart"])
        .button(RETRY, ["Enter", "PadNorth"])
        .effect::<cue::Cue>("Cue")
        .content("the rules", &rules)
        .service(rules)
        .plugin(Plugin2d)
        .plugin(hero::plugin)
        .plugin(course::plugin)
        .plugin(race::plugin)
        .plugin(difficulty::plugin)
        .plugin(score::plugin)
        .plugin(ghost::plugin)
        .plugin(view::plugin)
        .plugin(callboard::package!())
        .first_level("endless")
        .register_bound_systems()
        .autopilot(autopilot::fly)
        .build()
}
