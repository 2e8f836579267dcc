//! What a snapshot, a checksum, a save and a load cost, for the actors of the tick workload.

use callboard_core::{App, Controller, World};
use facade::files;
use peers::time;
use serde::{Deserialize, Serialize};
use std::hint::black_box;

macro_rules! controllers {
    ($($name:ident),*) => {
        $(#[derive(Clone, Serialize, Deserialize)]
        struct $name(peers::$name);
        impl Controller for $name {})*

        fn populated(count: u32) -> World {
            let mut world = World::new(&App::builder()$(.controller::<$name>(stringify!($name)))*.build().unwrap(), 0);
            world.edit(|cx| (0..count).for_each(|id| _ = cx.spawn(($($name(peers::$name::new(id))),*)).unwrap()));
            world
        }
    };
}

controllers!(Transform, Mover, Health, Cooldown);

const NAMES: [&str; 6] = ["snapshot", "checksum", "to_bytes", "load", "write file", "read file"];
const ROUNDS: usize = 7;

fn main() {
    let path = std::env::temp_dir().join(format!("callboard-bench-{}.save", std::process::id()));
    for count in [10_000, 100_000] {
        let mut world = populated(count);
        let (mut snapshot, bytes, checksum) = (world.snapshot(), world.to_bytes().unwrap(), world.checksum());
        // A snapshot copies only what has changed, so two worlds take turns in it.
        let mut twin = populated(count);
        let mut jobs: [&mut dyn FnMut(&mut World); 6] = [
            &mut |world| {
                std::mem::swap(world, &mut twin);
                world.snapshot_into(black_box(&mut snapshot));
            },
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
                *fastest = fastest.min(time(&mut world, 2, 5, |world, _| job(world)));
            }
        }
        assert_eq!(world.checksum(), checksum);

        println!("{count} actors: {} bytes, {} in a file", bytes.len(), std::fs::metadata(&path).unwrap().len());
        for (name, nanos) in NAMES.into_iter().zip(fastest) {
            let (millis, each, ratio) = (nanos / 1e6, nanos / f64::from(count), nanos / fastest[0]);
            println!("  {name:<10} {millis:8.3} ms {each:7.1} ns per actor {ratio:7.1} snapshots");
        }
    }
    std::fs::remove_file(path).unwrap();
}
