//! Adding charts and sequences to an app.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use callboard_core::tools::NameKind;
use callboard_core::{App, AppBuilder, BuildError, Cx, Error, Inspect, Machine, Plugin, Result, Source, State, Value};

use crate::{
    diagnostic::quoted,
    events::Signal,
    library::{Charts, Definition, GameFn, MachineState, Registry},
    model::Chart,
    playing::{Begin, Lease, Sequences},
    sequence::Sequence,
    statechart::{Reloader, Statechart, TimeOut, follow_charts},
};

/// Registers [`Statechart`] and [`Signal`], and what plays sequences. Every verb of [`AddCharts`] adds it.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChartPlugin;

const STATECHART: &str = "Statechart";
const SEQUENCES: &str = "callboard.chart.Sequences";
const SIGNAL: &str = "Signal";
/// The start of the names of this crate's own types.
const OWN: &str = "callboard.chart.";

/// Whether charts and sequences can wait for the event that is registered under this name.
pub(crate) fn is_game_event(name: &str) -> bool {
    name != SIGNAL && !name.starts_with(OWN)
}

fn states_of(app: &App, chart: &str) -> BTreeSet<String> {
    let compiled = app.service::<Charts>().ok().and_then(|charts| charts.compiled().ok()?.charts.get(chart));
    compiled.into_iter().flat_map(|chart| chart.program.by_name.keys()).map(|name| name.to_string()).collect()
}

impl Plugin for ChartPlugin {
    fn starting(&self, app: &mut AppBuilder) {
        app.controller::<Statechart>(STATECHART)
            .optional_event::<Signal>(SIGNAL)
            .optional_event::<TimeOut>("callboard.chart.TimeOut")
            .system("callboard.chart.Reloader", Reloader::default())
            .controller::<Sequences>(SEQUENCES)
            .optional_event::<Begin>("callboard.chart.Begin")
            .optional_event::<Lease>("callboard.chart.Lease")
            .chart_states(states_of)
            .on_merge(follow_charts)
            .on_shift(Sequences::shift)
            .service_mut::<Charts>();
        // Only the name of its chart is content. Where an actor is in that is for `follow_charts` to mend.
        for field in ["digest", "active", "history", "held", "time_outs"] {
            app.progress_field(STATECHART, field);
        }
        app.progress(SEQUENCES);
    }

    fn check(&self, app: &App) -> Result<(), BuildError> {
        let charts = app.service::<Charts>()?;
        if let Some(duplicate) = &charts.registry().duplicate {
            return Err(BuildError::Duplicate(duplicate.clone()));
        }
        charts.compile(app)?;
        Ok(())
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for callboard_core::AppBuilder {}
    impl Sealed for callboard_core::Cx<'_> {}
}
pub(crate) use sealed::Sealed;

/// Registers charts and sequences, and the game's code that they may name. Building the app checks them all.
pub trait AddCharts: Sealed {
    /// Adds a chart, or replaces the one of this name.
    fn chart(&mut self, name: &str, chart: Chart) -> &mut Self;

    /// Adds a chart from a RON or SCXML file, or replaces the one of this name.
    fn chart_file(&mut self, name: &str, source: Source) -> &mut Self;

    /// Adds a sequence for charts and [`play_named`](crate::Play::play_named), or replaces the one of this name.
    fn sequence(&mut self, name: &str, sequence: Sequence) -> &mut Self;

    /// Adds a sequence from a RON file, or replaces the one of this name.
    fn sequence_file(&mut self, name: &str, source: Source) -> &mut Self;

    /// Registers a guard, which an expression calls as `name()`.
    fn chart_guard(&mut self, name: &str, guard: fn(&Cx) -> Result<bool>) -> &mut Self;

    /// Registers an action, which a chart or a sequence calls by name.
    fn chart_action(&mut self, name: &str, action: fn(&mut Cx) -> Result) -> &mut Self;

