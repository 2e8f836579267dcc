//! How a timer or a life span counts down.

use super::clock::{Clock, ClockKind};
use super::queue::Due;
use crate::actor::Inherited;
use crate::base::{Scale, Time};
use serde::Serialize;

/// The time that something counts: one of the world's clocks, at its actor's time scale.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub(crate) struct Rate {
    pub clock_kind: ClockKind,
    pub scale: Scale,
}

impl Rate {
    /// `time` is what its actor has, and `while_paused` what its controller or system declares.
    #[inline]
    pub fn new(time: Inherited, while_paused: bool, unscaled: bool) -> Self {
        let clock_kind = ClockKind { unscaled, while_paused: while_paused || time.while_paused };
        Self { clock_kind, scale: if unscaled { Scale::ONE } else { time.scale } }
    }

    /// `None` while its time stands still.
    #[inline]
    pub fn running_on(self) -> Option<ClockKind> {
        (self.scale != Scale::STOPPED).then_some(self.clock_kind)
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub(crate) enum Countdown {
    /// It is due when this clock reaches this time. So pausing or slowing the whole world touches no countdown.
    Running(ClockKind, u64),
    /// It stands still, with this much of its own time left.
    Held(Time),
}

impl Countdown {
    /// It stands still if it runs on no clock. Even a wait of nothing ends only once its clock has moved.
    #[inline]
    pub fn start(wait: Time, on: Option<ClockKind>, scale: Scale, clock: &Clock) -> Self {
        match on {
            Some(clock_kind) => {
                Self::Running(clock_kind, clock.now(clock_kind).saturating_add(scale.needed_for(wait.0).max(1)))
            }
            None => Self::Held(wait),
        }
    }

    /// In its own time, which runs at this scale.
    pub fn left(self, scale: Scale, clock: &Clock) -> Time {
        match self {
            Self::Running(clock_kind, due) => Time(scale.of(due.saturating_sub(clock.now(clock_kind)))),
            Self::Held(left) => left,
        }
    }

    /// As far from due as it is now, on a clock that may be another. A later build may give a saved timer one.
    pub fn moved_to(self, on: Option<ClockKind>, clock: &Clock) -> Self {
        let (left, overdue) = match self {
            Self::Running(clock_kind, due) => {
                (Time(due) - Time(clock.now(clock_kind)), Time(clock.now(clock_kind)) - Time(due))
            }
            Self::Held(left) => (left, Time::ZERO),
        };
        on.map_or(Self::Held(left), |clock_kind| {
            Self::Running(clock_kind, (Time(clock.now(clock_kind)) + left - overdue).0)
        })
    }
}

#[derive(Clone, Copy, Serialize)]
pub(crate) struct Span {
    /// Its place in the order in which timers were set; 0 until its actor has begun play.
    pub serial: u64,
    pub countdown: Countdown,
}

impl Span {
    /// Its item for the queue, if it runs.
    pub(crate) fn due(self, slot: u32) -> Option<(ClockKind, Due)> {
        let Countdown::Running(clock_kind, at) = self.countdown else { return None };
        Some((clock_kind, Due { at, serial: self.serial, index: slot, life_span: true }))
    }
}
