//! Naming and deferring a spawn, and letting a deferred one go on.

use super::request::Request;
use crate::base::{Actor, EndReason};
use crate::cx::WorldCx;

impl WorldCx<'_> {
    #[inline(never)]
    pub(super) fn finish_request(&mut self, actor: Actor, request: &Request) {
        if let Some(name) = request.name {
            self.records.state.nodes.set_name(actor, Some(name.into()));
        }
        // Making room in its pool may have ended its parent.
        if request.deferred && self.read().is_alive(actor) {
            self.records.state.nodes.details_mut(actor).deferred = true;
            match self.current() {
                Some(caller) if self.read().is_alive(caller) => {
                    self.records.state.deferred.entry(caller).or_default().insert(actor);
                    self.records.state.nodes.details_mut(actor).caller = Some(caller);
                }
                Some(_) => _ = self.end(actor, EndReason::Destroyed),
                None => {}
            }
        }
    }

    /// Lets a deferred spawn go on from `construct`, at the next settle point. Says whether it was still deferred.
    pub fn init(&mut self, actor: Actor) -> bool {
        if !self.read().is_alive(actor) || !self.records.state.nodes.details(actor).deferred {
            return false;
        }
        self.records.state.nodes.details_mut(actor).deferred = false;
        self.forget_caller(actor);
        self.queue_starts(actor);
        true
    }

    pub(crate) fn forget_caller(&mut self, actor: Actor) {
        let state = &mut self.records.state;
        let Some(caller) = state.nodes.details_mut(actor).caller.take() else { return };
        if let Some(waiting) = state.deferred.get_mut(&caller) {
            waiting.remove(&actor);
            if waiting.is_empty() {
                state.deferred.remove(&caller);
            }
        }
    }

    /// Has the next round look again at the nodes in a tree that have not begun play.
    pub(crate) fn queue_starts(&mut self, root: Actor) {
        let nodes = &self.records.state.nodes;
        let starting = nodes.walk(root, |_| true).filter(|&node| nodes[node].stage == crate::base::Stage::Starting);
        self.records.pending.starts.extend(starting);
    }
}
