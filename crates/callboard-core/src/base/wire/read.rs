//! From bytes to any deserialisable type. A field that the type does not have is an error.

use super::cursor::{Cursor, Position, Token};
use super::upgrade::Upgrade;
use super::{Flaw, MOST_DEPTH, tag};
use crate::base::{Actor, Added, Limits, Types, Value, printable, unknown};
use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

/// Reads one value after another from a document.
pub(crate) struct Reader<'de, 'n> {
    pub cursor: Cursor<'de, 'n>,
    pub upgrade: Upgrade<'n>,
    /// With `None`, a missing field is an error.
    pub added: Option<&'n Added>,
    substitute: Option<Box<Value>>,
    depth: usize,
    /// How many more bytes of memory the items of lists and maps may take.
    room: usize,
}

impl<'de, 'n> Reader<'de, 'n> {
    pub fn new(cursor: Cursor<'de, 'n>) -> Self {
        Self { cursor, upgrade: Upgrade::NONE, added: None, substitute: None, depth: 0, room: usize::MAX }
    }

    /// A reader for the schema's records, in which a few bytes can stand for a large struct. It refuses a document
    /// that would take more memory than any real one of its length.
    pub fn bounded(cursor: Cursor<'de, 'n>) -> Self {
        /// An empty step of a recording has the highest ratio: two bytes for a struct of over a hundred.
        const BYTES_PER_BYTE: usize = 64;
        let room = (cursor.left() as usize).saturating_mul(BYTES_PER_BYTE).saturating_add(1 << 20);
        Self { room: room.min(Self::MOST_ROOM), ..Self::new(cursor) }
    }

    /// The most memory that a [`bounded`](Self::bounded) reader gives any document.
    pub const MOST_ROOM: usize = 7 * Limits::FILE_BYTES;

    #[inline]
    pub fn spend(&mut self, bytes: usize) -> Result<(), Flaw> {
        self.room = self.room.checked_sub(bytes).ok_or_else(|| Flaw::new("it is too large to unfold"))?;
        Ok(())
    }

    pub fn read<T: Deserialize<'de>>(&mut self) -> Result<T, Flaw> {
        T::deserialize(self)
    }

    /// Whether a value of the type that the save knows by this name must be read by way of a tree.
    #[inline]
    pub fn needs_tree(&self, saved: &str) -> bool {
        self.substitute.is_some()
            || self.upgrade.rewrites(saved)
            || self.added.is_some_and(|added| added.has_type(saved))
    }

    /// Reads a value of the registered type that the save knows by this name.
    pub fn typed<S: DeserializeSeed<'de>>(&mut self, saved: &str, seed: S) -> Result<S::Value, Flaw> {
        if !self.needs_tree(saved) {
            return self.unchanged(saved, seed);
        }
        let tree = match self.substitute.take() {
            Some(tree) => self.cursor.step_over().map(|_| *tree),
            None => self.tree(saved),
        };
        tree.and_then(|tree| Ok(tree.decode_saved(seed, self.added)?)).map_err(|flaw| flaw.within(saved))
    }

    /// The same, for one that needs no tree.
    #[inline]
    pub fn unchanged<S: DeserializeSeed<'de>>(&mut self, saved: &str, seed: S) -> Result<S::Value, Flaw> {
        seed.deserialize(&mut *self).map_err(|flaw| {
            if let Some(added) = self.added {
                added.note_type(saved, flaw.0.message());
            }
            flaw.within(saved)
        })
    }

    /// A reader for a look at what comes next, which leaves this one where it is.
    pub fn ahead(&self) -> Self {
        Self { substitute: None, ..*self }
    }

    /// The next value as a tree, with the changes to its type applied. `saved` is that type's name in the save.
    pub fn tree(&mut self, saved: &str) -> Result<Value, Flaw> {
        let mut value = self.cursor.value(self.upgrade)?;
        self.upgrade.apply(saved, &mut value).map(|()| value)
    }

    /// Has the next call of [`typed`](Self::typed) read this tree in place of the stored value.
    pub fn substitute(&mut self, tree: Value) {
        self.substitute = Some(Box::new(tree));
    }

    /// What this build calls a type.
    fn type_name<'a>(&self, saved: &'a str) -> Result<&'a str, Flaw>
    where
        'n: 'a,
    {
        let removed = || format!("it holds the removed type `{}`, so it needs a migration", printable(saved));
        let name = self.upgrade.name(saved).ok_or_else(|| Flaw::new(removed()))?;
        Types::current(|types| types.saved(name, None)).map(|_| name).map_err(Flaw::new)
    }

    /// Goes one level deeper. The caller comes back up, also after an error.
    #[inline]
    fn descend(&mut self) -> Result<(), Flaw> {
        if self.depth == MOST_DEPTH {
            return Err(Flaw::too_deep());
        }
        self.depth += 1;
        Ok(())
    }
}

