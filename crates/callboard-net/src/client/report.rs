//! What a client tells its host.

use std::{fmt, time::Duration};

use callboard_core::tools::printable;

use super::Desync;
use crate::Reason;

/// How far a client has come.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Status {
    /// The server has not let it in yet.
    Connecting,
    /// It is fetching the world, and has this share of it, from 0 to 1.
    Loading(f32),
    /// It has a world, and is playing or watching.
    Playing,
    /// It has asked to leave.
    Leaving,
    /// The connection is over. The worlds stay as they were.
    Ended(Reason),
}

/// Something went wrong, and play goes on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Notice {
    /// The confirmed world differed from the server's, and has taken its place if the match is still on.
    Desync(Desync),
    /// A command was not sent, for this reason.
    CommandRefused(String),
    /// The autopilot returned this error.
    AutopilotFailed(String),
    /// The server cannot keep up, so the match runs slower than it should.
    ServerBehind,
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Desync(desync) => desync.fmt(f),
            Self::ServerBehind => f.write_str("the server is falling behind, so the match runs slow"),
            Self::CommandRefused(why) => write!(f, "a command was not sent: {}", printable(why)),
            Self::AutopilotFailed(error) => write!(f, "the autopilot failed: {}", printable(error)),
        }
    }
}

/// The notices that the host has not taken. Each is logged too, without flooding, so a host need not look.
#[derive(Default)]
pub(super) struct Notices {
    pub untaken: Vec<Notice>,
    count: u64,
}

impl Notices {
    const MAX_UNTAKEN: usize = 64;

    pub fn add(&mut self, notice: Notice) {
        self.count += 1;
        if self.count <= 8 || self.count.is_power_of_two() || matches!(notice, Notice::Desync(_)) {
            tracing::warn!("{notice}");
        }
        if self.untaken.len() < Self::MAX_UNTAKEN {
            self.untaken.push(notice);
        }
    }
}

/// How a connection is doing. Traffic counts the headers of UDP and IP, and rates are those of the last whole second.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// The time to the server and back, smoothed.
    pub round_trip: Duration,
    /// The share of recent packets that the server did not acknowledge.
    pub loss: f32,
    /// How many ticks the shown world is ahead of the confirmed one.
    pub ahead: u32,
    /// The most ticks that one rollback ran again in the last second.
    pub rollback_depth: u32,
    /// Rollbacks so far.
    pub rollbacks: u64,
    /// Inputs and commands that reached the server after their tick, and went into a later one.
    pub late_inputs: u64,
    /// How often the confirmed world has differed from the server's.
    pub desyncs: u64,
    /// Bytes sent so far.
    pub sent: u64,
    /// Bytes received so far.
    pub received: u64,
    /// Bytes sent each second.
    pub send_rate: u32,
    /// Bytes received each second.
    pub receive_rate: u32,
}

/// Works out the figures that cover a second.
#[derive(Default)]
pub(super) struct StatsMeter {
    pub stats: Stats,
    second_began: Duration,
    totals: [u64; 2],
    deepest_rollback: u32,
}

impl StatsMeter {
    pub fn note(&mut self, now: Duration, [sent, received]: [u64; 2], rollback: u64) {
        let stats = &mut self.stats;
        (stats.sent, stats.received) = (sent, received);
        stats.rollbacks += u64::from(rollback > 0);
        self.deepest_rollback = self.deepest_rollback.max(rollback as u32);
        stats.rollback_depth = stats.rollback_depth.max(self.deepest_rollback);
        let seconds = (now - self.second_began).as_secs_f64();
        if seconds >= 1.0 {
            let rate = |total: u64, before: u64| ((total - before) as f64 / seconds) as u32;
            (stats.send_rate, stats.receive_rate) = (rate(sent, self.totals[0]), rate(received, self.totals[1]));
            stats.rollback_depth = std::mem::take(&mut self.deepest_rollback);
            (self.second_began, self.totals) = (now, [sent, received]);
        }
    }
}
