//! snapshot_scenery, by the journal of `Game`.

use crate::{C, Game};
use bevy_ecs::prelude::*;
use peers::*;

pub struct Stage {
    game: Game,
    /// `None` if the game knows that its scenery never changes.
    saved: Option<Vec<(Entity, Transform, Decor)>>,
}

impl Stage {
    pub fn new(all: bool) -> Self {
        Self { game: Game::queries(), saved: all.then(Vec::new) }
    }
}

impl Actors for Stage {
    fn spawn(&mut self, id: u32) -> u64 {
        self.game.spawn(id)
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
    fn settle(&mut self) {
        self.game.settle();
    }
    fn save(&mut self) {
        self.game.save();
        let (Some(saved), world) = (&mut self.saved, &mut self.game.app.world) else { return };
        saved.clear();
        let mut query = world.query::<(Entity, &C<Transform>, &C<Decor>)>();
        query.iter(world).for_each(|(entity, t, d)| saved.push((entity, t.0, d.0)));
    }
    fn restore(&mut self) {
        self.game.restore();
        let (Some(saved), world) = (&self.saved, &mut self.game.app.world) else { return };
        let mut state = world.query::<(&mut C<Transform>, &mut C<Decor>)>();
        let mut query = state.query_mut(world);
        for &(entity, transform, decor) in saved {
            let (mut t, mut d) = query.get_mut(entity).unwrap();
            (t.0, d.0) = (transform, decor);
        }
    }
}

impl Scenery for Stage {
    fn place(&mut self, id: u32) {
        self.game.app.world.spawn((C(Transform::new(id)), C(Decor::new(id))));
    }
    fn scenery_hash(&mut self) -> u64 {
        let world = &mut self.game.app.world;
        sum(world.query::<(&C<Transform>, &C<Decor>)>().iter(world).map(|(t, d)| d.0.hash(&t.0)))
    }
}
