//! Running ticks again: rollback, recordings, and the check that doing so gives the same world.

mod cues;
mod divergence;
mod history;
mod player;
mod recording;
mod verify;

pub use cues::{Cue, Cues};
pub use divergence::Divergence;
pub use history::History;
pub use player::Replay;
pub use recording::Recording;
pub use verify::Verifier;
