//! The verbs that only read.

use crate::actor::{Actors, ControllerFlags, Cull};
use crate::base::{
    Actor, Data, EndReason, FromVar, LevelId, Link, LookupError, Missing, Player, Refusal, Role, Stage, Time,
    TypeIndex, UnknownName, Value, Var, VarError,
};
use crate::controller::Controller;
use crate::cx::{Cx, WorldCx};
use crate::input::Input;
use crate::lifecycle::Step;
use crate::machine::{Machine, MachineKind, State};
use crate::spawn::Bundle;
use crate::store::Gates;
use crate::system::{ParallelCx, System};
use crate::timer::{ClockKind, Timer};
use crate::view::{Frame, FrameCx, RenderCx, Uncorrected};
use crate::world_ref::WorldRef;
use std::any::type_name;

pub(crate) trait ReadsWorld {
    fn world_ref(&self) -> WorldRef<'_>;
}

/// Reads a world. Hooks, render hooks, systems and the [`World`](crate::World) itself all have these verbs.
///
/// A *node* is an actor or a part. Asked about a node that is gone, a verb answers with nothing.
#[expect(private_bounds, reason = "the trait is sealed")]
pub trait Inspect: ReadsWorld {
    /// The number of the tick that is running, or that ran last. The first is 1.
    fn tick(&self) -> u64 {
        self.world_ref().records.state.clock.tick
    }

    /// The length of this many fixed steps.
    fn ticks(&self, count: u32) -> Time {
        self.world_ref().records.state.clock.step * count
    }

    /// The game time that has passed, at the world's time scale and without pauses.
    fn time(&self) -> Time {
        Time(self.world_ref().records.state.clock.now(ClockKind::default()))
    }

    /// The seed that the world was made with.
    fn seed(&self) -> u64 {
        self.world_ref().records.state.seed
    }

    /// Whether the game is paused.
    fn is_paused(&self) -> bool {
        self.world_ref().records.state.clock.paused
    }

    /// Whether a node or an ancestor is [set to run](WorldCx::set_runs_while_paused) while the game is paused.
    fn runs_while_paused(&self, node: Actor) -> bool {
        self.world_ref().details(node).is_some_and(|details| details.effective.while_paused)
    }

    /// The world's time scale, as it was set. [`slow_time`](WorldCx::slow_time) is not in it.
    fn world_time_scale(&self) -> f32 {
        self.world_ref().records.state.clock.scale.factor()
    }

    /// A node's time scale times those of its ancestors, with their slowdowns, but without the world's.
    fn time_scale(&self, node: Actor) -> Option<f32> {
        self.world_ref().details(node).map(|details| details.effective.scale.factor())
    }

    /// A controller of any node.
    #[inline]
    fn of<T: Controller>(&self, node: Actor) -> Result<&T, LookupError> {
        self.world_ref().store.of(node)
    }

    /// Whether a node has this controller, running or not. One that was removed no longer counts.
    #[inline]
    fn has<T: Controller>(&self, node: Actor) -> bool {
        self.world_ref().has(node, self.world_ref().catalog.types.find::<T>())
    }

    /// Whether a node has this controller, and it is not disabled.
    #[inline]
    fn is_enabled<T: Controller>(&self, node: Actor) -> bool {
        let (world, kind) = (self.world_ref(), self.world_ref().catalog.types.find::<T>());
        world.store.has(node, kind)
            && matches!(world.nodes().flags(node, kind), ControllerFlags { removed: false, disabled: false, .. })
    }

