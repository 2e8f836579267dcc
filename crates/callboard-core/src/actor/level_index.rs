//! Where to look for the nodes of one level.

use crate::base::{Stamped, versioned};
use fixedbitset::FixedBitSet;

/// How many neighbouring slots share a bit.
const BLOCK: u32 = 32;

/// For each level's number, the blocks of slots that it has had a node in. Nodes of no level are not noted.
///
/// A bit stays set when its nodes end, so a spawn nearly always only reads it, and an ending does not touch it. Two
/// equal worlds can therefore differ here, and a reader must check each slot's own record.
#[derive(Default)]
pub(crate) struct LevelIndex {
    blocks: Stamped<FixedBitSet>,
}

versioned!(LevelIndex { cloned: ; versioned: blocks; });

impl LevelIndex {
    #[inline(always)]
    pub fn covers(&self, level: u16, slot: u32) -> bool {
        level == 0 || self.blocks.get(usize::from(level)).is_some_and(|blocks| blocks.contains((slot / BLOCK) as usize))
    }

    #[inline(always)]
    pub fn note(&mut self, level: u16, slot: u32) {
        if !self.covers(level, slot) {
            self.add_block(level, slot);
        }
    }

    #[cold]
    fn add_block(&mut self, level: u16, slot: u32) {
        self.blocks.grow_to(usize::from(level) + 1, FixedBitSet::default);
        self.blocks[usize::from(level)].grow_and_insert((slot / BLOCK) as usize);
    }

    /// The slots that may have a node of this level, in ascending order.
    pub fn slots(&self, level: u16) -> impl Iterator<Item = u32> {
        let blocks = self.blocks.get(usize::from(level)).into_iter().flat_map(FixedBitSet::ones);
        blocks.flat_map(|block| block as u32 * BLOCK..(block as u32 + 1) * BLOCK)
    }

    /// Forgets where a level's nodes were. Each one that still lives must be noted again.
    pub fn clear(&mut self, level: u16) {
        if let Some(blocks) = self.blocks.get_mut(level.into()) {
            blocks.clear();
        }
    }
}
