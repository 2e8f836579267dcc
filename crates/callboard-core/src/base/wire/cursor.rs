//! Walking a document without knowing its types. Nothing here trusts the bytes.

use super::upgrade::Upgrade;
use super::{Flaw, MOST_DEPTH, MOST_NAMES, tag};
use crate::base::{Actor, Limits, Name, Value};
use serde::{Deserialize, Serialize, Serializer};

/// A table of names, and the values that use them.
pub(crate) struct Document<'a> {
    names: Vec<&'a str>,
    body: &'a [u8],
}

impl<'a> Document<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Flaw> {
        let mut cursor = Cursor { rest: bytes, names: &[] };
        let count = cursor.count()?;
        if count > MOST_NAMES {
            return Err(Flaw::new(format_args!("the limit of {MOST_NAMES} names was reached")));
        }
        let names = (0..count).map(|_| {
            let length = cursor.byte()?;
            str::from_utf8(cursor.take(length.into())?).map_err(Flaw::new)
        });
        Ok(Self { names: names.collect::<Result<_, _>>()?, body: cursor.rest })
    }

    pub fn start(&self) -> Cursor<'a, '_> {
        Cursor { rest: self.body, names: &self.names }
    }

    pub fn at(&self, position: Position) -> Cursor<'a, '_> {
        Cursor { rest: &self.body[self.body.len().saturating_sub(position.0 as usize)..], names: &self.names }
    }

    pub fn value_at(&self, position: Position) -> Result<Value, Flaw> {
        self.at(position).value(Upgrade::NONE)
    }

    /// Replaces each [`Position`] in a tree with the value that is there.
    pub fn unfold_positions(&self, tree: &mut Value) -> Result<(), Flaw> {
        let mut planter = Planter { upgrade: Upgrade::NONE, room: 2 * Limits::FILE_BYTES };
        let mut stack = vec![tree];
        while let Some(value) = stack.pop() {
            if let Value::Variant(name, position) = value
                && name == Position::MARK
            {
                *value = planter.value(&mut self.at(Position(position.to::<(u32,)>()?.0)), 0)?;
                continue;
            }
            match value {
                Value::Option(Some(inner)) | Value::Variant(_, inner) => stack.push(inner),
                Value::List(items) | Value::Tuple(items) => stack.extend(items),
                Value::Struct(fields) => stack.extend(fields.iter_mut().map(|field| &mut field.1)),
                _ => {}
            }
        }
        Ok(())
    }
}

/// Where a value is in a document, counted back from its end. Reading one steps over the value.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename = "callboard::Position")]
pub(crate) struct Position(u32);

impl Position {
    /// The name by which a document's reader recognises one.
    pub(super) const MARK: &str = "callboard::Position";
}

/// For [`Document::unfold_positions`] to find.
impl Serialize for Position {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_variant("", 0, Self::MARK, &self.0)
    }
}

/// The start of a value: all of it if it is simple.
#[derive(Clone, Copy)]
pub(super) enum Token<'a> {
    Unit,
    Bool(bool),
    Natural(u128),
    Negative(i128),
    F32(f32),
    F64(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
    Actor(Actor),
    None,
    Some,
    Newtype,
    List,
    Tuple,
    Map,
    Struct,
    Variant(&'a str),
    Typed(&'a str),
}

/// A place in a document.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a, 'n> {
    rest: &'a [u8],
    names: &'n [&'a str],
}

#[cold]
fn cut_short() -> Flaw {
    Flaw::new("it ends in the middle of a value")
}

