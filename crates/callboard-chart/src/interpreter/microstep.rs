//! Choosing a set of transitions, and taking it.

use smallvec::SmallVec;

use super::{Host, InternalEvent, Interpreter, Selection};
use crate::{
    model::Kind,
    program::{Edge, ROOT, Route, RoutePlanner},
};

/// A selected transition with targets, while conflicts are being removed.
struct Candidate {
    /// Its place in the selection.
    index: usize,
    source: u32,
    domain: u32,
}

impl<'a, H: Host> Interpreter<'a, H> {
    /// The transitions that an event of this class enables, or with `None` the eventless ones, less those in conflict.
    pub(super) fn select(&mut self, class: Option<u32>, selection: &mut Selection<'a>) {
        let mut from = 0;
        while let Some(state) = self.configuration.active.first_in(from..u32::MAX) {
            from = state + 1;
            if self.program.node(state).children.is_empty()
                && let Some(edge) = self.first_enabled(state, class)
                && !self.is_chosen(edge, selection)
            {
                selection.push(edge);
            }
        }
        if selection.len() > 1 {
            self.remove_conflicts(selection);
        }
    }

    /// Whether an edge is selected already. Only a leaf inside the edge's source can have selected it, so only the end
    /// of the selection is searched.
    #[inline]
    fn is_chosen(&self, edge: &Edge, selection: &[&Edge]) -> bool {
        let mut latest = selection.iter().rev().take_while(|chosen| self.program.node(chosen.source).end > edge.source);
        latest.any(|chosen| std::ptr::eq(*chosen, edge))
    }

