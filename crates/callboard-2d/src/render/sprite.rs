use callboard_core::{ContentCheck, Controller, Describe, Error, FieldHint, Inspect, RenderCx, Result, Time};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{animation_starts::start_of, frame::Frames};
use crate::{
    Anchor, Animate, Animator, Color, Draw, Flip, Images, Rect, Render2d, SharedStr, SpriteSheet,
    animation::{SheetFrame, SpriteSheets},
};

/// An image, drawn at its node with no render hook of the game's. Its fields mean what they do on a [`Draw`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Sprite {
    /// Its name in [`Images`], or with an [`Animator`] on the node, that of a [`SpriteSheet`].
    pub image: SharedStr,
    /// The part of the image to show, in pixels; for an animation, frame 0.
    pub region: Option<Rect>,
    /// The size to stretch it to.
    pub size: Option<Vec2>,
    /// Which point of it lies on the node; the middle unless set.
    pub pivot: Vec2,
    /// Moves it off the node's origin.
    pub offset: Vec2,
    /// Mirrors it within its box.
    pub flip: Flip,
    /// Its tint.
    pub color: Color,
    /// Its layer in the draw list.
    pub layer: i32,
    /// Whether it is drawn.
    pub visible: bool,
    /// If set, its node's position is measured from this point of the screen.
    pub screen: Option<Anchor>,
    /// How much of the camera's motion it shows.
    pub parallax: Vec2,
    /// Whether it repeats to the left and right.
    pub repeat_x: bool,
    /// Whether it repeats upwards and downwards.
    pub repeat_y: bool,
    /// The frames to play. Setting a different one starts that from its first frame.
    pub animation: Option<Animation>,
    /// Whether it is sorted within its layer by its actor's y, so that what stands lower covers what stands higher.
    pub y_sort: bool,
    /// It is drawn white until this game time. To show a hit, set it to `cx.time() + secs(0.1)`.
    pub flash_until: Time,
}

impl Default for Sprite {
    fn default() -> Self {
        Self {
            image: SharedStr::default(),
            region: None,
            size: None,
            pivot: Vec2::splat(0.5),
            offset: Vec2::ZERO,
            flip: Flip::NONE,
            color: Color::WHITE,
            layer: 0,
            visible: true,
            screen: None,
            parallax: Vec2::ONE,
            repeat_x: false,
            repeat_y: false,
            animation: None,
            y_sort: false,
            flash_until: Time::ZERO,
        }
    }
}

impl Sprite {
    /// A whole image, centred on its node.
    pub fn new(image: impl Into<SharedStr>) -> Self {
        Self { image: image.into(), ..Self::default() }
    }

    /// The same, showing a part of the image.
    #[must_use]
    pub fn region(self, region: Rect) -> Self {
        Self { region: Some(region), ..self }
    }

    /// The same, with another pivot.
    #[must_use]
    pub fn pivot(self, pivot: Vec2) -> Self {
        Self { pivot, ..self }
    }

    /// The same, stretched to a size.
    #[must_use]
    pub fn size(self, size: Vec2) -> Self {
        Self { size: Some(size), ..self }
    }

    /// The same, moved off the node's origin.
    #[must_use]
    pub fn offset(self, offset: Vec2) -> Self {
        Self { offset, ..self }
    }

    /// The same, mirrored.
    #[must_use]
    pub fn flip(self, flip: Flip) -> Self {
        Self { flip, ..self }
    }

    /// The same, tinted.
    #[must_use]
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// The same, with its node's position measured from a point of the screen.
    #[must_use]
    pub fn screen(self, anchor: Anchor) -> Self {
        Self { screen: Some(anchor), ..self }
    }

    /// The same, showing this much of the camera's motion.
    #[must_use]
    pub fn parallax(self, parallax: Vec2) -> Self {
        Self { parallax, ..self }
    }

    /// The same, repeated across the view along either axis.
    #[must_use]
    pub fn repeat(self, x: bool, y: bool) -> Self {
        Self { repeat_x: x, repeat_y: y, ..self }
    }

