//! mixed. Change detection is bypassed, timers are a wheel, events are a list, and a child holds its parent's handle.

use crate::{App, C, Now};
use bevy_ecs::bundle::{BundleScratch, BundleWriter};
use bevy_ecs::prelude::*;
use peers::mixed::{self, Armour, Items, Mixed, Steering, Thought, Trail, Wheel};
use peers::{Transform, sum};
use std::ops::Range;

#[derive(Component)]
struct Culled;

#[derive(Component)]
struct Follow(Trail, Entity);

#[derive(Resource, Default)]
struct Hits(Vec<(Entity, u32)>);

#[derive(Resource)]
struct Alarms(Wheel<Entity>);

/// Each system has a set of its own, so that the sets can be chained.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Turn(usize);

trait Rule: Component {
    fn new(id: u32, foe: Entity) -> Self;
    fn schedule(schedule: &mut Schedule, turn: Turn);
    fn hash(&self) -> u64;
}

#[derive(Component)]
struct Steer<const K: u32>(Steering);

impl<const K: u32> Rule for Steer<K> {
    fn new(id: u32, _: Entity) -> Self {
        Self(Steering::new(id))
    }
    fn schedule(schedule: &mut Schedule, turn: Turn) {
        #[inline(never)]
        fn hook<const K: u32>(steer: &mut Steer<K>, body: &mut Transform) {
            steer.0.step(K, body);
        }
        let system = |mut q: Query<(&mut Self, &mut C<Transform>), Without<Culled>>| {
            q.iter_mut()
                .for_each(|(mut s, mut t)| hook(s.bypass_change_detection(), &mut t.bypass_change_detection().0));
        };
        schedule.add_systems(system.in_set(turn));
    }
    fn hash(&self) -> u64 {
        self.0.hash()
    }
}

#[derive(Component)]
struct Think<const K: u32>(Thought, Entity);

impl<const K: u32> Rule for Think<K> {
    fn new(id: u32, foe: Entity) -> Self {
        Self(Thought::new(id), foe)
    }
    fn schedule(schedule: &mut Schedule, turn: Turn) {
        #[inline(never)]
        fn hook<const K: u32>(think: &mut Think<K>, hits: &mut Hits) {
            if let Some(damage) = think.0.step(K) {
                hits.0.push((think.1, damage));
            }
        }
        let system = |mut q: Query<&mut Self, Without<Culled>>, mut hits: ResMut<Hits>| {
            let hits = &mut *hits;
            q.iter_mut().for_each(|mut think| hook(think.bypass_change_detection(), hits));
        };
        schedule.add_systems(system.in_set(turn));
    }
    fn hash(&self) -> u64 {
        self.0.hash()
    }
}

#[derive(Component)]
struct Bag<const K: u32>(Items);

impl<const K: u32> Rule for Bag<K> {
    fn new(id: u32, _: Entity) -> Self {
        Self(Items::new(id))
    }
    fn schedule(schedule: &mut Schedule, turn: Turn) {
        #[inline(never)]
        fn hook<const K: u32>(bag: &mut Bag<K>) {
            bag.0.step(K);
        }
        let system = |mut q: Query<&mut Self, Without<Culled>>| {
            q.iter_mut().for_each(|mut bag| hook(bag.bypass_change_detection()));
        };
        schedule.add_systems(system.in_set(turn));
    }
    fn hash(&self) -> u64 {
        self.0.hash()
    }
}

fn push(bundle: &mut BundleWriter, world: &mut World, component: impl Component) {
    // SAFETY: there is only one world.
    unsafe { bundle.push_component(&mut world.components_registrator(), component) };
}

struct RuleCode {
    push: fn(&mut BundleWriter, &mut World, u32, Entity),
    schedule: fn(&mut Schedule, Turn),
    hash: fn(&World, Entity) -> u64,
}

