//! Switching systems on and off, and calling their functions.

use super::code::Job;
use super::table::BuiltSystem;
use crate::actor::Owner;
use crate::base::{Actor, AnyData, Result, TypeIndex};
use crate::cx::{Cx, WorldCx};
use crate::dispatcher::Dispatcher;
use crate::report::Site;
use crate::state::Mode;

impl Dispatcher<'_> {
    /// Whether a system is on, and has been started.
    #[inline]
    pub fn is_running(&self, system: TypeIndex) -> bool {
        self.records.state.systems.get(&system).is_some_and(|system| system.on && system.started)
    }

    /// Lends out a system's data.
    #[inline]
    pub fn with_system(&mut self, kind: TypeIndex, work: impl FnOnce(&mut Self, &mut dyn AnyData)) {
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
    pub fn run_job(&mut self, site: Site, node: Option<Actor>, ticks: u32, job: impl FnOnce(&mut Cx) -> Result) {
        self.records.local.reports.site = site;
        self.records.local.reports.time_type(site.kind);
        self.records.trace(self.catalog, node, || None);
        self.guarded((node, site.kind), |this| {
            let delta = node.map_or(this.records.state.clock.delta, |node| this.read().delta_of(node)).time * ticks;
            job(&mut Cx(WorldCx::new(this.store.access(node), this.records, this.catalog, delta.into())))
        });
    }

    /// Stops the systems that have gone off, in reverse, and starts those that have come on.
    pub fn switch_systems(&mut self) {
        if !std::mem::take(&mut self.records.pending.systems.switched) {
            return;
        }
        let state = &mut self.records.state;
        for (kind, on) in self.records.pending.systems.switches.drain(..) {
            if let Some(system) = state.systems.get_mut(&kind) {
                system.on = on;
            }
        }
        let may_start = state.mode == Mode::Playing && self.records.pending.closed.is_none();
        let turning = |on: bool| {
            let turns = |kind| state.systems.get(&kind).is_some_and(|system| system.on == on && system.started != on);
            let mut list: Vec<&BuiltSystem> =
                self.hook_table.systems.all.iter().filter(|system| turns(system.kind)).collect();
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
            for system in starting {
                if let Some(state) = systems.get_mut(&system.kind) {
                    state.on = false;
                }
            }
        }
    }

    fn start_system(&mut self, system: &BuiltSystem) {
        self.set_started(system.kind, true);
        for (start, _) in &system.code.manuals {
            self.run_manual(system.kind, "start", start);
        }
        if system.code.group.is_some() {
            let mut nodes: Vec<Actor> = self.read().with_kinds(&system.required).collect();
            nodes.sort_unstable();
            for node in nodes {
                if self.may_join(system, node) {
                    self.make_view(system, node);
                    self.join(system, node);
                }
            }
        }
    }

    fn stop_system(&mut self, system: &BuiltSystem) {
        let members = self.records.state.systems.get(&system.kind).into_iter().flat_map(|it| it.member_slots());
        for node in members.map(|slot| self.store.reader().handle(slot)).collect::<Vec<_>>() {
            self.leave(system, node);
            self.remove_view(system, node);
        }
        for (_, stop) in system.code.manuals.iter().rev() {
            self.run_manual(system.kind, "stop", stop);
        }
        // The members' timers and subscriptions ended as they left.
        self.forget_owner(Owner { node: None, kind: system.kind });
        let mut guests = self.records.list();
        if let Some(state) = self.records.state.systems.get_mut(&system.kind) {
            guests.extend(state.guests.iter().map(|slot| self.store.reader().handle(slot)));
            state.guests.clear();
        }
        for &node in &guests {
            self.forget_owner(Owner { node: Some(node), kind: system.kind });
        }
        self.records.recycle(guests);
        self.set_started(system.kind, false);
    }

    /// Runs what systems have declared for the end of a tick.
    pub fn end_tick(&mut self) {
        for system in &self.hook_table.systems.all {
            for job in &system.code.tick_ends {
                if self.is_running(system.kind) {
                    self.run_manual(system.kind, "end_of_tick", job);
                }
            }
        }
    }

    fn run_manual(&mut self, kind: TypeIndex, hook: &'static str, job: &Job) {
        let site = Site { kind, hook, event: TypeIndex::NONE };
        self.with_system(kind, |this, system| this.run_job(site, None, 1, |cx| job(system, &(), cx)));
    }

    fn set_started(&mut self, kind: TypeIndex, started: bool) {
        if let Some(system) = self.records.state.systems.get_mut(&kind) {
            system.started = started;
        }
    }

    /// Switches off a system that has panicked. It gets nothing more but its teardowns.
    pub fn halt_system(&mut self, kind: TypeIndex) {
        if let Some(system) = self.records.state.systems.get_mut(&kind) {
            (system.on, self.records.pending.systems.switched) = (false, true);
        }
    }

    pub fn stop_systems(&mut self) {
        self.hook_table.systems.all.iter().for_each(|system| self.halt_system(system.kind));
        self.settle();
        self.renderer(|renderer| renderer.resolve_views());
    }
}
