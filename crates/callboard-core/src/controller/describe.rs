//! What a controller type declares about itself.

use crate::base::{AnyData, Data, FieldHint, Refusal, Result, Role, TypeIndex, Types};
use crate::cx::Cx;
use crate::event::HasUse;
use crate::services::Check;
use crate::view::LateRendering;
use std::any::{TypeId, type_name};
use std::marker::PhantomData;
use std::sync::Arc;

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

    pub fn resolve(self, types: &Types, role: Role) -> Result<TypeIndex, Refusal> {
        types.in_role(types.kind_of(self.id), role, self.name)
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
    pub late_rendering: Option<LateRendering>,
    pub checks: Vec<Check>,
    pub hints: Vec<(&'static str, FieldHint)>,
}

/// The declarations of one controller type, made in [`Controller::describe`](crate::Controller::describe).
pub struct Describe<T>(pub(crate) Declared, pub(super) PhantomData<fn(T)>);
