//! The world, and what a host drives it with.

mod baselines;
mod bytes;
mod diff;
mod pad;
mod reload;
mod saved;
mod snapshot;
mod start;
mod validate;

pub use diff::Difference;
pub(crate) use diff::Differences;
pub use pad::{Control, Pad};
pub use saved::SavedWorld;
pub(crate) use snapshot::Moment;
pub use snapshot::Snapshot;
pub use start::WorldBuilder;

use crate::app::App;
use crate::base::{Actor, EndReason, Error, Message, Player, Refusal, Result};
use crate::cx::WorldCx;
use crate::dispatcher::Dispatcher;
use crate::input::{Controls, Inputs};
use crate::inspect::{Inspect, ReadsWorld};
use crate::report::{Effect, Fault, Reports, Trace};
use crate::scratch::Scratch;
use crate::state::{Mode, Records};
use crate::store::{Gates, Store};
use crate::view::{Frame, FrameCx, Host};
use crate::world_ref::WorldRef;

/// All of a game's state. It is a value: a clone goes on exactly as the original would.
///
/// Beside its state it holds what belongs to its host: views, caches, effects not yet taken, the trace and the
/// handlers. A clone starts without those, and a [`restore`](Self::restore) keeps them. Dropping a world runs no hook.
///
/// Read it through [`Inspect`], and change it through [`edit`](Self::edit).
pub struct World {
    app: App,
    store: Store,
    records: Records,
    host: Host,
    scratch: Scratch,
    /// Tells this copy from every other in the process. The simulation never sees it.
    serial: u64,
}

// Hosts keep worlds in places that threads share, such as another world's locals.
const _: fn(&World) -> &(dyn Send + Sync) = |world| world;

impl World {
    /// The app that it runs.
    pub fn app(&self) -> &App {
        &self.app
    }

