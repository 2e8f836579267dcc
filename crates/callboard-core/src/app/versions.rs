//! Declaring how a game has changed, so that its earlier saves still load.

use super::App;
use super::builder::AppBuilder;
use super::error::BuildError;
use crate::base::wire::{Amend, Amendment, Upgrade};
use crate::base::{NameKind, Result, Types, Value};
use crate::cx::WorldCx;
use std::collections::BTreeSet;
use std::sync::Arc;

type Edit = fn(&mut WorldCx) -> Result;

/// The names of the states of the chart of this name.
pub(crate) type ListStates = fn(&App, &str) -> BTreeSet<String>;

/// A piece of content was renamed or removed.
#[derive(Clone, Debug)]
pub(crate) struct ContentChange {
    pub version: u32,
    pub kind: NameKind,
    /// The level or chart that it is within; otherwise empty.
    pub scope: &'static str,
    pub old: &'static str,
    /// `None` removes it.
    pub new: Option<&'static str>,
}

/// What changed in one version of a game's saves. See [`AppBuilder::save_version`].
///
/// Types are given by their registered names. Changes apply in the order in which they are declared, so after a
/// renaming, use the new name.
#[derive(Clone, Debug)]
pub struct SaveChanges {
    version: u32,
    amendments: Vec<Amendment>,
    content: Vec<ContentChange>,
    edits: Vec<(u32, Edit)>,
}

impl AppBuilder {
    /// Declares what changed from the last version of the game's saves to this one. Saves begin at version 1, and
    /// bear the highest that is declared. Keep the earlier declarations: an old save goes through each in turn.
    ///
    /// An added type needs none, nor does an added field. That takes the value that its prefab, its placement or its
    /// resource's first value has. Without one it takes its `#[serde(default)]`, or else the default of its type if that
    /// is a number, a bool, text, an option or a collection.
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

    /// For an importer: the id that a level or its tiles keep when they are renamed. Saves then follow the rename.
    #[doc(hidden)]
    pub fn lasting_id(&mut self, kind: NameKind, name: &str, id: impl Into<String>) -> &mut Self {
        self.lasting_ids.insert(kind.label(name), id.into());
        self
    }

    /// For the plugin of charts: how to find the states that a save is checked against.
    #[doc(hidden)]
    pub fn chart_states(&mut self, list: fn(&App, &str) -> BTreeSet<String>) -> &mut Self {
        self.chart_states = Some(list);
        self
    }
}

impl SaveChanges {
    pub(super) fn new() -> Self {
        Self { version: 1, amendments: Vec::new(), content: Vec::new(), edits: Vec::new() }
    }

    fn push(&mut self, of: &'static str, change: Amend) -> &mut Self {
        self.amendments.push(Amendment { version: self.version, of, change });
        self
    }

