//! The files that are being edited: one level, the app's prefab files, and its other levels, which only Keep changes.

mod content_file;
mod differences;
mod group;
mod inheritance;
mod matching;
mod node;
mod rewrite;
mod tokens;

use std::{
    fs::Permissions,
    io::Write,
    path::{Path, PathBuf},
    time::SystemTime,
};

use callboard_core::{App, BuildError, ContentError, Level, Prefab, Source};

pub(crate) use self::{
    content_file::ContentFile,
    differences::differences,
    inheritance::{Layer, Resolved, Resolver},
    node::{Key, Node},
};

/// The level in which a prefab is shown alone. No game's level has this name.
pub(crate) const PREFAB_LEVEL: &str = "\0prefab";

/// Where a content file is on disk, and what the disk held.
#[derive(Clone)]
struct DiskFile {
    /// The path by which the app knows it.
    source: PathBuf,
    /// The name of its level, if it is a level other than the open one.
    other_level: Option<String>,
    /// `None` if it is only compiled in, or new.
    path: Option<PathBuf>,
    /// What the disk had when it was last read or written; `None` if there was no such file.
    stored: Option<String>,
    /// The text that its nodes gave at that moment. The file has unsaved changes if `text` differs.
    clean: String,
    /// The text that its nodes give now.
    text: String,
    /// The time and length that the file had at the last look.
    stamp: Option<(SystemTime, u64)>,
    /// Whether the disk may have changed while it had unsaved changes. It is read once those are undone.
    needs_reread: bool,
}

/// The files, of which the first is the level. The rest are prefab files and [other levels](Document::other_levels).
pub(crate) type ContentFiles = Vec<ContentFile>;

/// Files that the game's loader has accepted, and the app that has them.
pub(crate) struct Built {
    pub app: App,
    pub files: ContentFiles,
    texts: Vec<String>,
}

pub(crate) struct Document {
    /// The level's name in the app.
    pub level: String,
    /// Why the level cannot be edited here, if it cannot.
    pub read_only: Option<String>,
    /// The prefab that is open alone, in the place of the level.
    pub prefab: Option<String>,
    pub files: ContentFiles,
    disk_files: Vec<DiskFile>,
}

/// What the disk holds; `None` if there is no such file.
fn read(path: &Path) -> Result<Option<String>, ContentError> {
    if path.exists() { Source::read(path).map(|source| Some(source.text().to_owned())) } else { Ok(None) }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    path.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok()
}

fn list_of(index: usize, other_level: Option<&str>) -> &'static str {
    if index == 0 || other_level.is_some() { "actors" } else { "prefabs" }
}

/// Replaces a file whole or not at all. A symbolic link stays one, and the permissions stay as they are.
pub(super) fn write(path: &Path, text: &str) -> std::io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let permissions = path.metadata().map(|about| about.permissions()).ok();
    if permissions.as_ref().is_some_and(Permissions::readonly) {
        return Err(std::io::ErrorKind::PermissionDenied.into());
    }
    // Made as any new file is, since a temporary one would be its owner's alone.
    let create = |path: &Path| std::fs::File::create_new(path);
    let mut draft = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    permissions.map_or(Ok(()), |permissions| draft.as_file().set_permissions(permissions))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(&path).map(drop).map_err(|failure| failure.error)
}

impl Document {
    /// A level from the file at `path`, or from `fallback` while there is none.
    pub fn open(app: &App, level: &str, path: Option<PathBuf>, fallback: &Source) -> Result<Self, ContentError> {
        let mut document =
            Self { level: level.into(), read_only: None, prefab: None, files: Vec::new(), disk_files: Vec::new() };
        document.add(path, fallback, None)?;
        for (_, source) in app.files().filter(|(level, _)| level.is_none()) {
            document.add(app.file_of(source), source, None)?;
        }
        for (other, source) in app.files().filter(|(other, _)| other.is_some_and(|other| other != level)) {
            // A broken file of another level is no reason not to edit this one. Nothing can be kept in it then.
            _ = document.add(app.file_of(source), source, other);
        }
        Ok(document)
    }

    /// The index and the name of each level file but the open one.
    pub fn other_levels(&self) -> impl Iterator<Item = (usize, &str)> {
        self.disk_files.iter().enumerate().filter_map(|(at, it)| Some((at, it.other_level.as_deref()?)))
    }

    /// A document with these files, in which one of the [`other_levels`](Self::other_levels) has changed places with the
    /// open level. It is for writing to, and never for saving.
    pub fn of_other_level(&self, at: usize, mut files: ContentFiles) -> Self {
        let mut disk_files = self.disk_files.clone();
        let level = disk_files[at].other_level.take().unwrap_or_default();
        // A read-only level has an empty stand-in here, which must not take its place in the app.
        disk_files[0].other_level =
            Some(if self.read_only.is_some() { PREFAB_LEVEL.into() } else { self.level.clone() });
        disk_files.swap(0, at);
        files.swap(0, at);
        Self { level, read_only: None, prefab: None, files, disk_files }
    }

