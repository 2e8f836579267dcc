//! Where a host keeps the profile, the settings, the slots and its replays.

mod archive;
#[cfg(feature = "files")]
mod folder;
mod memory;
mod names;
mod slot_files;
mod values;

use std::{any::Any, io, path::PathBuf, time::SystemTime};

pub(crate) use archive::{Archive, Done};
#[cfg(feature = "files")]
pub use folder::Folder;
pub use memory::MemoryStorage;
pub(crate) use slot_files::SlotFailure;
pub use slot_files::playable;
pub(crate) use values::ValuesFile;

/// A place for one game's files, each under a name with no folder in it.
///
/// A host writes from a thread of its own, so a storage may be slow. It reads the profile and the settings when it
/// starts, and a slot when that is loaded.
pub trait Storage: Send + Sync + 'static {
    /// A file's bytes, or the error `NotFound`. A file of more than `limit` bytes is an error too.
    fn read(&self, name: &str, limit: usize) -> io::Result<Vec<u8>>;

    /// Makes or replaces a file. If this fails or the program dies, any earlier file must be left whole.
    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()>;

    /// Makes or replaces a file, as safely, with the bytes and the time of another.
    fn copy(&self, from: &str, to: &str) -> io::Result<()>;

    /// Removes a file.
    fn remove(&self, name: &str) -> io::Result<()>;

    /// The name of each file, and when it was written.
    fn list(&self) -> io::Result<Vec<(String, SystemTime)>>;

    /// The time by the clock that dates the files.
    fn now(&self) -> SystemTime {
        SystemTime::now()
    }

    /// Keeps other programs from changing a file until the value that this gives is dropped.
    fn lock(&self, name: &str) -> io::Result<Box<dyn Any>> {
        _ = name;
        Ok(Box::new(()))
    }

    /// What to call a file in a message.
    fn path(&self, name: &str) -> PathBuf {
        name.into()
    }
}

fn too_large(limit: usize) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than the limit of {limit} bytes"))
}
