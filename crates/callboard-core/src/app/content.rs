//! Adding a game's content: its prefabs and levels, and the files that plugins and games read into services.

use super::App;
use super::builder::AppBuilder;
use crate::base::{ContentError, NameKind, Source};
use crate::content::{Level, Prefab};
use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

type Read = dyn Fn(&mut AppBuilder, Cow<'static, [u8]>) -> Result<(), ContentError> + Send + Sync;

#[derive(Clone)]
pub(super) struct ContentFile {
    path: PathBuf,
    read: Arc<Read>,
}

impl AppBuilder {
    /// Adds a prefab, or replaces the one of this name that was added in code.
    pub fn prefab(&mut self, name: impl Into<String>, prefab: Prefab) -> &mut Self {
        self.prefabs.insert(name.into(), Arc::new(prefab));
        self
    }

    /// Adds the prefabs in a RON file, or replaces those of the file with the same path.
    pub fn prefab_file(&mut self, source: Source) -> &mut Self {
        self.prefab_files.retain(|other| other.path() != source.path());
        self.prefab_files.push(source);
        self
    }

    /// Adds a level, or replaces the one of this name.
    pub fn level(&mut self, name: impl Into<String>, level: Level) -> &mut Self {
        let name = name.into();
        self.level_files.remove(&name);
        self.levels.insert(name, Arc::new(level));
        self
    }

    /// Adds a level from a RON file, or replaces the one of this name.
    pub fn level_file(&mut self, name: impl Into<String>, source: Source) -> &mut Self {
        let name = name.into();
        self.levels.remove(&name);
        self.level_files.insert(name, source);
        self
    }

    /// Says where the files that are compiled in came from, such as `env!("CARGO_MANIFEST_DIR")`, so that live reload
    /// finds them by their [`Source`]s' paths. The folder need not exist.
    pub fn source_folder(&mut self, folder: impl Into<PathBuf>) -> &mut Self {
        self.source_folders.push(folder.into());
        self
    }

    /// Takes out the level of this name, if there is one. If it was the first level, there is then none.
    pub fn remove_level(&mut self, name: &str) -> &mut Self {
        self.levels.remove(name);
        self.level_files.remove(name);
        self.lasting_ids.remove(&NameKind::Level.label(name));
        self.first_level.take_if(|first| first == name);
        self
    }

    /// What [`first_level`](Self::first_level) has set.
    #[doc(hidden)]
    pub fn first_level_name(&self) -> Option<&str> {
        self.first_level.as_deref()
    }

    /// The level that a new world opens.
    pub fn first_level(&mut self, name: impl Into<String>) -> &mut Self {
        self.first_level = Some(name.into());
        self
    }

    /// Has `read` add a file of any format to the app now, and again whenever live reload finds that the file at
    /// `path` has changed. So `read` must replace what it added before. Its error fails the build, and names the file.
    ///
    /// ```
    /// # use callboard_core::*;
    /// #[derive(Clone, Default)]
    /// struct Motto(String);
    ///
    /// let mut app = App::builder();
    /// app.content_file("motto.txt", b"Onwards", |app, bytes| {
    ///     app.service_mut::<Motto>().0 = Source::from_bytes("motto.txt", bytes)?.text().into();
    ///     Ok(())
    /// });
    /// assert_eq!(app.build()?.service::<Motto>()?.0, "Onwards");
    /// # Ok::<(), Error>(())
    /// ```
    pub fn content_file(
        &mut self,
        path: impl Into<PathBuf>,
        bytes: impl Into<Cow<'static, [u8]>>,
        read: impl Fn(&mut AppBuilder, Cow<'static, [u8]>) -> Result<(), ContentError> + Send + Sync + 'static,
    ) -> &mut Self {
        let file = ContentFile { path: path.into(), read: Arc::new(read) };
        self.read_content_file(&file, bytes.into());
        self.content_files.push(file);
        self
    }

    /// Gives new bytes to all that read the [`content_file`](Self::content_file) of this path.
    #[doc(hidden)]
    pub fn replace_content_file(&mut self, path: &Path, bytes: &[u8]) -> &mut Self {
        let files: Vec<_> = self.content_files.iter().filter(|file| file.path == path).cloned().collect();
        for file in &files {
            self.read_content_file(file, bytes.to_vec().into());
        }
        self
    }

    fn read_content_file(&mut self, file: &ContentFile, bytes: Cow<'static, [u8]>) {
        if let Err(error) = (file.read)(self, bytes) {
            self.refuse(if error.file().is_some() { error } else { error.in_file(&file.path) });
        }
    }
}

impl App {
    /// The path of each [`content_file`](AppBuilder::content_file).
    #[doc(hidden)]
    pub fn content_files(&self) -> impl Iterator<Item = &Path> {
        self.0.recipe.content_files.iter().map(|file| &*file.path)
    }
}
