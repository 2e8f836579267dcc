//! Menus for a callboard game. A [`Menu`] is written in a render hook, anew in each frame, and is laid out for you.
//!
//! ```
//! # use {callboard_core::*, callboard_host::HostAccess, callboard_menu::*};
//! fn pause(cx: &mut FrameCx) -> Result {
//!     Menu::new("pause").show(cx, |ui| {
//!         ui.title("Paused");
//!         ui.link("Options", screens::options);
//!         if ui.button("Quit") {
//!             ui.window().close();
//!         }
//!         Ok(())
//!     })
//! }
//! ```
//!
//! The keyboard, gamepads and the pointer all work it, and it keeps their presses from the game. It is a view: what it
//! decides for gameplay goes there as a command.

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::return_self_not_must_use)]

mod input;
mod layout;
mod menu;
mod page;
mod paint;
mod pause;
pub mod screens;
mod skin;
mod ui;
mod words;

pub use menu::Menu;
pub use pause::PauseMenu;
pub use skin::{Part, Skin};
pub use ui::{Screen, Ui};
pub use words::{Words, hint};
