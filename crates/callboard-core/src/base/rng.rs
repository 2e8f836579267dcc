//! Seeded random numbers that are the same on every platform.

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng as _;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A stream of random numbers (PCG). It is data, so a controller may keep one of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rng(Pcg32);

impl Rng {
    /// The stream of this number for a seed. Different streams of one seed are unrelated.
    pub fn new(seed: u64, stream: u64) -> Self {
        // PCG streams that start from one state are correlated, so the stream's number is mixed into the state too.
        Self(Pcg32::new(xxh3_64_with_seed(&stream.to_le_bytes(), seed), stream))
    }

    /// Any `u32`.
    pub fn u32(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// Any `u64`.
    pub fn u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number from 0 up to, but without, `count`; 0 if `count` is.
    pub fn below(&mut self, count: u32) -> u32 {
        ((u128::from(self.u64()) * u128::from(count)) >> 64) as u32
    }

    /// A whole number in the range; its start if it is empty.
    pub fn int(&mut self, range: Range<i32>) -> i32 {
        let count = if range.is_empty() { 0 } else { range.end.abs_diff(range.start) };
        range.start.wrapping_add_unsigned(self.below(count))
    }

    /// A number from 0 up to, but without, 1.
    pub fn unit(&mut self) -> f32 {
        (self.u32() >> 8) as f32 / (1 << 24) as f32
    }

    /// A number between the range's ends.
    pub fn float(&mut self, range: Range<f32>) -> f32 {
        range.start + (range.end - range.start) * self.unit()
    }

    /// True with this probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.unit() < probability
    }

    /// One of the items; `None` if there are none.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len() as u32) as usize)
    }

    /// Puts the items in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u32 + 1) as usize);
        }
    }
}
