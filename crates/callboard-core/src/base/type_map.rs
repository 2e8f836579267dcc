//! A map from types whose look-ups cost nothing inside a loop.
//!
//! A type has two places that it may be in, and for a type that is named in the code both are constants. A look-up is
//! thus two loads at fixed offsets and no branch, which LLVM may lift out of a loop even from under a condition. It
//! does not do that for a load whose offset was itself loaded, as any hash table's is.

use std::any::TypeId;
use std::hash::{Hash, Hasher};
use std::hint::select_unpredictable;

/// A cuckoo table of `N` places, which now and then has no room for a type. Its owner must have another way to those.
pub(crate) struct TypeMap<V, const N: usize>(Box<[(TypeId, V); N]>);

/// A borrowed [`TypeMap`]. As an argument of its own, it tells LLVM that all places can be read and none changes.
#[derive(Clone, Copy)]
pub(crate) struct Places<'a, V, const N: usize>(&'a [(TypeId, V); N]);

struct Vacant;

impl<V: Copy + Default, const N: usize> TypeMap<V, N> {
    pub fn new() -> Self {
        // By way of a `Vec`, since the array may be too large for the stack.
        let places = vec![(TypeId::of::<Vacant>(), V::default()); N].into_boxed_slice().try_into();
        Self(places.unwrap_or_else(|_| unreachable!("it has `N` places")))
    }

    /// Adds a type that is not in the map, and returns the entry that this left without a place, if any.
    pub fn insert(&mut self, id: TypeId, value: V) -> Option<(TypeId, V)> {
        const MOST_MOVES: usize = 256;
        let (mut entry, mut at) = ((id, value), places::<N>(id)[0]);
        for _ in 0..MOST_MOVES {
            entry = std::mem::replace(&mut self.0[at], entry);
            if entry.0 == TypeId::of::<Vacant>() {
                return None;
            }
            let [first, second] = places::<N>(entry.0);
            at = if at == first { second } else { first };
        }
        Some(entry)
    }

    #[inline]
    pub fn get_mut(&mut self, id: TypeId) -> Option<&mut V> {
        places::<N>(id).into_iter().find(|&at| self.0[at].0 == id).map(|at| &mut self.0[at].1)
    }

    #[inline(always)]
    pub fn places(&self) -> Places<'_, V, N> {
        Places(&self.0)
    }
}

impl<V: Copy + Default, const N: usize> Places<'_, V, N> {
    /// What `read` makes of the type's value, or of the default if the type has no place.
    #[inline(always)]
    pub fn get<R>(self, id: TypeId, read: impl Fn(&V) -> R) -> R {
        let [first, second] = places::<N>(id);
        let (first, second) = (&self.0[first], &self.0[second]);
        let otherwise = select_unpredictable(second.0 == id, read(&second.1), read(&V::default()));
        select_unpredictable(first.0 == id, read(&first.1), otherwise)
    }
}

/// A `TypeId` is a hash already; this reads it out.
#[inline(always)]
fn places<const N: usize>(id: TypeId) -> [usize; 2] {
    struct Bits(u64);
    impl Hasher for Bits {
        #[inline(always)]
        fn write(&mut self, bytes: &[u8]) {
            bytes.iter().for_each(|&byte| self.0 = self.0.rotate_left(8) ^ u64::from(byte));
        }
        #[inline(always)]
        fn write_u64(&mut self, word: u64) {
            self.0 ^= word;
        }
        #[inline(always)]
        fn finish(&self) -> u64 {
            self.0
        }
    }
    let mut bits = Bits(0);
    id.hash(&mut bits);
    [bits.0 as usize % N, (bits.0 >> 32) as usize % N]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_type_is_either_found_or_was_handed_back() {
        macro_rules! ids {
            ($($n:literal)*) => { [$(TypeId::of::<[u8; $n]>()),*] };
        }
        let (ids, mut map) = (ids!(1 2 3 4 5 6 7 8 9 10 11 12), TypeMap::<u32, 8>::new());
        let overflow: Vec<_> = ids.iter().zip(1..).filter_map(|(&id, value)| map.insert(id, value)).collect();
        assert!((4..12).contains(&overflow.len()));
        for (&id, value) in ids.iter().zip(1..) {
            let expected = if overflow.contains(&(id, value)) { 0 } else { value };
            assert_eq!(map.places().get(id, |found| *found), expected);
            assert_eq!(map.get_mut(id).map_or(0, |found| *found), expected);
        }
        assert_eq!(map.places().get(TypeId::of::<()>(), |found| *found), 0);
    }
}
