//! The plugin, in a real Bevy app with no window.

mod game;
mod hosted;
mod input;
mod mirrors;
mod online;
mod rig;
