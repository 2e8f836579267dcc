//! Charts and sequences, on actors in real worlds.

mod files;
mod game;
mod limits;
mod outline;
mod random;
mod reload;
mod saves;
mod semantics;
mod sequences;
mod support;
mod tween_ranges;
