//! The bounds that turn a runaway game into a quick refusal.

use super::refusal::Refusal;

/// Buffers that grew past this many items are cut back, so that one large load costs no lasting memory.
pub(crate) const KEPT_CAPACITY: usize = 1 << 16;

/// How large a world may grow. Change them with [`AppBuilder::limits`](crate::AppBuilder::limits).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Actors and parts that have not been torn down: 4 million.
    pub actors: usize,
    /// Levels of hierarchy: 256.
    pub hierarchy: usize,
    /// Calls from one controller into another, nested: 64.
    pub calls: usize,
    /// Rounds at one settle point: 1,000.
    pub settle_rounds: usize,
    /// Events waiting to be delivered, and separately timers, and effects that the host has not taken: 4 million.
    pub events: usize,
    /// Pairs of colliders that touch at one time, in an app with collision: 1 million.
    pub contacts: usize,
    /// Actors and parts in all prefabs and levels together: 500,000. Each takes about a kilobyte while the app is built.
    /// One RON file may have eight times as many values.
    pub content: usize,
}

impl Limits {
    /// The most values in one RON file. Each takes about a hundred bytes while the file is read.
    pub(crate) fn values(&self) -> usize {
        self.content.saturating_mul(8)
    }

    /// Controller types in one app.
    pub const CONTROLLER_TYPES: usize = 1024;
    /// Levels of nesting in a file.
    pub const NESTING: usize = 64;
    /// Bytes in a file, once unpacked.
    pub const FILE_BYTES: usize = 256 << 20;

    /// Refuses a `count` above `limit`.
    #[doc(hidden)]
    #[inline]
    pub fn check(count: usize, limit: usize, what: &'static str) -> Result<(), Refusal> {
        if count > limit { Err(Refusal::Limit { what, limit }) } else { Ok(()) }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            actors: 4_000_000,
            hierarchy: 256,
            calls: 64,
            settle_rounds: 1000,
            events: 4_000_000,
            contacts: 1_000_000,
            content: 500_000,
        }
    }
}
