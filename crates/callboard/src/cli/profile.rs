//! The file in which a game's [`Profile`] lasts from one run to the next.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::PathBuf,
    sync::mpsc,
    time::Duration,
};

use callboard_core::{ContentError, Profile, SaveToProfile, Source, Value};
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;
/// How long another process may hold the lock. Only one that is suspended holds it for more than a moment.
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    values: Profile,
}

pub(crate) struct ProfileFile(PathBuf);

impl ProfileFile {
    pub(crate) fn at(path: PathBuf) -> Self {
        Self(path)
    }

    /// A game's profile in the user's data folder.
    pub(crate) fn of_game(name: &str) -> Result<Self, ContentError> {
        let folders = directories::BaseDirs::new();
        let folders = folders.ok_or_else(|| ContentError::new("there is no home folder; give `--profile FILE`"))?;
        Ok(Self(folders.data_dir().join("callboard").join(file_name(name)).join("profile.ron")))
    }

    /// The profile's folder, where the game's other files go too.
    pub(crate) fn folder(&self) -> PathBuf {
        let path = std::path::absolute(&self.0).unwrap_or_else(|_| self.0.clone());
        path.parent().unwrap_or(&path).into()
    }

    /// The stored values, or none in a first run.
    pub(crate) fn read(&self) -> Result<Profile, ContentError> {
        if self.0.try_exists().is_ok_and(|exists| !exists) {
            return Ok(Profile::new());
        }
        let source = Source::read(&self.0)?;
        let value = Value::from_ron(&source)?;
        // The format comes first, since a newer one may have fields that this build does not know.
        if let Some(format) = value.field("format").filter(|format| format.to() != Ok(FORMAT)) {
            return Err(self.error(format!("this build reads profiles of format {FORMAT}, not format {format}")));
        }
        Ok(value.to::<Stored>().map_err(|error| error.locate(&source))?.values)
    }

    /// Changes some values. The others are read afresh and under a lock, since another process may store them too.
    pub(crate) fn store<'a>(&self, changes: impl IntoIterator<Item = &'a SaveToProfile>) -> Result<(), ContentError> {
        self.0.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| self.error(error))?;
        let _lock = self.lock(LOCK_TIMEOUT).map_err(|error| self.error(format!("cannot lock it: {error}")))?;
        let mut values = self.read()?;
        for change in changes {
            values.set(&change.name, change.value.clone());
        }
        let stored = Value::of(&Stored { format: FORMAT, values }).map_err(|error| self.error(error))?;
        crate::files::replace(&self.0, format!("{stored:#}\n").as_bytes()).map_err(|error| self.error(error))
    }

    /// Keeps other writers out until the file that it gives is closed, or the process ends.
    ///
    /// The lock is on a file beside the profile, since the profile itself is replaced. That file is never removed: a
    /// process that waits for it would then lock another file than the next to come.
    fn lock(&self, longest_wait: Duration) -> io::Result<File> {
        let mut path = self.0.canonicalize().unwrap_or_else(|_| self.0.clone()).into_os_string();
        path.push(".lock");
        let file = File::options().create(true).read(true).append(true).open(path)?;
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) => {}
        }
        // Waiting for a lock has no time limit, so a thread waits. If it is too late, it lets go at once.
        let (sender, locked) = mpsc::channel();
        std::thread::Builder::new()
            .name("profile lock".into())
            .spawn(move || sender.send(file.lock().map(|()| file)))?;
        let too_long = |_| io::Error::other(format!("another process has held it for {longest_wait:?}"));
        locked.recv_timeout(longest_wait).map_err(too_long)?
    }

    fn error(&self, cause: impl std::fmt::Display) -> ContentError {
        ContentError::new(cause).in_file(&self.0)
    }
}

/// A name as one harmless part of a path. Different names stay different.
pub(crate) fn file_name(name: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || c == '_';
    let escaped = name.chars().map(|c| match c {
        ' ' => "-".into(),
        _ if plain(c) => c.to_string(),
        _ => format!("%{:x};", u32::from(c)),
    });
    escaped.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_of_format_1_still_reads() {
        let file = ProfileFile::at(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/profile-1.ron").into());
        let mut expected = Profile::new();
        expected.set("best", 1250);
        expected.set("muted", true);
        expected.set("name", "Лиса");
        assert_eq!(file.read(), Ok(expected));
    }

    #[test]
    fn values_come_back_and_two_windows_keep_each_others() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second] = [0, 1].map(|_| ProfileFile::at(folder.path().join("new/profile.ron")));
        assert_eq!(first.read(), Ok(Profile::new()));

        let text = "\"),\n\u{1b}[0m\\ 狐\0";
        first.store(&[SaveToProfile::new(text, text), SaveToProfile::new("best", 1)]).unwrap();
        second.store(&[SaveToProfile::new("best", 0.1 + 0.2), SaveToProfile::new("far", f64::INFINITY)]).unwrap();

        let profile = first.read().unwrap();
        assert_eq!(profile.get(text), Ok(Some(text.to_owned())));
        assert_eq!(profile.get("best"), Ok(Some(0.1 + 0.2)));
        assert_eq!(profile.get("far"), Ok(Some(f64::INFINITY)));
        let mut names: Vec<_> =
            fs::read_dir(folder.path().join("new")).unwrap().map(|it| it.unwrap().file_name()).collect();
        names.sort();
        assert_eq!(names, ["profile.ron", "profile.ron.lock"], "a draft was left behind");
    }

    /// A lock belongs to an open file, so threads contend for it just as processes do.
    #[test]
    fn writers_at_the_same_moment_lose_none_of_each_others_values() {
        let folder = tempfile::tempdir().unwrap();
        let file = || ProfileFile::at(folder.path().join("new/profile.ron"));
        let names = |writer| (0..25).map(move |at| format!("{writer} {at}"));
        std::thread::scope(|scope| {
            for writer in 0..4 {
                scope
                    .spawn(move || names(writer).for_each(|it| file().store(&[SaveToProfile::new(it, true)]).unwrap()));
            }
        });
        let profile = file().read().unwrap();
        let lost: Vec<_> = (0..4).flat_map(names).filter(|name| profile.get(name) != Ok(Some(true))).collect();
        assert!(lost.is_empty(), "{lost:?}");
    }

    #[test]
    fn a_lock_that_is_never_released_is_an_error_and_no_hang() {
        let folder = tempfile::tempdir().unwrap();
        let file = ProfileFile::at(folder.path().join("profile.ron"));
        let held = file.lock(LOCK_TIMEOUT).unwrap();
        assert!(file.lock(Duration::ZERO).unwrap_err().to_string().contains("another process"));
        drop(held);
        file.store(&[SaveToProfile::new("best", 1)]).unwrap();
    }

    #[test]
    fn a_broken_or_newer_profile_is_reported_and_never_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let file = ProfileFile::at(folder.path().join("profile.ron"));
        for (text, cause) in [("(format: 1,\nvalues: {", "profile.ron:2"), ("(format: 2, slots: [])", "not format 2")] {
            fs::write(&file.0, text).unwrap();
            let error = file.store(&[SaveToProfile::new("best", 1)]).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
            assert_eq!(fs::read_to_string(&file.0).unwrap(), text);
        }
    }

    #[test]
    fn a_name_cannot_leave_its_folder() {
        assert_eq!(file_name("Dusk Runner"), "Dusk-Runner");
        assert_eq!(file_name("../狐\\"), "%2e;%2e;%2f;狐%5c;");
    }
}
