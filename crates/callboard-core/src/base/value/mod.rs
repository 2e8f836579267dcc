//! [`Value`]: any data as a tree, for overrides, links, files and tools.

mod added;
mod convert;
mod de;
mod parse;
mod print;
mod ser;

pub(crate) use added::Added;
pub use parse::Spans;

use super::actor::Actor;
use super::link::Link;
use super::suggest::printable;
use std::borrow::Cow;
use std::fmt;

/// The name of a field or a variant.
pub(crate) type Name = Cow<'static, str>;

/// Any serialisable value as a tree. It keeps the names of fields and variants, and marks handles.
///
/// It prints as RON; `{:#}` breaks long values into lines.
///
/// ```
/// # use callboard_core::{Source, Value};
/// let mut value = Value::from_ron(&Source::new("a.ron", "(speed: 1.5, size: (2, 3))"))?;
/// value.merge(&Value::from_ron(&Source::new("b.ron", "(speed: 4.0)"))?);
/// assert_eq!(value.to_string(), "(speed: 4.0, size: (2, 3))");
/// # Ok::<(), callboard_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `()`, a unit struct, or what a variant without fields holds.
    #[default]
    Unit,
    /// `true` or `false`.
    Bool(bool),
    /// Any integer.
    Int(i128),
    /// A single-precision number.
    F32(f32),
    /// A double-precision number, or one from a file.
    F64(f64),
    /// A string or a character. Either prints in double quotes.
    Text(String),
    /// A handle.
    Actor(Actor),
    /// `None` or `Some(..)`.
    Option(Option<Box<Value>>),
    /// `[a, b]`.
    List(Vec<Value>),
    /// `(a, b)`: a tuple, an array, or a struct whose fields have no names.
    Tuple(Vec<Value>),
    /// `(x: a, y: b)`.
    Struct(Vec<(Name, Value)>),
    /// `{key: value}`.
    Map(Vec<(Value, Value)>),
    /// A variant's name, and a `Unit`, `Tuple` or `Struct` of its fields.
    Variant(Name, Box<Value>),
}

impl Value {
    /// What a file writes as `Link("placement")`. In a prefab or level it fills an [`Actor`] or a [`Link`].
    pub fn link(placement: impl Into<String>) -> Self {
        Self::Variant("Link".into(), Box::new(Self::Tuple(vec![Self::Text(placement.into())])))
    }

    /// What a file writes as `Link("level", "placement")`. It fills a [`Link`].
    #[doc(hidden)]
    pub fn link_into(level: impl Into<String>, placement: impl Into<String>) -> Self {
        let names = vec![Self::Text(level.into()), Self::Text(placement.into())];
        Self::Variant("Link".into(), Box::new(Self::Tuple(names)))
    }

    /// A struct's field.
    pub fn field(&self, name: &str) -> Option<&Self> {
        let Self::Struct(fields) = self else { return None };
        fields.iter().find(|field| field.0 == name).map(|field| &field.1)
    }

    /// Overrides the fields that `patch` names, at any depth. Anything else, such as a list, is replaced whole.
    pub fn merge(&mut self, patch: &Self) {
        match (&mut *self, patch) {
            (Self::Struct(_), Self::Unit) => {}
            _ if patch.as_range().is_some() => self.clone_from(patch),
            (Self::Struct(fields), Self::Struct(changes)) => {
                for (name, change) in changes {
                    match fields.iter_mut().find(|field| field.0 == *name) {
                        Some(field) => field.1.merge(change),
                        None => fields.push((name.clone(), change.clone())),
                    }
                }
            }
            // A struct may be written with its name in front.
            (Self::Struct(_), Self::Variant(_, change)) if matches!(**change, Self::Struct(_)) => self.merge(change),
            (Self::Variant(_, held), Self::Struct(_)) if matches!(**held, Self::Struct(_)) => held.merge(patch),
            (Self::Variant(name, held), Self::Variant(other, change)) if name == other => held.merge(change),
            (Self::Option(Some(held)), Self::Option(Some(change))) => held.merge(change),
            (Self::Option(Some(held)), Self::Struct(_)) => held.merge(patch),
            (Self::Tuple(held), Self::Tuple(change)) if held.len() == 1 && change.len() == 1 => {
                held[0].merge(&change[0])
            }
            (Self::Tuple(held), Self::Struct(_)) if held.len() == 1 => held[0].merge(patch),
            _ => self.clone_from(patch),
        }
    }

