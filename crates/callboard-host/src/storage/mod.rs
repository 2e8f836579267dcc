//! Where a host keeps the profile, the settings, the slots and its replays.

mod archive;
#[cfg(feature = "files")]
mod folder;
mod memory;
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

/// A name as one harmless part of a path. Different names stay different.
fn file_name(name: &str) -> String {
    let escaped = name.chars().map(|c| match c {
        ' ' => "-".into(),
        _ if c.is_alphanumeric() || c == '_' => c.to_string(),
        _ => format!("%{:x};", u32::from(c)),
    });
    escaped.collect()
}

/// The reverse of [`file_name`], for a part of a path that it can have made.
fn name_of_file(file: &str) -> Option<String> {
    let mut parts = file.split('%');
    let mut name = parts.next()?.replace('-', " ");
    for part in parts {
        let (code, rest) = part.split_once(';')?;
        name.push(char::from_u32(u32::from_str_radix(code, 16).ok()?)?);
        name += &rest.replace('-', " ");
    }
    Some(name).filter(|name| file_name(name) == file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_folder_and_comes_back_as_it_was() {
        for (name, file) in
            [("Dusk Runner", "Dusk-Runner"), ("../狐\\", "%2e;%2e;%2f;狐%5c;"), ("a-b %", "a%2d;b-%25;")]
        {
            assert_eq!((file_name(name), name_of_file(file)), (file.into(), Some(name.into())));
        }
        assert!(["a.b", "%zz;", "%41;", "50%"].iter().all(|file| name_of_file(file).is_none()));
    }
}
