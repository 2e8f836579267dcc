//! Which rows a pass calls next. This is kept out of the loop, which is compiled again for each hook.

use super::Mutable;
use super::bits::below;
use super::gates::Walk;
use super::loans::WORDS;
use super::table::Frozen;
use super::written::Class;
use crate::base::{Actor, TypeIndex};
use std::ops::Range;

/// What is told of each row of a pass, such as the trace.
pub(crate) enum Observer<'a, X: ?Sized> {
    None,
    Before(&'a dyn Fn(&mut X, Actor)),
    /// It is not told of a row whose hook fails.
    After(&'a dyn Fn(&mut X, Actor)),
}

/// The rows `first..end`, and then those that `picks` has in the word of `first`.
pub(super) struct Next {
    pub first: usize,
    pub end: usize,
    pub picks: u64,
}

pub(super) struct Stretches<'a, X: ?Sized> {
    /// What lies past the rows that have been found.
    rest: Walk,
    scattered: bool,
    /// How many words to look ahead. It starts short, or hooks that each change a gate would take quadratic time.
    reach: usize,
    /// The rows that have been found and not handed out are the bits of `words[picked]`.
    words: [u64; WORDS],
    picked: Range<usize>,
    /// The row of the lowest bit of `words`.
    base: usize,
    running: TypeIndex,
    observer: Observer<'a, X>,
    /// The node that the observer has yet to be told of, after its call.
    last: Option<Actor>,
}

impl<'a, X: ?Sized> Stretches<'a, X> {
    #[inline]
    pub fn new(rest: Walk, scattered: bool, running: TypeIndex, observer: Observer<'a, X>) -> Self {
        Self { rest, scattered, reach: 1, words: [0; WORDS], picked: 0..0, base: 0, running, observer, last: None }
    }

    /// `None` at the end of the walk or at a row to stop at, where it leaves `row`.
    ///
    /// A test for an observer or for the log of changes would keep a hook's loop from being vectorised. So when there is
    /// either, the same rows are handed out one at a time.
    #[inline(never)]
    pub fn next(&mut self, frozen: &Frozen, mutable: &mut Mutable, row: &mut usize, extra: &mut X) -> Option<Next> {
        self.tell_of_last(extra);
        let logged = frozen.types[self.running].watchers.systems;
        let singly = logged || !matches!(self.observer, Observer::None);
        let nth = loop {
            match self.picked.clone().find(|&nth| self.words[nth] != 0) {
                Some(nth) => break nth,
                None if self.find(frozen, mutable) => {}
                None => {
                    *row = self.rest.row;
                    return None;
                }
            }
        };
        let next = self.take(nth, singly);
        if singly {
            let table = self.rest.table as usize;
            let node = frozen.handle(frozen.tables[table].owners[next.first]);
            // The log may clone the value, and a panic in that is this row's.
            *row = next.end;
            if logged {
                mutable.log_row(frozen, table, next.first, self.running);
            }
            match self.observer {
                Observer::None => {}
                Observer::Before(observe) => observe(extra, node),
                Observer::After(_) => self.last = Some(node),
            }
        }
        Some(next)
    }

    /// Takes the first rows of a word that has some, and any that follow on from them in later words.
    #[inline(always)]
    fn take(&mut self, nth: usize, singly: bool) -> Next {
        /// Fewer neighbours than this are picked row by row, since the end of each run would be a mispredicted branch.
        const SHORT: usize = 16;
        let (rows, lowest) = (self.words[nth], self.words[nth].trailing_zeros() as usize);
        let (first, length) = (self.base + nth * 64 + lowest, (rows >> lowest).trailing_ones() as usize);
        self.picked.start = nth;
        if singly || self.scattered || length < SHORT {
            let later = rows & (rows - 1);
            self.words[nth] = if singly { later } else { 0 };
            return Next { first, end: first + 1, picks: later ^ self.words[nth] };
        }
        self.words[nth] &= !below(lowest + length);
        let mut end = first + length;
        if end.is_multiple_of(64) {
            let full = self.words[nth + 1..self.picked.end].iter().take_while(|&&rows| rows == u64::MAX).count();
            (self.picked.start, end) = (nth + 1 + full, end + 64 * full);
        }
        Next { first, end, picks: 0 }
    }

    /// Finds more rows, and marks them as written. It returns false if the walk can go no further.
    #[inline]
    fn find(&mut self, frozen: &Frozen, mutable: &mut Mutable) -> bool {
        let (Mutable { gates, loans, writes, .. }, table) = (mutable, self.rest.table as usize);
        loans.finish(writes);
        self.rest.row = gates[table].next_open(&self.rest);
        if self.rest.row == self.rest.end {
            return false;
        }
        let covered = self.rest.row..gates[table].pick(&self.rest, &mut self.words[..self.reach]);
        self.picked = 0..covered.end.div_ceil(64) - covered.start / 64;
        (self.base, self.rest.row, self.reach) = (covered.start & !63, covered.end, WORDS.min(self.reach * 4));
        if self.running != TypeIndex::NONE {
            writes.mark_rows(table, frozen.column(table, self.running), covered.clone(), Class::Kept);
        }
        (loans.table, loans.base, loans.unentered, loans.rows) = (table, self.base, covered.start, covered);
        !loans.rows.is_empty()
    }

    /// Tells the observer of the row that ran last. A pass that stops early calls this in place of [`next`](Self::next).
    #[inline]
    pub fn tell_of_last(&mut self, extra: &mut X) {
        if let (Observer::After(observe), Some(node)) = (&self.observer, self.last.take()) {
            observe(extra, node);
        }
    }
}
