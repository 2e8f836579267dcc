//! mixed. Queries are prepared, timers are a wheel, events are a list, and a child holds its parent's handle.

use hecs::{Component, Entity, EntityBuilder, PreparedQuery, Query, Without, World};
use peers::mixed::{self, Armour, Items, Mixed, Steering, Thought, Trail, Wheel};
use peers::{Transform, sum};
use std::ops::Range;

/// The marker that moves a culled entity to another archetype.
struct Culled;

/// The other way to cull: a flag that every pass tests.
struct Active(bool);

struct Follow(Trail, Entity);

type Hits = Vec<(Entity, u32)>;
type Pass = Box<dyn FnMut(&mut World, &mut Hits)>;

/// Runs `hook` on the entities that match `Q` and are not culled.
fn pass<Q: Query + 'static>(flags: bool, hook: impl Fn(Q::Item<'_>, &mut Hits) + 'static) -> Pass {
    if flags {
        let mut query = PreparedQuery::<(Q, &Active)>::new();
        Box::new(move |world, hits| query.query_mut(world).filter(|row| row.1.0).for_each(|row| hook(row.0, hits)))
    } else {
        let mut query = PreparedQuery::<Without<Q, &Culled>>::new();
        Box::new(move |world, hits| query.query_mut(world).for_each(|row| hook(row, hits)))
    }
}

trait Rule: Component {
    fn new(id: u32, foe: Entity) -> Self;
    fn pass(flags: bool) -> Pass;
    fn hash(&self) -> u64;
}

struct Steer<const K: u32>(Steering);

impl<const K: u32> Rule for Steer<K> {
    fn new(id: u32, _: Entity) -> Self {
        Self(Steering::new(id))
    }
    fn pass(flags: bool) -> Pass {
        #[inline(never)]
        fn hook<const K: u32>(steer: &mut Steer<K>, body: &mut Transform) {
            steer.0.step(K, body);
        }
        pass::<(&mut Self, &mut Transform)>(flags, |(steer, body), _| hook(steer, body))
    }
    fn hash(&self) -> u64 {
        self.0.hash()
    }
}

struct Think<const K: u32>(Thought, Entity);

impl<const K: u32> Rule for Think<K> {
    fn new(id: u32, foe: Entity) -> Self {
        Self(Thought::new(id), foe)
    }
    fn pass(flags: bool) -> Pass {
        #[inline(never)]
        fn hook<const K: u32>(think: &mut Think<K>, hits: &mut Hits) {
            if let Some(damage) = think.0.step(K) {
                hits.push((think.1, damage));
            }
        }
        pass::<&mut Self>(flags, |think, hits| hook(think, hits))
    }
    fn hash(&self) -> u64 {
        self.0.hash()
    }
}

struct Bag<const K: u32>(Items);

impl<const K: u32> Rule for Bag<K> {
    fn new(id: u32, _: Entity) -> Self {
        Self(Items::new(id))
    }
    fn pass(flags: bool) -> Pass {
        #[inline(never)]
        fn hook<const K: u32>(bag: &mut Bag<K>) {
            bag.0.step(K);
        }
        pass::<&mut Self>(flags, |bag, _| hook(bag))
    }
    fn hash(&self) -> u64 {
        self.0.hash()
    }
}

struct RuleCode {
    add: fn(&mut EntityBuilder, u32, Entity),
    pass: fn(bool) -> Pass,
    hash: fn(&World, Entity) -> u64,
}

const fn code<R: Rule>() -> RuleCode {
    RuleCode {
        add: |builder, id, foe| _ = builder.add(R::new(id, foe)),
        pass: R::pass,
        hash: |world, entity| world.get::<&R>(entity).unwrap().hash(),
    }
}

static RULES: [RuleCode; mixed::RULES] = peers::each_rule!(code);

pub struct Game {
    world: World,
    flags: bool,
    entities: Vec<Entity>,
    passes: Vec<Pass>,
    alarms: Wheel<Entity>,
    hits: Hits,
}

impl Game {
    pub fn new(n: u32, flags: bool) -> Self {
        let (mut world, mut alarms, mut builder) = (World::new(), Wheel::default(), EntityBuilder::new());
        let entities: Vec<_> = (0..n).map(|_| world.spawn(())).collect();
        for (id, &entity) in (0..).zip(&entities) {
            builder.add(Transform::new(id)).add(Armour::default());
            if flags {
                builder.add(Active(true));
            }
            if let Some(parent) = mixed::parent(id) {
                builder.add(Follow(Trail::default(), entities[parent]));
            }
            if mixed::has_alarm(mixed::kind(id)) {
                alarms.set(0, entity, mixed::alarm_period(id));
            }
            let foe = entities[mixed::foe(id, entities.len())];
            mixed::rules(mixed::kind(id)).for_each(|rule| (RULES[rule].add)(&mut builder, id, foe));
            world.insert(entity, builder.build()).unwrap();
        }
        let passes = RULES.iter().map(|rule| (rule.pass)(flags)).collect();
        Self { world, flags, entities, passes, alarms, hits: vec![] }
    }
}

impl Mixed for Game {
    fn cull(&mut self, changes: &[(Range<usize>, bool)]) {
        for (family, culled) in changes {
            for &entity in &self.entities[family.clone()] {
                match (self.flags, culled) {
                    (true, _) => self.world.query_one_mut::<&mut Active>(entity).unwrap().0 = !culled,
                    (false, true) => self.world.insert_one(entity, Culled).unwrap(),
                    (false, false) => _ = self.world.remove_one::<Culled>(entity).unwrap(),
                }
            }
        }
    }
    fn tick(&mut self, now: u32) {
        #[inline(never)]
        fn follow(follow: &mut Follow, bodies: &hecs::ViewBorrow<&Transform>) {
            follow.0.step(bodies.get(follow.1).unwrap());
        }
        let world = &mut self.world;
        self.alarms.turn(now, |entity| world.query_one_mut::<&mut Armour>(entity).unwrap().mend());
        self.passes.iter_mut().for_each(|pass| pass(world, &mut self.hits));
        self.hits.drain(..).for_each(|(foe, damage)| world.query_one_mut::<&mut Armour>(foe).unwrap().hit(damage));
        let bodies = world.view::<&Transform>();
        if self.flags {
            let mut children = world.query::<(&mut Follow, &Active)>();
            children.iter().filter(|row| row.1.0).for_each(|row| follow(row.0, &bodies));
        } else {
            world.query::<Without<&mut Follow, &Culled>>().iter().for_each(|row| follow(row, &bodies));
        }
    }
    fn checksum(&mut self) -> u64 {
        let world = &self.world;
        sum((0..).zip(&self.entities).flat_map(|(id, &entity)| {
            let body =
                mixed::body_hash(&world.get::<&Transform>(entity).unwrap(), &world.get::<&Armour>(entity).unwrap());
            let trail = world.get::<&Follow>(entity).map_or(0, |follow| follow.0.hash());
            mixed::rules(mixed::kind(id)).map(move |rule| (RULES[rule].hash)(world, entity)).chain([body, trail])
        }))
    }
}
