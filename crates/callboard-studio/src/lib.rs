//! The game window and the editor for callboard.
//!
//! [`play`] opens a window, passes its events to a host, and paints the draw list of that host's world. What runs behind
//! it is a [`Session`]. Games usually reach it through `callboard::main`.
//!
//! With the feature `editor` there is also the `Editor`, which every game gets as its `edit` command, and the
//! rebuilding that it shares with `play --watch`.

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::return_self_not_must_use)]

mod canvas;
mod decode;
#[cfg(feature = "editor")]
mod editor;
mod event_loop;
mod events;
mod gamepads;
#[cfg(feature = "editor")]
#[doc(hidden)]
pub mod rebuild;
mod speaker;
mod window;

#[cfg(feature = "editor")]
pub use editor::{Editor, EditorHost, Exit};
pub use event_loop::{WindowError, check_display};
pub use window::{Session, play};
