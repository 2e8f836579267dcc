//! What the editor gathers from each tick: breakpoints, one actor's hooks, changes of state and times.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::LazyLock,
    time::{Duration, Instant},
};

use callboard_core::{Actor, Inspect, Trace, World, tools::Timing};

/// The most lines in the activity list.
const MAX_LINES: usize = 4000;
/// The profiler shows means over this long.
const PERIOD: Duration = Duration::from_millis(500);

/// Where play pauses by itself.
#[derive(Clone)]
pub(crate) struct Breakpoints {
    pub on_fault: bool,
    /// The names of states of machines and charts, on any actor.
    pub states: BTreeSet<String>,
    pub endings: BTreeSet<Actor>,
}

impl Default for Breakpoints {
    fn default() -> Self {
        Self { on_fault: true, states: BTreeSet::new(), endings: BTreeSet::new() }
    }
}

/// Why play has paused.
pub(crate) struct Halt {
    pub reason: String,
    pub actor: Option<Actor>,
}

impl Breakpoints {
    pub fn entered(&self, trace: &[Trace]) -> Option<Halt> {
        trace.iter().filter(|line| line.hook == "enter").find_map(|line| {
            // A chart's states are not types.
            let state = if line.detail.is_empty() { line.type_name } else { &line.detail };
            let reason = format!("{state} was entered");
            self.states.contains(state).then_some(Halt { reason, actor: line.actor })
        })
    }

    /// Pauses for an actor that has ended. `alive` holds the actors with a breakpoint that were alive before the tick.
    pub fn ended(alive: &[Actor], world: &World) -> Option<Halt> {
        let actor = *alive.iter().find(|&&actor| !world.is_alive(actor))?;
        let why = world.end_reason(actor).map(|reason| format!(" ({reason:?})")).unwrap_or_default();
        Some(Halt { reason: format!("{actor} ended{why}"), actor: Some(actor) })
    }
}

/// What the panels that are open want gathered. Tracing is slow, so it is off unless one does.
#[derive(Clone, Copy, Default)]
pub(crate) struct WatchOptions {
    pub activity: Option<Actor>,
    pub transitions: bool,
    pub times: bool,
    /// The host wants the whole trace.
    pub trace: bool,
}

/// The hooks of one actor and its parts, up to a tick.
#[derive(Default)]
pub(crate) struct Activity {
    pub of: Option<(Actor, u64)>,
    pub lines: VecDeque<Trace>,
}

impl Activity {
    pub fn note(&mut self, node: Actor, trace: &[Trace], world: &World) {
        let concerns = |line: &&Trace| line.actor.is_some_and(|it| it == node || world.actor_of(it) == Some(node));
        self.lines.extend(trace.iter().filter(concerns).cloned());
        self.lines.drain(..self.lines.len().saturating_sub(MAX_LINES));
        self.of = Some((node, world.tick()));
    }
}

/// The changes of state that have been seen in this play.
#[derive(Default)]
pub(crate) struct SeenTransitions(pub BTreeSet<SeenTransition>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SeenTransition {
    pub machine: &'static str,
    pub from: String,
    pub to: String,
}

impl SeenTransitions {
    pub fn note(&mut self, trace: &[Trace]) {
        let changes = trace.iter().filter(|line| line.hook == "transition");
        self.0.extend(changes.filter_map(|line| {
            let (from, to) = line.detail.split_once(" -> ")?;
            Some(SeenTransition { machine: line.type_name, from: from.into(), to: to.into() })
        }));
    }
}

pub(crate) fn clock() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

#[derive(Default)]
pub(crate) struct Profile {
    /// The mean of each tick, or for the render phases of each frame, by phase and type.
    pub means: BTreeMap<(&'static str, &'static str), Duration>,
    sums: BTreeMap<(&'static str, &'static str), Duration>,
    pub ticks: u32,
    pub frames: u32,
    since: Duration,
}

impl Profile {
    pub const STEP_PHASES: [&str; 5] = ["input", "before_simulate", "simulate", "after_simulate", "settle"];
    pub const FRAME_PHASES: [&str; 2] = ["render", "after_render"];

    pub fn add(&mut self, timings: Vec<Timing>) {
        for it in timings {
            *self.sums.entry((it.phase, it.type_name)).or_default() += it.time;
        }
    }

    /// Works out the means if they are due. While no tick runs, the last ones stay.
    pub fn end_frame(&mut self, paused: bool) {
        if self.ticks > 0 && (paused || self.means.is_empty() || clock() - self.since >= PERIOD) {
            let count = |phase| if Self::FRAME_PHASES.contains(&phase) { self.frames.max(1) } else { self.ticks };
            let means = self.sums.iter().map(|(&key, &sum)| (key, sum / count(key.0))).collect();
            *self = Self { means, since: clock(), ..Self::default() };
        }
    }
}
