//! callboard's side of `mixed`, as plain game code. Its 60 types are slow to compile, so it is a program of its own.

use callboard_core::*;
use peers::mixed::{self, Items, Mixed, Steering, Thought, Trail};
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Transform(peers::Transform);

impl Controller for Transform {}

#[derive(Clone, Serialize, Deserialize)]
struct Hit(u32);

#[derive(Clone, Default, Serialize, Deserialize)]
struct Armour(mixed::Armour);

impl Controller for Armour {
    fn describe(this: &mut Describe<Self>) {
        this.on(|armour, hit: &Hit, _| {
            armour.0.hit(hit.0);
            Ok(())
        });
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Ring;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Alarm {
    period: u32,
}

impl Controller for Alarm {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Armour>().on(|_, _: &Ring, cx| {
            cx.get_mut::<Armour>()?.0.mend();
            Ok(())
        });
    }
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        cx.every(cx.ticks(self.period), Ring)?;
        Ok(())
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Follow(Trail);

impl Controller for Follow {
    #[inline(never)]
    fn after_simulate(&mut self, cx: &mut Cx) -> Result {
        if let Some(parent) = cx.parent(cx.me()) {
            self.0.step(&cx.of::<Transform>(parent)?.0);
        }
        Ok(())
    }
}

trait Rule: Controller + Default {
    fn new(id: u32, foe: Actor) -> Self;
    fn hash(&self) -> u64;
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Steer<const K: u32>(Steering);

impl<const K: u32> Controller for Steer<K> {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Transform>();
    }
    #[inline(never)]
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        self.0.step(K, &mut cx.get_mut::<Transform>()?.0);
        Ok(())
    }
}

impl<const K: u32> Rule for Steer<K> {
    fn new(id: u32, _: Actor) -> Self {
        Self(Steering::new(id))
    }
    fn hash(&self) -> u64 {
        self.0.hash()
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Think<const K: u32>(Thought, Option<Actor>);

impl<const K: u32> Controller for Think<K> {
    #[inline(never)]
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        if let Some(damage) = self.0.step(K)
            && let Some(foe) = self.1
        {
            cx.send(foe, Hit(damage));
        }
        Ok(())
    }
}

impl<const K: u32> Rule for Think<K> {
    fn new(id: u32, foe: Actor) -> Self {
        Self(Thought::new(id), Some(foe))
    }
    fn hash(&self) -> u64 {
        self.0.hash()
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Bag<const K: u32>(Items);

impl<const K: u32> Controller for Bag<K> {
    #[inline(never)]
    fn simulate(&mut self, _: &mut Cx) -> Result {
        self.0.step(K);
        Ok(())
    }
}

impl<const K: u32> Rule for Bag<K> {
    fn new(id: u32, _: Actor) -> Self {
        Self(Items::new(id))
    }
    fn hash(&self) -> u64 {
        self.0.hash()
    }
}

/// What setting up and checking need of one rule, so that they can pick it by number.
struct RuleCode {
    register: fn(&mut AppBuilder, &'static str),
    add_to: fn(Prefab) -> Prefab,
    set: fn(&mut WorldCx, Actor, u32, Actor),
    hash: fn(&World, Actor) -> u64,
}

const fn code<R: Rule>() -> RuleCode {
    RuleCode {
        register: |app, name| _ = app.controller::<R>(name),
        add_to: |prefab| prefab.with(R::default()),
        set: |cx, actor, id, foe| *cx.of_mut::<R>(actor).unwrap() = R::new(id, foe),
        hash: |world, actor| world.of::<R>(actor).unwrap().hash(),
    }
}

static RULES: [RuleCode; mixed::RULES] = peers::each_rule!(code);

fn app() -> Result<App> {
    let mut app = App::builder();
    app.controller::<Transform>("Transform").controller::<Armour>("Armour").event::<Hit>("Hit");
    app.controller::<Alarm>("Alarm").event::<Ring>("Ring").controller::<Follow>("Follow");
    for (number, rule) in RULES.iter().enumerate() {
        (rule.register)(&mut app, format!("Rule{number}").leak());
    }
    for kind in 0..mixed::KINDS {
        let mut prefab = Prefab::new().with((Transform::default(), Armour::default()));
        if mixed::has_alarm(kind) {
            prefab = prefab.with(Alarm::default());
        }
        if mixed::follows(kind) {
            prefab = prefab.with(Follow::default());
        }
        app.prefab(format!("kind{kind}"), mixed::rules(kind).fold(prefab, |prefab, rule| (RULES[rule].add_to)(prefab)));
    }
    Ok(app.build()?)
}

fn populate(cx: &mut WorldCx, n: u32) -> Result<Vec<Actor>> {
    let mut actors: Vec<Actor> = vec![];
    for id in 0..n {
        let prefab = format!("kind{}", mixed::kind(id));
        let spawn = Spawn::prefab(&prefab).with(Transform(peers::Transform::new(id)));
        actors.push(cx.spawn(mixed::parent(id).map(|at| actors[at]).into_iter().fold(spawn, Spawn::parent))?);
    }
    for (id, &actor) in (0..).zip(&actors) {
        if let Ok(alarm) = cx.of_mut::<Alarm>(actor) {
            alarm.period = mixed::alarm_period(id);
        }
        let foe = actors[mixed::foe(id, actors.len())];
        mixed::rules(mixed::kind(id)).for_each(|rule| (RULES[rule].set)(cx, actor, id, foe));
    }
    Ok(actors)
}

struct Game {
    world: World,
    actors: Vec<Actor>,
}

impl Game {
    fn new(n: u32) -> Self {
        let mut world = World::new(&app().unwrap(), 0);
        Self { actors: world.edit(|cx| populate(cx, n)).unwrap(), world }
    }
}

impl Mixed for Game {
    fn cull(&mut self, changes: &[(Range<usize>, bool)]) {
        self.world.edit(|cx| {
            for (family, culled) in changes {
                cx.set_culled(self.actors[family.start], Cull::Simulation, *culled).unwrap();
            }
        });
    }
    fn tick(&mut self, _: u32) {
        self.world.step(&Inputs::new());
    }
    fn checksum(&mut self) -> u64 {
        let world = &self.world;
        peers::sum((0..).zip(&self.actors).flat_map(|(id, &actor)| {
            let body =
                mixed::body_hash(&world.of::<Transform>(actor).unwrap().0, &world.of::<Armour>(actor).unwrap().0);
            let trail = world.of::<Follow>(actor).map_or(0, |follow| follow.0.hash());
            mixed::rules(mixed::kind(id)).map(move |rule| (RULES[rule].hash)(world, actor)).chain([body, trail])
        }))
    }
}

fn main() {
    peers::run(&[(mixed::MIXED, "-", |w| mixed::run(w, Game::new))]);
}
