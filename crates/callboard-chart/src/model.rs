//! A chart as its author wrote it. Code, RON and SCXML all arrive here, and nothing is checked yet.
//!
//! It is serialised only for its digest, which leaves out locations so that comments and line ends do not change it.

use callboard_core::{Source, Time};
use serde::Serialize;

use crate::diagnostic::{Diagnostic, Location};

/// A statechart, not yet compiled: names and expressions are checked when the app is built.
#[derive(Clone, Debug, Default, Serialize)]
#[must_use]
pub struct Chart {
    pub(crate) root: ChartState,
    /// What `_name` gives, if not the name under which the chart is registered.
    pub(crate) title: Option<String>,
    /// Whether a state's variables get their values on its first entry, and not when the chart starts.
    pub(crate) late_binding: bool,
    /// Variables that the actor must have when the chart starts.
    pub(crate) needs: Vec<SourceText>,
    pub(crate) stand_ins: bool,
    #[serde(skip)]
    pub(crate) source: Option<Source>,
    #[serde(skip)]
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Chart {
    /// A chart with no states.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a top-level state. The first is where the chart starts, unless [`initial`](Self::initial) names another.
    pub fn state(mut self, state: ChartState) -> Self {
        self.root.children.push(state);
        self
    }

    /// Names the state to start in. Call it again to name states in further parallel regions.
    pub fn initial(mut self, state: &str) -> Self {
        self.root = self.root.initial(state);
        self
    }

    /// Declares a variable of the actor, with an expression for the value that it gets if the actor has none.
    pub fn var(mut self, name: &str, default: &str) -> Self {
        self.root.vars.push(Variable { name: name.into(), default: Some(default.into()) });
        self
    }

    /// Declares a variable that the actor must bring, from its prefab or level.
    pub fn needs(mut self, name: &str) -> Self {
        self.needs.push(name.into());
        self
    }

    /// Lets the chart run without its game. A guard that is not registered is false, and such an action, state or
    /// sequence does nothing.
    #[doc(hidden)]
    pub fn with_stand_ins(mut self) -> Self {
        self.stand_ins = true;
        self
    }
}

/// A name or an expression, and its location in the file.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct SourceText {
    pub text: String,
    #[serde(skip)]
    pub location: Location,
}

impl From<&str> for SourceText {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), location: None }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Variable {
    pub name: SourceText,
    pub default: Option<SourceText>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) enum Kind {
    /// Atomic or compound, by whether it has children.
    #[default]
    State,
    Parallel,
    Final,
    ShallowHistory,
    DeepHistory,
}

impl Kind {
    pub fn is_history(self) -> bool {
        matches!(self, Self::ShallowHistory | Self::DeepHistory)
    }
}

/// One state of a [`Chart`], with the states inside it. Its name must be unique in the chart.
#[derive(Clone, Debug, Default, Serialize)]
#[must_use]
pub struct ChartState {
    pub(crate) name: SourceText,
    pub(crate) kind: Kind,
    pub(crate) children: Vec<ChartState>,
    /// The initial states, or a history's default.
    pub(crate) initial: Vec<SourceText>,
    pub(crate) initial_actions: Vec<Action>,
    /// The blocks of entry actions. An error ends only its own block.
    pub(crate) enter: Vec<Vec<Action>>,
    pub(crate) exit: Vec<Vec<Action>>,
    pub(crate) update: Vec<Action>,
    pub(crate) transitions: Vec<Transition>,
    pub(crate) vars: Vec<Variable>,
    pub(crate) runs: Option<SourceText>,
    pub(crate) plays: Option<SourceText>,
}

impl ChartState {
    /// A state in which one child, if it has any, is active at a time.
    pub fn new(name: &str) -> Self {
        Self::of_kind(name, Kind::State)
    }

    /// A state in which all children are active together.
    pub fn parallel(name: &str) -> Self {
        Self::of_kind(name, Kind::Parallel)
    }

    /// A state whose entry raises `done.state.PARENT`. At the top level it ends the chart.
    pub fn finish(name: &str) -> Self {
        Self::of_kind(name, Kind::Final)
    }

    /// A target that stands for the child in which its parent was last left.
    pub fn history(name: &str) -> Self {
        Self::of_kind(name, Kind::ShallowHistory)
    }

    /// A target that stands for the states, at any depth, in which its parent was last left.
    pub fn deep_history(name: &str) -> Self {
        Self::of_kind(name, Kind::DeepHistory)
    }

    fn of_kind(name: &str, kind: Kind) -> Self {
        Self { name: name.into(), kind, ..Self::default() }
    }

    /// Adds a state inside this one.
    pub fn state(mut self, child: ChartState) -> Self {
        self.children.push(child);
        self
    }

    /// Names the state to enter instead of the first child. For a history: where to go while it remembers nothing.
    pub fn initial(mut self, state: &str) -> Self {
        self.initial.push(state.into());
        self
    }

    /// Adds an action to run on entry.
    pub fn enter(mut self, action: Action) -> Self {
        push_to_block(&mut self.enter, action);
        self
    }

    /// Adds an action to run on exit.
    pub fn exit(mut self, action: Action) -> Self {
        push_to_block(&mut self.exit, action);
        self
    }

    /// Adds an action to run on every tick while the state is active.
    pub fn update(mut self, action: Action) -> Self {
        self.update.push(action);
        self
    }

