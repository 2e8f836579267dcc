//! Events, subscriptions and effects.

use super::builtin::Ended;
use super::queue::{EventBody, QueuedEvent};
use crate::actor::Owner;
use crate::base::{Actor, Boxed, BoxedEffect, Data, Error, Limits, Message, Refusal, Role, Stage, TypeIndex};
use crate::cx::{Cx, WorldCx};
use crate::report::Effect;
use crate::state::DROPPING;
use std::any::TypeId;

/// Whether a controller that handles any event has a use for the one of this name.
pub(crate) type HasUse = fn(&WorldCx, &str) -> bool;

impl WorldCx<'_> {
    /// Sends an event to an actor and its parts, or to one part and those below it.
    ///
    /// It arrives at the next settle point, or after `begin_play` if that is later. If the actor has ended by then,
    /// nothing happens. An unregistered event is a fault.
    #[inline]
    pub fn send<E: Data>(&mut self, to: Actor, event: E) {
        self.reborrow().post(Some(to), Message::new(event).0, EventBody::Event);
    }

    /// Sends an event to the world: every playing controller that handles its type hears it, and then the systems.
    #[inline]
    pub fn broadcast<E: Data>(&mut self, event: E) {
        self.reborrow().post(None, Message::new(event).0, EventBody::Event);
    }

    /// Like [`send`](Self::send), for one of a pair of events, such as entering and leaving. No limit drops it, so the
    /// caller must bound how many it sends, and must not send one from a handler of another.
    #[doc(hidden)]
    pub fn send_paired<E: Data>(&mut self, to: Actor, event: E) {
        self.post(Some(to), Message::new(event).0, EventBody::Paired);
    }

    /// Refuses a verb that may queue paired events, while a runaway cascade is dropped. Those are delivered even then,
    /// so handlers that used the verb could keep the cascade going.
    pub(crate) fn check_pairs_open(&self) -> Result<(), Refusal> {
        if self.records.pending.closed == Some(DROPPING) { Err(Refusal::Closed(DROPPING)) } else { Ok(()) }
    }

    fn post(&mut self, to: Option<Actor>, event: Boxed, body: fn(Boxed) -> EventBody) {
        if self.check_event(&event).map_err(|refusal| self.report(refusal)).is_ok() {
            self.queue(QueuedEvent { to, body: body(event) });
        }
    }

    /// The kind of an event that is about to be sent. The first that nothing in the app handles is reported.
    pub(crate) fn check_event(&mut self, event: &Boxed) -> Result<TypeIndex, Refusal> {
        let kind = self.catalog.types.of_value_in(&**event, Role::Event)?;
        let traits = &self.catalog[kind];
        if !traits.heard && !traits.optional && self.records.local.reports.unheard.insert(kind) && !self.has_use(kind) {
            let name = self.catalog.name(kind);
            self.report(Error::msg(format_args!(
                "nothing in the app handles `{name}`; is a `.on(..)` missing from a `describe`?"
            )));
        }
        Ok(kind)
    }

    #[cold]
    fn has_use(&self, event: TypeIndex) -> bool {
        let askers = self.catalog.traits.iter().filter_map(|traits| traits.has_use.as_ref()?.downcast_ref());
        askers.copied().any(|has_use: HasUse| has_use(self, self.catalog.name(event)))
    }

    #[inline]
    pub(crate) fn queue(&mut self, queued: QueuedEvent) {
        self.records.queue(self.catalog, queued);
    }

    /// Has the current controller or system hear the `E`s that `source` emits, until either ends. A state's
    /// subscriptions end when it is left. Subscribing twice is the same as once.
    ///
    /// [`Ended`] is heard exactly once, even if `source` has ended already.
    pub fn subscribe<E: Data>(&mut self, source: Actor) -> Result<(), Refusal> {
        let (event, listener) = (self.catalog.types.of::<E>(Role::Event)?, self.owner());
        if listener.node.is_none() && listener.kind == TypeIndex::NONE {
            return Err(Refusal::Invalid("the host cannot hear events; subscribe inside `as_actor`".into()));
        }
        let traits = &self.catalog[listener.kind];
        if listener.kind != TypeIndex::NONE && !traits.hears_any && !traits.hears.contains(&event) {
            let (listener, event) = (self.catalog.name(listener.kind), self.catalog.name(event));
            return Err(Refusal::Invalid(format!(
                "`{listener}` subscribes to `{event}`, but its `describe` has no handler for it"
            )));
        }
        if listener.node.is_some_and(|node| !self.read().is_alive(node)) {
            return Ok(());
        }
        self.records.state.note_owner(listener, self.catalog);
        match self.read().stage(source) {
            Stage::PendingKill | Stage::Gone if TypeId::of::<E>() == TypeId::of::<Ended>() => {
                self.queue_ended_notice(listener, Ended { actor: source, reason: self.read().end_reason(source) });
            }
            Stage::PendingKill | Stage::Gone => {}
            _ => {
                let state = &mut self.records.state;
                for node in listener.node.into_iter().chain([source]) {
                    state.nodes.details_mut(node).subscribed = true;
                }
                state.subscriptions.add(listener, source, event);
            }
        }
        Ok(())
    }

    /// Tells a listener of an end that has been told to the others.
    pub(crate) fn queue_ended_notice(&mut self, listener: Owner, ended: Ended) {
        // A dropped cascade still delivers these, so a listener that subscribed again each time would keep it going.
        let repeats = self.check_pairs_open().is_err() && self.records.pending.ended_notices.has(listener, ended.actor);
        if !repeats && self.records.pending.ended_notices.ask(listener, ended.actor) {
            let body = EventBody::Heard { by: listener.kind, from: None, event: Boxed::new(ended) };
            self.queue(QueuedEvent { to: listener.node, body });
        }
    }

    /// Ends a subscription, so that even what is on its way is not heard. Says whether there was one.
    pub fn unsubscribe<E: Data>(&mut self, source: Actor) -> bool {
        let listener = self.owner();
        self.records.state.subscriptions.remove(listener, source, self.catalog.types.find::<E>())
            || TypeId::of::<E>() == TypeId::of::<Ended>() && self.records.pending.ended_notices.cancel(listener, source)
    }

    /// Asks the host to do something, such as play a sound. An unregistered effect is a fault.
    #[inline]
    pub fn effect<E: Data>(&mut self, effect: E) {
        let mut cx = self.reborrow();
        if let Err(refusal) = cx.push_effect(BoxedEffect::of(effect)) {
            cx.report(refusal);
        }
    }

    fn push_effect(&mut self, value: BoxedEffect) -> Result<(), Refusal> {
        let kind = self.catalog.types.of_value_in(&*value, Role::Effect)?;
        let (tick, effects) = (self.records.state.clock.tick, &mut self.records.local.reports.effects);
        Limits::check(effects.len() + 1, self.catalog.limits.events, "effects that the host has not taken")?;
        effects.push(Effect {
            tick,
            name: self.catalog.name(kind),
            confirmed_only: self.catalog[kind].confirmed_only,
            value,
        });
        Ok(())
    }

    fn emit_from(&mut self, source: Actor, event: Boxed) {
        let Ok(kind) = self.check_event(&event).map_err(|refusal| self.report(refusal)) else { return };
        if !self.records.state.nodes.details(source).subscribed {
            return;
        }
        // A second handle on the same maps, so that the queue can be written to during the walk.
        let subscriptions = self.records.state.subscriptions.clone();
        for listener in subscriptions.listeners(source, kind) {
            let body = EventBody::Heard { by: listener.kind, from: Some(source), event: event.clone() };
            self.queue(QueuedEvent { to: listener.node, body });
        }
    }
}

impl Cx<'_> {
    /// Sends an event to those who have subscribed to this hook's actor, and on a part to those of the part too.
    #[inline]
    pub fn emit<E: Data>(&mut self, event: E) {
        let (me, actor, event) = (self.me(), self.actor(), Message::new(event).0);
        if me != actor {
            self.emit_from(me, event.clone());
        }
        self.emit_from(actor, event);
    }
}
