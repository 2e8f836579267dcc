//! The one queue of timers, which also serves life spans and the time-outs of states.

use super::clock::{Clock, ClockKind};
use super::countdown::{Countdown, Rate, Span};
use super::queue::{Due, Queue};
use crate::actor::{Nodes, Owner};
use crate::base::{Actor, Boxed, Stamped, Time, TypeIndex, versioned};
use crate::catalog::Catalog;
use crate::system::{Delay, Held};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Serialize, Serializer};
use std::iter;

/// A handle to a timer. Once the timer has ended, using it does nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Timer {
    /// Counts up from 1 in the order in which timers are set, which breaks ties.
    // A game stores these handles, so saves have the names.
    #[serde(rename = "serial")]
    pub(crate) serial: u64,
    #[serde(rename = "index")]
    pub(crate) index: u32,
}

impl Owner {
    /// The time that its timers count.
    pub fn rate(self, unscaled: bool, catalog: &Catalog, nodes: &Nodes) -> Rate {
        let time = self.node.map(|node| nodes.details(node).effective).unwrap_or_default();
        Rate::new(time, catalog[self.kind].while_paused, unscaled)
    }
}

/// What a timer does when it is due.
#[derive(Clone, Serialize)]
pub(crate) enum TimerAction {
    Send(Boxed),
    /// Offers the `nth` transition that a state declares into itself.
    TimeOut {
        into: TypeIndex,
        nth: u32,
    },
    /// Ends a throttle, or a debounce with the value that it holds.
    Delay(Delay, Option<Box<Held>>),
}

/// For a free entry. It offers no transition.
impl Default for TimerAction {
    fn default() -> Self {
        Self::TimeOut { into: TypeIndex::NONE, nth: 0 }
    }
}

#[derive(Clone, Default, Serialize)]
pub(crate) struct TimerEntry {
    /// 0 in a free entry.
    pub(super) serial: u64,
    pub owner: Owner,
    pub action: TimerAction,
    pub period: Option<Time>,
    pub rate: Rate,
    pub paused: bool,
    /// `None` once it was due for the only time, while it waits to be delivered.
    pub countdown: Option<Countdown>,
    /// Among its node's timers; 0 ends the list.
    pub(super) previous: u32,
    pub(super) next: u32,
}

#[derive(Serialize)]
pub(crate) struct Timers {
    /// TimerEntry 0 is never used.
    pub(super) entries: Stamped<TimerEntry>,
    pub(super) free: Stamped<u32>,
    /// By slot, as far as any has had one.
    #[serde(serialize_with = "with_slots")]
    pub(super) life_spans: Stamped<Option<Span>>,
    pub(super) last_serial: u64,
    /// The head of the list of timers that belong to no node.
    pub(super) first_unowned: u32,
    /// By clock. It follows from the entries and the life spans, and also holds stale items, which are skipped.
    #[serde(skip)]
    pub(super) queues: [Queue; 4],
}

versioned!(Timers {
    cloned: last_serial, first_unowned;
    versioned: entries, free, life_spans, queues;
});

/// For the checksum, which must not depend on slots that once had a life span.
fn with_slots<S: Serializer>(spans: &Stamped<Option<Span>>, serializer: S) -> Result<S::Ok, S::Error> {
    let mut list = serializer.serialize_seq(None)?;
    spans
        .iter()
        .zip(0_u32..)
        .filter(|(span, _)| span.is_some())
        .try_for_each(|entry| list.serialize_element(&entry))?;
    list.end()
}

impl Default for Timers {
    fn default() -> Self {
        Self {
            entries: vec![TimerEntry::default()].into(),
            free: Stamped::default(),
            life_spans: Stamped::default(),
            last_serial: 0,
            first_unowned: 0,
            queues: Default::default(),
        }
    }
}

impl TimerEntry {
    pub fn new(owner: Owner, action: TimerAction, period: Option<Time>, rate: Rate) -> Self {
        Self { owner, action, period, rate, ..Self::default() }
    }

    /// `None` while it stands still.
    pub fn running_on(&self) -> Option<ClockKind> {
        self.rate.running_on().filter(|_| !self.paused)
    }

    pub fn left(&self, clock: &Clock) -> Time {
        self.countdown.map_or(Time::ZERO, |countdown| countdown.left(self.rate.scale, clock))
    }

