//! `serve --agones`: a server of a fleet.
//!
//! Every call to Agones is made from a thread of its own, so that nothing it does or fails to do can reach a match.

mod ledger;
mod sdk;
#[cfg(test)]
mod tests;

use std::{
    net::SocketAddr,
    sync::mpsc::{self, RecvTimeoutError},
    time::{Duration, Instant},
};

use callboard_core::{Error, Result};
use ledger::Ledger;
use sdk::Sdk;

use super::status::StatusBoard;
use crate::cli::interrupt::Interrupt;

const LEDGER_INTERVAL: Duration = Duration::from_millis(250);
/// Agones expects a sign of health every five seconds, unless the fleet says otherwise.
const HEALTH_INTERVAL: Duration = Duration::from_secs(1);
/// For how long a server that is done goes on asking to be shut down, if it gets no answer.
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(10);
/// The log tells of calls that keep failing no more often than this.
const WARNING_INTERVAL: Duration = Duration::from_secs(30);

pub(super) struct Agones {
    sdk: Sdk,
}

impl Agones {
    pub fn new() -> Result<Self> {
        Ok(Self { sdk: Sdk::from_environment().map_err(Error::msg)? })
    }

    /// Waits until the SDK server is up and knows where clients reach this server. An interrupt ends that with `None`.
    pub fn public_addresses(&self, interrupt: &Interrupt) -> Option<Vec<SocketAddr>> {
        let mut warnings = Warnings::default();
        while !interrupt.is_raised() {
            match self.sdk.game_server().and_then(|server| server.location.addresses()) {
                Ok(addresses) => return Some(addresses),
                Err(error) => warnings.log([format!("waiting for the GameServer: {error}")]),
            }
            std::thread::sleep(LEDGER_INTERVAL);
        }
        None
    }

    /// Keeps Agones informed while `serve` runs, and then asks to be shut down.
    pub fn attend(&self, board: &StatusBoard, max_rooms: usize, join_time: Duration, serve: impl FnOnce()) {
        let (mut ledger, mut warnings) = (Ledger::new(self.sdk, max_rooms, join_time), Warnings::default());
        let (mut pulse, mut health_warnings) = (Pulse::default(), Warnings::default());
        std::thread::scope(|scope| {
            let _ledger = repeat(scope, LEDGER_INTERVAL, || warnings.log(ledger.update(&board.read())));
            let _health = repeat(scope, HEALTH_INTERVAL, || {
                if pulse.has_beaten(board) {
                    health_warnings.log(self.sdk.say("health").err());
                }
            });
            serve();
        });
        warnings.log(ledger.update(&board.read()));
        self.shut_down();
    }

    fn shut_down(&self) {
        let deadline = Instant::now() + SHUTDOWN_PATIENCE;
        while let Err(error) = self.sdk.say("shutdown") {
            if Instant::now() >= deadline {
                return tracing::warn!("Agones could not be asked to shut this server down: {error}");
            }
            std::thread::sleep(LEDGER_INTERVAL);
        }
        tracing::info!("Agones has been asked to shut this server down");
    }
}

/// Tells whether the server is healthy.
#[derive(Default)]
struct Pulse {
    heartbeats: u64,
}

impl Pulse {
    /// Whether both the network loop and a thread for rooms have run since the last call. Only the first posts a status, and
    /// only the second raises its count of heartbeats.
    fn has_beaten(&mut self, board: &StatusBoard) -> bool {
        let latest = board.read().metrics.heartbeats;
        std::mem::replace(&mut self.heartbeats, latest) != latest
    }
}

/// Does some work at once and then at intervals, on a thread that ends when the result is dropped.
fn repeat<'scope>(
    scope: &'scope std::thread::Scope<'scope, '_>,
    interval: Duration,
    mut work: impl FnMut() + Send + 'scope,
) -> mpsc::Sender<()> {
    let (handle, is_dropped) = mpsc::channel();
    scope.spawn(move || {
        work();
        while is_dropped.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
            work();
        }
    });
    handle
}

#[derive(Default)]
struct Warnings {
    last: Option<Instant>,
}

impl Warnings {
    fn log(&mut self, errors: impl IntoIterator<Item = String>) {
        if self.last.is_none_or(|last| last.elapsed() >= WARNING_INTERVAL) {
            for error in errors {
                self.last = Some(Instant::now());
                tracing::warn!("Agones: {error}");
            }
        }
    }
}
