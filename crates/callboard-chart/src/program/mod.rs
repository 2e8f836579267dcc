//! A compiled chart: what all actors on it share.

mod route;
mod routine;

pub(crate) use route::{Planner, Route};

use std::{collections::BTreeMap, ops::Range, sync::OnceLock};

use callboard_core::Time;
use smallvec::SmallVec;

use crate::{
    bits::Bits,
    events::{Classes, Occurrence},
    expr::Expr,
    flaw::{Flaw, Spot},
    model::{Kind, Written},
    name::Name,
};

/// The state that stands for the chart itself. It is never in the active set.
pub(crate) const ROOT: u32 = 0;

#[derive(Debug)]
pub(crate) struct Program {
    pub title: Name,
    /// In document order, so that a state's descendants are the run of states after it.
    pub states: Vec<Node>,
    pub by_name: BTreeMap<Box<str>, u32>,
    pub classes: Classes,
    /// The events of `after` transitions, by name. No descriptor matches them, and no signal can pose as one.
    pub timeouts: BTreeMap<Box<str>, u32>,
    pub error: Occurrence,
    /// Gives variables their defaults when the chart starts.
    pub setup: Vec<Block>,
    pub variables: Vec<Name>,
    pub needs: Vec<Written>,
    /// The states that have work on every tick.
    pub ticking: Bits,
    /// The states with an eventless transition that a write to a variable can enable.
    pub watching: Bits,
    pub eventless: Bits,
    /// The final states at the top level.
    pub ends: Bits,
    /// How many steps one run to completion may take.
    pub step_limit: u32,
    pub has_histories: bool,
    pub imports: Imports,
    pub warnings: Vec<Flaw>,
}

/// The names that the game must supply, each with its first use. Operations refer to them by position.
#[derive(Debug, Default)]
pub(crate) struct Imports {
    pub guards: Vec<Written>,
    pub actions: Vec<Written>,
    pub states: Vec<Written>,
    pub sequences: Vec<Written>,
}

#[derive(Debug, Default)]
pub(crate) struct Node {
    pub name: Name,
    pub spot: Spot,
    pub kind: Kind,
    pub parent: u32,
    /// Whether it is inside a parallel state, so that it may not be the only active leaf.
    pub is_in_region: bool,
    /// One past the last descendant.
    pub end: u32,
    /// Without the histories.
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
    pub done: Option<Occurrence>,
}

/// A compiled transition.
#[derive(Debug)]
pub(crate) struct Edge {
    pub spot: Spot,
    pub source: u32,
    pub classes: SmallVec<[Range<u32>; 2]>,
    pub condition: Option<Expr>,
    pub targets: Vec<u32>,
    pub internal: bool,
    pub actions: Block,
    /// Worked out on first use, as doing all at load is quadratic in a wide chart. `None` if it depends on a history.
    pub route: OnceLock<Option<Route>>,
}

pub(crate) type Block = Vec<(Op, Spot)>;

#[derive(Debug)]
pub(crate) enum Op {
    Call(u32),
    Raise(Occurrence),
    Send(Name),
    SendLater(Box<Delayed>),
    Cancel(Name),
    Set(Name, Box<Expr>),
    /// Sets a variable unless it has a value.
    Default(Name, Box<Expr>),
    If(Vec<(Option<(Expr, Spot)>, Block)>),
    Log(Box<str>, Option<Box<Expr>>),
    Guest(Guest),
}

#[derive(Debug)]
pub(crate) struct Delayed {
    pub delay: Time,
    pub event: Name,
    pub id: Option<Name>,
    pub timeout: bool,
}

/// A turn of something that lives as long as a state does.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Guest {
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

    /// From the parent up to the root.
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

    /// Whether these states can be the active ones: one child of each compound state, all of each parallel state.
    pub fn is_legal(&self, active: &Bits) -> bool {
        let complete = |state: u32| {
            let node = self.node(state);
            let count = node.children.iter().filter(|child| active.contains(**child)).count();
            count == if self.is_compound(state) { 1 } else { node.children.len() }
        };
        let placed = |node: &Node| !node.kind.is_history() && (node.parent == ROOT || active.contains(node.parent));
        complete(ROOT) && active.iter().all(|state| state != ROOT && placed(self.node(state)) && complete(state))
    }
}
