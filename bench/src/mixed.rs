//! The rules and the driver of `mixed`: a world with many kinds of actor.
//!
//! No result depends on the order of actors within a pass. Each step is inlined into the peer's hook, and each peer
//! keeps that hook out of line.

use crate::{Transform, hash, lcg, mix, time};
use std::ops::Range;

/// The kinds of actor. The last 40 are children.
pub const KINDS: u32 = 200;
/// With Transform, Armour, Alarm and Follow, there are 60 controller types.
pub const RULES: usize = 56;

/// `[$make::<Steer<0>>(), ..]` for every rule, in the order in which they run. The caller names the three types.
#[macro_export]
macro_rules! each_rule {
    ($make:ident) => {
        $crate::each_rule!($make:
            Steer 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19,
            Think 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39,
            Bag 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55)
    };
    ($make:ident: $($family:ident $($number:literal)*),*) => { [$($($make::<$family<$number>>(),)*)*] };
}

pub fn kind(id: u32) -> u32 {
    if parent(id).is_some() { 160 + mix(id) % 40 } else { mix(id) % 160 }
}

/// Of every ten actors, the eighth has a child and a grandchild.
pub fn parent(id: u32) -> Option<usize> {
    (id % 10 >= 8).then(|| id as usize - 1)
}

pub fn follows(kind: u32) -> bool {
    kind >= 160
}

pub fn has_alarm(kind: u32) -> bool {
    kind.is_multiple_of(3)
}

/// The numbers of a kind's three to six rules, ascending.
pub fn rules(kind: u32) -> impl Iterator<Item = usize> {
    let (mut set, mut draw) = (0_u64, kind << 8);
    while set.count_ones() < 3 + kind % 4 {
        draw += 1;
        set |= 1 << (mix(draw) as usize % RULES);
    }
    (0..RULES).filter(move |rule| set >> rule & 1 == 1)
}

/// Whom an actor's `Think` rules hit.
pub fn foe(id: u32, actors: usize) -> usize {
    mix(!id) as usize % actors
}

/// Turns towards a goal, and moves the Transform.
#[derive(Clone, Default)]
#[cfg_attr(feature = "callboard", derive(serde::Serialize, serde::Deserialize))]
pub struct Steering {
    velocity: [i32; 3],
    goal: [u32; 3],
}

impl Steering {
    pub fn new(id: u32) -> Self {
        Self { velocity: [0; 3], goal: [1, 2, 3].map(|axis| mix(id * 4 + axis) >> 12) }
    }
    #[inline(always)]
    pub fn step(&mut self, rule: u32, body: &mut Transform) {
        let most = 40 + rule as i32;
        for axis in 0..3 {
            let pull = self.goal[axis].wrapping_sub(body.0[axis]) as i32 >> (4 + rule % 8);
            self.velocity[axis] = (self.velocity[axis] * 7 / 8 + pull).clamp(-most, most);
            body.0[axis] = body.0[axis].wrapping_add_signed(self.velocity[axis]);
        }
        if body.read().is_multiple_of(64) {
            self.goal = self.goal.map(|at| mix(at + rule) >> 12);
        }
    }
    pub fn hash(&self) -> u64 {
        hash(self.velocity.map(|speed| speed as u32).into_iter().chain(self.goal))
    }
}

/// Weighs four needs, and once in 256 ticks hits its foe.
#[derive(Clone, Default)]
#[cfg_attr(feature = "callboard", derive(serde::Serialize, serde::Deserialize))]
pub struct Thought {
    rng: u32,
    needs: [u32; 4],
}

impl Thought {
    pub fn new(id: u32) -> Self {
        Self { rng: mix(id), needs: [0; 4] }
    }
    /// Returns the damage of a hit.
    #[inline(always)]
    pub fn step(&mut self, rule: u32) -> Option<u32> {
        self.rng = lcg(self.rng).wrapping_add(rule);
        let roll = mix(self.rng);
        for (need, growth) in self.needs.iter_mut().zip(roll.to_le_bytes()) {
            *need = *need * 15 / 16 + u32::from(growth);
        }
        let worst = self.needs.into_iter().fold(0, u32::max);
        (roll >> 24 == rule).then_some(worst)
    }
    pub fn hash(&self) -> u64 {
        hash(self.needs.into_iter().chain([self.rng]))
    }
}

/// Four to eleven items on the heap, which wear out one at a time and are replaced.
#[derive(Clone, Default)]
#[cfg_attr(feature = "callboard", derive(serde::Serialize, serde::Deserialize))]
pub struct Items {
    wear: Vec<u32>,
    weight: u32,
}

