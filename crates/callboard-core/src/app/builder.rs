//! The builder of an app, and the registering of a game's types.

use super::container::{Binding, Factory};
use super::error::BuildError;
use super::host_messages::{FocusChanged, Profile, Quit, RemovePlayer, SaveToProfile};
use super::{App, Autopilot, Plugin};
use crate::base::{Actor, Boxed, Data, Limits, Overwrite, Result, Role, Source, Time, TypeIndex, TypeInfo, secs};
use crate::content::{Level, Prefab};
use crate::controller::{Controller, Declared, Describe, Hooks, TypeRef};
use crate::cx::WorldCx;
use crate::event::{AnyEnded, AnySpawned, Culled, Ended, PlayerJoined, PlayerLeft, Resumed, Spawned, VarChanged};
use crate::hook_table::BeforeDetach;
use crate::input::{Actions, Command, Wrap};
use crate::machine::{DeclaredState, DescribeState, Machine, MachineKind, State, StateAccess, StateTable};
use crate::store::{Column, column_of};
use crate::system::{DeclaredSystem, DescribeSystem, Group, Members, Reads, System};
use litemap::LiteMap;
use std::any::TypeId;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

/// One registered type.
#[derive(Clone)]
pub(super) struct Registration {
    pub info: TypeInfo,
    pub detail: Detail,
}

#[derive(Clone)]
pub(super) enum Detail {
    Controller {
        hooks: Hooks,
        declared: Declared,
        script: bool,
        machine: Option<StateAccess>,
        blank: fn() -> Box<dyn Column>,
    },
    State {
        table: fn(TypeIndex) -> StateTable,
        declared: DeclaredState,
        machine: TypeRef,
    },
    Event {
        optional: bool,
    },
    Command(Wrap),
    Effect {
        confirmed_only: bool,
    },
    Resource {
        first: Boxed,
        per_level: bool,
    },
    System {
        first: Factory<Boxed>,
        declared: Arc<DeclaredSystem>,
    },
}

type AfterBuild = Arc<dyn Fn(&App) -> Result<App, BuildError> + Send + Sync>;

/// The controller types that a cache depends on.
#[derive(Clone, Default)]
pub struct CacheWatch {
    pub(super) controllers: Vec<TypeRef>,
    pub(super) for_rendering: bool,
}

impl CacheWatch {
    /// Tells the cache of every write to a `T`.
    pub fn controller<T: Controller>(&mut self) -> &mut Self {
        self.controllers.push(TypeRef::of::<T>());
        self
    }

    /// Makes it a cache for render hooks, which reach it by [`FrameCx::cache`](crate::FrameCx::cache), and not for gameplay.
    pub fn for_rendering(&mut self) -> &mut Self {
        self.for_rendering = true;
        self
    }
}

