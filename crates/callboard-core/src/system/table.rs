//! An app's systems, arranged for running.

use super::code::{DeclaredSystem, Reaction};
use crate::base::TypeIndex;
use crate::store::TakeChanges;
use std::sync::Arc;

/// An app's systems, arranged for running.
#[derive(Default)]
pub(crate) struct SystemTable {
    /// By order, and then by registration.
    pub all: Vec<BuiltSystem>,
    /// The order in which they start: view resolvers, then those that set members up, then the rest.
    pub starting: Vec<BuiltSystem>,
    /// Those that have a group, in the order in which a node joins them: first those that set members up.
    pub grouped: Vec<BuiltSystem>,
    /// Of those, the ones that resolve views, by order.
    pub resolvers: Vec<BuiltSystem>,
    pub watched: Vec<Watched>,
    /// The reactions that a changed controller or variable can set off: a system's number, and the reaction's.
    pub on_change: Vec<(usize, u16)>,
}

#[derive(Clone)]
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

impl SystemTable {
    #[inline]
    pub fn trigger(&self, trigger_id: TriggerId) -> (&BuiltSystem, &Reaction) {
        let system = &self.all[trigger_id.system];
        (system, &system.code.reactions[usize::from(trigger_id.reaction)])
    }

    /// Systems are added by their order.
    pub fn add(&mut self, system: BuiltSystem) {
        let code = &system.code;
        let rank = |code: &DeclaredSystem| (code.resolver.is_none(), code.setups.is_empty());
        self.starting.insert(self.starting.partition_point(|other| rank(&other.code) <= rank(code)), system.clone());
        if code.group.is_some() {
            self.grouped
                .insert(self.grouped.partition_point(|other| rank(&other.code).1 <= rank(code).1), system.clone());
        }
        self.resolvers.extend(code.resolver.is_some().then(|| system.clone()));
        self.all.push(system);
    }
}

impl BuiltSystem {
    /// Whether a node with these controllers has and lacks what the group asks for.
    pub fn admits(&self, layout: &[TypeIndex]) -> bool {
        self.required.iter().all(|kind| layout.contains(kind))
            && !self.excluded.iter().any(|kind| layout.contains(kind))
    }
}

/// One source of one reaction of one system.
#[derive(Clone, Copy)]
pub(crate) struct TriggerId {
    pub system: usize,
    pub reaction: u16,
    pub source: u16,
}
