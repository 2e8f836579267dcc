//! The error for a name that was not found, which leaves the search for a likely one until it is printed.

use super::debug::debug_as_display;
use super::shared_map::SharedMap;
use super::suggest::unknown;
use smol_str::SmolStr;
use std::borrow::Borrow;
use std::fmt;
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::Arc;

/// A name that was looked up and not found. It is cheap to make, so it is fine to probe for names: only printing it
/// looks for the nearest name that there was.
#[derive(Clone)]
pub struct UnknownName {
    what: &'static str,
    name: SmolStr,
    known: Option<Arc<dyn KnownNames>>,
}

/// The names among which a look-up failed. An error shares them with their owner.
pub(crate) trait KnownNames: Send + Sync {
    /// Those of the sort `what` that are worth comparing with `name`.
    fn candidates<'a>(&'a self, what: &str, name: &'a str) -> Vec<&'a str>;
}

impl UnknownName {
    /// `what` is the word for the sort of name, such as "prefab".
    #[cold]
    pub(crate) fn new(what: &'static str, name: &str, known: Option<&Arc<impl KnownNames + 'static>>) -> Self {
        Self { what, name: name.into(), known: known.map(|known| known.clone() as _) }
    }

    /// The name that was asked for.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl<T: AsRef<str> + Send + Sync> KnownNames for Vec<T> {
    fn candidates<'a>(&'a self, _: &str, _: &'a str) -> Vec<&'a str> {
        self.iter().map(T::as_ref).collect()
    }
}

/// The keys on either side of a name, in order. They are limited, since a hook that fails in every tick has its
/// error printed each time.
pub(crate) fn neighbours<'a, K: Borrow<str> + Ord + Clone, V: Clone, const CHUNK: usize>(
    map: &'a SharedMap<K, V, CHUNK>,
    name: &'a str,
) -> Vec<&'a str> {
    const EACH_SIDE: usize = 256;
    let before = map.range::<str, _>((Unbounded, Excluded(name))).rev().take(EACH_SIDE);
    let mut names: Vec<&str> = before.map(|(key, _)| key.borrow()).collect();
    names.reverse();
    names.extend(map.range::<str, _>((Excluded(name), Unbounded)).take(EACH_SIDE).map(|(key, _)| key.borrow()));
    names
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let known = self.known.iter().flat_map(|known| known.candidates(self.what, &self.name));
        f.write_str(&unknown(self.what, &self.name, known))
    }
}

debug_as_display!(UnknownName);

/// Two are equal if they ask for the same thing, whatever they would suggest.
impl PartialEq for UnknownName {
    fn eq(&self, other: &Self) -> bool {
        (self.what, &self.name) == (other.what, &other.name)
    }
}

impl std::error::Error for UnknownName {}
