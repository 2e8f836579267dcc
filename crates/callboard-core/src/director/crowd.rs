//! Beginning and ending a crowd: nodes of one table, one after another, that need nothing but their hooks.
//!
//! These loops do what `starting` and `ending` would, in the same order, with all that the crowd shares worked out
//! once. So no game can tell whether a node was in one, and that may depend on what this copy has learned.

use super::Director;
use super::plans::Plan;
use crate::base::{Actor, EndReason, Kind, Stage};
use crate::cx::Delta;
use crate::records::{AnyEnded, Extra, Hook, Site, Step};

impl Director<'_> {
    /// Whether calls of this hook must be traced, timed or logged one by one.
    #[inline]
    fn is_observed(&self, plan: &Plan, hook: Hook) -> bool {
        self.records.is_tracing() || self.records.local.reports.stopwatch.is_some() || plan.watched & hook.bit() != 0
    }

    /// Takes the first nodes of a batch through `begin_play`, and says how many. `plan` is that of the very first.
    #[inline(never)]
    pub(super) fn begin_crowd(&mut self, batch: &[(Actor, Step)], plan: &Plan) -> usize {
        const HOOK: Hook = Hook::BeginPlay;
        if plan.paced || self.is_observed(plan, HOOK) {
            return 0;
        }
        let (delta, kinds) = (self.records.state.clock.delta.into(), plan.visits(HOOK));
        for (at, &(node, limit)) in batch.iter().enumerate() {
            let record = self.records.state.nodes[node];
            let due = record.stage == Stage::Starting && record.step == Step::Announced && limit == Step::Begun;
            if !(due && self.is_plain(node) && self.store.reader().is_in(node, plan.table)) {
                return at;
            }
            for &kind in kinds {
                if !self.call_in_crowd(node, kind, HOOK, delta) {
                    self.fail_to_start(node);
                }
                if self.records.state.nodes[node].stage != Stage::Starting || !self.is_plain(node) {
                    self.leave_plan((node, kind), Step::Begun, plan.all(HOOK));
                    return at + 1;
                }
            }
            self.records.state.nodes[node].step = Step::Begun;
            self.begin(node);
        }
        batch.len()
    }

    /// Tears down the first of these endings, and says how many. `plan` is that of the very first.
    #[inline(never)]
    pub(super) fn end_crowd(&mut self, endings: &[Actor], plan: &Plan) -> usize {
        const HOOK: Hook = Hook::EndPlay;
        /// How many nodes ahead a row is fetched from memory.
        const AHEAD: usize = 6;
        let heard = self.catalog[self.catalog.types.find::<AnyEnded>()].heard;
        let despawns = plan.written & Hook::PoolDespawned.bit() != 0;
        let nothing_follows = !(heard || plan.written & Hook::Clear.bit() != 0 || plan.keeps || plan.grouped);
        if self.is_observed(plan, HOOK) {
            return 0;
        }
        let (delta, kinds) = (self.records.state.clock.delta.into(), plan.visits(HOOK));
        for (at, &node) in endings.iter().enumerate() {
            let record = self.records.state.nodes[node];
            if !(record.step == Step::Begun && self.is_plain(node) && self.store.reader().is_in(node, plan.table)) {
                return at;
            }
            if let (Some(&later), Some(&kind)) = (endings.get(at + AHEAD), kinds.first()) {
                self.store.prefetch(later, kind);
            }
            for &kind in kinds {
                self.call_in_crowd(node, kind, HOOK, delta);
            }
            let (nodes, reason) = (&self.records.state.nodes, record.reason.unwrap_or(EndReason::Destroyed));
            let asks_for_more = |extra: &Extra| extra.subscribed || despawns && extra.seat.is_some();
            if nothing_follows && (nodes[node].extra == 0 || !asks_for_more(nodes.extra(node))) {
                self.bury(node, reason, false);
            } else {
                self.finish_plain_teardown(node, reason, plan);
            }
        }
        endings.len()
    }

    /// `delta` is the world's.
    #[inline(always)]
    fn call_in_crowd(&mut self, node: Actor, kind: Kind, hook: Hook, delta: Delta) -> bool {
        let delta = if self.records.state.nodes[node].extra == 0 { delta } else { self.look().own_delta(node) };
        self.records.local.reports.site = Site { kind, hook: hook.name(), event: Kind::NONE };
        self.call_unobserved((node, kind), hook, delta)
    }
}
