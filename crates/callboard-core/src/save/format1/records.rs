//! What format 1 stores: the runtime's own structs as they then were, with their indices and linked lists.
//!
//! No name here may change. A field that follows from the rest is read as a [`Position`], and is not looked at.
#![expect(dead_code, reason = "the reader refuses a field that its struct lacks")]

use super::super::schema::Payload;
use crate::base::wire::Position;
use crate::base::{Actor, EndReason, LevelId, Player, Rng, Time, Var};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::num::NonZeroU32;

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct State<'a> {
    pub seed: u64,
    pub mode: Mode,
    pub clock: Clock,
    pub rng: Rng,
    pub nodes: Nodes<'a>,
    pub timers: Timers<'a>,
    pub subscriptions: Subscriptions<'a>,
    pub waiting: BTreeMap<Actor, Vec<Letter<'a>>>,
    pub deferred: Position,
    pub paces: BTreeMap<(&'a str, Actor), Pace>,
    pub graves: Vec<Grave<'a>>,
    pub pools: Pools<'a>,
    pub levels: Levels<'a>,
    pub players: BTreeMap<Player, Seat>,
    pub resources: BTreeMap<&'a str, Payload<'a>>,
    pub systems: BTreeMap<&'a str, System<'a>>,
}

#[derive(Deserialize)]
pub struct Slots {
    pub generations: Vec<NonZeroU32>,
    pub free: Vec<u32>,
}

