//! The world's time.

use crate::base::{Delta, Scale, Time};
use serde::Serialize;

/// Which of the four kinds of time a timer counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct ClockKind {
    pub unscaled: bool,
    pub while_paused: bool,
}

impl ClockKind {
    pub const ALL: [Self; 4] = [
        Self { unscaled: false, while_paused: false },
        Self { unscaled: true, while_paused: false },
        Self { unscaled: false, while_paused: true },
        Self { unscaled: true, while_paused: true },
    ];

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.unscaled) | usize::from(self.while_paused) << 1
    }
}

/// Timers are due on a clock, so pausing or slowing the whole world touches none of them.
#[derive(Clone, Serialize)]
pub(crate) struct Clock {
    /// The number of the tick that is running, or that ran last.
    pub tick: u64,
    pub step: Time,
    pub scale: Scale,
    pub paused: bool,
    /// This tick's step at the world's scale.
    pub delta: Delta,
    readings: [u64; 4],
}

impl Clock {
    pub fn new(step: Time) -> Self {
        Self { tick: 0, step, scale: Scale::ONE, paused: false, delta: step.into(), readings: [0; 4] }
    }

    /// A clock that shows these times, in the order of [`ClockKind::ALL`].
    pub fn at(step: Time, times: [Time; 4]) -> Self {
        Self { readings: times.map(|time| time.0), ..Self::new(step) }
    }

    #[inline]
    pub fn now(&self, clock_kind: ClockKind) -> u64 {
        self.readings[clock_kind.index()]
    }

    /// `slowed` is the scale of the hit-stops and slow motion that the world is in.
    pub fn advance(&mut self, slowed: Scale) {
        self.tick = self.tick.saturating_add(1);
        self.delta = Time(self.scale.times(slowed).of(self.step.0)).into();
        for clock_kind in ClockKind::ALL.into_iter().filter(|clock_kind| clock_kind.while_paused || !self.paused) {
            let passed = if clock_kind.unscaled { self.step } else { self.delta.time };
            self.readings[clock_kind.index()] = self.now(clock_kind).saturating_add(passed.0);
        }
    }
}

/// A controller that ticks every few steps.
#[derive(Clone, Serialize)]
pub(crate) struct Interval {
    pub interval: u32,
    /// Steps and time since its last turn.
    pub steps: u32,
    pub elapsed: Time,
    /// The time that it is given in this tick, if this tick is its turn.
    pub turn: Option<Time>,
}
