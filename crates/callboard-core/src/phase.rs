//! One fixed-step phase: which types have a turn in it, and how their rows are cut into stretches with one `dt`.

use crate::base::{Actor, Delta, Result, TypeIndex, catch};
use crate::dispatcher::Dispatcher;
use crate::hook::{Hook, Phase};
use crate::hook_table::Turn;
use crate::scratch::{Basis, Turns};
use crate::store::{Gates, Walk};
use std::sync::atomic::Ordering::Relaxed;

impl Dispatcher<'_> {
    /// Runs every controller type and system that has a turn in this phase.
    pub fn run_phase(&mut self, phase: Phase) {
        let (hook, paused) = (phase.hook(), self.records.state.clock.paused);
        self.records.local.reports.time_phase(Some(hook.name()));
        for (_, player_state) in &mut self.records.state.players {
            player_state.begin_phase(phase as usize + 1, paused);
        }
        let unless = Gates::FOR_PHASES | Gates::PROXY.when(hook == Hook::Simulate) | Gates::PAUSED.when(paused);
        let turns = self.take_turns();
        for &turn in &turns.by_phase[phase as usize] {
            match turn {
                Turn::Controller(kind) if hook == Hook::Simulate && self.catalog[kind].machine => {
                    self.update_states(kind, unless);
                }
                Turn::Controller(kind) => self.run_type(kind, phase, unless),
                Turn::System(_, trigger_id) => self.tick_system(trigger_id, unless),
            }
        }
        self.scratch.turns = turns;
        self.records.local.reports.time_phase(Some("settle"));
    }

    /// The caller returns them to the scratch. A type that gets its first table during a phase has no row to run in it.
    fn take_turns(&mut self) -> Turns {
        let (mut turns, store) = (std::mem::take(&mut self.scratch.turns), self.store.reader());
        let learned = self.catalog.learned.load(Relaxed);
        let basis = Basis { numbering: store.numbering(), tables: store.layout_count(), learned };
        if std::mem::replace(&mut turns.basis, basis) != basis {
            for ((busy, all), phase) in turns.by_phase.iter_mut().zip(&self.hook_table.phases).zip(Phase::ALL) {
                let runs = |kind| self.catalog[kind].has(phase.hook()) || self.catalog[kind].machine;
                busy.clear();
                busy.extend(all.iter().filter(|turn| match **turn {
                    Turn::Controller(kind) => runs(kind) && store.table_with(kind, 0).is_some(),
                    Turn::System(..) => true,
                }));
            }
        }
        turns
    }

    fn run_type(&mut self, kind: TypeIndex, phase: Phase, unless: Gates) {
        let (mut nth, mut walk) = (0, self.walk_for(kind, unless));
        // The first call may show that the hook is not written.
        while self.catalog[kind].has(phase.hook())
            && let Some(table) = self.store.reader().table_with(kind, nth)
        {
            nth += 1;
            walk = Walk { table, row: 0, end: self.store.reader().rows(table), ..walk };
            self.each_stretch(walk, |this, walk, delta| this.run_hooks(phase, walk, delta));
        }
    }

    /// Calls a phase hook on some rows of one type.
    pub fn run_hooks(&mut self, phase: Phase, walk: &mut Walk, delta: Delta) {
        let (kind, hook) = (walk.kind, phase.hook());
        self.set_site(kind, hook.name());
        let pass = self.hook_table.controller(kind).hooks.passes[phase as usize];
        let failed = self.unlog_unwritten(kind, hook, |this| {
            this.run_walk(walk, true, |this, walk| pass(this.store, walk, this.records, this.catalog, delta))
        });
        // The loop traces each call that goes well.
        if let Some(node) = failed {
            self.records.trace_hook(self.catalog, node, kind, hook);
        }
    }

    /// A walk for a controller type or a system, which still needs its table and rows.
    pub fn walk_for(&self, kind: TypeIndex, unless: Gates) -> Walk {
        let skip = if self.catalog[kind].while_paused { unless.difference(Gates::PAUSED) } else { unless };
        Walk { table: 0, row: 0, end: 0, kind, class: None, skip, stop: Gates::OPEN }
    }

    /// Gives `run` each stretch of a walk whose rows may run and share one `dt`. It must take at least the first row, and
    /// move the stretch past those that it took.
    ///
    /// This is the one way in which controllers, states and groups go over a table.
    #[inline]
    pub fn each_stretch(&mut self, mut rest: Walk, mut run: impl FnMut(&mut Self, &mut Walk, Delta)) {
        loop {
            rest.row = self.store.reader().next_open(&rest);
            if rest.row == rest.end {
                return;
            }
            let (store, state) = (self.store.reader(), &self.records.state);
            let has_intervals =
                state.intervals.range((rest.kind, Actor::FIRST)..=(rest.kind, Actor::NOBODY)).next().is_some();
            rest.stop = Gates::OWN_TIME | Gates::HAS_INTERVALS.when(has_intervals);
            // Only a row with its own time can be exempt from a pause, or between the turns of an interval.
            if store.gates_at(rest.table, rest.row).intersects(rest.stop) {
                let node = store.owner(rest.table, rest.row);
                if self.read().may_run(node, rest.kind, rest.skip) {
                    let delta = self.read().turn_of(node, rest.kind);
                    run(self, &mut Walk { end: rest.row + 1, stop: Gates::OPEN, ..rest }, delta);
                }
                rest.row += 1;
            } else if rest.skip.intersects(Gates::PAUSED) {
                rest.row += 1;
            } else {
                let delta = state.clock.delta;
                run(self, &mut rest, delta);
            }
        }
    }

    /// Runs a loop over rows, and turns its error or panic into a fault. If it goes `by_row`, that fault names the last
    /// row's node, which is also returned.
    #[inline]
    pub fn run_walk(
        &mut self,
        walk: &mut Walk,
        by_row: bool,
        pass: impl FnOnce(&mut Self, &mut Walk) -> Result,
    ) -> Option<Actor> {
        let (first, outcome) = (walk.row, catch(|| pass(self, walk)));
        if matches!(outcome, Ok(Ok(()))) {
            return None;
        }
        walk.row = walk.row.max(first + 1);
        let node = by_row.then(|| self.store.reader().owner(walk.table, walk.row - 1));
        self.report(node, walk.kind, outcome);
        node
    }
}