    #[inline(always)]
    pub(super) fn first_enabled(&mut self, mut state: u32, class: Option<u32>) -> Option<&'a Edge> {
        while state != ROOT {
            let node = self.program.node(state);
            for edge in if class.is_some() { &node.on_event } else { &node.eventless } {
                if class.is_none_or(|class| edge.classes.iter().any(|range| range.contains(&class)))
                    && edge.condition.as_ref().is_none_or(|condition| self.test(condition, edge.location))
                {
                    return Some(edge);
                }
            }
            state = node.parent;
        }
        None
    }

    /// The state whose active descendants the transition leaves, unless it has no target.
    #[inline]
    fn domain(&self, edge: &Edge) -> Option<u32> {
        if edge.targets.is_empty() {
            return None;
        }
        Some(match edge.fixed_route(self.program) {
            Some(route) => route.domain,
            None => RoutePlanner::new(self.program, &self.configuration.history_values).domain(edge),
        })
    }

    /// Removes the transitions that conflict. Of two that would leave the same state, the deeper source wins, and
    /// otherwise the earlier.
    #[inline(never)]
    fn remove_conflicts(&self, selection: &mut Selection<'a>) {
        let inside = |state: u32, outer: u32| self.program.descendants(outer).contains(&state);
        let mut kept: SmallVec<[Option<&Edge>; 8]> = selection.drain(..).map(Some).collect();
        // The transitions with targets that have been kept so far. Their domains are disjoint and in document order.
        let mut winners = SmallVec::<[Candidate; 8]>::new();
        for index in 0..kept.len() {
            let Some((edge, domain)) = kept[index].and_then(|edge| Some((edge, self.domain(edge)?))) else { continue };
            // A domain always has an active descendant, so exit sets overlap exactly when domains do.
            let first_overlapping = winners.partition_point(|other| self.program.node(other.domain).end <= domain);
            if winners[first_overlapping..].iter().all(|other| inside(edge.source, other.source)) {
                for loser in winners.drain(first_overlapping..) {
                    kept[loser.index] = None;
                }
                winners.push(Candidate { index, source: edge.source, domain });
            } else {
                kept[index] = None;
            }
        }
        selection.extend(kept.into_iter().flatten());
    }

    /// Takes a set of transitions: all exits, then the transitions' actions, then all entries.
    #[inline(always)]
    pub(super) fn microstep(&mut self, selection: &[&'a Edge]) {
        if let [edge] = selection
            && !edge.targets.is_empty()
            && let Some(route) = edge.fixed_route(self.program)
        {
            self.remember(route.domain);
            self.leave(route.domain);
            self.execute(&edge.actions);
            self.enter(route);
        } else if !selection.is_empty() {
            self.take_together(selection);
        }
    }

    #[inline(never)]
    fn take_together(&mut self, selection: &[&'a Edge]) {
        // The domains do not overlap, so their order gives document order to all that is left and entered.
        let mut moves = SmallVec::<[(u32, &Edge); 4]>::new();
        for &edge in selection {
            if let Some(domain) = self.domain(edge) {
                self.remember(domain);
                moves.push((domain, edge));
            }
        }
        moves.sort_unstable_by_key(|(domain, _)| *domain);
        for &(domain, _) in moves.iter().rev() {
            self.leave(domain);
        }
        for edge in selection {
            self.execute(&edge.actions);
        }
        for &(domain, edge) in &moves {
            match edge.fixed_route(self.program) {
                Some(route) => self.enter(route),
                None => self.enter(
                    &RoutePlanner::new(self.program, &self.configuration.history_values).route(domain, &edge.targets),
                ),
            }
        }
    }

    /// Updates the histories of the states that are about to be left.
    #[inline]
    fn remember(&mut self, domain: u32) {
        if self.program.has_histories {
            self.record_histories(domain);
        }
    }

    #[inline(never)]
    fn record_histories(&mut self, domain: u32) {
        let (program, active, history_values) =
            (self.program, &self.configuration.active, &mut self.configuration.history_values);
        for state in active.within(program.descendants(domain)) {
            for &history in &program.node(state).histories {
                let deep = program.node(history).kind == Kind::DeepHistory;
                let counts = |inner: &u32| match program.node(*inner) {
                    node if deep => node.children.is_empty(),
                    node => node.parent == state,
                };
                history_values.retain(|(owner, _)| *owner != history);
                history_values
                    .extend(active.within(program.descendants(state)).filter(counts).map(|inner| (history, inner)));
                history_values.sort_unstable();
            }
        }
    }

    #[inline(always)]
    pub(super) fn leave(&mut self, domain: u32) {
        let mut range = self.program.descendants(domain);
        while let Some(state) = self.configuration.active.last_in(range.clone()) {
            self.exit_actions(state);
            self.configuration.active.remove(state);
            range.end = state;
        }
    }

    #[inline(always)]
    fn exit_actions(&mut self, state: u32) {
        for block in &self.program.node(state).exit {
            self.execute(block);
        }
        self.host.exited(state);
    }

    #[inline(always)]
    pub(super) fn enter(&mut self, route: &Route) {
        let program = self.program;
        for entry in &route.entries {
            let node = program.node(entry.state);
            self.configuration.active.insert(entry.state);
            self.host.entered(entry.state);
            for block in &node.enter {
                self.execute(block);
            }
            if entry.by_default {
                self.execute(&node.initial_actions);
            }
            if let Some(history) = entry.history {
                self.execute(&program.node(history).initial_actions);
            }
            if node.kind == Kind::Final {
                self.enter_final(entry.state);
            }
        }
    }

    #[inline(never)]
    fn enter_final(&mut self, last: u32) {
        match self.program.node(last).parent {
            // The chart is over. The state is left, but stays in the active set to say how it ended.
            ROOT => {
                self.exit_actions(last);
                self.host.cancel_all();
            }
            parent => self.raise_done(parent),
        }
    }

    fn raise_done(&mut self, state: u32) {
        let node = self.program.node(state);
        self.raised.extend(node.done.iter().map(InternalEvent::from));
        let above = self.program.node(node.parent);
        if above.kind == Kind::Parallel && self.is_done(node.parent) {
            self.raised.extend(above.done.iter().map(InternalEvent::from));
        }
    }

    /// Raises `done` for each parallel state that has no unfinished region, where that leads somewhere. A transition
    /// without a target may have been taken already, when the last region finished.
    pub fn leave_finished(&mut self) {
        let mut from = 0;
        while let Some(state) = self.configuration.active.first_in(from..u32::MAX) {
            from = state + 1;
            let node = self.program.node(state);
            if let Some(done) = node.done.as_ref().filter(|_| node.kind == Kind::Parallel && self.is_done(state))
                && self.first_enabled(state, Some(done.class)).is_some_and(|edge| !edge.targets.is_empty())
            {
                self.raised.push(done.into());
            }
        }
    }

    fn is_done(&self, state: u32) -> bool {
        let node = self.program.node(state);
        let mut children = node.children.iter().copied();
        match node.kind {
            Kind::Parallel => children.all(|region| self.is_done(region)),
            _ => children
                .any(|child| self.program.node(child).kind == Kind::Final && self.configuration.active.contains(child)),
        }
    }
}
