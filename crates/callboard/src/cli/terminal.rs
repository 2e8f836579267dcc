//! Diagnostics and exit codes, the same for every command.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use callboard_core::Result;
use tracing_subscriber::{
    filter::{LevelFilter, Targets},
    fmt::MakeWriter,
    prelude::*,
};

/// Has all logging go there, unless it has been set up already. So a game's own logging stands.
pub(crate) fn log_to(writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static) {
    let logs = tracing_subscriber::fmt().with_writer(writer).with_max_level(tracing::Level::INFO);
    if logs.without_time().with_target(false).finish().with(audible()).try_init().is_ok() {
        // The window's library gives its reason for not opening only to this other kind of log.
        #[cfg(feature = "window")]
        let _ = tracing_log::LogTracer::init_with_filter(tracing_log::log::LevelFilter::Error);
    }
}

/// The window system's library remarks on things that no player can act on. The network's libraries call each late or
/// stray datagram an error, so anybody could fill a server's log; what matters of theirs is reported by callboard-net.
fn audible() -> Targets {
    let levels = [("winit", LevelFilter::ERROR), ("renet", LevelFilter::OFF), ("renetcode", LevelFilter::OFF)];
    Targets::new().with_default(LevelFilter::INFO).with_targets(levels)
}

/// Runs a command with warnings going to standard error. Its error is printed there too, and makes exit code 1.
pub(crate) fn conclude(command: impl FnOnce() -> Result<ExitCode>) -> ExitCode {
    log_to(io::stderr);
    command().unwrap_or_else(|error| {
        // A reader such as `head` has seen all that it wants.
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        _ = writeln!(io::stderr(), "error: {error}");
        ExitCode::FAILURE
    })
}

#[cfg(test)]
mod tests {
    use tracing::Level;

    use super::*;

    #[test]
    fn a_stray_datagram_is_not_logged_and_a_games_own_words_are() {
        assert!(!audible().would_enable("renetcode::server", &Level::ERROR));
        assert!(audible().would_enable("callboard_net::server", &Level::INFO));
        assert!(audible().would_enable("game", &Level::INFO));
    }
}
