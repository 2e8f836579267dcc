use glam::Vec2;
use serde::Serialize;

use crate::{ColliderKind, Flip, Pose, Rect, Shape, SharedStr, geometry::Primitive};

/// A kind of tile, within the [`Tiles`](crate::Tiles) that defined it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct TileId(pub(crate) u32);

/// A kind of tile: how it looks, what it collides as, and a number for the game to read.
///
/// Points of a tile are measured from its top left corner. Its shapes are flipped with it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[must_use]
pub struct Tile {
    pub(super) still: Option<Picture>,
    /// Each frame, and the time at which it ends.
    frames: Vec<(Picture, f64)>,
    pub(super) size: Vec2,
    pub(super) value: u32,
    pub(super) shapes: Vec<(ColliderKind, Primitive)>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Picture {
    pub image: SharedStr,
    pub region: Rect,
}

impl Tile {
    /// A tile that is not drawn, such as a cell of a collision grid.
    pub fn blank(size: Vec2) -> Self {
        Self { still: None, frames: Vec::new(), size, value: 0, shapes: Vec::new() }
    }

    /// A tile that shows a region of an image, at one unit to a pixel.
    pub fn image(image: impl Into<SharedStr>, region: Rect) -> Self {
        Self { still: Some(Picture { image: image.into(), region }), ..Self::blank(region.size()) }
    }

    /// Stretches its picture to another size. Shapes are not stretched.
    pub fn size(self, size: Vec2) -> Self {
        Self { size, ..self }
    }

    /// Adds a frame to its animation, which loops in place of its picture.
    pub fn frame(mut self, image: impl Into<SharedStr>, region: Rect, seconds: f32) -> Self {
        self.frames.push((Picture { image: image.into(), region }, self.duration() + f64::from(seconds)));
        self
    }

    /// Sets the number that [`Tiles::value_at`](crate::Tiles::value_at) finds.
    pub fn value(self, value: u32) -> Self {
        Self { value, ..self }
    }

    /// Adds a solid box.
    pub fn solid(mut self, area: Rect) -> Self {
        self.shapes.push((ColliderKind::Solid, Primitive::Box(Rect::around(area.corners()))));
        self
    }

    /// Adds a one-way platform.
    pub fn one_way(mut self, area: Rect) -> Self {
        self.shapes.push((ColliderKind::OneWay, Primitive::Box(Rect::around(area.corners()))));
        self
    }

    /// Adds any shape, with its origin at `center` and turned around it.
    pub fn shape(mut self, kind: ColliderKind, shape: Shape, center: Vec2, rotation: f32) -> Self {
        self.shapes.push((kind, shape.primitive(Vec2::ZERO, &Pose { rotation, ..center.into() })));
        self
    }

    fn duration(&self) -> f64 {
        self.frames.last().map_or(0.0, |&(_, end)| end)
    }

    pub(super) fn picture(&self, clock: f64) -> Option<&Picture> {
        let phase = clock.rem_euclid(self.duration());
        let frame = self.frames.iter().find(|&&(_, end)| phase < end).or(self.frames.first());
        frame.map(|(picture, _)| picture).or(self.still.as_ref())
    }

    /// The box that it is drawn in.
    pub(super) fn area(&self, flip: Flip) -> Rect {
        Rect { min: Vec2::ZERO, max: flip.transpose(self.size) }
    }

    pub(super) fn primitives(&self, flip: Flip) -> impl Iterator<Item = (ColliderKind, Primitive)> {
        let size = flip.transpose(self.size);
        self.shapes.iter().map(move |&(kind, primitive)| match flip {
            Flip::NONE => (kind, primitive),
            _ => (kind, primitive.mapped(|point| flip.mirror(flip.transpose(point), size))),
        })
    }
}
