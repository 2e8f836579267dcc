//! Saves and replays on disk: compressed, checksummed, and written so that a crash leaves the earlier file whole.
//!
//! ```
//! use callboard::{files, prelude::*};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("slot-1.save");
//! let mut world = World::new(&App::builder().build()?, 7);
//! files::write(&path, &world.to_bytes()?)?;
//! files::read(&path, |bytes| world.load(bytes))?;
//! # Ok::<(), Error>(())
//! ```

use std::{
    fmt,
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use callboard_core::{Limits, SaveError, tools::printable};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

/// The high bit and the line ending show a transfer that took the file for text.
const MAGIC: [u8; 8] = *b"\x89CALLB\r\n";
/// How a world and a recording begin when a host has stored their bytes as they are.
const UNPACKED: [[u8; 8]; 2] = [*b"cb.world", *b"cb.ticks"];
const FORMAT: u32 = 1;
/// The limit on a file's size allows for data that grows a little when compressed.
const MAX_FILE_BYTES: usize = Limits::FILE_BYTES + Limits::FILE_BYTES / 128;
/// One byte of LZ4 unpacks to no more than this many.
const MAX_RATIO: usize = 255;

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

/// Stores the bytes of a [`World`](crate::World) or a [`Recording`](crate::Recording). The folder must exist.
///
/// When it returns, the file is on the disk. If it fails, or the process dies, any earlier file is as it was.
pub fn write(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), FileError> {
    let failed = |cause| FileError { path: path.as_ref().into(), cause };
    if bytes.len() > Limits::FILE_BYTES {
        return Err(failed(Cause::Refused(SaveError::Unwritable(too_large()))));
    }
    let mut file = [&MAGIC[..], &FORMAT.to_le_bytes(), &(bytes.len() as u32).to_le_bytes()].concat();
    file.extend(lz4_flex::block::compress(bytes));
    file.extend(xxh3_64(&file).to_le_bytes());
    replace(path.as_ref(), &file).map_err(|error| failed(Cause::Write(error)))
}

/// Unpacks what [`write()`] stored, and hands it to `decode`, whose error gets the file's path too.
///
/// It also reads the bytes of a world or a recording that were stored as they are.
pub fn read<T>(path: impl AsRef<Path>, decode: impl FnOnce(&[u8]) -> Result<T, SaveError>) -> Result<T, FileError> {
    let failed = |cause| FileError { path: path.as_ref().into(), cause };
    let file = read_whole(path.as_ref()).map_err(|error| failed(Cause::Read(error)))?;
    unpack(file).and_then(|bytes| decode(&bytes)).map_err(|error| failed(Cause::Refused(error)))
}

fn too_large() -> String {
    format!("the limit of {} bytes was reached", Limits::FILE_BYTES)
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

fn unpack(file: Vec<u8>) -> Result<Vec<u8>, SaveError> {
    if file.is_empty() {
        return Err(SaveError::WrongKind("it is empty".into()));
    }
    if UNPACKED.iter().any(|start| file.starts_with(start)) {
        return Ok(file);
    }
    if !MAGIC.starts_with(&file) && !file.starts_with(&MAGIC) {
        return Err(SaveError::WrongKind("it is not a callboard save or replay, or its start is damaged".into()));
    }
    let parts = || {
        let (sealed, _) = file.split_last_chunk().filter(|(sealed, hash)| xxh3_64(sealed).to_le_bytes() == **hash)?;
        let (format, rest) = sealed.get(MAGIC.len()..)?.split_first_chunk()?;
        let (length, packed) = rest.split_first_chunk()?;
        Some((u32::from_le_bytes(*format), u32::from_le_bytes(*length) as usize, packed))
    };
    let (format, length, packed) = parts().ok_or_else(|| SaveError::Damaged("it was cut short or altered".into()))?;
    if format != FORMAT {
        return Err(SaveError::Newer(format!("this one reads files of format {FORMAT}, not format {format}")));
    }
    if length > Limits::FILE_BYTES {
        return Err(SaveError::Damaged(too_large()));
    }
    let mut bytes = vec![0; length.min(packed.len().saturating_mul(MAX_RATIO))];
    match lz4_flex::block::decompress_into(packed, &mut bytes) {
        Ok(unpacked) if unpacked == length => Ok(bytes),
        _ => Err(SaveError::Damaged("it does not unpack to the length that it gives".into())),
    }
}

/// Fails now if [`write()`] is sure to, so that a long run is not lost to a mistyped path.
#[cfg(feature = "cli")]
pub(crate) fn check_writable(path: &Path) -> Result<(), FileError> {
    draft_of(path).map(drop).map_err(|error| FileError { path: path.into(), cause: Cause::Write(error) })
}

/// Writes a draft beside the file, and renames it once it is on the disk.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let Some((mut draft, path)) = draft_of(path)? else { return fs::write(path, bytes) };
    draft.as_file_mut().write_all(bytes)?;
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

#[cfg(test)]
mod tests;
