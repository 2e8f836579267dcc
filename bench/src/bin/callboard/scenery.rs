//! snapshot_scenery. The game does not say which actors are scenery.

use crate::Transform;
use crate::actors::{Cooldown, Game, Health, Mover};
use callboard_core::*;
use peers::Actors;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
struct Decor(peers::Decor);

impl Controller for Decor {}

pub struct Stage {
    game: Game<Mover, Health, Cooldown>,
    /// Whether each tick also borrows all the scenery mutably, so that everything has to be copied.
    touched: bool,
}

impl Stage {
    pub fn new(touched: bool) -> Self {
        Self { game: Game::new(App::builder().controller::<Decor>("Decor")), touched }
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
        if self.touched {
            self.game.world.edit(|cx| {
                for prop in cx.actors::<Decor>() {
                    cx.several_mut::<(Transform, Decor)>([prop, prop]).unwrap();
                }
            });
        }
    }
    fn rows(&mut self) -> Vec<(u64, u64)> {
        self.game.rows()
    }
    fn save(&mut self) {
        self.game.save();
    }
    fn restore(&mut self) {
        self.game.restore();
    }
}

impl peers::Scenery for Stage {
    fn place(&mut self, id: u32) {
        let prop = (Transform(peers::Transform::new(id)), Decor(peers::Decor::new(id)));
        self.game.world.edit(|cx| cx.spawn(prop)).unwrap();
    }
    fn scenery_hash(&mut self) -> u64 {
        let world = &self.game.world;
        let hash = |prop| -> Result<u64> { Ok(world.of::<Decor>(prop)?.0.hash(&world.of::<Transform>(prop)?.0)) };
        peers::sum(world.actors::<Decor>().map(|prop| hash(prop).unwrap()))
    }
}
