//! From a world at rest to the schema.

use super::schema::{self, Details, Payload};
use super::waits::Waits;
use crate::actor::{Cull, NodeDetails};
use crate::app::App;
use crate::base::{Actor, Checksum, Gather, NameKind, Scale, Stage, Time};
use crate::catalog::Catalog;
use crate::event::EventBody;
use crate::input::Controls;
use crate::lifecycle::{SpawnOrigin, Step};
use crate::spawn::Kept;
use crate::state::{Mode, State};
use crate::store::{Reader, Store};
use crate::system::HeldValue;
use crate::timer::{ClockKind, Countdown, Timer, TimerAction, TimerEntry};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) fn header(app: &App, checksum: Checksum) -> schema::Header {
    schema::Header {
        game: app.name().into(),
        version: app.0.recipe.save_changes.version(),
        callboard: super::document::CALLBOARD.into(),
        checksum,
        buttons: app.buttons().iter().map(|button| button.name().into()).collect(),
        axes: app.axes().iter().map(|axis| axis.name().into()).collect(),
        content: app.fingerprint().clone(),
        ids: app.0.recipe.lasting_ids.clone(),
    }
}

/// `baseline` gives the encoded baseline of one of the app's levels or prefabs.
pub(crate) fn capture<'a>(
    app: &'a App,
    (store, state): (&'a Store, &'a State),
    baseline: impl Fn(NameKind, &str) -> Option<&'a [u8]>,
) -> schema::World<'a> {
    let capture = Capture { catalog: &app.0.catalog, store: store.reader(), state };
    let mut world = capture.world(store);
    let spawns = capture.spawns();
    let travelling = world.travellers.iter().filter(|it| capture.store.has_data(it.actor)).map(|it| it.level);
    let levels = world.levels.iter().map(|level| level.name).chain(travelling).gather();
    let prefabs = spawns.iter().map(|it| it.prefab).chain(world.pools.iter().map(|pool| pool.prefab)).gather();
    let baselines = |kind, names: BTreeSet<&'a str>| {
        names.into_iter().filter_map(|name| Some((name, schema::Bytes(baseline(kind, name)?)))).gather()
    };
    let (levels, prefabs) = (baselines(NameKind::Level, levels), baselines(NameKind::Prefab, prefabs));
    world.made_from =
        Some(schema::MadeFrom { levels, prefabs, spawns, waits: Waits::of(capture.catalog, &app.0.hook_table) });
    world
}

impl From<Countdown> for schema::Due {
    fn from(countdown: Countdown) -> Self {
        match countdown {
            Countdown::Running(on, due) => Self::at(Time(due), on.unscaled, on.while_paused),
            Countdown::Held(left) => Self::Held(left),
        }
    }
}

impl From<Controls> for schema::Held {
    fn from(controls: Controls) -> Self {
        Self { buttons: controls.buttons(), axes: controls.axes(), pointer: controls.pointer() }
    }
}

#[derive(Clone, Copy)]
struct Capture<'a> {
    catalog: &'a Catalog,
    store: Reader<'a>,
    state: &'a State,
}

