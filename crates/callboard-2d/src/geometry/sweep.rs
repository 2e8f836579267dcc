use glam::Vec2;

use super::{
    overlap::of_circle,
    primitive::{Outline, Primitive, axes, edges, span},
};
use crate::math;

/// Where a moving primitive meets a still one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Impact {
    /// How much of the motion it takes to touch, from 0 to 1.
    pub fraction: f32,
    /// How much it takes to sink in by the slack. Ranking by this puts a floor before the edge of its next tile.
    pub rank: f32,
    /// The still primitive's unit normal.
    pub normal: Vec2,
}

/// A time, which is negative if the primitives overlap already, and a normal.
type Entry = (f32, Vec2);

/// An axis, and the range of travel along it over which two primitives overlap.
struct Slab {
    axis: Vec2,
    low: f32,
    high: f32,
}

impl Primitive {
    /// Meets `other` only if the motion leads deeper than `slack`, so sliding along a surface or over a seam is free.
    /// What this primitive is already deeper in than that is not met.
    pub fn sweep(&self, motion: Vec2, other: &Self, slack: f32) -> Option<Impact> {
        let (rank, normal) = self.entry(motion, other, slack).filter(|&(time, _)| time >= 0.0)?;
        let touch = if slack > 0.0 { self.entry(motion, other, 0.0).map_or(0.0, |(time, _)| time) } else { rank };
        (touch <= 1.0).then_some(Impact { fraction: math::max(0.0, touch), rank, normal })
    }

    /// The middle of where this primitive touches `other`, whose normal there is given.
    pub fn touch_point(&self, other: &Self, normal: Vec2) -> Vec2 {
        let origin = self.bounds().min;
        let point = match (self.outline(origin), other.outline(origin)) {
            (Outline::Round(center, radius), _) => center - normal * radius,
            (_, Outline::Round(center, radius)) => center + normal * radius,
            (Outline::Corners(a), Outline::Corners(b)) => {
                let tangent = normal.perp();
                let face = |corners: [Vec2; 4], outward: Vec2| {
                    let front = span(corners, outward).1 - self.tolerance();
                    let on_face = corners.into_iter().filter(|corner| corner.dot(outward) >= front);
                    on_face.map(|corner| corner.dot(tangent)).fold((f32::MAX, f32::MIN), |(low, high), along| {
                        (math::min(low, along), math::max(high, along))
                    })
                };
                let (ours, theirs) = (face(a, -normal), face(b, normal));
                let along = (math::max(ours.0, theirs.0) + math::min(ours.1, theirs.1)) * 0.5;
                normal * span(a, normal).0 + tangent * along
            }
        };
        origin + point
    }

    /// When the primitive, shrunk by `slack`, enters `other` if it goes on for ever.
    fn entry(&self, motion: Vec2, other: &Self, slack: f32) -> Option<Entry> {
        if let (Self::Box(a), Self::Box(b)) = (self, other) {
            let (low, high) = (b.min - a.max, b.max - a.min);
            return through_slabs(
                [Slab { axis: Vec2::Y, low: low.y, high: high.y }, Slab { axis: Vec2::X, low: low.x, high: high.x }],
                motion,
                slack,
            );
        }
        let origin = self.bounds().min;
        match (self.outline(origin), other.outline(origin)) {
            (Outline::Corners(a), Outline::Corners(b)) => {
                let slab = |axis| {
                    let (a, b) = (span(a, axis), span(b, axis));
                    Slab { axis, low: b.0 - a.1, high: b.1 - a.0 }
                };
                through_slabs(axes(a, b).map(slab), motion, slack)
            }
            (Outline::Round(a, a_radius), Outline::Round(b, b_radius)) => {
                into_circle(a - b, motion, a_radius + b_radius - slack)
            }
            (Outline::Round(center, radius), Outline::Corners(corners)) => {
                into_rounded(center, motion, corners, radius - slack)
            }
            (Outline::Corners(corners), Outline::Round(center, radius)) => {
                into_rounded(center, -motion, corners, radius - slack).map(|(time, normal)| (time, -normal))
            }
        }
    }
}

/// When a motion is first inside every slab at once.
fn through_slabs(slabs: impl IntoIterator<Item = Slab>, motion: Vec2, slack: f32) -> Option<Entry> {
    let (mut entry, mut exit) = ((f32::NEG_INFINITY, Vec2::ZERO), f32::INFINITY);
    for Slab { axis, low, high } in slabs {
        let (low, high, speed) = (low + slack, high - slack, motion.dot(axis));
        if speed == 0.0 {
            if low > 0.0 || high < 0.0 {
                return None;
            }
            continue;
        }
        let (near, far, normal) = if speed > 0.0 { (low, high, -axis) } else { (high, low, axis) };
        if near / speed > entry.0 {
            entry = (near / speed, normal);
        }
        exit = math::min(exit, far / speed);
    }
    (entry.0 <= exit && exit >= 0.0).then_some(entry)
}

/// A point against a circle at the origin.
fn into_circle(point: Vec2, motion: Vec2, radius: f32) -> Option<Entry> {
    let heading = motion.try_normalize()?;
    let to_nearest = -point.dot(heading);
    let nearest = point + heading * to_nearest;
    let half_chord_squared = radius * radius - nearest.length_squared();
    if half_chord_squared < 0.0 || to_nearest <= 0.0 {
        return None;
    }
    let half_chord = half_chord_squared.sqrt();
    Some(((to_nearest - half_chord) / motion.length(), (nearest - heading * half_chord).normalize_or(-heading)))
}

/// A point against a polygon that is grown by `radius`.
fn into_rounded(point: Vec2, motion: Vec2, corners: [Vec2; 4], radius: f32) -> Option<Entry> {
    let radius = math::max(radius, 0.0);
    let start = of_circle(point, radius, corners);
    if start.depth >= 0.0 {
        return (motion.dot(start.normal) < 0.0).then_some((-start.depth, start.normal));
    }
    let into_face = |(from, to): (Vec2, Vec2)| {
        let edge = to - from;
        let side = edge.perp().try_normalize()?;
        let normal = if side.dot(motion) > 0.0 { -side } else { side };
        let height = (point - from).dot(normal);
        let time = math::max(0.0, height - radius) / motion.dot(normal).abs();
        let along = (point - from + motion * time).dot(edge);
        // Where the point is nearer to the edge's line than the radius, it is judged where it stands.
        (height >= 0.0 && (0.0..=edge.length_squared()).contains(&along)).then_some((time, normal))
    };
    let faces = edges(corners).into_iter().filter_map(into_face);
    let rounds = corners.into_iter().filter_map(|corner| into_circle(point - corner, motion, radius));
    let first = faces.chain(rounds).reduce(|first, next| if next.0 < first.0 { next } else { first })?;
    Some((math::max(0.0, first.0), first.1))
}
