//! Events: their queue, subscriptions, verbs and delivery.

mod builtin;
mod cascade;
mod delivery;
mod ended_notices;
mod queue;
mod subscriptions;
mod verbs;

pub use builtin::{AnyEnded, AnySpawned, Culled, Ended, PlayerJoined, PlayerLeft, Resumed, Spawned, VarChanged};
pub(crate) use cascade::Chain;
pub(crate) use delivery::Event;
pub(crate) use ended_notices::EndedNotices;
pub(crate) use queue::{EventBody, QueuedEvent};
pub(crate) use subscriptions::Subscriptions;
pub(crate) use verbs::HasUse;
