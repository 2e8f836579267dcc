//! Checks what a builder has collected, and arranges it for running.

use super::builder::{AppBuilder, Detail, Registration};
use super::error::{BuildError, Built};
use super::state_check::check_state_type;
use super::{App, Parts};
use crate::base::{
    ContentError, Limits, NameKind, Refusal, Role, Time, TypeIndex, TypeInfo, Types, Watchers, short_name, unknown,
};
use crate::catalog::{Catalog, Requirement, Traits};
use crate::content::{Level, compile, read_prefabs};
use crate::controller::{Handler, TypeRef};
use crate::hook::Hook;
use crate::hook_table::{Audience, ControllerCode, HookTable, Turn};
use litemap::LiteMap;

use crate::machine::{Cause, Exit, StateTable};
use crate::services::Services;
use crate::spawn::Content;
use crate::store::column_of;
use crate::system::SystemState;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

/// The name of the event that delivers a command. Serde wants names to last, so each is leaked, but only once.
pub(super) fn command_event_name(command: &'static str) -> &'static str {
    static NAMES: Mutex<LiteMap<&str, &str>> = Mutex::new(LiteMap::new());
    let mut names = NAMES.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    names.entry(command).or_insert_with(|| format!("Command.{command}").leak())
}

pub(super) fn assemble(app: &AppBuilder) -> Built<App> {
    app.mistakes.first().cloned().map_or(Ok(()), Err)?;
    check_settings(app)?;
    check_names(app)?;
    let mut container = app.container()?;
    let types = number_types(app);
    types.scope(|| app.types.iter().try_for_each(|entry| check_state_type(&entry.info)))?;
    let mut assembly = Assembly {
        traits: (0..types.len()).map(|_| Traits::default()).collect(),
        hook_table: HookTable {
            audiences: (0..types.len()).map(|_| Audience::default()).collect(),
            ..HookTable::default()
        },
        states: LiteMap::new(),
        types: &types,
    };
    assembly.hook_table.controllers.resize_with(types.all(Role::Controller).count() + 1, || None);
    // The sort is stable, so equal orders stay in the order of registration.
    let mut by_order: Vec<_> = app.types.iter().map(|entry| (types.kind_of(entry.info.id), entry)).collect();
    by_order.sort_by_key(|(_, entry)| match &entry.detail {
        Detail::Controller { declared, .. } => declared.order,
        Detail::System { declared, .. } => declared.order,
        _ => 0,
    });
    by_order.iter().try_for_each(|&(kind, entry)| assembly.add(kind, entry))?;
    by_order.iter().try_for_each(|&(kind, entry)| assembly.add_transitions(kind, entry))?;
    for (cache, watch) in &app.caches {
        for &watched in &watch.controllers {
            assembly.need(cache.name, watched, Role::Controller)?;
        }
    }
    let caches = app.caches.iter().map(|(cache, watch)| (cache.id, watch.for_rendering)).collect();
    let (traits, mut hook_table) = assembly.finish();
    hook_table.before_detach.clone_from(&app.before_detach);

    let mut catalog = Catalog {
        learned: Default::default(),

        watched_labels: app.watched_labels(),
        types: types.clone(),
        traits,
        limits: app.limits,
        step: app.step,
        actions: app.actions.clone(),
        content: Content::default(),
        services: Services::default(),
        resources: LiteMap::new(),
        systems: LiteMap::new(),
        caches,
    };
    let mut blanks = vec![column_of::<()>()];
    for Registration { info, detail } in &app.types {
        let kind = types.kind_of(info.id);
        match detail {
            Detail::Controller { blank, .. } => blanks.push(blank()),
            Detail::Resource { first, .. } => _ = catalog.resources.insert(kind, first.clone()),
            Detail::System { first, declared } => {
                let first = container.system(info.name, &declared.needs, first)?;
                catalog.systems.insert(kind, SystemState::new(first, !declared.starts_off));
            }
            _ => {}
        }
    }
    catalog.services = container.finish()?;
    catalog.content = read_content(app, &catalog)?;
    app.save_changes.check(&types)?;
    let (recipe, fingerprint) = (app.clone(), Default::default());
    let levels = catalog.content.levels.keys().map(|name| (NameKind::Level, name.clone()));
    let prefabs = catalog.content.prefabs.keys().map(|name| (NameKind::Prefab, name.clone()));
    // Levels come before prefabs, and the names of each are sorted.
    let baselines = levels.chain(prefabs).map(|content| (content, Default::default())).collect();
    let baselines = LiteMap::from_sorted_store_unchecked(baselines);
    let built = App(Arc::new(Parts { catalog, hook_table, blanks: blanks.into(), recipe, fingerprint, baselines }));
    built.check_progress()?;
    app.plugins.iter().try_for_each(|(_, plugin)| plugin.check(&built))?;
    Ok(built)
}

fn check_names(app: &AppBuilder) -> Built {
    let (mut by_name, mut by_id) = (LiteMap::new_vec(), LiteMap::new_vec());
    for Registration { info, .. } in &app.types {
        let (name, rust_name) = (info.name, short_name(info.rust_name));
        let writable =
            name.chars().all(|c| c.is_alphanumeric() || "_.-+".contains(c) || !c.is_ascii() && !c.is_whitespace());
        if name.is_empty() || !writable {
            let advice = "use letters, digits and `_`, so that files can write it";
            return Err(BuildError::Invalid(format!("`{rust_name}` cannot be called {name:?}; {advice}")));
        }
        let duplicate = if let Some(first) = by_id.insert(info.id, info) {
            let (first, second) = (first.role.word(), info.role.word());
            format!("`{rust_name}` is registered twice, by `.{first}` and by `.{second}`; remove one")
        } else if let Some(first) = by_name.insert(name, info.rust_name) {
            format!("`{first}` and `{}` are both called `{name}`; rename one", info.rust_name)
        } else {
            continue;
        };
        return Err(BuildError::Duplicate(duplicate));
    }
    let mut seen = BTreeSet::new();
    match app.actions.buttons.iter().chain(&app.actions.axes).find(|action| !seen.insert(action.name)) {
        Some(action) => {
            Err(BuildError::Duplicate(format!("the button or axis `{}` is registered twice; remove one", action.name)))
        }
        None => Ok(()),
    }
}

fn check_settings(app: &AppBuilder) -> Built {
    let controllers = app.types.iter().filter(|entry| entry.info.role == Role::Controller).count();
    Limits::check(controllers, Limits::CONTROLLER_TYPES, "controller types")?;
    Limits::check(app.types.len(), Types::MOST, "registered types")?;
    app.actions.check()?;
    Limits::check(app.limits.actors, i32::MAX as usize, "actors that a limit may allow")?;
    if !(Time::from_millis(1)..=Time::from_millis(60_000)).contains(&app.step) {
        return Err(BuildError::Invalid(format!("a step is from a millisecond to a minute, not {:?}", app.step)));
    }
    if app.limits.settle_rounds == 0 {
        return Err(BuildError::Invalid("a settle point needs at least one round".into()));
    }
    Ok(())
}

fn number_types(app: &AppBuilder) -> Arc<Types> {
    let watchers = app.watchers();
    let info = |entry: &Registration| TypeInfo {
        watchers: Watchers {
            classes: matches!(entry.detail, Detail::Controller { machine: Some(_), .. }),
            ..watchers(entry.info.id)
        },
        machine: if let Detail::State { machine, .. } = &entry.detail { Some(machine.id) } else { None },
        ..entry.info.clone()
    };
    let (controllers, others): (Vec<_>, _) = app.types.iter().map(info).partition(|info| info.role == Role::Controller);
    Arc::new(Types::new([controllers, others].concat(), app.caches.len()))
}

fn read_content(app: &AppBuilder, catalog: &Catalog) -> Built<Content> {
    let (mut prefabs, mut levels) = (app.prefabs.clone(), app.levels.clone());
    for source in &app.prefab_files {
        for (name, prefab) in read_prefabs(source, &app.limits)? {
            if prefabs.insert(name.clone(), Arc::new(prefab)).is_some() {
                let error = ContentError::new(format!("there is another prefab called `{name}`"));
                return Err(error.in_file(source.path()).into());
            }
        }
    }
    for (name, source) in app.level_files.iter() {
        levels.insert(name.clone(), Arc::new(Level::read(source, &app.limits)?));
    }
    let mut content = compile(catalog, &prefabs, &levels)?;
    content.first_level = app.first_level.as_deref().map(Into::into);
    match app.first_level.as_ref().filter(|&first| !levels.contains_key(first)) {
        Some(first) => {
            let unknown = unknown("level", first, levels.keys().map(String::as_str));
            Err(BuildError::Missing(format!("the first level: {unknown}")))
        }
        None => Ok(content),
    }
}

pub(super) struct Assembly<'a> {
    pub types: &'a Types,
    pub traits: Vec<Traits>,
    pub hook_table: HookTable,
    states: LiteMap<TypeIndex, StateTable>,
}

