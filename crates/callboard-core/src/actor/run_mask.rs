//! May this controller run? Every caller of a hook asks here, with the [`Gates`] that hold up that kind of hook.
//!
//! The store keeps a copy of the gates of each row and column, so that a loop can skip 64 rows at a time. The
//! `refresh` functions below write that copy, and `World::validate` checks it.

use super::node::Cull;
use crate::base::{Actor, Delta, Stage, TypeIndex};
use crate::cx::WorldCx;
use crate::store::Gates;
use crate::world_ref::WorldRef;

impl WorldRef<'_> {
    /// Those of `among` that hold up a controller, or a system, on a node. The rest are not worked out.
    #[inline(always)]
    pub fn gates(self, node: Actor, kind: TypeIndex, among: Gates) -> Gates {
        let Some(details) = self.details(node) else { return Gates::NOT_PLAYING.intersection(among) };
        let (playing, flags) = (self.nodes()[node].stage == Stage::Playing, self.nodes().flags(node, kind));
        let mut found = Gates::NOT_PLAYING.when(!playing)
            | Gates::CULLED.when(!details.effective.simulates())
            | Gates::HIDDEN.when(details.effective.culled & Cull::Everything.bit() != 0)
            | Gates::DISABLED.when(flags.disabled)
            | Gates::NOT_TICKING.when(flags.not_ticking)
            | Gates::REMOVED.when(flags.removed)
            | Gates::NOT_BEGUN.when(playing && flags.step.is_some());
        // These two are no part of the state, so only the store has them.
        if among.intersects(Gates::FRESH | Gates::PROXY) {
            found |= self.store.gates(node).intersection(Gates::FRESH | Gates::PROXY);
        }
        if among.intersects(Gates::PAUSED) {
            found |= Gates::PAUSED.when(self.is_pausable(node, kind));
        }
        if among.intersects(Gates::BETWEEN_TURNS) && details.has_intervals {
            let waits = self.records.state.intervals.get(&(kind, node)).is_some_and(|pace| pace.turn.is_none());
            found |= Gates::BETWEEN_TURNS.when(waits);
        }
        found.intersection(among)
    }

    /// Whether none of these gates holds up a controller, or a system, on a node.
    #[inline(always)]
    pub fn may_run(self, node: Actor, kind: TypeIndex, unless: Gates) -> bool {
        self.gates(node, kind, unless) == Gates::OPEN
    }

    /// Whether the game's pause stops a controller, a state or a system. The node may be a handle to nothing.
    pub fn is_pausable(self, node: Actor, kind: TypeIndex) -> bool {
        let marked = self.catalog[kind].while_paused || self.catalog[self.catalog[kind].state_of].while_paused;
        !marked && !self.details(node).is_some_and(|details| details.effective.while_paused)
    }

    /// The time that a phase hook is given: on an interval, all that has passed since its last turn.
    pub fn turn_of(self, node: Actor, kind: TypeIndex) -> Delta {
        let pace =
            self.nodes().details(node).has_intervals.then(|| self.records.state.intervals.get(&(kind, node))).flatten();
        pace.and_then(|pace| pace.turn).map_or_else(|| self.delta_of(node), Delta::from)
    }
}

impl WorldCx<'_> {
    /// Has the gates of a node's row follow its records.
    pub(crate) fn refresh_gates(&mut self, node: Actor) {
        let (world, details) = (self.read(), self.records.state.nodes.details(node));
        if !world.may_run(node, TypeIndex::NONE, Gates::NOT_PLAYING) {
            return self.store.set_gates(node, Gates::NOT_PLAYING);
        }
        let predicted = self.records.local.predicted_seats;
        let is_proxy = predicted != 0 && details.effective.authority.is_none_or(|player| predicted & player.bit() == 0);
        let gates = world.gates(node, TypeIndex::NONE, Gates::FRESH | Gates::CULLED)
            | Gates::PROXY.when(is_proxy)
            | Gates::OWN_TIME.when(details.effective.has_own_time())
            | Gates::HAS_INTERVALS.when(details.has_intervals);
        self.store.set_gates(node, gates);
    }

    /// Has all that the store knows of a node's gates follow its records.
    pub(crate) fn refresh_all_gates(&mut self, node: Actor) {
        self.refresh_gates(node);
        for at in 0..self.records.state.nodes.details(node).flags.len() {
            self.refresh_blocked(node, self.records.state.nodes.details(node).flags[at].kind);
        }
    }

    /// Has the bit of one controller in its column follow its flags.
    pub(crate) fn refresh_blocked(&mut self, node: Actor, kind: TypeIndex) {
        self.store.set_blocked(node, kind, !self.read().may_run(node, kind, Gates::OF_CONTROLLER));
    }
}
