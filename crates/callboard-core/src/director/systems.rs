//! Running systems.

use super::Director;
use super::delivery::Event;
use crate::base::{Actor, Kind};
use crate::records::Site;
use crate::system::Job;

impl Director<'_> {
    pub(super) fn run_system(&mut self, site: Site, job: &Job, event: Option<Event>) {
        let system = self.records.state.systems.get_mut(&site.kind).filter(|system| system.on);
        let Some(mut value) = system.and_then(|system| system.value.take()) else { return };
        self.records.local.reports.site = site;
        self.records.trace(self.catalog, None, || None);
        self.guarded((None, site.kind), |this| job(&mut *value, event.map(|event| event.value), &mut this.cx()));
        if let Some(system) = self.records.state.systems.get_mut(&site.kind) {
            system.value = Some(value);
        }
    }

    pub(super) fn tell_systems(&mut self, event: Event, only: Option<Kind>) {
        for (kind, job) in &self.cast.audiences[event.kind.index()].systems {
            if only.is_none_or(|only| only == *kind) {
                self.run_system(Site { kind: *kind, hook: "on", event: event.kind }, job, Some(event));
            }
        }
    }

    pub(super) fn has_groups(&self) -> bool {
        false
    }
    pub(super) fn has_reactions(&mut self) -> bool {
        false
    }
    pub(super) fn describe_reactions(&mut self) -> Vec<String> {
        Vec::new()
    }
    pub(super) fn react(&mut self) {}
    pub(super) fn drop_reactions(&mut self) {}
    pub(super) fn stop_systems(&mut self) {}
    pub(super) fn join_groups(&mut self, _: Actor) {}
    pub(super) fn leave_groups(&mut self, _: Actor) {}
    pub(super) fn leave_groups_without(&mut self, _: Actor, _: Kind) {}
    pub(super) fn tell_member_triggers(&mut self, _: Actor, _: Event) {}
}
