//! The runner's tests.

#[cfg(feature = "cli")]
mod agones_stand_in;
mod autopilot;
#[cfg(feature = "cli")]
mod commands;
mod course;
#[cfg(feature = "cli")]
mod fleet;
#[cfg(feature = "default")]
mod imported;
mod moves;
#[cfg(feature = "cli")]
mod online;
#[cfg(feature = "cli")]
mod online_race;
#[cfg(feature = "cli")]
mod patches;
#[cfg(feature = "cli")]
mod processes;
mod race;
#[cfg(feature = "cli")]
mod released;
#[cfg(feature = "cli")]
mod saves;
mod score;
mod support;
mod views;
