//! A map that may hold something for each actor, and that snapshots share.

use immutable_chunkmap::map::Map;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use std::ops::Deref;

/// A persistent ordered map. Its `insert` and `remove` change it in place, where those of [`Map`] return a changed copy.
///
/// A clone takes constant time. A change takes logarithmic time: it writes in place where no clone shares the tree,
/// and otherwise copies one chunk and the path to it. Even a map of one entry has room for `CHUNK` of them.
#[derive(Clone)]
pub(crate) struct SharedMap<K: Ord + Clone, V: Clone, const CHUNK: usize = 32>(Map<K, V, CHUNK>);

impl<K: Ord + Clone, V: Clone, const CHUNK: usize> SharedMap<K, V, CHUNK> {
    pub fn is_empty(&self) -> bool {
        self.0.len() == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.0.into_iter()
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.0.get_mut_cow(key)
    }

    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        self.0.insert_cow(key, value)
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        self.0.remove_cow(key)
    }
}

impl<K: Ord + Clone, V: Clone, const CHUNK: usize> Default for SharedMap<K, V, CHUNK> {
    fn default() -> Self {
        Self(Map::new())
    }
}

impl<K: Ord + Clone, V: Clone, const CHUNK: usize> Deref for SharedMap<K, V, CHUNK> {
    type Target = Map<K, V, CHUNK>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<K: Ord + Clone + Serialize, V: Clone + Serialize, const CHUNK: usize> Serialize for SharedMap<K, V, CHUNK> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.0.len()))?;
        // The checksum visits the empty variables of most nodes, and an iterator is large to set up.
        if !self.is_empty() {
            for (key, value) in self.iter() {
                map.serialize_entry(key, value)?;
            }
        }
        map.end()
    }
}

impl<K: Ord + Clone, V: Clone, const CHUNK: usize> Extend<(K, V)> for SharedMap<K, V, CHUNK> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Checksum, Rng};
    use std::collections::BTreeMap;

    #[test]
    fn it_and_its_earlier_clones_answer_as_btree_maps_would() {
        let (mut rng, mut map, mut model) = (Rng::new(1, 0), SharedMap::<u32, u32, 4>::default(), BTreeMap::new());
        let mut clones = Vec::new();
        for value in 0..3_000 {
            let key = rng.below(200);
            match rng.below(5) {
                0 | 1 => assert_eq!(map.insert(key, value), model.insert(key, value)),
                2 => assert_eq!(map.get_mut(&key).map(std::mem::take), model.get_mut(&key).map(std::mem::take)),
                _ => assert_eq!(map.remove(&key), model.remove(&key)),
            }
            assert!(map.range(key..key + 20).eq(model.range(key..key + 20)));
            clones.extend((value % 50 == 0).then(|| (map.clone(), model.clone())));
        }
        for (map, model) in clones {
            assert!(map.iter().eq(&model) && Checksum::of(&map) == Checksum::of(&model));
        }
    }
}
