//! From a [`Value`] to any deserialisable type.
//!
//! It is as lenient as RON with all its extensions on: `Some` and the parentheses of a newtype may be left out.

mod access;

use self::access::{Chosen, Fields, Walk};
use super::added::{Added, Shape};
use super::{Field, Links, NoLinks, Problem, Value, ValueError};
use crate::base::{Actor, Link, short_name, unknown};
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};
use std::cell::RefCell;
use std::fmt::Display;

impl de::Error for Problem {
    fn custom<T: Display>(message: T) -> Self {
        Self(message.to_string())
    }
    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Self(unknown("variant", name, known.iter().copied()))
    }
}

impl Value {
    /// Reads a tree from a prefab or a level, where `links` gives each `Link(..)` its meaning.
    pub(crate) fn decode<'de, S: DeserializeSeed<'de>>(
        &self,
        seed: S,
        links: &dyn Links,
    ) -> Result<S::Value, ValueError> {
        Context { links, added: None, trail: RefCell::default() }.read(self, seed)
    }

    /// Reads a tree from a save, which may lack fields.
    pub(crate) fn decode_saved<'de, S: DeserializeSeed<'de>>(
        &self,
        seed: S,
        added: Option<&Added>,
    ) -> Result<S::Value, ValueError> {
        Context { links: &NoLinks, added, trail: RefCell::default() }.read(self, seed)
    }
}

/// A name without its case and separators.
fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase)
}

/// Whether a visitor wants a struct's fields, so that a name in front of them is the struct's and not a variant's.
///
/// Serde asks for the contents of tagged enums with `deserialize_any`, and says what it wants only in these words.
fn wants_fields(visitor: &dyn de::Expected) -> bool {
    let wanted = visitor.to_string();
    wanted.starts_with("internally tagged enum") || wanted.starts_with("struct ")
}

/// The `f32` that is nearest to the decimal number that was read as `wide`.
fn narrow(wide: f64) -> f32 {
    // Rounding twice goes wrong only if the first result is halfway between two `f32`s. The digits then decide.
    const DROPPED_BITS: u64 = (1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS)) - 1;
    let is_halfway = wide.to_bits() & DROPPED_BITS == DROPPED_BITS.div_ceil(2);
    if is_halfway { wide.to_string().parse().unwrap_or(wide as f32) } else { wide as f32 }
}

/// What a handle's `Handle(1, 2)` holds, for a game's own type of that name.
fn handle_fields(actor: Actor) -> Value {
    Value::Tuple([actor.slot, actor.generation.get()].map(|number| Value::Int(number.into())).into())
}

struct Context<'a> {
    links: &'a dyn Links,
    added: Option<&'a Added>,
    /// The fields that an error has passed on its way out, innermost first.
    trail: RefCell<Vec<Field>>,
}