impl Items {
    pub fn new(id: u32) -> Self {
        Self { wear: (0..4 + id % 8).map(|item| 1 + mix(id + item) % 100).collect(), weight: 0 }
    }
    #[inline(always)]
    pub fn step(&mut self, rule: u32) {
        self.weight = self.wear.iter().fold(self.weight / 2, |weight, wear| weight + wear);
        self.wear[0] -= 1;
        if self.wear[0] == 0 {
            self.wear.swap_remove(0);
            self.wear.push(1 + mix(self.weight + rule) % 100);
        }
    }
    pub fn hash(&self) -> u64 {
        hash(self.wear.iter().copied().chain([self.weight]))
    }
}

/// What hits and alarms change.
#[derive(Clone, Default)]
#[cfg_attr(feature = "callboard", derive(serde::Serialize, serde::Deserialize))]
pub struct Armour {
    hits: u32,
    damage: u32,
}

impl Armour {
    #[inline]
    pub fn hit(&mut self, damage: u32) {
        self.hits += 1;
        self.damage += damage;
    }
    /// An alarm rang.
    #[inline]
    pub fn mend(&mut self) {
        self.damage = self.damage / 2 + 1;
    }
}

/// The ticks between an actor's alarms: 30 to 229.
pub fn alarm_period(id: u32) -> u32 {
    30 + mix(id) % 200
}

/// A child's smoothed copy of its parent's position.
#[derive(Clone, Default)]
#[cfg_attr(feature = "callboard", derive(serde::Serialize, serde::Deserialize))]
pub struct Trail([u32; 3]);

impl Trail {
    #[inline(always)]
    pub fn step(&mut self, parent: &Transform) {
        self.0 = std::array::from_fn(|axis| self.0[axis] / 2 + parent.0[axis] / 2);
    }
    pub fn hash(&self) -> u64 {
        hash(self.0)
    }
}

pub fn body_hash(body: &Transform, armour: &Armour) -> u64 {
    hash(body.0.into_iter().chain([armour.hits, armour.damage]))
}

/// A timer wheel, for the peers that have no timers.
pub struct Wheel<H>(Vec<Vec<(H, u32)>>);

impl<H: Copy> Default for Wheel<H> {
    fn default() -> Self {
        Self(vec![vec![]; 256])
    }
}

impl<H: Copy> Wheel<H> {
    pub fn set(&mut self, now: u32, handle: H, period: u32) {
        self.0[(now + period) as usize % 256].push((handle, period));
    }
    /// Rings those that are due, and sets them again.
    pub fn turn(&mut self, now: u32, mut ring: impl FnMut(H)) {
        while let Some((handle, period)) = self.0[now as usize % 256].pop() {
            ring(handle);
            self.set(now, handle, period);
        }
    }
}

/// A world of actors `0..n`, at tick 0.
pub trait Mixed {
    /// Culls or resumes each family: the ids of a root and its descendants.
    fn cull(&mut self, changes: &[(Range<usize>, bool)]);
    /// Alarms, then each rule in order, then hits, then `Follow`. The first tick is 1.
    fn tick(&mut self, now: u32);
    /// The sum of the hashes of all controllers.
    fn checksum(&mut self) -> u64;
}

pub const MIXED: &str = "mixed mixed_10k";

/// Runs `mixed` or `mixed_10k`.
pub fn run<W: Mixed>(name: &str, new: impl FnOnce(u32) -> W) {
    let (n, timed) = if name == "mixed" { (100_000, 60) } else { (10_000, 600) };
    let shape = |kind| (rules(kind).collect::<Vec<_>>(), has_alarm(kind), follows(kind));
    assert_eq!((0..KINDS).map(shape).collect::<std::collections::BTreeSet<_>>().len(), KINDS as usize);

    // At tick 0 every family draws whether it is culled, and after that each draws again once in 200 ticks.
    let mut culled = vec![false; n as usize];
    let mut draw = |now: u32| -> Vec<_> {
        let roots = (0..n).filter(|&id| parent(id).is_none() && (now == 0 || mix(id) / 160 % 200 == now % 200));
        let drawn = roots.map(|id| (id as usize, mix(id + (now + 1) * n).is_multiple_of(3)));
        let changed = drawn.filter(|&(id, cull)| std::mem::replace(&mut culled[id], cull) != cull);
        changed.map(|(id, cull)| (id..id + if id % 10 == 7 { 3 } else { 1 }, cull)).collect()
    };
    let warm = 40;
    let changes: Vec<_> = (0..=warm + timed).map(&mut draw).collect();

    let mut world = new(n);
    world.cull(&changes[0]);
    let ns = time(&mut world, warm, timed, |world, done| {
        world.cull(&changes[done as usize + 1]);
        world.tick(done + 1);
    });
    println!("{} {:016x}", ns / f64::from(n), world.checksum());
}
