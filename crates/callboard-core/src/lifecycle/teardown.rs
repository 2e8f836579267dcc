//! The teardown of what has ended, as the manual lists its steps.

use super::plans::{Call, Order, Plans};
use super::step::Step;
use crate::actor::{Actors, ControllerId, Owner};
use crate::base::{Actor, Boxed, EndReason, Error, KEPT_CAPACITY, Stage, TypeIndex};
use crate::dispatcher::Dispatcher;
use crate::event::{AnyEnded, Ended};
use crate::hook::Hook;
use crate::spawn::{Idle, Kept, PoolMembership};
use crate::state::{EndedActor, Mode};

/// The hooks of a teardown: each with the start step that it pairs with, and the order in which controllers get it.
const HOOKS: [(Hook, Step, Order); 3] = [
    (Hook::EndPlay, Step::Begun, Order::Ending),
    (Hook::PoolDespawned, Step::PoolSpawned, Order::Clearing),
    (Hook::Clear, Step::Init, Order::Clearing),
];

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
        let mut plans = self.scratch.plans.take(self.store.reader().numbering());
        let mut endings = Actors::of(self.records.pending.endings.drain(..));
        self.records.pending.endings.shrink_to(KEPT_CAPACITY);
        let announces = self.catalog[self.catalog.types.find::<AnyEnded>()].heard;
        while let Some(root) = endings.next() {
            self.tear_down(root, &mut plans, announces);
            self.prefetch_ending(endings.as_slice(), &plans);
        }
        (self.scratch.plans, self.host.is_swept) = (plans, false);
        self.store.close_holes();
        self.report_drops();
    }

    /// Starts to fetch the controllers that a later teardown will call, on the guess that it is like the last one. The
    /// actors that end together lie far apart in memory.
    #[inline(always)]
    fn prefetch_ending(&self, rest: &[Actor], plans: &Plans) {
        const AHEAD: usize = 5;
        if let Some(&later) = rest.get(AHEAD) {
            for call in &plans.calls[0] {
                self.store.prefetch(later, call.kind);
            }
        }
    }

    /// Ends an actor and its parts, or a part alone, in the order that the manual lists. The actors below it have gone.
    #[inline(always)]
    fn tear_down(&mut self, root: Actor, plans: &mut Plans, announces: bool) {
        let reason = self.records.state.nodes[root].reason.unwrap_or(EndReason::Destroyed);
        if !plans.select_actor(0, root, Step::Cleared, self.read()) {
            self.list_teardown_calls(plans);
        }
        let [end_play, pool_despawned, clear] = &plans.calls;

        self.make_calls(end_play, &plans.scope);
        if plans.grouped {
            self.leave_groups(root);
        }
        for &actor in plans.scope.iter().rev() {
            self.tell_subscribers(actor, || Boxed::new(Ended { actor, reason: Some(reason) }));
        }
        let nodes = &self.records.state.nodes;
        if announces && nodes[root].step >= Step::Announced && !nodes.details(root).part {
            self.tell_world(AnyEnded { actor: root, reason });
        }
        self.make_calls(pool_despawned, &plans.scope);
        self.make_calls(clear, &plans.scope);
        for &node in plans.scope.iter().rev() {
            self.release_node(node, reason, plans.keeps);
        }
    }

    #[inline(never)]
    fn list_teardown_calls(&self, plans: &mut Plans) {
        let (mut hooks, mut grouped, mut keeps) = (0, false, false);
        for nth in 0..plans.scope.len() {
            let plan = plans.of(plans.scope[nth], self.plan_inputs());
            (hooks, grouped, keeps) = (hooks | plan.hooks, grouped || plan.grouped, keeps || plan.keeps);
        }
        (plans.grouped, plans.keeps) = (grouped, keeps);
        for (list, (hook, paired, order)) in HOOKS.into_iter().enumerate() {
            if hooks & hook.bit() == 0 {
                plans.calls[list].clear();
                continue;
            }
            plans.list(list, order, self.plan_inputs(), |calls, nth, controller| {
                calls.extend(self.teardown_call(nth, controller, hook, paired));
            });
        }
    }

    /// A controller's call of a teardown hook, if it has reached the `paired` start step.
    fn teardown_call(&self, nth: usize, (node, kind): ControllerId, hook: Hook, paired: Step) -> Option<Call> {
        let nodes = &self.records.state.nodes;
        let written = (self.catalog[kind].written() & nodes.details(node).hooks() & hook.bit() != 0).then_some(hook);
        // A hook can ask whether a sibling has been cleared, so for `clear` each controller has a turn.
        let step = if hook == Hook::Clear { Step::Cleared } else { paired };
        let is_due = nodes.step(node, kind) >= paired && (written.is_some() || step == Step::Cleared);
        is_due.then_some(Call { node: nth, kind, step, hook: written, starts_interval: false })
    }

    #[inline(always)]
    fn make_calls(&mut self, calls: &[Call], scope: &[Actor]) {
        for &Call { node, kind, step, hook, .. } in calls {
            if step == Step::Cleared {
                self.records.pending.reached.push((scope[node], kind, step));
            }
            if let Some(hook) = hook.filter(|&hook| self.catalog[kind].has(hook)) {
                self.call((scope[node], kind), hook);
            }
        }
        self.records.pending.reached.clear();
    }

    /// Takes a cleared node's controllers away, and has it go idle in its pool or be pending kill. `keeps` says
    /// whether it may have a script or a kept controller.
    #[inline(always)]
    fn release_node(&mut self, node: Actor, reason: EndReason, keeps: bool) {
        let state = &self.records.state;
        let pooled = state.nodes.own_details(node).and_then(|details| details.pooled).filter(|pooled| {
            let pool = &state.pools[pooled.pool];
            let room = pool.idle.len() < pool.settings.idle_limit as usize && state.mode != Mode::ShutDown;
            room && pooled.root.is_none_or(|root| self.read().stage(root) == Stage::Ending)
        });
        let script = if keeps {
            self.set_aside(node, pooled)
        } else {
            self.store.vacate(node);
            None
        };
        self.forget(node, reason);
        let (state, kept_values) = (&mut self.records.state, &mut self.records.pending.kept_values);
        let kept_values = if kept_values.is_empty() { None } else { kept_values.remove(&node) };
        match pooled {
            Some(pooled) => {
                if pooled.nth == 0 {
                    state.pools[pooled.pool].idle.push(kept_values.unwrap_or_default());
                }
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
        self.store.notify_caches(node);
    }

    /// Takes a node's row away, and sets its kept controllers aside if it goes back to a pool. It returns the script,
    /// if that has yet to be collected.
    #[inline(never)]
    fn set_aside(&mut self, node: Actor, pooled: Option<PoolMembership>) -> Option<Box<Boxed>> {
        let (catalog, mut kept, mut script) = (self.catalog, std::mem::take(&mut self.scratch.kept), None);
        self.store.take_row(node, |kind| catalog[kind].script || pooled.is_some() && catalog[kind].kept, &mut kept);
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
                    self.records.pending.kept_values.entry(pooled.root.unwrap_or(node)).or_default().push(kept);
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
            self.discard((node, self.catalog.types.kind_of(kept.value.id())), kept.value);
        }
    }

    /// Ends all that a node owns or is listed in.
    #[inline(always)]
    fn forget(&mut self, node: Actor, reason: EndReason) {
        let state = &mut self.records.state;
        state.timers.remove_span(node);
        if state.nodes.own_details(node).is_some_and(|details| details.is_listed()) || !state.waiting.is_empty() {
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
            // The node's controllers are gone by now, so this tries each type that has an interval on any node.
            let mut after = (TypeIndex::NONE, Actor::NOBODY);
            while let Some((&(kind, _), _)) = state.intervals.range(after..).next() {
                state.intervals.remove(&(kind, node));
                after = (kind, Actor::NOBODY);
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
        let [end_play, pool_despawned, clear] =
            HOOKS.map(|(hook, paired, _)| self.teardown_call(0, (node, kind), hook, paired));
        self.make_calls(end_play.as_slice(), &[node]);
        self.leave_groups_without(node, kind);
        self.make_calls(pool_despawned.as_slice(), &[node]);
        self.make_calls(clear.as_slice(), &[node]);
        self.forget_owner(Owner { node: Some(node), kind });
        let cx = &mut self.cx();
        cx.set_interval_of(node, kind, 0);
        cx.records.state.nodes.details_mut(node).flags.retain(|flags| flags.kind != kind);
        cx.store.notify_caches(node);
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
