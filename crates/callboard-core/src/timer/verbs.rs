//! Timers and life spans.

use super::timers::{Timer, TimerAction, TimerEntry};
use crate::actor::Owner;
use crate::base::{Actor, Boxed, Data, Limits, Message, Refusal, Stage, Time, Wait};
use crate::cx::{Cx, WorldCx};
use crate::world_ref::WorldRef;

impl WorldCx<'_> {
    /// Sends an event once, on the first later tick that reaches the wait.
    ///
    /// It goes to the current node, or from a system or the host to the world. The timer ends with the controller,
    /// state or system that set it.
    pub fn after<E: Data>(&mut self, wait: impl Into<Wait>, event: E) -> Result<Timer, Refusal> {
        self.set_timer(wait.into(), false, Message::new(event).0)
    }

    /// Like [`after`](Self::after), again and again. Each period starts where the last was due, so it does not drift.
    pub fn every<E: Data>(&mut self, period: impl Into<Wait>, event: E) -> Result<Timer, Refusal> {
        let period = period.into();
        if period.time < Time::from_millis(1) {
            return Err(Refusal::Invalid(format!(
                "a timer repeats every millisecond at most, not every {:?}",
                period.time
            )));
        }
        self.set_timer(period, true, Message::new(event).0)
    }

    fn set_timer(&mut self, wait: Wait, repeats: bool, event: Boxed) -> Result<Timer, Refusal> {
        self.check_event(&event)?;
        Limits::check(self.records.state.timers.len() + 1, self.catalog.limits.events, "timers")?;
        Ok(self.start_timer(self.owner(), TimerAction::Send(event), wait, repeats))
    }

    /// A node that has ended gets a timer that has too.
    pub(crate) fn start_timer(&mut self, owner: Owner, action: TimerAction, wait: Wait, repeats: bool) -> Timer {
        if owner.node.is_some_and(|node| !self.read().is_alive(node)) {
            return Timer::default();
        }
        let state = &mut self.records.state;
        state.note_owner(owner, self.catalog);
        let rate = owner.rate(wait.unscaled, self.catalog, &state.nodes);
        let entry = TimerEntry::new(owner, action, repeats.then_some(wait.time), rate);
        state.timers.start(entry, wait.time, &state.clock, &mut state.nodes)
    }

    /// Ends a timer, even one that is due in this very tick. Says whether it was still there.
    pub fn cancel(&mut self, timer: Timer) -> bool {
        let state = &mut self.records.state;
        state.timers.remove(timer, &mut state.nodes).is_some()
    }

    /// Stops a timer's count, or lets it go on. Says whether it is still there.
    pub fn set_timer_paused(&mut self, timer: Timer, paused: bool) -> bool {
        let state = &mut self.records.state;
        state.timers.set_paused(timer, paused, &state.clock)
    }

    /// Ends an actor after this much of its time, counted from now or from its `begin_play` if that is later.
    /// It replaces any earlier life span, and `None` removes that.
    pub fn set_life_span_of(&mut self, actor: Actor, span: impl Into<Option<Time>>) {
        self.reborrow().replace_life_span(actor, span.into());
    }

    fn replace_life_span(&mut self, actor: Actor, span: Option<Time>) {
        let (stage, state) = (self.read().stage(actor), &mut self.records.state);
        match (stage, span) {
            (Stage::Starting, Some(span)) => state.timers.hold_span(actor, span),
            (Stage::Playing, Some(span)) => {
                state.timers.start_span(actor, span, state.nodes.details(actor).effective, &state.clock)
            }
            (Stage::Starting | Stage::Playing, None) => state.timers.remove_span(actor),
            _ => {}
        }
    }

    /// Ends the timers and subscriptions of one controller, state or system.
    pub(crate) fn forget_owner(&mut self, owner: Owner) {
        let state = &mut self.records.state;
        state.timers.remove_where(owner.node, &mut state.nodes, |timer| timer.owner == owner);
        if owner.node.is_none_or(|node| state.nodes.details(node).subscribed) {
            state.subscriptions.forget_listener(owner);
        }
        self.records.pending.ended_notices.cancel_all(owner);
    }
}

impl Cx<'_> {
    /// [`set_life_span_of`](WorldCx::set_life_span_of) this hook's actor.
    pub fn set_life_span(&mut self, span: impl Into<Option<Time>>) {
        let actor = self.actor();
        self.set_life_span_of(actor, span);
    }
}

impl WorldRef<'_> {
    pub fn life_span(self, actor: Actor) -> Option<Time> {
        let state = &self.records.state;
        let scale = self.details(actor)?.effective.scale;
        Some(state.timers.span(actor)?.countdown.left(scale, &state.clock))
    }
}
