//! The game, played by its autopilot and by scripted input.

mod online;
mod patched;
mod playthrough;
mod rules;
mod screens;
mod support;
