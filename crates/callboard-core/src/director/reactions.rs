//! The part of a settle round in which systems see what was written.

use super::Director;
use super::triggers::{Firing, Occasion, Signal, Tap};
use crate::base::{Actor, AnyData, Kind};
use crate::system::{Batch, Cause};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// What has another value than in the last round.
#[derive(Default)]
pub(super) struct Changed {
    /// Beside the wiring's list of watched types.
    controllers: Vec<Vec<Actor>>,
    /// Actors and their parts.
    vars: BTreeMap<Arc<str>, Vec<Actor>>,
    written: Vec<Actor>,
}

impl Director<'_> {
    #[inline]
    pub(super) fn has_reactions(&self) -> bool {
        self.store.has_unseen_writes() || !self.records.pending.systems.is_empty()
    }

    /// Brings groups and then computed values up to date, and runs the reactions to changes.
    #[inline]
    pub(super) fn react(&mut self) {
        if self.has_reactions() {
            let changed = self.find_changes();
            self.regroup_all();
            self.recompute();
            for &(system, reaction) in &self.cast.systems.on_change {
                self.react_to_changes(Tap { system, reaction, source: 0 }, &changed);
            }
            self.scratch.changed = changed;
        }
    }

    /// Forgets the changes that are left of a runaway cascade. Members still leave, but none join.
    pub(super) fn drop_reactions(&mut self) {
        self.switch_systems();
        self.scratch.changed = self.find_changes();
        for node in std::mem::take(&mut self.records.pending.systems.regroup) {
            self.leave_unfitting(node);
        }
        self.recompute();
    }

    /// What has been written to, for the fault of a runaway cascade.
    pub(super) fn describe_reactions(&self) -> Vec<String> {
        let (systems, work) = (&self.cast.systems, &self.records.pending.systems);
        let written = systems.watched.iter().filter(|watched| self.store.is_written(watched.kind));
        let written = written.map(|watched| {
            let is_it = |id| self.catalog.types.index.find(id).kind == watched.kind;
            let watchers = systems.all.iter().filter(|system| {
                system.code.compared().any(|(read, _)| is_it(read.id)) || system.code.asked().any(|read| is_it(read.id))
            });
            let watchers: Vec<_> = watchers.map(|system| self.catalog.name(system.kind)).collect();
            format!("change of {} (for {})", self.catalog.name(watched.kind), watchers.join(", "))
        });
        let var = work.vars.keys().next().map(|(name, _)| format!("change of the variable {name}"));
        let switches = work.switches.iter().map(|&(kind, _)| format!("switch of {}", self.catalog.name(kind)));
        written.chain(var).chain(switches).collect()
    }

    /// Takes the logs of writes. Nodes that a predicate must be asked about again are queued, and computed values are
    /// marked as stale.
    fn find_changes(&mut self) -> Changed {
        let mut changed = std::mem::take(&mut self.scratch.changed);
        let Changed { controllers, vars, written } = &mut changed;
        controllers.resize_with(self.cast.systems.watched.len(), Vec::new);
        self.store.see_writes();
        for (watched, nodes) in self.cast.systems.watched.iter().zip(controllers) {
            nodes.clear();
            if !self.store.is_written(watched.kind) {
                continue;
            }
            self.set_site(watched.kind, "eq");
            self.guarded((None, Kind::NONE), |this| {
                match watched.changes {
                    Some(take_changes) => take_changes(this.store, written, nodes),
                    None => this.store.take_writes(watched.kind, written),
                }
                Ok(())
            });
            if watched.asked {
                self.records.pending.systems.regroup.extend_from_slice(written);
            }
            for &computed in &watched.computed {
                if nodes.iter().any(|&node| self.is_listening(computed, Some(node))) {
                    self.records.pending.systems.stale.insert(computed);
                }
            }
        }
        vars.values_mut().for_each(Vec::clear);
        while let Some(((name, actor), before)) = self.records.pending.systems.vars.pop_first() {
            if self.look().is_alive(actor) && self.look().var(actor, &name) != before.as_ref() {
                let nodes = &self.records.state.nodes;
                self.records.pending.systems.regroup.extend(nodes.scope(actor));
                vars.entry(name).or_default().extend(nodes.scope(actor));
            }
        }
        changed
    }

    fn regroup_all(&mut self) {
        let spare = self.records.list();
        let mut nodes = std::mem::replace(&mut self.records.pending.systems.regroup, spare);
        nodes.sort_unstable();
        nodes.dedup();
        nodes.iter().for_each(|&node| self.regroup(node));
        self.records.recycle(nodes);
    }

    /// The nodes for which a source has fired.
    fn changed_for<'c>(&self, cause: &Cause, changed: &'c Changed) -> &'c [Actor] {
        let nodes = match cause {
            Cause::Changed(watched, _) => {
                let kind = self.catalog.types.index.find(watched.id).kind;
                let mut lists = self.cast.systems.watched.iter().zip(&changed.controllers);
                lists.find(|(watched, _)| watched.kind == kind).map(|(_, nodes)| nodes)
            }
            Cause::Var(name) => changed.vars.get(name),
            Cause::Tick { .. } | Cause::Event(_) => None,
        };
        nodes.map_or(&[], Vec::as_slice)
    }

    fn react_to_changes(&mut self, tap: Tap, changed: &Changed) {
        let (wired, reaction) = self.tapped(tap);
        if reaction.sources.iter().all(|source| self.changed_for(&source.cause, changed).is_empty()) {
            return;
        }
        self.with_system(wired.kind, |this, system| {
            // Those that take no value run once, however many of their sources fired.
            let mut due = this.records.list();
            for (source, number) in reaction.sources.iter().zip(0..) {
                let (tap, nodes) = (Tap { source: number, ..tap }, this.changed_for(&source.cause, changed));
                if reaction.batch.as_ref().is_some_and(|batch| batch.sifts)
                    || source.ops.is_empty() && !reaction.target.takes_value()
                {
                    due.extend_from_slice(nodes);
                } else {
                    nodes.iter().for_each(|&node| this.pass_change(tap, system, node, &mut due));
                }
            }
            if reaction.sources.len() > 1 {
                due.sort_unstable();
                due.dedup();
            }
            match &reaction.batch {
                Some(batch) => this.run_batch(wired.kind, system, batch, &mut due),
                None if due.iter().any(|&node| this.is_listening(wired.kind, Some(node))) => {
                    this.act(tap, system, None, &(), Occasion::SETTLING);
                }
                None => {}
            }
            this.records.recycle(due);
        });
    }

    /// Runs a reaction on those of `nodes` that are members. Panics are caught once for them all.
    fn run_batch(&mut self, kind: Kind, system: &mut dyn AnyData, batch: &Batch, nodes: &mut Vec<Actor>) {
        let Some(state) = self.records.state.systems.get(&kind) else { return };
        // The loop asks again whether each is alive. Asking here, all at once, lets their cache misses overlap.
        nodes.retain(|&node| state.members.contains(node.slot) && self.records.state.nodes[node].stage.is_alive());
        let mut rest = nodes.iter();
        while rest.len() > 0 && self.is_running(kind) {
            self.set_site(kind, batch.hook);
            let run = || (batch.run)(system, &mut rest, self.store, self.records, self.catalog);
            let outcome = catch_unwind(AssertUnwindSafe(run));
            self.report(nodes[..nodes.len() - rest.len()].last().copied(), kind, outcome);
        }
    }

    /// Sends a node's new value through a trigger. A reaction that takes it runs now, and any other is `due`.
    fn pass_change(&mut self, tap: Tap, system: &mut dyn AnyData, node: Actor, due: &mut Vec<Actor>) {
        let (wired, reaction) = self.tapped(tap);
        if !self.is_listening(wired.kind, Some(node)) {
            return;
        }
        let member = reaction.target.is_per_member().then_some(node);
        let mut send = |this: &mut Self, signal: Signal| {
            this.sift(Firing::new(tap, member, signal), &mut |this, value| match reaction.target.takes_value() {
                true => this.act(tap, system, member, value, Occasion::SETTLING),
                false => due.push(node),
            });
        };
        // The reaction may write to the original, so it gets a copy.
        match &reaction.sources[usize::from(tap.source)].cause {
            Cause::Changed(watched, _) => {
                let kind = self.catalog.types.index.find(watched.id).kind;
                self.set_site(kind, "clone");
                self.guarded((Some(node), Kind::NONE), |this| {
                    let copy = this.store.reader().erased(node, kind).ok().map(AnyData::boxed);
                    copy.iter().for_each(|copy| send(this, Signal::Data(&**copy)));
                    Ok(())
                });
            }
            Cause::Var(name) => {
                let copy = self.look().var(node, name).cloned();
                send(self, Signal::Var(&copy));
            }
            Cause::Tick { .. } | Cause::Event(_) => {}
        }
    }
}
