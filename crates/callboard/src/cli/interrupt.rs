//! Turns an interrupt into a request to stop, so that the world can end properly.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

/// What a shell reports for a program that was interrupted.
pub(crate) const EXIT_CODE: u8 = 130;

/// Whether Ctrl-C was pressed, or the process was asked to terminate.
#[derive(Default)]
pub(crate) struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Starts listening. A second interrupt ends the process at once, in case a hook never returns.
    pub(crate) fn watch() -> Self {
        let interrupt = Self::default();
        let raised = interrupt.0.clone();
        let handler = move || {
            if raised.swap(true, Ordering::Relaxed) {
                std::process::exit(EXIT_CODE.into());
            }
        };
        if let Err(error) = ctrlc::set_handler(handler) {
            tracing::warn!("an interrupt will not end the world properly: {error}");
        }
        interrupt
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
