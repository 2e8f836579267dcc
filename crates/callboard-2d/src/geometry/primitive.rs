use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{Pose, Rect, math};

/// The outline of a collider, a query or a figure, around its own origin.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shape {
    /// A centred box of this width and height.
    Box(Vec2),
    /// A centred circle of this radius. When stretched it stays round, and takes the larger factor.
    Circle(f32),
    /// Three corners in either order, for slopes and spikes.
    Triangle(Vec2, Vec2, Vec2),
}

impl Shape {
    /// A single point.
    pub const POINT: Self = Self::Box(Vec2::ZERO);

    /// The shape moved by `offset` and then put at `pose`.
    #[inline]
    pub(crate) fn primitive(self, offset: Vec2, pose: &Pose) -> Primitive {
        let local = match self {
            Self::Box(size) => Primitive::Box(Rect::centered(offset, size.abs())),
            Self::Circle(radius) => Primitive::Circle(offset, radius.abs()),
            Self::Triangle(a, b, c) => Primitive::Quad([a, b, c, c].map(|corner| corner + offset)),
        };
        local.posed(pose)
    }
}

impl Default for Shape {
    fn default() -> Self {
        Self::Box(Vec2::splat(16.0))
    }
}

/// A shape with its position, rotation and scale applied.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Primitive {
    Box(Rect),
    Circle(Vec2, f32),
    /// A convex polygon, wound either way. A triangle repeats a corner.
    Quad([Vec2; 4]),
}

/// A primitive reduced to the two cases that the general tests handle.
pub(super) enum Outline {
    Round(Vec2, f32),
    Corners([Vec2; 4]),
}

impl Outline {
    /// The outline as a polygon that is grown by a radius.
    pub(super) fn rounded(self) -> ([Vec2; 4], f32) {
        match self {
            Self::Round(center, radius) => ([center; 4], radius),
            Self::Corners(corners) => (corners, 0.0),
        }
    }
}

impl Primitive {
    #[inline]
    pub fn bounds(&self) -> Rect {
        match *self {
            Self::Box(rect) => rect,
            Self::Circle(center, radius) => Rect { min: center - radius, max: center + radius },
            Self::Quad(corners) => Rect::around(corners),
        }
    }

    #[inline]
    pub fn translated(&self, offset: Vec2) -> Self {
        match *self {
            Self::Box(rect) => Self::Box(rect.translated(offset)),
            Self::Circle(center, radius) => Self::Circle(center + offset, radius),
            Self::Quad(corners) => Self::Quad(corners.map(|corner| corner + offset)),
        }
    }

    #[inline]
    pub fn posed(&self, pose: &Pose) -> Self {
        if pose.rotation == 0.0 && pose.scale == Vec2::ONE {
            return self.translated(pose.position);
        }
        let right = math::direction(pose.rotation);
        let place = |point| pose.position + right.rotate(point * pose.scale);
        match *self {
            Self::Circle(center, radius) => {
                Self::Circle(place(center), radius * math::max(pose.scale.x.abs(), pose.scale.y.abs()))
            }
            Self::Box(rect) if pose.rotation != 0.0 => Self::Quad(rect.corners().map(place)),
            _ => self.mapped(place),
        }
    }

    /// The primitive with its points moved by a map that keeps the axes apart. A circle keeps its radius.
    pub fn mapped(&self, map: impl Fn(Vec2) -> Vec2) -> Self {
        match *self {
            Self::Box(rect) => Self::Box(Rect::around(rect.corners().map(map))),
            Self::Circle(center, radius) => Self::Circle(map(center), radius),
            Self::Quad(corners) => Self::Quad(corners.map(map)),
        }
    }

    #[inline]
    pub fn is_finite(&self) -> bool {
        match *self {
            Self::Box(rect) => rect.size().is_finite(),
            Self::Circle(..) => self.bounds().size().is_finite(),
            Self::Quad(corners) => corners.iter().all(|corner| corner.is_finite()) && self.bounds().size().is_finite(),
        }
    }

    /// The depth below which an overlap is taken for rounding. It grows as floats get coarser far from the origin.
    #[inline]
    pub fn tolerance(&self) -> f32 {
        let bounds = self.bounds();
        let far = bounds.min.abs().max(bounds.max.abs());
        1.0 / 256.0 + math::max(far.x, far.y) * 2.0 * f32::EPSILON
    }

    /// The tolerance for a moving primitive, kept small enough that a tiny one cannot slip between two tiles.
    pub fn slack(&self) -> f32 {
        let size = self.bounds().size();
        math::min(self.tolerance(), math::min(size.x, size.y) / 4.0)
    }

    /// The outline relative to `origin`. Tests work relative to a nearby `origin`, which keeps their precision far from
    /// the world's.
    pub(super) fn outline(&self, origin: Vec2) -> Outline {
        match self.translated(-origin) {
            Self::Box(rect) => Outline::Corners(rect.corners()),
            Self::Circle(center, radius) => Outline::Round(center, radius),
            Self::Quad(corners) => Outline::Corners(corners),
        }
    }
}

pub(super) fn edges([a, b, c, d]: [Vec2; 4]) -> [(Vec2, Vec2); 4] {
    [(a, b), (b, c), (c, d), (d, a)]
}

/// Every direction along which two polygons could be apart. The world's axes cover points and segments.
pub(super) fn axes(a: [Vec2; 4], b: [Vec2; 4]) -> impl Iterator<Item = Vec2> {
    let normals = edges(b).into_iter().chain(edges(a)).filter_map(|(from, to)| (to - from).perp().try_normalize());
    normals.chain([Vec2::Y, Vec2::X])
}

/// The least and greatest of the corners along an axis.
pub(super) fn span(corners: [Vec2; 4], axis: Vec2) -> (f32, f32) {
    let [a, b, c, d] = corners.map(|corner| corner.dot(axis));
    (math::min(math::min(a, b), math::min(c, d)), math::max(math::max(a, b), math::max(c, d)))
}
