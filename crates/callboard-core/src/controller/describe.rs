//! What a controller type declares about itself.

use super::Controller;
use crate::base::{AnyData, Data, Kind, Refusal, Result, Role, Types};
use crate::cx::{Cx, HasUse, WorldCx};
use std::any::{TypeId, type_name};
use std::{marker::PhantomData, sync::Arc};

/// A type that a declaration names, to be looked up once all are registered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct TypeRef {
    pub id: TypeId,
    pub name: &'static str,
}

impl TypeRef {
    pub fn of<T: ?Sized + 'static>() -> Self {
        Self { id: TypeId::of::<T>(), name: type_name::<T>() }
    }

    pub fn resolve(self, types: &Types, role: Role) -> Result<Kind, Refusal> {
        let kind = types.index.find(self.id).kind;
        if types[kind].role == role {
            Ok(kind)
        } else {
            Err(Refusal::Unregistered { type_name: self.name, role: role.word() })
        }
    }
}

/// Takes the value that hears, and the event.
pub(crate) type Handler = Arc<dyn Fn(&mut dyn AnyData, &dyn AnyData, &mut Cx) -> Result + Send + Sync>;

pub(crate) fn handler<T: Data, E: Data>(handle: fn(&mut T, &E, &mut Cx) -> Result) -> Handler {
    Arc::new(move |value, event, cx| {
        value.get_mut().zip(event.get()).map_or(Ok(()), |(value, event)| handle(value, event, cx))
    })
}

/// See [`Describe::state_names`].
pub(crate) type StateNames = Arc<dyn Fn(&dyn AnyData) -> Option<String> + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Declared {
    pub state_names: Option<StateNames>,
    /// Each with whether it is wanted on the actor.
    pub requires: Vec<(TypeRef, bool)>,
    pub handlers: Vec<(TypeRef, Handler)>,
    pub any_handler: Option<Handler>,
    pub any_use: Option<HasUse>,
    pub order: i32,
    pub priority: i32,
    pub interval: u32,
    pub while_paused: bool,
    pub kept: bool,
}

/// The declarations of one controller type, made in [`Controller::describe`].
pub struct Describe<T>(pub(crate) Declared, PhantomData<fn(T)>);

impl<T: Controller> Describe<T> {
    pub(crate) fn new() -> Self {
        Self(Declared::default(), PhantomData)
    }

    /// The same node must have an `R`, or, if `R` is a script, the actor must. A spawn, a prefab or a removal that
    /// would break this is refused.
    pub fn requires<R: Controller>(&mut self) -> &mut Self {
        self.0.requires.push((TypeRef::of::<R>(), R::script_hooks().is_some()));
        self
    }

    /// Like [`requires`](Self::requires), but on a part it is the part's actor that must have the `R`.
    pub fn requires_on_actor<R: Controller>(&mut self) -> &mut Self {
        self.0.requires.push((TypeRef::of::<R>(), true));
        self
    }

    /// Handles the `E`s that are sent to this actor, sent to the world, or emitted by an actor that it subscribed to.
    pub fn on<E: Data>(&mut self, handle: fn(&mut T, &E, &mut Cx) -> Result) -> &mut Self {
        self.0.handlers.push((TypeRef::of::<E>(), handler(handle)));
        self
    }

    /// Handles every event by its registered name, for a controller that is driven by data. It runs after any
    /// typed handler. Optional events reach it only when they are sent to its actor.
    ///
    /// `has_use` says whether any of that data names an event. It is asked when the first is sent that has no typed
    /// handler, so that one which nothing handles is still reported.
    #[doc(hidden)]
    pub fn on_any(
        &mut self,
        has_use: fn(&WorldCx, &str) -> bool,
        handle: fn(&mut T, &'static str, &mut Cx) -> Result,
    ) -> &mut Self {
        self.0.any_use = Some(has_use);
        self.0.any_handler = Some(Arc::new(move |value, event, cx| {
            let name = cx.catalog.name(cx.catalog.types.of_value(event)?);
            value.get_mut().map_or(Ok(()), |value| handle(value, name, cx))
        }));
        self
    }

    /// For a controller that is a state machine of its own kind: its current states, which the fault of a runaway
    /// cascade shows.
    #[doc(hidden)]
    pub fn state_names(&mut self, names: fn(&T) -> String) -> &mut Self {
        self.0.state_names = Some(Arc::new(move |value| value.get().map(names)));
        self
    }

    /// Within a phase, types run by ascending order, and then by registration. The default is 0.
    pub fn order(&mut self, order: i32) -> &mut Self {
        self.0.order = order;
        self
    }

    /// A player's input reaches controllers by descending priority. The default is 0.
    pub fn priority(&mut self, priority: i32) -> &mut Self {
        self.0.priority = priority;
        self
    }

    /// Ticks only every `steps`-th step, with the time since its last turn as `dt`.
    pub fn every(&mut self, steps: u32) -> &mut Self {
        self.0.interval = steps;
        self
    }

    /// Gets input, phase hooks and time while the game is paused.
    pub fn while_paused(&mut self) -> &mut Self {
        self.0.while_paused = true;
        self
    }

    /// Keeps its value from one life of a pooled actor to the next, and skips `awake` in the later ones.
    pub fn kept(&mut self) -> &mut Self {
        self.0.kept = true;
        self
    }
}
