//! Switching systems on and off, and calling their functions.

use super::Director;
use crate::base::{Actor, AnyData, Kind, Result};
use crate::cx::{Cx, WorldCx};
use crate::records::{Mode, Site};
use crate::store::TakeChanges;
use crate::system::DeclaredSystem;
use std::{collections::BTreeSet, sync::Arc};

/// An app's systems, arranged for running.
#[derive(Default)]
pub(crate) struct Wiring {
    /// By order, and then by registration.
    pub all: Vec<Wired>,
    /// The numbers of those that have a group: first those that set members up, then the rest.
    pub grouped: Vec<usize>,
    /// Of those, the ones that resolve views, by order.
    pub resolvers: Vec<usize>,
    pub watched: Vec<Watched>,
    /// The reactions that a changed controller or variable can set off: a system's number, and the reaction's.
    pub on_change: Vec<(usize, u16)>,
}

pub(crate) struct Wired {
    pub kind: Kind,
    pub required: Vec<Kind>,
    pub excluded: Vec<Kind>,
    pub code: Arc<DeclaredSystem>,
}

/// A controller type whose writes systems look at.
pub(crate) struct Watched {
    pub kind: Kind,
    /// If a trigger or a computed value compares its values.
    pub changes: Option<TakeChanges>,
    /// Whether a trigger needs the new values.
    pub copied: bool,
    /// Whether a predicate reads it.
    pub asked: bool,
    /// The computed values that read it.
    pub computed: Vec<Kind>,
}

impl Wired {
    /// Whether a node with these controllers has and lacks what the group asks for.
    pub(super) fn admits(&self, layout: &[Kind]) -> bool {
        self.required.iter().all(|kind| layout.contains(kind))
            && !self.excluded.iter().any(|kind| layout.contains(kind))
    }

    /// View resolvers are wired first, then setup systems, then the rest.
    fn rank(&self) -> (bool, bool) {
        (self.code.resolver.is_none(), self.code.setups.is_empty())
    }
}

impl Director<'_> {
    /// Whether a system is on, and has been started.
    #[inline]
    pub(super) fn is_running(&self, system: Kind) -> bool {
        self.records.state.systems.get(&system).is_some_and(|system| system.on && system.wired)
    }

    /// Lends out a system's data.
    #[inline]
    pub(super) fn with_system(&mut self, kind: Kind, work: impl FnOnce(&mut Self, &mut dyn AnyData)) {
        let Some(mut value) = self.records.state.systems.get_mut(&kind).and_then(|system| system.value.take()) else {
            return;
        };
        // Inside a phase, rows stay where they are.
        if self.records.pending.round > 0 {
            self.store.flush();
        }
        work(self, &mut *value);
        if let Some(system) = self.records.state.systems.get_mut(&kind) {
            system.value = Some(value);
        }
    }

    /// Runs one of a system's functions on a node, or on none, with `ticks` times its step as `dt`.
    #[inline]
    pub(super) fn run_job(&mut self, site: Site, node: Option<Actor>, ticks: u32, job: impl FnOnce(&mut Cx) -> Result) {
        self.records.local.reports.site = site;
        self.records.local.reports.time_type(site.kind);
        self.records.trace(self.catalog, node, || None);
        self.guarded((node, site.kind), |this| {
            let delta = node.map_or(this.records.state.clock.delta, |node| this.look().delta_of(node)).time * ticks;
            job(&mut Cx(WorldCx::new(this.store.access(node), this.records, this.catalog, delta.into())))
        });
    }

    /// Stops the systems that have gone off, in reverse, and starts those that have come on.
    pub(super) fn switch_systems(&mut self) {
        if !std::mem::take(&mut self.records.pending.systems.rewire) {
            return;
        }
        let state = &mut self.records.state;
        for (kind, on) in self.records.pending.systems.switches.drain(..) {
            state.systems.get_mut(&kind).into_iter().for_each(|system| system.on = on);
        }
        let may_start = state.mode == Mode::Playing && self.records.pending.closed.is_none();
        let turning = |on: bool| {
            let turns = |kind| state.systems.get(&kind).is_some_and(|system| system.on == on && system.wired != on);
            let mut list: Vec<&Wired> = self.cast.systems.all.iter().filter(|system| turns(system.kind)).collect();
            list.sort_by_key(|system| system.rank());
            list
        };
        let (stopping, starting) = (turning(false), turning(true));
        stopping.iter().rev().for_each(|system| self.stop_system(system));
        if may_start {
            starting.iter().for_each(|system| self.start_system(system));
        } else if self.records.state.mode != Mode::Edited {
            // The request goes the way of all else that is asked for during a shut-down or a dropped cascade.
            let systems = &mut self.records.state.systems;
            starting.iter().for_each(|system| systems.get_mut(&system.kind).into_iter().for_each(|it| it.on = false));
        }
    }

    fn start_system(&mut self, system: &Wired) {
        self.set_wired(system.kind, true);
        for (start, _) in &system.code.manuals {
            self.run_manual(system.kind, "start", start);
        }
        if system.code.group.is_some() {
            let mut nodes: Vec<Actor> = self.look().with_kinds(&system.required).collect();
            nodes.sort_unstable();
            for node in nodes {
                if self.may_join(system, node) {
                    self.make_view(system, node);
                    self.join(system, node);
                }
            }
        }
    }

    fn stop_system(&mut self, system: &Wired) {
        let members = self.records.state.systems.get(&system.kind).into_iter().flat_map(|it| it.members.iter());
        for node in members.map(|slot| self.store.reader().handle(slot)).collect::<Vec<_>>() {
            self.leave(system, node);
            self.remove_view(system, node);
        }
        for (_, stop) in system.code.manuals.iter().rev() {
            self.run_manual(system.kind, "stop", stop);
        }
        let state = &self.records.state;
        let owners = state.timers.all().map(|timer| timer.owner).chain(state.subscriptions.all().map(|(by, _)| by));
        for owner in owners.filter(|owner| owner.kind == system.kind).collect::<BTreeSet<_>>() {
            self.forget_owner(owner);
        }
        self.set_wired(system.kind, false);
    }

    /// Runs what systems have declared for the end of a tick.
    pub(super) fn end_tick(&mut self) {
        for system in &self.cast.systems.all {
            for job in &system.code.tick_ends {
                if self.is_running(system.kind) {
                    self.run_manual(system.kind, "end_of_tick", job);
                }
            }
        }
    }

    fn run_manual(&mut self, kind: Kind, hook: &'static str, job: &crate::system::Job) {
        let site = Site { kind, hook, event: Kind::NONE };
        self.with_system(kind, |this, system| this.run_job(site, None, 1, |cx| job(system, &(), cx)));
    }

    fn set_wired(&mut self, kind: Kind, wired: bool) {
        self.records.state.systems.get_mut(&kind).into_iter().for_each(|system| system.wired = wired);
    }

    /// Switches off a system that has panicked. It gets nothing more but its teardowns.
    pub(super) fn halt_system(&mut self, kind: Kind) {
        if let Some(system) = self.records.state.systems.get_mut(&kind) {
            (system.on, self.records.pending.systems.rewire) = (false, true);
        }
    }

    pub(super) fn stop_systems(&mut self) {
        self.cast.systems.all.iter().for_each(|system| self.halt_system(system.kind));
        self.settle();
        self.painter(|painter| painter.resolve_views());
    }
}
