//! Types whose every hook reports itself, and then makes random moves.

use super::moves::improvise;
use crate::support::{
    Actor, AnyEnded, AnySpawned, App, AtCap, Controller, Cull, Culled, Cx, Describe, DescribeState, DescribeSystem,
    Deserialize, EndReason, Ended, Group, Input, Inspect, Level, Machine, MachineKind, Ping, Pong, Pool, Prefab,
    Result, Script, Serialize, Stage, State, System, data, secs,
};

/// The lifecycle's hooks are in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Hook {
    PoolSpawned,
    Awake,
    Created,
    Construct,
    PostDuplicate,
    Init,
    PostInit,
    SceneAwake,
    SceneStart,
    BeginPlay,
    Event,
    Input,
    Phase,
    EndPlay,
    PoolDespawned,
    Clear,
    PostClear,
    BeginDestroy,
    FinishDestroy,
    /// A state's `enter` or a system's setup.
    Enter,
    Exit,
}

impl Hook {
    pub const COUNT: usize = Self::Exit as usize + 1;
}

/// Whose hook it is. A probe has its type's number, and one that tells it from those that it replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Who {
    Script,
    Probe(u8, u32),
    Machine,
    System,
}

data! {
    #[derive(Copy)]
    pub struct Call { pub node: Actor, pub who: Who, pub hook: Hook }
    /// How many more moves hooks may make in this tick.
    pub struct Fuel(pub u32);
    pub struct Star;
    /// 0 is plain, 1 requires it, 2 is kept and ticks on an interval, and 3 runs while paused.
    pub struct Probe<const N: u8>(pub u32);
    pub struct Pose<const N: u8>;
    pub struct Usher;
}

pub struct Stance;
impl MachineKind for Stance {}

fn called(cx: &mut Cx, who: Who, hook: Hook) -> Result {
    let stage = cx.stage(cx.me());
    let allowed = match hook {
        Hook::Phase => stage == Stage::Playing && !cx.is_culled(cx.me(), Cull::Simulation),
        Hook::Event | Hook::Input => stage == Stage::Playing,
        Hook::EndPlay | Hook::PoolDespawned | Hook::Clear | Hook::Exit => stage.is_alive() || stage == Stage::Ending,
        Hook::PostClear => stage == Stage::Ending,
        Hook::BeginDestroy | Hook::FinishDestroy => stage == Stage::PendingKill,
        _ => stage.is_alive(),
    };
    assert!(allowed, "{hook:?} was called while {stage:?}");
    assert!(cx.parent(cx.me()).is_none_or(|parent| !cx.is_cleared(parent)), "a parent went before its child");
    cx.effect(Call { node: cx.me(), who, hook });
    improvise(cx)
}

macro_rules! hooks {
    ($($name:ident $(($argument:ty))? $hook:ident),*) => {$(
        fn $name(&mut self, $(_: $argument,)? cx: &mut Cx) -> Result {
            called(cx, self.who(), Hook::$hook)
        }
    )*};
}

macro_rules! shared_hooks {
    () => {
        hooks!(pool_spawned PoolSpawned, awake Awake, init Init, scene_awake SceneAwake, scene_start SceneStart);
        hooks!(begin_play BeginPlay, input(&mut Input) Input, before_simulate Phase, simulate Phase);
        hooks!(after_simulate Phase, end_play(EndReason) EndPlay, pool_despawned PoolDespawned, clear Clear);
    };
}

macro_rules! hears {
    ($this:ident: $($event:ty),*) => {$(
        $this.on(|this, _: &$event, cx| called(cx, this.who(), Hook::Event));
    )*};
}

impl Star {
    fn who(&self) -> Who {
        Who::Script
    }
}