impl<'a> Capture<'a> {
    fn world(self, store: &Store) -> schema::World<'a> {
        let Self { state, .. } = self;
        let handles = || state.nodes.all().iter().zip(0..).map(|(node, slot)| (node.stage, self.store.handle(slot)));
        let retired = handles().filter(|&(stage, handle)| stage == Stage::Gone && !store.is_free(handle.slot));
        let [time, unscaled_time, time_with_pauses, unscaled_time_with_pauses] =
            ClockKind::ALL.map(|clock_kind| Time(state.clock.now(clock_kind)));
        let (tick, paused, delta) = (state.clock.tick, state.clock.paused, state.clock.delta.time);
        schema::World {
            resources: state.resources.values().map(|value| Payload::Live(&***value)).collect(),
            systems: self.systems(),
            mode: match state.mode {
                Mode::Edited => schema::Mode::Edited,
                Mode::Playing => schema::Mode::Playing,
                Mode::ShutDown => schema::Mode::ShutDown,
            },
            seed: state.seed,
            random: state.rng.clone(),
            clock: schema::Clock {
                tick,
                paused,
                time_scale: state.clock.scale.exact(),
                delta,
                time,
                unscaled_time,
                time_with_pauses,
                unscaled_time_with_pauses,
            },
            slowdowns: (state.slowdowns.iter())
                .map(|it| schema::Slowdown { actor: it.actor, factor: it.scale.exact(), left: it.left })
                .collect(),
            players: self.players(),
            levels: self.levels(),
            last_level_id: state.levels.last_id,
            travellers: (state.levels.travellers.iter())
                .map(|((level, placement), &actor)| schema::Traveller { level, placement: *placement, actor })
                .collect(),
            pools: self.pools(),
            timers: self.timers(None),
            timers_set: state.timers.last_serial(),
            free_timers: state.timers.free_indices().to_vec(),
            pending_kill: self.pending_kill(),
            free_handles: store.free_slots().iter().map(|&slot| self.store.handle(slot)).collect(),
            retired_handles: retired.map(|(_, handle)| handle).collect(),
            tables: self.tables(),
            actors: handles()
                .filter(|(stage, _)| stage.is_alive())
                .filter_map(|(_, node)| self.details(node))
                .collect(),
            made_from: None,
        }
    }

    fn spawns(self) -> Vec<schema::Spawns<'a>> {
        let (nodes, mut slots) = (&self.state.nodes, BTreeMap::<u32, Vec<u32>>::new());
        for (_, slot) in nodes.all().iter().zip(0..).filter(|(node, _)| node.stage.is_alive()) {
            match nodes.origin(self.store.handle(slot)) {
                0 => {}
                origin => slots.entry(origin).or_default().push(slot),
            }
        }
        let spawns = slots.into_iter().filter_map(|(origin, slots)| {
            let (prefab, node) = self.catalog.content.origins.get(&origin)?;
            Some(schema::Spawns { prefab, node: *node, slots })
        });
        spawns.collect()
    }

    fn systems(self) -> Vec<schema::System<'a>> {
        let systems = self.state.systems.values().filter_map(|system| {
            let (value, members) = (Payload::Live(&**system.value.as_ref()?), system.member_slots().collect());
            Some(schema::System { value, on: system.on, started: system.started, members })
        });
        systems.collect()
    }

    fn players(self) -> Vec<schema::PlayerInput> {
        let players = self.state.players.iter().map(|(&player, player_state)| schema::PlayerInput {
            player,
            possesses: player_state.possessed.clone(),
            held: player_state.now.into(),
            held_before: player_state.before.into(),
            held_when_run: player_state.held_when_run,
        });
        players.collect()
    }

    fn levels(self) -> Vec<schema::Level<'a>> {
        let levels = self.state.levels.loaded.iter().map(|level| schema::Level {
            id: level.id,
            name: &level.name,
            anchor: level.anchor,
            links: level.placed.iter().map(|(name, &actor)| (&**name, actor)).gather(),
            placements: Cow::Borrowed(&level.nodes),
        });
        levels.collect()
    }

    fn pools(self) -> Vec<schema::Pool<'a>> {
        let kept =
            |kept: &'a Kept| schema::Kept { node: kept.nth, value: Payload::Live(&*kept.value), awake: kept.awake };
        let pools = self.state.pools.all().iter().map(|pool| schema::Pool {
            prefab: &pool.prefab,
            idle: pool.idle.iter().map(|idle| idle.iter().map(kept).collect()).collect(),
            oldest_first: pool.ages.iter().copied().collect(),
        });
        pools.collect()
    }

    fn pending_kill(self) -> Vec<schema::PendingKill<'a>> {
        let pending_kill = self.state.pending_kill.iter().map(|ended| schema::PendingKill {
            handle: ended.actor,
            reason: self.state.nodes[ended.actor].reason,
            ended_in_tick: ended.tick,
            script: ended.script.as_ref().map(|script| Payload::Live(&***script)),
            had_begin_destroy: ended.begun,
        });
        pending_kill.collect()
    }

    fn tables(self) -> Vec<schema::Table<'a>> {
        let level_ids = self.state.levels.ids_by_number();
        let row = |node: Actor| {
            let record = self.state.nodes[node];
            let [a, b, c] = record.spawn_digest;
            schema::Row(node, level_ids[usize::from(record.level)], u32::from_le_bytes([a, b, c, 0]))
        };
        let tables = (1..self.store.layout_count() as u32).map(|table| schema::Table {
            controllers: self.store.layout(table).iter().map(|&kind| self.catalog.name(kind)).collect(),
            rows: self.store.nodes_in(table).map(row).collect(),
        });
        tables.collect()
    }

    fn details(self, node: Actor) -> Option<Details<'a>> {
        let Self { catalog, state, .. } = self;
        let (record, node_details) = (state.nodes[node], state.nodes.details(node));
        let life_span =
            state.timers.span(node).map(|span| schema::LifeSpan { order: span.serial, due: span.countdown.into() });
        if record.details == 0 && record.stage == Stage::Playing && life_span.is_none() {
            return None;
        }
        let labels = node_details.labels.as_deref();
        let subscribers = state.subscriptions.to(node).map(|(event, listener)| schema::Subscriber {
            event: catalog.name(event),
            actor: listener.node,
            listener: catalog.name(listener.kind),
        });
        let details = Details {
            handle: node,
            name: labels.and_then(|labels| labels.name.as_deref()),
            tags: labels.into_iter().flat_map(|labels| &labels.tags).map(|tag| &**tag).collect(),
            vars: labels.map_or_else(Default::default, |labels| {
                labels.vars.iter().map(|(name, var)| (&**name, Cow::Borrowed(var))).gather()
            }),
            part: node_details.part,
            children: state.nodes.children(node).collect(),
            persistent: node_details.persistent,
            pooled: node_details.pooled.map(|pooled| schema::Pooled {
                prefab: &state.pools[pooled.pool].prefab,
                root: pooled.root.unwrap_or(node),
                node: pooled.nth,
            }),
            life_span,
            starting: (record.stage == Stage::Starting).then(|| Box::new(self.starting(node))),
            switches: Some(switches(node_details)).filter(|it| *it != schema::Switches::default()).map(Box::new),
            controllers: self.controllers(node),
            random: node_details.rng.clone(),
            timers: self.timers(Some(node)),
            subscribers: subscribers.collect(),
        };
        Some(details).filter(|details| !details.is_empty())
    }

    fn starting(self, node: Actor) -> schema::Starting<'a> {
        let (node_details, name) = (self.state.nodes.details(node), |kind| self.catalog.name(kind));
        let waiting = self.state.waiting.get(&node).into_iter().flatten().map(|queued| match &queued.body {
            EventBody::Event(event) => schema::Waiting::Event(Payload::Live(&**event)),
            EventBody::Paired(event) => schema::Waiting::Paired(Payload::Live(&**event)),
            EventBody::Heard { by, from, event } => {
                schema::Waiting::Heard { listener: name(*by), from: *from, event: Payload::Live(&**event) }
            }
            EventBody::Timer(timer) => schema::Waiting::Timer { index: timer.index, order: timer.serial },
            EventBody::Change { state, again, .. } => {
                schema::Waiting::Change { state: Payload::Live(&**state), reenter: *again }
            }
            EventBody::Check(machine) => schema::Waiting::Conditions { machine: name(*machine) },
        });
        schema::Starting {
            reached: start_step(self.state.nodes[node].step),
            origin: match node_details.origin {
                SpawnOrigin::Spawned => schema::Origin::Spawned,
                SpawnOrigin::Loaded(version) => schema::Origin::Loaded(version),
                SpawnOrigin::Duplicated => schema::Origin::Copied,
            },
            deferred: node_details.deferred,
            deferred_by: node_details.caller,
            waiting: waiting.collect(),
        }
    }

    fn controllers(self, node: Actor) -> Vec<schema::Controller<'a>> {
        let node_details = self.state.nodes.details(node);
        if node_details.flags.is_empty() && !node_details.has_intervals {
            return Vec::new();
        }
        let controllers = self.store.kinds(node).filter_map(|kind| {
            let (flags, pace) = (self.state.nodes.flags(node, kind), self.state.intervals.get(&(kind, node)));
            (pace.is_some() || node_details.flags.contains(&flags)).then(|| schema::Controller {
                name: self.catalog.name(kind),
                disabled: flags.disabled,
                not_ticking: flags.not_ticking,
                kept: flags.skips_awake,
                reached: flags.step.map(start_step),
                interval: pace.map(|pace| schema::Interval {
                    every: pace.interval,
                    steps: pace.steps,
                    elapsed: pace.elapsed,
                    turn: pace.turn,
                }),
            })
        });
        controllers.collect()
    }

    fn timers(self, node: Option<Actor>) -> Vec<schema::Timer<'a>> {
        self.state.timers.of(node, &self.state.nodes).map(|(handle, entry)| self.timer(handle, entry)).collect()
    }

    fn timer(self, handle: Timer, entry: &'a TimerEntry) -> schema::Timer<'a> {
        let does = match &entry.action {
            TimerAction::Send(event) => schema::Alarm::Send(Payload::Live(&**event)),
            &TimerAction::TimeOut { into, nth } => {
                schema::Alarm::TimeOut { to: self.catalog.name(into), transition: nth }
            }
            TimerAction::Delay(delay, held) => schema::Alarm::Delay {
                reaction: delay.reaction,
                operator: delay.stage,
                debounced: held.as_ref().map(|held| {
                    let value = match &held.value {
                        HeldValue::Nothing => schema::Debounced::Nothing,
                        HeldValue::Data(value) => schema::Debounced::Value(Payload::Live(&**value)),
                        HeldValue::Var(var) => schema::Debounced::Var(var.clone().map(Box::new)),
                    };
                    (held.source, value)
                }),
            },
        };
        schema::Timer {
            index: handle.index,
            order: handle.serial,
            owner: self.catalog.name(entry.owner.kind),
            does,
            due: entry.countdown.map(Into::into),
            period: entry.period,
            unscaled: entry.rate.clock_kind.unscaled,
            paused: entry.paused,
        }
    }
}

