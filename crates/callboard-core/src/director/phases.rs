//! The passes of a fixed-step phase.

use super::{Director, Tap, Turn};
use crate::base::{Actor, Kind, Result, Time, catch};
use crate::controller::PHASES;
use crate::records::Hook;
use crate::store::{Gates, Walk};

use std::sync::atomic::Ordering::Relaxed;

/// The turns of each phase, less those of types that no node has had or that have no such hook.
#[derive(Default)]
pub(super) struct Turns {
    by_phase: [Vec<Turn<Tap>>; 3],
    /// The store's numbering and count of layouts, and what the catalog had learned.
    basis: (u64, usize, u32),
}

impl Director<'_> {
    /// Runs every controller type and system that has a turn in this one of [`PHASES`].
    pub(super) fn run_phase(&mut self, phase: usize) {
        let (hook, paused) = (PHASES[phase], self.records.state.clock.paused);
        self.records.local.reports.time_phase(Some(hook.name()));
        self.records.state.players.values_mut().for_each(|seat| seat.begin_phase(phase + 1, paused));
        let turns = self.take_turns();
        for &turn in &turns.by_phase[phase] {
            match turn {
                Turn::Controller(kind) if hook == Hook::Simulate && self.catalog[kind].machine => {
                    self.update_states(kind, phase, paused);
                }
                Turn::Controller(kind) if self.catalog[kind].has(hook) => self.run_type(kind, phase, paused),
                Turn::System(_, tap) => self.tick_system(tap, phase, paused),
                _ => {}
            }
        }
        self.scratch.turns = turns;
        self.records.local.reports.time_phase(Some("settle"));
    }

    /// Put them back in the scratch. A type that gets its first table during a phase has no row to run in it.
    fn take_turns(&mut self) -> Turns {
        let (mut turns, store) = (std::mem::take(&mut self.scratch.turns), self.store.reader());
        let basis = (store.numbering(), store.layout_count(), self.catalog.learned.load(Relaxed));
        if std::mem::replace(&mut turns.basis, basis) != basis {
            for ((busy, all), hook) in turns.by_phase.iter_mut().zip(&self.cast.phases).zip(PHASES) {
                let runs = |kind| self.catalog[kind].has(hook) || self.catalog[kind].machine;
                busy.clear();
                busy.extend(all.iter().filter(|turn| match **turn {
                    Turn::Controller(kind) => runs(kind) && store.table_with(kind, 0).is_some(),
                    Turn::System(..) => true,
                }));
            }
        }
        turns
    }

    fn run_type(&mut self, kind: Kind, phase: usize, paused: bool) {
        let skip = Gates::OFF | Gates::FRESH | Gates::CULLED | Gates::PROXY.when(PHASES[phase] == Hook::Simulate);
        let frozen = paused && !self.catalog[kind].while_paused;
        // These need something done around each row, so every row goes the slow way.
        let singly = frozen || self.records.is_tracing();
        // The first row of a watched type goes alone, lest all be logged for a hook that turns out not to be written.
        let (mut nth, mut probing) = (0, self.catalog.types[kind].watchers.observed());
        while let Some(table) = self.store.reader().table_with(kind, nth) {
            nth += 1;
            let end = self.store.reader().rows(table);
            let mut row = self.store.reader().next_open(table, 0, end, skip, kind);
            // The first call may show that the hook is not written.
            while row < end && self.catalog[kind].has(PHASES[phase]) {
                let stop = self.own_time_gates(kind);
                let walk = Walk { table, row, end, skip, stop };
                row = if std::mem::take(&mut probing) || singly || self.store.reader().gates_at(table, row).meets(stop)
                {
                    self.run_row(kind, phase, walk, frozen)
                } else {
                    self.run_rows(kind, phase, walk, self.records.state.clock.delta)
                };
                row = self.store.reader().next_open(table, row, end, skip, kind);
            }
        }
    }

    /// The gates of the rows for which a type's `dt` may not be the world's.
    pub(super) fn own_time_gates(&self, kind: Kind) -> Gates {
        let paced = self.records.state.paces.range((kind, Actor::FIRST)..=(kind, Actor::NOBODY)).next().is_some();
        Gates::OWN_TIME | Gates::PACED.when(paced)
    }

    /// A controller's `dt`, if it has a turn in this tick. `frozen` says that the pause holds up its type.
    pub(super) fn turn_of(&self, node: Actor, kind: Kind, frozen: bool) -> Option<Time> {
        let extra = self.records.state.nodes.extra(node);
        let pace = extra.paced.then(|| self.records.state.paces.get(&(kind, node))).flatten();
        let delta = pace.map_or_else(|| Some(self.look().delta_of(node)), |pace| pace.turn);
        delta.filter(|_| !frozen || extra.effective.while_paused)
    }

    /// Runs one row with its own time, and returns the next.
    pub(super) fn run_row(&mut self, kind: Kind, phase: usize, walk: Walk, frozen: bool) -> usize {
        let (node, next) = (self.store.reader().owner(walk.table, walk.row), walk.row + 1);
        if let Some(delta) = self.turn_of(node, kind, frozen) {
            self.run_rows(kind, phase, Walk { end: next, stop: Gates::OPEN, ..walk }, delta);
            self.trace((node, kind), PHASES[phase]);
        }
        next
    }

    /// Runs rows until one needs attention, and returns the next. Panics are caught once for them all.
    fn run_rows(&mut self, kind: Kind, phase: usize, mut walk: Walk, delta: Time) -> usize {
        self.set_site(kind, PHASES[phase].name());
        let pass = self.cast.member(kind).hooks.passes[phase];
        self.unlog_unwritten(kind, PHASES[phase], |this| {
            this.run_walk(kind, &mut walk, true, |this, walk| {
                pass(this.store, walk, this.records, this.catalog, delta.into())
            });
        });
        walk.row
    }

    /// Turns the error or panic of a pass into a fault, which names the last row's node if it went `by_row`.
    #[inline]
    pub(super) fn run_walk(
        &mut self,
        kind: Kind,
        walk: &mut Walk,
        by_row: bool,
        pass: impl FnOnce(&mut Self, &mut Walk) -> Result,
    ) {
        let (first, outcome) = (walk.row, catch(|| pass(self, walk)));
        if !matches!(outcome, Ok(Ok(()))) {
            walk.row = walk.row.max(first + 1);
            let node = by_row.then(|| self.store.reader().owner(walk.table, walk.row - 1));
            self.report(node, kind, outcome);
        }
    }
}
