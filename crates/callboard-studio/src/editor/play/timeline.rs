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
const MOST_MARKS: usize = 128;
/// In ticks, between the snapshots that are nearest to the present.
const SPACING: u64 = 30;
/// An hour at the usual step.
const MOST_TICKS: usize = 216_000;
/// What an actor takes in a snapshot beyond what it takes in a save, at most.
const ACTOR_OVERHEAD: usize = 192;
/// A world is weighed again after this many ticks, or when its count of actors has changed by a quarter.
const WEIGHING: u64 = 600;

pub(crate) struct Timeline {
    /// Each with its estimated size. A tick's snapshot is from before that tick's tunings. There is always a first.
    marks: BTreeMap<u64, (Snapshot, usize)>,
    /// Those of the ticks after the first snapshot.
    pub inputs: VecDeque<Inputs>,
    /// By the tick after which they were made. Those before the first snapshot stay only in order to be kept.
    pub tunings: BTreeMap<u64, Vec<Tuning>>,
    tuner: Tuner,
    budget: usize,
    /// The tick, the count of actors and the size in bytes at the last weighing.
    weight: Option<(u64, usize, usize)>,
    /// The first tuning that could not be made again.
    pub complaint: Option<String>,
}

impl Timeline {
    pub fn new(world: &World, tuner: Tuner, budget: usize) -> Self {
        let (marks, tunings) = (BTreeMap::new(), BTreeMap::new());
        let mut timeline =
            Self { marks, inputs: VecDeque::new(), tunings, tuner, budget, weight: None, complaint: None };
        timeline.mark(world);
        timeline
    }

    pub fn first(&self) -> u64 {
        self.marks.keys().next().copied().unwrap_or_default()
    }

    pub fn last(&self) -> u64 {
        self.first() + self.inputs.len() as u64
    }

    /// The estimated size of its snapshots.
    pub fn bytes(&self) -> usize {
        self.marks.values().map(|(_, bytes)| bytes).sum()
    }

    /// Gives up all that came after a tick, and says whether there was anything.
    pub fn cut(&mut self, tick: u64) -> bool {
        let had_future = tick < self.last();
        self.inputs.truncate((tick - self.first()) as usize);
        self.marks.split_off(&(tick + 1));
        self.tunings.split_off(&(tick + 1));
        self.tuner.cut(tick);
        had_future
    }

    /// The world has just run a new tick with these inputs.
    pub fn push(&mut self, inputs: Inputs, world: &World) {
        self.inputs.push_back(inputs);
        self.pass(world);
        if let Some(&second) = self.marks.keys().nth(1)
            && (self.last() - second) as usize >= MOST_TICKS
        {
            self.inputs.drain(..(second - self.first()) as usize);
            self.marks.pop_first();
            self.tunings.retain(|&tick, all| tick >= second || all.iter().any(|it| it.status != Status::Kept));
        }
    }

    fn pass(&mut self, world: &World) {
        if world.tick().is_multiple_of(SPACING) && !self.marks.contains_key(&world.tick()) {
            self.mark(world);
        }
    }

    fn mark(&mut self, world: &World) {
        let (now, bytes) = (world.tick(), self.weigh(world));
        while self.marks.len() >= MOST_MARKS || self.bytes() + bytes > self.budget {
            let Some(spare) = self.most_spare(now) else { break };
            self.marks.remove(&spare);
        }
        if self.marks.is_empty() || self.bytes() + bytes <= self.budget {
            self.marks.insert(now, (world.snapshot(), bytes));
        }
    }

    /// The snapshot that leaves the smallest gap for its distance from the present.
    fn most_spare(&self, now: u64) -> Option<u64> {
        let ticks: Vec<_> = self.marks.keys().copied().chain([self.last()]).collect();
        let loss = |three: &[u64]| (three[2] - three[0]) as f64 / (three[1].abs_diff(now) + SPACING) as f64;
        ticks.windows(3).min_by(|a, b| loss(a).total_cmp(&loss(b))).map(|three| three[1])
    }

    fn weigh(&mut self, world: &World) -> usize {
        let (now, actors) = (world.tick(), world.actor_count() + 1);
        let is_recent = |&(tick, count, _): &_| now.abs_diff(tick) < WEIGHING && actors.abs_diff(count) <= count / 4;
        let weigh = || (now, actors, world.to_bytes().map_or(0, |bytes| bytes.len()) + actors * ACTOR_OVERHEAD);
        let (_, count, bytes) = *self.weight.insert(self.weight.filter(is_recent).unwrap_or_else(weigh));
        bytes.max(bytes / count * actors)
    }

    /// Makes a new change after the world's tick. It gives the actor that was made, if one was.
    pub fn add(&mut self, change: Change, world: &mut World) -> Result<Option<Actor>, String> {
        let mut tuning = Tuning::new(change);
        let made = self.tuner.apply(&mut tuning, world)?;
        self.tunings.entry(world.tick()).or_default().push(tuning);
        Ok(made)
    }

    /// Makes the changes that were made after the world's tick.
    pub fn tune(&mut self, world: &mut World) {
        for tuning in self.tunings.get_mut(&world.tick()).into_iter().flatten() {
            if let Err(error) = self.tuner.apply(tuning, world) {
                let (what, tick) = (tuning.change.label(), world.tick());
                self.complaint.get_or_insert(format!("could not {what} again at tick {tick}: {error}"));
            }
        }
    }

    /// The world as it was at the last snapshot that is not after `tick`.
    pub fn world_near(&mut self, tick: u64) -> Option<World> {
        let mut world = World::from(&self.marks.range(..=tick).next_back()?.1.0);
        // They were reported when they first came.
        world.on_fault(|_| {});
        self.tune(&mut world);
        Some(world)
    }

    /// The inputs of the tick after this one.
    pub fn inputs_after(&self, tick: u64) -> Option<&Inputs> {
        self.inputs.get(tick.checked_sub(self.first())? as usize)
    }

    /// Brings the world one restore or one tick nearer to a tick from [`first`](Self::first) to [`last`](Self::last).
    pub fn approach(&mut self, world: &mut World, goal: u64) {
        match self.marks.range(..=goal).next_back() {
            Some((&tick, (snapshot, _))) if !(tick..=goal).contains(&world.tick()) => {
                world.restore(snapshot);
                self.tune(world);
            }
            _ => self.replay_tick(world),
        }
    }

    pub fn replay_tick(&mut self, world: &mut World) {
        if let Some(inputs) = self.inputs_after(world.tick()) {
            world.step(inputs);
            self.pass(world);
            self.tune(world);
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
                    timeline.approach(&mut world, goal);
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
