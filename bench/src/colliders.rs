//! The rules and the driver of `colliders`: balls that bounce around a square, and the pairs of them that overlap.
//!
//! Every coordinate is a whole number, so that no peer's rounding or tolerance can decide whether two balls overlap.

use crate::{hash, median, mix, nanos, sum};

pub const COUNT: u32 = 20_000;
pub const RADIUS: f32 = 3.0;
/// Half the square's side.
const REACH: u32 = 1_000;

/// Where ball `id` starts, and how far it goes in a tick.
pub fn ball(id: u32) -> ([f32; 2], [f32; 2]) {
    let within = |k: u32, most: u32| (mix(4 * id + k) % (2 * most + 1)) as f32 - most as f32;
    // No ball stands still.
    let across = within(2, 2);
    ([within(0, REACH), within(1, REACH)], [if across == 0.0 { 1.0 } else { across }, within(3, 2)])
}

#[inline]
pub fn step(position: &mut [f32; 2], velocity: &mut [f32; 2]) {
    for (position, velocity) in position.iter_mut().zip(velocity) {
        *position += *velocity;
        if *position * *velocity > REACH as f32 * velocity.abs() {
            *velocity = -*velocity;
        }
    }
}

/// Times `tick`. After each, and outside the timing, `pairs` lists the ids of the balls that overlap.
pub fn run<W>(mut world: W, mut tick: impl FnMut(&mut W), pairs: impl Fn(&W) -> Vec<[u32; 2]>) {
    let (mut checksum, mut count) = (0, 0);
    let times: Vec<f64> = (0..220)
        .map(|now| {
            let ns = nanos(|| tick(std::hint::black_box(&mut world)));
            let pairs = pairs(&world);
            checksum ^= sum(pairs.iter().map(|&[a, b]| hash([now, a.min(b), a.max(b)])));
            count = pairs.len();
            ns
        })
        .collect();
    println!("{} {checksum:016x} pairs={count}", median(times[20..].to_vec()) / 1e3);
}
