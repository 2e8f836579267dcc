//! The one structure that holds a world's past. `History`, `Recording`, `Replay` and the editor are built on it.

use crate::base::Checksum;
use crate::input::Inputs;
use crate::world::{Snapshot, World};
use std::collections::VecDeque;

/// How much of the past a [`Timeline`] keeps. Past either limit, it drops its oldest keyframe with the steps that
/// lead from there to the next one.
#[derive(Clone, Copy, Debug)]
pub struct Retention {
    /// The oldest keyframe is dropped once this many steps follow the next one.
    pub steps: usize,
    /// It never has more keyframes than this, which must be at least 1.
    pub keyframes: usize,
}

impl Retention {
    /// Drops nothing.
    pub const ALL: Self = Self { steps: usize::MAX, keyframes: usize::MAX };
}

/// Snapshots of a world, called keyframes, and the inputs of each step since the first of them.
///
/// A position counts steps. The user chooses the number of the first, so positions can be ticks. To reach a position,
/// a world restores the keyframe before it and runs the steps in between.
///
/// ```text
/// position    4     5     6     7     8     9
/// steps       |---->|---->|---->|---->|---->|
/// keyframes   K           K           J
///             first                         last
/// ```
///
/// The steps lead to an ordinary keyframe (K), so one after the first only saves time. A jump (J) holds a world that
/// was changed in some other way, such as an edit. It is restored before the step that leaves its position, so
/// position 8 above is still the world that the step from 7 gave.
#[derive(Clone, Debug)]
pub struct Timeline {
    /// In the order of their positions, with at most one at each.
    keyframes: VecDeque<Keyframe>,
    /// The first of these leaves the first keyframe.
    steps: VecDeque<Step>,
    retention: Retention,
    /// The snapshots of dropped keyframes, whose buffers the next keyframes reuse.
    spare: Vec<Snapshot>,
}

#[derive(Clone, Debug)]
pub(super) struct Keyframe {
    pub position: u64,
    pub snapshot: Snapshot,
    is_jump: bool,
    /// The size that was given to [`Timeline::add_keyframe_within`], or else 0.
    bytes: usize,
}

/// What one tick was given, and the checksum that it led to if one was taken.
#[derive(Clone, Debug)]
pub(super) struct Step {
    pub inputs: Inputs,
    pub checksum: Option<Checksum>,
}

impl Timeline {
    /// An empty timeline. It needs a keyframe before its first step.
    pub fn new(retention: Retention) -> Self {
        // A full timeline passes each dropped snapshot through `spare`, which must not allocate then.
        Self { keyframes: VecDeque::new(), steps: VecDeque::new(), retention, spare: Vec::with_capacity(1) }
    }

    /// A timeline that keeps everything, with this snapshot at position 0.
    pub(super) fn starting_from(snapshot: Snapshot) -> Self {
        let first = Keyframe { position: 0, snapshot, is_jump: false, bytes: 0 };
        Self { keyframes: [first].into(), ..Self::new(Retention::ALL) }
    }

    /// The position of the first keyframe, or 0 if there is none.
    pub fn first(&self) -> u64 {
        self.keyframes.front().map_or(0, |keyframe| keyframe.position)
    }

    /// The position that the last step leads to.
    pub fn last(&self) -> u64 {
        self.first() + self.steps.len() as u64
    }