    /// Adds a transition. Of those that could be taken, the first added wins.
    pub fn transition(mut self, transition: Transition) -> Self {
        self.transitions.push(transition);
        self
    }

    /// Names a [state of a machine](crate::AddCharts::chart_state) that the actor is in for as long as it is in this
    /// one.
    pub fn runs(mut self, state: &str) -> Self {
        self.runs = Some(state.into());
        self
    }

    /// Names a sequence that starts on entry and is stopped on exit.
    pub fn plays(mut self, sequence: &str) -> Self {
        self.plays = Some(sequence.into());
        self
    }
}

fn push_to_block(blocks: &mut Vec<Vec<Action>>, action: Action) {
    match blocks.last_mut() {
        Some(block) => block.push(action),
        None => blocks.push(vec![action]),
    }
}

/// A way out of a [`ChartState`], or with no target a reaction inside it.
#[derive(Clone, Debug, Default, Serialize)]
#[must_use]
pub struct Transition {
    #[serde(skip)]
    pub(crate) location: Location,
    pub(crate) events: Vec<String>,
    pub(crate) after: Option<Time>,
    pub(crate) condition: Option<SourceText>,
    pub(crate) targets: Vec<SourceText>,
    pub(crate) internal: bool,
    pub(crate) actions: Vec<Action>,
}

impl Transition {
    /// Taken on any of these events, separated by spaces. `hit` also matches `hit.head`, and `*` matches all.
    pub fn on(events: &str) -> Self {
        Self { events: events.split_whitespace().map(str::to_owned).collect(), ..Self::default() }
    }

    /// Taken once the state has been active for this long.
    pub fn after(time: Time) -> Self {
        Self { after: Some(time), ..Self::default() }
    }

    /// Taken with no event: at once, or as soon as its [`when`](Self::when) holds.
    pub fn always() -> Self {
        Self::default()
    }

    /// Sets the condition, an expression such as `health <= 0 && !In('shielded')`.
    pub fn when(mut self, condition: &str) -> Self {
        self.condition = Some(condition.into());
        self
    }

    /// Names the target. Call it again to name states in further parallel regions.
    pub fn to(mut self, state: &str) -> Self {
        self.targets.push(state.into());
        self
    }

    /// Stays in the source state if the targets are inside it, instead of leaving it and entering it again.
    pub fn internal(mut self) -> Self {
        self.internal = true;
        self
    }

    /// Adds an action, which runs after the exits and before the entries.
    pub fn run(mut self, action: Action) -> Self {
        self.actions.push(action);
        self
    }
}

/// Something that a chart does on entry, on exit, on a tick or in a transition.
#[derive(Clone, Debug, Serialize)]
#[must_use]
pub struct Action {
    #[serde(skip)]
    pub(crate) location: Location,
    // The name is part of the chart's digest, which saves hold.
    #[serde(rename = "deed")]
    pub(crate) kind: ActionKind,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) enum ActionKind {
    Raise(String),
    Send {
        event: String,
        delay: Option<Time>,
        id: Option<String>,
    },
    Cancel(String),
    Set {
        variable: String,
        value: String,
    },
    /// The first branch whose condition holds is run; `else` has none.
    If(Vec<(Option<SourceText>, Vec<Action>)>),
    Log {
        label: String,
        value: Option<String>,
    },
    Call(String),
}

impl Action {
    fn new(kind: ActionKind) -> Self {
        Self { location: None, kind }
    }

    /// Runs an action that the game registered.
    pub fn call(action: &str) -> Self {
        Self::new(ActionKind::Call(action.to_owned()))
    }

    /// Sets a variable of the actor to the value of an expression.
    pub fn set(variable: &str, value: &str) -> Self {
        Self::new(ActionKind::Set { variable: variable.to_owned(), value: value.to_owned() })
    }

    /// Raises an event inside the chart, which handles it before any event from outside.
    pub fn raise(event: &str) -> Self {
        Self::new(ActionKind::Raise(event.to_owned()))
    }

    /// Sends a signal to the actor, behind the events already on their way. Its other controllers hear it too.
    pub fn send(event: &str) -> Self {
        Self::new(ActionKind::Send { event: event.to_owned(), delay: None, id: None })
    }

    /// Sends a signal to the actor later, even if the state was left, unless it is [cancelled](Self::cancel) by `id`.
    pub fn send_after(delay: Time, event: &str, id: &str) -> Self {
        Self::new(ActionKind::Send { event: event.to_owned(), delay: Some(delay), id: Some(id.to_owned()) })
    }

    /// Withdraws the delayed signals that have this id.
    pub fn cancel(id: &str) -> Self {
        Self::new(ActionKind::Cancel(id.to_owned()))
    }

    /// Runs one list of actions if the condition holds, and the other if not.
    pub fn branch(
        condition: &str,
        then: impl IntoIterator<Item = Action>,
        otherwise: impl IntoIterator<Item = Action>,
    ) -> Self {
        let then = (Some(condition.into()), then.into_iter().collect());
        Self::new(ActionKind::If(vec![then, (None, otherwise.into_iter().collect())]))
    }

    /// Writes the value of an expression to the log.
    pub fn log(value: &str) -> Self {
        Self::new(ActionKind::Log { label: String::new(), value: Some(value.to_owned()) })
    }
}
