//! From any serialisable value to a [`Value`].

use super::{Actor, Name, Problem, Value};
use serde::{Serialize, ser};
use std::fmt::Display;

impl ser::Error for Problem {
    fn custom<T: Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

pub(super) struct Builder;

type Built = Result<Value, Problem>;

fn variant(name: Option<&'static str>, fields: Value) -> Built {
    Ok(match name {
        Some(name) => Value::Variant(name.into(), Box::new(fields)),
        None => fields,
    })
}

macro_rules! simple {
    ($($method:ident $type:ty => $variant:ident),*) => {$(
        fn $method(self, value: $type) -> Built {
            Ok(Value::$variant(value.into()))
        }
    )*};
}

impl ser::Serializer for Builder {
    type Ok = Value;
    type Error = Problem;
    type SerializeSeq = Items;
    type SerializeTuple = Items;
    type SerializeTupleStruct = Items;
    type SerializeTupleVariant = Items;
    type SerializeMap = Entries;
    type SerializeStruct = Fields;
    type SerializeStructVariant = Fields;

    simple!(serialize_i8 i8 => Int, serialize_i16 i16 => Int, serialize_i32 i32 => Int, serialize_i64 i64 => Int);
    simple!(serialize_u8 u8 => Int, serialize_u16 u16 => Int, serialize_u32 u32 => Int, serialize_u64 u64 => Int);
    simple!(serialize_i128 i128 => Int, serialize_f32 f32 => F32, serialize_f64 f64 => F64);
    simple!(serialize_bool bool => Bool, serialize_char char => Text, serialize_str &str => Text);

    fn serialize_u128(self, value: u128) -> Built {
        Ok(value.try_into().map_or_else(|_| Value::Text(value.to_string()), Value::Int))
    }
    fn serialize_bytes(self, bytes: &[u8]) -> Built {
        Ok(Value::List(bytes.iter().map(|&byte| Value::Int(byte.into())).collect()))
    }
    fn serialize_none(self) -> Built {
        Ok(Value::Option(None))
    }
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Built {
        Ok(Value::Option(Some(Box::new(value.serialize(self)?))))
    }
    fn serialize_unit(self) -> Built {
        Ok(Value::Unit)
    }
    fn serialize_unit_struct(self, _: &str) -> Built {
        Ok(Value::Unit)
    }
    fn serialize_unit_variant(self, _: &str, _: u32, name: &'static str) -> Built {
        variant(Some(name), Value::Unit)
    }
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Built {
        match value.serialize(self)? {
            Value::Int(bits) if name == Actor::MARK => {
                Actor::from_bits(bits as u64).map(Value::Actor).ok_or_else(|| Problem("not a handle".into()))
            }
            value => Ok(Value::Tuple(vec![value])),
        }
    }
    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, name: &'static str, value: &T) -> Built {
        variant(Some(name), Value::Tuple(vec![value.serialize(self)?]))
    }
    fn serialize_seq(self, length: Option<usize>) -> Result<Items, Problem> {
        Ok(Items(None, Vec::with_capacity(length.unwrap_or(0))))
    }
    fn serialize_tuple(self, length: usize) -> Result<Items, Problem> {
        self.serialize_seq(Some(length))
    }
    fn serialize_tuple_struct(self, _: &str, length: usize) -> Result<Items, Problem> {
        self.serialize_seq(Some(length))
    }
    fn serialize_tuple_variant(self, _: &str, _: u32, name: &'static str, length: usize) -> Result<Items, Problem> {
        Ok(Items(Some(name), Vec::with_capacity(length)))
    }
    fn serialize_map(self, length: Option<usize>) -> Result<Entries, Problem> {
        Ok(Entries(Vec::with_capacity(length.unwrap_or(0)), Value::Unit))
    }
    fn serialize_struct(self, _: &str, length: usize) -> Result<Fields, Problem> {
        Ok(Fields(None, Vec::with_capacity(length)))
    }
    fn serialize_struct_variant(self, _: &str, _: u32, name: &'static str, length: usize) -> Result<Fields, Problem> {
        Ok(Fields(Some(name), Vec::with_capacity(length)))
    }
}

/// The variant's name, if it is one, and the items so far.
pub(super) struct Items(Option<&'static str>, Vec<Value>);
pub(super) struct Fields(Option<&'static str>, Vec<(Name, Value)>);
/// The entries so far, and the key that waits for its value.
pub(super) struct Entries(Vec<(Value, Value)>, Value);

macro_rules! compound {
    ($($trait:ident for $type:ident, $method:ident($($key:ident)?) => $shape:ident;)*) => {$(
        impl ser::$trait for $type {
            type Ok = Value;
            type Error = Problem;
            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result<(), Problem> {
                let item = value.serialize(Builder)?;
                $(let item = ($key.into(), item);)?
                self.1.push(item);
                Ok(())
            }
            fn end(self) -> Built {
                variant(self.0, Value::$shape(self.1))
            }
        }
    )*};
}

compound! {
    SerializeSeq for Items, serialize_element() => List;
    SerializeTuple for Items, serialize_element() => Tuple;
    SerializeTupleStruct for Items, serialize_field() => Tuple;
    SerializeTupleVariant for Items, serialize_field() => Tuple;
    SerializeStruct for Fields, serialize_field(key) => Struct;
    SerializeStructVariant for Fields, serialize_field(key) => Struct;
}

impl ser::SerializeMap for Entries {
    type Ok = Value;
    type Error = Problem;
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Problem> {
        self.1 = key.serialize(Builder)?;
        Ok(())
    }
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Problem> {
        self.0.push((std::mem::take(&mut self.1), value.serialize(Builder)?));
        Ok(())
    }
    fn end(self) -> Built {
        Ok(Value::Map(self.0))
    }
}
