//! From elapsed time to a count of fixed steps.

use crate::base::Time;
use std::time::Duration;

/// Turns the time of frames into fixed steps, and keeps what is left over for the next frame.
///
/// ```
/// # use {callboard_core::*, std::time::Duration};
/// let mut time = Accumulator::new(secs(0.1));
/// assert_eq!(time.advance(Duration::from_millis(250), 1.0), 2);
/// assert_eq!(time.fraction(), 0.5);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Accumulator {
    step: Time,
    /// Time that has passed and that no step has used.
    owed: Time,
}

impl Accumulator {
    /// A long frame catches up by at most this many steps, at normal speed. The rest of its time is dropped.
    pub const MAX_STEPS: u32 = 8;

    /// For steps of this length, such as [`App::timestep`](crate::App::timestep).
    pub fn new(step: Time) -> Self {
        Self { step: step.max(Time(1)), owed: Time::ZERO }
    }

    /// Adds a frame, of which each second is worth `speed` seconds of play. Returns how many steps are now due.
    pub fn advance(&mut self, elapsed: Duration, speed: f32) -> u32 {
        let most = self.step * Self::MAX_STEPS.saturating_mul((speed.ceil() as u32).max(1));
        self.owed += Time::from_secs_exactly(elapsed.as_secs_f64() * f64::from(speed)).min(most);
        let due = (self.owed.0 / self.step.0) as u32;
        self.owed -= self.step * due;
        due
    }

    /// How much of the next step has passed, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        self.owed.as_secs_f32() / self.step.as_secs_f32()
    }

    /// How long it is until the next step is due, at normal speed.
    pub fn until_due(&self) -> Duration {
        (self.step - self.owed).into()
    }
}
