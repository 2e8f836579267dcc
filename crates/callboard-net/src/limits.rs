//! What a client may send. [`Client`](crate::Client) keeps within these, and a server drops whoever does not.

use std::time::Duration;

/// Bytes in one encoded command.
pub const COMMAND_BYTES: usize = 1024;
/// Bytes of commands that one player gets into the world each second. More are not lost, but wait their turn.
pub const COMMAND_BYTES_PER_SECOND: usize = 2048;
/// Changes of input and commands of one player that no tick has taken yet.
pub(crate) const WAITING_INPUTS: usize = 256;
/// Bytes in those commands.
pub(crate) const WAITING_BYTES: usize = 16 << 10;
/// How many ticks ahead of the server an input may be.
pub(crate) const TICKS_AHEAD: u64 = 256;
/// Datagrams from one client each second, on average.
pub(crate) const DATAGRAMS_PER_SECOND: usize = 300;
/// Bytes in the name of a room or a player.
pub const NAME_BYTES: usize = 64;

/// A token bucket, which allows a steady rate with room for bursts.
pub(crate) struct RateLimiter {
    left: f64,
    per_second: f64,
    burst: f64,
}

impl RateLimiter {
    pub fn commands() -> Self {
        Self::new(COMMAND_BYTES_PER_SECOND, 2)
    }

    pub fn datagrams() -> Self {
        Self::new(DATAGRAMS_PER_SECOND, 3)
    }

    pub fn new(per_second: usize, burst_seconds: usize) -> Self {
        let burst = (per_second * burst_seconds) as f64;
        Self { left: burst, per_second: per_second as f64, burst }
    }

    /// Adds the budget for the elapsed time. One long wait counts in full, because what piled up while this end stalled
    /// is not the sender's fault.
    pub fn refill(&mut self, elapsed: Duration) {
        self.left = self.left.clamp(0.0, self.burst) + elapsed.as_secs_f64() * self.per_second;
    }

    pub fn spend(&mut self, amount: usize) -> bool {
        let enough = self.left >= amount as f64;
        self.left -= if enough { amount as f64 } else { 0.0 };
        enough
    }
}
