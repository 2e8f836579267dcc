//! A steady tick allocates nothing.
//!
//! A tick is steady unless it loads or unloads a level, or an actor plays its first sequence in it and so gains a
//! controller. Buffers grow to fit the busiest moment, so each stretch is rehearsed before it is counted.

use callboard::{Inputs, prelude::*};
use swarm::{boss::Hull, ship::Ship};

use crate::support::*;

fn fly(world: &mut World, ticks: u32) -> Vec<Inputs> {
    let tick = |_| {
        let inputs = flown(world, &PLAYERS);
        step(world, &inputs);
        inputs
    };
    (0..ticks).map(tick).collect()
}

fn step(world: &mut World, inputs: &Inputs) {
    world.step(inputs);
    world.take_effects().for_each(drop);
}

/// Checks the next stretch of a game, and says how many of its ticks were not steady.
fn unsteady_among(inputs: &[Inputs], mut world: World) -> u32 {
    let levels = |world: &World| world.levels().map(|(id, _)| id).collect::<Vec<_>>();
    let sequenced = |world: &World| {
        let plays = |&node: &Actor| world.controllers(node).any(|name| name.ends_with("Sequences"));
        world.actors::<()>().filter(plays).collect::<Vec<_>>()
    };
    let (mut allocating, mut unsteady) = (Vec::new(), 0);
    for inputs in inputs {
        let before = (levels(&world), sequenced(&world));
        let count = allocation_counter::measure(|| step(&mut world, inputs)).count_total;
        if levels(&world) != before.0 || sequenced(&world).iter().any(|node| !before.1.contains(node)) {
            unsteady += 1;
        } else if count > 0 {
            allocating.push((world.tick(), count));
        }
    }
    assert_eq!((allocating, world.fault_count()), (vec![], 0), "these ticks allocated, so many times");
    unsteady
}

#[test]
fn a_steady_tick_of_the_runner_allocates_nothing() {
    let mut world = start(&runner::app().unwrap());
    fly(&mut world, 6_000);
    let before = world.snapshot();
    let inputs = fly(&mut world, 2_400);
    world.restore(&before);
    // The first tick after a restore builds the caches again.
    step(&mut world, &inputs[0]);
    let unsteady = unsteady_among(&inputs[1..], world);
    assert!((1..60).contains(&unsteady), "{unsteady}");
}

/// The ships and the boss last for ever, so that the boss goes round all its attacks.
#[test]
fn a_steady_tick_of_swarm_allocates_nothing() {
    let mut world = start(&sparse_swarm());
    fly(&mut world, 1);
    world.edit(|cx| {
        cx.actors::<Hull>().for_each(|hull| cx.of_mut::<Hull>(hull).unwrap().strength = u32::MAX);
        cx.actors::<Ship>().for_each(|ship| cx.of_mut::<Ship>(ship).unwrap().lives = u32::MAX);
    });
    fly(&mut world, 3_600);
    assert_eq!(unsteady_among(&fly(&mut world.clone(), 3_300), world), 0);
}