    /// Equality as the checksum sees it: all NaNs are alike, and the two zeros are not.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        fn all<T>(left: &[T], right: &[T], same: impl Fn(&T, &T) -> bool) -> bool {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same(left, right))
        }
        match (self, other) {
            (Self::F32(left), Self::F32(right)) => left.to_bits() == right.to_bits() || left.is_nan() && right.is_nan(),
            (Self::F64(left), Self::F64(right)) => left.to_bits() == right.to_bits() || left.is_nan() && right.is_nan(),
            (Self::Option(Some(left)), Self::Option(Some(right))) => left.is_same(right),
            (Self::Variant(name, left), Self::Variant(other, right)) => name == other && left.is_same(right),
            (Self::List(left), Self::List(right)) | (Self::Tuple(left), Self::Tuple(right)) => {
                all(left, right, Self::is_same)
            }
            (Self::Struct(left), Self::Struct(right)) => all(left, right, |a, b| a.0 == b.0 && a.1.is_same(&b.1)),
            (Self::Map(left), Self::Map(right)) => all(left, right, |a, b| a.0.is_same(&b.0) && a.1.is_same(&b.1)),
            _ => self == other,
        }
    }

    /// The operator and the bounds, if a file wrote this as a range such as `1..5`.
    ///
    /// That is a variant named `..` or `..=`, with the fields `start` and `end` where it has those bounds. The name
    /// keeps `1..5` from being taken for `1..=5`, which has the same fields.
    fn as_range(&self) -> Option<(&str, &Self)> {
        match self {
            Self::Variant(operator, bounds) if operator == ".." || operator == "..=" => Some((operator, bounds)),
            _ => None,
        }
    }

    /// The level and placement, if this is what [`link`](Self::link) or [`link_into`](Self::link_into) makes.
    pub(crate) fn as_link(&self) -> Option<(Option<&str>, &str)> {
        match self {
            Self::Variant(name, names) if name == "Link" => match &**names {
                Self::Tuple(names) => match &names[..] {
                    [Self::Text(placement)] => Some((None, placement)),
                    [Self::Text(level), Self::Text(placement)] => Some((Some(level), placement)),
                    _ => None,
                },
                _ => None,
            },
            _ => None,
        }
    }
}

/// Gives meaning to the `Link(..)`s in a value while it is read. An error is a message.
pub(crate) trait Links {
    fn actor(&self, placement: &str) -> Result<Actor, String>;
    fn link(&self, level: Option<&str>, placement: &str) -> Result<Link, String>;
}

/// For values that are in no prefab or level.
pub(crate) struct NoLinks;

impl Links for NoLinks {
    fn actor(&self, _: &str) -> Result<Actor, String> {
        Err("a link by name alone has a meaning only in a prefab or a level".into())
    }
    fn link(&self, level: Option<&str>, placement: &str) -> Result<Link, String> {
        level.map(|level| Link::new(level, placement)).ok_or_else(|| "this link needs its level's name too".into())
    }
}

/// One step of the way into a [`Value`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// A struct's field, or the entry of a map under this text.
    Named(Name),
    /// An item of a list, a tuple or a map.
    Index(usize),
}

/// Why a value and a type do not fit, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueError {
    pub(crate) path: Vec<Field>,
    pub(crate) message: String,
}

impl ValueError {
    /// An error about a value as a whole.
    pub fn new(message: impl fmt::Display) -> Self {
        Self { path: Vec::new(), message: message.to_string() }
    }

    /// The same error, seen from the value that holds this one in `field`.
    #[must_use]
    pub fn within(mut self, field: Field) -> Self {
        self.path.insert(0, field);
        self
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The way to the field at fault, outermost first.
    pub fn path(&self) -> &[Field] {
        &self.path
    }

    pub(crate) fn path_text(&self) -> String {
        let steps = self.path.iter().map(|field| match field {
            Field::Named(name) => format!(".{}", printable(name)),
            Field::Index(index) => format!("[{index}]"),
        });
        steps.collect::<String>().trim_start_matches('.').into()
    }
}

impl fmt::Display for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path_text())?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for ValueError {}

/// The error that serde sees. It has no path, as a type-erased decoder would flatten that into the message.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Problem(String);