    fn push_content(
        &mut self,
        kind: NameKind,
        scope: &'static str,
        old: &'static str,
        new: Option<&'static str>,
    ) -> &mut Self {
        self.content.push(ContentChange { version: self.version, kind, scope, old, new });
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

    /// A level has another name. Links into it follow.
    pub fn renamed_level(&mut self, old: &'static str, new: &'static str) -> &mut Self {
        self.push_content(NameKind::Level, "", old, Some(new))
    }

    /// A level is gone, and links into it lead nowhere. In a save that has it loaded, it is removed; if it is the main
    /// level, the first level is opened instead.
    pub fn removed_level(&mut self, name: &'static str) -> &mut Self {
        self.push_content(NameKind::Level, "", name, None)
    }

    /// A placement in a level has another `id` or `name`. It stays the same actor, and links to it follow.
    pub fn renamed_placement(&mut self, level: &'static str, old: &'static str, new: &'static str) -> &mut Self {
        self.push_content(NameKind::Placement, level, old, Some(new))
    }

    /// A placement is gone from a level, and links to it lead nowhere.
    pub fn removed_placement(&mut self, level: &'static str, name: &'static str) -> &mut Self {
        self.push_content(NameKind::Placement, level, name, None)
    }

    /// A prefab has another name. Its pool and its spawns follow.
    pub fn renamed_prefab(&mut self, old: &'static str, new: &'static str) -> &mut Self {
        self.push_content(NameKind::Prefab, "", old, Some(new))
    }

    /// A prefab that had a pool is gone. Its idle actors are dropped, and its living ones play on without the pool.
    pub fn removed_prefab(&mut self, name: &'static str) -> &mut Self {
        self.push_content(NameKind::Prefab, "", name, None)
    }

    /// The tiles that a `TileMap` names have another name.
    pub fn renamed_tiles(&mut self, old: &'static str, new: &'static str) -> &mut Self {
        self.push_content(NameKind::Tiles, "", old, Some(new))
    }

    /// A chart has another name.
    pub fn renamed_chart(&mut self, old: &'static str, new: &'static str) -> &mut Self {
        self.push_content(NameKind::Chart, "", old, Some(new))
    }

    /// A chart's state has another name. Its time-outs and its sequence go on.
    pub fn renamed_state(&mut self, chart: &'static str, old: &'static str, new: &'static str) -> &mut Self {
        self.push_content(NameKind::State, chart, old, Some(new))
    }

    /// A state is gone from a chart. For an actor that was saved in it, its region starts again.
    pub fn removed_state(&mut self, chart: &'static str, name: &'static str) -> &mut Self {
        self.push_content(NameKind::State, chart, name, None)
    }

    /// A sequence that a chart's state plays has another name.
    pub fn renamed_sequence(&mut self, old: &'static str, new: &'static str) -> &mut Self {
        self.push_content(NameKind::Sequence, "", old, Some(new))
    }

    /// A sequence that a chart's state played is gone, and is stopped.
    pub fn removed_sequence(&mut self, name: &'static str) -> &mut Self {
        self.push_content(NameKind::Sequence, "", name, None)
    }

    /// What `chart_action`, `chart_task` or `chart_state` registers has another name.
    pub fn renamed_action(&mut self, old: &'static str, new: &'static str) -> &mut Self {
        self.push_content(NameKind::Action, "", old, Some(new))
    }

    /// An action is gone. A sequence that is playing passes over its calls of it.
    pub fn removed_action(&mut self, name: &'static str) -> &mut Self {
        self.push_content(NameKind::Action, "", name, None)
    }

    /// A button or an axis has another name.
    pub fn renamed_button(&mut self, old: &'static str, new: &'static str) -> &mut Self {
        self.push_content(NameKind::Button, "", old, Some(new))
    }

    /// A button or an axis is gone. A recording that uses it plays without it.
    pub fn removed_button(&mut self, name: &'static str) -> &mut Self {
        self.push_content(NameKind::Button, "", name, None)
    }

    /// A change that spans types, such as giving each enemy a new controller. It runs as an
    /// [`edit`](crate::World::edit) once the whole save has today's types and before it follows the new content, and its error or fault refuses the save.
    pub fn edit(&mut self, edit: fn(&mut WorldCx) -> Result) -> &mut Self {
        self.edits.push((self.version, edit));
        self
    }

    /// The version that this build writes.
    pub(crate) fn version(&self) -> u32 {
        self.version
    }

    /// The changes to types that a save of this version has missed.
    pub(crate) fn upgrade_from(&self, version: u32) -> Upgrade<'_> {
        Upgrade(&self.amendments[self.amendments.partition_point(|amendment| amendment.version <= version)..])
    }

    /// The edits that a save of this version has missed, each with its own version.
    pub(crate) fn edits_since(&self, version: u32) -> impl Iterator<Item = (u32, Edit)> {
        self.edits.iter().copied().filter(move |edit| edit.0 > version)
    }

    /// Those of all versions, oldest first.
    pub(crate) fn content_changes(&self) -> &[ContentChange] {
        &self.content
    }

    /// A misspelt name would otherwise show only when a player's save is refused.
    pub(super) fn check(&self, types: &Arc<Types>) -> Result<(), BuildError> {
        for (at, Amendment { version, of, .. }) in self.amendments.iter().enumerate() {
            if let Some(Err(unknown)) = Upgrade(&self.amendments[at..]).name(of).map(|name| types.named(name, None)) {
                return Err(BuildError::Missing(format!("save version {version}: {unknown}")));
            }
        }
        Ok(())
    }
}
