//! What a snapshot, a checksum, a save and a load cost, in the world of the tick workload.

#[path = "callboard/actors.rs"]
mod actors;

use callboard_core::{Controller, World};
use facade::files;
use peers::{Actors, time};
use serde::{Deserialize, Serialize};
use std::hint::black_box;

#[derive(Clone, Serialize, Deserialize)]
struct Transform(peers::Transform);

impl Controller for Transform {}

const NAMES: [&str; 6] = ["snapshot", "checksum", "to_bytes", "load", "write file", "read file"];
const ROUNDS: usize = 7;

fn main() {
    let path = std::env::temp_dir().join(format!("callboard-bench-{}.save", std::process::id()));
    for count in [10_000, 100_000] {
        let mut game = actors::Game::new();
        (0..count).for_each(|id| _ = game.spawn(id));
        (0..100).for_each(|_| game.tick());
        let (mut snapshot, bytes, checksum) =
            (game.world.snapshot(), game.world.to_bytes().unwrap(), game.world.checksum());
        let mut jobs: [&mut dyn FnMut(&mut World); 6] = [
            &mut |world| world.snapshot_into(black_box(&mut snapshot)),
            &mut |world| _ = black_box(world.checksum()),
            &mut |world| _ = black_box(world.to_bytes().unwrap()),
            &mut |world| world.load(&bytes).unwrap(),
            &mut |world| files::write(&path, &world.to_bytes().unwrap()).unwrap(),
            &mut |world| files::read(&path, |bytes| world.load(bytes)).unwrap(),
        ];
        // The median of each round, and then the fastest round, as in `run.py`.
        let mut fastest = [f64::INFINITY; 6];
        for _ in 0..ROUNDS {
            for (job, fastest) in jobs.iter_mut().zip(&mut fastest) {
                *fastest = fastest.min(time(&mut game.world, 2, 5, |world, _| job(world)));
            }
        }
        assert_eq!(game.world.checksum(), checksum);

        println!("{count} actors: {} bytes, {} in a file", bytes.len(), std::fs::metadata(&path).unwrap().len());
        for (name, nanos) in NAMES.into_iter().zip(fastest) {
            let (millis, each, ratio) = (nanos / 1e6, nanos / f64::from(count), nanos / fastest[0]);
            println!("  {name:<10} {millis:8.3} ms {each:7.1} ns per actor {ratio:7.1} snapshots");
        }
    }
    std::fs::remove_file(path).unwrap();
}