/// Reads something one level deeper. A method that took a closure would be compiled again for each visitor and use.
macro_rules! nested {
    ($reader:ident, $read:expr) => {{
        $reader.descend()?;
        let read = $read;
        $reader.depth -= 1;
        read
    }};
}

/// Has a visitor walk a list, a map or a struct, and checks that it got to the end.
macro_rules! walk {
    ($reader:ident, $named:expr, $ended:expr, |$walk:ident| $visit:expr) => {
        nested!($reader, {
            let $walk = &mut Walk { reader: &mut *$reader, named: $named, taken: 0, field: "", ended: $ended };
            match $visit {
                Ok(read) => $walk.expect_end().and(Ok(read)),
                failed => failed,
            }
        })
    };
}

/// Takes the short way for the most common values.
macro_rules! integers {
    ($($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Flaw> {
            match self.cursor.small() {
                Some(number) => visitor.visit_u64(number.into()),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Reader<'de, '_> {
    type Error = Flaw;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Flaw> {
        match self.cursor.token()? {
            Token::Unit => visitor.visit_unit(),
            Token::Bool(value) => visitor.visit_bool(value),
            Token::Natural(value) => match value.try_into() {
                Ok(value) => visitor.visit_u64(value),
                Err(_) => visitor.visit_u128(value),
            },
            Token::Negative(value) => match value.try_into() {
                Ok(value) => visitor.visit_i64(value),
                Err(_) => visitor.visit_i128(value),
            },
            Token::F32(value) => visitor.visit_f32(value),
            Token::F64(value) => visitor.visit_f64(value),
            Token::Text(text) => visitor.visit_borrowed_str(text),
            Token::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            Token::Actor(actor) => visitor.visit_newtype_struct(actor.to_bits().into_deserializer()),
            Token::None => visitor.visit_none(),
            Token::Some => nested!(self, visitor.visit_some(&mut *self)),
            Token::Newtype => nested!(self, visitor.visit_newtype_struct(&mut *self)),
            Token::List | Token::Tuple => walk!(self, false, false, |walk| visitor.visit_seq(&mut *walk)),
            token @ (Token::Map | Token::Struct) => {
                walk!(self, matches!(token, Token::Struct), false, |walk| visitor.visit_map(&mut *walk))
            }
            // Serde buffers untagged and flattened values through here, and wants a variant as text or as a map.
            Token::Variant(name) if self.cursor.accept(tag::UNIT) => visitor.visit_borrowed_str(name),
            token @ (Token::Variant(name) | Token::Typed(name)) => {
                nested!(self, visitor.visit_map(Chosen::new(self, name, matches!(token, Token::Typed(_)))))
            }
        }
    }

    integers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_i32);

    #[inline]
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Flaw> {
        if self.cursor.accept(tag::F32) { visitor.visit_f32(self.cursor.f32()?) } else { self.deserialize_any(visitor) }
    }

    /// A field may have become optional since it was saved.
    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Flaw> {
        if self.cursor.accept(tag::NONE) {
            return visitor.visit_none();
        }
        self.cursor.accept(tag::SOME);
        nested!(self, visitor.visit_some(&mut *self))
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Flaw> {
        if !self.cursor.accept(tag::STRUCT) {
            return self.deserialize_any(visitor);
        }
        match self.cursor.next_name()? {
            Some(field) => Err(Flaw::new(unknown("field", field, []))),
            None => visitor.visit_unit(),
        }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Flaw> {
        match name {
            Actor::MARK => match self.cursor.token()? {
                Token::Actor(actor) => visitor.visit_newtype_struct(actor.to_bits().into_deserializer()),
                _ => Err(Flaw::new("expected a handle")),
            },
            Position::MARK => {
                let position = self.cursor.left();
                self.cursor.step_over()?;
                visitor.visit_newtype_struct(position.into_deserializer())
            }
            _ => {
                self.cursor.accept(tag::NEWTYPE);
                nested!(self, visitor.visit_newtype_struct(&mut *self))
            }
        }
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Flaw> {
        // A type may have had no fields when it was saved.
        let ended = !self.cursor.accept(tag::STRUCT);
        if ended && !self.cursor.accept(tag::UNIT) {
            return Err(Flaw::new(format_args!("expected {}", &visitor as &dyn de::Expected)));
        }
        walk!(self, true, ended, |walk| visitor.visit_map(&mut *walk))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Flaw> {
        let (name, typed) = match self.cursor.token()? {
            Token::Variant(name) => (name, false),
            Token::Typed(name) => (name, true),
            _ => return Err(Flaw::new(format_args!("expected {}", &visitor as &dyn de::Expected))),
        };
        nested!(self, visitor.visit_enum(Chosen::new(self, name, typed)))
    }

    /// Serde passes over the fields that a type does not know in this way, which would lose them.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Flaw> {
        Err(Flaw::new("unknown field"))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i64 i128 u128 f64 char str string bytes byte_buf unit seq tuple tuple_struct map identifier
    }
}

/// Hands out the items of a list, a map or a struct.
struct Walk<'r, 'de, 'n> {
    reader: &'r mut Reader<'de, 'n>,
    named: bool,
    taken: usize,
    field: &'de str,
    ended: bool,
}

impl Walk<'_, '_, '_> {
    /// Whether there is another item.
    #[inline]
    fn advance(&mut self) -> Result<bool, Flaw> {
        if !self.ended && self.named {
            let name = self.reader.cursor.next_name()?;
            (self.field, self.ended) = (name.unwrap_or_default(), name.is_none());
        } else if !self.ended {
            self.ended = self.reader.cursor.accept(tag::END);
        }
        self.taken += usize::from(!self.ended);
        Ok(!self.ended)
    }

    #[inline]
    fn expect_end(&mut self) -> Result<(), Flaw> {
        if self.advance()? {
            Err(Flaw::new(format_args!("expected {} items, found more", self.taken - 1)))
        } else {
            Ok(())
        }
    }

    #[cold]
    fn blame(&self, flaw: Flaw) -> Flaw {
        if self.named { flaw.within(self.field) } else { flaw.at(self.taken.saturating_sub(1)) }
    }
}

impl<'de> de::SeqAccess<'de> for Walk<'_, 'de, '_> {
    type Error = Flaw;
    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Flaw> {
        if !self.advance()? {
            return Ok(None);
        }
        self.reader.spend(size_of::<S::Value>())?;
        de::MapAccess::next_value_seed(self, seed).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Walk<'_, 'de, '_> {
    type Error = Flaw;
    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Flaw> {
        match self.advance()? {
            false => Ok(None),
            true if self.named => seed.deserialize(BorrowedStrDeserializer::new(self.field)).map(Some),
            true => self.next_value_seed(seed).map(Some),
        }
    }
    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Flaw> {
        seed.deserialize(&mut *self.reader).map_err(|flaw| self.blame(flaw))
    }
}

/// A variant, or a value under its registered name.
struct Chosen<'r, 'de, 'n> {
    reader: &'r mut Reader<'de, 'n>,
    name: &'de str,
    typed: bool,
    named_itself: bool,
}

impl<'r, 'de, 'n> Chosen<'r, 'de, 'n> {
    fn new(reader: &'r mut Reader<'de, 'n>, name: &'de str, typed: bool) -> Self {
        Self { reader, name, typed, named_itself: false }
    }

    fn name<S: DeserializeSeed<'de>>(&self, seed: S) -> Result<S::Value, Flaw> {
        seed.deserialize(if self.typed { self.reader.type_name(self.name)? } else { self.name }.into_deserializer())
    }

    fn content<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Flaw> {
        if !self.typed {
            self.reader.cursor.accept(tag::NEWTYPE);
            seed.deserialize(&mut *self.reader).map_err(|flaw| flaw.within(self.name))
        } else {
            self.reader.typed(self.name, seed)
        }
    }
}

impl<'de> de::MapAccess<'de> for Chosen<'_, 'de, '_> {
    type Error = Flaw;
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Flaw> {
        if std::mem::replace(&mut self.named_itself, true) { Ok(None) } else { self.name(seed).map(Some) }
    }
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Flaw> {
        self.content(seed)
    }
}

impl<'de> de::EnumAccess<'de> for Chosen<'_, 'de, '_> {
    type Error = Flaw;
    type Variant = Self;
    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Flaw> {
        Ok((self.name(seed)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Chosen<'_, 'de, '_> {
    type Error = Flaw;
    fn unit_variant(self) -> Result<(), Flaw> {
        let unexpected = |_| Flaw::new(format_args!("`{}` has no fields", printable(self.name)));
        self.reader.cursor.expect(tag::UNIT).map_err(unexpected)
    }
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Result<S::Value, Flaw> {
        self.content(seed)
    }
    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Flaw> {
        self.reader.deserialize_any(visitor).map_err(|flaw| flaw.within(self.name))
    }
    fn struct_variant<V: Visitor<'de>>(self, known: &'static [&'static str], visitor: V) -> Result<V::Value, Flaw> {
        self.reader.deserialize_struct("", known, visitor).map_err(|flaw| flaw.within(self.name))
    }
}
