//! Why an app could not be built.

use crate::base::{ContentError, Refusal, debug_as_display};

pub(super) type Built<T = ()> = Result<T, BuildError>;

/// Why an app could not be built.
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// A prefab or level is wrong.
    #[error(transparent)]
    Content(#[from] ContentError),
    /// A type, a name or a binding is there twice.
    #[error("{0}")]
    Duplicate(String),
    /// Something that a declaration or a binding needs is not there.
    #[error("{0}")]
    Missing(String),
    /// Bindings need each other in a circle.
    #[error("{0}")]
    Cycle(String),
    /// A name or a setting cannot be used, or a limit was passed.
    #[error("{0}")]
    Invalid(String),
}

debug_as_display!(BuildError);

impl From<Refusal> for BuildError {
    fn from(refusal: Refusal) -> Self {
        Self::Invalid(refusal.to_string())
    }
}