    fn add(&mut self, path: Option<PathBuf>, source: &Source, other_level: Option<&str>) -> Result<(), ContentError> {
        let (stamp, stored) = (path.as_deref().and_then(stamp), path.as_deref().map(read).transpose()?.flatten());
        let text = stored.clone().unwrap_or_else(|| source.text().into());
        let parsed = ContentFile::parse(&Source::new(source.path(), text), list_of(self.files.len(), other_level))?;
        let text = parsed.to_text();
        let (source, clean, other_level) = (source.path().into(), text.clone(), other_level.map(Into::into));
        self.disk_files.push(DiskFile { source, other_level, path, stored, clean, text, stamp, needs_reread: false });
        self.files.push(parsed);
        Ok(())
    }

    pub fn path(&self) -> Option<&Path> {
        self.disk_files[0].path.as_deref()
    }

    /// What the title bar calls it.
    pub fn title(&self) -> String {
        self.path().and_then(Path::file_name).map_or(self.level.clone(), |name| name.to_string_lossy().into())
    }

    /// What messages call a file: its name, or its path if another has that name too.
    pub fn name_of(&self, at: usize) -> String {
        let place = |at: usize| self.disk_files[at].path.as_deref().unwrap_or(&self.disk_files[at].source);
        let is_shared =
            (0..self.disk_files.len()).any(|other| other != at && place(other).file_name() == place(at).file_name());
        let name = place(at).file_name().filter(|_| !is_shared);
        name.map_or(place(at), Path::new).display().to_string()
    }

    /// The index of the file that has the open prefab, and that prefab's root. It is `None` while the level is shown.
    pub fn open_prefab(&self, files: &[ContentFile]) -> Option<(usize, Key)> {
        let name = self.prefab.as_deref()?;
        files.iter().enumerate().rev().find_map(|(at, file)| Some((at, file.prefab(name)?)))
    }

    /// Why what is shown cannot be edited here, if it cannot.
    pub fn why_read_only(&self) -> Option<&str> {
        self.read_only.as_deref().filter(|_| self.prefab.is_none())
    }

    /// The indices of the prefab files.
    pub fn prefab_files(&self) -> impl Iterator<Item = usize> {
        (1..self.files.len()).filter(|&at| self.disk_files[at].other_level.is_none())
    }

    /// Builds `base` with these files in it. Its first level is the one that is shown.
    pub fn build(&self, base: &App, files: ContentFiles) -> Result<Built, BuildError> {
        let (mut builder, texts) = (base.to_builder(), files.iter().map(ContentFile::to_text).collect::<Vec<_>>());
        for (at, (disk_file, text)) in self.disk_files.iter().zip(&texts).enumerate() {
            match (at, Source::new(&disk_file.source, text.clone())) {
                (0, _) if self.read_only.is_some() => &mut builder,
                (0, source) => builder.level_file(&self.level, source),
                (_, source) => match &disk_file.other_level {
                    Some(level) => builder.level_file(level, source),
                    None => builder.prefab_file(source),
                },
            };
        }
        match self.prefab.as_ref().filter(|_| self.open_prefab(&files).is_some()) {
            Some(name) => {
                builder.level(PREFAB_LEVEL, Level::new().place(Prefab::extending(name))).first_level(PREFAB_LEVEL)
            }
            None => builder.first_level(&self.level),
        };
        Ok(Built { app: builder.build()?, files, texts })
    }

    /// Makes the files the document's own.
    pub fn adopt(&mut self, built: Built) -> App {
        for (disk_file, text) in self.disk_files.iter_mut().zip(built.texts) {
            disk_file.text = text;
        }
        self.files = built.files;
        if self.open_prefab(&self.files).is_none() {
            self.prefab = None;
        }
        built.app
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.disk_files.iter().map(|disk_file| disk_file.text.as_str())
    }

    pub fn is_dirty(&self) -> bool {
        self.disk_files.iter().any(|disk_file| disk_file.text != disk_file.clean)
    }

    /// Each changed file by the app's path for it, with its text and what the disk had.
    pub fn drafts(&self) -> Vec<Draft> {
        let dirty = self.disk_files.iter().enumerate().filter(|(_, disk_file)| disk_file.text != disk_file.clean);
        let draft = |(at, disk_file): (usize, &DiskFile)| Draft {
            prefab_file: (at > 0).then(|| disk_file.source.clone()),
            text: disk_file.text.clone(),
            stored: disk_file.stored.clone(),
        };
        dirty.map(draft).collect()
    }

    /// The files with these drafts in them. A file that has changed since its draft began is then in conflict.
    pub fn with_drafts(&mut self, drafts: &[Draft]) -> Result<ContentFiles, ContentError> {
        let mut files = self.files.clone();
        for draft in drafts {
            let known = |path: &PathBuf| self.disk_files.iter().position(|disk_file| disk_file.source == *path);
            let gone = |path: &PathBuf| ContentError::new("the game no longer has this file").in_file(path);
            let at = draft.prefab_file.as_ref().map_or(Ok(0), |path| known(path).ok_or_else(|| gone(path)))?;
            let disk_file = &mut self.disk_files[at];
            let list = list_of(at, disk_file.other_level.as_deref());
            files[at] = ContentFile::parse(&Source::new(&disk_file.source, draft.text.clone()), list)?;
            disk_file.needs_reread = disk_file.stored != draft.stored;
            disk_file.stored.clone_from(&draft.stored);
        }
        Ok(files)
    }