    /// Its item for the queue, if it runs.
    fn due(&self, index: u32) -> Option<(ClockKind, Due)> {
        let Some(Countdown::Running(clock_kind, at)) = self.countdown else { return None };
        Some((clock_kind, Due { at, serial: self.serial, index, life_span: false }))
    }
}

impl Timers {
    pub fn len(&self) -> usize {
        self.entries.len() - 1 - self.free.len()
    }

    #[inline]
    pub fn get(&self, timer: Timer) -> Option<&TimerEntry> {
        self.entries.get(timer.index as usize).filter(|entry| entry.serial == timer.serial && timer.serial != 0)
    }

    pub fn all(&self) -> impl Iterator<Item = &TimerEntry> {
        self.entries.iter().filter(|entry| entry.serial != 0)
    }

    /// The timers of a node, or those of none, latest first.
    pub fn of(&self, node: Option<Actor>, nodes: &Nodes) -> impl Iterator<Item = (Timer, &TimerEntry)> + use<'_> {
        let first = node.map_or(self.first_unowned, |node| nodes.details(node).first_timer);
        let indices = iter::successors(Some(first), |&index| Some(self.entries[index as usize].next));
        indices.take_while(|&index| index != 0).map(|index| (self.handle(index), &self.entries[index as usize]))
    }

    fn handle(&self, index: u32) -> Timer {
        Timer { serial: self.entries[index as usize].serial, index }
    }

    fn head<'a>(&'a mut self, node: Option<Actor>, nodes: &'a mut Nodes) -> &'a mut u32 {
        node.map_or(&mut self.first_unowned, |node| &mut nodes.details_mut(node).first_timer)
    }

    pub fn start(&mut self, entry: TimerEntry, wait: Time, clock: &Clock, nodes: &mut Nodes) -> Timer {
        let index = self.free.pop().unwrap_or_else(|| {
            self.entries.push(TimerEntry::default());
            self.entries.len() as u32 - 1
        });
        self.last_serial += 1;
        let countdown = Some(Countdown::start(wait, entry.running_on(), entry.rate.scale, clock));
        self.link(index, TimerEntry { serial: self.last_serial, countdown, ..entry }, nodes);
        self.handle(index)
    }

    /// Puts a timer in a free entry, at the head of its owner's list.
    pub(super) fn link(&mut self, index: u32, entry: TimerEntry, nodes: &mut Nodes) {
        let next = std::mem::replace(self.head(entry.owner.node, nodes), index);
        if next != 0 {
            self.entries[next as usize].previous = index;
        }
        self.entries[index as usize] = TimerEntry { next, ..entry };
        self.enqueue(index);
    }

    fn enqueue(&mut self, index: u32) {
        if let Some((clock_kind, due)) = self.entries[index as usize].due(index) {
            self.push(clock_kind, due);
        }
    }

    #[inline]
    pub(super) fn push(&mut self, clock_kind: ClockKind, item: Due) {
        let queue = &mut self.queues[clock_kind.index()];
        queue.push(item);
        if queue.len() > 2 * (self.entries.len() + self.life_spans.len()) + 64 {
            self.rebuild_queues();
        }
    }

    /// Rids the queues of their stale items.
    #[cold]
    fn rebuild_queues(&mut self) {
        self.queues.iter_mut().for_each(Queue::clear);
        let timers = self.entries.iter().zip(0..).filter_map(|(entry, index)| entry.due(index));
        let spans = self.life_spans.iter().zip(0..).filter_map(|(span, slot)| span.as_ref()?.due(slot));
        timers.chain(spans).for_each(|(clock_kind, due)| self.queues[clock_kind.index()].push(due));
    }

    pub fn remove(&mut self, timer: Timer, nodes: &mut Nodes) -> Option<TimerEntry> {
        self.get(timer)?;
        let entry = std::mem::take(&mut self.entries[timer.index as usize]);
        match entry.previous {
            0 => *self.head(entry.owner.node, nodes) = entry.next,
            previous => self.entries[previous as usize].next = entry.next,
        }
        if entry.next != 0 {
            self.entries[entry.next as usize].previous = entry.previous;
        }
        self.free.push(timer.index);
        Some(entry)
    }

    /// Removes those of a node's timers that `doomed` picks.
    #[inline]
    pub fn remove_where(&mut self, node: Option<Actor>, nodes: &mut Nodes, ending: impl Fn(&TimerEntry) -> bool) {
        let mut index = node.map_or(self.first_unowned, |node| nodes.details(node).first_timer);
        while index != 0 {
            let (timer, entry) = (self.handle(index), &self.entries[index as usize]);
            index = entry.next;
            if ending(entry) {
                self.remove(timer, nodes);
            }
        }
    }

    /// Changes how a timer counts, keeping what it has left.
    fn retime(&mut self, index: u32, clock: &Clock, change: impl FnOnce(&mut TimerEntry)) {
        let entry = &mut self.entries[index as usize];
        let (left, before) = (entry.left(clock), (entry.rate, entry.paused));
        change(entry);
        if entry.countdown.is_some() && before != (entry.rate, entry.paused) {
            entry.countdown = Some(Countdown::start(left, entry.running_on(), entry.rate.scale, clock));
            self.enqueue(index);
        }
    }

    pub fn set_paused(&mut self, timer: Timer, paused: bool, clock: &Clock) -> bool {
        let found = self.get(timer).is_some();
        if found {
            self.retime(timer.index, clock, |entry| entry.paused = paused);
        }
        found
    }

    /// Gives a repeating timer another period. It keeps the time that it has run since it was last due.
    pub fn set_period(&mut self, timer: Timer, period: Time, clock: &Clock) {
        let Some(before) = self.get(timer).and_then(|entry| entry.period) else { return };
        let entry = &mut self.entries[timer.index as usize];
        let left = entry.left(clock) + period - before;
        entry.period = Some(period);
        entry.countdown = Some(Countdown::start(left, entry.running_on(), entry.rate.scale, clock));
        self.enqueue(timer.index);
    }

    /// Has a node's timers follow a change of its time.
    pub fn follow(&mut self, node: Actor, catalog: &Catalog, nodes: &Nodes, clock: &Clock) {
        let mut index = nodes.details(node).first_timer;
        while index != 0 {
            self.retime(index, clock, |entry| {
                entry.rate = entry.owner.rate(entry.rate.clock_kind.unscaled, catalog, nodes)
            });
            index = self.entries[index as usize].next;
        }
    }

    /// Lists what is due, the most overdue first and then in the order set. A timer that repeats is listed once for
    /// each period that has passed. Past `most`, the rest wait for the next call. `found` is an empty buffer.
    pub fn take_due(&mut self, clock: &Clock, most: usize, found: &mut Vec<Due>, due: &mut Vec<Due>) {
        for clock_kind in ClockKind::ALL {
            let now = clock.now(clock_kind);
            self.queues[clock_kind.index()].take_due(now, found);
            found.sort_unstable();
            for mut item in found.drain(..) {
                if !self.is_current(item, clock_kind) {
                    continue;
                }
                loop {
                    if item.at > now || due.len() >= most {
                        if !item.life_span {
                            self.entries[item.index as usize].countdown = Some(Countdown::Running(clock_kind, item.at));
                        }
                        self.push(clock_kind, item);
                        break;
                    }
                    // Counted back from the end of time, so that clocks can be compared.
                    due.push(Due { at: u64::MAX - (now - item.at), ..item });
                    let Some(period) = self.pass_period(item) else { break };
                    item.at = item.at.saturating_add(period);
                }
            }
        }
        due.sort_unstable();
    }

    #[inline]
    fn is_current(&self, item: Due, clock_kind: ClockKind) -> bool {
        let current = match item.life_span {
            true => self.life_spans.get(item.index as usize).and_then(|span| span.as_ref()?.due(item.index)),
            false => self.entries[item.index as usize].due(item.index),
        };
        current == Some((clock_kind, item))
    }

    /// How long it is until something that has rung is due again. What does not repeat is spent.
    #[inline]
    fn pass_period(&mut self, item: Due) -> Option<u64> {
        if item.life_span {
            self.life_spans[item.index as usize] = None;
            return None;
        }
        let entry = &mut self.entries[item.index as usize];
        if entry.period.is_none() {
            entry.countdown = None;
        }
        entry.period.map(|period| entry.rate.scale.needed_for(period.0).max(1))
    }
}

impl Due {
    /// `None` for a life span.
    #[inline]
    pub fn timer(self) -> Option<Timer> {
        (!self.life_span).then_some(Timer { serial: self.serial, index: self.index })
    }
}