fn switches(node_details: &NodeDetails) -> schema::Switches {
    let culling = |bits: u8| schema::Culling {
        everything: bits & Cull::Everything.bit() != 0,
        simulation: bits & Cull::Simulation.bit() != 0,
        rendering: bits & Cull::Rendering.bit() != 0,
    };
    let factor = |scale: Scale| (scale != Scale::ONE).then(|| scale.exact());
    schema::Switches {
        culled: culling(node_details.own.culled),
        ignores_culling: culling(node_details.opted_out),
        runs_while_paused: node_details.own.while_paused,
        time_scale: factor(node_details.own.scale),
        slowed: factor(node_details.slowed),
        spawner_authority: node_details.spawner_authority,
    }
}

/// Each of the runtime's start steps, with its name in the schema.
pub(super) const START_STEPS: [(Step, schema::StartStep); 12] = [
    (Step::NotStarted, schema::StartStep::Nothing),
    (Step::PoolSpawned, schema::StartStep::PoolSpawned),
    (Step::Awake, schema::StartStep::Awake),
    (Step::Created, schema::StartStep::Created),
    (Step::Constructed, schema::StartStep::Construct),
    (Step::Duplicated, schema::StartStep::PostDuplicate),
    (Step::Init, schema::StartStep::Init),
    (Step::PostInit, schema::StartStep::PostInit),
    (Step::SceneAwake, schema::StartStep::SceneAwake),
    (Step::SceneStart, schema::StartStep::SceneStart),
    (Step::Announced, schema::StartStep::Announced),
    (Step::Begun, schema::StartStep::BeginPlay),
];

/// A step that the schema has no name for is saved as the last before it that has one.
fn start_step(step: Step) -> schema::StartStep {
    let named = START_STEPS.into_iter().filter(|&(named, _)| named <= step).max_by_key(|&(named, _)| named);
    named.map_or(schema::StartStep::Nothing, |(_, saved)| saved)
}
