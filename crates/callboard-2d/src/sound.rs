//! Sounds by name, and the ones that a frame asks its host to play.

use std::{borrow::Cow, collections::BTreeMap};

use crate::SharedStr;

/// The bytes of each named sound, as WAV or Ogg Vorbis. Games and plugins add to `app.service_mut::<Sounds>()`.
#[derive(Clone, Debug, Default)]
pub struct Sounds(BTreeMap<SharedStr, Cow<'static, [u8]>>);

impl Sounds {
    /// No sounds yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the bytes of a sound file, usually from `include_bytes!`.
    pub fn embed(&mut self, name: impl Into<SharedStr>, bytes: impl Into<Cow<'static, [u8]>>) -> &mut Self {
        self.0.insert(name.into(), bytes.into());
        self
    }

    /// The undecoded bytes of a sound.
    pub fn bytes(&self, name: &str) -> Option<&[u8]> {
        self.0.get(name).map(|bytes| &**bytes)
    }
}

/// One playing of a sound.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use = "push it to the playlist"]
pub struct Sound {
    /// Its name in [`Sounds`].
    pub name: SharedStr,
    /// What its samples are multiplied by. A host plays up to 4.
    pub volume: f32,
    /// Above 1 it is faster and higher. A host plays from 1/16 to 16.
    pub speed: f32,
}

impl Sound {
    /// The sound as it is in its file.
    pub fn new(name: impl Into<SharedStr>) -> Self {
        Self { name: name.into(), volume: 1.0, speed: 1.0 }
    }

    /// The same, louder or softer.
    pub fn volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// The same, higher or lower.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }
}

/// The sounds that begin in this frame. It is emptied before the render hooks run.
///
/// Push a sound for an effect, and it plays once however often a rollback runs that effect's tick.
#[derive(Clone, Debug, Default)]
pub struct Playlist(Vec<Sound>);

impl Playlist {
    /// Adds a sound.
    pub fn push(&mut self, sound: Sound) {
        self.0.push(sound);
    }

    /// Takes the sounds out, in the order in which they were added.
    pub fn take(&mut self) -> impl ExactSizeIterator<Item = Sound> {
        self.0.drain(..)
    }
}
