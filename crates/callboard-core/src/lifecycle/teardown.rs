//! The teardown of what has ended, as the manual lists its steps.

use super::plans::{Order, Plans};
use super::step::Step;
use crate::actor::{ControllerId, Owner};
use crate::base::{Actor, Boxed, EndReason, Error, Stage, TypeIndex};
use crate::dispatcher::Dispatcher;
use crate::event::{AnyEnded, Ended};
use crate::hook::Hook;
use crate::spawn::{Idle, Kept, PoolMembership};
use crate::state::{EndedActor, KEPT_CAPACITY, Mode};

impl Dispatcher<'_> {
    /// Tears down what has been removed and destroyed. What those hooks destroy goes next.
    pub fn tear_down_batch(&mut self) {
        for controller in std::mem::take(&mut self.records.pending.removals) {
            self.remove(controller);
        }
        if self.records.pending.endings.is_empty() {
            return;
        }
        self.store.flush();
        let (mut plans, next) = (self.take_plans(), self.records.list());
        let endings = std::mem::replace(&mut self.records.pending.endings, next);
        for (at, &root) in endings.iter().enumerate() {
            self.tear_down(root, &mut plans);
            self.prefetch_ending(&endings[at..], &plans);
        }
        self.scratch.plans = plans;
        self.store.close_holes();
        self.report_drops();
        // The list that has grown to fit a batch goes back to hold the next.
        let mut endings = endings;
        endings.clear();
        endings.shrink_to(KEPT_CAPACITY);
        endings.append(&mut self.records.pending.endings);
        let next = std::mem::replace(&mut self.records.pending.endings, endings);
        self.records.recycle(next);
    }

    /// Starts to fetch the controllers that a later teardown will call, on the guess that it is like the last one. The
    /// actors that end together lie far apart in memory.
    #[inline(always)]
    fn prefetch_ending(&self, rest: &[Actor], plans: &Plans) {
        const AHEAD: usize = 6;
        if let Some(&later) = rest.get(AHEAD) {
            for &(_, kind) in plans.calls.iter().filter(|(_, kind)| self.catalog[*kind].has(Hook::EndPlay)) {
                self.store.prefetch(later, kind);
            }
        }
    }

    /// Ends an actor and its parts, or a part alone, in the order that the manual lists. The actors below it have gone.
    #[inline(always)]
    fn tear_down(&mut self, root: Actor, plans: &mut Plans) {
        let reason = self.records.state.nodes[root].reason.unwrap_or(EndReason::Destroyed);
        self.records.state.nodes.list_scope(root, &mut plans.scope);
        let (mut hooks, mut grouped, mut keeps) = (0, false, false);
        for nth in 0..plans.scope.len() {
            let (node, nodes) = (plans.scope[nth], &self.records.state.nodes);
            let plan = plans.of(node, self.plan_inputs());
            hooks |= plan.hooks & !if nodes.details(node).pooled.is_some() { 0 } else { Hook::PoolDespawned.bit() };
            (grouped, keeps) = (grouped || plan.grouped, keeps || plan.keeps);
        }

        self.call_scope(plans, hooks, Hook::EndPlay);
        if grouped {
            self.leave_groups(root);
        }
        for &actor in plans.scope.iter().rev() {
            self.tell_subscribers(actor, || Boxed::new(Ended { actor, reason: Some(reason) }));
        }
        let nodes = &self.records.state.nodes;
        if nodes[root].step >= Step::Announced && !nodes.details(root).part {
            self.tell_world(AnyEnded { actor: root, reason });
        }
        self.call_scope(plans, hooks, Hook::PoolDespawned);
        self.call_scope(plans, hooks, Hook::Clear);
        for &node in plans.scope.iter().rev() {
            self.release_node(node, reason, keeps);
        }
    }

    /// Calls a teardown hook on the controllers of an actor and its parts, if it is among the `hooks` that they have.
    #[inline(always)]
    fn call_scope(&mut self, plans: &mut Plans, hooks: u32, hook: Hook) {
        if hooks & hook.bit() != 0 {
            plans.list_calls(if hook == Hook::EndPlay { Order::Ending } else { Order::Clearing }, self.plan_inputs());
            self.call_paired(&plans.calls, hook);
        }
    }

    /// Calls a teardown hook on each controller that has had the start hook which pairs with it.
    #[inline(always)]
    fn call_paired(&mut self, controllers: &[ControllerId], hook: Hook) {
        for &(node, kind) in controllers {
            let nodes = &self.records.state.nodes;
            let is_due = match hook {
                Hook::EndPlay => nodes.step(node, kind) >= Step::Begun,
                Hook::PoolDespawned => {
                    nodes.step(node, kind) >= Step::PoolSpawned && nodes.details(node).pooled.is_some()
                }
                _ => nodes.step(node, kind) >= Step::Init,
            };
            if is_due && hook == Hook::Clear {
                self.records.pending.reached.push((node, kind, Step::Cleared));
            }
            if is_due && self.catalog[kind].has(hook) {
                self.call((node, kind), hook);
            }
        }
        self.records.pending.reached.clear();
    }

    /// Takes a cleared node's controllers away, and has it go idle in its pool or be pending kill. `keeps` says
    /// whether it may have a script or a kept controller.
    #[inline(always)]
    fn release_node(&mut self, node: Actor, reason: EndReason, keeps: bool) {
        let state = &self.records.state;
        let pooled = state.nodes.details(node).pooled.filter(|pooled| {
            let pool = &state.pools[pooled.pool];
            let room = pool.idle.len() < pool.settings.idle_limit as usize && state.mode != Mode::ShutDown;
            room && self.read().stage(pooled.root) == Stage::Ending
        });
        let script = if keeps {
            self.strip(node, pooled)
        } else {
            self.store.vacate(node);
            None
        };
        self.forget(node, reason);
        let (state, kept_values) = (&mut self.records.state, &mut self.records.pending.kept_values);
        let kept_values = if kept_values.is_empty() { None } else { kept_values.remove(&node) };
        match pooled {
            Some(pooled) => {
                state.pools[pooled.pool].idle.extend((pooled.nth == 0).then(|| kept_values.unwrap_or_default()));
                state.nodes.remove(node, Stage::Gone);
                self.store.free(node);
            }
            None => {
                state.nodes.remove(node, Stage::PendingKill);
                state.pending_kill.push_back(EndedActor { actor: node, tick: state.clock.tick, script, begun: false });
                if let Some(kept_values) = kept_values {
                    self.discard_kept(node, kept_values);
                }
            }
        }
        self.records.touch(node);
    }

    /// Takes a node's row away, and sets its kept controllers aside if it goes back to a pool. It returns the script,
    /// if that has yet to be collected.
    #[inline(never)]
    fn strip(&mut self, node: Actor, pooled: Option<PoolMembership>) -> Option<Box<Boxed>> {
        let (catalog, mut kept, mut script) = (self.catalog, std::mem::take(&mut self.scratch.kept), None);
        self.store.strip(node, |kind| catalog[kind].script || pooled.is_some() && catalog[kind].kept, &mut kept);
        self.report_drops();
        for (kind, mut value) in kept.drain(..) {
            let step = self.records.state.nodes.step(node, kind);
            if catalog[kind].script && step >= Step::Init {
                self.call_detached((node, kind), &mut value, Hook::PostClear);
            }
            match pooled {
                Some(pooled) if catalog[kind].kept => {
                    let awake = step >= Step::Awake || self.records.state.nodes.flags(node, kind).skips_awake;
                    let kept = Kept { nth: pooled.nth, value, awake };
                    self.records.pending.kept_values.entry(pooled.root).or_default().push(kept);
                }
                // Or a script that spawns as it is collected could keep a shutdown going for ever.
                None if step == Step::NotStarted && self.records.pending.shutting_down.is_some() => {
                    self.discard((node, kind), value);
                }
                Some(_) => self.discard((node, kind), value),
                None => script = Some(Box::new(value)),
            }
        }
        self.scratch.kept = kept;
        script
    }

    #[cold]
    fn discard_kept(&mut self, node: Actor, kept_values: Idle) {
        for kept in kept_values {
            self.discard((node, self.catalog.types.index.find(kept.value.id()).kind), kept.value);
        }
    }

    /// Ends all that a node owns or is listed in.
    #[inline(always)]
    fn forget(&mut self, node: Actor, reason: EndReason) {
        let state = &mut self.records.state;
        state.timers.remove_span(node);
        if state.nodes[node].details != 0 && state.nodes.details(node).is_listed() || !state.waiting.is_empty() {
            self.forget_listings(node, reason);
        }
    }

    #[inline(never)]
    fn forget_listings(&mut self, node: Actor, reason: EndReason) {
        for queued in self.records.state.waiting.remove(&node).into_iter().flatten() {
            self.discard((node, TypeIndex::NONE), queued);
        }
        self.drop_timers(Some(node));
        let state = &mut self.records.state;
        let details = state.nodes.details(node);
        if details.has_intervals {
            let kinds: Vec<TypeIndex> = self.catalog.types.all(crate::base::Role::Controller).collect();
            for kind in kinds {
                state.intervals.remove(&(kind, node));
            }
        }
        if let Some(player) = details.own.authority.and_then(|player| state.players.get_mut(&player)) {
            player.possessed.retain(|&other| other != node);
        }
        if details.subscribed {
            // These subscribed after the others were told.
            let late: Vec<Owner> = state.subscriptions.listeners(node, self.catalog.types.find::<Ended>()).collect();
            state.subscriptions.forget_node(node);
            for listener in late {
                self.cx().queue_ended_notice(listener, Ended { actor: node, reason: Some(reason) });
            }
        }
    }

    /// Ends and clears a controller that was removed from a node which lives on.
    fn remove(&mut self, (node, kind): ControllerId) {
        if !self.read().is_alive(node) {
            return self.replace((node, kind));
        }
        self.call_paired(&[(node, kind)], Hook::EndPlay);
        self.leave_groups_without(node, kind);
        self.call_paired(&[(node, kind)], Hook::PoolDespawned);
        self.call_paired(&[(node, kind)], Hook::Clear);
        self.forget_owner(Owner { node: Some(node), kind });
        let cx = &mut self.cx();
        cx.set_interval_of(node, kind, 0);
        cx.records.state.nodes.details_mut(node).flags.retain(|flags| flags.kind != kind);
        cx.records.touch(node);
        self.store.remove(node, kind);
        self.report_drops();
        self.replace((node, kind));
    }

    /// Lets in the value that waits to take a removed controller's place, unless the node has ended.
    fn replace(&mut self, (node, kind): ControllerId) {
        match self.records.pending.replacements.remove(&(node, kind)) {
            Some(value) if self.read().is_alive(node) => self.cx().attach(node, kind, value),
            Some(value) => self.discard((node, kind), value),
            None => {}
        }
    }

    fn report_drops(&mut self) {
        for (node, kind, message) in self.store.take_drop_panics() {
            self.set_site(kind, "drop");
            self.records.raise(self.catalog, Some(node), Error::msg(message), true);
        }
    }

    pub(super) fn discard<T>(&mut self, (node, kind): ControllerId, value: T) {
        self.set_site(kind, "drop");
        self.guarded((Some(node), TypeIndex::NONE), |_| {
            drop(value);
            Ok(())
        });
    }

    #[inline]
    pub(super) fn drop_timers(&mut self, node: Option<Actor>) {
        while !self.dropping(node, |Self { records, .. }| {
            records.state.timers.remove_where(node, &mut records.state.nodes, |_| true);
        }) {}
    }
}
