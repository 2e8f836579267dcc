//! Systems: code that belongs to the world rather than to one actor.

use crate::base::{AnyData, Data, Result};
use crate::controller::TypeRef;
use crate::cx::{FrameCx, WorldCx};
use std::{marker::PhantomData, sync::Arc};

/// One of the phases of a fixed step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// With the `before_simulate` hooks.
    BeforeSimulate,
    /// With the `simulate` hooks.
    Simulate,
    /// With the `after_simulate` hooks.
    AfterSimulate,
}

/// Code that belongs to the world rather than to one actor. Its own data is state.
pub trait System: Data {
    /// Declares what the system does, and when.
    fn describe(this: &mut DescribeSystem<Self>);
}

/// Takes the system, and the event if there is one.
pub(crate) type Job = Arc<dyn Fn(&mut dyn AnyData, Option<&dyn AnyData>, &mut WorldCx) -> Result + Send + Sync>;
pub(crate) type RenderJob = Arc<dyn Fn(&dyn AnyData, &mut FrameCx) -> Result + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct DeclaredSystem {
    pub order: i32,
    pub while_paused: bool,
    pub phases: Vec<(Phase, Job)>,
    pub events: Vec<(TypeRef, Job)>,
    /// Each with whether it runs after the `render` phase.
    pub renders: Vec<(bool, RenderJob)>,
}

/// The declarations of one system, made in [`System::describe`].
pub struct DescribeSystem<S>(pub(crate) DeclaredSystem, PhantomData<fn(S)>);

impl<S: System> DescribeSystem<S> {
    pub(crate) fn new() -> Self {
        Self(DeclaredSystem::default(), PhantomData)
    }

    /// Systems and controller types run by ascending order, and then by registration. The default is 0.
    pub fn order(&mut self, order: i32) -> &mut Self {
        self.0.order = order;
        self
    }

    /// Runs in phases, and gets time, while the game is paused.
    pub fn while_paused(&mut self) -> &mut Self {
        self.0.while_paused = true;
        self
    }

    /// Runs once each tick, in this phase.
    pub fn in_phase(&mut self, phase: Phase, run: fn(&mut S, &mut WorldCx) -> Result) -> &mut Self {
        self.0
            .phases
            .push((phase, Arc::new(move |system, _, cx| system.get_mut().map_or(Ok(()), |system| run(system, cx)))));
        self
    }

    /// Handles the `E`s that are sent to the world, or emitted by an actor that the system subscribed to.
    pub fn react_to_event<E: Data>(&mut self, handle: fn(&mut S, &E, &mut WorldCx) -> Result) -> &mut Self {
        let job: Job = Arc::new(move |system, event, cx| {
            let both = system.get_mut().zip(event.and_then(|event| event.get()));
            both.map_or(Ok(()), |(system, event)| handle(system, event, cx))
        });
        self.0.events.push((TypeRef::of::<E>(), job));
        self
    }

    /// Runs once each frame, with the `render` hooks.
    pub fn render(&mut self, run: fn(&S, &mut FrameCx) -> Result) -> &mut Self {
        self.frame_job(false, run)
    }

    /// Runs once each frame, with the `after_render` hooks.
    pub fn after_render(&mut self, run: fn(&S, &mut FrameCx) -> Result) -> &mut Self {
        self.frame_job(true, run)
    }

    fn frame_job(&mut self, after: bool, run: fn(&S, &mut FrameCx) -> Result) -> &mut Self {
        self.0.renders.push((after, Arc::new(move |system, cx| system.get().map_or(Ok(()), |system| run(system, cx)))));
        self
    }
}
