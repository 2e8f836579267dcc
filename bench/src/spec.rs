//! The gameplay rules, as README.md states them. All arithmetic wraps.

/// Population of churn, fsm, react and lookup.
pub const N: u32 = 100_000;
/// Spawns per churn tick, and changes per react tick.
pub const BATCH: u32 = 1_000;

#[inline]
pub fn lcg(x: u32) -> u32 {
    x.wrapping_mul(1_664_525).wrapping_add(1_013_904_223)
}

#[inline]
pub fn mix(x: u32) -> u32 {
    let x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    let x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

pub fn hash(words: impl IntoIterator<Item = u32>) -> u64 {
    words
        .into_iter()
        .fold(0xcbf2_9ce4_8422_2325, |h: u64, w| (h ^ u64::from(w)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29))
}

/// Combines per-actor hashes, whatever their order.
pub fn sum(hashes: impl IntoIterator<Item = u64>) -> u64 {
    hashes.into_iter().fold(0, u64::wrapping_add)
}

#[derive(Clone, Copy, Default)]
#[cfg_attr(any(feature = "callboard", feature = "saves"), derive(serde::Serialize, serde::Deserialize))]
pub struct Transform(pub [u32; 3]);

impl Transform {
    #[inline]
    pub fn new(id: u32) -> Self {
        Self([id, id.wrapping_mul(3), id.wrapping_mul(7)])
    }
    /// What a look-up reads.
    #[inline]
    pub fn read(&self) -> u32 {
        self.0[0].wrapping_add(self.0[1]).wrapping_add(self.0[2])
    }
}

#[derive(Clone, Copy, Default)]
#[cfg_attr(any(feature = "callboard", feature = "saves"), derive(serde::Serialize, serde::Deserialize))]
pub struct Mover(pub [u32; 3]);

impl Mover {
    #[inline]
    pub fn new(id: u32) -> Self {
        Self([1 + (id & 3), 1 + (id & 7), 1 + (id & 15)])
    }
    #[inline]
    pub fn step(&self, t: &mut Transform) {
        t.0 = std::array::from_fn(|k| t.0[k].wrapping_add(self.0[k]));
    }
}

#[derive(Clone, Copy, Default)]
#[cfg_attr(any(feature = "callboard", feature = "saves"), derive(serde::Serialize, serde::Deserialize))]
pub struct Health {
    hp: u32,
    regen: u32,
    cap: u32,
}

impl Health {
    pub fn new(id: u32) -> Self {
        Self { hp: id % 100, regen: 1 + id % 3, cap: 100 + mix(id) % 4000 }
    }
    #[inline]
    pub fn step(&mut self) {
        self.hp = (self.hp + self.regen).min(self.cap);
    }
}

#[derive(Clone, Copy, Default)]
#[cfg_attr(any(feature = "callboard", feature = "saves"), derive(serde::Serialize, serde::Deserialize))]
pub struct Cooldown {
    left: u32,
    period: u32,
}

impl Cooldown {
    pub fn new(id: u32) -> Self {
        Self { left: mix(id) % 30, period: 30 + id % 60 }
    }
    #[inline]
    pub fn step(&mut self) {
        self.left = if self.left == 0 { self.period } else { self.left - 1 };
    }
}

/// What a piece of scenery has beside its Transform. Together they are as large as an actor.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "callboard", derive(serde::Serialize, serde::Deserialize))]
pub struct Decor([u32; 8]);

impl Decor {
    pub fn new(id: u32) -> Self {
        Self(std::array::from_fn(|k| mix(id + k as u32)))
    }
    pub fn hash(&self, t: &Transform) -> u64 {
        hash(t.0.into_iter().chain(self.0))
    }
}

pub fn actor_hash(t: &Transform, m: &Mover, h: &Health, c: &Cooldown) -> u64 {
    hash(t.0.into_iter().chain(m.0).chain([h.hp, h.regen, h.cap, c.left, c.period]))
}

#[derive(Clone, Copy, Default)]
#[cfg_attr(any(feature = "callboard", feature = "saves"), derive(serde::Serialize, serde::Deserialize))]
pub struct Life {
    pub id: u32,
    pub expires: u32,
}

impl Life {
    /// Lifespans are 51..=149 ticks and add up to exactly `N` over one batch.
    #[inline]
    pub fn new(id: u32) -> Self {
        let (born, lane) = (id / BATCH, id % BATCH);
        let spread = lane / 2 % 50;
        Self { id, expires: born + if lane % 2 == 0 { 100 + spread } else { 100 - spread } }
    }
    pub fn hash(&self, t: &Transform, m: &Mover) -> u64 {
        hash(t.0.into_iter().chain(m.0).chain([self.id, self.expires]))
    }
}

/// What hooks and reactions count.
#[derive(Clone, Copy, Default)]
#[cfg_attr(any(feature = "callboard", feature = "saves"), derive(serde::Serialize, serde::Deserialize))]
pub struct Tally {
    begun: u32,
    calls: u32,
    total: u32,
}

impl Tally {
    #[inline]
    pub fn begin(&mut self) {
        self.begun += 1;
    }
    /// An on-end hook (given the id) or a reaction (given the new value).
    #[inline]
    pub fn record(&mut self, value: u32) {
        self.calls += 1;
        self.total = self.total.wrapping_add(value);
    }
    pub fn hash(&self) -> u64 {
        hash([self.begun, self.calls, self.total])
    }
}

#[derive(Clone, Copy, Default)]
#[cfg_attr(any(feature = "callboard", feature = "saves"), derive(serde::Serialize, serde::Deserialize))]
pub struct Agent {
    rng: u32,
    acc: u32,
}

impl Agent {
    /// An agent and its first state, whose `enter` has not run yet.
    pub fn new(id: u32) -> (Self, u8) {
        (Self { rng: mix(id), acc: id }, (mix(id) >> 30) as u8)
    }
    /// An agent that has entered its first state.
    pub fn entered(id: u32) -> (Self, u8) {
        let (mut agent, state) = Self::new(id);
        agent.enter(state);
        (agent, state)
    }
    #[inline(always)]
    pub fn enter(&mut self, state: u8) {
        self.acc = self.acc.wrapping_add([11, 23, 37, 41][usize::from(state & 3)]);
    }
    #[inline(always)]
    pub fn exit(&mut self, state: u8) {
        self.acc ^= [0x100, 0x2000, 0x4_0000, 0x80_0000][usize::from(state & 3)];
    }
    /// Runs `state`'s update and returns the state to move to, if any.
    #[inline(always)]
    pub fn update(&mut self, state: u8) -> Option<u8> {
        self.rng = lcg(self.rng);
        self.acc = match state {
            0 => self.acc.wrapping_add(1),
            1 => self.acc.wrapping_add(self.rng >> 24),
            2 => self.acc ^ self.rng,
            _ => self.acc.wrapping_mul(3),
        };
        (self.rng >> 16 < 3277).then(|| (state + 1 + ((self.rng >> 8) as u8) % 3) & 3)
    }
    /// Update, then exit and enter if there is a transition.
    #[inline(always)]
    pub fn step(&mut self, state: u8) -> Option<u8> {
        let next = self.update(state)?;
        self.exit(state);
        self.enter(next);
        Some(next)
    }
    pub fn hash(&self, state: u8) -> u64 {
        hash([self.rng, self.acc, state.into()])
    }
}

/// The `BATCH` distinct entities that change on a react tick.
#[inline]
pub fn changed(tick: u32) -> impl Iterator<Item = usize> {
    (0..BATCH).map(move |k| ((tick * BATCH + k) % N * 7919 % N) as usize)
}

/// Population of plan.
pub const PLANNERS: u32 = 10_000;

#[derive(Clone, Copy)]
#[cfg_attr(feature = "callboard", derive(serde::Serialize, serde::Deserialize))]
pub struct Planner(u32);

impl Planner {
    /// A planner, and the number of the actor whose Transform it reads.
    pub fn new(id: u32) -> (Self, usize) {
        (Self(id), (mix(id) % PLANNERS) as usize)
    }
    /// Returns its new score if that is worth telling.
    #[inline]
    pub fn step(&mut self, target: &Transform) -> Option<u32> {
        self.0 = (0..256).fold(self.0 ^ target.read(), |score, k| mix(score.wrapping_add(k)));
        self.0.is_multiple_of(64).then_some(self.0)
    }
    pub fn hash(&self) -> u64 {
        hash([self.0])
    }
}

/// The other actor that `id` looks up.
pub fn target(id: u32) -> usize {
    ((id + 1 + mix(id) % (N - 1)) % N) as usize
}

pub fn seeker_hash(own: &Transform, acc: u32) -> u64 {
    hash([own.0[0], acc])
}
