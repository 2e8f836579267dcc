//! What waits in the event queue, and the events that the world itself sends.

use super::{Owner, Timer};
use crate::base::{Actor, Boxed, EndReason, Kind, Player};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Serialize)]
pub(crate) struct Letter {
    /// `None` is the world.
    pub to: Option<Actor>,
    pub body: Body,
}

#[derive(Clone, Serialize)]
pub(crate) enum Body {
    Event(Boxed),
    /// One of a pair of events, such as entering and leaving, which no limit drops.
    Paired(Boxed),
    /// An event for the one controller or system that subscribed to it. `from` is `None` for a last word, which
    /// has used up its subscription.
    Heard {
        by: Kind,
        from: Option<Actor>,
        event: Boxed,
    },
    /// The timer is looked up on delivery, so one that was cancelled meanwhile sends nothing.
    Timer(Timer),
    Change {
        state: Boxed,
        /// The state's kind, as a hint that a save leaves out.
        #[serde(skip)]
        into: Kind,
        /// Whose it is, while an update's request waits for its `to`.
        #[serde(skip)]
        slot: u32,
        again: bool,
    },
    /// Has a machine try its conditions.
    Check(Kind),
}

impl Letter {
    /// Whether dropping it would leave its receiver with half of a pair. A subscription and its `Ended` are a pair too.
    pub fn is_paired(&self) -> bool {
        matches!(self.body, Body::Paired(_) | Body::Heard { from: None, .. })
    }
}

/// Who is told, at this settle point, of an actor that had ended already. Such a listener has no subscription to
/// say whether it has heard or has changed its mind, so this does.
#[derive(Default)]
pub(crate) struct LastWords(BTreeMap<(Owner, Actor), Word>);

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Due,
    Heard,
    Cancelled,
}

impl LastWords {
    pub fn has(&self, listener: Owner, source: Actor) -> bool {
        self.0.contains_key(&(listener, source))
    }

    /// Says whether a letter must be sent.
    pub fn ask(&mut self, listener: Owner, source: Actor) -> bool {
        let word = self.0.entry((listener, source)).or_insert(Word::Cancelled);
        let new = *word == Word::Cancelled;
        if new {
            *word = Word::Due;
        }
        new
    }

    /// Says whether a letter that has arrived is to be heard.
    pub fn take(&mut self, listener: Owner, source: Actor) -> bool {
        match self.0.get_mut(&(listener, source)) {
            Some(word @ Word::Due) => *word = Word::Heard,
            Some(_) => return false,
            None => {}
        }
        true
    }

    /// Says whether a letter was on its way.
    pub fn cancel(&mut self, listener: Owner, source: Actor) -> bool {
        self.0.get_mut(&(listener, source)).is_some_and(|word| std::mem::replace(word, Word::Cancelled) == Word::Due)
    }

    pub fn cancel_all(&mut self, listener: Owner) {
        let words = self.0.range_mut((listener, Actor::FIRST)..=(listener, Actor::NOBODY));
        words.for_each(|(_, word)| *word = Word::Cancelled);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

macro_rules! events {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct $name { $($(#[$field_doc])* pub $field: $type),* }
    )*};
}

events! {
    /// Tells those subscribed to a spawned actor that it is prepared, just before its `begin_play`.
    Spawned {
        /// The new actor.
        actor: Actor,
    }
    /// Tells those subscribed to an actor that it ended. Each hears it exactly once, even if it subscribes afterwards.
    Ended {
        /// The actor. Its data can be read if the listener is playing and subscribed before the teardown.
        actor: Actor,
        /// `None` if it had been collected before the subscription.
        reason: Option<EndReason>,
    }
    /// Tells the world of every spawn, just before its `begin_play`.
    AnySpawned {
        /// The new actor.
        actor: Actor,
    }
    /// Tells the world of the end of every actor that got as far as `begin_play`, while its data can still be read.
    AnyEnded {
        /// The actor.
        actor: Actor,
        /// Why it ended.
        reason: EndReason,
    }
    /// Tells an actor that its simulation is now culled.
    Culled {}
    /// Tells an actor that its simulation is no longer culled.
    Resumed {}
    /// Tells an actor that one of its variables was given another value, or removed.
    VarChanged {
        /// The variable.
        name: std::sync::Arc<str>,
    }
    /// Tells the world that a player joined.
    PlayerJoined {
        /// Who.
        player: Player,
    }
    /// Tells the world that a player left. Their actors are released once this has been heard.
    PlayerLeft {
        /// Who.
        player: Player,
    }
}
