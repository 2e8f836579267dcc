//! Copying a world, and telling whether two are the same.

use super::World;
use crate::app::App;
use crate::base::{Checksum, Hasher, Player};
use crate::state::{CacheSlot, Mode, Pending, Records, State};
use crate::store::Store;
use std::fmt;

/// A world's state at one moment.
pub struct Snapshot {
    pub(super) app: App,
    pub(super) store: Store,
    pub(super) state: State,
    /// Whose prediction the store's gates were set for.
    predicted_player: Option<Player>,
}

/// Where one copy of a world stands. While this stays the same, so does its state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Moment {
    serial: u64,
    edits: u64,
    tick: u64,
}

impl Moment {
    /// Where one step, and nothing else, leads.
    pub fn next(self) -> Self {
        Self { tick: self.tick + 1, ..self }
    }
}

impl Snapshot {
    pub(crate) fn app(&self) -> &App {
        &self.app
    }

    /// The tick that had run last when it was taken.
    pub fn tick(&self) -> u64 {
        self.state.clock.tick
    }

    /// The checksum that the world had.
    pub fn checksum(&self) -> Checksum {
        checksum(&self.app, &self.store, &self.state)
    }
}

impl Clone for Snapshot {
    fn clone(&self) -> Self {
        let mut store = self.store.blank();
        store.copy_from(&self.store);
        Self { app: self.app.clone(), store, state: self.state.clone(), predicted_player: self.predicted_player }
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Snapshot").field("tick", &self.tick()).finish_non_exhaustive()
    }
}

pub(super) fn checksum(app: &App, store: &Store, state: &State) -> Checksum {
    app.with_types(|| {
        let mut hasher = Hasher::new();
        store.hash(&mut hasher);
        state.hash(&mut hasher);
        hasher.finish()
    })
}

/// Copies a store and its records. If a game's `Clone` panics, both are left empty and shut down, never mismatched.
fn copy(app: &App, to: (&mut Store, &mut State), from: (&Store, &State)) {
    let copied = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        to.0.copy_from(from.0);
        to.1.clone_from(from.1);
    }));
    if let Err(panic) = copied {
        (*to.0, *to.1) = (from.0.blank(), State::new(from.1.seed, Mode::ShutDown, &app.0.catalog));
        std::panic::resume_unwind(panic);
    }
}

impl World {
    pub(crate) fn moment(&self) -> Moment {
        Moment { serial: self.serial, edits: self.records.local.edits, tick: self.records.state.clock.tick }
    }

    /// A digest of the whole state. Two worlds of one build with the same checksum will go on alike.
    pub fn checksum(&self) -> Checksum {
        checksum(&self.app, &self.store, &self.records.state)
    }

    /// A copy of the state, to [`restore`](Self::restore) later.
    pub fn snapshot(&self) -> Snapshot {
        let state = State::new(0, Mode::ShutDown, &self.app.0.catalog);
        let mut snapshot = Snapshot { app: self.app.clone(), store: self.store.blank(), state, predicted_player: None };
        self.snapshot_into(&mut snapshot);
        snapshot
    }

    /// Overwrites a snapshot, reusing its buffers.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        (snapshot.app, snapshot.predicted_player) = (self.app.clone(), self.records.local.predicted_player);
        copy(&self.app, (&mut snapshot.store, &mut snapshot.state), (&self.store, &self.records.state));
    }

    /// Goes back, or forward, to a snapshot. No hook runs.
    ///
    /// Handles that were issued since may be issued again. Views are kept for the very same spawns only, and a
    /// fault that comes again in the same tick is not reported again.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.become_copy(&snapshot.app, (&snapshot.store, &snapshot.state), snapshot.predicted_player);
    }

    fn become_copy(&mut self, app: &App, from: (&Store, &State), predicted_player: Option<Player>) {
        if !self.app.has_same_types(app) {
            self.app = app.clone();
            self.records.local.caches = Records::new(from.1.clone(), &app.0.catalog).local.caches;
            self.host.reset();
        }
        self.records.local.caches.iter_mut().for_each(CacheSlot::invalidate);
        (self.host.resolved, self.records.pending.systems.switched) = (false, true);
        self.records.local.edits += 1;
        self.records.local.reports.repeats.go_back(from.1.clock.tick);
        self.records.pending.closed = Pending::closed_in(from.1.mode);
        copy(app, (&mut self.store, &mut self.records.state), from);
        if self.records.local.predicted_player != predicted_player {
            self.refresh_gates();
        }
    }
}

impl From<&Snapshot> for World {
    /// A world that goes on from a snapshot.
    fn from(snapshot: &Snapshot) -> Self {
        let mut world = Self::around(&snapshot.app, State::new(0, Mode::ShutDown, &snapshot.app.0.catalog));
        world.restore(snapshot);
        world
    }
}

impl Clone for World {
    fn clone(&self) -> Self {
        let mut world = Self::around(&self.app, State::new(0, Mode::ShutDown, &self.app.0.catalog));
        world.records.local.predicted_player = self.records.local.predicted_player;
        world.clone_from(self);
        world
    }

    /// Like a [`restore`](World::restore): it reuses buffers, and keeps what belongs to this world's host.
    fn clone_from(&mut self, from: &Self) {
        self.become_copy(&from.app, (&from.store, &from.records.state), from.records.local.predicted_player);
        self.app = from.app.clone();
    }
}
