//! Reads charts and sequences from RON, keeping the place of every name for later errors.

mod chart;
mod sequence;

use callboard_core::{ContentError, Source, Value, tools::Spans};
pub(crate) use chart::chart;
pub(crate) use sequence::sequence;
use serde::de::DeserializeOwned;

use crate::{
    diagnostic::{Diagnostic, Location, quoted},
    model::SourceText,
};

/// The newest version of both formats.
const VERSION: u32 = 1;

/// Parses a file that holds one `kind(format: .., ..)`, and hands `read` its other fields.
fn read_file<T>(
    source: &Source,
    kind: &'static str,
    known: &[&'static str],
    read: impl FnOnce(Fields) -> Result<T, Diagnostic>,
) -> Result<T, ContentError> {
    let (value, place) = Value::from_ron_with_spans(source)?;
    let whole = || {
        let root = Cursor { value: &value, place: &place, field: "" }.unnamed(kind)?;
        // The version is read before the other fields, which a later version may have changed.
        let version = Fields(root).get("format");
        match version.map(Cursor::to::<u32>).transpose()? {
            Some(VERSION) => read(root.fields(known)?),
            Some(other) => {
                let message = format!("this file has format {other}, and this build reads format {VERSION}");
                Err(version.unwrap_or(root).diagnostic(message))
            }
            None => {
                root.fields(known)?;
                Err(root.diagnostic(format!(
                    "the file does not give the version of its format; write `{kind}(format: {VERSION}, ..)`"
                )))
            }
        }
    };
    whole().map_err(|diagnostic| diagnostic.locate(Some(source), ""))
}

/// A value in a file.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    value: &'a Value,
    place: &'a Spans,
    /// The innermost field that it is in.
    field: &'static str,
}

/// A struct whose fields are all known ones.
#[derive(Clone, Copy)]
struct Fields<'a>(Cursor<'a>);

impl<'a> Cursor<'a> {
    fn location(self) -> Location {
        Some(self.place.offset())
    }

    fn diagnostic(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.location(), self.field, message)
    }

    fn expected(self, what: &str) -> Diagnostic {
        self.diagnostic(format!("expected {what}, found {}", quoted(&self.value.to_string())))
    }

    fn child(self, index: usize, value: &'a Value) -> Self {
        Self { value, place: &self.place.inside()[index], ..self }
    }

    fn to<T: DeserializeOwned>(self) -> Result<T, Diagnostic> {
        self.value.to().map_err(|error| self.diagnostic(error.to_string()))
    }

    fn source_text(self) -> Result<SourceText, Diagnostic> {
        match self.value {
            Value::Text(text) => Ok(SourceText { text: text.clone(), location: self.location() }),
            _ => Err(self.expected("text in quotes")),
        }
    }

    fn text(self) -> Result<String, Diagnostic> {
        self.source_text().map(|written| written.text)
    }

    /// Reads each item of a list. A single item may stand without the brackets.
    fn each<T>(self, mut read: impl FnMut(Self) -> Result<T, Diagnostic>) -> Result<Vec<T>, Diagnostic> {
        match self.value {
            Value::List(items) => items.iter().enumerate().map(|(index, item)| read(self.child(index, item))).collect(),
            _ => Ok(vec![read(self)?]),
        }
    }

    /// Which of the `known` variants this is, and what it holds.
    fn variant(self, what: &str, known: &[&'static str]) -> Result<(&'static str, Self), Diagnostic> {
        let list = || known.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
        let Value::Variant(name, value) = self.value else { return Err(self.expected(&format!("one of {}", list()))) };
        match known.iter().find(|known| *known == name) {
            Some(name) => Ok((name, Self { value, ..self })),
            None => Err(self.unknown(what, name, known)),
        }
    }

    fn unknown(self, what: &str, name: &str, known: &[&'static str]) -> Diagnostic {
        let mut diagnostic =
            self.diagnostic(format!("unknown {what} {}", quoted(name))).nearest(name, known.iter().copied());
        if diagnostic.suggestion.is_none() {
            diagnostic.message += &format!("; expected one of `{}`", known.join("`, `"));
        }
        diagnostic
    }

    /// Looks through the name that a struct may have in front.
    fn unnamed(self, name: &'static str) -> Result<Self, Diagnostic> {
        match self.value {
            Value::Variant(written, value) if written == name => Ok(Self { value, ..self }),
            Value::Variant(written, _) => {
                Err(self.diagnostic(format!("expected a `{name}`, found {}", quoted(written))))
            }
            _ => Ok(self),
        }
    }

    /// The arguments of `Name(a, b)`; `form` shows how to write them.
    fn arguments<const N: usize>(self, form: &str) -> Result<[Self; N], Diagnostic> {
        match self.value {
            Value::Tuple(items) if items.len() == N => {
                Ok(std::array::from_fn(|index| self.child(index, &items[index])))
            }
            _ => Err(self.diagnostic(format!("write this as `{form}`"))),
        }
    }

    fn fields(self, known: &[&'static str]) -> Result<Fields<'a>, Diagnostic> {
        match self.value {
            Value::Unit => Ok(Fields(self)),
            Value::Struct(fields) => match fields.iter().position(|(name, _)| !known.contains(&&**name)) {
                Some(index) => Err(self.child(index, self.value).unknown("field", &fields[index].0, known)),
                None => Ok(Fields(self)),
            },
            _ => Err(self.expected(&format!("named fields, such as `({}: ..)`", known[0]))),
        }
    }
}

impl<'a> Fields<'a> {
    fn get(self, field: &'static str) -> Option<Cursor<'a>> {
        let Value::Struct(fields) = self.0.value else { return None };
        let index = fields.iter().position(|(name, _)| name == field)?;
        let cursor = Cursor { field, ..self.0.child(index, &fields[index].1) };
        match cursor.value {
            Value::Option(inner) => inner.as_deref().map(|inner| cursor.child(0, inner)),
            _ => Some(cursor),
        }
    }

    fn required(self, field: &'static str) -> Result<Cursor<'a>, Diagnostic> {
        self.get(field).ok_or_else(|| self.0.diagnostic(format!("missing field `{field}`")))
    }

    fn optional<T>(
        self,
        field: &'static str,
        read: fn(Cursor<'a>) -> Result<T, Diagnostic>,
    ) -> Result<Option<T>, Diagnostic> {
        self.get(field).map(read).transpose()
    }

    /// The items of a list that may be left out.
    fn list<T>(self, field: &'static str, read: fn(Cursor<'a>) -> Result<T, Diagnostic>) -> Result<Vec<T>, Diagnostic> {
        self.get(field).map_or_else(|| Ok(Vec::new()), |list| list.each(read))
    }
}
