//! The app: all of a game's code and content, registered once and shared by its worlds.

mod assemble;
mod builder;
mod container;
mod content;
mod error;
mod fingerprint;
mod host_messages;
mod input;
mod patches;
mod state_check;
mod versions;
mod wiring;

pub use builder::{AppBuilder, CacheWatch};
pub use container::Container;
pub use error::BuildError;
pub use fingerprint::Fingerprint;
pub use host_messages::{FocusChanged, Profile, Quit, RemovePlayer, SaveToProfile};
pub(crate) use versions::ContentChange;
pub use versions::SaveChanges;

use crate::base::{Limits, NameKind, Player, Result, Source, Time, Value};
use crate::catalog::Catalog;
use crate::cx::WorldCx;
use crate::hook_table::HookTable;
use crate::input::KeyBinding;
use crate::spawn::Preset;
use crate::store::Column;
use crate::world::{Pad, World};
use litemap::LiteMap;
use smol_str::SmolStr;
use std::sync::{Arc, OnceLock};

/// A part of a game that registers its own types, content and services.
///
/// Any `Fn(&mut AppBuilder)` is one.
pub trait Plugin: Send + Sync + 'static {
    /// Registers what the plugin brings. It may add other plugins.
    fn starting(&self, app: &mut AppBuilder);

    /// Called instead of [`starting`](Self::starting) if a plugin of this type has been added already, as one is that
    /// several others stand on. A plugin that has settings merges them here, or refuses, so that none is lost.
    fn repeated(&self, app: &mut AppBuilder) {
        _ = app;
    }

    /// The app has been put together. A plugin checks its own content here, so that a mistake fails the build.
    ///
    /// ```
    /// # use callboard_core::*;
    /// struct NeedsHero;
    /// impl Plugin for NeedsHero {
    ///     fn starting(&self, _: &mut AppBuilder) {}
    ///     fn check(&self, app: &App) -> Result<(), BuildError> {
    ///         app.prefab_controllers("hero").map(drop).ok_or(BuildError::Missing("no hero".into()))
    ///     }
    /// }
    /// assert!(App::builder().plugin(NeedsHero).build().is_err());
    /// assert!(App::builder().plugin(NeedsHero).prefab("hero", Prefab::new()).build().is_ok());
    /// ```
    fn check(&self, app: &App) -> Result<(), BuildError> {
        _ = app;
        Ok(())
    }

    /// A world has begun play, and its first level has started. Plugins are told in the order in which they were added.
    fn started(&self, cx: &mut WorldCx) -> Result {
        _ = cx;
        Ok(())
    }

    /// A world is about to shut down. Plugins are told in reverse.
    fn stopping(&self, cx: &mut WorldCx) -> Result {
        _ = cx;
        Ok(())
    }
}

impl<F: Fn(&mut AppBuilder) + Send + Sync + 'static> Plugin for F {
    fn starting(&self, app: &mut AppBuilder) {
        self(app);
    }
}

/// Plays for a player, through ordinary input. It gets a pad with nothing held, and should depend on the world alone.
pub type Autopilot = fn(&World, Player, &mut Pad) -> Result;

/// A game's types, hooks, systems and content. It never changes, and cloning it is cheap.
#[derive(Clone)]
pub struct App(pub(crate) Arc<Parts>);

type LazyBytes = OnceLock<Option<Vec<u8>>>;

pub(crate) struct Parts {
    pub catalog: Catalog,
    pub hook_table: HookTable,
    pub blanks: Arc<[Box<dyn Column>]>,
    /// What it was built from.
    pub recipe: AppBuilder,
    pub fingerprint: OnceLock<Fingerprint>,
    /// The encoded baseline of each level and prefab, once it has been needed. It is `None` if it cannot be placed.
    pub baselines: LiteMap<(NameKind, SmolStr), LazyBytes>,
}

impl App {
    /// Begins an app.
    pub fn builder() -> AppBuilder {
        AppBuilder::new()
    }

    /// All that this app was built from, to build another with other content.
    pub fn to_builder(&self) -> AppBuilder {
        self.0.recipe.clone()
    }

    /// The game's name.
    pub fn name(&self) -> &str {
        &self.0.recipe.name
    }

    /// What [`AppBuilder::build_id`] was given.
    pub fn build_id(&self) -> Option<&str> {
        self.0.recipe.build_id.as_deref()
    }

