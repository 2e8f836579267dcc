//! Reading format 1 into today's schema.

mod records;

use super::schema::{self, Details};
use crate::app::Fingerprint;
use crate::base::wire::{Flaw, Position, Reader, tag};
use crate::base::{Actor, Checksum, Gather, Time};
use records::*;
use serde::Deserialize;
use std::borrow::Cow;
use std::collections::BTreeMap;

pub(super) fn read_header(reader: &mut Reader) -> Result<schema::Header, Flaw> {
    #[derive(Deserialize)]
    struct Header {
        game: String,
        version: u32,
        checksum: Checksum,
        buttons: Vec<String>,
        axes: Vec<String>,
        content: Fingerprint,
    }
    let Header { game, version, checksum, buttons, axes, content } = reader.read()?;
    let (callboard, ids) = Default::default();
    Ok(schema::Header { game, version, callboard, checksum, buttons, axes, content, ids })
}

pub(super) fn read_steps<'a>(reader: &mut Reader<'a, '_>) -> Result<Vec<schema::Step<'a>>, Flaw> {
    let steps = reader.read::<Vec<(Inputs, Option<Checksum>)>>()?.into_iter().map(|(inputs, checksum)| schema::Step {
        joins: inputs.joins,
        leaves: inputs.leaves,
        holds: inputs.controls.into_iter().map(|(player, controls)| (player, controls.into())).collect(),
        commands: inputs.commands,
        checksum,
    });
    Ok(steps.collect())
}

/// The records, the slots, and a list in which each table's head is followed by its columns.
pub(super) fn read_world<'a>(reader: &mut Reader<'a, '_>) -> Result<(schema::World<'a>, Vec<Vec<Position>>), Flaw> {
    let (mut state, slots): (State, Slots) = (reader.read()?, reader.read()?);
    require(slots.generations.len() == state.nodes.nodes.len(), "its slots and its records differ in number")?;
    let level_ids: BTreeMap<u16, u64> =
        state.levels.loaded.iter().map(|level| (level.number, level.id.0)).chain([(0, 0)]).gather();
    let (mut tables, mut columns) = (Vec::new(), Vec::new());
    reader.cursor.expect(tag::LIST)?;
    while !reader.cursor.accept(tag::END) {
        let (controllers, owners): (Vec<&str>, Vec<u32>) = reader.read()?;
        let rows = owners.into_iter().map(|slot| {
            let (handle, node) = (slots.handle(slot)?, &state.nodes.nodes[slot as usize]);
            require(matches!(node.stage, Stage::Starting | Stage::Playing), "a row's actor is not alive")?;
            let level = *level_ids.get(&node.level).ok_or_else(|| Flaw::new("an actor's level is not loaded"))?;
            let [a, b, c] = node.birth;
            Ok(schema::Row(handle, level, u32::from_le_bytes([a, b, c, 0])))
        });
        let rows = rows.collect::<Result<_, Flaw>>()?;
        columns.push(controllers.iter().map(|_| reader.read()).collect::<Result<_, _>>()?);
        reader.spend(size_of::<(schema::Table, Vec<Position>)>())?;
        tables.push(schema::Table { controllers, rows });
    }
    let actors = Converter { state: &mut state, slots: &slots, actors: BTreeMap::new() }.actors(reader)?;
    Ok((world(state, &slots, tables, actors)?, columns))
}

fn require(holds: bool, otherwise: &str) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(Flaw::new(otherwise)) }
}

impl Slots {
    fn handle(&self, slot: u32) -> Result<Actor, Flaw> {
        let generation = self.generations.get(slot as usize).ok_or_else(|| Flaw::new("a slot is not there"))?;
        Ok(Actor { slot, generation: *generation })
    }
}

