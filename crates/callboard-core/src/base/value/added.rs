//! Fields that a type has gained since a save was written.
//!
//! Serde does not say which fields have a default of their own, except by failing on the first that has none. So a
//! save is read again for each such field, which from then on is given the default of its type.

use super::Problem;
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserializer, Error as _, Visitor};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::iter;

/// A struct as serde describes it: its name, which is empty for a variant, and its fields.
pub(super) type Shape = (&'static str, &'static [&'static str]);

/// What the attempts to read one save have found to be missing from it.
#[derive(Default)]
pub(crate) struct Added {
    /// The registered types that lack a field at any depth, by their saved names.
    types: RefCell<BTreeSet<String>>,
    fields: RefCell<BTreeSet<(Shape, &'static str)>>,
}

impl Added {
    /// Calls `read` until it succeeds or finds nothing new, which takes at most a call for each type and field.
    pub fn retry<T, E>(&self, mut read: impl FnMut(&Self) -> Result<T, E>) -> Result<T, E> {
        let found = || self.types.borrow().len() + self.fields.borrow().len();
        loop {
            match (found(), read(self)) {
                (before, Err(_)) if found() > before => {}
                (_, outcome) => return outcome,
            }
        }
    }

    /// Like [`retry`](Self::retry), with a warning for each field that was given a default.
    pub fn retrying<T, E>(read: impl FnMut(&Self) -> Result<T, E>) -> Result<T, E> {
        let added = Self::default();
        let value = added.retry(read)?;
        for ((name, _), field) in added.fields.take() {
            let dot = if name.is_empty() { "" } else { "." };
            tracing::warn!("the save has no `{name}{dot}{field}`, so that takes the default of its type");
        }
        Ok(value)
    }

    #[inline]
    pub fn has_type(&self, saved: &str) -> bool {
        self.types.borrow().contains(saved)
    }

    /// A value of this type could not be read, for this reason.
    #[cold]
    pub fn note_type(&self, saved: &str, message: &str) {
        if message.contains("missing field") {
            self.types.borrow_mut().insert(saved.into());
        }
    }

    /// A struct has refused the fields that it was given.
    pub(super) fn note_field(&self, shape: Shape, problem: &Problem) {
        let missing = shape.1.iter().find(|field| problem.0 == Problem::missing_field(field).0);
        self.fields.borrow_mut().extend(missing.map(|&field| (shape, field)));
    }

    pub(super) fn has_field(&self, shape: Shape, field: &'static str) -> bool {
        self.fields.borrow().contains(&(shape, field))
    }
}

/// Gives the types of the standard library their defaults. A game's own type may have another default than its parts
/// do, so it is refused, unless it is a struct that tells serde all of its own.
#[derive(Clone, Copy)]
pub(super) struct Blank;

macro_rules! blanks {
    ($($($method:ident)* => $visit:ident($($value:expr)?);)*) => {$(
        blanks!(@each ($visit($($value)?)) $($method)*);
    )*};
    (@each $call:tt $($method:ident)*) => {$( blanks!(@one $method $call); )*};
    (@one $method:ident ($($call:tt)*)) => {
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
            visitor.$($call)*
        }
    };
}

impl<'de> Deserializer<'de> for Blank {
    type Error = Problem;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Problem> {
        Err(Problem::custom("its type has no known default"))
    }

    blanks! {
        deserialize_bool => visit_bool(false);
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128 => visit_u64(0);
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128 => visit_u64(0);
        deserialize_f32 deserialize_f64 => visit_f64(0.0);
        deserialize_char => visit_char('\0');
        deserialize_str deserialize_string => visit_str("");
        deserialize_unit => visit_unit();
        deserialize_option => visit_none();
        deserialize_seq => visit_seq(SeqDeserializer::new(iter::empty::<Blank>()));
        deserialize_map => visit_map(MapDeserializer::new(iter::empty::<(Blank, Blank)>()));
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_seq(SeqDeserializer::new(iter::repeat_n(Self, length)))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Problem> {
        self.deserialize_map(visitor)
    }

    serde::forward_to_deserialize_any! {
        bytes byte_buf unit_struct newtype_struct tuple_struct enum identifier ignored_any
    }
}

impl de::IntoDeserializer<'_, Problem> for Blank {
    type Deserializer = Self;
    fn into_deserializer(self) -> Self {
        self
    }
}
