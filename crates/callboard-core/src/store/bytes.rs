//! The store in a save. Rows and slots are rebuilt through these calls, so no bytes can break the invariants.

use super::Store;
use super::column::Column;
use super::table::Slot;
use crate::base::TypeIndex;
use crate::base::wire::{Flaw, Writer};
use std::num::NonZeroU32;

impl Store {
    /// Writes each column of a flushed store as a list, table by table.
    pub fn write_columns(&self, writer: &mut Writer) -> Result<(), Flaw> {
        let mut columns = self.frozen.tables.iter().flat_map(|table| &table.columns);
        columns
            .try_for_each(|(kind, column)| column.write(writer).map_err(|it| it.within(self.frozen.types[*kind].name)))
    }

    /// Gives an empty store its slots. Those that are not `free` are held, until they get a row.
    ///
    /// # Panics
    /// If the store has slots already, or a free slot is not there or is listed twice.
    pub fn load_slots(&mut self, generations: impl Iterator<Item = NonZeroU32>, free: impl Iterator<Item = u32>) {
        assert!(self.frozen.slots.is_empty());
        self.frozen.slots = generations.map(Slot::held).collect::<Vec<_>>().into();
        for slot in free {
            self.claim(slot, 0, self.frozen.free.len());
            self.frozen.free.push(slot);
        }
    }

    /// Adds rows for held slots, with the gate `NOT_PLAYING`. `fill` gets each column with its place in `kinds`, and adds a
    /// value for each row. If it fails, nothing is added.
    ///
    /// # Panics
    /// If a slot is not held, or `fill` gives another number of values.
    pub fn load_rows(
        &mut self,
        kinds: &[TypeIndex],
        slots: impl ExactSizeIterator<Item = u32>,
        mut fill: impl FnMut(usize, &mut dyn Column) -> Result<(), Flaw>,
    ) -> Result<(), Flaw> {
        let slots: Vec<u32> = slots.collect();
        let mut filled = self.frozen.blank_columns(kinds);
        for (nth, (_, column)) in filled.iter_mut().enumerate() {
            fill(nth, &mut **column)?;
            assert_eq!(column.len(), slots.len(), "a column gets a value for each row");
        }

        // Without a removed controller, two saved tables can be one.
        let table = self.mutable.table_for(kinds) as usize;
        self.make_tables();
        let first = self.frozen.tables[table].owners.len();
        for ((_, column), (_, values)) in self.frozen.tables[table].columns.iter_mut().zip(&mut filled) {
            if first == 0 { std::mem::swap(column, values) } else { column.append(&mut **values) }
        }
        self.frozen.tables[table].owners.append(&mut slots.clone());
        self.frozen.refresh_bases(table);
        self.mutable.gates[table].add_rows(first..first + slots.len());
        self.mutable.writes.mark_table(table, first..first + slots.len());
        slots.iter().zip(first..).for_each(|(&slot, row)| self.claim(slot, table as u32, row));
        Ok(())
    }

    fn claim(&mut self, slot: u32, table: u32, row: usize) {
        self.mutable.writes.mark_node(slot);
        let slot = &mut self.frozen.slots[slot as usize];
        assert!(slot.table == 0 && slot.row == Slot::HELD, "a slot is used once");
        (slot.table, slot.row) = (table, row as u32);
    }

    pub fn slot_count(&self) -> usize {
        self.frozen.slots.len()
    }

    /// The next spawn takes the last of these.
    pub fn free_slots(&self) -> &[u32] {
        &self.frozen.free
    }

    /// Whether a spawn may take this slot.
    pub fn is_free(&self, slot: u32) -> bool {
        self.frozen.slots.get(slot as usize).is_some_and(|slot| slot.table == 0 && slot.row != Slot::HELD)
    }
}
