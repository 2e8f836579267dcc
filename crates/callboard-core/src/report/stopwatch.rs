//! Where the time of steps and frames goes. The clock is the host's, and none of this is state.

use crate::base::TypeIndex;
use crate::catalog::Catalog;
use litemap::LiteMap;
use std::time::Duration;

/// The time that one type took in one phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// `input`, a phase's hook such as `simulate` or `render`, or `settle` for all of a step's settle points.
    pub phase: &'static str,
    /// The registered name of the controller, state or system; empty for the runtime's own work.
    pub type_name: &'static str,
    /// From each call of its code until other code was called.
    pub time: Duration,
}

type Account = (&'static str, TypeIndex);

pub(crate) struct Stopwatch {
    clock: fn() -> Duration,
    /// Who is being timed, and since when.
    running: Option<(Account, Duration)>,
    /// Each with its number in the order of first running.
    totals: LiteMap<Account, (usize, Duration)>,
}

impl Stopwatch {
    pub fn new(clock: fn() -> Duration) -> Self {
        Self { clock, running: None, totals: LiteMap::new() }
    }

    #[cold]
    pub(super) fn switch(&mut self, to: Option<Account>) {
        if self.running.map(|(account, _)| account) != to {
            let (now, number) = ((self.clock)(), self.totals.len());
            if let Some((account, since)) = std::mem::replace(&mut self.running, to.map(|to| (to, now))) {
                self.totals.entry(account).or_insert((number, Duration::ZERO)).1 += now.saturating_sub(since);
            }
        }
    }

    #[cold]
    pub(super) fn charge(&mut self, kind: TypeIndex) {
        self.switch(self.running.map(|((phase, _), _)| (phase, kind)));
    }

    pub fn take(&mut self, catalog: &Catalog) -> Vec<Timing> {
        let mut totals: Vec<_> = std::mem::take(&mut self.totals).into_iter().collect();
        totals.sort_unstable_by_key(|(_, (number, _))| *number);
        let timing = |((phase, kind), (_, time))| Timing { phase, type_name: catalog.name(kind), time };
        totals.into_iter().map(timing).collect()
    }
}
