//! From the schema to a store and its state. Nothing here trusts the save.

mod timers;

use super::capture::START_STEPS;
use super::document::Opened;
use super::names::NameCheck;
use super::schema::{self, Details};
use super::values::{Complete, Holder, Values};
use crate::actor::{ControllerFlags, Cull, Labels, Node, Nodes, Owner};
use crate::app::App;
use crate::base::wire::{Flaw, Position, tag};
use crate::base::{
    Actor, Added, Broken, Gather, NameKind, Role, SaveError, Scale, Stage, TypeIndex, Var, holds, printable,
};

use crate::event::{EventBody, QueuedEvent};
use crate::input::PlayerState;
use crate::level::Loaded;
use crate::lifecycle::{SpawnOrigin, Step};
use crate::spawn::{Kept, PoolMembership};
use crate::state::{EndedActor, Mode, State};
use crate::store::Store;
use crate::system::SystemState;
use crate::timer::{Clock, Interval, Slowdown, Timer};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

/// Why a save could not be rebuilt.
enum Failure {
    /// It contradicts itself.
    Broken(Broken),
    /// A value or a name does not fit this build's types.
    Unfit(Flaw),
}

impl From<Broken> for Failure {
    fn from(broken: Broken) -> Self {
        Self::Broken(broken)
    }
}

impl From<Flaw> for Failure {
    fn from(flaw: Flaw) -> Self {
        Self::Unfit(flaw)
    }
}

type Rebuilt<T = ()> = Result<T, Failure>;

/// The store and the state of a save, as this build's types and names have them. Gates are left to the caller.
pub(crate) fn rebuild(
    app: &App,
    save: &Opened,
    names: &Rc<NameCheck>,
    complete: Option<Complete>,
) -> Result<(Store, State), SaveError> {
    let (upgrade, catalog) = (app.0.recipe.save_changes.upgrade_from(save.header.version), &app.0.catalog);
    let rebuilt = Added::retrying(|added| {
        let values = Values { catalog, document: &save.document, upgrade, added, complete };
        let state = State::new(save.world.seed, Mode::Playing, catalog);
        let store = Store::new(catalog.types.clone(), app.0.blanks.clone());
        let mut rebuild = Rebuild { values, names, save, store, state, pools: BTreeMap::new() };
        names.scope(|| app.with_types(|| rebuild.world())).map(|()| (rebuild.store, rebuild.state))
    });
    rebuilt.map_err(|failure| match failure {
        Failure::Broken(broken) => SaveError::damaged(broken),
        Failure::Unfit(flaw) => SaveError::Changed(flaw.to_string()),
    })
}

struct Rebuild<'a> {
    values: Values<'a>,
    names: &'a NameCheck,
    save: &'a Opened<'a>,
    store: Store,
    state: State,
    /// The number of the pool of each saved prefab; `None` if the prefab was removed.
    pools: BTreeMap<&'a str, Option<u32>>,
}

impl<'a> Rebuild<'a> {
    /// Each part may lean on those before it.
    fn world(&mut self) -> Rebuilt {
        let saved = &self.save.world;
        self.state.mode = match saved.mode {
            schema::Mode::Edited => Mode::Edited,
            schema::Mode::Playing => Mode::Playing,
            schema::Mode::ShutDown => Mode::ShutDown,
        };
        self.state.rng = saved.random.clone();
        self.clock()?;
        self.resources_and_systems()?;
        self.levels()?;
        self.pools()?;
        self.handles()?;
        self.tables()?;
        self.origins()?;
        self.pending_kill()?;
        self.players()?;
        holds(saved.actors.is_sorted_by(|a, b| a.handle.slot < b.handle.slot), "actors are listed once", None)?;
        saved.actors.iter().try_for_each(|details| self.details(details))?;
        self.hierarchy()?;
        self.timers()?;
        saved.actors.iter().try_for_each(|details| self.subscribers(details))
    }

    fn is_alive(&self, node: Actor) -> bool {
        self.store.reader().has_data(node)
    }

    fn clock(&mut self) -> Rebuilt {
        let saved = &self.save.world.clock;
        let times = [saved.time, saved.unscaled_time, saved.time_with_pauses, saved.unscaled_time_with_pauses];
        let clock = &mut self.state.clock;
        *clock = Clock::at(clock.step, times);
        (clock.tick, clock.paused, clock.delta) = (saved.tick, saved.paused, saved.delta.into());
        clock.scale = scale(Some(saved.time_scale))?;
        for &schema::Slowdown { actor, factor, left } in &self.save.world.slowdowns {
            self.state.slowdowns.push(Slowdown { actor, scale: scale(Some(factor))?, left });
        }
        Ok(())
    }

