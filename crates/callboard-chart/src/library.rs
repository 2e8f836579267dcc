//! An app's charts and sequences, and the game's code that they may name.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use callboard_core::{App, Checksum, ContentError, Cx, Error, Inspect, Result, Source};

use crate::{
    flaw::{Flaw, Spot, quoted},
    limits,
    model::{Chart, Written},
    name::Name,
    outline::{Outline, describe},
    program::Program,
    ron,
    sequence::{Known, Sequence},
};

pub(crate) type GuardFn = fn(&Cx) -> Result<bool>;
pub(crate) type ActionFn = fn(&mut Cx) -> Result;

pub(crate) type TaskFn = fn(&mut Cx) -> Answer;
/// What an action comes to: perhaps an event to raise.
pub(crate) type Answer = Result<Option<&'static str>>;

/// What a chart or a sequence can call.
#[derive(Clone, Copy)]
pub(crate) enum Code {
    Action(ActionFn),
    Task(TaskFn),
}

impl Code {
    #[inline(always)]
    pub fn call(self, cx: &mut Cx) -> Answer {
        match self {
            Self::Action(action) => action(cx).map(|()| None),
            Self::Task(task) => task(cx),
        }
    }
}

/// A [routine](Program::routine), with the game's code filled in.
pub(crate) struct Shortcut {
    pub code: Code,
    pub action: Option<(u32, Spot)>,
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
pub(crate) enum Given<T> {
    Code(T),
    File(Source),
}

/// What was registered.
#[derive(Clone, Default)]
pub(crate) struct Registry {
    pub charts: BTreeMap<String, Given<Arc<Chart>>>,
    pub sequences: BTreeMap<String, Given<Sequence>>,
    pub guards: BTreeMap<String, GuardFn>,
    pub actions: BTreeMap<String, Code>,
    pub states: BTreeMap<String, MachineState>,
    pub step_limit: Option<u32>,
    pub mistake: Option<String>,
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
    pub charts: BTreeMap<String, Arc<Linked>>,
    pub sequences: BTreeMap<String, Sequence>,
    /// Of all charts and sequences.
    pub digest: Checksum,
}

/// A program, with the game's code in the order of its imports.
pub(crate) struct Linked {
    pub name: Name,
    pub digest: Checksum,
    pub source: Option<Source>,
    pub program: Program,
    pub guards: Vec<GuardFn>,
    pub actions: Vec<Code>,
    /// Shared, so that entering a state or playing a sequence copies no text.
    pub state_names: Vec<Name>,
    pub sequence_names: Vec<Name>,
    /// By the last active state.
    shortcuts: Vec<Option<Shortcut>>,
    outline: Outline,
}

impl Linked {
    /// The tick while `last` is the last active state, if it needs no interpreter.
    #[inline]
    pub fn shortcut(&self, last: u32) -> Option<&Shortcut> {
        self.shortcuts[last as usize].as_ref()
    }

    /// The same, if it is one call and nothing else.
    #[inline]
    pub fn only_call(&self, last: u32) -> Option<Code> {
        self.shortcut(last).filter(|tick| tick.guards.is_empty() && !tick.has_expressions).map(|tick| tick.code)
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

fn files<T>(given: &BTreeMap<String, Given<T>>) -> impl Iterator<Item = (&str, &Source)> {
    given.iter().filter_map(|(name, given)| match given {
        Given::File(source) => Some((name.as_str(), source)),
        Given::Code(_) => None,
    })
}

/// What is registered as `name`; `what` is its kind.
pub(crate) fn look_up<'a, T>(known: &'a BTreeMap<String, T>, what: &str, name: &str) -> Result<&'a T, Flaw> {
    known.get(name).ok_or_else(|| {
        Flaw::new(None, "", format!("the game registered no {what} {}", quoted(name)))
            .nearest(name, known.keys().map(String::as_str))
    })
}

impl Registry {
    fn check_action(&self, name: &str) -> Result<(), Flaw> {
        look_up(&self.actions, "action", name).map(drop)
    }

