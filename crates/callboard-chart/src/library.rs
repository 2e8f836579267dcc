//! An app's charts and sequences, and the game's code that they may name.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use callboard_core::{App, Checksum, ContentError, Cx, Error, Inspect, Result, Source};
use smol_str::SmolStr;

use crate::{
    diagnostic::{Diagnostic, Location, quoted},
    limits,
    model::{Chart, SourceText},
    outline::{Outline, describe},
    program::Program,
    ron,
    sequence::{KnownNames, Sequence},
};

pub(crate) type GuardFn = fn(&Cx) -> Result<bool>;
pub(crate) type ActionFn = fn(&mut Cx) -> Result;

pub(crate) type TaskFn = fn(&mut Cx) -> ActionResult;
/// What an action returns: an event to raise, if any.
pub(crate) type ActionResult = Result<Option<&'static str>>;

/// What a chart or a sequence can call.
#[derive(Clone, Copy)]
pub(crate) enum GameFn {
    Action(ActionFn),
    Task(TaskFn),
}

impl GameFn {
    #[inline(always)]
    pub fn call(self, cx: &mut Cx) -> ActionResult {
        match self {
            Self::Action(action) => action(cx).map(|()| None),
            Self::Task(task) => task(cx),
        }
    }
}

/// A [simple tick](Program::simple_tick), with the game's code filled in.
pub(crate) struct FastTick {
    pub code: GameFn,
    pub action: Option<(u32, Location)>,
    pub guards: Box<[GuardFn]>,
    pub has_expressions: bool,
}

/// Puts an actor into a state of a machine, and takes it out again.
#[derive(Clone)]
pub(crate) struct MachineState {
    pub enter: Arc<dyn Fn(&mut Cx) -> Result + Send + Sync>,
    pub exit: ActionFn,
}

#[derive(Clone)]
pub(crate) enum Definition<T> {
    Code(T),
    File(Source),
}

/// The charts, sequences and functions that the game has registered.
#[derive(Clone, Default)]
pub(crate) struct Registry {
    pub charts: BTreeMap<String, Definition<Arc<Chart>>>,
    pub sequences: BTreeMap<String, Definition<Sequence>>,
    pub guards: BTreeMap<String, GuardFn>,
    pub actions: BTreeMap<String, GameFn>,
    pub states: BTreeMap<String, MachineState>,
    pub step_limit: Option<u32>,
    pub duplicate: Option<String>,
}

/// The service that holds an app's charts and sequences. Add to it with [`AddCharts`](crate::AddCharts).
#[derive(Clone, Default)]
pub struct Charts {
    registry: Registry,
    /// Filled in while the app is built.
    compiled: OnceLock<Compiled>,
}

#[derive(Clone)]
pub(crate) struct Compiled {
    pub charts: BTreeMap<String, Arc<LinkedChart>>,
    pub sequences: BTreeMap<String, Sequence>,
}

/// A program, with the game's code in the order of its imports.
pub(crate) struct LinkedChart {
    pub name: SmolStr,
    pub digest: Checksum,
    pub source: Option<Source>,
    pub program: Program,
    pub guards: Vec<GuardFn>,
    pub actions: Vec<GameFn>,
    /// The names of the imported states and sequences. They are shared, so that entering a state or playing a sequence
    /// copies no text.
    pub state_names: Vec<SmolStr>,
    pub sequence_names: Vec<SmolStr>,
    /// The fast tick of each state, for when that state is the last active one.
    fast_ticks: Vec<Option<FastTick>>,
    outline: Outline,
}

impl LinkedChart {
    /// The tick while `last` is the last active state, if it needs no interpreter.
    #[inline]
    pub fn fast_tick(&self, last: u32) -> Option<&FastTick> {
        self.fast_ticks[last as usize].as_ref()
    }

    /// The function of that tick, if the tick is one call and nothing else.
    #[inline]
    pub fn only_call(&self, last: u32) -> Option<GameFn> {
        self.fast_tick(last).filter(|tick| tick.guards.is_empty() && !tick.has_expressions).map(|tick| tick.code)
    }
}

impl Charts {
    /// The charts that came from files, with their names: what to watch for a live reload.
    #[doc(hidden)]
    pub fn chart_files(&self) -> impl Iterator<Item = (&str, &Source)> {
        files(&self.registry.charts)
    }

    /// The sequences that came from files, with their names.
    #[doc(hidden)]
    pub fn sequence_files(&self) -> impl Iterator<Item = (&str, &Source)> {
        files(&self.registry.sequences)
    }

    /// The names of all charts, sorted.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.registry.charts.keys().map(String::as_str)
    }

    /// The states, transitions and warnings of the chart of this name. Building the app logs the warnings too.
    pub fn outline(&self, chart: &str) -> Option<&Outline> {
        Some(&self.compiled.get()?.charts.get(chart)?.outline)
    }

    pub(crate) fn of(cx: &impl Inspect) -> Result<&Self> {
        let missing = |_| Error::msg("the app has no charts or sequences; add `.plugin(ChartPlugin)` to it");
        cx.service::<Self>().map(|charts| &**charts).map_err(missing)
    }

    pub(crate) fn registry(&self) -> &Registry {
        &self.registry
    }

    pub(crate) fn registry_mut(&mut self) -> &mut Registry {
        self.compiled.take();
        &mut self.registry
    }

    pub(crate) fn compiled(&self) -> Result<&Compiled> {
        self.compiled
            .get()
            .ok_or_else(|| Error::msg("the charts were not compiled; add `.plugin(ChartPlugin)` to the app"))
    }

    pub(crate) fn compile(&self, app: &App) -> Result<&Compiled, ContentError> {
        if let Some(compiled) = self.compiled.get() {
            return Ok(compiled);
        }
        let compiled = app.with_types(|| self.registry.compile(app))?;
        Ok(self.compiled.get_or_init(|| compiled))
    }
}

