//! Telling whether two apps would play alike, and encoding values that name an app's types.

use super::App;
use super::builder::AppBuilder;
use crate::base::wire::{Document, Reader, Writer};
use crate::base::{Checksum, NameKind, SaveError, TypeIndex, printable};
use crate::input::KeyBinding;
use crate::save::Waits;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A digest of each thing that an app declares: its build id, types, buttons, step, limits, prefabs, levels and other
/// content. Apps that differ in any of these may play differently. It cannot see code, so set a
/// [`build_id`](AppBuilder::build_id).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Fingerprint(BTreeMap<String, Checksum>);

impl Fingerprint {
    /// One digest of it all.
    pub fn checksum(&self) -> Checksum {
        Checksum::of(self)
    }

    pub(crate) fn get(&self, label: &str) -> Option<Checksum> {
        self.0.get(label).copied()
    }

    pub(crate) fn labels(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The names of what differs or is in only one of the two, such as ``level `cave` ``. They are safe to print.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let changed = self.0.iter().filter(|(name, digest)| other.0.get(*name) != Some(digest));
        let added = other.0.iter().filter(|(name, _)| !self.0.contains_key(*name));
        changed.chain(added).map(|(name, _)| printable(name)).collect()
    }
}

impl AppBuilder {
    /// Adds content that a service holds, such as a table of weapons, to the app's [`Fingerprint`], in place of any
    /// that had the name. A replay or a server can then say that it differs.
    pub fn content(&mut self, name: impl Into<String>, content: &(impl Serialize + ?Sized)) -> &mut Self {
        self.content.insert(name.into(), Checksum::of(content));
        self
    }
}

impl App {
    /// What it declares, in short. It is worked out on first use.
    pub fn fingerprint(&self) -> &Fingerprint {
        self.0.fingerprint.get_or_init(|| {
            let (catalog, mut parts) = (&self.0.catalog, self.0.recipe.content.clone());
            let types: Vec<_> = (0..catalog.types.len() as u16).map(|kind| catalog.name(TypeIndex(kind))).collect();
            let actions = [self.buttons(), self.axes()].map(|all| all.iter().map(KeyBinding::name).collect::<Vec<_>>());
            let limits = catalog.limits;
            let limits =
                [limits.actors, limits.hierarchy, limits.calls, limits.settle_rounds, limits.events, limits.contacts];
            let settings = [
                ("the build id", Checksum::of(&self.build_id())),
                ("the registered types", Checksum::of(&(types, self.0.recipe.save_changes.version()))),
                ("the buttons and axes", Checksum::of(&actions)),
                ("the time-outs and the triggers' delays", Checksum::of(&Waits::of(catalog, &self.0.hook_table))),
                ("the step and the limits", Checksum::of(&(catalog.step, limits))),
            ];
            parts.extend(settings.map(|(name, digest)| (name.into(), digest)));
            let (prefabs, levels) = (catalog.content.prefabs.iter(), catalog.content.levels.iter());
            parts.extend(prefabs.map(|(name, prefab)| (NameKind::Prefab.label(name), self.digest(prefab))));
            parts.extend(levels.map(|(name, level)| (NameKind::Level.label(name), self.digest(level))));
            let first_values = catalog.resources.iter().map(|(kind, first)| (catalog.name(*kind), self.digest(first)));
            parts.extend(first_values.map(|(name, digest)| (format!("the first value of `{name}`"), digest)));
            Fingerprint(parts)
        })
    }

    /// It goes by the names of types, so that adding a type does not seem to change every prefab.
    pub(crate) fn digest(&self, content: &impl Serialize) -> Checksum {
        self.encode(content).map_or_else(|_| self.with_types(|| Checksum::of(content)), |bytes| Checksum::of(&bytes))
    }

    /// Any value in the encoding of saves, with no version or checksum. It may hold [`Message`](crate::Message)s.
    pub fn encode(&self, value: &(impl Serialize + ?Sized)) -> Result<Vec<u8>, SaveError> {
        let (mut writer, mut bytes) = (Writer::new(), Vec::new());
        self.with_types(|| writer.add(value)).map_err(SaveError::unwritable)?;
        writer.finish(&mut bytes);
        Ok(bytes)
    }

    /// The reverse of [`encode`](Self::encode). Whatever the bytes, time and memory grow only with their length.
    pub fn decode<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T, SaveError> {
        let document = Document::open(bytes).map_err(SaveError::damaged)?;
        let mut reader = Reader::new(document.start());
        let value = self.with_types(|| reader.read()).map_err(SaveError::damaged)?;
        reader.cursor.expect_end().map(|()| value).map_err(SaveError::damaged)
    }
}
