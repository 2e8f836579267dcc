//! lookup.

use crate::Transform;
use callboard_core::*;
use peers::N;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
struct Seeker {
    target: Actor,
    acc: u32,
}

impl Controller for Seeker {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        if let Ok(target) = cx.of::<Transform>(self.target) {
            self.acc = self.acc.wrapping_add(target.0.read());
        }
        Ok(())
    }
}

pub fn run(name: &str) {
    let app = App::builder().controller::<Transform>("Transform").controller::<Seeker>("Seeker").build().unwrap();
    let mut world = World::new(&app, 0);
    world.edit(|cx| {
        let actors: Vec<_> = (0..N).map(|id| cx.spawn(Transform(peers::Transform::new(id))).unwrap()).collect();
        for (id, &actor) in (0..N).zip(&actors) {
            cx.add(actor, Seeker { target: actors[peers::target(id)], acc: 0 }).unwrap();
        }
    });
    let checksum = |world: &mut World| {
        let hash = |actor| {
            peers::seeker_hash(&world.of::<Transform>(actor).unwrap().0, world.of::<Seeker>(actor).unwrap().acc)
        };
        peers::sum(world.actors::<Seeker>().map(hash))
    };
    peers::simple(name, world, |world, _| world.step(&Inputs::new()), checksum);
}
