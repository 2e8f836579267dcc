//! Ready screens, for [`Ui::link`](crate::Ui::link) and [`Ui::open`](crate::Ui::open).
//!
//! They take the game's [`Skin`](crate::Skin), and each of their words is a message
//! that the game can replace. A screen of your own can stand in for any, or add its rows to [`option_rows`].

mod controls;
mod main_rows;
mod online;
mod options;
mod slots;

pub use controls::{action_name, controls, key_name};
pub use main_rows::{main_rows, title_rows};
pub use online::{online, online_with};
pub use options::{option_rows, options};
pub use slots::{load, saves};