fn world<'a>(
    mut state: State<'a>,
    slots: &Slots,
    tables: Vec<schema::Table<'a>>,
    actors: Vec<Details<'a>>,
) -> Result<schema::World<'a>, Flaw> {
    let first_unowned = state.timers.first_unowned;
    let timers = take_timers(&mut state, first_unowned, &mut None)?;
    let State { clock, nodes, levels, .. } = state;
    let [time, unscaled_time, time_with_pauses, unscaled_time_with_pauses] = clock.readings.map(Time);
    let pending_kill = state.graves.into_iter().map(|grave| schema::PendingKill {
        handle: grave.actor,
        reason: nodes.nodes.get(grave.actor.slot as usize).and_then(|node| node.reason),
        ended_in_tick: grave.tick,
        script: grave.script,
        had_begin_destroy: grave.begun,
    });
    let free: std::collections::BTreeSet<u32> = slots.free.iter().copied().collect();
    let gone = nodes.nodes.iter().zip(0..).filter(|(node, _)| matches!(node.stage, Stage::Gone));
    let retired = gone.filter(|(_, slot)| !free.contains(slot)).map(|(_, slot)| slots.handle(slot));
    let systems = state.systems.into_values().map(|system| {
        let words = system.members.words.iter().zip(0_u64..).take(nodes.nodes.len().div_ceil(64));
        let members =
            words.flat_map(|(&word, at)| (0..64).filter(move |bit| word >> bit & 1 != 0).map(move |bit| at * 64 + bit));
        let value = system.value.ok_or_else(|| Flaw::new("a system has no value"))?;
        Ok(schema::System {
            value,
            on: system.on,
            started: system.wired,
            members: members.map(|slot| slot as u32).collect(),
        })
    });
    let players = state.players.into_iter().map(|(player, seat)| schema::PlayerInput {
        player,
        possesses: seat.possessed,
        held: seat.now.into(),
        held_before: seat.before.into(),
        held_when_run: [seat.now.held; 4],
    });
    let loaded = levels.loaded.into_iter().map(|level| schema::Level {
        id: level.id,
        name: level.name,
        anchor: level.anchor,
        links: level.placed,
        placements: Cow::Owned(level.nodes),
    });
    let pools = state.pools.pools.into_iter().map(|pool| {
        let kept = |Kept { nth, value, awake }| schema::Kept { node: nth, value, awake };
        let idle = pool.idle.into_iter().map(|idle| idle.into_iter().map(kept).collect()).collect();
        schema::Pool { prefab: pool.prefab, idle, oldest_first: pool.ages }
    });
    Ok(schema::World {
        resources: state.resources.into_values().collect(),
        systems: systems.collect::<Result<_, Flaw>>()?,
        mode: match state.mode {
            Mode::Edited => schema::Mode::Edited,
            Mode::Playing => schema::Mode::Playing,
            Mode::ShutDown => schema::Mode::ShutDown,
        },
        seed: state.seed,
        random: state.rng,
        clock: schema::Clock {
            tick: clock.tick,
            paused: clock.paused,
            time_scale: clock.scale.factor(),
            delta: clock.delta,
            time,
            unscaled_time,
            time_with_pauses,
            unscaled_time_with_pauses,
        },
        slowdowns: Vec::new(),
        players: players.collect(),
        levels: loaded.collect(),
        last_level_id: levels.last_id,
        travellers: (levels.travellers.into_iter())
            .map(|((level, placement), actor)| schema::Traveller { level, placement, actor })
            .collect(),
        pools: pools.collect(),
        timers,
        timers_set: state.timers.last_serial,
        free_timers: state.timers.free,
        pending_kill: pending_kill.collect(),
        free_handles: slots.free.iter().map(|&slot| slots.handle(slot)).collect::<Result<_, _>>()?,
        retired_handles: retired.collect::<Result<_, _>>()?,
        tables,
        actors,
        made_from: None,
    })
}

