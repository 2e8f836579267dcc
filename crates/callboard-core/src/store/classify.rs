//! Keeping the classes of rows up to date.

use super::Store;
use super::access::Access;
use super::bits::{below, ones};
use super::gates::Walk;
use super::reader::Reader;
use super::written::Class;
use crate::base::{Actor, TypeIndex};

impl Store {
    /// Moves the row that a walk is at to another class.
    pub fn change_class(&mut self, walk: &Walk, from: usize, to: usize) {
        self.mutable.gates[walk.table as usize].classes.change(walk.row, walk.kind, from, to);
    }

    /// Brings the sets of a kind up to date. `class_of` is asked about each row that was written to.
    ///
    /// `under_way` is a walk through a table's classes in turn, and the class that it has reached. For its sake some rows
    /// may be misplaced, so [`finish_walks`](Self::finish_walks) must follow before any row moves.
    pub fn classify(
        &mut self,
        (kind, classes): (TypeIndex, usize),
        under_way: Option<(&Walk, usize)>,
        class_of: &dyn Fn(Reader, Actor) -> usize,
    ) {
        let (mut written, writes) = (std::mem::take(&mut self.mutable.unsorted), &mut self.mutable.writes);
        writes.take(writes.classes_of(kind), &mut written);
        writes.unclassified = false;
        for rows in written.drain(..) {
            let (table, first) = (rows.table as usize, rows.word as usize * 64);
            let reached = under_way.filter(|(walk, _)| walk.table == rows.table).map(|(walk, class)| (class, walk.row));
            for row in
                ones(rows.bits & below(self.reader().rows(rows.table).saturating_sub(first))).map(|bit| first + bit)
            {
                let class = class_of(self.reader(), self.reader().owner(rows.table, row));
                if !self.mutable.gates[table].classes.sets(kind, classes).sort(row, class, reached) {
                    self.mutable.misplaced.push([table, rows.column as usize, row]);
                }
            }
        }
        self.mutable.unsorted = written;
    }

    /// Has the next [`classify`](Self::classify) put right the rows that were misplaced.
    pub fn finish_walks(&mut self) {
        for [table, column, row] in self.mutable.misplaced.drain(..) {
            self.mutable.writes.mark(table, column, row, Class::Unknown);
        }
    }
}

impl Reader<'_> {
    /// Whether a value may be in another class than the sets say.
    #[inline(always)]
    pub fn has_unclassified_writes(self) -> bool {
        self.mutable.writes.unclassified
    }
}

impl Access<'_> {
    /// Moves the running controller to another class.
    #[inline(always)]
    pub fn change_class(&mut self, from: usize, to: usize) {
        self.mutable.gates[self.table].classes.change(self.row, self.running, from, to);
    }

    /// Ends the running pass after this row, if a write may have put a value in another class than the sets say.
    #[inline(always)]
    pub fn stop_if_unclassified(&mut self) {
        self.call.stops_pass |= self.reader().has_unclassified_writes();
    }
}
