//! A game that keeps every kind of record busy. Its counters wrap, since a forged save may hold any number.

use super::state;
use callboard_core::*;

pub const FEED: Button = Button::new("feed");
const LEAN: Axis = Axis::new("lean");

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Keeper {
    animals: Vec<Actor>,
    lost: u32,
    later: Option<Message>,
    wing: Option<LevelId>,
}

state! {
    pub struct Animal { pub x: f32, pub meals: u32 }
    pub struct Collar { pub lives: u32 }
    pub struct Ghost { pub waits: u32 }
    pub struct Clock(pub Time);
    pub struct Awake;
    pub struct Asleep { pub dreams: u32 }
    pub struct Meal(pub u32);
    pub struct Rename(pub String);
    pub struct Roar(pub u32);
    pub struct Takings { pub coins: u64 }
    pub struct Census { pub counted: usize }
    pub struct Vet { pub patients: u32, pub weighed: u32 }
}

impl Controller for Keeper {
    fn describe(this: &mut Describe<Self>) {
        this.on(|this, _: &Ended, _| {
            this.lost = this.lost.wrapping_add(1);
            Ok(())
        });
        this.on(|_, joined: &PlayerJoined, cx| {
            let me = cx.me();
            Ok(cx.possess(joined.player, me)?)
        });
        this.on(|_, rename: &Command<Rename>, cx| {
            let me = cx.me();
            Ok(cx.set_var(me, "sign", rename.value.0.as_str())?)
        });
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        self.animals.retain(|&animal| cx.is_alive(animal));
        if cx.input().pressed(FEED) {
            cx.broadcast(Meal(1));
            let roar = Roar(cx.rng().below(3));
            cx.effect(roar);
        }
        let (me, some) = (cx.me(), cx.rng().pick(&self.animals).copied());
        match (cx.rng().below(14), some) {
            (0..4, _) if self.animals.len() < 12 => {
                let spawn = Spawn::prefab(if cx.rng().chance(0.5) { "cub" } else { "lion" });
                let spawn = if cx.rng().chance(0.3) { spawn.deferred() } else { spawn.parent(me) };
                let animal = cx.spawn(spawn)?;
                cx.subscribe::<Ended>(animal)?;
                cx.send(animal, Meal(2));
                self.animals.push(animal);
            }
            (4, Some(animal)) => _ = cx.destroy(animal),
            (5, Some(animal)) => _ = cx.init(animal),
            (6, Some(animal)) => cx.set_time_scale(animal, 0.5)?,
            (7, Some(animal)) => cx.set_culled(animal, Cull::Simulation, !cx.is_culled(animal, Cull::Simulation))?,
            (8, Some(animal)) => cx.set_enabled::<Animal>(animal, !cx.is_enabled::<Animal>(animal))?,
            (9, Some(animal)) if cx.stage(animal) == Stage::Playing => _ = cx.add(animal, Clock(Time::ZERO))?,
            (10, _) => match self.wing.take() {
                Some(wing) => cx.remove_level(wing)?,
                None => self.wing = Some(cx.add_level("wing")?),
            },
            (11, _) => self.later.replace(Message::new(Meal(3))).into_iter().for_each(|meal| cx.broadcast(meal)),
            _ => cx.resource_mut::<Takings>()?.coins ^= cx.tagged("cat").len() as u64 + cx.named("cub").len() as u64,
        }
        Ok(())
    }
}

impl Controller for Animal {
    fn describe(this: &mut Describe<Self>) {
        this.on(|this, meal: &Meal, _| {
            this.meals = this.meals.wrapping_add(meal.0);
            Ok(())
        });
    }
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        Ok(cx.every(secs(0.11), Meal(1)).map(drop)?)
    }
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        self.x += cx.rng().float(-1.0..1.0) * cx.dt();
        Ok(())
    }
}

impl Controller for Collar {
    fn describe(this: &mut Describe<Self>) {
        this.kept();
    }
    fn begin_play(&mut self, _: &mut Cx) -> Result {
        self.lives = self.lives.wrapping_add(1);
        Ok(())
    }
}

