//! From a [`Value`] to any deserialisable type.
//!
//! It is as lenient as RON with all its extensions on: `Some` and the parentheses of a newtype may be left out.

use super::added::{Added, Blank, Shape};
use super::{Actor, Field, Link, Links, Name, Problem, Value, ValueError};
use crate::base::{short_name, unknown};
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};
use std::{cell::RefCell, fmt::Display};

impl de::Error for Problem {
    fn custom<T: Display>(message: T) -> Self {
        Self(message.to_string())
    }
    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Self(unknown("variant", name, known.iter().copied()))
    }
}

pub(super) fn decode<'de, S: DeserializeSeed<'de>>(
    value: &Value,
    seed: S,
    links: &dyn Links,
    added: Option<&Added>,
) -> Result<S::Value, ValueError> {
    let context = Context { links, added, trail: RefCell::default() };
    seed.deserialize(Reader { value, context: &context }).map_err(|problem| {
        let mut path = context.trail.take();
        path.reverse();
        ValueError { path, message: problem.0 }
    })
}

/// A name without its case and separators.
fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase)
}

struct Context<'a> {
    links: &'a dyn Links,
    added: Option<&'a Added>,
    /// The fields that an error has passed on its way out, innermost first.
    trail: RefCell<Vec<Field>>,
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    value: &'a Value,
    context: &'a Context<'a>,
}

