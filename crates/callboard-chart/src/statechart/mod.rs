//! The controller that runs a chart on an actor.

mod changes;
mod host;
mod saved;
mod time_outs;

use std::{borrow::Cow, collections::BTreeSet, fmt, sync::Arc};

use callboard_core::{
    Actor, Checksum, Controller, Cx, Describe, DescribeSystem, EndReason, Error, FieldHint, Inspect, Result, System,
    VarChanged, WorldCx, tools::Merge,
};
use host::{ActorHost, Held};
use saved::Saved;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use thin_vec::ThinVec;

use crate::{
    diagnostic::{Diagnostic, quoted},
    events::{Signal, UNNAMED, shared},
    interpreter::{Configuration, Failure, Interpreter},
    library::{ActionResult, Charts, GameFn, GuardFn, LinkedChart, look_up},
    outline::describe,
    plugin::is_game_event,
    program::ROOT,
};

/// Runs a chart on its actor, from `begin_play` to `end_play`. A prefab writes it as `Statechart(chart: "bat")`.
///
/// It holds only the active states, the histories and the timers. To run several charts, put each on a part.
#[derive(Clone)]
pub struct Statechart(Repr);

#[derive(Clone)]
enum Repr {
    /// States by name: before the chart starts, and after loading.
    Saved(Box<Saved>),
    Live(Live),
}

#[derive(Clone)]
struct Live {
    chart: Arc<LinkedChart>,
    configuration: Configuration,
    held: ThinVec<Held>,
    /// The function to call, if the whole tick is one call. Its address differs from actor to actor, so the processor
    /// mispredicts the branch; keeping it here and not in the chart resolves that branch sooner.
    only_call: Option<GameFn>,
}

impl Statechart {
    /// Runs the chart that was registered under this name.
    pub fn new(chart: impl Into<Cow<'static, str>>) -> Self {
        Self(Repr::Saved(Box::new(Saved::new(shared(chart.into())))))
    }

    /// The name of its chart.
    pub fn chart(&self) -> &str {
        match &self.0 {
            Repr::Saved(saved) => &saved.chart,
            Repr::Live(live) => &live.chart.name,
        }
    }

    /// Whether this state is active, at any depth.
    pub fn is_in(&self, state: &str) -> bool {
        self.active().any(|active| active == state)
    }

    /// The active states, in the order in which the chart lists them: each parent before its children.
    pub fn active(&self) -> impl Iterator<Item = &str> {
        self.states().map(|(name, _)| name)
    }

    /// The active states that have no children: one for each parallel region.
    pub fn leaves(&self) -> impl Iterator<Item = &str> {
        self.states().filter(|(_, leaf)| *leaf).map(|(name, _)| name)
    }

    /// Each active state's name, and whether it is a leaf.
    fn states(&self) -> impl Iterator<Item = (&str, bool)> {
        let (saved, live) = match &self.0 {
            Repr::Saved(saved) => (Some(saved), None),
            Repr::Live(live) => (None, Some(live)),
        };
        let nodes = live
            .into_iter()
            .flat_map(|live| live.configuration.active.iter().map(|state| live.chart.program.node(state)));
        let saved = saved.into_iter().flat_map(|saved| &saved.active).map(|(name, leaf)| (&**name, *leaf));
        saved.chain(nodes.map(|node| (&*node.name, node.children.is_empty())))
    }

    /// Binds it to the chart that the app now has under its name.
    #[inline]
    fn live(&mut self, cx: &mut Cx) -> Result<&mut Live> {
        let current = look_up(&Charts::of(cx)?.compiled()?.charts, "chart", self.chart())?;
        if !matches!(&self.0, Repr::Live(live) if Arc::ptr_eq(&live.chart, current) && live.configuration.last() != ROOT)
        {
            self.0 = Repr::Live(self.to_saved().into_owned().bind(current.clone(), cx));
        }
        match &mut self.0 {
            Repr::Live(live) => Ok(live),
            Repr::Saved(_) => unreachable!("it was bound above"),
        }
    }

    #[cold]
    #[inline(never)]
    fn bind_and_simulate(&mut self, cx: &mut Cx) -> Result {
        self.live(cx)?;
        self.simulate(cx)
    }

