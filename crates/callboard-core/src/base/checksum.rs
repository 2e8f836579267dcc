//! A hash of any serialisable value that is the same on every platform.

use super::debug::debug_as_display;
use serde::{Deserialize, Serialize, ser};
use std::fmt;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A digest of a world's whole state. It prints as 16 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Checksum(u64);

impl Checksum {
    /// The digest of any value, such as a plugin's content. It is the same on every platform.
    ///
    /// ```
    /// # use callboard_core::Checksum;
    /// assert_eq!(Checksum::of(&vec![1, 2]), Checksum::of(&[1, 2][..]));
    /// assert_ne!(Checksum::of(&vec![1, 2]), Checksum::of(&vec![2, 1]));
    /// ```
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        let mut hasher = Hasher::new();
        hasher.add(value);
        hasher.finish()
    }

    /// The digest as a number.
    pub const fn to_bits(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

debug_as_display!(Checksum);

/// Folds each number into a word with one wide multiplication. It guards against accidents, not forgery.
///
/// Each item of a list starts a word of its own, from a key that follows its place, so no item waits for another. A
/// number takes no branch, which keeps a type's `Serialize` small enough to be inlined. Over 100,000 rows of eleven
/// numbers, XXH3 took 1.8 times as long as a stream, and 1.3 times through a buffer, which a tick would have to allocate.
pub(crate) struct Hasher {
    /// The sum of the finished words.
    digest: u64,
    key: u64,
    word: u64,
}

impl Hasher {
    pub fn new() -> Self {
        const FIRST_KEY: u64 = 0x2d35_8dcc_aa6c_78a5;
        Self { digest: 0, key: FIRST_KEY, word: FIRST_KEY }
    }

    /// A value that refuses to be written adds what it wrote until then, and a mark. Saving it reports the cause.
    #[inline]
    pub fn add(&mut self, value: &(impl Serialize + ?Sized)) {
        if value.serialize(&mut *self).is_err() {
            self.put([0xee]);
        }
    }

    /// Adds some items as a list.
    #[inline]
    pub fn add_all(&mut self, items: impl Iterator<Item = impl Serialize>) {
        self.end_word();
        for item in items {
            self.add(&item);
            self.end_word();
        }
    }

    pub fn finish(mut self) -> Checksum {
        self.end_word();
        Checksum(xxh3_64_with_seed(&self.digest.to_le_bytes(), self.key))
    }

    #[inline(always)]
    fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        let mut number = [0; 8];
        number[..N].copy_from_slice(&bytes);
        let product = u128::from(self.word ^ u64::from_le_bytes(number)).wrapping_mul(0x8bb8_4b93_962e_acc9);
        self.word = product as u64 ^ (product >> 64) as u64;
    }

    #[inline(always)]
    fn end_word(&mut self) {
        self.digest = self.digest.wrapping_add(self.word);
        self.key = self.key.wrapping_add(0x9e37_79b9_7f4a_7c15);
        self.word = self.key;
    }
}

macro_rules! numbers {
    ($($method:ident $type:ty),*) => {$(
        #[inline]
        fn $method(self, value: $type) -> fmt::Result {
            self.put(value.to_le_bytes());
            Ok(())
        }
    )*};
}

impl ser::Serializer for &mut Hasher {
    type Ok = ();
    type Error = fmt::Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    numbers!(serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64);
    numbers!(serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64);

