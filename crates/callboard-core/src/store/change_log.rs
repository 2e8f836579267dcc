//! The log of writes to the types that systems watch. It is empty at rest, so it is not state.
//!
//! A trigger compares a value with the one from before the write, which no bit can give afterwards. So these types are
//! never lent on a pass's fast path.

use super::column::Column;
use super::table::Frozen;
use crate::base::{Actor, TypeIndex};
use fixedbitset::FixedBitSet;

/// What was found in the log of one type.
#[derive(Default)]
pub(crate) struct Logged {
    /// The nodes that were written to, and perhaps some handles to nothing.
    pub all: Vec<Actor>,
    /// Those whose value is now another, in the order of the log.
    pub changed: Vec<Actor>,
    /// Beside those, copies of their values.
    pub values: Option<Box<dyn Column>>,
}

#[derive(Default)]
pub(super) struct Log {
    /// Each first write since systems last looked. An entry counts if it is the last for its slot, and that is marked.
    pub nodes: Vec<Actor>,
    pub marks: FixedBitSet,
    /// Beside `nodes`, the values from before those writes, if a system compares them.
    pub before: Option<Box<dyn Column>>,
}

impl Log {
    /// One for each kind.
    pub fn all(frozen: &Frozen) -> Vec<Self> {
        let logs = frozen.blanks.iter().zip(0..).map(|(blank, kind)| Self {
            before: frozen.types[TypeIndex(kind)].watchers.comparing.then(|| blank.blank()),
            ..Self::default()
        });
        logs.collect()
    }
}
