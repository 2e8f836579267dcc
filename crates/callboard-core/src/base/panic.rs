//! Catching the panics of a game's code.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The message of a panic that was caught. Its payload is gone, so dropping this runs none of the game's code.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Panic(String);

/// Runs `code`, and never unwinds. The store's `unsafe` relies on that.
#[inline(always)]
pub(crate) fn catch<R>(code: impl FnOnce() -> R) -> Result<R, Panic> {
    catch_unwind(AssertUnwindSafe(code)).map_err(Panic::from_payload)
}

impl Panic {
    #[cold]
    fn from_payload(mut payload: Box<dyn Any + Send>) -> Self {
        /// A payload's `Drop` may panic with another such payload, without end. After this many, the next is leaked.
        const MOST_DROPPED: usize = 8;

        let text = payload.downcast_ref::<&str>().copied();
        let text = text.or_else(|| payload.downcast_ref::<String>().map(String::as_str));
        let panic = Self(text.unwrap_or("no message").into());
        for _ in 0..MOST_DROPPED {
            match catch_unwind(AssertUnwindSafe(|| drop(payload))) {
                Ok(()) => return panic,
                Err(next) => payload = next,
            }
        }
        std::mem::forget(payload);
        panic
    }
}
