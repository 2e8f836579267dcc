//! May this controller run? Every caller of a hook asks here, with the [`Gates`] that hold up that kind of hook.
//!
//! The store keeps a copy of the gates of each row and column, so that a loop can skip 64 rows at a time. The two
//! `refresh` functions below write that copy, and `World::validate` checks it.

use super::{Peek, WorldCx};
use crate::base::{Actor, Delta, Kind, Stage};
use crate::records::Cull;
use crate::store::Gates;

impl Peek<'_> {
    /// Those of `among` that hold up a controller, or a system, on a node. The rest are not worked out.
    #[inline(always)]
    pub fn gates(self, node: Actor, kind: Kind, among: Gates) -> Gates {
        let Some(extra) = self.extra(node) else { return Gates::OFF.only(among) };
        let (playing, odd) = (self.nodes()[node].stage == Stage::Playing, self.nodes().odd(node, kind));
        let mut found = Gates::OFF.when(!playing)
            | Gates::CULLED.when(!extra.effective.simulates())
            | Gates::HIDDEN.when(extra.effective.culled & Cull::Everything.bit() != 0)
            | Gates::DISABLED.when(odd.disabled)
            | Gates::NOT_TICKING.when(odd.asleep)
            | Gates::REMOVED.when(odd.leaving)
            | Gates::ADDED.when(playing && odd.step.is_some());
        // These two are no part of the state, so only the store has them.
        if among.meets(Gates::FRESH | Gates::PROXY) {
            found = found | self.store.gates(node).only(Gates::FRESH | Gates::PROXY);
        }
        if among.meets(Gates::PAUSED) {
            found = found | Gates::PAUSED.when(self.is_pausable(node, kind));
        }
        if among.meets(Gates::BETWEEN_TURNS) && extra.paced {
            let waits = self.records.state.paces.get(&(kind, node)).is_some_and(|pace| pace.turn.is_none());
            found = found | Gates::BETWEEN_TURNS.when(waits);
        }
        found.only(among)
    }

    /// Whether none of these gates holds up a controller, or a system, on a node.
    #[inline(always)]
    pub fn may_run(self, node: Actor, kind: Kind, unless: Gates) -> bool {
        self.gates(node, kind, unless) == Gates::OPEN
    }

    /// Whether the game's pause stops a controller, a state or a system. The node may be a handle to nothing.
    pub fn is_pausable(self, node: Actor, kind: Kind) -> bool {
        let marked = self.catalog[kind].while_paused || self.catalog[self.catalog[kind].state_of].while_paused;
        !marked && !self.extra(node).is_some_and(|extra| extra.effective.while_paused)
    }

    /// The time that a phase hook is given: on an interval, all that has passed since its last turn.
    pub fn turn_of(self, node: Actor, kind: Kind) -> Delta {
        let pace = self.nodes().extra(node).paced.then(|| self.records.state.paces.get(&(kind, node))).flatten();
        pace.and_then(|pace| pace.turn).map_or_else(|| self.delta_of(node), Delta::from)
    }
}

impl WorldCx<'_> {
    /// Has the gates of a node's row follow its records.
    pub(crate) fn refresh_gates(&mut self, node: Actor) {
        let (look, extra) = (self.look(), self.records.state.nodes.extra(node));
        if !look.may_run(node, Kind::NONE, Gates::OFF) {
            return self.store.set_gates(node, Gates::OFF);
        }
        let is_proxy = self.records.local.predicted_player.is_some_and(|it| extra.effective.authority != Some(it));
        let gates = look.gates(node, Kind::NONE, Gates::FRESH | Gates::CULLED)
            | Gates::PROXY.when(is_proxy)
            | Gates::OWN_TIME.when(extra.effective.has_own_time())
            | Gates::PACED.when(extra.paced);
        self.store.set_gates(node, gates);
    }

    /// Has the bit of one controller in its column follow its flags.
    pub(crate) fn refresh_shut(&mut self, node: Actor, kind: Kind) {
        self.store.set_shut(node, kind, !self.look().may_run(node, kind, Gates::OF_CONTROLLER));
    }
}
