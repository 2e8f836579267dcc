//! What the readers of both formats share while they work.

use std::collections::BTreeSet;

use callboard_2d::SharedStr;
use callboard_core::App;
use glam::Vec2;

use crate::document::Document;
use crate::files::Files;
use crate::image_files::{ImageFiles, Used};
use crate::model::{Fields, fold, weight};
use crate::node::Node;
use crate::relative::Relative;
use crate::report::{At, Budget, Result, Warnings};

pub(crate) struct Reading {
    pub files: Files,
    pub images: ImageFiles,
    pub budget: Budget,
    pub warnings: Warnings,
    /// The folded names of the game's prefabs.
    prefabs: BTreeSet<String>,
}

impl Reading {
    pub fn new(files: Files, budget: Budget, image_prefix: String, app: &App) -> Self {
        let (images, prefabs) = (ImageFiles::new(image_prefix, app), app.prefabs().map(fold).collect());
        Self { files, images, budget, warnings: Warnings::default(), prefabs }
    }

    pub fn has_prefab(&self, name: &str) -> bool {
        self.prefabs.contains(&fold(name))
    }

    /// Reads the file that `field` of `referrer` names.
    pub fn open(&mut self, file: &Relative, referrer: &Node, field: &str) -> Result<Document> {
        let at = referrer.member(field).map_or_else(|| referrer.at(), |member| member.at());
        self.files.read(file, Some((&at, field)), &mut self.budget)
    }

    /// The name by which an image is drawn. A missing file is a warning, and one that cannot be drawn is an error.
    pub fn image(&mut self, file: &Relative, at: &At, subject: &str) -> Result<SharedStr> {
        let Used { name, missing } = self.images.add(file, &mut self.files).map_err(|why| {
            self.warnings.blame(at.error("", format!("the image {:?} cannot be drawn: {why}", file.as_str())), subject)
        })?;
        if let Some(why) = missing {
            let message = format!("the image {:?} is drawn as a placeholder: {why}", file.as_str());
            self.warnings.add_once(at, subject, message);
        }
        Ok(name.clone())
    }

    /// The size of an image's file, if that can be read.
    pub fn image_size(&mut self, file: &Relative) -> Option<Vec2> {
        self.images.size(file, &mut self.files)
    }

    /// A copy of fields that many things inherit, charged to the budget.
    pub fn inherit(&mut self, fields: &Fields, at: &At) -> Result<Fields> {
        self.budget.spend(weight(fields) as u64, at, "", "copying inherited properties")?;
        Ok(fields.clone())
    }
}
