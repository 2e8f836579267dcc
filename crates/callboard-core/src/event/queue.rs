//! What waits in the queue of events.

use crate::base::{Actor, Boxed, TypeIndex};
use crate::timer::Timer;
use serde::Serialize;

#[derive(Clone, Serialize)]
pub(crate) struct QueuedEvent {
    /// `None` is the world.
    pub to: Option<Actor>,
    pub body: EventBody,
}

#[derive(Clone, Serialize)]
pub(crate) enum EventBody {
    Event(Boxed),
    /// One of a pair of events, such as entering and leaving, which no limit drops.
    Paired(Boxed),
    /// An event for the one controller or system that subscribed to it. `from` is `None` for an `Ended` or a
    /// `Spawned`, whose subscription ends as it is sent.
    Heard {
        by: TypeIndex,
        from: Option<Actor>,
        event: Boxed,
    },
    /// The timer is looked up on delivery, so one that was cancelled meanwhile sends nothing.
    Timer(Timer),
    Change {
        state: Boxed,
        /// The state's kind, as a hint that a save leaves out.
        #[serde(skip)]
        into: TypeIndex,
        /// Whose it is, while an update's request waits for its `to`.
        #[serde(skip)]
        slot: u32,
        again: bool,
    },
    /// Has a machine try its conditions.
    Check(TypeIndex),
}

impl QueuedEvent {
    /// Whether dropping it would leave its receiver with half of a pair. A subscription and its `Ended` are a pair too.
    pub fn is_paired(&self) -> bool {
        matches!(self.body, EventBody::Paired(_) | EventBody::Heard { from: None, .. })
    }
}