impl Script for Star {
    fn describe(this: &mut Describe<Self>) {
        hears!(this: Ping, Pong, Ended, Culled);
    }
    shared_hooks!();
    hooks!(created Created, post_load(u32) Created, construct Construct, post_duplicate PostDuplicate);
    hooks!(post_init PostInit, post_clear PostClear, begin_destroy BeginDestroy, finish_destroy FinishDestroy);
    fn ready_to_finish_destroy(&mut self, cx: &mut Cx) -> Result<bool> {
        improvise(cx).map(|()| cx.rng().chance(0.7))
    }
}

impl<const N: u8> Probe<N> {
    pub fn who(&self) -> Who {
        Who::Probe(N, self.0)
    }
}

impl<const N: u8> Controller for Probe<N> {
    fn describe(this: &mut Describe<Self>) {
        hears!(this: Ping, Ended);
        match N {
            1 => _ = this.requires::<Probe<0>>(),
            2 => _ = this.kept().every(3),
            3 => {
                hears!(this: AnySpawned, AnyEnded);
                this.while_paused().priority(1).order(-1);
            }
            _ => {}
        }
    }
    shared_hooks!();
}

impl<const N: u8> Pose<N> {
    fn who(&self) -> Who {
        Who::Machine
    }
}

impl<const N: u8> State for Pose<N> {
    type Machine = Stance;
    fn describe(this: &mut DescribeState<Self>) {
        hears!(this: Ping, Ended);
        this.from_any().on(|_: &Pong, _| Some(Self)).from_any().after(secs(0.1), |_| Some(Self));
        this.from_any().when(|cx| cx.tick().is_multiple_of(7).then_some(Self));
    }
    hooks!(enter Enter, update Phase, exit Exit);
}

impl System for Usher {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(Group::of::<Probe<0>>().without::<Probe<3>>());
        this.setup(|_, cx| called(cx, Who::System, Hook::Enter)).teardown(|_, cx| called(cx, Who::System, Hook::Exit));
    }
}

pub const PREFABS: [&str; 5] = ["bullet", "swarm", "mine", "tower", "hero"];
pub const LEVELS: [&str; 3] = ["home", "cave", "empty"];

/// A `tight` app has limits that its programs often reach.
pub fn app(tight: bool) -> App {
    let [plain, kept] = [Prefab::new().with(Probe::<0>(0)), Prefab::new().with(Probe::<2>(0))];
    let star = plain.clone().with((Star, Probe::<1>(0)));
    let place = |names: &[&str]| names.iter().fold(Level::new(), |level, name| level.place(Prefab::extending(*name)));
    let mut app = App::builder();
    app.controller::<Star>("Star").controller::<Probe<0>>("Plain").controller::<Probe<1>>("Needy");
    app.controller::<Probe<2>>("Kept").controller::<Probe<3>>("Restless").system("Usher", Usher);
    app.machine::<Stance>("Stance").state::<Pose<0>>("Low").state::<Pose<1>>("High");
    app.event::<Ping>("Ping").event::<Pong>("Pong").effect::<Call>("Call").resource("Fuel", Fuel(20));
    app.prefab("bullet", kept.clone().life_span(secs(0.1)).pooled(Pool::new().prewarm(1).cap(3, AtCap::EndOldest)));
    app.prefab("mine", plain.clone().with(Machine::new(Pose::<0>)).pooled(Pool::new().cap(4, AtCap::Refuse)));
    let swarm = star.clone().part(kept.clone()).child(Prefab::extending("bullet")).child(kept);
    app.prefab("swarm", swarm.pooled(Pool::new().idle_limit(1)));
    app.prefab("tower", star.clone().part(plain.clone().child(star.clone())).with(Machine::new(Pose::<1>)));
    app.prefab("hero", star.with(Probe::<3>(0)).child(plain).persistent(true));
    app.level("home", place(&["tower", "hero", "mine"]))
        .level("cave", place(&["swarm", "mine"]))
        .level("empty", place(&[]));
    if tight {
        app.limits(|limits| (limits.actors, limits.hierarchy, limits.settle_rounds, limits.events) = (40, 4, 5, 3000));
    }
    app.first_level("home").build().unwrap()
}
