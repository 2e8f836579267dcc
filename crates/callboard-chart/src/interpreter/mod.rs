//! Runs a chart as SCXML 1.0, Appendix D, prescribes. The queue of external events is the host's.

mod actions;
mod microstep;

use smallvec::SmallVec;
use smol_str::SmolStr;
use thin_vec::ThinVec;

use crate::{
    diagnostic::{Location, quoted},
    events::ClassifiedEvent,
    expr::Scalar,
    program::{Delayed, Edge, Program, ROOT, RoutePlanner, ScopedOp},
    state_set::StateSet,
};

/// How many of its last steps, and how many states, the fault of an endless loop shows.
const REPORTED_STEPS: u32 = 100;
const REPORTED_STATES: usize = 12;

/// What a chart needs from the world around it. Guards, actions, machine states and sequences are given as positions in
/// the program's imports.
pub(crate) trait Host {
    fn variable(&self, name: &str) -> Scalar;
    fn set_variable(&mut self, name: &str, value: Scalar) -> Result<(), Box<str>>;
    fn session(&self) -> Scalar;
    fn guard(&self, guard: u32) -> Result<bool, Box<str>>;
    fn call(&mut self, action: u32) -> ActionOutcome;
    fn run_scoped_op(&mut self, op: ScopedOp) -> Result<(), Box<str>>;
    fn send(&mut self, event: &SmolStr);
    fn send_later(&mut self, delayed: &Delayed) -> Result<(), Box<str>>;
    fn cancel(&mut self, id: &str);
    fn cancel_all(&mut self);
    fn log(&mut self, text: &str);
    fn entered(&mut self, state: u32);
    fn exited(&mut self, state: u32);
}

/// What an action of the game returned: an event to raise if any, or its error as text.
pub(crate) type ActionOutcome = Result<Option<&'static str>, Box<str>>;

/// Where one actor is in a chart.
#[derive(Clone, Debug, Default)]
pub(crate) struct Configuration {
    pub active: StateSet,
    /// Sorted pairs of a history and a state that it remembers.
    pub history_values: ThinVec<(u32, u32)>,
    /// The last active state between runs, or the root if there is none.
    last: u32,
}

impl Configuration {
    pub fn new(active: StateSet, history_values: ThinVec<(u32, u32)>) -> Self {
        Self { last: active.last().unwrap_or(ROOT), active, history_values }
    }

    #[inline]
    pub fn last(&self) -> u32 {
        self.last
    }
}

/// An error that the chart did not handle. The configuration is legal all the same.
#[derive(Debug)]
pub(crate) struct Failure {
    pub location: Location,
    pub message: Box<str>,
    /// Whether the chart was stopped in an endless loop.
    pub runaway: bool,
}

/// An internal event.
#[derive(Clone, Copy)]
struct InternalEvent<'a> {
    name: &'a str,
    class: u32,
}

impl<'a> From<&'a ClassifiedEvent> for InternalEvent<'a> {
    #[inline]
    fn from(event: &'a ClassifiedEvent) -> Self {
        Self { name: &event.name, class: event.class }
    }
}

type Selection<'a> = SmallVec<[&'a Edge; 4]>;

/// Runs one actor's chart for one macrostep.
pub(crate) struct Interpreter<'a, H> {
    program: &'a Program,
    configuration: &'a mut Configuration,
    host: H,
    /// The name of the event that is being handled.
    event: Option<&'a str>,
    raised: SmallVec<[InternalEvent<'a>; 4]>,
    /// How many of `raised` have been taken.
    taken: usize,
    /// The errors among `raised` that no transition has caught, each with its place in that queue.
    failures: ThinVec<(usize, Box<Failure>)>,
    /// Whether game code may still panic in the middle of a step.
    in_progress: bool,
}

/// A panic in the middle of a step would leave an illegal configuration, so the active states are cleared. The chart
/// starts again if it is ever run again.
impl<H> Drop for Interpreter<'_, H> {
    #[inline]
    fn drop(&mut self) {
        if self.in_progress {
            self.configuration.active.clear();
        }
        self.configuration.last = self.configuration.active.last().unwrap_or(ROOT);
    }
}

impl<'a, H: Host> Interpreter<'a, H> {
    #[inline]
    pub fn new(program: &'a Program, configuration: &'a mut Configuration, host: H) -> Self {
        Self {
            program,
            configuration,
            host,
            event: None,
            raised: SmallVec::new(),
            taken: 0,
            failures: ThinVec::new(),
            in_progress: true,
        }
    }

    pub fn host(&mut self) -> &mut H {
        &mut self.host
    }

    #[inline]
    pub fn active(&self) -> &StateSet {
        &self.configuration.active
    }

    /// Ends the run, with the first error that the chart did not catch.
    #[inline]
    pub fn finish(&mut self) -> Result<(), Box<Failure>> {
        self.in_progress = false;
        if self.failures.is_empty() { Ok(()) } else { Err(self.failures.swap_remove(0).1) }
    }

    /// Gives the variables their defaults and enters the initial states.
    pub fn start(&mut self) {
        let program = self.program;
        self.configuration.active = StateSet::new(program.states.len());
        self.declare();
        let route =
            RoutePlanner::new(program, &self.configuration.history_values).route(ROOT, &program.node(ROOT).initial);
        self.execute(&program.node(ROOT).initial_actions);
        self.enter(&route);
        self.complete();
    }

