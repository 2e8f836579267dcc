//! Running ticks again: rollback, recordings, and the check that doing so gives the same world.

mod cues;
mod delta;
mod diff;
mod divergence;
mod history;
mod playback;
mod recording;
mod stored_jumps;
mod timeline;
mod verify;

pub use cues::{Cue, Cues};
pub use divergence::Divergence;
pub use history::History;
pub use playback::Replay;
pub use recording::Recording;
pub use timeline::{Retention, Timeline};
pub use verify::Verifier;
