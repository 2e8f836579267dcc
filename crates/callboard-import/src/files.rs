//! Finds and reads the files that an import refers to, on disk or embedded in the game.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use callboard_core::{Source, tools::nearest};

use crate::document::Document;
use crate::report::{At, Budget, Result};

/// A file's path from the folder of the imported file, with `/` between its parts.
///
/// Levels hold only such paths, so that they are the same wherever the project is kept.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Relative(String);

impl Relative {
    pub fn new(path: &str) -> Self {
        let root = if path.starts_with(['/', '\\']) { "/" } else { "" };
        let mut parts = Vec::new();
        for part in path.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        Self(format!("{root}{}", parts.join("/")))
    }

    /// The file that this one means by `reference`.
    pub fn sibling(&self, reference: &str) -> Self {
        if is_absolute(reference) { Self::new(reference) } else { Self::new(&format!("{}{reference}", self.folder())) }
    }

    /// Everything up to and including the last `/`.
    fn folder(&self) -> &str {
        self.0.rfind('/').map_or("", |slash| &self.0[..=slash])
    }

    pub fn file_name(&self) -> &str {
        &self.0[self.folder().len()..]
    }

    pub fn without_extension(&self) -> &str {
        self.file_name().rfind('.').map_or(&self.0, |dot| &self.0[..self.folder().len() + dot])
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// True on every platform for a path that is absolute on any, as editors store those of the designer's machine.
fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', ..])
}

/// Where one import's files come from, and which of them it has asked for.
pub(crate) struct Files {
    folder: PathBuf,
    embedded: Option<BTreeMap<Relative, Source>>,
    /// Missing files too: their appearing is a reason to import again.
    pub asked_for: BTreeSet<PathBuf>,
}

impl Files {
    pub fn on_disk(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), embedded: None, asked_for: BTreeSet::new() }
    }

    pub fn embedded(folder: &Path, sources: &[Source]) -> Self {
        let keyed = sources.iter().map(|source| (Relative::new(&source.path().to_string_lossy()), source.clone()));
        Self { embedded: Some(keyed.collect()), ..Self::on_disk(folder) }
    }

    pub fn is_on_disk(&self) -> bool {
        self.embedded.is_none()
    }

    pub fn locate(&self, file: &Relative) -> PathBuf {
        self.folder.join(file.as_str())
    }

    /// The key of an embedded file.
    fn key(&self, file: &Relative) -> Relative {
        Relative::new(&self.locate(file).to_string_lossy())
    }

    /// The name that an image is drawn by. One on disk is named without its folder, which differs from machine to
    /// machine; `prefix` keeps it apart from other images.
    pub fn image_name(&self, image: &Relative, prefix: &str) -> String {
        if self.embedded.is_some() { self.key(image).0 } else { format!("{prefix}{}", image.0) }
    }

    /// Reads a file. `referrer` is the place and the field that named it, which take the blame if it is missing.
    pub fn read(&mut self, file: &Relative, referrer: Option<(&At, &str)>, budget: &mut Budget) -> Result<Document> {
        let path = self.locate(file);
        let whole = At::file(&path.to_string_lossy());
        let unreadable = |why: &str| match referrer {
            Some((at, field)) => at.error(field, format!("cannot read {:?}: {why}", whole.file)),
            None => whole.error("", format!("cannot read the file: {why}")),
        };
        let source = match &self.embedded {
            Some(sources) => {
                sources.get(&self.key(file)).ok_or_else(|| unreadable("it is not among the embedded files"))?.clone()
            }
            None => {
                self.asked_for.insert(path.clone());
                let size = size_of_file(&path).map_err(|error| unreadable(&self.explain(file, &error)))?;
                budget.spend(size, &whole, "", "the file")?;
                Source::read(&path)?
            }
        };
        Ok(Document::new(whole.file, file.clone(), source))
    }

    /// Why an image cannot be found, if it cannot. Images of embedded files are the host's to find.
    pub fn why_missing(&mut self, image: &Relative) -> Option<String> {
        self.asked_for.extend(self.embedded.is_none().then(|| self.locate(image)));
        let error = self.embedded.is_none().then(|| size_of_file(&self.locate(image)).err())??;
        Some(self.explain(image, &error))
    }

    /// The start of a file, or nothing if it cannot be read.
    pub fn head<const N: usize>(&self, file: &Relative) -> Option<[u8; N]> {
        let (path, mut head) = (self.locate(file), [0; N]);
        size_of_file(&path).ok().filter(|_| self.embedded.is_none())?;
        io::Read::read_exact(&mut fs::File::open(path).ok()?, &mut head).ok()?;
        Some(head)
    }

    /// The sorted names of the files in the same folder as `file`.
    pub fn names_beside(&self, file: &Relative) -> Vec<String> {
        if let Some(sources) = &self.embedded {
            let key = self.key(file);
            return sources
                .keys()
                .filter(|it| it.folder() == key.folder())
                .map(|it| it.file_name().to_owned())
                .collect();
        }
        let entries = fs::read_dir(self.folder.join(file.folder()).join(".")).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        names
    }

    fn explain(&self, file: &Relative, error: &io::Error) -> String {
        if error.kind() != io::ErrorKind::NotFound {
            return error.to_string();
        }
        if is_absolute(file.as_str()) {
            return "there is no such file; the path is absolute, so move the file next to the level".to_owned();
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
