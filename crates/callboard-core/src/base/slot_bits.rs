//! A set of slots at a bit each.

use super::reusing_clone;
use serde::{Serialize, Serializer};

/// Slots, listed in ascending order.
#[derive(Default)]
pub(crate) struct SlotBits {
    words: Vec<u64>,
    len: usize,
}

reusing_clone!(SlotBits { words, len });

/// For the checksum, which must not depend on slots that were once in the set.
impl Serialize for SlotBits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.words[..self.words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1)].serialize(serializer)
    }
}

impl SlotBits {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn contains(&self, slot: u32) -> bool {
        self.words.get(slot as usize / 64).is_some_and(|word| word >> (slot % 64) & 1 != 0)
    }

    /// Says whether the slot is new to the set.
    #[inline]
    pub fn insert(&mut self, slot: u32) -> bool {
        let (word, new) = (slot as usize / 64, !self.contains(slot));
        if word >= self.words.len() {
            self.words.resize(word + 1, 0);
        }
        self.words[word] |= 1 << (slot % 64);
        self.len += usize::from(new);
        new
    }

    /// Says whether the slot was in the set.
    #[inline]
    pub fn remove(&mut self, slot: u32) -> bool {
        let held = self.contains(slot);
        if held {
            self.words[slot as usize / 64] &= !(1 << (slot % 64));
            self.len -= 1;
        }
        held
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.words.iter().zip(0..).flat_map(|(&bits, word): (_, u32)| ones(bits).map(move |bit| word * 64 + bit))
    }
}

/// The places of a word's set bits, lowest first.
#[inline]
fn ones(mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