    /// Those that the save lacks keep the first values that a new state has.
    fn resources_and_systems(&mut self) -> Rebuilt {
        let (saved, values) = (&self.save.world, self.values);
        for &resource in &saved.resources {
            if let Some(value) = self.values.completed(Holder::World, resource, Role::Resource)? {
                self.state.resources.insert(values.kind_of(&value), value.into());
            }
        }
        let slots = self.slot_count();
        for system in &saved.systems {
            let Some(value) = self.values.completed(Holder::World, system.value, Role::System)? else { continue };
            let kind = values.kind_of(&value);
            let mut state = SystemState::new(value, system.on);
            state.started = system.started;
            for &slot in &system.members {
                holds((slot as usize) < slots, "a group's members live", None)?;
                state.set_member(slot, true);
            }
            self.state.systems.insert(kind, state.into());
        }
        Ok(())
    }

    fn levels(&mut self) -> Rebuilt {
        let (saved, levels) = (&self.save.world, &mut self.state.levels);
        levels.last_id = saved.last_level_id;
        holds(saved.levels.len() <= u16::MAX.into(), "the levels are within their limit", None)?;
        for (level, number) in saved.levels.iter().zip(1..=u16::MAX) {
            holds((1..=levels.last_id).contains(&level.id.0), "a level was counted", None)?;
            let links = level.links.iter().map(|(name, &actor)| {
                (self.names.renamed(NameKind::Placement, level.name, name).unwrap_or(name).into(), actor)
            });
            levels.loaded.push(Loaded {
                id: level.id,
                // One that was removed stays until the loaded world can end its actors.
                name: self.names.checked(NameKind::Level, "", level.name).unwrap_or(level.name).into(),
                number,
                anchor: level.anchor,
                placed: Arc::new(links.gather()),
                nodes: level.placements[..].into(),
                names: Arc::default(),
            });
        }
        Ok(())
    }

    fn pools(&mut self) -> Rebuilt {
        for saved in &self.save.world.pools {
            let prefab = self.names.checked(NameKind::Prefab, "", saved.prefab);
            let catalog = self.values.catalog;
            let number = prefab.map(|prefab| self.state.pools.add(prefab.into(), catalog.content.pool_of(prefab)));
            holds(self.pools.insert(saved.prefab, number).is_none(), "a prefab has one pool", None)?;

            let Some(number) = number else { continue };
            for idle in &saved.idle {
                let mut all = Vec::new();
                for kept in idle {
                    let value =
                        self.values.completed(Holder::Idle(saved.prefab, kept.node), kept.value, Role::Controller)?;
                    all.extend(value.map(|value| Kept { nth: kept.node, value, awake: kept.awake }));
                }
                self.state.pools[number].idle.push(all);
            }
            self.state.pools[number].ages.extend(&saved.oldest_first);
        }
        Ok(())
    }

    fn slot_count(&self) -> usize {
        let saved = &self.save.world;
        let living: usize = saved.tables.iter().map(|table| table.rows.len()).sum();
        living + saved.pending_kill.len() + saved.free_handles.len() + saved.retired_handles.len()
    }

    /// Each slot is in exactly one of the four lists of handles.
    fn handles(&mut self) -> Rebuilt {
        let saved = &self.save.world;
        let living = saved.tables.iter().flat_map(|table| &table.rows).map(|row| row.0);
        let others = saved.pending_kill.iter().map(|it| it.handle).chain(saved.retired_handles.iter().copied());
        let mut generations = vec![None; self.slot_count()];
        for handle in living.chain(others).chain(saved.free_handles.iter().copied()) {
            let place = generations.get_mut(handle.slot as usize);
            holds(place.is_some_and(|it| it.replace(handle.generation).is_none()), "a slot is used once", handle)?;
        }
        self.state.nodes = Nodes::vacant(generations.len());
        self.store.load_slots(generations.into_iter().flatten(), saved.free_handles.iter().map(|handle| handle.slot));
        Ok(())
    }

