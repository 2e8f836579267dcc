//! Shows a callboard game on a web page. `callboard::main` calls [`play`] when it is built for a browser.
//!
//! The scripts in the folder `page` have the browser's side: WebGL, devices, sound, storage and the WebSocket. This side
//! has the host, and turns its draw list into triangles. `bridge.rs` is all that passes between the two.

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::return_self_not_must_use)]

mod bridge;
mod canvas;
mod console;
mod events;
mod exports;
mod mesh;
mod page;
#[cfg(feature = "net")]
mod socket;
mod storage;

pub use exports::play;