impl Assembly<'_> {
    pub fn need(&self, user: &str, needed: TypeRef, role: Role) -> Built<TypeIndex> {
        let failed =
            |refusal| BuildError::Missing(format!("`{}` needs a type that is missing: {refusal}", short_name(user)));
        needed.resolve(self.types, role).map_err(failed)
    }

    /// Notes that `user`, or its machine, handles an event.
    pub fn hear(&mut self, user: TypeIndex, event: TypeRef) -> Built<TypeIndex> {
        let event = self.need(self.types[user].name, event, Role::Event)?;
        let listener = if self.types[user].role == Role::State { self.traits[user.index()].state_of } else { user };
        self.traits[listener.index()].hears.push(event);
        self.traits[event.index()].heard = true;
        Ok(event)
    }

    fn handlers(&mut self, user: TypeIndex, handlers: &[(TypeRef, Handler)]) -> Built<Vec<(TypeIndex, Handler)>> {
        handlers.iter().map(|(event, handler)| Ok((self.hear(user, *event)?, handler.clone()))).collect()
    }

    fn add(&mut self, kind: TypeIndex, Registration { info, detail }: &Registration) -> Built {
        match detail {
            Detail::Controller { hooks, declared, script, machine, .. } => {
                let requires = declared.requires.iter().map(|&(required, on_actor)| {
                    Ok(Requirement { kind: self.need(info.name, required, Role::Controller)?, on_actor })
                });
                let requires = requires.collect::<Built<_>>()?;
                for (path, _) in &declared.hints {
                    let wrong = |why| BuildError::Invalid(format!("`{}` has a hint for `{path}`: {why}", info.name));
                    crate::base::check_hint_path(info.prober, path).map_err(wrong)?;
                }
                let handlers = self.handlers(kind, &declared.handlers)?;
                let traits = &mut self.traits[kind.index()];
                (traits.script, traits.machine, traits.kept) = (*script, machine.is_some(), declared.kept);
                (traits.while_paused, traits.interval, traits.requires) =
                    (declared.while_paused, declared.interval, requires);
                traits.checks.clone_from(&declared.checks);

                traits.hears_any = declared.any_handler.is_some();
                *traits.unwritten.get_mut() = if *script { 0 } else { Hook::SCRIPT_ONLY };
                traits.has_use = declared.any_use.map(|has_use| Box::new(has_use) as _);
                let code = ControllerCode { hooks: *hooks, handlers, machine: *machine, declared: declared.clone() };
                self.hook_table.controllers[kind.index()] = Some(code);
                self.hook_table.phases.iter_mut().for_each(|turns| turns.push(Turn::Controller(kind)));
                self.hook_table.renders.iter_mut().for_each(|turns| turns.push(Turn::Controller(kind)));
            }
            Detail::State { table, declared, machine } => {
                let unregistered = Refusal::Unregistered { type_name: machine.name, role: "machine" };
                let missing =
                    |_| BuildError::Missing(format!("the state `{}` has no machine: {unregistered}", info.name));
                self.traits[kind.index()].state_of = machine.resolve(self.types, Role::Controller).map_err(missing)?;
                let mut table = table(kind);
                table.handlers = self.handlers(kind, &declared.handlers)?;
                self.states.insert(kind, table);
            }
            Detail::Event { optional } => self.traits[kind.index()].optional = *optional,
            Detail::Command(wrap) => _ = self.hook_table.commands.insert(kind, *wrap),
            Detail::Effect { confirmed_only } => self.traits[kind.index()].confirmed_only = *confirmed_only,
            Detail::Resource { per_level, .. } => self.traits[kind.index()].per_level = *per_level,
            Detail::System { declared, .. } => self.add_system(kind, declared)?,
        }
        Ok(())
    }

    /// Lists each transition that a state declares under the states that it leads out of.
    fn add_transitions(&mut self, into: TypeIndex, Registration { info, detail }: &Registration) -> Built {
        let Detail::State { declared, .. } = detail else { return Ok(()) };
        for (route, nth) in declared.routes.iter().zip(0..) {
            let cause = match route.cause {
                Cause::Event(event) => Cause::Event(self.hear(into, event)?),
                Cause::Condition => Cause::Condition,
                Cause::TimeOut(time) => Cause::TimeOut(time),
            };
            let named = route.from.iter().map(|&from| self.need(info.name, from, Role::State));
            let named = named.collect::<Built<Vec<_>>>()?;
            for (&from, table) in self.states.iter_mut() {
                let sibling = from != into && self.traits[from.index()].state_of == self.traits[into.index()].state_of;
                if named.contains(&from) || named.is_empty() && sibling {
                    table.exits.push(Exit { into, nth, cause, guard: route.guard.clone() });
                }
            }
        }
        Ok(())
    }

    fn finish(mut self) -> (Vec<Traits>, HookTable) {
        let mut machines: LiteMap<TypeIndex, Vec<StateTable>> = LiteMap::new();
        for (kind, table) in self.states {
            let tables = machines.entry(self.traits[kind.index()].state_of).or_default();
            self.traits[kind.index()].state_number = tables.len();
            tables.push(table);
        }
        for (machine, tables) in machines {
            self.traits[machine.index()].states = Some(Box::new(tables));
        }
        for controller in self.types.all(Role::Controller) {
            let traits = &self.traits[controller.index()];
            let hears = |event: &TypeIndex| {
                traits.hears.contains(event) || traits.hears_any && !self.traits[event.index()].optional
            };
            for event in self.types.all(Role::Event).filter(hears) {
                self.hook_table.audiences[event.index()].controllers.push(controller);
            }
        }
        (self.traits, self.hook_table)
    }
}
