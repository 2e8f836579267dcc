//! A node's machines and its chart, as states and the edges between them.

use callboard_chart::{Charts, StateKind, Statechart};
use callboard_core::{Actor, Inspect, Value};

use crate::editor::{play::SeenTransition, state::EditorState};

pub(crate) struct State {
    pub name: String,
    /// The kind of state, such as `parallel`. It is empty for a plain one.
    pub note: &'static str,
    pub depth: usize,
    pub active: bool,
    /// Whether it can be entered, unlike a history.
    pub can_be_entered: bool,
}

pub(crate) struct Edge {
    /// The source state, or `None` for an edge from any state.
    pub from: Option<usize>,
    pub to: usize,
    pub label: String,
    /// Whether no state declares this transition, though a hook has asked for it in this play.
    pub is_undeclared: bool,
}

impl Edge {
    pub fn caption(&self) -> String {
        if self.from.is_some() { self.label.clone() } else { format!("any: {}", self.label) }
    }
}

pub(crate) struct Graph {
    pub title: String,
    /// The states, each before those that are within it.
    pub states: Vec<State>,
    pub edges: Vec<Edge>,
}

impl Graph {
    /// The graphs of a node and its parts.
    pub fn all(editor_state: &EditorState, node: Actor) -> Vec<Self> {
        let world = editor_state.world();
        let machines = world.controllers(node).filter_map(|name| Self::machine(editor_state, node, name));
        let parts =
            world.children(node).filter(|&part| world.is_part(part)).flat_map(|part| Self::all(editor_state, part));
        machines.chain(Self::chart(editor_state, node)).chain(parts).collect()
    }

    /// Its name, and its innermost active states.
    pub fn caption(&self) -> String {
        let is_leaf = |at: usize| self.states.get(at + 1).is_none_or(|next| next.depth <= self.states[at].depth);
        let active = self.states.iter().enumerate().filter(|(at, state)| state.active && is_leaf(*at));
        let names = active.map(|(_, state)| &*state.name).collect::<Vec<_>>().join(", ");
        if names.is_empty() { self.title.clone() } else { format!("{}: {names}", self.title) }
    }

    /// Several edges between two states are drawn as one.
    fn connect(&mut self, from: Option<usize>, to: usize, label: &str, is_undeclared: bool) {
        match self.edges.iter_mut().find(|edge| (edge.from, edge.to) == (from, to)) {
            Some(edge) if !is_undeclared && !edge.label.split(", ").any(|it| it == label) => {
                edge.label += &format!(", {label}")
            }
            Some(_) => {}
            None => self.edges.push(Edge { from, to, label: label.into(), is_undeclared }),
        }
    }

    fn machine(editor_state: &EditorState, node: Actor, machine: &'static str) -> Option<Self> {
        let (app, names) = (&editor_state.base, editor_state.base.states(machine).collect::<Vec<_>>());
        let Value::Variant(current, _) =
            names.first().and_then(|_| editor_state.world().value_of(node, machine).ok())?
        else {
            return None;
        };
        let state = |name: &&str| State {
            name: (*name).into(),
            note: "",
            depth: 0,
            active: *name == current,
            can_be_entered: true,
        };
        let states = names.iter().map(state).collect();
        let (mut graph, declared) =
            (Self { title: machine.into(), states, edges: Vec::new() }, app.transitions(machine));
        let number = |name: &str| names.iter().position(|other| *other == name);
        for edge in &declared {
            let leads_there =
                |from: &&str| declared.iter().any(|it| (it.from, it.to, &it.cause) == (from, edge.to, &edge.cause));
            let from_any = names.len() > 3 && names.iter().filter(|name| **name != edge.to).all(leads_there);
            graph.connect(number(edge.from).filter(|_| !from_any), number(edge.to)?, &edge.cause, false);
        }
        for SeenTransition { from, to, .. } in
            editor_state.play.iter().flat_map(|play| &play.seen.0).filter(|seen| seen.machine == machine)
        {
            if !declared.iter().any(|edge| edge.from == from && edge.to == to) {
                graph.connect(Some(number(from)?), number(to)?, "", true);
            }
        }
        Some(graph)
    }

    fn chart(editor_state: &EditorState, node: Actor) -> Option<Self> {
        let chart = editor_state.world().of::<Statechart>(node).ok()?;
        let outline = editor_state.world().service::<Charts>().ok()?.outline(chart.chart())?;
        let mut graph = Self { title: chart.chart().into(), states: Vec::new(), edges: Vec::new() };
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
            let (name, can_be_entered) = (state.name(), !note.ends_with("history"));
            graph.states.push(State {
                name: name.into(),
                note,
                depth: state.depth(),
                active: chart.is_in(name),
                can_be_entered,
            });
            for edge in state.transitions() {
                let targets = if edge.targets().is_empty() { &[at] } else { edge.targets() };
                for &to in targets.iter() {
                    graph.connect(Some(at), to, edge.label(), false);
                }
            }
        }
        Some(graph)
    }
}