    fn serialize_u128(self, value: u128) -> fmt::Result {
        [value as u64, (value >> 64) as u64].serialize(self)
    }
    fn serialize_i128(self, value: i128) -> fmt::Result {
        self.serialize_u128(value as u128)
    }
    #[inline]
    fn is_human_readable(&self) -> bool {
        false
    }
    #[inline]
    fn serialize_bool(self, value: bool) -> fmt::Result {
        self.serialize_u8(value.into())
    }
    // A NaN's payload differs between platforms, so all of them hash alike.
    #[inline]
    fn serialize_f32(self, value: f32) -> fmt::Result {
        self.serialize_u32(if value.is_nan() { u32::MAX } else { value.to_bits() })
    }
    #[inline]
    fn serialize_f64(self, value: f64) -> fmt::Result {
        self.serialize_u64(if value.is_nan() { u64::MAX } else { value.to_bits() })
    }
    fn serialize_char(self, value: char) -> fmt::Result {
        self.serialize_u32(value.into())
    }
    fn serialize_str(self, value: &str) -> fmt::Result {
        self.serialize_bytes(value.as_bytes())
    }
    fn serialize_bytes(self, value: &[u8]) -> fmt::Result {
        self.serialize_u64(xxh3_64_with_seed(value, 0))
    }
    #[inline]
    fn serialize_none(self) -> fmt::Result {
        self.serialize_u8(0)
    }
    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> fmt::Result {
        self.put([1]);
        value.serialize(self)
    }
    #[inline]
    fn serialize_unit(self) -> fmt::Result {
        Ok(())
    }
    #[inline]
    fn serialize_unit_struct(self, _: &str) -> fmt::Result {
        Ok(())
    }
    #[inline]
    fn serialize_unit_variant(self, _: &str, index: u32, _: &str) -> fmt::Result {
        self.put(index.to_le_bytes());
        Ok(())
    }
    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> fmt::Result {
        value.serialize(self)
    }
    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, index: u32, _: &str, value: &T) -> fmt::Result {
        self.put(index.to_le_bytes());
        value.serialize(self)
    }
    #[inline]
    fn serialize_seq(self, length: Option<usize>) -> Result<Self, fmt::Error> {
        self.put(length.map_or(u32::MAX, |length| length as u32).to_le_bytes());
        self.end_word();
        Ok(self)
    }
    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Self, fmt::Error> {
        Ok(self)
    }
    #[inline]
    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self, fmt::Error> {
        Ok(self)
    }
    #[inline]
    fn serialize_tuple_variant(self, _: &str, index: u32, _: &str, _: usize) -> Result<Self, fmt::Error> {
        self.put(index.to_le_bytes());
        Ok(self)
    }
    #[inline]
    fn serialize_map(self, length: Option<usize>) -> Result<Self, fmt::Error> {
        self.serialize_seq(length)
    }
    #[inline]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Self, fmt::Error> {
        Ok(self)
    }
    #[inline]
    fn serialize_struct_variant(self, _: &str, index: u32, _: &str, _: usize) -> Result<Self, fmt::Error> {
        self.put(index.to_le_bytes());
        Ok(self)
    }
}

macro_rules! compound {
    ($trait:ident, $($method:ident($($key:ty)?)),* $(; $skip:ident)?) => {
        impl ser::$trait for &mut Hasher {
            type Ok = ();
            type Error = fmt::Error;
            $(#[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> fmt::Result {
                value.serialize(&mut **self)
            })*
            // Without a mark, two values that skip different fields could hash alike.
            $(fn $skip(&mut self, name: &'static str) -> fmt::Result {
                name.serialize(&mut **self)
            })?
            #[inline]
            fn end(self) -> fmt::Result {
                Ok(())
            }
        }
    };
}

impl ser::SerializeSeq for &mut Hasher {
    type Ok = ();
    type Error = fmt::Error;
    #[inline(always)]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> fmt::Result {
        value.serialize(&mut **self)?;
        self.end_word();
        Ok(())
    }
    #[inline]
    fn end(self) -> fmt::Result {
        Ok(())
    }
}

compound!(SerializeTuple, serialize_element());
compound!(SerializeTupleStruct, serialize_field());
compound!(SerializeTupleVariant, serialize_field());
compound!(SerializeMap, serialize_key(), serialize_value());
compound!(SerializeStruct, serialize_field(&'static str); skip_field);
compound!(SerializeStructVariant, serialize_field(&'static str); skip_field);

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn a_million_pairs_of_small_counters_all_hash_differently() {
        let pairs = (0..1000_u32).flat_map(|first| (0..1000).map(move |second| [first, second]));
        let mut hashes: Vec<u64> = pairs.map(|pair| Checksum::of(&pair[..]).to_bits()).collect();
        hashes.sort_unstable();
        hashes.dedup();
        assert_eq!(hashes.len(), 1_000_000);
    }

    #[test]
    fn rows_that_differ_a_little_or_only_in_their_order_never_hash_alike() {
        let (mut seen, mut count) = (BTreeSet::new(), 0);
        let mut note = |rows: &[(u32, u8, u64, u32)]| {
            seen.insert(Checksum::of(rows).to_bits());
            count += 1;
        };
        let blank = vec![(0, 0, 0, 0); 70];
        for (at, bit) in (0..70).flat_map(|at| (0..64).map(move |bit| (at, bit))) {
            let mut rows = blank.clone();
            rows[at].2 = 1 << bit;
            note(&rows);
            rows[at].0 = 1 << (bit % 32);
            note(&rows);
            rows[(at + 64) % 70].3 = 1 << (bit % 32);
            note(&rows);
        }
        // Small counters that rise in one row as they fall in another.
        for code in 1..4_u32.pow(8) {
            let digit = |place: u32| code >> (2 * place) & 3;
            note(&[0, 1, 2, 3].map(|row| (digit(row), 0, digit(row + 4).into(), 0)));
        }
        (0..70).for_each(|length| note(&blank[..length]));
        assert_eq!(seen.len(), count);
    }
}
