//! Handles, and the words for where an actor is in its life.

use super::debug::debug_as_display;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::num::NonZeroU32;

/// A handle to an actor or a part.
///
/// It is small, may be stored anywhere, and never reaches a later occupant of the same slot. Its order and its bits
/// are the same in every copy of a world.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "Bits", try_from = "Bits")]
pub struct Actor {
    pub(crate) slot: u32,
    pub(crate) generation: NonZeroU32,
}

impl Actor {
    /// The name by which [`Value`](super::Value) recognises a handle.
    pub(crate) const MARK: &str = "callboard::Actor";
    /// The least handle.
    pub(crate) const FIRST: Self = Self { slot: 0, generation: NonZeroU32::MIN };
    /// A handle that no world ever issues.
    pub(crate) const NOBODY: Self = Self { slot: u32::MAX, generation: NonZeroU32::MAX };

    /// A small number that no other actor has at the same time, to index a cache with. Later actors reuse it.
    #[inline]
    pub const fn index(self) -> u32 {
        self.slot
    }

    /// The handle as one number, for a host that keeps its own tables.
    pub const fn to_bits(self) -> u64 {
        (self.generation.get() as u64) << 32 | self.slot as u64
    }

    /// The reverse of [`to_bits`](Self::to_bits); `None` if no handle has these bits.
    pub const fn from_bits(bits: u64) -> Option<Self> {
        match NonZeroU32::new((bits >> 32) as u32) {
            Some(generation) => Some(Self { slot: bits as u32, generation }),
            None => None,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "callboard::Actor", expecting = "a handle, such as Link(\"name\")")]
struct Bits(u64);

impl From<Actor> for Bits {
    fn from(actor: Actor) -> Self {
        Self(actor.to_bits())
    }
}

impl TryFrom<Bits> for Actor {
    type Error = &'static str;
    fn try_from(bits: Bits) -> Result<Self, Self::Error> {
        Self::from_bits(bits.0).ok_or("a handle's generation cannot be zero")
    }
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{}.{}", self.slot, self.generation)
    }
}

debug_as_display!(Actor);

/// One of a world's players, by seat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Player(u8);

impl Player {
    /// Seat 0, which a local runner fills.
    pub const FIRST: Self = Self(0);

    /// The player in a seat.
    pub const fn new(seat: u8) -> Self {
        Self(seat)
    }

    /// The seat, counted from 0.
    pub const fn seat(self) -> u8 {
        self.0
    }

    /// The seat as a bit of a set. A server has 64 seats at most, so a later one has no bit.
    pub(crate) fn bit(self) -> u64 {
        1_u64.checked_shl(self.0.into()).unwrap_or(0)
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "player {}", self.0)
    }
}

/// Where an actor or part is in its life.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stage {
    /// It exists with its data, and has not finished `begin_play`.
    Starting,
    /// It has begun play.
    Playing,
    /// It was destroyed. Its data can be reached until its teardown ends.
    Ending,
    /// It was torn down, and waits to be collected.
    PendingKill,
    /// The handle names nothing.
    #[default]
    Gone,
}

impl Stage {
    /// Whether it is starting or playing.
    pub const fn is_alive(self) -> bool {
        matches!(self, Self::Starting | Self::Playing)
    }
}

/// Why an actor or controller ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EndReason {
    /// It was destroyed, or the controller was removed.
    Destroyed,
    /// Its life span ran out.
    LifeSpanExpired,
    /// One of its start hooks failed.
    FailedToStart,
    /// Another level was opened, or its own was restarted.
    LevelTransition,
    /// Its level was streamed out.
    RemovedFromWorld,
    /// Play-in-editor was stopped.
    EndPlayInEditor,
    /// The game quit.
    Quit,
}
