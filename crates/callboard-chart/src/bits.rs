//! A set of states.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

/// One bit for each state of a chart, in document order. Up to 128 states need no allocation.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Bits(SmallVec<[u64; 2]>);

impl Clone for Bits {
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl Bits {
    pub fn new(states: usize) -> Self {
        Self(smallvec![0; states.div_ceil(64)])
    }

    #[inline]
    pub fn contains(&self, state: u32) -> bool {
        self.0[state as usize / 64] >> (state % 64) & 1 == 1
    }

    #[inline]
    pub fn insert(&mut self, state: u32) {
        self.0[state as usize / 64] |= 1 << (state % 64);
    }

    #[inline]
    pub fn remove(&mut self, state: u32) {
        self.0[state as usize / 64] &= !(1 << (state % 64));
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(a, b)| a & b != 0)
    }

    /// The lowest member within `range`.
    #[inline]
    pub fn first_in(&self, range: Range<u32>) -> Option<u32> {
        let mut index = range.start / 64;
        let mut word = self.0.get(index as usize)? & (!0 << (range.start % 64));
        while word == 0 {
            index += 1;
            if index * 64 >= range.end {
                return None;
            }
            word = *self.0.get(index as usize)?;
        }
        Some(index * 64 + word.trailing_zeros()).filter(|found| *found < range.end)
    }

    /// The highest member within `range`.
    #[inline]
    pub fn last_in(&self, range: Range<u32>) -> Option<u32> {
        let last = range.end.checked_sub(1)?;
        let mut index = last / 64;
        let mut word = self.0[index as usize] & (!0 >> (63 - last % 64));
        while word == 0 {
            if index * 64 <= range.start {
                return None;
            }
            index -= 1;
            word = self.0[index as usize];
        }
        Some(index * 64 + 63 - word.leading_zeros()).filter(|found| *found >= range.start)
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
