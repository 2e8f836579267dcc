//! One sound that is playing.

use super::{
    decode::{Playback, Recording, Sample},
    playlist::Held,
};
use crate::{Sound, SoundHandle, assets::FileBytes, math};

/// No change of level is quicker than this many seconds, since a jump would click.
const SHORTEST_FADE: f32 = 0.005;

/// A number that moves to its target in a straight line.
#[derive(Clone, Copy)]
pub(super) struct Ramp {
    pub value: f32,
    pub target: f32,
    per_second: f32,
}

impl Ramp {
    pub fn at(value: f32) -> Self {
        Self { value, target: value, per_second: 0.0 }
    }

    pub fn go_to(&mut self, target: f32, seconds: f32) {
        let per_second = (target - self.value).abs() / math::min(math::max(SHORTEST_FADE, seconds), 3600.0);
        // Asking again in every frame must not put the end off.
        if target != self.target || per_second > self.per_second {
            (self.target, self.per_second) = (target, per_second);
        }
    }

    /// Moves on, and gives the values before and after.
    fn advance(&mut self, seconds: f32) -> [f32; 2] {
        let before = self.value;
        self.value = math::approach(before, self.target, self.per_second * seconds);
        [before, self.value]
    }
}

pub(super) struct Voice {
    /// What was last asked of it. Its volume is on its way there.
    pub sound: Sound,
    pub handle: Option<SoundHandle>,
    /// How it was last listed, if it plays for as long as it is.
    pub held: Option<Held>,
    pub file: FileBytes,
    pub volume: Ramp,
    /// The fade in and out, from 0 to 1. The voice ends when this has gone to 0.
    pub presence: Ramp,
    /// What its group, its position and a pause make of each side.
    pub sides: [Ramp; 2],
    pub playback: Playback,
    rate: u32,
    /// The sample before the present one, that one, and the two after.
    window: [Sample; 4],
    /// How far it is from the present sample to the next.
    fraction: f64,
    /// How many samples of the window are past the recording's end.
    past_end: u8,
}

impl Voice {
    pub fn new(sound: Sound, recording: &Recording, loop_start: Option<f32>, sides: [f32; 2]) -> Result<Self, String> {
        let loop_start = loop_start.map(|seconds| (f64::from(seconds) * f64::from(recording.rate)).round() as u64);
        let mut voice = Self {
            volume: Ramp::at(volume_of(sound.volume)),
            sound,
            handle: None,
            held: None,
            file: recording.file.clone(),
            presence: Ramp::at(1.0),
            sides: sides.map(Ramp::at),
            playback: recording.play(loop_start)?,
            rate: recording.rate,
            window: [[0.0; 2]; 4],
            fraction: 0.0,
            past_end: 0,
        };
        for _ in 0..3 {
            voice.shift();
        }
        Ok(voice)
    }

    pub fn stop(&mut self, seconds: f32) {
        self.presence.go_to(0.0, seconds);
    }

    pub fn is_stopping(&self) -> bool {
        self.presence.target == 0.0
    }

    pub fn has_played_through(&self) -> bool {
        self.past_end >= 3
    }

    /// A held voice that has played through stays until it is no longer listed, so that it is not started again.
    pub fn is_over(&self) -> bool {
        if self.is_stopping() { self.presence.value == 0.0 } else { self.has_played_through() && self.held.is_none() }
    }

    fn shift(&mut self) {
        let next = if self.past_end == 0 { self.playback.next() } else { None };
        self.past_end = self.past_end.saturating_add(next.is_none().into());
        self.window = [self.window[1], self.window[2], self.window[3], next.unwrap_or_default()];
    }

    /// Adds its next samples to a short block. Levels move in a straight line across the block.
    pub fn mix_into(&mut self, block: &mut [Sample], output_rate: u32) {
        let seconds = block.len() as f32 / output_rate as f32;
        let (volume, presence) = (self.volume.advance(seconds), self.presence.advance(seconds));
        let sides = self.sides.each_mut().map(|side| side.advance(seconds));
        // The root keeps the power of two cross-fading tracks even.
        let [from, to] = [0, 1].map(|end| sides.map(|side| side[end] * volume[end] * presence[end].sqrt()));
        let is_paused = self.held.as_ref().is_some_and(|held| held.is_paused) && from == [0.0; 2];
        if is_paused || self.has_played_through() {
            return;
        }
        let step = f64::from(speed_of(self.sound.speed)) * f64::from(self.rate) / f64::from(output_rate);
        let (mut levels, change) = (from, [0, 1].map(|side| (to[side] - from[side]) / block.len() as f32));
        for mixed in block {
            let ([before, here, next, after], part) = (self.window, self.fraction as f32);
            for side in 0..2 {
                mixed[side] += levels[side] * catmull_rom([before[side], here[side], next[side], after[side]], part);
                levels[side] += change[side];
            }
            self.fraction += step;
            while self.fraction >= 1.0 {
                self.fraction -= 1.0;
                self.shift();
            }
        }
    }
}

/// The level at `part` of the way from the second sample to the third.
fn catmull_rom([a, b, c, d]: [f32; 4], part: f32) -> f32 {
    b + 0.5 * part * (c - a + part * (2.0 * a - 5.0 * b + 4.0 * c - d + part * (3.0 * (b - c) + d - a)))
}

pub(super) fn volume_of(asked: f32) -> f32 {
    math::min(math::max(0.0, asked), 4.0)
}

fn speed_of(asked: f32) -> f32 {
    math::min(math::max(1.0 / 16.0, asked), 16.0)
}
