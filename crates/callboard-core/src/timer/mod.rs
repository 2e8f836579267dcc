//! Time: the world's clocks, timers, life spans, tick intervals and slowdowns.

mod check;
mod clock;
mod countdown;
mod firing;
mod life_spans;
mod queue;
mod slow_time;
mod slowdowns;
mod timers;
mod verbs;

pub(crate) use clock::{Clock, ClockKind, Interval};
pub(crate) use countdown::{Countdown, Rate, Span};
pub(crate) use queue::Due;
pub(crate) use slowdowns::Slowdown;
pub use timers::Timer;
pub(crate) use timers::{TimerAction, TimerEntry, Timers};
