//! The images that an import draws: their names, their real sizes, and the check that each can be drawn.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use callboard_2d::{Bitmap, Color, Images, SharedStr};
use callboard_core::{App, AppBuilder};
use glam::Vec2;
use xxhash_rust::xxh3::xxh3_128;

use crate::color_key;
use crate::files::{Files, Origin};
use crate::relative::Relative;
use crate::report::{At, Warnings};

/// The service that holds a hash of each image file that has been decoded without an error. It spares the maps that
/// share a sheet, and each live reload, from decoding that sheet again.
#[derive(Clone, Default)]
struct Checked(BTreeSet<u128>);

/// An image that something draws.
pub(crate) struct Used {
    /// What the draw list calls it.
    pub name: SharedStr,
    /// Why its file cannot be found, if it cannot.
    pub missing: Option<String>,
}

pub(crate) struct ImageFiles {
    /// Keeps the names of images on disk apart from those of other imports.
    prefix: String,
    /// Where the images of embedded text are, if the game has added them already.
    of_game: Option<Arc<Images>>,
    checked: Checked,
    sizes: BTreeMap<Relative, Option<Vec2>>,
    used: BTreeMap<Relative, Used>,
    /// The colour that is clear in an image, and the place that says so.
    pub color_keys: BTreeMap<Relative, (Color, At)>,
}

impl ImageFiles {
    pub fn new(prefix: String, app: &App) -> Self {
        Self {
            prefix,
            of_game: app.service::<Images>().ok().cloned(),
            checked: app.service::<Checked>().map(|checked| Checked::clone(checked)).unwrap_or_default(),
            sizes: BTreeMap::new(),
            used: BTreeMap::new(),
            color_keys: BTreeMap::new(),
        }
    }

    /// An image on disk is named without its folder, which differs from machine to machine.
    fn name(&self, file: &Relative, files: &Files) -> SharedStr {
        match files.origin() {
            Origin::Disk => SharedStr::new(&format!("{}{}", self.prefix, file.as_str())),
            _ => SharedStr::new(files.key(file).as_str()),
        }
    }

    fn bytes(&self, file: &Relative, files: &mut Files) -> Result<Cow<'_, [u8]>, String> {
        match (files.origin(), &self.of_game) {
            (Origin::Embedded(_), Some(images)) => images.bytes(&self.name(file, files)).map_err(|error| error.cause),
            _ => files.bytes(file),
        }
    }

    /// The size of the image as it is now, which the editor's file may not have caught up with.
    pub fn size(&mut self, file: &Relative, files: &mut Files) -> Option<Vec2> {
        if !self.sizes.contains_key(file) {
            let size = self.bytes(file, files).ok().and_then(|bytes| Bitmap::size_of(&bytes).ok());
            self.sizes.insert(file.clone(), size.map(|size| size.as_vec2()));
        }
        self.sizes[file]
    }

    /// Notes that an image is drawn. The error says why its file, which is there, cannot be.
    pub fn add(&mut self, file: &Relative, files: &mut Files) -> Result<&Used, String> {
        if !self.used.contains_key(file) {
            // The game may add the images of embedded text later, so those are never missing.
            let is_embedded = matches!(files.origin(), Origin::Embedded(_));
            let missing = if is_embedded { None } else { files.size(file).err() };
            match self.bytes(file, files) {
                Ok(bytes) => {
                    let hash = xxh3_128(&bytes);
                    if !self.checked.0.contains(&hash) {
                        Bitmap::decode(&bytes).map_err(|error| error.to_string())?;
                        self.checked.0.insert(hash);
                    }
                }
                Err(_) if is_embedded || missing.is_some() => {}
                Err(why) => return Err(why),
            }
            self.used.insert(file.clone(), Used { name: self.name(file, files), missing });
        }
        Ok(&self.used[file])
    }

    /// Gives the app the images that are drawn. Those with a transparent colour may unpack to `room` bytes in all.
    pub fn add_to(self, app: &mut AppBuilder, files: &mut Files, warnings: &mut Warnings, mut room: u64) {
        warnings.level = None;
        let images = app.service_mut::<Images>();
        for (file, Used { name, missing }) in &self.used {
            images.mark_imported(name);
            if let Some(path) = files.on_disk(file) {
                images.file(name, path);
            } else if let Origin::Package(packaged) = files.origin()
                && let Some(&(_, bytes)) = packaged.iter().find(|(path, _)| *path == &**name)
            {
                images.embed(name, bytes);
            }
            let Some((key, at)) = self.color_keys.get(file).filter(|_| missing.is_none()) else { continue };
            let bytes = self.bytes(file, files).map_err(Into::into);
            match bytes.and_then(|bytes| color_key::cleared(&bytes, *key, &mut room)) {
                Ok(bytes) => _ = images.embed(name, bytes),
                Err(why) => {
                    let message = format!("the transparent colour of {:?} is not applied: {why}", file.as_str());
                    warnings.add(at, "", message);
                }
            }
        }
        *app.service_mut() = self.checked;
    }
}
