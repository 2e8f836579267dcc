//! The algorithm of SCXML's Appendix D done plainly, with sets and no precomputation, to compare the real one with.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::model::{Condition, Deed, Kind, Model};

type States = BTreeSet<usize>;

pub struct Reference<'a> {
    model: &'a Model,
    active: States,
    memory: BTreeMap<usize, Vec<usize>>,
    internal: VecDeque<String>,
    external: VecDeque<String>,
    n: u32,
    running: bool,
    story: Vec<String>,
}

#[derive(Default)]
struct Entries {
    states: States,
    by_default: States,
    /// For a state, its history that had nothing to remember.
    forgetful: BTreeMap<usize, usize>,
}

/// Each verb gives the story of what followed, or `None` if that did not end.
impl<'a> Reference<'a> {
    pub fn new(model: &'a Model) -> Self {
        let (active, memory, internal, external, story) = Default::default();
        Self { model, active, memory, internal, external, n: 0, running: true, story }
    }

    pub fn is_running(&self) -> bool {
        self.running
    }

    pub fn start(&mut self) -> Option<String> {
        let mut entries = Entries::default();
        self.story.push("i0".into());
        self.plan(&self.model.states[0].initial, 0, &mut entries);
        self.enter(&entries);
        self.settle()
    }

    pub fn hear(&mut self, event: &str) -> Option<String> {
        self.external.push_back(event.into());
        self.settle()
    }

    pub fn set(&mut self, n: u32) -> Option<String> {
        self.n = n;
        self.settle()
    }

    fn settle(&mut self) -> Option<String> {
        for _ in 0..200 {
            let mut chosen = self.select(None);
            if chosen.is_empty() || !self.running {
                match self.internal.pop_front().or_else(|| self.external.pop_front()) {
                    Some(event) if self.running => chosen = self.select(Some(&event)),
                    _ => return Some(std::mem::take(&mut self.story).join(" ")),
                }
            }
            self.take(&chosen);
        }
        None
    }

    fn is_enabled(&self, transition: usize, event: Option<&str>) -> bool {
        let transition = &self.model.transitions[transition];
        let named = match (transition.event, event) {
            (Some(wanted), Some(event)) => wanted == "*" || format!("{event}.").starts_with(&format!("{wanted}.")),
            (wanted, event) => wanted.is_none() && event.is_none(),
        };
        named
            && transition.condition.is_none_or(|condition| match condition {
                Condition::In(state) => self.active.contains(&state),
                Condition::Equals(value) => self.n == value,
            })
    }

    fn select(&self, event: Option<&str>) -> Vec<usize> {
        let (model, mut enabled) = (self.model, Vec::new());
        let source = |transition: usize| model.transitions[transition].source;
        for &leaf in self.active.iter().filter(|state| model.children(**state).is_empty()) {
            let first = [leaf].into_iter().chain(model.ancestors(leaf)).find_map(|state| {
                (0..model.transitions.len()).find(|&each| source(each) == state && self.is_enabled(each, event))
            });
            enabled.extend(first.filter(|first| !enabled.contains(first)));
        }
        let mut kept: Vec<usize> = Vec::new();
        for new in enabled {
            let clashes = |old: &usize| !self.exits(&[new]).is_disjoint(&self.exits(&[*old]));
            if kept.iter().filter(|old| clashes(old)).all(|old| model.is_inside(source(new), source(*old))) {
                kept.retain(|old| !clashes(old));
                kept.push(new);
            }
        }
        kept
    }

    fn effective(&self, targets: &[usize]) -> Vec<usize> {
        let resolve = |target: &usize| match &self.model.states[*target] {
            state if state.kind.is_history() => self.effective(self.memory.get(target).unwrap_or(&state.initial)),
            _ => vec![*target],
        };
        targets.iter().flat_map(resolve).collect()
    }

    fn domain(&self, transition: usize) -> Option<usize> {
        let (model, transition) = (self.model, &self.model.transitions[transition]);
        let targets = self.effective(&transition.targets);
        let holds_all =
            |outer: &usize| model.is_compound(*outer) && targets.iter().all(|t| model.is_inside(*t, *outer));
        if targets.is_empty() {
            None
        } else if transition.internal && holds_all(&transition.source) {
            Some(transition.source)
        } else {
            model.ancestors(transition.source).into_iter().find(holds_all)
        }
    }

