//! Checks a chart and turns it into a program.

mod actions;
mod flow;
mod targets;

use std::{collections::BTreeMap, sync::OnceLock};

use actions::Lowering;

use crate::{
    bits::Bits,
    events::{self, Classes},
    expr::Expr,
    flaw::{Flaw, quoted},
    limits,
    model::{Chart, ChartState, Kind, Transition},
    name::Name,
    program::{Delayed, Edge, Guest, Imports, Node, Op, Program, ROOT},
};

pub(crate) fn compile(name: &str, chart: &Chart) -> Result<Program, Flaw> {
    let (mut sources, mut states) = (Vec::new(), Vec::new());
    flatten(&chart.root, ROOT, 0, &mut sources, &mut states)?;
    if states[0].children.is_empty() {
        return Err(Flaw::new(chart.root.name.spot, "states", "the chart has no states"));
    }
    let transitions = sources.iter().flat_map(|source| &source.transitions);
    let classes = Classes::new(transitions.flat_map(|transition| &transition.events).map(String::as_str));
    let none = Bits::new(states.len());
    let mut program = Program {
        title: Name::new(chart.title.as_deref().unwrap_or(name)),
        by_name: index_names(&states)?,
        has_histories: states.iter().any(|node| node.kind.is_history()),
        states,
        error: classes.occurrence("error.execution"),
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
    program.warnings.sort_by_key(|warning| warning.spot);
    Ok(program)
}

/// Adds a warning about an unknown name. Only the first few get a suggestion, which takes a pass over all known names.
fn warn<'a>(warnings: &mut Vec<Flaw>, warning: Flaw, name: &str, known: impl Iterator<Item = &'a str>) {
    const SUGGESTIONS: usize = 16;
    warnings.push(if warnings.len() < SUGGESTIONS { warning.nearest(name, known) } else { warning });
}

