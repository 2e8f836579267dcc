//! The runner's tests.

mod autopilot;
#[cfg(feature = "cli")]
mod commands;
mod course;
#[cfg(feature = "default")]
mod imported;
mod moves;
#[cfg(feature = "cli")]
mod online;
#[cfg(feature = "cli")]
mod online_race;
#[cfg(feature = "cli")]
mod patches;
mod race;
#[cfg(feature = "cli")]
mod released;
#[cfg(feature = "cli")]
mod saves;
mod score;
mod support;
mod views;
