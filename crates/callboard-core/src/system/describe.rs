//! What a system declares about itself.

use super::System;
use super::code::{
    Batch, DeclaredSystem, DescribeSystem, GroupPass, Job, ParallelPass, Pass, Reaction, RenderJob, Resolver, Subjects,
    Target, another_type,
};
use super::computed::{Members, Reads};
use super::group::Group;
use super::parallel_cx::ParallelCx;
use super::rows::{Columns, Rows};
use super::trigger::Trigger;
use crate::base::{Data, Delta, Result, TypeIndex};
use crate::controller::TypeRef;
use crate::cx::{Cx, WorldCx};
use crate::hook::Phase;
use crate::state::Records;
use crate::store::{Cursor, Observer};
use crate::view::{FrameCx, Local, RenderCx};
use crate::world_ref::WorldRef;
use std::marker::PhantomData;
use std::slice;
use std::sync::Arc;

impl<S: System> DescribeSystem<S> {
    pub(crate) fn declared() -> DeclaredSystem {
        let mut this = Self(DeclaredSystem::default(), PhantomData);
        S::describe(&mut this);
        this.0
    }

    /// Systems and controller types run by ascending order, and then by registration. The default is 0.
    pub fn order(&mut self, order: i32) -> &mut Self {
        self.0.order = order;
        self
    }

    /// Runs in phases, and gets time, while the game is paused.
    pub fn while_paused(&mut self) -> &mut Self {
        self.0.while_paused = true;
        self
    }

    /// Stays off until [`set_system_on`](WorldCx::set_system_on) is asked for.
    pub fn starts_off(&mut self) -> &mut Self {
        self.0.starts_off = true;
        self
    }

