//! An app's systems, arranged for running.

use super::code::DeclaredSystem;
use crate::base::TypeIndex;
use crate::store::TakeChanges;
use std::sync::Arc;

/// An app's systems, arranged for running.
#[derive(Default)]
pub(crate) struct SystemTable {
    /// By order, and then by registration.
    pub all: Vec<BuiltSystem>,
    /// The numbers of those that have a group: first those that set members up, then the rest.
    pub grouped: Vec<usize>,
    /// Of those, the ones that resolve views, by order.
    pub resolvers: Vec<usize>,
    pub watched: Vec<Watched>,
    /// The reactions that a changed controller or variable can set off: a system's number, and the reaction's.
    pub on_change: Vec<(usize, u16)>,
}

pub(crate) struct BuiltSystem {
    pub kind: TypeIndex,
    pub required: Vec<TypeIndex>,
    pub excluded: Vec<TypeIndex>,
    pub code: Arc<DeclaredSystem>,
}

/// A controller type whose writes systems look at.
pub(crate) struct Watched {
    pub kind: TypeIndex,
    /// If a trigger or a computed value compares its values.
    pub changes: Option<TakeChanges>,
    /// Whether a trigger needs the new values.
    pub copied: bool,
    /// Whether a predicate reads it.
    pub asked: bool,
    /// The computed values that read it.
    pub computed: Vec<TypeIndex>,
}

impl BuiltSystem {
    /// Whether a node with these controllers has and lacks what the group asks for.
    pub fn admits(&self, layout: &[TypeIndex]) -> bool {
        self.required.iter().all(|kind| layout.contains(kind))
            && !self.excluded.iter().any(|kind| layout.contains(kind))
    }

    /// View resolvers are started first, then setup systems, then the rest.
    pub(super) fn rank(&self) -> (bool, bool) {
        (self.code.resolver.is_none(), self.code.setups.is_empty())
    }
}

/// One source of one reaction of one system.
#[derive(Clone, Copy)]
pub(crate) struct TriggerId {
    pub system: usize,
    pub reaction: u16,
    pub source: u16,
}
