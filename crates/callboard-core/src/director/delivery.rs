//! Delivering events.

use super::{Cell, Director};
use crate::base::{Actor, AnyData, Boxed, Data, Error, Kind, Limits, Stage, catch};
use crate::controller::Handler;
use crate::machine::Cause;
use crate::records::{Alarm, Body, Ended, Letter, Mode, Owner, Site, Timer};
use crate::store::Gates;

/// An event that is being delivered.
#[derive(Clone, Copy)]
pub(super) struct Event<'a> {
    pub kind: Kind,
    pub value: &'a dyn AnyData,
    /// Whether handlers of any event get it.
    to_any: bool,
}

impl Director<'_> {
    /// Delivers the letters that are queued now, in order. Their answers wait for the next round.
    pub(super) fn deliver_letters(&mut self) {
        let mut left = self.records.pending.letters.len();
        while left > 0 {
            if self.records.pending.overflowed.is_some() {
                return;
            }
            // No letter overtakes one whose actor is about to start.
            if self.records.pending.letters.front().and_then(|letter| letter.to).is_some_and(|to| self.starts_next(to))
            {
                return;
            }
            let Some(letter) = self.records.pending.letters.pop_front() else { return };
            left -= 1;
            self.dropping(letter.to, |this| this.deliver(letter, &mut left));
        }
    }

    /// Whether a node begins play in the next round.
    #[inline]
    fn starts_next(&self, node: Actor) -> bool {
        let state = &self.records.state;
        !self.records.pending.starts.is_empty()
            && self.look().stage(node) == Stage::Starting
            && state.mode == Mode::Playing
            && !state.nodes.lineage(node).any(|above| state.nodes.extra(above).deferred)
    }

    pub(super) fn event<'e>(&self, value: &'e Boxed) -> Event<'e> {
        Event { kind: self.catalog.types.index.find(value.id()).kind, value: &**value, to_any: true }
    }

    /// A change of state may take up to `more` others from the queue along, and counts them off.
    pub(super) fn deliver(&mut self, letter: Letter, more: &mut usize) {
        match letter.to.map(|to| (to, self.look().stage(to))) {
            None | Some((_, Stage::Playing)) => {}
            Some((to, Stage::Starting)) => return self.hold(to, letter),
            Some(_) => return,
        }
        match (letter.to, letter.body) {
            (to, Body::Event(event) | Body::Paired(event)) => self.send_now(to, &event),
            (to, Body::Heard { by, from, event }) => {
                let (listener, event) = (Owner { node: to, kind: by }, self.event(&event));
                // An event outlives its sender, but not an unsubscription.
                let stands = |from| {
                    self.look().extra(from).is_none()
                        || self.records.state.subscriptions.has(listener, from, event.kind)
                };
                let ended = event.value.get::<Ended>();
                if from.is_none_or(stands)
                    && ended.is_none_or(|ended| self.records.pending.last_words.take(listener, ended.actor))
                {
                    self.tell(listener, event);
                }
            }
            (to, Body::Timer(timer)) => match (to, self.finish_timer(timer)) {
                (Some(node), Some((owner, _))) if self.records.state.nodes.odd(node, owner.kind).leaving => {}
                (_, Some((Owner { node: None, kind }, Alarm::Send(event)))) if kind != Kind::NONE => {
                    self.tell(Owner { node: None, kind }, self.event(&event));
                }
                (to, Some((_, Alarm::Send(event)))) => self.send_now(to, &event),
                (_, Some((owner, Alarm::Delay(delay, Some(held))))) => self.end_wait(owner, delay, &held),
                (Some(node), Some((owner, Alarm::TimeOut { into, nth }))) => {
                    self.offer((node, owner.kind), None, |exit| (exit.into, exit.nth) == (into, nth));
                }
                _ => {}
            },
            (Some(node), Body::Change { state, again, .. }) => self.request_change(node, state, again, more),
            (Some(node), Body::Check(machine)) => {
                self.offer((node, machine), None, |exit| exit.cause == Cause::Condition)
            }
            (None, Body::Change { .. } | Body::Check(_)) => {}
        }
    }

    /// Keeps a letter until its actor has begun play.
    fn hold(&mut self, to: Actor, letter: Letter) {
        let waiting = self.records.state.waiting.entry(to).or_default();
        match Limits::check(
            waiting.len() + 1,
            self.catalog.limits.events,
            "events that wait for one actor to begin play",
        ) {
            Ok(()) => waiting.push(letter),
            Err(_) if letter.is_paired() => waiting.push(letter),
            Err(limit) => {
                self.set_site(Kind::NONE, "settle");
                self.records.raise(self.catalog, Some(to), Error::from(limit), false);
            }
        }
    }

    /// What a timer that was due does, unless it has been cancelled since. One that does not repeat ends here.
    pub(super) fn finish_timer(&mut self, timer: Timer) -> Option<(Owner, Alarm)> {
        let state = &mut self.records.state;
        match state.timers.get(timer)? {
            entry if entry.period.is_some() => {
                let (owner, alarm) = (entry.owner, &entry.alarm);
                // A game's `Clone` may panic, which must not escape a step.
                let cloned = catch(|| alarm.clone());
                self.set_site(owner.kind, "clone");
                self.report(owner.node, Kind::NONE, cloned.map(|alarm| Ok((owner, alarm))))
            }
            _ => state.timers.remove(timer, &mut state.nodes).map(|entry| (entry.owner, entry.alarm)),
        }
    }

    fn send_now(&mut self, to: Option<Actor>, event: &Boxed) {
        match to {
            Some(node) => {
                self.tell_node(node, self.event(event), None);
                self.tell_member_triggers(node, self.event(event));
            }
            None => self.broadcast_now(event, Gates::OPEN),
        }
    }

    /// Tells every playing actor that handles the event and has none of `skip`, and then the systems.
    pub(super) fn broadcast_now(&mut self, event: &Boxed, skip: Gates) {
        let event = self.event(event);
        let (event, audience) =
            (Event { to_any: !self.catalog[event.kind].optional, ..event }, &self.cast.audiences[event.kind.index()]);
        self.store.flush();
        let mut actors = self.records.list();
        let (store, nodes) = (self.store.reader(), &self.records.state.nodes);
        for table in audience.controllers.iter().flat_map(|&kind| store.tables_with(kind)) {
            actors.extend(store.nodes_in(table).map(|node| nodes.actor_of(node)));
        }
        actors.sort_unstable();
        actors.dedup();
        for &actor in &actors {
            if self.look().may_run(actor, Kind::NONE, Gates::OFF | skip) {
                self.tell_node(actor, event, None);
            }
        }
        self.records.recycle(actors);
        self.tell_systems(event, skip);
    }

    /// Broadcasts one of the world's own events at once, if anything handles it.
    #[inline]
    pub(super) fn tell_world<E: Data>(&mut self, event: E) {
        if self.catalog[self.catalog.types.find::<E>()].heard {
            self.broadcast_now(&Boxed::new(event), Gates::OPEN);
        }
    }

    /// Tells a node's subscribers of its spawn or its end at once, while its data can be read.
    #[inline]
    pub(super) fn tell_subscribers(&mut self, source: Actor, event: impl FnOnce() -> Boxed) {
        if !self.records.state.nodes.extra(source).subscribed {
            return;
        }
        let event = event();
        let kind = self.event(&event).kind;
        for listener in self.records.state.subscriptions.listeners(source, kind).collect::<Vec<_>>() {
            let subscriptions = &mut self.records.state.subscriptions;
            // Neither happens twice. One who hears an end stays subscribed meanwhile, so that subscribing again in the
            // handler does not make it hear twice.
            if subscriptions.has(listener, source, kind) {
                let body = Body::Heard { by: listener.kind, from: None, event: event.clone() };
                self.deliver(Letter { to: listener.node, body }, &mut 0);
                self.records.state.subscriptions.remove(listener, source, kind);
            }
        }
    }

    fn tell(&mut self, listener: Owner, event: Event) {
        let only = (listener.kind != Kind::NONE).then_some(listener.kind);
        match listener.node {
            Some(node) if !self.records.state.systems.contains_key(&listener.kind) => self.tell_node(node, event, only),
            _ => self.tell_system(listener, event),
        }
    }

    /// Tells a node and its parts, or `only` one controller of it: controllers in order, then states, then declared
    /// transitions.
    fn tell_node(&mut self, root: Actor, event: Event, only: Option<Kind>) {
        let (catalog, cast) = (self.catalog, self.cast);
        let cells = self.cells(root, |node, kind| {
            let handles = catalog[kind].hears.contains(&event.kind) || event.to_any && catalog[kind].hears_any;
            handles && only.is_none_or(|only| (node, kind) == (root, only))
        });
        for &cell in &cells {
            let member = cast.member(cell.1);
            let typed = member.handlers.iter().filter(|(kind, _)| *kind == event.kind).map(|(_, handler)| handler);
            typed
                .chain(member.any_handler.iter().filter(|_| event.to_any))
                .for_each(|handler| self.handle(cell, event, handler));
        }
        let machines = || cells.iter().filter(|cell| catalog[cell.1].machine);
        machines().for_each(|&cell| self.tell_state(cell, event));
        machines().for_each(|&cell| self.offer(cell, Some(event), |exit| exit.cause == Cause::Event(event.kind)));
        self.recycle(cells);
    }

    fn handle(&mut self, (node, kind): Cell, event: Event, handler: &Handler) {
        if self.look().may_run(node, kind, Gates::FOR_EVENTS) {
            self.records.local.reports.site = Site { kind, hook: "on", event: event.kind };
            self.records.local.reports.time_type(kind);
            self.records.trace(self.catalog, Some(node), || None);
            self.lend((node, kind), |value, cx| handler(value.into_dyn(), event.value, cx));
        }
    }
}
