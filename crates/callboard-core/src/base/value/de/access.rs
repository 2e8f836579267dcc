//! Hands the parts of a list, a map, a struct or a variant to serde.

use super::super::added::Blank;
use super::super::{Field, Name, Problem, Value};
use super::Reader;
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

/// Hands out the items of a list, a struct or a map.
pub(super) struct Walk<'a, T> {
    pub reader: Reader<'a>,
    pub items: &'a [T],
    pub next: usize,
}

impl<'de> de::SeqAccess<'de> for Walk<'_, Value> {
    type Error = Problem;
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Problem> {
        let (index, reader) = (self.next, self.reader);
        let Some(item) = self.items.get(index) else { return Ok(None) };
        self.next += 1;
        reader.blame(|| Field::Index(index), seed.deserialize(reader.at(item)).map(Some))
    }
    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len() - self.next)
    }
}

/// The key of a struct's field or of a map's entry.
pub(super) trait Key {
    fn read<'de, S: DeserializeSeed<'de>>(&self, reader: Reader, seed: S) -> Result<S::Value, Problem>;
    fn field(&self, index: usize) -> Field;
}

impl Key for Name {
    fn read<'de, S: DeserializeSeed<'de>>(&self, _: Reader, seed: S) -> Result<S::Value, Problem> {
        seed.deserialize(de::value::StrDeserializer::new(self))
    }
    fn field(&self, _: usize) -> Field {
        Field::Named(self.clone())
    }
}

impl Key for Value {
    fn read<'de, S: DeserializeSeed<'de>>(&self, reader: Reader, seed: S) -> Result<S::Value, Problem> {
        seed.deserialize(reader.at(self))
    }
    fn field(&self, index: usize) -> Field {
        if let Self::Text(text) = self { Field::Named(text.clone().into()) } else { Field::Index(index) }
    }
}

impl<'de, K: Key> de::MapAccess<'de> for Walk<'_, (K, Value)> {
    type Error = Problem;
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Problem> {
        let Some((key, _)) = self.items.get(self.next) else { return Ok(None) };
        self.reader.blame(|| key.field(self.next), key.read(self.reader, seed).map(Some))
    }
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Problem> {
        let index = self.next;
        let (key, value) = self.items.get(index).ok_or_else(|| Problem("a value was read without its key".into()))?;
        self.next += 1;
        self.reader.blame(|| key.field(index), seed.deserialize(self.reader.at(value)))
    }
}

/// A struct's saved fields, followed by a default for each that is lacking.
pub(super) struct Fields<'a> {
    pub saved: Walk<'a, (Name, Value)>,
    pub lacking: Vec<&'static str>,
}

impl<'de> de::MapAccess<'de> for Fields<'_> {
    type Error = Problem;
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Problem> {
        match self.lacking.last() {
            Some(&field) if self.saved.next == self.saved.items.len() => {
                seed.deserialize(field.into_deserializer()).map(Some)
            }
            _ => self.saved.next_key_seed(seed),
        }
    }
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Problem> {
        match self.lacking.pop_if(|_| self.saved.next == self.saved.items.len()) {
            Some(field) => seed.deserialize(Blank).map_err(|_| de::Error::missing_field(field)),
            None => self.saved.next_value_seed(seed),
        }
    }
}

/// A variant's name and fields.
pub(super) struct Chosen<'a> {
    pub name: &'a str,
    pub fields: Reader<'a>,
}

impl<'de> de::EnumAccess<'de> for Chosen<'_> {
    type Error = Problem;
    type Variant = Self;
    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Problem> {
        Ok((seed.deserialize(de::value::StrDeserializer::<Problem>::new(self.name))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Chosen<'_> {
    type Error = Problem;
    fn unit_variant(self) -> Result<(), Problem> {
        if *self.fields.value == Value::Unit { Ok(()) } else { Err(Problem(format!("`{}` has no fields", self.name))) }
    }
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Problem> {
        seed.deserialize(self.fields.bare())
    }
    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Problem> {
        self.fields.deserialize_tuple(length, visitor)
    }
    fn struct_variant<V: Visitor<'de>>(self, known: &'static [&'static str], visitor: V) -> Result<V::Value, Problem> {
        self.fields.deserialize_struct("", known, visitor)
    }
}
