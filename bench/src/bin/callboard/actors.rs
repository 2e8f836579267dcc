//! tick, aged, memory and snapshot.

use crate::Transform;
use callboard_core::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Mover(pub peers::Mover);

impl Controller for Mover {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Transform>();
    }
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        self.0.step(&mut cx.get_mut::<Transform>()?.0);
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Health(peers::Health);

impl Controller for Health {
    fn simulate(&mut self, _: &mut Cx) -> Result {
        self.0.step();
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Cooldown(peers::Cooldown);

impl Controller for Cooldown {
    fn simulate(&mut self, _: &mut Cx) -> Result {
        self.0.step();
        Ok(())
    }
}

pub struct Game {
    pub world: World,
    saved: Snapshot,
}

impl Game {
    pub fn new() -> Self {
        let mut app = App::builder();
        app.controller::<Transform>("Transform").controller::<Mover>("Mover");
        app.controller::<Health>("Health").controller::<Cooldown>("Cooldown");
        let world = World::new(&app.build().unwrap(), 0);
        Self { saved: world.snapshot(), world }
    }
}

impl peers::Actors for Game {
    fn spawn(&mut self, id: u32) -> u64 {
        let body = (Transform(peers::Transform::new(id)), Mover(peers::Mover::new(id)));
        let vitals = (Health(peers::Health::new(id)), Cooldown(peers::Cooldown::new(id)));
        self.world.edit(|cx| cx.spawn((body, vitals))).unwrap().to_bits()
    }
    fn despawn(&mut self, handle: u64) {
        assert!(self.world.edit(|cx| cx.destroy(Actor::from_bits(handle).unwrap())));
    }
    fn tick(&mut self) {
        self.world.step(&Inputs::new());
    }
    fn rows(&mut self) -> Vec<(u64, u64)> {
        let world = &self.world;
        let hash = |actor| -> Result<u64> {
            let (transform, mover) = (world.of::<Transform>(actor)?, world.of::<Mover>(actor)?);
            Ok(peers::actor_hash(
                &transform.0,
                &mover.0,
                &world.of::<Health>(actor)?.0,
                &world.of::<Cooldown>(actor)?.0,
            ))
        };
        world.actors::<Transform>().map(|actor| (actor.to_bits(), hash(actor).unwrap())).collect()
    }
    fn save(&mut self) {
        self.world.snapshot_into(&mut self.saved);
    }
    fn restore(&mut self) {
        self.world.restore(&self.saved);
    }
}
