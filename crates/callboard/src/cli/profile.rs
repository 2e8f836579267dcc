//! The file in which a game's [`Profile`] lasts from one run to the next.

use std::{fs, path::PathBuf};

use callboard_core::{ContentError, Profile, SaveToProfile, Source, Value};
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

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

    /// In the user's data folder.
    pub(crate) fn of_game(name: &str) -> Result<Self, ContentError> {
        let folders = directories::BaseDirs::new();
        let folders = folders.ok_or_else(|| ContentError::new("there is no home folder; give `--profile FILE`"))?;
        Ok(Self(folders.data_dir().join("callboard").join(file_name(name)).join("profile.ron")))
    }

    /// Where the game's other files go too.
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

    /// Changes some values. The others are read afresh, since another window of the game may have stored them.
    pub(crate) fn store<'a>(&self, changes: impl IntoIterator<Item = &'a SaveToProfile>) -> Result<(), ContentError> {
        let mut values = self.read()?;
        changes.into_iter().for_each(|change| values.set(&change.name, change.value.clone()));
        let stored = Value::of(&Stored { format: FORMAT, values }).map_err(|error| self.error(error))?;
        self.0.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| self.error(error))?;
        crate::files::replace(&self.0, format!("{stored:#}\n").as_bytes()).map_err(|error| self.error(error))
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
        assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 1, "a draft was left behind");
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
