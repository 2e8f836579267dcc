//! Knowing which parts of two copies are the same, so that a snapshot or a restore copies only the rest.
//!
//! Each chunk of items bears the stamp of its last write. A stamp stands for one list, between one copy to or from it
//! and the next, and is never issued again. So two chunks with the same place and stamp hold the same items, whichever
//! way they came by them. Stamps decide only what is copied, and are not state.

use serde::{Serialize, Serializer};
use std::ops::{Deref, Index, IndexMut, Range};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// A number that no other call in this process returns.
pub(crate) fn unique() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Relaxed) + 1
}

/// The stamps of a list. Its owner marks each item that it writes, adds or takes away.
pub(crate) struct Stamps<const CHUNK: usize> {
    /// What a write is stamped with. Being copied from changes it, through a shared borrow.
    now: AtomicU64,
    chunks: Vec<u64>,
}

impl<const CHUNK: usize> Default for Stamps<CHUNK> {
    fn default() -> Self {
        Self { now: AtomicU64::new(unique()), chunks: Vec::new() }
    }
}

impl<const CHUNK: usize> Stamps<CHUNK> {
    /// The item must have been covered by [`mark_all`](Self::mark_all).
    #[inline(always)]
    pub fn mark(&mut self, item: usize) {
        let now = *self.now.get_mut();
        if let Some(stamp) = self.chunks.get_mut(item / CHUNK) {
            *stamp = now;
        }
    }

    /// The items may be new, at the end of the list.
    #[inline]
    pub fn mark_all(&mut self, items: Range<usize>) {
        let (now, end) = (*self.now.get_mut(), items.end.div_ceil(CHUNK));
        if self.chunks.len() < end {
            self.chunks.resize(end, now);
        }
        self.chunks[items.start / CHUNK..end].fill(now);
    }

    #[cold]
    fn add_chunk(&mut self) {
        self.chunks.push(*self.now.get_mut());
    }

    /// Takes the stamps of `from`, which has `len` items, and tells `differing` which of those must be copied, in
    /// ascending order.
    pub fn adopt(&mut self, from: &Self, len: usize, mut differing: impl FnMut(Range<usize>)) {
        from.now.store(unique(), Relaxed);
        *self.now.get_mut() = unique();
        self.chunks.resize(from.chunks.len(), 0);
        let mut open = 0..0;
        for (block, (ours, theirs)) in self.chunks.chunks_mut(64).zip(from.chunks.chunks(64)).enumerate() {
            // A bit for each chunk, since a branch for each would be mispredicted wherever writes are scattered.
            let mut bits = ours
                .iter()
                .zip(theirs)
                .rev()
                .fold(0, |bits: u64, (ours, theirs)| bits << 1 | u64::from(ours != theirs));
            if bits != 0 {
                ours.copy_from_slice(theirs);
            }
            while bits != 0 {
                let first = bits.trailing_zeros();
                let count = (bits >> first).trailing_ones();
                bits &= u64::MAX.unbounded_shl(first + count);
                let [start, end] = [first, first + count].map(|bit| ((block * 64 + bit as usize) * CHUNK).min(len));
                if start != open.end {
                    if !open.is_empty() {
                        differing(open);
                    }
                    open = start..start;
                }
                open.end = end;
            }
        }
        if !open.is_empty() {
            differing(open);
        }
    }
}

/// Copies one of the ranges that [`Stamps::adopt`] named.
#[inline]
pub(crate) fn copy_range<T: Clone>(to: &mut Vec<T>, from: &[T], range: Range<usize>) {
    let held = range.end.min(to.len());
    to[range.start..held].clone_from_slice(&from[range.start..held]);
    if held < range.end {
        to.extend_from_slice(&from[held..range.end]);
    }
}

/// A `Vec` whose `clone_from` copies only the chunks that differ.
pub(crate) struct Stamped<T, const CHUNK: usize = 16> {
    items: Vec<T>,
    /// Boxed for its atomic. With one inline, LLVM must assume that a borrowed store changes under a hook's loop, and
    /// reads its fields again for each row.
    stamps: Box<Stamps<CHUNK>>,
}

