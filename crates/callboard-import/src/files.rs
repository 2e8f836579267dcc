//! Finds and reads the files that an import refers to: on disk, in a game's package, or given as text.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use callboard_core::{App, Limits, Source, tools::nearest};

use crate::document::Document;
use crate::relative::{Relative, is_absolute};
use crate::report::{At, Budget, Result};

/// Where an import's files are.
#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Disk,
    /// The text files only. The images are the game's to add.
    Embedded(Vec<Source>),
    /// Every file that a game has compiled in, by its path from the game's crate.
    Package(&'static [(&'static str, &'static [u8])]),
    /// The crate that a package was built from, which live reload reads in the package's place.
    PackageFolder(PathBuf),
}

impl Origin {
    /// The crate that a package was built from, if it is on this machine and has the file `path`.
    pub fn package_folder(&self, path: &Path, app: &App) -> Option<PathBuf> {
        match self {
            Self::Package(_) => {
                let file = app.file_of(&Source::new(path, ""))?;
                file.ancestors().nth(path.components().count()).map(Path::to_owned)
            }
            Self::PackageFolder(folder) => Some(folder.clone()),
            Self::Disk | Self::Embedded(_) => None,
        }
    }
}

/// One import's view of its files. Only `size`, `bytes` and `names_beside` look at them, so all else is the same
/// wherever they are.
pub(crate) struct Files {
    origin: Origin,
    /// The folder of the imported file.
    folder: PathBuf,
    /// The index of each file among the origin's, if those are in memory.
    indices: BTreeMap<Relative, usize>,
    /// Missing files too: their appearing is a reason to import again.
    pub asked_for: BTreeSet<Relative>,
}

impl Files {
    pub fn new(origin: Origin, folder: &Path) -> Self {
        let paths: Vec<_> = match &origin {
            Origin::Embedded(sources) => sources.iter().map(|source| source.path().to_string_lossy()).collect(),
            Origin::Package(files) => files.iter().map(|&(path, _)| path.into()).collect(),
            Origin::Disk | Origin::PackageFolder(_) => Vec::new(),
        };
        let indices = paths.iter().map(|path| Relative::new(path)).zip(0..).collect();
        Self { origin, folder: folder.to_owned(), indices, asked_for: BTreeSet::new() }
    }

    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The path by which messages name a file.
    pub fn path(&self, file: &Relative) -> PathBuf {
        self.folder.join(file.as_str())
    }

    /// The path by which a package, or a list of embedded files, knows a file.
    pub fn key(&self, file: &Relative) -> Relative {
        Relative::new(&self.path(file).to_string_lossy())
    }

    /// Where a file is read from, unless it is in memory.
    pub fn on_disk(&self, file: &Relative) -> Option<PathBuf> {
        match &self.origin {
            Origin::Disk => Some(self.path(file)),
            Origin::PackageFolder(folder) => Some(folder.join(self.key(file).as_str())),
            Origin::Embedded(_) | Origin::Package(_) => None,
        }
    }

    /// Reads a text file. `referrer` is the place and the field that named it, which take the blame if it is missing.
    pub fn read(&mut self, file: &Relative, referrer: Option<(&At, &str)>, budget: &mut Budget) -> Result<Document> {
        let path = self.path(file);
        let whole = At::file(&path.to_string_lossy());
        let unreadable = |why: String| match referrer {
            Some((at, field)) => at.error(field, format!("cannot read {:?}: {why}", whole.file)),
            None => whole.error("", format!("cannot read the file: {why}")),
        };
        budget.spend(self.size(file).map_err(unreadable)?, &whole, "", "the file")?;
        let source = Source::from_bytes(path, self.bytes(file).map_err(unreadable)?)?;
        Ok(Document::new(whole.file, file.clone(), source))
    }

    /// A file's length, or why it cannot be found.
    pub fn size(&mut self, file: &Relative) -> Result<u64, String> {
        self.asked_for.insert(file.clone());
        let size = match self.on_disk(file) {
            Some(path) => size_of_file(&path),
            None => self.in_memory(file).map(|bytes| bytes.len() as u64),
        };
        size.map_err(|error| self.explain(file, &error))
    }

    /// A file's contents, or why they cannot be read.
    pub fn bytes(&mut self, file: &Relative) -> Result<Cow<'static, [u8]>, String> {
        if self.size(file)? > Limits::FILE_BYTES as u64 {
            return Err(format!("the file is over the limit of {} MiB", Limits::FILE_BYTES >> 20));
        }
        let bytes = match self.on_disk(file) {
            Some(path) => fs::read(path).map(Cow::Owned),
            None => self.in_memory(file),
        };
        bytes.map_err(|error| self.explain(file, &error))
    }

    fn in_memory(&self, file: &Relative) -> io::Result<Cow<'static, [u8]>> {
        match (&self.origin, self.indices.get(&self.key(file))) {
            (Origin::Embedded(sources), Some(&index)) => Ok(sources[index].text().as_bytes().to_vec().into()),
            (Origin::Package(files), Some(&index)) => Ok(files[index].1.into()),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    /// The sorted names of the files in the same folder as `file`, without hidden files and editors' lock files.
    pub fn names_beside(&self, file: &Relative) -> Vec<String> {
        let mut names: Vec<String> = match self.on_disk(&file.sibling("any")) {
            Some(path) => {
                let entries = fs::read_dir(path.with_file_name(".")).into_iter().flatten().flatten();
                let files = entries.filter(|entry| entry.path().is_file());
                files.filter_map(|entry| entry.file_name().into_string().ok()).collect()
            }
            None => {
                let key = self.key(file);
                let beside = self.indices.keys().filter(|other| other.folder() == key.folder());
                beside.map(|other| other.file_name().to_owned()).collect()
            }
        };
        names.retain(|name| !name.starts_with(['.', '#']));
        names.sort();
        names
    }

    fn explain(&self, file: &Relative, error: &io::Error) -> String {
        if error.kind() != io::ErrorKind::NotFound {
            return error.to_string();
        }
        match self.origin {
            Origin::Embedded(_) => return "it is not among the embedded files".to_owned(),
            _ if is_absolute(file.as_str()) => {
                return "there is no such file; the path is absolute, so move the file next to the level".to_owned();
            }
            Origin::Package(_) if !self.key(file).as_str().starts_with("content/") => {
                return "it is not in the game's package; move it into the `content` folder".to_owned();
            }
            _ => {}
        }
        let names = self.names_beside(file);
        match nearest(file.file_name(), names.iter().map(String::as_str)) {
            Some(name) if name.to_lowercase() == file.file_name().to_lowercase() => {
                format!("there is no such file; {name:?} differs only in case")
            }
            Some(name) => format!("there is no such file; the nearest is {name:?}"),
            None => "there is no such file".to_owned(),
        }
    }
}

/// Refuses pipes and devices, whose reading may never end.
fn size_of_file(path: &Path) -> io::Result<u64> {
    let metadata = fs::metadata(path)?;
    if metadata.is_file() { Ok(metadata.len()) } else { Err(io::Error::other("it is not a regular file")) }
}
