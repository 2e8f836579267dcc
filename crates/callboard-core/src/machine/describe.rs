//! What a state declares: its handlers, and the transitions into it.

use crate::base::{AnyData, Boxed, Time};
use crate::controller::{Handler, TypeRef};
use crate::cx::Cx;
use std::marker::PhantomData;
use std::sync::Arc;

/// What offers a transition. `E` names an event.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cause<E> {
    Event(E),
    Condition,
    TimeOut(Time),
}

/// Makes the new state if the transition holds. It is given the event, if there is one.
pub(crate) type Guard = Arc<dyn Fn(Option<&dyn AnyData>, &Cx) -> Option<Boxed> + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Route {
    /// Empty for any state.
    pub from: Vec<TypeRef>,
    pub cause: Cause<TypeRef>,
    pub guard: Guard,
}

#[derive(Clone, Default)]
pub(crate) struct DeclaredState {
    pub handlers: Vec<(TypeRef, Handler)>,
    pub routes: Vec<Route>,
}

/// The declarations of one state, made in [`State::describe`](crate::State::describe).
///
/// A state declares the transitions *into* itself, so a new state can join a machine without touching the others.
/// Of several that hold, the first wins: by the registration of their states, then by declaration.
pub struct DescribeState<S>(pub(crate) DeclaredState, pub(super) PhantomData<fn(S)>);

/// A transition that still needs its cause.
///
/// Each cause takes a guard, which returns the new state if the transition holds. The guard runs at the settle point,
/// at the moment when the transition would be taken.
#[must_use = "finish the transition with `on`, `when` or `after`"]
pub struct DescribeTransition<'a, S> {
    pub(super) into: &'a mut DescribeState<S>,
    pub(super) from: Vec<TypeRef>,
}
