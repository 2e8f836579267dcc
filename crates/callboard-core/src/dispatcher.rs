//! How a game's code is called: with a context, under a guard that turns its errors and panics into faults.
//!
//! Each subject adds its own methods to [`Dispatcher`], and only those call hooks. `tick.rs` puts them in order.

use crate::actor::{ControllerId, Owner};
use crate::base::{Actor, Error, Panic, Refusal, Result, TypeIndex, catch};
use crate::catalog::Catalog;
use crate::cx::{Cx, WorldCx};
use crate::hook::Hook;
use crate::hook_table::HookTable;
use crate::lifecycle::PlanInputs;
use crate::report::Site;
use crate::scratch::Scratch;
use crate::state::{DROPPING, Records};
use crate::store::{Lent, Store};
use crate::view::Host;
use crate::world_ref::WorldRef;

pub(crate) struct Dispatcher<'a> {
    pub catalog: &'a Catalog,
    pub hook_table: &'a HookTable,
    pub store: &'a mut Store,
    pub records: &'a mut Records,
    pub scratch: &'a mut Scratch,
    /// For view resolvers alone.
    pub host: &'a mut Host,
}

impl Dispatcher<'_> {
    /// A context on behalf of no actor.
    #[inline]
    pub fn cx(&mut self) -> WorldCx<'_> {
        let delta = self.records.state.clock.delta;
        WorldCx::new(self.store.access(None), self.records, self.catalog, delta)
    }

    #[inline]
    pub(crate) fn read(&self) -> WorldRef<'_> {
        WorldRef { store: self.store.reader(), records: self.records, catalog: self.catalog }
    }

    #[inline]
    pub fn set_site(&mut self, kind: TypeIndex, hook: &'static str) {
        self.records.local.reports.enter(Site::new(kind, hook));
    }

    /// Raises a fault in the runtime's own work.
    #[cold]
    pub fn fault(&mut self, work: &'static str, node: Option<Actor>, error: Error) {
        self.set_site(TypeIndex::NONE, work);
        self.records.raise(self.catalog, node, error, false);
    }

    /// Runs a game's code, and turns its error or panic into a fault at the current site.
    #[inline(always)]
    pub(crate) fn guarded<R>(
        &mut self,
        who: (Option<Actor>, TypeIndex),
        code: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Option<R> {
        let outcome = catch(|| code(self));
        self.report(who.0, who.1, outcome)
    }

    /// Runs code that drops a game's values, and says whether it finished. A panic in a `Drop` becomes a fault.
    #[inline(always)]
    pub(crate) fn dropping(&mut self, node: Option<Actor>, code: impl FnOnce(&mut Self)) -> bool {
        let outcome = catch(|| code(self));
        outcome.map_err(|panic| self.drop_panicked(node, panic)).is_ok()
    }

    #[cold]
    fn drop_panicked(&mut self, node: Option<Actor>, panic: Panic) {
        self.set_site(TypeIndex::NONE, "drop");
        self.records.raise(self.catalog, node, panic.into(), true);
    }

    /// Ends the timers and subscriptions of a controller or a system.
    pub(crate) fn forget_owner(&mut self, owner: Owner) {
        while !self.dropping(owner.node, |this| this.cx().forget_owner(owner)) {}
    }

    /// Turns an error or a panic into a fault at the current site.
    #[inline(always)]
    pub(crate) fn report<R>(
        &mut self,
        node: Option<Actor>,
        kind: TypeIndex,
        outcome: Result<Result<R>, Panic>,
    ) -> Option<R> {
        match outcome {
            Ok(Ok(answer)) => return Some(answer),
            Ok(Err(error)) => self.failed(node, error),
            Err(panic) => self.panicked(node, kind, panic),
        }
        None
    }

    #[cold]
    fn failed(&mut self, node: Option<Actor>, error: Error) {
        /// A limit that is reached this many rounds into a settle point is put down to a cascade.
        const CASCADE: usize = 8;
        let pending = &mut self.records.pending;
        // So is an earlier one, if a single round has spawned much of all that the world can hold.
        let runaway =
            pending.round >= CASCADE || pending.round > 1 && pending.starts.len() > self.catalog.limits.actors / 4;
        match error.downcast_ref() {
            Some(limit @ Refusal::Limit { .. }) if runaway => pending.overflowed = Some(limit.clone()),
            // The cascade's one fault covers these.
            Some(Refusal::Closed(DROPPING)) => {}
            _ => self.records.raise(self.catalog, node, error, false),
        }
    }

    /// Reports a panic, and disables the controller or switches off the system that it came out of.
    #[cold]
    fn panicked(&mut self, node: Option<Actor>, kind: TypeIndex, panic: Panic) {
        self.records.pending.running_state = Default::default();
        self.records.raise(self.catalog, node, panic.into(), true);
        match node.filter(|&node| self.store.reader().has(node, kind)) {
            Some(node) => self.cx().set_flags(node, kind, |flags| flags.disabled = true),
            None => self.halt_system(kind),
        }
    }

    /// Lends a controller to `code`, with a context of its node. `None` means that it failed.
    #[inline(always)]
    pub(crate) fn lend<R>(
        &mut self,
        (node, kind): ControllerId,
        code: impl FnOnce(Lent, &mut Cx) -> Result<R>,
    ) -> Option<R> {
        let delta = self.read().delta_of(node);
        let answer = self.guarded(
            (Some(node), kind),
            #[inline(always)]
            |this| {
                let (records, catalog) = (&mut *this.records, this.catalog);
                let run = this.store.run(
                    node,
                    kind,
                    #[inline(always)]
                    |value, store| code(value, &mut Cx(WorldCx::new(store, records, catalog, delta))),
                );
                run.map_or(Ok(None), |answer| answer.map(Some))
            },
        );

        answer.flatten()
    }

    /// Gives `code` a context of a node with none of its controllers running, on behalf of `kind`.
    #[inline]
    pub(crate) fn on_node<R>(
        &mut self,
        (node, kind): ControllerId,
        code: impl FnOnce(&mut Cx) -> Result<R>,
    ) -> Option<R> {
        self.store.flush();
        self.guarded((Some(node), kind), |this| {
            let delta = this.read().delta_of(node);
            code(&mut Cx(WorldCx::new(this.store.access(Some(node)), this.records, this.catalog, delta)))
        })
    }

    /// Calls a lifecycle hook, and says whether it went well.
    #[inline(always)]
    pub(crate) fn call(&mut self, controller: ControllerId, hook: Hook) -> bool {
        let call = self.hook_table.controller(controller.1).hooks.call;
        self.try_hook(
            controller,
            hook,
            #[inline(always)]
            move |value, cx| call(value, hook, cx),
        )
    }

    /// Has `call` run a hook that may turn out not to be written, and says whether it went well.
    #[inline(always)]
    pub(crate) fn try_hook(
        &mut self,
        (node, kind): ControllerId,
        hook: Hook,
        call: impl FnOnce(Lent, &mut Cx) -> Result,
    ) -> bool {
        self.set_site(kind, hook.name());
        let answer = self.unlog_unwritten(
            kind,
            hook,
            #[inline(always)]
            |this| this.lend((node, kind), call),
        );
        self.records.trace_hook(self.catalog, node, kind, hook);
        answer.is_some()
    }

    /// Leaves no sign of calls to a hook that turns out not to be written: whether that is known yet differs between
    /// copies of a world, and so must not change the order of the log of writes.
    #[inline(always)]
    pub(crate) fn unlog_unwritten<R>(&mut self, kind: TypeIndex, hook: Hook, call: impl FnOnce(&mut Self) -> R) -> R {
        let logged = self.catalog.types[kind].watchers.systems.then(|| self.store.logged(kind).len());
        let answer = call(self);
        if let Some(logged) = logged
            && !self.catalog[kind].has(hook)
        {
            self.store.unlog(kind, logged);
        }
        answer
    }

    #[inline(always)]
    pub fn plan_inputs(&self) -> PlanInputs<'_> {
        PlanInputs { store: self.store.reader(), catalog: self.catalog, hook_table: self.hook_table }
    }
}
