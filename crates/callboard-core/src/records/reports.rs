//! What a world tells its host: effects, faults and the trace. None of it is state.

use super::repeats::Repeats;
use crate::base::{Actor, Boxed, Data, Error, Kind, printable};
use std::{collections::BTreeSet, fmt, sync::Arc};

/// Something that the simulation asks its host to do, such as play a sound.
#[derive(Clone, Debug)]
pub struct Effect {
    pub(crate) tick: u64,
    pub(crate) name: &'static str,
    pub(crate) confirmed_only: bool,
    pub(crate) value: Boxed,
}

impl Effect {
    /// The tick that raised it.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The name that its type was registered under.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether it must wait until no rollback can undo it.
    pub fn is_confirmed_only(&self) -> bool {
        self.confirmed_only
    }

    /// The value, if it is an `E`.
    pub fn get<E: Data>(&self) -> Option<&E> {
        self.value.get()
    }
}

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
    pub kind: Kind,
    pub hook: &'static str,
    /// The event that it handles.
    pub event: Kind,
}

pub(crate) type FaultHandler = Box<dyn FnMut(&Fault) + Send + Sync>;

#[derive(Default)]
pub(crate) struct Reports {
    pub site: Site,
    pub effects: Vec<Effect>,
    /// `Some` while the host wants one.
    pub trace: Option<Vec<Trace>>,
    pub fault_count: u64,
    pub repeats: Repeats,
    /// Set during a step that is only a guess.
    pub muted: bool,
    pub stopwatch: Option<Box<super::Stopwatch>>,
    pub fault_handler: Option<FaultHandler>,
    /// Events with no typed handler that have been looked into.
    pub unheard: BTreeSet<Kind>,
    /// How often the default handler has seen each hook fail.
    logged: Vec<(&'static str, &'static str, u64)>,
}

impl Reports {
    pub fn raise(&mut self, fault: &Fault) {
        if self.muted || self.repeats.is_repeat(fault) {
            return;
        }
        self.fault_count += 1;
        match &mut self.fault_handler {
            Some(handler) => handler(fault),
            None => self.log(fault),
        }
    }

    /// Logs a hook's first three faults, and then its 10th, 100th and so on.
    fn log(&mut self, fault: &Fault) {
        let Trace { type_name, hook, .. } = fault.place;
        let at = self.logged.iter().position(|entry| (entry.0, entry.1) == (type_name, hook)).unwrap_or_else(|| {
            self.logged.push((type_name, hook, 0));
            self.logged.len() - 1
        });
        self.logged[at].2 += 1;
        let message = match self.logged[at].2 {
            ..=3 => fault.to_string(),
            count if count == 10_u64.pow(count.ilog10()) => format!("{fault} ({count} faults in this hook so far)"),
            _ => return,
        };
        if tracing::enabled!(tracing::Level::ERROR) {
            tracing::error!("{message}");
        } else {
            // With nobody collecting logs, a fault must still be seen.
            _ = std::io::Write::write_fmt(&mut std::io::stderr(), format_args!("callboard: {message}\n"));
        }
    }
}