impl<'a> Cursor<'a, '_> {
    #[inline]
    fn byte(&mut self) -> Result<u8, Flaw> {
        self.rest.split_off_first().copied().ok_or_else(cut_short)
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8], Flaw> {
        self.rest.split_off(..length).ok_or_else(cut_short)
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], Flaw> {
        let (array, rest) = self.rest.split_first_chunk().ok_or_else(cut_short)?;
        self.rest = rest;
        Ok(*array)
    }

    fn varint(&mut self) -> Result<u128, Flaw> {
        let mut number = 0;
        for shift in (0..u128::BITS).step_by(7) {
            let byte = self.byte()?;
            let bits = u128::from(byte & 0x7f);
            if bits << shift >> shift != bits {
                break;
            }
            number |= bits << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Flaw::new("a number is too long"))
    }

    #[inline(always)]
    fn count(&mut self) -> Result<usize, Flaw> {
        match self.rest.split_first() {
            Some((&short @ ..0x80, rest)) => {
                self.rest = rest;
                Ok(short.into())
            }
            _ => u32::try_from(self.varint()?).map(|count| count as usize).map_err(Flaw::new),
        }
    }

    fn run(&mut self) -> Result<&'a [u8], Flaw> {
        let length = self.count()?;
        self.take(length)
    }

    /// The name of a struct's next field, or `None` at its end.
    #[inline(always)]
    pub(super) fn next_name(&mut self) -> Result<Option<&'a str>, Flaw> {
        let Some(at) = self.count()?.checked_sub(1) else { return Ok(None) };
        self.names.get(at).copied().map(Some).ok_or_else(|| Flaw::new("a name is not in the table of names"))
    }

    fn name(&mut self) -> Result<&'a str, Flaw> {
        self.next_name()?.ok_or_else(|| Flaw::new("a name is missing"))
    }

    /// Steps over the next byte if it is this tag.
    #[inline]
    pub fn accept(&mut self, tag: u8) -> bool {
        // As a branch, this lets the processor read on before it knows the answer.
        let Some(rest) = self.rest.strip_prefix(&[tag]) else { return false };
        self.rest = rest;
        true
    }

    pub fn expect(&mut self, tag: u8) -> Result<(), Flaw> {
        if self.accept(tag) { Ok(()) } else { Err(Flaw::new("its parts are not where they belong")) }
    }

    pub fn expect_end(&self) -> Result<(), Flaw> {
        if self.rest.is_empty() { Ok(()) } else { Err(Flaw::new("there is more after its last value")) }
    }

    /// The next value, if it is a number from 0 to 2²¹, as most are.
    #[inline(always)]
    pub(super) fn small(&mut self) -> Option<u32> {
        let bits = |byte: u8, nth: u32| u32::from(byte & 0x7f) << (7 * nth);
        let (number, rest) = match *self.rest {
            [small @ tag::SMALL..=u8::MAX, ref rest @ ..] => (u32::from(small - tag::SMALL), rest),
            [tag::NATURAL, a @ 0x80..=0xff, b @ 0..0x80, ref rest @ ..] => (bits(a, 0) | bits(b, 1), rest),
            [tag::NATURAL, a @ 0x80..=0xff, b @ 0x80..=0xff, c @ 0..0x80, ref rest @ ..] => {
                (bits(a, 0) | bits(b, 1) | bits(c, 2), rest)
            }
            _ => return None,
        };
        self.rest = rest;
        Some(number)
    }

    #[inline]
    pub(super) fn f32(&mut self) -> Result<f32, Flaw> {
        self.array().map(f32::from_le_bytes)
    }

    pub(super) fn token(&mut self) -> Result<Token<'a>, Flaw> {
        Ok(match self.byte()? {
            tag::UNIT => Token::Unit,
            tag::FALSE => Token::Bool(false),
            tag::TRUE => Token::Bool(true),
            tag::NATURAL => Token::Natural(self.varint()?),
            tag::NEGATIVE => Token::Negative(!i128::try_from(self.varint()?).map_err(Flaw::new)?),
            tag::F32 => Token::F32(self.f32()?),
            tag::F64 => Token::F64(f64::from_le_bytes(self.array()?)),
            tag::TEXT => Token::Text(str::from_utf8(self.run()?).map_err(Flaw::new)?),
            tag::BYTES => Token::Bytes(self.run()?),
            tag::ACTOR => {
                let bits = self.count()? as u64 | (self.count()? as u64) << 32;
                Token::Actor(Actor::from_bits(bits).ok_or_else(|| Flaw::new("a handle's generation is zero"))?)
            }
            tag::NONE => Token::None,
            tag::SOME => Token::Some,
            tag::NEWTYPE => Token::Newtype,
            tag::LIST => Token::List,
            tag::TUPLE => Token::Tuple,
            tag::MAP => Token::Map,
            tag::STRUCT => Token::Struct,
            tag::VARIANT => Token::Variant(self.name()?),
            tag::TYPED => Token::Typed(self.name()?),
            small @ tag::SMALL.. => Token::Natural((small - tag::SMALL).into()),
            other => return Err(Flaw::new(format_args!("no value begins with the byte {other}"))),
        })
    }

    /// How many bytes are left, which no document has more of than fit a `u32`.
    pub(super) fn left(&self) -> u32 {
        self.rest.len() as u32
    }

    /// Steps over one value, and returns where it was.
    pub fn step_over(&mut self) -> Result<Position, Flaw> {
        let position = Position(self.left());
        self.skip_at(0).map(|()| position)
    }

    /// The name of the registered type whose value comes next.
    pub fn type_name(mut self) -> Result<&'a str, Flaw> {
        self.expect(tag::TYPED).and_then(|()| self.name())
    }

    /// Every load steps over all of a save's columns before it reads them, and most of their values are numbers.
    #[inline(always)]
    fn skip_at(&mut self, depth: usize) -> Result<(), Flaw> {
        if self.small().is_some() {
            Ok(())
        } else if self.accept(tag::F32) {
            self.f32().map(drop)
        } else {
            self.skip_any(depth)
        }
    }

    fn skip_any(&mut self, depth: usize) -> Result<(), Flaw> {
        if depth > MOST_DEPTH {
            return Err(Flaw::too_deep());
        }
        if self.accept(tag::STRUCT) {
            while self.next_name()?.is_some() {
                self.skip_at(depth + 1)?;
            }
        } else if self.accept(tag::LIST) || self.accept(tag::TUPLE) || self.accept(tag::MAP) {
            while !self.accept(tag::END) {
                self.skip_at(depth + 1)?;
            }
        } else if self.accept(tag::NEWTYPE)
            || matches!(self.token()?, Token::Some | Token::Variant(_) | Token::Typed(_))
        {
            self.skip_at(depth + 1)?;
        }
        Ok(())
    }

    /// Like [`value`](Self::value), for a value under its type's name. The name is left out.
    pub fn typed_value(mut self, upgrade: Upgrade) -> Result<Value, Flaw> {
        let saved = self.expect(tag::TYPED).and_then(|()| self.name())?;
        let mut value = self.value(upgrade)?;
        upgrade.apply(saved, &mut value).map(|()| value)
    }

    /// Reads one value as a tree, with the registered types inside it brought up to date.
    pub fn value(&mut self, upgrade: Upgrade) -> Result<Value, Flaw> {
        Planter { upgrade, room: 2 * Limits::FILE_BYTES }.value(self, 0)
    }
}

