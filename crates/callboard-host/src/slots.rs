//! Save slots, as a menu and the game see them.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};

/// This machine's save slots. What is asked here is carried out after the frame, and answered by a
/// [`Notice`](crate::Notice) and a [`SlotReport`].
#[derive(Clone, Debug, Default)]
pub struct Slots {
    /// `None` until the storage has been read.
    pub(crate) list: Option<Arc<[Slot]>>,
    pub(crate) requests: Vec<SlotRequest>,
    pub(crate) is_saving: bool,
    pub(crate) now: Option<SystemTime>,
}

/// A slot that has been saved to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slot {
    /// Its name.
    pub name: String,
    /// Its last save, or why this build cannot load that.
    pub last: Result<SaveInfo, SlotError>,
    /// The save before that, if there is one that can be loaded.
    pub previous: Option<SaveInfo>,
}

/// What a menu shows of a save.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SaveInfo {
    /// When it was stored.
    pub time: SystemTime,
    /// How long its world had run, pauses included.
    pub play_time: Duration,
    /// What the game's [`summary`](crate::Assists::summary) says of it.
    pub summary: String,
}

/// Why something could not be done with a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SlotError {
    /// Nothing is saved there.
    Empty,
    /// The file is cut short, altered, or no save at all.
    Damaged,
    /// A later build of the game wrote it.
    Newer,
    /// It does not fit this build, or the world cannot be written.
    Refused,
    /// The storage failed, as when the disk is full.
    Storage,
    /// This machine is a guest in a match, or is showing a replay.
    NotAllowed,
}

impl SlotError {
    /// A lasting name, which is the [cause](crate::Notice::cause) of its notice.
    pub fn id(self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::Damaged => "damaged",
            Self::Newer => "newer",
            Self::Refused => "refused",
            Self::Storage => "storage",
            Self::NotAllowed => "not-allowed",
        }
    }
}

/// What was to be done with a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SlotAction {
    /// To save the world there.
    Save,
    /// To load its last save.
    Load,
    /// To load the save before that.
    LoadPrevious,
    /// To remove all its saves.
    Delete,
}

/// The command by which gameplay hears how a save, a load or a deletion went. Handle it as a
/// [`Command<SlotReport>`](callboard_core::Command); [`Assists`](crate::Assists) registers it.
///
/// After a load that worked, it is the loaded world that hears it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SlotReport {
    /// The slot's name.
    pub slot: String,
    /// What was to be done.
    pub action: SlotAction,
    /// Why it was not. The details stay on this machine, since they name its files.
    pub error: Option<SlotError>,
}

#[derive(Clone, Debug)]
pub(crate) struct SlotRequest {
    pub slot: String,
    pub action: SlotAction,
    /// Whether the player asked by one of the host's own keys, so that the host should answer.
    pub is_by_key: bool,
    /// Whether it was asked in a match. Its report is for that world, even if another is shown by then.
    pub is_from_match: bool,
}

impl SlotRequest {
    pub fn new(slot: &str, action: SlotAction) -> Self {
        Self { slot: slot.into(), action, is_by_key: false, is_from_match: false }
    }
}

impl Slots {
    /// The slots, with the one that was saved last first. It is empty until it [`is_listed`](Self::is_listed).
    pub fn list(&self) -> &[Slot] {
        self.list.as_deref().unwrap_or_default()
    }

    /// The slot of this name.
    pub fn get(&self, name: &str) -> Option<&Slot> {
        self.list().iter().find(|slot| slot.name == name)
    }

    /// How long ago a save was stored.
    pub fn age(&self, save: &SaveInfo) -> Duration {
        self.now.and_then(|now| now.duration_since(save.time).ok()).unwrap_or_default()
    }

    /// Whether the storage has been read, which takes the first few frames.
    pub fn is_listed(&self) -> bool {
        self.list.is_some()
    }

    /// Whether a save is still being written.
    pub fn is_saving(&self) -> bool {
        self.is_saving
    }

    /// Saves the world to a slot.
    pub fn save(&mut self, slot: &str) {
        self.requests.push(SlotRequest::new(slot, SlotAction::Save));
    }

    /// Replaces the world with a slot's last save.
    pub fn load(&mut self, slot: &str) {
        self.requests.push(SlotRequest::new(slot, SlotAction::Load));
    }

    /// Replaces the world with the save before that, as when the last is damaged.
    pub fn load_previous(&mut self, slot: &str) {
        self.requests.push(SlotRequest::new(slot, SlotAction::LoadPrevious));
    }

    /// Removes a slot with all its saves.
    pub fn delete(&mut self, slot: &str) {
        self.requests.push(SlotRequest::new(slot, SlotAction::Delete));
    }
}