    fn tables(&mut self) -> Rebuilt {
        let values = self.values;
        let numbers: BTreeMap<u64, u16> = self.state.levels.loaded.iter().map(|it| (it.id.0, it.number)).gather();
        holds(numbers.len() == self.state.levels.loaded.len(), "each level has an id of its own", None)?;
        for (table, positions) in self.save.world.tables.iter().zip(&self.save.columns) {
            let mut columns: Vec<(TypeIndex, &str, Position)> = Vec::new();
            for (&name, &position) in table.controllers.iter().zip(positions) {
                let Some(kind) = values.kind(name, Some(Role::Controller))? else { continue };
                if columns.iter().any(|&(other, ..)| other == kind) {
                    return Err(Flaw::new(format_args!("an actor would have `{}` twice", printable(name))).into());
                }
                columns.push((kind, name, position));
            }
            let kinds: Vec<TypeIndex> = columns.iter().map(|column| column.0).collect();
            self.store.load_rows(&kinds, table.rows.iter().map(|row| row.0.slot), |nth, column| {
                let (kind, name, position) = columns[nth];
                let mut reader = values.reader(position);
                reader.cursor.expect(tag::LIST)?;
                for schema::Row(actor, ..) in &table.rows {
                    let in_actor = |flaw| Flaw::new(format_args!("actor {actor}: {flaw}"));
                    if let Some(complete) = values.complete
                        && let Some(tree) = complete(Holder::Node(*actor), kind, &|| reader.ahead().tree(name).ok())
                    {
                        reader.substitute(tree);
                    }
                    // Trees go through the type's one erased reader, so that no second one is compiled for them.
                    if reader.needs_tree(name) {
                        column
                            .push_boxed(reader.typed(name, self.values.catalog.types[kind].decoder).map_err(in_actor)?);
                    } else {
                        column.push_read(&mut reader, name).map_err(in_actor)?;
                    }
                }
                reader.cursor.expect(tag::END)
            })?;
            for &schema::Row(node, level, spawn) in &table.rows {
                let level = if level == 0 { Some(0) } else { numbers.get(&level).copied() };
                holds(level.is_some(), "a node's level is loaded", node)?;
                let [a, b, c, _] = spawn.to_le_bytes();
                let nodes = &mut self.state.nodes;
                nodes.insert(node, [a, b, c], level.unwrap_or(0));
                (nodes[node].stage, nodes[node].step) = (Stage::Playing, Step::Begun);
                nodes.living_actors += 1;
            }
        }
        for traveller in &self.save.world.travellers {
            let level = match self.is_alive(traveller.actor) {
                true => self.names.checked(NameKind::Level, "", traveller.level),
                false => self.names.renamed(NameKind::Level, "", traveller.level),
            };
            let travellers = &mut self.state.levels.travellers;
            travellers.extend(level.map(|level| ((level.into(), traveller.placement), traveller.actor)));
        }
        Ok(())
    }

    /// A spawn of what this build lacks has no origin. If a prefab has changed, the merge sets those of its spawns.
    fn origins(&mut self) -> Rebuilt {
        for spawns in self.save.world.made_from.iter().flat_map(|made_from| &made_from.spawns) {
            let prefabs = &self.values.catalog.content.prefabs;
            let recipe = self.names.renamed(NameKind::Prefab, "", spawns.prefab).and_then(|name| prefabs.get(name));
            let origin = recipe.and_then(|recipe| recipe.nodes.get(spawns.node as usize)).map_or(0, |node| node.origin);
            for &slot in &spawns.slots {
                let record = self.state.nodes.all().get(slot as usize);
                holds(record.is_some_and(|record| record.stage.is_alive()), "only the living have an origin", None)?;
                self.state.nodes.set_origin(self.store.reader().handle(slot), origin);
            }
        }
        Ok(())
    }

    fn pending_kill(&mut self) -> Rebuilt {
        for saved in &self.save.world.pending_kill {
            let script = saved.script.map(|script| self.values.get(script, Some(Role::Controller))).transpose()?;
            let (actor, script) = (saved.handle, script.flatten().map(Box::new));
            self.state.nodes[actor] = Node { stage: Stage::PendingKill, reason: saved.reason, ..Node::default() };
            self.state.pending_kill.push_back(EndedActor {
                actor,
                tick: saved.ended_in_tick,
                script,
                begun: saved.had_begin_destroy,
            });
        }
        Ok(())
    }