/// Grows a tree. One byte can become a hundred, so it counts what it uses.
struct Planter<'u> {
    upgrade: Upgrade<'u>,
    room: usize,
}

impl Planter<'_> {
    fn spend(&mut self, bytes: usize) -> Result<(), Flaw> {
        self.room = self.room.checked_sub(bytes).ok_or_else(|| Flaw::new("a value is too large to unfold"))?;
        Ok(())
    }

    fn name(&mut self, name: &str) -> Result<Name, Flaw> {
        self.spend(size_of::<Name>() + name.len())?;
        Ok(name.to_owned().into())
    }

    fn items(&mut self, cursor: &mut Cursor, depth: usize) -> Result<Vec<Value>, Flaw> {
        let mut items = Vec::new();
        while !cursor.accept(tag::END) {
            items.push(self.value(cursor, depth)?);
        }
        items.shrink_to_fit();
        Ok(items)
    }

    fn value(&mut self, cursor: &mut Cursor, depth: usize) -> Result<Value, Flaw> {
        if depth > MOST_DEPTH {
            return Err(Flaw::too_deep());
        }
        self.spend(size_of::<Value>())?;
        let depth = depth + 1;
        Ok(match cursor.token()? {
            Token::Unit => Value::Unit,
            Token::Bool(value) => Value::Bool(value),
            Token::Natural(value) => Value::of(&value)?,
            Token::Negative(value) => Value::Int(value),
            Token::F32(value) => Value::F32(value),
            Token::F64(value) => Value::F64(value),
            Token::Text(text) => Value::Text(text.into()),
            Token::Bytes(bytes) => {
                self.spend(bytes.len().saturating_mul(size_of::<Value>()))?;
                Value::of(bytes)?
            }
            Token::Actor(actor) => Value::Actor(actor),
            Token::None => Value::Option(None),
            Token::Some => Value::Option(Some(Box::new(self.value(cursor, depth)?))),
            Token::Newtype => Value::Tuple(vec![self.value(cursor, depth)?]),
            Token::List => Value::List(self.items(cursor, depth)?),
            Token::Tuple => Value::Tuple(self.items(cursor, depth)?),
            Token::Map => {
                let mut entries = Vec::new();
                while !cursor.accept(tag::END) {
                    entries.push((self.value(cursor, depth)?, self.value(cursor, depth)?));
                }
                entries.shrink_to_fit();
                Value::Map(entries)
            }
            Token::Struct => {
                let mut fields = Vec::new();
                while let Some(name) = cursor.next_name()? {
                    fields.push((self.name(name)?, self.value(cursor, depth)?));
                }
                fields.shrink_to_fit();
                Value::Struct(fields)
            }
            Token::Variant(name) => Value::Variant(self.name(name)?, Box::new(self.value(cursor, depth)?)),
            Token::Typed(saved) => {
                let mut value = self.value(cursor, depth)?;
                self.upgrade.apply(saved, &mut value)?;
                // One that was removed keeps its name, for the migration of what holds it to find.
                let name = self.name(self.upgrade.name(saved).unwrap_or(saved))?;
                Value::Variant(name, Box::new(Value::Tuple(vec![value])))
            }
        })
    }
}
