//! Keeps the document in step with the disk: what is unsaved, saving it, and taking in what other programs write.

use std::path::{Path, PathBuf};

use callboard_core::{App, BuildError, ContentError, Source};

use super::{
    ContentFile, ContentFiles, Document, Resolver, Role,
    disk::{Replacement, Stamp, canonical_path, read, stamp},
};
use crate::editor::Done;

/// Where a content file is on disk, and what the disk held.
#[derive(Clone)]
pub(super) struct DiskFile {
    /// The path by which the app knows it.
    pub source: PathBuf,
    pub role: Role,
    /// `None` if it is only compiled in, or new.
    pub path: Option<PathBuf>,
    /// The text that its nodes give now.
    pub text: String,
    /// What the disk had when it was last read or written; `None` if there was no such file.
    stored: Option<String>,
    /// The text that its nodes gave at that moment.
    clean: String,
    /// As of the last look.
    stamp: Stamp,
    /// Whether the disk may have changed while it had unsaved changes. It is read once those are undone.
    needs_reread: bool,
}

impl DiskFile {
    /// Reads the file at `path`, or takes the text of `source` while there is none.
    pub fn open(path: Option<PathBuf>, source: &Source, role: Role) -> Result<(Self, ContentFile), ContentError> {
        let (stamp, stored) = (path.as_deref().and_then(stamp), path.as_deref().map(read).transpose()?.flatten());
        let (text, clean) = Default::default();
        let this = Self { source: source.path().into(), role, path, text, stored, clean, stamp, needs_reread: false };
        let file = this.parse(this.stored.as_deref().unwrap_or(source.text()))?;
        let text = file.to_text();
        Ok((Self { clean: text.clone(), text, ..this }, file))
    }

    fn parse(&self, text: &str) -> Result<ContentFile, ContentError> {
        let list = if self.role == Role::Prefabs { "prefabs" } else { "actors" };
        ContentFile::parse(&Source::new(&self.source, text.to_owned()), list)
    }

    fn is_edited(&self) -> bool {
        self.text != self.clean
    }

    fn exists(&self) -> bool {
        self.path.as_deref().is_some_and(Path::exists)
    }
}

/// Unsaved changes to one file, on their way through a rebuild or a crash.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Draft {
    /// The app's path for the file, unless it is the open level.
    #[serde(rename = "prefab_file")]
    pub source: Option<PathBuf>,
    text: String,
    stored: Option<String>,
}

impl Document {
    /// Whether the open level's file has been deleted or moved, so that the editor may have its only copy.
    pub fn has_lost_its_file(&self) -> bool {
        self.disk_files[0].stored.is_some() && self.disk_files[0].stamp.is_none()
    }

    fn dirty(&self) -> impl Iterator<Item = (usize, &DiskFile)> {
        self.disk_files.iter().enumerate().filter(|(at, it)| it.is_edited() || *at == 0 && self.has_lost_its_file())
    }

    pub fn is_dirty(&self) -> bool {
        self.dirty().next().is_some()
    }

    pub fn drafts(&self) -> Vec<Draft> {
        let draft = |(at, disk_file): (usize, &DiskFile)| Draft {
            source: (at > 0).then(|| disk_file.source.clone()),
            text: disk_file.text.clone(),
            stored: disk_file.stored.clone(),
        };
        self.dirty().map(draft).collect()
    }

    /// The files with these drafts in them. A file that has changed since its draft began is then in conflict.
    pub fn with_drafts(&mut self, drafts: &[Draft]) -> Result<ContentFiles, ContentError> {
        let mut files = self.files.clone();
        for draft in drafts {
            let known = |path: &PathBuf| self.disk_files.iter().rposition(|disk_file| disk_file.source == *path);
            let gone = |path: &PathBuf| ContentError::new("the game no longer has this file").in_file(path);
            let at = draft.source.as_ref().map_or(Ok(0), |path| known(path).ok_or_else(|| gone(path)))?;
            let disk_file = &mut self.disk_files[at];
            files[at] = disk_file.parse(&draft.text)?;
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
            changed |= !disk_file.is_edited() && std::mem::take(&mut disk_file.needs_reread);
        }
        changed
    }