    #[inline(never)]
    fn tick_in_full(&mut self, cx: &mut Cx) -> Result {
        match &mut self.0 {
            Repr::Live(live) if live.configuration.last() != ROOT => live.run(cx, |run| run.tick()),
            _ => self.live(cx).map(drop),
        }
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Cx) -> Result {
        let live = self.live(cx)?;
        live.handle_event(signal.name(), live.chart.program.classes.of(signal.name()), cx)
    }

    /// Whether a transition of any chart names an event.
    fn is_named(cx: &WorldCx, event: &str) -> bool {
        let compiled = cx.service::<Charts>().ok().and_then(|charts| charts.compiled().ok());
        compiled.is_some_and(|all| all.charts.values().any(|chart| chart.program.classes.of(event) != UNNAMED))
    }

    /// Handles a typed event, but only if one of the chart's descriptors names it. Otherwise `*` would catch every
    /// contact and every change of a variable.
    fn event(&mut self, name: &'static str, cx: &mut Cx) -> Result {
        if !is_game_event(name) {
            return Ok(());
        }
        let live = self.live(cx)?;
        match live.chart.program.classes.of(name) {
            UNNAMED => Ok(()),
            class => live.handle_event(name, class, cx),
        }
    }

    fn time_out(&mut self, due: &TimeOut, cx: &mut Cx) -> Result {
        if due.node != cx.me() {
            return Ok(());
        }
        let live = self.live(cx)?;
        let class = live.chart.program.timeouts.get(&*due.name).map(|&(class, _)| class);
        class.map_or(Ok(()), |class| live.handle_event(&due.name, class, cx))
    }

    fn variable_changed(&mut self, _: &VarChanged, cx: &mut Cx) -> Result {
        let live = self.live(cx)?;
        if live.configuration.active.intersects(&live.chart.program.watching) {
            live.run(cx, |run| run.complete())
        } else {
            Ok(())
        }
    }
}

impl Controller for Statechart {
    fn describe(this: &mut Describe<Self>) {
        for field in ["digest", "active", "history", "held", "time_outs"] {
            this.hint(field, FieldHint::Internal);
        }
        this.on(Self::signal).on(Self::time_out).on(Self::variable_changed).on_any(Self::is_named, Self::event);
        this.check(|this, content| {
            // One that the editor has just added has no name yet.
            if let Some(charts) = content.service::<Charts>().filter(|_| !this.chart().is_empty()) {
                content.field("chart", look_up(&charts.registry().charts, "chart", this.chart()));
            }
        });
        this.state_names(|chart| chart.leaves().collect::<Vec<_>>().join(", "));
    }

    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        let chart = look_up(&Charts::of(cx)?.compiled()?.charts, "chart", self.chart())?.clone();
        if let Some(need) = chart.program.needs.iter().find(|need| cx.vars(cx.me()).all(|(name, _)| name != need.text))
        {
            let diagnostic =
                Diagnostic::new(need.location, "needs", format!("the actor has no variable {}", quoted(&need.text)));
            return Err(diagnostic.nearest(&need.text, cx.vars(cx.me()).map(|(name, _)| name)).within(&chart));
        }
        let mut live = Live::new(chart, Configuration::default(), ThinVec::new());
        live.start(cx);
        self.0 = Repr::Live(live);
        Ok(())
    }

    #[inline(always)]
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        // A merge has made sure that a live chart is the current one.
        let Repr::Live(live) = &mut self.0 else { return self.bind_and_simulate(cx) };
        if let Some(code) = live.only_call {
            return match code.call(cx) {
                Ok(None) => Ok(()),
                answer => live.finish_tick(answer, cx),
            };
        }
        let Some(fast_tick) = live.chart.fast_tick(live.configuration.last()) else { return self.tick_in_full(cx) };
        let answer = fast_tick.code.call(cx);
        // A guard only reads, so the interpreter can safely ask again a guard that held or failed.
        let is_false = |guard: &GuardFn| matches!(guard(cx), Ok(false));
        if matches!(answer, Ok(None)) && !fast_tick.has_expressions && fast_tick.guards.iter().all(is_false) {
            return Ok(());
        }
        live.finish_tick(answer, cx)
    }

    fn end_play(&mut self, _: EndReason, cx: &mut Cx) -> Result {
        // A migration removes the controllers whose chart is gone, and their timers end with them.
        let is_gone =
            |cx: &Cx| Charts::of(cx).and_then(Charts::compiled).is_ok_and(|all| !all.charts.contains_key(self.chart()));
        if self.active().next().is_none() || is_gone(cx) { Ok(()) } else { self.live(cx)?.run(cx, |run| run.stop()) }
    }
}

