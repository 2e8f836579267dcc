//! When a system reacts.

use crate::base::{Data, Var, VarName, Wait};
use crate::controller::{Controller, TypeRef};
use crate::hook::Phase;
use crate::store::{Store, TakeChanges};
use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

/// When a system reacts, and with what value.
///
/// A trigger is a declaration: what it waits with is kept in the world, and so survives a save. The closures given to
/// [`filter`](Self::filter) and [`map`](Self::map) may be called again, and must depend on their argument alone.
///
/// ```
/// # use callboard_core::*;
/// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Hit { damage: u32 }
/// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Burn;
/// let hurt = Trigger::event::<Hit>()
///     .map(|hit| hit.damage)
///     .merge(Trigger::event::<Burn>().map(|_| 1))
///     .filter(|&damage| damage > 0)
///     .throttle(secs(0.5));
/// ```
#[must_use = "pass it to one of the `react_to` declarations"]
pub struct Trigger<V = ()> {
    pub(crate) sources: Vec<Source>,
    /// How many throttles and debounces it has.
    stages: u16,
    value: PhantomData<fn() -> V>,
}

/// One way into a trigger, and what a value passes through from there.
#[derive(Clone)]
pub(crate) struct Source {
    pub cause: Cause,
    pub ops: Vec<Op>,
}

#[derive(Clone)]
pub(crate) enum Cause {
    Tick { phase: Phase, every: u32 },
    Event(TypeRef),
    Changed(TypeRef, TakeChanges),
    Var(VarName),
}

/// Takes a value, and calls on with what comes of it, if anything does.
type Convert = Arc<dyn Fn(&dyn Any, &mut dyn FnMut(&dyn Any)) + Send + Sync>;

#[derive(Clone)]
pub(crate) enum Op {
    Convert(Convert),
    /// Sources that were merged before it share one `stage`.
    Delay {
        stage: u16,
        wait: Wait,
        debounce: bool,
    },
}

impl Trigger {
    /// Each tick, in this phase.
    pub fn each_tick(phase: Phase) -> Self {
        Self::every(1, phase)
    }

    /// In this phase of each tick whose number is a multiple of `ticks`. The reaction's `dt` is that many ticks'.
    pub fn every(ticks: u32, phase: Phase) -> Self {
        Self::new(Cause::Tick { phase, every: ticks })
    }

    /// An event that is sent to the world, or that the system subscribed to. A member's trigger also hears those that
    /// are sent to that member.
    pub fn event<E: Data>() -> Trigger<E> {
        Trigger::new(Cause::Event(TypeRef::of::<E>()))
    }

    /// A member's `T` has another value than it had in the last settle round. The trigger's value is the new one.
    ///
    /// The first write to each `T` in a round clones it, for the comparison. So does each hook of `T` itself.
    pub fn changed<T: Controller + PartialEq>() -> Trigger<T> {
        Trigger::new(Cause::Changed(TypeRef::of::<T>(), Store::take_changes::<T>))
    }

    /// A member's variable has another value than it had in the last settle round; `None` if it was removed.
    pub fn var_changed(name: &str) -> Trigger<Option<Var>> {
        Trigger::new(Cause::Var(name.into()))
    }
}

impl<V: 'static> Trigger<V> {
    fn new(cause: Cause) -> Self {
        Self { sources: vec![Source { cause, ops: Vec::new() }], stages: 0, value: PhantomData }
    }

    fn then<W>(mut self, op: Op) -> Trigger<W> {
        self.sources.iter_mut().for_each(|source| source.ops.push(op.clone()));
        let stages = self.stages + u16::from(matches!(op, Op::Delay { .. }));
        Trigger { sources: self.sources, stages, value: PhantomData }
    }

    /// Lets through the values for which `keep` is true.
    pub fn filter(self, keep: impl Fn(&V) -> bool + Send + Sync + 'static) -> Self {
        self.then(Op::Convert(Arc::new(move |value, next| {
            if value.downcast_ref().is_some_and(&keep) {
                next(value);
            }
        })))
    }

    /// Turns each value into another.
    pub fn map<W: 'static>(self, map: impl Fn(&V) -> W + Send + Sync + 'static) -> Trigger<W> {
        self.then(Op::Convert(Arc::new(move |value, next| {
            if let Some(value) = value.downcast_ref() {
                next(&map(value));
            }
        })))
    }

    /// Fires when either does. Triggers with different values merge once they are mapped to one type, such as `()`.
    pub fn merge(mut self, mut other: Self) -> Self {
        for op in other.sources.iter_mut().flat_map(|source| &mut source.ops) {
            if let Op::Delay { stage, .. } = op {
                *stage += self.stages;
            }
        }
        self.sources.append(&mut other.sources);
        Self { stages: self.stages + other.stages, ..self }
    }

    /// Lets a value through, and then drops all for this long. A member's trigger counts in that member's time.
    pub fn throttle(self, wait: impl Into<Wait>) -> Self {
        let stage = self.stages;
        self.then(Op::Delay { stage, wait: wait.into(), debounce: false })
    }

    /// Lets the last value through once none has come for this long. A member's trigger counts in that member's time.
    pub fn debounce(self, wait: impl Into<Wait>) -> Self {
        let stage = self.stages;
        self.then(Op::Delay { stage, wait: wait.into(), debounce: true })
    }
}

impl<V> Clone for Trigger<V> {
    fn clone(&self) -> Self {
        Self { sources: self.sources.clone(), ..*self }
    }
}
