//! A world to and from bytes.

use super::World;
use super::snapshot::Snapshot;
use crate::app::App;
use crate::base::wire::Writer;
use crate::base::{Actor, Error, Refusal, Result, SaveError, printable};
use crate::cx::WorldCx;
use crate::inspect::{Inspect, ReadsWorld};
use crate::save::{self, Header, NameCheck, Opened};
use crate::state::Pending;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

impl Snapshot {
    /// What [`World::to_bytes`] would have given when this was taken.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        World::from(self).to_bytes()
    }
}

impl World {
    /// The whole state as bytes, which are versioned, checksummed and self-describing, but not compressed.
    ///
    /// ```
    /// # use callboard_core::*;
    /// # let app = App::builder().build()?;
    /// let world = World::new(&app, 7);
    /// let copy = World::from_bytes(&app, &world.to_bytes()?)?;
    /// assert_eq!(copy.checksum(), world.checksum());
    /// # Ok::<(), Error>(())
    /// ```
    pub fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        self.write(&mut Writer::new())
    }

    /// The same, with the numbers that this writer has given to names so far.
    pub(crate) fn write(&self, writer: &mut Writer) -> Result<Vec<u8>, SaveError> {
        let (header, world) = save::capture(&self.app, &self.store, &self.records.state, self.checksum());
        self.app.with_types(|| save::write(&header, &world, &self.store, writer))
    }

    /// The world that [`to_bytes`](Self::to_bytes) wrote, in this build of the game or an earlier one.
    ///
    /// The bytes need not be trusted: the whole structure is checked, and so is every name of content in them.
    /// No hook runs, except that a save of an earlier
    /// [`save_version`](crate::AppBuilder::save_version) has its groups brought up to date, and then its edits.
    pub fn from_bytes(app: &App, bytes: &[u8]) -> Result<Self, SaveError> {
        Self::read(app, bytes).map(|(world, _)| world)
    }

    /// Becomes the world in these bytes, as by a [`restore`](Self::restore). If they are refused, nothing changes.
    pub fn load(&mut self, bytes: &[u8]) -> Result<(), SaveError> {
        let loaded = Self::from_bytes(&self.app, bytes)?;
        if loaded.records.state.seed != self.records.state.seed {
            // It is another match, so a spawn that looks the same is not.
            self.host.drop_views();
            self.records.local.reports.repeats = Default::default();
        }
        self.clone_from(&loaded);
        Ok(())
    }

    /// Also returns the save's header.
    pub(crate) fn read(app: &App, bytes: &[u8]) -> Result<(Self, Header), SaveError> {
        let save = Opened::read(bytes, |header| admit(app, header))?;
        let names = NameCheck::new(app, &save.header);
        let mut world = Self::rebuild(app, &save, &names)?;
        if save.header.version < app.0.recipe.save_changes.version() {
            let migrated = world.migrate(save.header.version, &names);
            // What is missing is the likelier cause of a failed edit, and the more useful to hear of.
            if migrated.is_err() {
                names.verdict()?;
                world.check_requirements(&names)?;
            }
            migrated?;
        }
        names.verdict()?;
        world.check_requirements(&names)?;
        Ok((world, save.header))
    }

    fn rebuild(app: &App, save: &Opened, names: &Rc<NameCheck>) -> Result<Self, SaveError> {
        let (store, state) = save::rebuild(app, save, names)?;
        let mut world = Self::around(app, state);
        world.store = store;
        world.records.pending.closed = Pending::closed_in(world.records.state.mode);
        let living: Vec<Actor> = world.actors::<()>().collect();
        world.check_records(&living).map_err(SaveError::damaged)?;
        let state = &mut world.records.state;
        let owners = state.timers.all().map(|timer| timer.owner).chain(state.subscriptions.all().map(|(by, _)| by));
        for owner in owners.collect::<Vec<_>>() {
            state.note_owner(owner, &app.0.catalog);
        }
        let mut dispatcher = world.dispatcher();
        let mut cx = dispatcher.cx();
        for node in living {
            reopen_gates(&mut cx, node);
        }
        Ok(world)
    }

    /// Runs what a save of an earlier version has missed, once it has today's types.
    fn migrate(&mut self, from: u32, names: &NameCheck) -> Result<(), SaveError> {
        let app = self.app.clone();
        let changes = &app.0.recipe.save_changes;
        let failed = |version, error| SaveError::Changed(format!("the edit for version {version} failed: {error}"));
        let removed: Vec<_> =
            self.levels().filter(|(_, name)| names.is_removed_level(name)).map(|(id, _)| id).collect();
        let catch_up = |cx: &mut WorldCx| {
            // A declared change may have changed who belongs in which group.
            let nodes = cx.read().with_kinds(&[]);
            cx.records.pending.systems.regroup.extend(nodes);
            let main = cx.levels().next().map(|(id, _)| id);
            match app.first_level().filter(|_| removed.first().is_some_and(|&first| Some(first) == main)) {
                Some(first) => _ = cx.open_level(first)?,
                None => removed.iter().try_for_each(|&level| cx.remove_level(level))?,
            }
            Ok(())
        };
        self.amend(catch_up).map_err(|error| failed(changes.version(), error))?;
        for (version, edit) in changes.edits_since(from) {
            self.amend(edit).map_err(|error| failed(version, error))?;
        }

        // The edits may have taken out what named the missing content. Only reading the values again can tell.
        if names.has_missing() {
            let bytes = self.to_bytes()?;
            let save = Opened::read(&bytes, |_| Ok(()))?;
            let again = names.again(&save.header);
            save::rebuild(&app, &save, &again)?;
            names.adopt(&again);
        }
        Ok(())
    }

    /// Refuses a world in which a controller lacks one that it has come to require.
    fn check_requirements(&self, names: &NameCheck) -> Result<(), SaveError> {
        let (world_ref, store) = (self.world_ref(), self.store.reader());
        let (mut seen, mut lines) = (BTreeSet::new(), Vec::new());
        for table in 1..store.layout_count() as u32 {
            let mut checked_an_actor = false;
            for node in store.nodes_in(table) {
                // Actors of one table all have the same answer. That of a part depends on its actor too.
                let part = world_ref.nodes().details(node).part;
                if !part && std::mem::replace(&mut checked_an_actor, true) {
                    continue;
                }
                let actor_has = |kind| store.has(world_ref.nodes().actor_of(node), kind);
                match world_ref.catalog.check_node(store.layout(table), part.then_some(&actor_has)) {
                    Ok(()) => {}
                    Err(Refusal::Requires { controller, required }) if seen.insert((controller, required)) => {
                        let name = self.name(node).map(|name| printable(name) + " ").unwrap_or_default();
                        lines.push(format!(
"`{controller}` requires `{required}`, which {name}{node} lacks. Declare an `.edit(..)` that adds it to each \
 actor with a `{controller}`"
));
                    }
                    Err(Refusal::Requires { .. }) => {}
                    Err(other) => return Err(SaveError::Changed(format!("actor {node}: {other}"))),
                }
            }
        }
        if lines.is_empty() { Ok(()) } else { Err(SaveError::missing(names.next_version(), &lines)) }
    }

    /// Runs a migration's edit. The host gets neither its faults nor its effects.
    fn amend(&mut self, edit: impl FnOnce(&mut WorldCx) -> Result) -> Result {
        let first = Arc::new(OnceLock::new());
        let sink = first.clone();
        self.on_fault(move |fault| _ = sink.set(fault.clone()));
        self.dispatcher().run_plugin("migration", edit);
        self.records.local.reports = Default::default();
        first.get().map_or(Ok(()), |fault| Err(Error::msg(fault)))
    }
}

fn admit(app: &App, header: &Header) -> Result<(), SaveError> {
    if header.game != app.name() {
        return Err(SaveError::OtherGame { saved: header.game.clone(), running: app.name().into() });
    }
    let (ours, theirs) = (app.0.recipe.save_changes.version(), header.version);
    if theirs > ours {
        return Err(SaveError::Newer(format!("this one reads saves up to version {ours}, not version {theirs}")));
    }
    Ok(())
}

fn reopen_gates(cx: &mut WorldCx, node: Actor) {
    cx.refresh_gates(node);
    for at in 0..cx.records.state.nodes.details(node).flags.len() {
        cx.refresh_blocked(node, cx.records.state.nodes.details(node).flags[at].kind);
    }
}
