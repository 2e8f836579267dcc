//! What a frame asks to hear, and the mixer that turns that into samples.
//!
//! ```text
//! Sound effects ──────┐
//! SoundSource, Music ─┼─▶ Playlist ─▶ Mixer::update ─▶ voices ─▶ MixerOutput::render ─▶ a device or a buffer
//! render hooks ───────┘   (a local)   (each frame)               (on any thread)
//! ```
//!
//! What plays for as long as something lasts is listed anew in every frame. The mixer compares that list with its
//! voices, so a load or a rollback needs no code of its own.

mod controllers;
#[cfg(feature = "mixer")]
mod decode;
mod files;
#[cfg(feature = "mixer")]
mod mixer;
mod playlist;
#[cfg(feature = "mixer")]
mod voice;
#[cfg(feature = "mixer")]
mod voices;
mod volumes;

pub(crate) use controllers::ListSounds;
pub use controllers::{Music, SoundSource};
pub use files::Sounds;
#[cfg(feature = "mixer")]
pub use mixer::{Mixer, MixerOutput};
pub use playlist::{Playlist, Sound, SoundHandle};
pub use volumes::Volumes;
