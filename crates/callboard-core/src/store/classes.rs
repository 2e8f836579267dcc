//! A column's rows sorted into classes by their values, as bit sets. A machine's classes are its states.
//!
//! The sets are a cache: no snapshot or save has them, and a row that is new or has moved is merely unknown until the
//! next [`Store::classify`]. No unsafe block relies on them.

use crate::base::TypeIndex;
use std::ops::Range;

/// The sets of each column of one table that has any.
#[derive(Default)]
pub(super) struct Classes(pub Vec<Sets>);

pub(super) struct Sets {
    pub(super) kind: TypeIndex,
    pub(super) classes: usize,
    /// The rows whose class is known.
    pub(super) known: Vec<u64>,
    /// For each word of `known`, one for each class.
    pub(super) bits: Vec<u64>,
}

impl Classes {
    #[inline]
    pub(super) fn get(&self, kind: TypeIndex) -> Option<&Sets> {
        self.0.iter().find(|sets| sets.kind == kind)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, kind: TypeIndex) -> Option<&mut Sets> {
        self.0.iter_mut().find(|sets| sets.kind == kind)
    }

    /// A function that gives the rows of a word which are in one class.
    #[inline(always)]
    pub fn rows_of(&self, kind: TypeIndex, class: usize) -> impl Fn(usize) -> u64 {
        let (bits, stride) = self.get(kind).map_or((&[][..], 0), |sets| (&sets.bits, sets.classes));
        move |word| bits.get(word * stride + class).copied().unwrap_or(0)
    }

    /// Must follow whatever empties a row or gives it to another node.
    #[inline]
    pub fn forget_rows(&mut self, rows: [usize; 2]) {
        for sets in &mut self.0 {
            for row in rows {
                if let Some(known) = sets.known.get_mut(row / 64) {
                    *known &= !(1 << (row % 64));
                }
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
    pub fn change(&mut self, row: usize, kind: TypeIndex, from: usize, to: usize) {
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
    pub(super) fn sort(&mut self, row: usize, class: usize, reached: Option<(usize, usize)>) {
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

    pub(super) fn fill(&mut self, rows: usize, class_of: impl Fn(usize) -> usize) {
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

/// A word's lowest `count` bits, or all of them.
#[inline(always)]
pub(super) fn below(count: usize) -> u64 {
    if count < 64 { (1 << count) - 1 } else { u64::MAX }
}
