//! What a state declares: its handlers, and the transitions into it.

use super::State;
use crate::base::{AnyData, Boxed, Data, Result, Time};
use crate::controller::{Handler, TypeRef, handler};
use crate::cx::Cx;
use std::{marker::PhantomData, sync::Arc};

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

/// The declarations of one state, made in [`State::describe`].
///
/// A state declares the transitions *into* itself, so a new state can join a machine without touching the others.
/// Of several that hold, the first wins: by the registration of their states, then by declaration.
pub struct DescribeState<S>(pub(crate) DeclaredState, PhantomData<fn(S)>);

impl<S: State> DescribeState<S> {
    pub(crate) fn new() -> Self {
        Self(DeclaredState::default(), PhantomData)
    }

    /// Handles an event while this is the current state: after the actor's controllers, before declared transitions.
    pub fn on<E: Data>(&mut self, handle: fn(&mut S, &E, &mut Cx) -> Result) -> &mut Self {
        self.0.handlers.push((TypeRef::of::<E>(), handler(handle)));
        self
    }

    /// Begins a transition from the state `F` into this one.
    pub fn from<F: State<Machine = S::Machine>>(&mut self) -> DescribeTransition<'_, S> {
        DescribeTransition { into: self, from: vec![TypeRef::of::<F>()] }
    }

    /// Begins a transition from every other state into this one.
    pub fn from_any(&mut self) -> DescribeTransition<'_, S> {
        DescribeTransition { into: self, from: Vec::new() }
    }
}

/// A transition that still needs its cause.
///
/// Each cause takes a guard, which returns the new state if the transition holds. The guard runs at the settle point,
/// at the moment when the transition would be taken.
#[must_use = "finish the transition with `on`, `when` or `after`"]
pub struct DescribeTransition<'a, S> {
    into: &'a mut DescribeState<S>,
    from: Vec<TypeRef>,
}

impl<'a, S: State> DescribeTransition<'a, S> {
    /// Also from the state `F`.
    pub fn or<F: State<Machine = S::Machine>>(mut self) -> Self {
        if !self.from.is_empty() {
            self.from.push(TypeRef::of::<F>());
        }
        self
    }

    /// Offered when the actor hears an `E`.
    pub fn on<E: Data>(self, guard: fn(&E, &Cx) -> Option<S>) -> &'a mut DescribeState<S> {
        self.finish(
            Cause::Event(TypeRef::of::<E>()),
            Arc::new(move |event, cx| guard(event?.get()?, cx).map(Boxed::new)),
        )
    }

    /// Offered after each tick's `simulate`.
    pub fn when(self, guard: fn(&Cx) -> Option<S>) -> &'a mut DescribeState<S> {
        self.finish(Cause::Condition, Arc::new(move |_, cx| guard(cx).map(Boxed::new)))
    }

    /// Offered once, when the machine has been in the other state for this long.
    pub fn after(self, time: Time, guard: fn(&Cx) -> Option<S>) -> &'a mut DescribeState<S> {
        self.finish(Cause::TimeOut(time), Arc::new(move |_, cx| guard(cx).map(Boxed::new)))
    }

    fn finish(self, cause: Cause<TypeRef>, guard: Guard) -> &'a mut DescribeState<S> {
        self.into.0.routes.push(Route { from: self.from, cause, guard });
        self.into
    }
}
