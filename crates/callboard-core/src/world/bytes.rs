//! A world to and from bytes.

use super::snapshot::checksum;
use super::{Snapshot, World};
use crate::app::{App, Fingerprint};
use crate::base::wire::{Flaw, Reader, Writer};
use crate::base::{Actor, Added, Broken, Checksum, Envelope, Error, Result, SaveError};
use crate::cx::WorldCx;
use crate::records::{KeyBinding, Pending, State};
use crate::store::Store;
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

/// The first value of a save. The records follow, and then the store.
#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub game: String,
    pub version: u32,
    pub checksum: Checksum,
    pub buttons: Vec<String>,
    pub axes: Vec<String>,
    pub content: Fingerprint,
}

fn write(app: &App, store: &Store, state: &State) -> Result<Vec<u8>, SaveError> {
    let names = |actions: &[KeyBinding]| actions.iter().map(|action| action.name.into()).collect();
    let header = Header {
        game: app.name().into(),
        version: app.0.recipe.save_changes.version(),
        checksum: checksum(app, store, state),
        buttons: names(app.buttons()),
        axes: names(app.axes()),
        content: app.fingerprint().clone(),
    };
    let mut writer = Writer::new();
    let written = app.with_types(|| {
        writer.add(&header)?;
        writer.add(state)?;
        store.write(&mut writer)
    });
    written.map_err(SaveError::unwritable).and_then(|()| Envelope::WORLD.seal(writer))
}

impl Snapshot {
    /// What [`World::to_bytes`] would have given when this was taken.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        write(&self.app, &self.store, &self.state)
    }
}

impl World {
    /// The whole state as bytes, which are versioned, checksummed and self-describing, but not compressed.
    ///
    /// ```
    /// # use callboard_core::*;
    /// # let app = App::builder().build()?;
    /// let world = World::new(&app, 7);
    /// let copy = World::from_bytes(&app, &world.to_bytes()?)?;
    /// assert_eq!(copy.checksum(), world.checksum());
    /// # Ok::<(), Error>(())
    /// ```
    pub fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        write(&self.app, &self.store, &self.records.state)
    }

    /// The world that [`to_bytes`](Self::to_bytes) wrote, in this build of the game or an earlier one.
    ///
    /// The bytes need not be trusted: the whole structure is checked. No hook runs, except that a save of an earlier
    /// [`save_version`](crate::AppBuilder::save_version) has its groups brought up to date, and then its edits.
    pub fn from_bytes(app: &App, bytes: &[u8]) -> Result<Self, SaveError> {
        Self::read(app, bytes).map(|(world, _)| world)
    }

    /// Becomes the world in these bytes, as by a [`restore`](Self::restore). If they are refused, nothing changes.
    pub fn load(&mut self, bytes: &[u8]) -> Result<(), SaveError> {
        let loaded = Self::from_bytes(&self.app, bytes)?;
        if loaded.records.state.seed != self.records.state.seed {
            // It is another match, so a spawn that looks the same is not.
            self.host.drop_views();
            self.records.local.reports.repeats = Default::default();
        }
        self.clone_from(&loaded);
        Ok(())
    }

    /// Also returns the fingerprint of the app that wrote it.
    pub(crate) fn read(app: &App, bytes: &[u8]) -> Result<(Self, Fingerprint), SaveError> {
        let (document, changes) = (Envelope::WORLD.open(bytes)?, &app.0.recipe.save_changes);
        let mut reader = Reader::new(document.start());
        let header: Header = reader.read().map_err(SaveError::damaged)?;
        if header.game != app.name() {
            return Err(SaveError::OtherGame { saved: header.game, running: app.name().into() });
        }
        if header.version > changes.version() {
            let (ours, theirs) = (changes.version(), header.version);
            return Err(SaveError::Newer(format!("this one reads saves up to version {ours}, not version {theirs}")));
        }
        let (upgrade, edits) = changes.since(header.version);
        let read = Added::retrying(|added| {
            let mut reader = Reader::new(reader.cursor);
            (reader.upgrade, reader.added) = (upgrade, Some(added));
            app.with_types(|| Self::decode(app, &mut reader, &header))
        });
        let mut world = read.map_err(|flaw| SaveError::unreadable(&document, &flaw))?;
        world.revive().map_err(SaveError::damaged)?;
        // A declared change may have changed who belongs in which group.
        let regroup = (header.version < changes.version()).then_some((changes.version(), regroup_all as _));
        for (version, edit) in regroup.into_iter().chain(edits.copied()) {
            let failed = |error| SaveError::Changed(format!("the edit for version {version} failed: {error}"));
            world.amend(edit).map_err(failed)?;
        }
        Ok((world, header.content))
    }

    fn decode(app: &App, reader: &mut Reader, header: &Header) -> Result<Self, Flaw> {
        let mut state: State = reader.read()?;
        state.fit_types(&app.0.catalog);
        state.fit_controls(&header.buttons, &header.axes, &app.0.catalog.actions);
        let mut world = Self::around(app, state);
        world.store = world.store.read(reader, world.records.state.nodes.all().len())?;
        Ok(world)
    }

    /// Checks what was read, and rebuilds what follows from it.
    fn revive(&mut self) -> Result<(), Broken> {
        self.records.state.nodes.rebuild_parents();
        let living = self.check_links()?;
        let state = &mut self.records.state;
        state.timers.drop_removed(&mut state.nodes);
        self.check_records(&living)?;

        let (state, store) = (&mut self.records.state, self.store.reader());
        state.nodes.rebuild_directories(|slot| store.handle(slot));
        state.timers.rebuild_queues();
        self.records.pending.closed = Pending::closed_in(state.mode);
        let mut director = self.director();
        let mut cx = director.cx();
        living.into_iter().for_each(|node| reopen_gates(&mut cx, node));
        Ok(())
    }

    /// Runs a migration's edit. The host gets neither its faults nor its effects.
    fn amend(&mut self, edit: fn(&mut WorldCx) -> Result) -> Result {
        let first = Arc::new(OnceLock::new());
        let sink = first.clone();
        self.on_fault(move |fault| _ = sink.set(fault.clone()));
        self.director().run_plugin("migration", edit);
        self.records.local.reports = Default::default();
        first.get().map_or(Ok(()), |fault| Err(Error::msg(fault)))
    }
}

fn regroup_all(cx: &mut WorldCx) -> Result {
    let nodes = cx.look().with_kinds(&[]);
    cx.records.pending.systems.regroup.extend(nodes);
    Ok(())
}

fn reopen_gates(cx: &mut WorldCx, node: Actor) {
    cx.refresh_gates(node);
    for at in 0..cx.records.state.nodes.extra(node).odd.len() {
        cx.refresh_shut(node, cx.records.state.nodes.extra(node).odd[at].kind);
    }
}
