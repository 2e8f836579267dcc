//! Lists and values that note their own writes, so that a snapshot or a restore copies only those.

use super::stamps::{Stamps, chunk_shift};
use super::stored::{Original, Stored, Versioned};
use serde::{Serialize, Serializer};
use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::slice::{self, SliceIndex};

/// A `Vec` with [`Stamps`].
pub(crate) struct Stamped<T> {
    items: Vec<T>,
    stamps: Stamps,
}

impl<T> Stamped<T> {
    const SHIFT: u32 = chunk_shift(size_of::<T>());

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.stamps.mark(self.items.len() >> Self::SHIFT);
        self.items.push(item);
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
            self.stamps.mark_all(self.items.len()..len, Self::SHIFT);
            self.items.resize_with(len, item);
        }
    }

    /// Moves all of `more` to its end.
    pub fn append(&mut self, more: &mut Vec<T>) {
        self.stamps.mark_all(self.items.len()..self.items.len() + more.len(), Self::SHIFT);
        self.items.append(more);
    }

    pub fn reserve(&mut self, more: usize) {
        self.items.reserve(more);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        self.items.pop().inspect(|_| self.stamps.mark(self.items.len() >> Self::SHIFT))
    }

    pub fn truncate(&mut self, len: usize) {
        self.stamps.mark_all(len..self.items.len(), Self::SHIFT);
        self.items.truncate(len);
    }

    #[inline(always)]
    pub fn get_mut(&mut self, at: usize) -> Option<&mut T> {
        self.items.get_mut(at).inspect(|_| self.stamps.mark(at >> Self::SHIFT))
    }
}

impl<T: Clone + Send + Sync + 'static> Versioned for Stamped<T> {
    fn save(&self, into: &mut Stored, last: &Stored) {
        self.stamps.save(&self.items, into, last);
    }

    fn restore(&mut self, from: Original<&Self>) {
        self.stamps.restore(&mut self.items, from.map(|list| (&list[..], &list.stamps)), &mut |_| {});
    }
}

impl<T> Default for Stamped<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Stamped<T> {
    fn from(items: Vec<T>) -> Self {
        let mut stamps = Stamps::default();
        stamps.mark_all(0..items.len(), Self::SHIFT);
        Self { items, stamps }
    }
}

impl<T> Deref for Stamped<T> {
    type Target = [T];
    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T, I: SliceIndex<[T]>> Index<I> for Stamped<T> {
    type Output = I::Output;
    #[inline(always)]
    fn index(&self, at: I) -> &I::Output {
        &self.items[at]
    }
}

impl<T> IndexMut<usize> for Stamped<T> {
    #[inline(always)]
    fn index_mut(&mut self, at: usize) -> &mut T {
        self.stamps.mark(at >> Self::SHIFT);
        &mut self.items[at]
    }
}

impl<T: Serialize> Serialize for Stamped<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.items.serialize(serializer)
    }
}

/// One value that may be large. It is copied only if it has been borrowed for writing.
pub(crate) struct Tracked<T> {
    value: T,
    stamps: Stamps,
}

impl<T> From<T> for Tracked<T> {
    fn from(value: T) -> Self {
        let mut stamps = Stamps::default();
        stamps.mark(0);
        Self { value, stamps }
    }
}

impl<T: Default> Default for Tracked<T> {
    fn default() -> Self {
        T::default().into()
    }
}

impl<T> Deref for Tracked<T> {
    type Target = T;
    #[inline(always)]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Tracked<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        self.stamps.mark(0);
        &mut self.value
    }
}

impl<T: Clone + Send + Sync + 'static> Versioned for Tracked<T> {
    fn save(&self, into: &mut Stored, last: &Stored) {
        self.stamps.save(slice::from_ref(&self.value), into, last);
    }

    fn restore(&mut self, from: Original<&Self>) {
        let from = from.map(|it| (slice::from_ref(&it.value), &it.stamps));
        self.stamps.restore_with(from, &mut |_, from, _| self.value.clone_from(&from[0]));
    }
}

impl<T: Serialize> Serialize for Tracked<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rng;

    /// So large that a chunk has two.
    type Item = [u64; 16];

    #[test]
    fn copies_among_lists_and_snapshots_in_any_order_are_whole() {
        let mut rng = Rng::new(7, 0);
        let mut below = |end: usize| (rng.u64() % end as u64) as usize;
        let mut lists: [(Stamped<Item>, Vec<Item>); 3] = Default::default();
        let mut snapshots: [(Stored, Vec<Item>); 4] = Default::default();
        for (stored, _) in &mut snapshots {
            lists[0].0.save(stored, Stored::NOTHING);
        }
        for step in 0..20_000 {
            let (ours, item) = (below(3), [step as u64; 16]);
            let (list, model) = &mut lists[ours];
            match below(10) {
                0 => (list.push(item), model.push(item)).0,
                1 => assert_eq!(list.pop(), model.pop()),
                2 if below(4) == 0 => {
                    let len = below(500);
                    list.truncate(len);
                    list.grow_to(len, || item);
                    model.resize(len, item);
                }
                2..6 if !model.is_empty() => {
                    let at = below(model.len());
                    (list[at], model[at]) = (item, item);
                }
                6 | 7 => {
                    if let Ok([into, last]) = snapshots.get_disjoint_mut([below(4), below(4)]) {
                        list.save(&mut into.0, &last.0);
                        into.1.clone_from(model);
                    }
                }
                8 => {
                    let (stored, saved) = &snapshots[below(4)];
                    list.restore(Original::Stored(stored));
                    model.clone_from(saved);
                }
                _ => {
                    if let Ok([to, from]) = lists.get_disjoint_mut([ours, below(3)]) {
                        to.0.restore(Original::Live(&from.0));
                        to.1.clone_from(&from.1);
                    }
                }
            }
            assert_eq!(*lists[ours].0, *lists[ours].1);
        }
    }

    #[test]
    fn only_the_chunks_that_either_side_wrote_are_copied() {
        let (mut ours, mut theirs) = (Stamped::from(vec![[0; 16]; 101]), Stamped::<Item>::default());
        theirs.restore(Original::Live(&ours));
        (ours[5], theirs[9], theirs[10], theirs[100]) = ([1; 16], [1; 16], [1; 16], [1; 16]);
        let mut ranges = Vec::new();
        ours.stamps
            .restore(&mut ours.items, Original::Live((&theirs, &theirs.stamps)), &mut |range| ranges.push(range));
        assert_eq!(ranges, [4..6, 8..12, 100..101]);
    }
}