    /// Has the app check at start-up that a service is bound, which the system asks for while it runs.
    pub fn needs<T: ?Sized + 'static>(&mut self) -> &mut Self {
        self.0.needs.push(TypeRef::of::<T>());
        self
    }

    /// Whom the system is about. It has one group at most.
    pub fn group(&mut self, group: Group) -> &mut Self {
        if self.0.group.replace(group).is_some() {
            self.0.mistake = Some("declares two groups; make a system for each");
        }
        self
    }

    /// Runs once for each node that joins the group. For a new actor, that is just before `begin_play`.
    pub fn setup(&mut self, setup: fn(&mut S, &mut Cx) -> Result) -> &mut Self {
        self.0.setups.push(job(move |system, (), cx| setup(system, cx)));
        self
    }

    /// Runs once for each member that leaves the group, for whatever reason. Its controllers can still be read.
    pub fn teardown(&mut self, teardown: fn(&mut S, &mut Cx) -> Result) -> &mut Self {
        self.0.teardowns.push(job(move |system, (), cx| teardown(system, cx)));
        self
    }

    /// `start` runs when the system comes on, before it sets anything up, and `stop` when it has gone off or the
    /// world has shut down.
    pub fn manual(
        &mut self,
        start: fn(&mut S, &mut WorldCx) -> Result,
        stop: fn(&mut S, &mut WorldCx) -> Result,
    ) -> &mut Self {
        let [start, stop] = [start, stop].map(|run| job(move |system, (), cx| run(system, cx)));
        self.0.manuals.push((start, stop));
        self
    }

    /// Runs once each tick, in this phase.
    pub fn in_phase(&mut self, phase: Phase, run: fn(&mut S, &mut WorldCx) -> Result) -> &mut Self {
        self.react(Trigger::each_tick(phase), Target::World(job(move |system, (), cx| run(system, cx))))
    }

    /// Runs last in each tick, paused or not, on the state that a frame would show. No settle point follows, so it may
    /// write only resources and the system's own data.
    #[doc(hidden)]
    pub fn at_end_of_tick(&mut self, run: fn(&mut S, &mut WorldCx) -> Result) -> &mut Self {
        self.0.tick_ends.push(job(move |system, (), cx| run(system, cx)));
        self
    }

    /// Handles the `E`s that are sent to the world, or emitted by an actor that the system subscribed to.
    pub fn react_to_event<E: Data>(&mut self, handle: fn(&mut S, &E, &mut WorldCx) -> Result) -> &mut Self {
        self.react_to(Trigger::event(), handle)
    }

    /// Runs with each value of a trigger. The changes of all members pass through the same throttle or debounce.
    pub fn react_to<V: 'static>(
        &mut self,
        trigger: Trigger<V>,
        run: fn(&mut S, &V, &mut WorldCx) -> Result,
    ) -> &mut Self {
        self.react(trigger, Target::World(job(move |system, value, cx| run(system, value, cx))))
    }

    /// Runs on every member when the trigger fires, as fast as a hook would. It skips those that are culled, and in
    /// the `simulate` phase proxies. However many members changed in a round, it runs over the group once.
    pub fn react_to_group<V>(
        &mut self,
        trigger: Trigger<V>,
        run: impl Fn(&mut S, &mut Cx) -> Result + Send + Sync + 'static,
    ) -> &mut Self {
        let pass: Pass = Arc::new(move |system, store, walk, records, catalog, delta| {
            let (system, run) = (system.get_mut().ok_or_else(another_type)?, &run);
            let trace = |records: &mut Records, node| records.trace(catalog, Some(node), || None);
            store.walk::<false, _, _, _>(
                walk,
                (TypeIndex::NONE, if records.is_tracing() { Observer::Before(&trace) } else { Observer::None }),
                system,
                records,
                #[inline(always)]
                move |system, access, records| run(system, &mut Cx(WorldCx::new(access, records, catalog, delta))),
            )
        });
        self.react(trigger, Target::Group(GroupPass::Members(pass)))
    }

    /// Like [`react_to_group`](Self::react_to_group), with many members at once: their controllers as slices, or row by row.
    ///
    /// ```
    /// # use callboard_core::*;
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Height(f32);
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Speed(f32);
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Fall;
    /// # impl Controller for Height {}
    /// # impl Controller for Speed {}
    /// # impl System for Fall { fn describe(this: &mut DescribeSystem<Self>) {
    /// this.group(Group::of::<(Height, Speed)>());
    /// this.react_to_rows(Trigger::each_tick(Phase::Simulate), |_, rows| {
    ///     let dt = rows.dt();
    ///     Ok(rows.for_each::<(&mut Height, &Speed)>(|(height, speed)| height.0 -= speed.0 * dt)?)
    /// });
    /// # } }
    /// ```
    pub fn react_to_rows<V>(&mut self, trigger: Trigger<V>, run: fn(&mut S, &mut Rows) -> Result) -> &mut Self {
        let pass: Pass = Arc::new(move |system, store, walk, records, catalog, delta| {
            let Some(rows) = store.take_run(walk) else { return Ok(()) };
            records.trace(catalog, None, || None);
            let cx = WorldCx::new(store.access(None), records, catalog, delta);
            run(system.get_mut().ok_or_else(another_type)?, &mut Rows { cx, run: rows })
        });
        self.react(trigger, Target::Group(GroupPass::Rows(pass)))
    }

    /// Like [`react_to_group`](Self::react_to_group), on several threads if the cargo feature `parallel` is on. The
    /// result is the same with any number of threads, and without the feature.
    ///
    /// `C` names the member's controllers that `run` gets, as for [`Rows::for_each`]; the group must ask for each. It
    /// can read the rest of the world, and leaves any other change for [`afterwards`](ParallelCx::afterwards). An error
    /// or a panic stops no other member.
    ///
    /// ```
    /// # use callboard_core::*;
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Height(f32);
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Speed(f32);
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Fall { landed: u32 }
    /// # impl Controller for Height {}
    /// # impl Controller for Speed {}
    /// # impl System for Fall { fn describe(this: &mut DescribeSystem<Self>) {
    /// this.group(Group::of::<(Height, Speed)>());
    /// this.react_in_parallel::<(&mut Height, &Speed)>(Trigger::each_tick(Phase::Simulate), |_, (height, speed), cx| {
    ///     height.0 -= speed.0 * cx.dt();
    ///     if height.0 <= 0.0 {
    ///         cx.afterwards(|fall, cx| {
    ///             fall.landed += 1;
    ///             cx.destroy(cx.me());
    ///             Ok(())
    ///         });
    ///     }
    ///     Ok(())
    /// });
    /// # } }
    /// ```
    pub fn react_in_parallel<C: Columns>(
        &mut self,
        trigger: Trigger<impl Sized>,
        run: impl Fn(&S, C::Row<'_>, &mut ParallelCx<S>) -> Result + Send + Sync + 'static,
    ) -> &mut Self {
        self.react(trigger, Target::Group(GroupPass::Parallel(ParallelPass::new::<S, C>(run))))
    }

    /// Runs on a member when that member's trigger fires. Changes make it run once in a round at most.
    pub fn react_to_actor<V>(
        &mut self,
        trigger: Trigger<V>,
        run: impl Fn(&mut S, &mut Cx) -> Result + Send + Sync + 'static,
    ) -> &mut Self {
        self.react(trigger, Target::Actor(batch(move |system: &mut S, (): &(), cx: &mut Cx| run(system, cx))))
    }

    /// Runs on a member with each value of that member's trigger.
    pub fn react_to_data<V: 'static>(
        &mut self,
        trigger: Trigger<V>,
        run: impl Fn(&mut S, &V, &mut Cx) -> Result + Send + Sync + 'static,
    ) -> &mut Self {
        self.react(trigger, Target::Data(batch(run)))
    }

    fn react<V>(&mut self, trigger: Trigger<V>, target: Target) -> &mut Self {
        self.0.reactions.push(Reaction { sources: trigger.sources, target });
        self
    }

    /// Gives each member a view for as long as it is in the group: `make` runs before any setup, and `remove` after
    /// every teardown. After a restore, both catch up in the next frame.
    ///
    /// Neither can write to the world. To pool views, keep the spare ones in a [`local`](FrameCx::local).
    pub fn resolve_view<V: Send + Sync + 'static>(
        &mut self,
        make: fn(&S, &mut RenderCx) -> Result<V>,
        remove: fn(&S, V, &mut FrameCx) -> Result,
    ) -> &mut Self {
        let resolver = Resolver {
            make: Arc::new(move |system, cx| Ok(Box::new(make(system.get().ok_or_else(another_type)?, cx)?) as Local)),
            // What failed to be made has left a placeholder of another type.
            remove: Arc::new(move |system, view, cx| match view.downcast() {
                Ok(view) => remove(system.get().ok_or_else(another_type)?, *view, cx),
                Err(_) => Ok(()),
            }),
        };
        if self.0.resolver.replace(resolver).is_some() {
            self.0.mistake = Some("resolves two views; put both in one type");
        }
        self
    }

    /// Runs once each frame, with the `render` hooks.
    pub fn render(&mut self, run: fn(&S, &mut FrameCx) -> Result) -> &mut Self {
        self.frame_job(false, run)
    }

    /// Runs each frame on every member whose rendering is not culled, with the `render` hooks.
    pub fn render_members(&mut self, run: fn(&S, &mut RenderCx) -> Result) -> &mut Self {
        let job = RenderJob::Members(Arc::new(move |system, cx| run(system.get().ok_or_else(another_type)?, cx)));
        self.0.renders.push((false, job));
        self
    }

    /// Runs once each frame, with the `after_render` hooks.
    pub fn after_render(&mut self, run: fn(&S, &mut FrameCx) -> Result) -> &mut Self {
        self.frame_job(true, run)
    }

    fn frame_job(&mut self, after: bool, run: fn(&S, &mut FrameCx) -> Result) -> &mut Self {
        let job = RenderJob::World(Arc::new(move |system, cx| run(system.get().ok_or_else(another_type)?, cx)));
        self.0.renders.push((after, job));
        self
    }
}

