//! A hash of any serialisable value that is the same on every platform.

use serde::{Deserialize, Serialize, ser};
use std::fmt;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A digest of a world's whole state. It prints as 16 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
        Hasher::of(value)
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

impl fmt::Debug for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

const BLOCK: usize = 4096;

/// Gathers values as little-endian bytes, and hashes them a block at a time, each seeded by the one before.
pub(crate) struct Hasher {
    block: [u8; BLOCK + 16],
    filled: usize,
    digest: u64,
}

impl Hasher {
    pub fn new() -> Self {
        Self { block: [0; BLOCK + 16], filled: 0, digest: 0 }
    }

    pub fn of(value: &(impl Serialize + ?Sized)) -> Checksum {
        let mut hasher = Self::new();
        hasher.add(value);
        hasher.finish()
    }

    /// A value that refuses to be written adds what it wrote until then, and a mark. Saving it reports the cause.
    #[inline]
    pub fn add(&mut self, value: &(impl Serialize + ?Sized)) {
        if value.serialize(&mut *self).is_err() {
            self.put([0xee]);
        }
    }

    pub fn finish(mut self) -> Checksum {
        self.flush();
        Checksum(self.digest)
    }

    #[inline(always)]
    fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        if self.filled > BLOCK {
            self.flush();
        }
        let at = self.filled.min(BLOCK);
        self.block[at..at + N].copy_from_slice(&bytes);
        self.filled = at + N;
    }

    #[cold]
    fn flush(&mut self) {
        self.digest = xxh3_64_with_seed(&self.block[..self.filled], self.digest);
        self.filled = 0;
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

    numbers!(serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64, serialize_i128 i128);
    numbers!(serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64, serialize_u128 u128);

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
        self.serialize_u32(index)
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

compound!(SerializeSeq, serialize_element());
compound!(SerializeTuple, serialize_element());
compound!(SerializeTupleStruct, serialize_field());
compound!(SerializeTupleVariant, serialize_field());
compound!(SerializeMap, serialize_key(), serialize_value());
compound!(SerializeStruct, serialize_field(&'static str); skip_field);
compound!(SerializeStructVariant, serialize_field(&'static str); skip_field);