    /// The inputs of all steps, oldest first.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = &Inputs> {
        self.steps.iter().map(|step| &step.inputs)
    }

    /// The inputs of the step that leaves a position.
    pub fn inputs_after(&self, position: u64) -> Option<&Inputs> {
        self.step_after(position).map(|step| &step.inputs)
    }

    pub(super) fn step_after(&self, position: u64) -> Option<&Step> {
        self.steps.get(usize::try_from(position.checked_sub(self.first())?).ok()?)
    }

    pub(super) fn keyframes(&self) -> &VecDeque<Keyframe> {
        &self.keyframes
    }

    /// The snapshot of the keyframe at exactly this position.
    pub fn keyframe_at(&self, position: u64) -> Option<&Snapshot> {
        self.search(position).ok().map(|index| &self.keyframes[index].snapshot)
    }

    /// The sum of the sizes that were given to [`add_keyframe_within`](Self::add_keyframe_within).
    pub fn bytes(&self) -> usize {
        self.keyframes.iter().map(|keyframe| keyframe.bytes).sum()
    }

    /// The first keyframe and each jump. The rest follows from these and the steps.
    pub(super) fn starts(&self) -> impl Iterator<Item = &Keyframe> {
        self.keyframes.iter().filter(|keyframe| keyframe.is_jump || keyframe.position == self.first())
    }

    fn search(&self, position: u64) -> Result<usize, usize> {
        self.keyframes.binary_search_by_key(&position, |keyframe| keyframe.position)
    }

    /// The first keyframe counts as no jump, since no step comes before it.
    fn is_jump(&self, index: usize) -> bool {
        index > 0 && self.keyframes[index].is_jump
    }

    /// Adds a step after the last, with the checksum that it led to if one was taken.
    pub fn push(&mut self, inputs: Inputs, checksum: Option<Checksum>) {
        self.steps.push_back(Step { inputs, checksum });
        while let Some(second) = self.keyframes.get(1)
            && self.last().saturating_sub(second.position) >= self.retention.steps as u64
        {
            self.drop_oldest();
        }
    }

    /// Adds a keyframe of a world that the steps have led to. It replaces any at that position.
    pub(super) fn add_keyframe(&mut self, position: u64, world: &World) {
        self.insert(position, world, false, 0);
    }

    /// Adds a keyframe of a world that no step leads to. It replaces any at that position.
    pub(super) fn add_jump(&mut self, position: u64, world: &World) {
        self.insert(position, world, true, 0);
    }

    /// Adds a keyframe of about `bytes`, and makes room for it by thinning out the others, not by dropping steps.
    ///
    /// Keyframes stay dense near `position` and grow sparse away from it. If they cannot be brought within `budget`
    /// bytes, the new one is left out, unless it is the first.
    pub fn add_keyframe_within(&mut self, position: u64, world: &World, bytes: usize, budget: usize) {
        let fits = |this: &Self| this.keyframes.len() < this.retention.keyframes && this.bytes() + bytes <= budget;
        // Spare buffers are memory that the budget does not count.
        self.spare.clear();
        while !fits(self)
            && let Some(index) = self.least_useful(position)
        {
            self.keyframes.remove(index);
        }
        if self.keyframes.is_empty() || fits(self) {
            self.insert(position, world, false, bytes);
        }
    }

    /// The index of the keyframe whose removal leaves the smallest gap for its distance from `position`.
    fn least_useful(&self, position: u64) -> Option<usize> {
        /// Added to each distance, so that the keyframes within this many steps count as about equally near.
        const NEAR: u64 = 30;
        let at = |index: usize| self.keyframes.get(index).map_or(self.last(), |keyframe| keyframe.position);
        let loss = |index: usize| (at(index + 1) - at(index - 1)) as f64 / (at(index).abs_diff(position) + NEAR) as f64;
        (1..self.keyframes.len()).filter(|&index| !self.is_jump(index)).min_by(|&a, &b| loss(a).total_cmp(&loss(b)))
    }

    fn insert(&mut self, position: u64, world: &World, is_jump: bool, bytes: usize) {
        if self.search(position).is_err() && self.keyframes.len() >= self.retention.keyframes {
            self.drop_oldest();
        }
        if let Ok(index) = self.search(position) {
            self.spare.extend(self.keyframes.remove(index).map(|replaced| replaced.snapshot));
        }
        let (Ok(index) | Err(index)) = self.search(position);
        let last = self.keyframes.get(index.saturating_sub(1)).map(|last| &last.snapshot);
        let snapshot = world.snapshot_after(last, self.spare.pop());
        self.keyframes.insert(index, Keyframe { position, snapshot, is_jump, bytes });
    }

    fn drop_oldest(&mut self) {
        let Some(oldest) = self.keyframes.pop_front() else { return };
        let until = self.keyframes.front().map_or(u64::MAX, |next| next.position);
        let count = (until - oldest.position).min(self.steps.len() as u64);
        self.steps.drain(..count as usize);
        self.spare.push(oldest.snapshot);
    }

    /// Drops the steps and keyframes that come after a position.
    pub fn truncate(&mut self, position: u64) {
        self.steps.truncate((position.min(self.last()).saturating_sub(self.first())) as usize);
        while let Some(later) = self.keyframes.pop_back_if(|keyframe| keyframe.position > position) {
            self.spare.push(later.snapshot);
        }
    }

    /// Drops everything, and keeps the buffers of the snapshots.
    pub(super) fn clear(&mut self) {
        self.steps.clear();
        self.spare.extend(self.keyframes.drain(..).map(|keyframe| keyframe.snapshot));
    }

    /// Keeps only the steps and the [`starts`](Self::starts), and drops nothing from now on.
    pub(super) fn prepare_for_replay(&mut self) {
        let first = self.first();
        self.keyframes.retain(|keyframe| keyframe.is_jump || keyframe.position == first);
        self.spare.clear();
        self.retention = Retention::ALL;
    }

    /// The position and snapshot of the last keyframe from which the steps lead to `goal`.
    pub fn keyframe_before(&self, goal: u64) -> Option<(u64, &Snapshot)> {
        let index = match self.search(goal) {
            Ok(index) if !self.is_jump(index) => index,
            Ok(index) | Err(index) => index.checked_sub(1)?,
        };
        Some((self.keyframes[index].position, &self.keyframes[index].snapshot))
    }

    /// Restores the keyframe before `goal` and returns its position, unless the world, which is at `position`, gets
    /// there at least as soon by running on.
    pub fn restore_towards(&self, world: &mut World, position: u64, goal: u64) -> Option<u64> {
        let (start, snapshot) = self.keyframe_before(goal).filter(|&(start, _)| !(start..=goal).contains(&position))?;
        world.restore(snapshot);
        Some(start)
    }

    /// Runs the step that leaves `position` in a world that is there. It returns false if there is no such step.
    pub fn run_step(&self, world: &mut World, position: u64) -> bool {
        let Some(inputs) = self.inputs_after(position) else { return false };
        if let Ok(index) = self.search(position)
            && self.is_jump(index)
        {
            world.restore(&self.keyframes[index].snapshot);
        }
        world.step(inputs);
        true
    }
}
