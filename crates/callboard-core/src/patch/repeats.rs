//! The repeating timers of a node, as a baseline records them.

use crate::base::wire::Upgrade;
use crate::base::{Actor, Checksum, Gather, Time, TypeIndex, Value};
use crate::catalog::Catalog;
use crate::save::schema;
use crate::timer::{Timer, TimerAction};
use crate::world_ref::WorldRef;
use std::collections::BTreeMap;

/// A repeating timer, as a merge knows it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Repeat {
    /// The controller that set it, or for a machine the state.
    owner: TypeIndex,
    pub event: TypeIndex,
    /// Of the event's value.
    pub digest: u64,
    pub period: Time,
}

impl Repeat {
    pub fn stored(self, catalog: &Catalog) -> schema::Repeat {
        let (owner, event) = (catalog.name(self.owner).into(), catalog.name(self.event).into());
        schema::Repeat { owner, event, digest: self.digest, period: self.period }
    }

    /// `None` if this build lacks one of its types.
    pub fn read(stored: &schema::Repeat, catalog: &Catalog, upgrade: Upgrade) -> Option<Self> {
        let kind = |saved: &str| catalog.types.named(upgrade.name(saved)?, None).ok();
        let schema::Repeat { owner, event, digest, period } = stored;
        Some(Self { owner: kind(owner)?, event: kind(event)?, digest: *digest, period: *period })
    }

    /// Whether the two have one owner and one type of event.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.owner, self.event) == (other.owner, other.event)
    }
}

/// A node's repeating timers, in the order in which they were set.
pub(super) fn running(world: WorldRef, node: Actor) -> BTreeMap<Timer, Repeat> {
    let (timers, types) = (world.records.state.timers.of(Some(node), world.nodes()), &world.catalog.types);
    let repeats = timers.filter_map(|(timer, entry)| {
        let (TimerAction::Send(event), Some(period)) = (&entry.action, entry.period) else { return None };
        let mut owner = entry.owner.kind;
        if world.catalog[owner].machine
            && let Ok(Value::Variant(state, _)) = world.value_of(node, owner)
        {
            owner = types.named(&state, None).ok()?;
        }
        let digest = Checksum::of(&**event).to_bits();
        Some((timer, Repeat { owner, event: types.kind_of(event.id()), digest, period }))
    });
    repeats.gather()
}
