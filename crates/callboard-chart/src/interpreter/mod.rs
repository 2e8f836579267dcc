//! Runs a chart as SCXML 1.0, Appendix D, prescribes. The queue of external events is the host's.

mod actions;
mod microstep;

use std::collections::BTreeSet;

use smallvec::SmallVec;

use crate::{
    bits::Bits,
    expr::Scalar,
    flaw::{Spot, quoted},
    name::Name,
    program::{Delayed, Edge, Guest, Planner, Program, ROOT},
};

/// What a chart needs from the world around it. Guards, actions and guests are positions in the program's imports.
pub(crate) trait Host {
    fn variable(&self, name: &str) -> Scalar;
    fn set_variable(&mut self, name: &str, value: Scalar) -> Result<(), Box<str>>;
    fn session(&self) -> Scalar;
    fn guard(&self, guard: u32) -> Result<bool, Box<str>>;
    fn call(&mut self, action: u32) -> Result<(), Box<str>>;
    fn guest(&mut self, turn: Guest) -> Result<(), Box<str>>;
    fn send(&mut self, event: &Name);
    fn send_later(&mut self, delayed: &Delayed) -> Result<(), Box<str>>;
    fn cancel(&mut self, id: &str);
    fn cancel_all(&mut self);
    fn log(&mut self, text: &str);
    fn entered(&mut self, state: u32);
    fn exited(&mut self, state: u32);
}

/// Where one actor is in a chart.
#[derive(Clone, Debug, Default)]
pub(crate) struct Position {
    pub active: Bits,
    /// Sorted pairs of a history and a state that it remembers.
    pub recall: Vec<(u32, u32)>,
}

/// An error that the chart did not handle. The position is legal all the same.
#[derive(Debug)]
pub(crate) struct Failure {
    pub spot: Spot,
    pub message: Box<str>,
    /// Whether the chart was stopped in an endless loop.
    pub runaway: bool,
}

pub(crate) type Outcome = Result<(), Box<Failure>>;

/// An internal event, with its cause if it is `error.execution`.
type Raised<'a> = (&'a crate::events::Occurrence, Option<Box<Failure>>);

type Selection<'a> = SmallVec<[&'a Edge; 4]>;

/// One run to completion.
pub(crate) struct Run<'a, H> {
    program: &'a Program,
    position: &'a mut Position,
    host: H,
    /// The name of the event in hand.
    event: Option<&'a str>,
    raised: SmallVec<[Raised<'a>; 4]>,
    /// How many of `raised` have been taken.
    taken: usize,
    failure: Option<Box<Failure>>,
    moved: bool,
}

impl<'a, H: Host> Run<'a, H> {
    #[inline]
    pub fn new(program: &'a Program, position: &'a mut Position, host: H) -> Self {
        Self { program, position, host, event: None, raised: SmallVec::new(), taken: 0, failure: None, moved: false }
    }

    pub fn host(&mut self) -> &mut H {
        &mut self.host
    }

    /// The active states, if any state has been entered in this run.
    #[inline]
    pub fn moved_to(&self) -> Option<&Bits> {
        self.moved.then_some(&self.position.active)
    }

    /// Gives the variables their defaults and enters the initial states.
    pub fn start(&mut self) -> Outcome {
        let program = self.program;
        self.position.active = Bits::new(program.states.len());
        self.declare();
        let route = Planner::new(program, &self.position.recall).route(ROOT, &program.node(ROOT).initial);
        self.execute(&program.node(ROOT).initial_actions);
        self.enter(&route);
        self.complete()
    }

    /// Gives the variables that have no value their defaults.
    pub fn declare(&mut self) {
        self.program.setup.iter().for_each(|block| self.execute(block));
    }

    /// Handles an external event of this class, and all that follows from it.
    pub fn hear(&mut self, name: &'a str, class: u32) -> Outcome {
        if self.is_finished() {
            return Ok(());
        }
        self.event = Some(name);
        let mut selection = Selection::new();
        self.select(Some(class), &mut selection);
        self.microstep(&selection);
        self.complete()
    }

