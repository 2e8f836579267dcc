//! Two players, flown by the game's autopilot.

use callboard::{Inputs, prelude::*};
use swarm::boss::Boss;

pub const PLAYERS: [Player; 2] = [Player::FIRST, Player::new(2)];

/// The game `swarm` with one bullet to a flock, which makes about 270 in its storm.
pub fn sparse_swarm() -> App {
    let level =
        Level::new().place(Prefab::extending("arena")).place(Prefab::extending("boss").with(Boss { density: 0.01 }));
    swarm::app().unwrap().to_builder().level("thin", level).first_level("thin").build().unwrap()
}

/// The next tick's inputs: these players are in the world and flown, and the others are out of it.
pub fn flown(world: &World, players: &[Player]) -> Inputs {
    let mut inputs = Inputs::new();
    world.players().filter(|player| !players.contains(player)).for_each(|player| _ = inputs.leave(player));
    for &player in players {
        if world.players().all(|joined| joined != player) {
            inputs.join(player);
        }
        let mut pad = Pad::new(world.app());
        world.app().autopilot().unwrap()(world, player, &mut pad).unwrap();
        pad.sample(player, &mut inputs);
    }
    inputs
}

/// A world whose faults show in the output of a test.
pub fn start(app: &App) -> World {
    let mut world = World::new(app, 1);
    world.on_fault(|fault| eprintln!("{fault}"));
    world
}
