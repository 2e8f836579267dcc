//! Which rows a pass leaves out, as bit sets, so that a run of open rows costs nothing per row.

use super::classes::Classes;
use crate::base::{Kind, Stamps, copy_range, reusing_clone};
use std::ops::{BitOr, Range};

/// A set of reasons not to treat a row in the plain way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Gates(u8);

const PLANES: usize = 6;

impl Gates {
    pub const OPEN: Self = Self(0);
    /// Starting or ending.
    pub const OFF: Self = Self(1);
    /// Began play since the top of this tick.
    pub const FRESH: Self = Self(2);
    pub const CULLED: Self = Self(4);
    pub const PROXY: Self = Self(8);
    /// Has a time scale of its own, or runs while the game is paused.
    pub const OWN_TIME: Self = Self(16);
    /// Some of its controllers tick on an interval.
    pub const PACED: Self = Self(32);

    #[must_use]
    pub const fn with(self, more: Self) -> Self {
        Self(self.0 | more.0)
    }

    #[must_use]
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::OPEN }
    }

    pub fn only(self, these: Self) -> Self {
        Self(self.0 & these.0)
    }

    /// The plane of a single gate.
    const fn plane(self) -> usize {
        self.0.ilog2() as usize
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Gates {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// One table's gates, 64 rows to a word.
#[derive(Default)]
pub(super) struct Planes {
    /// The rows that have any gate. In most words that is none, and the rest need not be read.
    any: Vec<u64>,
    each: Vec<[u64; PLANES]>,
    /// The first word that may have a fresh row.
    first_fresh: Option<usize>,
    /// For the columns that have any, the rows that are shut for that controller alone. Missing words are zero.
    shut: Vec<Shut>,
    /// Marked for each row whose gates, owner or controllers may have been written to.
    pub written: Stamps<64>,
    pub classes: Classes,
}

/// What a pass does next: it calls the rows in `start..end`, or else those that `picks` has in the word of `start`.
pub(super) struct Stretch {
    pub start: usize,
    pub end: usize,
    pub picks: u64,
}

struct Shut {
    kind: Kind,
    rows: Vec<u64>,
}

reusing_clone!(Shut { kind, rows });

impl Shut {
    fn get(&self, row: usize) -> bool {
        self.rows.get(row / 64).is_some_and(|bits| bits >> (row % 64) & 1 != 0)
    }

    fn set(&mut self, row: usize, shut: bool) {
        self.rows.resize(self.rows.len().max(row / 64 + 1), 0);
        self.rows[row / 64] = self.rows[row / 64] & !(1 << (row % 64)) | u64::from(shut) << (row % 64);
    }
}

impl Planes {
    #[inline(always)]
    pub fn closed(&self, word: usize, gates: Gates) -> u64 {
        if self.any[word] == 0 {
            return 0;
        }
        let chosen = |plane: usize| 0_u64.wrapping_sub(u64::from(gates.0 >> plane & 1));
        self.each[word].iter().enumerate().fold(0, |closed, (plane, bits)| closed | bits & chosen(plane))
    }

    /// The rows of a word that have any of `gates` or are shut for `kind`.
    #[inline]
    pub fn closed_for(&self, word: usize, gates: Gates, kind: Kind) -> u64 {
        self.closed(word, gates) | self.shut_rows(kind).get(word).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn is_open(&self, row: usize) -> bool {
        self.any[row / 64] >> (row % 64) & 1 == 0
    }

    #[inline]
    pub fn get(&self, row: usize) -> Gates {
        if self.is_open(row) {
            return Gates::OPEN;
        }
        let bit = |(plane, bits): (usize, &u64)| ((bits >> (row % 64) & 1) as u8) << plane;
        Gates(self.each[row / 64].iter().enumerate().map(bit).sum())
    }

    /// Takes the gates of a table with `len` rows, and lists the rows that the rest of the table has yet to copy.
    pub fn copy_from(&mut self, from: &Self, len: usize, differing: &mut Vec<Range<usize>>) {
        differing.clear();
        let words = from.each.len();
        self.each.truncate(words);
        self.written.adopt(&from.written, words * 64, |rows| {
            copy_range(&mut self.each, &from.each, rows.start / 64..rows.end / 64);
            differing.extend(Some(rows.start..rows.end.min(len)).filter(|rows| !rows.is_empty()));
        });
        self.classes.forget_copied(differing, len);
        self.any.clone_from(&from.any);
        self.shut.clone_from(&from.shut);
        self.first_fresh = from.first_fresh;
    }

    /// Adds rows after the last, with the gate [`Gates::OFF`].
    pub fn add_rows(&mut self, rows: Range<usize>) {
        let words = rows.end.div_ceil(64).max(self.any.len());
        self.any.resize(words, 0);
        self.each.resize(words, [0; PLANES]);
        for word in rows.start / 64..rows.end.div_ceil(64) {
            let below = |row: usize| !u64::MAX.unbounded_shl(row.saturating_sub(word * 64).min(64) as u32);
            let bits = below(rows.end) & !below(rows.start);
            self.any[word] |= bits;
            self.each[word][Gates::OFF.plane()] |= bits;
        }
        self.written.mark_all(rows);
    }

    /// Takes some gates from a row and gives it others, at least one. Only the planes that are named are touched.
    #[inline(always)]
    pub fn turn(&mut self, row: usize, open: Gates, close: Gates) {
        let (word, bit) = (row / 64, 1 << (row % 64));
        self.any[word] |= bit;
        for (plane, bits) in self.each[word].iter_mut().enumerate() {
            if close.0 >> plane & 1 != 0 {
                *bits |= bit;
            } else if open.0 >> plane & 1 != 0 {
                *bits &= !bit;
            }
        }
        if close.meets(Gates::FRESH) {
            self.first_fresh = Some(self.first_fresh.map_or(word, |first| first.min(word)));
        }
        self.written.mark(row);
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, gates: Gates) {
        let (word, others) = (row / 64, !(1 << (row % 64)));
        if self.any[word] & !others != 0 {
            self.any[word] &= others;
            self.each[word].iter_mut().for_each(|bits| *bits &= others);
        }
        if gates != Gates::OPEN {
            self.turn(row, Gates::OPEN, gates);
        }
        self.written.mark(row);
    }

    pub fn open_fresh(&mut self) {
        let Some(first) = self.first_fresh.take() else { return };
        for word in first..self.any.len() {
            if self.any[word] != 0 && std::mem::take(&mut self.each[word][Gates::FRESH.plane()]) != 0 {
                self.any[word] = self.each[word].iter().fold(0, BitOr::bitor);
                self.written.mark(word * 64);
            }
        }
    }

    pub fn set_shut(&mut self, row: usize, kind: Kind, shut: bool) {
        if shut && self.shut.iter().all(|column| column.kind != kind) {
            self.shut.push(Shut { kind, rows: Vec::new() });
        }
        self.shut.iter_mut().filter(|column| column.kind == kind).for_each(|column| column.set(row, shut));
    }

    /// The kinds for which a row is shut.
    pub fn shut_for(&self, row: usize) -> impl Iterator<Item = Kind> {
        self.shut.iter().filter(move |column| column.get(row)).map(|column| column.kind)
    }

    /// For a row that has some. If the two are the same, it ends with none.
    #[inline]
    fn move_gates(&mut self, from: usize, to: usize) {
        let (given, taken) = (1 << (to % 64), 1 << (from % 64));
        let moved = self.each[from / 64].map(|bits| (bits >> (from % 64) & 1) << (to % 64));
        self.any[to / 64] |= given;
        self.each[to / 64].iter_mut().zip(moved).for_each(|(bits, moved)| *bits = *bits & !given | moved);
        self.any[from / 64] &= !taken;
        self.each[from / 64].iter_mut().for_each(|bits| *bits &= !taken);
        if moved[Gates::FRESH.plane()] != 0 {
            self.first_fresh = self.first_fresh.map(|first| first.min(to / 64));
        }
        self.written.mark(to);
    }

    /// Gives `row` the gates of `last`, and clears those.
    #[inline(always)]
    pub fn swap_remove(&mut self, row: usize, last: usize) {
        if self.any[last / 64] >> (last % 64) & 1 == 0 {
            self.set(row, Gates::OPEN);
        } else {
            self.move_gates(last, row);
        }
        self.written.mark(last);
        self.classes.forget_rows([row, last]);
        for column in &mut self.shut {
            column.set(row, column.get(last));
            column.set(last, false);
        }
    }

    /// The first row in `from..end` that has none of `gates` and is not shut for `kind`, or `end`.
    #[inline]
    pub fn next_open(&self, from: usize, end: usize, gates: Gates, kind: Kind) -> usize {
        self.next(from, end, gates, kind, u64::MAX)
    }

    /// The first row in `from..end` that has any of `gates` or is shut for `kind`, or `end`.
    #[inline]
    pub fn next_closed(&self, from: usize, end: usize, gates: Gates, kind: Kind) -> usize {
        self.next(from, end, gates, kind, 0)
    }

    /// The next rows of `rows` for a pass to call, which are marked as written. It looks no further than `reach`.
    #[inline(never)]
    pub fn stretch(&mut self, rows: Range<usize>, reach: usize, [skip, stop]: [Gates; 2], kind: Kind) -> Stretch {
        /// Shorter runs are picked row by row, since the end of each would be a mispredicted branch.
        const SHORT: usize = 16;
        let start = self.next_open(rows.start, rows.end, skip, kind);
        let end = self.next_closed(start, rows.end.min(start + reach), skip | stop, kind);
        if start >= end {
            return Stretch { start, end, picks: 0 };
        }
        self.written.mark_all(start..end);
        let (word, word_end) = (start / 64, rows.end.min((start | 63) + 1));
        if end - start >= SHORT || end >= word_end {
            return Stretch { start, end, picks: 0 };
        }
        let within = u64::MAX << (start % 64) & u64::MAX >> (63 - (word_end - 1) % 64);
        let open = within & !(self.closed(word, skip) | self.shut_rows(kind).get(word).copied().unwrap_or(0));
        let before_stop = !u64::MAX.unbounded_shl((open & self.closed(word, stop)).trailing_zeros());
        Stretch { start, end, picks: open & before_stop }
    }

    #[inline]
    pub fn shut_rows(&self, kind: Kind) -> &[u64] {
        self.shut.iter().find(|column| column.kind == kind).map_or(&[], |column| &column.rows)
    }

    #[inline]
    fn next(&self, mut from: usize, end: usize, gates: Gates, kind: Kind, flip: u64) -> usize {
        let shut = self.shut_rows(kind);
        while from < end {
            if flip == 0 && shut.is_empty() && self.any[from / 64] == 0 {
                let open = self.any[from / 64..end.div_ceil(64)].iter().take_while(|&&any| any == 0).count();
                from = (from / 64 + open) * 64;
                continue;
            }
            let closed = self.closed(from / 64, gates) | shut.get(from / 64).copied().unwrap_or(0);
            match (closed ^ flip) >> (from % 64) {
                0 => from = (from | 63) + 1,
                bits => return end.min(from + bits.trailing_zeros() as usize),
            }
        }
        end
    }
}
