//! Joining and leaving groups.

use super::table::BuiltSystem;
use crate::actor::Owner;
use crate::base::{Actor, TypeIndex};
use crate::dispatcher::Dispatcher;
use crate::lifecycle::Step;
use crate::report::Site;

impl Dispatcher<'_> {
    /// Takes an actor and its parts through the step at which systems first see them, or a controller added to them.
    pub fn join_groups(&mut self, root: Actor) {
        if self.hook_table.systems.grouped.is_empty() {
            return;
        }
        for node in self.read().scope(root) {
            // What was written while it was being built is no change to a system, which sees only the result.
            for watched in &self.hook_table.systems.watched {
                if self.records.state.nodes.step(node, watched.kind) == Step::Announced {
                    self.store.forget_writes(node, watched.kind);
                }
            }
            self.regroup(node);
        }
    }

    /// Has a node leave the groups that it no longer fits, and join those that it now does.
    pub fn regroup(&mut self, node: Actor) {
        self.leave_unfitting(node);
        for system in &self.hook_table.systems.resolvers {
            if self.may_join(system, node) {
                self.renderer(|renderer| renderer.make_view(system, node));
            }
        }
        for system in &self.hook_table.systems.grouped {
            if self.may_join(system, node) {
                self.join(system, node);
            }
        }
        // A setup may have changed the node so that it never joined.
        self.remove_stray_views(node);
    }

    /// Tears an actor and its parts down in every system, the parts first.
    pub fn leave_groups(&mut self, root: Actor) {
        for &node in self.read().scope(root).as_slice().iter().rev() {
            self.leave_where(node, |_, _| true);
        }
    }

    /// Tears a node down in the systems that need a controller which it is losing.
    pub fn leave_groups_without(&mut self, node: Actor, kind: TypeIndex) {
        self.leave_where(node, |_, system| system.required.contains(&kind));
        // It joins those that exclude the controller once that is gone.
        if self.hook_table.systems.grouped.iter().any(|system| system.excluded.contains(&kind)) {
            self.records.pending.systems.regroup.push(node);
        }
    }

    pub fn leave_unfitting(&mut self, node: Actor) {
        if self.read().is_alive(node) {
            self.leave_where(node, |this, system| !this.fits(system, node));
        }
    }

    fn leave_where(&mut self, node: Actor, leaves: impl Fn(&mut Self, &BuiltSystem) -> bool) {
        let mut left = false;
        for system in self.hook_table.systems.grouped.iter().rev() {
            if self.read().is_member(system.kind, node) && leaves(self, system) {
                self.leave(system, node);
                left = true;
            }
        }
        if left {
            self.remove_stray_views(node);
        }
    }

    /// Whether a node has what a group asks for. A controller counts here for as long as its value is in the store.
    fn fits(&mut self, system: &BuiltSystem, node: Actor) -> bool {
        let store = self.store.reader();
        let (has, predicates) = (|&kind: &TypeIndex| store.has(node, kind), system.code.group.iter());
        if !system.required.iter().all(has) || system.excluded.iter().any(has) {
            return false;
        }
        self.set_site(system.kind, "when");
        predicates
            .flat_map(|group| &group.predicates)
            .all(|holds| self.guarded((Some(node), system.kind), |this| Ok(holds(this.read(), node))).unwrap_or(false))
    }

    pub fn may_join(&mut self, system: &BuiltSystem, node: Actor) -> bool {
        let (world, nodes) = (self.read(), &self.records.state.nodes);
        let started = |&kind: &TypeIndex| world.has(node, kind) && nodes.step(node, kind) >= Step::Announced;
        // Most calls are for a member that has been written to, so that is asked first.
        !world.is_member(system.kind, node)
            && world.is_alive(node)
            && system.required.iter().all(started)
            && nodes[node].step >= Step::Announced
            && self.is_running(system.kind)
            && self.fits(system, node)
    }

    pub fn join(&mut self, system: &BuiltSystem, node: Actor) {
        self.set_member(system, node, true);
        for job in &system.code.setups {
            if self.is_listening(system.kind, Some(node)) {
                self.run_job(Site::new(system.kind, "setup"), Some(node), job);
            }
        }
    }

    pub fn leave(&mut self, system: &BuiltSystem, node: Actor) {
        self.set_member(system, node, false);
        for job in &system.code.teardowns {
            self.run_job(Site::new(system.kind, "teardown"), Some(node), job);
        }
        self.cx().forget_owner(Owner { node: Some(node), kind: system.kind });
    }

    fn set_member(&mut self, system: &BuiltSystem, node: Actor, member: bool) {
        self.records.state.systems[&system.kind].set_member(node.slot, member);
        if system.code.computation.is_some() {
            self.records.pending.systems.stale.insert(system.kind);
        }
    }

    fn remove_stray_views(&mut self, node: Actor) {
        for system in self.hook_table.systems.resolvers.iter().rev() {
            if !self.read().is_member(system.kind, node) {
                self.renderer(|renderer| renderer.remove_view(system, node));
            }
        }
    }

    /// Works out again the computed values whose inputs changed.
    pub fn recompute(&mut self) {
        if self.records.pending.systems.stale.is_empty() {
            return;
        }
        for system in &self.hook_table.systems.grouped {
            let Some(computation) = &system.code.computation else { continue };
            if self.records.pending.systems.stale.remove(&system.kind) && self.is_running(system.kind) {
                self.run_job(Site::new(system.kind, "compute"), None, computation);
            }
        }
    }
}
