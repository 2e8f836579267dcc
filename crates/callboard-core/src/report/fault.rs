//! Faults, and the entries of the trace.

use crate::base::{Actor, Error, TypeIndex, printable};
use std::fmt;
use std::sync::Arc;

/// A call of a hook, or a change of state.
///
/// It prints as `tick 12: hero #3.1 Health.begin_play`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace {
    /// The tick that was running, or had run last.
    pub tick: u64,
    /// The node, unless it was a system's or the host's code.
    pub actor: Option<Actor>,
    /// The node's name.
    pub actor_name: Option<Arc<str>>,
    /// The registered name of the controller, state or system; empty for the host.
    pub type_name: &'static str,
    /// The hook. It is `on` for an event's handler and `transition` for a change of state.
    pub hook: &'static str,
    /// The event, the reason for an end, or the two states; otherwise empty.
    pub detail: String,
}

impl Trace {
    /// The hook without the tick and the node: `Health.begin_play`, `Door.on(Knock)`.
    pub fn call(&self) -> String {
        let dot = if self.type_name.is_empty() { "" } else { "." };
        let detail = if self.detail.is_empty() { String::new() } else { format!("({})", printable(&self.detail)) };
        format!("{}{dot}{}{detail}", self.type_name, self.hook)
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "tick {}: ", self.tick)?;
        self.actor_name.iter().try_for_each(|name| write!(f, "{} ", printable(name)))?;
        self.actor.iter().try_for_each(|actor| write!(f, "{actor} "))?;
        f.write_str(&self.call())
    }
}

/// A hook's error or panic, or something else that went wrong while the world ran.
#[derive(Clone, Debug)]
pub struct Fault {
    pub(crate) place: Trace,
    pub(crate) error: Arc<Error>,
    pub(crate) panicked: bool,
}

impl Fault {
    /// The tick, actor, controller and hook.
    pub fn place(&self) -> &Trace {
        &self.place
    }

    /// The error, or a panic's message.
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// Whether it was a panic.
    pub fn is_panic(&self) -> bool {
        self.panicked
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let verb = if self.panicked { "panicked" } else { "failed" };
        write!(f, "{} {verb}: {}", self.place, printable(&self.error.to_string()))
    }
}

impl std::error::Error for Fault {}

/// The code that is running.
#[derive(Clone, Copy, Default)]
pub(crate) struct Site {
    /// The controller, state or system.
    pub kind: TypeIndex,
    pub hook: &'static str,
    /// The event that it handles.
    pub event: TypeIndex,
}

impl Site {
    /// Code that handles no event.
    #[inline]
    pub fn new(kind: TypeIndex, hook: &'static str) -> Self {
        Self { kind, hook, event: TypeIndex::NONE }
    }
}
