//! What a hook returns when it fails, and why a look-up found nothing.

use super::{Actor, refusal::how_to_register, short_name};
use std::{error, fmt};

/// What hooks return.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Any error. `?` makes one from every standard error, and the world turns it into a [`Fault`](crate::Fault).
///
/// For that it cannot be a standard error itself, but it converts into a boxed one.
pub struct Error(Box<Box<dyn error::Error + Send + Sync>>); // Boxed twice so that a `Result` fits one register.

impl Error {
    /// An error that is only a message.
    #[cold]
    pub fn msg(message: impl fmt::Display) -> Self {
        Self(Box::new(message.to_string().into()))
    }

    /// An error that is boxed already, which `?` cannot convert.
    #[cold]
    pub fn from_boxed(error: Box<dyn error::Error + Send + Sync>) -> Self {
        Self(Box::new(error))
    }

    /// The error that this was made from, if it is an `E`.
    pub fn downcast_ref<E: error::Error + 'static>(&self) -> Option<&E> {
        self.0.downcast_ref()
    }
}

impl<E: error::Error + Send + Sync + 'static> From<E> for Error {
    #[cold]
    #[inline(never)]
    fn from(error: E) -> Self {
        Self(Box::new(Box::new(error)))
    }
}

impl From<Error> for Box<dyn error::Error + Send + Sync> {
    fn from(error: Error) -> Self {
        *error.0
    }
}

impl From<Error> for Box<dyn error::Error> {
    fn from(error: Error) -> Self {
        *error.0
    }
}

impl AsRef<dyn error::Error + Send + Sync> for Error {
    fn as_ref(&self) -> &(dyn error::Error + Send + Sync + 'static) {
        &**self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The message, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Why a look-up found nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Missing {
    /// The actor has been torn down, or never existed.
    Gone,
    /// The actor has no such controller.
    NoController,
    /// That controller's own hook is running, a parallel pass writes to its type, or one call asked for it twice.
    Running,
    /// The type is not registered as a controller.
    Unregistered,
}

/// A failed look-up of a controller. It costs nothing to make, so it is fine to probe with look-ups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LookupError {
    pub(crate) actor: Actor,
    pub(crate) type_name: &'static str,
    pub(crate) why: Missing,
}

impl LookupError {
    /// The actor that was asked.
    pub fn actor(&self) -> Actor {
        self.actor
    }

    /// Why it failed.
    pub fn why(&self) -> Missing {
        self.why
    }
}

impl fmt::Display for LookupError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (actor, name) = (self.actor, short_name(self.type_name));
        match self.why {
            Missing::Gone => write!(f, "actor {actor} is gone, and its `{name}` with it"),
            Missing::NoController => write!(f, "actor {actor} has no `{name}`"),
            Missing::Running => write!(f, "the `{name}` of actor {actor} is in use; inside its own hook, use `self`"),
            Missing::Unregistered => {
                write!(f, "`{name}` is not registered; {}", how_to_register(self.type_name, "controller"))
            }
        }
    }
}

impl error::Error for LookupError {}

/// A rule of a world's structure that does not hold.
#[derive(Debug, thiserror::Error)]
#[error("the world is broken; it should hold that {rule}{}", .node.map(|node| format!(" (at {node})")).unwrap_or_default())]
pub(crate) struct Broken {
    rule: &'static str,
    node: Option<Actor>,
}

#[inline]
pub(crate) fn holds(holds: bool, rule: &'static str, node: impl Into<Option<Actor>>) -> Result<(), Broken> {
    if holds { Ok(()) } else { Err(Broken { rule, node: node.into() }) }
}
