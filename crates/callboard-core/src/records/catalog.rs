//! What an app declares about its types and content, without their hooks. It never changes, and is shared.

use super::{Actions, Content, SystemState};
use crate::base::{Boxed, Kind, Limits, Refusal, SmallMap, Time, Types, short_name};
use std::any::{Any, TypeId};
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::{ops::Index, sync::Arc};

pub(crate) struct Catalog {
    pub types: Arc<Types>,
    pub traits: Vec<Traits>,
    pub limits: Limits,
    pub step: Time,
    pub actions: Actions,
    pub content: Content,
    pub services: Services,
    pub resources: Vec<(Kind, Boxed)>,
    pub systems: SmallMap<Kind, SystemState>,
    /// Each cache's type, and the controllers that it watches.
    pub caches: Vec<(TypeId, Vec<Kind>)>,
    /// The controllers that caches watch.
    pub watched: Vec<Kind>,
    pub watched_labels: WatchedLabels,
    /// Counts the hooks that have turned out to be unwritten.
    pub learned: AtomicU32,
}

/// The variables and tags that systems' triggers and predicates name.
pub(crate) struct WatchedLabels {
    pub vars: BTreeSet<Arc<str>>,
    /// Of those, the ones that a predicate reads.
    pub asked_vars: BTreeSet<Arc<str>>,
    pub tags: BTreeSet<Arc<str>>,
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
    /// The events that a controller, or any state of a machine, handles.
    pub hears: Vec<Kind>,
    pub hears_any: bool,
    /// An event that has a typed handler.
    pub heard: bool,
    /// For an event, the systems whose members have a trigger for it.
    pub heard_by_members: Vec<Kind>,
    /// An event that may go unheard.
    pub optional: bool,
    pub confirmed_only: bool,
    pub per_level: bool,
    /// The machine of a state.
    pub state_of: Kind,
    /// A state's place among those of its machine, by registration.
    pub state_number: usize,
    /// A machine's `Vec<StateTable>`, whose type is known only in the modules above.
    pub states: Option<Box<dyn Any + Send + Sync>>,
    /// Likewise, a controller's `HasUse`.
    pub behaviour: Option<Box<dyn Any + Send + Sync>>,
    /// The hooks that are known to have their default bodies. Skipping one changes nothing, so this is not state.
    pub unwritten: AtomicU32,
}

#[derive(Clone, Copy)]
pub(crate) struct Requirement {
    pub kind: Kind,
    /// On the controller's actor, which for a part is not its own node.
    pub on_actor: bool,
}

macro_rules! hooks {
    ($($hook:ident $name:literal),* $(,)?) => {
        /// The hooks of controllers and scripts. A state's `update` counts as `Simulate`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Hook { $($hook),* }

        impl Hook {
            #[inline]
            pub fn name(self) -> &'static str {
                match self { $(Self::$hook => $name),* }
            }
        }
    };
}

hooks! {
    PoolSpawned "pool_spawned", Awake "awake", Created "created", PostLoad "post_load", Construct "construct",
    PostDuplicate "post_duplicate", Init "init", PostInit "post_init", SceneAwake "scene_awake",
    SceneStart "scene_start", BeginPlay "begin_play", Input "input", BeforeSimulate "before_simulate",
    Simulate "simulate", AfterSimulate "after_simulate", Render "render", AfterRender "after_render",
    EndPlay "end_play", PoolDespawned "pool_despawned", Clear "clear", PostClear "post_clear",
    BeginDestroy "begin_destroy", ReadyToFinishDestroy "ready_to_finish_destroy", FinishDestroy "finish_destroy",
    CanEnter "can_enter",
}

impl Hook {
    /// The bits of the hooks that only scripts have.
    pub const SCRIPT_ONLY: u32 = Self::Created.bit()
        | Self::PostLoad.bit()
        | Self::Construct.bit()
        | Self::PostDuplicate.bit()
        | Self::PostInit.bit()
        | Self::PostClear.bit()
        | Self::BeginDestroy.bit()
        | Self::ReadyToFinishDestroy.bit()
        | Self::FinishDestroy.bit();

    #[inline]
    pub const fn bit(self) -> u32 {
        1 << self as u32
    }
}

/// One of the phases of a fixed step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// With the `before_simulate` hooks.
    BeforeSimulate,
    /// With the `simulate` hooks.
    Simulate,
    /// With the `after_simulate` hooks.
    AfterSimulate,
}

impl Phase {
    pub(crate) const ALL: [Self; 3] = [Self::BeforeSimulate, Self::Simulate, Self::AfterSimulate];

    #[inline]
    pub(crate) const fn hook(self) -> Hook {
        match self {
            Self::BeforeSimulate => Hook::BeforeSimulate,
            Self::Simulate => Hook::Simulate,
            Self::AfterSimulate => Hook::AfterSimulate,
        }
    }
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

    pub fn name(&self, kind: Kind) -> &'static str {
        self.types[kind].name
    }

    #[cold]
    pub fn system_in_use(&self, kind: Kind) -> Refusal {
        Refusal::Invalid(format!("the system `{}` is in use; inside its own functions, use `self`", self.name(kind)))
    }

    /// Checks that one node may have these controllers. For a part, `actor_has` says what its actor has.
    #[inline]
    pub fn check_node(&self, kinds: &[Kind], actor_has: Option<&dyn Fn(Kind) -> bool>) -> Result<(), Refusal> {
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
        kind: Kind,
        kinds: &[Kind],
        actor_has: Option<&dyn Fn(Kind) -> bool>,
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

impl Index<Kind> for Catalog {
    type Output = Traits;
    #[inline]
    fn index(&self, kind: Kind) -> &Traits {
        &self.traits[kind.index()]
    }
}

/// Shared, read-only values by type. Each entry is an `Arc<T>`, so `T` may be a trait object.
#[derive(Clone, Default)]
pub(crate) struct Services(SmallMap<TypeId, Vec<Arc<dyn Any + Send + Sync>>>);

impl Services {
    pub fn push(&mut self, to: TypeId, service: Arc<dyn Any + Send + Sync>) {
        self.0.get_or_insert_with(to, Vec::new).push(service);
    }

    pub fn one<T: ?Sized + 'static>(&self) -> Result<&Arc<T>, Refusal> {
        let (mut all, type_name) = (self.all(), std::any::type_name::<T>());
        match (all.next(), all.next()) {
            (Some(service), None) => Ok(service),
            (None, _) => Err(Refusal::Unregistered { type_name, role: "service" }),
            _ => {
                Err(Refusal::Invalid(format!("several services are bound to `{}`; ask for all", short_name(type_name))))
            }
        }
    }

    /// In the order in which they were bound.
    pub fn all<T: ?Sized + 'static>(&self) -> impl Iterator<Item = &Arc<T>> {
        self.0.get(&TypeId::of::<T>()).into_iter().flatten().filter_map(|service| service.downcast_ref())
    }
}
