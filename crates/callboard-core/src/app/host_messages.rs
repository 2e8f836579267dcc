//! The commands and effects by which a game talks to a ready host.

use crate::base::{FromVar, Player, Var, VarError};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Small values that outlast a run, such as a high score. The window reads them in as a command in the first tick;
/// handle it as a [`Command<Profile>`](crate::Command). Commands without a window leave the profile alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Profile(BTreeMap<String, Var>);

impl Profile {
    /// An empty profile.
    pub fn new() -> Self {
        Self::default()
    }

    /// A value; `None` if nothing is stored under this name, as in a first run.
    pub fn get<T: FromVar>(&self, name: &str) -> Result<Option<T>, VarError> {
        self.0.get(name).map(|var| var.read(name)).transpose()
    }

    /// Stores a value.
    pub fn set(&mut self, name: impl Into<String>, value: impl Into<Var>) {
        self.0.insert(name.into(), value.into());
    }

    /// All values, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Var)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }
}

/// The effect that stores one value in the [`Profile`]. It is confirmed-only.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SaveToProfile {
    /// The value's name.
    pub name: String,
    /// The value.
    pub value: Var,
}

impl SaveToProfile {
    /// Stores `value` under `name`.
    pub fn new(name: impl Into<String>, value: impl Into<Var>) -> Self {
        Self { name: name.into(), value: value.into() }
    }
}

/// The effect that asks the host to shut the world down and exit. Online it ends the room. It is confirmed-only.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quit;

/// The effect that takes one player out of the game, which then hears [`PlayerLeft`](crate::PlayerLeft). It is
/// confirmed-only.
///
/// A machine whose last player is taken out leaves its match, or if it is in none, quits. So this is what a player's
/// Quit button should raise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RemovePlayer {
    /// Who leaves.
    pub player: Player,
}

impl RemovePlayer {
    /// Takes this player out.
    pub fn new(player: Player) -> Self {
        Self { player }
    }
}

/// The command by which a local game hears that its window has lost or regained the keyboard, so that it can pause.
/// Handle it as a [`Command<FocusChanged>`](crate::Command). A host never sends it online.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FocusChanged {
    /// Whether the window has the keyboard now.
    pub focused: bool,
}

impl FocusChanged {
    /// For a host of one's own, or a test.
    pub fn new(focused: bool) -> Self {
        Self { focused }
    }
}
