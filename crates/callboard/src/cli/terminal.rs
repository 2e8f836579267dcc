//! Diagnostics and exit codes, the same for every command.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use callboard_core::Result;
use tracing_subscriber::{filter::Targets, prelude::*};

/// Runs a command with warnings going to standard error. Its error is printed there too, and makes exit code 1.
pub(crate) fn conclude(command: impl FnOnce() -> Result<ExitCode>) -> ExitCode {
    // This fails if the game has set up its own logging, which then stands.
    let logs = tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(tracing::Level::INFO);
    // The window system's library remarks on things that no player can act on.
    let audible = Targets::new().with_default(tracing::Level::INFO).with_target("winit", tracing::Level::ERROR);
    _ = logs.without_time().with_target(false).finish().with(audible).try_init();

    command().unwrap_or_else(|error| {
        // A reader such as `head` has seen all that it wants.
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        _ = writeln!(io::stderr(), "error: {error}");
        ExitCode::FAILURE
    })
}
