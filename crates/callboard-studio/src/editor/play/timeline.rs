//! The past of a game that is played in the editor: every input and change, and snapshots to run them from.
//!
//! A `Recording` takes a snapshot at each change and cannot be cut short. Here a change is data, so that tuning costs
//! no memory and can be done again by another build.

use std::collections::{BTreeMap, VecDeque};

use callboard_core::{Actor, Inputs, Inspect, Snapshot, World};

use crate::editor::{
    change::Change,
    tuning::{Status, Tuner, Tuning},
};

/// Snapshots are thinned out to stay within about this many bytes.
pub(crate) const BUDGET: usize = 256 << 20;
const MAX_SNAPSHOTS: usize = 128;
/// The ticks between the snapshots that are nearest to the present.
const SPACING: u64 = 30;
/// The longest timeline: an hour at the usual step.
const MAX_TICKS: usize = 216_000;
/// What an actor takes in a snapshot beyond what it takes in a save, at most.
const ACTOR_OVERHEAD: usize = 192;
/// A world's size is measured again after this many ticks, or when its count of actors has changed by a quarter.
const MEASURE_INTERVAL: u64 = 600;

/// The size of a world at one tick, from which the sizes of later snapshots are estimated.
#[derive(Clone, Copy)]
struct Measurement {
    tick: u64,
    actors: usize,
    bytes: usize,
}

pub(crate) struct Timeline {
    /// The snapshots by tick, each with its estimated size. A tick's snapshot is from before that tick's tunings. There
    /// is always a first.
    snapshots: BTreeMap<u64, (Snapshot, usize)>,
    /// The inputs of the ticks after the first snapshot.
    pub inputs: VecDeque<Inputs>,
    /// The tunings, by the tick after which they were made. Those before the first snapshot cannot be replayed, and
    /// stay only so that the user can still keep them.
    pub tunings: BTreeMap<u64, Vec<Tuning>>,
    tuner: Tuner,
    budget: usize,
    /// The last measurement of the world's size.
    measured: Option<Measurement>,
    /// The error of the first tuning that could not be made again.
    pub error_text: Option<String>,
}

impl Timeline {
    pub fn new(world: &World, tuner: Tuner, budget: usize) -> Self {
        let (snapshots, tunings) = (BTreeMap::new(), BTreeMap::new());
        let mut timeline =
            Self { snapshots, inputs: VecDeque::new(), tunings, tuner, budget, measured: None, error_text: None };
        timeline.take_snapshot(world);
        timeline
    }

    pub fn first(&self) -> u64 {
        self.snapshots.keys().next().copied().unwrap_or_default()
    }

    pub fn last(&self) -> u64 {
        self.first() + self.inputs.len() as u64
    }

    /// The estimated size of its snapshots.
    pub fn bytes(&self) -> usize {
        self.snapshots.values().map(|(_, bytes)| bytes).sum()
    }

    /// Gives up all that came after a tick, and says whether there was anything.
    pub fn cut(&mut self, tick: u64) -> bool {
        let had_future = tick < self.last();
        self.inputs.truncate((tick - self.first()) as usize);
        self.snapshots.split_off(&(tick + 1));
        self.tunings.split_off(&(tick + 1));
        self.tuner.cut(tick);
        had_future
    }

    /// Records a new tick, which the world has just run with these inputs.
    pub fn push(&mut self, inputs: Inputs, world: &World) {
        self.inputs.push_back(inputs);
        self.take_snapshot_if_due(world);
        if let Some(&second) = self.snapshots.keys().nth(1)
            && (self.last() - second) as usize >= MAX_TICKS
        {
            self.inputs.drain(..(second - self.first()) as usize);
            self.snapshots.pop_first();
            self.tunings.retain(|&tick, all| tick >= second || all.iter().any(|it| it.status != Status::Kept));
        }
    }

    fn take_snapshot_if_due(&mut self, world: &World) {
        if world.tick().is_multiple_of(SPACING) && !self.snapshots.contains_key(&world.tick()) {
            self.take_snapshot(world);
        }
    }

    fn take_snapshot(&mut self, world: &World) {
        let (now, bytes) = (world.tick(), self.estimate_size(world));
        while self.snapshots.len() >= MAX_SNAPSHOTS || self.bytes() + bytes > self.budget {
            let Some(tick) = self.least_useful_snapshot(now) else { break };
            self.snapshots.remove(&tick);
        }
        if self.snapshots.is_empty() || self.bytes() + bytes <= self.budget {
            self.snapshots.insert(now, (world.snapshot(), bytes));
        }
    }

    /// The snapshot that leaves the smallest gap for its distance from the present.
    fn least_useful_snapshot(&self, now: u64) -> Option<u64> {
        let ticks: Vec<_> = self.snapshots.keys().copied().chain([self.last()]).collect();
        let loss = |three: &[u64]| (three[2] - three[0]) as f64 / (three[1].abs_diff(now) + SPACING) as f64;
        ticks.windows(3).min_by(|a, b| loss(a).total_cmp(&loss(b))).map(|three| three[1])
    }

