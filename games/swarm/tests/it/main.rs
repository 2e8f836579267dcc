//! The game's tests. Most play the level `sparse`, as a debug build is too slow for the full swarm.

mod copies;
mod online;
#[cfg(feature = "cli")]
mod released;
mod rules;
mod support;
