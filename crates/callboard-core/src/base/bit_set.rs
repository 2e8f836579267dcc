//! A set of small numbers that is quick to list even when it is nearly empty.

use super::data::reusing_clone;
use std::iter;

/// A bit for each number, and above those a bit for each word that is not zero. Listing the set skips 4,096 absent
/// numbers at a time.
#[derive(Default)]
pub(crate) struct BitSet {
    words: Vec<u64>,
    occupied: Vec<u64>,
    len: usize,
}

reusing_clone!(BitSet { words, occupied, len });

impl BitSet {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn contains(&self, number: u32) -> bool {
        self.words.get(number as usize / 64).is_some_and(|word| word >> (number % 64) & 1 != 0)
    }

    pub fn set(&mut self, number: u32, member: bool) {
        if self.contains(number) == member {
            return;
        }
        let at = number as usize / 64;
        if at >= self.words.len() {
            self.words.resize(at + 1, 0);
            self.occupied.resize(at / 64 + 1, 0);
        }
        let was_empty = self.words[at] == 0;
        self.words[at] ^= 1 << (number % 64);
        if was_empty || self.words[at] == 0 {
            self.occupied[at / 64] ^= 1 << (at % 64);
        }
        self.len = if member { self.len + 1 } else { self.len - 1 };
    }

    /// In ascending order.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        let words = self.occupied.iter().zip(0..).flat_map(|(&word, at)| ones(word, at));
        words.flat_map(|at| ones(self.words[at as usize], at))
    }

    pub fn clear(&mut self) {
        for (occupied, at) in self.occupied.iter_mut().zip(0..) {
            for at in ones(std::mem::take(occupied), at) {
                self.words[at as usize] = 0;
            }
        }
        self.len = 0;
    }
}

/// The numbers of the bits that are set in the `at`-th word.
fn ones(mut word: u64, at: u32) -> impl Iterator<Item = u32> {
    iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(at * 64 + bit)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rng;
    use std::collections::BTreeSet;

    #[test]
    fn it_holds_what_an_ordered_set_would() {
        let (mut rng, mut set, mut model) = (Rng::new(1, 0), BitSet::default(), BTreeSet::new());
        for step in 1..2_000 {
            let (number, member) = (rng.below(4) * 3_000 + rng.below(4) * 31, rng.below(2) == 0);
            set.set(number, member);
            _ = if member { model.insert(number) } else { model.remove(&number) };
            if step % 100 == 0 {
                set.clear();
                model.clear();
            }
            assert!(set.iter().eq(model.iter().copied()));
            assert_eq!((set.len(), set.contains(number)), (model.len(), model.contains(&number)));
        }
    }
}
