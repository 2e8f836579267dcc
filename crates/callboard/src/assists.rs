//! Saves, rewinding and ghosts: what `play` can do for a game of one player, because its world is a value.

use callboard_core::{AppBuilder, Plugin, Replay, Time, World};
use serde::{Deserialize, Serialize};

/// The plugin that asks `play` for [saves](SaveGame), quick saves, rewinding and a [`Ghost`]. Other commands, and
/// network games, leave them out.
///
/// ```
/// use callboard::{Assists, prelude::*};
///
/// let assists = Assists::new().quick_save("F5", "F9").rewind("Backspace", secs(10.0));
/// App::builder().plugin(assists).build()?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(not(all(feature = "cli", feature = "window")), allow(dead_code, reason = "only `play` reads it"))]
#[must_use]
pub struct Assists {
    pub(crate) quick_save: Option<[&'static str; 2]>,
    pub(crate) rewind: Option<(&'static str, Time)>,
}

impl Assists {
    /// With no keys. That is enough for a ghost, and for the game's own saves.
    pub fn new() -> Self {
        Self::default()
    }

    /// One key saves the world to a file beside the profile, and the other loads that.
    pub fn quick_save(self, save_key: &'static str, load_key: &'static str) -> Self {
        Self { quick_save: Some([save_key, load_key]), ..self }
    }

    /// While this key is held, time runs backwards, by up to `reach`. That keeps a snapshot of each tick within reach.
    pub fn rewind(self, key: &'static str, reach: Time) -> Self {
        Self { rewind: Some((key, reach)), ..self }
    }
}

impl Plugin for Assists {
    fn starting(&self, app: &mut AppBuilder) {
        app.service(*self).confirmed_effect::<Attempt>("callboard.Attempt");
        app.confirmed_effect::<SaveGame>("callboard.SaveGame").confirmed_effect::<LoadGame>("callboard.LoadGame");
    }
}

/// The effect that saves the world as it is at the end of this tick, to a file beside the profile. [`Assists`]
/// registers it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SaveGame {
    /// Any name. The quick save's is `quick`.
    pub slot: String,
}

impl SaveGame {
    /// Saves over what this slot holds.
    pub fn new(slot: impl Into<String>) -> Self {
        Self { slot: slot.into() }
    }
}

/// The effect that replaces the world with a [saved](SaveGame) one, at the end of this tick. If the slot is empty or
/// cannot be read, the world plays on. [`Assists`] registers it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LoadGame {
    /// The name that it was saved under.
    pub slot: String,
}

impl LoadGame {
    /// Loads what this slot holds.
    pub fn new(slot: impl Into<String>) -> Self {
        Self { slot: slot.into() }
    }
}

/// The effect that marks out a run, so that the host can keep the best as a [`Ghost`]. [`Assists`] registers it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Attempt {
    /// A run begins on the course of this name. Runs compete if their course and their world's seed are the same.
    Begun(String),
    /// It is over, with this score. The highest is kept, so for a time, give its negative.
    Ended(f64),
}

/// The best earlier run, replayed in a world of its own in step with this one. Render hooks read it as a
/// [`local`](crate::FrameCx::local), and draw what they like of it.
#[derive(Debug, Default)]
pub struct Ghost(pub(crate) Option<Replay>);

impl Ghost {
    /// A ghost of this replay, for a host of one's own, or a test.
    pub fn new(replay: Replay) -> Self {
        Self(Some(replay))
    }

    /// Its world, if there is an earlier run. Once that has ended, the world stands still.
    pub fn world(&self) -> Option<&World> {
        self.0.as_ref().map(Replay::world)
    }

    /// Its replay, to move it on.
    #[cfg(all(feature = "cli", feature = "window"))]
    pub(crate) fn replay_mut(&mut self) -> Option<&mut Replay> {
        self.0.as_mut()
    }
}
