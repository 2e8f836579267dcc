//! Checking the lists of timers, and putting saved timers back.

use super::timers::{Timer, TimerEntry, Timers};
use crate::actor::Nodes;
use crate::base::{Actor, Broken, Stage, holds};

impl Timers {
    /// With no timer yet, but with room for those that have the `used` indices. They and `free` must count from 1.
    pub fn vacant(used: impl Iterator<Item = u32> + Clone, free: &[u32], last_serial: u64) -> Result<Self, Broken> {
        let mut unclaimed = vec![true; used.clone().count() + free.len()];
        let mut claim = |index: u32| unclaimed.get_mut((index as usize).wrapping_sub(1)).is_some_and(std::mem::take);
        holds(used.chain(free.iter().copied()).all(&mut claim), "each timer has an index of its own", None)?;
        holds(last_serial <= u64::MAX / 2, "more timers can be set", None)?;
        let entries = vec![TimerEntry::default(); unclaimed.len() + 1].into();
        Ok(Self { entries, free: free.to_vec().into(), last_serial, ..Self::default() })
    }

    /// Makes a timer the latest of its owner's, at one of the used indices. With `None` the index becomes free.
    pub fn put_back(&mut self, timer: Timer, entry: Option<TimerEntry>, nodes: &mut Nodes) {
        match entry {
            Some(entry) => self.link(timer.index, TimerEntry { serial: timer.serial, ..entry }, nodes),
            None => self.free.push(timer.index),
        }
    }

    pub fn last_serial(&self) -> u64 {
        self.last_serial
    }

    /// The next timer takes the last of these.
    pub fn free_indices(&self) -> &[u32] {
        &self.free
    }

    /// Checks that every list of timers ends, and has exactly those of its node.
    pub fn check(&self, living: &[Actor], nodes: &Nodes) -> Result<(), Broken> {
        let mut unclaimed = vec![true; self.entries.len()];
        let mut claim = |at: u32| unclaimed.get_mut(at as usize).is_some_and(std::mem::take).then_some(at as usize);
        for &at in self.free.iter().chain([&0]) {
            holds(claim(at).is_some_and(|at| self.entries[at].serial == 0), "a free timer is blank", None)?;
        }
        let heads = living.iter().map(|&node| (Some(node), nodes.details(node).first_timer));
        for (node, mut next) in heads.chain([(None, self.first_unowned)]) {
            let mut previous = 0;
            while next != 0 {
                let entry = claim(next).map(|at| &self.entries[at]);
                let entry = entry.filter(|entry| entry.previous == previous && entry.owner.node == node);
                let Some(entry) = entry else { return holds(false, "a timer knows its place", node) };
                holds((1..=self.last_serial).contains(&entry.serial), "a timer was counted", node)?;
                (previous, next) = (next, entry.next);
            }
        }
        let mut spans = 0;
        for (node, span) in living.iter().filter_map(|&node| Some((node, self.span(node)?))) {
            holds((span.serial == 0) == (nodes[node].stage == Stage::Starting), "a life span runs in play", node)?;
            spans += 1;
        }
        holds(spans == self.life_spans.iter().flatten().count(), "no life span outlives its node", None)?;
        holds(!unclaimed.contains(&true), "each timer is in its owner's list", None)
    }
}