    /// Whether a file may have changed since the last call.
    pub fn poll(&mut self) -> bool {
        let mut changed = false;
        for disk_file in &mut self.disk_files {
            let now = disk_file.path.as_deref().and_then(stamp);
            changed |= std::mem::replace(&mut disk_file.stamp, now) != now;
            changed |= disk_file.text == disk_file.clean && std::mem::take(&mut disk_file.needs_reread);
        }
        changed
    }

    /// Takes in the files that have changed on disk; those with unsaved changes only if `discard` is set.
    ///
    /// If there were any, it gives the new app and their indices.
    pub fn reread(&mut self, base: &App, discard: bool) -> Result<Option<(App, Vec<usize>)>, BuildError> {
        let (mut files, mut fresh) = (self.files.clone(), Vec::new());
        for (at, disk_file) in self.disk_files.iter_mut().enumerate().skip(usize::from(self.read_only.is_some())) {
            disk_file.needs_reread = !discard && disk_file.text != disk_file.clean;
            let Some(path) = disk_file.path.as_deref().filter(|_| !disk_file.needs_reread) else { continue };
            if let Some(text) = read(path)?.filter(|text| Some(text) != disk_file.stored.as_ref()) {
                let list = list_of(at, disk_file.other_level.as_deref());
                files[at] = ContentFile::parse(&Source::new(&disk_file.source, text.clone()), list)?;
                files[at].inherit_keys(&self.files[at]);
                fresh.push((at, text));
            }
        }
        if fresh.is_empty() {
            return Ok(None);
        }
        let app = self.adopt(self.build(base, files)?);
        let reloaded = fresh.iter().map(|(at, _)| *at).collect();
        for (at, text) in fresh {
            (self.disk_files[at].clean, self.disk_files[at].stored) = (self.disk_files[at].text.clone(), Some(text));
        }
        Ok(Some((app, reloaded)))
    }

    /// The files that saving would write: the changed ones, and a level that is not on disk yet.
    fn unsaved(&self) -> impl Iterator<Item = (usize, &DiskFile)> {
        let is_new = |at, disk_file: &DiskFile| {
            at == 0 && self.read_only.is_none() && !disk_file.path.iter().any(|it| it.exists())
        };
        self.disk_files
            .iter()
            .enumerate()
            .filter(move |(at, disk_file)| disk_file.text != disk_file.clean || is_new(*at, disk_file))
    }

    /// The names of the files that saving would write.
    pub fn unsaved_names(&self) -> Vec<String> {
        self.unsaved().map(|(at, _)| self.name_of(at)).collect()
    }

    /// The names of the files that saving would write, and that no longer hold what was read from them.
    pub fn conflicts(&self) -> Vec<String> {
        let differs = |path, stored: &Option<String>| read(path).map_or(true, |now| now.is_some() && now != *stored);
        let changed = self
            .unsaved()
            .filter(|(_, disk_file)| disk_file.path.as_ref().is_some_and(|it| differs(it, &disk_file.stored)));
        changed.map(|(at, _)| self.name_of(at)).collect()
    }

    /// Writes every unsaved file, whatever the disk holds, and adds the name of each that it wrote to `written`.
    ///
    /// Prefab files go first, so that a failure never leaves a value that was applied to a prefab in neither file.
    pub fn save(&mut self, written: &mut Vec<String>) -> Result<(), String> {
        let unsaved: Vec<_> = self.unsaved().map(|(at, disk_file)| (at, disk_file.path.clone())).collect();
        let first = written.len();
        for (at, path) in unsaved.into_iter().rev() {
            let source = self.disk_files[at].source.display();
            let lost = || format!("cannot find {source} on disk; start the editor in its game's folder");
            self.store(at, path.ok_or_else(lost)?)?;
            written.insert(first, self.name_of(at));
        }
        Ok(())
    }

    /// Writes the level to another file, which it belongs to from then on.
    pub fn save_as(&mut self, path: PathBuf) -> Result<(), String> {
        self.store(0, path.clone())?;
        self.disk_files[0].source = path;
        Ok(())
    }

    fn store(&mut self, at: usize, path: PathBuf) -> Result<(), String> {
        let disk_file = &mut self.disk_files[at];
        write(&path, &disk_file.text).map_err(|error| format!("cannot save {}: {error}", path.display()))?;
        (disk_file.stamp, disk_file.path) = (stamp(&path), Some(path));
        (disk_file.clean, disk_file.stored) = (disk_file.text.clone(), Some(disk_file.text.clone()));
        Ok(())
    }
}

/// Unsaved changes to one file, on their way through a rebuild or a crash.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Draft {
    /// `None` for the level.
    prefab_file: Option<PathBuf>,
    text: String,
    stored: Option<String>,
}

impl Draft {
    /// The app's path for the file, unless it is the level.
    pub fn prefab_file(&self) -> Option<&Path> {
        self.prefab_file.as_deref()
    }
}
