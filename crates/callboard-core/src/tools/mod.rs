//! What an editor or a debugger needs to show and change a world whose types it does not know.

mod copies;
mod schema;

pub use crate::base::{Field, Schema, Spans, nearest, printable};
#[doc(hidden)]
pub use crate::base::{NameKind, saved_name, saved_name_if_any, saved_type_path, unknown};
#[doc(hidden)]
pub use crate::patch::Merge;
#[doc(hidden)]
pub use crate::replay::{Retention, Timeline};
pub use crate::report::Timing;

use crate::app::App;
use crate::base::{Actor, LevelId, Refusal, Role, Time, Value};
use crate::content::Level;
use crate::cx::WorldCx;
use crate::inspect::{Inspect, ReadsWorld};
use crate::machine::{Cause, StateTable};
use crate::report::Stopwatch;
use crate::timer::TimerAction;
use crate::world::World;
use crate::world_ref::WorldRef;
use std::time::Duration;

/// An actor or part of a prefab, with all that the prefab inherits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PrefabNode<'a> {
    /// Its name.
    pub name: Option<&'a str>,
    /// The number of the node above it; `None` for the root.
    pub parent: Option<usize>,
    /// The prefab that it is the root of, or that it places.
    pub prefab: Option<&'a str>,
}

/// A transition that a state declares.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeclaredTransition {
    /// The registered name of the state that it leaves.
    pub from: &'static str,
    /// The registered name of the state that it enters.
    pub to: &'static str,
    /// What offers it, in words: an event's name, `when`, or `after 0.5 s`.
    pub cause: String,
}

/// A timer that has not ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunningTimer {
    /// The registered name of the controller that it ends with; empty if it ends with its node.
    pub owner: &'static str,
    /// What it does, in words: an event's name, `life span`, or `time-out to` a state.
    pub purpose: String,
    /// What it has left, in its owner's time.
    pub left: Time,
    /// Its period, if it repeats.
    pub period: Option<Time>,
}

impl App {
    /// The registered names of its resources, in the order of registration.
    pub fn resources(&self) -> impl Iterator<Item = &'static str> {
        let catalog = &self.0.catalog;
        catalog.types.all(Role::Resource).map(|kind| catalog.name(kind))
    }

    /// The registered names of a machine's states, in the order of registration. Any other name has none.
    pub fn states(&self, machine: &str) -> impl Iterator<Item = &'static str> {
        let catalog = &self.0.catalog;
        let states = catalog.types.all(Role::State);
        states.filter(move |&state| catalog.name(catalog[state].state_of) == machine).map(|state| catalog.name(state))
    }

    /// The transitions that a machine's states declare. Changes that hooks ask for cannot be known ahead.
    pub fn transitions(&self, machine: &str) -> Vec<DeclaredTransition> {
        let (catalog, mut all) = (&self.0.catalog, Vec::new());
        for from in self.states(machine) {
            let table = catalog.types.named(from, None).ok().and_then(|state| StateTable::of(catalog, state));
            for exit in table.into_iter().flat_map(|table| &table.exits) {
                let cause = match exit.cause {
                    Cause::Event(event) => catalog.name(event).into(),
                    Cause::Condition => "when".into(),
                    Cause::TimeOut(time) => format!("after {} s", time.as_secs_f32()),
                };
                all.push(DeclaredTransition { from, to: catalog.name(exit.into), cause });
            }
        }
        all
    }

    /// A level that was made in code or imported. One from a RON file is among the [`files`](Self::files) instead.
    pub fn level(&self, name: &str) -> Option<&Level> {
        self.0.recipe.levels.get(name).map(|level| &**level)
    }

    /// A prefab's nodes, each followed by all that is below it. An unknown prefab has none.
    pub fn prefab_nodes(&self, prefab: &str) -> impl Iterator<Item = PrefabNode<'_>> {
        let nodes = self.0.catalog.content.prefabs.get(prefab).into_iter().flat_map(|recipe| &*recipe.nodes);
        nodes.map(|node| PrefabNode {
            name: node.labels.as_ref().and_then(|labels| labels.name.as_deref()),
            parent: node.parent.map(|parent| parent as usize),
            prefab: node.prefab.as_deref(),
        })
    }

    /// Whether a prefab gives its root a variable of this name.
    #[doc(hidden)]
    pub fn prefab_has_var(&self, prefab: &str, name: &str) -> bool {
        let root = self.0.catalog.content.prefabs.get(prefab).and_then(|recipe| recipe.nodes.first());
        root.and_then(|root| root.labels.as_ref()).is_some_and(|labels| labels.vars.get(name).is_some())
    }
}

