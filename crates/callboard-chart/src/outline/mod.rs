//! Reading a chart, and what can be learnt of it without a game.

mod mermaid;
mod states;

pub use states::{StateKind, StateOutline, TransitionOutline};

use callboard_core::{ContentError, Source, Time};

use crate::{
    compile::compile,
    diagnostic::quoted,
    model::Chart,
    program::{Block, Op, Program, ROOT},
    ron, scxml,
};

impl Chart {
    /// Reads a chart from SCXML if the text starts with `<`, and otherwise from RON.
    pub fn from_source(source: &Source) -> Result<Self, ContentError> {
        let chart = if source.text().trim_start().starts_with('<') {
            scxml::read(source.text()).map_err(|diagnostic| diagnostic.locate(Some(source), ""))?
        } else {
            ron::chart(source)?
        };
        Ok(Self { source: Some(source.clone()), ..chart })
    }

    /// Checks all that does not depend on a game: every name but those of its guards, actions, states and sequences.
    pub fn outline(&self) -> Result<Outline, ContentError> {
        Ok(Outline::new("chart", self, &self.compile("chart")?))
    }

    pub(crate) fn compile(&self, name: &str) -> Result<Program, ContentError> {
        compile(name, self).map_err(|diagnostic| diagnostic.locate(self.source.as_ref(), &describe(name)))
    }

    fn locate_warnings(&self, name: &str, program: &Program) -> Vec<ContentError> {
        /// Only this many warnings are located, since finding a line takes a pass over the file.
        const MAX_WARNINGS: usize = 100;
        let warnings = program.warnings.iter().take(MAX_WARNINGS);
        let mut located: Vec<_> =
            warnings.map(|diagnostic| diagnostic.locate(self.source.as_ref(), &describe(name))).collect();
        if let Some(more @ 1..) = program.warnings.len().checked_sub(MAX_WARNINGS) {
            located.push(ContentError::new(format!("and {more} more warnings")));
        }
        located
    }
}

pub(crate) fn describe(chart: &str) -> String {
    format!("the chart {}", quoted(chart))
}

/// What a tool can show of a chart that has been checked. Get it from a [`Chart`] or from [`Charts`](crate::Charts).
#[derive(Clone, Debug)]
pub struct Outline {
    states: Vec<StateOutline>,
    initial: Vec<usize>,
    warnings: Vec<ContentError>,
    guards: Vec<String>,
    variables: Vec<String>,
    delays: Vec<Time>,
    can_tick: bool,
}

impl Outline {
    pub(crate) fn new(name: &str, chart: &Chart, program: &Program) -> Self {
        let mut states = Vec::new();
        states::collect(&chart.root, 0, program, &mut states);
        let mut delays = Vec::new();
        for node in &program.states {
            let edges = node.on_event.iter().chain(&node.eventless).map(|edge| &edge.actions);
            let blocks = node.enter.iter().chain(&node.exit).chain([&node.update, &node.initial_actions]).chain(edges);
            for block in blocks {
                collect_delays(block, &mut delays);
            }
        }
        Self {
            states,
            initial: program.node(ROOT).initial.iter().copied().map(states::place).collect(),
            warnings: chart.locate_warnings(name, program),
            guards: program.imports.guards.iter().map(|guard| guard.text.clone()).collect(),
            variables: program.variables.iter().map(|name| (**name).to_owned()).collect(),
            delays,
            can_tick: program.ticking.iter().next().is_some(),
        }
    }

    /// Every state, in the order in which the chart lists them: each parent before its children.
    pub fn states(&self) -> &[StateOutline] {
        &self.states
    }

    /// Where the chart starts, as places in [`states`](Self::states).
    pub fn initial(&self) -> &[usize] {
        &self.initial
    }

    /// What is allowed but probably not meant, such as a state that nothing leads to.
    pub fn warnings(&self) -> &[ContentError] {
        &self.warnings
    }

    /// The chart as a Mermaid state diagram.
    pub fn mermaid(&self) -> String {
        mermaid::draw(self)
    }

    /// The names of the game's guards that it calls.
    pub fn guards(&self) -> impl Iterator<Item = &str> {
        self.guards.iter().map(String::as_str)
    }

    /// The names of the variables that it declares.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(String::as_str)
    }

    /// Whether any state has work to do on every tick.
    #[doc(hidden)]
    pub fn can_tick(&self) -> bool {
        self.can_tick
    }

    /// The lengths of its time-outs and delayed signals.
    #[doc(hidden)]
    pub fn delays(&self) -> impl Iterator<Item = Time> {
        self.delays.iter().copied()
    }
}

fn collect_delays(block: &Block, delays: &mut Vec<Time>) {
    for (op, _) in block {
        match op {
            Op::SendLater(delayed) => delays.push(delayed.delay),
            Op::If(branches) => {
                for (_, block) in branches {
                    collect_delays(block, delays);
                }
            }
            _ => {}
        }
    }
}
