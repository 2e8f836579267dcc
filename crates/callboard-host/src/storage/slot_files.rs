//! The files of save slots, of which one that this build refuses is never overwritten.
//!
//! A slot is the file `NAME.save`. If this build refuses that, later saves go to `NAME.2.save`, and so on. The last of
//! them is the slot's save, and a later build or a mended game can still open the others. When a save that can be
//! loaded is replaced, it becomes `NAME.previous.save`. `NAME` is the slot's *stem*, which never has a dot.

use std::{cmp::Reverse, collections::BTreeMap, fmt, io, sync::Arc, time::SystemTime};

use callboard_core::{App, Inspect, PatchReport, SaveError, Snapshot, World, tools::printable};

use super::{
    Storage,
    names::{name_of_file, portable_file_name},
};
use crate::{Assists, SaveInfo, Slot, SlotError, files, shared::or_default};

/// File systems take names of 255 bytes, and a slot's longest is that of its previous save.
const MAX_STEM_BYTES: usize = 255 - ".previous.save".len();

/// Why something could not be done with a slot, and the details.
#[derive(Debug)]
pub(crate) struct SlotFailure(pub SlotError, pub String);

/// Loads a save, with what this build has changed in it. It refuses one of a world that would never tick.
#[doc(hidden)]
pub fn playable(app: &App, bytes: &[u8]) -> Result<(World, PatchReport), SaveError> {
    let refusal = || SaveError::WrongKind("it is a save of a world that was being edited, or had shut down".into());
    Some(World::from_bytes_with_report(app, bytes)?).filter(|(world, _)| world.is_playing()).ok_or_else(refusal)
}

/// The files that one slot has, with their times.
#[derive(Clone, Default, PartialEq)]
struct Found {
    stem: String,
    numbered: BTreeMap<u32, SystemTime>,
    previous: Option<SystemTime>,
}

impl Found {
    fn last_number(&self) -> u32 {
        self.numbered.keys().next_back().copied().unwrap_or(1)
    }

    fn saved_at(&self) -> Option<SystemTime> {
        self.numbered.values().max().copied()
    }
}

fn numbered(stem: &str, number: u32) -> String {
    if number == 1 { format!("{stem}.save") } else { format!("{stem}.{number}.save") }
}

fn previous(stem: &str) -> String {
    format!("{stem}.previous.save")
}

/// The slots, the latest first, each with the files that it was described from.
#[derive(Clone, Default)]
pub(super) struct SlotList(Vec<(Slot, Found)>);

impl SlotList {
    pub fn slots(&self) -> Arc<[Slot]> {
        self.0.iter().map(|(slot, _)| slot.clone()).collect()
    }

    /// Has a slot described anew by the next update, since a file's time may be too coarse to show a change.
    pub fn forget(&mut self, name: &str) {
        for (_, found) in self.0.iter_mut().filter(|(slot, _)| slot.name == name) {
            *found = Found::default();
        }
    }
}

pub(super) struct SlotFiles<'a> {
    pub storage: &'a dyn Storage,
    pub app: &'a App,
}

