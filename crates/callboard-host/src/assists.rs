//! Saves, rewinding and ghosts: what a host can do for a game, because its world is a value.

use callboard_core::{AppBuilder, Effect, Plugin, Replay, Result, Time, World};
use serde::{Deserialize, Serialize};

use crate::{Action, SlotAction, SlotReport, slots::SlotRequest};

/// The plugin that asks the host for [saves](SaveGame), quick saves, rewinding and a [`Ghost`]. Commands with no window
/// leave them out, and a match has only the saves.
///
/// ```
/// # use {callboard_core::*, callboard_host::Assists};
/// let assists = Assists::new().quick_save("F5", "F9").rewind("Backspace", secs(10.0));
/// App::builder().plugin(assists).build()?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Assists {
    quick_save: Option<[&'static str; 2]>,
    rewind: Option<(&'static str, Time)>,
    summary: Option<fn(&World) -> Result<String>>,
    pub(crate) has_profile_online: bool,
    pub(crate) guests_save: bool,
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

    /// Says what a list of slots shows of a saved world, such as its chapter. It is asked on another thread, whenever a
    /// save is listed, so it also describes saves that were made before the game had it.
    pub fn summary(self, summary: fn(&World) -> Result<String>) -> Self {
        Self { summary: Some(summary), ..self }
    }

    /// Lets a match read and write the profile of each machine in it. Everybody in the match then sees those profiles.
    pub fn profile_online(self) -> Self {
        Self { has_profile_online: true, ..self }
    }

    /// Has guests obey [`SaveGame`] too, and so lets a server write their slots. Only the hosting machine ever loads.
    pub fn guests_save(self) -> Self {
        Self { guests_save: true, ..self }
    }

    /// Its actions, each with its key.
    #[doc(hidden)]
    pub fn keys(&self) -> impl Iterator<Item = (Action, &'static str)> + use<> {
        let saving = self.quick_save.map(|[save, load]| [(Action::QuickSave, save), (Action::QuickLoad, load)]);
        saving.into_iter().flatten().chain(self.rewind.map(|(key, _)| (Action::Rewind, key)))
    }

    pub(crate) fn reach(&self) -> Option<Time> {
        self.rewind.map(|(_, reach)| reach)
    }

    /// A summary that fails is logged and left empty, since the save itself is sound.
    pub(crate) fn summarise(&self, world: &World) -> String {
        let Some(summary) = self.summary else { return String::new() };
        let said = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| summary(world)));
        let said = said.unwrap_or_else(|_| Err(callboard_core::Error::msg("it panicked")));
        said.inspect_err(|error| tracing::warn!("a save has no summary: {error}")).unwrap_or_default()
    }
}

impl Plugin for Assists {
    fn starting(&self, app: &mut AppBuilder) {
        app.service(*self).confirmed_effect::<Attempt>("callboard.Attempt").plugin(SlotEffects);
    }

    fn repeated(&self, app: &mut AppBuilder) {
        let earlier = app.service_mut::<Self>();
        *earlier = Self {
            quick_save: self.quick_save.or(earlier.quick_save),
            rewind: self.rewind.or(earlier.rewind),
            summary: self.summary.or(earlier.summary),
            has_profile_online: self.has_profile_online || earlier.has_profile_online,
            guests_save: self.guests_save || earlier.guests_save,
        };
    }
}

/// The plugin that registers the effects and the report of the slots. Each plugin that offers saves adds it, and a game
/// may have several of those.
#[derive(Clone, Copy, Debug)]
pub struct SlotEffects;

impl Plugin for SlotEffects {
    fn starting(&self, app: &mut AppBuilder) {
        app.confirmed_effect::<SaveGame>("callboard.SaveGame").confirmed_effect::<LoadGame>("callboard.LoadGame");
        app.optional_command::<SlotReport>("callboard.SlotReport");
    }
}

/// What one tick's effects ask of the slots. Saves come first, since they are of the world that asked for them.
pub(crate) fn slot_requests(effects: &[Effect]) -> impl Iterator<Item = SlotRequest> {
    let saves =
        effects.iter().filter_map(Effect::get::<SaveGame>).map(|it| SlotRequest::new(&it.slot, SlotAction::Save));
    saves.chain(
        effects.iter().filter_map(Effect::get::<LoadGame>).map(|it| SlotRequest::new(&it.slot, SlotAction::Load)),
    )
}

/// The effect that saves the world as it is at the end of this tick, to a file beside the profile. A
/// [`SlotReport`] says how that went. [`Assists`] registers it, and so does the ready pause menu.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SaveGame {
    /// Any name of up to 241 bytes, in which a sign counts as its escape, such as `%2e;` for a dot. The quick save's is `quick`.
    pub slot: String,
}

impl SaveGame {
    /// Saves over what this slot holds.
    pub fn new(slot: impl Into<String>) -> Self {
        Self { slot: slot.into() }
    }
}

/// The effect that replaces the world with a [saved](SaveGame) one, at the end of this tick. If the slot is empty or
/// cannot be read, the world plays on. A [`SlotReport`] says which it was. It is registered with [`SaveGame`].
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
/// [`local`](callboard_core::FrameCx::local), and draw what they like of it.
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
    pub(crate) fn replay_mut(&mut self) -> Option<&mut Replay> {
        self.0.as_mut()
    }
}
