//! Notices which files have changed.
//!
//! It polls. That sees a save by renaming, a folder that is replaced, a file that does not exist yet and a network
//! drive alike, and a game has few enough files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use callboard_core::{App, BuildError, ContentError, Limits, Source};

use super::rebuild::{named_files, rebuild, sources};

/// When a file was last written, and its length. Nothing if it is missing.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
    Some((metadata.modified().ok()?, metadata.len()))
}

fn read_bytes(file: &Path) -> Result<Vec<u8>, ContentError> {
    match stamp(file) {
        Some((_, length)) if length > Limits::FILE_BYTES as u64 => {
            Err(ContentError::new(format!("the file is over the limit of {} MiB", Limits::FILE_BYTES >> 20)))
        }
        Some(_) => std::fs::read(file).map_err(|error| ContentError::new(format!("cannot read the file: {error}"))),
        None => Err(ContentError::new("the file is gone")),
    }
}

pub(super) struct Watcher {
    /// The last app that could be built.
    app: App,
    /// The file on disk of each source and content file that has one, by its path in the app.
    source_files: BTreeMap<PathBuf, PathBuf>,
    stamps: BTreeMap<PathBuf, Stamp>,
    /// The files that have changed since `app` was built.
    changed: BTreeSet<PathBuf>,
    /// Whether the last look found a change.
    settling: bool,
}

impl Watcher {
    pub fn new(app: &App) -> Self {
        let file = |source: &Source| Some((source.path().to_owned(), app.file_of(source)?));
        let mut source_files: BTreeMap<_, _> = sources(app).into_iter().filter_map(file).collect();
        source_files.extend(app.content_files().filter_map(|path| file(&Source::new(path, ""))));
        let files = source_files.values().cloned().chain(named_files(app));
        let stamps = files.map(|file| (file.clone(), stamp(&file))).collect();
        Self { app: app.clone(), source_files, stamps, changed: BTreeSet::new(), settling: false }
    }

    pub fn has_files(&self) -> bool {
        !self.stamps.is_empty()
    }

    /// Looks at every file. Editors write several files, or one in pieces, so it builds at the first quiet look.
    pub fn poll(&mut self) -> Option<Result<App, BuildError>> {
        let was_settling = std::mem::take(&mut self.settling);
        for (file, known) in &mut self.stamps {
            let now = stamp(file);
            if std::mem::replace(known, now) != now {
                self.changed.insert(file.clone());
                self.settling = true;
            }
        }
        (was_settling && !self.settling).then(|| self.build())
    }

    fn build(&mut self) -> Result<App, BuildError> {
        let read =
            |source: &Source| match self.source_files.get(source.path()).filter(|file| self.changed.contains(*file)) {
                Some(file) => Source::read(file).map(|fresh| Source::new(source.path(), fresh.text().to_owned())),
                None => Ok(source.clone()),
            };
        let mut changed = Vec::new();
        for path in self.app.content_files().collect::<BTreeSet<_>>() {
            if let Some(file) = self.source_files.get(path).filter(|file| self.changed.contains(*file)) {
                changed.push((path.to_owned(), read_bytes(file).map_err(|error| error.in_file(path))?));
            }
        }
        let (began, mut files) = (SystemTime::now(), Vec::new());
        let built = rebuild(&self.app, read, &changed, &mut files);
        for file in files {
            // A file that was not watched before may have been written since it was read.
            let now = stamp(&file);
            self.stamps.entry(file).or_insert(now.filter(|(written, _)| *written < began));
        }
        self.app = built?;
        self.changed.clear();
        Ok(self.app.clone())
    }
}