impl SlotFiles<'_> {
    pub fn save(&self, slot: &str, snapshot: &Snapshot) -> Result<(), SlotFailure> {
        let found = self.find(slot)?;
        let (stem, last) = (&found.stem, found.last_number());
        if stem.len() > MAX_STEM_BYTES {
            let why =
                format!("its name takes {} bytes in a file's name, and the limit is {MAX_STEM_BYTES}", stem.len());
            return Err(SlotFailure(SlotError::Storage, why));
        }
        let mut name = numbered(stem, last);
        // A save that would not load must neither replace one that does nor pass for saved.
        let packed = snapshot.to_bytes().and_then(|bytes| playable(self.app, &bytes).and_then(|_| files::pack(&bytes)));
        let packed = packed.map_err(|error| self.failure(SlotError::Refused, &name, error))?;
        match self.read(&name) {
            Ok(_) => return self.replace(stem, &name, &packed),
            Err(SlotFailure(SlotError::Empty, _)) => {}
            Err(SlotFailure(_, why)) => {
                let next =
                    last.checked_add(1).ok_or_else(|| self.failure(SlotError::Storage, &name, "no number is left"))?;
                name = numbered(stem, next);
                tracing::warn!("saving to {:?}, to keep a save that cannot be loaded: {why}", self.storage.path(&name));
            }
        }
        self.storage.write(&name, &packed).map_err(|error| self.io_failure(&name, error))
    }

    /// The previous save gives way only once the new one is stored, so that a save which fails costs neither.
    fn replace(&self, stem: &str, name: &str, packed: &[u8]) -> Result<(), SlotFailure> {
        let aside = format!("{stem}.replaced");
        self.storage.copy(name, &aside).map_err(|error| self.io_failure(name, error))?;
        let written = self.storage.write(name, packed).map_err(|error| self.io_failure(name, error));
        let kept = if written.is_ok() { self.storage.copy(&aside, &previous(stem)) } else { Ok(()) };
        if let Err(error) = kept.and(self.storage.remove(&aside)) {
            tracing::warn!("the save before {:?} was not put in its place: {error}", self.storage.path(name));
        }
        written
    }

    pub fn load(&self, slot: &str, wants_previous: bool) -> Result<World, SlotFailure> {
        let found = self.find(slot)?;
        self.read(&if wants_previous { previous(&found.stem) } else { numbered(&found.stem, found.last_number()) })
    }

    /// The last save goes last, so that an earlier one never takes its place if this is cut short.
    pub fn delete(&self, slot: &str) -> Result<(), SlotFailure> {
        let found = self.find(slot)?;
        let mut names = Vec::from_iter(found.previous.map(|_| previous(&found.stem)));
        names.extend(found.numbered.keys().map(|&number| numbered(&found.stem, number)));
        if names.is_empty() {
            return Err(SlotFailure(SlotError::Empty, "nothing is saved there".into()));
        }
        names.iter().try_for_each(|name| self.storage.remove(name).map_err(|error| self.io_failure(name, error)))
    }

    /// Brings a list up to date. Each save that has changed is loaded, so that the list offers only what will load.
    pub fn update_list(&self, list: &mut SlotList) -> Result<(), SlotFailure> {
        let all = self.find_all()?;
        list.0.retain(|(slot, found)| all.get(&slot.name) == Some(found));
        for (name, found) in all {
            if list.0.iter().any(|(slot, _)| slot.name == name) {
                continue;
            }
            let last = found.numbered.last_key_value().ok_or(SlotError::Empty);
            let last = last.and_then(|(&number, &time)| self.describe(&numbered(&found.stem, number), time));
            let previous = found.previous.and_then(|time| self.describe(&previous(&found.stem), time).ok());
            list.0.push((Slot { name, last, previous }, found));
        }
        list.0.sort_by_key(|(_, found)| Reverse(found.saved_at()));
        Ok(())
    }

    fn describe(&self, name: &str, time: SystemTime) -> Result<SaveInfo, SlotError> {
        let world = self.read(name).map_err(|failure| failure.0)?;
        let summary = or_default::<Assists>(self.app.service()).summarise(&world);
        let seconds = self.app.timestep().as_secs_f64() * world.tick() as f64;
        let play_time = std::time::Duration::try_from_secs_f64(seconds).map_err(|_| SlotError::Damaged)?;
        Ok(SaveInfo { time, play_time, summary })
    }

    fn read(&self, name: &str) -> Result<World, SlotFailure> {
        let file = self.storage.read(name, files::MAX_FILE_BYTES).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => SlotFailure(SlotError::Empty, "nothing is saved there".into()),
            _ => self.io_failure(name, error),
        })?;
        let loaded = files::unpack(file).and_then(|bytes| playable(self.app, &bytes));
        loaded.map(|(world, _)| world).map_err(|error| {
            let kind = match error {
                SaveError::Damaged(_) | SaveError::WrongKind(_) => SlotError::Damaged,
                SaveError::Newer(_) => SlotError::Newer,
                _ => SlotError::Refused,
            };
            self.failure(kind, name, error)
        })
    }

    /// A slot keeps the stem that its files have. A new one gets a stem that cannot be taken for another's.
    fn find(&self, slot: &str) -> Result<Found, SlotFailure> {
        let mut all = self.find_all()?;
        Ok(all.remove(slot).unwrap_or_else(|| Found {
            stem: portable_file_name(slot, all.values().map(|other| &*other.stem)),
            ..Found::default()
        }))
    }

    /// The files of each slot, by its name.
    fn find_all(&self) -> Result<BTreeMap<String, Found>, SlotFailure> {
        let mut by_stem = BTreeMap::<String, Found>::new();
        for (file, time) in self.storage.list().map_err(|error| self.io_failure("", error))? {
            let mut parts = file.split('.');
            let stem = parts.next().unwrap_or_default();
            let number = parts.next().and_then(|number| number.parse().ok()).unwrap_or(1);
            if file == previous(stem) {
                by_stem.entry(stem.into()).or_default().previous = Some(time);
            } else if number > 0 && file == numbered(stem, number) {
                by_stem.entry(stem.into()).or_default().numbered.insert(number, time);
            }
        }
        // Files that were copied from another machine can give one slot two stems. The later save then counts.
        let mut all: Vec<_> = by_stem.into_iter().map(|(stem, found)| Found { stem, ..found }).collect();
        all.sort_by_key(Found::saved_at);
        let mut by_name = BTreeMap::new();
        by_name.extend(all.into_iter().filter_map(|found| Some((name_of_file(&found.stem)?, found))));
        Ok(by_name)
    }

    fn io_failure(&self, name: &str, error: io::Error) -> SlotFailure {
        self.failure(SlotError::Storage, name, error)
    }

    fn failure(&self, kind: SlotError, name: &str, cause: impl fmt::Display) -> SlotFailure {
        SlotFailure(kind, format!("{}: {cause}", printable(&self.storage.path(name).to_string_lossy())))
    }
}
