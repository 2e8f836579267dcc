//! Files that plugins and games read into services, and which live reload has them read again.

use super::App;
use super::builder::AppBuilder;
use crate::base::ContentError;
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
