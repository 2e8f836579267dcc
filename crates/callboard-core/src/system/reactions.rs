//! The part of a settle round in which systems see what was written.

use super::code::{Batch, Subjects, Target};
use super::firing::{Firing, Occasion, Signal};
use super::table::TriggerId;
use super::trigger::Cause;
use crate::actor::Actors;
use crate::base::{Actor, AnyData, KEPT_CAPACITY, TypeIndex, catch};
use crate::dispatcher::Dispatcher;
use crate::scratch::Changed;
use crate::store::{Column, Logged};

impl Dispatcher<'_> {
    #[inline]
    pub fn has_reactions(&self) -> bool {
        self.store.has_unseen_writes() || !self.records.pending.systems.is_empty()
    }

    /// Brings groups and then computed values up to date, and runs the reactions to changes.
    #[inline]
    pub fn react(&mut self) {
        if self.has_reactions() {
            let changed = self.find_changes();
            self.regroup_all();
            self.recompute();
            for &(system, reaction) in &self.hook_table.systems.on_change {
                self.react_to_changes(TriggerId { system, reaction, source: 0 }, &changed);
            }
            self.scratch.changed = changed;
        }
    }

    /// Forgets the changes that are left of a runaway cascade. Members still leave, but none join.
    pub fn drop_reactions(&mut self) {
        self.switch_systems();
        self.scratch.changed = self.find_changes();
        for node in std::mem::take(&mut self.records.pending.systems.regroup) {
            self.leave_unfitting(node);
        }
        self.recompute();
    }

    /// Takes the logs of writes. Nodes that a predicate must be asked about again are queued, and computed values are
    /// marked as stale.
    fn find_changes(&mut self) -> Changed {
        let mut changed = std::mem::take(&mut self.scratch.changed);
        let Changed { controllers, vars } = &mut changed;
        controllers.resize_with(self.hook_table.systems.watched.len(), Logged::default);
        self.store.see_writes();
        self.store.flush();
        for (watched, found) in self.hook_table.systems.watched.iter().zip(controllers) {
            found.all.clear();
            found.changed.clear();
            if self.store.logged(watched.kind).is_empty() {
                continue;
            }
            self.set_site(watched.kind, "eq");
            self.guarded((None, TypeIndex::NONE), |this| {
                match watched.changes {
                    Some(take_changes) => take_changes(this.store, watched.copied, found),
                    None => this.store.take_writes(watched.kind, found),
                }
                Ok(())
            });
            if watched.asked {
                self.records.pending.systems.regroup.extend_from_slice(&found.all);
            }
            for &computed in &watched.computed {
                if found.changed.iter().any(|&node| self.is_listening(computed, Some(node))) {
                    self.records.pending.systems.stale.insert(computed);
                }
            }
        }
        vars.iter_mut().for_each(|(_, nodes)| nodes.clear());
        while let Some(((name, actor), before)) = self.records.pending.systems.vars.pop_first() {
            if self.read().is_alive(actor) && self.read().var(actor, &name) != before.as_ref() {
                let nodes = &self.records.state.nodes;
                if self.catalog.watched_labels.asked_vars.contains(&name) {
                    self.records.pending.systems.regroup.extend(nodes.scope(actor));
                }
                vars.entry(name).or_default().extend(nodes.scope(actor));
            }
        }
        changed
    }

    fn regroup_all(&mut self) {
        let nodes = Actors::of(self.records.pending.systems.regroup.drain(..));
        self.records.pending.systems.regroup.shrink_to(KEPT_CAPACITY);
        for node in nodes.distinct() {
            self.regroup(node);
        }
    }

    /// The nodes for which a source has fired, and for a controller their new values.
    fn changed_for<'c>(&self, cause: &Cause, changed: &'c Changed) -> (&'c [Actor], Option<&'c dyn Column>) {
        match cause {
            Cause::Changed(watched, _) => {
                let kind = self.catalog.types.kind_of(watched.id);
                let found =
                    self.hook_table.systems.watched.iter().zip(&changed.controllers).find(|(it, _)| it.kind == kind);
                found.map_or((&[], None), |(_, found)| (&found.changed, found.values.as_deref()))
            }
            Cause::Var(name) => (changed.vars.get(name).map_or(&[], Vec::as_slice), None),
            Cause::Tick { .. } | Cause::Event(_) => (&[], None),
        }
    }

    fn react_to_changes(&mut self, trigger_id: TriggerId, changed: &Changed) {
        let (built, reaction) = self.hook_table.systems.trigger(trigger_id);
        if reaction.sources.iter().all(|source| self.changed_for(&source.cause, changed).0.is_empty()) {
            return;
        }
        self.with_system(built.kind, |this, system| {
            // Those that take no value run once, however many of their sources fired.
            let mut due = Actors::new();
            for (source, number) in reaction.sources.iter().zip(0..) {
                let (trigger_id, (nodes, values)) =
                    (TriggerId { source: number, ..trigger_id }, this.changed_for(&source.cause, changed));
                match (&reaction.target, values, source.ops.is_empty()) {
                    (Target::Actor(..) | Target::Group(_), _, true) => due.list.extend_from_slice(nodes),
                    (Target::Data(batch), Some(values), true) => {
                        this.run_batch(built.kind, "data", system, batch, Subjects { nodes, values, ticks: 1 });
                    }
                    _ => {
                        for (at, &node) in nodes.iter().enumerate() {
                            let value = values.and_then(|all| all.value(at));
                            this.pass_change(trigger_id, system, node, value, &mut due.list);
                        }
                    }
                }
            }
            let due = if reaction.sources.len() > 1 { due.distinct() } else { due };
            let nodes = due.as_slice();
            if let Target::Actor(batch) = &reaction.target {
                let values = &vec![(); nodes.len()];
                this.run_batch(built.kind, "actor", system, batch, Subjects { nodes, values, ticks: 1 });
            } else if nodes.iter().any(|&node| this.is_listening(built.kind, Some(node))) {
                this.run_reaction(trigger_id, system, None, &(), Occasion::SETTLING);
            }
        });
    }

    /// Runs a reaction on those of some nodes that are members. Panics are caught once for them all.
    pub fn run_batch(
        &mut self,
        kind: TypeIndex,
        hook: &'static str,
        data: &mut dyn AnyData,
        batch: &Batch,
        all: Subjects,
    ) {
        let mut cursor = 0;
        while cursor < all.nodes.len() && self.is_running(kind) {
            self.set_site(kind, hook);
            let outcome = catch(|| batch(data, all, &mut cursor, self.store, self.records, self.catalog));
            if self.report(all.nodes[..cursor].last().copied(), kind, outcome).is_some() {
                return;
            }
        }
    }

    /// Sends a node's new value through a trigger. A reaction that takes it runs now, and any other is `due`.
    fn pass_change(
        &mut self,
        trigger_id: TriggerId,
        system: &mut dyn AnyData,
        node: Actor,
        value: Option<&dyn AnyData>,
        due: &mut Vec<Actor>,
    ) {
        let (built, reaction) = self.hook_table.systems.trigger(trigger_id);
        if !self.is_listening(built.kind, Some(node)) {
            return;
        }
        let var = match &reaction.sources[usize::from(trigger_id.source)].cause {
            Cause::Var(name) => self.read().var(node, name).cloned(),
            _ => None,
        };
        let member = reaction.target.is_per_member().then_some(node);
        let firing = Firing::new(trigger_id, member, value.map_or(Signal::Var(&var), Signal::Data));
        self.apply_operators(firing, &mut |this, value| match reaction.target.takes_value() {
            true => this.run_reaction(trigger_id, system, member, value, Occasion::SETTLING),
            false => due.push(node),
        });
    }
}
