//! Checks a chart and turns it into a program.

mod actions;
mod flow;
mod targets;

use std::{collections::BTreeMap, sync::OnceLock};

use callboard_core::Checksum;
use smol_str::SmolStr;

use actions::Lowering;

use crate::{
    diagnostic::{Diagnostic, quoted},
    events::{self, EventClasses},
    expr::Expr,
    limits,
    model::{Chart, ChartState, Kind, Transition},
    program::{DeclaredTimeOut, Delayed, Edge, Imports, Node, Op, Program, ROOT, ScopedOp},
    state_set::StateSet,
};

pub(crate) fn compile(name: &str, chart: &Chart) -> Result<Program, Diagnostic> {
    let (mut sources, mut states) = (Vec::new(), Vec::new());
    flatten(&chart.root, ROOT, 0, &mut sources, &mut states)?;
    if states[0].children.is_empty() {
        return Err(Diagnostic::new(chart.root.name.location, "states", "the chart has no states"));
    }
    let transitions = sources.iter().flat_map(|source| &source.transitions);
    let classes = EventClasses::new(transitions.flat_map(|transition| &transition.events).map(String::as_str));
    let none = StateSet::new(states.len());
    let mut program = Program {
        title: SmolStr::new(chart.title.as_deref().unwrap_or(name)),
        by_name: index_names(&states)?,
        has_histories: states.iter().any(|node| node.kind.is_history()),
        states,
        error: classes.classify("error.execution"),
        classes,
        timeouts: BTreeMap::new(),
        setup: Vec::new(),
        variables: Vec::new(),
        needs: chart.needs.clone(),
        ticking: none.clone(),
        watching: none.clone(),
        eventless: none.clone(),
        ends: none,
        step_limit: limits::STEPS,
        imports: Imports::default(),
        warnings: chart.warnings.clone(),
    };
    targets::resolve_initials(&mut program, &sources)?;
    let mut lowering = Lowering::new(program, chart, &sources)?;
    for (state, source) in (0..).zip(&sources) {
        lowering.state(state, source, chart.late_binding)?;
    }
    let mut program = lowering.finish();
    flow::check(&mut program)?;
    program.warnings.sort_by_key(|warning| warning.location);
    Ok(program)
}

/// Adds a warning about an unknown name. Only the first few get a suggestion, which takes a pass over all known names.
fn warn<'a>(warnings: &mut Vec<Diagnostic>, warning: Diagnostic, name: &str, known: impl Iterator<Item = &'a str>) {
    const SUGGESTIONS: usize = 16;
    warnings.push(if warnings.len() < SUGGESTIONS { warning.nearest(name, known) } else { warning });
}

fn flatten<'a>(
    source: &'a ChartState,
    parent: u32,
    depth: usize,
    sources: &mut Vec<&'a ChartState>,
    states: &mut Vec<Node>,
) -> Result<(), Diagnostic> {
    let (name, location) = (&source.name.text, source.name.location);
    if depth > limits::NESTING {
        return Err(Diagnostic::too_deep(location, "states"));
    }
    if states.len() > limits::STATES {
        return Err(Diagnostic::new(
            location,
            "states",
            format!("the chart is past the limit of {} states", limits::STATES),
        ));
    }
    if let Some(problem) = kind_violation(source) {
        return Err(Diagnostic::new(location, "", format!("{} {problem}", quoted(name))));
    }
    let index = states.len();
    sources.push(source);
    let is_in_region =
        states.get(parent as usize).is_some_and(|outer| outer.is_in_region || outer.kind == Kind::Parallel);
    states.push(Node {
        name: SmolStr::new(name),
        location,
        kind: source.kind,
        parent,
        is_in_region,
        ..Node::default()
    });
    for child in &source.children {
        let next = states.len() as u32;
        let node = &mut states[index];
        if child.kind.is_history() { &mut node.histories } else { &mut node.children }.push(next);
        flatten(child, index as u32, depth + 1, sources, states)?;
    }
    states[index].end = states.len() as u32;
    Ok(())
}

/// What a state has that its kind does not allow.
fn kind_violation(state: &ChartState) -> Option<&'static str> {
    let leads_on = !state.children.is_empty() || !state.transitions.is_empty();
    let lasts = !state.update.is_empty() || state.runs.is_some() || state.plays.is_some();
    let acts = !state.enter.is_empty() || !state.exit.is_empty();
    let has_children = state.children.iter().any(|child| !child.kind.is_history());
    match state.kind {
        Kind::Final if leads_on || lasts => Some("is final, so it can have only actions on entry and exit"),
        kind if kind.is_history() && (leads_on || lasts || acts) => Some("is a history, so it can have only a default"),
        Kind::Parallel if !state.initial.is_empty() => {
            Some("is parallel, so it enters every child and has no initial one")
        }
        _ if !has_children && !state.children.is_empty() => Some("has a history but no states to remember"),
        _ => None,
    }
}

fn index_names(states: &[Node]) -> Result<BTreeMap<Box<str>, u32>, Diagnostic> {
    let mut by_name = BTreeMap::new();
    for (state, node) in (0..).zip(states).skip(1) {
        if node.name.trim().is_empty() {
            return Err(Diagnostic::new(node.location, "name", "a state's name is empty"));
        }
        if by_name.insert((*node.name).into(), state).is_some() {
            return Err(Diagnostic::new(node.location, "name", format!("two states are named {}", quoted(&node.name))));
        }
    }
    Ok(by_name)
}

