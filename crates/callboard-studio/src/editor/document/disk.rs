//! Reads files, and replaces them whole or not at all.

use std::{
    fs::{File, Permissions},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use callboard_core::{ContentError, Source};
use tempfile::NamedTempFile;

/// When a file was last written, and its length; `None` if there is no such file.
pub(super) type Stamp = Option<(SystemTime, u64)>;

pub(super) fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok()
}

/// What the disk holds; `None` if there is no such file.
pub(super) fn read(path: &Path) -> Result<Option<String>, ContentError> {
    if path.exists() { Source::read(path).map(|source| Some(source.text().to_owned())) } else { Ok(None) }
}

/// A path as every process spells it, even if there is no such file yet.
pub(crate) fn canonical_path(path: &Path) -> PathBuf {
    let in_real_folder =
        || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.into())
}

pub(crate) fn write(path: &Path, text: &str) -> io::Result<()> {
    Replacement::new(path, text)?.commit()
}

/// A file's next contents, written beside it. Dropping it leaves the file as it was.
pub(super) struct Replacement {
    contents: NamedTempFile,
    path: PathBuf,
}

impl Replacement {
    /// The file keeps its permissions and its encoding, and a symbolic link stays one.
    pub fn new(path: &Path, text: &str) -> io::Result<Self> {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let permissions = path.metadata().map(|about| about.permissions()).ok();
        if permissions.as_ref().is_some_and(Permissions::readonly) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        // Made as any new file is, since a temporary one would be its owner's alone.
        let create = |path: &Path| File::create_new(path);
        let mut contents = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
        permissions.map_or(Ok(()), |permissions| contents.as_file().set_permissions(permissions))?;
        contents.write_all(&encode_like(&path, text))?;
        contents.as_file().sync_all()?;
        Ok(Self { contents, path })
    }

    pub fn commit(self) -> io::Result<()> {
        self.contents.persist(&self.path).map(drop).map_err(|failure| failure.error)
    }
}

/// Text in the encoding that a file's byte-order mark names, or else in UTF-8 with no mark.
fn encode_like(path: &Path, text: &str) -> Vec<u8> {
    let mut start = [0; 3];
    _ = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    let marked = || format!("\u{feff}{text}");
    match start {
        [0xef, 0xbb, 0xbf] => marked().into(),
        [0xff, 0xfe, _] => marked().encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, _] => marked().encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    }
}
