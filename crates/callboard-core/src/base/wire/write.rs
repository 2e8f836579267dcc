//! From any serialisable value to bytes.

use super::{Flaw, LONGEST_NAME, MOST_DEPTH, MOST_NAMES, tag};
use crate::base::{Actor, Boxed};
use serde::{Serialize, ser};
use std::collections::BTreeMap;

type Done = Result<(), Flaw>;

const RECENT: usize = 256;

/// Writes one value after another into a document.
pub(crate) struct Writer {
    body: Vec<u8>,
    /// Each name's number, from 1.
    numbers: BTreeMap<&'static str, u32>,
    /// The table of names, as it is stored.
    spelled: Vec<u8>,
    /// Numbers by the address of the name, which spares nearly every field a search.
    recent: [(&'static str, u32); RECENT],
    depth: usize,
    /// The next number is a handle's bits.
    in_handle: bool,
}

#[inline]
fn put_varint(out: &mut Vec<u8>, mut number: u64) {
    while number > 0x7f {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

impl Writer {
    pub fn new() -> Self {
        let (body, numbers, spelled) = Default::default();
        Self { body, numbers, spelled, recent: [("\0", 0); RECENT], depth: 0, in_handle: false }
    }

    #[inline]
    pub fn add(&mut self, value: &(impl Serialize + ?Sized)) -> Done {
        value.serialize(self)
    }

    /// How many bytes its values take.
    pub fn len(&self) -> usize {
        self.body.len()
    }

    /// Appends the document: its names, and then its values. The writer's next document begins with these names.
    pub fn finish(&mut self, out: &mut Vec<u8>) {
        out.reserve(self.spelled.len() + self.body.len() + 16);
        put_varint(out, self.numbers.len() as u64);
        out.extend_from_slice(&self.spelled);
        out.append(&mut self.body);
    }

    #[inline]
    pub fn open(&mut self, tag: u8) -> Result<&mut Self, Flaw> {
        self.depth += 1;
        if self.depth > MOST_DEPTH {
            return Err(Flaw::too_deep());
        }
        self.body.push(tag);
        Ok(self)
    }

    /// Ends a list, a tuple or a map.
    #[inline]
    pub fn close(&mut self) {
        self.depth -= 1;
        self.body.push(tag::END);
    }

    #[inline]
    fn wrap(&mut self, tag: u8, inside: impl FnOnce(&mut Self) -> Done) -> Done {
        inside(self.open(tag)?)?;
        self.depth -= 1;
        Ok(())
    }

    #[inline]
    fn name(&mut self, name: &'static str) -> Done {
        let place = ((name.as_ptr().addr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize % RECENT;
        if !std::ptr::eq(self.recent[place].0, name) || self.recent[place].1 == 0 {
            self.recent[place] = (name, self.number(name)?);
        }
        put_varint(&mut self.body, self.recent[place].1.into());
        Ok(())
    }

    #[inline(never)]
    fn number(&mut self, name: &'static str) -> Result<u32, Flaw> {
        if let Some(&number) = self.numbers.get(name) {
            return Ok(number);
        }
        if name.len() > LONGEST_NAME || self.numbers.len() == MOST_NAMES {
            return Err(Flaw::new(format_args!("a save has at most {MOST_NAMES} names of {LONGEST_NAME} bytes")));
        }
        self.spelled.push(name.len() as u8);
        self.spelled.extend_from_slice(name.as_bytes());
        let number = self.numbers.len() as u32 + 1;
        self.numbers.insert(name, number);
        Ok(number)
    }

    fn variant(&mut self, name: &'static str, fields: u8) -> Result<&mut Self, Flaw> {
        self.open(tag::VARIANT)?.name(name)?;
        self.open(fields)
    }

    fn long(&mut self, tag: u8, mut number: u128) -> Done {
        self.body.push(tag);
        while number > u64::MAX.into() {
            self.body.push(number as u8 | 0x80);
            number >>= 7;
        }
        put_varint(&mut self.body, number as u64);
        Ok(())
    }

    fn run(&mut self, tag: u8, bytes: &[u8]) -> Done {
        self.body.push(tag);
        put_varint(&mut self.body, bytes.len() as u64);
        self.body.extend_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn put<const N: usize>(&mut self, bytes: [u8; N]) -> Done {
        self.body.extend_from_slice(&bytes);
        Ok(())
    }
}

macro_rules! widened {
    ($($method:ident $type:ty => $wide:ident),*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Done {
            self.$wide(value.into())
        }
    )*};
}

impl ser::Serializer for &mut Writer {
    type Ok = ();
    type Error = Flaw;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    widened!(serialize_u8 u8 => serialize_u64, serialize_u16 u16 => serialize_u64, serialize_u32 u32 => serialize_u64);
    widened!(serialize_i8 i8 => serialize_i64, serialize_i16 i16 => serialize_i64, serialize_i32 i32 => serialize_i64);

    fn serialize_u64(self, value: u64) -> Done {
        if std::mem::take(&mut self.in_handle) {
            self.body.push(tag::ACTOR);
            put_varint(&mut self.body, value & u64::from(u32::MAX));
            put_varint(&mut self.body, value >> 32);
        } else if value < 128 {
            self.body.push(tag::SMALL + value as u8);
        } else {
            self.body.push(tag::NATURAL);
            put_varint(&mut self.body, value);
        }
        Ok(())
    }
    #[inline]
    fn serialize_i64(self, value: i64) -> Done {
        if value < 0 { self.long(tag::NEGATIVE, !value as u128) } else { self.serialize_u64(value as u64) }
    }
    fn serialize_u128(self, value: u128) -> Done {
        self.long(tag::NATURAL, value)
    }
    fn serialize_i128(self, value: i128) -> Done {
        if value < 0 { self.long(tag::NEGATIVE, !value as u128) } else { self.serialize_u128(value as u128) }
    }
    #[inline]
    fn serialize_bool(self, value: bool) -> Done {
        self.put([if value { tag::TRUE } else { tag::FALSE }])
    }
    #[inline]
    fn serialize_f32(self, value: f32) -> Done {
        let [a, b, c, d] = value.to_le_bytes();
        self.put([tag::F32, a, b, c, d])
    }
    #[inline]
    fn serialize_f64(self, value: f64) -> Done {
        self.body.push(tag::F64);
        self.put(value.to_le_bytes())
    }
    fn serialize_char(self, value: char) -> Done {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }
    fn serialize_str(self, value: &str) -> Done {
        self.run(tag::TEXT, value.as_bytes())
    }
    fn serialize_bytes(self, value: &[u8]) -> Done {
        self.run(tag::BYTES, value)
    }
    #[inline]
    fn serialize_none(self) -> Done {
        self.put([tag::NONE])
    }
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        self.wrap(tag::SOME, |this| this.add(value))
    }
    fn serialize_unit(self) -> Done {
        self.put([tag::UNIT])
    }
    fn serialize_unit_struct(self, _: &str) -> Done {
        self.serialize_unit()
    }
    fn serialize_unit_variant(self, _: &str, _: u32, name: &'static str) -> Done {
        self.wrap(tag::VARIANT, |this| this.name(name).and_then(|()| this.serialize_unit()))
    }
    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Done {
        self.in_handle = name == Actor::MARK;
        if self.in_handle { self.add(value) } else { self.wrap(tag::NEWTYPE, |this| this.add(value)) }
    }
    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, of: &str, _: u32, name: &'static str, value: &T) -> Done {
        let typed = of == Boxed::MARK;
        self.wrap(if typed { tag::TYPED } else { tag::VARIANT }, |this| {
            this.name(name)?;
            if typed { this.add(value) } else { this.wrap(tag::NEWTYPE, |this| this.add(value)) }
        })
        .map_err(|flaw| flaw.within(name))
    }
    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Self, Flaw> {
        self.open(tag::LIST)
    }
    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Self, Flaw> {
        self.open(tag::TUPLE)
    }
    #[inline]
    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self, Flaw> {
        self.open(tag::TUPLE)
    }
    fn serialize_tuple_variant(self, _: &str, _: u32, name: &'static str, _: usize) -> Result<Self, Flaw> {
        self.variant(name, tag::TUPLE)
    }
    fn serialize_map(self, _: Option<usize>) -> Result<Self, Flaw> {
        self.open(tag::MAP)
    }
    #[inline]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Self, Flaw> {
        self.open(tag::STRUCT)
    }
    fn serialize_struct_variant(self, _: &str, _: u32, name: &'static str, _: usize) -> Result<Self, Flaw> {
        self.variant(name, tag::STRUCT)
    }
}

/// Each trait has the byte that ends it, and how many levels that closes. The end of a variant's fields is its own too.
macro_rules! compound {
    ($($trait:ident, $end:expr, $levels:literal: $($method:ident($($name:ident)?)),*;)*) => {$(
        impl ser::$trait for &mut Writer {
            type Ok = ();
            type Error = Flaw;

            $(#[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Done {
                $(self.name($name)?;)?
                self.add(value)$(.map_err(|flaw| flaw.within($name)))?
            })*

            #[inline]
            fn end(self) -> Done {
                self.depth -= $levels;
                self.put([$end])
            }
        }
    )*};
}

compound! {
    SerializeSeq, tag::END, 1: serialize_element();
    SerializeTuple, tag::END, 1: serialize_element();
    SerializeTupleStruct, tag::END, 1: serialize_field();
    SerializeTupleVariant, tag::END, 2: serialize_field();
    SerializeMap, tag::END, 1: serialize_key(), serialize_value();
    SerializeStruct, 0, 1: serialize_field(name);
    SerializeStructVariant, 0, 2: serialize_field(name);
}
