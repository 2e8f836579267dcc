//! The files that hold keys, tokens and players' secrets. No error quotes one.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    net::SocketAddr,
    path::{Path, PathBuf},
};

use callboard_core::{ContentError, Result, Source};
use callboard_net::{NetError, Secret};

/// Several times the length of a token, which is the longest.
const MAX_BYTES: u64 = 16 << 10;

pub(super) fn read<T>(path: &Path, parse: fn(&str) -> Result<T, NetError>) -> Result<T, ContentError> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes));
    read.map_err(|error| ContentError::new(error).in_file(path))?;
    parse(Source::from_bytes(path, bytes)?.text()).map_err(|error| ContentError::new(error).in_file(path))
}

/// Writes a file that, on Unix, only its owner can read. It appears whole, and never replaces another.
pub(super) fn create(path: &Path, text: &str) -> Result<(), ContentError> {
    let create = || -> io::Result<()> {
        let path = std::path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(&path).map(drop).map_err(|failure| failure.error)
    };
    create().map_err(|error| ContentError::new(error).in_file(path))
}

/// The secret in this file, which is made if there is none.
pub(super) fn read_or_create(path: &Path) -> Result<Secret, ContentError> {
    if !path.exists() {
        create(path, &Secret::generate().to_text())?;
    }
    read(path, Secret::from_text)
}

/// The file for a player's secret in the user's data folder. Each server gets a secret of its own, so that none can
/// pose as its players on another.
pub(super) fn default_path(server: SocketAddr, name: &str) -> Result<PathBuf, ContentError> {
    let folders = directories::BaseDirs::new();
    let folders = folders.ok_or_else(|| ContentError::new("there is no home folder; give `--secret FILE`"))?;
    let digest = xxhash_rust::xxh3::xxh3_128(format!("{server} {name}").as_bytes());
    Ok(folders.data_dir().join("callboard-seats").join(format!("{digest:032x}")))
}
