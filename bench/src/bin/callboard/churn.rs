//! churn, with the whole lifecycle, and churn_scan, by life spans.

use crate::Transform;
use callboard_core::*;
use peers::{BATCH, Tally};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Nothing moves in these workloads.
#[derive(Clone, Serialize, Deserialize)]
struct Mover(peers::Mover);

impl Controller for Mover {}

#[derive(Clone, Serialize, Deserialize)]
struct Life(peers::Life);

impl Controller for Life {
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        cx.resource_mut::<Tally>()?.begin();
        Ok(())
    }
    fn end_play(&mut self, _: EndReason, cx: &mut Cx) -> Result {
        cx.resource_mut::<Tally>()?.record(self.0.id);
        Ok(())
    }
}

fn values(id: u32) -> impl Bundle {
    (Transform(peers::Transform::new(id)), Mover(peers::Mover::new(id)), Life(peers::Life::new(id)))
}

struct Game {
    world: World,
    life_spans: bool,
    pooled: bool,
}

impl peers::Churn for Game {
    type Handle = Actor;
    fn spawn(&mut self, ids: Range<u32>, handles: &mut Vec<Actor>) {
        self.world.edit(|cx| {
            for id in ids {
                let values = values(id);
                let spawned = if self.pooled { cx.spawn(Spawn::prefab("mote").with(values)) } else { cx.spawn(values) };
                let actor = spawned.unwrap();
                if self.life_spans {
                    cx.set_life_span_of(actor, cx.ticks(peers::Life::new(id).expires - id / BATCH));
                }
                handles.push(actor);
            }
        });
    }
    /// The step is part of the cost, since it collects those that are pending kill.
    fn despawn(&mut self, handles: &[Actor]) {
        self.world.edit(|cx| handles.iter().for_each(|&actor| _ = cx.destroy(actor)));
        self.world.step(&Inputs::new());
    }
    fn expire(&mut self, _: u32) {
        self.world.step(&Inputs::new());
    }
    fn checksum(&mut self) -> u64 {
        let world = &self.world;
        let hash = |actor| -> Result<u64> {
            Ok(world.of::<Life>(actor)?.0.hash(&world.of::<Transform>(actor)?.0, &world.of::<Mover>(actor)?.0))
        };
        peers::sum(world.actors::<Life>().map(|actor| hash(actor).unwrap())) ^ world.resource::<Tally>().unwrap().hash()
    }
}

pub fn run(name: &str, pooled: bool) {
    let mut app = App::builder();
    app.controller::<Transform>("Transform").controller::<Mover>("Mover").controller::<Life>("Life");
    app.prefab("mote", Prefab::new().with(values(0)).pooled(Pool::new().idle_limit(2 * BATCH)));
    let app = app.resource("Tally", Tally::default()).build().unwrap();
    peers::churn(name, Game { world: World::new(&app, 0), life_spans: name == "churn_scan", pooled });
}
