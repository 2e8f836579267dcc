//! Declaring how a game has changed, so that its earlier saves still load.

use super::{AppBuilder, BuildError};
use crate::base::wire::{Amend, Amendment, Upgrade};
use crate::base::{Result, Types, Value};
use crate::cx::WorldCx;

type Edit = fn(&mut WorldCx) -> Result;

/// What changed in one version of a game's saves. See [`AppBuilder::save_version`].
///
/// Types are given by their registered names. Changes apply in the order in which they are declared, so after a
/// renaming, use the new name.
#[derive(Clone, Debug)]
pub struct SaveChanges {
    version: u32,
    amendments: Vec<Amendment>,
    edits: Vec<(u32, Edit)>,
}

impl AppBuilder {
    /// Declares what changed from the last version of the game's saves to this one. Saves begin at version 1, and
    /// bear the highest that is declared. Keep the earlier declarations: an old save goes through each in turn.
    ///
    /// An added type needs none, nor does an added field. That takes its `#[serde(default)]`, or else the default of
    /// its type if that is a number, a bool, text, an option or a collection.
    ///
    /// ```
    /// # use callboard_core::*;
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Health { points: u32 }
    /// # impl Controller for Health {}
    /// let mut app = App::builder();
    /// app.controller::<Health>("Health");
    /// app.save_version(2, |changes| changes.renamed_field("Health", "hp", "points").removed_type("Hunger"));
    /// # app.build()?;
    /// # Ok::<(), Error>(())
    /// ```
    pub fn save_version(
        &mut self,
        version: u32,
        changes: impl FnOnce(&mut SaveChanges) -> &mut SaveChanges,
    ) -> &mut Self {
        let last = std::mem::replace(&mut self.save_changes.version, version);
        if version <= last {
            let rule = "saves begin at version 1, and each version is higher than the last";
            self.mistakes.push(BuildError::Invalid(format!("save version {version} cannot follow {last}; {rule}")));
        }
        changes(&mut self.save_changes);
        self
    }
}

impl SaveChanges {
    pub(super) fn new() -> Self {
        Self { version: 1, amendments: Vec::new(), edits: Vec::new() }
    }

    fn push(&mut self, of: &'static str, change: Amend) -> &mut Self {
        self.amendments.push(Amendment { version: self.version, of, change });
        self
    }

    /// A type is registered under another name.
    pub fn renamed_type(&mut self, old: &'static str, new: &'static str) -> &mut Self {
        self.push(old, Amend::Type(Some(new)))
    }

    /// A type is gone. Its values are dropped without a hook, with the timers and subscriptions that are its own or
    /// are for it. A machine that is in a removed state needs a [`migration`](Self::migration).
    pub fn removed_type(&mut self, name: &'static str) -> &mut Self {
        self.push(name, Amend::Type(None))
    }

    /// A field has another name. One further inside is given as a path, such as `"stats.hp"`, which passes through
    /// options, lists, maps and variants; `new` is a plain name.
    pub fn renamed_field(&mut self, of: &'static str, old: &'static str, new: &'static str) -> &mut Self {
        self.push(of, Amend::Field(old, Some(new)))
    }

    /// A field is gone. It is given as for [`renamed_field`](Self::renamed_field).
    pub fn removed_field(&mut self, of: &'static str, field: &'static str) -> &mut Self {
        self.push(of, Amend::Field(field, None))
    }

    /// Any other change to a type: `migrate` rewrites each saved value of it, and its error refuses the save.
    ///
    /// The states and [`Message`](crate::Message)s inside that value are up to date already.
    pub fn migration(&mut self, of: &'static str, migrate: fn(&mut Value) -> Result) -> &mut Self {
        self.push(of, Amend::Value(migrate))
    }

    /// A change that spans types, such as giving each enemy a new controller. It runs as an
    /// [`edit`](crate::World::edit) once the whole save has today's types, and its error or fault refuses the save.
    pub fn edit(&mut self, edit: fn(&mut WorldCx) -> Result) -> &mut Self {
        self.edits.push((self.version, edit));
        self
    }

    /// The version that this build writes.
    pub(crate) fn version(&self) -> u32 {
        self.version
    }

    /// What a save of this version has missed.
    pub(crate) fn since(&self, version: u32) -> (Upgrade<'_>, impl Iterator<Item = &(u32, Edit)>) {
        let missed = &self.amendments[self.amendments.partition_point(|amendment| amendment.version <= version)..];
        (Upgrade(missed), self.edits.iter().filter(move |edit| edit.0 > version))
    }

    /// A misspelt name would otherwise show only when a player's save is refused.
    pub(super) fn check(&self, types: &Types) -> Result<(), BuildError> {
        for (at, Amendment { version, of, .. }) in self.amendments.iter().enumerate() {
            if let Some(Err(unknown)) = Upgrade(&self.amendments[at..]).name(of).map(|name| types.named(name, None)) {
                return Err(BuildError::Missing(format!("save version {version}: {unknown}")));
            }
        }
        Ok(())
    }
}
