//! Taking many rows away at once. Each is first left as a hole, and then each column closes all its holes in one loop,
//! whose cache misses overlap.

use crate::base::{Actor, TypeIndex};

/// A controller whose `Drop` panicked, its node, and the message.
pub(crate) type DropPanic = (Actor, TypeIndex, String);

#[derive(Default)]
pub(super) struct Holes {
    /// The tables that have any.
    pub(super) tables: Vec<u32>,
    /// By table: each hole's row, and the node that it was.
    pub(super) rows: Vec<Vec<(u32, Actor)>>,
    /// The rows that a column gives up, in turn.
    pub(super) order: Vec<u32>,
    pub panics: Vec<DropPanic>,
}

impl Holes {
    pub fn is_empty(&self) -> bool {
        self.tables.is_empty()
    }

    pub fn clear(&mut self) {
        self.tables.drain(..).for_each(|table| self.rows[table as usize].clear());
    }
}