impl<'a> Reader<'a> {
    fn at<'b>(self, value: &'b Value) -> Reader<'b>
    where
        'a: 'b,
    {
        Reader { value, context: self.context }
    }

    fn blame<T>(self, field: impl FnOnce() -> Field, result: Result<T, Problem>) -> Result<T, Problem> {
        result.inspect_err(|_| self.context.trail.borrow_mut().push(field()))
    }

    /// Looks through the parentheses of `(x)`, for types that are not themselves written in parentheses.
    fn bare(self) -> Self {
        match self.value {
            Value::Tuple(items) if items.len() == 1 => self.at(&items[0]),
            _ => self,
        }
    }

    /// Looks through the name of `Name(..)`, if it is the name of the struct that is wanted.
    fn unnamed(self, wanted: &str) -> Result<Self, Problem> {
        match self.value {
            Value::Variant(name, fields) if *name == short_name(wanted) => Ok(self.at(fields)),
            Value::Variant(name, _) => Err(Problem(format!("expected a `{}`, found `{name}`", short_name(wanted)))),
            _ => Ok(self),
        }
    }

    /// Hands a struct its fields, and then those that it has gained since they were saved.
    fn fields<'de, V: Visitor<'de>>(
        self,
        shape: Shape,
        items: &[(Name, Value)],
        visitor: V,
    ) -> Result<V::Value, Problem> {
        let saved = Walk { reader: self, items, next: 0 };
        let Some(added) = self.context.added else { return visitor.visit_map(saved) };
        let lacks = |field: &&'static str| added.has_field(shape, field) && items.iter().all(|item| item.0 != *field);
        let lacking = shape.1.iter().copied().filter(lacks).collect();
        visitor.visit_map(Filled { saved, lacking }).inspect_err(|problem| {
            // With a trail, it is the problem of a struct further in.
            if self.context.trail.borrow().is_empty() {
                added.note_field(shape, problem);
            }
        })
    }

    fn items<'de, V: Visitor<'de>>(self, items: &[Value], visitor: V) -> Result<V::Value, Problem> {
        let mut access = Walk { reader: self, items, next: 0 };
        let read = visitor.visit_seq(&mut access)?;
        match access.next {
            taken if taken == items.len() => Ok(read),
            taken => Err(Problem(format!("expected {taken} items, found {}", items.len()))),
        }
    }
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Problem;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.value {
            Value::Unit => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Int(value) => match (u64::try_from(*value), i64::try_from(*value)) {
                (Ok(value), _) => visitor.visit_u64(value),
                (_, Ok(value)) => visitor.visit_i64(value),
                _ => visitor.visit_i128(*value),
            },
            Value::F32(value) => visitor.visit_f32(*value),
            Value::F64(value) => visitor.visit_f64(*value),
            Value::Text(value) => visitor.visit_str(value),
            Value::Actor(actor) => visitor.visit_newtype_struct(actor.to_bits().into_deserializer()),
            Value::Option(None) => visitor.visit_none(),
            Value::Option(Some(value)) => visitor.visit_some(self.at(value)),
            // Serde buffers untagged and flattened values through here, and then needs a newtype to look like one.
            Value::Tuple(items) if items.len() == 1 => visitor.visit_newtype_struct(self.at(&items[0])),
            Value::List(items) | Value::Tuple(items) => self.items(items, visitor),
            Value::Struct(items) => visitor.visit_map(Walk { reader: self, items, next: 0 }),
            Value::Map(items) => visitor.visit_map(Walk { reader: self, items, next: 0 }),
            Value::Variant(name, fields) if **fields == Value::Unit => visitor.visit_str(name),
            Value::Variant(name, fields) => {
                let entry = [(name.clone(), self.at(fields).bare().value.clone())];
                visitor.visit_map(Walk { reader: self, items: &entry, next: 0 })
            }
        }
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.value {
            Value::Text(digits) => visitor.visit_u128(digits.parse().map_err(de::Error::custom)?),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        if let Value::Option(_) = self.value { self.deserialize_any(visitor) } else { visitor.visit_some(self) }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Problem> {
        let inner = self.unnamed(name)?;
        match inner.value {
            Value::Struct(fields) if !fields.is_empty() => {
                let field = &fields[0].0;
                self.blame(|| Field::Named(field.clone()), Err(Problem(unknown("field", field, []))))
            }
            _ => inner.deserialize_any(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Problem> {
        if name == Actor::MARK {
            let actor = match (self.value, self.value.as_link()) {
                (Value::Actor(actor), _) => *actor,
                (_, Some((None, placement))) => self.context.links.actor(placement).map_err(Problem)?,
                (_, Some(_)) => {
                    return Err(Problem("a handle cannot reach another level; make this field a `Link`".into()));
                }
                _ => return Err(Problem(format!("expected a handle, such as Link(\"name\"), found {}", self.value))),
            };
            return visitor.visit_newtype_struct(actor.to_bits().into_deserializer());
        }
        match self.value {
            Value::Variant(written, fields) if written == name => visitor.visit_newtype_struct(self.at(fields).bare()),
            _ => visitor.visit_newtype_struct(self.bare()),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.value {
            Value::Tuple(items) => self.items(items, visitor),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Problem> {
        if *self.value == Value::Unit { self.items(&[], visitor) } else { self.deserialize_seq(visitor) }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Problem> {
        self.unnamed(name)?.deserialize_tuple(length, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        known: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Problem> {
        if let (Link::MARK, Some((level, placement))) = (name, self.value.as_link()) {
            let link = self.context.links.link(level, placement).map_err(Problem)?;
            return self.at(&Value::of(&link).map_err(de::Error::custom)?).deserialize_any(visitor);
        }
        let inner = self.bare().unnamed(name)?;
        let items = match inner.value {
            Value::Unit => &[][..],
            Value::Struct(fields) => fields,
            other if name == Link::MARK => {
                return Err(Problem(format!("expected a link, such as Link(\"name\"), found {other}")));
            }
            other => {
                let fields = known.iter().map(|name| format!("{name}: ..")).collect::<Vec<_>>().join(", ");
                return Err(Problem(format!("expected ({fields}), found {other}")));
            }
        };
        match items.iter().find(|(field, _)| !known.contains(&&**field)) {
            Some((field, _)) => {
                let problem = Problem(unknown("field", field, known.iter().copied()));
                self.blame(|| Field::Named(field.clone()), Err(problem))
            }
            None => self.fields((name, known), items, visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Problem> {
        match self.bare().value {
            Value::Variant(name, fields) => visitor.visit_enum(Chosen { name, fields: self.at(fields) }),
            // A game's own `Handle(1, 2)` is written just like a handle.
            Value::Actor(actor) if variants.contains(&"Handle") => {
                let fields = Value::Tuple([actor.slot, actor.generation.get()].map(|it| Value::Int(it.into())).into());
                visitor.visit_enum(Chosen { name: "Handle", fields: self.at(&fields) })
            }
            // Editors write a choice as text, in their own style: `Long_bow` for `LongBow`.
            Value::Text(name) => {
                let mut alike = variants.iter().filter(|variant| letters(variant).eq(letters(name)));
                let name = if let (Some(only), None) = (alike.next(), alike.next()) { only } else { name.as_str() };
                visitor.visit_enum(Chosen { name, fields: self.at(&Value::Unit) })
            }
            other => Err(Problem(format!("expected the name of a variant, found {other}"))),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit map identifier
    }
}

/// Hands out the items of a list, a struct or a map.
struct Walk<'a, T> {
    reader: Reader<'a>,
    items: &'a [T],
    next: usize,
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
trait Key {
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
struct Filled<'a> {
    saved: Walk<'a, (Name, Value)>,
    lacking: Vec<&'static str>,
}

impl<'de> de::MapAccess<'de> for Filled<'_> {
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

struct Chosen<'a> {
    name: &'a str,
    fields: Reader<'a>,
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
