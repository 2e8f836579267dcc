//! The report that a tick did not come out as it had before.

use crate::base::debug_as_display;
use crate::world::Difference;
use std::fmt;

/// The first tick that gave another world when it was run again.
#[derive(Clone, PartialEq)]
pub struct Divergence {
    pub(super) tick: u64,
    pub(super) cause: String,
    pub(super) differences: Vec<Difference>,
}

impl Divergence {
    /// The tick that came out differently.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The fields that differ, with the first run on the left. A replay keeps only checksums, so it lists none.
    pub fn differences(&self) -> &[Difference] {
        &self.differences
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 8;
        write!(f, "tick {} diverged: {}", self.tick, self.cause)?;
        for difference in self.differences.iter().take(SHOWN) {
            write!(f, "\n    {difference}")?;
        }
        if self.differences.len() > SHOWN { f.write_str("\n    and more") } else { Ok(()) }
    }
}

debug_as_display!(Divergence);

impl std::error::Error for Divergence {}
