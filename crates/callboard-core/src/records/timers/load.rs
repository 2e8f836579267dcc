//! Checking timers that may have come from any bytes.

use super::spans::WAITING;
use super::{Alarm, Entry, Nodes, Progress, Timers};
use crate::base::{Actor, Broken, Kind, Stage, Time, holds};
use crate::records::HeldValue;

impl Entry {
    fn is_removed(&self) -> bool {
        self.owner.kind == Kind::REMOVED
            || match &self.alarm {
                Alarm::Send(event) => event.is_removed(),
                Alarm::TimeOut { into, .. } => *into == Kind::REMOVED,
                Alarm::Delay(_, Some(held)) => matches!(&held.value, HeldValue::Data(value) if value.is_removed()),
                Alarm::Expire | Alarm::Delay(_, None) => false,
            }
    }
}

impl Timers {
    /// Once this holds, every list of timers ends, and has exactly those of its node.
    pub fn check(&self, living: &[Actor], nodes: &Nodes) -> Result<(), Broken> {
        let mut unclaimed = vec![true; self.entries.len()];
        let mut claim = |at: u32| unclaimed.get_mut(at as usize).is_some_and(std::mem::take).then_some(at as usize);
        for &at in self.free.iter().chain([&0]) {
            let free = |entry: &Entry| entry.serial == 0 && entry.progress == Progress::Rung;
            holds(claim(at).is_some_and(|at| free(&self.entries[at])), "a free timer is blank", None)?;
        }
        let heads = living.iter().map(|&node| (Some(node), nodes.extra(node).first_timer));
        for (node, mut next) in heads.chain([(None, self.first_unowned)]) {
            let mut previous = 0;
            while next != 0 {
                let entry = claim(next).map(|at| &self.entries[at]);
                let entry = entry.filter(|entry| entry.previous == previous && entry.owner.node == node);
                let Some(entry) = entry else { return holds(false, "a timer knows its place", node) };
                holds((1..=self.last_serial).contains(&entry.serial), "a timer was counted", node)?;
                holds(entry.period != Some(Time::ZERO), "a timer's period takes time", node)?;
                (previous, next) = (next, entry.next);
            }
        }
        let mut spans = 0;
        for (node, span) in living.iter().filter_map(|&node| Some((node, self.span(node.slot)?))) {
            let fits = match nodes[node].stage {
                Stage::Starting => span.serial == WAITING,
                _ => span.serial.get() <= self.last_serial && !nodes.extra(node).effective.has_own_time(),
            };
            holds(fits, "a life span runs from the beginning of play, in the world's time", node)?;
            spans += 1;
        }
        holds(spans == self.life_spans.iter().flatten().count(), "no life span outlives its node", None)?;
        holds(self.last_serial <= u64::MAX / 2, "more timers can be set", None)?;
        holds(!unclaimed.contains(&true), "each timer is in its owner's list", None)
    }

    /// The lists must have been checked.
    pub fn drop_removed(&mut self, nodes: &mut Nodes) {
        for index in 1..self.entries.len() as u32 {
            if self.entries[index as usize].is_removed() {
                self.remove(self.handle(index), nodes);
            }
        }
    }
}
