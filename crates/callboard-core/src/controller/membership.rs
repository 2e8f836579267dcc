//! Adding, removing and switching a node's controllers, by kind. The typed verbs are thin layers over these.

use crate::actor::ControllerFlags;
use crate::base::{Actor, Boxed, LookupError, Missing, NoLinks, Overwrite, Refusal, Role, Time, TypeIndex, Value};
use crate::cx::WorldCx;
use crate::lifecycle::Step;
use crate::timer::Interval;
use crate::world_ref::WorldRef;

impl WorldCx<'_> {
    fn missing(&self, node: Actor, kind: TypeIndex, why: Missing) -> Refusal {
        LookupError { actor: node, type_name: self.catalog.types[kind].rust_name, why }.into()
    }

    /// Refuses unless the node is alive and has this controller.
    pub(crate) fn check_has(&self, node: Actor, kind: TypeIndex) -> Result<(), Refusal> {
        self.read().alive(node)?;
        if self.read().has(node, kind) { Ok(()) } else { Err(self.missing(node, kind, Missing::NoController)) }
    }

    /// The controllers that a node will have once those that are leaving have left or been replaced.
    fn future_kinds(&self, node: Actor) -> Vec<TypeIndex> {
        let stays = |&kind: &TypeIndex| {
            self.read().has(node, kind) || self.records.pending.replacements.contains_key(&(node, kind))
        };
        self.store.reader().kinds(node).filter(stays).collect()
    }

    fn check_future(&self, node: Actor, kinds: &[TypeIndex]) -> Result<(), Refusal> {
        let details = self.records.state.nodes.details(node);
        self.check_kinds(kinds, details.part, details.parent)
    }

    /// Those of a node and its parts that will lack a controller which they require.
    pub(crate) fn lacking(&self, root: Actor) -> Vec<Actor> {
        let lacks = |&node: &Actor| self.check_future(node, &self.future_kinds(node)).is_err();
        self.records.state.nodes.scope(root).filter(lacks).collect()
    }

    /// Adds a controller unless the node has one. If the one it has is leaving, the value waits to replace it.
    pub(crate) fn add_kind(&mut self, node: Actor, kind: TypeIndex, value: Boxed) -> Result<(), Refusal> {
        self.read().alive(node)?;
        let mut kinds = self.future_kinds(node);
        if kinds.contains(&kind) {
            return Ok(());
        }
        if let Some(why) = self.records.pending.closed {
            return Err(Refusal::Closed(why));
        }
        if self.catalog[kind].script {
            return Err(Refusal::MisplacedScript(self.catalog.name(kind)));
        }
        kinds.push(kind);
        // Only the new one is checked, so that a migration can give a node two missing controllers in turn.
        let (details, nodes) = (self.records.state.nodes.details(node), &self.records.state.nodes);
        let actor_has = |kind| self.read().has(nodes.actor_of(node), kind);
        self.catalog.check_requirements(kind, &kinds, details.part.then_some(&actor_has))?;
        if self.store.reader().has(node, kind) {
            self.records.pending.replacements.insert((node, kind), value);
        } else {
            self.attach(node, kind, value);
        }
        Ok(())
    }

    pub(crate) fn attach(&mut self, node: Actor, kind: TypeIndex, value: Boxed) {
        self.store.add(node, kind, value);
        self.set_flags(node, kind, |flags| flags.step = Some(Step::NotStarted));
        self.records.pending.starts.push(node);
    }

    pub(crate) fn remove_kind(&mut self, node: Actor, kind: TypeIndex) -> Result<bool, Refusal> {
        if !self.read().is_alive(node) {
            return Ok(false);
        }
        let mut kinds = self.future_kinds(node);
        let Some(at) = kinds.iter().position(|&held| held == kind) else { return Ok(false) };
        if self.catalog[kind].script {
            return Err(Refusal::MisplacedScript(self.catalog.name(kind)));
        }
        kinds.remove(at);
        self.check_future(node, &kinds)?;
        let nodes = &self.records.state.nodes;
        for part in nodes.scope(node).skip(1).filter(|&part| !nodes.details(node).part && self.read().is_alive(part)) {
            self.catalog.check_node(&self.future_kinds(part), Some(&|kind| kinds.contains(&kind)))?;
        }
        if self.records.pending.replacements.remove(&(node, kind)).is_none() {
            self.records.pending.removals.push((node, kind));
            self.set_flags(node, kind, |flags| flags.removed = true);
        }
        Ok(true)
    }

    /// Changes how one controller differs from its siblings, and has passes follow.
    pub(crate) fn set_flags(&mut self, node: Actor, kind: TypeIndex, change: impl FnOnce(&mut ControllerFlags)) {
        self.records.state.nodes.change_flags(node, kind, change);
        self.refresh_blocked(node, kind);
        self.store.notify_caches(node);
    }

    /// An interval of 0 forgets the interval. One of 1 keeps it for a last turn, which pays out the time that it holds.
    pub(crate) fn set_interval_of(&mut self, node: Actor, kind: TypeIndex, interval: u32) {
        let state = &mut self.records.state;
        let awaits_default = self.catalog[kind].interval > 1 && state.nodes.step(node, kind) < Step::Begun;
        if interval > 1 || interval == 1 && (awaits_default || state.intervals.contains_key(&(kind, node))) {
            let fresh = Interval { interval, steps: 0, elapsed: Time::ZERO, turn: None };
            state.intervals.entry((kind, node)).or_insert(fresh).interval = interval;
        } else if state.intervals.remove(&(kind, node)).is_none() {
            return;
        }
        let has_intervals = self.store.reader().kinds(node).any(|kind| state.intervals.contains_key(&(kind, node)));
        state.nodes.details_mut(node).has_intervals = has_intervals;
        self.refresh_gates(node);
    }

    pub(crate) fn kind_named(&self, name: &str) -> Result<TypeIndex, Refusal> {
        self.catalog.types.named(name, Some(Role::Controller))
    }

    /// Overrides fields of a controller that is named by its registered name, as a tool or a data file would.
    /// If the node has none and the patch gives a whole value, it is added.
    pub fn patch(&mut self, node: Actor, controller: &str, patch: &Value) -> Result<(), Refusal> {
        let (kind, types) = (self.kind_named(controller)?, &self.catalog.types);
        if self.read().has(node, kind) {
            return self.rewrite(node, controller, |value| value.merge(patch));
        }
        self.add_kind(node, kind, types.decode_named(kind, patch)?)
    }

    /// Lets `change` work on the tree of a controller that is named by its registered name, and writes that back.
    ///
    /// If the tree no longer fits the type, the controller stays as it was. For one that owns no heap memory, doing
    /// this again allocates nothing.
    pub fn rewrite<R>(
        &mut self,
        node: Actor,
        controller: &str,
        change: impl FnOnce(&mut Value) -> R,
    ) -> Result<R, Refusal> {
        let (kind, types) = (self.kind_named(controller)?, &self.catalog.types);
        let invalid = |error| Refusal::Invalid(format!("`{controller}`: {error}"));
        let mut tree = std::mem::take(self.records.local.trees.entry(kind).or_default());
        let held = self.store.reader().erased(node, kind).map_err(|why| self.missing(node, kind, why))?;
        types.scope(|| tree.refill(held)).map_err(invalid)?;
        let answer = change(&mut tree);
        let written = self.store.erased_mut(node, kind).map(|target| {
            types.scope(|| match types[kind].overwrite {
                Some(Overwrite(overwrite)) => overwrite(&tree, target),
                None => types.decode(kind, &tree, &NoLinks).map(|decoded| _ = target.assign(&*decoded)),
            })
        });
        self.records.local.trees.insert(kind, tree);
        written.map_err(|why| self.missing(node, kind, why))?.map_err(invalid)?;
        Ok(answer)
    }

    /// [`remove`](Self::remove), for a controller that is named by its registered name.
    pub fn remove_controller(&mut self, node: Actor, controller: &str) -> Result<bool, Refusal> {
        self.remove_kind(node, self.kind_named(controller)?)
    }
}

impl WorldRef<'_> {
    pub fn value_of(self, node: Actor, kind: TypeIndex) -> Result<Value, Refusal> {
        let type_name = self.catalog.types[kind].rust_name;
        let value = self.store.erased(node, kind).map_err(|why| LookupError { actor: node, type_name, why })?;
        self.catalog.types.scope(|| Value::of(value)).map_err(|error| Refusal::Invalid(error.to_string()))
    }
}
