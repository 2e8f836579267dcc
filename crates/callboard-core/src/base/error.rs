//! What a hook returns when it fails, and why a look-up found nothing.

use super::actor::Actor;
use super::debug::debug_as_display;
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

debug_as_display!(Error);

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
