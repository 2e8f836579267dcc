//! From any serialisable value to a [`Value`].
//!
//! It overwrites a tree and keeps that tree's buffers, so writing a value of the same shape again allocates nothing.

use super::{Name, Problem, Value};
use crate::base::Actor;
use serde::{Serialize, ser};
use std::fmt::Display;
use std::mem::take;

impl ser::Error for Problem {
    fn custom<T: Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

pub(super) struct Builder<'a>(pub &'a mut Value);

type Built<T = ()> = Result<T, Problem>;

impl<'a> Builder<'a> {
    fn set(self, value: Value) -> Built {
        *self.0 = value;
        Ok(())
    }

    /// The builder of a variant's fields.
    fn variant(self, name: &'static str) -> Self {
        if !matches!(self.0, Value::Variant(..)) {
            *self.0 = Value::Variant(name.into(), Box::default());
        }
        let Value::Variant(held, fields) = self.0 else { unreachable!("it was just made one") };
        *held = name.into();
        Builder(fields)
    }

    fn items(self, length: usize, shape: fn(Vec<Value>) -> Value) -> Built<Parts<'a, Value>> {
        let old = if let Value::List(items) | Value::Tuple(items) = self.0 { take(items) } else { Vec::new() };
        Ok(self.parts(old, length, shape))
    }

    fn parts<T>(self, mut parts: Vec<T>, length: usize, shape: fn(Vec<T>) -> Value) -> Parts<'a, T> {
        parts.reserve_exact(length.saturating_sub(parts.len()));
        Parts { whole: self, parts, written: 0, shape }
    }
}

macro_rules! simple {
    ($($method:ident $type:ty => $variant:ident),*) => {$(
        fn $method(self, value: $type) -> Built {
            self.set(Value::$variant(value.into()))
        }
    )*};
}

impl<'a> ser::Serializer for Builder<'a> {
    type Ok = ();
    type Error = Problem;
    type SerializeSeq = Parts<'a, Value>;
    type SerializeTuple = Parts<'a, Value>;
    type SerializeTupleStruct = Parts<'a, Value>;
    type SerializeTupleVariant = Parts<'a, Value>;
    type SerializeMap = Parts<'a, (Value, Value)>;
    type SerializeStruct = Parts<'a, (Name, Value)>;
    type SerializeStructVariant = Parts<'a, (Name, Value)>;

    simple!(serialize_i8 i8 => Int, serialize_i16 i16 => Int, serialize_i32 i32 => Int, serialize_i64 i64 => Int);
    simple!(serialize_u8 u8 => Int, serialize_u16 u16 => Int, serialize_u32 u32 => Int, serialize_u64 u64 => Int);
    simple!(serialize_i128 i128 => Int, serialize_f32 f32 => F32, serialize_f64 f64 => F64, serialize_bool bool => Bool);