    /// Registers an action that can answer with an event, such as `arrived`, which the calling chart raises at once.
    ///
    /// That is the cheapest way for code to move a chart on. A sequence sends the answer as a signal.
    fn chart_task(&mut self, name: &str, task: fn(&mut Cx) -> Result<Option<&'static str>>) -> &mut Self;

    /// Lets a chart's state [run](crate::ChartState::runs) a copy of this state of a machine.
    ///
    /// Register the machine and the state as usual. The chart gives the actor the machine, and takes it away again,
    /// so the actor must not have one of its own.
    fn chart_state<S: State>(&mut self, name: &str, state: S) -> &mut Self;

    /// How many steps a chart may take on one event or tick before it counts as an endless loop. The default is 1,000.
    fn chart_step_limit(&mut self, steps: u32) -> &mut Self;
}

fn registry(app: &mut AppBuilder) -> &mut Registry {
    app.plugin(ChartPlugin).service_mut::<Charts>().registry_mut()
}

/// Content is replaced for a live reload, but two pieces of code under one name are a mistake.
fn add_code<T>(
    app: &mut AppBuilder,
    table: fn(&mut Registry) -> &mut BTreeMap<String, T>,
    what: &str,
    name: &str,
    code: T,
) {
    let registry = registry(app);
    if table(registry).insert(name.to_owned(), code).is_some() {
        registry.duplicate = Some(format!("the chart {what} {} is registered twice; remove one", quoted(name)));
    }
}

impl AddCharts for AppBuilder {
    fn chart(&mut self, name: &str, chart: Chart) -> &mut Self {
        self.content(NameKind::Chart.label(name), &chart);
        registry(self).charts.insert(name.to_owned(), Definition::Code(Arc::new(chart)));
        self
    }

    fn chart_file(&mut self, name: &str, source: Source) -> &mut Self {
        // The parsed chart is hashed and not its text, so that comments and line ends do not count. The build reports
        // any mistake.
        self.content(NameKind::Chart.label(name), &Chart::from_source(&source).ok());
        registry(self).charts.insert(name.to_owned(), Definition::File(source));
        self
    }

    fn sequence(&mut self, name: &str, sequence: Sequence) -> &mut Self {
        // The debug text is hashed, since a sequence's events can be serialised only by a finished app.
        self.content(NameKind::Sequence.label(name), &format!("{sequence:?}"));
        registry(self).sequences.insert(name.to_owned(), Definition::Code(sequence));
        self
    }

    fn sequence_file(&mut self, name: &str, source: Source) -> &mut Self {
        self.content(NameKind::Sequence.label(name), &Value::from_ron(&source).ok().map(|steps| steps.to_string()));
        registry(self).sequences.insert(name.to_owned(), Definition::File(source));
        self
    }

    fn chart_guard(&mut self, name: &str, guard: fn(&Cx) -> Result<bool>) -> &mut Self {
        add_code(self, |registry| &mut registry.guards, "guard", name, guard);
        self
    }

    fn chart_action(&mut self, name: &str, action: fn(&mut Cx) -> Result) -> &mut Self {
        add_code(self, |registry| &mut registry.actions, "action", name, GameFn::Action(action));
        self.content(NameKind::Action.label(name), &())
    }

    fn chart_task(&mut self, name: &str, task: fn(&mut Cx) -> Result<Option<&'static str>>) -> &mut Self {
        add_code(self, |registry| &mut registry.actions, "action", name, GameFn::Task(task));
        self.content(NameKind::Action.label(name), &())
    }

    fn chart_step_limit(&mut self, steps: u32) -> &mut Self {
        registry(self).step_limit = Some(steps);
        self.content("the limit of chart steps", &steps)
    }

    fn chart_state<S: State>(&mut self, name: &str, state: S) -> &mut Self {
        let enter = move |cx: &mut Cx| {
            let me = cx.me();
            if cx.has::<Machine<S::Machine>>(me) {
                return Err(Error::msg(
                    "the actor has that state's machine already, of its own or from another active state",
                ));
            }
            cx.add(me, Machine::new(state.clone()))?;
            Ok(())
        };
        let exit = |cx: &mut Cx| {
            let me = cx.me();
            cx.remove::<Machine<S::Machine>>(me)?;
            Ok(())
        };
        add_code(self, |registry| &mut registry.states, "state", name, MachineState { enter: Arc::new(enter), exit });
        self.content(NameKind::Action.label(name), &())
    }
}
