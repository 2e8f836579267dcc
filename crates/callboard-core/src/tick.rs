//! One fixed step and the settle loop, as the manual has them.

use crate::base::{Error, KEPT_CAPACITY, Refusal, Result, Stage, TypeIndex};
use crate::cx::WorldCx;
use crate::dispatcher::Dispatcher;
use crate::event::Chain;
use crate::hook::Phase;
use crate::input::Inputs;
use crate::state::Mode;

use std::panic::{AssertUnwindSafe, catch_unwind};

impl Dispatcher<'_> {
    pub fn step(&mut self, inputs: &Inputs) {
        if self.records.state.mode != Mode::Playing {
            let error = Error::msg("only a world that is playing can step; this one is edited or shut down");
            return self.fault("step", None, error);
        }
        self.records.local.reports.time_phase(Some("input"));
        let slowed = self.cx().advance_slowdowns();
        let last_tick = self.records.state.clock.tick;
        self.records.state.clock.advance(slowed);
        self.store.set_tick([last_tick, self.records.state.clock.tick], false);
        self.store.open_fresh();

        self.update_players(inputs);
        self.deliver_commands(inputs);
        self.deliver_input();
        self.fire_timers();
        self.records.local.reports.time_phase(Some("settle"));
        self.settle();

        self.advance_intervals();
        self.run_phase(Phase::BeforeSimulate);
        self.settle();

        self.run_phase(Phase::Simulate);
        self.settle();

        self.run_phase(Phase::AfterSimulate);
        self.collect();
        self.settle();

        self.change_levels();
        self.end_tick();

        for (_, player) in &mut self.records.state.players {
            player.released_since = 0;
        }
        self.records.local.reports.time_phase(None);
        if let Some(unknown_input) = self.records.local.unknown_input.take() {
            self.fault("step", None, unknown_input.into());
        }
    }

    /// Runs rounds until nothing is left: starts, then events and changes of state, then reactions, then teardowns.
    #[inline]
    pub fn settle(&mut self) {
        if self.is_unsettled() {
            self.run_rounds();
        }
        self.store.flush();
    }

    #[inline]
    pub(crate) fn is_unsettled(&self) -> bool {
        let pending = &self.records.pending;
        let calm = pending.starts.is_empty() && pending.events.is_empty() && pending.endings.is_empty();
        !(calm && pending.removals.is_empty()) || self.has_reactions()
    }

    fn run_rounds(&mut self) {
        let limit = self.catalog.limits.settle_rounds;
        let mut chain = Chain::default();
        while self.is_unsettled() {
            let round = self.records.pending.round;
            let overflowed = self.records.pending.overflowed.take();
            if self.nears_a_limit() || overflowed.is_some() {
                chain.push(self.describe_round());
            }
            if round == limit || overflowed.is_some() {
                self.drop_cascade(&overflowed.unwrap_or(Refusal::Limit { what: "settle rounds", limit }), &chain);
                break;
            }
            self.records.pending.round += 1;
            self.switch_systems();
            match self.records.pending.shutting_down {
                Some(reason) => self.drop_starts(reason),
                None => self.start_batch(),
            }
            if !self.has_late_starters() {
                self.deliver_events();
            }
            self.react();
            self.tear_down_batch();
        }
        if let Some(limit) = self.records.pending.overflowed.take() {
            self.drop_cascade(&limit, &chain);
        }
        let pending = &mut self.records.pending;
        pending.round = 0;
        pending.ended_notices.clear();
        pending.events.shrink_to(KEPT_CAPACITY);
    }

    /// Whether a start hook added a controller or a part to a playing actor. Events wait a round for it, so that it
    /// hears what was sent after it was added, as it would had any other hook added it.
    fn has_late_starters(&self) -> bool {
        let world = self.read();
        let mut actors = self.records.pending.starts.iter().filter_map(|&node| world.actor_of(node));
        actors.any(|actor| world.stage(actor) == Stage::Playing)
    }

    /// Runs the host's or a plugin's code, then settles and carries out any changes of level.
    pub fn edit<R>(&mut self, hook: &'static str, code: impl FnOnce(&mut WorldCx) -> R) -> R {
        self.set_site(TypeIndex::NONE, hook);
        let answer = catch_unwind(AssertUnwindSafe(|| code(&mut self.cx())));
        // The host's own panic is the host's to handle, but the world is left at rest.
        self.finish_edit();
        answer.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// Like [`edit`](Self::edit), for code whose failure is a fault.
    pub fn run_plugin(&mut self, hook: &'static str, code: impl FnOnce(&mut WorldCx) -> Result) {
        self.set_site(TypeIndex::NONE, hook);
        self.guarded((None, TypeIndex::NONE), |this| code(&mut this.cx()));
        self.finish_edit();
    }

    fn finish_edit(&mut self) {
        self.records.local.edits += 1;
        self.settle();
        self.change_levels();
        if self.records.state.mode != Mode::Playing {
            self.collect_all();
            // A script may ask for one as it is collected, and none may be left waiting at rest.
            self.change_levels();
        }
    }
}
