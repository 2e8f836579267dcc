//! Copying a world, and telling whether two are the same.

use super::World;
use crate::app::App;
use crate::base::{Checksum, Hasher, Original, Stored, Versioned};
use crate::state::{Mode, Pending, Records, Staleness, State};
use crate::store::Store;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// A world's state at one moment. A clone shares its memory.
#[derive(Clone)]
pub struct Snapshot {
    app: App,
    store: Stored,
    state: Stored,
    header: Header,
}

/// What a restore needs to know before it copies.
#[derive(Clone, Copy)]
struct Header {
    tick: u64,
    /// Whose prediction the store's gates were set for.
    predicted_seats: u64,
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
        self.header.tick
    }

    /// The checksum that the world had.
    pub fn checksum(&self) -> Checksum {
        World::from(self).checksum()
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

impl World {
    pub(crate) fn moment(&self) -> Moment {
        Moment { serial: self.serial, edits: self.records.local.edits, tick: self.records.state.clock.tick }
    }

    fn header(&self) -> Header {
        Header { tick: self.records.state.clock.tick, predicted_seats: self.records.local.predicted_seats }
    }

    /// A world that is empty and shut down.
    fn blank(app: &App) -> Self {
        Self::around(app, State::new(0, Mode::ShutDown, &app.0.catalog))
    }

    /// A digest of the whole state. Two worlds of one build with the same checksum will go on alike.
    pub fn checksum(&self) -> Checksum {
        checksum(&self.app, &self.store, &self.records.state)
    }

    /// A copy of the state, to [`restore`](Self::restore) later.
    pub fn snapshot(&self) -> Snapshot {
        self.snapshot_after(None, None)
    }

    /// Overwrites a snapshot, reusing its buffers.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        let (store, state) = (std::mem::take(&mut snapshot.store), std::mem::take(&mut snapshot.state));
        let spare = Snapshot { app: self.app.clone(), store, state, header: self.header() };
        // If a game's `Clone` panics, the snapshot is left of an empty world.
        match catch_unwind(AssertUnwindSafe(|| self.snapshot_after(None, Some(spare)))) {
            Ok(taken) => *snapshot = taken,
            Err(panic) => {
                *snapshot = Self::blank(&self.app).snapshot();
                resume_unwind(panic);
            }
        }
    }

    /// A snapshot that shares with `last` what has not been written to since that one, and reuses the buffers of `spare`.
    pub(crate) fn snapshot_after(&self, last: Option<&Snapshot>, spare: Option<Snapshot>) -> Snapshot {
        let (mut store, mut state) = spare.map(|spare| (spare.store, spare.state)).unwrap_or_default();
        self.store.save(&mut store, last.map_or(Stored::NOTHING, |last| &last.store));
        self.records.state.save(&mut state, last.map_or(Stored::NOTHING, |last| &last.state));
        Snapshot { app: self.app.clone(), store, state, header: self.header() }
    }

    /// Goes back, or forward, to a snapshot and the app that it was taken under. No hook runs.
    ///
    /// Handles that were issued since may be issued again. Views are kept for the very same spawns only, and a
    /// fault that comes again in the same tick is not reported again.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let Snapshot { app, store, state, header } = snapshot;
        self.become_copy(app, Original::Stored(store), Original::Stored(state), *header);
    }

    fn become_copy(&mut self, app: &App, store: Original<&Store>, state: Original<&State>, header: Header) {
        if !self.app.has_same_types(app) {
            self.become_blank(app);
            self.host.reset();
        }
        // Its placements and spawns are numbered by the content that it was taken under, and a cache may hold content.
        if !std::sync::Arc::ptr_eq(&self.app.0, &app.0) {
            self.app = app.clone();
            self.drop_caches();
        }
        for cache in &mut self.records.local.caches {
            cache.staleness = cache.staleness.max(Staleness::Restored);
        }
        (self.host.resolved, self.host.is_swept, self.records.pending.systems.switched) = (false, false, true);
        self.records.local.edits += 1;
        self.records.local.reports.repeats.go_back(header.tick);
        self.store.set_tick([self.records.state.clock.tick, header.tick], true);
        let copied = catch_unwind(AssertUnwindSafe(|| {
            self.store.restore(store);
            self.records.state.restore(state);
        }));
        // If a game's `Clone` panics, the store and the records are left empty and shut down, never mismatched.
        if copied.is_err() {
            self.become_blank(app);
        }
        self.records.pending.closed = Pending::closed_in(self.records.state.mode);
        copied.unwrap_or_else(|panic| resume_unwind(panic));
        if self.records.local.predicted_seats != header.predicted_seats {
            self.refresh_gates();
        }
    }

    fn become_blank(&mut self, app: &App) {
        let Self { app, store, records: Records { state, local, .. }, .. } = Self::blank(app);
        (self.app, self.store, self.records.state, self.records.local.caches) = (app, store, state, local.caches);
    }
}

impl From<&Snapshot> for World {
    /// A world that goes on from a snapshot.
    fn from(snapshot: &Snapshot) -> Self {
        let mut world = Self::blank(&snapshot.app);
        world.restore(snapshot);
        world
    }
}

impl Clone for World {
    fn clone(&self) -> Self {
        let mut world = Self::blank(&self.app);
        world.records.local.predicted_seats = self.records.local.predicted_seats;
        world.clone_from(self);
        world
    }

    /// Like a [`restore`](World::restore): it reuses buffers, and keeps what belongs to this world's host.
    fn clone_from(&mut self, from: &Self) {
        self.become_copy(&from.app, Original::Live(&from.store), Original::Live(&from.records.state), from.header());
    }
}
