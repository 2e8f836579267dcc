//! Playing a recording back.

use super::recording::Step;
use super::{Divergence, Recording};
use crate::inspect::Inspect;
use crate::world::{Snapshot, World};
use std::collections::BTreeMap;

/// A replay keeps up to this many snapshots to seek from, evenly spaced.
const MARKS: usize = 32;
const LEAST_SPACING: usize = 120;

/// A world that plays a [`Recording`], and checks that each tick comes out as it did.
#[derive(Debug)]
pub struct Replay {
    recording: Recording,
    /// The position at which each take starts, and lastly the end.
    starts: Vec<usize>,
    world: World,
    position: usize,
    /// The take whose snapshot the world goes on from.
    take: usize,
    marks: BTreeMap<usize, Snapshot>,
}

impl Replay {
    /// Stands before the first step.
    pub fn new(recording: Recording) -> Self {
        let mut starts = vec![0];
        recording.takes.iter().for_each(|take| starts.push(starts[starts.len() - 1] + take.steps.len()));
        let world = World::from(&*recording.takes[0].start);
        Self { recording, starts, world, position: 0, take: 0, marks: BTreeMap::new() }
    }

    /// What it plays.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to render it and take its effects. If it is edited, the replay diverges.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// How many steps have been played, from 0 to the recording's [`len`](Recording::len).
    pub fn position(&self) -> usize {
        self.position
    }

    fn end(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    /// The take that has the step which leads to this position.
    fn take_before(&self, position: usize) -> usize {
        self.starts.partition_point(|&start| start < position).saturating_sub(1)
    }

    fn enter(&mut self, take: usize) {
        self.world.restore(&self.recording.takes[take].start);
        (self.take, self.position) = (take, self.starts[take]);
    }

    /// Plays one step, or returns false at the end. After a divergence it can go on, with the world as it came out.
    pub fn step(&mut self) -> Result<bool, Divergence> {
        if self.position == self.end() {
            return Ok(false);
        }
        let take = self.take_before(self.position + 1);
        if take != self.take {
            self.enter(take);
        }
        let Step(inputs, recorded) = &self.recording.takes[take].steps[self.position - self.starts[take]];
        self.world.step(inputs);
        self.position += 1;
        if self.position.is_multiple_of(self.end().div_ceil(MARKS).max(LEAST_SPACING)) {
            self.marks.entry(self.position).or_insert_with(|| self.world.snapshot());
        }
        let checksums = recorded.map(|recorded| (recorded, self.world.checksum()));
        let Some((recorded, found)) = checksums.filter(|(recorded, found)| recorded != found) else { return Ok(true) };
        let advice = match self.recording.changed_content() {
            [] => "either the game's code has changed, or `verify` will find state outside the world".into(),
            changed => format!("the recording differs in {}", changed.join(", ")),
        };
        let cause = format!("its checksum was recorded as {recorded}, and is {found}; {advice}");
        Err(Divergence { tick: self.world.tick(), cause, differences: Vec::new() })
    }

    /// Goes to a position, or to the end if that comes first, and drops the effects on the way. It gets there even if
    /// a tick diverges, and then returns the first that did.
    pub fn seek(&mut self, position: usize) -> Result<(), Divergence> {
        let position = position.min(self.end());
        let take = self.take_before(position);
        let mark = self.marks.range(..=position).next_back().filter(|(at, _)| **at > self.starts[take]);
        let nearest = mark.map_or(self.starts[take], |(at, _)| *at);
        if take != self.take || !(nearest..=position).contains(&self.position) {
            match mark {
                Some((&at, snapshot)) => {
                    self.world.restore(snapshot);
                    (self.take, self.position) = (take, at);
                }
                None => self.enter(take),
            }
        }
        let mut outcome = Ok(());
        while self.position < position {
            outcome = outcome.and(self.step().map(drop));
            self.world.take_effects().for_each(drop);
        }
        outcome
    }
}
