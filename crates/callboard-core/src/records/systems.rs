//! What a world knows about its systems.

use crate::base::{Actor, Boxed, Kind, SlotBits, Var, reusing_clone};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Serialize)]
pub(crate) struct SystemState {
    /// `None` only while one of its own functions runs.
    pub value: Option<Boxed>,
    pub on: bool,
    /// Whether it has been started and has caught up. It follows `on` at the next settle point.
    pub wired: bool,
    /// The nodes that it has set up.
    pub members: SlotBits,
}

reusing_clone!(SystemState { value, on, wired, members });

impl SystemState {
    pub fn new(value: Boxed, on: bool) -> Self {
        Self { value: Some(value), on, wired: false, members: SlotBits::default() }
    }
}

/// Which throttle or debounce of a system a timer belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) struct Delay {
    pub reaction: u16,
    pub stage: u16,
}

/// What a debounce waits with: the value at its source. The maps in between run again when the wait is over, which is
/// why the values that they make need not be state.
#[derive(Clone, Serialize)]
pub(crate) struct Held {
    /// Which of the trigger's sources it came from.
    pub source: u16,
    pub value: HeldValue,
}

#[derive(Clone, Serialize)]
pub(crate) enum HeldValue {
    Nothing,
    Data(Boxed),
    Var(Option<Var>),
}

/// What systems have to catch up on in the next round.
pub(crate) struct SystemWork {
    /// Some system may be on and not wired, or the reverse.
    pub rewire: bool,
    pub switches: Vec<(Kind, bool)>,
    /// Nodes that may have to join or leave a group.
    pub regroup: Vec<Actor>,
    /// The variables that systems watch and that were set, with what each held before.
    pub vars: BTreeMap<(Arc<str>, Actor), Option<Var>>,
    /// The computed values whose inputs changed.
    pub stale: BTreeSet<Kind>,
}

impl Default for SystemWork {
    fn default() -> Self {
        // A new world has systems to start, and so may one from an earlier build's save.
        Self { rewire: true, switches: vec![], regroup: vec![], vars: BTreeMap::new(), stale: BTreeSet::new() }
    }
}

impl SystemWork {
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.rewire && self.regroup.is_empty() && self.vars.is_empty() && self.stale.is_empty()
    }
}
