//! Format 2 of worlds and recordings. `docs/saves.md` describes it, and players have files of it.
//!
//! Each name here is stored, so none may change. A field can be added if it has a default. Nothing that follows from
//! the rest is stored, so there is no index or count that could disagree with it.

use super::waits::Waits;
use crate::app::Fingerprint;
use crate::base::wire::Position;
use crate::base::{Actor, AnyData, Checksum, EndReason, LevelId, Player, Rng, Time, Var, serialize_typed};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;
use std::collections::BTreeMap;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares structs whose fields are left out while they are empty, false or zero. Those before `..` must be there.
macro_rules! sparse {
    ($(
        $(#[$attribute:meta])*
        struct $name:ident $(<$life:lifetime>)? {
            $($(#[$required_doc:meta])* $required:ident: $required_type:ty,)*
            ..
            $($(#[$doc:meta])* $field:ident: $type:ty = $is_empty:literal,)*
        }
    )*) => {$(
        #[derive(Serialize, Deserialize)]
        $(#[$attribute])*
        pub(crate) struct $name $(<$life>)? {
            $($(#[$required_doc])* pub $required: $required_type,)*
            $($(#[$doc])* #[serde(default, skip_serializing_if = $is_empty)] pub $field: $type,)*
        }
    )*};
}

/// A value of a registered type, which is stored with that type's name.
#[derive(Clone, Copy)]
pub(crate) enum Payload<'a> {
    /// In a world that is being saved.
    Live(&'a dyn AnyData),
    /// In the document that is being read. It is decoded later, or never by a tool that has no types.
    Stored(Position),
}

impl Serialize for Payload<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Live(value) => serialize_typed(*value, serializer),
            Self::Stored(position) => position.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Payload<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Position::deserialize(deserializer).map(Self::Stored)
    }
}

/// The first value of a world's document.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Header {
    pub game: String,
    /// The game's own save version.
    pub version: u32,
    /// The version of callboard that wrote it, to which its checksums and digests belong.
    pub callboard: String,
    pub checksum: Checksum,
    /// What the bits and numbers of [`Held`] stand for.
    pub buttons: Vec<String>,
    pub axes: Vec<String>,
    pub content: Fingerprint,
    /// The lasting ids of content that has one, under the names that `content` uses.
    pub ids: BTreeMap<String, String>,
}

/// The second value. Each table's columns follow it, one list for each controller.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(crate) struct World<'a> {
    pub resources: Vec<Payload<'a>>,
    pub systems: Vec<System<'a>>,
    pub mode: Mode,
    pub seed: u64,
    /// The stream of code that runs on behalf of no actor.
    pub random: Rng,
    pub clock: Clock,
    pub slowdowns: Vec<Slowdown>,
    pub players: Vec<PlayerInput>,
    /// In the order of loading.
    pub levels: Vec<Level<'a>>,
    pub last_level_id: u64,
    pub travellers: Vec<Traveller<'a>>,
    pub pools: Vec<Pool<'a>>,
    /// Those that belong to no actor.
    pub timers: Vec<Timer<'a>>,
    /// The [`Timer::order`] of the last timer or life span that was set.
    pub timers_set: u64,
    /// The next timer takes the last of these as its index.
    pub free_timers: Vec<u32>,
    /// Oldest first.
    pub pending_kill: Vec<PendingKill<'a>>,
    /// The next spawn takes the last of these.
    pub free_handles: Vec<Actor>,
    /// The last handles of the slots that have used up their generations.
    pub retired_handles: Vec<Actor>,
    /// Every living actor and part. Their order here is the order in which they tick.
    pub tables: Vec<Table<'a>>,
    /// More about those of them that have any more, by ascending slot.
    pub actors: Vec<Details<'a>>,
    /// Format 1 has none.
    pub made_from: Option<MadeFrom<'a>>,
}

/// The content and the declarations that a world was played under. A later build compares its own with these.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(crate) struct MadeFrom<'a> {
    /// A [`Baseline`] for each level that is loaded or has a living traveller.
    pub levels: BTreeMap<&'a str, Bytes<'a>>,
    /// A [`Baseline`] for each prefab that has a living spawn or a pool.
    pub prefabs: BTreeMap<&'a str, Bytes<'a>>,
    pub spawns: Vec<Spawns<'a>>,
    pub waits: Waits,
}

/// A document of its own. An app encodes it once, and the build that wrote it never reads it.
#[derive(Clone, Copy, Deserialize)]
#[serde(transparent)]
pub(crate) struct Bytes<'a>(pub &'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

/// The living nodes that were spawned from one node of a prefab.
#[derive(Serialize, Deserialize)]
pub(crate) struct Spawns<'a> {
    pub prefab: &'a str,
    /// Its place in the prefab's [`Baseline::nodes`].
    pub node: u32,
    pub slots: Vec<u32>,
}

/// A level or a prefab before any play: as it is written, and as its start hooks leave it in an empty world.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(crate) struct Baseline<'a> {
    /// Each value of a controller, once.
    pub values: Vec<Payload<'a>>,
    /// Parents first. [`Level::placements`] has the same order.
    pub nodes: Vec<BaselineNode>,
}

/// A repeating timer of a baseline, with the names of the type that set it and of its event.
#[derive(Serialize, Deserialize)]
pub(crate) struct Repeat {
    pub owner: String,
    pub event: String,
    /// Of the event's value.
    pub digest: u64,
    pub period: Time,
}

sparse! {
    struct BaselineNode {
        /// What the values of its baseline call it.
        handle: Actor,
        written: Contents,
        ..
        /// If its start hooks changed anything.
        started: Option<Box<Contents>> = "Option::is_none",
        /// It never came to begin play, so `started` is from after `construct` at most.
        ended: bool = "is_default",
        parent: Option<u32> = "Option::is_none",
        part: bool = "is_default",
        prefab: Option<String> = "Option::is_none",
        id: Option<String> = "Option::is_none",
        life_span: Option<Time> = "Option::is_none",
        /// The names of the controllers of each actor that start hooks put under it.
        spawned: Vec<Vec<String>> = "Vec::is_empty",
        /// The repeating timers that its start hooks set, in that order.
        repeats: Vec<Repeat> = "Vec::is_empty",
    }

    #[derive(PartialEq)]
    struct Contents {
        ..
        /// Places in [`Baseline::values`].
        controllers: Vec<u32> = "Vec::is_empty",
        name: Option<String> = "Option::is_none",
        tags: Vec<String> = "Vec::is_empty",
        vars: BTreeMap<String, Var> = "BTreeMap::is_empty",
        persistent: bool = "is_default",
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Mode {
    Edited,
    Playing,
    ShutDown,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Clock {
    pub tick: u64,
    pub paused: bool,
    pub time_scale: f64,
    /// What passed in the last tick.
    pub delta: Time,
    pub time: Time,
    pub unscaled_time: Time,
    pub time_with_pauses: Time,
    pub unscaled_time_with_pauses: Time,
}

/// When a timer or a life span is due: when one of the [`Clock`]'s four times gets to this. What is left would change
/// in every tick, and a recording pays for what changes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Due {
    Time(Time),
    UnscaledTime(Time),
    TimeWithPauses(Time),
    UnscaledTimeWithPauses(Time),
    /// It stands still, with this much of its own time left.
    Held(Time),
}

impl Due {
    pub fn at(time: Time, unscaled: bool, with_pauses: bool) -> Self {
        match (unscaled, with_pauses) {
            (false, false) => Self::Time(time),
            (true, false) => Self::UnscaledTime(time),
            (false, true) => Self::TimeWithPauses(time),
            (true, true) => Self::UnscaledTimeWithPauses(time),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Slowdown {
    pub actor: Option<Actor>,
    pub factor: f64,
    pub left: Time,
}

/// A bit for each button, each axis in steps of 1/32,767, and the pointer in steps of 1/16.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Held {
    pub buttons: u64,
    pub axes: [i16; 8],
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pointer: Option<[i32; 2]>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PlayerInput {
    pub player: Player,
    pub possesses: Vec<Actor>,
    pub held: Held,
    pub held_before: Held,
    /// The buttons when the `input` hooks, and each of the three phases, last ran outside a pause.
    pub held_when_run: [u64; 4],
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(crate) struct System<'a> {
    pub value: Payload<'a>,
    pub on: bool,
    pub started: bool,
    /// The slots of those that it has set up.
    pub members: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Level<'a> {
    pub id: LevelId,
    pub name: &'a str,
    pub anchor: Option<Actor>,
    /// The placements that a link can name.
    pub links: BTreeMap<&'a str, Actor>,
    /// The handle that each of its actors and parts was given, in the level's own order.
    pub placements: Cow<'a, [Option<Actor>]>,
}

/// A placement that is not placed again while it lives.
#[derive(Serialize, Deserialize)]
pub(crate) struct Traveller<'a> {
    pub level: &'a str,
    /// Its place in [`Level::placements`].
    pub placement: u32,
    pub actor: Actor,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Pool<'a> {
    pub prefab: &'a str,
    /// For each idle actor, its kept controllers. The next spawn takes the last.
    pub idle: Vec<Vec<Kept<'a>>>,
    /// Only in a pool that ends its oldest. Some may have ended.
    pub oldest_first: Vec<Actor>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(crate) struct Kept<'a> {
    /// The number of its actor or part in the prefab.
    pub node: u32,
    pub value: Payload<'a>,
    pub awake: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Table<'a> {
    #[serde(borrow)]
    pub controllers: Vec<&'a str>,
    pub rows: Vec<Row>,
}

/// A handle, the id of its level or 0, and a digest of its spawn. The digest tells a host whether a view is still for
/// the same actor, and the simulation never sees it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Row(pub Actor, pub u64, pub u32);

sparse! {
    /// All about an actor or part besides its controllers' values.
    #[serde(bound(deserialize = "'de: 'a"))]
    struct Details<'a> {
        handle: Actor,
        ..
        name: Option<&'a str> = "Option::is_none",
        tags: Vec<&'a str> = "Vec::is_empty",
        vars: BTreeMap<&'a str, Cow<'a, Var>> = "BTreeMap::is_empty",
        part: bool = "is_default",
        /// Its parts and nested actors, in the order in which they came.
        children: Vec<Actor> = "Vec::is_empty",
        persistent: bool = "is_default",
        pooled: Option<Pooled<'a>> = "Option::is_none",
        life_span: Option<LifeSpan> = "Option::is_none",
        /// Until it has begun play.
        starting: Option<Box<Starting<'a>>> = "Option::is_none",
        switches: Option<Box<Switches>> = "Option::is_none",
        /// Those of its controllers that have a switch of their own.
        controllers: Vec<Controller<'a>> = "Vec::is_empty",
        /// Its stream, once it has drawn from that.
        random: Option<Rng> = "Option::is_none",
        /// The latest first.
        timers: Vec<Timer<'a>> = "Vec::is_empty",
        /// For each event, in the order of subscribing.
        subscribers: Vec<Subscriber<'a>> = "Vec::is_empty",
    }

    #[derive(Default, PartialEq)]
    struct Switches {
        ..
        culled: Culling = "is_default",
        /// What it does not inherit.
        ignores_culling: Culling = "is_default",
        runs_while_paused: bool = "is_default",
        time_scale: Option<f64> = "Option::is_none",
        /// What its own slowdowns came to in the last tick.
        slowed: Option<f64> = "Option::is_none",
        spawner_authority: Option<Player> = "Option::is_none",
    }

    #[derive(Clone, Copy, Default, PartialEq)]
    struct Culling {
        ..
        everything: bool = "is_default",
        simulation: bool = "is_default",
        rendering: bool = "is_default",
    }

    struct Controller<'a> {
        name: &'a str,
        ..
        disabled: bool = "is_default",
        not_ticking: bool = "is_default",
        /// From an earlier life in a pool.
        kept: bool = "is_default",
        /// If that is not its actor's.
        reached: Option<StartStep> = "Option::is_none",
        interval: Option<Interval> = "Option::is_none",
    }

    #[serde(bound(deserialize = "'de: 'a"))]
    struct Starting<'a> {
        reached: StartStep,
        origin: Origin,
        ..
        deferred: bool = "is_default",
        deferred_by: Option<Actor> = "Option::is_none",
        /// What it hears once it has begun play, oldest first.
        waiting: Vec<Waiting<'a>> = "Vec::is_empty",
    }

    struct Timer<'a> {
        /// With `order`, the timer's handle.
        index: u32,
        /// Counts the timers as they are set, and breaks ties.
        order: u64,
        /// The controller or system that it ends with; empty if there is none.
        owner: &'a str,
        does: Alarm<'a>,
        /// One that has rung has none.
        due: Option<Due>,
        ..
        period: Option<Time> = "Option::is_none",
        unscaled: bool = "is_default",
        paused: bool = "is_default",
    }

    struct LifeSpan {
        /// As a [`Timer`]'s; 0 until its actor has begun play.
        order: u64,
        due: Due,
        ..
    }

    #[serde(bound(deserialize = "'de: 'a"))]
    struct PendingKill<'a> {
        handle: Actor,
        reason: Option<EndReason>,
        ended_in_tick: u64,
        ..
        script: Option<Payload<'a>> = "Option::is_none",
        had_begin_destroy: bool = "is_default",
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Pooled<'a> {
    pub prefab: &'a str,
    pub root: Actor,
    /// Its number in the prefab.
    pub node: u32,
}

/// The last start hook that has run. `Announced` is the step before `begin_play`, at which systems see the actor.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum StartStep {
    Nothing,
    PoolSpawned,
    Awake,
    Created,
    Construct,
    PostDuplicate,
    Init,
    PostInit,
    SceneAwake,
    SceneStart,
    Announced,
    BeginPlay,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Origin {
    Spawned,
    /// With the version that its file gives.
    Loaded(u32),
    Copied,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Interval {
    pub every: u32,
    /// The steps and the time since its last turn.
    pub steps: u32,
    pub elapsed: Time,
    /// Its `dt`, if the last tick was its turn.
    pub turn: Option<Time>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Subscriber<'a> {
    pub event: &'a str,
    pub actor: Option<Actor>,
    /// The controller or system; empty if the whole actor listens.
    pub listener: &'a str,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Alarm<'a> {
    Send(Payload<'a>),
    /// Offers one of the transitions that the state `to` declares, by its number among those.
    TimeOut {
        to: &'a str,
        transition: u32,
    },
    /// Ends a throttle or a debounce. The numbers are places in the system's declaration.
    Delay {
        reaction: u16,
        operator: u16,
        debounced: Option<(u16, Debounced<'a>)>,
    },
}

/// What a debounce waits with.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(crate) enum Debounced<'a> {
    Nothing,
    Value(Payload<'a>),
    Var(Option<Box<Var>>),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Waiting<'a> {
    Event(Payload<'a>),
    /// An event that no limit drops.
    Paired(Payload<'a>),
    /// For one subscriber. An `Ended` has no `from`, as its subscription is used up.
    Heard {
        listener: &'a str,
        from: Option<Actor>,
        event: Payload<'a>,
    },
    Timer {
        index: u32,
        order: u64,
    },
    Change {
        state: Payload<'a>,
        reenter: bool,
    },
    Conditions {
        machine: &'a str,
    },
}

sparse! {
    /// One tick of a recording.
    #[serde(bound(deserialize = "'de: 'a"))]
    struct Step<'a> {
        ..
        joins: Vec<Player> = "Vec::is_empty",
        leaves: Vec<Player> = "Vec::is_empty",
        holds: Vec<(Player, Held)> = "Vec::is_empty",
        commands: Vec<(Player, Payload<'a>)> = "Vec::is_empty",
        checksum: Option<Checksum> = "Option::is_none",
    }
}

impl Details<'_> {
    pub fn new(handle: Actor) -> Self {
        Self {
            handle,
            name: None,
            tags: Vec::new(),
            vars: BTreeMap::new(),
            part: false,
            children: Vec::new(),
            persistent: false,
            pooled: None,
            life_span: None,
            starting: None,
            switches: None,
            controllers: Vec::new(),
            random: None,
            timers: Vec::new(),
            subscribers: Vec::new(),
        }
    }

    /// Whether it says nothing, and so need not be stored.
    pub fn is_empty(&self) -> bool {
        let Self {
            handle: _,
            name,
            tags,
            vars,
            part,
            children,
            persistent,
            pooled,
            life_span,
            starting,
            switches,
            controllers,
            random,
            timers,
            subscribers,
        } = self;
        let lengths = [tags.len(), vars.len(), children.len(), controllers.len(), timers.len(), subscribers.len()];
        let options = [name.is_some(), pooled.is_some(), life_span.is_some(), starting.is_some(), switches.is_some()];
        lengths == [0; 6] && options == [false; 5] && random.is_none() && !part && !persistent
    }
}