    #[inline]
    fn dispatcher(&mut self) -> Dispatcher<'_> {
        let Self { app, store, records, scratch, host, .. } = self;
        Dispatcher { catalog: &app.0.catalog, hook_table: &app.0.hook_table, store, records, scratch, host }
    }

    pub(crate) fn reports(&mut self) -> &mut Reports {
        &mut self.records.local.reports
    }

    pub(crate) fn held_by_players(&self) -> impl Iterator<Item = (Player, Controls)> {
        self.records.state.players.iter().map(|(&player, player_state)| (player, player_state.now))
    }

    /// Raises a fault in code that runs for the host.
    pub(crate) fn report(&mut self, hook: &'static str, error: Error) {
        self.dispatcher().run_plugin(hook, |_| Err(error));
    }

    /// Runs one fixed step. A hook's error or panic becomes a [`Fault`], and play goes on.
    pub fn step(&mut self, inputs: &Inputs) {
        self.dispatcher().step(inputs);
    }

    /// The same as [`step`](Self::step), but it reports no fault. It is for a client's predicted copy, whose guess may
    /// never come true.
    #[doc(hidden)]
    pub fn step_quietly(&mut self, inputs: &Inputs) {
        self.records.local.reports.muted = true;
        self.step(inputs);
        self.records.local.reports.muted = false;
    }

    /// Changes the world from outside. It settles on return, and carries out any change of level.
    pub fn edit<R>(&mut self, change: impl FnOnce(&mut WorldCx) -> R) -> R {
        self.dispatcher().edit("edit", change)
    }

    /// Runs the render hooks. It cannot change the checksum.
    pub fn render(&mut self, frame: Frame) {
        self.dispatcher().render(&frame);
    }

    /// Has `handler` end every frame from now on, in place of any earlier one. It gets what a system's render function
    /// gets, but is no part of the app or the state. So a host can draw a game that knows nothing of it.
    ///
    /// Its error is a [`Fault`]. So is its panic, after which it is dropped.
    pub fn on_render(&mut self, handler: impl FnMut(&mut FrameCx) -> Result + Send + Sync + 'static) {
        self.host.render_handler = Some(Box::new(handler));
    }

    /// Tells the plugins, ends every actor for this reason, and collects them all without waiting.
    pub fn shut_down(&mut self, reason: EndReason) {
        let (app, mode) = (self.app.clone(), self.records.state.mode);
        if mode == Mode::Playing {
            for (_, plugin) in app.0.recipe.plugins.iter().rev() {
                self.dispatcher().run_plugin("stopping", |cx| plugin.stopping(cx));
            }
        }
        if mode != Mode::ShutDown {
            self.records.local.edits += 1;
            self.dispatcher().shut_down(reason);
        }
    }

    /// Whether it has begun play and has not been shut down.
    pub fn is_playing(&self) -> bool {
        self.records.state.mode == Mode::Playing
    }

    /// Takes the effects that have been raised, oldest first. Call it after stepping, or they pile up.
    pub fn take_effects(&mut self) -> impl ExactSizeIterator<Item = Effect> {
        self.records.local.reports.effects.drain(..)
    }

    /// Takes the commands that render hooks have submitted, to put in the next tick's [`Inputs`].
    pub fn take_commands(&mut self) -> impl ExactSizeIterator<Item = Message> {
        self.host.commands.drain(..)
    }

    /// The host's one value of this type, which render hooks share: a draw list, the pointer. It is made on first use.
    pub fn local<T: Default + Send + Sync + 'static>(&mut self) -> &mut T {
        self.host.local()
    }

    /// A node's view of this type, if a view resolver or a render hook has made one for this very spawn.
    pub fn find_view<V: 'static>(&self, node: Actor) -> Option<&V> {
        self.host.find(self.world_ref(), node)?.values.iter().find_map(|(_, view)| view.downcast_ref())
    }

    /// Stops or resumes the rendering of an actor and what is below it. Gameplay cannot tell.
    pub fn set_render_culled(&mut self, actor: Actor, culled: bool) -> Result<(), Refusal> {
        let world_ref = WorldRef { store: self.store.reader(), records: &self.records, catalog: &self.app.0.catalog };
        self.host.set_culled(world_ref, actor, culled)
    }

    /// Whether this host has stopped the rendering of this very node, as against that of an ancestor.
    pub fn is_render_culled(&self, node: Actor) -> bool {
        self.host.find(self.world_ref(), node).is_some_and(|views| views.culled)
    }

    /// Makes this a client's predicted copy, in which every actor that none of these players has authority over is a
    /// proxy. With no player every actor simulates, as it does locally and on a server. This is not state.
    #[doc(hidden)]
    pub fn predict_only(&mut self, players: impl IntoIterator<Item = Player>) {
        let seats = players.into_iter().fold(0, |seats, player| seats | player.bit());
        if std::mem::replace(&mut self.records.local.predicted_seats, seats) != seats {
            self.refresh_gates();
        }
    }

    /// Whether a node is a proxy in this copy of the world.
    #[doc(hidden)]
    pub fn is_proxy(&self, node: Actor) -> bool {
        self.store.reader().gates(node).intersects(Gates::PROXY)
    }

    fn refresh_gates(&mut self) {
        let mut dispatcher = self.dispatcher();
        let mut cx = dispatcher.cx();
        cx.actors::<()>().for_each(|node| cx.refresh_gates(node));
    }

    /// Forgets all caches. Since their answers do not depend on their history, this changes nothing but speed.
    #[doc(hidden)]
    pub fn drop_caches(&mut self) {
        self.records.local.caches.fill_with(Default::default);
    }

    /// Has every fault from now on shown to `handler` instead of being logged.
    pub fn on_fault(&mut self, handler: impl FnMut(&Fault) + Send + Sync + 'static) {
        self.records.local.reports.fault_handler = Some(Box::new(handler));
    }

    /// How many faults this copy of the world has raised.
    pub fn fault_count(&self) -> u64 {
        self.records.local.reports.fault_count
    }

    /// Starts or stops recording every hook and change of state. Tracing makes a tick many times slower.
    pub fn set_tracing(&mut self, tracing: bool) {
        let trace = &mut self.records.local.reports.trace;
        *trace = tracing.then(|| trace.take().unwrap_or_default());
    }

    /// Takes what has been traced, oldest first.
    pub fn take_trace(&mut self) -> Vec<Trace> {
        self.records.local.reports.trace.as_mut().map(std::mem::take).unwrap_or_default()
    }
}

impl ReadsWorld for World {
    #[inline]
    fn world_ref(&self) -> WorldRef<'_> {
        WorldRef { store: self.store.reader(), records: &self.records, catalog: &self.app.0.catalog }
    }
}

impl Inspect for World {}
