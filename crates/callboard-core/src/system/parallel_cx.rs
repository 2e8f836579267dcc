//! The context of a function that may run on any thread, and what it leaves to be done on the world's.

use crate::base::{Actor, AnyData, Data, Delta, Panic, Result, Rng, Time, catch};
use crate::cx::{Cx, first_rng};
use crate::world_ref::WorldRef;
use smallbox::space::S4;
use smallbox::{SmallBox, smallbox};
use std::marker::PhantomData;

/// What a member gets in [`react_in_parallel`](crate::DescribeSystem::react_in_parallel), from a system `S`.
///
/// It reads the world as that was when the pass began, with the verbs of [`Inspect`](crate::Inspect). The controller
/// types that the pass writes to are [in use](crate::Missing::Running), on every node.
pub struct ParallelCx<'a, S> {
    pub(crate) world: WorldRef<'a>,
    me: Actor,
    delta: Delta,
    /// A copy of the member's stream, once it has been asked for.
    rng: Option<Rng>,
    outbox: &'a mut Outbox,
    system: PhantomData<fn(&mut S)>,
}

/// What some members of a parallel pass have left behind, in their order.
#[derive(Default)]
pub(crate) struct Outbox {
    pub rngs: Vec<(Actor, Rng)>,
    pub deferred: Vec<(Actor, Deferred)>,
}

pub(crate) enum Deferred {
    Work(SmallBox<Work, S4>),
    Failure(Result<Result, Panic>),
}

/// It takes the system, and does something the first time only.
type Work = dyn FnMut(&mut dyn AnyData, &mut Cx) -> Result + Send;

impl<'a, S> ParallelCx<'a, S> {
    /// Runs one member's function, and leaves all that came of it in the outbox.
    #[inline(always)]
    pub(crate) fn run(
        world: WorldRef<'a>,
        me: Actor,
        delta: Delta,
        outbox: &'a mut Outbox,
        code: impl FnOnce(&mut Self) -> Result,
    ) {
        let mut cx = Self { world, me, delta, rng: None, outbox, system: PhantomData };
        let outcome = catch(|| code(&mut cx));
        if let Some(rng) = cx.rng {
            cx.outbox.rngs.push((me, rng));
        }
        if !matches!(outcome, Ok(Ok(()))) {
            cx.outbox.deferred.push((me, Deferred::Failure(outcome)));
        }
    }

    /// The member: an actor, or one of its parts.
    #[inline]
    pub fn me(&self) -> Actor {
        self.me
    }

    /// The seconds that pass for the member in this turn, after time scales.
    #[inline]
    pub fn dt(&self) -> f32 {
        self.delta.seconds
    }

    /// [`dt`](Self::dt), exactly.
    #[inline]
    pub fn delta(&self) -> Time {
        self.delta.time
    }

    /// The member's own stream of random numbers, the same that its hooks draw from.
    pub fn rng(&mut self) -> &mut Rng {
        let (state, me) = (&self.world.records.state, self.me);
        self.rng.get_or_insert_with(|| state.nodes.details(me).rng.clone().unwrap_or_else(|| first_rng(state.seed, me)))
    }

    /// Leaves `work` to be done with the system's data and the member's full context: spawning, sending, destroying,
    /// adding up.
    ///
    /// It runs once every member has been through the pass, on the world's thread. Members take their turns in an order
    /// that no thread affects. It runs even if this member then fails, or an earlier one's work has destroyed it.
    #[inline]
    pub fn afterwards(&mut self, work: impl FnOnce(&mut S, &mut Cx) -> Result + Send + 'static)
    where
        S: Data,
    {
        let mut work = Some(work);
        let once = move |system: &mut dyn AnyData, cx: &mut Cx| {
            work.take().zip(system.get_mut()).map_or(Ok(()), |(work, system)| work(system, cx))
        };
        self.outbox.deferred.push((self.me, Deferred::Work(smallbox!(once))));
    }
}
