//! The game window for callboard.
//!
//! [`play`] opens a window, passes it the keyboard and the pointer, and paints the world's draw list. What runs behind
//! it is a [`Session`]. Games usually reach it through `callboard::main`.

mod canvas;
mod decode;
mod keys;
mod window;

pub use window::{Session, WindowError, check_display, play};
