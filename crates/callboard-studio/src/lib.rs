//! The game window and the editor for callboard.
//!
//! [`play`] opens a window, passes it the keyboard and the pointer, and paints the world's draw list. What runs behind
//! it is a [`Session`]. Games usually reach it through `callboard::main`.
//!
//! With the feature `editor` there is also the `Editor`, which every game gets as its `edit` command.

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::return_self_not_must_use)]

mod canvas;
mod decode;
#[cfg(feature = "editor")]
mod editor;
mod gamepads;
mod keys;
mod speaker;
mod window;

#[cfg(feature = "editor")]
pub use editor::{Editor, EditorHost, Exit};
pub use window::{Session, WindowError, check_display, play};
