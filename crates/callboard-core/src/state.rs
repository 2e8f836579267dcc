//! All that a world knows besides its controllers' values: what is saved, what is pending, and what is the host's.

use crate::actor::{Nodes, Owner};
use crate::base::{Actor, Boxed, Hasher, Limits, Refusal, Rng, Role, Tracked, TypeIndex, Value, versioned};
use crate::catalog::Catalog;
use crate::event::{EndedNotices, EventBody, QueuedEvent, Subscriptions};
use crate::input::{FramePresses, Players, UnknownInput};
use crate::level::Levels;
use crate::lifecycle::Step;
use crate::report::Reports;
use crate::spawn::{Idle, Pools};
use crate::store::WrittenRows;
use crate::system::{SystemState, SystemWork};
use crate::timer::{Clock, Interval, Slowdown, Timers};
use litemap::LiteMap;
use serde::Serialize;
use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

pub(crate) struct Records {
    pub state: State,
    pub pending: Pending,
    pub local: Local,
}

/// What is cloned, saved and checksummed along with the store.
///
/// `Serialize` is only for the checksum; the module `save` decides what is stored. A world that is loaded from bytes
/// has the checksum of the original, so whatever a load cannot bring back exactly must be left out of it.
#[derive(Serialize)]
pub(crate) struct State {
    pub seed: u64,
    pub mode: Mode,
    pub clock: Clock,
    /// The stream for code that runs on behalf of no actor.
    pub rng: Rng,
    /// [`Nodes::hash`] adds these.
    #[serde(skip)]
    pub nodes: Nodes,
    pub timers: Timers,
    pub subscriptions: Subscriptions,
    /// Events to actors that have not begun play.
    pub waiting: BTreeMap<Actor, Vec<QueuedEvent>>,
    /// The spawns that each actor has deferred.
    pub deferred: BTreeMap<Actor, BTreeSet<Actor>>,
    pub intervals: BTreeMap<(TypeIndex, Actor), Interval>,
    /// Oldest first.
    pub pending_kill: VecDeque<EndedActor>,
    pub pools: Pools,
    pub levels: Levels,
    pub players: Players,
    pub resources: LiteMap<TypeIndex, Tracked<Boxed>>,
    pub systems: LiteMap<TypeIndex, Tracked<SystemState>>,

    pub slowdowns: Vec<Slowdown>,
}

versioned!(State {
    cloned: seed, mode, clock, rng, subscriptions, waiting, deferred, intervals, pending_kill, pools, levels, slowdowns;
    versioned: nodes, timers, players, resources, systems;
});

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) enum Mode {
    /// Actors stop after `construct`, and nothing ticks.
    Edited,
    Playing,
    ShutDown,
}

/// An actor that is pending kill.
#[derive(Clone, Serialize)]
pub(crate) struct EndedActor {
    pub actor: Actor,
    /// The tick of its teardown.
    pub tick: u64,
    /// Boxed again because most actors have none, and a million may end at once.
    pub script: Option<Box<Boxed>>,
    /// Whether `begin_destroy` has run.
    pub begun: bool,
}

/// Work for the next settle point. It is empty at rest, so it is not state.
#[derive(Default)]
pub(crate) struct Pending {
    /// Nodes that have, or whose parts have, a controller with start hooks to come.
    pub starts: Vec<Actor>,
    pub events: VecDeque<QueuedEvent>,
    pub ended_notices: EndedNotices,
    /// The controllers that were removed, and the values that take the place of those that were added again.
    pub removals: Vec<(Actor, TypeIndex)>,
    pub replacements: BTreeMap<(Actor, TypeIndex), Boxed>,
    /// Actors, and parts that end alone; children come before their parents.
    pub endings: Vec<Actor>,
    /// The limit that a cascade has run into.
    pub overflowed: Option<Refusal>,
    /// Why nothing more may be spawned or sent, if so.
    pub closed: Option<&'static str>,
    /// While the world shuts down, why. What is spawned then ends for the same reason, before it starts.
    pub shutting_down: Option<crate::base::EndReason>,
    /// The controllers that the current start or teardown step has reached, which their nodes do not show yet.
    pub reached: Vec<(Actor, TypeIndex, Step)>,
    /// The state of the machine whose hook the runtime has called, which a look-up cannot reach.
    pub running_state: RunningState,
    /// Whether that hook is an `update`.
    pub updating: bool,
    /// The kept controllers of pooled trees that are being torn down, by root.
    pub kept_values: BTreeMap<Actor, Idle>,
    pub systems: SystemWork,
    /// The number of the current round of the settle point.
    pub round: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct RunningState {
    pub kind: TypeIndex,
    pub exiting: bool,
}

impl Pending {
    /// What [`closed`](Self::closed) is at rest.
    pub fn closed_in(mode: Mode) -> Option<&'static str> {
        (mode == Mode::ShutDown).then_some("is shut down")
    }
}

