//! Which states a transition leaves and enters: `getTransitionDomain` and `computeEntrySet` of SCXML's Appendix D.

use smallvec::SmallVec;

use super::{Edge, Program, ROOT};
use crate::{model::Kind, state_set::StateSet};

/// What histories remember, as sorted pairs of a history and a state.
pub(crate) type HistoryValues = [(u32, u32)];

#[derive(Debug)]
pub(crate) struct Route {
    /// Every active state inside this one is left.
    pub domain: u32,
    /// The states to enter, in document order.
    pub entries: SmallVec<[Entry; 8]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub state: u32,
    /// Whether the actions of its initial transition run.
    pub by_default: bool,
    /// A history of this state whose default transition's actions run.
    pub history: Option<u32>,
}

impl Edge {
    /// The route, if it is the same for every actor.
    #[inline]
    pub fn fixed_route(&self, program: &Program) -> Option<&Route> {
        self.route
            .get_or_init(|| {
                let mut planner = RoutePlanner::new(program, &[]);
                let route = planner.transition(self);
                (!planner.met_history).then_some(route)
            })
            .as_ref()
    }
}

pub(crate) struct RoutePlanner<'a> {
    program: &'a Program,
    history_values: &'a HistoryValues,
    entered: StateSet,
    by_default: StateSet,
    empty_histories: SmallVec<[u32; 4]>,
    met_history: bool,
}

impl<'a> RoutePlanner<'a> {
    pub fn new(program: &'a Program, history_values: &'a HistoryValues) -> Self {
        let none = StateSet::new(program.states.len());
        Self {
            program,
            history_values,
            entered: none.clone(),
            by_default: none,
            empty_histories: SmallVec::new(),
            met_history: false,
        }
    }

    /// The route of a transition that has targets.
    pub fn transition(&mut self, edge: &Edge) -> Route {
        self.route(self.domain(edge), &edge.targets)
    }

    pub fn route(&mut self, domain: u32, targets: &[u32]) -> Route {
        self.add_all(targets, domain);
        // A deep history can put the domain below its own parent. Appendix D then enters states that it never left;
        // keeping to the domain makes entries and exits pair up.
        let entries = self.entered.within(self.program.descendants(domain)).map(|state| Entry {
            state,
            by_default: self.by_default.contains(state),
            history: self.empty_histories.iter().copied().find(|history| self.program.node(*history).parent == state),
        });
        Route { domain, entries: entries.collect() }
    }

    pub fn domain(&self, edge: &Edge) -> u32 {
        let (mut first, mut last) = (u32::MAX, 0);
        self.each_effective(&edge.targets, &mut |state| (first, last) = (first.min(state), last.max(state)));
        let encloses =
            |state: &u32| self.program.is_compound(*state) && *state < first && last < self.program.node(*state).end;
        let source = edge.internal.then_some(edge.source);
        source.into_iter().chain(self.program.ancestors(edge.source)).find(encloses).unwrap_or(ROOT)
    }

    fn remembered(&self, history: u32) -> SmallVec<[u32; 8]> {
        let start = self.history_values.partition_point(|(owner, _)| *owner < history);
        self.history_values[start..]
            .iter()
            .take_while(|(owner, _)| *owner == history)
            .map(|(_, state)| *state)
            .collect()
    }

    fn each_effective(&self, targets: &[u32], visit: &mut dyn FnMut(u32)) {
        for &target in targets {
            let node = self.program.node(target);
            if node.kind.is_history() {
                let remembered = self.remembered(target);
                self.each_effective(if remembered.is_empty() { &node.initial } else { &remembered }, visit);
            } else {
                visit(target);
            }
        }
    }

    /// Adds the targets, what lies below them, and what lies between them and `top`.
    fn add_all(&mut self, targets: &[u32], top: u32) {
        for &target in targets {
            self.add_with_descendants(target);
        }
        for &target in targets {
            for ancestor in self.program.ancestors(target).take_while(|ancestor| *ancestor > top) {
                if !self.entered.contains(ancestor) {
                    self.entered.insert(ancestor);
                    self.add_missing_regions(ancestor);
                }
            }
        }
    }

    fn add_with_descendants(&mut self, state: u32) {
        let node = self.program.node(state);
        if node.kind.is_history() {
            self.met_history = true;
            let remembered = self.remembered(state);
            if remembered.is_empty() {
                self.empty_histories.push(state);
            }
            self.add_all(if remembered.is_empty() { &node.initial } else { &remembered }, node.parent);
            return;
        }
        self.entered.insert(state);
        if self.program.is_compound(state) {
            self.by_default.insert(state);
            self.add_all(&node.initial, state);
        }
        self.add_missing_regions(state);
    }

    fn add_missing_regions(&mut self, state: u32) {
        let node = self.program.node(state);
        if node.kind == Kind::Parallel {
            for &region in &node.children {
                if self.entered.first_in(region..self.program.node(region).end).is_none() {
                    self.add_with_descendants(region);
                }
            }
        }
    }
}
