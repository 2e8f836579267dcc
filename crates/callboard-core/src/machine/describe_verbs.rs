//! The methods with which a state describes itself.

use super::State;
use super::describe::{Cause, DeclaredState, DescribeState, DescribeTransition, Guard, Route};
use crate::base::{Boxed, Data, Result, Time};
use crate::controller::{TypeRef, handler};
use crate::cx::Cx;
use std::marker::PhantomData;
use std::sync::Arc;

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
