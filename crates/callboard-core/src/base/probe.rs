//! A deserialiser that leads a type to one place within it, and notes what the type asks for there.

use super::actor::Actor;
use super::link::Link;
use super::schema::Schema;
use serde::de::value::Error;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};
use std::any::type_name;
use std::cell::Cell;
use std::marker::PhantomData;

/// How many values may be made up to reach one place. It stops a type whose first variant holds itself.
const MOST_FILLERS: u32 = 128;

pub(crate) enum Asked {
    Leaf(Schema),
    Option,
    List,
    Map,
    Tuple(usize),
    Struct(&'static [&'static str]),
    Enum(&'static [&'static str]),
}

/// What a type does at one place within it.
pub(crate) struct Finding {
    pub asked: Asked,
    /// Serde's name for the struct or enum, if it is one.
    pub name: Option<&'static str>,
    /// The Rust type of the field or item. A variant and the inside of an option have none.
    pub declared: Option<&'static str>,
    /// The Rust type that is built there, which is the inner one if the declared type is a wrapper such as `Box`.
    pub built: &'static str,
}

/// Probes one type. It is compiled for that type, since a type-erased deserialiser would hide the Rust types inside.
#[derive(Clone, Copy)]
pub(crate) struct Prober(fn(Probe));

impl Prober {
    pub fn of<T: DeserializeOwned>() -> Self {
        Self(|probe| _ = probe.fill(PhantomData::<T>))
    }

    /// Each step of `way` is the number of a field, a variant or an item; for a map, 0 is the key and 1 the value.
    pub fn probe(self, way: &[usize]) -> Option<Finding> {
        self.run(way, Notes::default())
    }

    /// Like [`probe`](Self::probe), but it enters a newtype as a tuple of one, which shows the field's declared type.
    /// Only a derived `Deserialize` is sure to allow that.
    pub fn probe_types(self, way: &[usize]) -> Option<Finding> {
        self.run(way, Notes { newtypes_as_tuples: true, ..Notes::default() })
    }

    fn run(self, way: &[usize], notes: Notes) -> Option<Finding> {
        self.0(Probe { way: Some(way), notes: &notes });
        notes.found.take()
    }
}

#[derive(Default)]
struct Notes {
    newtypes_as_tuples: bool,
    declared: Cell<Option<&'static str>>,
    found: Cell<Option<Finding>>,
    fillers: Cell<u32>,
}

#[derive(Clone, Copy)]
struct Probe<'a> {
    /// `None` for a filler: an earlier item of a tuple, or a map's key, which only has to be got past.
    way: Option<&'a [usize]>,
    notes: &'a Notes,
}

fn stop() -> Error {
    de::Error::custom("only probing")
}

impl<'a> Probe<'a> {
    /// Stops if this is the place. Otherwise it gives the next step, which a filler lacks, and what follows that.
    fn meet(
        self,
        built: &'static str,
        asked: Asked,
        name: Option<&'static str>,
    ) -> Result<(Option<usize>, Self), Error> {
        match self.way {
            Some([]) => {
                self.notes.found.set(Some(Finding { asked, name, declared: self.notes.declared.get(), built }));
                Err(stop())
            }
            Some([step, rest @ ..]) => Ok((Some(*step), Self { way: Some(rest), ..self })),
            None if self.notes.fillers.replace(self.notes.fillers.get() + 1) < MOST_FILLERS => Ok((None, self)),
            None => Err(stop()),
        }
    }

    fn fill<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        if matches!(self.way, Some([])) {
            self.notes.declared.set(Some(type_name::<S::Value>()));
        }
        seed.deserialize(self)
    }

    fn items(self, step: Option<usize>, count: usize) -> Items<'a> {
        Items { inner: self, step, next: 0, count, names: &[] }
    }

    fn tuple<'de, V: Visitor<'de>>(self, name: Option<&'static str>, count: usize, to: V) -> Result<V::Value, Error> {
        let (step, inner) = self.meet(type_name::<V::Value>(), Asked::Tuple(count), name)?;
        to.visit_seq(inner.items(step, count))
    }

    fn fields<'de, V: Visitor<'de>>(
        self,
        name: Option<&'static str>,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let (step, inner) = self.meet(type_name::<V::Value>(), Asked::Struct(names), name)?;
        visitor.visit_map(Items { inner, step, next: step.unwrap_or(0), count: names.len(), names })
    }
}

macro_rules! plain {
    ($($method:ident: $schema:expr, $visit:ident($($filler:expr)?);)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.meet(type_name::<V::Value>(), Asked::Leaf($schema), None)?;
            visitor.$visit($($filler)?)
        }
    )*};
}

