//! Who listens to whom.

use crate::actor::Owner;
use crate::base::{Actor, TypeIndex};
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) type Listener = Owner;

const LAST_KIND: TypeIndex = TypeIndex(u16::MAX);

/// Shared with snapshots until it changes.
#[derive(Clone, Default)]
pub(crate) struct Subscriptions(Arc<Maps>);

#[derive(Clone, Default)]
struct Maps {
    last_serial: u64,
    /// By source, event, and the order of subscribing.
    by_source: BTreeMap<(Actor, TypeIndex, u64), Listener>,
    by_listener: BTreeMap<(Listener, Actor, TypeIndex), u64>,
}

/// For the checksum. The order of subscribing counts, but not the serials that keep it.
impl Serialize for Subscriptions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.by_source.iter().map(|(&(source, event, _), listener)| (source, event, listener)))
    }
}

impl Subscriptions {
    pub fn is_empty(&self) -> bool {
        self.0.by_source.is_empty()
    }

    pub fn has(&self, listener: Listener, source: Actor, event: TypeIndex) -> bool {
        self.0.by_listener.contains_key(&(listener, source, event))
    }

    pub fn add(&mut self, listener: Listener, source: Actor, event: TypeIndex) {
        if !self.has(listener, source, event) {
            let maps = Arc::make_mut(&mut self.0);
            maps.last_serial += 1;
            maps.by_source.insert((source, event, maps.last_serial), listener);
            maps.by_listener.insert((listener, source, event), maps.last_serial);
        }
    }

    pub fn remove(&mut self, listener: Listener, source: Actor, event: TypeIndex) -> bool {
        let Some(&serial) = self.0.by_listener.get(&(listener, source, event)) else { return false };
        let maps = Arc::make_mut(&mut self.0);
        maps.by_listener.remove(&(listener, source, event));
        maps.by_source.remove(&(source, event, serial));
        true
    }

    /// In the order in which they subscribed.
    pub fn listeners(&self, source: Actor, event: TypeIndex) -> impl Iterator<Item = Listener> {
        self.0.by_source.range((source, event, 0)..=(source, event, u64::MAX)).map(|(_, listener)| *listener)
    }

    /// The events of one source that anyone listens for, each with its listeners in order.
    pub fn to(&self, source: Actor) -> impl Iterator<Item = (TypeIndex, Listener)> {
        let range = (source, TypeIndex::NONE, 0)..=(source, LAST_KIND, u64::MAX);
        self.0.by_source.range(range).map(|(&(_, event, _), &listener)| (event, listener))
    }

    /// Each subscription's listener and source.
    pub fn all(&self) -> impl Iterator<Item = (Listener, Actor)> {
        self.0.by_listener.keys().map(|&(listener, source, _)| (listener, source))
    }

    /// Ends the subscriptions of one listener.
    pub fn forget_listener(&mut self, listener: Listener) {
        self.forget_listeners(listener, listener);
    }

    /// Ends the subscriptions of a node's controllers, and those to it.
    pub fn forget_node(&mut self, node: Actor) {
        let on_node = |kind| Listener { node: Some(node), kind };
        self.forget_listeners(on_node(TypeIndex::NONE), on_node(LAST_KIND));
        let range = (node, TypeIndex::NONE, 0)..=(node, LAST_KIND, u64::MAX);
        while let Some((&(_, event, _), &listener)) = self.0.by_source.range(range.clone()).next() {
            self.remove(listener, node, event);
        }
    }

    fn forget_listeners(&mut self, first: Listener, last: Listener) {
        let range = (first, Actor::FIRST, TypeIndex::NONE)..=(last, Actor::NOBODY, LAST_KIND);
        while let Some((&(listener, source, event), _)) = self.0.by_listener.range(range.clone()).next() {
            self.remove(listener, source, event);
        }
    }
}
