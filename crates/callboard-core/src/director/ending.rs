//! The end of a life: teardown, pending kill and collection.

use super::plans::{Order, Plans};
use super::{Cell, Director};
use crate::base::{Actor, Boxed, EndReason, Error, Kind, Stage};
use crate::records::{AnyEnded, Ended, Grave, Hook, Idle, KEPT_CAPACITY, Kept, Mode, Owner, PoolSeat, Step};

impl Director<'_> {
    /// Tears down what has been removed and destroyed. What those hooks destroy goes next.
    pub(super) fn tear_down_batch(&mut self) {
        for cell in std::mem::take(&mut self.records.pending.removals) {
            self.remove(cell);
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
            let plan = plans.of(node, self);
            hooks |= plan.hooks & !if nodes.extra(node).seat.is_some() { 0 } else { Hook::PoolDespawned.bit() };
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
        if nodes[root].step >= Step::Announced && !nodes.extra(root).part {
            self.tell_world(AnyEnded { actor: root, reason });
        }
        self.call_scope(plans, hooks, Hook::PoolDespawned);
        self.call_scope(plans, hooks, Hook::Clear);
        for &node in plans.scope.iter().rev() {
            self.bury(node, reason, keeps);
        }
    }

    /// Calls a teardown hook on the controllers of an actor and its parts, if it is among the `hooks` that they have.
    #[inline(always)]
    fn call_scope(&mut self, plans: &mut Plans, hooks: u32, hook: Hook) {
        if hooks & hook.bit() != 0 {
            plans.list_calls(if hook == Hook::EndPlay { Order::Ending } else { Order::Clearing }, self);
            self.call_paired(&plans.calls, hook);
        }
    }

    /// Calls a teardown hook on each controller that has had the start hook which pairs with it.
    #[inline(always)]
    fn call_paired(&mut self, cells: &[Cell], hook: Hook) {
        for &(node, kind) in cells {
            let nodes = &self.records.state.nodes;
            let is_due = match hook {
                Hook::EndPlay => nodes.step(node, kind) >= Step::Begun,
                Hook::PoolDespawned => nodes.step(node, kind) >= Step::PoolSpawned && nodes.extra(node).seat.is_some(),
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

    /// Takes a cleared node's controllers away, and sends it to its pool or to its grave. `keeps` says whether it may
    /// have a script or a kept controller.
    #[inline(always)]
    fn bury(&mut self, node: Actor, reason: EndReason, keeps: bool) {
        let state = &self.records.state;
        let seat = state.nodes.extra(node).seat.filter(|seat| {
            let pool = &state.pools[seat.pool];
            let room = pool.idle.len() < pool.settings.idle_limit as usize && state.mode != Mode::ShutDown;
            room && self.look().stage(seat.root) == Stage::Ending
        });
        let script = if keeps {
            self.strip(node, seat)
        } else {
            self.store.vacate(node);
            None
        };
        self.forget(node, reason);
        let (state, salvage) = (&mut self.records.state, &mut self.records.pending.salvage);
        let salvage = if salvage.is_empty() { None } else { salvage.remove(&node) };
        match seat {
            Some(seat) => {
                state.pools[seat.pool].idle.extend((seat.nth == 0).then(|| salvage.unwrap_or_default()));
                state.nodes.remove(node, Stage::Gone);
                self.store.free(node);
            }
            None => {
                state.nodes.remove(node, Stage::PendingKill);
                state.graves.push_back(Grave { actor: node, tick: state.clock.tick, script, begun: false });
                salvage.into_iter().for_each(|salvage| self.discard_salvage(node, salvage));
            }
        }
        self.records.touch(node);
    }

    /// Takes a node's row away, and salvages its kept controllers if it has a `seat` to go back to. It returns the
    /// script, if that goes to the grave.
    #[inline(never)]
    fn strip(&mut self, node: Actor, seat: Option<PoolSeat>) -> Option<Box<Boxed>> {
        let (catalog, mut kept, mut script) = (self.catalog, std::mem::take(&mut self.scratch.kept), None);
        self.store.strip(node, |kind| catalog[kind].script || seat.is_some() && catalog[kind].kept, &mut kept);
        self.report_drops();
        for (kind, mut value) in kept.drain(..) {
            let step = self.records.state.nodes.step(node, kind);
            if catalog[kind].script && step >= Step::Init {
                self.call_detached((node, kind), &mut value, Hook::PostClear);
            }
            match seat {
                Some(seat) if catalog[kind].kept => {
                    let awake = step >= Step::Awake || self.records.state.nodes.odd(node, kind).skips_awake;
                    let kept = Kept { nth: seat.nth, value, awake };
                    self.records.pending.salvage.entry(seat.root).or_default().push(kept);
                }
                // Or a script that spawns as it is collected could keep a shutdown going for ever.
                None if step == Step::Unborn && self.records.pending.shutting_down.is_some() => {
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
    fn discard_salvage(&mut self, node: Actor, salvage: Idle) {
        for kept in salvage {
            self.discard((node, self.catalog.types.index.find(kept.value.id()).kind), kept.value);
        }
    }

    /// Ends all that a node owns or is listed in.
    #[inline(always)]
    fn forget(&mut self, node: Actor, reason: EndReason) {
        let state = &mut self.records.state;
        state.timers.remove_span(node);
        if state.nodes[node].extra != 0 && state.nodes.extra(node).is_listed() || !state.waiting.is_empty() {
            self.forget_extras(node, reason);
        }
    }

    #[inline(never)]
    fn forget_extras(&mut self, node: Actor, reason: EndReason) {
        for letter in self.records.state.waiting.remove(&node).into_iter().flatten() {
            self.discard((node, Kind::NONE), letter);
        }
        self.drop_timers(Some(node));
        let state = &mut self.records.state;
        let extra = state.nodes.extra(node);
        if extra.paced {
            let kinds: Vec<Kind> = self.catalog.types.all(crate::base::Role::Controller).collect();
            kinds.into_iter().for_each(|kind| _ = state.paces.remove(&(kind, node)));
        }
        if let Some(seat) = extra.own.authority.and_then(|player| state.players.get_mut(&player)) {
            seat.possessed.retain(|&other| other != node);
        }
        if extra.subscribed {
            // These subscribed after the others were told.
            let late: Vec<Owner> = state.subscriptions.listeners(node, self.catalog.types.find::<Ended>()).collect();
            state.subscriptions.forget_node(node);
            for listener in late {
                self.cx().queue_last_word(listener, Ended { actor: node, reason: Some(reason) });
            }
        }
    }

    /// Ends and clears a controller that was removed from a node which lives on.
    fn remove(&mut self, (node, kind): Cell) {
        if !self.look().is_alive(node) {
            return self.replace((node, kind));
        }
        self.call_paired(&[(node, kind)], Hook::EndPlay);
        self.leave_groups_without(node, kind);
        self.call_paired(&[(node, kind)], Hook::PoolDespawned);
        self.call_paired(&[(node, kind)], Hook::Clear);
        self.forget_owner(Owner { node: Some(node), kind });
        let cx = &mut self.cx();
        cx.set_pace(node, kind, 0);
        cx.records.state.nodes.extra_mut(node).odd.retain(|odd| odd.kind != kind);
        cx.records.touch(node);
        self.store.remove(node, kind);
        self.report_drops();
        self.replace((node, kind));
    }

    /// Lets in the value that waits to take a removed controller's place, unless the node has ended.
    fn replace(&mut self, (node, kind): Cell) {
        match self.records.pending.replacements.remove(&(node, kind)) {
            Some(value) if self.look().is_alive(node) => self.cx().attach(node, kind, value),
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

    fn discard<T>(&mut self, (node, kind): Cell, value: T) {
        self.set_site(kind, "drop");
        self.guarded((Some(node), Kind::NONE), |_| {
            drop(value);
            Ok(())
        });
    }

    #[inline]
    fn drop_timers(&mut self, node: Option<Actor>) {
        while !self.dropping(node, |Self { records, .. }| {
            records.state.timers.remove_where(node, &mut records.state.nodes, |_| true);
        }) {}
    }

    /// Calls a hook of a script that is no longer in the store. A failure counts as a yes.
    fn call_detached(&mut self, (node, kind): Cell, script: &mut Boxed, hook: Hook) -> bool {
        if !self.catalog[kind].has(hook) {
            return true;
        }
        self.set_site(kind, hook.name());
        let call = self.cast.member(kind).hooks.call_detached;
        let answer = self.on_node((node, Kind::NONE), |cx| call(&mut **script, hook, cx));
        self.records.trace_hook(self.catalog, node, kind, hook);
        answer.unwrap_or(true)
    }

    /// Collects those that were torn down before this tick and are ready.
    pub(super) fn collect(&mut self) {
        let (tick, mut unready) = (self.records.state.clock.tick, Vec::new());
        while let Some(grave) = self.records.state.graves.pop_front_if(|grave| grave.tick < tick) {
            self.collect_one(grave, true).into_iter().for_each(|grave| unready.push(grave));
        }
        let graves = &mut self.records.state.graves;
        unready.into_iter().rev().for_each(|grave| graves.push_front(grave));
        graves.shrink_to(KEPT_CAPACITY.max(2 * graves.len()));
    }

    /// Collects all without waiting.
    pub(super) fn collect_all(&mut self) {
        for _ in 0..self.catalog.limits.settle_rounds {
            if self.records.state.graves.is_empty() {
                return;
            }
            while let Some(grave) = self.records.state.graves.pop_front() {
                self.collect_one(grave, false);
            }
            self.settle();
        }
    }

    /// Gives the grave back if its script is not ready.
    #[inline(always)]
    fn collect_one(&mut self, Grave { actor, tick, script, begun }: Grave, wait: bool) -> Option<Grave> {
        if let Some(script) = script.and_then(|script| self.destroy_script(actor, script, begun, wait)) {
            return Some(Grave { actor, tick, script: Some(script), begun: true });
        }
        self.records.state.nodes[actor] = crate::records::Node::default();
        self.store.free(actor);
        None
    }

    /// Gives the script back if it is not ready.
    #[inline(never)]
    fn destroy_script(&mut self, actor: Actor, mut script: Box<Boxed>, begun: bool, wait: bool) -> Option<Box<Boxed>> {
        let cell = (actor, self.catalog.types.index.find(script.id()).kind);
        if !begun {
            self.call_detached(cell, &mut script, Hook::BeginDestroy);
        }
        if wait && !self.call_detached(cell, &mut script, Hook::ReadyToFinishDestroy) {
            return Some(script);
        }
        self.call_detached(cell, &mut script, Hook::FinishDestroy);
        self.discard(cell, *script);
        None
    }

    /// Ends every actor, and collects them all.
    pub fn shut_down(&mut self, reason: EndReason) {
        self.records.state.mode = Mode::ShutDown;
        self.records.pending.shutting_down = Some(reason);
        for root in self.look().with_kinds(&[]) {
            if self.records.state.nodes.extra(root).parent.is_none() {
                self.cx().end(root, reason);
            }
        }
        self.settle();
        self.stop_systems();
        self.collect_all();
        self.records.pending.closed = crate::records::Pending::closed_in(Mode::ShutDown);
        self.records.pending.shutting_down = None;
        self.drop_timers(None);
        let state = &mut self.records.state;
        state.pools.clear();
        state.levels.loaded.clear();
        state.levels.requests.clear();
    }
}
