use glam::Vec2;
use serde::{Deserialize, Serialize};

/// A box whose sides run along the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    /// The top left corner.
    pub min: Vec2,
    /// The bottom right corner.
    pub max: Vec2,
}

impl Rect {
    /// A box from its top left corner and its size.
    #[inline]
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { min: Vec2::new(x, y), max: Vec2::new(x + width, y + height) }
    }

    /// A box of the given size around a point.
    #[inline]
    pub fn centered(center: Vec2, size: Vec2) -> Self {
        Self { min: center - size * 0.5, max: center + size * 0.5 }
    }

    /// The smallest box that holds all four points.
    pub(crate) fn around([a, b, c, d]: [Vec2; 4]) -> Self {
        Self { min: a.min(b).min(c.min(d)), max: a.max(b).max(c.max(d)) }
    }

    /// Its width and height.
    #[inline]
    pub fn size(&self) -> Vec2 {
        self.max - self.min
    }

    /// Its middle.
    #[inline]
    pub fn center(&self) -> Vec2 {
        (self.min + self.max) * 0.5
    }

    /// Top left, top right, bottom right, bottom left.
    #[inline]
    pub fn corners(&self) -> [Vec2; 4] {
        [self.min, Vec2::new(self.max.x, self.min.y), self.max, Vec2::new(self.min.x, self.max.y)]
    }

    /// Whether a point is inside or on an edge.
    #[inline]
    pub fn contains(&self, point: Vec2) -> bool {
        self.intersects(&Self { min: point, max: point })
    }

    /// Whether the boxes have a point in common, be it only on an edge.
    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        (self.min.x <= other.max.x)
            & (other.min.x <= self.max.x)
            & (self.min.y <= other.max.y)
            & (other.min.y <= self.max.y)
    }

    /// The smallest box that holds both.
    #[inline]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box moved by `offset`.
    #[inline]
    #[must_use]
    pub fn translated(&self, offset: Vec2) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    /// The box with `margin` added on each side.
    #[inline]
    #[must_use]
    pub fn grown(&self, margin: Vec2) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }
}