    /// The name that a command was registered under. A value of any other type is refused.
    #[doc(hidden)]
    pub fn command_name(&self, command: &crate::base::Message) -> Result<&'static str, crate::base::Refusal> {
        let catalog = &self.0.catalog;
        catalog.types.of_value_in(&*command.0, crate::base::Role::Command).map(|kind| catalog.name(kind))
    }

    /// The length of a fixed step.
    pub fn timestep(&self) -> Time {
        self.0.catalog.step
    }

    /// Its limits.
    pub fn limits(&self) -> Limits {
        self.0.catalog.limits
    }

    /// Its buttons, in the order of registration.
    pub fn buttons(&self) -> &[KeyBinding] {
        &self.0.catalog.actions.buttons
    }

    /// Its axes, in the order of registration.
    pub fn axes(&self) -> &[KeyBinding] {
        &self.0.catalog.actions.axes
    }

    /// How many players can share one machine.
    pub fn seats(&self) -> usize {
        self.actions().seats
    }

    /// All that it declares about input.
    #[doc(hidden)]
    pub fn actions(&self) -> &crate::input::Actions {
        &self.0.catalog.actions
    }

    /// Its autopilot, if it has one.
    pub fn autopilot(&self) -> Option<Autopilot> {
        self.0.recipe.autopilot
    }

    /// The registered names of its controllers, scripts and machines, in the order of registration.
    ///
    /// ```
    /// # use callboard_core::*;
    /// struct Lamp;
    /// impl MachineKind for Lamp {}
    /// assert!(App::builder().machine::<Lamp>("Lamp").build()?.controllers().eq(["Lamp"]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn controllers(&self) -> impl Iterator<Item = &'static str> {
        let catalog = &self.0.catalog;
        catalog.types.all(crate::base::Role::Controller).map(|kind| catalog.name(kind))
    }

    /// The names of its prefabs, sorted.
    pub fn prefabs(&self) -> impl Iterator<Item = &str> {
        self.0.catalog.content.prefabs.keys().map(|name| &**name)
    }

    /// The names of its levels, sorted.
    pub fn levels(&self) -> impl Iterator<Item = &str> {
        self.0.catalog.content.levels.keys().map(|name| &**name)
    }

    /// The level that a new world opens.
    pub fn first_level(&self) -> Option<&str> {
        self.0.catalog.content.first_level.as_deref()
    }

    /// The registered names and values of the controllers on a prefab's root, with all that it inherits.
    pub fn prefab_controllers(&self, prefab: &str) -> Option<Vec<(&'static str, Value)>> {
        let catalog = &self.0.catalog;
        let root = catalog.content.prefabs.get(prefab)?.nodes.first()?;
        let value = |preset: &Preset| match &preset.linked {
            Some(linked) => linked.value.clone(),
            None => self.with_types(|| Value::of(&*preset.ready)).unwrap_or_default(),
        };
        Some(root.kinds.iter().zip(&root.presets).map(|(&kind, preset)| (catalog.name(kind), value(preset))).collect())
    }

    /// Its prefab files, and its level files with their levels' names.
    pub fn files(&self) -> impl Iterator<Item = (Option<&str>, &Source)> {
        let levels = self.0.recipe.level_files.iter().map(|(name, source)| (Some(name.as_str()), source));
        self.0.recipe.prefab_files.iter().map(|source| (None, source)).chain(levels)
    }

    /// The file on disk that a source stands for: by its path from the working directory, or else from a
    /// [`source_folder`](AppBuilder::source_folder).
    #[doc(hidden)]
    pub fn file_of(&self, source: &Source) -> Option<std::path::PathBuf> {
        let others = self.0.recipe.source_folders.iter().map(|folder| folder.join(source.path()));
        [source.path().to_owned()].into_iter().chain(others).find(|place| place.is_file())
    }

    /// The one service that is bound to a type or trait.
    pub fn service<T: ?Sized + 'static>(&self) -> Result<&Arc<T>, crate::base::Refusal> {
        self.0.catalog.services.one()
    }

    /// Runs `work` with this app's types known to serde on this thread. That is needed to encode or decode a value
    /// that names types: a [`Message`](crate::Message), a [`Machine`](crate::Machine) or [`Inputs`](crate::Inputs).
    pub fn with_types<R>(&self, work: impl FnOnce() -> R) -> R {
        self.0.catalog.types.scope(work)
    }

    /// Whether a world of one can go on under the other.
    pub(crate) fn has_same_types(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.0.catalog, &other.0.catalog);
        Arc::ptr_eq(&self.0, &other.0) || ours.types.same_as(&theirs.types) && ours.caches == theirs.caches
    }
}
