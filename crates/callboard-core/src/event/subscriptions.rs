//! Who listens to whom.

use crate::actor::Owner;
use crate::base::{Actor, SharedMap, TypeIndex};
use serde::{Serialize, Serializer};

pub(crate) type Listener = Owner;

const LAST_KIND: TypeIndex = TypeIndex(u16::MAX);

/// A clone shares the maps.
#[derive(Clone, Default)]
pub(crate) struct Subscriptions {
    last_serial: u64,
    /// By source, event, and the order of subscribing.
    by_source: SharedMap<(Actor, TypeIndex, u64), Listener>,
    by_listener: SharedMap<(Listener, Actor, TypeIndex), u64>,
}

/// For the checksum. The order of subscribing counts, but not the serials that keep it.
impl Serialize for Subscriptions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.by_source.iter().map(|(&(source, event, _), listener)| (source, event, listener)))
    }
}

impl Subscriptions {
    pub fn is_empty(&self) -> bool {
        self.by_source.is_empty()
    }

    pub fn has(&self, listener: Listener, source: Actor, event: TypeIndex) -> bool {
        self.by_listener.get(&(listener, source, event)).is_some()
    }

    pub fn add(&mut self, listener: Listener, source: Actor, event: TypeIndex) {
        if !self.has(listener, source, event) {
            self.last_serial += 1;
            self.by_source.insert((source, event, self.last_serial), listener);
            self.by_listener.insert((listener, source, event), self.last_serial);
        }
    }

    pub fn remove(&mut self, listener: Listener, source: Actor, event: TypeIndex) -> bool {
        let Some(serial) = self.by_listener.remove(&(listener, source, event)) else { return false };
        self.by_source.remove(&(source, event, serial));
        true
    }

    /// In the order in which they subscribed.
    pub fn listeners(&self, source: Actor, event: TypeIndex) -> impl Iterator<Item = Listener> {
        self.by_source.range((source, event, 0)..=(source, event, u64::MAX)).map(|(_, listener)| *listener)
    }

    /// The events of one source that anyone listens for, each with its listeners in order.
    pub fn to(&self, source: Actor) -> impl Iterator<Item = (TypeIndex, Listener)> {
        let range = (source, TypeIndex::NONE, 0)..=(source, LAST_KIND, u64::MAX);
        self.by_source.range(range).map(|(&(_, event, _), &listener)| (event, listener))
    }

    /// Each subscription's listener and source.
    pub fn all(&self) -> impl Iterator<Item = (Listener, Actor)> {
        self.by_listener.iter().map(|(&(listener, source, _), _)| (listener, source))
    }

    /// Ends the subscriptions of one listener.
    pub fn forget_listener(&mut self, listener: Listener) {
        self.forget_listeners(listener, listener);
    }

    /// Ends the subscriptions of a node's controllers, and those to it.
    pub fn forget_node(&mut self, node: Actor) {
        let on_node = |kind| Listener { node: Some(node), kind };
        self.forget_listeners(on_node(TypeIndex::NONE), on_node(LAST_KIND));
        let first = |this: &Self| this.to(node).next();
        while let Some((event, listener)) = first(self) {
            self.remove(listener, node, event);
        }
    }

    fn forget_listeners(&mut self, first: Listener, last: Listener) {
        let range = (first, Actor::FIRST, TypeIndex::NONE)..=(last, Actor::NOBODY, LAST_KIND);
        let next = |this: &Self| this.by_listener.range(range.clone()).next().map(|(&key, _)| key);
        while let Some((listener, source, event)) = next(self) {
            self.remove(listener, source, event);
        }
    }
}
