//! Between trees, text and typed values.

use super::parse::{Spans, locate_in, parse};
use super::ser::Builder;
use super::{Field, NoLinks, Value, ValueError};
use crate::base::{ContentError, Limits, Source};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::marker::PhantomData;

impl Value {
    /// The tree of a value.
    pub fn of(value: &(impl Serialize + ?Sized)) -> Result<Self, ValueError> {
        let mut tree = Self::Unit;
        tree.refill(value).map(|()| tree)
    }

    /// Becomes the tree of a value, and keeps what buffers it can.
    pub(crate) fn refill(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), ValueError> {
        value.serialize(Builder(self)).map_err(|problem| ValueError::new(problem.0))
    }

    /// Reads the tree as a `T`. A field that `T` does not have is an error.
    pub fn to<T: DeserializeOwned>(&self) -> Result<T, ValueError> {
        self.decode(PhantomData, &NoLinks)
    }

    /// Parses a RON file.
    pub fn from_ron(source: &Source) -> Result<Self, ContentError> {
        Self::from_ron_within(source, &Limits::default())
    }

    pub(crate) fn from_ron_within(source: &Source, limits: &Limits) -> Result<Self, ContentError> {
        parse(source, limits.values()).map(|(value, _)| value)
    }

    /// Parses a RON file and says where each part of it is, for a format that finds its errors later.
    #[doc(hidden)]
    pub fn from_ron_with_spans(source: &Source) -> Result<(Self, Spans), ContentError> {
        parse(source, Limits::default().values())
    }

    pub(crate) fn link_count(&self) -> usize {
        match self {
            _ if self.as_link().is_some() => 1,
            Self::Option(Some(inner)) | Self::Variant(_, inner) => inner.link_count(),
            Self::List(items) | Self::Tuple(items) => items.iter().map(Self::link_count).sum(),
            Self::Struct(fields) => fields.iter().map(|field| field.1.link_count()).sum(),
            Self::Map(entries) => entries.iter().map(|entry| entry.0.link_count() + entry.1.link_count()).sum(),
            _ => 0,
        }
    }

    /// An error at the first link to this level and placement.
    pub(crate) fn link_error(&self, link: (Option<&str>, &str), message: &str) -> Option<ValueError> {
        let within = |field: Field, inner: &Self| Some(inner.link_error(link, message)?.within(field));
        match self {
            _ if self.as_link() == Some(link) => Some(ValueError::new(message)),
            Self::Option(Some(inner)) | Self::Variant(_, inner) => inner.link_error(link, message),
            Self::Tuple(items) if items.len() == 1 => items[0].link_error(link, message),
            Self::List(items) | Self::Tuple(items) => {
                items.iter().enumerate().find_map(|(at, item)| within(Field::Index(at), item))
            }
            Self::Struct(fields) => fields.iter().find_map(|(name, value)| within(Field::Named(name.clone()), value)),
            Self::Map(entries) => entries.iter().enumerate().find_map(|(at, entry)| within(Field::Index(at), &entry.1)),
            _ => None,
        }
    }
}

impl ValueError {
    /// The error with its line in the RON file that the whole value was parsed from.
    pub fn locate(&self, source: &Source) -> ContentError {
        source.error_at(locate_in(source, &self.path), &self.message).in_field(self.path_text())
    }
}