    fn estimate_size(&mut self, world: &World) -> usize {
        let (now, actors) = (world.tick(), world.actor_count() + 1);
        let is_recent = |last: &Measurement| {
            now.abs_diff(last.tick) < MEASURE_INTERVAL && actors.abs_diff(last.actors) <= last.actors / 4
        };
        let measure = || {
            let bytes = world.to_bytes().map_or(0, |bytes| bytes.len()) + actors * ACTOR_OVERHEAD;
            Measurement { tick: now, actors, bytes }
        };
        let last = *self.measured.insert(self.measured.filter(is_recent).unwrap_or_else(measure));
        last.bytes.max(last.bytes / last.actors * actors)
    }

    /// Makes a new change after the world's tick. Returns the actor that it spawned, if any.
    pub fn add(&mut self, change: Change, world: &mut World) -> Result<Option<Actor>, String> {
        let mut tuning = Tuning::new(change);
        let made = self.tuner.apply(&mut tuning, world)?;
        self.tunings.entry(world.tick()).or_default().push(tuning);
        Ok(made)
    }

    /// Makes the changes that were made after the world's tick.
    pub fn apply_tunings(&mut self, world: &mut World) {
        for tuning in self.tunings.get_mut(&world.tick()).into_iter().flatten() {
            if let Err(error) = self.tuner.apply(tuning, world) {
                let (what, tick) = (tuning.change.label(), world.tick());
                self.error_text.get_or_insert(format!("could not {what} again at tick {tick}: {error}"));
            }
        }
    }

    /// The world as it was at the last snapshot that is not after `tick`.
    pub fn world_near(&mut self, tick: u64) -> Option<World> {
        let mut world = World::from(&self.snapshots.range(..=tick).next_back()?.1.0);
        // The faults of these ticks were reported when the ticks first ran.
        world.on_fault(|_| {});
        self.apply_tunings(&mut world);
        Some(world)
    }

    /// The inputs of the tick after this one.
    pub fn inputs_after(&self, tick: u64) -> Option<&Inputs> {
        self.inputs.get(tick.checked_sub(self.first())? as usize)
    }

    /// Brings the world one restore or one tick nearer to a tick from [`first`](Self::first) to [`last`](Self::last).
    pub fn step_towards(&mut self, world: &mut World, goal: u64) {
        match self.snapshots.range(..=goal).next_back() {
            Some((&tick, (snapshot, _))) if !(tick..=goal).contains(&world.tick()) => {
                world.restore(snapshot);
                self.apply_tunings(world);
            }
            _ => self.replay_tick(world),
        }
    }

    pub fn replay_tick(&mut self, world: &mut World) {
        if let Some(inputs) = self.inputs_after(world.tick()) {
            world.step(inputs);
            self.take_snapshot_if_due(world);
            self.apply_tunings(world);
        }
    }
}

#[cfg(test)]
mod tests {
    use callboard_2d::{Plugin2d, Transform, vec2};
    use callboard_core::{App, Checksum};

    use super::*;

    fn crowd(actors: usize) -> World {
        let mut world = World::new(&App::builder().plugin(Plugin2d).build().unwrap(), 0);
        world.edit(|cx| (0..actors).for_each(|_| _ = cx.spawn(Transform::default()).unwrap()));
        world
    }

    fn run(timeline: &mut Timeline, world: &mut World, ticks: u64) -> Vec<Checksum> {
        let mut tick = |_| {
            world.step(&Inputs::new());
            timeline.push(Inputs::new(), world);
            if world.tick().is_multiple_of(45) {
                let change = Change::position(world.actors::<()>().next().unwrap(), vec2(world.tick() as f32, 0.0));
                timeline.add(change, world).unwrap();
            }
            world.checksum()
        };
        (0..ticks).map(&mut tick).collect()
    }

    #[test]
    fn every_tick_of_a_minute_comes_back_with_its_tunings_whatever_the_budget() {
        for budget in [0, 20_000, BUDGET] {
            let mut world = crowd(3);
            let mut timeline = Timeline::new(&world, Tuner::default(), budget);
            let checksums = run(&mut timeline, &mut world, 3700);
            for goal in [3699, 90, 89, 1, 91, 2025, 3700] {
                while world.tick() != goal {
                    timeline.step_towards(&mut world, goal);
                }
                assert_eq!(world.checksum(), checksums[goal as usize - 1], "tick {goal} within {budget} bytes");
            }
        }
    }

    #[test]
    fn the_memory_that_it_holds_is_within_its_budget() {
        let (mut world, budget) = (crowd(2000), 8 << 20);
        let mut timeline = None;
        let held = allocation_counter::measure(|| {
            let timeline = timeline.insert(Timeline::new(&world, Tuner::default(), budget));
            for _ in 0..3600 {
                world.step(&Inputs::new());
                timeline.push(Inputs::new(), &world);
            }
        });
        assert!((budget / 4..=budget).contains(&(held.bytes_max as usize)), "{held:?}");
        assert_eq!(timeline.map(|timeline| (timeline.first(), timeline.last())), Some((0, 3600)));
    }
}
