//! State machines, in which each state is a type.

mod changes;
mod describe;
mod describe_verbs;
mod dispatch;
mod running;
mod updates;
mod verbs;

pub(crate) use describe::{Cause, DeclaredState};
pub use describe::{DescribeState, DescribeTransition};
pub(crate) use running::{Exit, StateAccess, StateTable};

use crate::base::{Boxed, Data, Result, Types, short_name};
use crate::controller::Describe;
use crate::cx::Cx;
use crate::hook::Hook;
use crate::input::Input;
use serde::{Deserialize, Deserializer, Serialize, de};
use std::any::{TypeId, type_name};
use std::fmt;
use std::marker::PhantomData;

/// Names one machine. It is an empty type, and knows none of its states.
pub trait MachineKind: Sized + 'static {
    /// Declares the machine's requirements, order and input priority, as for any controller.
    fn describe(this: &mut Describe<Machine<Self>>) {
        _ = this;
    }
}

/// One state of a machine, with its own data.
///
/// Adding a state changes neither the machine nor the states that do not lead to it.
///
/// ```
/// # use callboard_core::*;
/// # use serde::{Deserialize, Serialize};
/// struct Lamp;
/// impl MachineKind for Lamp {}
///
/// #[derive(Clone, Serialize, Deserialize)]
/// struct Lit;
/// impl State for Lit {
///     type Machine = Lamp;
/// }
///
/// #[derive(Clone, Serialize, Deserialize)]
/// struct Dark;
/// impl State for Dark {
///     type Machine = Lamp;
///     fn describe(this: &mut DescribeState<Self>) {
///         this.from::<Lit>().after(secs(0.5), |_| Some(Dark));
///     }
/// }
///
/// let app = App::builder().machine::<Lamp>("Lamp").state::<Lit>("Lit").state::<Dark>("Dark").build()?;
/// let mut world = World::new(&app, 0);
/// let lamp = world.edit(|cx| cx.spawn(Machine::new(Lit)))?;
/// (0..30).for_each(|_| world.step(&Inputs::new()));
/// assert!(world.is_in::<Dark>(lamp));
/// # Ok::<(), Error>(())
/// ```
#[allow(unused_variables, reason = "the names of the parameters are documentation")]
pub trait State: Data {
    /// The machine that this is a state of.
    type Machine: MachineKind;

    /// Declares the events that this state handles, and the transitions into it.
    fn describe(this: &mut DescribeState<Self>) {}

    /// Whether this state may be entered now. The first state is not asked.
    fn can_enter(&self, cx: &Cx) -> bool {
        cx.catalog.note_unwritten::<Self>(Hook::CanEnter);
        true
    }

    /// The state has become the current one.
    fn enter(&mut self, cx: &mut Cx) -> Result {
        Ok(())
    }

    /// Each tick, if a player possesses this actor. A change that it asks for is updated in the same tick.
    fn input(&mut self, input: &mut Input, cx: &mut Cx) -> Result {
        Ok(())
    }

    /// Each tick, in the `simulate` phase.
    #[inline]
    fn update(&mut self, cx: &mut Cx) -> Result {
        cx.catalog.note_unwritten::<Self>(Hook::Simulate);
        Ok(())
    }

    /// Whether this state may be left now. It is not asked at the end of play.
    fn can_exit(&self, cx: &Cx) -> bool {
        true
    }

    /// The state is being left. Its timers and subscriptions end after this.
    fn exit(&mut self, cx: &mut Cx) -> Result {
        Ok(())
    }
}

/// The controller that holds a machine's current state. A prefab writes it as `Lamp(Lit)`.
#[derive(Serialize)]
#[serde(transparent, bound = "")]
pub struct Machine<M> {
    pub(crate) state: Boxed,
    #[serde(skip)]
    kind: PhantomData<fn() -> M>,
}

impl<M: MachineKind> Machine<M> {
    /// A machine that enters this state at `begin_play`.
    pub fn new<S: State<Machine = M>>(first: S) -> Self {
        Self { state: Boxed::new(first), kind: PhantomData }
    }
}

impl<M> Clone for Machine<M> {
    fn clone(&self) -> Self {
        Self { state: self.state.clone(), kind: PhantomData }
    }
    fn clone_from(&mut self, from: &Self) {
        self.state.clone_from(&from.state);
    }
}

impl<M> fmt::Debug for Machine<M> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Machine").field(&self.state).finish()
    }
}

impl<'de, M: MachineKind> Deserialize<'de> for Machine<M> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let state = Boxed::deserialize(deserializer)?;
        let belongs = |types: &Types| match &types[types.kind_of(state.id())] {
            info if info.machine == Some(TypeId::of::<Self>()) => Ok(()),
            info => Err(format!("`{}` is not a state of `{}`", info.name, short_name(type_name::<M>()))),
        };
        Types::current(|types| belongs(types)).map_err(de::Error::custom)?;
        Ok(Self { state, kind: PhantomData })
    }
}

/// The answer to a request for a change of state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StateChange {
    /// It will be carried out at the next settle point, in its turn, unless either state refuses then.
    Queued,
    /// The machine is in that type of state, so nothing will happen.
    AlreadyThere,
    /// The actor has ended, so nothing will happen.
    Ended,
}