/// Collects a game's types, content and services. Mistakes are reported by [`build`](Self::build).
///
/// Each type is registered once, under a name that files and saves know it by. Keep the name when the type is renamed.
#[derive(Clone)]
pub struct AppBuilder {
    pub(super) name: String,
    pub(super) build_id: Option<String>,
    pub(crate) save_changes: super::SaveChanges,
    /// The digests of the content that services hold, by name.
    pub(super) content: BTreeMap<String, crate::base::Checksum>,
    /// By the label that the fingerprint has for the content.
    pub(crate) lasting_ids: BTreeMap<String, String>,
    pub(crate) chart_states: Option<super::versions::ListStates>,
    pub(super) step: Time,
    pub(super) limits: Limits,
    pub(super) types: Vec<Registration>,
    /// A place in `types`, and the name for that type if its own is taken.
    second_names: Vec<(usize, &'static str)>,
    pub(super) actions: Actions,
    pub(super) caches: Vec<(TypeRef, CacheWatch)>,
    pub(super) prefabs: LiteMap<String, Arc<Prefab>>,
    pub(super) prefab_files: Vec<Source>,
    pub(crate) levels: LiteMap<String, Arc<Level>>,
    pub(super) level_files: LiteMap<String, Source>,
    pub(super) content_files: Vec<super::content::ContentFile>,
    pub(super) first_level: Option<String>,
    pub(super) source_folders: Vec<PathBuf>,
    pub(super) autopilot: Option<Autopilot>,
    pub(crate) plugins: Vec<(TypeRef, Arc<dyn Plugin>)>,
    pub(super) bindings: Vec<Binding>,
    pub(super) bound_systems: Vec<Registration>,
    pub(super) before_detach: Vec<BeforeDetach>,
    /// A type's name and a field's path, which is empty for the whole type. A variable has no type.
    pub(crate) progress: Vec<(Option<&'static str>, &'static str)>,
    pub(crate) on_merge: Vec<crate::patch::OnMerge>,
    pub(crate) on_shift: Vec<crate::patch::OnShift>,
    pub(super) mistakes: Vec<BuildError>,
    after_build: Vec<AfterBuild>,
}

impl AppBuilder {
    pub(super) fn new() -> Self {
        let mut app = Self {
            name: "game".into(),
            build_id: None,
            save_changes: super::SaveChanges::new(),
            content: BTreeMap::new(),
            lasting_ids: BTreeMap::new(),
            chart_states: None,
            step: secs(1.0 / 60.0),
            limits: Limits::default(),
            types: Vec::new(),
            second_names: Vec::new(),
            actions: Actions::default(),
            caches: Vec::new(),
            prefabs: LiteMap::new(),
            prefab_files: Vec::new(),
            levels: LiteMap::new(),
            level_files: LiteMap::new(),
            content_files: Vec::new(),
            first_level: None,
            source_folders: Vec::new(),
            autopilot: None,
            plugins: Vec::new(),
            bindings: Vec::new(),
            bound_systems: Vec::new(),
            before_detach: Vec::new(),
            progress: Vec::new(),
            on_merge: Vec::new(),
            on_shift: Vec::new(),
            mistakes: Vec::new(),
            after_build: Vec::new(),
        };
        // The prefix leaves every plain name to games.
        app.optional_event::<Spawned>("callboard.Spawned")
            .optional_event::<Ended>("callboard.Ended")
            .optional_event::<AnySpawned>("callboard.AnySpawned")
            .optional_event::<AnyEnded>("callboard.AnyEnded")
            .optional_event::<Culled>("callboard.Culled")
            .optional_event::<Resumed>("callboard.Resumed")
            .optional_event::<VarChanged>("callboard.VarChanged")
            .optional_event::<PlayerJoined>("callboard.PlayerJoined")
            .optional_event::<PlayerLeft>("callboard.PlayerLeft")
            .optional_command::<Profile>("callboard.Profile")
            .confirmed_effect::<SaveToProfile>("callboard.SaveToProfile")
            .confirmed_effect::<Quit>("callboard.Quit")
            .confirmed_effect::<RemovePlayer>("callboard.RemovePlayer")
            .optional_command::<FocusChanged>("callboard.FocusChanged");
        app
    }

    /// Checks everything, and makes the app.
    pub fn build(&self) -> Result<App, BuildError> {
        if let Some(renamed) = self.with_second_names() {
            return renamed.build();
        }
        if self.after_build.is_empty() {
            return super::assemble::assemble(self);
        }
        let bare = Self { after_build: Vec::new(), first_level: None, ..self.clone() }.build()?;
        let app = self.after_build.iter().try_fold(bare, |app, step| step(&app))?;
        match self.first_level.as_deref().filter(|&first| app.first_level() != Some(first)) {
            Some(first) => app.to_builder().first_level(first).build(),
            None => Ok(app),
        }
    }

    /// Has [`build`](Self::build) end with a step that makes one app from another, as an importer of levels does,
    /// which must know the prefabs. The first level may be one that a step adds.
    ///
    /// Steps run in the order of these calls, and are not part of [`App::to_builder`].
    #[doc(hidden)]
    pub fn after_build(&mut self, step: impl Fn(&App) -> Result<App, BuildError> + Send + Sync + 'static) -> &mut Self {
        self.after_build.push(Arc::new(step));
        self
    }

    /// Has [`build`](Self::build) fail with this error, for a plugin that meets a bad file while it adds content.
    #[doc(hidden)]
    pub fn refuse(&mut self, error: impl Into<BuildError>) -> &mut Self {
        self.mistakes.push(error.into());
        self
    }

    /// Names the game, for its window, its profile and its saves.
    pub fn name(&mut self, name: impl Into<String>) -> &mut Self {
        self.name = name.into();
        self
    }

    /// Names this revision of the game's code, by a commit or a digest of its source. Only equal builds play
    /// together over a network, so it must change whenever a hook does.
    pub fn build_id(&mut self, id: impl Into<String>) -> &mut Self {
        self.build_id = Some(id.into());
        self
    }

    /// The length of a fixed step, from a millisecond to a minute. The default is 1/60 s.
    pub fn timestep(&mut self, step: Time) -> &mut Self {
        self.step = step;
        self
    }

    /// Changes the limits.
    pub fn limits(&mut self, change: impl FnOnce(&mut Limits)) -> &mut Self {
        change(&mut self.limits);
        self
    }

