//! The contexts that hooks get. Each subject adds its own verbs, which read, write or queue, and never call a hook.

use crate::actor::Owner;
use crate::base::{Actor, Data, Delta, Error, Limits, Refusal, Rng, Role, Time, TypeIndex};
use crate::catalog::Catalog;
use crate::input::Input;
use crate::report::Trace;
use crate::state::Records;
use crate::store::Access;
use crate::world_ref::WorldRef;
use std::ops::{Deref, DerefMut};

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
    pub(crate) fn read(&self) -> WorldRef<'_> {
        WorldRef { store: self.store.reader(), records: self.records, catalog: self.catalog }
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
            Some(me) => state.nodes.details_mut(me).rng.get_or_insert_with(|| first_rng(state.seed, me)),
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
        self.read().require_data(node)?;
        let delta = self.read().delta_of(node);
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
            TypeIndex::NONE if self.catalog.types[site].role == Role::System => site,
            running => running,
        };
        Owner { node: self.current(), kind }
    }
}

/// A node's stream of random numbers, before it has drawn any.
pub(crate) fn first_rng(seed: u64, node: Actor) -> Rng {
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
        self.read().actor_of(self.me()).unwrap_or(self.me())
    }

    /// The input of the player who has authority over this actor; nothing is held if nobody has.
    pub fn input(&self) -> Input<'_> {
        self.read().input(self.read().details(self.me()).and_then(|details| details.effective.authority))
    }
}
