//! The runner's tests.

mod autopilot;
#[cfg(feature = "cli")]
mod commands;
mod course;
mod moves;
mod race;
mod score;
mod support;
mod views;