    fn exits(&self, transitions: &[usize]) -> States {
        let domains: Vec<usize> = transitions.iter().filter_map(|transition| self.domain(*transition)).collect();
        self.active.iter().copied().filter(|state| domains.iter().any(|d| self.model.is_inside(*state, *d))).collect()
    }

    fn take(&mut self, transitions: &[usize]) {
        let (model, exits) = (self.model, self.exits(transitions));
        for &state in &exits {
            for history in model.contents(state).filter(|child| model.states[*child].kind.is_history()) {
                let counts = |inner: &usize| match model.states[history].kind {
                    Kind::Deep => model.is_inside(*inner, state) && model.children(*inner).is_empty(),
                    _ => model.states[*inner].parent == state,
                };
                self.memory.insert(history, self.active.iter().copied().filter(counts).collect());
            }
        }
        exits.into_iter().rev().for_each(|state| self.exit(state));
        for &transition in transitions {
            self.story.push(format!("t{transition}"));
            self.act(model.transitions[transition].deed);
        }
        let mut entries = Entries::default();
        for &transition in transitions {
            let Some(domain) = self.domain(transition) else { continue };
            let mut own = Entries::default();
            self.plan(&model.transitions[transition].targets, domain, &mut own);
            // The one departure: for a history above the domain, the appendix would enter states that were not left.
            entries.states.extend(own.states.into_iter().filter(|state| model.is_inside(*state, domain)));
            entries.by_default.extend(own.by_default);
            entries.forgetful.extend(own.forgetful);
        }
        self.enter(&entries);
    }

    fn plan(&self, targets: &[usize], below: usize, entries: &mut Entries) {
        targets.iter().for_each(|target| self.plan_downwards(*target, entries));
        for target in self.effective(targets) {
            for outer in self.model.ancestors(target).into_iter().take_while(|outer| *outer != below) {
                entries.states.insert(outer);
                self.plan_regions(outer, entries);
            }
        }
    }

    fn plan_downwards(&self, index: usize, entries: &mut Entries) {
        let state = &self.model.states[index];
        if state.kind.is_history() {
            if !self.memory.contains_key(&index) {
                entries.forgetful.insert(state.parent, index);
            }
            return self.plan(self.memory.get(&index).unwrap_or(&state.initial), state.parent, entries);
        }
        entries.states.insert(index);
        if self.model.is_compound(index) {
            entries.by_default.insert(index);
            self.plan(&state.initial, index, entries);
        }
        self.plan_regions(index, entries);
    }

    fn plan_regions(&self, state: usize, entries: &mut Entries) {
        for region in self.model.children(state).into_iter().filter(|_| self.model.states[state].kind == Kind::Parallel)
        {
            if !entries.states.iter().any(|other| self.model.is_inside(*other, region)) {
                self.plan_downwards(region, entries);
            }
        }
    }

    fn enter(&mut self, entries: &Entries) {
        let states = &self.model.states;
        for &index in &entries.states {
            self.active.insert(index);
            self.story.push(format!("+s{index}"));
            self.act(states[index].enter);
            self.story.extend(entries.by_default.get(&index).map(|state| format!("i{state}")));
            self.story.extend(entries.forgetful.get(&index).map(|history| format!("i{history}")));
            let parent = states[index].parent;
            if states[index].kind == Kind::Final && parent == 0 {
                self.running = false;
                self.exit(index);
            } else if states[index].kind == Kind::Final {
                self.internal.push_back(format!("done.state.s{parent}"));
                let above = states[parent].parent;
                if states[above].kind == Kind::Parallel && self.is_done(above) {
                    self.internal.push_back(format!("done.state.s{above}"));
                }
            }
        }
    }

    fn exit(&mut self, state: usize) {
        self.act(self.model.states[state].exit);
        self.story.push(format!("-s{state}"));
        self.active.remove(&state);
    }

    fn is_done(&self, state: usize) -> bool {
        let mut children = self.model.children(state).into_iter();
        match self.model.states[state].kind {
            Kind::Parallel => children.all(|region| self.is_done(region)),
            _ => children.any(|child| self.model.states[child].kind == Kind::Final && self.active.contains(&child)),
        }
    }

    fn act(&mut self, deed: Option<Deed>) {
        match deed {
            Some(Deed::Raise(event)) => self.internal.push_back(event.into()),
            Some(Deed::Send(event)) => self.external.push_back(event.into()),
            Some(Deed::Count) => self.n = (self.n + 1) % 3,
            None => {}
        }
    }
}
