//! Which rows a pass calls next. This is kept out of the loop, which is compiled again for each hook.

use super::Mutable;
use super::gates::{Stretch, Walk};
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
    /// The rows that have been found and not handed out: a run, or else the bits of `words[picked]`.
    run: Range<usize>,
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
        Self {
            rest,
            scattered,
            reach: 1,
            run: 0..0,
            words: [0; WORDS],
            picked: 0..0,
            base: 0,
            running,
            observer,
            last: None,
        }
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
        let next = loop {
            if !self.run.is_empty() {
                let (first, end) = (self.run.start, if singly { self.run.start + 1 } else { self.run.end });
                self.run.start = end;
                break Next { first, end, picks: 0 };
            }
            if self.picked.is_empty() {
                if !self.find(frozen, mutable) {
                    *row = self.rest.row;
                    return None;
                }
                continue;
            }
            let (nth, rows) = (self.picked.start, self.words[self.picked.start]);
            if rows == 0 {
                self.picked.start += 1;
                continue;
            }
            let (first, later) = (self.base + nth * 64 + rows.trailing_zeros() as usize, rows & (rows - 1));
            self.words[nth] = if singly { later } else { 0 };
            break Next { first, end: first + 1, picks: if singly { 0 } else { later } };
        };
        if singly {
            let (table, slot) = (self.rest.table as usize, frozen.tables[self.rest.table as usize].owners[next.first]);
            let node = Actor { slot, generation: frozen.slots[slot as usize].generation };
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

    /// Finds more rows, and marks them as written. It returns false if the walk can go no further.
    #[inline]
    fn find(&mut self, frozen: &Frozen, mutable: &mut Mutable) -> bool {
        let (Mutable { gates, loans, writes, .. }, table) = (mutable, self.rest.table as usize);
        loans.enter(usize::MAX, writes);
        let (gates, reach) = (&gates[table], self.reach);
        self.reach = (reach * 2).min(WORDS - 1);
        let covered = if self.scattered {
            let covered = gates.pick(&self.rest, &mut self.words[..reach]);
            self.picked = 0..covered.end.div_ceil(64) - covered.start / 64;
            covered
        } else {
            let Stretch { rows, picks } = gates.stretch(&self.rest, reach);

            (self.words[0], self.picked) = (picks, 0..usize::from(picks != 0));
            self.run = if picks == 0 { rows.clone() } else { 0..0 };
            rows.start..if picks == 0 { rows.end } else { (rows.start | 63) + 1 - picks.leading_zeros() as usize }
        };
        (self.base, self.rest.row) = (covered.start & !63, covered.end);
        if self.running != TypeIndex::NONE {
            writes.mark_rows(table, frozen.column(table, self.running), covered.clone(), Class::Kept);
        }
        (loans.table, loans.base, loans.rows) = (table, self.base, covered);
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
