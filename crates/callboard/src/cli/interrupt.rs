//! Turns an interrupt into a request to stop, so that the world can end properly.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

/// What a shell reports for a program that was interrupted.
pub(crate) const EXIT_CODE: u8 = 130;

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
        let raised = interrupt.0.clone();
        let handler = move || {
            if raised.fetch_add(1, Ordering::Relaxed) >= interrupts {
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
