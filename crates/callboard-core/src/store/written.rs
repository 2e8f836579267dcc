//! The record of writes: for each column, which rows were lent out for writing. It is not state.
//!
//! Each reader has bits of its own, which it clears when it looks. Snapshots read a bit for each chunk of rows. A cache
//! that watches the column's type, and the classes of a machine, read a bit for each row.
//!
//! ```text
//!   table 3, Transform    snapshots  0 1 0 0             unread by cache 0
//!                         cache 0    0000 0110 0000 ..   table 3, column 0, word 1
//!                         cache 1    0000 0110 1000 ..
//! ```
//!
//! Table 0 has no rows, and its one entry here is for the nodes themselves, by slot. It is marked when a node changes in
//! any other way that a cache may care about.

use super::bits::words_of;
use super::table::Frozen;
use crate::base::{Stamps, TypeIndex, chunk_shift};
use std::ops::Range;

/// Whether a write may have put a machine in another state, unknown to its classes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    Kept,
    Unknown,
}

/// The writes to one column.
pub(super) struct ColumnWrites {
    kind: TypeIndex,
    pub stamps: Stamps,
    /// See [`chunk_shift`].
    shift: u32,
    /// What stands for this column among a pass's [`Loans`](super::loans::Loans).
    pub loan: u8,
    /// Each reader's number and bits: the caches, and then the classes if there are any.
    readers: Vec<(usize, Vec<u64>)>,
    caches: usize,
    /// For each word of the readers' bits, the last tick in which it was written, or a later one.
    ticks: Vec<u64>,
}

impl ColumnWrites {
    #[inline]
    pub fn mark_for_snapshots(&mut self, rows: Range<usize>) {
        self.stamps.mark_all(rows, self.shift);
    }

    /// Whether anything but snapshots reads them.
    #[inline]
    pub fn has_readers(&self) -> bool {
        !self.readers.is_empty()
    }
}

/// Up to 64 rows of a column that were written to. Some may no longer be there.
#[derive(Clone, Copy)]
pub(crate) struct WrittenRows {
    pub kind: TypeIndex,
    pub(super) column: u16,
    pub table: u32,
    /// The row of the lowest bit, divided by 64.
    pub word: u32,
    pub bits: u64,
}

#[derive(Default)]
pub(super) struct Writes {
    /// By table and column.
    pub tables: Vec<Vec<ColumnWrites>>,
    /// By reader, the words in which it has any bit. The caches come first, and then the classes of each kind.
    unread: Vec<Vec<WrittenRows>>,
    caches: usize,
    /// The items that table 0's entry is about, which lets it be saved as a column is.
    pub slots: Vec<()>,
    /// Whether any classes have been given something to read since any last did.
    pub unclassified: bool,
    tick: u64,
}

impl Writes {
    /// Makes an entry for each table that has none yet.
    pub fn make_tables(&mut self, frozen: &Frozen) {
        self.caches = frozen.types[TypeIndex::NONE].watchers.caches.count_ones() as usize;
        self.unread.resize_with(self.caches + frozen.blanks.len(), Vec::new);
        for table in &frozen.tables[self.tables.len()..] {
            let nodes = self.tables.is_empty().then_some(TypeIndex::NONE);
            let kinds = table.columns.iter().map(|(kind, _)| *kind).chain(nodes);
            let entry = |kind: TypeIndex| {
                let watchers = frozen.types[kind].watchers;
                let caches = (0..self.caches).filter(|cache| watchers.caches >> cache & 1 != 0);
                let readers = caches.chain(watchers.classes.then_some(self.classes_of(kind)));
                ColumnWrites {
                    kind,
                    stamps: Stamps::default(),
                    shift: chunk_shift(frozen.elements[kind.index()].size),
                    loan: frozen.loan_bit(table, kind),
                    readers: readers.map(|reader| (reader, Vec::new())).collect(),
                    caches: watchers.caches.count_ones() as usize,
                    ticks: Vec::new(),
                }
            };
            self.tables.push(kinds.map(entry).collect());
        }
    }

    /// The reader that the classes of a kind are.
    pub fn classes_of(&self, kind: TypeIndex) -> usize {
        self.caches + kind.index()
    }

    #[inline(always)]
    pub fn mark(&mut self, table: usize, column: usize, row: usize, class: Class) {
        let writes = &mut self.tables[table][column];
        writes.stamps.mark(row >> writes.shift);
        if writes.has_readers() {
            self.tell_of_row(table, column, row, class);
        }
    }

    /// [`mark`](Self::mark) for rows that have been given to other nodes.
    pub fn mark_each(&mut self, table: usize, column: usize, rows: &[u32]) {
        let writes = &mut self.tables[table][column];
        for &row in rows {
            writes.stamps.mark(row as usize >> writes.shift);
        }
        for &row in if writes.has_readers() { rows } else { &[] } {
            self.tell_of_row(table, column, row as usize, Class::Unknown);
        }
    }