impl Context<'_> {
    fn read<'de, S: DeserializeSeed<'de>>(&self, value: &Value, seed: S) -> Result<S::Value, ValueError> {
        let read = seed.deserialize(Reader { value, context: self });
        read.map_err(|problem| ValueError { path: self.trail.take().into_iter().rev().collect(), message: problem.0 })
    }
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

    /// An integer that is too wide for serde to turn into a float by itself.
    fn wide_integer(self) -> Option<f64> {
        match self.value {
            Value::Int(int) if i64::try_from(*int).is_err() && u64::try_from(*int).is_err() => Some(*int as f64),
            Value::Text(digits) if digits.parse::<i128>().is_err() => digits.parse::<u128>().ok().map(|int| int as f64),
            _ => None,
        }
    }

    /// The bounds of a range such as `1..5`, under the names that the range type `wanted` has for them.
    fn bounds_for(self, wanted: &str, known: &[&'static str]) -> Result<Option<Value>, Problem> {
        let Some((operator, bounds)) = self.value.as_range() else { return Ok(None) };
        let form = match wanted {
            "Range" => "1..5",
            "RangeInclusive" => "1..=5",
            "RangeFrom" => "1..",
            "RangeTo" => "..5",
            "RangeToInclusive" => "..=5",
            _ => return Err(Problem(format!("expected a `{}`, found the range {}", short_name(wanted), self.value))),
        };
        let (start, end) = (bounds.field("start"), bounds.field("end"));
        if form != format!("{}{operator}{}", start.map_or("", |_| "1"), end.map_or("", |_| "5")) {
            return Err(Problem(format!("expected a range such as {form}, found {}", self.value)));
        }
        let fields = known.iter().zip(start.into_iter().chain(end));
        Ok(Some(Value::Struct(fields.map(|(&name, bound)| (name.into(), bound.clone())).collect())))
    }

    /// The struct that a link or a range stands for, if this is one.
    fn spelled_out(self, (name, known): Shape) -> Result<Option<Value>, Problem> {
        let (Link::MARK, Some((level, placement))) = (name, self.value.as_link()) else {
            return self.bare().bounds_for(name, known);
        };
        Value::of(&self.context.links.link(level, placement).map_err(Problem)?).map(Some).map_err(de::Error::custom)
    }

    /// A struct's fields, and those that it has gained since they were saved. This is not compiled again for each struct.
    fn fields(self, shape @ (name, known): Shape) -> Result<Fields<'a>, Problem> {
        let items = match self.bare().unnamed(name)?.value {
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
        if let Some((field, _)) = items.iter().find(|(field, _)| !known.contains(&&**field)) {
            let problem = Problem(unknown("field", field, known.iter().copied()));
            return self.blame(|| Field::Named(field.clone()), Err(problem));
        }
        let is_added = |field: &&'static str| self.context.added.is_some_and(|added| added.has_field(shape, field));
        let lacking = known.iter().copied().filter(is_added).filter(|&field| items.iter().all(|item| item.0 != field));
        Ok(Fields { saved: Walk { reader: self, items, next: 0 }, lacking: lacking.collect() })
    }

    fn note_refusal(self, shape: Shape, problem: &Problem) {
        // With a trail, it is the problem of a struct further in.
        if let Some(added) = self.context.added.filter(|_| self.context.trail.borrow().is_empty()) {
            added.note_field(shape, problem);
        }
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
        if let Some((_, bounds)) = self.value.as_range() {
            return self.at(bounds).deserialize_any(visitor);
        }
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
            Value::Variant(_, fields) if matches!(**fields, Value::Struct(_)) && wants_fields(&visitor) => {
                self.at(fields).deserialize_any(visitor)
            }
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

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.value {
            Value::F64(wide) => visitor.visit_f32(narrow(*wide)),
            _ => self.deserialize_f64(visitor),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.wide_integer() {
            Some(number) => visitor.visit_f64(number),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.deserialize_byte_buf(visitor)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.value {
            Value::List(_) => visitor.visit_byte_buf(de::Deserialize::deserialize(self)?),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        if let Value::Option(_) = self.value { self.deserialize_any(visitor) } else { visitor.visit_some(self) }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Problem> {
        if name == "RangeFull" && self.value.as_range() == Some(("..", &Value::Unit)) {
            return visitor.visit_unit();
        }
        let inner = self.unnamed(name)?;
        match inner.value {
            // A migration may have removed the last field.
            Value::Struct(fields) if fields.is_empty() => visitor.visit_unit(),
            Value::Struct(fields) => {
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

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Problem> {
        match (self.value, length) {
            (Value::List(_), _) => self.deserialize_seq(visitor),
            (Value::Tuple(items), 1) if items.len() == 1 => self.items(items, visitor),
            // A newtype around this tuple has taken the one pair of parentheses that the two share.
            (only, 1) => self.items(std::slice::from_ref(only), visitor),
            (Value::Unit, _) => self.items(&[], visitor),
            _ => self.deserialize_seq(visitor),
        }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Problem> {
        match self.value {
            Value::Actor(actor) if name == "Handle" => self.at(&handle_fields(*actor)).deserialize_seq(visitor),
            _ => self.unnamed(name)?.deserialize_tuple(length, visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        known: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Problem> {
        let spelled_out = self.spelled_out((name, known))?;
        let fields = self.at(spelled_out.as_ref().unwrap_or(self.value)).fields((name, known))?;
        visitor.visit_map(fields).inspect_err(|problem| self.note_refusal((name, known), problem))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Problem> {
        let handle;
        let (name, fields): (&str, &Value) = match self.bare().value {
            Value::Variant(name, fields) => (name, fields),
            // Editors write a choice as text, in their own style: `Long_bow` for `LongBow`.
            Value::Text(name) => {
                let mut alike = variants.iter().filter(|variant| letters(variant).eq(letters(name)));
                (if let (Some(only), None) = (alike.next(), alike.next()) { only } else { name }, &Value::Unit)
            }
            // The parser knows no types, so it has taken a game's variants of these names for RON's own words.
            Value::Option(None) => ("None", &Value::Unit),
            Value::Option(Some(fields)) if variants.contains(&"Some") => ("Some", fields),
            Value::Bool(true) if variants.contains(&"true") => ("true", &Value::Unit),
            Value::Bool(false) if variants.contains(&"false") => ("false", &Value::Unit),
            Value::F64(f64::INFINITY) if variants.contains(&"inf") => ("inf", &Value::Unit),
            Value::F64(number) if number.is_nan() && variants.contains(&"NaN") => ("NaN", &Value::Unit),
            Value::Actor(actor) if variants.contains(&"Handle") => {
                handle = handle_fields(*actor);
                ("Handle", &handle)
            }
            other => return Err(Problem(format!("expected the name of a variant, found {other}"))),
        };
        visitor.visit_enum(Chosen { name, fields: self.at(fields) })
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 char str string unit map identifier
    }
}
