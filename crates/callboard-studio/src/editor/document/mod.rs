//! The files that are being edited: one level, the app's prefab files, and its other levels.
//!
//! Those others change only by Keep, or where they override a part of a prefab that is edited.

mod content_file;
mod differences;
mod disk;
mod group;
mod inheritance;
mod matching;
mod node;
mod rewrite;
mod storage;
mod tokens;

use std::path::{Path, PathBuf};

use callboard_core::{App, AppBuilder, BuildError, ContentError, Level, Prefab, Source};

use self::storage::DiskFile;
pub(crate) use self::{
    content_file::ContentFile,
    differences::differences,
    disk::{canonical_path, write},
    inheritance::{Layer, Resolved, Resolver},
    node::{Key, Node},
    storage::Draft,
};

/// The level in which a prefab is shown alone. No game's level has this name.
pub(crate) const PREFAB_LEVEL: &str = "\0prefab";

/// What a file is to the game.
#[derive(Clone, PartialEq)]
enum Role {
    Prefabs,
    /// The game's level of this name.
    Level(String),
    /// An open level that is none of the game's files. It is shown under the name of one of the game's levels.
    StandIn,
    /// The game's level of this name, while a stand-in has that name. It is never shown, but has to go on loading.
    Displaced(String),
}

/// The files, of which the first is the level. The rest are prefab files and other levels.
pub(crate) type ContentFiles = Vec<ContentFile>;

/// Files that the game's loader has accepted, and the app that has them.
pub(crate) struct Built {
    pub app: App,
    pub files: ContentFiles,
    texts: Vec<String>,
}

#[derive(Clone)]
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

impl Document {
    /// A document of one level, from the file at `path`, or from `fallback` while there is none.
    ///
    /// `is_own` says whether that is the file which the game has for this level.
    pub fn open(level: &str, path: Option<PathBuf>, fallback: &Source, is_own: bool) -> Result<Self, ContentError> {
        let (disk_file, file) =
            DiskFile::open(path, fallback, if is_own { Role::Level(level.into()) } else { Role::StandIn })?;
        Ok(Self { level: level.into(), read_only: None, prefab: None, files: vec![file], disk_files: vec![disk_file] })
    }

    /// Adds the game's other files. `base` is the game with the imported levels that are open, if any are.
    pub fn add_files_of(&mut self, game: &App, base: &App) -> Result<(), ContentError> {
        for (level, source) in game.files() {
            let role = match level {
                None => Role::Prefabs,
                Some(name) if self.disk_files[0].role == Role::Level(name.into()) => continue,
                Some(name) if name != self.level && base.files().any(|it| it.0 == level) => Role::Level(name.into()),
                Some(name) => Role::Displaced(name.into()),
            };
            match DiskFile::open(game.file_of(source), source, role) {
                Ok((disk_file, file)) => {
                    self.disk_files.push(disk_file);
                    self.files.push(file);
                }
                // A broken file of another level is no reason not to edit this one. Nothing can be kept in it then.
                Err(_) if level.is_some() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// The index and the name of each level file that a play can load beside the open one.
    pub fn other_levels(&self) -> impl Iterator<Item = (usize, &str)> {
        self.disk_files.iter().enumerate().skip(1).filter_map(|(at, disk_file)| match &disk_file.role {
            Role::Level(name) => Some((at, name.as_str())),
            _ => None,
        })
    }

    /// A document with these files, in which one of the [`other_levels`](Self::other_levels) has changed places with the
    /// open level. It is for writing to, and never for saving.
    pub fn of_other_level(&self, at: usize, mut files: ContentFiles) -> Self {
        let level =
            self.other_levels().find(|(other, _)| *other == at).map(|(_, name)| name.into()).unwrap_or_default();
        let mut disk_files = self.disk_files.clone();
        if self.read_only.is_none() {
            disk_files[0].role = Role::Level(self.level.clone());
        }
        disk_files.swap(0, at);
        files.swap(0, at);
        Self { level, read_only: None, prefab: None, files, disk_files }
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
        (1..self.files.len()).filter(|&at| self.disk_files[at].role == Role::Prefabs)
    }

    /// Builds `base` with these files in it. Its first level is the one that is shown.
    pub fn build(&self, base: &App, files: ContentFiles) -> Result<Built, BuildError> {
        let texts: Vec<_> = files.iter().map(ContentFile::to_text).collect();
        let mut builder = self.builder(base, &texts, true);
        match self.prefab.as_ref().filter(|_| self.open_prefab(&files).is_some()) {
            Some(name) => {
                builder.level(PREFAB_LEVEL, Level::new().place(Prefab::extending(name))).first_level(PREFAB_LEVEL)
            }
            None => builder.first_level(&self.level),
        };
        let app = builder.build()?;
        // A stand-in hides one of the game's levels from the loader. That level may have been broken before.
        let has_changed_others = files.iter().zip(&self.files).skip(1).any(|(new, old)| !new.is_clone_of(old));
        if self.disk_files[0].role == Role::StandIn
            && has_changed_others
            && let Err(error) = self.check_game(base, &files)
            && self.check_game(base, &self.files).is_ok()
        {
            return Err(error);
        }
        Ok(Built { app, files, texts })
    }

    /// Loads these files as the game itself will, with no stand-in.
    fn check_game(&self, base: &App, files: &[ContentFile]) -> Result<(), BuildError> {
        self.builder(base, &files.iter().map(ContentFile::to_text).collect::<Vec<_>>(), false).build().map(drop)
    }

    fn builder(&self, base: &App, texts: &[String], has_stand_in: bool) -> AppBuilder {
        let mut builder = base.to_builder();
        for (at, (disk_file, text)) in self.disk_files.iter().zip(texts).enumerate() {
            let source = Source::new(&disk_file.source, text.clone());
            match &disk_file.role {
                Role::Prefabs => builder.prefab_file(source),
                Role::Level(name) => builder.level_file(name, source),
                // A read-only level is in `base`, and its file here is empty.
                Role::StandIn if has_stand_in && at == 0 && self.read_only.is_none() => {
                    builder.level_file(&self.level, source)
                }
                Role::Displaced(name) if !has_stand_in => builder.level_file(name, source),
                Role::StandIn | Role::Displaced(_) => continue,
            };
        }
        builder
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
}
