//! Life spans. Most short-lived actors have one, so they are kept by slot, apart from the larger timers.

use super::clock::Clock;
use super::countdown::{Countdown, Rate, Span};
use super::timers::Timers;
use crate::actor::Inherited;
use crate::base::{Actor, Time};

impl Timers {
    #[inline]
    pub fn span(&self, node: Actor) -> Option<Span> {
        *self.life_spans.get(node.slot as usize)?
    }

    #[inline]
    pub fn put_span(&mut self, node: Actor, span: Span) {
        self.life_spans.grow_to(node.slot as usize + 1, || None);
        self.life_spans[node.slot as usize] = Some(span);
        if let Some((clock_kind, due)) = span.due(node.slot) {
            self.push(clock_kind, due);
        }
    }

    #[inline]
    pub fn remove_span(&mut self, node: Actor) {
        if self.span(node).is_some() {
            self.life_spans[node.slot as usize] = None;
        }
    }

    /// Keeps a life span for a node that has not begun play.
    #[inline]
    pub fn hold_span(&mut self, node: Actor, length: Time) {
        self.put_span(node, Span { serial: 0, countdown: Countdown::Held(length) });
    }

    /// Starts a life span, in place of any other, for a playing node that has this time.
    #[inline]
    pub fn start_span(&mut self, node: Actor, length: Time, time: Inherited, clock: &Clock) {
        let rate = Rate::new(time, false, false);
        self.last_serial += 1;
        let countdown = Countdown::start(length, rate.running_on(), rate.scale, clock);
        self.put_span(node, Span { serial: self.last_serial, countdown });
    }

    /// Has a running life span follow a change of its node's time, keeping what it has left.
    pub fn retime_span(&mut self, node: Actor, [before, now]: [Inherited; 2], clock: &Clock) {
        let [before, now] = [before, now].map(|time| Rate::new(time, false, false));
        if let Some(span) = self.span(node).filter(|span| span.serial != 0 && before != now) {
            let left = span.countdown.left(before.scale, clock);
            self.put_span(node, Span { countdown: Countdown::start(left, now.running_on(), now.scale, clock), ..span });
        }
    }
}
