use glam::Vec2;

use super::primitive::{Outline, Primitive, axes, edges, span};

/// The shortest way to part two primitives.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Penetration {
    /// The depth of the overlap. It is negative if they are apart, though then it may understate the gap.
    pub depth: f32,
    /// The unit direction in which the first must move.
    pub normal: Vec2,
}

impl Penetration {
    const UNBOUNDED: Self = Self { depth: f32::INFINITY, normal: Vec2::NEG_Y };

    #[inline]
    fn or_less(self, depth: f32, normal: Vec2) -> Self {
        if depth < self.depth { Self { depth, normal } } else { self }
    }
}

impl Primitive {
    #[inline(always)]
    pub fn penetration(&self, other: &Self) -> Penetration {
        match (self, other) {
            (Self::Box(a), Self::Box(b)) => Penetration::UNBOUNDED
                .or_less(a.max.y - b.min.y, Vec2::NEG_Y)
                .or_less(b.max.y - a.min.y, Vec2::Y)
                .or_less(a.max.x - b.min.x, Vec2::NEG_X)
                .or_less(b.max.x - a.min.x, Vec2::X),
            _ => {
                let origin = self.bounds().min;
                of_outlines(self.outline(origin), other.outline(origin))
            }
        }
    }

    /// How far this primitive must move along a unit direction to be wholly past `other`.
    pub fn depth_along(&self, other: &Self, direction: Vec2) -> f32 {
        let origin = self.bounds().min;
        depth_along(self.outline(origin).rounded(), other.outline(origin).rounded(), direction)
    }

    /// The normals of the faces by which this primitive touches `other` to within `gap`, each pointing away from
    /// `other`. There are several where two corners meet, and one may be given twice.
    pub fn normals_at(&self, other: &Self, gap: f32) -> impl Iterator<Item = Vec2> + use<> {
        let origin = self.bounds().min;
        let (ours, theirs) = (self.outline(origin).rounded(), other.outline(origin).rounded());
        axes(ours.0, theirs.0)
            .flat_map(|axis| [axis, -axis])
            .filter(move |&normal| depth_along(ours, theirs, normal) <= gap)
    }
}

/// [`Primitive::depth_along`] for two outlines, each given as a polygon and the radius by which it is grown.
fn depth_along(ours: ([Vec2; 4], f32), theirs: ([Vec2; 4], f32), direction: Vec2) -> f32 {
    span(theirs.0, direction).1 - span(ours.0, direction).0 + ours.1 + theirs.1
}

#[inline(always)]
fn of_outlines(a: Outline, b: Outline) -> Penetration {
    match (a, b) {
        (Outline::Corners(a), Outline::Corners(b)) => of_polygons(a, b),
        (Outline::Round(a, a_radius), Outline::Round(b, b_radius)) => {
            Penetration { depth: a_radius + b_radius - a.distance(b), normal: (a - b).normalize_or(Vec2::NEG_Y) }
        }
        (Outline::Round(center, radius), Outline::Corners(corners)) => of_circle(center, radius, corners),
        (Outline::Corners(corners), Outline::Round(center, radius)) => {
            let reverse = of_circle(center, radius, corners);
            Penetration { normal: -reverse.normal, ..reverse }
        }
    }
}

fn of_polygons(a: [Vec2; 4], b: [Vec2; 4]) -> Penetration {
    axes(a, b).fold(Penetration::UNBOUNDED, |least, axis| {
        let (a, b) = (span(a, axis), span(b, axis));
        least.or_less(a.1 - b.0, -axis).or_less(b.1 - a.0, axis)
    })
}

pub(super) fn of_circle(center: Vec2, radius: f32, corners: [Vec2; 4]) -> Penetration {
    let by_face = of_polygons([center; 4], corners);
    let mut deepest = Penetration { depth: radius + by_face.depth, ..by_face };
    if by_face.depth < 0.0 {
        // Near a corner the way out leads straight away from it, and no face shows that.
        for (corner, _) in edges(corners) {
            if let Some(axis) = (center - corner).try_normalize() {
                deepest = deepest.or_less(radius + span(corners, axis).1 - center.dot(axis), axis);
            }
        }
    }
    deepest
}
