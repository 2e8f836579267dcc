//! The rules and the driver of `movers`: actors that each add their velocity to the position in their 2D transform.

use crate::{N, hash, mix, sum, time};

pub const DT: f32 = 1.0 / 60.0;
pub const RADIUS: f32 = 3.0;
/// Movers start on a square grid with this many to a row, and this far apart. No two come near enough to touch.
const ROW: u32 = 316;
const SPACING: f32 = 40.0;

/// Where mover `id` starts, and how far it goes in a second.
pub fn mover(id: u32) -> ([f32; 2], [f32; 2]) {
    // The order of the actors says nothing about where they are.
    let place = (u64::from(id) * 7_919 % u64::from(N)) as u32;
    let along = |steps: u32| (steps as f32 - (ROW / 2) as f32) * SPACING;
    let speed = |k: u32| (mix(2 * id + k) % 20) as f32 - 9.5;
    ([along(place % ROW), along(place / ROW)], [speed(0), speed(1)])
}

/// Times `tick`. `positions` lists where the movers are at the end.
pub fn run<W>(mut world: W, mut tick: impl FnMut(&mut W), positions: impl FnOnce(&mut W) -> Vec<[f32; 2]>) {
    let ns = time(&mut world, 10, 40, |world, _| tick(world));
    let checksum = sum(positions(&mut world).into_iter().map(|position| hash(position.map(f32::to_bits))));
    println!("{} {checksum:016x}", ns / f64::from(N));
}