    /// Takes in the files that have changed on disk; those with unsaved changes only if `discard` is set.
    ///
    /// If there were any, it gives the new app and their indices.
    pub fn reread(&mut self, base: &App, discard: bool) -> Result<Option<(App, Vec<usize>)>, BuildError> {
        let (mut files, mut fresh) = (self.files.clone(), Vec::new());
        for (at, disk_file) in self.disk_files.iter_mut().enumerate().skip(usize::from(self.read_only.is_some())) {
            disk_file.needs_reread = !discard && disk_file.is_edited();
            let Some(path) = disk_file.path.as_deref().filter(|_| !disk_file.needs_reread) else { continue };
            if let Some(text) = read(path)?.filter(|text| Some(text) != disk_file.stored.as_ref()) {
                files[at] = disk_file.parse(&text)?;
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

    /// The files that saving would write: the changed ones, and a level that is not on disk.
    fn unsaved(&self) -> impl Iterator<Item = (usize, &DiskFile)> {
        let is_new = |at, disk_file: &DiskFile| at == 0 && self.read_only.is_none() && !disk_file.exists();
        self.disk_files.iter().enumerate().filter(move |(at, it)| it.is_edited() || is_new(*at, it))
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
    pub fn save(&mut self, written: &mut Vec<String>) -> Done {
        self.store(&self.unsaved().map(|(at, _)| at).collect::<Vec<_>>(), written)
    }

    /// Does the same for the open level alone.
    pub fn save_level(&mut self, written: &mut Vec<String>) -> Done {
        self.store(&[0], written)
    }

    /// One edit can span several files, so none is replaced until all of them are ready to be.
    fn store(&mut self, indices: &[usize], written: &mut Vec<String>) -> Done {
        let failed = |path: &Path, error| format!("cannot save {}: {error}", path.display());
        let (mut ready, first) = (Vec::new(), written.len());
        for &at in indices {
            let DiskFile { source, path, text, .. } = &self.disk_files[at];
            let lost = || format!("cannot find {} on disk; start the editor in its game's folder", source.display());
            let path = path.clone().ok_or_else(lost)?;
            ready.push((at, Replacement::new(&path, text).map_err(|error| failed(&path, error))?, path));
        }
        // The level goes last, so that even a failure here leaves a value that was applied to a prefab in one of the two.
        for (at, replacement, path) in ready.into_iter().rev() {
            replacement.commit().map_err(|error| failed(&path, error))?;
            let disk_file = &mut self.disk_files[at];
            (disk_file.clean, disk_file.stored) = (disk_file.text.clone(), Some(disk_file.text.clone()));
            disk_file.stamp = stamp(&path);
            written.insert(first, self.name_of(at));
        }
        Ok(())
    }

    /// The same document with `path` as its level's file. It writes nothing.
    ///
    /// If that is the file of one of the game's levels, the open level becomes that one. A file of the game's that it
    /// leaves stays in the document, as another level.
    pub fn moved_to(&self, base: &App, path: &Path) -> Result<Self, String> {
        let (mut moved, left) = (self.clone(), &self.disk_files[0]);
        let is_target = |it: &DiskFile| it.path.as_deref().map(canonical_path) == Some(canonical_path(path));
        let (source, role) = match self.disk_files.iter().position(is_target) {
            Some(0) => return Ok(moved),
            Some(at) => {
                let DiskFile { source, role: Role::Level(name) | Role::Displaced(name), .. } =
                    moved.disk_files.remove(at)
                else {
                    return Err(format!("{} holds the game's prefabs; choose another name", self.name_of(at)));
                };
                moved.files.remove(at);
                moved.level.clone_from(&name);
                (source, Role::Level(name))
            }
            None => (path.into(), Role::StandIn),
        };
        moved.disk_files[0] = DiskFile { source, role, path: Some(path.into()), ..left.clone() };
        let leaves_a_level = left.role != Role::StandIn && left.exists();
        if leaves_a_level {
            moved.files.push(left.parse(&left.clean).map_err(|error| error.to_string())?);
            moved.disk_files.push(DiskFile { text: left.clean.clone(), needs_reread: true, ..left.clone() });
        }
        for DiskFile { role, .. } in &mut moved.disk_files[1..] {
            if let Role::Level(name) | Role::Displaced(name) = role.clone() {
                *role = if name == moved.level { Role::Displaced(name) } else { Role::Level(name) };
            }
        }
        if leaves_a_level && moved.would_break_last_file(base) {
            return Err(format!("{} needs its unsaved changes to fit the other files; save it first", self.name_of(0)));
        }
        Ok(moved)
    }

    /// Whether saving the game's files would keep the last of them from loading, or cost one of its overrides its part.
    fn would_break_last_file(&self, base: &App) -> bool {
        let mut saved = self.files.clone();
        for (file, disk_file) in saved.iter_mut().zip(&self.disk_files).filter(|(_, it)| it.is_edited()) {
            *file = disk_file.parse(&disk_file.clean).unwrap_or_else(|_| file.clone());
        }
        let last = &self.files[self.files.len() - 1..];
        let overrides = |files| {
            let all = Resolver::new(base, files).overrides_in(last);
            last[0].nodes().iter().map(|node| all.get(&node.key).copied()).collect::<Vec<_>>()
        };
        self.disk_files[1..].iter().any(DiskFile::is_edited)
            && (overrides(&saved) != overrides(&self.files) || self.check_game(base, &self.files).is_err())
    }
}
