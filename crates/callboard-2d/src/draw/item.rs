use glam::{BVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::{Anchor, Color, Pose, Rect, SharedStr, Space};

/// How an image is mirrored within its box. As in Tiled, the diagonal flip comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Flip {
    /// Left and right change places.
    pub x: bool,
    /// Top and bottom change places.
    pub y: bool,
    /// The x and y axes change places.
    pub diagonal: bool,
}

impl Flip {
    /// Not mirrored.
    pub const NONE: Self = Self { x: false, y: false, diagonal: false };
    /// Mirrored left to right.
    pub const X: Self = Self { x: true, ..Self::NONE };
    /// Mirrored top to bottom.
    pub const Y: Self = Self { y: true, ..Self::NONE };

    pub(crate) fn mirror(self, point: Vec2, size: Vec2) -> Vec2 {
        Vec2::select(BVec2::new(self.x, self.y), size - point, point)
    }

    pub(crate) fn transpose(self, point: Vec2) -> Vec2 {
        if self.diagonal { Vec2::new(point.y, point.x) } else { point }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Image(ImageItem),
    Rect,
    Circle,
    Line(Vec2, Vec2),
    Polygon(Vec<Vec2>),
    Text(TextItem),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ImageItem {
    pub name: SharedStr,
    /// Which frame of an Aseprite file it is.
    pub frame: Option<u32>,
    pub flash: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TextItem {
    pub text: SharedStr,
    /// It is empty for the default font.
    pub font: SharedStr,
    pub height: f32,
    pub wrap: Option<f32>,
    pub reveal: Option<u32>,
    pub halo: Option<(f32, Color)>,
}

/// One thing to draw: a sprite or tile, a shape, or text. It starts white, centred on the world's origin, on layer 0.
///
/// ```
/// # use callboard_2d::*;
/// let mut list = DrawList::default();
/// list.push(Draw::image("hero").region(Rect::new(32.0, 0.0, 32.0, 32.0)).at(vec2(100.0, 80.0)).flip(Flip::X));
/// list.push(Draw::text("Score", 16.0).screen(Anchor::TopLeft).at(vec2(8.0, 8.0)).align(Anchor::TopLeft).layer(100));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use = "push it to the draw list"]
pub struct Draw {
    pub(crate) kind: Kind,
    pub(crate) space: Space,
    pub(crate) layer: i32,
    pub(crate) sort_y: Option<f32>,
    pub(crate) position: Vec2,
    pub(crate) rotation: f32,
    pub(crate) scale: Vec2,
    pub(crate) pivot: Vec2,
    pub(crate) size: Option<Vec2>,
    pub(crate) region: Option<Rect>,
    pub(crate) flip: Flip,
    pub(crate) color: Color,
    pub(crate) outline: Option<f32>,
    pub(crate) clip: Option<Rect>,
    pub(crate) corner_radius: f32,
    pub(crate) parallax: Vec2,
    pub(crate) repeat: BVec2,
}

impl Draw {
    fn new(kind: Kind) -> Self {
        Self {
            kind,
            space: Space::World,
            layer: 0,
            sort_y: None,
            position: Vec2::ZERO,
            rotation: 0.0,
            scale: Vec2::ONE,
            pivot: Vec2::splat(0.5),
            size: None,
            region: None,
            flip: Flip::NONE,
            color: Color::WHITE,
            outline: None,
            clip: None,
            corner_radius: 0.0,
            parallax: Vec2::ONE,
            repeat: BVec2::FALSE,
        }
    }

    /// An image, by its name in [`Images`](crate::Images), at one unit to a pixel.
    pub fn image(name: impl Into<SharedStr>) -> Self {
        Self::new(Kind::Image(ImageItem { name: name.into(), frame: None, flash: 0.0 }))
    }

    /// A filled box.
    pub fn rect(size: Vec2) -> Self {
        Self::new(Kind::Rect).size(size)
    }

    /// A filled circle.
    pub fn circle(radius: f32) -> Self {
        Self::new(Kind::Circle).size(Vec2::splat(radius * 2.0))
    }

    /// A line between two points, which are measured from the item's position.
    pub fn line(from: Vec2, to: Vec2, width: f32) -> Self {
        Self::new(Kind::Line(from, to)).outline(width)
    }

    /// A filled convex polygon, whose points are measured from the item's position.
    pub fn polygon(points: impl Into<Vec<Vec2>>) -> Self {
        Self::new(Kind::Polygon(points.into()))
    }

    /// Text in the default font, with lines `height` units high.
    pub fn text(text: impl Into<SharedStr>, height: f32) -> Self {
        let (text, font) = (text.into(), SharedStr::default());
        Self::new(Kind::Text(TextItem { text, font, height, wrap: None, reveal: None, halo: None }))
    }

    pub(crate) fn as_text(&self) -> Option<&TextItem> {
        if let Kind::Text(text) = &self.kind { Some(text) } else { None }
    }

    fn with_text(mut self, change: impl FnOnce(&mut TextItem)) -> Self {
        if let Kind::Text(text) = &mut self.kind {
            change(text);
        }
        self
    }

    /// Puts its pivot at a position.
    pub fn at(self, position: Vec2) -> Self {
        Self { position, ..self }
    }

    /// Puts it at a local point of `pose`, turned and scaled with it.
    pub fn posed(self, pose: &Pose, offset: Vec2) -> Self {
        Self { position: pose.to_world(offset), rotation: pose.rotation, scale: pose.scale, ..self }
    }

    /// Measures its position from a point of the screen instead of the world's origin.
    pub fn screen(self, anchor: Anchor) -> Self {
        Self { space: Space::Screen(anchor), ..self }
    }

    /// Higher layers cover lower ones, in either space. Within a layer, later items cover earlier ones.
    pub fn layer(self, layer: i32) -> Self {
        Self { layer, ..self }
    }

    /// Sorts it within its layer by this height in the world, so that what stands lower covers what stands higher. Items
    /// that are not sorted come before all of those.
    pub fn sort_y(self, y: f32) -> Self {
        Self { sort_y: Some(y), ..self }
    }

    /// Turns it around its pivot.
    pub fn rotation(self, rotation: f32) -> Self {
        Self { rotation, ..self }
    }

    /// Stretches it from its pivot. Text takes only the vertical factor.
    pub fn scale(self, scale: Vec2) -> Self {
        Self { scale, ..self }
    }

    /// Which point of it lies at its position: (0, 0) is the top left, (1, 1) the bottom right.
    pub fn pivot(self, pivot: Vec2) -> Self {
        Self { pivot, ..self }
    }

    /// Sets the pivot to one of the nine usual points.
    pub fn align(self, anchor: Anchor) -> Self {
        self.pivot(anchor.fraction())
    }

    /// Stretches an image to a size.
    pub fn size(self, size: Vec2) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Shows only a part of an image, given in pixels: a frame of a sheet, or a tile.
    pub fn region(self, region: Rect) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Shows one frame of an Aseprite file, counted from 0. It needs the feature `decode`, which the window brings.
    pub fn frame(mut self, frame: u32) -> Self {
        if let Kind::Image(image) = &mut self.kind {
            image.frame = Some(frame);
        }
        self
    }

    /// Whitens an image, from 0 for not at all to 1 for a white shape. It needs the feature `decode`.
    pub fn flash(mut self, amount: f32) -> Self {
        if let Kind::Image(image) = &mut self.kind {
            image.flash = amount;
        }
        self
    }

    /// Mirrors an image within its box.
    pub fn flip(self, flip: Flip) -> Self {
        Self { flip, ..self }
    }

    /// The colour of a shape or text, or the tint of an image.
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Draws a shape's outline at this width instead of filling it.
    pub fn outline(self, width: f32) -> Self {
        Self { outline: Some(width), ..self }
    }

    /// Edges text with another colour, so that it reads on any background.
    pub fn halo(self, width: f32, color: Color) -> Self {
        self.with_text(|text| text.halo = Some((width, color)))
    }

    /// Sets text in one of the game's [`Fonts`](crate::Fonts). The empty name is the default font.
    pub fn font(self, name: impl Into<SharedStr>) -> Self {
        self.with_text(|text| text.font = name.into())
    }

    /// Breaks text into lines of at most this width.
    pub fn wrap(self, width: f32) -> Self {
        self.with_text(|text| text.wrap = Some(width))
    }

    /// Shows only the first letters of a text, each where it will be when all are shown.
    pub fn reveal(self, letters: usize) -> Self {
        self.with_text(|text| text.reveal = Some(letters.try_into().unwrap_or(u32::MAX)))
    }

    /// Paints only what lies in a box, which is measured as the item's position is. The box does not turn with the camera.
    pub fn clip(self, area: Rect) -> Self {
        Self { clip: Some(area), ..self }
    }

    /// Rounds the corners of a box.
    pub fn rounded(self, corner_radius: f32) -> Self {
        Self { corner_radius, ..self }
    }

    /// How much of the camera's motion it shows: 1 as the world does, less for distant scenery, 0 for none.
    /// It is at its true position when the camera is at the origin.
    pub fn parallax(self, parallax: Vec2) -> Self {
        Self { parallax, ..self }
    }

    /// Repeats an image across the whole view along either of its axes.
    pub fn repeat(self, x: bool, y: bool) -> Self {
        Self { repeat: BVec2::new(x, y), ..self }
    }
}
