//! A set of states.

use std::ops::Range;

use thin_vec::{ThinVec, thin_vec};

/// One bit for each state of a chart, in document order.
///
/// Up to 64 states need no allocation. `fixedbitset` always allocates, which here would cost an allocation for each
/// actor in each snapshot, and two for each transition to a history.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct StateSet {
    first: u64,
    rest: ThinVec<u64>,
}

impl StateSet {
    pub fn new(states: usize) -> Self {
        Self { first: 0, rest: thin_vec![0; states.saturating_sub(1) / 64] }
    }

    #[inline]
    fn word(&self, index: u32) -> u64 {
        if index == 0 { self.first } else { self.rest[index as usize - 1] }
    }

    #[inline]
    fn word_mut(&mut self, index: u32) -> &mut u64 {
        if index == 0 { &mut self.first } else { &mut self.rest[index as usize - 1] }
    }

    #[inline]
    pub fn contains(&self, state: u32) -> bool {
        self.word(state / 64) >> (state % 64) & 1 == 1
    }

    #[inline]
    pub fn insert(&mut self, state: u32) {
        *self.word_mut(state / 64) |= 1 << (state % 64);
    }

    #[inline]
    pub fn remove(&mut self, state: u32) {
        *self.word_mut(state / 64) &= !(1 << (state % 64));
    }

    pub fn clear(&mut self) {
        self.first = 0;
        self.rest.fill(0);
    }

    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        self.first & other.first != 0 || !self.rest.is_empty() && self.rest_intersects(other)
    }

    #[inline(never)]
    fn rest_intersects(&self, other: &Self) -> bool {
        self.rest.iter().zip(&other.rest).any(|(a, b)| a & b != 0)
    }

    /// The lowest member within `range`.
    #[inline]
    pub fn first_in(&self, range: Range<u32>) -> Option<u32> {
        let mut from = range.start;
        while from < range.end && from / 64 <= self.rest.len() as u32 {
            match self.word(from / 64) >> (from % 64) {
                0 => from = (from | 63) + 1,
                word => return Some(from + word.trailing_zeros()).filter(|found| *found < range.end),
            }
        }
        None
    }

    /// The highest member within `range`, which must not reach past the last word.
    #[inline]
    pub fn last_in(&self, range: Range<u32>) -> Option<u32> {
        let mut end = range.end;
        while end > range.start {
            let last = end - 1;
            match self.word(last / 64) << (63 - last % 64) {
                0 => end = last & !63,
                word => return Some(last - word.leading_zeros()).filter(|found| *found >= range.start),
            }
        }
        None
    }

    /// The highest member.
    #[inline]
    pub fn last(&self) -> Option<u32> {
        if self.rest.is_empty() { self.first.checked_ilog2() } else { self.last_of_many() }
    }

    #[inline(never)]
    fn last_of_many(&self) -> Option<u32> {
        self.last_in(0..(self.rest.len() as u32 + 1) * 64)
    }

    #[inline]
    pub fn within(&self, range: Range<u32>) -> impl Iterator<Item = u32> {
        let end = range.end;
        std::iter::successors(self.first_in(range), move |previous| self.first_in(previous + 1..end))
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.within(0..u32::MAX)
    }
}
