//! The repeating timers that start hooks set. No hook would ever set them again, so a merge has their periods follow.

use crate::base::wire::Upgrade;
use crate::base::{Actor, Gather, Time, TypeIndex};
use crate::catalog::Catalog;
use crate::save::schema;
use crate::timer::{Timer, TimerAction};
use crate::world_ref::WorldRef;
use std::collections::{BTreeMap, VecDeque};

/// A repeating timer, as a merge knows it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Repeat {
    pub owner: TypeIndex,
    pub event: TypeIndex,
    pub period: Time,
}

impl Repeat {
    pub fn stored(self, catalog: &Catalog) -> schema::Repeat {
        let (owner, event) = (catalog.name(self.owner).into(), catalog.name(self.event).into());
        schema::Repeat { owner, event, period: self.period }
    }

    /// `None` if this build lacks one of its types.
    pub fn read(stored: &schema::Repeat, catalog: &Catalog, upgrade: Upgrade) -> Option<Self> {
        let kind = |saved: &str| catalog.types.named(upgrade.name(saved)?, None).ok();
        Some(Self { owner: kind(&stored.owner)?, event: kind(&stored.event)?, period: stored.period })
    }
}

/// A node's repeating timers, in the order in which they were set.
pub(super) fn running(world: WorldRef, node: Actor) -> BTreeMap<Timer, Repeat> {
    let timers = world.records.state.timers.of(Some(node), world.nodes());
    let repeats = timers.filter_map(|(timer, entry)| {
        let TimerAction::Send(event) = &entry.action else { return None };
        let event = world.catalog.types.kind_of(event.id());
        Some((timer, Repeat { owner: entry.owner.kind, event, period: entry.period? }))
    });
    repeats.gather()
}

/// The timers of a node that are to follow, each with what it becomes: those that still have their old baseline's period.
/// Several of one owner and event are known by their order, so they follow only if their number is the same.
pub(super) fn changed(world: WorldRef, node: Actor, old: &[Repeat], new: &[Repeat]) -> Vec<(Timer, Repeat)> {
    if old == new {
        return Vec::new();
    }
    let mut alike = BTreeMap::<_, [Vec<Repeat>; 2]>::new();
    for (side, repeats) in [old, new].into_iter().enumerate() {
        for &repeat in repeats {
            alike.entry((repeat.owner, repeat.event)).or_default()[side].push(repeat);
        }
    }
    let mut timers = BTreeMap::<Repeat, VecDeque<Timer>>::new();
    for (timer, repeat) in running(world, node) {
        timers.entry(repeat).or_default().push_back(timer);
    }
    let pairs = alike.values().filter(|[old, new]| old.len() == new.len()).flat_map(|[old, new]| old.iter().zip(new));
    let changed = pairs.filter_map(|(was, is)| {
        let timer = timers.get_mut(was)?.pop_front()?;
        (was != is).then_some((timer, *is))
    });
    changed.collect()
}
