//! What the editor remembers of itself from one session to the next: its sizes, its switches and the recent levels.

use std::path::Path;

use callboard_2d::Vec2;
use callboard_core::{Source, Value};
use serde::{Deserialize, Serialize};

use super::{
    Editor, document,
    origin::Origin,
    ui::viewport::{GRIDS, SceneOptions, ZOOMS},
};

const FORMAT: u32 = 1;
const MAX_RECENT: usize = 10;

/// Sizes in points. One that has not been set follows the window's.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PanelSizes {
    pub outliner: Option<f32>,
    pub inspector: Option<f32>,
    pub dock: Option<f32>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RecentLevel {
    pub origin: Origin,
    /// The scene's centre and zoom when the level was left.
    view: Option<(Vec2, f32)>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Layout {
    format: u32,
    pub window: Option<Vec2>,
    pub is_maximized: bool,
    pub panels: PanelSizes,
    scene: SceneOptions,
    /// Whether the outliner folds many of a kind into one line.
    pub folds_alike: bool,
    /// The latest first.
    pub recent: Vec<RecentLevel>,
}

impl Default for Layout {
    fn default() -> Self {
        let (window, panels, scene, recent) = Default::default();
        Self { format: FORMAT, window, is_maximized: false, panels, scene, folds_alike: true, recent }
    }
}

impl Layout {
    fn read(path: &Path) -> Result<Self, String> {
        let value =
            Source::read(path).and_then(|source| Value::from_ron(&source)).map_err(|it| it.message().to_owned())?;
        if value.field("format") != Some(&Value::Int(FORMAT.into())) {
            return Err(format!("this build reads format {FORMAT} only"));
        }
        let layout: Self = value.to().map_err(|error| error.to_string())?;
        let PanelSizes { outliner, inspector, dock } = layout.panels;
        let sizes = [outliner, inspector, dock, layout.window.map(|it| it.x), layout.window.map(|it| it.y)];
        let mut views = layout.recent.iter().filter_map(|level| level.view);
        let is_sound = sizes.iter().flatten().all(|size| (1.0..=16_384.0).contains(size))
            && (GRIDS.0..=GRIDS.1).contains(&layout.scene.grid)
            && views.all(|(center, zoom)| center.is_finite() && (ZOOMS.0..=ZOOMS.1).contains(&zoom));
        if is_sound { Ok(layout) } else { Err("a size in it is out of range".into()) }
    }
}

impl Editor {
    /// Takes on what the host's file holds. A file that cannot be read is reported, and is not written over.
    pub(super) fn load_layout(&mut self) {
        let Some(path) = self.host.layout_file() else { return };
        match if path.exists() { Layout::read(&path) } else { Ok(Layout::default()) } {
            Ok(layout) => {
                (self.scene.options, self.stored_layout) = (layout.scene.clone(), Some(layout.clone()));
                self.layout = layout;
            }
            Err(why) => {
                let advice = "Delete it, or choose View, Reset the layout";
                self.state.report(Err(format!("cannot use the layout in {}: {why}. {advice}.", path.display())));
            }
        }
    }

    /// Writes the layout if it has changed.
    pub(super) fn store_layout(&mut self) {
        self.layout.scene.clone_from(&self.scene.options);
        let Some(stored) = self.stored_layout.as_mut().filter(|stored| **stored != self.layout) else { return };
        stored.clone_from(&self.layout);
        let (Some(path), Ok(value)) = (self.host.layout_file(), Value::of(&self.layout)) else { return };
        let folder = std::fs::create_dir_all(path.parent().unwrap_or(&path));
        if let Err(error) = folder.and_then(|()| document::write(&path, &format!("{value:#}\n"))) {
            self.stored_layout = None;
            self.state.report(Err(format!("cannot keep the layout in {}: {error}", path.display())));
        }
    }

    pub(super) fn reset_layout(&mut self) {
        (self.layout.panels, self.layout.folds_alike, self.scene.options) =
            (PanelSizes::default(), true, SceneOptions::default());
        (self.layout_resets, self.stored_layout) =
            (self.layout_resets + 1, Some(Layout { format: 0, ..Layout::default() }));
    }

    /// The open level as a later session can find it, from any working directory.
    fn lasting_origin(&self) -> Option<Origin> {
        match &self.origin {
            Origin::New => None,
            Origin::File(path) => path.canonicalize().ok().map(Origin::File),
            level => Some(level.clone()),
        }
    }

    /// Puts the open level first among the recent ones, with the present view.
    pub(super) fn remember_level(&mut self) {
        let Some(origin) = self.lasting_origin() else { return };
        let view = Some(self.scene.level_view()).filter(|_| !self.scene.wants_framing);
        self.layout.recent.retain(|level| level.origin != origin);
        self.layout.recent.insert(0, RecentLevel { origin, view });
        self.layout.recent.truncate(MAX_RECENT);
    }

    /// Shows a level that has just been opened as it was left, or else frames it.
    pub(super) fn recall_level(&mut self) {
        self.scene.follow_prefab(&self.state);
        let origin = self.lasting_origin();
        let view =
            self.layout.recent.iter().find(|level| Some(&level.origin) == origin.as_ref()).and_then(|it| it.view);
        self.scene.wants_framing = view.is_none();
        (self.scene.center, self.scene.zoom) = view.unwrap_or((self.scene.center, self.scene.zoom));
        self.remember_level();
    }
}