impl Script for Ghost {
    fn ready_to_finish_destroy(&mut self, _: &mut Cx) -> Result<bool> {
        self.waits = self.waits.wrapping_add(1);
        Ok(self.waits > 20)
    }
}

impl Controller for Clock {
    fn describe(this: &mut Describe<Self>) {
        this.every(3);
    }
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        self.0 += cx.delta();
        Ok(())
    }
}

pub struct Mood;
impl MachineKind for Mood {}

impl State for Awake {
    type Machine = Mood;
    fn describe(this: &mut DescribeState<Self>) {
        this.from::<Asleep>().after(secs(0.2), |_| Some(Awake));
    }
}

impl State for Asleep {
    type Machine = Mood;
    fn describe(this: &mut DescribeState<Self>) {
        this.from::<Awake>().after(secs(0.3), |_| Some(Asleep { dreams: 0 }));
    }
    fn update(&mut self, _: &mut Cx) -> Result {
        self.dreams = self.dreams.wrapping_add(1);
        Ok(())
    }
}

impl System for Census {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.in_phase(Phase::AfterSimulate, |this, cx| {
            this.counted = this.counted.wrapping_add(cx.actor_count());
            Ok(())
        });
    }
}

impl System for Vet {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(Group::of::<Animal>().when(|animal: &Animal| animal.meals % 5 != 4));
        this.setup(|this, _| {
            this.patients = this.patients.wrapping_add(1);
            Ok(())
        });
        this.react_to_data(Trigger::event::<Meal>().debounce(secs(0.05)), |this, meal, _| {
            this.weighed = this.weighed.wrapping_add(meal.0);
            Ok(())
        });
    }
}

pub fn builder() -> AppBuilder {
    let animal = Prefab::new().with((Animal { x: 0.0, meals: 0 }, Machine::new(Awake))).tagged("cat");
    let keeper = Keeper { animals: Vec::new(), lost: 0, later: None, wing: None };
    let mut app = App::builder();
    app.name("Zoo").button(FEED, []).axis(LEAN, [], []);
    app.controller::<Keeper>("Keeper").controller::<Animal>("Animal").controller::<Collar>("Collar");
    app.controller::<Ghost>("Ghost").controller::<Clock>("Clock");
    app.machine::<Mood>("Mood").state::<Awake>("Awake").state::<Asleep>("Asleep");
    app.event::<Meal>("Meal").command::<Rename>("Rename").effect::<Roar>("Roar");
    app.resource("Takings", Takings { coins: 0 }).system("Census", Census { counted: 0 });
    app.system("Vet", Vet { patients: 0, weighed: 0 });
    let cub = animal.clone().with(Collar { lives: 0 }).named("cub").life_span(secs(0.7));
    app.prefab("cub", cub.pooled(Pool::new().prewarm(2).cap(4, AtCap::EndOldest)));
    app.prefab("lion", animal.with(Ghost { waits: 0 }).part(Prefab::new().with(Clock(Time::ZERO))));
    app.level("yard", Level::new().place(Prefab::new().with(keeper).named("keeper")).place(Prefab::new()));
    let wing = Level::new().place(Prefab::extending("lion").named("old").persistent(true));
    app.level("wing", wing.place(Prefab::extending("lion").handle_var("friend", "old"))).first_level("yard");
    app
}

pub fn app() -> App {
    builder().build().unwrap()
}

/// What the player does in a tick.
pub fn inputs(tick: u64) -> Inputs {
    let (mut inputs, mut rng) = (Inputs::new(), Rng::new(tick, 0));
    inputs
        .join(Player::FIRST)
        .hold(Player::FIRST, Controls::new(rng.below(2).into(), [tick as i16, 0, 0, 0, 0, 0, 0, 0]));
    if rng.chance(0.1) {
        inputs.command(Player::FIRST, Rename(format!("зоопарк {tick}")));
    }
    inputs
}

pub fn step(world: &mut World) {
    world.step(&inputs(world.tick() + 1));
}

pub fn after(app: &App, seed: u64, ticks: u64) -> World {
    let mut world = World::new(app, seed);
    (0..ticks).for_each(|_| step(&mut world));
    assert_eq!(world.fault_count(), 0);
    world
}
