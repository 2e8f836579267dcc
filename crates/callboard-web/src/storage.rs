//! A game's files in the browser's local storage, which replaces an item whole or not at all.

use std::{
    io,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use callboard_host::Storage;

use crate::bridge::Request;

pub(crate) struct BrowserStorage;

fn time(milliseconds: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_millis(milliseconds)
}

impl Storage for BrowserStorage {
    fn read(&self, name: &str, limit: usize) -> io::Result<Vec<u8>> {
        let too_large = || io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than {limit} bytes"));
        Some(Request::ReadFile { name }.bytes(&[])?).filter(|bytes| bytes.len() <= limit).ok_or_else(too_large)
    }

    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        Request::WriteFile { name }.bytes(bytes).map(drop)
    }

    fn copy(&self, from: &str, to: &str) -> io::Result<()> {
        Request::CopyFile { from, to }.bytes(&[]).map(drop)
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        Request::RemoveFile { name }.bytes(&[]).map(drop)
    }

    fn list(&self) -> io::Result<Vec<(String, SystemTime)>> {
        let files: Vec<(String, u64)> = Request::ListFiles.value(&[])?;
        Ok(files.into_iter().map(|(name, written)| (name, time(written))).collect())
    }

    fn now(&self) -> SystemTime {
        Request::Now.value(&[]).map_or(UNIX_EPOCH, time)
    }
}
