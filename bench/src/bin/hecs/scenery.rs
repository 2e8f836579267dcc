//! snapshot_scenery.

use crate::Game;
use hecs::Entity;
use peers::*;

impl Scenery for Game {
    fn place(&mut self, id: u32) {
        self.world.spawn((Transform::new(id), Decor::new(id)));
    }
    fn scenery_hash(&mut self) -> u64 {
        sum(self.world.query_mut::<(&Transform, &Decor)>().into_iter().map(|(t, d)| d.hash(t)))
    }
}

type Body = (Transform, Mover, Health, Cooldown);

/// A game that knows that its scenery never changes, and saves only the rest.
#[derive(Default)]
pub struct Moving {
    game: Game,
    saved: Vec<(Entity, Body)>,
    born: Vec<Entity>,
    missing: Vec<(Entity, Body)>,
}

impl Actors for Moving {
    fn spawn(&mut self, id: u32) -> u64 {
        let handle = self.game.spawn(id);
        self.born.extend(Entity::from_bits(handle));
        handle
    }
    fn despawn(&mut self, handle: u64) {
        self.game.despawn(handle);
    }
    fn tick(&mut self) {
        self.game.tick();
    }
    fn rows(&mut self) -> Vec<(u64, u64)> {
        self.game.rows()
    }
    fn save(&mut self) {
        self.born.clear();
        self.saved.clear();
        let query = self.game.world.query_mut::<(Entity, &Transform, &Mover, &Health, &Cooldown)>();
        query.into_iter().for_each(|(e, t, m, h, c)| self.saved.push((e, (*t, *m, *h, *c))));
    }
    fn restore(&mut self) {
        let world = &mut self.game.world;
        self.born.drain(..).for_each(|entity| _ = world.despawn(entity));
        let mut view = world.view_mut::<(&mut Transform, &mut Mover, &mut Health, &mut Cooldown)>();
        for &(entity, body) in &self.saved {
            match view.get_mut(entity) {
                Some((t, m, h, c)) => (*t, *m, *h, *c) = body,
                None => self.missing.push((entity, body)),
            }
        }
        drop(view);
        self.missing.drain(..).for_each(|(entity, body)| world.spawn_at(entity, body));
    }
}

impl Scenery for Moving {
    fn place(&mut self, id: u32) {
        self.game.place(id);
    }
    fn scenery_hash(&mut self) -> u64 {
        self.game.scenery_hash()
    }
}