fn flatten<'a>(
    source: &'a ChartState,
    parent: u32,
    depth: usize,
    sources: &mut Vec<&'a ChartState>,
    states: &mut Vec<Node>,
) -> Result<(), Flaw> {
    let (name, spot) = (&source.name.text, source.name.spot);
    if depth > limits::NESTING {
        return Err(Flaw::too_deep(spot, "states"));
    }
    if states.len() > limits::STATES {
        return Err(Flaw::new(spot, "states", format!("the chart is past the limit of {} states", limits::STATES)));
    }
    if let Some(problem) = misshapen(source) {
        return Err(Flaw::new(spot, "", format!("{} {problem}", quoted(name))));
    }
    let index = states.len();
    sources.push(source);
    let is_in_region =
        states.get(parent as usize).is_some_and(|outer| outer.is_in_region || outer.kind == Kind::Parallel);
    states.push(Node { name: Name::new(name), spot, kind: source.kind, parent, is_in_region, ..Node::default() });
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
fn misshapen(state: &ChartState) -> Option<&'static str> {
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

fn index_names(states: &[Node]) -> Result<BTreeMap<Box<str>, u32>, Flaw> {
    let mut by_name = BTreeMap::new();
    for (state, node) in (0..).zip(states).skip(1) {
        if node.name.trim().is_empty() {
            return Err(Flaw::new(node.spot, "name", "a state's name is empty"));
        }
        if by_name.insert((*node.name).into(), state).is_some() {
            return Err(Flaw::new(node.spot, "name", format!("two states are named {}", quoted(&node.name))));
        }
    }
    Ok(by_name)
}

impl Lowering {
    fn state(&mut self, state: u32, source: &ChartState, late_binding: bool) -> Result<(), Flaw> {
        let spot = source.name.spot;
        let (mut enter, mut exit) = (Vec::new(), Vec::new());
        for variable in &source.vars {
            let block = self.default_of(variable)?;
            if late_binding && state != ROOT { &mut enter } else { &mut self.program.setup }.push(block);
        }
        for block in &source.enter {
            enter.push(self.block(block)?);
        }

        // What lives as long as the state gets blocks of its own, so that no failing action can skip its start or end.
        let mut around = |start: Op, end: Op| {
            enter.push(vec![(start, spot)]);
            exit.insert(0, vec![(end, spot)]);
        };
        if let Some(guest) = &source.runs {
            let guest = self.import(|imports| &mut imports.states, guest);
            around(Op::Guest(Guest::EnterState(guest)), Op::Guest(Guest::ExitState(guest)));
        }
        if let Some(sequence) = &source.plays {
            let sequence = self.import(|imports| &mut imports.sequences, sequence);
            around(Op::Guest(Guest::Play { sequence, owner: state }), Op::Guest(Guest::Stop { owner: state }));
        }
        let (mut on_event, mut eventless, mut timeouts) = (Vec::new(), Vec::new(), 0);
        for transition in &source.transitions {
            let mut edge = self.edge(state, transition)?;
            if let Some(delay) = transition.after {
                timeouts += 1;
                let event = crate::events::time_out_name(timeouts, &source.name.text);
                let class = self.program.classes.end() + self.program.timeouts.len() as u32;
                self.program.timeouts.insert((*event).into(), class);
                edge.classes.push(class..class + 1);
                let timer = Delayed { delay, event: event.clone(), id: None, timeout: true };
                around(Op::SendLater(Box::new(timer)), Op::Cancel(event));
            }
            if edge.classes.is_empty() { &mut eventless } else { &mut on_event }.push(edge);
        }

        for block in &source.exit {
            exit.push(self.block(block)?);
        }
        let update = self.block(&source.update)?;
        let initial_actions = self.block(&source.initial_actions)?;
        let done = (!source.children.is_empty())
            .then(|| self.program.classes.occurrence(&format!("done.state.{}", source.name.text)));
        let node = &mut self.program.states[state as usize];
        *node = Node { enter, exit, update, initial_actions, on_event, eventless, done, ..std::mem::take(node) };
        self.classify(state);
        Ok(())
    }

    /// Notes what can make the state act without an event, which decides whether an actor in it may sleep.
    fn classify(&mut self, state: u32) {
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
        sets.into_iter().filter(|(_, member)| *member).for_each(|(set, _)| set.insert(state));
    }

    fn edge(&mut self, source: u32, transition: &Transition) -> Result<Edge, Flaw> {
        let spot = transition.spot;
        if transition.after.is_some() && !transition.events.is_empty() {
            return Err(Flaw::new(spot, "after", "a transition waits for an event or for a time, not for both"));
        }
        for descriptor in &transition.events {
            self.check_descriptor(descriptor, transition)?;
        }
        Ok(Edge {
            spot,
            source,
            classes: transition.events.iter().map(|event| self.program.classes.matched_by(event)).collect(),
            condition: transition.condition.as_ref().map(|c| self.expr(&c.text, c.spot, "condition")).transpose()?,
            targets: targets::resolve(&self.program, &transition.targets, "target")?,
            internal: transition.internal,
            actions: self.block(&transition.actions)?,
            route: OnceLock::new(),
        })
    }

    fn check_descriptor(&mut self, descriptor: &str, transition: &Transition) -> Result<(), Flaw> {
        let stem = events::stem(descriptor);
        let flaw = |problem: &str| Flaw::new(transition.spot, "event", format!("{} {problem}", quoted(descriptor)));
        if let Some(state) = stem.strip_prefix("done.state.") {
            let names = &self.program.by_name;
            let longer = format!("{state}.");
            let later = names.range::<Box<str>, _>(Box::from(longer.as_str())..).next();
            if !names.contains_key(state) && !later.is_some_and(|(name, _)| name.starts_with(&longer)) {
                let warning = flaw("names no state, so the chart never raises it");
                warn(&mut self.program.warnings, warning, state, names.keys().map(|name| &**name));
            }
        } else if descriptor.is_empty() || descriptor.contains(char::is_whitespace) {
            return Err(flaw("is not one event; for several, give a list"));
        } else if stem.contains('*') {
            self.program
                .warnings
                .push(flaw("is matched letter for letter: `*` is a wildcard only alone or after a last dot"));
        }
        Ok(())
    }
}
