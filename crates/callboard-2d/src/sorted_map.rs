//! A map for the state that the plugin keeps apart from controllers, which games overwrite freely.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use callboard_core::Actor;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The most entries that a leaf has.
const LEAF: usize = 64;

type Leaf<K, V> = Arc<Vec<(K, V)>>;

/// A sorted list, cut into leaves. Its clones share each leaf until it is written to, so a snapshot costs what has changed.
#[derive(Debug)]
pub(crate) struct SortedMap<K, V> {
    /// Each with its last key. None is empty.
    leaves: Vec<(K, Leaf<K, V>)>,
    len: usize,
    /// Leaves that nothing uses. Its clones share these too, so that a steady game with snapshots allocates none.
    spare: Arc<Mutex<Vec<Leaf<K, V>>>>,
}

impl<K, V> Default for SortedMap<K, V> {
    fn default() -> Self {
        Self { leaves: Vec::new(), len: 0, spare: Arc::default() }
    }
}

impl<K: Ord + Copy, V: Copy> Clone for SortedMap<K, V> {
    fn clone(&self) -> Self {
        Self { leaves: self.leaves.clone(), len: self.len, spare: self.spare.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        (self.len, self.spare) = (source.len, source.spare.clone());
        while self.leaves.len() > source.leaves.len() {
            self.remove_leaf(self.leaves.len() - 1);
        }
        for (at, (last, theirs)) in source.leaves.iter().enumerate() {
            match self.leaves.get_mut(at) {
                Some(ours) if Arc::ptr_eq(&ours.1, theirs) => {}
                Some(ours) => {
                    let (_, old) = std::mem::replace(ours, (*last, theirs.clone()));
                    self.release(old);
                }
                None => self.leaves.push((*last, theirs.clone())),
            }
        }
    }
}

impl<K: Ord + Copy, V: Copy> SortedMap<K, V> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn iter(&self) -> impl Iterator<Item = &(K, V)> {
        self.leaves.iter().flat_map(|(_, leaf)| leaf.iter())
    }

    /// The entries from the first whose key is not `too_low`.
    #[inline]
    pub fn iter_from(&self, too_low: impl Fn(&K) -> bool) -> impl Iterator<Item = &(K, V)> {
        let (first, later) = match &self.leaves[self.leaves.partition_point(|(last, _)| too_low(last))..] {
            [(_, leaf), later @ ..] => (&leaf[leaf.partition_point(|(key, _)| too_low(key))..], later),
            [] => (&[][..], &[][..]),
        };
        first.iter().chain(later.iter().flat_map(|(_, leaf)| leaf.iter()))
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        self.iter_from(|other| *other < key).next().filter(|(found, _)| *found == key).map(|(_, value)| value)
    }

    pub fn insert(&mut self, key: K, value: V) {
        if self.leaves.is_empty() {
            self.leaves.push((key, self.new_leaf(&[])));
        }
        let mut at = self.leaves.partition_point(|(last, _)| *last < key).min(self.leaves.len() - 1);
        if self.leaves[at].1.len() == LEAF {
            let upper = (self.leaves[at].0, self.new_leaf(&self.leaves[at].1[LEAF / 2..]));
            self.change_leaf(at, |leaf| leaf.truncate(LEAF / 2));
            self.leaves.insert(at + 1, upper);
            at += usize::from(self.leaves[at].0 < key);
        }
        let found = self.leaves[at].1.binary_search_by_key(&key, |(key, _)| *key);
        self.len += usize::from(found.is_err());
        self.change_leaf(at, |leaf| match found {
            Ok(place) => leaf[place].1 = value,
            Err(place) => leaf.insert(place, (key, value)),
        });
    }

    pub fn remove(&mut self, key: K) -> Option<V> {
        let at = self.leaves.partition_point(|(last, _)| *last < key);
        let place = self.leaves.get(at)?.1.binary_search_by_key(&key, |(key, _)| *key).ok()?;
        let (_, value) = self.change_leaf(at, |leaf| leaf.remove(place));
        self.len -= 1;
        let left = self.leaves[at].1.len();
        if left == 0 {
            self.remove_leaf(at);
        } else if let Some((_, next)) = self.leaves.get(at + 1).filter(|(_, next)| left + next.len() <= LEAF / 2) {
            let next = next.clone();
            self.change_leaf(at, move |leaf| leaf.extend_from_slice(&next));
            self.remove_leaf(at + 1);
        }
        Some(value)
    }

    fn change_leaf<R>(&mut self, at: usize, change: impl FnOnce(&mut Vec<(K, V)>) -> R) -> R {
        if Arc::strong_count(&self.leaves[at].1) > 1 {
            self.leaves[at].1 = self.new_leaf(&self.leaves[at].1);
        }
        let (last, leaf) = &mut self.leaves[at];
        let answer = change(Arc::make_mut(leaf));
        *last = leaf.last().map_or(*last, |(key, _)| *key);
        answer
    }