impl Live {
    fn new(chart: Arc<LinkedChart>, configuration: Configuration, held: ThinVec<Held>) -> Self {
        Self { only_call: chart.only_call(configuration.last()), chart, configuration, held }
    }

    /// Starts the chart. An error in an entry action is a fault, but no reason for the actor not to start.
    fn start(&mut self, cx: &mut Cx) {
        let outcome = self.run(cx, |run| run.start());
        if let Err(error) = outcome.and(set_ticking(cx, self.ticks())) {
            cx.report(error);
        }
    }

    fn handle_event(&mut self, name: &str, class: u32, cx: &mut Cx) -> Result {
        self.run(cx, |run| run.handle_event(name, class))
    }

    #[inline(never)]
    fn finish_tick(&mut self, answer: ActionResult, cx: &mut Cx) -> Result {
        let (action, location) =
            self.chart.fast_tick(self.configuration.last()).and_then(|tick| tick.action).unwrap_or_default();
        let outcome = self.chart.outcome(action, answer);
        self.run(cx, |run| run.finish_tick(outcome, location))
    }

    #[inline]
    fn ticks(&self) -> bool {
        self.configuration.active.intersects(&self.chart.program.ticking)
    }

    #[inline(always)]
    fn run<'a, 'b>(
        &'a mut self,
        cx: &'a mut Cx<'b>,
        work: impl FnOnce(&mut Interpreter<'a, ActorHost<'a, 'b>>),
    ) -> Result {
        let ticked = self.ticks();
        let chart = &*self.chart;
        // The cached call is cleared first, so that it is not stale if the work panics.
        self.only_call = None;
        let mut run =
            Interpreter::new(&chart.program, &mut self.configuration, ActorHost { chart, held: &mut self.held, cx });
        work(&mut run);
        let outcome = run.finish();
        self.only_call = chart.only_call(run.active().last().unwrap_or(ROOT));
        if run.active().intersects(&chart.program.ticking) != ticked {
            set_ticking(run.host().cx, !ticked)?;
        }
        outcome.map_err(|failure| fault(chart, *failure, run.host().cx))
    }
}

fn set_ticking(cx: &mut Cx, ticking: bool) -> Result {
    let me = cx.me();
    if cx.is_alive(me) && cx.has::<Statechart>(me) {
        cx.set_ticking::<Statechart>(me, ticking)?;
    }
    Ok(())
}

#[cold]
fn fault(chart: &LinkedChart, failure: Failure, cx: &mut Cx) -> Error {
    let mut message = failure.message.into_string();
    // A chart in an endless loop is disabled, since each signal or variable that the loop wrote would restart it.
    let me = cx.me();
    if failure.runaway && cx.set_enabled::<Statechart>(me, false).is_ok() {
        message += "; the actor's chart is now disabled";
    }
    Diagnostic::new(failure.location, "", message).within(chart)
}

impl Diagnostic {
    fn within(&self, chart: &LinkedChart) -> Error {
        self.locate(chart.source.as_ref(), &describe(&chart.name)).into()
    }
}

impl fmt::Debug for Statechart {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Statechart").field(&self.chart()).field(&self.active().collect::<Vec<_>>()).finish()
    }
}

/// The event of an `after` transition.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct TimeOut {
    /// The node that set the timer. An actor's parts receive its events too, and may be on the same chart.
    node: Actor,
    name: SmolStr,
}

/// It does nothing. Saves of format 1 hold it, and so need a system of its name.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Reloader {
    content: Option<Checksum>,
}

impl System for Reloader {
    fn describe(_: &mut DescribeSystem<Self>) {}
}

/// Moves every actor to the chart that the app now has under its name.
pub(crate) fn follow_charts(cx: &mut WorldCx, merge: &mut Merge) -> Result {
    for node in cx.actors::<Statechart>() {
        let states =
            |chart: &Statechart| chart.leaves().collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(", ");
        let (before, after) = cx.call(node, |this: &mut Statechart, cx| {
            let before = states(this);
            if !before.is_empty()
                && let Err(error) = this.live(cx)
            {
                cx.report(error);
            }
            (before, states(this))
        })?;
        if before != after {
            merge.note(cx, node, format_args!("its chart was in {before}, and is in {after}"));
        }
    }
    Ok(())
}