const fn code<R: Rule>() -> RuleCode {
    RuleCode {
        push: |bundle, world, id, foe| push(bundle, world, R::new(id, foe)),
        schedule: R::schedule,
        hash: |world, entity| world.get::<R>(entity).unwrap().hash(),
    }
}

static RULES: [RuleCode; mixed::RULES] = peers::each_rule!(code);

fn ring(mut alarms: ResMut<Alarms>, now: Res<Now>, mut q: Query<&mut C<Armour>>) {
    alarms.0.turn(now.0, |entity| q.get_mut(entity).unwrap().bypass_change_detection().0.mend());
}

fn deliver(mut hits: ResMut<Hits>, mut q: Query<&mut C<Armour>>) {
    hits.0.drain(..).for_each(|(foe, damage)| q.get_mut(foe).unwrap().bypass_change_detection().0.hit(damage));
}

fn follow(mut children: Query<&mut Follow, Without<Culled>>, bodies: Query<&C<Transform>>) {
    #[inline(never)]
    fn hook(follow: &mut Follow, bodies: &Query<&C<Transform>>) {
        follow.0.step(&bodies.get(follow.1).unwrap().0);
    }
    children.iter_mut().for_each(|mut follow| hook(follow.bypass_change_detection(), &bodies));
}

pub struct Game {
    app: App,
    entities: Vec<Entity>,
}

impl Game {
    pub fn new(n: u32) -> Self {
        let mut app = App::new((ring.in_set(Turn(0)), (deliver, follow).chain().after(Turn(mixed::RULES))));
        for (before, rule) in RULES.iter().enumerate() {
            app.schedule.configure_sets(Turn(before + 1).after(Turn(before)));
            (rule.schedule)(&mut app.schedule, Turn(before + 1));
        }
        let (world, mut alarms, mut scratch) = (&mut app.world, Wheel::default(), BundleScratch::default());
        let entities: Vec<_> =
            world.spawn_batch((0..n).map(|id| (C(Transform::new(id)), C(Armour::default())))).collect();
        for (id, &entity) in (0..).zip(&entities) {
            if mixed::has_alarm(mixed::kind(id)) {
                alarms.set(0, entity, mixed::alarm_period(id));
            }
            // In one insertion, since each step on the way would leave an empty archetype for queries to visit.
            let (mut bundle, foe) = (scratch.writer(), entities[mixed::foe(id, entities.len())]);
            if let Some(parent) = mixed::parent(id) {
                push(&mut bundle, world, Follow(Trail::default(), entities[parent]));
            }
            mixed::rules(mixed::kind(id)).for_each(|rule| (RULES[rule].push)(&mut bundle, world, id, foe));
            // SAFETY: everything in the bundle was registered with this world.
            unsafe { bundle.write(&mut world.entity_mut(entity)) };
        }
        world.insert_resource(Alarms(alarms));
        world.init_resource::<Hits>();
        Self { app, entities }
    }
}

impl Mixed for Game {
    fn cull(&mut self, changes: &[(Range<usize>, bool)]) {
        for (family, culled) in changes {
            for &entity in &self.entities[family.clone()] {
                let mut entity = self.app.world.entity_mut(entity);
                _ = if *culled { entity.insert(Culled) } else { entity.remove::<Culled>() };
            }
        }
    }
    fn tick(&mut self, now: u32) {
        self.app.update(now);
    }
    fn checksum(&mut self) -> u64 {
        let world = &self.app.world;
        sum((0..).zip(&self.entities).flat_map(|(id, &entity)| {
            let (body, armour) = (world.get::<C<Transform>>(entity).unwrap(), world.get::<C<Armour>>(entity).unwrap());
            let own = [mixed::body_hash(&body.0, &armour.0), world.get::<Follow>(entity).map_or(0, |f| f.0.hash())];
            mixed::rules(mixed::kind(id)).map(move |rule| (RULES[rule].hash)(world, entity)).chain(own)
        }))
    }
}