/// Takes the timers of one linked list out of the state. A life span that had become a timer goes to `life_span`.
fn take_timers<'a>(
    state: &mut State<'a>,
    mut index: u32,
    life_span: &mut Option<schema::LifeSpan>,
) -> Result<Vec<schema::Timer<'a>>, Flaw> {
    let mut timers = Vec::new();
    while index != 0 {
        let entry = state.timers.entries.get_mut(index as usize).filter(|entry| entry.serial != 0);
        let entry = entry.ok_or_else(|| Flaw::new("a timer is not there, or is listed twice"))?;
        let order = std::mem::take(&mut entry.serial);
        let due = match entry.progress {
            Progress::Running(due) => Some(schema::Due::at(Time(due), entry.dial.unscaled, entry.dial.while_paused)),
            Progress::Held(left) => Some(schema::Due::Held(Time(left))),
            Progress::Rung => None,
        };
        let does = match std::mem::replace(&mut entry.alarm, Alarm::Expire) {
            Alarm::Expire => None,
            Alarm::Send(event) => Some(schema::Alarm::Send(event)),
            Alarm::TimeOut { into, nth } => Some(schema::Alarm::TimeOut { to: into, transition: nth }),
            Alarm::Delay(Delay { reaction, stage }, held) => {
                let debounced = held.map(|Held { source, value }| match value {
                    HeldValue::Nothing => (source, schema::Debounced::Nothing),
                    HeldValue::Data(value) => (source, schema::Debounced::Value(value)),
                    HeldValue::Var(var) => (source, schema::Debounced::Var(var)),
                });
                Some(schema::Alarm::Delay { reaction, operator: stage, debounced })
            }
        };
        let (owner, period, unscaled, paused) = (entry.owner.kind, entry.period, entry.dial.unscaled, entry.paused);
        match does {
            Some(does) => timers.push(schema::Timer { index, order, owner, does, due, period, unscaled, paused }),
            None => {
                *life_span = Some(schema::LifeSpan { order, due: due.unwrap_or(schema::Due::Held(Time::ZERO)) });
                state.timers.free.push(index);
            }
        }
        index = entry.next;
    }
    Ok(timers)
}

/// Gathers from all the records what each says about an actor.
struct Converter<'a, 'b> {
    state: &'b mut State<'a>,
    slots: &'b Slots,
    actors: BTreeMap<Actor, Details<'a>>,
}

impl<'a> Converter<'a, '_> {
    fn actors(mut self, reader: &mut Reader) -> Result<Vec<Details<'a>>, Flaw> {
        let mut unlisted = vec![true; self.state.nodes.nodes.len()];
        for slot in 0..self.state.nodes.nodes.len() {
            if matches!(self.state.nodes.nodes[slot].stage, Stage::Starting | Stage::Playing) {
                let details = self.details(self.slots.handle(slot as u32)?, &mut unlisted)?;
                if !details.is_empty() {
                    reader.spend(size_of::<Details>())?;
                    self.actors.insert(details.handle, details);
                }
            }
        }
        for ((name, node), pace) in std::mem::take(&mut self.state.paces) {
            let controllers = &mut self.of(node, reader)?.controllers;
            if controllers.iter().rev().take(crate::base::Limits::CONTROLLER_TYPES).all(|other| other.name != name) {
                controllers.push(Odd { kind: name, ..Odd::default() }.into());
            }
            let Pace { interval: every, steps, elapsed, turn } = pace;
            if let Some(controller) = controllers.iter_mut().rfind(|controller| controller.name == name) {
                controller.interval = Some(schema::Interval { every, steps, elapsed, turn });
            }
        }
        for ((source, event, _), Owner { node, kind }) in std::mem::take(&mut self.state.subscriptions.0.by_source) {
            self.of(source, reader)?.subscribers.push(schema::Subscriber { event, actor: node, listener: kind });
        }
        require(self.state.waiting.is_empty(), "events wait for an actor that is not starting")?;
        Ok(self.actors.into_values().collect())
    }

    fn of(&mut self, node: Actor, reader: &mut Reader) -> Result<&mut Details<'a>, Flaw> {
        if !self.actors.contains_key(&node) {
            reader.spend(size_of::<Details>())?;
        }
        Ok(self.actors.entry(node).or_insert_with(|| Details::new(node)))
    }

    /// `unlisted` has the slots that have not been met as a child, so that no list of children is endless.
    fn details(&mut self, handle: Actor, unlisted: &mut [bool]) -> Result<Details<'a>, Flaw> {
        let (state, mut details) = (&mut *self.state, Details::new(handle));
        let node = state.nodes.nodes[handle.slot as usize];
        let extra_of = |slot: u32| {
            let extra =
                state.nodes.nodes.get(slot as usize).and_then(|node| state.nodes.extras.get(node.extra as usize));
            extra.ok_or_else(|| Flaw::new("an actor's record is not there"))
        };
        let mut next = extra_of(handle.slot)?.first_child;
        while let Some(child) = next {
            next = extra_of(child.slot)?.next;
            require(std::mem::take(&mut unlisted[child.slot as usize]), "a child is listed twice")?;
            details.children.push(child);
        }

        // Labels and flags are taken and not copied, so that a forged save cannot have many actors share large ones.
        let extra = &mut state.nodes.extras[node.extra as usize];
        if let Some(labels) = extra.labels.take() {
            (details.name, details.tags) = (labels.name, labels.tags);
            details.vars = labels.vars.into_iter().map(|(name, var)| (name, Cow::Owned(var))).gather();
        }
        details.controllers = std::mem::take(&mut extra.odd).into_iter().map(Into::into).collect();
        (details.part, details.persistent, details.random) = (extra.part, extra.persistent, extra.rng.clone());
        if let Some(PoolSeat { pool, root, nth }) = extra.seat {
            let pool = state.pools.pools.get(pool as usize).ok_or_else(|| Flaw::new("a pool is not there"))?;
            details.pooled = Some(schema::Pooled { prefab: pool.prefab, root, node: nth });
        }
        details.switches = Some(extra.switches()).filter(|it| *it != schema::Switches::default()).map(Box::new);
        if matches!(node.stage, Stage::Starting) {
            let waiting = state.waiting.remove(&handle).into_iter().flatten().map(|letter| letter.body.into());
            details.starting = Some(Box::new(schema::Starting {
                reached: node.step.into(),
                origin: match extra.path {
                    Path::Spawned => schema::Origin::Spawned,
                    Path::Loaded(version) => schema::Origin::Loaded(version),
                    Path::Duplicated => schema::Origin::Copied,
                },
                deferred: extra.deferred,
                deferred_by: extra.caller,
                waiting: waiting.collect(),
            }));
        }

        let first_timer = extra.first_timer;
        details.life_span =
            state.timers.life_spans.get(handle.slot as usize).copied().flatten().map(|span| match span {
                Span { time, serial: u64::MAX } => schema::LifeSpan { order: 0, due: schema::Due::Held(Time(time)) },
                Span { time, serial } => schema::LifeSpan { order: serial, due: schema::Due::Time(Time(time)) },
            });
        details.timers = take_timers(state, first_timer, &mut details.life_span)?;
        Ok(details)
    }
}

