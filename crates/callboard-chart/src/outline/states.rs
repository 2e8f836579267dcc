//! A chart's states and transitions, as tools show them.

use crate::{
    model::{ChartState, Kind, Transition},
    program::{Program, ROOT},
};

/// What kind a state is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StateKind {
    /// It has no states inside it.
    Atomic,
    /// One of its children is active at a time.
    Compound,
    /// All of its children are active together.
    Parallel,
    /// Entering it says that its parent is done.
    Final,
    /// Stands for the child in which its parent was last left. It is never active.
    ShallowHistory,
    /// Stands for the leaves in which its parent was last left. It is never active.
    DeepHistory,
}

/// One state in an [`Outline`](super::Outline). It refers to others by their place in
/// [`states`](super::Outline::states).
#[derive(Clone, Debug)]
pub struct StateOutline {
    name: String,
    kind: StateKind,
    parent: Option<usize>,
    depth: usize,
    children: Vec<usize>,
    initial: Vec<usize>,
    transitions: Vec<TransitionOutline>,
}

/// One transition of a [`StateOutline`].
#[derive(Clone, Debug)]
pub struct TransitionOutline {
    events: Vec<String>,
    label: String,
    targets: Vec<usize>,
}

/// A state's index in an outline, which leaves the root out.
pub(super) fn place(state: u32) -> usize {
    state as usize - 1
}

/// Adds the states inside `outer`, in document order, which is the program's too.
pub(super) fn collect(outer: &ChartState, depth: usize, program: &Program, states: &mut Vec<StateOutline>) {
    for source in &outer.children {
        let node = program.node(states.len() as u32 + 1);
        states.push(StateOutline {
            name: source.name.text.clone(),
            kind: match source.kind {
                Kind::State if source.children.is_empty() => StateKind::Atomic,
                Kind::State => StateKind::Compound,
                Kind::Parallel => StateKind::Parallel,
                Kind::Final => StateKind::Final,
                Kind::ShallowHistory => StateKind::ShallowHistory,
                Kind::DeepHistory => StateKind::DeepHistory,
            },
            parent: (node.parent != ROOT).then(|| place(node.parent)),
            depth,
            children: source.children.iter().map(|child| place(program.by_name[&*child.name.text])).collect(),
            initial: node.initial.iter().copied().map(place).collect(),
            transitions: source.transitions.iter().map(|each| TransitionOutline::new(each, program)).collect(),
        });
        collect(source, depth + 1, program, states);
    }
}

impl StateOutline {
    /// Its name, which is unique in the chart.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its kind.
    pub fn kind(&self) -> StateKind {
        self.kind
    }

    /// The state that it is in, unless it is at the top level.
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// How many states are around it.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The states directly inside it, with its histories.
    pub fn children(&self) -> &[usize] {
        &self.children
    }

    /// Where a compound state goes by default, or a history that remembers nothing.
    pub fn initial(&self) -> &[usize] {
        &self.initial
    }

    /// Its transitions, in the order in which they are tried.
    pub fn transitions(&self) -> &[TransitionOutline] {
        &self.transitions
    }
}

impl TransitionOutline {
    fn new(transition: &Transition, program: &Program) -> Self {
        let mut parts = transition.events.clone();
        parts.extend(transition.after.map(|time| format!("after {}s", time.as_secs_f32())));
        parts.extend(transition.condition.as_ref().map(|condition| format!("[{}]", condition.text)));
        let targets = transition.targets.iter().map(|name| place(program.by_name[&*name.text])).collect();
        Self { events: transition.events.clone(), label: parts.join(" "), targets }
    }

    /// The descriptors of the events that it waits for.
    pub fn events(&self) -> impl Iterator<Item = &str> {
        self.events.iter().map(String::as_str)
    }

    /// What sets it off, for people: `hit [health <= 0]` or `after 2s`. It is empty if nothing is needed.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Where it leads. With none, it leaves no state.
    pub fn targets(&self) -> &[usize] {
        &self.targets
    }
}
