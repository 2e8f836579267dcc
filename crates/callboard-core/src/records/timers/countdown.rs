//! How a timer or a life span counts down.

use crate::base::{Scale, Time};
use crate::records::{Clock, Dial, Inherited};
use serde::Serialize;

/// The time that something counts: one of the world's clocks, at its actor's time scale.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub(crate) struct Rate {
    pub dial: Dial,
    pub scale: Scale,
}

impl Rate {
    /// `time` is what its actor has, and `while_paused` what its controller or system declares.
    #[inline]
    pub fn new(time: Inherited, while_paused: bool, unscaled: bool) -> Self {
        let dial = Dial { unscaled, while_paused: while_paused || time.while_paused };
        Self { dial, scale: if unscaled { Scale::ONE } else { time.scale } }
    }

    /// `None` while its time stands still.
    #[inline]
    pub fn running_on(self) -> Option<Dial> {
        (self.scale != Scale::STOPPED).then_some(self.dial)
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub(crate) enum Countdown {
    /// It is due when this clock reaches this time. So pausing or slowing the whole world touches no countdown.
    Running(Dial, u64),
    /// It stands still, with this much of its own time left.
    Held(Time),
}

impl Countdown {
    /// It stands still if it runs on no clock. Even a wait of nothing ends only once its clock has moved.
    #[inline]
    pub fn start(wait: Time, on: Option<Dial>, scale: Scale, clock: &Clock) -> Self {
        match on {
            Some(dial) => Self::Running(dial, clock.now(dial).saturating_add(scale.needed_for(wait.0).max(1))),
            None => Self::Held(wait),
        }
    }

    /// In its own time, which runs at this scale.
    pub fn left(self, scale: Scale, clock: &Clock) -> Time {
        match self {
            Self::Running(dial, due) => Time(scale.of(due.saturating_sub(clock.now(dial)))),
            Self::Held(left) => left,
        }
    }

    /// For a save: how long until it is due, and how long since. At most one of them is not zero.
    pub fn apart_from(self, clock: &Clock) -> (Time, Time) {
        match self {
            Self::Running(dial, due) => (Time(due) - Time(clock.now(dial)), Time(clock.now(dial)) - Time(due)),
            Self::Held(left) => (left, Time::ZERO),
        }
    }

    /// The reverse of [`apart_from`](Self::apart_from).
    pub fn from_apart(on: Option<Dial>, (left, overdue): (Time, Time), clock: &Clock) -> Self {
        on.map_or(Self::Held(left), |dial| Self::Running(dial, (Time(clock.now(dial)) + left - overdue).0))
    }
}