    /// Why a controller's `simulate` would not run now. It is empty if nothing stops it.
    fn why_idle<T: Controller>(&self, node: Actor) -> Vec<&'static str> {
        let (world, kind) = (self.world_ref(), self.world_ref().catalog.types.find::<T>());
        if !world.store.has(node, kind) {
            return vec!["the node has no such controller"];
        }
        world
            .gates(node, kind, Gates::FOR_PHASES | Gates::PROXY | Gates::PAUSED.when(self.is_paused()))
            .words()
            .collect()
    }

    /// The registered names of a node's controllers, in order.
    fn controllers(&self, node: Actor) -> impl Iterator<Item = &'static str> {
        let world = self.world_ref();
        world.kinds(node).map(move |kind| world.catalog.name(kind))
    }

    /// A controller's value, by its registered name.
    fn value_of(&self, node: Actor, controller: &str) -> Result<Value, Refusal> {
        let world = self.world_ref();
        world.value_of(node, world.catalog.types.named(controller, Some(Role::Controller))?)
    }

    /// Where any handle is in its life.
    #[inline]
    fn stage(&self, node: Actor) -> Stage {
        self.world_ref().stage(node)
    }

    /// Whether a node is starting or playing.
    #[inline]
    fn is_alive(&self, node: Actor) -> bool {
        self.world_ref().is_alive(node)
    }

    /// Why a node that is ending or pending kill ended.
    fn end_reason(&self, node: Actor) -> Option<EndReason> {
        self.world_ref().end_reason(node)
    }

    /// Whether all of a node's controllers have been through `init`, and the node has not been cleared.
    fn is_initialized(&self, node: Actor) -> bool {
        !self.is_cleared(node) && self.world_ref().nodes()[node].step >= Step::Init
    }

    /// Whether a node's controllers have been cleared and taken away.
    fn is_cleared(&self, node: Actor) -> bool {
        !self.world_ref().store.has_data(node)
    }

    /// Whether a controller's `init` has been called, and its `clear` has not.
    fn is_controller_initialized<T: Controller>(&self, node: Actor) -> bool {
        !self.is_controller_cleared::<T>(node)
            && self.world_ref().step(node, self.world_ref().catalog.types.find::<T>()) >= Step::Init
    }

    /// Whether a controller's `clear` has been called, or the node no longer has it.
    fn is_controller_cleared<T: Controller>(&self, node: Actor) -> bool {
        let (world, kind) = (self.world_ref(), self.world_ref().catalog.types.find::<T>());
        !world.store.has(node, kind) || world.step(node, kind) == Step::Cleared
    }

    /// The node above this one.
    #[inline]
    fn parent(&self, node: Actor) -> Option<Actor> {
        let world = self.world_ref();
        world.nodes().parent(node).filter(|_| world.store.handle(node.slot) == node)
    }

    /// The living parts and actors directly below a node, in the order in which they came.
    fn children(&self, node: Actor) -> Actors {
        let world = self.world_ref();
        world.living(world.details(node).into_iter().flat_map(|_| world.nodes().children(node)))
    }

    /// The nearest actor at or above a node.
    fn actor_of(&self, node: Actor) -> Option<Actor> {
        self.world_ref().actor_of(node)
    }

    /// Whether a node is a part.
    fn is_part(&self, node: Actor) -> bool {
        self.world_ref().details(node).is_some_and(|details| details.part)
    }

    /// How many actors are alive, not counting parts.
    fn actor_count(&self) -> usize {
        self.world_ref().nodes().living_actors
    }

    /// The living nodes that have a controller, or all of a tuple of them; `()` lists every node.
    ///
    /// The order is unspecified, but the same in every copy of the world.
    fn actors<B: Bundle>(&self) -> Actors {
        let (mut kinds, mut count) = ([TypeIndex::NONE; 32], 0);
        let listed = B::kinds(&self.world_ref().catalog.types, &mut |kind| {
            kinds[count.min(kinds.len() - 1)] = kind;
            count += 1;
        });
        listed.map_or_else(|_| Actors::new(), |()| self.world_ref().with_kinds(&kinds[..count.min(kinds.len())]))
    }

    /// The node and the parts below it that have this controller, parents first. It stops at nested actors.
    fn parts_with<T: Controller>(&self, node: Actor) -> Actors {
        let world = self.world_ref();
        world.living(
            world.details(node).into_iter().flat_map(|_| world.nodes().scope(node)).filter(|&part| self.has::<T>(part)),
        )
    }

    /// A node's name.
    fn name(&self, node: Actor) -> Option<&str> {
        self.world_ref().details(node)?.labels.as_ref()?.name.as_deref()
    }

    /// The living nodes that have this name.
    fn named(&self, name: &str) -> Actors {
        self.world_ref().living(self.world_ref().nodes().names.nodes(name))
    }

    /// The first living node that has this name. The error suggests the nearest name.
    fn find(&self, name: &str) -> Result<Actor, Refusal> {
        let names = &self.world_ref().nodes().names;

        names.nodes(name).find(|&node| self.is_alive(node)).ok_or_else(|| Refusal::unknown("actor", name, names))
    }

    /// A node's tags.
    fn tags(&self, node: Actor) -> impl Iterator<Item = &str> {
        let labels = self.world_ref().details(node).and_then(|details| details.labels.as_ref());
        labels.into_iter().flat_map(|labels| &labels.tags).map(|tag| &**tag)
    }

    /// Whether a node has this tag.
    fn has_tag(&self, node: Actor, tag: &str) -> bool {
        self.tags(node).any(|held| held == tag)
    }

    /// The living nodes that have this tag.
    fn tagged(&self, tag: &str) -> Actors {
        self.world_ref().living(self.world_ref().nodes().tags.nodes(tag))
    }

    /// One of an actor's variables. A part's variables are its actor's.
    fn var<T: FromVar>(&self, node: Actor, name: &str) -> Result<T, VarError> {
        let actor = self.actor_of(node).ok_or(VarError::Gone(node))?;
        let labels = self.world_ref().nodes().details(actor).labels.as_ref();
        match labels.and_then(|labels| labels.vars.get(name)) {
            Some(var) => var.read(name),
            None => Err(VarError::Missing(UnknownName::new("variable", name, labels))),
        }
    }

    /// All of an actor's variables, by name.
    fn vars(&self, node: Actor) -> impl Iterator<Item = (&str, &Var)> {
        let labels = self.actor_of(node).and_then(|actor| self.world_ref().nodes().labels(actor));
        labels.into_iter().flat_map(|labels| labels.vars.iter()).map(|(name, var)| (&**name, var))
    }

    /// Whether a node's machine is in this state.
    fn is_in<S: State>(&self, node: Actor) -> bool {
        let kind = self.world_ref().catalog.types.find::<S>();
        kind != TypeIndex::NONE
            && self.world_ref().state_kind::<S::Machine>(node).is_some_and(|current| current.kind == kind)
    }

    /// The current state of a node's machine, if it is an `S`. Inside that state's own hooks, use `self`.
    fn state<S: State>(&self, node: Actor) -> Result<&S, LookupError> {
        let elsewhere = LookupError { actor: node, type_name: type_name::<S>(), why: Missing::NoController };
        self.of::<Machine<S::Machine>>(node)?.state.get().ok_or(elsewhere)
    }

    /// The registered name of the current state of a node's machine.
    fn state_name<M: MachineKind>(&self, node: Actor) -> Option<&'static str> {
        self.world_ref().state_kind::<M>(node).map(|current| self.world_ref().catalog.name(current.kind))
    }

    /// Whether any controller, state or system's trigger of a living node, or of its parts, handles this event.
    fn hears<E: Data>(&self, node: Actor) -> bool {
        self.world_ref().hears(node, self.world_ref().catalog.types.find::<E>())
    }

    /// What a timer has left, in its owner's time; `None` once it has ended.
    fn time_left(&self, timer: Timer) -> Option<Time> {
        let state = &self.world_ref().records.state;
        state.timers.get(timer).map(|timer| timer.left(&state.clock))
    }

    /// What is left of an actor's life span, if it has one.
    fn life_span(&self, actor: Actor) -> Option<Time> {
        self.world_ref().life_span(actor)
    }

    /// Whether gameplay has culled this about a node, or about an ancestor that it inherits from. What the host
    /// culls cannot be read, so [`Cull::Rendering`] is true only if everything is culled.
    fn is_culled(&self, node: Actor, cull: Cull) -> bool {
        self.world_ref()
            .details(node)
            .is_some_and(|details| details.effective.culled & (cull.bit() | Cull::Everything.bit()) != 0)
    }

    /// The players who have joined, by seat.
    fn players(&self) -> impl Iterator<Item = Player> {
        self.world_ref().records.state.players.keys().copied()
    }

    /// A player's input in this tick, whether or not an `input` hook consumed it.
    fn input_of(&self, player: Player) -> Input<'_> {
        self.world_ref().input(Some(player))
    }

    /// The living actors that a player possesses, earliest first.
    fn possessed(&self, player: Player) -> Actors {
        let player_state = self.world_ref().records.state.players.get(&player);
        self.world_ref()
            .living(player_state.into_iter().flat_map(|player_state| player_state.possessed.iter().copied()))
    }

    /// The player who possesses a node, or else has authority over its parent, or else had over its spawner.
    fn authority(&self, node: Actor) -> Option<Player> {
        self.world_ref().details(node)?.effective.authority
    }

    /// The loaded levels and their names. The first is the main one.
    fn levels(&self) -> impl Iterator<Item = (LevelId, &str)> {
        self.world_ref().records.state.levels.loaded.iter().map(|level| (level.id, &*level.name))
    }

    /// The level that a node belongs to.
    fn level_of(&self, node: Actor) -> Option<LevelId> {
        let world = self.world_ref();
        world
            .details(node)
            .and_then(|_| world.records.state.levels.numbered(world.nodes()[node].level))
            .map(|level| level.id)
    }

    /// The living actor that a link names; `None` while its level is out.
    fn follow(&self, link: &Link) -> Option<Actor> {
        self.world_ref().follow(link)
    }

    /// The placement that a node came from, which is the same each time that its level is loaded. A spawn has none,
    /// nor has a placement without an id or a name of its own. All copies of a level give the same links.
    fn link_to(&self, node: Actor) -> Option<Link> {
        self.world_ref().details(node).and_then(|_| self.world_ref().link_to(node))
    }

    /// How many actors wait in a prefab's pool.
    fn idle_count(&self, prefab: &str) -> usize {
        self.world_ref().records.state.pools.named(prefab).map_or(0, |pool| pool.idle.len())
    }

    /// A resource.
    fn resource<R: Data>(&self) -> Result<&R, Refusal> {
        let resource = self.world_ref().records.state.resources.get(&self.world_ref().catalog.types.find::<R>());
        let missing = || Refusal::Unregistered { type_name: type_name::<R>(), role: "resource" };
        resource.and_then(|resource| resource.get()).ok_or_else(missing)
    }

    /// A system's data. Inside that system's own functions, use `self`.
    fn system<S: System>(&self) -> Result<&S, Refusal> {
        self.world_ref().system_value("system")
    }

    /// Whether a system is on.
    fn is_system_on<S: System>(&self) -> bool {
        let world = self.world_ref();
        world.records.state.systems.get(&world.catalog.types.find::<S>()).is_some_and(|system| system.on)
    }

    /// The living members of a system's group.
    fn members<S: System>(&self) -> Actors {
        self.world_ref().members(self.world_ref().catalog.types.find::<S>())
    }

    /// A value that was registered with [`AppBuilder::computed`](crate::AppBuilder::computed).
    fn computed<V: Data>(&self) -> Result<&V, Refusal> {
        self.world_ref().system_value("computed")
    }

    /// The one service that is bound to a type or trait.
    fn service<T: ?Sized + 'static>(&self) -> Result<&std::sync::Arc<T>, Refusal> {
        self.world_ref().catalog.services.one()
    }

    /// All services that are bound to a type or trait, in the order of binding.
    fn services<T: ?Sized + 'static>(&self) -> impl Iterator<Item = &std::sync::Arc<T>> {
        self.world_ref().catalog.services.all()
    }
}

