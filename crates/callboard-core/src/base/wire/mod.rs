//! The binary encoding of saves and replays: a [`Value`](super::Value)'s tree, with each name spelled out once.
//!
//! MessagePack would repeat every field's name, and could tell neither a handle from a number nor a variant from a
//! map, which tools and migrations need. `docs/saves.md` describes the bytes.

mod cursor;
mod read;
mod upgrade;
mod write;

pub(crate) use cursor::{Document, Position};
pub(crate) use read::Reader;
pub(crate) use upgrade::{Amend, Amendment, Upgrade};
pub(crate) use write::Writer;

use super::limits::Limits;
use super::value::{Field, ValueError};
use std::fmt;

/// The byte that begins each value.
pub(crate) mod tag {
    pub const UNIT: u8 = 0;
    pub const FALSE: u8 = 1;
    pub const TRUE: u8 = 2;
    pub const NATURAL: u8 = 3;
    /// Holds the number's complement.
    pub const NEGATIVE: u8 = 4;
    pub const F32: u8 = 5;
    pub const F64: u8 = 6;
    pub const TEXT: u8 = 7;
    pub const BYTES: u8 = 8;
    pub const ACTOR: u8 = 9;
    pub const NONE: u8 = 10;
    pub const SOME: u8 = 11;
    pub const NEWTYPE: u8 = 12;
    pub const LIST: u8 = 13;
    pub const TUPLE: u8 = 14;
    pub const MAP: u8 = 15;
    /// Closes a list, a tuple or a map.
    pub const END: u8 = 16;
    /// Closed by the name 0.
    pub const STRUCT: u8 = 17;
    /// A name, and a unit, newtype, tuple or struct.
    pub const VARIANT: u8 = 18;
    /// A registered type's name, and its value.
    pub const TYPED: u8 = 19;
    /// This and those above it are the numbers from 0 to 127.
    pub const SMALL: u8 = 128;
}

/// Leaves room for the records around a game's own values, and for options, which count as a level here.
const MOST_DEPTH: usize = 2 * Limits::NESTING;
const MOST_NAMES: usize = 1 << 16;
/// What a tool may keep a place for, since a place takes much more memory than a small value does.
pub(crate) const MOST_PLACES: usize = Limits::FILE_BYTES / 16;
const LONGEST_NAME: usize = 255;

/// Why a value could not be written or read, and where. It is one word, since every step returns one.
#[derive(Debug)]
pub(crate) struct Flaw(Box<ValueError>);

impl Flaw {
    #[cold]
    pub fn new(message: impl fmt::Display) -> Self {
        ValueError::new(message).into()
    }

    #[cold]
    pub fn within(self, field: &str) -> Self {
        self.0.within(Field::Named(field.to_owned().into())).into()
    }

    #[cold]
    fn at(self, index: usize) -> Self {
        self.0.within(Field::Index(index)).into()
    }

    #[cold]
    fn too_deep() -> Self {
        Self::new(format_args!("the limit of {MOST_DEPTH} levels of nesting was reached"))
    }
}

impl From<ValueError> for Flaw {
    fn from(error: ValueError) -> Self {
        Self(Box::new(error))
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Flaw {}

impl serde::ser::Error for Flaw {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }
}

impl serde::de::Error for Flaw {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }
    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Self::new(super::unknown("variant", name, known.iter().copied()))
    }
}
