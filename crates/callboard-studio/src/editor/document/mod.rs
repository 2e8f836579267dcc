//! The files that are being edited: one level and the app's prefab files.

mod differences;
mod group;
mod matching;
mod node;
mod rewrite;
mod sheet;
mod tokens;

use std::{
    fs::Permissions,
    io::Write,
    path::{Path, PathBuf},
    time::SystemTime,
};

use callboard_core::{App, BuildError, ContentError, Source};

pub(crate) use self::{
    differences::differences,
    node::{Key, Node},
    sheet::Sheet,
};

/// Where a sheet comes from and goes to.
struct File {
    /// The path by which the app knows it.
    source: PathBuf,
    /// `None` if it is only compiled in, or new.
    path: Option<PathBuf>,
    /// What the disk had when it was last read or written; `None` if there was no such file.
    stored: Option<String>,
    /// What its sheet wrote then, and what it writes now.
    clean: String,
    text: String,
    /// The time and length that the file had at the last look.
    stamp: Option<(SystemTime, u64)>,
    /// Whether the disk may have changed while it had unsaved changes. It is read once those are undone.
    is_behind: bool,
}

/// The sheets, of which the first is the level.
pub(crate) type Sheets = Vec<Sheet>;

/// Sheets that the game's loader has accepted, and the app that has them.
pub(crate) struct Built {
    pub app: App,
    pub sheets: Sheets,
    texts: Vec<String>,
}

pub(crate) struct Document {
    /// The level's name in the app.
    pub level: String,
    /// Why the level cannot be edited here, if it cannot.
    pub read_only: Option<String>,
    pub sheets: Sheets,
    files: Vec<File>,
}

/// What the disk holds; `None` if there is no such file.
fn read(path: &Path) -> Result<Option<String>, ContentError> {
    if path.exists() { Source::read(path).map(|source| Some(source.text().to_owned())) } else { Ok(None) }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    path.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok()
}

