//! Turns an interrupt into a request to stop, so that the world can end properly.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::{Duration, Instant},
};

/// What a shell reports for a program that was interrupted.
pub(crate) const EXIT_CODE: u8 = 130;

/// Signals that come within this time are one interrupt. A wrapper such as `timeout` signals its child and then its whole
/// process group, so the child gets two.
const ECHO_TIME: Duration = Duration::from_millis(100);

/// When the last interrupt came.
#[derive(Default)]
struct Latest(Option<Instant>);

impl Latest {
    /// Takes note of a signal, and says whether it is a new interrupt.
    fn is_new(&mut self, now: Instant) -> bool {
        let is_new = self.0.is_none_or(|latest| now - latest >= ECHO_TIME);
        if is_new {
            self.0 = Some(now);
        }
        is_new
    }
}

/// How often Ctrl-C was pressed, or the process was asked to terminate.
#[derive(Default)]
pub(crate) struct Interrupt(Arc<AtomicU32>);

impl Interrupt {
    /// Starts listening. A second interrupt ends the process at once, in case a hook never returns.
    pub(crate) fn watch() -> Self {
        Self::watch_for(1)
    }

    /// Likewise, for a command that makes something of this many interrupts.
    pub(crate) fn watch_for(interrupts: u32) -> Self {
        let interrupt = Self::default();
        let (raised, mut latest) = (interrupt.0.clone(), Latest::default());
        let handler = move || {
            if latest.is_new(Instant::now()) && raised.fetch_add(1, Ordering::Relaxed) >= interrupts {
                std::process::exit(EXIT_CODE.into());
            }
        };
        if let Err(error) = ctrlc::set_handler(handler) {
            tracing::warn!("an interrupt will not end the world properly: {error}");
        }
        interrupt
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.count() > 0
    }

    pub(crate) fn count(&self) -> u32 {
        self.0.load(Ordering::Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signal_that_is_delivered_twice_is_one_interrupt_and_a_second_press_is_another() {
        let (start, mut latest) = (Instant::now(), Latest::default());
        let counted = [0, 1, 60, 120, 121, 900].map(|millis| latest.is_new(start + Duration::from_millis(millis)));
        assert_eq!(counted, [true, false, false, true, false, true]);
    }
}
