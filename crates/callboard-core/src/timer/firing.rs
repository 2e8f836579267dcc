//! What a tick does with the timers, life spans and intervals that are due.

use crate::base::{EndReason, KEPT_CAPACITY};
use crate::dispatcher::Dispatcher;
use crate::event::{EventBody, QueuedEvent};
use crate::store::Gates;

impl Dispatcher<'_> {
    /// Ends the actors whose life spans are over, and queues the other timers that are due.
    pub(crate) fn fire_timers(&mut self) {
        let [mut found, mut due] = std::mem::take(&mut self.scratch.due);
        let state = &mut self.records.state;
        state.timers.take_due(&state.clock, self.catalog.limits.events, &mut found, &mut due);
        let predicting = self.records.local.predicted_seats != 0;
        let is_proxy = |this: &Self, node| predicting && this.store.reader().gates(node).intersects(Gates::PROXY);
        for item in due.drain(..) {
            let Some(timer) = item.timer() else {
                let node = self.store.reader().handle(item.index);
                if !is_proxy(self, node) {
                    self.cx().end(node, EndReason::LifeSpanExpired);
                }
                continue;
            };
            let Some(entry) = self.records.state.timers.get(timer) else { continue };
            match entry.owner.node {
                Some(node) if is_proxy(self, node) => {
                    _ = self.dropping(Some(node), |this| _ = this.finish_timer(timer))
                }

                to => self.cx().queue(QueuedEvent { to, body: EventBody::Timer(timer) }),
            }
        }
        self.scratch.due = [found, due];
        self.scratch.due.iter_mut().for_each(|buffer| buffer.shrink_to(KEPT_CAPACITY));
    }

    /// Decides which of the controllers that tick on an interval have their turn in this tick.
    pub(crate) fn advance_intervals(&mut self) {
        let paused = self.records.state.clock.paused;
        let unless = Gates::FOR_PHASES.difference(Gates::BETWEEN_TURNS) | Gates::PAUSED.when(paused);
        let (mut intervals, mut paid_out) = (std::mem::take(&mut self.records.state.intervals), Vec::new());
        for (&(kind, node), interval) in &mut intervals {
            if interval.interval == 1 && interval.turn.is_some() {
                paid_out.push((kind, node));
                continue;
            }
            interval.turn = None;
            if self.read().may_run(node, kind, unless) {
                interval.elapsed += self.read().delta_of(node).time;
                interval.steps += 1;
                if interval.steps >= interval.interval {
                    (interval.turn, interval.steps) = (Some(std::mem::take(&mut interval.elapsed)), 0);
                }
            }
        }
        self.records.state.intervals = intervals;
        for (kind, node) in paid_out {
            self.cx().set_interval_of(node, kind, 0);
        }
    }
}