#[derive(Deserialize)]
pub struct Clock {
    pub tick: u64,
    pub step: Position,
    pub scale: Scale,
    pub paused: bool,
    pub delta: Time,
    pub readings: [u64; 4],
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Nodes<'a> {
    pub nodes: Vec<Node>,
    pub extras: Vec<Extra<'a>>,
    pub free_extras: Position,
    pub count: Position,
    pub living_actors: Position,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Node {
    pub extra: u32,
    pub birth: [u8; 3],
    pub reason: Option<EndReason>,
    pub level: u16,
    pub step: Step,
    pub stage: Stage,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Extra<'a> {
    pub parent: Position,
    pub first_child: Option<Actor>,
    pub last_child: Position,
    pub previous: Position,
    pub next: Option<Actor>,
    pub depth: Position,
    pub part: bool,
    pub has_parts: Position,
    pub path: Path,
    pub deferred: bool,
    pub caller: Option<Actor>,
    pub persistent: bool,
    pub subscribed: Position,
    pub paced: Position,
    pub own: Inherited,
    pub opted_out: u8,
    pub spawner_authority: Option<Player>,
    pub effective: Position,
    pub first_timer: u32,
    pub rng: Option<Rng>,
    pub seat: Option<PoolSeat>,
    pub labels: Option<Labels<'a>>,
    pub odd: Vec<Odd<'a>>,
}

#[derive(Deserialize)]
pub struct Inherited {
    pub culled: u8,
    pub while_paused: bool,
    pub authority: Position,
    pub scale: Scale,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Labels<'a> {
    pub name: Option<&'a str>,
    pub tags: Vec<&'a str>,
    pub vars: BTreeMap<&'a str, Var>,
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Odd<'a> {
    pub kind: &'a str,
    pub step: Option<Step>,
    pub disabled: bool,
    pub asleep: bool,
    pub leaving: bool,
    pub skips_awake: bool,
}

#[derive(Clone, Copy, Deserialize)]
pub struct PoolSeat {
    pub pool: u32,
    pub root: Actor,
    pub nth: u32,
}

#[derive(Deserialize)]
pub struct Pace {
    pub interval: u32,
    pub steps: u32,
    pub elapsed: Time,
    pub turn: Option<Time>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Timers<'a> {
    pub entries: Vec<Entry<'a>>,
    pub free: Vec<u32>,
    pub life_spans: Vec<Option<Span>>,
    pub last_serial: u64,
    pub first_unowned: u32,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Entry<'a> {
    pub serial: u64,
    pub owner: Owner<'a>,
    pub alarm: Alarm<'a>,
    pub period: Option<Time>,
    pub dial: Dial,
    pub rate: Position,
    pub paused: bool,
    pub progress: Progress,
    pub previous: Position,
    pub next: u32,
}

#[derive(Deserialize)]
pub struct Timer {
    pub serial: u64,
    pub index: u32,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Owner<'a> {
    pub node: Option<Actor>,
    pub kind: &'a str,
}

#[derive(Deserialize)]
pub struct Dial {
    pub unscaled: bool,
    pub while_paused: bool,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Span {
    pub time: u64,
    pub serial: u64,
}

#[derive(Deserialize)]
pub struct Delay {
    pub reaction: u16,
    pub stage: u16,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Held<'a> {
    pub source: u16,
    pub value: HeldValue<'a>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct SubscriptionMaps<'a> {
    pub last_serial: Position,
    pub by_source: BTreeMap<(Actor, &'a str, u64), Owner<'a>>,
    pub by_listener: Position,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Letter<'a> {
    pub to: Position,
    pub body: Body<'a>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Grave<'a> {
    pub actor: Actor,
    pub tick: u64,
    pub script: Option<Payload<'a>>,
    pub begun: bool,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Pools<'a> {
    pub pools: Vec<Pool<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Pool<'a> {
    pub prefab: &'a str,
    pub settings: Position,
    pub idle: Vec<Vec<Kept<'a>>>,
    pub alive: Position,
    pub ages: Vec<Actor>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Kept<'a> {
    pub nth: u32,
    pub value: Payload<'a>,
    pub awake: bool,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Levels<'a> {
    pub last_id: u64,
    pub loaded: Vec<Loaded<'a>>,
    pub requests: Position,
    pub travellers: BTreeMap<(&'a str, u32), Actor>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Loaded<'a> {
    pub id: LevelId,
    pub name: &'a str,
    pub number: u16,
    pub anchor: Option<Actor>,
    pub placed: BTreeMap<&'a str, Actor>,
    #[serde(default)]
    pub nodes: Vec<Option<Actor>>,
}

#[derive(Deserialize)]
pub struct Seat {
    pub now: Controls,
    pub before: Controls,
    pub possessed: Vec<Actor>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Controls {
    pub held: u64,
    pub axes: [i16; 8],
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct System<'a> {
    pub value: Option<Payload<'a>>,
    pub on: bool,
    pub wired: bool,
    pub members: Members,
}

#[derive(Deserialize)]
pub struct Members {
    pub words: Vec<u64>,
    pub len: Position,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Inputs<'a> {
    pub joins: Vec<Player>,
    pub leaves: Vec<Player>,
    pub controls: Vec<(Player, Controls)>,
    pub commands: Vec<(Player, Payload<'a>)>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Subscriptions<'a>(pub SubscriptionMaps<'a>);

/// In 60,000ths.
#[derive(Clone, Copy, Deserialize)]
pub struct Scale(pub u32);

#[derive(Clone, Copy, Deserialize)]
pub enum Mode {
    Edited,
    Playing,
    ShutDown,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Stage {
    Starting,
    Playing,
    PendingKill,
    Gone,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Step {
    Unborn,
    PoolSpawned,
    Awake,
    Created,
    Constructed,
    Duplicated,
    Init,
    PostInit,
    SceneAwake,
    SceneStart,
    Announced,
    Begun,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Path {
    Spawned,
    Loaded(u32),
    Duplicated,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Progress {
    Running(u64),
    Held(u64),
    Rung,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub enum Alarm<'a> {
    Send(Payload<'a>),
    Expire,
    TimeOut { into: &'a str, nth: u32 },
    Delay(Delay, Option<Held<'a>>),
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub enum HeldValue<'a> {
    Nothing,
    Data(Payload<'a>),
    Var(Option<Box<Var>>),
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub enum Body<'a> {
    Event(Payload<'a>),
    Heard { by: &'a str, from: Option<Actor>, event: Payload<'a> },
    Timer(Timer),
    Change { state: Payload<'a>, again: bool },
    Check(&'a str),
}
