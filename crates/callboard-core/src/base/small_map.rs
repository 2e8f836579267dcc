//! A map for few keys, such as types, prefabs, levels and players.

use super::stored::{Original, Stored, Versioned};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Borrow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Index;

/// A sorted list, with the methods of a `BTreeMap`. It keeps its buffers in `clone_from`, where a `BTreeMap`
/// allocates, and a steady game's snapshots must not.
///
/// An insertion takes linear time, so it must not hold something for each actor.
pub(crate) struct SmallMap<K, V>(Vec<(K, V)>);

impl<K, V> SmallMap<K, V> {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&K, &V)> + Clone {
        self.0.iter().map(|(key, value)| (key, value))
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = &K> + Clone {
        self.0.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &V> + Clone {
        self.0.iter().map(|(_, value)| value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.0.iter_mut().map(|(_, value)| value)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)> {
        self.0.iter_mut().map(|(key, value)| (&*key, value))
    }

    #[inline]
    fn search<Q: Ord + ?Sized>(&self, key: &Q) -> Result<usize, usize>
    where
        K: Borrow<Q>,
    {
        self.0.binary_search_by(|(other, _)| other.borrow().cmp(key))
    }

    #[inline]
    pub fn get_key_value<Q: Ord + ?Sized>(&self, key: &Q) -> Option<(&K, &V)>
    where
        K: Borrow<Q>,
    {
        let (key, value) = &self.0[self.search(key).ok()?];
        Some((key, value))
    }

    #[inline]
    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        Some(self.get_key_value(key)?.1)
    }

    #[inline]
    pub fn contains_key<Q: Ord + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.search(key).is_ok()
    }

    pub fn remove<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        Some(self.0.remove(self.search(key).ok()?).1)
    }
}

impl<K: Ord, V> SmallMap<K, V> {
    #[inline]
    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        let at = self.search(key).ok()?;
        Some(&mut self.0[at].1)
    }

    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        match self.search(&key) {
            Ok(at) => return Some(std::mem::replace(&mut self.0[at].1, value)),
            Err(at) => self.0.insert(at, (key, value)),
        }
        None
    }

    pub fn get_or_insert_with(&mut self, key: K, first: impl FnOnce() -> V) -> &mut V {
        let found = self.search(&key);
        if let Err(at) = found {
            self.0.insert(at, (key, first()));
        }
        &mut self.0[found.unwrap_or_else(|at| at)].1
    }
}

impl<K, V> Default for SmallMap<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Clone, V: Clone> Clone for SmallMap<K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    /// A tuple's `clone_from` does not call its fields'.
    fn clone_from(&mut self, from: &Self) {
        self.0.truncate(from.len());
        let (held, more) = from.0.split_at(self.len());
        for (to, (key, value)) in self.0.iter_mut().zip(held) {
            to.0.clone_from(key);
            to.1.clone_from(value);
        }
        self.0.extend_from_slice(more);
    }
}

impl<K: Borrow<Q>, V, Q: Ord + ?Sized> Index<&Q> for SmallMap<K, V> {
    type Output = V;
    fn index(&self, key: &Q) -> &V {
        self.get(key).expect("the caller knows the key to be there")
    }
}

impl<K, V> IntoIterator for SmallMap<K, V> {
    type Item = (K, V);
    type IntoIter = std::vec::IntoIter<(K, V)>;
    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<K: Ord, V> FromIterator<(K, V)> for SmallMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::new();
        for (key, value) in entries {
            map.insert(key, value);
        }
        map
    }
}

impl<K: Serialize, V: Serialize> Serialize for SmallMap<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de, K: Deserialize<'de> + Ord, V: Deserialize<'de>> Deserialize<'de> for SmallMap<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<K, V>(PhantomData<(K, V)>);
        impl<'de, K: Deserialize<'de> + Ord, V: Deserialize<'de>> Visitor<'de> for Entries<K, V> {
            type Value = SmallMap<K, V>;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a map")
            }
            fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
                let mut map = SmallMap::new();
                while let Some((key, value)) = entries.next_entry()? {
                    map.insert(key, value);
                }
                Ok(map)
            }
        }
        deserializer.deserialize_map(Entries(PhantomData))
    }
}

/// Both sides must have the same keys.
impl<K, V: Versioned> Versioned for SmallMap<K, V> {
    fn save(&self, into: &mut Stored, last: &Stored) {
        for (nth, part) in into.parts_mut(self.0.len()).iter_mut().enumerate() {
            self.0[nth].1.save(part, last.part(nth));
        }
    }

    fn restore(&mut self, from: Original<&Self>) {
        for (nth, (_, value)) in self.0.iter_mut().enumerate() {
            value.restore(from.part(nth, |map| &map.0[nth].1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Checksum, Rng};
    use std::collections::BTreeMap;

    #[test]
    fn it_answers_and_is_written_as_a_btree_map_would_be() {
        let (mut rng, mut map, mut copy, mut model) =
            (Rng::new(1, 0), SmallMap::new(), SmallMap::new(), BTreeMap::new());
        for value in 0..2_000 {
            let key = rng.below(24);
            match rng.below(3) {
                0 => assert_eq!(map.insert(key, value), model.insert(key, value)),
                1 => assert_eq!(map.get_or_insert_with(key, || value), model.entry(key).or_insert(value)),
                _ => assert_eq!(map.remove(&key), model.remove(&key)),
            }
            copy.clone_from(&map);
            assert!(copy.iter().eq(&model) && copy.get(&key) == model.get(&key));
        }
        assert_eq!(Checksum::of(&map), Checksum::of(&model));
    }
}
