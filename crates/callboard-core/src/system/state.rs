//! What a world knows about its systems.

use crate::base::{Actor, Boxed, TypeIndex, Var, VarName, reusing_clone};
use fixedbitset::FixedBitSet;
use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default, Serialize)]
pub(crate) struct SystemState {
    /// `None` only while one of its own functions runs.
    pub value: Option<Boxed>,
    pub on: bool,
    /// Whether it has been started and has caught up. It follows `on` at the next settle point.
    pub started: bool,
    /// The slots of the nodes that it has set up.
    #[serde(serialize_with = "as_slots")]
    members: FixedBitSet,
    #[serde(skip)]
    member_count: usize,
    /// The slots of the other nodes on which it may have a timer or a subscription, which end when it stops. This
    /// is not state: it also has slots where they have ended.
    #[serde(skip)]
    pub guests: FixedBitSet,
}

reusing_clone!(SystemState { value, on, started, members, member_count, guests });

impl SystemState {
    pub fn new(value: Boxed, on: bool) -> Self {
        Self { value: Some(value), on, ..Self::default() }
    }

    #[inline]
    pub fn has_member(&self, slot: u32) -> bool {
        self.members.contains(slot as usize)
    }

    pub fn set_member(&mut self, slot: u32, member: bool) {
        self.member_count = self.member_count + usize::from(member) - usize::from(self.has_member(slot));
        self.members.grow(slot as usize + 1);
        self.members.set(slot as usize, member);
    }

    pub fn member_count(&self) -> usize {
        self.member_count
    }

    /// In ascending order.
    pub fn member_slots(&self) -> impl Iterator<Item = u32> {
        self.members.ones().map(|slot| slot as u32)
    }
}

/// For the checksum, which must not depend on slots that were once in the set.
fn as_slots<S: Serializer>(members: &FixedBitSet, serializer: S) -> Result<S::Ok, S::Error> {
    let mut slots = serializer.serialize_seq(Some(members.count_ones(..)))?;
    for slot in members.ones() {
        slots.serialize_element(&slot)?;
    }
    slots.end()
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
    /// Some system may be on and not started, or the reverse.
    pub switched: bool,
    pub switches: Vec<(TypeIndex, bool)>,
    /// Nodes that may have to join or leave a group.
    pub regroup: Vec<Actor>,
    /// The variables that systems watch and that were set, with what each held before.
    pub vars: BTreeMap<(VarName, Actor), Option<Var>>,
    /// The computed values whose inputs changed.
    pub stale: BTreeSet<TypeIndex>,
}

impl Default for SystemWork {
    fn default() -> Self {
        // A new world has systems to start, and so may one from an earlier build's save.
        Self { switched: true, switches: vec![], regroup: vec![], vars: BTreeMap::new(), stale: BTreeSet::new() }
    }
}

impl SystemWork {
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.switched && self.regroup.is_empty() && self.vars.is_empty() && self.stale.is_empty()
    }
}
