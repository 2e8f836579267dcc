//! react, with a system that watches a controller.

use callboard_core::*;
use peers::{N, Tally, changed, lcg};
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Value(u32);

impl Controller for Value {}

#[derive(Clone, Serialize, Deserialize)]
struct Count(Tally);

impl System for Count {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(Group::of::<Value>()).react_to_data(Trigger::changed::<Value>(), |count, value, _| {
            count.0.record(value.0);
            Ok(())
        });
    }
}

/// The world has `times` as many members as the workload writes to.
pub fn run(name: &str, times: u32) {
    let app = App::builder().controller::<Value>("Value").system("Count", Count(Tally::default())).build().unwrap();
    let mut world = World::new(&app, 0);
    let actors: Vec<_> = world.edit(|cx| (0..N * times).map(|id| cx.spawn(Value(id)).unwrap()).collect());
    let tick = |world: &mut World, tick| {
        world.edit(|cx| {
            for at in changed(tick) {
                let value = cx.of_mut::<Value>(actors[at]).unwrap();
                value.0 = lcg(value.0);
            }
        });
        world.step(&Inputs::new());
    };
    peers::simple(name, world, tick, |world| world.system::<Count>().unwrap().0.hash());
}