    /// Adds a plugin. If one of its type has been added, this one is only told that it is [repeated](Plugin::repeated).
    pub fn plugin<P: Plugin>(&mut self, plugin: P) -> &mut Self {
        if self.plugins.iter().all(|(added, _)| added.id != TypeId::of::<P>()) {
            let plugin = Arc::new(plugin);
            self.plugins.push((TypeRef::of::<P>(), plugin.clone()));
            let at = self.plugins.len() - 1;
            plugin.starting(self);
            // The plugins that it added are those that it stands on, so they start before it.
            self.plugins[at..].rotate_left(1);
        } else {
            plugin.repeated(self);
        }
        self
    }

    /// Runs when a world has begun play and its first level has started, as [`Plugin::started`] does.
    pub fn started(&mut self, started: fn(&mut WorldCx) -> Result) -> &mut Self {
        struct Started(fn(&mut WorldCx) -> Result);
        impl Plugin for Started {
            fn starting(&self, _: &mut AppBuilder) {}
            fn started(&self, cx: &mut WorldCx) -> Result {
                self.0(cx)
            }
        }
        self.plugins.push((TypeRef::of::<Started>(), Arc::new(Started(started))));
        self
    }

    /// Runs just before a persistent actor becomes a root, because its parent is about to end with a level. A game with
    /// a transform of its own makes the actor's absolute here, so that it stays where it is. `Plugin2d` does that.
    pub fn before_detach(&mut self, keep_in_place: fn(&mut WorldCx, Actor) -> Result) -> &mut Self {
        self.before_detach.push(keep_in_place);
        self
    }

    /// Has the type that was registered last take this name instead, if another has its own. So a plugin can gain a type
    /// with a plain name, such as `Music`, and break no game that has one.
    #[doc(hidden)]
    pub fn or_named(&mut self, name: &'static str) -> &mut Self {
        self.second_names.extend(self.types.len().checked_sub(1).map(|last| (last, name)));
        self
    }

    /// The same builder with the second names given, if any is needed.
    fn with_second_names(&self) -> Option<Self> {
        let is_taken = |at: usize| self.types.iter().filter(|it| it.info.name == self.types[at].info.name).count() > 1;
        let mut renamed: Option<Self> = None;
        for &(at, name) in
            self.second_names.iter().filter(|&&(at, name)| is_taken(at) && self.types[at].info.name != name)
        {
            renamed.get_or_insert_with(|| self.clone()).types[at].info.name = name;
        }
        renamed
    }

    fn register<T: Data>(&mut self, name: &'static str, role: Role, detail: Detail) -> &mut Self {
        self.types.push(Registration { info: TypeInfo::new::<T>(name, role), detail });
        self
    }

    fn add_controller<T: Controller>(&mut self, name: &'static str, machine: Option<StateAccess>) -> &mut Self {
        let mut this = Describe::new();
        T::describe(&mut this);
        let (hooks, script) = (Hooks::of::<T>(), T::script_hooks().is_some());
        let info = TypeInfo { overwrite: Overwrite::of::<T>(), ..TypeInfo::new::<T>(name, Role::Controller) };
        let detail = Detail::Controller { hooks, declared: this.0, script, machine, blank: column_of::<T> };
        self.types.push(Registration { info, detail });
        self
    }

    /// Registers a controller or a script.
    pub fn controller<T: Controller>(&mut self, name: &'static str) -> &mut Self {
        if std::any::type_name::<T>().starts_with(concat!(env!("CARGO_CRATE_NAME"), "::machine::Machine<")) {
            self.mistakes.push(BuildError::Invalid(format!("register the machine `{name}` with `.machine::<..>(..)`")));
        }
        self.add_controller::<T>(name, None)
    }

    /// Registers a machine, whose controller is [`Machine<M>`].
    pub fn machine<M: MachineKind>(&mut self, name: &'static str) -> &mut Self {
        self.add_controller::<Machine<M>>(name, Some(StateAccess::of::<M>()))
    }

    /// Registers a state of a machine.
    pub fn state<S: State>(&mut self, name: &'static str) -> &mut Self {
        let mut this = DescribeState::new();
        S::describe(&mut this);
        let machine = TypeRef { id: TypeId::of::<Machine<S::Machine>>(), ..TypeRef::of::<S::Machine>() };
        self.register::<S>(name, Role::State, Detail::State { table: StateTable::new::<S>, declared: this.0, machine })
    }

    /// Registers an event. If nothing in the app handles it, the first one that is sent is a fault.
    pub fn event<E: Data>(&mut self, name: &'static str) -> &mut Self {
        self.register::<E>(name, Role::Event, Detail::Event { optional: false })
    }

