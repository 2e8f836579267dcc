//! Keeping the classes of rows up to date.

use super::Store;
use super::access::Access;
use super::classes::{Classes, Sets};
use super::gates::Walk;
use super::reader::Reader;
use crate::base::{Actor, TypeIndex};

impl Store {
    /// Moves the row that a walk is at to another class.
    pub fn change_class(&mut self, walk: &Walk, from: usize, to: usize) {
        self.mutable.gates[walk.table as usize].classes.change(walk.row, walk.kind, from, to);
    }

    /// Brings the sets of a kind up to date. `class_of` is asked about each row that is unknown or was written to.
    pub fn classify(&mut self, kind: TypeIndex, classes: usize, class_of: &dyn Fn(Reader, Actor) -> usize) {
        self.reclassify(kind, None, class_of);
        let mut nth = 0;
        while let Some(table) = self.reader().table_with(kind, nth) {
            nth += 1;
            let Some(planes) = self.mutable.gates.get_mut(table as usize) else { continue };
            let (Classes(mut all), reader) = (std::mem::take(&mut planes.classes), self.reader());
            let at = all.iter().position(|sets| sets.kind == kind).unwrap_or_else(|| {
                all.push(Sets { kind, classes, known: Vec::new(), bits: Vec::new() });
                all.len() - 1
            });
            all[at].fill(reader.rows(table), |row| class_of(reader, reader.owner(table, row)));
            self.mutable.gates[table as usize].classes = Classes(all);
        }
    }

    /// Like [`classify`](Self::classify), for only the rows that were written to.
    ///
    /// `under_way` is a walk through a table's classes in turn, and the class that it has reached. That walk must come
    /// to each row once. So a row of its table that changes class is left in none if the walk has passed it, and is
    /// otherwise put in the last. The next `classify` puts both right.
    pub fn reclassify(
        &mut self,
        kind: TypeIndex,
        under_way: Option<(&Walk, usize)>,
        class_of: &dyn Fn(Reader, Actor) -> usize,
    ) {
        let mut written = self.mutable.writes.take_for_classes(kind);
        for logged in written.members() {
            // The log outlasts a restore, after which the slot may have another node.
            let node = self.reader().handle(logged.slot);
            let slot = self.frozen.slot(node).filter(|slot| slot.table != 0);
            let Some((table, row)) = slot.map(|slot| (slot.table as usize, slot.row as usize)) else { continue };
            let known = self.mutable.gates[table].classes.get(kind).and_then(|sets| sets.known.get(row / 64));
            if known.is_some_and(|known| known >> (row % 64) & 1 != 0) {
                let class = class_of(self.reader(), node);
                let reached = under_way.filter(|(walk, _)| walk.table as usize == table);
                if let Some(sets) = self.mutable.gates[table].classes.get_mut(kind) {
                    sets.sort(row, class, reached.map(|(walk, class)| (class, walk.row)));
                }
            }
        }
        written.clear();
        self.mutable.writes.give_back_for_classes(kind, written);
    }
}

impl Access<'_> {
    /// Moves the running controller to another class, ahead of a write that is not logged.
    #[inline(always)]
    pub fn change_class(&mut self, from: usize, to: usize) {
        self.mutable.gates[self.table].classes.change(self.row, self.running, from, to);
    }

    /// Ends the running pass after this row, if a write may have put a value in another class than the sets say.
    #[inline(always)]
    pub fn stop_if_unclassified(&mut self) {
        *self.gates_changed |= self.reader().has_unclassified_writes();
    }
}
