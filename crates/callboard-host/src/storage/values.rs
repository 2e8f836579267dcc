//! A file of named values: the profile, or the settings.

use std::{collections::BTreeMap, fmt, io};

use callboard_core::{ContentError, Source, Value, ValueError, Var};

use super::Storage;

const FORMAT: u32 = 1;
/// These files are for small values, and are read whole at each change.
const MAX_BYTES: usize = 64 << 20;

/// The new value of each name, or `None` to remove it.
pub(super) type Changes = BTreeMap<String, Option<Var>>;
/// The values as the file has them, so that one which is no [`Var`] is written back as it was.
type Written = BTreeMap<String, Value>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ValuesFile {
    /// The profile, under this name. One that cannot be read is never replaced.
    Profile(String),
    /// One that cannot be read is copied to `settings.unread.ron` at the first change, so that changes last again.
    Settings,
}

impl ValuesFile {
    fn name(&self) -> &str {
        if let Self::Profile(name) = self { name } else { "settings.ron" }
    }

    /// The stored values, or none in a first run. One that is mistyped is an error by itself, and costs no other.
    pub fn read(&self, storage: &dyn Storage) -> Result<BTreeMap<String, Result<Var, String>>, ContentError> {
        let written = self.read_bytes(storage)?.map_or(Ok(Written::new()), |bytes| self.parse(storage, bytes))?;
        let mistyped = |value| format!("expected such as `Number(0.5)`, `Bool(true)` or `Text(\"ko\")`, found {value}");
        Ok(written.into_iter().map(|(name, value)| (name, value.to().map_err(|_| mistyped(value)))).collect())
    }

    fn read_bytes(&self, storage: &dyn Storage) -> Result<Option<Vec<u8>>, ContentError> {
        match storage.read(self.name(), MAX_BYTES) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(|error| self.error(storage, error)),
        }
    }

    fn parse(&self, storage: &dyn Storage, bytes: Vec<u8>) -> Result<Written, ContentError> {
        let source = Source::from_bytes(storage.path(self.name()), bytes)?;
        let value = Value::from_ron(&source)?;
        // The format comes first, since a newer one may have fields that this build does not know.
        if let Some(format) = value.field("format").filter(|format| format.to() != Ok(FORMAT)) {
            return Err(self.error(storage, format!("this build reads format {FORMAT} of it, not format {format}")));
        }
        match (&value, value.field("format"), value.field("values")) {
            (Value::Struct(fields), Some(_), Some(Value::Map(values))) if fields.len() == 2 => {
                let named = values.iter().map(|(name, value)| Ok((name.to()?, value.clone())));
                named.collect::<Result<_, ValueError>>().map_err(|error| self.error(storage, error))
            }
            _ => Err(self.error(storage, format!("it must be written `(format: {FORMAT}, values: {{..}})`"))),
        }
    }

    /// Changes or removes some values. The others are read afresh and under a lock, as another process may store them.
    pub fn store(&self, storage: &dyn Storage, changes: Changes) -> Result<(), ContentError> {
        let _lock =
            storage.lock(self.name()).map_err(|error| self.error(storage, format!("cannot lock it: {error}")))?;
        let mut values = match self.read_bytes(storage)?.map(|bytes| self.parse(storage, bytes)) {
            Some(Err(_)) if *self == Self::Settings => {
                set_aside(storage, self.name()).map(|()| Written::new()).map_err(|error| self.error(storage, error))?
            }
            parsed => parsed.transpose()?.unwrap_or_default(),
        };
        for (name, value) in changes {
            match value {
                Some(value) => values.insert(name, Value::of(&value).map_err(|error| self.error(storage, error))?),
                None => values.remove(&name),
            };
        }
        let values = Value::Map(values.into_iter().map(|(name, value)| (Value::Text(name), value)).collect());
        let stored = Value::Struct(vec![("format".into(), Value::Int(FORMAT.into())), ("values".into(), values)]);
        let text = format!("{stored:#}\n");
        if text.len() > MAX_BYTES {
            return Err(self.error(storage, super::too_large(MAX_BYTES)));
        }
        storage.write(self.name(), text.as_bytes()).map_err(|error| self.error(storage, error))
    }

    pub fn error(&self, storage: &dyn Storage, cause: impl fmt::Display) -> ContentError {
        ContentError::new(cause).in_file(storage.path(self.name()))
    }
}

