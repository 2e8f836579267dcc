//! The ways in which a world comes to be.

use super::World;
use crate::app::App;
use crate::base::{Actor, LevelId, Refusal, Result, unique};
use crate::cx::WorldCx;
use crate::inspect::Inspect;
use crate::lifecycle::SpawnOrigin;
use crate::report::Fault;
use crate::scratch::Scratch;
use crate::state::{Mode, Records, State};
use crate::store::Store;
use crate::view::Host;

/// Makes a [`World`], with its host's observers in place before the first hook.
#[must_use = "finish with `start`, `edited` or `play`"]
pub struct WorldBuilder(World);

impl World {
    /// A world of this state, with an empty store and nothing of a host's.
    pub(super) fn around(app: &App, state: State) -> Self {
        let store = Store::new(app.0.catalog.types.clone(), app.0.blanks.clone());
        let records = Records::new(state, &app.0.catalog);
        Self { app: app.clone(), store, records, host: Host::default(), scratch: Scratch::default(), serial: unique() }
    }

    fn open_first_level(&mut self) {
        let app = self.app.clone();
        let open = |cx: &mut WorldCx| Ok(app.first_level().map_or(Ok(()), |level| cx.open_level(level).map(drop))?);
        self.dispatcher().run_plugin("start", open);
    }

    fn tell_plugins(&mut self) {
        for (_, plugin) in &self.app.clone().0.recipe.plugins {
            self.dispatcher().run_plugin("started", |cx| plugin.started(cx));
        }
    }
}

impl WorldBuilder {
    pub(super) fn new(app: &App) -> Self {
        Self(World::around(app, State::new(0, Mode::Edited, &app.0.catalog)))
    }

    /// The seed of all its random numbers. The default is 0. The copy that [`play`](Self::play) makes has the edited
    /// world's instead.
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.records.state = State::new(seed, Mode::Edited, &self.0.app.0.catalog);
        self
    }

    /// See [`World::set_tracing`].
    pub fn tracing(mut self, tracing: bool) -> Self {
        self.0.set_tracing(tracing);
        self
    }

    /// See [`World::on_fault`].
    pub fn on_fault(mut self, handler: impl FnMut(&Fault) + Send + Sync + 'static) -> Self {
        self.0.on_fault(handler);
        self
    }

    /// A world that has begun play: its first level has started, and its plugins have been told.
    pub fn start(self) -> World {
        let mut world = self.0;
        world.records.state.mode = Mode::Playing;
        world.dispatcher().prewarm();
        world.open_first_level();
        world.tell_plugins();
        world
    }

    /// An edited world: it has the first level, its actors stop after `construct`, and it never ticks.
    pub fn edited(self) -> World {
        let mut world = self.0;
        world.dispatcher().prewarm();
        world.open_first_level();
        world
    }

    /// An edited world with only this level, or with none. `prepare` gets its [placements](World::placed) before their
    /// first hook, so a tool can see what start hooks make of other values.
    #[doc(hidden)]
    pub fn edited_with(
        self,
        level: Option<&str>,
        prepare: impl FnOnce(&mut WorldCx, &[Option<Actor>]) -> Result<(), Refusal>,
    ) -> Result<World, Refusal> {
        let mut world = self.0;
        if let Some(level) = level {
            world.records.state.levels.last_id = 1;
            world.dispatcher().load(LevelId(1), level.into(), 1, None)?;
        }
        let placed = world.records.state.levels.loaded.first().map(|level| level.nodes.clone()).unwrap_or_default();
        world.edit(|cx| prepare(cx, &placed))?;
        Ok(world)
    }

    /// Play-in-editor: a copy of an edited world that has begun play. The edited one is not changed.
    ///
    /// Stop the copy with [`World::shut_down`] and [`EndReason::EndPlayInEditor`](crate::EndReason::EndPlayInEditor).
    pub fn play(self, edited: &World) -> Result<World, Refusal> {
        if edited.records.state.mode != Mode::Edited {
            return Err(Refusal::Invalid("only an edited world can be played; this one has begun play".into()));
        }
        let mut world = self.0;
        world.clone_from(edited);
        world.records.state.mode = Mode::Playing;
        world.dispatcher().edit("start", |cx| {
            for node in cx.actors::<()>().distinct() {
                cx.records.state.nodes.details_mut(node).origin = SpawnOrigin::Duplicated;
                cx.records.pending.starts.push(node);
            }
        });
        world.tell_plugins();
        Ok(world)
    }
}

impl World {
    /// A world that has begun play: its first level has started, and its plugins have been told.
    pub fn new(app: &App, seed: u64) -> Self {
        Self::builder(app).seed(seed).start()
    }

    /// For a world that is traced or watched for faults from its first hook, or that is edited.
    pub fn builder(app: &App) -> WorldBuilder {
        WorldBuilder::new(app)
    }
}
