//! Save slots: files beside the profile, of which one that was refused is never overwritten.
//!
//! A slot is the file `NAME.save`. If this build refuses that, later saves go to `NAME.2.save`, and so on. The last of
//! them is the slot's save, and a later build or a mended game can still open the others.

use std::{collections::BTreeMap, fs, io, path::PathBuf};

use callboard_core::{App, Error, Result, World};

use crate::cli::{profile::file_name, setup::playable};
use crate::files::{self, FileError};

pub(super) struct Slots {
    /// Without one, saves last until the window closes.
    folder: Option<PathBuf>,
    in_memory: BTreeMap<String, Vec<u8>>,
    /// The digest of what was last written to each file. While a file still has that, it need not be loaded to tell
    /// whether it may be replaced.
    written: BTreeMap<PathBuf, u64>,
}

impl Slots {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, in_memory: BTreeMap::new(), written: BTreeMap::new() }
    }

    pub fn save(&mut self, slot: &str, world: &World) -> Result {
        let bytes = world.to_bytes()?;
        let Some(folder) = &self.folder else {
            self.in_memory.insert(slot.into(), bytes);
            return Ok(());
        };
        fs::create_dir_all(folder).map_err(|error| Error::msg(format_args!("{folder:?}: {error}")))?;
        let (mut path, next) = current_and_next(folder, slot);
        if let Some(refused) = self.refusal(&path, world.app()) {
            tracing::warn!("saving to {next:?}, to keep a save that cannot be loaded: {refused}");
            path = next;
        }
        files::write(&path, &bytes)?;
        self.written.insert(path, digest(&bytes));
        Ok(())
    }

    /// Says whether the slot held a save.
    pub fn load(&self, slot: &str, world: &mut World) -> Result<bool> {
        let load = |bytes: &[u8]| playable(world.app(), bytes).map(|_| bytes.to_vec());
        let bytes = match self.folder.as_ref().map(|folder| files::read(current_and_next(folder, slot).0, load)) {
            Some(Err(error)) if is_absent(&error) => None,
            Some(read) => Some(read?),
            None => self.in_memory.get(slot).cloned(),
        };
        let Some(bytes) = bytes else { return Ok(false) };
        world.load(&bytes)?;
        Ok(true)
    }

    /// Why this build cannot load a file that is there.
    fn refusal(&self, path: &PathBuf, app: &App) -> Option<FileError> {
        let is_ours = |bytes: &[u8]| self.written.get(path) == Some(&digest(bytes));
        let read = files::read(path, |bytes| if is_ours(bytes) { Ok(()) } else { playable(app, bytes).map(drop) });
        read.err().filter(|error| !is_absent(error))
    }
}

fn digest(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes)
}

fn is_absent(error: &FileError) -> bool {
    error.io().is_some_and(|error| error.kind() == io::ErrorKind::NotFound)
}

/// The last of a slot's files, which need not exist, and the one after it. A slot's own name never has a dot.
fn current_and_next(folder: &std::path::Path, slot: &str) -> (PathBuf, PathBuf) {
    let name = file_name(slot);
    let number_of = |entry: fs::DirEntry| {
        entry.file_name().to_str()?.strip_prefix(&name)?.strip_prefix('.')?.strip_suffix(".save")?.parse::<u32>().ok()
    };
    let last = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(number_of).fold(1, u32::max);
    let path =
        |number: u64| folder.join(if number == 1 { format!("{name}.save") } else { format!("{name}.{number}.save") });
    (path(last.into()), path(u64::from(last) + 1))
}