fn list_of(sheet: usize) -> &'static str {
    if sheet == 0 { "actors" } else { "prefabs" }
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
        let mut document = Self { level: level.into(), read_only: None, sheets: Vec::new(), files: Vec::new() };
        document.add(path, fallback)?;
        for (_, source) in app.files().filter(|(level, _)| level.is_none()) {
            document.add(app.file_of(source), source)?;
        }
        Ok(document)
    }

    fn add(&mut self, path: Option<PathBuf>, source: &Source) -> Result<(), ContentError> {
        let (stamp, stored) = (path.as_deref().and_then(stamp), path.as_deref().map(read).transpose()?.flatten());
        let text = stored.clone().unwrap_or_else(|| source.text().into());
        let sheet = Sheet::parse(&Source::new(source.path(), text), list_of(self.sheets.len()))?;
        let text = sheet.to_text();
        let (source, clean) = (source.path().into(), text.clone());
        self.files.push(File { source, path, stored, clean, text, stamp, is_behind: false });
        self.sheets.push(sheet);
        Ok(())
    }

    pub fn path(&self) -> Option<&Path> {
        self.files[0].path.as_deref()
    }

    /// What the title bar calls it.
    pub fn title(&self) -> String {
        self.path().and_then(Path::file_name).map_or(self.level.clone(), |name| name.to_string_lossy().into())
    }

    /// What messages call a sheet's file: its name, or its path if another has that name too.
    pub fn name_of(&self, at: usize) -> String {
        let place = |at: usize| self.files[at].path.as_deref().unwrap_or(&self.files[at].source);
        let is_shared =
            (0..self.files.len()).any(|other| other != at && place(other).file_name() == place(at).file_name());
        let name = place(at).file_name().filter(|_| !is_shared);
        name.map_or(place(at), Path::new).display().to_string()
    }

    /// Builds `base` with these sheets in it and this level first.
    pub fn build(&self, base: &App, sheets: Sheets) -> Result<Built, BuildError> {
        let (mut builder, texts) = (base.to_builder(), sheets.iter().map(Sheet::to_text).collect::<Vec<_>>());
        for (at, (file, text)) in self.files.iter().zip(&texts).enumerate() {
            match (at, Source::new(&file.source, text.clone())) {
                (0, _) if self.read_only.is_some() => &mut builder,
                (0, source) => builder.level_file(&self.level, source),
                (_, source) => builder.prefab_file(source),
            };
        }
        Ok(Built { app: builder.first_level(&self.level).build()?, sheets, texts })
    }

    /// Makes the sheets the document's own.
    pub fn adopt(&mut self, built: Built) -> App {
        for (file, text) in self.files.iter_mut().zip(built.texts) {
            file.text = text;
        }
        self.sheets = built.sheets;
        built.app
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.text.as_str())
    }

    pub fn is_dirty(&self) -> bool {
        self.files.iter().any(|file| file.text != file.clean)
    }

    /// Each changed file by the app's path for it, with its text and what the disk had.
    pub fn drafts(&self) -> Vec<Draft> {
        let dirty = self.files.iter().enumerate().filter(|(_, file)| file.text != file.clean);
        let draft = |(at, file): (usize, &File)| Draft {
            prefab_file: (at > 0).then(|| file.source.clone()),
            text: file.text.clone(),
            stored: file.stored.clone(),
        };
        dirty.map(draft).collect()
    }

    /// The sheets with these drafts in them. A file that has changed since its draft began is then in conflict.
    pub fn with_drafts(&mut self, drafts: &[Draft]) -> Result<Sheets, ContentError> {
        let mut sheets = self.sheets.clone();
        for draft in drafts {
            let known = |path: &PathBuf| self.files.iter().position(|file| file.source == *path);
            let gone = |path: &PathBuf| ContentError::new("the game no longer has this file").in_file(path);
            let at = draft.prefab_file.as_ref().map_or(Ok(0), |path| known(path).ok_or_else(|| gone(path)))?;
            sheets[at] = Sheet::parse(&Source::new(&self.files[at].source, draft.text.clone()), list_of(at))?;
            let file = &mut self.files[at];
            file.is_behind = file.stored != draft.stored;
            file.stored.clone_from(&draft.stored);
        }
        Ok(sheets)
    }

    /// Whether a file may have changed since the last call.
    pub fn poll(&mut self) -> bool {
        let mut changed = false;
        for file in &mut self.files {
            let now = file.path.as_deref().and_then(stamp);
            changed |= std::mem::replace(&mut file.stamp, now) != now;
            changed |= file.text == file.clean && std::mem::take(&mut file.is_behind);
        }
        changed
    }

    /// Takes in the files that have changed on disk; those with unsaved changes only if `discard` is set.
    ///
    /// If there were any, it gives the new app and the numbers of their sheets.
    pub fn reread(&mut self, base: &App, discard: bool) -> Result<Option<(App, Vec<usize>)>, BuildError> {
        let (mut sheets, mut fresh) = (self.sheets.clone(), Vec::new());
        for (at, file) in self.files.iter_mut().enumerate().skip(usize::from(self.read_only.is_some())) {
            file.is_behind = !discard && file.text != file.clean;
            let Some(path) = file.path.as_deref().filter(|_| !file.is_behind) else { continue };
            if let Some(text) = read(path)?.filter(|text| Some(text) != file.stored.as_ref()) {
                sheets[at] = Sheet::parse(&Source::new(&file.source, text.clone()), list_of(at))?;
                sheets[at].inherit_keys(&self.sheets[at]);
                fresh.push((at, text));
            }
        }
        if fresh.is_empty() {
            return Ok(None);
        }
        let app = self.adopt(self.build(base, sheets)?);
        let reloaded = fresh.iter().map(|(at, _)| *at).collect();
        for (at, text) in fresh {
            (self.files[at].clean, self.files[at].stored) = (self.files[at].text.clone(), Some(text));
        }
        Ok(Some((app, reloaded)))
    }

    /// The files that saving would write: the changed ones, and a level that is not on disk yet.
    fn unsaved(&self) -> impl Iterator<Item = (usize, &File)> {
        let is_new = |at, file: &File| at == 0 && self.read_only.is_none() && !file.path.iter().any(|it| it.exists());
        self.files.iter().enumerate().filter(move |(at, file)| file.text != file.clean || is_new(*at, file))
    }

    /// The names of the files that saving would write.
    pub fn unsaved_names(&self) -> Vec<String> {
        self.unsaved().map(|(at, _)| self.name_of(at)).collect()
    }

    /// The names of the files that saving would write, and that no longer hold what was read from them.
    pub fn conflicts(&self) -> Vec<String> {
        let differs = |path, stored: &Option<String>| read(path).map_or(true, |now| now.is_some() && now != *stored);
        let changed = self.unsaved().filter(|(_, file)| file.path.as_ref().is_some_and(|it| differs(it, &file.stored)));
        changed.map(|(at, _)| self.name_of(at)).collect()
    }

    /// Writes every unsaved file, whatever the disk holds, and adds the name of each that it wrote to `written`.
    ///
    /// Prefab files go first, so that a failure never leaves a value that was applied to a prefab in neither file.
    pub fn save(&mut self, written: &mut Vec<String>) -> Result<(), String> {
        let unsaved: Vec<_> = self.unsaved().map(|(at, file)| (at, file.path.clone())).collect();
        let first = written.len();
        for (at, path) in unsaved.into_iter().rev() {
            let source = self.files[at].source.display();
            let lost = || format!("cannot find {source} on disk; start the editor in its game's folder");
            self.store(at, path.ok_or_else(lost)?)?;
            written.insert(first, self.name_of(at));
        }
        Ok(())
    }

    /// Writes the level to another file, which it belongs to from then on.
    pub fn save_as(&mut self, path: PathBuf) -> Result<(), String> {
        self.store(0, path.clone())?;
        self.files[0].source = path;
        Ok(())
    }

    fn store(&mut self, at: usize, path: PathBuf) -> Result<(), String> {
        let file = &mut self.files[at];
        write(&path, &file.text).map_err(|error| format!("cannot save {}: {error}", path.display()))?;
        (file.stamp, file.path) = (stamp(&path), Some(path));
        (file.clean, file.stored) = (file.text.clone(), Some(file.text.clone()));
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
