//! A storage that lasts as long as the program.

use std::{
    collections::BTreeMap,
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, SystemTime},
};

use super::{Storage, too_large};

/// Keeps its files in memory, for tests and for a game that is to store nothing. Its clones share those files.
///
/// It has no clock. Each write is one second after the last, counted from 1970.
#[derive(Clone, Debug, Default)]
pub struct MemoryStorage(Arc<Mutex<Files>>);

#[derive(Debug, Default)]
struct Files {
    by_name: BTreeMap<String, (Vec<u8>, SystemTime)>,
    writes: u64,
}

impl MemoryStorage {
    /// With no files.
    pub fn new() -> Self {
        Self::default()
    }

    fn files(&self) -> MutexGuard<'_, Files> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get(&self, name: &str) -> io::Result<(Vec<u8>, SystemTime)> {
        self.files().by_name.get(name).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

impl Storage for MemoryStorage {
    fn read(&self, name: &str, limit: usize) -> io::Result<Vec<u8>> {
        Some(self.get(name)?.0).filter(|bytes| bytes.len() <= limit).ok_or_else(|| too_large(limit))
    }

    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let files = &mut *self.files();
        files.writes += 1;
        files.by_name.insert(name.into(), (bytes.into(), SystemTime::UNIX_EPOCH + Duration::from_secs(files.writes)));
        Ok(())
    }

    fn copy(&self, from: &str, to: &str) -> io::Result<()> {
        self.get(from).map(|file| _ = self.files().by_name.insert(to.into(), file))
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.files().by_name.remove(name).map(drop).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(self.files().writes)
    }

    fn list(&self) -> io::Result<Vec<(String, SystemTime)>> {
        Ok(self.files().by_name.iter().map(|(name, file)| (name.clone(), file.1)).collect())
    }
}
