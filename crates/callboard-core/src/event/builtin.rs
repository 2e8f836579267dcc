//! The events that the world itself sends.

use crate::base::{Actor, EndReason, Player};
use serde::{Deserialize, Serialize};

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