    /// The same, on a draw layer.
    #[must_use]
    pub fn layer(self, layer: i32) -> Self {
        Self { layer, ..self }
    }

    /// The same, sorted within its layer by its actor's y.
    #[must_use]
    pub fn y_sorted(self) -> Self {
        Self { y_sort: true, ..self }
    }

    /// The same, animated.
    #[must_use]
    pub fn animation(self, animation: Animation) -> Self {
        Self { animation: Some(animation), ..self }
    }
}

/// Frames of a sheet. They are the size of the sprite's region, and are numbered from it to the right.
///
/// How far it has played is a view, so the simulation cannot wait on it, as it can on an [`Animator`].
/// It follows the game's pause and time scales.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Animation {
    /// The number of its first frame.
    pub first: u32,
    /// How many frames it has.
    pub count: u32,
    /// Frames a second. Changing only this does not restart it.
    pub fps: f32,
    /// Whether it starts over, or else holds its last frame.
    pub looping: bool,
    /// How many frames a row of the sheet has; 0 if there is one row.
    pub columns: u32,
}

impl Default for Animation {
    fn default() -> Self {
        Self::new(0, 1, 10.0)
    }
}

impl Animation {
    /// A loop of `count` frames in one row.
    pub const fn new(first: u32, count: u32, fps: f32) -> Self {
        Self { first, count, fps, looping: true, columns: 0 }
    }

    /// The same, played once.
    #[must_use]
    pub const fn once(self) -> Self {
        Self { looping: false, ..self }
    }

    /// The same, on a sheet with several rows.
    #[must_use]
    pub const fn columns(self, columns: u32) -> Self {
        Self { columns, ..self }
    }

    /// What tells it from other animations: all but its speed.
    pub(super) fn identity(self) -> Self {
        Self { fps: 0.0, ..self }
    }

    /// The part of the sheet to show after this many frames, given where frame 0 is.
    pub fn region(&self, frame_zero: Rect, frames_played: f64) -> Rect {
        let count = self.count.max(1);
        let step = if self.looping { frames_played.rem_euclid(count.into()) } else { frames_played };
        let frame = self.first.saturating_add((step as u32).min(count - 1));
        let (column, row) = if self.columns == 0 { (frame, 0) } else { (frame % self.columns, frame / self.columns) };
        frame_zero.translated(frame_zero.size() * Vec2::new(column as f32, row as f32))
    }
}

/// The view of an animated sprite.
#[derive(Default)]
struct Playing {
    animation: Option<Animation>,
    /// The tick in which it was set.
    start: u64,
    frames: f64,
    /// The number and the tick of the frame in which it was last drawn.
    drawn: (u64, u64),
}

impl Sprite {
    /// How far from its node it may draw, before it is scaled; `None` if that depends on the view or is not known.
    pub(super) fn reach(&self, is_animated: bool, image_size: impl FnOnce() -> Option<Vec2>) -> Option<f32> {
        if self.screen.is_some() || self.parallax != Vec2::ONE || self.repeat_x || self.repeat_y {
            return None;
        }
        // A diagonal flip may swap its sides.
        let region = self.region.filter(|_| !is_animated);
        let longer = self.size.or(region.map(|region| region.size())).or_else(image_size)?.abs().max_element();
        Some(self.offset.length() + longer * self.pivot.abs().max((1.0 - self.pivot).abs()).length())
    }