impl<T, const CHUNK: usize> Stamped<T, CHUNK> {
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        let at = self.items.len();
        self.items.push(item);
        match self.stamps.chunks.get_mut(at / CHUNK) {
            Some(stamp) => *stamp = *self.stamps.now.get_mut(),
            None => self.stamps.add_chunk(),
        }
    }

    /// Overwrites an item, or adds it if `at` is the length.
    #[inline(always)]
    pub fn put(&mut self, at: usize, item: T) {
        match self.get_mut(at) {
            Some(old) => *old = item,
            None => self.push(item),
        }
    }

    /// Makes it at least this long.
    #[inline]
    pub fn grow_to(&mut self, len: usize, item: impl FnMut() -> T) {
        if len > self.items.len() {
            self.stamps.mark_all(self.items.len()..len);
            self.items.resize_with(len, item);
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.items.pop().inspect(|_| self.stamps.mark(self.items.len()))
    }

    pub fn truncate(&mut self, len: usize) {
        if len < self.items.len() {
            self.stamps.mark_all(len..self.items.len());
            self.items.truncate(len);
        }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, at: usize) -> Option<&mut T> {
        self.items.get_mut(at).inspect(|_| self.stamps.mark(at))
    }
}

impl<T, const CHUNK: usize> Default for Stamped<T, CHUNK> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T, const CHUNK: usize> From<Vec<T>> for Stamped<T, CHUNK> {
    fn from(items: Vec<T>) -> Self {
        let mut stamps = Box::<Stamps<CHUNK>>::default();
        stamps.mark_all(0..items.len());
        Self { items, stamps }
    }
}

impl<T: Clone, const CHUNK: usize> Clone for Stamped<T, CHUNK> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    /// If an item's `Clone` panics, this list is fit only to be dropped.
    fn clone_from(&mut self, from: &Self) {
        self.items.truncate(from.len());
        self.stamps.adopt(&from.stamps, from.len(), |range| copy_range(&mut self.items, from, range));
    }
}

impl<T, const CHUNK: usize> Deref for Stamped<T, CHUNK> {
    type Target = [T];
    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T, const CHUNK: usize> Index<usize> for Stamped<T, CHUNK> {
    type Output = T;
    #[inline(always)]
    fn index(&self, at: usize) -> &T {
        &self.items[at]
    }
}

impl<T, const CHUNK: usize> IndexMut<usize> for Stamped<T, CHUNK> {
    #[inline(always)]
    fn index_mut(&mut self, at: usize) -> &mut T {
        self.stamps.mark(at);
        &mut self.items[at]
    }
}

impl<T: Serialize, const CHUNK: usize> Serialize for Stamped<T, CHUNK> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.items.serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rng;

    #[test]
    fn copies_among_several_lists_in_any_order_are_whole() {
        let mut rng = Rng::new(7, 0);
        let mut below = |end: usize| (rng.u64() % end as u64) as usize;
        let mut lists: [(Stamped<usize, 2>, Vec<usize>); 4] = Default::default();
        for step in 0..20_000 {
            let (ours, theirs) = (below(4), below(4));
            let (list, model) = &mut lists[ours];
            match below(8) {
                0 => (list.push(step), model.push(step)).0,
                1 => assert_eq!(list.pop(), model.pop()),
                2 => {
                    let len = below(400);
                    list.truncate(len);
                    list.grow_to(len, || step);
                    model.resize(len, step);
                }
                3..6 if !model.is_empty() => {
                    let at = below(model.len());
                    (list[at], model[at]) = (step, step);
                }
                _ => {
                    if let Ok([to, from]) = lists.get_disjoint_mut([ours, theirs]) {
                        to.0.clone_from(&from.0);
                        to.1.clone_from(&from.1);
                    }
                }
            }
            assert_eq!(*lists[ours].0, *lists[ours].1);
        }
    }

    #[test]
    fn only_the_chunks_that_either_side_wrote_are_copied() {
        let mut ours = Stamped::<u8, 4>::from(vec![0; 1_001]);
        let mut theirs = ours.clone();
        (ours[5], theirs[255], theirs[256], theirs[1_000]) = (1, 1, 1, 1);
        let mut ranges = Vec::new();
        ours.stamps.adopt(&theirs.stamps, theirs.len(), |range| ranges.push(range));
        assert_eq!(ranges, [4..8, 252..260, 1_000..1_001]);
    }
}