    /// Runs the active states' updates, then takes the eventless transitions that have become enabled.
    #[inline]
    pub fn tick(&mut self) -> Outcome {
        let mut from = 0;
        while let Some(state) = self.position.active.first_in(from..u32::MAX) {
            self.execute(&self.program.node(state).update);
            from = state + 1;
        }
        self.complete()
    }

    /// Leaves every active state, innermost first.
    pub fn stop(&mut self) -> Outcome {
        if self.is_finished() {
            // Its exit actions ran when the chart finished.
            self.position.active = Bits::new(self.program.states.len());
        }
        self.leave(ROOT);
        self.outcome()
    }

    /// Takes eventless transitions and internal events until there are none: the rest of a macrostep.
    #[inline]
    pub fn complete(&mut self) -> Outcome {
        if self.raised.is_empty() && !self.position.active.meets(&self.program.eventless) {
            return Ok(());
        }
        self.run_to_completion()
    }

    fn run_to_completion(&mut self) -> Outcome {
        let mut selection = Selection::new();
        let mut looping = BTreeSet::new();
        let mut after_error = false;
        for step in 0.. {
            selection.clear();
            if self.position.active.meets(&self.program.eventless) {
                let known = self.raised.len();
                self.select(None, &mut selection);
                // A condition that fails is tried again after its own error event, which must not go on for ever.
                if after_error {
                    self.raised.truncate(known);
                }
            }
            if (selection.is_empty() && self.taken == self.raised.len()) || self.is_finished() {
                break;
            }
            if step == self.program.step_limit {
                return Err(self.runaway(&looping));
            }
            after_error = selection.is_empty() && self.take_raised(&mut selection);
            if step >= self.program.step_limit / 2 {
                looping.extend(selection.iter().map(|edge| (edge.source, edge.spot)));
            }
            self.microstep(&selection);
        }
        self.outcome()
    }

    /// Selects the transitions for the next internal event, and says whether that was an error which enabled none.
    fn take_raised(&mut self, selection: &mut Selection<'a>) -> bool {
        let (event, cause) = &mut self.raised[self.taken];
        let (event, cause) = (*event, cause.take());
        self.taken += 1;
        self.event = Some(&event.name);
        self.select(Some(event.class), selection);
        let Some(cause) = cause else { return false };
        // Catching an error takes a transition that names it: `*` must not hide one.
        let names_it = |edge: &&Edge| edge.classes.iter().any(|range| range.start > 0 && range.contains(&event.class));
        if !selection.iter().any(names_it) {
            self.failure.get_or_insert(cause);
        }
        selection.is_empty()
    }

    #[inline]
    fn is_finished(&self) -> bool {
        self.position.active.meets(&self.program.ends)
    }

    #[inline]
    pub fn outcome(&mut self) -> Outcome {
        let unheard = self.raised[self.taken..].iter_mut().find_map(|(_, cause)| cause.take());
        self.failure.take().or(unheard).map_or(Ok(()), Err)
    }

    #[cold]
    fn fail(&mut self, spot: Spot, message: Box<str>) {
        self.raised.push((&self.program.error, Some(Box::new(Failure { spot, message, runaway: false }))));
    }

    #[cold]
    fn runaway(&mut self, looping: &BTreeSet<(u32, Spot)>) -> Box<Failure> {
        let mut names: Vec<_> = looping.iter().map(|(state, _)| quoted(&self.program.node(*state).name)).collect();
        names.dedup();
        names.truncate(12);
        let mut message = format!("stopped at the limit of {} steps at once", self.program.step_limit);
        if !names.is_empty() {
            message += &format!(", in a loop through {}", names.join(", "));
        }
        if let Err(earlier) = self.outcome() {
            message += &format!("; before that, {}", earlier.message);
        }
        Box::new(Failure { spot: looping.first().and_then(|(_, spot)| *spot), message: message.into(), runaway: true })
    }
}
