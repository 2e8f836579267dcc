//! Playing a recording back.

use super::divergence::Divergence;
use super::recording::Recording;
use super::stored_jumps::LastJump;
use crate::inspect::Inspect;
use crate::world::World;

/// As it plays, a replay adds up to this many evenly spaced keyframes to seek from.
const MAX_KEYFRAMES: usize = 32;
/// The fewest steps between two of those keyframes.
const MIN_SPACING: usize = 120;

/// A world that plays a [`Recording`], and checks that each tick comes out as it did.
#[derive(Debug)]
pub struct Replay {
    recording: Recording,
    world: World,
    /// The world's position in the recording's timeline, which need not begin at 0.
    at: u64,
    last_jump: LastJump,
}

impl Replay {
    /// Starts before the recording's first step.
    pub fn new(mut recording: Recording) -> Self {
        recording.timeline.prepare_for_replay();
        let first = &recording.timeline.keyframes()[0];
        Self { world: World::from(&first.snapshot), at: first.position, last_jump: LastJump::default(), recording }
    }

    /// The recording that it plays.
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
        (self.at - self.recording.timeline.first()) as usize
    }

    /// Plays one step, or returns false at the end. After a divergence it can go on, with the world as it came out.
    ///
    /// A snapshot in the recording that cannot be loaded is a divergence too, and its step is played without it.
    pub fn step(&mut self) -> Result<bool, Divergence> {
        let jump = self.recording.stored_jumps.load(self.at, &mut self.last_jump);
        if let Ok(Some(world)) = &jump {
            self.world.clone_from(world);
        }
        if !self.recording.timeline.run_step(&mut self.world, self.at) {
            return Ok(false);
        }
        let recorded = self.recording.timeline.step_after(self.at).and_then(|step| step.checksum);
        self.at += 1;

        let spacing = self.recording.len().div_ceil(MAX_KEYFRAMES).max(MIN_SPACING);
        if self.position().is_multiple_of(spacing) && self.recording.timeline.keyframe_at(self.at).is_none() {
            self.recording.timeline.add_keyframe(self.at, &self.world);
        }

        if let Err(error) = jump {
            let cause =
                format!("the recording's snapshot before step {} cannot be loaded, as {error}", self.position());
            return Err(Divergence { tick: self.world.tick(), cause, differences: Vec::new() });
        }
        let Some(recorded) = recorded else { return Ok(true) };
        let found = self.world.checksum();
        if found == recorded {
            return Ok(true);
        }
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
        let timeline = &self.recording.timeline;
        let goal = timeline.first() + position.min(self.recording.len()) as u64;
        let keyframe = timeline.keyframe_before(goal).map(|(position, _)| position);
        self.at = match self.recording.stored_jumps.before(goal).filter(|&jump| Some(jump) >= keyframe) {
            Some(jump) if (jump..=goal).contains(&self.at) => self.at,
            // The step that leaves it loads it.
            Some(jump) => jump,
            None => timeline.restore_towards(&mut self.world, self.at, goal).unwrap_or(self.at),
        };
        let mut outcome = Ok(());
        while self.at < goal {
            outcome = outcome.and(self.step().map(drop));
            self.world.take_effects().for_each(drop);
        }
        outcome
    }
}
