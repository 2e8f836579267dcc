//! The faults of one world, kept for the fault list.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use callboard_core::Fault;

/// Later faults are counted but not kept. The first are those that explain the rest.
const MAX_FAULTS: usize = 10_000;

#[derive(Clone, Default)]
pub(crate) struct FaultLog(Arc<Mutex<Faults>>);

#[derive(Default)]
pub(crate) struct Faults {
    /// Oldest first.
    pub kept: Vec<Fault>,
    /// The text of each kept fault. A render hook can fail in every frame of a paused tick, and is listed once.
    texts: BTreeSet<String>,
    pub dropped: u64,
    /// The first fault that has come since this was last taken.
    pub first_unseen: Option<Fault>,
}

impl FaultLog {
    pub fn lock(&self) -> MutexGuard<'_, Faults> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn handler(&self) -> impl FnMut(&Fault) + Send + Sync + 'static {
        let log = self.clone();
        move |fault| {
            let mut faults = log.lock();
            if faults.kept.len() == MAX_FAULTS {
                faults.dropped += 1;
            } else if faults.texts.insert(fault.to_string()) {
                faults.kept.push(fault.clone());
            } else {
                return;
            }
            faults.first_unseen.get_or_insert_with(|| fault.clone());
        }
    }

    /// Forgets the faults after a tick, when the timeline is cut there.
    pub fn truncate(&self, tick: u64) {
        let mut faults = self.lock();
        faults.kept.retain(|fault| fault.place().tick <= tick);
        faults.texts = faults.kept.iter().map(Fault::to_string).collect();
        if faults.kept.len() < MAX_FAULTS {
            faults.dropped = 0;
        }
    }
}