    fn players(&mut self) -> Rebuilt {
        let inputs = self.names.inputs();
        for saved in &self.save.world.players {
            for &actor in &saved.possesses {
                holds(self.is_alive(actor), "what a player possesses lives", actor)?;
                let possessor = self.state.nodes.details_mut(actor).own.authority.replace(saved.player);
                holds(possessor.is_none(), "an actor is possessed once", actor)?;
            }
            let player_state = PlayerState {
                now: inputs.controls(saved.held),
                before: inputs.controls(saved.held_before),
                possessed: saved.possesses.clone(),
                held_when_run: saved.held_when_run.map(|held| inputs.buttons(held)),
                released_since: 0,
            };
            holds(self.state.players.insert(saved.player, player_state).is_none(), "a player is listed once", None)?;
        }
        Ok(())
    }

    /// All of one node that depends on no other.
    fn details(&mut self, saved: &Details) -> Rebuilt {
        let node = saved.handle;
        holds(self.is_alive(node), "only the living have details", node)?;
        if saved.name.is_some() || !saved.tags.is_empty() || !saved.vars.is_empty() {
            let labels = Labels {
                name: saved.name.map(Into::into),
                tags: saved.tags.iter().map(|&tag| tag.into()).collect(),
                vars: saved.vars.iter().map(|(&name, var)| (name.into(), renamed_var(var))).gather(),
            };
            self.state.nodes.set_labels(node, Some(Arc::new(labels)));
        }
        if let Some(pooled) = &saved.pooled {
            let pool = self.pools.get(pooled.prefab);
            holds(pool.is_some(), "a pooled node has a pool", node)?;
            if let Some(&Some(pool)) = pool {
                let root = (pooled.node != 0).then_some(pooled.root);
                self.state.nodes.set_pooled(node, PoolMembership { pool, root, nth: pooled.node });
                self.state.pools[pool].alive += u32::from(pooled.node == 0);
            }
        }
        if saved.part || saved.persistent || saved.random.is_some() {
            let node_details = self.state.nodes.details_mut(node);
            (node_details.part, node_details.persistent, node_details.rng) =
                (saved.part, saved.persistent, saved.random.clone());
            self.state.nodes.living_actors -= usize::from(saved.part);
        }
        if let Some(switches) = &saved.switches {
            let bits = |culling: schema::Culling| {
                let schema::Culling { everything, simulation, rendering } = culling;
                let all =
                    [(everything, Cull::Everything), (simulation, Cull::Simulation), (rendering, Cull::Rendering)];
                all.into_iter().filter(|&(on, _)| on).map(|(_, cull)| cull.bit()).sum()
            };
            let node_details = self.state.nodes.details_mut(node);
            (node_details.own.culled, node_details.opted_out) = (bits(switches.culled), bits(switches.ignores_culling));
            (node_details.own.scale, node_details.slowed) = (scale(switches.time_scale)?, scale(switches.slowed)?);
            (node_details.own.while_paused, node_details.spawner_authority) =
                (switches.runs_while_paused, switches.spawner_authority);
        }
        if let Some(starting) = &saved.starting {
            self.starting(node, starting)?;
        }
        saved.controllers.iter().try_for_each(|controller| self.controller(node, controller))
    }

    fn starting(&mut self, node: Actor, saved: &schema::Starting) -> Rebuilt {
        let record = &mut self.state.nodes[node];
        (record.stage, record.step) = (Stage::Starting, step(saved.reached));
        let node_details = self.state.nodes.details_mut(node);
        (node_details.deferred, node_details.caller) = (saved.deferred, saved.deferred_by);
        node_details.origin = match saved.origin {
            schema::Origin::Spawned => SpawnOrigin::Spawned,
            schema::Origin::Loaded(version) => SpawnOrigin::Loaded(version),
            schema::Origin::Copied => SpawnOrigin::Duplicated,
        };
        if let Some(caller) = saved.deferred_by {
            holds(saved.deferred, "only a deferred spawn waits for a caller", node)?;
            self.state.deferred.entry(caller).or_default().insert(node);
        }
        for waiting in &saved.waiting {
            if let Some(body) = self.waiting(waiting)? {
                self.state.waiting.entry(node).or_default().push(QueuedEvent { to: Some(node), body });
            }
        }
        Ok(())
    }