    fn new_leaf(&self, entries: &[(K, V)]) -> Leaf<K, V> {
        let mut leaf = self.spare().pop().unwrap_or_else(|| Arc::new(Vec::with_capacity(LEAF)));
        entries.clone_into(Arc::make_mut(&mut leaf));
        leaf
    }

    fn remove_leaf(&mut self, at: usize) {
        let (_, leaf) = self.leaves.remove(at);
        self.release(leaf);
    }

    fn release(&self, leaf: Leaf<K, V>) {
        // A restore gives up one of each leaf at most, and so does a snapshot that is overwritten.
        let mut spare = self.spare();
        if Arc::strong_count(&leaf) == 1 && spare.len() < 2 * (self.leaves.len() + 1) {
            spare.push(leaf);
        }
    }

    fn spare(&self) -> MutexGuard<'_, Vec<Leaf<K, V>>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<K: Ord + Copy, V: Copy> FromIterator<(K, V)> for SortedMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by_key(|(key, _)| *key);
        let mut map = Self::default();
        for (key, value) in entries {
            map.insert(key, value);
        }
        map
    }
}

/// A value for each of some nodes, of which no two have one [`Actor::index`].
#[derive(Debug)]
pub(crate) struct NodeTable<T>(SortedMap<u32, (Actor, T)>);

/// How a [`NodeTable`] is saved.
#[derive(Serialize, Deserialize)]
#[serde(rename = "NodeTable")]
struct Rows<L> {
    rows: L,
}

/// Serialises the items that a function lists, of which there are so many.
pub(crate) struct Listed<F>(pub usize, pub F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Listed<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeSeq;
        let mut list = serializer.serialize_seq(Some(self.0))?;
        (self.1)().try_for_each(|item| list.serialize_element(&item))?;
        list.end()
    }
}

impl<T: Copy + Serialize> Serialize for NodeTable<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Rows { rows: Listed(self.0.len(), || self.0.iter().map(|(_, row)| row)) }.serialize(serializer)
    }
}

impl<'de, T: Copy + Deserialize<'de>> Deserialize<'de> for NodeTable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Rows::<Vec<(Actor, T)>> { rows } = Rows::deserialize(deserializer)?;
        Ok(Self(rows.into_iter().map(|row| (row.0.index(), row)).collect()))
    }
}

impl<T> Default for NodeTable<T> {
    fn default() -> Self {
        Self(SortedMap::default())
    }
}

impl<T: Copy> Clone for NodeTable<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<T: Copy> NodeTable<T> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn nodes(&self) -> impl Iterator<Item = Actor> {
        self.0.iter().map(|&(_, (node, _))| node)
    }

    pub fn get(&self, node: Actor) -> Option<&T> {
        self.at_index(node.index()).filter(|(held, _)| *held == node).map(|(_, value)| value)
    }

    /// The row of whichever node has or had this index.
    pub fn at_index(&self, index: u32) -> Option<&(Actor, T)> {
        self.0.get(index)
    }

    /// Sets or removes the row at each node's index, and empties `changes`. Of two for one index, a value wins.
    pub fn apply(&mut self, changes: &mut Vec<(Actor, Option<T>)>) {
        for (node, _) in changes.iter().filter(|(_, value)| value.is_none()) {
            self.0.remove(node.index());
        }
        for (node, value) in changes.drain(..) {
            if let Some(value) = value {
                self.0.insert(node.index(), (node, value));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::geometry::tests::Dice;

    #[test]
    fn maps_that_are_cloned_from_each_other_agree_with_plain_ones() {
        let mut dice = Dice(8);
        let mut maps: [(SortedMap<u32, u32>, BTreeMap<u32, u32>); 3] = Default::default();
        for step in 0..30_000 {
            let (ours, key) = (dice.below(3) as usize, dice.below(600));
            let (map, model) = &mut maps[ours];
            // The maps grow and shrink in turn.
            if dice.below(10) < [8, 1][step as usize / 5_000 % 2] {
                map.insert(key, step);
                model.insert(key, step);
            } else {
                assert_eq!(map.remove(key), model.remove(&key));
            }
            assert_eq!((map.len(), map.get(key + 1)), (model.len(), model.get(&(key + 1))));
            if step % 50 == 0
                && let Ok([to, from]) = maps.get_disjoint_mut([ours, dice.below(3) as usize])
            {
                assert!(to.0.iter_from(|other| *other < key).map(|(key, value)| (key, value)).eq(to.1.range(key..)));
                to.0.clone_from(&from.0);
                to.1.clone_from(&from.1);
            }
        }
    }
}