impl World {
    /// The handles that a loaded level's nodes were given, alive or not.
    ///
    /// Placements are in order, each followed by what it inherits, then by its own parts, then by its own children.
    pub fn placed(&self, level: LevelId) -> &[Option<Actor>] {
        self.world_ref().records.state.levels.get(level).map_or(&[], |level| &level.nodes)
    }

    /// The prefab that a living actor was spawned as the root of.
    pub fn spawned_from(&self, actor: Actor) -> Option<&str> {
        let world_ref = self.world_ref();
        let (prefab, at) = world_ref.catalog.content.origins.get(&world_ref.nodes().origin(actor))?;
        (*at == 0 && self.is_alive(actor)).then_some(prefab)
    }

    /// A resource's value, by its registered name.
    pub fn resource_value(&self, resource: &str) -> Result<Value, Refusal> {
        self.world_ref().resource_value(resource)
    }

    /// The timers of a node, and its life span.
    pub fn timers(&self, node: Actor) -> Vec<RunningTimer> {
        let world_ref = self.world_ref();
        let (catalog, state) = (world_ref.catalog, &world_ref.records.state);
        let entries = world_ref.details(node).into_iter().flat_map(|_| state.timers.of(Some(node), &state.nodes));
        let timers = entries.map(|(_, entry)| {
            let purpose = match &entry.action {
                TimerAction::Send(event) => {
                    catalog.types.of_value(&**event).map_or("", |kind| catalog.name(kind)).into()
                }

                TimerAction::TimeOut { into, .. } => format!("time-out to {}", catalog.name(*into)),
                TimerAction::Delay(..) => "throttle or debounce".into(),
            };
            let owner = catalog.name(entry.owner.kind);
            RunningTimer { owner, purpose, left: entry.left(&state.clock), period: entry.period }
        });
        let span = world_ref.life_span(node);
        let span = span.map(|left| RunningTimer { owner: "", purpose: "life span".into(), left, period: None });
        timers.chain(span).collect()
    }

    /// Whether a node has the controller of this registered name, and it is disabled, as it is after a panic.
    pub fn is_controller_disabled(&self, node: Actor, controller: &str) -> bool {
        let world_ref = self.world_ref();
        let kind = world_ref.catalog.types.named(controller, Some(Role::Controller));
        kind.is_ok_and(|kind| world_ref.has(node, kind) && world_ref.nodes().flags(node, kind).disabled)
    }

    /// Starts timing steps and frames by this clock, or with `None` stops. The clock must never go back.
    pub fn set_stopwatch(&mut self, clock: Option<fn() -> Duration>) {
        self.reports().stopwatch = clock.map(|clock| Box::new(Stopwatch::new(clock)));
    }

    /// Takes the times that have been measured since the last call, in the order in which they first ran.
    pub fn take_timings(&mut self) -> Vec<Timing> {
        let app = self.app().clone();
        self.reports().stopwatch.as_mut().map(|watch| watch.take(&app.0.catalog)).unwrap_or_default()
    }

    /// Forgets which faults were reported, so that ticks which run again after a restore report theirs again.
    #[doc(hidden)]
    pub fn forget_faults(&mut self) {
        self.reports().repeats = Default::default();
    }
}

impl WorldRef<'_> {
    fn resource_value(self, resource: &str) -> Result<Value, Refusal> {
        let types = &self.catalog.types;
        let kind = types.named(resource, Some(Role::Resource))?;
        let missing = Refusal::Unregistered { type_name: types[kind].rust_name, role: "resource" };
        let held = self.records.state.resources.get(&kind).ok_or(missing)?;
        types.scope(|| Value::of(&***held)).map_err(|error| Refusal::Invalid(error.to_string()))
    }
}

impl WorldCx<'_> {
    /// Overrides fields of a resource that is named by its registered name, as [`patch`](Self::patch) does.
    pub fn patch_resource(&mut self, resource: &str, patch: &Value) -> Result<(), Refusal> {
        let (mut value, types) = (self.read().resource_value(resource)?, &self.catalog.types);
        let kind = types.named(resource, Some(Role::Resource))?;
        value.merge(patch);
        self.records.state.resources.insert(kind, types.decode_named(kind, &value)?.into());
        Ok(())
    }
}
