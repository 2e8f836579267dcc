//! Switching systems on and off, and calling their functions.

use super::code::Job;
use super::table::BuiltSystem;
use crate::actor::{Actors, Owner};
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
        let Some(mut value) = self.records.state.systems[&kind].value.take() else { return };
        // Inside a phase, rows stay where they are.
        if self.records.pending.round > 0 {
            self.store.flush();
        }
        work(self, &mut *value);
        self.records.state.systems[&kind].value = Some(value);
    }

    /// Runs one of a system's functions on a node, or on none, with `ticks` times its step as `dt`.
    #[inline]
    pub fn run_for_system(&mut self, site: Site, node: Option<Actor>, ticks: u32, job: impl FnOnce(&mut Cx) -> Result) {
        self.records.local.reports.enter(site);
        self.records.trace(self.catalog, node, || None);
        self.guarded((node, site.kind), |this| {
            let delta = node.map_or(this.records.state.clock.delta, |node| this.read().delta_of(node)).time * ticks;
            job(&mut Cx(WorldCx::new(this.store.access(node), this.records, this.catalog, delta.into())))
        });
    }

    /// Runs a job that takes no value, with its system's data.
    pub fn run_job(&mut self, site: Site, node: Option<Actor>, job: &Job) {
        self.with_system(site.kind, |this, system| this.run_for_system(site, node, 1, |cx| job(system, &(), cx)));
    }

    /// Stops the systems that have gone off, in reverse, and starts those that have come on.
    pub fn switch_systems(&mut self) {
        if !std::mem::take(&mut self.records.pending.systems.switched) {
            return;
        }
        let state = &mut self.records.state;
        for (kind, on) in self.records.pending.systems.switches.drain(..) {
            state.systems[&kind].on = on;
        }
        let (mode, systems) = (state.mode, &self.hook_table.systems.starting);
        let turns = |this: &Self, kind, on| {
            this.records.state.systems.get(&kind).is_some_and(|it| it.on == on && it.started != on)
        };
        for system in systems.iter().rev() {
            if turns(self, system.kind, false) {
                self.stop_system(system);
            }
        }
        for system in systems {
            match mode {
                _ if !turns(self, system.kind, true) => {}
                Mode::Playing if self.records.pending.closed.is_none() => self.start_system(system),
                Mode::Edited => {}
                // The request goes the way of all else that is asked for during a shut-down or a dropped cascade.
                Mode::Playing | Mode::ShutDown => self.records.state.systems[&system.kind].on = false,
            }
        }
    }

    fn start_system(&mut self, system: &BuiltSystem) {
        self.records.state.systems[&system.kind].started = true;
        for (start, _) in &system.code.manuals {
            self.run_job(Site::new(system.kind, "start"), None, start);
        }
        if system.code.group.is_some() {
            for node in self.read().with_kinds(&system.required).distinct() {
                if self.may_join(system, node) {
                    self.renderer(|renderer| renderer.make_view(system, node));
                    self.join(system, node);
                }
            }
        }
    }

    fn stop_system(&mut self, system: &BuiltSystem) {
        let store = self.store.reader();
        for node in Actors::of(self.records.state.systems[&system.kind].member_slots().map(|slot| store.handle(slot))) {
            self.leave(system, node);
            self.renderer(|renderer| renderer.remove_view(system, node));
        }
        for (_, stop) in system.code.manuals.iter().rev() {
            self.run_job(Site::new(system.kind, "stop"), None, stop);
        }
        // The members' timers and subscriptions ended as they left.
        self.forget_owner(Owner { node: None, kind: system.kind });
        let (guests, store) = (&mut self.records.state.systems[&system.kind].guests, self.store.reader());
        let nodes = Actors::of(guests.ones().map(|slot| store.handle(slot as u32)));
        guests.clear();
        for node in nodes {
            self.forget_owner(Owner { node: Some(node), kind: system.kind });
        }
        self.records.state.systems[&system.kind].started = false;
    }

    /// Runs what systems have declared for the end of a tick.
    pub fn end_tick(&mut self) {
        for system in &self.hook_table.systems.all {
            for job in &system.code.tick_ends {
                if self.is_running(system.kind) {
                    self.run_job(Site::new(system.kind, "end_of_tick"), None, job);
                }
            }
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
