//! A compiled chart: what all actors on it share.

mod route;
mod simple_tick;

pub(crate) use route::{Route, RoutePlanner};

use std::{collections::BTreeMap, ops::Range, sync::OnceLock};

use callboard_core::{Checksum, Time};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use smol_str::SmolStr;

use crate::{
    diagnostic::{Diagnostic, Location},
    events::{ClassifiedEvent, EventClasses},
    expr::Expr,
    model::{Kind, SourceText},
    state_set::StateSet,
};

/// The state that stands for the chart itself. It is never in the active set.
pub(crate) const ROOT: u32 = 0;

#[derive(Debug)]
pub(crate) struct Program {
    pub title: SmolStr,
    /// The states in document order, so that a state's descendants are the run of states after it.
    pub states: Vec<Node>,
    pub by_name: BTreeMap<Box<str>, u32>,
    pub classes: EventClasses,
    /// The events of `after` transitions, by name, each with its class. No descriptor matches them, and no signal can pose as one.
    pub timeouts: BTreeMap<Box<str>, (u32, DeclaredTimeOut)>,
    pub error: ClassifiedEvent,
    /// Gives variables their defaults when the chart starts.
    pub setup: Vec<Block>,
    pub variables: Vec<SmolStr>,
    pub needs: Vec<SourceText>,
    /// The states that have work on every tick.
    pub ticking: StateSet,
    /// The states with an eventless transition that a write to a variable can enable.
    pub watching: StateSet,
    pub eventless: StateSet,
    /// The final states at the top level.
    pub ends: StateSet,
    /// How many steps one run to completion may take.
    pub step_limit: u32,
    pub has_histories: bool,
    pub imports: Imports,
    pub warnings: Vec<Diagnostic>,
}

/// What an `after` transition is known by when its chart changes. Saves have these names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct DeclaredTimeOut {
    pub after: Time,
    /// Digests of the names of its targets, if it has any, and of its condition and actions.
    pub to: Option<Checksum>,
    pub does: Checksum,
}

/// The names that the game must supply, each with its first use. Operations refer to them by position.
#[derive(Debug, Default)]
pub(crate) struct Imports {
    pub guards: Vec<SourceText>,
    pub actions: Vec<SourceText>,
    pub states: Vec<SourceText>,
    pub sequences: Vec<SourceText>,
}

#[derive(Debug, Default)]
pub(crate) struct Node {
    pub name: SmolStr,
    pub location: Location,
    pub kind: Kind,
    pub parent: u32,
    /// Whether it is inside a parallel state, so that it may not be the only active leaf.
    pub is_in_region: bool,
    /// One past the last descendant.
    pub end: u32,
    /// Its child states, without the histories.
    pub children: Vec<u32>,
    pub histories: Vec<u32>,
    /// Where a compound state goes by default, or a history that remembers nothing.
    pub initial: Vec<u32>,
    pub initial_actions: Block,
    pub enter: Vec<Block>,
    pub exit: Vec<Block>,
    pub update: Block,
    pub on_event: Vec<Edge>,
    pub eventless: Vec<Edge>,
    pub done: Option<ClassifiedEvent>,
}

/// A compiled transition.
#[derive(Debug)]
pub(crate) struct Edge {
    pub location: Location,
    pub source: u32,
    pub classes: SmallVec<[Range<u32>; 2]>,
    pub condition: Option<Expr>,
    pub targets: Vec<u32>,
    pub internal: bool,
    pub actions: Block,
    /// The states that it leaves and enters. This is worked out on first use, as doing all at load is quadratic in a
    /// wide chart. `None` if it depends on a history.
    pub route: OnceLock<Option<Route>>,
}

pub(crate) type Block = Vec<(Op, Location)>;

#[derive(Debug)]
pub(crate) enum Op {
    Call(u32),
    Raise(ClassifiedEvent),
    Send(SmolStr),
    SendLater(Box<Delayed>),
    Cancel(SmolStr),
    Set(SmolStr, Box<Expr>),
    /// Sets a variable unless it has a value.
    Default(SmolStr, Box<Expr>),
    If(Vec<(Option<(Expr, Location)>, Block)>),
    Log(Box<str>, Option<Box<Expr>>),
    ScopedOp(ScopedOp),
}

#[derive(Debug)]
pub(crate) struct Delayed {
    pub delay: Time,
    pub event: SmolStr,
    pub id: Option<SmolStr>,
    pub timeout: bool,
}

/// Starts or ends something that lasts as long as a state is active: a machine's state, or a sequence.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ScopedOp {
    EnterState(u32),
    ExitState(u32),
    Play { sequence: u32, owner: u32 },
    Stop { owner: u32 },
}

impl Program {
    #[inline]
    pub fn node(&self, state: u32) -> &Node {
        &self.states[state as usize]
    }

    #[inline]
    pub fn descendants(&self, state: u32) -> Range<u32> {
        state + 1..self.node(state).end
    }

    /// A state's ancestors, from its parent up to the root.
    pub fn ancestors(&self, state: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(state), |&state| (state != ROOT).then(|| self.node(state).parent)).skip(1)
    }

    pub fn is_compound(&self, state: u32) -> bool {
        let node = self.node(state);
        node.kind == Kind::State && !node.children.is_empty()
    }

    /// Whether two states, the earlier first, are in different regions of a parallel state.
    pub fn are_orthogonal(&self, first: u32, second: u32) -> bool {
        let common = self.ancestors(first).find(|outer| self.descendants(*outer).contains(&second));
        second >= self.node(first).end && common.is_some_and(|common| self.node(common).kind == Kind::Parallel)
    }
}