impl<'a> WorldRef<'a> {
    fn system_value<T: Data>(self, role: &'static str) -> Result<&'a T, Refusal> {
        let kind = self.catalog.types.find::<T>();
        let system =
            self.records.state.systems.get(&kind).ok_or(Refusal::Unregistered { type_name: type_name::<T>(), role })?;
        system.value.as_ref().and_then(|value| value.get()).ok_or_else(|| self.catalog.system_in_use(kind))
    }
}

impl<'a> Frame<'a> {
    /// A rollback has corrected the world since the last frame. Without it, the world would now be `uncorrected`.
    #[must_use]
    #[doc(hidden)]
    pub fn corrected_from(mut self, uncorrected: &'a impl Inspect) -> Self {
        self.uncorrected = Some(Uncorrected(uncorrected.world_ref()));
        self
    }
}

macro_rules! inspect {
    ($($type:ident $(<$system:ident>)?, $self:ident => $peek:expr $(, $store:expr)?;)*) => {$(
        impl$(<$system>)? ReadsWorld for $type<'_, $($system)?> {
            #[inline(always)]
            fn world_ref(&$self) -> WorldRef<'_> {
                $peek
            }
        }

        impl$(<$system>)? Inspect for $type<'_, $($system)?> {
            $(#[inline(always)]
            fn of<T: Controller>(&$self, node: Actor) -> Result<&T, LookupError> {
                $store.of(node)
            })?
        }
    )*};
}

inspect! {
    WorldCx, self => self.read(), self.store;
    Cx, self => self.read(), self.store;
    FrameCx, self => self.world;
    RenderCx, self => self.world;
    ParallelCx<S>, self => self.world;
}