impl Lowering {
    fn state(&mut self, state: u32, source: &ChartState, late_binding: bool) -> Result<(), Diagnostic> {
        let location = source.name.location;
        let (mut enter, mut exit) = (Vec::new(), Vec::new());
        for variable in &source.vars {
            let block = self.default_of(variable)?;
            if late_binding && state != ROOT { &mut enter } else { &mut self.program.setup }.push(block);
        }
        for block in &source.enter {
            enter.push(self.block(block)?);
        }

        // Machine states, sequences and time-outs last as long as the state. They get blocks of its own, so that no
        // failing action can skip its start or end.
        let mut for_state_lifetime = |start: Op, end: Op| {
            enter.push(vec![(start, location)]);
            exit.insert(0, vec![(end, location)]);
        };
        if let Some(machine_state) = &source.runs {
            let machine_state = self.import(|imports| &mut imports.states, machine_state);
            for_state_lifetime(
                Op::ScopedOp(ScopedOp::EnterState(machine_state)),
                Op::ScopedOp(ScopedOp::ExitState(machine_state)),
            );
        }
        if let Some(sequence) = &source.plays {
            let sequence = self.import(|imports| &mut imports.sequences, sequence);
            for_state_lifetime(
                Op::ScopedOp(ScopedOp::Play { sequence, owner: state }),
                Op::ScopedOp(ScopedOp::Stop { owner: state }),
            );
        }
        let (mut on_event, mut eventless, mut timeouts) = (Vec::new(), Vec::new(), 0);
        for transition in &source.transitions {
            let mut edge = self.edge(state, transition)?;
            if let Some(delay) = transition.after {
                timeouts += 1;
                let event = crate::events::time_out_name(timeouts, &source.name.text);
                let class = self.program.classes.end() + self.program.timeouts.len() as u32;
                let to = (!transition.targets.is_empty()).then(|| Checksum::of(&transition.targets));
                let does = Checksum::of(&(&transition.condition, &transition.actions));
                self.program.timeouts.insert((*event).into(), (class, DeclaredTimeOut { after: delay, to, does }));
                edge.classes.push(class..class + 1);
                let timer = Delayed { delay, event: event.clone(), id: None, timeout: true };
                for_state_lifetime(Op::SendLater(Box::new(timer)), Op::Cancel(event));
            }
            if edge.classes.is_empty() { &mut eventless } else { &mut on_event }.push(edge);
        }

        for block in &source.exit {
            exit.push(self.block(block)?);
        }
        let update = self.block(&source.update)?;
        let initial_actions = self.block(&source.initial_actions)?;
        let done = (!source.children.is_empty())
            .then(|| self.program.classes.classify(&format!("done.state.{}", source.name.text)));
        let node = &mut self.program.states[state as usize];
        *node = Node { enter, exit, update, initial_actions, on_event, eventless, done, ..std::mem::take(node) };
        self.note_state_flags(state);
        Ok(())
    }

    /// Notes what can make the state act without an event, which decides whether an actor in it may sleep.
    fn note_state_flags(&mut self, state: u32) {
        let program = &mut self.program;
        let node = &program.states[state as usize];
        let reads =
            |test: fn(&Expr) -> bool| node.eventless.iter().flat_map(|e| &e.condition).any(|c| c.contains(&test));
        let sets = [
            (&mut program.ticking, !node.update.is_empty() || reads(|expr| matches!(expr, Expr::Guard(_)))),
            (&mut program.watching, reads(|expr| matches!(expr, Expr::Variable(_)))),
            (&mut program.eventless, !node.eventless.is_empty()),
            (&mut program.ends, node.kind == Kind::Final && node.parent == ROOT),
        ];
        for (set, is_member) in sets {
            if is_member {
                set.insert(state);
            }
        }
    }

    fn edge(&mut self, source: u32, transition: &Transition) -> Result<Edge, Diagnostic> {
        let location = transition.location;
        if transition.after.is_some() && !transition.events.is_empty() {
            return Err(Diagnostic::new(
                location,
                "after",
                "a transition waits for an event or for a time, not for both",
            ));
        }
        for descriptor in &transition.events {
            self.check_descriptor(descriptor, transition)?;
        }
        Ok(Edge {
            location,
            source,
            classes: transition.events.iter().map(|event| self.program.classes.matched_by(event)).collect(),
            condition: transition
                .condition
                .as_ref()
                .map(|c| self.expr(&c.text, c.location, "condition"))
                .transpose()?,
            targets: targets::resolve(&self.program, &transition.targets, "target")?,
            internal: transition.internal,
            actions: self.block(&transition.actions)?,
            route: OnceLock::new(),
        })
    }

    fn check_descriptor(&mut self, descriptor: &str, transition: &Transition) -> Result<(), Diagnostic> {
        let stem = events::stem(descriptor);
        let diagnostic =
            |problem: &str| Diagnostic::new(transition.location, "event", format!("{} {problem}", quoted(descriptor)));
        if let Some(state) = stem.strip_prefix("done.state.") {
            let names = &self.program.by_name;
            let longer = format!("{state}.");
            let later = names.range::<Box<str>, _>(Box::from(longer.as_str())..).next();
            if !names.contains_key(state) && !later.is_some_and(|(name, _)| name.starts_with(&longer)) {
                let warning = diagnostic("names no state, so the chart never raises it");
                warn(&mut self.program.warnings, warning, state, names.keys().map(|name| &**name));
            }
        } else if descriptor.is_empty() || descriptor.contains(char::is_whitespace) {
            return Err(diagnostic("is not one event; for several, give a list"));
        } else if stem.contains('*') {
            self.program
                .warnings
                .push(diagnostic("is matched letter for letter: `*` is a wildcard only alone or after a last dot"));
        }
        Ok(())
    }
}
