//! The contexts that hooks get, and their verbs. A verb reads, writes or queues; it never calls a hook.

mod caches;
mod ending;
mod events;
mod frame;
mod hierarchy;
mod labels;
mod levels;

mod membership;
mod parallel;
mod peek;
mod run_mask;
mod spawning;
mod switches;
mod timers;

pub use caches::CacheChanges;
pub(crate) use events::HasUse;
pub use frame::{Frame, FrameCx, RenderCx};
pub(crate) use frame::{Host, Local, Uncorrected};
pub use parallel::ParallelCx;
pub(crate) use parallel::{Outbox, Sequel};
pub use peek::Actors;
pub(crate) use peek::Peek;
pub(crate) use spawning::{Overrides, Placing, Request};

use crate::base::{Actor, Data, Delta, Error, Kind, Limits, Refusal, Rng, Role, Time};
use crate::records::{Catalog, Fault, Hook, Input, Owner, Records, Site, Trace};
use crate::store::Access;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

/// What systems and [`World::edit`](crate::World::edit) get: every verb that needs no current actor.
///
/// The verbs that only read are in [`Inspect`](crate::Inspect).
pub struct WorldCx<'a> {
    pub(crate) store: Access<'a>,
    pub(crate) records: &'a mut Records,
    pub(crate) catalog: &'a Catalog,
    delta: Time,
    dt: f32,
}

/// What a hook gets: a [`WorldCx`], and the actor that the hook runs on.
///
/// No verb runs a hook. What a verb sets off happens at the next settle point, after the current phase.
pub struct Cx<'a>(pub(crate) WorldCx<'a>);

impl<'a> Deref for Cx<'a> {
    type Target = WorldCx<'a>;
    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Cx<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<'a> WorldCx<'a> {
    #[inline(always)]
    pub(crate) fn new(store: Access<'a>, records: &'a mut Records, catalog: &'a Catalog, delta: Delta) -> Self {
        Self { store, records, catalog, delta: delta.time, dt: delta.seconds }
    }

    /// A copy for a verb's slow half to take, so that a hook's own context need not leave its registers.
    #[inline(always)]
    pub(crate) fn reborrow(&mut self) -> WorldCx<'_> {
        WorldCx { store: self.store.reborrow(), records: self.records, ..*self }
    }

    #[inline(always)]
    pub(crate) fn look(&self) -> Peek<'_> {
        Peek { store: self.store.reader(), records: self.records, catalog: self.catalog }
    }

    /// The seconds that pass in this tick, after time scales. On an interval, those since the last turn.
    #[inline(always)]
    pub fn dt(&self) -> f32 {
        self.dt
    }

    /// [`dt`](Self::dt), exactly.
    #[inline(always)]
    pub fn delta(&self) -> Time {
        self.delta
    }

    /// The current actor's own stream of random numbers, or else the world's. Both follow from the world's seed.
    pub fn rng(&mut self) -> &mut Rng {
        let me = self.current().filter(|&me| self.store.reader().has_data(me));
        let state = &mut self.records.state;
        match me {
            Some(me) => state.nodes.extra_mut(me).rng.get_or_insert_with(|| first_rng(state.seed, me)),
            None => &mut state.rng,
        }
    }

    /// A resource, to change it.
    #[inline]
    pub fn resource_mut<R: Data>(&mut self) -> Result<&mut R, Refusal> {
        let kind = self.catalog.types.find::<R>();
        let resource = self.records.state.resources.get_mut(&kind).and_then(|resource| resource.get_mut());
        resource.ok_or_else(|| Refusal::Unregistered { type_name: std::any::type_name::<R>(), role: "resource" })
    }

    /// Runs `work` as if it were a hook of `node`: timers that it sets and events that it emits are that node's.
    pub fn as_actor<R>(&mut self, node: Actor, work: impl FnOnce(&mut Cx) -> R) -> Result<R, Refusal> {
        self.check_call_depth()?;
        self.look().with_data(node)?;
        let delta = self.look().delta_of(node);
        Ok(self.store.on_behalf(node, |store| work(&mut Cx(WorldCx::new(store, self.records, self.catalog, delta)))))
    }

    /// The app's limits, for a plugin that enforces one of them.
    #[doc(hidden)]
    pub fn limits(&self) -> Limits {
        self.catalog.limits
    }

    /// Reports a fault in the current hook, and carries on.
    #[cold]
    pub fn report(&mut self, error: impl Into<Error>) {
        let node = self.current();
        self.records.raise(self.catalog, node, error.into(), false);
    }

    /// Adds a line to the host's trace, as `Type.what(detail)`. `detail` is called only while the host is tracing.
    ///
    /// ```
    /// # use callboard_core::{testing::TestWorld, *};
    /// let mut world = TestWorld::new(&App::builder().build()?);
    /// world.edit(|cx| cx.trace("roll", || 6.to_string()));
    /// assert_eq!(world.trace(), ["roll(6)"]);
    /// # Ok::<(), Error>(())
    /// ```
    #[inline]
    pub fn trace(&mut self, what: &'static str, detail: impl FnOnce() -> String) {
        if self.records.is_tracing() {
            let entry = Trace { hook: what, detail: detail(), ..self.records.place(self.catalog, self.current()) };
            self.records.local.reports.trace.get_or_insert_default().push(entry);
        }
    }

    /// Adds the code that is running to the trace. It is for loops, which test once whether the host wants one.
    #[inline(always)]
    pub(crate) fn trace_site(&mut self) {
        let node = self.current();
        self.records.push_trace(self.catalog, node, None);
    }

    pub(crate) fn check_call_depth(&self) -> Result<(), Refusal> {
        Limits::check(self.store.depth() + 1, self.catalog.limits.calls, "nested calls")
    }

    #[inline(always)]
    pub(crate) fn current(&self) -> Option<Actor> {
        self.store.has_node().then(|| self.store.node())
    }

    /// The node and the controller or system whose code is running.
    pub(crate) fn owner(&self) -> Owner {
        let site = self.records.local.reports.site.kind;
        let kind = match self.store.running() {
            Kind::NONE if self.catalog.types[site].role == Role::System => site,
            running => running,
        };
        Owner { node: self.current(), kind }
    }
}