impl Scale {
    fn factor(self) -> f64 {
        f64::from(self.0) / 60_000.0
    }
}

impl Extra<'_> {
    fn switches(&self) -> schema::Switches {
        let culling = |bits: u8| schema::Culling {
            everything: bits & 1 != 0,
            simulation: bits & 2 != 0,
            rendering: bits & 4 != 0,
        };
        schema::Switches {
            culled: culling(self.own.culled),
            ignores_culling: culling(self.opted_out),
            runs_while_paused: self.own.while_paused,
            time_scale: Some(self.own.scale.factor()).filter(|&factor| factor != 1.0),
            slowed: None,
            spawner_authority: self.spawner_authority,
        }
    }
}

impl From<Controls> for schema::Held {
    fn from(Controls { held, axes }: Controls) -> Self {
        Self { buttons: held, axes, pointer: None }
    }
}

impl<'a> From<Odd<'a>> for schema::Controller<'a> {
    fn from(odd: Odd<'a>) -> Self {
        let (reached, interval) = (odd.step.map(Into::into), None);
        Self {
            name: odd.kind,
            disabled: odd.disabled,
            not_ticking: odd.asleep,
            kept: odd.skips_awake,
            reached,
            interval,
        }
    }
}

impl<'a> From<Body<'a>> for schema::Waiting<'a> {
    fn from(body: Body<'a>) -> Self {
        match body {
            Body::Event(event) => Self::Event(event),
            Body::Heard { by, from, event } => Self::Heard { listener: by, from, event },
            Body::Timer(Timer { serial, index }) => Self::Timer { index, order: serial },
            Body::Change { state, again } => Self::Change { state, reenter: again },
            Body::Check(machine) => Self::Conditions { machine },
        }
    }
}

impl From<Step> for schema::StartStep {
    fn from(step: Step) -> Self {
        match step {
            Step::Unborn => Self::Nothing,
            Step::PoolSpawned => Self::PoolSpawned,
            Step::Awake => Self::Awake,
            Step::Created => Self::Created,
            Step::Constructed => Self::Construct,
            Step::Duplicated => Self::PostDuplicate,
            Step::Init => Self::Init,
            Step::PostInit => Self::PostInit,
            Step::SceneAwake => Self::SceneAwake,
            Step::SceneStart => Self::SceneStart,
            Step::Announced => Self::Announced,
            Step::Begun => Self::BeginPlay,
        }
    }
}
