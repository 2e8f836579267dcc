//! The game `swarm` at the height of its storm, with two players. Only callboard has these workloads.

use facade::{History, Inputs, prelude::*};
use peers::{median, nanos};
use swarm::{boss::Hull, bullet::Bullet, ship::Ship};

const BULLETS: usize = 20_000;
/// By this tick the boss has been through all its attacks.
const FIRST_ROUND: u32 = 3_300;
const RERUN: usize = 8;

/// The longest stretch of a fight in which there are at least [`BULLETS`]: the world before it, and the inputs of each tick.
///
/// The autopilot flies both ships. They cannot be wrecked, nor the hulls broken, so that the fight gets that far.
fn storm() -> (World, Vec<Inputs>) {
    let app = swarm::app().unwrap();
    let (mut world, players) = (World::new(&app, 1), [Player::FIRST, Player::new(2)]);
    world.step(Inputs::new().join(players[0]).join(players[1]));
    world.edit(|cx| {
        cx.actors::<Hull>().for_each(|hull| cx.of_mut::<Hull>(hull).unwrap().strength = u32::MAX);
        cx.actors::<Ship>().for_each(|ship| cx.of_mut::<Ship>(ship).unwrap().lives = u32::MAX);
    });
    let fly = |world: &mut World| {
        assert!(world.fault_count() == 0);
        let mut inputs = Inputs::new();
        for player in players {
            let mut pad = Pad::new(&app);
            app.autopilot().unwrap()(world, player, &mut pad).unwrap();
            pad.sample(player, &mut inputs);
        }
        step(world, &inputs);
        inputs
    };
    let (mut longest, mut current) = (None, None);
    for _ in 0..FIRST_ROUND {
        if world.actors::<Bullet>().len() >= BULLETS {
            let (_, inputs) = current.get_or_insert_with(|| (world.clone(), Vec::new()));
            inputs.push(fly(&mut world));
        } else {
            longest = longest.into_iter().chain(current.take()).max_by_key(|(_, inputs)| inputs.len());
            fly(&mut world);
        }
    }
    longest.filter(|(_, inputs)| inputs.len() > 100).expect("the storm keeps up its bullets")
}

fn step(world: &mut World, inputs: &Inputs) {
    world.step(inputs);
    world.take_effects().for_each(drop);
}

/// Takes each sample several times from the same state. The least is free of what else the machine did.
fn report(mut samples: impl FnMut(&mut World, &[Inputs]) -> Vec<f64>) {
    let (before, inputs) = storm();
    let mut world = before.clone();
    let passes = (0..3).map(|_| {
        world.clone_from(&before);
        // It builds the caches, which a running game has.
        step(&mut world, &inputs[0]);
        samples(&mut world, &inputs[1..])
    });
    let times = passes.reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a.min(b)).collect()).unwrap();
    let (worst, count) = (times.iter().copied().fold(0.0, f64::max) / 1e3, times.len());
    println!("{} {} worst_us={worst:.0} samples={count}", median(times) / 1e3, world.checksum());
}

fn tick(_: &str) {
    report(|world, inputs| inputs.iter().map(|inputs| nanos(|| step(world, inputs))).collect());
}

/// Runs eight ticks, and then times going back and running them again, with or without a snapshot after each.
fn rollback(saving: bool) {
    let mut history = History::new(RERUN + 1);
    report(|world, inputs| {
        let sample = |inputs: &[Inputs]| {
            let start = world.tick();
            history.save(world);
            let run = |world: &mut World, history: &mut History| {
                for inputs in inputs {
                    step(world, inputs);
                    if saving {
                        history.save(world);
                    }
                }
            };
            run(world, &mut history);
            let checksum = world.checksum();
            let ns = nanos(|| {
                history.restore(start, world).unwrap();
                run(world, &mut history);
            });
            assert_eq!(world.checksum(), checksum);
            ns
        };
        inputs.chunks_exact(RERUN).map(sample).collect()
    });
}

fn main() {
    peers::run(&[
        ("swarm_tick", "-", tick),
        ("swarm_rollback", "-", |_| rollback(false)),
        ("swarm_rollback", "saving", |_| rollback(true)),
    ]);
}
