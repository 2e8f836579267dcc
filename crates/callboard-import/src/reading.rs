//! What the readers of both formats share while they work.

use std::collections::{BTreeMap, BTreeSet};

use callboard_2d::{Color, Images, SharedStr};
use callboard_core::App;

use crate::color_key;
use crate::document::Document;
use crate::files::{Files, Relative};
use crate::model::{Fields, fold, weight};
use crate::node::Node;
use crate::report::{At, Budget, Result, Warnings};

pub(crate) struct Reading {
    pub files: Files,
    pub budget: Budget,
    pub warnings: Warnings,
    image_prefix: String,
    /// The folded names of the game's prefabs.
    prefabs: BTreeSet<String>,
    /// Each image that has been named, and why it is missing if it is.
    pub images: BTreeMap<Relative, (SharedStr, Option<String>)>,
    /// The colour that is clear in an image, and the place that says so.
    pub color_keys: BTreeMap<Relative, (Color, At)>,
}

impl Reading {
    pub fn new(files: Files, budget: Budget, image_prefix: String, app: &App) -> Self {
        let prefabs = app.prefabs().map(fold).collect();
        let (images, color_keys) = Default::default();
        Self { files, budget, warnings: Warnings::default(), image_prefix, prefabs, images, color_keys }
    }

    pub fn has_prefab(&self, name: &str) -> bool {
        self.prefabs.contains(&fold(name))
    }

    /// Reads the file that `field` of `referrer` names.
    pub fn open(&mut self, file: &Relative, referrer: &Node, field: &str) -> Result<Document> {
        let at = referrer.member(field).map_or_else(|| referrer.at(), |member| member.at());
        self.files.read(file, Some((&at, field)), &mut self.budget)
    }

    /// The name by which an image is drawn. If the file is missing, `subject` gets a warning.
    pub fn image(&mut self, file: &Relative, at: &At, subject: &str) -> SharedStr {
        let look_up =
            || (SharedStr::new(&self.files.image_name(file, &self.image_prefix)), self.files.why_missing(file));
        let (name, missing) = self.images.entry(file.clone()).or_insert_with(look_up);
        if let Some(why) = missing {
            self.warnings.add_once(
                at,
                subject,
                format!("the image {:?} is drawn as a placeholder: {why}", file.as_str()),
            );
        }
        name.clone()
    }

    /// Adds the images that have been named. Those with a transparent colour may unpack to `room` bytes in all.
    pub fn add_images(&mut self, images: &mut Images, mut room: u64) {
        self.warnings.level = None;
        for (file, (name, missing)) in &self.images {
            if self.files.is_on_disk() {
                images.file(name, self.files.locate(file));
            }
            let Some((key, at)) = self.color_keys.get(file).filter(|_| missing.is_none()) else { continue };
            match images.bytes(name).map_err(Into::into).and_then(|bytes| color_key::cleared(&bytes, *key, &mut room)) {
                Ok(bytes) => _ = images.embed(name, bytes),
                Err(why) => {
                    self.warnings.add(
                        at,
                        "",
                        format!("the transparent colour of {:?} is not applied: {why}", file.as_str()),
                    );
                }
            }
        }
    }

    /// A copy of fields that many things inherit, charged to the budget.
    pub fn inherit(&mut self, fields: &Fields, at: &At) -> Result<Fields> {
        self.budget.spend(weight(fields) as u64, at, "", "copying inherited properties")?;
        Ok(fields.clone())
    }
}