/// Copies the settings to a name that no earlier copy has.
fn set_aside(storage: &dyn Storage, name: &str) -> io::Result<()> {
    let taken = storage.list()?;
    let mut names = (1..)
        .map(|number| format!("settings.unread{}.ron", if number > 1 { format!(".{number}") } else { String::new() }));
    let free = names.find(|name| taken.iter().all(|(other, _)| other != name)).unwrap_or_default();
    storage.copy(name, &free)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::{Folder, MemoryStorage};

    fn profile() -> ValuesFile {
        ValuesFile::Profile("profile.ron".into())
    }

    fn set(name: &str, value: impl Into<Var>) -> Changes {
        [(name.into(), Some(value.into()))].into()
    }

    fn read(file: ValuesFile, storage: &dyn Storage) -> BTreeMap<String, Var> {
        file.read(storage).unwrap().into_iter().map(|(name, value)| (name, value.unwrap())).collect()
    }

    #[test]
    fn a_profile_of_format_1_still_reads() {
        let fixtures = Folder::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures"));
        let expected = [("best".into(), 1250.into()), ("muted".into(), true.into()), ("name".into(), "Лиса".into())];
        assert_eq!(read(ValuesFile::Profile("profile-1.ron".into()), &fixtures), expected.into());
    }

    #[test]
    fn values_come_back_and_two_windows_keep_each_others() {
        let temporary = tempfile::tempdir().unwrap();
        let [first, second] = [0, 1].map(|_| Folder::new(temporary.path().join("new")));
        assert_eq!(profile().read(&first), Ok(BTreeMap::new()));

        let text = "\"),\n\u{1b}[0m\\ 狐\0";
        for (folder, change) in
            [(&first, set(text, text)), (&second, set("best", 0.1 + 0.2)), (&first, set("far", f64::INFINITY))]
        {
            profile().store(folder, change).unwrap();
        }
        let expected =
            [(text.into(), text.into()), ("best".into(), (0.1 + 0.2).into()), ("far".into(), f64::INFINITY.into())];
        assert_eq!(read(profile(), &second), expected.into());
        let mut names: Vec<_> = fs::read_dir(first.as_path()).unwrap().map(|it| it.unwrap().file_name()).collect();
        names.sort();
        assert_eq!(names, ["profile.ron", "profile.ron.lock"], "a draft was left behind");
    }

    #[test]
    fn any_value_outlasts_the_storing_of_another() {
        let numbers = [f64::NAN, f64::NEG_INFINITY, -0.0, 1e300, 5e-324, f64::from(0.1_f32), 9_007_199_254_740_993.0];
        let texts = ["", "a\r\nb\r", "\u{feff}a", " \u{2028}\u{fffd} "];
        for value in numbers.map(Var::from).into_iter().chain(texts.map(Var::from)) {
            let storage = MemoryStorage::new();
            profile().store(&storage, set("it", value.clone())).unwrap();
            profile().store(&storage, set("other", 1)).unwrap();
            assert_eq!(format!("{:?}", read(profile(), &storage)["it"]), format!("{value:?}"));
        }
    }

    /// A lock belongs to an open file, so threads contend for it just as processes do.
    #[test]
    fn writers_at_the_same_moment_lose_none_of_each_others_values() {
        let temporary = tempfile::tempdir().unwrap();
        let folder = &Folder::new(temporary.path().join("new"));
        std::thread::scope(|scope| {
            for writer in 0..4 {
                scope.spawn(move || {
                    (0..25).for_each(|at| profile().store(folder, set(&format!("{writer} {at}"), true)).unwrap())
                });
            }
        });
        assert_eq!(profile().read(folder).unwrap().len(), 100);
    }

    #[test]
    fn a_broken_or_newer_profile_is_reported_and_never_replaced() {
        let storage = MemoryStorage::new();
        for (text, cause) in [("(format: 1,\nvalues: {", "profile.ron:2"), ("(format: 2, slots: [])", "not format 2")] {
            storage.write("profile.ron", text.as_bytes()).unwrap();
            let error = profile().store(&storage, set("best", 1)).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
            assert_eq!(storage.read("profile.ron", 99).unwrap(), text.as_bytes());
        }
    }
}
