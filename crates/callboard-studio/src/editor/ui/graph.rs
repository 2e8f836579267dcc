//! A node's machines and its chart, as states and the edges between them.

use std::hash::{Hash, Hasher};

use callboard_chart::{Charts, StateKind, Statechart};
use callboard_core::{Actor, Inspect, Value};

use crate::editor::{play::SeenTransition, state::EditorState};

pub(crate) struct State {
    pub name: String,
    /// The kind of state, such as `parallel`. It is empty for a plain one.
    pub note: &'static str,
    /// What sets off its transitions that lead to itself or nowhere.
    pub reactions: Vec<String>,
    pub parent: Option<usize>,
    /// Whether its parent, or the chart, starts in it.
    pub is_initial: bool,
    pub active: bool,
    /// Whether it can be entered, unlike a history.
    pub can_be_entered: bool,
}

impl State {
    pub fn new(name: &str) -> Self {
        let (name, reactions) = (name.into(), Vec::new());
        Self { name, note: "", reactions, parent: None, is_initial: false, active: false, can_be_entered: true }
    }

    /// What its box says below its name.
    pub fn lines(&self) -> Vec<&str> {
        let lines = [self.note].into_iter().chain(self.reactions.iter().map(String::as_str));
        lines.filter(|line| !line.is_empty()).collect()
    }
}

#[derive(Hash)]
pub(crate) struct Edge {
    pub from: usize,
    pub to: usize,
    pub label: String,
    /// Whether no state declares this transition, though a hook has asked for it in this play.
    pub is_undeclared: bool,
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
        let names = self.active_leaves().map(|at| &*self.states[at].name).collect::<Vec<_>>().join(", ");
        if names.is_empty() { self.title.clone() } else { format!("{}: {names}", self.title) }
    }

    pub fn is_leaf(&self, state: usize) -> bool {
        self.states.get(state + 1).is_none_or(|next| next.parent != Some(state))
    }

    pub fn active_leaves(&self) -> impl Iterator<Item = usize> {
        (0..self.states.len()).filter(|&at| self.states[at].active && self.is_leaf(at))
    }

    /// A state and those around it, from the inside out.
    pub fn lineage(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&at| self.states[at].parent)
    }

    /// Hashes all but which states are active.
    pub fn hash_shape(&self, hasher: &mut impl Hasher) {
        for state in &self.states {
            (&state.name, state.lines(), state.parent, state.is_initial).hash(hasher);
        }
        self.edges.hash(hasher);
    }

    /// Several edges between two states are drawn as one, and one that stays in its state is a line of text there.
    pub fn connect(&mut self, from: usize, to: usize, label: &str, is_undeclared: bool) {
        if from == to {
            let (reactions, line) = (&mut self.states[from].reactions, format!("↺ {label}"));
            if !is_undeclared && !reactions.contains(&line) {
                reactions.push(line);
            }
            return;
        }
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
        let state = |name: &&str| State { active: *name == current, ..State::new(name) };
        let states = names.iter().map(state).collect();
        let (mut graph, declared) =
            (Self { title: machine.into(), states, edges: Vec::new() }, app.transitions(machine));
        let number = |name: &str| names.iter().position(|other| *other == name);
        for edge in &declared {
            let leads_there =
                |from: &&str| declared.iter().any(|it| (it.from, it.to, &it.cause) == (from, edge.to, &edge.cause));
            let from_any = names.len() > 3 && names.iter().filter(|name| **name != edge.to).all(leads_there);
            if from_any && graph.states.len() == names.len() {
                graph.states.push(State { can_be_entered: false, ..State::new("any state") });
            }
            let from = if from_any { names.len() } else { number(edge.from)? };
            graph.connect(from, number(edge.to)?, &edge.cause, false);
        }
        for SeenTransition { from, to, .. } in
            editor_state.play.iter().flat_map(|play| &play.seen.0).filter(|seen| seen.machine == machine)
        {
            if !declared.iter().any(|edge| edge.from == from && edge.to == to) {
                graph.connect(number(from)?, number(to)?, "", true);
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
            let (parent, active) = (state.parent(), chart.is_in(name));
            graph.states.push(State {
                note,
                parent,
                is_initial: note == "initial",
                active,
                can_be_entered,
                ..State::new(name)
            });
            for edge in state.transitions() {
                let targets = if edge.targets().is_empty() { &[at] } else { edge.targets() };
                for &to in targets.iter() {
                    graph.connect(at, to, edge.label(), false);
                }
            }
        }
        Some(graph)
    }
}