    fn play(&self, animation: Animation, cx: &mut RenderCx) -> Result<Rect> {
        let frame_zero = self.region.ok_or_else(|| Error::msg("an animated sprite needs a `region`: its frame 0"))?;
        let scale = cx.world_time_scale() * cx.time_scale(cx.me()).unwrap_or(1.0);
        let seconds = if cx.is_paused() && !cx.runs_while_paused(cx.me()) { 0.0 } else { cx.dt() * scale };
        let (identity, start) = (Some(animation.identity()), start_of(cx, cx.me(), animation)?);
        let (Frames { number, last_tick, first_tick, .. }, tick, step) =
            (*cx.local(), cx.tick(), cx.ticks(1).as_secs_f32());
        let playing = cx.view::<Playing>();
        // A later start shows that another came in between. An earlier one comes of a rollback, and restarts nothing.
        let continues = playing.animation == identity && start <= playing.start;
        // While it was out of sight, it has played on from when it was last drawn, or else from its start.
        let (played, seconds) = match (continues, first_tick) {
            (true, _) if playing.drawn.0 + 1 == number => (playing.frames, seconds),
            (true, _) => (playing.frames, tick.saturating_sub(playing.drawn.1) as f32 * step * scale),
            (false, Some(first)) if start <= last_tick => {
                (0.0, tick.saturating_sub(start.max(first)) as f32 * step * scale)
            }
            (false, _) => (0.0, 0.0),
        };
        let frames = played + f64::from(seconds * animation.fps);
        *playing = Playing { animation: identity, start, frames, drawn: (number, tick) };
        Ok(animation.region(frame_zero, playing.frames))
    }
}

impl Sprite {
    /// Where a part of a frame of this size lies, measured from the sprite's pivot.
    pub(crate) fn to_node(&self, part: Rect, frame: Vec2) -> Rect {
        let frame = self.flip.transpose(frame);
        let size = self.size.unwrap_or(frame);
        let place = |corner| (self.flip.mirror(self.flip.transpose(corner), frame) / frame - self.pivot) * size;
        Rect::around(part.corners().map(place))
    }

    pub(crate) fn item_of_frame(&self, sheet: &SpriteSheet, number: u32) -> Draw {
        let SheetFrame { size, region, trimmed } = sheet.frames[number as usize];
        let Some(region) = region else {
            return Draw { size: self.size, ..self.item(&sheet.image).frame(number) };
        };
        let area = self.to_node(Rect { min: trimmed, max: trimmed + region.size() }, size);
        self.item(&sheet.image).region(region).size(area.size()).pivot(-area.min / area.size())
    }

    fn item(&self, image: &SharedStr) -> Draw {
        let item = Draw::image(image).pivot(self.pivot).flip(self.flip).color(self.color);
        item.parallax(self.parallax).repeat(self.repeat_x, self.repeat_y).layer(self.layer)
    }

    fn check(&self, content: &mut ContentCheck) {
        let mut image = &self.image;
        if content.sibling::<Animator>().is_some() && !image.is_empty() {
            let sheet = SpriteSheets::get(content.service(), image);
            image = sheet.as_ref().map_or(image, |sheet| &sheet.image);
            content.field("image", sheet);
        }
        if let Some(images) = content.service::<Images>() {
            content.field("image", images.check_name(image));
        }
    }
}

impl Controller for Sprite {
    fn describe(this: &mut Describe<Self>) {
        this.hint("image", FieldHint::Image).hint("flash_until", FieldHint::Internal);
        super::sight::render_in_sight(this.check(Self::check));
    }

    fn render(&self, cx: &mut RenderCx) -> Result {
        let has_animator = cx.has::<Animator>(cx.me());
        let region = match self.animation.filter(|_| !has_animator) {
            Some(animation) => Some(self.play(animation, cx)?),
            None => {
                let me = cx.me();
                if let Some(playing) = cx.find_view::<Playing>(me) {
                    playing.animation = None;
                }
                self.region
            }
        };
        if !self.visible {
            return Ok(());
        }
        let mut item = match has_animator {
            true => cx.sprite_item(cx.me())?,
            false => Draw { region, size: self.size, ..self.item(&self.image) },
        };
        if self.flash_until > Time::ZERO && cx.time() < self.flash_until {
            item = item.flash(1.0);
        }
        if self.y_sort {
            item = item.sort_y(cx.drawn_pose(cx.actor())?.position.y);
        }
        super::draw_on_node(cx, item, self.offset, self.screen)
    }
}