fn files<T>(definition: &BTreeMap<String, Definition<T>>) -> impl Iterator<Item = (&str, &Source)> {
    definition.iter().filter_map(|(name, definition)| match definition {
        Definition::File(source) => Some((name.as_str(), source)),
        Definition::Code(_) => None,
    })
}

/// What is registered as `name`; `what` is its kind.
pub(crate) fn look_up<'a, T>(known: &'a BTreeMap<String, T>, what: &str, name: &str) -> Result<&'a T, Diagnostic> {
    known.get(name).ok_or_else(|| {
        Diagnostic::new(None, "", format!("the game registered no {what} {}", quoted(name)))
            .nearest(name, known.keys().map(String::as_str))
    })
}

impl Registry {
    fn check_action(&self, name: &str) -> Result<(), Diagnostic> {
        look_up(&self.actions, "action", name).map(drop)
    }

    pub fn check_sequence(&self, sequence: &Sequence, controllers: Option<&[&str]>) -> Result<(), Diagnostic> {
        let known = KnownNames { action: &|name| self.check_action(name), controllers };
        sequence.0.iter().try_for_each(|step| step.check(0, &known))
    }

    fn compile(&self, app: &App) -> Result<Compiled, ContentError> {
        let controllers: Vec<&str> = app.controllers().collect();
        let known = KnownNames { action: &|name| self.check_action(name), controllers: Some(&controllers) };
        let (mut charts, mut sequences) = (BTreeMap::new(), BTreeMap::new());
        for (name, definition) in &self.sequences {
            let sequence = match definition {
                Definition::File(source) => ron::sequence(source, &known)?,
                Definition::Code(sequence) => {
                    let locate =
                        |diagnostic: Diagnostic| diagnostic.locate(None, &format!("the sequence {}", quoted(name)));
                    self.check_sequence(sequence, known.controllers).map(|()| sequence.clone()).map_err(locate)?
                }
            };
            sequences.insert(name.clone(), sequence);
        }
        for (name, definition) in &self.charts {
            let chart = match definition {
                Definition::File(source) => Arc::new(Chart::from_source(source)?),
                Definition::Code(chart) => chart.clone(),
            };
            let program = Program { step_limit: self.step_limit.unwrap_or(limits::STEPS), ..chart.compile(name)? };
            let linked = self
                .link(name, &chart, program)
                .map_err(|diagnostic| diagnostic.locate(chart.source.as_ref(), &describe(name)))?;
            for warning in linked.outline.warnings() {
                tracing::warn!("{warning}");
            }
            charts.insert(name.clone(), Arc::new(linked));
        }
        Ok(Compiled { charts, sequences })
    }

    fn link(&self, name: &str, chart: &Chart, program: Program) -> Result<LinkedChart, Diagnostic> {
        /// Looks up each name. The result is `None` for each name that gets a stand-in.
        fn resolve<T: Clone>(
            chart: &Chart,
            names: &[SourceText],
            known: &BTreeMap<String, T>,
            what: &str,
        ) -> Result<Vec<Option<T>>, Diagnostic> {
            let one = |name: &SourceText| match look_up(known, what, &name.text) {
                Err(diagnostic) if !chart.stand_ins => Err(Diagnostic { location: name.location, ..diagnostic }),
                found => Ok(found.ok().cloned()),
            };
            names.iter().map(one).collect()
        }
        let imports = &program.imports;
        let guards = resolve(chart, &imports.guards, &self.guards, "guard function")?;
        let actions = resolve(chart, &imports.actions, &self.actions, "action")?;
        resolve(chart, &imports.states, &self.states, "state")?;
        resolve(chart, &imports.sequences, &self.sequences, "sequence")?;
        const NOTHING: GameFn = GameFn::Action(|_| Ok(()));
        let guards: Vec<GuardFn> = guards.into_iter().map(|guard| guard.unwrap_or(|_| Ok(false))).collect();
        let actions: Vec<GameFn> = actions.into_iter().map(|action| action.unwrap_or(NOTHING)).collect();
        let fast_tick = |state: usize| {
            let simple_tick = program.simple_tick(state as u32)?;
            Some(FastTick {
                code: simple_tick.action.map_or(NOTHING, |(action, _)| actions[action as usize]),
                action: simple_tick.action,
                guards: simple_tick.guards.iter().map(|guard| guards[*guard as usize]).collect(),
                has_expressions: simple_tick.has_expressions,
            })
        };
        Ok(LinkedChart {
            name: SmolStr::new(name),
            digest: Checksum::of(chart),
            source: chart.source.clone(),
            fast_ticks: (0..program.states.len()).map(fast_tick).collect(),
            guards,
            actions,
            state_names: imports.states.iter().map(|name| SmolStr::new(&name.text)).collect(),
            sequence_names: imports.sequences.iter().map(|name| SmolStr::new(&name.text)).collect(),
            outline: Outline::new(name, chart, &program),
            program,
        })
    }
}

impl std::fmt::Debug for Charts {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Charts").field("names", &self.names().collect::<Vec<_>>()).finish_non_exhaustive()
    }
}
