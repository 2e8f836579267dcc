//! Reading the record of writes for a cache.

use super::Store;
use super::access::Access;
use super::bits::{below, ones};
use super::reader::Reader;
use super::table::NO_SLOT;
use super::written::{Class, WrittenRows};
use crate::base::{Actor, TypeIndex};
use std::any::TypeId;

impl Store {
    /// See [`Access::notify_caches`].
    #[inline(always)]
    pub fn notify_caches(&mut self, node: Actor) {
        self.mutable.writes.mark_node(node.slot);
    }

    /// See `Writes::set_tick`.
    #[inline]
    pub fn set_tick(&mut self, ticks: [u64; 2], restoring: bool) {
        self.mutable.writes.set_tick(ticks, restoring);
    }

    /// [`Access::take_written`], between hooks.
    pub fn take_written(&mut self, cache: usize, found: &mut Vec<WrittenRows>) {
        self.mutable.writes.take(cache, found);
    }
}

impl Access<'_> {
    /// Tells the caches that a node appeared, began play, ended or moved in the hierarchy; gained, lost or switched a
    /// controller; or runs at another pace.
    #[inline(always)]
    pub fn notify_caches(&mut self, node: Actor) {
        self.mutable.writes.mark_node(node.slot);
    }

    /// Adds to `found` all that a cache has not yet been given.
    #[inline]
    pub fn take_written(&mut self, cache: usize, found: &mut Vec<WrittenRows>) {
        let ((_, running), frozen) = (self.reader().outermost(), self.frozen);
        let (loans, writes) = (&mut self.mutable.loans, &mut self.mutable.writes);
        if self.in_pass {
            // The loop will store this row's byte again, if the rest of the call borrows anything.
            let borrowed = std::mem::take(&mut self.call.loans);
            (loans.bytes[self.row - loans.base], loans.borrowed) = (borrowed, loans.borrowed | borrowed);
            loans.tell_readers(self.row + 1, writes);
            loans.unentered = self.row;
        }
        writes.take(cache, found);
        // The controller whose hook is running may yet write to itself. A pass has also marked the rows ahead of it, and
        // must mark them again.
        if running != TypeIndex::NONE && frozen.types[running].watchers.caches != 0 {
            writes.mark(self.table, frozen.column(self.table, running), self.row, Class::Kept);
            self.call.stops_pass = true;
        }
    }
}

impl<'a> Reader<'a> {
    /// The nodes in some slots of table 0.
    #[inline]
    pub fn changed_nodes(self, rows: WrittenRows) -> impl Iterator<Item = Actor> + use<'a> {
        ones(rows.bits).map(move |bit| self.handle(rows.word * 64 + bit as u32))
    }

    #[inline(always)]
    pub fn table_has<T: 'static>(self, table: u32) -> bool {
        !self.frozen.base(table as usize, self.frozen.types.column_of(TypeId::of::<T>())).is_null()
    }

    /// The slots and values of some rows, if they are of a column of `T`. It leaves out those that are running.
    #[inline(always)]
    pub fn written<T: 'static>(self, rows: WrittenRows) -> impl Iterator<Item = (u32, &'a T)> + use<'a, T> {
        let (table, first) = (&self.frozen.tables[rows.table as usize], rows.word as usize * 64);
        let kind = self.frozen.types.column_of(TypeId::of::<T>());
        let fits = table.columns.get(rows.column as usize).is_some_and(|(held, _)| *held == kind);
        let owners = table.owners.get(first..).filter(|_| fits && !self.is_shared_out(kind)).unwrap_or_default();
        let mut bits = rows.bits & below(owners.len());
        for &(slot, _) in self.mutable.callers.iter().chain([&self.running]).filter(|(_, running)| *running == kind) {
            if let Some(bit) = owners.iter().take(64).position(|&owner| owner == slot) {
                bits &= !(1 << bit);
            }
        }
        let values = self.frozen.base(rows.table as usize, kind).cast::<T>().wrapping_add(first);
        // SAFETY: the column holds `T` (4) and has the row (1), which is not running. Any other write needs
        // `&mut Mutable`, which this reader's borrow rules out.
        let row = move |bit: usize| unsafe { (*owners.get_unchecked(bit), &*values.add(bit)) };
        ones(bits).map(row).filter(|(slot, _)| *slot != NO_SLOT)
    }
}