fn job<S: Data, V: 'static>(run: impl Fn(&mut S, &V, &mut Cx) -> Result + Send + Sync + 'static) -> Job {
    Arc::new(move |system, value, cx| {
        let (system, value) = system.get_mut().zip(value.downcast_ref()).ok_or_else(another_type)?;
        run(system, value, cx)
    })
}

fn batch<S: Data, V: 'static>(run: impl Fn(&mut S, &V, &mut Cx) -> Result + Send + Sync + 'static) -> Batch {
    Arc::new(move |system, Subjects { nodes, values, ticks }, cursor, store, records, catalog| {
        let many = values.downcast_ref::<Vec<V>>().map(Vec::as_slice);
        let values = many.or_else(|| values.downcast_ref().map(slice::from_ref));
        let (Some(system), Some(values)) = (system.get_mut(), values) else {
            *cursor = nodes.len();
            return Err(another_type());
        };
        let (kind, plain) = (catalog.types.find::<S>(), Delta::from(records.state.clock.delta.time * ticks));
        let mut cursor = Cursor(*cursor, cursor);
        for (nodes, values) in nodes[cursor.0..].chunks(64).zip(values[cursor.0..].chunks(64)) {
            // No reaction makes a node join or leave, so the members are found once for many.
            let Some(state) = records.state.systems.get(&kind) else { break };
            let mut joined =
                nodes.iter().rfold(0, |bits: u64, node| bits << 1 | u64::from(state.has_member(node.slot)));
            for (&node, value) in nodes.iter().zip(values) {
                cursor.0 += 1;
                let is_member = joined & 1 != 0;
                joined >>= 1;
                if !is_member {
                    continue;
                }
                // A node with no gate is alive and on the world's time, which spares a miss of the cache for its record.
                let (access, delta) = if let Some(access) = store.access_open(node) {
                    (access, plain)
                } else {
                    let world = WorldRef { store: store.reader(), records, catalog };
                    let Some(delta) = world.is_alive(node).then(|| world.delta_of(node)) else { continue };
                    (store.access(Some(node)), (delta.time * ticks).into())
                };
                records.trace(catalog, Some(node), || None);
                run(system, value, &mut Cx(WorldCx::new(access, records, catalog, delta)))?;
            }
        }
        Ok(())
    })
}

impl DeclaredSystem {
    /// The system, and its value over no members.
    pub fn computing<V: Data, R: Reads>(
        mut group: Group,
        compute: impl Fn(Members<R>) -> V + Send + Sync + 'static,
    ) -> (Self, V) {
        let (first, mut inputs) = (compute(Members { world: None, reads: PhantomData }), Vec::new());
        R::list(&mut inputs);
        group.required.extend(Group::of::<R>().required);
        let computation = Some(job(move |value: &mut V, (), cx| {
            let members = cx.read().members(cx.catalog.types.find::<V>());
            *value = compute(Members { world: Some((cx.read(), members)), reads: PhantomData });
            Ok(())
        }));
        (Self { group: Some(group), computation, inputs, ..Self::default() }, first)
    }
}
