//! Buffers that the dispatcher reuses, so that a steady tick allocates nothing. None of this is state.

use crate::actor::ControllerId;
use crate::base::{Actor, Boxed, Delta, TypeIndex, VarName};
use crate::hook_table::Turn;
use crate::lifecycle::{Plans, Step};
use crate::store::{Logged, Runs};
use crate::system::{Outbox, TriggerId};
use crate::timer::Due;
use fixedbitset::FixedBitSet;
use litemap::LiteMap;
use std::sync::Mutex;

/// The turns of each phase, less those of types that no node has had or that have no such hook.
#[derive(Default)]
pub(crate) struct Turns {
    pub by_phase: [Vec<Turn<TriggerId>>; 3],
    /// What they were worked out from.
    pub basis: Basis,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Basis {
    pub numbering: u64,
    pub tables: usize,
    pub learned: u32,
}

/// The nodes that start together.
#[derive(Default)]
pub(crate) struct StartBatch {
    /// Parents first, each with the last step that it may take now.
    pub nodes: Vec<(Actor, Step)>,
    /// A bit for each hook that any of them may have to be called for.
    pub hooks: u32,
    /// Whether any of them can join a system's group.
    pub grouped: bool,
    /// Whether any has a controller that was added late or has been removed.
    pub has_added_or_removed: bool,
}

/// What has another value than in the last round.
#[derive(Default)]
pub(crate) struct Changed {
    /// Beside `SystemTable`'s list of watched types.
    pub controllers: Vec<Logged>,
    /// Actors and their parts.
    pub vars: LiteMap<VarName, Vec<Actor>>,
}

/// Buffers to reuse. They are empty between passes.
#[derive(Default)]
pub(crate) struct Buffers {
    pub runs: Runs,
    pub deltas: Vec<Delta>,
    /// One for each piece of the group. The mutex is never locked: it keeps a world `Sync`, which a closure need not be.
    pub outboxes: Mutex<Vec<Outbox>>,
}

/// Buffers to reuse.
#[derive(Default)]
pub(crate) struct Scratch {
    pub controllers: Vec<ControllerId>,
    pub kept: Vec<(TypeIndex, Boxed)>,
    pub tables: Vec<u32>,
    pub member_rows: Vec<(usize, usize)>,
    pub parallel: Buffers,
    pub plans: Plans,
    pub turns: Turns,
    pub changed: Changed,
    pub due: [Vec<Due>; 2],
    /// The slots of the nodes in a hierarchy that a batch has so far.
    pub listed: FixedBitSet,
    pub batch: StartBatch,
}
