//! What render hooks get, and the host-side data that only they can write.

use super::frame::Frame;
use crate::base::{Actor, Boxed, Data, Error, Message, Player, Refusal, Result, Role, TypeIndex};
use crate::input::Actions;
use crate::report::Effect;
use crate::state::CacheSlot;
use crate::store::Gates;
use crate::world_ref::WorldRef;
use litemap::LiteMap;
use std::any::{Any, TypeId};
use std::ops::{Deref, DerefMut};

pub(crate) type Local = Box<dyn Any + Send + Sync>;
type RenderHandler = Box<dyn FnMut(&mut FrameCx) -> Result + Send + Sync>;

/// What the host holds for one spawn.
pub(crate) struct Views {
    pub actor: Actor,
    pub spawn_digest: [u8; 3],
    /// Each with the system that resolved it, if one did.
    pub values: Vec<(TypeIndex, Local)>,
    pub culled: bool,
    /// Controllers and systems whose rendering of this node has panicked.
    pub broken: Vec<TypeIndex>,
}

/// The data of one host, which the simulation cannot reach.
#[derive(Default)]
pub(crate) struct Host {
    /// By slot.
    pub views: Vec<Option<Box<Views>>>,
    /// The slots that have any.
    viewed: Vec<u32>,
    /// Whether none of those can be of a node that has ended or vanished.
    pub is_swept: bool,
    locals: LiteMap<TypeId, Local>,
    pub commands: Vec<Message>,
    /// Whether rendering was ever culled, which saves looking up every node's ancestors.
    pub culls: bool,
    /// Systems whose rendering has panicked.
    pub broken: Vec<TypeIndex>,
    /// Reported by render hooks, which cannot raise faults themselves.
    pub errors: Vec<Error>,
    /// Resolved views whose nodes have vanished, to hand back to their systems.
    pub orphans: Vec<(TypeIndex, Local)>,
    /// Whether resolved views have followed their groups since the last restore.
    pub resolved: bool,
    /// The clock and the player of the last frame.
    pub last_frame: Option<(f64, Option<Player>)>,
    /// How many frames have begun.
    pub frames: u64,
    pub render_handler: Option<RenderHandler>,
    /// The world's caches, during a frame.
    pub caches: Vec<CacheSlot>,
}

impl Host {
    /// Drops all that the app's hooks have made.
    pub fn reset(&mut self) {
        *self = Self { render_handler: self.render_handler.take(), ..Self::default() };
    }

    pub fn local<T: Default + Send + Sync + 'static>(&mut self) -> &mut T {
        let local = self.locals.entry(TypeId::of::<T>()).or_insert_with(|| Box::new(T::default()));
        local.downcast_mut().expect("locals are listed by their type")
    }

    /// The views of this very spawn.
    #[inline]
    pub fn find(&self, world: WorldRef, node: Actor) -> Option<&Views> {
        self.views.get(node.slot as usize)?.as_deref().filter(|views| views.actor == node && views.is_current(world))
    }

    /// `None` if the node's teardown has ended.
    pub fn views_mut(&mut self, world: WorldRef, node: Actor) -> Option<&mut Views> {
        world.details(node)?;
        if self.find(world, node).is_none() {
            self.views.resize_with(self.views.len().max(node.slot as usize + 1), || None);
            let spawn_digest = world.nodes()[node].spawn_digest;
            let views = Views { actor: node, spawn_digest, values: Vec::new(), culled: false, broken: Vec::new() };
            let stale = self.views[node.slot as usize].replace(Box::new(views));
            self.viewed.extend(stale.is_none().then_some(node.slot));
            self.orphans.extend(stale.into_iter().flat_map(Views::into_resolved));
        }
        self.views[node.slot as usize].as_deref_mut()
    }

    /// Drops the views of what has ended, or has vanished in a restore.
    pub fn sweep(&mut self, world: WorldRef) {
        if std::mem::replace(&mut self.is_swept, true) {
            return;
        }
        self.viewed.retain(|&slot| {
            let views = &mut self.views[slot as usize];
            self.orphans
                .extend(views.take_if(|views| !views.is_current(world)).into_iter().flat_map(Views::into_resolved));
            views.is_some()
        });
    }

    /// Like a [`sweep`](Self::sweep) in which nothing is current.
    pub fn drop_views(&mut self) {
        self.viewed.clear();
        self.orphans.extend(self.views.drain(..).flatten().flat_map(Views::into_resolved));
    }

    pub fn set_culled(&mut self, world: WorldRef, actor: Actor, culled: bool) -> Result<(), Refusal> {
        world.living_actor(actor)?;
        self.culls |= culled;
        if let Some(views) = self.views_mut(world, actor) {
            views.culled = culled;
        }
        Ok(())
    }
}

impl Views {
    /// Whether the spawn that these were made for is in the world.
    #[inline]
    pub fn is_current(&self, world: WorldRef) -> bool {
        world.details(self.actor).is_some() && world.nodes()[self.actor].spawn_digest == self.spawn_digest
    }

    #[expect(clippy::boxed_local, reason = "views are stored boxed")]
    fn into_resolved(self: Box<Self>) -> impl Iterator<Item = (TypeIndex, Local)> {
        self.values.into_iter().filter(|(by, _)| *by != TypeIndex::NONE)
    }

    fn get<V: Default + Send + Sync + 'static>(&mut self) -> &mut V {
        let at = self.values.iter().position(|(_, view)| view.is::<V>()).unwrap_or_else(|| {
            self.values.push((TypeIndex::NONE, Box::new(V::default())));
            self.values.len() - 1
        });
        self.values[at].1.downcast_mut().expect("it was found by its type")
    }
}

