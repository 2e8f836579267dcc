//! Marking actors as ended. Their teardown follows at the next settle point.

use crate::actor::Actors;
use crate::base::{Actor, EndReason, Stage};
use crate::cx::WorldCx;
use crate::store::Gates;

impl WorldCx<'_> {
    /// Ends an actor or part and all below it. Only the first call for it returns true.
    ///
    /// At once they are no longer alive: they get no further phase hook, event or timer, and leave queries. Their data
    /// can be reached until their teardown, at the next settle point.
    #[inline]
    pub fn destroy(&mut self, node: Actor) -> bool {
        self.reborrow().end(node, EndReason::Destroyed)
    }

    pub(crate) fn end(&mut self, root: Actor, reason: EndReason) -> bool {
        if !self.read().is_alive(root) {
            return false;
        }
        let (nodes, deferred) = (&self.records.state.nodes, &self.records.state.deferred);
        if nodes.details(root).children.first.is_none() && deferred.is_empty() {
            self.mark(root, root, reason);
        } else {
            self.end_tree(root, reason);
        }
        true
    }

    #[inline(never)]
    fn end_tree(&mut self, root: Actor, reason: EndReason) {
        // The spawns that these nodes deferred end too, and may have deferred others.
        let roots = &mut Actors::of([root]).list;
        while let Some(root) = roots.pop() {
            let mut at = None;
            while self.read().is_alive(root) {
                let nodes = &self.records.state.nodes;
                at = nodes.after_children(root, at, |node| nodes[node].stage.is_alive());
                let Some(node) = at else { break };
                self.mark(node, root, reason);
                roots.extend(self.records.state.deferred.remove(&node).into_iter().flatten().rev());
            }
        }
    }

    #[inline(always)]
    fn mark(&mut self, node: Actor, root: Actor, reason: EndReason) {
        let state = &mut self.records.state;
        let record = &mut state.nodes[node];
        (record.stage, record.reason) = (Stage::Ending, Some(reason));
        let (mut part, mut called) = (false, false);
        if record.details != 0 {
            let details = state.nodes.details(node);
            (part, called) = (details.part, details.caller.is_some());
            if let Some(pooled) = details.pooled.filter(|pooled| pooled.nth == 0) {
                state.pools[pooled.pool].alive -= 1;
            }
        }
        state.nodes.living_actors -= usize::from(!part);
        // Any other part is torn down with what it is under.
        if !part || node == root {
            self.records.pending.endings.push(node);
        }
        if called {
            self.forget_caller(node);
        }
        self.store.turn_gates(node, Gates::OPEN, Gates::NOT_PLAYING);
        self.store.notify_caches(node);
    }
}
