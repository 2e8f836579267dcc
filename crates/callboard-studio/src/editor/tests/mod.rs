//! The editor's real interface, driven by pointer and key events with no display.

mod charts;
mod course;
mod editing;
mod files;
mod finding;
mod game;
mod handles;
mod inspecting;
mod keeping;
mod other_files;
mod playing;
mod prefabs;
mod random_edits;
mod recovering;
mod rig;
mod several;
mod spelling;
mod starting;
mod streaming;
mod tuning;
mod unfinished;