    pub fn check_sequence(&self, sequence: &Sequence, controllers: Option<&[&str]>) -> Result<(), Flaw> {
        let known = Known { action: &|name| self.check_action(name), controllers };
        sequence.0.iter().try_for_each(|step| step.check(0, &known))
    }

    fn compile(&self, app: &App) -> Result<Compiled, ContentError> {
        let controllers: Vec<&str> = app.controllers().collect();
        let known = Known { action: &|name| self.check_action(name), controllers: Some(&controllers) };
        let (mut charts, mut sequences) = (BTreeMap::new(), BTreeMap::new());
        for (name, given) in &self.sequences {
            let sequence = match given {
                Given::File(source) => ron::sequence(source, &known)?,
                Given::Code(sequence) => {
                    let locate = |flaw: Flaw| flaw.locate(None, &format!("the sequence {}", quoted(name)));
                    self.check_sequence(sequence, known.controllers).map(|()| sequence.clone()).map_err(locate)?
                }
            };
            sequences.insert(name.clone(), sequence);
        }
        for (name, given) in &self.charts {
            let chart = match given {
                Given::File(source) => Arc::new(Chart::from_source(source)?),
                Given::Code(chart) => chart.clone(),
            };
            let program = Program { step_limit: self.step_limit.unwrap_or(limits::STEPS), ..chart.compile(name)? };
            let linked =
                self.link(name, &chart, program).map_err(|flaw| flaw.locate(chart.source.as_ref(), &describe(name)))?;
            linked.outline.warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
            charts.insert(name.clone(), Arc::new(linked));
        }
        let digests: Vec<_> = charts.iter().map(|(name, linked)| (name, linked.digest)).collect();
        Ok(Compiled { digest: Checksum::of(&(digests, &sequences)), charts, sequences })
    }

    fn link(&self, name: &str, chart: &Chart, program: Program) -> Result<Linked, Flaw> {
        /// `None` for each name that gets a stand-in.
        fn resolve<T: Clone>(
            chart: &Chart,
            names: &[Written],
            known: &BTreeMap<String, T>,
            what: &str,
        ) -> Result<Vec<Option<T>>, Flaw> {
            let one = |name: &Written| match look_up(known, what, &name.text) {
                Err(flaw) if !chart.stand_ins => Err(Flaw { spot: name.spot, ..flaw }),
                found => Ok(found.ok().cloned()),
            };
            names.iter().map(one).collect()
        }
        let imports = &program.imports;
        let guards = resolve(chart, &imports.guards, &self.guards, "guard function")?;
        let actions = resolve(chart, &imports.actions, &self.actions, "action")?;
        resolve(chart, &imports.states, &self.states, "state")?;
        resolve(chart, &imports.sequences, &self.sequences, "sequence")?;
        const NOTHING: Code = Code::Action(|_| Ok(()));
        let guards: Vec<GuardFn> = guards.into_iter().map(|guard| guard.unwrap_or(|_| Ok(false))).collect();
        let actions: Vec<Code> = actions.into_iter().map(|action| action.unwrap_or(NOTHING)).collect();
        let shortcut = |state: usize| {
            let routine = program.routine(state as u32)?;
            Some(Shortcut {
                code: routine.action.map_or(NOTHING, |(action, _)| actions[action as usize]),
                action: routine.action,
                guards: routine.guards.iter().map(|guard| guards[*guard as usize]).collect(),
                has_expressions: routine.has_expressions,
            })
        };
        Ok(Linked {
            name: Name::new(name),
            digest: Checksum::of(chart),
            source: chart.source.clone(),
            shortcuts: (0..program.states.len()).map(shortcut).collect(),
            guards,
            actions,
            state_names: imports.states.iter().map(|name| Name::new(&name.text)).collect(),
            sequence_names: imports.sequences.iter().map(|name| Name::new(&name.text)).collect(),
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
