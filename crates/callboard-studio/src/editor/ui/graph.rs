//! A node's machines and its chart, as states and the ways between them.

use callboard_chart::{Charts, StateKind, Statechart};
use callboard_core::{Actor, Inspect, Value};

use crate::editor::desk::Desk;

pub(crate) struct State {
    pub name: String,
    /// A word on its kind, unless it is a plain one.
    pub note: &'static str,
    pub depth: usize,
    pub active: bool,
    /// Whether it can be entered, unlike a history.
    pub is_real: bool,
}

pub(crate) struct Way {
    /// `None` for any state.
    pub from: Option<usize>,
    pub to: usize,
    pub label: String,
    /// No state declares it, but a hook has asked for it in this play.
    pub only_seen: bool,
}

impl Way {
    pub fn caption(&self) -> String {
        if self.from.is_some() { self.label.clone() } else { format!("any: {}", self.label) }
    }
}

pub(crate) struct Graph {
    pub title: String,
    /// Each before those that are within it.
    pub states: Vec<State>,
    pub ways: Vec<Way>,
}

impl Graph {
    /// Those of a node and its parts.
    pub fn all(desk: &Desk, node: Actor) -> Vec<Self> {
        let world = desk.world();
        let machines = world.controllers(node).filter_map(|name| Self::machine(desk, node, name));
        let parts = world.children(node).filter(|&part| world.is_part(part)).flat_map(|part| Self::all(desk, part));
        machines.chain(Self::chart(desk, node)).chain(parts).collect()
    }

    /// Its name, and its innermost active states.
    pub fn caption(&self) -> String {
        let is_leaf = |at: usize| self.states.get(at + 1).is_none_or(|next| next.depth <= self.states[at].depth);
        let active = self.states.iter().enumerate().filter(|(at, state)| state.active && is_leaf(*at));
        let names = active.map(|(_, state)| &*state.name).collect::<Vec<_>>().join(", ");
        if names.is_empty() { self.title.clone() } else { format!("{}: {names}", self.title) }
    }

    /// Several ways between two states are drawn as one.
    fn connect(&mut self, from: Option<usize>, to: usize, label: &str, only_seen: bool) {
        match self.ways.iter_mut().find(|way| (way.from, way.to) == (from, to)) {
            Some(way) if !only_seen && !way.label.split(", ").any(|it| it == label) => {
                way.label += &format!(", {label}")
            }
            Some(_) => {}
            None => self.ways.push(Way { from, to, label: label.into(), only_seen }),
        }
    }

    fn machine(desk: &Desk, node: Actor, machine: &'static str) -> Option<Self> {
        let (app, names) = (&desk.base, desk.base.states(machine).collect::<Vec<_>>());
        let Value::Variant(current, _) = names.first().and_then(|_| desk.world().value_of(node, machine).ok())? else {
            return None;
        };
        let state =
            |name: &&str| State { name: (*name).into(), note: "", depth: 0, active: *name == current, is_real: true };
        let states = names.iter().map(state).collect();
        let (mut graph, declared) =
            (Self { title: machine.into(), states, ways: Vec::new() }, app.transitions(machine));
        let number = |name: &str| names.iter().position(|other| *other == name);
        for way in &declared {
            let leads_there =
                |from: &&str| declared.iter().any(|it| (it.from, it.to, &it.cause) == (from, way.to, &way.cause));
            let from_any = names.len() > 3 && names.iter().filter(|name| **name != way.to).all(leads_there);
            graph.connect(number(way.from).filter(|_| !from_any), number(way.to)?, &way.cause, false);
        }
        for (_, from, to) in desk.play.iter().flat_map(|play| &play.seen.0).filter(|seen| seen.0 == machine) {
            if !declared.iter().any(|way| way.from == from && way.to == to) {
                graph.connect(Some(number(from)?), number(to)?, "", true);
            }
        }
        Some(graph)
    }

    fn chart(desk: &Desk, node: Actor) -> Option<Self> {
        let chart = desk.world().of::<Statechart>(node).ok()?;
        let outline = desk.world().service::<Charts>().ok()?.outline(chart.chart())?;
        let mut graph = Self { title: chart.chart().into(), states: Vec::new(), ways: Vec::new() };
        for (at, state) in outline.states().iter().enumerate() {
            let is_first =
                state.parent().map_or(outline.initial(), |parent| outline.states()[parent].initial()).contains(&at);
            let in_parallel =
                state.parent().is_some_and(|parent| outline.states()[parent].kind() == StateKind::Parallel);
            let note = match state.kind() {
                StateKind::Parallel => "parallel",
                StateKind::Final => "final",
                StateKind::ShallowHistory => "history",
                StateKind::DeepHistory => "deep history",
                _ if is_first && !in_parallel => "initial",
                _ => "",
            };
            let (name, is_real) = (state.name(), !note.ends_with("history"));
            graph.states.push(State {
                name: name.into(),
                note,
                depth: state.depth(),
                active: chart.is_in(name),
                is_real,
            });
            for way in state.transitions() {
                let targets = if way.targets().is_empty() { &[at] } else { way.targets() };
                targets.iter().for_each(|&to| graph.connect(Some(at), to, way.label(), false));
            }
        }
        Some(graph)
    }
}
