//! A world to and from bytes.

use super::World;
use super::baselines::baseline;
use super::reload::leave_levels;
use super::snapshot::Snapshot;
use crate::app::App;
use crate::base::wire::Writer;
use crate::base::{Actor, Error, Refusal, Result, SaveError, printable};
use crate::dispatcher::Dispatcher;
use crate::inspect::{Inspect, ReadsWorld};
use crate::patch::{PatchReport, Plan};
use crate::save::{self, Header, NameCheck, Opened};
use crate::state::{Mode, Pending};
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
    /// They also say what each level and prefab in it was like before any play, for a later build to compare with. To
    /// learn that, the first save to need one starts it in an empty world, whose spawns, effects and faults are dropped.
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
        let header = save::header(&self.app, self.checksum());
        let world =
            save::capture(&self.app, (&self.store, &self.records.state), |kind, name| baseline(&self.app, kind, name));
        self.app.with_types(|| save::write(&header, &world, &self.store, writer))
    }

    /// The world that [`to_bytes`](Self::to_bytes) wrote, in this build of the game or an earlier one.
    ///
    /// The bytes need not be trusted: the whole structure is checked, and so is every name of content in them.
    ///
    /// With the same build and content, the world is exactly the one that was saved and no hook runs. Otherwise the
    /// [declared changes](crate::AppBuilder::save_version) apply, and then the world follows the new content as in a
    /// [`reload`](Self::reload). What that adds is started and what it removes is ended; the effects of those hooks are
    /// dropped, and a fault in one refuses the save.
    pub fn from_bytes(app: &App, bytes: &[u8]) -> Result<Self, SaveError> {
        Self::read(app, bytes).map(|(world, _)| world)
    }

    /// Like [`from_bytes`](Self::from_bytes), and tells what this build's content has changed in the save.
    pub fn from_bytes_with_report(app: &App, bytes: &[u8]) -> Result<(Self, PatchReport), SaveError> {
        Self::open(app, &Opened::read(bytes, |header| admit(app, header))?)
    }

    /// Becomes the world in these bytes, as by a [`restore`](Self::restore). If they are refused, nothing changes.
    pub fn load(&mut self, bytes: &[u8]) -> Result<(), SaveError> {
        Self::from_bytes(&self.app, bytes).map(|loaded| self.become_loaded(&loaded))
    }

    /// The second half of [`load`](Self::load), for a host that has read the save already.
    #[doc(hidden)]
    pub fn become_loaded(&mut self, loaded: &Self) {
        if loaded.records.state.seed != self.records.state.seed {
            // It is another match, so a spawn that looks the same is not.
            self.host.drop_views();
            self.records.local.reports.repeats = Default::default();
        }
        self.clone_from(loaded);
    }

    /// Also returns the save's header.
    pub(crate) fn read(app: &App, bytes: &[u8]) -> Result<(Self, Header), SaveError> {
        let save = Opened::read(bytes, |header| admit(app, header))?;
        Ok((Self::open(app, &save)?.0, save.header))
    }

    fn open(app: &App, save: &Opened) -> Result<(Self, PatchReport), SaveError> {
        let names = NameCheck::new(app, &save.header);
        let is_exact = names.is_unchanged() && save.header.version == app.0.recipe.save_changes.version();
        let (world, report) = if is_exact {
            let mut world = Self::rebuild(app, save, &names, None)?;
            // Without a build id, nothing tells whether a formula has changed.
            if app.build_id().is_none() {
                world.amend(|dispatcher| dispatcher.recompute_all()).map_err(failed("computing a value"))?;
            }
            (world, PatchReport::default())
        } else {
            let plan = Plan::new(app, (&save.header, &save.world), Some(save), baseline)?;
            let mut world = Self::rebuild(app, save, &names, Some(&plan))?;
            let merged = world.merge(plan, save.header.version, &names);
            // What is missing is the likelier cause of a failed edit or hook, and the more useful to hear of.
            if merged.is_err() {
                names.verdict()?;
                world.check_requirements(&names)?;
            }
            (world, merged?)
        };
        names.verdict()?;
        world.check_requirements(&names)?;
        Ok((world, report))
    }

    fn rebuild(app: &App, save: &Opened, names: &Rc<NameCheck>, plan: Option<&Plan>) -> Result<Self, SaveError> {
        let complete: save::Complete = &|holder, kind, read| plan?.complete(holder, kind, read);
        let (store, state) = save::rebuild(app, save, names, plan.map(|_| complete))?;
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
            cx.refresh_all_gates(node);
        }
        Ok(world)
    }

    /// Takes a save of another build, once it has today's types, through the edits that it has missed and the patch.
    fn merge(&mut self, mut plan: Plan, from: u32, names: &NameCheck) -> Result<PatchReport, SaveError> {
        if self.records.state.mode == Mode::ShutDown {
            return Ok(PatchReport::default());
        }
        let app = self.app.clone();
        let declared = &app.0.recipe.save_changes;
        plan.renumber(&mut self.dispatcher());
        let changes = plan.compare(self.world_ref());

        let is_gone = |level: &str| names.is_removed_level(level);
        for (_, level) in self.levels().filter(|(_, name)| is_gone(name)) {
            plan.report.note(format_args!("the level `{level}` was removed"));
        }
        if self.levels().any(|(_, name)| is_gone(name)) {
            let leave =
                |dispatcher: &mut Dispatcher| dispatcher.run_plugin("migration", |cx| leave_levels(cx, is_gone));
            self.amend(leave).map_err(failed("leaving a removed level"))?;
        }
        for (version, edit) in declared.edits_since(from) {
            let run = |dispatcher: &mut Dispatcher| {
                // An edit sees the groups as this build has them.
                dispatcher.queue_regroups();
                dispatcher.settle();
                dispatcher.run_plugin("migration", edit);
            };
            self.amend(run).map_err(failed(format!("the edit for version {version}")))?;
        }

        // A chart would go on without a state that it cannot find, and then nothing would name that state.
        if names.has_missing_in_charts() {
            self.check_names_again(names)?;
            if names.has_missing_in_charts() {
                names.verdict()?;
            }
        }
        let report = self.amend(|dispatcher| plan.apply(dispatcher, changes)).map_err(failed("following the patch"))?;
        if names.has_missing() {
            self.check_names_again(names)?;
        }
        Ok(report)
    }

    /// An edit or the patch may have taken out what named the missing content. Only reading the values again can tell.
    fn check_names_again(&self, names: &NameCheck) -> Result<(), SaveError> {
        let bytes = self.to_bytes()?;
        let save = Opened::read(&bytes, |_| Ok(()))?;
        let again = names.again(&save.header);
        save::rebuild(&self.app, &save, &again, None)?;
        names.adopt(&again);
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

    /// Changes a world that is being loaded. The first fault is the error, and the host gets no effect.
    fn amend<R>(&mut self, change: impl FnOnce(&mut Dispatcher) -> R) -> Result<R> {
        let first = Arc::new(OnceLock::new());
        let sink = first.clone();
        self.on_fault(move |fault| _ = sink.set(fault.clone()));
        let answer = change(&mut self.dispatcher());
        self.records.local.reports = Default::default();
        first.get().map_or(Ok(answer), |fault| Err(Error::msg(fault)))
    }
}

fn failed(what: impl std::fmt::Display) -> impl FnOnce(Error) -> SaveError {
    move |error| SaveError::Changed(format!("{what} failed: {error}"))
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