macro_rules! integers {
    ($($method:ident $type:ty),*) => {
        plain! { $($method: Schema::Int(<$type>::MIN.into(), <$type>::MAX.into()), visit_u8(1);)* }
    };
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    integers!(deserialize_i8 i8, deserialize_i16 i16, deserialize_i32 i32, deserialize_i64 i64, deserialize_i128 i128);
    integers!(deserialize_u8 u8, deserialize_u16 u16, deserialize_u32 u32, deserialize_u64 u64);

    plain! {
        deserialize_any: Schema::Any, visit_u8(1);
        deserialize_unit: Schema::Unit, visit_unit();
        deserialize_bool: Schema::Bool, visit_bool(false);
        deserialize_u128: Schema::Int(0, i128::MAX), visit_u8(1);
        deserialize_f32: Schema::Float, visit_f32(1.0);
        deserialize_f64: Schema::Float, visit_f64(1.0);
        deserialize_char: Schema::Text, visit_char('a');
        deserialize_str: Schema::Text, visit_str("");
        deserialize_string: Schema::Text, visit_str("");
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.meet(type_name::<V::Value>(), Asked::Option, None)? {
            (Some(_), inner) => visitor.visit_some(inner),
            (None, _) => visitor.visit_none(),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Error> {
        if name == Actor::MARK {
            self.meet(type_name::<V::Value>(), Asked::Leaf(Schema::Handle), None)?;
            return visitor.visit_newtype_struct(Actor::NOBODY.to_bits().into_deserializer());
        }
        if self.notes.newtypes_as_tuples && self.way.is_some() {
            return self.tuple(Some(name), 1, visitor);
        }
        visitor.visit_newtype_struct(self.meet(type_name::<V::Value>(), Asked::Tuple(1), Some(name))?.1)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let (step, inner) = self.meet(type_name::<V::Value>(), Asked::List, None)?;
        visitor.visit_seq(inner.items(step, step.map_or(0, |_| 1)))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.tuple(None, length, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.tuple(Some(name), length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let (step, inner) = self.meet(type_name::<V::Value>(), Asked::Map, None)?;
        visitor.visit_map(inner.items(step, step.map_or(0, |_| 2)))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        if name == Link::MARK {
            self.meet(type_name::<V::Value>(), Asked::Leaf(Schema::Link), None)?;
        }
        self.fields(Some(name), fields, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let (step, inner) = self.meet(type_name::<V::Value>(), Asked::Enum(variants), Some(name))?;
        visitor.visit_enum(Chosen(variants.get(step.unwrap_or(0)).ok_or_else(stop)?, inner))
    }

    serde::forward_to_deserialize_any! { bytes byte_buf identifier ignored_any }
}

/// The items of a list or a tuple, the fields of a struct, or with no names the key and the value of a map's entry.
struct Items<'a> {
    inner: Probe<'a>,
    step: Option<usize>,
    next: usize,
    count: usize,
    names: &'static [&'static str],
}

impl<'a> Items<'a> {
    fn take(&mut self) -> Option<Probe<'a>> {
        let way = self.inner.way.filter(|_| self.step == Some(self.next));
        self.next += 1;
        (self.next <= self.count).then_some(Probe { way, ..self.inner })
    }
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Error;
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.take().map(|item| item.fill(seed)).transpose()
    }
}

impl<'de> de::MapAccess<'de> for Items<'_> {
    type Error = Error;
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        match self.names.get(self.next) {
            Some(name) => seed.deserialize(name.into_deserializer()).map(Some),
            None => de::SeqAccess::next_element_seed(self, seed),
        }
    }
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.take().ok_or_else(stop)?.fill(seed)
    }
}

struct Chosen<'a>(&'static str, Probe<'a>);

impl<'de, 'a> de::EnumAccess<'de> for Chosen<'a> {
    type Error = Error;
    type Variant = Probe<'a>;
    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Probe<'a>), Error> {
        Ok((seed.deserialize(self.0.into_deserializer())?, self.1))
    }
}

impl<'de> de::VariantAccess<'de> for Probe<'_> {
    type Error = Error;
    fn unit_variant(self) -> Result<(), Error> {
        self.meet(type_name::<()>(), Asked::Leaf(Schema::Unit), None).map(drop)
    }
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        self.meet(type_name::<()>(), Asked::Tuple(1), None)?.1.fill(seed)
    }
    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.tuple(None, length, visitor)
    }
    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Result<V::Value, Error> {
        self.fields(None, fields, visitor)
    }
}
