//! Joining and leaving groups.

use super::Director;
use super::systems::Wired;
use crate::base::{Actor, Kind};
use crate::records::{Owner, Site, Step};
use crate::system::MemberJob;

impl<'a> Director<'a> {
    #[inline]
    pub(super) fn has_groups(&self) -> bool {
        !self.cast.systems.grouped.is_empty()
    }

    /// The systems that have a group, in the order in which a node joins them.
    fn grouped(&self) -> impl DoubleEndedIterator<Item = &'a Wired> + use<'a> {
        let systems = &self.cast.systems;
        systems.grouped.iter().map(|&number| &systems.all[number])
    }

    fn resolvers(&self) -> impl DoubleEndedIterator<Item = &'a Wired> + use<'a> {
        let systems = &self.cast.systems;
        systems.resolvers.iter().map(|&number| &systems.all[number])
    }

    /// Takes an actor and its parts through the step at which systems first see them, or a controller added to them.
    pub(super) fn join_groups(&mut self, root: Actor) {
        if !self.has_groups() {
            return;
        }
        let mut scope = self.records.list();
        scope.extend(self.records.state.nodes.scope(root));
        for &node in &scope {
            // What was written while it was being built is no change to a system, which sees only the result.
            for watched in &self.cast.systems.watched {
                if self.records.state.nodes.step(node, watched.kind) == Step::Announced {
                    self.store.forget_writes(node, watched.kind);
                }
            }
            self.regroup(node);
        }
        self.records.recycle(scope);
    }

    /// Has a node leave the groups that it no longer fits, and join those that it now does.
    pub(super) fn regroup(&mut self, node: Actor) {
        self.leave_unfitting(node);
        for system in self.resolvers() {
            if self.may_join(system, node) {
                self.make_view(system, node);
            }
        }
        for system in self.grouped() {
            if self.may_join(system, node) {
                self.join(system, node);
            }
        }
        // A setup may have changed the node so that it never joined.
        self.remove_stray_views(node);
    }

    /// Tears an actor and its parts down in every system, the parts first.
    #[inline]
    pub(super) fn leave_groups(&mut self, root: Actor) {
        if self.has_groups() {
            let mut scope = self.records.list();
            scope.extend(self.records.state.nodes.scope(root));
            scope.iter().rev().for_each(|&node| self.leave_where(node, |_, _| true));
            self.records.recycle(scope);
        }
    }

    /// Tears a node down in the systems that need a controller which it is losing.
    pub(super) fn leave_groups_without(&mut self, node: Actor, kind: Kind) {
        self.leave_where(node, |_, system| system.required.contains(&kind));
        // It joins those that exclude the controller once that is gone.
        if self.grouped().any(|system| system.excluded.contains(&kind)) {
            self.records.pending.systems.regroup.push(node);
        }
    }

    pub(super) fn leave_unfitting(&mut self, node: Actor) {
        if self.look().is_alive(node) {
            self.leave_where(node, |this, system| !this.fits(system, node));
        }
    }

    fn leave_where(&mut self, node: Actor, leaves: impl Fn(&mut Self, &Wired) -> bool) {
        let mut left = false;
        for system in self.grouped().rev() {
            if self.look().is_member(system.kind, node) && leaves(self, system) {
                self.leave(system, node);
                left = true;
            }
        }
        if left {
            self.remove_stray_views(node);
        }
    }

    /// Whether a node has what a group asks for. A controller counts here for as long as its value is in the store.
    fn fits(&mut self, system: &Wired, node: Actor) -> bool {
        let store = self.store.reader();
        let (has, predicates) = (|&kind: &Kind| store.has(node, kind), system.code.group.iter());
        if !system.required.iter().all(has) || system.excluded.iter().any(has) {
            return false;
        }
        self.set_site(system.kind, "when");
        predicates
            .flat_map(|group| &group.predicates)
            .all(|holds| self.guarded((Some(node), system.kind), |this| Ok(holds(this.look(), node))).unwrap_or(false))
    }

    pub(super) fn may_join(&mut self, system: &Wired, node: Actor) -> bool {
        let (look, nodes) = (self.look(), &self.records.state.nodes);
        let started = |&kind: &Kind| look.has(node, kind) && nodes.step(node, kind) >= Step::Announced;
        look.is_alive(node)
            && system.required.iter().all(started)
            && nodes[node].step >= Step::Announced
            && self.is_running(system.kind)
            && !look.is_member(system.kind, node)
            && self.fits(system, node)
    }

    pub(super) fn join(&mut self, system: &Wired, node: Actor) {
        self.set_member(system, node, true);
        for job in &system.code.setups {
            if self.is_listening(system.kind, Some(node)) {
                self.run_on_member(system.kind, node, "setup", job);
            }
        }
    }

    pub(super) fn leave(&mut self, system: &Wired, node: Actor) {
        self.set_member(system, node, false);
        system.code.teardowns.iter().for_each(|job| self.run_on_member(system.kind, node, "teardown", job));
        self.cx().forget_owner(Owner { node: Some(node), kind: system.kind });
    }

    fn set_member(&mut self, system: &Wired, node: Actor, member: bool) {
        if let Some(state) = self.records.state.systems.get_mut(&system.kind) {
            _ = if member { state.members.insert(node.slot) } else { state.members.remove(node.slot) };
        }
        if system.code.computation.is_some() {
            self.records.pending.systems.stale.insert(system.kind);
        }
        // What the node hears may have changed.
        self.records.touch(node);
    }

    fn run_on_member(&mut self, kind: Kind, node: Actor, hook: &'static str, job: &MemberJob) {
        let site = Site { kind, hook, event: Kind::NONE };
        self.with_system(kind, |this, system| this.run_job(site, Some(node), 1, |cx| job(system, &(), cx)));
    }

    pub(super) fn make_view(&mut self, system: &Wired, node: Actor) {
        self.painter(|painter| painter.make_view(system, node));
    }

    pub(super) fn remove_view(&mut self, system: &Wired, node: Actor) {
        self.painter(|painter| painter.remove_view(system, node));
    }

    fn remove_stray_views(&mut self, node: Actor) {
        for system in self.resolvers().rev() {
            if !self.look().is_member(system.kind, node) {
                self.remove_view(system, node);
            }
        }
    }

    /// Works out again the computed values whose inputs changed.
    pub(super) fn recompute(&mut self) {
        if self.records.pending.systems.stale.is_empty() {
            return;
        }
        for system in self.grouped() {
            let Some(computation) = &system.code.computation else { continue };
            if self.records.pending.systems.stale.remove(&system.kind) && self.is_running(system.kind) {
                let site = Site { kind: system.kind, hook: "compute", event: Kind::NONE };
                self.with_system(system.kind, |this, value| {
                    this.run_job(site, None, 1, |cx| {
                        (computation.run)(value, cx.look(), system.kind);
                        Ok(())
                    });
                });
            }
        }
    }
}
