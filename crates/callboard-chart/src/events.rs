//! Named events, and how descriptors match them: token by token, once for each event and not for each transition.

use std::{borrow::Cow, ops::Range};

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

/// An event that is only a name, such as `hit.head`. Charts and sequences hear it, and any controller can.
///
/// A file writes it as `Signal("hit.head")`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signal(pub(crate) SmolStr);

impl Signal {
    /// A signal of this name. A literal costs no allocation.
    #[inline]
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self(shared(name.into()))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0
    }
}

/// Keeps a literal as it is. `SmolStr::from` would copy a long one to the heap.
#[inline]
pub(crate) fn shared(text: Cow<'static, str>) -> SmolStr {
    match text {
        Cow::Borrowed(text) => SmolStr::new_static(text),
        Cow::Owned(text) => SmolStr::from(text),
    }
}

/// An event's name, with its class in one chart.
#[derive(Clone, Debug)]
pub(crate) struct ClassifiedEvent {
    pub name: SmolStr,
    pub class: u32,
}

/// Numbers a chart's descriptors so that each is followed by those that it is a prefix of. An event's class is the
/// number of the longest descriptor that matches it, and so each descriptor matches one range of classes.
#[derive(Debug, Default)]
pub(crate) struct EventClasses(Vec<Descriptor>);

/// One descriptor and the classes that it matches. Descriptors are sorted by key, so that a search mostly compares
/// numbers.
#[derive(Debug)]
struct Descriptor {
    key: u64,
    text: Box<str>,
    classes: Range<u32>,
}

/// Names of one length, up to this many bytes, are equal if their keys are.
const KEY_BYTES: usize = 8;

/// A sort key made of a name's first and last bytes.
#[inline]
fn key(name: &str) -> u64 {
    match (name.as_bytes().first_chunk(), name.as_bytes().last_chunk()) {
        (Some(first), Some(last)) => u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last)),
        _ => name.bytes().fold(0, |key, byte| key << 8 | u64::from(byte)),
    }
}

/// The class of an event that only `*` matches.
pub(crate) const UNNAMED: u32 = 0;

/// A descriptor without its wildcard: `hit` for each of `hit`, `hit.` and `hit.*`, and empty for `*`.
pub(crate) fn stem(descriptor: &str) -> &str {
    if descriptor == "*" { "" } else { descriptor.strip_suffix(".*").unwrap_or(descriptor).trim_end_matches('.') }
}

impl EventClasses {
    pub fn new<'a>(descriptors: impl Iterator<Item = &'a str>) -> Self {
        let mut stems: Vec<&str> = descriptors.map(stem).filter(|stem| !stem.is_empty()).collect();
        stems.sort_unstable_by(|a, b| a.split('.').cmp(b.split('.')));
        stems.dedup();
        let range = |index: usize, stem: &str| {
            let extends = |other: &&str| matches(stem, other);
            let first = index as u32 + 1;
            first..first + 1 + stems[index + 1..].partition_point(extends) as u32
        };
        let entry = |(index, text): (usize, &&str)| Descriptor {
            key: key(text),
            text: (*text).into(),
            classes: range(index, text),
        };
        let mut stems: Vec<Descriptor> = stems.iter().enumerate().map(entry).collect();
        stems.sort_unstable_by(|a, b| (a.key, &a.text).cmp(&(b.key, &b.text)));
        Self(stems)
    }

    #[inline]
    fn find(&self, text: &str) -> Option<&Range<u32>> {
        let key = key(text);
        let alike = &self.0[self.0.partition_point(|stem| stem.key < key)..];
        let found = match alike.first().filter(|stem| stem.key == key)? {
            first if first.text.len() == text.len() && (text.len() <= KEY_BYTES || *first.text == *text) => first,
            _ => &alike[alike.binary_search_by(|stem| (stem.key, &*stem.text).cmp(&(key, text))).ok()?],
        };
        Some(&found.classes)
    }

    /// The first number that is no event's class.
    pub fn end(&self) -> u32 {
        self.0.len() as u32 + 1
    }

    pub fn matched_by(&self, descriptor: &str) -> Range<u32> {
        self.find(stem(descriptor)).cloned().unwrap_or(UNNAMED..self.end())
    }

    pub fn of(&self, mut name: &str) -> u32 {
        loop {
            if let Some(range) = self.find(name) {
                return range.start;
            }
            let Some((prefix, _)) = name.rsplit_once('.') else { return UNNAMED };
            name = prefix;
        }
    }

    pub fn classify(&self, name: &str) -> ClassifiedEvent {
        ClassifiedEvent { name: SmolStr::new(name), class: self.of(name) }
    }
}

/// Whether a descriptor matches an event: whether its tokens are the first of the event's.
pub(crate) fn matches(descriptor: &str, event: &str) -> bool {
    let stem = stem(descriptor);
    stem.is_empty() || event.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The event of a state's `nth` time-out. It has spaces, so no other event can have the name.
pub(crate) fn time_out_name(nth: u32, state: &str) -> SmolStr {
    SmolStr::new(format!("time-out {nth} of {state}"))
}

/// The reverse of [`time_out_name`].
pub(crate) fn time_out_of(name: &str) -> Option<(u32, &str)> {
    let (nth, state) = name.strip_prefix("time-out ")?.split_once(" of ")?;
    Some((nth.parse().ok()?, state))
}
