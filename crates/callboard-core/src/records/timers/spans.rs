//! Life spans. Nearly all count the world's own time, and those need no [`Entry`].

use super::{Alarm, Clock, Dial, Due, Entry, Nodes, Owner, Timers};
use crate::base::{Actor, Kind, Scale, Time};
use serde::{Deserialize, Serialize};
use std::num::NonZeroU64;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Span {
    /// When it is due on the plain dial; or its length, if it is [`WAITING`].
    pub time: u64,
    pub serial: NonZeroU64,
}

/// The serial of a span that starts at `begin_play`.
pub(super) const WAITING: NonZeroU64 = NonZeroU64::MAX;

impl Span {
    pub fn due(self, slot: u32) -> Option<Due> {
        (self.serial != WAITING).then(|| Due { at: self.time, serial: self.serial.get(), index: slot, life_span: true })
    }
}

impl Timers {
    #[inline]
    pub(super) fn span(&self, slot: u32) -> Option<Span> {
        *self.life_spans.get(slot as usize)?
    }

    #[inline]
    fn put_span(&mut self, node: Actor, span: Span) {
        self.life_spans.grow_to(node.slot as usize + 1, || None);
        self.life_spans[node.slot as usize] = Some(span);
    }

    /// Ends a life span that has no entry. It returns the length of one that has yet to start.
    #[inline]
    pub fn take_span(&mut self, node: Actor) -> Option<Time> {
        let span = self.span(node.slot)?;
        self.life_spans[node.slot as usize] = None;
        (span.serial == WAITING).then_some(Time(span.time))
    }

    /// Keeps a life span for a node that has not begun play.
    #[inline]
    pub fn hold_span(&mut self, node: Actor, span: Time) {
        self.put_span(node, Span { time: span.0, serial: WAITING });
    }

    /// Starts the life span of a node that has the world's time.
    #[inline]
    pub fn start_span(&mut self, node: Actor, span: Time, clock: &Clock) {
        let serial = NonZeroU64::MIN.saturating_add(self.last_serial);
        self.last_serial = serial.get();
        let span = Span { time: clock.now(Dial::PLAIN).saturating_add(span.0.max(1)), serial };
        self.put_span(node, span);
        span.due(node.slot).into_iter().for_each(|due| self.push(Dial::PLAIN, due));
    }

    /// Gives a running life span an entry, by which it can follow a time of its node's own.
    pub fn enter_span(&mut self, node: Actor, nodes: &mut Nodes) {
        let Some(Due { at, serial, .. }) = self.span(node.slot).and_then(|span| span.due(node.slot)) else { return };
        self.take_span(node);
        let owner = Owner { node: Some(node), kind: Kind::NONE };
        let index =
            self.insert(Entry { serial, ..Entry::new(owner, Alarm::Expire, None, Dial::PLAIN, Scale::ONE) }, nodes);
        self.enqueue(index, at);
    }

    /// What is left of a life span that has no entry.
    pub fn span_left(&self, node: Actor, clock: &Clock) -> Option<Time> {
        let span = self.span(node.slot)?;
        Some(Time(if span.serial == WAITING { span.time } else { span.time.saturating_sub(clock.now(Dial::PLAIN)) }))
    }
}