    /// `None` if a type that it needs was removed.
    fn waiting(&self, saved: &schema::Waiting) -> Result<Option<EventBody>, Flaw> {
        let (values, event) = (self.values, |payload| self.values.get(payload, Some(Role::Event)));
        Ok(match *saved {
            schema::Waiting::Event(payload) => event(payload)?.map(EventBody::Event),
            schema::Waiting::Paired(payload) => event(payload)?.map(EventBody::Paired),
            schema::Waiting::Heard { listener, from, event: payload } => {
                values.owner(listener)?.zip(event(payload)?).map(|(by, event)| EventBody::Heard { by, from, event })
            }
            schema::Waiting::Timer { index, order } => Some(EventBody::Timer(Timer { serial: order, index })),
            schema::Waiting::Change { state, reenter } => (values.get(state, Some(Role::State))?)
                .map(|state| EventBody::Change { into: values.kind_of(&state), state, slot: 0, again: reenter }),
            schema::Waiting::Conditions { machine } => {
                values.kind(machine, Some(Role::Controller))?.map(EventBody::Check)
            }
        })
    }

    fn controller(&mut self, node: Actor, saved: &schema::Controller) -> Rebuilt {
        let Some(kind) = self.values.kind(saved.name, Some(Role::Controller))? else { return Ok(()) };
        self.state.nodes.change_flags(node, kind, |flags| {
            let (disabled, not_ticking, skips_awake) = (saved.disabled, saved.not_ticking, saved.kept);
            *flags = ControllerFlags {
                kind,
                step: saved.reached.map(step),
                disabled,
                not_ticking,
                removed: false,
                skips_awake,
            };
        });
        if let Some(schema::Interval { every, steps, elapsed, turn }) = saved.interval {
            self.state.intervals.insert((kind, node), Interval { interval: every, steps, elapsed, turn });
            self.state.nodes.details_mut(node).has_intervals = true;
        }
        Ok(())
    }

    /// Links children to parents, and then works out from the roots down what each inherits.
    fn hierarchy(&mut self) -> Rebuilt {
        let saved = &self.save.world;
        for details in &saved.actors {
            for &child in &details.children {
                let free = self.is_alive(child) && self.state.nodes.parent(child).is_none();
                holds(free && child != details.handle, "a child lives, and has one parent", child)?;
                self.state.nodes.link(child, details.handle);
            }
        }
        let (nodes, possessed) = (&mut self.state.nodes, saved.players.iter().flat_map(|player| &player.possesses));
        let listed = saved.actors.iter().map(|details| details.handle).chain(possessed.copied());
        let mut stack: Vec<Actor> = listed.filter(|&node| nodes.parent(node).is_none()).collect();
        stack.sort_unstable();
        stack.dedup();
        // Nodes in a cycle are below no root, so they are never reached.
        let mut unreached: usize = saved.actors.iter().map(|details| details.children.len()).sum();
        while let Some(node) = stack.pop() {
            holds(nodes.parent(node).is_some() || !nodes.details(node).part, "a part has a parent", node)?;
            if nodes[node].details != 0 {
                nodes.inherit(node);
            }
            let before = stack.len();
            stack.extend(nodes.children(node));
            unreached -= stack.len() - before;
        }
        Ok(holds(unreached == 0, "no node is its own ancestor", None)?)
    }

    fn subscribers(&mut self, details: &Details) -> Rebuilt {
        for saved in &details.subscribers {
            let event = self.values.kind(saved.event, Some(Role::Event))?;
            let Some((event, kind)) = event.zip(self.values.owner(saved.listener)?) else { continue };
            for node in saved.actor.into_iter().chain([details.handle]) {
                holds(self.is_alive(node), "no subscription outlives either side", node)?;
                self.state.nodes.details_mut(node).subscribed = true;
            }
            self.state.subscriptions.add(Owner { node: saved.actor, kind }, details.handle, event);
        }
        Ok(())
    }
}

/// `None` is the normal speed.
fn scale(factor: Option<f64>) -> Result<Scale, Broken> {
    let scale = factor.map_or(Some(Scale::ONE), Scale::from_exact);
    holds(scale.is_some(), "a time scale is from 0 to 1000", None).map(|()| scale.unwrap_or_default())
}

fn step(saved: schema::StartStep) -> Step {
    START_STEPS.into_iter().find(|&(_, name)| name == saved).map_or(Step::NotStarted, |(step, _)| step)
}

/// The schema was read before the names were known, so the links in its variables follow renames here.
fn renamed_var(var: &Var) -> Var {
    match var {
        Var::Link(link) => Var::Link(link.clone().renamed()),
        other => other.clone(),
    }
}
