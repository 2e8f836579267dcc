//! What is known about one actor or part.

use crate::base::{
    Actor, EndReason, KnownNames, Player, Rng, Scale, SharedMap, Stage, TypeIndex, Var, VarName, neighbours,
    reusing_clone,
};
use crate::hook::Hook;
use crate::lifecycle::{SpawnOrigin, Step};
use crate::spawn::PoolMembership;
use serde::Serialize;
use smol_str::SmolStr;
use std::sync::Arc;

/// One of the three culling switches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cull {
    /// Simulation and rendering. Gameplay sets it.
    Everything,
    /// The fixed-step phases only. Gameplay sets it.
    Simulation,
    /// The render phases only. The host sets it, and gameplay cannot read it.
    Rendering,
}

impl Cull {
    pub(crate) const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// What every slot has. It is kept small, since a snapshot copies one for each actor.
#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    /// Its [`NodeDetails`]; 0 is a shared blank one.
    pub details: u32,
    /// Tells two spawns apart that got the same handle on either side of a restore.
    pub spawn_digest: [u8; 3],
    /// Set once it is ending.
    pub reason: Option<EndReason>,
    /// Its level's number; 0 for none. Change it with [`Nodes::set_level`](super::Nodes::set_level).
    pub level: u16,
    /// The step of each of its controllers that has none of its own in [`ControllerFlags`].
    pub step: Step,
    pub stage: Stage,
}

/// What passes down the hierarchy.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Inherited {
    /// [`Cull`] bits.
    pub culled: u8,
    pub while_paused: bool,
    pub authority: Option<Player>,
    pub scale: Scale,
}

impl Inherited {
    #[inline]
    pub(crate) fn simulates(self) -> bool {
        self.culled & (Cull::Everything.bit() | Cull::Simulation.bit()) == 0
    }

    #[inline]
    pub fn has_own_time(self) -> bool {
        self.while_paused || self.scale != Scale::ONE
    }
}

#[derive(Clone, Default, Serialize)]
pub(crate) struct Labels {
    pub name: Option<SmolStr>,
    pub tags: Vec<SmolStr>,
    pub vars: Vars,
}

impl KnownNames for Labels {
    fn candidates<'a>(&'a self, _: &str, name: &'a str) -> Vec<&'a str> {
        neighbours(&self.vars, name)
    }
}

/// An actor's variables. The chunks are small because most actors have few.
pub(crate) type Vars = SharedMap<VarName, Var, 8>;

/// How one controller differs from the others on its node. Most controllers have none of these.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub(crate) struct ControllerFlags {
    pub kind: TypeIndex,
    /// Its last start step, if that is not its node's.
    pub step: Option<Step>,
    pub disabled: bool,
    /// It gets no phase hook, but everything else.
    pub not_ticking: bool,
    /// It was removed, and waits for its teardown.
    pub removed: bool,
    /// It was kept from an earlier life.
    pub skips_awake: bool,
}

/// The two ends of a node's doubly linked list of children, and its own neighbours in its parent's list.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct ChildLinks {
    pub first: Option<Actor>,
    pub(super) last: Option<Actor>,
    pub(super) previous: Option<Actor>,
    pub(super) next: Option<Actor>,
}

/// What only some nodes need. The rest share one blank, or one for each pool.
#[derive(Default, Serialize)]
pub(crate) struct NodeDetails {
    pub parent: Option<Actor>,
    pub children: ChildLinks,
    /// The same for parts alone, so that a walk of an actor's parts need not step over its nested actors.
    #[serde(skip)]
    pub parts: ChildLinks,
    /// Whether this is one of the entries that nodes share, which are never written to.
    #[serde(skip)]
    pub(super) shared: bool,
    /// How many ancestors it has.
    pub depth: u32,
    pub part: bool,
    /// Until it has begun play.
    pub origin: SpawnOrigin,
    pub deferred: bool,
    /// The actor that deferred it.
    pub caller: Option<Actor>,
    pub persistent: bool,
    /// Whether it may listen or be listened to. It stays set when the subscriptions end.
    #[serde(skip)]
    pub subscribed: bool,
    pub has_intervals: bool,
    /// Its own switches; the authority is that of its possessor.
    pub own: Inherited,
    /// The [`Cull`] bits that it does not take from its parent.
    pub opted_out: u8,
    /// The scale of its own hit-stops and slow motion, in this tick.
    pub slowed: Scale,
    pub spawner_authority: Option<Player>,
    pub effective: Inherited,
    pub first_timer: u32,
    pub rng: Option<Rng>,
    pub pooled: Option<PoolMembership>,
    /// Shared with its prefab and with snapshots until it is written to.
    #[serde(serialize_with = "none_as_empty")]
    pub labels: Option<Arc<Labels>>,
    /// Sorted by type.
    pub flags: Vec<ControllerFlags>,
}

/// For the checksum: a node whose last label was removed is the same as one that never had any.
fn none_as_empty<S: serde::Serializer>(labels: &Option<Arc<Labels>>, serializer: S) -> Result<S::Ok, S::Error> {
    labels.as_deref().unwrap_or(&Labels::default()).serialize(serializer)
}

impl NodeDetails {
    /// A bit for each hook that the node gets, which for some depends on where it came from.
    #[inline]
    pub fn hooks(&self) -> u32 {
        let unless = |holds: bool, hooks: u32| if holds { 0 } else { hooks };
        !(unless(self.pooled.is_some(), Hook::PoolSpawned.bit() | Hook::PoolDespawned.bit())
            | unless(self.origin == SpawnOrigin::Spawned, Hook::Created.bit())
            | unless(self.origin != SpawnOrigin::Spawned, Hook::PostLoad.bit())
            | unless(self.origin == SpawnOrigin::Duplicated, Hook::PostDuplicate.bit()))
    }

    /// Whether its start waits for no other node's, and holds up none.
    #[inline]
    pub fn starts_alone(&self) -> bool {
        self.parent.is_none() && self.children.first.is_none() && !self.deferred && self.flags.is_empty()
    }

    /// Whether timers, intervals, subscriptions or a player may mention its node.
    #[inline]
    pub fn is_listed(&self) -> bool {
        self.first_timer != 0 || self.has_intervals || self.subscribed || self.own.authority.is_some()
    }

    /// Whether its row needs any gate besides `PROXY`, which depends on the host.
    #[inline]
    pub fn has_gates(&self) -> bool {
        self.effective.culled != 0 || self.effective.has_own_time() || self.has_intervals || !self.flags.is_empty()
    }
}

reusing_clone!(NodeDetails {
    parent,
    children,
    parts,
    shared,
    depth,
    part,
    origin,
    deferred,
    caller,
    persistent,
    subscribed,
    has_intervals,
    own,
    opted_out,
    slowed,
    spawner_authority,
    effective,
    first_timer,
    rng,
    pooled,
    labels,
    flags
});
