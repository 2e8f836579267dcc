//! Taking many rows away at once. Each is first left as a hole, and then each column closes all its holes in one loop,
//! whose cache misses overlap.

use super::reader::NO_SLOT;
use super::staging::KEPT_CAPACITY;
use super::{Slot, Store, Table};
use crate::base::{Actor, Kind};

/// A controller whose `Drop` panicked, its node, and the message.
pub(crate) type DropPanic = (Actor, Kind, String);

#[derive(Default)]
pub(super) struct Holes {
    /// The tables that have any.
    tables: Vec<u32>,
    /// By table: each hole's row, and the node that it was.
    rows: Vec<Vec<(u32, Actor)>>,
    /// The rows that a column gives up, in turn.
    order: Vec<u32>,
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

impl Store {
    /// Takes away the row of a node that has the gate `OFF`, and holds its slot until [`free`](Self::free). Its
    /// controllers are dropped by [`close_holes`](Self::close_holes), or before any other row moves.
    #[inline(always)]
    pub fn vacate(&mut self, actor: Actor) {
        self.flush();
        let Some(&Slot { table, row, .. }) = self.frozen.slot(actor).filter(|slot| slot.table != 0) else { return };
        self.frozen.slots[actor.slot as usize] = Slot::held(actor.generation);
        self.frozen.tables[table as usize].owners[row as usize] = NO_SLOT;
        let Holes { tables, rows, .. } = &mut self.loose.holes;
        if rows.len() <= table as usize {
            rows.resize_with(table as usize + 1, Vec::new);
        }
        let rows = &mut rows[table as usize];
        if rows.is_empty() {
            tables.push(table);
        }
        rows.push((row, actor));
    }

    /// Drops the controllers of the rows that were vacated.
    #[inline]
    pub fn close_holes(&mut self) {
        while let Some(table) = self.loose.holes.tables.pop() {
            self.close_holes_in(table as usize);
        }
    }

    /// The drops that have panicked since the last call.
    #[inline]
    pub fn take_drop_panics(&mut self) -> Vec<DropPanic> {
        std::mem::take(&mut self.loose.holes.panics)
    }

    fn close_holes_in(&mut self, table: usize) {
        let (Table { owners, columns, .. }, planes) = (&mut self.frozen.tables[table], &mut self.loose.gates[table]);
        let Holes { rows, order, panics, .. } = &mut self.loose.holes;
        let holes = &mut rows[table];
        for &(row, _) in &*holes {
            // A hole is never moved, so each goes from the row in which it was made.
            while owners.pop_if(|owner| *owner == NO_SLOT).is_some() {
                planes.swap_remove(owners.len(), owners.len());
                order.push(owners.len() as u32);
            }
            if (row as usize) < owners.len() {
                owners.swap_remove(row as usize);
                self.frozen.slots[owners[row as usize] as usize].row = row;
                planes.swap_remove(row as usize, owners.len());
                order.push(row);
            }
        }
        let mut sorted = false;
        for (kind, column) in columns {
            column.discard_rows(order, &mut |row, message| {
                if !std::mem::replace(&mut sorted, true) {
                    holes.sort_unstable();
                }
                panics.push((holes[holes.partition_point(|hole| hole.0 < row)].1, *kind, message));
            });
        }
        holes.clear();
        holes.shrink_to(KEPT_CAPACITY);
        order.clear();
        order.shrink_to(KEPT_CAPACITY);
    }
}
