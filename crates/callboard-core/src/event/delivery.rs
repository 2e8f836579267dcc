//! Delivering events.

use super::builtin::Ended;
use super::queue::{EventBody, QueuedEvent};
use crate::actor::{Actors, ControllerId, Owner};
use crate::base::{Actor, AnyData, Boxed, Data, Limits, Stage, TypeIndex, catch};
use crate::controller::Handler;
use crate::dispatcher::Dispatcher;
use crate::machine::Cause;
use crate::report::Site;
use crate::state::Mode;
use crate::store::Gates;
use crate::timer::{Timer, TimerAction};

/// An event that is being delivered.
#[derive(Clone, Copy)]
pub(crate) struct Event<'a> {
    pub kind: TypeIndex,
    pub value: &'a dyn AnyData,
    /// Whether handlers of any event get it.
    to_any: bool,
}

impl Dispatcher<'_> {
    /// Delivers the events that are queued now, in order. Their answers wait for the next round.
    pub fn deliver_events(&mut self) {
        let mut left = self.records.pending.events.len();
        while left > 0 {
            if self.records.pending.overflowed.is_some() {
                return;
            }
            // No event overtakes one whose actor is about to start.
            if self.records.pending.events.front().and_then(|queued| queued.to).is_some_and(|to| self.starts_next(to)) {
                return;
            }
            let Some(queued) = self.records.pending.events.pop_front() else { return };
            left -= 1;
            self.dropping(queued.to, |this| this.deliver(queued, &mut left));
        }
    }

    /// Whether a node begins play in the next round.
    #[inline]
    fn starts_next(&self, node: Actor) -> bool {
        let state = &self.records.state;
        !self.records.pending.starts.is_empty()
            && self.read().stage(node) == Stage::Starting
            && state.mode == Mode::Playing
            && !state.nodes.lineage(node).any(|above| state.nodes.details(above).deferred)
    }

    pub fn event<'e>(&self, value: &'e Boxed) -> Event<'e> {
        Event { kind: self.catalog.types.kind_of(value.id()), value: &**value, to_any: true }
    }

    /// A change of state may also carry out up to `more` further changes from the queue, which it subtracts.
    pub fn deliver(&mut self, queued: QueuedEvent, more: &mut usize) {
        match queued.to.map(|to| (to, self.read().stage(to))) {
            None | Some((_, Stage::Playing)) => {}
            Some((to, Stage::Starting)) => return self.hold(to, queued),
            Some(_) => return,
        }
        match (queued.to, queued.body) {
            (to, EventBody::Event(event) | EventBody::Paired(event)) => self.send_now(to, &event),
            (to, EventBody::Heard { by, from, event }) => {
                let (listener, event) = (Owner { node: to, kind: by }, self.event(&event));
                // An event outlives its sender, but not an unsubscription.
                let stands = |from| {
                    self.read().details(from).is_none()
                        || self.records.state.subscriptions.has(listener, from, event.kind)
                };
                let ended = event.value.get::<Ended>();
                if from.is_none_or(stands)
                    && ended.is_none_or(|ended| self.records.pending.ended_notices.take(listener, ended.actor))
                {
                    self.tell(listener, event);
                }
            }
            (to, EventBody::Timer(timer)) => match (to, self.finish_timer(timer)) {
                (Some(node), Some((owner, _))) if self.records.state.nodes.flags(node, owner.kind).removed => {}
                (_, Some((Owner { node: None, kind }, TimerAction::Send(event)))) if kind != TypeIndex::NONE => {
                    self.tell(Owner { node: None, kind }, self.event(&event));
                }
                (to, Some((_, TimerAction::Send(event)))) => self.send_now(to, &event),
                (_, Some((owner, TimerAction::Delay(delay, Some(held))))) => self.end_wait(owner, delay, &held),
                (Some(node), Some((owner, TimerAction::TimeOut { into, nth }))) => {
                    self.offer((node, owner.kind), None, |exit| (exit.into, exit.nth) == (into, nth));
                }
                _ => {}
            },
            (Some(node), EventBody::Change { state, again, .. }) => self.request_change(node, state, again, more),
            (Some(node), EventBody::Check(machine)) => {
                self.offer((node, machine), None, |exit| exit.cause == Cause::Condition)
            }
            (None, EventBody::Change { .. } | EventBody::Check(_)) => {}
        }
    }

    /// Keeps an event until its actor has begun play.
    fn hold(&mut self, to: Actor, queued: QueuedEvent) {
        let waiting = self.records.state.waiting.entry(to).or_default();
        let what = "events that wait for one actor to begin play";
        match Limits::check(waiting.len() + 1, self.catalog.limits.events, what) {
            Ok(()) => waiting.push(queued),
            Err(_) if queued.is_paired() => waiting.push(queued),
            Err(limit) => self.fault("settle", Some(to), limit.into()),
        }
    }

    /// What a timer that was due does, unless it has been cancelled since. One that does not repeat ends here.
    pub fn finish_timer(&mut self, timer: Timer) -> Option<(Owner, TimerAction)> {
        let state = &mut self.records.state;
        match state.timers.get(timer)? {
            entry if entry.period.is_some() => {
                let (owner, action) = (entry.owner, &entry.action);
                // A game's `Clone` may panic, which must not escape a step.
                let cloned = catch(|| action.clone());
                self.set_site(owner.kind, "clone");
                self.report(owner.node, TypeIndex::NONE, cloned.map(|action| Ok((owner, action))))
            }
            _ => state.timers.remove(timer, &mut state.nodes).map(|entry| (entry.owner, entry.action)),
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
    pub fn broadcast_now(&mut self, event: &Boxed, skip: Gates) {
        let mut event = self.event(event);
        event.to_any = !self.catalog[event.kind].optional;
        let audience = &self.hook_table.audiences[event.kind.index()];
        self.store.flush();
        let (store, nodes) = (self.store.reader(), &self.records.state.nodes);
        let tables = audience.controllers.iter().flat_map(|&kind| store.tables_with(kind));
        let actors = Actors::of(tables.flat_map(|table| store.nodes_in(table)).map(|node| nodes.actor_of(node)));
        for actor in actors.distinct() {
            if self.read().may_run(actor, TypeIndex::NONE, Gates::NOT_PLAYING | skip) {
                self.tell_node(actor, event, None);
            }
        }

        self.tell_systems(event, skip);
    }

    /// Broadcasts one of the world's own events at once, if anything handles it.
    #[inline]
    pub fn tell_world<E: Data>(&mut self, event: E) {
        if self.catalog[self.catalog.types.find::<E>()].heard {
            self.broadcast_now(&Boxed::new(event), Gates::OPEN);
        }
    }

    /// Tells a node's subscribers of its spawn or its end at once, while its data can be read.
    #[inline(always)]
    pub fn tell_subscribers(&mut self, source: Actor, event: impl FnOnce() -> Boxed) {
        if self.records.state.nodes.own_details(source).is_some_and(|details| details.subscribed) {
            self.tell_each_subscriber(source, event());
        }
    }

    #[inline(never)]
    fn tell_each_subscriber(&mut self, source: Actor, event: Boxed) {
        let kind = self.event(&event).kind;
        for listener in self.records.state.subscriptions.listeners(source, kind).collect::<Vec<_>>() {
            let subscriptions = &mut self.records.state.subscriptions;
            // A node spawns and ends once, so the subscription is removed. That comes after the delivery, or a listener
            // that subscribed again in its handler would hear twice.
            if subscriptions.has(listener, source, kind) {
                let body = EventBody::Heard { by: listener.kind, from: None, event: event.clone() };
                self.deliver(QueuedEvent { to: listener.node, body }, &mut 0);
                self.records.state.subscriptions.remove(listener, source, kind);
            }
        }
    }

    fn tell(&mut self, listener: Owner, event: Event) {
        let only = (listener.kind != TypeIndex::NONE).then_some(listener.kind);
        match listener.node {
            Some(node) if !self.records.state.systems.contains_key(&listener.kind) => self.tell_node(node, event, only),
            _ => self.tell_system(listener, event),
        }
    }

    /// Tells a node and its parts, or `only` one controller of it: controllers in order, then states, then declared
    /// transitions.
    fn tell_node(&mut self, root: Actor, event: Event, only: Option<TypeIndex>) {
        let (catalog, hook_table) = (self.catalog, self.hook_table);
        let mut controllers = std::mem::take(&mut self.scratch.controllers);
        let handles = |kind| catalog[kind].hears.contains(&event.kind) || event.to_any && catalog[kind].hears_any;
        let is_told =
            |&(node, kind): &ControllerId| handles(kind) && only.is_none_or(|only| (node, kind) == (root, only));
        controllers.extend(self.read().controllers(root).filter(is_told));
        for &controller in &controllers {
            let code = hook_table.controller(controller.1);
            let typed = code.handlers.iter().filter(|(kind, _)| *kind == event.kind).map(|(_, handler)| handler);
            for handler in typed.chain(code.declared.any_handler.iter().filter(|_| event.to_any)) {
                self.handle(controller, event, handler);
            }
        }
        controllers.retain(|&(_, kind)| catalog[kind].machine);
        for &machine in &controllers {
            self.tell_state(machine, event);
        }
        for machine in controllers.drain(..) {
            self.offer(machine, Some(event), |exit| exit.cause == Cause::Event(event.kind));
        }
        self.scratch.controllers = controllers;
    }

    fn handle(&mut self, (node, kind): ControllerId, event: Event, handler: &Handler) {
        if self.read().may_run(node, kind, Gates::FOR_EVENTS) {
            self.records.local.reports.enter(Site { kind, hook: "on", event: event.kind });
            self.records.trace(self.catalog, Some(node), || None);
            self.lend((node, kind), |value, cx| handler(value.into_dyn(), event.value, cx));
        }
    }
}