    /// Enters a state that is active already as if by default, or with `region` only that child of a parallel state.
    pub fn enter_below(&mut self, state: u32, region: Option<u32>) {
        let node = self.program.node(state);
        let targets = if region.is_some() { region.as_slice() } else { &node.initial };
        let route = RoutePlanner::new(self.program, &self.configuration.history_values).route(state, targets);
        if region.is_none() {
            self.execute(&node.initial_actions);
        }
        self.enter(&route);
    }

    /// Gives the variables that have no value their defaults.
    pub fn declare(&mut self) {
        for block in &self.program.setup {
            self.execute(block);
        }
    }

    /// Handles an event of this class, and all that follows from it. It must be the first thing that the run does.
    pub fn handle_event(&mut self, name: &'a str, class: u32) {
        if self.is_finished() {
            return;
        }
        self.event = Some(name);
        let last = self.configuration.last;
        if self.program.node(last).is_in_region {
            let mut selection = Selection::new();
            self.select(Some(class), &mut selection);
            self.microstep(&selection);
        } else if let Some(edge) = self.first_enabled(last, Some(class)) {
            self.microstep(&[edge]);
        }
        self.complete();
    }

    /// Like [`tick`](Self::tick), when its one action has been called already.
    #[inline]
    pub fn finish_tick(&mut self, outcome: ActionOutcome, location: Location) {
        match outcome {
            // Nothing can come before the event, so it need not be queued.
            Ok(Some(name)) if !self.configuration.active.intersects(&self.program.eventless) => {
                self.handle_event(name, self.program.classes.of(name));
            }
            _ => {
                self.raise_outcome(outcome, location);
                self.complete();
            }
        }
    }

    /// Runs the active states' updates, then takes the eventless transitions that have become enabled.
    #[inline]
    pub fn tick(&mut self) {
        let mut from = 0;
        while let Some(state) = self.configuration.active.first_in(from..u32::MAX) {
            self.execute(&self.program.node(state).update);
            from = state + 1;
        }
        self.complete();
    }

    /// Leaves every active state, innermost first.
    pub fn stop(&mut self) {
        if self.is_finished() {
            // Its exit actions ran when the chart finished.
            self.configuration.active.clear();
        }
        self.leave(ROOT);
    }

    /// Takes eventless transitions and internal events until there are none: the rest of a macrostep.
    #[inline]
    pub fn complete(&mut self) {
        if self.raised.is_empty() && !self.configuration.active.intersects(&self.program.eventless) {
            return;
        }
        self.run_to_completion();
    }

    fn run_to_completion(&mut self) {
        let mut selection = Selection::new();
        let mut looping = Vec::new();
        let mut after_error = false;
        for step in 0.. {
            selection.clear();
            if self.configuration.active.intersects(&self.program.eventless) {
                let known = self.raised.len();
                self.select(None, &mut selection);
                // A condition that fails is tried again after its own error event, which must not go on for ever.
                if after_error {
                    self.raised.truncate(known);
                    self.failures.retain(|(place, _)| *place < known);
                }
            }
            if (selection.is_empty() && self.taken == self.raised.len()) || self.is_finished() {
                break;
            }
            if step == self.program.step_limit {
                return self.runaway(looping);
            }
            after_error = selection.is_empty() && self.take_raised(&mut selection);
            if self.program.step_limit - step <= REPORTED_STEPS {
                looping.extend(selection.iter().take(REPORTED_STATES).map(|edge| (edge.source, edge.location)));
            }
            self.microstep(&selection);
        }
    }

    /// Selects the transitions for the next internal event, and says whether that was an error which enabled none.
    #[inline]
    fn take_raised(&mut self, selection: &mut Selection<'a>) -> bool {
        let (place, event) = (self.taken, self.raised[self.taken]);
        self.taken += 1;
        self.event = Some(event.name);
        self.select(Some(event.class), selection);
        let Ok(failure) = self.failures.binary_search_by_key(&place, |(place, _)| *place) else { return false };
        // Catching an error takes a transition that names it: `*` must not hide one.
        let names_it = |edge: &&Edge| edge.classes.iter().any(|range| range.start > 0 && range.contains(&event.class));
        if selection.iter().any(names_it) {
            self.failures.remove(failure);
        }
        selection.is_empty()
    }

    #[inline]
    fn is_finished(&self) -> bool {
        self.configuration.active.intersects(&self.program.ends)
    }

    #[cold]
    fn fail(&mut self, location: Location, message: Box<str>) {
        self.failures.push((self.raised.len(), Box::new(Failure { location, message, runaway: false })));
        self.raised.push((&self.program.error).into());
    }

    #[cold]
    fn runaway(&mut self, mut looping: Vec<(u32, Location)>) {
        looping.sort_unstable();
        looping.dedup_by_key(|(state, _)| *state);
        let name = |(state, _): &(u32, Location)| quoted(&self.program.node(*state).name);
        let names: Vec<_> = looping.iter().take(REPORTED_STATES).map(name).collect();
        let mut message = format!("stopped at the limit of {} steps at once", self.program.step_limit);
        if !names.is_empty() {
            message += &format!(", in a loop through {}", names.join(", "));
        }
        if let Some((_, earlier)) = self.failures.first() {
            message += &format!("; before that, {}", earlier.message);
        }
        let location = looping.first().and_then(|(_, location)| *location);
        self.failures.insert(0, (0, Box::new(Failure { location, message: message.into(), runaway: true })));
    }
}