/// What a system's render function gets. It reads the world, and writes only views and the host's locals.
///
/// Most verbs that read are in [`Inspect`](crate::Inspect).
pub struct FrameCx<'a> {
    pub(crate) world: WorldRef<'a>,
    pub(crate) host: &'a mut Host,
    pub(crate) frame: &'a Frame<'a>,
}

/// How a controller type has its `render` put off until the end of a frame, and then run on some nodes only.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct LateRendering {
    /// It runs when the hook would have, if any node has the controller.
    pub at_its_turn: fn(&mut FrameCx),
    /// Lists the nodes, each once and in any order. Those without the controller are passed over.
    pub choose: fn(&mut FrameCx, &mut Vec<Actor>) -> Result,
    /// It runs when the hook has.
    pub afterwards: fn(&mut FrameCx),
}

/// What a render hook gets: a [`FrameCx`], and the node that the hook runs on.
pub struct RenderCx<'a> {
    pub(crate) cx: FrameCx<'a>,
    pub(crate) me: Actor,
}

impl<'a> Deref for RenderCx<'a> {
    type Target = FrameCx<'a>;
    fn deref(&self) -> &Self::Target {
        &self.cx
    }
}

impl DerefMut for RenderCx<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cx
    }
}

impl<'a> FrameCx<'a> {
    /// The render clock, in seconds. It runs on through pauses and rollbacks.
    pub fn clock(&self) -> f64 {
        self.frame.clock
    }

    /// How many frames this copy of the world has begun, with this one. It tells a view whether it was drawn in the last.
    pub fn frame_number(&self) -> u64 {
        self.host.frames
    }

    /// The frame's duration in seconds.
    pub fn dt(&self) -> f32 {
        self.frame.dt
    }

    /// How far this frame is from the tick before the last (0) to the last (1).
    pub fn alpha(&self) -> f32 {
        self.frame.alpha
    }

    /// The tick that a node stands at, and how far towards it to draw the node. These are the world's tick and
    /// [`alpha`](Self::alpha), except for a proxy, which is drawn between confirmed ticks.
    pub fn moment_of(&self, node: Actor) -> (u64, f32) {
        let proxy = self.frame.proxies_at.filter(|_| self.is_proxy(node));
        proxy.unwrap_or((self.world.records.state.clock.tick, self.frame.alpha))
    }

    pub(crate) fn is_proxy(&self, node: Actor) -> bool {
        self.world.store.gates(node).intersects(Gates::PROXY)
    }

    /// The player who is watching, unless it is a spectator.
    pub fn local_player(&self) -> Option<Player> {
        self.frame.player
    }

    /// What the app declares about input.
    #[doc(hidden)]
    pub fn actions(&self) -> &'a Actions {
        &self.world.catalog.actions
    }

    /// The effects of this type that came since the last frame.
    pub fn effects<E: Data>(&self) -> impl Iterator<Item = &'a E> + use<'a, E> {
        self.frame.effects.iter().filter_map(Effect::get)
    }

    /// The effects of this type that an earlier frame was given, and that a rollback has since undone.
    pub fn cancelled_effects<E: Data>(&self) -> impl Iterator<Item = &'a E> + use<'a, E> {
        self.frame.cancelled.iter().filter_map(Effect::get)
    }

    /// The host's one value of this type, such as a draw list. It is made on first use, and outlasts restores.
    pub fn local<T: Default + Send + Sync + 'static>(&mut self) -> &mut T {
        self.host.local()
    }

    /// A node's view of this type, made on first use; `None` if the node is gone.
    pub fn view_of<V: Default + Send + Sync + 'static>(&mut self, node: Actor) -> Option<&mut V> {
        self.host.views_mut(self.world, node).map(Views::get)
    }

    /// A node's view of this type, if a view resolver or a render hook has made one.
    pub fn find_view<V: 'static>(&mut self, node: Actor) -> Option<&mut V> {
        self.host.find(self.world, node)?;
        self.host.views[node.slot as usize].as_mut()?.values.iter_mut().find_map(|(_, view)| view.downcast_mut())
    }

    /// Stops or resumes the rendering of an actor and what is below it, on this host alone.
    pub fn set_render_culled(&mut self, actor: Actor, culled: bool) -> Result<(), Refusal> {
        self.host.set_culled(self.world, actor, culled)
    }

    /// Submits a command from the local player, for a coming tick.
    pub fn command<C: Data>(&mut self, command: C) -> Result<(), Refusal> {
        let command: Boxed = Message::new(command).0;
        self.world.catalog.types.of_value_in(&*command, Role::Command)?;
        self.host.commands.push(Message(command));
        Ok(())
    }

    /// Reports a fault in the current hook, and carries on.
    pub fn report(&mut self, error: impl Into<Error>) {
        self.host.errors.push(error.into());
    }
}

impl RenderCx<'_> {
    /// The node that this hook's controller is on.
    pub fn me(&self) -> Actor {
        self.me
    }

    /// The actor that this hook's controller belongs to.
    pub fn actor(&self) -> Actor {
        self.world.nodes().actor_of(self.me)
    }

    /// This node's view of this type: local data such as an animation's phase. It is made on first use, and is
    /// kept across a restore only for the very same spawn.
    pub fn view<V: Default + Send + Sync + 'static>(&mut self) -> &mut V {
        self.cx.view_of(self.me).expect("only nodes that exist are rendered")
    }
}

impl<'a> Frame<'a> {
    /// What a view resolver sees when it runs during a tick: the last frame's clock, standing still.
    pub(crate) fn between(host: &Host) -> Self {
        host.last_frame.map_or(Self::new(0.0, 0.0), |(clock, player)| Self::new(clock, 0.0).player(player))
    }

    pub(crate) fn note_in(&self, host: &mut Host) {
        host.last_frame = Some((self.clock, self.player));
        host.frames += 1;
    }
}