    #[inline(never)]
    fn tell_of_row(&mut self, table: usize, column: usize, row: usize, class: Class) {
        self.tell_readers(table, column, row / 64, 1 << (row % 64), class);
    }

    #[inline(always)]
    pub fn mark_node(&mut self, slot: u32) {
        if self.caches != 0 {
            self.mark_slot(slot as usize);
        }
    }

    #[inline(never)]
    fn mark_slot(&mut self, slot: usize) {
        if slot >= self.slots.len() {
            self.tables[0][0].mark_for_snapshots(self.slots.len()..slot);
            self.slots.resize(slot + 1, ());
        }
        self.tables[0][0].stamps.mark(slot >> chunk_shift(0));
        self.tell_readers(0, 0, slot / 64, 1 << (slot % 64), Class::Kept);
    }

    pub fn mark_rows(&mut self, table: usize, column: usize, rows: Range<usize>, class: Class) {
        let writes = &mut self.tables[table][column];
        writes.mark_for_snapshots(rows.clone());
        if writes.caches != 0 || writes.has_readers() && class == Class::Unknown {
            self.tell_of_rows(table, column, rows, class);
        }
    }

    /// Marks every column of some rows, which have been added, taken away or given to other nodes.
    pub fn mark_table(&mut self, table: usize, rows: Range<usize>) {
        for column in 0..self.tables[table].len() {
            self.mark_rows(table, column, rows.clone(), Class::Unknown);
        }
    }

    /// Tells a column's readers, and not its snapshots, of some rows.
    pub fn tell_of_rows(&mut self, table: usize, column: usize, rows: Range<usize>, class: Class) {
        if self.tables[table][column].has_readers() {
            for (word, bits) in words_of(rows) {
                self.tell_readers(table, column, word, bits, class);
            }
        }
    }

    #[inline(always)]
    pub fn tell_readers(&mut self, table: usize, column: usize, word: usize, bits: u64, class: Class) {
        let ColumnWrites { kind, readers, caches, ticks, .. } = &mut self.tables[table][column];
        if ticks.len() <= word {
            ticks.resize(word + 1, 0);
            for (_, words) in &mut *readers {
                words.resize(word + 1, 0);
            }
        }
        ticks[word] = self.tick;
        let count = if class == Class::Kept { *caches } else { readers.len() };
        self.unclassified |= count > *caches;
        for (reader, words) in &mut readers[..count] {
            if words[word] == 0 && bits != 0 {
                let (table, column, word) = (table as u32, column as u16, word as u32);
                self.unread[*reader].push(WrittenRows { kind: *kind, table, column, word, bits: 0 });
            }
            words[word] |= bits;
        }
    }

    /// Adds to `found` all that a reader has not yet been given.
    #[inline]
    pub fn take(&mut self, reader: usize, found: &mut Vec<WrittenRows>) {
        for rows in self.unread[reader].drain(..) {
            let readers = &mut self.tables[rows.table as usize][rows.column as usize].readers;
            if let Some((_, words)) = readers.iter_mut().find(|(other, _)| *other == reader) {
                found.push(WrittenRows { bits: std::mem::take(&mut words[rows.word as usize]), ..rows });
            }
        }
    }

    /// Drops the entries of the tables from this one on.
    pub fn truncate(&mut self, tables: usize) {
        self.tables.truncate(tables);
        for unread in &mut self.unread {
            unread.retain(|rows| (rows.table as usize) < tables);
        }
    }

    /// Says that the world has gone from one tick to another, by a step or by a restore that is about to copy.
    ///
    /// A cache may keep state up to date, and do that only once in a tick. So after a restore it is told again of what
    /// was written in the restored tick or since, which that state may not have caught up with.
    #[inline]
    pub fn set_tick(&mut self, [from, to]: [u64; 2], restoring: bool) {
        // A store that was loaded has had its rows written at a tick that it did not know.
        if std::mem::replace(&mut self.tick, to) != from {
            self.tables.iter_mut().flatten().for_each(|writes| writes.ticks.fill(from));
        }
        if restoring {
            self.tell_again();
        }
    }

    fn tell_again(&mut self) {
        for table in 0..self.tables.len() {
            for column in 0..self.tables[table].len() {
                let mut word = 0;
                while let Some(ahead) = self.tables[table][column].ticks[word..].iter().position(|&at| at >= self.tick)
                {
                    self.tell_readers(table, column, word + ahead, u64::MAX, Class::Kept);
                    word += ahead + 1;
                }
            }
        }
    }
}