    /// Registers an event that a game need not handle, as a plugin would.
    pub fn optional_event<E: Data>(&mut self, name: &'static str) -> &mut Self {
        self.register::<E>(name, Role::Event, Detail::Event { optional: true })
    }

    /// Registers something that a player can ask for. It is handled as the event [`Command<C>`].
    pub fn command<C: Data>(&mut self, name: &'static str) -> &mut Self {
        self.add_command::<C>(name, false)
    }

    /// Registers a command that a game need not handle, as a plugin would.
    pub fn optional_command<C: Data>(&mut self, name: &'static str) -> &mut Self {
        self.add_command::<C>(name, true)
    }

    fn add_command<C: Data>(&mut self, name: &'static str, optional: bool) -> &mut Self {
        self.register::<C>(name, Role::Command, Detail::Command(Command::<C>::WRAP));
        self.register::<Command<C>>(super::assemble::command_event_name(name), Role::Event, Detail::Event { optional })
    }

    /// Registers an effect, such as a sound.
    pub fn effect<E: Data>(&mut self, name: &'static str) -> &mut Self {
        self.register::<E>(name, Role::Effect, Detail::Effect { confirmed_only: false })
    }

    /// Registers an effect that waits until no rollback can undo it, such as storing a high score.
    pub fn confirmed_effect<E: Data>(&mut self, name: &'static str) -> &mut Self {
        self.register::<E>(name, Role::Effect, Detail::Effect { confirmed_only: true })
    }

    /// Registers a resource: one value per world, which carries on from level to level.
    pub fn resource<R: Data>(&mut self, name: &'static str, first: R) -> &mut Self {
        self.register::<R>(name, Role::Resource, Detail::Resource { first: Boxed::new(first), per_level: false })
    }

    /// Registers a resource that goes back to its first value when a level is opened or the main level restarts.
    pub fn level_resource<R: Data>(&mut self, name: &'static str, first: R) -> &mut Self {
        self.register::<R>(name, Role::Resource, Detail::Resource { first: Boxed::new(first), per_level: true })
    }

    /// Registers a system, with the data that it starts with.
    pub fn system<S: System>(&mut self, name: &'static str, first: S) -> &mut Self {
        self.add_system(name, DescribeSystem::<S>::declared(), first)
    }

    /// Registers a value that follows from a group, for [`Inspect::computed`](crate::Inspect::computed).
    ///
    /// `compute` runs again at a settle point if members joined or left, or if what it reads of one has changed.
    ///
    /// ```
    /// # use callboard_core::*;
    /// # use serde::{Deserialize, Serialize};
    /// #[derive(Clone, PartialEq, Serialize, Deserialize)]
    /// struct Purse(u32);
    /// impl Controller for Purse {}
    ///
    /// #[derive(Clone, Serialize, Deserialize)]
    /// struct Gold(u32);
    ///
    /// let mut app = App::builder();
    /// app.controller::<Purse>("Purse").computed("Gold", Group::of::<Purse>(), |purses: Members<Purse>| {
    ///     Gold(purses.map(|(_, purse)| purse.0).sum())
    /// });
    /// let mut world = World::new(&app.build()?, 0);
    /// world.edit(|cx| cx.spawn(Purse(3)).and(cx.spawn(Purse(4))))?;
    /// assert_eq!(world.computed::<Gold>()?.0, 7);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn computed<V: Data, R: Reads>(
        &mut self,
        name: &'static str,
        group: Group,
        compute: impl Fn(Members<R>) -> V + Send + Sync + 'static,
    ) -> &mut Self {
        let (declared, first) = DeclaredSystem::computing(group, compute);
        self.add_system(name, declared, first)
    }

    fn add_system<S: Data>(&mut self, name: &'static str, declared: DeclaredSystem, first: S) -> &mut Self {
        let first: Factory<Boxed> = Arc::new(move |_| Ok(Boxed::new(first.clone())));
        self.register::<S>(name, Role::System, Detail::System { first, declared: declared.into() })
    }

    /// Registers a cache, for [`WorldCx::cache`], and says which controllers it depends on.
    pub fn cache<C: Default + Send + Sync + 'static>(&mut self, watch: impl FnOnce(&mut CacheWatch)) -> &mut Self {
        let mut watched = CacheWatch::default();
        watch(&mut watched);
        match Limits::check(self.caches.len() + 1, 63, "caches") {
            Ok(()) => self.caches.push((TypeRef::of::<C>(), watched)),
            Err(limit) => self.mistakes.push(limit.into()),
        }
        self
    }
}
