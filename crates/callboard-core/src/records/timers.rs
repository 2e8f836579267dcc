//! The one queue of timers, which also serves life spans and the time-outs of states.

mod load;
mod queue;
mod spans;

pub(crate) use queue::Due;

use super::{Clock, Delay, Dial, Held, Nodes};
use crate::base::{Actor, Boxed, Kind, Scale, Stamped, Time, reusing_clone};
use serde::{Deserialize, Serialize};
use std::iter;

/// A handle to a timer. Once the timer has ended, using it does nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Timer {
    /// Counts up from 1 in the order in which timers are set, which breaks ties.
    serial: u64,
    index: u32,
}

/// Who a timer or a subscription ends with: a controller on a node, a node, a system, or the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Owner {
    pub node: Option<Actor>,
    pub kind: Kind,
}

/// What a timer does when it is due.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) enum Alarm {
    Send(Boxed),
    /// Ends its node, which has or had a time of its own.
    #[default]
    Expire,
    /// Offers the `nth` transition that a state declares into itself.
    TimeOut {
        into: Kind,
        nth: u32,
    },
    /// Ends a throttle, or a debounce with the value that it holds.
    Delay(Delay, Option<Box<Held>>),
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Progress {
    /// Due when its dial reads this.
    Running(u64),
    /// Paused, or on an actor whose time stands still, with this much left.
    Held(u64),
    /// It was due for the only time, and waits to be delivered.
    #[default]
    Rung,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// 0 in a free entry.
    serial: u64,
    pub owner: Owner,
    pub alarm: Alarm,
    pub period: Option<Time>,
    dial: Dial,
    /// Its actor's time scale.
    rate: Scale,
    paused: bool,
    progress: Progress,
    /// Among its node's timers; 0 ends the list.
    previous: u32,
    next: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Timers {
    /// Entry 0 is never used.
    entries: Stamped<Entry, 2>,
    free: Stamped<u32, 256>,
    /// By slot, as far as any has had one.
    life_spans: Stamped<Option<spans::Span>, 8>,
    last_serial: u64,
    /// The head of the list of timers that belong to no node.
    first_unowned: u32,
    /// By dial. It follows from the entries and the life spans, and also holds stale items, which are skipped.
    #[serde(skip)]
    queues: [queue::Queue; 4],
}

reusing_clone!(Timers { entries, free, life_spans, last_serial, first_unowned, queues });

impl Default for Timers {
    fn default() -> Self {
        Self {
            entries: vec![Entry::default()].into(),
            free: Stamped::default(),
            life_spans: Stamped::default(),
            last_serial: 0,
            first_unowned: 0,
            queues: Default::default(),
        }
    }
}

impl Entry {
    pub fn new(owner: Owner, alarm: Alarm, period: Option<Time>, dial: Dial, rate: Scale) -> Self {
        Self { owner, alarm, period, dial, rate, ..Self::default() }
    }

    pub fn left(&self, clock: &Clock) -> Time {
        Time(match self.progress {
            Progress::Running(due) => self.rate.of(due.saturating_sub(clock.now(self.dial))),
            Progress::Held(left) => left,
            Progress::Rung => 0,
        })
    }
}

impl Timers {
    pub fn len(&self) -> usize {
        self.entries.len() - 1 - self.free.len()
    }

    #[inline]
    pub fn get(&self, timer: Timer) -> Option<&Entry> {
        self.entries.get(timer.index as usize).filter(|entry| entry.serial == timer.serial && timer.serial != 0)
    }

    pub fn all(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.serial != 0)
    }

    /// The timers of a node, or those of none, latest first.
    pub fn of(&self, node: Option<Actor>, nodes: &Nodes) -> impl Iterator<Item = (Timer, &Entry)> + use<'_> {
        let first = node.map_or(self.first_unowned, |node| nodes.extra(node).first_timer);
        let indices = iter::successors(Some(first), |&index| Some(self.entries[index as usize].next));
        indices.take_while(|&index| index != 0).map(|index| (self.handle(index), &self.entries[index as usize]))
    }

    fn handle(&self, index: u32) -> Timer {
        Timer { serial: self.entries[index as usize].serial, index }
    }

    fn head<'a>(&'a mut self, node: Option<Actor>, nodes: &'a mut Nodes) -> &'a mut u32 {
        node.map_or(&mut self.first_unowned, |node| &mut nodes.extra_mut(node).first_timer)
    }

    pub fn start(&mut self, entry: Entry, wait: Time, clock: &Clock, nodes: &mut Nodes) -> Timer {
        self.last_serial += 1;
        let index = self.insert(Entry { serial: self.last_serial, ..entry }, nodes);
        self.schedule(index, wait, clock);
        self.handle(index)
    }

    fn insert(&mut self, entry: Entry, nodes: &mut Nodes) -> u32 {
        let index = self.free.pop().unwrap_or_else(|| {
            self.entries.push(Entry::default());
            self.entries.len() as u32 - 1
        });
        let next = std::mem::replace(self.head(entry.owner.node, nodes), index);
        if next != 0 {
            self.entries[next as usize].previous = index;
        }
        self.entries[index as usize] = Entry { next, ..entry };
        index
    }

    fn schedule(&mut self, index: u32, left: Time, clock: &Clock) {
        let entry = &mut self.entries[index as usize];
        if entry.paused || entry.rate == Scale::STOPPED {
            entry.progress = Progress::Held(left.0);
        } else {
            // Even a wait of nothing ends only once its dial has moved.
            let due = clock.now(entry.dial).saturating_add(entry.rate.needed_for(left.0).max(1));
            self.enqueue(index, due);
        }
    }

    fn enqueue(&mut self, index: u32, at: u64) {
        let entry = &mut self.entries[index as usize];
        entry.progress = Progress::Running(at);
        let (dial, serial) = (entry.dial, entry.serial);
        self.push(dial, Due { at, serial, index, life_span: false });
    }

    #[inline]
    fn push(&mut self, dial: Dial, item: Due) {
        let queue = &mut self.queues[dial.index()];
        queue.push(item);
        if queue.len() > 2 * (self.entries.len() + self.life_spans.len()) + 64 {
            self.rebuild_queues();
        }
    }

    #[cold]
    pub fn rebuild_queues(&mut self) {
        self.queues.iter_mut().for_each(queue::Queue::clear);
        for (entry, index) in self.entries.iter().zip(0..) {
            if let Progress::Running(at) = entry.progress {
                self.queues[entry.dial.index()].push(Due { at, serial: entry.serial, index, life_span: false });
            }
        }
        let running = self.life_spans.iter().zip(0..).filter_map(|(span, slot)| span.as_ref()?.due(slot));
        running.for_each(|item| self.queues[Dial::PLAIN.index()].push(item));
    }

    pub fn remove(&mut self, timer: Timer, nodes: &mut Nodes) -> Option<Entry> {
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
    pub fn remove_where(&mut self, node: Option<Actor>, nodes: &mut Nodes, doomed: impl Fn(&Entry) -> bool) {
        let mut index = node.map_or(self.first_unowned, |node| nodes.extra(node).first_timer);
        while index != 0 {
            let (timer, entry) = (self.handle(index), &self.entries[index as usize]);
            index = entry.next;
            if doomed(entry) {
                self.remove(timer, nodes);
            }
        }
    }

    /// Changes how a timer counts, keeping what it has left.
    fn retime(&mut self, index: u32, clock: &Clock, change: impl FnOnce(&mut Entry)) {
        let entry = &mut self.entries[index as usize];
        let (left, before) = (entry.left(clock), (entry.dial, entry.rate, entry.paused));
        change(entry);
        if entry.progress != Progress::Rung && before != (entry.dial, entry.rate, entry.paused) {
            self.schedule(index, left, clock);
        }
    }

    pub fn set_paused(&mut self, timer: Timer, paused: bool, clock: &Clock) -> bool {
        let found = self.get(timer).is_some();
        if found {
            self.retime(timer.index, clock, |entry| entry.paused = paused);
        }
        found
    }

    /// Follows a change of a node's time. `while_paused` says whether the timers of a controller count in a pause.
    pub fn follow(&mut self, first: u32, rate: Scale, while_paused: impl Fn(Kind) -> bool, clock: &Clock) {
        let mut index = first;
        while index != 0 {
            self.retime(index, clock, |entry| {
                entry.dial.while_paused = while_paused(entry.owner.kind);
                entry.rate = if entry.dial.unscaled { Scale::ONE } else { rate };
            });
            index = self.entries[index as usize].next;
        }
    }

    /// Lists what is due, the most overdue first and then in the order set. A timer that repeats is listed once for
    /// each period that has passed. Past `most`, the rest wait for the next call. `found` is an empty buffer.
    pub fn ring(&mut self, clock: &Clock, most: usize, found: &mut Vec<Due>, due: &mut Vec<Due>) {
        for dial in Dial::ALL {
            let now = clock.now(dial);
            self.queues[dial.index()].take_due(now, found);
            found.sort_unstable();
            for mut item in found.drain(..) {
                if !self.is_current(item, dial) {
                    continue;
                }
                loop {
                    if item.at > now || due.len() >= most {
                        if item.life_span {
                            self.push(dial, item)
                        } else {
                            self.enqueue(item.index, item.at)
                        }
                        break;
                    }
                    // Counted back from the end of time, so that dials can be compared.
                    due.push(Due { at: u64::MAX - (now - item.at), ..item });
                    let Some(period) = self.pass_period(item) else { break };
                    item.at = item.at.saturating_add(period);
                }
            }
        }
        due.sort_unstable();
    }

    #[inline]
    fn is_current(&self, item: Due, dial: Dial) -> bool {
        match item.timer() {
            Some(timer) => {
                self.get(timer).is_some_and(|it| it.dial == dial && it.progress == Progress::Running(item.at))
            }
            None => self.span(item.index).is_some_and(|span| span.serial.get() == item.serial),
        }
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
            entry.progress = Progress::Rung;
        }
        entry.period.map(|period| entry.rate.needed_for(period.0).max(1))
    }
}

impl Due {
    /// `None` for a life span that has no entry.
    #[inline]
    pub fn timer(self) -> Option<Timer> {
        (!self.life_span).then_some(Timer { serial: self.serial, index: self.index })
    }
}
