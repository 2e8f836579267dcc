use std::collections::BTreeMap;

use glam::Vec2;

use super::item::ImageItem;
use crate::{Images, MissingImage, Painter, SharedStr};

/// A host's textures, loaded on first use. An image that fails is logged once, and drawn as a placeholder.
#[derive(Debug)]
pub struct Textures<T> {
    images: Images,
    loaded: BTreeMap<(SharedStr, Form), Loaded<T>>,
    missing: Vec<MissingImage>,
    #[cfg(feature = "text")]
    pub(super) glyphs: crate::text::GlyphAtlas<T>,
    /// It stays false for a painter that draws all text in its own font.
    #[cfg(feature = "text")]
    pub(super) has_painted_glyphs: bool,
}

/// One of the ways in which a file is made into textures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Form {
    /// Whether there is one for each frame of an Aseprite file, or only one for the file.
    has_all_frames: bool,
    /// Whether every pixel is made white.
    is_white: bool,
}

/// The textures and their size in pixels. There are none if the image has failed.
type Loaded<T> = (Vec<T>, Vec2);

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

    /// Goes on with the images of a reloaded app. Files are read again; a texture of the same embedded bytes is kept.
    pub fn set_images(&mut self, images: Images) {
        self.loaded
            .retain(|(name, _), (textures, _)| !textures.is_empty() && self.images.is_unchanged_in(&images, name));
        self.missing.clear();
        self.images = images;
    }

    pub(super) fn get(
        &mut self,
        image: &ImageItem,
        is_white: bool,
        painter: &mut impl Painter<Texture = T>,
    ) -> Option<(&T, Vec2)> {
        let (name, form) = (&image.name, Form { has_all_frames: image.frame.is_some(), is_white });
        let mut report = |cause| {
            if self.missing.iter().all(|error| error.name != **name) {
                let error = MissingImage { name: name.to_string(), cause };
                tracing::warn!("{error}");
                self.missing.push(error);
            }
        };
        let (textures, size) = self.loaded.entry((name.clone(), form)).or_insert_with(|| {
            let bytes =
                self.images.bytes(name).map_err(|error| self.images.check_name(name).err().unwrap_or(error.cause));
            bytes.and_then(|bytes| load(name, &bytes, form, painter)).map_err(&mut report).unwrap_or_default()
        });
        let frame = image.frame.unwrap_or(0) as usize;
        if frame >= textures.len() && !textures.is_empty() {
            report(format!("it has no frame {frame}"));
        }
        Some((textures.get(frame)?, *size))
    }
}

fn load<P: Painter>(name: &str, file: &[u8], form: Form, painter: &mut P) -> Result<Loaded<P::Texture>, String> {
    // Few painters could read an Aseprite file themselves.
    #[cfg(feature = "decode")]
    if form.has_all_frames || form.is_white || crate::aseprite::has_signature(file) {
        use crate::{Bitmap, Pixels};
        let bitmaps = if form.has_all_frames { Bitmap::frames(file) } else { Bitmap::decode(file).map(|it| vec![it]) };
        let mut loaded = Loaded::default();
        for bitmap in bitmaps.map_err(|error| error.to_string())? {
            let (size, mut rgba) = (bitmap.size(), bitmap.into_rgba());
            for pixel in rgba.as_chunks_mut::<4>().0.iter_mut().filter(|_| form.is_white) {
                pixel[..3].fill(255);
            }
            loaded.0.push(painter.load_pixels(&Pixels { name, size, rgba: &rgba, is_smooth: false })?);
            loaded.1 = size.as_vec2();
        }
        return Ok(loaded);
    }
    if form.has_all_frames {
        return Err("the frames of an Aseprite file need the feature `decode`".into());
    }
    painter.load(name, file).map(|(texture, size)| (vec![texture], size.as_vec2()))
}
