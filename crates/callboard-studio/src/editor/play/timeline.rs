//! The past of a game that is played in the editor: the core's timeline, and the tunings that were made along it.
//!
//! A `Recording` takes a snapshot at each change to the world. Here a change is data, so that tuning costs no memory
//! and can be done again by another build.

use std::collections::BTreeMap;

use callboard_core::{
    Actor, Inputs, Inspect, World,
    tools::{self, Retention},
};

use crate::editor::{
    change::Change,
    tuning::{Status, Tuner, Tuning},
};

/// Snapshots are thinned out to stay within about this many bytes.
pub(crate) const BUDGET: usize = 256 << 20;
/// An hour at the usual step.
const RETENTION: Retention = Retention { steps: 216_000, keyframes: 128 };
/// The ticks between the keyframes that are nearest to the present.
const SPACING: u64 = 30;
/// What an actor takes in a snapshot beyond what it takes in a save, at most.
const ACTOR_OVERHEAD: usize = 192;
/// A world is measured again after this many ticks, or when its count of actors has changed by a quarter.
const MEASURE_INTERVAL: u64 = 600;

pub(crate) struct Timeline {
    /// Its positions are ticks. A tick's keyframe is from before that tick's tunings.
    pub past: tools::Timeline,
    /// The tunings, by the tick after which they were made. Those before the first keyframe cannot be replayed, and
    /// stay only so that the user can still keep them.
    pub tunings: BTreeMap<u64, Vec<Tuning>>,
    tuner: Tuner,
    budget: usize,
    last_measured: Option<WorldSize>,
    /// The error of the first tuning that could not be made again.
    pub error_text: Option<String>,
}

#[derive(Clone, Copy)]
struct WorldSize {
    tick: u64,
    actors: usize,
    bytes: usize,
}

impl Timeline {
    pub fn new(world: &World, tuner: Tuner, budget: usize) -> Self {
        let (past, tunings) = (tools::Timeline::new(RETENTION), BTreeMap::new());
        let mut timeline = Self { past, tunings, tuner, budget, last_measured: None, error_text: None };
        timeline.add_keyframe(world);
        timeline
    }

    /// Gives up all that came after a tick, and says whether there was anything.
    pub fn cut(&mut self, tick: u64) -> bool {
        let had_future = tick < self.past.last();
        self.past.truncate(tick);
        self.tunings.split_off(&(tick + 1));
        self.tuner.cut(tick);
        had_future
    }

    /// Adds the tick that the world has just run with these inputs.
    pub fn push(&mut self, inputs: Inputs, world: &World) {
        let old_first = self.past.first();
        self.past.push(inputs, None);
        self.add_keyframe_if_due(world);
        let first = self.past.first();
        if first > old_first {
            self.tunings.retain(|&tick, all| tick >= first || all.iter().any(|it| it.status != Status::Kept));
        }
    }

    fn add_keyframe_if_due(&mut self, world: &World) {
        if world.tick().is_multiple_of(SPACING) && self.past.keyframe_at(world.tick()).is_none() {
            self.add_keyframe(world);
        }
    }

    fn add_keyframe(&mut self, world: &World) {
        let bytes = self.estimate_snapshot_size(world);
        self.past.add_keyframe_within(world.tick(), world, bytes, self.budget);
    }

    /// Measuring takes a whole save, so a recent measurement is scaled by the count of actors instead.
    fn estimate_snapshot_size(&mut self, world: &World) -> usize {
        let (tick, actors) = (world.tick(), world.actor_count() + 1);
        let is_recent = |size: &WorldSize| {
            tick.abs_diff(size.tick) < MEASURE_INTERVAL && actors.abs_diff(size.actors) <= size.actors / 4
        };
        let size = self.last_measured.filter(is_recent).unwrap_or_else(|| {
            let saved = world.to_bytes().map_or(0, |bytes| bytes.len());
            WorldSize { tick, actors, bytes: saved + actors * ACTOR_OVERHEAD }
        });
        self.last_measured = Some(size);
        size.bytes.max(size.bytes / size.actors * actors)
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

    /// The world as it was at the last keyframe that is not after `tick`.
    pub fn world_near(&mut self, tick: u64) -> Option<World> {
        let mut world = World::from(self.past.keyframe_before(tick)?.1);
        // The faults of these ticks were reported when the ticks first ran.
        world.on_fault(|_| {});
        self.apply_tunings(&mut world);
        Some(world)
    }

    /// Brings the world one restore or one tick nearer to a tick that the timeline covers.
    pub fn step_towards(&mut self, world: &mut World, goal: u64) {
        match self.past.restore_towards(world, world.tick(), goal) {
            Some(_) => self.apply_tunings(world),
            None => self.replay_tick(world),
        }
    }

    /// Runs the recorded tick after the world's, if there is one.
    pub fn replay_tick(&mut self, world: &mut World) {
        if self.past.run_step(world, world.tick()) {
            self.add_keyframe_if_due(world);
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
                // The budget is for the worst case, in which no keyframe shares anything with another.
                if world.tick().is_multiple_of(SPACING) {
                    world.load(&world.to_bytes().unwrap()).unwrap();
                }
                timeline.push(Inputs::new(), &world);
            }
        });
        assert!((budget / 4..=budget).contains(&(held.bytes_max as usize)), "{held:?}");
        assert_eq!(timeline.map(|timeline| (timeline.past.first(), timeline.past.last())), Some((0, 3600)));
    }
}
