//! Collecting the actors that are pending kill, and shutting a world down.

use crate::actor::{ControllerId, Node};
use crate::base::{Actor, Boxed, EndReason, KEPT_CAPACITY, TypeIndex};
use crate::dispatcher::Dispatcher;
use crate::hook::Hook;
use crate::state::{EndedActor, Mode, Pending};

impl Dispatcher<'_> {
    /// Calls a hook of a script that is no longer in the store. A failure counts as a yes.
    pub(super) fn call_detached(&mut self, (node, kind): ControllerId, script: &mut Boxed, hook: Hook) -> bool {
        if !self.catalog[kind].has(hook) {
            return true;
        }
        self.set_site(kind, hook.name());
        let call = self.hook_table.controller(kind).hooks.call_detached;
        let answer = self.on_node((node, TypeIndex::NONE), |cx| call(&mut **script, hook, cx));
        self.records.trace_hook(self.catalog, node, kind, hook);
        answer.unwrap_or(true)
    }

    /// Collects those that were torn down before this tick and are ready.
    pub fn collect(&mut self) {
        let (tick, mut unready) = (self.records.state.clock.tick, Vec::new());
        while let Some(ended) = self.records.state.pending_kill.pop_front_if(|ended| ended.tick < tick) {
            unready.extend(self.collect_one(ended, true));
        }
        let pending_kill = &mut self.records.state.pending_kill;
        for ended in unready.into_iter().rev() {
            pending_kill.push_front(ended);
        }
        pending_kill.shrink_to(KEPT_CAPACITY.max(2 * pending_kill.len()));
    }

    /// Collects all without waiting.
    pub fn collect_all(&mut self) {
        for _ in 0..self.catalog.limits.settle_rounds {
            if self.records.state.pending_kill.is_empty() {
                return;
            }
            while let Some(ended) = self.records.state.pending_kill.pop_front() {
                self.collect_one(ended, false);
            }
            self.settle();
        }
    }

    /// Gives the actor back if its script is not ready.
    #[inline(always)]
    fn collect_one(&mut self, EndedActor { actor, tick, script, begun }: EndedActor, wait: bool) -> Option<EndedActor> {
        if let Some(script) = script.and_then(|script| self.destroy_script(actor, script, begun, wait)) {
            return Some(EndedActor { actor, tick, script: Some(script), begun: true });
        }
        self.records.state.nodes[actor] = Node::default();
        self.store.free(actor);
        None
    }

    /// Gives the script back if it is not ready.
    #[inline(never)]
    fn destroy_script(&mut self, actor: Actor, mut script: Box<Boxed>, begun: bool, wait: bool) -> Option<Box<Boxed>> {
        let controller = (actor, self.catalog.types.kind_of(script.id()));
        if !begun {
            self.call_detached(controller, &mut script, Hook::BeginDestroy);
        }
        if wait && !self.call_detached(controller, &mut script, Hook::ReadyToFinishDestroy) {
            return Some(script);
        }
        self.call_detached(controller, &mut script, Hook::FinishDestroy);
        self.discard(controller, *script);
        None
    }

    /// Ends every actor, and collects them all.
    pub fn shut_down(&mut self, reason: EndReason) {
        self.records.state.mode = Mode::ShutDown;
        self.records.pending.shutting_down = Some(reason);
        for root in self.read().with_kinds(&[]) {
            if self.records.state.nodes.details(root).parent.is_none() {
                self.cx().end(root, reason);
            }
        }
        self.settle();
        self.stop_systems();
        self.collect_all();
        self.records.pending.closed = Pending::closed_in(Mode::ShutDown);
        self.records.pending.shutting_down = None;
        self.drop_timers(None);
        let state = &mut self.records.state;
        state.pools.clear();
        state.levels.loaded.clear();
        state.levels.requests.clear();
    }
}
