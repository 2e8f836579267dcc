//! bones_ecs, whose snapshot is a clone of the world. Its capacity is fixed at build time, here at 2^20 entities, and
//! joins and clones cost by that capacity. So it is left out of the 10k workloads, for which one would build it smaller.

use bones_ecs::prelude::*;
use peers::{Actors, Agent, Churn, N, Scenery, Tally, actor_hash, changed, lcg, seeker_hash, simple, sum, target};
use std::ops::Range;

macro_rules! components {
    ($($name:ident($($field:ty),*))*) => {$(
        #[derive(HasSchema, Clone, Copy, Default)]
        struct $name($($field),*);
    )*};
}

components! {
    Transform(peers::Transform) Mover(peers::Mover) Health(peers::Health) Cooldown(peers::Cooldown)
    Decor(peers::Decor) Life(peers::Life) Brain(Agent, u8) Seeker(Entity, u32) Number(u32)
}

fn bits(entity: Entity) -> u64 {
    u64::from(entity.generation()) << 32 | u64::from(entity.index())
}

/// Spawns the values, which are all of one type.
fn populate<T: HasSchema>(world: &World, values: impl Iterator<Item = T>) -> Vec<Entity> {
    let (mut entities, mut store) = (world.resource_mut::<Entities>(), world.component_mut::<T>());
    let spawn = |value| {
        let entity = entities.create();
        store.insert(entity, value);
        entity
    };
    values.map(spawn).collect()
}

#[derive(Default)]
struct Game {
    world: World,
    saved: World,
    /// Whether `tick` joins by `iter_with`, or by a look-up for each entity.
    joins: bool,
}

impl Actors for Game {
    fn spawn(&mut self, id: u32) -> u64 {
        let entity = self.world.resource_mut::<Entities>().create();
        self.world.component_mut().insert(entity, Transform(peers::Transform::new(id)));
        self.world.component_mut().insert(entity, Mover(peers::Mover::new(id)));
        self.world.component_mut().insert(entity, Health(peers::Health::new(id)));
        self.world.component_mut().insert(entity, Cooldown(peers::Cooldown::new(id)));
        bits(entity)
    }
    fn despawn(&mut self, handle: u64) {
        self.world.resource_mut::<Entities>().kill(Entity::new(handle as u32, (handle >> 32) as u32));
        self.world.maintain();
    }
    fn tick(&mut self) {
        let (world, entities) = (&self.world, self.world.resource::<Entities>());
        let (mut transforms, movers) = (world.component_mut::<Transform>(), world.component::<Mover>());
        if self.joins {
            entities.iter_with((&mut transforms, &movers)).for_each(|(_, (t, m))| m.0.step(&mut t.0));
        } else {
            for entity in entities.iter() {
                if let (Some(t), Some(m)) = (transforms.get_mut(entity), movers.get(entity)) {
                    m.0.step(&mut t.0);
                }
            }
        }
        world.component_mut::<Health>().iter_mut().for_each(|health| health.0.step());
        world.component_mut::<Cooldown>().iter_mut().for_each(|cooldown| cooldown.0.step());
    }
    fn rows(&mut self) -> Vec<(u64, u64)> {
        let (w, entities) = (&self.world, self.world.resource::<Entities>());
        let (t, m) = (w.component::<Transform>(), w.component::<Mover>());
        let (h, c) = (w.component::<Health>(), w.component::<Cooldown>());
        let rows = entities.iter_with((&t, &m, &h, &c));
        rows.map(|(e, (t, m, h, c))| (bits(e), actor_hash(&t.0, &m.0, &h.0, &c.0))).collect()
    }
    fn save(&mut self) {
        self.saved = self.world.clone();
    }
    fn restore(&mut self) {
        self.world = self.saved.clone();
    }
}

impl Scenery for Game {
    fn place(&mut self, id: u32) {
        let entity = self.world.resource_mut::<Entities>().create();
        self.world.component_mut().insert(entity, Transform(peers::Transform::new(id)));
        self.world.component_mut().insert(entity, Decor(peers::Decor::new(id)));
    }
    fn scenery_hash(&mut self) -> u64 {
        let (t, d) = (self.world.component::<Transform>(), self.world.component::<Decor>());
        sum(self.world.resource::<Entities>().iter_with((&t, &d)).map(|(_, (t, d))| d.0.hash(&t.0)))
    }
}

/// bones has no hooks, so they are calls written at the spawn and despawn sites.
#[derive(Default)]
struct Pool {
    world: World,
    due: Vec<Entity>,
    tally: Tally,
}

