//! What an app declares about its types and content, without their hooks. It never changes, and is shared.

use crate::base::{Boxed, Limits, Refusal, Time, TypeIndex, Types, VarName};
use crate::hook::Hook;
use crate::input::Actions;
use crate::services::{Check, Services};
use crate::spawn::Content;
use crate::system::SystemState;
use litemap::LiteMap;
use smol_str::SmolStr;
use std::any::{Any, TypeId};
use std::collections::BTreeSet;
use std::ops::Index;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) struct Catalog {
    pub types: Arc<Types>,
    pub traits: Vec<Traits>,
    pub limits: Limits,
    pub step: Time,
    pub actions: Actions,
    pub content: Content,
    pub services: Services,
    pub resources: LiteMap<TypeIndex, Boxed>,
    pub systems: LiteMap<TypeIndex, SystemState>,
    /// Each cache's type, and whether it is for render hooks.
    pub caches: Vec<(TypeId, bool)>,
    pub watched_labels: WatchedLabels,
    /// Counts the hooks that have turned out to be unwritten.
    pub learned: AtomicU32,
}

/// The variables and tags that systems' triggers and predicates name.
pub(crate) struct WatchedLabels {
    pub vars: BTreeSet<VarName>,
    /// Of those, the ones that a predicate reads.
    pub asked_vars: BTreeSet<VarName>,
    pub tags: BTreeSet<SmolStr>,
}

/// What one type declared.
#[derive(Default)]
pub(crate) struct Traits {
    pub script: bool,
    pub machine: bool,
    pub kept: bool,
    pub while_paused: bool,
    /// Ticks between a controller's turns; 0 for every tick.
    pub interval: u32,
    pub requires: Vec<Requirement>,
    /// What a controller's values in prefabs and levels must pass.
    pub checks: Vec<Check>,
    /// The events that a controller, or any state of a machine, handles.
    pub hears: Vec<TypeIndex>,
    pub hears_any: bool,
    /// An event that has a typed handler.
    pub heard: bool,
    /// For an event, the systems whose members have a trigger for it.
    pub heard_by_members: Vec<TypeIndex>,
    /// An event that may go unheard.
    pub optional: bool,
    pub confirmed_only: bool,
    pub per_level: bool,
    /// The machine of a state.
    pub state_of: TypeIndex,
    /// A state's place among those of its machine, by registration.
    pub state_number: usize,
    /// A machine's `Vec<StateTable>`, whose type is known only in the modules above.
    pub states: Option<Box<dyn Any + Send + Sync>>,
    /// Likewise, a controller's `HasUse`.
    pub has_use: Option<Box<dyn Any + Send + Sync>>,
    /// The hooks that are known to have their default bodies. Skipping one changes nothing, so this is not state.
    pub unwritten: AtomicU32,
}

#[derive(Clone, Copy)]
pub(crate) struct Requirement {
    pub kind: TypeIndex,
    /// On the controller's actor, which for a part is not its own node.
    pub on_actor: bool,
}

impl Traits {
    /// The hooks that the type may have written.
    #[inline]
    pub fn written(&self) -> u32 {
        !self.unwritten.load(Relaxed)
    }

    #[inline]
    pub fn has(&self, hook: Hook) -> bool {
        self.written() & hook.bit() != 0
    }
}

impl Catalog {
    /// Called by a hook's default body. It names its own type, so the note is true whoever made the call.
    #[inline]
    pub fn note_unwritten<T: 'static>(&self, hook: Hook) {
        let traits = &self[self.types.find::<T>()];
        if traits.has(hook) {
            traits.unwritten.fetch_or(hook.bit(), Relaxed);
            self.learned.fetch_add(1, Relaxed);
        }
    }

    pub fn name(&self, kind: TypeIndex) -> &'static str {
        self.types[kind].name
    }

    #[cold]
    pub fn system_in_use(&self, kind: TypeIndex) -> Refusal {
        Refusal::Invalid(format!("the system `{}` is in use; inside its own functions, use `self`", self.name(kind)))
    }

    /// Checks that one node may have these controllers. For a part, `actor_has` says what its actor has.
    #[inline]
    pub fn check_node(
        &self,
        kinds: &[TypeIndex],
        actor_has: Option<&dyn Fn(TypeIndex) -> bool>,
    ) -> Result<(), Refusal> {
        let mut script = None;
        for (at, &kind) in kinds.iter().enumerate() {
            if kinds[..at].contains(&kind) {
                return Err(Refusal::DuplicateController(self.name(kind)));
            }
            if self[kind].script {
                if actor_has.is_some() {
                    return Err(Refusal::MisplacedScript(self.name(kind)));
                }
                if let Some(first) = script.replace(kind) {
                    return Err(Refusal::TwoScripts(self.name(first), self.name(kind)));
                }
            }
            self.check_requirements(kind, kinds, actor_has)?;
        }
        Ok(())
    }

    /// Checks that one of a node's controllers has those that it requires.
    #[inline]
    pub fn check_requirements(
        &self,
        kind: TypeIndex,
        kinds: &[TypeIndex],
        actor_has: Option<&dyn Fn(TypeIndex) -> bool>,
    ) -> Result<(), Refusal> {
        for required in &self[kind].requires {
            let met = match actor_has {
                Some(actor_has) if required.on_actor => actor_has(required.kind),
                _ => kinds.contains(&required.kind),
            };
            if !met {
                return Err(Refusal::Requires { controller: self.name(kind), required: self.name(required.kind) });
            }
        }
        Ok(())
    }
}

impl Index<TypeIndex> for Catalog {
    type Output = Traits;
    #[inline]
    fn index(&self, kind: TypeIndex) -> &Traits {
        &self.traits[kind.index()]
    }
}
