use std::{collections::BTreeMap, sync::Arc};

use callboard_core::{AppBuilder, Inspect, Time, tools::unknown};
use glam::Vec2;
use serde::Serialize;

use crate::{Rect, SharedStr};

/// The frames of a character or a thing, with its named clips and slices.
///
/// A package makes one of each Aseprite file, JSON export and `.clips.ron` file under `content/images`. A
/// [`Sprite`](crate::Sprite) whose `image` is the sheet's name shows the frame that its node's
/// [`Animator`](crate::Animator) has reached. All but its pixels is part of the app's fingerprint.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SpriteSheet {
    #[serde(skip)]
    pub(crate) image: SharedStr,
    pub(crate) frames: Vec<SheetFrame>,
    pub(super) clips: BTreeMap<SharedStr, Clip>,
    /// Each slice's keys, by the frame from which each holds.
    pub(super) slices: BTreeMap<SharedStr, BTreeMap<u32, Slice>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct SheetFrame {
    /// Its size before any trimming.
    pub size: Vec2,
    /// Where it is in the image. With `None` the image is an Aseprite file, which has a picture for each frame.
    #[serde(skip)]
    pub region: Option<Rect>,
    /// How much was trimmed from its left and its top.
    #[serde(skip)]
    pub trimmed: Vec2,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Clip {
    /// One round of it, with at least one step.
    pub steps: Vec<Step>,
    /// The steps after which it ends, over all rounds. It has none if it repeats for ever.
    pub length: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Step {
    pub frame: u32,
    /// At least a millisecond.
    pub duration: Time,
    pub events: Vec<SharedStr>,
}

/// A named box of a frame, in the frame's pixels from its top left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Slice {
    /// The box.
    pub bounds: Rect,
    /// The middle part, if it has nine.
    pub center: Option<Rect>,
    /// Its pivot, if it has one.
    pub pivot: Option<Vec2>,
}

impl SpriteSheet {
    /// The most steps and events in all of a sheet's clips together.
    pub(super) const MOST_STEPS: usize = 250_000;

    /// The name of its image in [`Images`](crate::Images).
    pub fn image(&self) -> &str {
        &self.image
    }

    /// The same frames and clips on another image, such as a skin in other colours.
    #[must_use]
    pub fn with_image(self, image: impl Into<SharedStr>) -> Self {
        Self { image: image.into(), ..self }
    }

    /// How many frames it has.
    pub fn frame_count(&self) -> usize {
        self.frames.len()
    }

    /// The names of its clips, sorted. The clip with the empty name, which is all of its frames, is not among them.
    pub fn clips(&self) -> impl Iterator<Item = &str> {
        self.clips.keys().map(|name| &**name).filter(|name| !name.is_empty())
    }

    /// How long one round of a clip lasts.
    pub fn duration(&self, clip: &str) -> Option<Time> {
        Some(self.clips.get(clip)?.steps.iter().map(|step| step.duration).sum())
    }

    /// A slice as it is in one of the frames. It is `None` where the slice is absent or empty.
    pub fn slice(&self, name: &str, frame: u32) -> Option<Slice> {
        let (_, slice) = self.slices.get(name)?.range(..=frame).next_back()?;
        (slice.bounds.size().min_element() > 0.0).then_some(*slice)
    }

    pub(crate) fn slice_names(&self) -> impl Iterator<Item = &str> {
        self.slices.keys().map(|name| &**name)
    }

    pub(super) fn clip(&self, name: &str) -> Result<&Clip, String> {
        self.clips.get(name).ok_or_else(|| unknown("clip", name, self.clips()))
    }

    pub(super) fn check_slice(&self, name: &str) -> Result<(), String> {
        if self.slices.contains_key(name) { Ok(()) } else { Err(unknown("slice", name, self.slice_names())) }
    }
}

/// The service that holds every named sheet.
#[derive(Clone, Default)]
pub(crate) struct SpriteSheets(BTreeMap<SharedStr, Arc<SpriteSheet>>);

impl SpriteSheets {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|name| &**name)
    }

    pub fn get<'a>(sheets: Option<&'a Self>, name: &str) -> Result<&'a Arc<SpriteSheet>, String> {
        let names = sheets.into_iter().flat_map(Self::names);
        sheets.and_then(|sheets| sheets.0.get(name)).ok_or_else(|| unknown("sprite sheet", name, names))
    }

    pub fn of<'a>(cx: &'a (impl Inspect + ?Sized), name: &str) -> Result<&'a Arc<SpriteSheet>, String> {
        Self::get(cx.service::<Self>().ok().map(|sheets| &**sheets), name)
    }

    /// The size of the largest frame of a sheet, if there is a sheet of this name.
    pub fn largest_frame(&self, name: &str) -> Option<Vec2> {
        self.0.get(name)?.frames.iter().map(|frame| frame.size).reduce(Vec2::max)
    }
}

/// Adding sprite sheets to an app.
pub trait AddSpriteSheets: crate::Sealed {
    /// Names a sheet, in place of any that had the name. Its image is added to [`Images`](crate::Images) by itself.
    fn sprite_sheet(&mut self, name: impl Into<SharedStr>, sheet: SpriteSheet) -> &mut Self;
}

impl AddSpriteSheets for AppBuilder {
    fn sprite_sheet(&mut self, name: impl Into<SharedStr>, sheet: SpriteSheet) -> &mut Self {
        let name = name.into();
        self.content(format!("the sprite sheet `{name}`"), &sheet);
        self.service_mut::<SpriteSheets>().0.insert(name, Arc::new(sheet));
        self
    }
}
