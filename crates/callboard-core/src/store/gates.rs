//! Which rows a pass leaves out, as bit sets, so that a run of open rows costs nothing per row.

use crate::base::{Kind, reusing_clone};
use std::ops::BitOr;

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
    has_fresh: bool,
    /// For the columns that have any, the rows that are shut for that controller alone. Missing words are zero.
    shut: Vec<Shut>,
}

struct Shut {
    kind: Kind,
    rows: Vec<u64>,
}

reusing_clone!(Planes { any, each, has_fresh, shut });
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
    #[inline]
    fn closed(&self, word: usize, gates: Gates) -> u64 {
        if self.any[word] == 0 {
            return 0;
        }
        let chosen = |plane: usize| 0_u64.wrapping_sub(u64::from(gates.0 >> plane & 1));
        self.each[word].iter().enumerate().fold(0, |closed, (plane, bits)| closed | bits & chosen(plane))
    }

    #[inline]
    pub fn get(&self, row: usize) -> Gates {
        if self.any[row / 64] >> (row % 64) & 1 == 0 {
            return Gates::OPEN;
        }
        let bit = |(plane, bits): (usize, &u64)| ((bits >> (row % 64) & 1) as u8) << plane;
        Gates(self.each[row / 64].iter().enumerate().map(bit).sum())
    }

    /// `row` may be one past the last.
    #[inline]
    pub fn set(&mut self, row: usize, gates: Gates) {
        let (word, bit) = (row / 64, row % 64);
        if word == self.any.len() {
            self.any.push(0);
            self.each.push([0; PLANES]);
        }
        let put = |bits: &mut u64, on: bool| *bits = *bits & !(1 << bit) | u64::from(on) << bit;
        put(&mut self.any[word], gates != Gates::OPEN);
        self.each[word].iter_mut().enumerate().for_each(|(plane, bits)| put(bits, gates.0 >> plane & 1 != 0));
        self.has_fresh |= gates.meets(Gates::FRESH);
    }

    pub fn open_fresh(&mut self) {
        if std::mem::take(&mut self.has_fresh) {
            for (any, each) in self.any.iter_mut().zip(&mut self.each).filter(|(any, _)| **any != 0) {
                each[Gates::FRESH.0.ilog2() as usize] = 0;
                *any = each.iter().fold(0, BitOr::bitor);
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

    /// Gives `row` the gates of `last`, and clears those.
    #[inline]
    pub fn swap_remove(&mut self, row: usize, last: usize) {
        self.set(row, self.get(last));
        self.set(last, Gates::OPEN);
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

    #[inline]
    fn next(&self, mut from: usize, end: usize, gates: Gates, kind: Kind, flip: u64) -> usize {
        let shut = self.shut.iter().find(|column| column.kind == kind).map_or(&[][..], |column| &column.rows);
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
