//! The editor's real interface, driven by pointer and key events with no display.

mod course;
mod editing;
mod files;
mod game;
mod inspecting;
mod keeping;
mod playing;
mod recovering;
mod rig;
mod spelling;
mod starting;
mod streaming;
mod tuning;
