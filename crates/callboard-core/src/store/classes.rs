//! A column's rows sorted into classes by their values, as bit sets. A machine's classes are its states.
//!
//! The sets are a cache: no snapshot or save has them, and a row that is new or has moved is merely unknown until the
//! next [`Store::classify`]. No unsafe block relies on them.

use super::gates::below;
use super::{Access, Reader, Store, Walk};
use crate::base::{Actor, Kind};
use std::ops::Range;

/// The sets of each column of one table that has any.
#[derive(Default)]
pub(super) struct Classes(Vec<Sets>);

struct Sets {
    kind: Kind,
    classes: usize,
    /// The rows whose class is known.
    known: Vec<u64>,
    /// For each word of `known`, one for each class.
    bits: Vec<u64>,
}

impl Classes {
    #[inline]
    fn get(&self, kind: Kind) -> Option<&Sets> {
        self.0.iter().find(|sets| sets.kind == kind)
    }

    #[inline]
    fn get_mut(&mut self, kind: Kind) -> Option<&mut Sets> {
        self.0.iter_mut().find(|sets| sets.kind == kind)
    }

    /// A function that gives the rows of a word which are in one class.
    #[inline(always)]
    pub fn rows_of(&self, kind: Kind, class: usize) -> impl Fn(usize) -> u64 {
        let (bits, stride) = self.get(kind).map_or((&[][..], 0), |sets| (&sets.bits, sets.classes));
        move |word| bits.get(word * stride + class).copied().unwrap_or(0)
    }

    /// Must follow whatever empties a row or gives it to another node.
    #[inline]
    pub fn forget_rows(&mut self, rows: [usize; 2]) {
        for sets in &mut self.0 {
            for row in rows {
                sets.known.get_mut(row / 64).into_iter().for_each(|known| *known &= !(1 << (row % 64)));
            }
        }
    }

    /// Must follow a copy, which overwrites some rows and leaves the table with `len`.
    pub fn forget_copied(&mut self, copied: &[Range<usize>], len: usize) {
        for sets in &mut self.0 {
            sets.known.truncate(len / 64);
            for rows in copied {
                sets.known.iter_mut().take(rows.end.div_ceil(64)).skip(rows.start / 64).for_each(|known| *known = 0);
            }
        }
    }

    /// Moves a row to another class, ahead of a write that is not logged.
    #[inline]
    pub fn change(&mut self, row: usize, kind: Kind, from: usize, to: usize) {
        if let Some(bits) = self.get_mut(kind).and_then(|sets| sets.word_mut(row / 64)) {
            bits[from] &= !(1 << (row % 64));
            bits[to] |= 1 << (row % 64);
        }
    }
}

impl Sets {
    #[inline]
    fn word_mut(&mut self, word: usize) -> Option<&mut [u64]> {
        self.bits.get_mut(word * self.classes..(word + 1) * self.classes)
    }

    /// See [`Store::reclassify`]. `reached` is a class and a row.
    fn sort(&mut self, row: usize, class: usize, reached: Option<(usize, usize)>) {
        let (bit, last) = (1 << (row % 64), self.classes - 1);
        let Some(bits) = self.word_mut(row / 64) else { return };
        let old = bits.iter().position(|bits| bits & bit != 0);
        // Between walks a row can be in two classes, if its value was overwritten and then changed state.
        bits.iter_mut().for_each(|bits| *bits &= !bit);
        let Some((old, reached)) = old.filter(|old| *old != class).zip(reached) else { return bits[class] |= bit };
        if (old, row) >= reached {
            bits[last] |= bit;
        }
        self.known[row / 64] &= !bit;
    }

    fn fill(&mut self, rows: usize, class_of: impl Fn(usize) -> usize) {
        self.known.resize(rows.div_ceil(64), 0);
        self.bits.resize(self.known.len() * self.classes, 0);
        for (word, known) in self.known.iter_mut().enumerate().filter(|(_, known)| **known != u64::MAX) {
            let bits = &mut self.bits[word * self.classes..][..self.classes];
            bits.iter_mut().for_each(|bits| *bits &= *known);
            let mut unknown = below(rows - word * 64) & !*known;
            *known |= unknown;
            while unknown != 0 {
                let bit = unknown.trailing_zeros() as usize;
                bits[class_of(word * 64 + bit)] |= 1 << bit;
                unknown &= unknown - 1;
            }
        }
    }
}

impl Store {
    /// Brings the sets of a kind up to date. `class_of` is asked about each row that is unknown or was written to.
    pub fn classify(&mut self, kind: Kind, classes: usize, class_of: &dyn Fn(Reader, Actor) -> usize) {
        self.reclassify(kind, None, class_of);
        let mut nth = 0;
        while let Some(table) = self.reader().table_with(kind, nth) {
            nth += 1;
            let Some(planes) = self.loose.gates.get_mut(table as usize) else { continue };
            let (Classes(mut all), reader) = (std::mem::take(&mut planes.classes), self.reader());
            let at = all.iter().position(|sets| sets.kind == kind).unwrap_or_else(|| {
                all.push(Sets { kind, classes, known: Vec::new(), bits: Vec::new() });
                all.len() - 1
            });
            all[at].fill(reader.rows(table), |row| class_of(reader, reader.owner(table, row)));
            self.loose.gates[table as usize].classes = Classes(all);
        }
    }

    /// Like [`classify`](Self::classify), for only the rows that were written to.
    ///
    /// `under_way` is a walk through a table's classes in turn, and the class that it has reached. That walk must come
    /// to each row once. So a row of its table that changes class is left in none if the walk has passed it, and is
    /// otherwise put in the last. The next `classify` puts both right.
    pub fn reclassify(
        &mut self,
        kind: Kind,
        under_way: Option<(&Walk, usize)>,
        class_of: &dyn Fn(Reader, Actor) -> usize,
    ) {
        let mut written = self.loose.writes.take_for_classes(kind);
        for logged in written.members() {
            // The log outlasts a restore, after which the slot may have another node.
            let node = self.reader().handle(logged.slot);
            let slot = self.frozen.slot(node).filter(|slot| slot.table != 0);
            let Some((table, row)) = slot.map(|slot| (slot.table as usize, slot.row as usize)) else { continue };
            let known = self.loose.gates[table].classes.get(kind).and_then(|sets| sets.known.get(row / 64));
            if known.is_some_and(|known| known >> (row % 64) & 1 != 0) {
                let class = class_of(self.reader(), node);
                let reached = under_way.filter(|(walk, _)| walk.table as usize == table);
                if let Some(sets) = self.loose.gates[table].classes.get_mut(kind) {
                    sets.sort(row, class, reached.map(|(walk, class)| (class, walk.row)));
                }
            }
        }
        written.clear();
        self.loose.writes.give_back_for_classes(kind, written);
    }
}

impl Access<'_> {
    /// Moves a node's controller to another class, ahead of a write that is not logged.
    #[inline(always)]
    pub fn change_class(&mut self, node: Actor, kind: Kind, from: usize, to: usize) {
        if let Some(slot) = self.frozen.slot(node).filter(|slot| slot.table != 0) {
            self.loose.gates[slot.table as usize].classes.change(slot.row as usize, kind, from, to);
        }
    }

    /// Ends the running pass after this row, if a write may have put a value in another class than the sets say.
    #[inline(always)]
    pub fn stop_if_unclassified(&mut self) {
        *self.stirred |= self.reader().has_unclassified_writes();
    }
}
