//! How a game's types changed from one version of its saves to the next.

use super::Flaw;
use crate::base::{Result, Value};

#[derive(Clone, Debug)]
pub(crate) struct Amendment {
    pub version: u32,
    /// The type's name at that time.
    pub of: &'static str,
    pub change: Amend,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Amend {
    /// `None` removes it.
    Type(Option<&'static str>),
    Field(&'static str, Option<&'static str>),
    Value(fn(&mut Value) -> Result),
}

/// The changes between a save and this build, oldest first.
#[derive(Clone, Copy)]
pub(crate) struct Upgrade<'a>(pub &'a [Amendment]);

impl<'a> Upgrade<'a> {
    pub const NONE: Self = Self(&[]);

    /// The changes to one type, following it through its names.
    #[inline]
    fn of(self, saved: &str) -> impl Iterator<Item = &'a Amendment> {
        let mut name = Some(saved);
        self.0.iter().filter(move |step| {
            let meant = name == Some(step.of);
            if let (true, Amend::Type(new)) = (meant, step.change) {
                name = new;
            }
            meant
        })
    }

    /// What a type is called now; `None` if it was removed.
    pub fn name(self, saved: &str) -> Option<&str> {
        self.of(saved).try_fold(saved, |name, step| if let Amend::Type(new) = step.change { new } else { Some(name) })
    }

    #[inline]
    pub fn rewrites(self, saved: &str) -> bool {
        self.of(saved).any(|step| !matches!(step.change, Amend::Type(_)))
    }

    /// Whether a migration may have changed the values of the type that now has this name.
    pub fn migrates(self, name: &str) -> bool {
        let is_it = |at: usize| Self(&self.0[at..]).name(self.0[at].of) == Some(name);
        (0..self.0.len()).any(|at| matches!(self.0[at].change, Amend::Value(_)) && is_it(at))
    }

    /// Follows renames in a path that begins with a type's name, such as `Transform.position.x`.
    pub fn path(self, saved: &str) -> String {
        let mut path = saved.to_owned();
        for &Amendment { of, change, .. } in self.0 {
            let (old, new) = match change {
                Amend::Type(Some(new)) => (of.to_owned(), new.to_owned()),
                Amend::Field(field, Some(new)) => {
                    let old = format!("{of}.{field}");
                    let new = format!("{}.{new}", old.rsplit_once('.').map_or(of, |(outer, _)| outer));
                    (old, new)
                }
                _ => continue,
            };
            if let Some(rest) = path.strip_prefix(&old).filter(|rest| rest.is_empty() || rest.starts_with('.')) {
                path = new + rest;
            }
        }
        path
    }

    pub fn apply(self, saved: &str, value: &mut Value) -> Result<(), Flaw> {
        for &Amendment { version, of, change } in self.of(saved) {
            match change {
                Amend::Type(_) => {}
                Amend::Field(path, new) => change_field(value, path, new),
                Amend::Value(migrate) => migrate(value).map_err(|error| {
                    Flaw::new(format_args!("the migration of `{of}` to version {version} failed: {error}"))
                })?,
            }
        }
        Ok(())
    }
}

fn change_field(value: &mut Value, path: &'static str, new: Option<&'static str>) {
    match value {
        Value::Struct(fields) => {
            let (first, rest) = path.split_once('.').map_or((path, None), |(first, rest)| (first, Some(rest)));
            let Some(at) = fields.iter().position(|field| field.0 == first) else { return };
            match (rest, new) {
                (Some(rest), _) => change_field(&mut fields[at].1, rest, new),
                (None, Some(new)) => fields[at].0 = new.into(),
                (None, None) => _ = fields.remove(at),
            }
        }
        Value::Option(Some(inner)) | Value::Variant(_, inner) => change_field(inner, path, new),
        Value::List(items) | Value::Tuple(items) => items.iter_mut().for_each(|item| change_field(item, path, new)),
        Value::Map(entries) => entries.iter_mut().for_each(|entry| change_field(&mut entry.1, path, new)),
        _ => {}
    }
}