impl Churn for Pool {
    type Handle = Entity;
    fn spawn(&mut self, ids: Range<u32>, handles: &mut Vec<Entity>) {
        let (w, mut entities) = (&self.world, self.world.resource_mut::<Entities>());
        let (mut transforms, mut movers, mut lives) = (w.component_mut(), w.component_mut(), w.component_mut());
        for id in ids {
            let entity = entities.create();
            transforms.insert(entity, Transform(peers::Transform::new(id)));
            movers.insert(entity, Mover(peers::Mover::new(id)));
            lives.insert(entity, Life(peers::Life::new(id)));
            self.tally.begin();
            handles.push(entity);
        }
    }
    fn despawn(&mut self, handles: &[Entity]) {
        let (mut entities, lives) = (self.world.resource_mut::<Entities>(), self.world.component::<Life>());
        for &entity in handles {
            self.tally.record(lives.get(entity).unwrap().0.id);
            entities.kill(entity);
        }
        drop((entities, lives));
        self.world.maintain();
    }
    fn expire(&mut self, now: u32) {
        let mut due = std::mem::take(&mut self.due);
        let (entities, lives) = (self.world.resource::<Entities>(), self.world.component::<Life>());
        due.clear();
        due.extend(entities.iter().filter(|&entity| lives.get(entity).is_some_and(|life| life.0.expires == now)));
        drop((entities, lives));
        self.despawn(&due);
        self.due = due;
    }
    fn checksum(&mut self) -> u64 {
        let (w, entities) = (&self.world, self.world.resource::<Entities>());
        let (l, t, m) = (w.component::<Life>(), w.component::<Transform>(), w.component::<Mover>());
        sum(entities.iter_with((&l, &t, &m)).map(|(_, (l, t, m))| l.0.hash(&t.0, &m.0))) ^ self.tally.hash()
    }
}

fn fsm(name: &str) {
    let world = World::new();
    populate(&world, (0..N).map(Agent::entered).map(|(agent, state)| Brain(agent, state)));
    let tick = |world: &mut World, _| {
        for Brain(agent, state) in world.component_mut::<Brain>().iter_mut() {
            if let Some(next) = agent.step(*state) {
                *state = next;
            }
        }
    };
    simple(name, world, tick, |world| sum(world.component::<Brain>().iter().map(|brain| brain.0.hash(brain.1))));
}

/// bones detects no changes, so the game keeps a list.
fn react(name: &str) {
    let world = World::new();
    let (handles, mut dirty) = (populate(&world, (0..N).map(Number)), vec![]);
    let tick = |(world, tally): &mut (World, Tally), tick| {
        let mut numbers = world.component_mut::<Number>();
        for i in changed(tick) {
            let number = numbers.get_mut(handles[i]).unwrap();
            number.0 = lcg(number.0);
            dirty.push(handles[i]);
        }
        dirty.drain(..).for_each(|entity| tally.record(numbers.get(entity).unwrap().0));
    };
    simple(name, (world, Tally::default()), tick, |w| w.1.hash());
}

fn lookup(name: &str) {
    let world = World::new();
    let handles = populate(&world, (0..N).map(|id| Transform(peers::Transform::new(id))));
    (0..N).zip(&handles).for_each(|(id, &e)| _ = world.component_mut().insert(e, Seeker(handles[target(id)], 0)));
    let tick = |world: &mut World, _| {
        let (entities, transforms) = (world.resource::<Entities>(), world.component::<Transform>());
        for seeker in world.component_mut::<Seeker>().iter_mut() {
            // A store ignores generations, so whether the handle is live is a question of its own.
            let found = transforms.get(seeker.0).filter(|_| entities.is_alive(seeker.0));
            seeker.1 = seeker.1.wrapping_add(found.map_or(0, |t| t.0.read()));
        }
    };
    simple(name, world, tick, |world| {
        let (t, s) = (world.component::<Transform>(), world.component::<Seeker>());
        sum(world.resource::<Entities>().iter_with((&t, &s)).map(|(_, (t, s))| seeker_hash(&t.0, s.1)))
    });
}

fn main() {
    peers::run(&[
        ("tick_100k tick_1m memory_1m aged_100k snapshot_100k", "-", |w| peers::actors(w, Game::default)),
        ("tick_100k tick_1m aged_100k", "joins", |w| peers::actors(w, || Game { joins: true, ..Game::default() })),
        ("snapshot_scenery", "all", |_| peers::scenery(Game::default())),
        (peers::CHURN, "-", |w| peers::churn(w, Pool::default())),
        ("fsm", "enum", fsm),
        ("react", "list", react),
        ("lookup", "-", lookup),
    ]);
}
