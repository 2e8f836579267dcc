//! The past of a game that is played in the editor: the core's timeline, and the tunings that were made along it.
//!
//! A `Recording` takes a snapshot at each change to the world. Here a change is data, so that tuning costs no memory
//! and can be done again by another build.

use std::collections::BTreeMap;

use callboard_core::{
    Actor, App, Inputs, Inspect, World,
    tools::{self, Retention},
};

use super::{StartPoint, derived};
use crate::editor::{
    change::Change,
    tuning::{Tuner, Tuning},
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
    /// stay so that the user can still keep them, and later ones can build on them.
    pub tunings: BTreeMap<u64, Vec<Tuning>>,
    tuner: Tuner,
    /// The live reloads, oldest first.
    reloads: Vec<Reload>,
    pub start_point: Option<StartPoint>,
    budget: usize,
    last_measured: Option<WorldSize>,
    /// The error of the first tuning that could not be made again.
    pub error_text: Option<String>,
}

struct Reload {
    tick: u64,
    /// How many of that tick's tunings came before it.
    after_tunings: usize,
    app: App,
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
        let (reloads, start_point) = (Vec::new(), None);
        let mut timeline =
            Self { past, tunings, tuner, reloads, start_point, budget, last_measured: None, error_text: None };
        timeline.add_keyframe(world);
        timeline
    }

    /// Gives up all that came after a tick, and says whether there was anything.
    pub fn cut(&mut self, tick: u64) -> bool {
        let had_future = tick < self.past.last();
        self.past.truncate(tick);
        self.tunings.split_off(&(tick + 1));
        self.tuner.cut(tick);
        self.reloads.retain(|reload| reload.tick <= tick);
        if let Some(start_point) = &mut self.start_point {
            start_point.cut(tick);
        }
        had_future
    }

    /// Adds the tick that the world has just run with these inputs.
    pub fn push(&mut self, inputs: Inputs, world: &mut World) {
        self.past.push(inputs, None);
        self.add_keyframe_if_due(world);
        self.apply_tunings(world);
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

    /// Makes a new change after the world's tick, as a part of an edit that has yet to be [finished](Self::finish_edit).
    /// Returns the actor that it spawned, if any.
    pub fn add(&mut self, change: Change, world: &mut World) -> Result<Option<Actor>, String> {
        let mut tuning = Tuning { continues: true, ..Tuning::new(change) };
        let made = self.tuner.apply(&mut tuning, world)?;
        self.tunings.entry(world.tick()).or_default().push(tuning);
        Ok(made)
    }

    /// Ends the edit that the last tunings are of, and brings along what start hooks work out from them.
    pub fn finish_edit(&mut self, world: &mut World) -> Result<(), String> {
        let (tick, last) = (world.tick(), self.tunings.iter().next_back());
        let Some((&made_at, last)) = last.and_then(|(at, all)| Some((at, all.last().filter(|it| it.continues)?)))
        else {
            return Ok(());
        };
        // A drag has been held still while ticks ran. Its end needs a tuning of this tick, to be made again here.
        if made_at < tick && !(last.change.is_value() && self.add(last.change.clone(), world).is_ok()) {
            return Ok(());
        }
        let Some(all) = self.tunings.get_mut(&tick) else { return Ok(()) };
        let last = all.len() - 1;
        all[last].continues = false;
        self.follow(last, world)
    }

    /// Follows the edit that ends with this one of the present tick's tunings.
    fn follow(&mut self, nth: usize, world: &mut World) -> Result<(), String> {
        let earlier_ticks = self.tunings.range(..world.tick()).flat_map(|(_, all)| all);
        let all: Vec<_> = earlier_ticks.chain(&self.tunings[&world.tick()][..=nth]).collect();
        let first = all[..all.len() - 1].iter().rposition(|tuning| !tuning.continues).map_or(0, |at| at + 1);
        let (outcome, count) = (derived::follow(world, &all[..first], &all[first..]), all.len());
        if outcome.is_err() {
            for tuning in self.tunings.values_mut().flatten().take(count).skip(first) {
                tuning.fails_to_start = true;
            }
        }
        outcome
    }

    /// Has the world, which must be at the last tick, go on under other content.
    pub fn reload(&mut self, app: &App, world: &mut World) -> Result<(), String> {
        world.reload(app).map_err(|refusal| refusal.to_string())?;
        let (tick, app) = (world.tick(), app.clone());
        self.reloads.push(Reload { tick, after_tunings: self.tunings.get(&tick).map_or(0, Vec::len), app });
        Ok(())
    }

    /// Does all that was done to the world after its tick: it is brought to the start point, tuned and reloaded.
    pub fn apply_tunings(&mut self, world: &mut World) {
        let tick = world.tick();
        if let Some(Err(refusal)) = self.start_point.as_mut().map(|point| point.update(world)) {
            self.error_text.get_or_insert(format!("could not play from here: {refusal}"));
        }
        for nth in 0..=self.tunings.get(&tick).map_or(0, Vec::len) {
            for reload in self.reloads.iter().filter(|it| (it.tick, it.after_tunings) == (tick, nth)) {
                // This very world has taken it before.
                _ = world.reload(&reload.app);
            }
            let Some(tuning) = self.tunings.get_mut(&tick).and_then(|all| all.get_mut(nth)) else { break };
            let (made, what, continues) = (self.tuner.apply(tuning, world), tuning.change.label(), tuning.continues);
            let followed = if continues { Ok(()) } else { self.follow(nth, world) };
            if let Err(error) = made.and(followed) {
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
                timeline.add(change, world).and_then(|_| timeline.finish_edit(world)).unwrap();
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
                timeline.push(Inputs::new(), &mut world);
            }
        });
        assert!((budget / 4..=budget).contains(&(held.bytes_max as usize)), "{held:?}");
        assert_eq!(timeline.map(|timeline| (timeline.past.first(), timeline.past.last())), Some((0, 3600)));
    }
}