/// What belongs to one copy of a world, and never changes what the simulation does.
#[derive(Default)]
pub(crate) struct Local {
    pub reports: Reports,
    pub unknown_input: UnknownInput,
    pub frame_presses: FramePresses,
    /// Counts the changes that did not come from a step, so that a recording notices them.
    pub edits: u64,
    /// A bit for each seat whose actors alone are simulated, where a client predicts. With none, all are.
    pub predicted_seats: u64,
    pub caches: Vec<CacheSlot>,
    /// Buffers to reuse.
    pub kinds: Vec<TypeIndex>,

    pub trees: LiteMap<TypeIndex, Value>,
}

#[derive(Default)]
pub(crate) struct CacheSlot {
    /// `None` until it is first used, and while it is in use.
    pub value: Option<Box<dyn Any + Send + Sync>>,
    pub staleness: Staleness,
    /// What it has been given and has yet to read.
    pub rows: Vec<WrittenRows>,
}

/// What has happened since a cache was last used.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Staleness {
    Written,
    Restored,
    /// Nothing that it holds is valid.
    #[default]
    Everything,
}

impl Records {
    pub fn new(state: State, catalog: &Catalog) -> Self {
        let caches = catalog.caches.iter().map(|_| CacheSlot::default()).collect();
        Self { state, pending: Pending::default(), local: Local { caches, ..Local::default() } }
    }

    #[inline(always)]
    pub fn queue(&mut self, catalog: &Catalog, queued: QueuedEvent) {
        match Limits::check(self.pending.events.len() + 1, catalog.limits.events, "queued events") {
            Ok(()) => self.pending.events.push_back(queued),
            Err(_) if queued.is_paired() => self.pending.events.push_back(queued),
            Err(limit) => {
                // The cascade is dropped, and only that ends a timer which is due.
                if matches!(queued.body, EventBody::Timer(_)) {
                    self.pending.events.push_back(queued);
                }
                self.pending.overflowed = Some(limit);
            }
        }
    }
}

/// The value of [`Pending::closed`] while a runaway cascade is being dropped.
pub(crate) const DROPPING: &str = "drops a runaway cascade";

impl State {
    pub fn new(seed: u64, mode: Mode, catalog: &Catalog) -> Self {
        Self {
            seed,
            mode,
            clock: Clock::new(catalog.step),
            rng: Rng::new(seed, 0),
            nodes: Nodes::default(),
            timers: Timers::default(),
            subscriptions: Subscriptions::default(),
            waiting: BTreeMap::new(),
            deferred: BTreeMap::new(),
            intervals: BTreeMap::new(),
            pending_kill: VecDeque::new(),
            pools: Pools::default(),
            levels: Levels::default(),
            players: LiteMap::new(),
            resources: tracked(&catalog.resources),
            systems: tracked(&catalog.systems),
            slowdowns: Vec::new(),
        }
    }

    /// Must be told of the owner of each new timer and subscription, so that a system which stops can find its own.
    #[inline]
    pub fn note_owner(&mut self, Owner { node, kind }: Owner, catalog: &Catalog) {
        if catalog.types[kind].role == Role::System
            && let Some((node, system)) = node.zip(self.systems.get_mut(&kind))
            && !system.has_member(node.slot)
        {
            system.guests.grow_and_insert(node.slot as usize);
        }
    }

    pub fn hash(&self, hasher: &mut Hasher) {
        hasher.add(self);
        self.nodes.hash(hasher, &self.levels);
    }
}

fn tracked<T: Clone>(first_values: &LiteMap<TypeIndex, T>) -> LiteMap<TypeIndex, Tracked<T>> {
    LiteMap::from_sorted_store_unchecked(
        first_values.iter().map(|(&kind, value)| (kind, value.clone().into())).collect(),
    )
}