    fn serialize_char(self, value: char) -> Built {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }
    fn serialize_str(self, value: &str) -> Built {
        let mut text = if let Value::Text(text) = self.0 { take(text) } else { String::new() };
        value.clone_into(&mut text);
        self.set(Value::Text(text))
    }
    fn serialize_u128(self, value: u128) -> Built {
        self.set(value.try_into().map_or_else(|_| Value::Text(value.to_string()), Value::Int))
    }
    fn serialize_bytes(self, bytes: &[u8]) -> Built {
        self.collect_seq(bytes)
    }
    fn serialize_none(self) -> Built {
        self.set(Value::Option(None))
    }
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Built {
        let mut inner = if let Value::Option(inner) = self.0 { inner.take() } else { None }.unwrap_or_default();
        value.serialize(Builder(&mut inner))?;
        self.set(Value::Option(Some(inner)))
    }
    fn serialize_unit(self) -> Built {
        self.set(Value::Unit)
    }
    fn serialize_unit_struct(self, _: &str) -> Built {
        self.set(Value::Unit)
    }
    fn serialize_unit_variant(self, _: &str, _: u32, name: &'static str) -> Built {
        self.variant(name).set(Value::Unit)
    }
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Built {
        if name == Actor::MARK {
            value.serialize(Builder(self.0))?;
            let actor = if let Value::Int(bits) = *self.0 { Actor::from_bits(bits as u64) } else { None };
            return self.set(Value::Actor(actor.ok_or_else(|| Problem("not a handle".into()))?));
        }
        let mut one = self.items(1, Value::Tuple)?;
        value.serialize(Builder(one.next()))?;
        one.finish()
    }
    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, name: &'static str, value: &T) -> Built {
        self.variant(name).serialize_newtype_struct("", value)
    }
    fn serialize_seq(self, length: Option<usize>) -> Built<Self::SerializeSeq> {
        self.items(length.unwrap_or(0), Value::List)
    }
    fn serialize_tuple(self, length: usize) -> Built<Self::SerializeSeq> {
        self.items(length, Value::Tuple)
    }
    fn serialize_tuple_struct(self, _: &str, length: usize) -> Built<Self::SerializeSeq> {
        self.items(length, Value::Tuple)
    }
    fn serialize_tuple_variant(self, _: &str, _: u32, name: &'static str, length: usize) -> Built<Self::SerializeSeq> {
        self.variant(name).items(length, Value::Tuple)
    }
    fn serialize_map(self, length: Option<usize>) -> Built<Self::SerializeMap> {
        let old = if let Value::Map(entries) = self.0 { take(entries) } else { Vec::new() };
        Ok(self.parts(old, length.unwrap_or(0), Value::Map))
    }
    fn serialize_struct(self, _: &str, length: usize) -> Built<Self::SerializeStruct> {
        let old = if let Value::Struct(fields) = self.0 { take(fields) } else { Vec::new() };
        Ok(self.parts(old, length, Value::Struct))
    }
    fn serialize_struct_variant(self, _: &str, _: u32, name: &'static str, len: usize) -> Built<Self::SerializeStruct> {
        self.variant(name).serialize_struct("", len)
    }
}

/// The items, fields or entries of a value. Those past the written ones are left from the old tree.
pub(super) struct Parts<'a, T> {
    whole: Builder<'a>,
    parts: Vec<T>,
    written: usize,
    shape: fn(Vec<T>) -> Value,
}

impl<T: Default> Parts<'_, T> {
    fn current(&mut self) -> &mut T {
        if self.parts.len() == self.written {
            self.parts.push(T::default());
        }
        &mut self.parts[self.written]
    }

    fn next(&mut self) -> &mut T {
        self.current();
        self.written += 1;
        &mut self.parts[self.written - 1]
    }

    fn finish(mut self) -> Built {
        self.parts.truncate(self.written);
        self.whole.set((self.shape)(self.parts))
    }
}

macro_rules! compound {
    ($($trait:ident for $part:ty, $method:ident($($key:ident)?);)*) => {$(
        impl ser::$trait for Parts<'_, $part> {
            type Ok = ();
            type Error = Problem;
            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Built {
                let part = self.next();
                $(
                    part.0 = $key.into();
                    let part = &mut part.1;
                )?
                value.serialize(Builder(part))
            }
            fn end(self) -> Built {
                self.finish()
            }
        }
    )*};
}

compound! {
    SerializeSeq for Value, serialize_element();
    SerializeTuple for Value, serialize_element();
    SerializeTupleStruct for Value, serialize_field();
    SerializeTupleVariant for Value, serialize_field();
    SerializeStruct for (Name, Value), serialize_field(key);
    SerializeStructVariant for (Name, Value), serialize_field(key);
}

impl ser::SerializeMap for Parts<'_, (Value, Value)> {
    type Ok = ();
    type Error = Problem;
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Built {
        key.serialize(Builder(&mut self.current().0))
    }
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Built {
        value.serialize(Builder(&mut self.next().1))
    }
    fn end(self) -> Built {
        self.finish()
    }
}
