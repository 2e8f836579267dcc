use std::{borrow::Cow, collections::BTreeMap, path::PathBuf};

use glam::Vec2;

use crate::{Painter, SharedStr, assets::FileBytes};

const MAX_FILE_BYTES: u64 = 256 << 20;

/// Where the bytes of each named image come from. Games and plugins add to `app.service_mut::<Images>()`.
///
/// A name that was not added is taken as a path: under each folder in turn, then as it stands. That is how imported
/// levels name their tilesets.
#[derive(Clone, Debug, Default)]
pub struct Images {
    named: BTreeMap<SharedStr, Origin>,
    folders: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
enum Origin {
    Embedded(FileBytes),
    File(PathBuf),
}

impl Images {
    /// The extensions of the image files that the window draws.
    pub const EXTENSIONS: &[&str] = &["png", "webp", "gif", "bmp", "jpg", "jpeg", "aseprite", "ase"];

    /// No images yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the bytes of an image file, usually from `include_bytes!`.
    pub fn embed(&mut self, name: impl Into<SharedStr>, bytes: impl Into<Cow<'static, [u8]>>) -> &mut Self {
        self.named.insert(name.into(), Origin::Embedded(bytes.into().into()));
        self
    }

    /// Names a file, which is read when it is first drawn.
    pub fn file(&mut self, name: impl Into<SharedStr>, path: impl Into<PathBuf>) -> &mut Self {
        self.named.insert(name.into(), Origin::File(path.into()));
        self
    }

    /// Adds a folder in which to look for names that were not added.
    pub fn folder(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.folders.push(path.into());
        self
    }

    /// The undecoded bytes of an image.
    pub fn bytes(&self, name: &str) -> Result<Cow<'_, [u8]>, MissingImage> {
        let missing = |cause| MissingImage { name: name.to_owned(), cause };
        let path = match self.named.get(name) {
            Some(Origin::Embedded(bytes)) => return Ok(Cow::Borrowed(bytes.as_ref())),
            Some(Origin::File(path)) => path.clone(),
            None => (self.folders.iter().map(|folder| folder.join(name)).chain([name.into()]))
                .find(|path| path.is_file())
                .ok_or_else(|| missing("no image has that name, and no file has that path".into()))?,
        };
        let read = path.metadata().and_then(|file| match file.len() {
            _ if !file.is_file() => Err(std::io::Error::other("not a regular file")),
            0..=MAX_FILE_BYTES => std::fs::read(&path),
            _ => Err(std::io::Error::other(format!("larger than the limit of {} MiB", MAX_FILE_BYTES >> 20))),
        });
        read.map(Cow::Owned).map_err(|error| missing(format!("{}: {error}", path.display())))
    }
}

/// An image that could not be found, read or decoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the image {name:?} cannot be drawn: {cause}")]
#[non_exhaustive]
pub struct MissingImage {
    /// The name that was drawn.
    pub name: String,
    /// What went wrong.
    pub cause: String,
}

/// A host's textures, loaded on first use. An image that fails is logged once, and drawn as a placeholder.
#[derive(Debug)]
pub struct Textures<T> {
    images: Images,
    loaded: BTreeMap<SharedStr, Option<(T, Vec2)>>,
    missing: Vec<MissingImage>,
    #[cfg(feature = "text")]
    pub(super) glyphs: crate::text::GlyphAtlas<T>,
    /// It stays false for a painter that draws all text in its own font.
    #[cfg(feature = "text")]
    pub(super) has_painted_glyphs: bool,
}

impl<T> Textures<T> {
    /// Textures for these images, none loaded yet.
    pub fn new(images: Images) -> Self {
        Self {
            images,
            loaded: BTreeMap::new(),
            missing: Vec::new(),
            #[cfg(feature = "text")]
            glyphs: crate::text::GlyphAtlas::new(),
            #[cfg(feature = "text")]
            has_painted_glyphs: false,
        }
    }

    /// Each image that has failed, once.
    pub fn missing(&self) -> &[MissingImage] {
        &self.missing
    }

    /// Drops every texture and failure, so that files are read again.
    pub fn reload(&mut self) {
        self.loaded.clear();
        self.missing.clear();
    }

    /// Goes on with other images. Files are read again; a texture of the same embedded bytes is kept.
    #[doc(hidden)]
    pub fn set_images(&mut self, images: Images) {
        self.loaded.retain(|name, texture| {
            let (was, is) = (self.images.named.get(name), images.named.get(name));
            texture.is_some()
                && matches!((was, is), (Some(Origin::Embedded(was)), Some(Origin::Embedded(is))) if was.is(is))
        });
        self.missing.clear();
        self.images = images;
    }

    pub(crate) fn get(&mut self, name: &SharedStr, painter: &mut impl Painter<Texture = T>) -> Option<&(T, Vec2)> {
        let load = || {
            let decoded = self.images.bytes(name).and_then(|bytes| {
                painter.load(name, &bytes).map_err(|cause| MissingImage { name: name.to_string(), cause })
            });
            let report = |error| {
                tracing::warn!("{error}");
                self.missing.push(error);
            };
            decoded.map(|(texture, size)| (texture, size.as_vec2())).map_err(report).ok()
        };
        self.loaded.entry(name.clone()).or_insert_with(load).as_ref()
    }
}