/// A node's stream of random numbers, before it has drawn any.
fn first_rng(seed: u64, node: Actor) -> Rng {
    Rng::new(seed, node.to_bits())
}

impl Cx<'_> {
    /// The node that this hook's controller is on: an actor, or one of its parts.
    #[inline(always)]
    pub fn me(&self) -> Actor {
        self.store.node()
    }

    /// The actor that this hook's controller belongs to. On a part, that is the nearest actor above it.
    pub fn actor(&self) -> Actor {
        self.look().actor_of(self.me()).unwrap_or(self.me())
    }

    /// The input of the player who has authority over this actor; nothing is held if nobody has.
    pub fn input(&self) -> Input<'_> {
        self.look().input(self.look().extra(self.me()).and_then(|extra| extra.effective.authority))
    }
}

impl Records {
    /// Describes the code that is running on `node`.
    pub fn place(&self, catalog: &Catalog, node: Option<Actor>) -> Trace {
        let (site, nodes) = (self.local.reports.site, &self.state.nodes);
        let known = node.filter(|node| (node.slot as usize) < nodes.all().len());
        Trace {
            tick: self.state.clock.tick,
            actor: node,
            actor_name: known.and_then(|node| nodes.labels(node)?.name.clone()),
            type_name: catalog.name(site.kind),
            hook: site.hook,
            detail: catalog.name(site.event).into(),
        }
    }

    #[cold]
    pub fn raise(&mut self, catalog: &Catalog, node: Option<Actor>, error: Error, panicked: bool) {
        let fault = Fault { place: self.place(catalog, node), error: Arc::new(error), panicked };
        self.local.reports.raise(&fault);
    }

    #[inline]
    pub fn is_tracing(&self) -> bool {
        self.local.reports.trace.is_some()
    }

    /// Adds the code that is running to the trace, if the host wants one.
    #[inline]
    pub fn trace(&mut self, catalog: &Catalog, node: Option<Actor>, detail: impl FnOnce() -> Option<String>) {
        if self.is_tracing() {
            self.push_trace(catalog, node, detail());
        }
    }

    /// Traces a controller's hook after its call, since only then is it known whether the hook is written. A machine's
    /// states trace themselves.
    #[inline]
    pub fn trace_hook(&mut self, catalog: &Catalog, node: Actor, kind: Kind, hook: Hook) {
        if self.is_tracing() {
            self.push_hook(catalog, node, kind, hook);
        }
    }

    #[cold]
    #[inline(never)]
    fn push_hook(&mut self, catalog: &Catalog, node: Actor, kind: Kind, hook: Hook) {
        if catalog[kind].has(hook) && !catalog[kind].machine {
            let reason = || format!("{:?}", self.state.nodes[node].reason.unwrap_or(crate::base::EndReason::Destroyed));
            let detail = (hook == Hook::EndPlay).then(reason);
            self.local.reports.site = Site { kind, hook: hook.name(), event: Kind::NONE };
            self.push_trace(catalog, Some(node), detail);
        }
    }

    #[cold]
    #[inline(never)]
    fn push_trace(&mut self, catalog: &Catalog, node: Option<Actor>, detail: Option<String>) {
        let place = self.place(catalog, node);
        let entry = Trace { detail: detail.unwrap_or(place.detail), ..place };
        if let Some(trace) = &mut self.local.reports.trace {
            trace.push(entry);
        }
    }
}
