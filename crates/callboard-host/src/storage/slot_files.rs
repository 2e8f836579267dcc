//! The files of save slots, of which one that this build refuses is never overwritten.
//!
//! A slot is the file `NAME.save`. If this build refuses that, later saves go to `NAME.2.save`, and so on. The last of
//! them is the slot's save, and a later build or a mended game can still open the others. When a save that can be
//! loaded is replaced, it becomes `NAME.previous.save`. A slot's own name never has a dot.

use std::{cmp::Reverse, collections::BTreeMap, fmt, io, time::SystemTime};

use callboard_core::{App, Inspect, PatchReport, SaveError, Snapshot, World, tools::printable};

use super::{Storage, file_name, name_of_file};
use crate::{Assists, SaveInfo, Slot, SlotError, files, shared::or_default};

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
#[derive(Default)]
struct Found {
    numbered: BTreeMap<u32, SystemTime>,
    previous: Option<SystemTime>,
}

impl Found {
    fn last(&self) -> u32 {
        self.numbered.keys().next_back().copied().unwrap_or(1)
    }
}

fn numbered(slot: &str, number: u32) -> String {
    if number == 1 { format!("{}.save", file_name(slot)) } else { format!("{}.{number}.save", file_name(slot)) }
}

fn previous(slot: &str) -> String {
    format!("{}.previous.save", file_name(slot))
}

pub(super) struct SlotFiles<'a> {
    pub storage: &'a dyn Storage,
    pub app: &'a App,
}

impl SlotFiles<'_> {
    pub fn save(&self, slot: &str, snapshot: &Snapshot) -> Result<(), SlotFailure> {
        let last = self.find(slot)?.last();
        let mut name = numbered(slot, last);
        // A save that would not load must neither replace one that does nor pass for saved.
        let packed = snapshot.to_bytes().and_then(|bytes| playable(self.app, &bytes).and_then(|_| files::pack(&bytes)));
        let packed = packed.map_err(|error| self.failure(SlotError::Refused, &name, error))?;
        match self.read(&name) {
            Ok(_) => return self.replace(slot, &name, &packed),
            Err(SlotFailure(SlotError::Empty, _)) => {}
            Err(SlotFailure(_, why)) => {
                let next =
                    last.checked_add(1).ok_or_else(|| self.failure(SlotError::Storage, &name, "no number is left"))?;
                name = numbered(slot, next);
                tracing::warn!("saving to {:?}, to keep a save that cannot be loaded: {why}", self.storage.path(&name));
            }
        }
        self.storage.write(&name, &packed).map_err(|error| self.io_failure(&name, error))
    }

    /// The previous save gives way only once the new one is stored, so that a save which fails costs neither.
    fn replace(&self, slot: &str, name: &str, packed: &[u8]) -> Result<(), SlotFailure> {
        let aside = format!("{}.replaced", file_name(slot));
        self.storage.copy(name, &aside).map_err(|error| self.io_failure(name, error))?;
        let written = self.storage.write(name, packed).map_err(|error| self.io_failure(name, error));
        let kept = if written.is_ok() { self.storage.copy(&aside, &previous(slot)) } else { Ok(()) };
        if let Err(error) = kept.and(self.storage.remove(&aside)) {
            tracing::warn!("the save before {:?} was not put in its place: {error}", self.storage.path(name));
        }
        written
    }

    pub fn load(&self, slot: &str, wants_previous: bool) -> Result<World, SlotFailure> {
        self.read(&if wants_previous { previous(slot) } else { numbered(slot, self.find(slot)?.last()) })
    }

    /// The last save goes last, so that an earlier one never takes its place if this is cut short.
    pub fn delete(&self, slot: &str) -> Result<(), SlotFailure> {
        let found = self.find(slot)?;
        let names = found.previous.map(|_| previous(slot)).into_iter();
        let names: Vec<_> = names.chain(found.numbered.keys().map(|&number| numbered(slot, number))).collect();
        if names.is_empty() {
            return Err(SlotFailure(SlotError::Empty, "nothing is saved there".into()));
        }
        names.iter().try_for_each(|name| self.storage.remove(name).map_err(|error| self.io_failure(name, error)))
    }

    /// Brings a list up to date with one slot, or with all. Each save is loaded, so that the list offers only what will load.
    pub fn update_list(&self, list: &mut Vec<Slot>, only: Option<&str>) -> Result<(), SlotFailure> {
        let is_wanted = |name: &str| only.is_none_or(|only| only == name);
        let all = self.find_all()?;
        list.retain(|slot| !is_wanted(&slot.name));
        for (name, found) in all.iter().filter(|(name, _)| is_wanted(name)) {
            let last = found.numbered.last_key_value().ok_or(SlotError::Empty);
            let last = last.and_then(|(&number, &time)| self.describe(&numbered(name, number), time));
            let previous = found.previous.and_then(|time| self.describe(&previous(name), time).ok());
            list.push(Slot { name: name.clone(), last, previous });
        }
        list.sort_by_key(|slot| Reverse(all.get(&slot.name).and_then(|found| found.numbered.values().max().copied())));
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

    fn find(&self, slot: &str) -> Result<Found, SlotFailure> {
        Ok(self.find_all()?.remove(slot).unwrap_or_default())
    }

    fn find_all(&self) -> Result<BTreeMap<String, Found>, SlotFailure> {
        let mut slots = BTreeMap::<_, Found>::new();
        for (file, time) in self.storage.list().map_err(|error| self.io_failure("", error))? {
            let mut parts = file.split('.');
            let Some(slot) = parts.next().and_then(name_of_file) else { continue };
            let number = parts.next().and_then(|number| number.parse().ok()).unwrap_or(1);
            if file == previous(&slot) {
                slots.entry(slot).or_default().previous = Some(time);
            } else if number > 0 && file == numbered(&slot, number) {
                slots.entry(slot).or_default().numbered.insert(number, time);
            }
        }
        Ok(slots)
    }

    fn io_failure(&self, name: &str, error: io::Error) -> SlotFailure {
        self.failure(SlotError::Storage, name, error)
    }

    fn failure(&self, kind: SlotError, name: &str, cause: impl fmt::Display) -> SlotFailure {
        SlotFailure(kind, format!("{}: {cause}", printable(&self.storage.path(name).to_string_lossy())))
    }
}
