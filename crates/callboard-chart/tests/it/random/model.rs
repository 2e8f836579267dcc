//! A random chart, and its SCXML.

use callboard_core::Rng;

pub const EVENTS: [&str; 6] = ["a", "a.b", "ab", "b", "b.a.c", "c"];
const DESCRIPTORS: [&str; 9] = ["a", "a.b", "ab", "b", "b.a", "c", "c", "*", "done.state"];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    State,
    Parallel,
    Final,
    Shallow,
    Deep,
}

impl Kind {
    pub fn is_history(self) -> bool {
        matches!(self, Self::Shallow | Self::Deep)
    }
}

#[derive(Clone, Copy)]
pub enum Condition {
    In(usize),
    /// Of the variable `n`.
    Equals(u32),
}

#[derive(Clone, Copy)]
pub enum Deed {
    Raise(&'static str),
    Send(&'static str),
    /// Steps `n` through 0, 1 and 2.
    Count,
}

pub struct Transition {
    pub source: usize,
    pub event: Option<&'static str>,
    pub condition: Option<Condition>,
    pub targets: Vec<usize>,
    pub internal: bool,
    pub deed: Option<Deed>,
}

#[derive(Default)]
pub struct State {
    pub kind: Kind,
    pub parent: usize,
    pub initial: Vec<usize>,
    pub enter: Option<Deed>,
    pub exit: Option<Deed>,
}

/// States are in document order, and the first is the root.
pub struct Model {
    pub states: Vec<State>,
    pub transitions: Vec<Transition>,
}

fn deed(rng: &mut Rng, chance: f32) -> Option<Deed> {
    let event = *rng.pick(&EVENTS).unwrap();
    let deed = *rng.pick(&[Deed::Raise(event), Deed::Send(event), Deed::Count, Deed::Count]).unwrap();
    rng.chance(chance).then_some(deed)
}

impl Model {
    pub fn random(rng: &mut Rng) -> Self {
        let mut model = Self { states: vec![State::default()], transitions: Vec::new() };
        // Some have more states than fit in a word or two.
        let depth = if rng.chance(0.1) { 6 } else { 1 + rng.below(3) };
        model.grow(0, depth, rng);
        for state in 0..model.states.len() {
            let State { kind, parent, .. } = model.states[state];
            if kind.is_history() {
                let fits = |other| model.is_inside(other, parent) && !model.states[other].kind.is_history();
                model.states[state].initial = model.targets(rng, fits);
            } else if model.is_compound(state) {
                model.states[state].initial = model.targets(rng, |other| model.is_inside(other, state));
            }
            if state > 0 && matches!(kind, Kind::State | Kind::Parallel) {
                (0..rng.below(4)).for_each(|_| model.add_transition(state, rng));
            }
        }
        model
    }

    fn grow(&mut self, parent: usize, depth: u32, rng: &mut Rng) {
        for nth in 0..2 + rng.below(2) {
            let may_end = nth > 0 && self.states[parent].kind == Kind::State;
            let kind = match rng.below(20) {
                0..5 if depth > 1 => Kind::Parallel,
                5..9 if may_end && (parent > 0 || rng.chance(0.2)) => Kind::Final,
                _ => Kind::State,
            };
            self.states.push(State { kind, parent, initial: Vec::new(), enter: deed(rng, 0.1), exit: deed(rng, 0.05) });
            if kind == Kind::Parallel || kind == Kind::State && depth > 1 && rng.chance(0.7) {
                self.grow(self.states.len() - 1, depth - 1, rng);
            }
        }
        for kind in [Kind::Shallow, Kind::Deep] {
            if parent > 0 && rng.chance(0.25) {
                self.states.push(State { kind, parent, ..State::default() });
            }
        }
    }

    fn add_transition(&mut self, source: usize, rng: &mut Rng) {
        let event = rng.chance(0.92).then(|| *rng.pick(&DESCRIPTORS).unwrap());
        let other = 1 + rng.below(self.states.len() as u32 - 1) as usize;
        let condition = if rng.chance(0.5) { Condition::In(other) } else { Condition::Equals(rng.below(3)) };
        let condition = (event.is_none() || rng.chance(0.2)).then_some(condition);
        let within = *rng.pick(&[0, self.states[source].parent, self.states[source].parent, source]).unwrap();
        let targets = self.targets(rng, |other| self.is_inside(other, within));
        let targets = if targets.is_empty() && event.is_none() { vec![other] } else { targets };
        let (internal, deed) = (rng.chance(0.3), deed(rng, 0.2));
        self.transitions.push(Transition { source, event, condition, targets, internal, deed });
    }

    /// A few of the states that fit, which can be active together.
    fn targets(&self, rng: &mut Rng, fits: impl Fn(usize) -> bool) -> Vec<usize> {
        let candidates: Vec<usize> = (1..self.states.len()).filter(|state| fits(*state)).collect();
        let span = |state: usize| if self.states[state].kind.is_history() { self.states[state].parent } else { state };
        let apart = |a: usize, b: usize| {
            let common = self.ancestors(a).into_iter().find(|outer| self.is_inside(b, *outer)).unwrap();
            a != b && !self.is_inside(a, b) && !self.is_inside(b, a) && self.states[common].kind == Kind::Parallel
        };
        let mut targets: Vec<usize> = Vec::new();
        for _ in 0..3 {
            let next = rng.pick(&candidates).copied();
            targets.extend(next.filter(|next| targets.iter().all(|other| apart(span(*next), span(*other)))));
        }
        targets
    }

    /// From the parent up to the root.
    pub fn ancestors(&self, mut state: usize) -> Vec<usize> {
        let mut ancestors = Vec::new();
        while state != 0 {
            state = self.states[state].parent;
            ancestors.push(state);
        }
        ancestors
    }

    pub fn is_inside(&self, state: usize, outer: usize) -> bool {
        state != 0 && (self.states[state].parent == outer || self.is_inside(self.states[state].parent, outer))
    }

    pub fn contents(&self, state: usize) -> impl Iterator<Item = usize> {
        (state + 1..self.states.len()).filter(move |child| self.states[*child].parent == state)
    }

    pub fn children(&self, state: usize) -> Vec<usize> {
        self.contents(state).filter(|child| !self.states[*child].kind.is_history()).collect()
    }

    pub fn is_compound(&self, state: usize) -> bool {
        self.states[state].kind == Kind::State && !self.children(state).is_empty()
    }

    pub fn to_scxml(&self) -> String {
        format!("<datamodel><data id='n' expr='0'/></datamodel>\n{}", self.inner_xml(0))
    }

    fn inner_xml(&self, index: usize) -> String {
        let names = |states: &[usize]| states.iter().map(|state| format!("s{state} ")).collect::<String>();
        let action = |deed| match deed {
            Some(Deed::Raise(event)) => format!("<raise event='{event}'/>"),
            Some(Deed::Send(event)) => format!("<send event='{event}'/>"),
            Some(Deed::Count) => "<assign location='n' expr='(n + 1) % 3'/>".to_owned(),
            None => String::new(),
        };
        let state = &self.states[index];
        let default = format!("<transition target='{}'><log label='i{index}'/></transition>", names(&state.initial));
        if state.kind.is_history() {
            return default;
        }
        let mut xml = if state.initial.is_empty() { String::new() } else { format!("<initial>{default}</initial>") };
        if index > 0 {
            xml += &format!("<onentry>{}</onentry><onexit>{}</onexit>\n", action(state.enter), action(state.exit));
        }
        for (number, transition) in self.transitions.iter().enumerate().filter(|(_, each)| each.source == index) {
            let condition = match transition.condition {
                Some(Condition::In(state)) => format!("In(\"s{state}\")"),
                Some(Condition::Equals(value)) => format!("n == {value}"),
                None => String::new(),
            };
            xml += &format!(
                "<transition event='{}' cond='{condition}' target='{}' type='{}'><log label='t{number}'/>{}</transition>\n",
                transition.event.unwrap_or(""),
                names(&transition.targets),
                if transition.internal { "internal" } else { "external" },
                action(transition.deed),
            );
        }
        for child in self.contents(index) {
            let (tag, more) = match self.states[child].kind {
                Kind::State => ("state", ""),
                Kind::Parallel => ("parallel", ""),
                Kind::Final => ("final", ""),
                Kind::Shallow => ("history", ""),
                Kind::Deep => ("history", " type='deep'"),
            };
            xml += &format!("<{tag} id='s{child}'{more}>{}</{tag}>\n", self.inner_xml(child));
        }
        xml
    }
}
