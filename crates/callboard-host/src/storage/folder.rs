//! A storage on the disk.

use std::{
    any::Any,
    fs::{self, File, TryLockError},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::mpsc,
    time::{Duration, SystemTime},
};

use callboard_core::{App, Error, Result};

use super::{Storage, names::file_name, too_large};
use crate::files;

/// How long another process may hold a lock. Only one that is suspended holds it for more than a moment.
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

/// Keeps its files in a folder, which is made when the first is written.
#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    /// The folder at this path.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// The folder `callboard/<the game's name>` in the user's data folder.
    pub fn of_game(app: &App) -> Result<Self> {
        let folders = directories::BaseDirs::new().ok_or_else(|| Error::msg("there is no home folder"))?;
        Ok(Self(folders.data_dir().join("callboard").join(file_name(app.name()))))
    }

    /// Where it is.
    pub fn as_path(&self) -> &Path {
        &self.0
    }

    /// The lock is on a file beside the named one, since that is replaced. It is never removed: a process that waits
    /// for it would then lock another file than the next to come.
    fn lock_within(&self, name: &str, longest_wait: Duration) -> io::Result<File> {
        fs::create_dir_all(&self.0)?;
        let mut path = self.path(name).canonicalize().unwrap_or_else(|_| self.path(name)).into_os_string();
        path.push(".lock");
        let file = File::options().create(true).read(true).append(true).open(path)?;
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) => {}
        }
        // Waiting for a lock has no time limit, so a thread waits. If it is too late, it lets go at once.
        let (sender, locked) = mpsc::channel();
        std::thread::Builder::new().name("file lock".into()).spawn(move || sender.send(file.lock().map(|()| file)))?;
        let too_long = |_| io::Error::other(format!("another process has held it for {longest_wait:?}"));
        locked.recv_timeout(longest_wait).map_err(too_long)?
    }
}

impl Storage for Folder {
    fn read(&self, name: &str, limit: usize) -> io::Result<Vec<u8>> {
        let (file, mut bytes) = (File::open(self.path(name))?, Vec::new());
        // A device or a growing file has no true length, so the reading is limited too.
        if file.metadata()?.len() > limit as u64 || file.take(limit as u64 + 1).read_to_end(&mut bytes)? > limit {
            return Err(too_large(limit));
        }
        Ok(bytes)
    }

    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.0)?;
        files::replace(&self.path(name), bytes, None)
    }

    fn copy(&self, from: &str, to: &str) -> io::Result<()> {
        let time = fs::metadata(self.path(from))?.modified()?;
        files::replace(&self.path(to), &fs::read(self.path(from))?, Some(time))
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        fs::remove_file(self.path(name))
    }

    fn list(&self) -> io::Result<Vec<(String, SystemTime)>> {
        let entries = match fs::read_dir(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        // A file may go while the folder is read, and one whose name is not Unicode is none of ours.
        let dated = entries.flatten().filter_map(|entry| {
            Some((entry.file_name().into_string().ok()?, fs::metadata(entry.path()).ok()?.modified().ok()?))
        });
        Ok(dated.collect())
    }

    fn lock(&self, name: &str) -> io::Result<Box<dyn Any>> {
        Ok(Box::new(self.lock_within(name, LOCK_TIMEOUT)?))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_that_is_never_released_is_an_error_and_no_hang() {
        let temporary = tempfile::tempdir().unwrap();
        let folder = Folder::new(temporary.path());
        let held = folder.lock("profile.ron").unwrap();
        assert!(folder.lock_within("profile.ron", Duration::ZERO).unwrap_err().to_string().contains("another process"));
        drop(held);
        folder.lock("profile.ron").unwrap();
    }

    #[test]
    fn a_copy_keeps_its_time_and_a_file_past_the_limit_is_not_read() {
        let temporary = tempfile::tempdir().unwrap();
        let (folder, long_ago) = (Folder::new(temporary.path()), SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30));
        files::replace(&folder.path("a"), b"four", Some(long_ago)).unwrap();
        folder.copy("a", "b").unwrap();
        assert!(folder.list().unwrap().contains(&("b".into(), long_ago)));
        assert_eq!(folder.read("b", 4).unwrap(), b"four");
        assert_eq!(folder.read("b", 3).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
    }
}
