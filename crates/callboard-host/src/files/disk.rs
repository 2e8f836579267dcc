//! Reading and writing those files on a disk.

use std::{
    fmt,
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use callboard_core::{SaveError, tools::printable};
use tempfile::NamedTempFile;

use super::{MAGIC, MAX_FILE_BYTES, UNPACKED, pack, unpack};

/// Why a file could not be written or read. It prints with the file's path.
#[derive(Debug)]
pub struct FileError {
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug)]
enum Cause {
    Write(io::Error),
    Read(io::Error),
    Refused(SaveError),
}

impl FileError {
    /// The system's error, such as that there is no such file or that the disk is full.
    pub fn io(&self) -> Option<&io::Error> {
        match &self.cause {
            Cause::Write(error) | Cause::Read(error) => Some(error),
            Cause::Refused(_) => None,
        }
    }

    /// What was wrong with the contents.
    pub fn refusal(&self) -> Option<&SaveError> {
        if let Cause::Refused(error) = &self.cause { Some(error) } else { None }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let path = printable(&self.path.to_string_lossy());
        match &self.cause {
            Cause::Write(error) => write!(f, "{path}: cannot write it: {error}"),
            Cause::Read(error) => write!(f, "{path}: cannot read it: {error}"),
            Cause::Refused(error) => write!(f, "{path}: {error}"),
        }
    }
}

impl std::error::Error for FileError {}

/// Stores the bytes of a [`World`](callboard_core::World) or a [`Recording`](callboard_core::Recording). The folder must exist.
///
/// When it returns, the file is on the disk. If it fails, or the process dies, any earlier file is as it was.
pub fn write(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), FileError> {
    let failed = |cause| FileError { path: path.as_ref().into(), cause };
    let file = pack(bytes).map_err(|error| failed(Cause::Refused(error)))?;
    replace(path.as_ref(), &file, None).map_err(|error| failed(Cause::Write(error)))
}

/// Unpacks what [`write()`] stored, and hands it to `decode`, whose error gets the file's path too.
///
/// It also reads the bytes of a world or a recording that were stored as they are.
pub fn read<T>(path: impl AsRef<Path>, decode: impl FnOnce(&[u8]) -> Result<T, SaveError>) -> Result<T, FileError> {
    let failed = |cause| FileError { path: path.as_ref().into(), cause };
    let file = read_whole(path.as_ref()).map_err(|error| failed(Cause::Read(error)))?;
    unpack(file).and_then(|bytes| decode(&bytes)).map_err(|error| failed(Cause::Refused(error)))
}

/// Reads a file. It stops early in a file of another kind, which may be huge or endless.
fn read_whole(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    (&mut file).take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
    if bytes == MAGIC || UNPACKED.iter().any(|start| bytes == start) {
        file.take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Fails now if [`write()`] is sure to, so that a long run is not lost to a mistyped path.
#[doc(hidden)]
pub fn check_writable(path: &Path) -> Result<(), FileError> {
    draft_of(path).map(drop).map_err(|error| FileError { path: path.into(), cause: Cause::Write(error) })
}

/// Writes a draft beside the file, and renames it once it is on the disk. Its time is now, unless one is given.
pub(crate) fn replace(path: &Path, bytes: &[u8], time: Option<SystemTime>) -> io::Result<()> {
    let Some((mut draft, path)) = draft_of(path)? else { return fs::write(path, bytes) };
    draft.as_file_mut().write_all(bytes)?;
    time.map_or(Ok(()), |time| draft.as_file().set_modified(time))?;
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    // Until its folder is on the disk too, a power cut can undo the renaming.
    #[cfg(unix)]
    File::open(path.parent().unwrap_or(&path))?.sync_all()?;
    Ok(())
}

/// An empty draft, and the path that it is to get. A pipe or a device has none, as it must not be replaced.
fn draft_of(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let earlier = fs::metadata(path).ok();
    match &earlier {
        Some(earlier) if earlier.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Some(earlier) if !earlier.is_file() => return Ok(None),
        Some(earlier) if earlier.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
        _ => {}
    }
    // Through a symbolic link, it is the target that is replaced.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    // Opened in the plain way, it gets the usual permissions, and its error does not name the draft.
    let open = |draft: &Path| File::create_new(draft);
    let draft = tempfile::Builder::new().prefix(".draft-").make_in(path.parent().unwrap_or(&path), open)?;
    earlier.map_or(Ok(()), |earlier| draft.as_file().set_permissions(earlier.permissions()))?;
    Ok(Some((draft, path)))
}
