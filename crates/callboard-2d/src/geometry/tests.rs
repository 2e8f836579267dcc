//! The geometry against slow and obvious methods.

use glam::{Vec2, vec2};

use super::{
    Primitive,
    primitive::{Outline, edges},
};
use crate::{Pose, Rect, Shape, math};

/// Seeded numbers for property tests.
pub(crate) struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (((self.0 >> 32) * u64::from(limit)) >> 32) as u32
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        math::lerp(low, high, self.below(1 << 24) as f32 / (1 << 24) as f32)
    }

    pub fn point(&mut self, reach: f32) -> Vec2 {
        vec2(self.between(-reach, reach), self.between(-reach, reach))
    }

    pub fn primitive(&mut self, reach: f32) -> Primitive {
        let shape = match self.below(7) {
            0 => Shape::POINT,
            1 | 2 => Shape::Circle(self.between(0.5, 12.0)),
            3 => Shape::Triangle(self.point(12.0), self.point(12.0), self.point(12.0)),
            _ => Shape::Box(self.point(24.0)),
        };
        let rotation = if self.below(2) == 0 { 0.0 } else { self.between(-4.0, 4.0) };
        shape.primitive(Vec2::ZERO, &Pose { position: self.point(reach), rotation, scale: Vec2::ONE })
    }
}

/// The gap between two primitives, or 0, from the distances between their edges.
fn gap(a: &Primitive, b: &Primitive) -> f32 {
    let [(a, a_radius), (b, b_radius)] = [a, b].map(|primitive| match primitive.outline(Vec2::ZERO) {
        Outline::Round(center, radius) => ([center; 4], radius),
        Outline::Corners(corners) => (corners, 0.0),
    });
    let side = |point: Vec2, (from, to): (Vec2, Vec2)| (to - from).perp_dot(point - from);
    let inside = |point, polygon| {
        let sides = edges(polygon).map(|edge| side(point, edge));
        sides.iter().any(|&side| side > 0.0) != sides.iter().any(|&side| side < 0.0)
    };
    let to_edge = |point: Vec2, (from, to): (Vec2, Vec2)| {
        let along = (point - from).dot(to - from) / math::max(from.distance_squared(to), 1e-12);
        point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
    };
    let mut least = if inside(a[0], b) || inside(b[0], a) { 0.0 } else { f32::MAX };
    for ours in edges(a) {
        for theirs in edges(b) {
            let cross =
                side(ours.0, theirs) * side(ours.1, theirs) < 0.0 && side(theirs.0, ours) * side(theirs.1, ours) < 0.0;
            let distance = math::min(to_edge(ours.0, theirs), to_edge(theirs.0, ours));
            least = math::min(least, if cross { 0.0 } else { distance });
        }
    }
    math::max(least - a_radius - b_radius, 0.0)
}

#[test]
fn penetration_agrees_with_distances_and_parts_the_forms() {
    let (mut dice, mut overlapping) = (Dice(1), 0);
    for _ in 0..10_000 {
        let (a, b) = (dice.primitive(12.0), dice.primitive(12.0));
        let found = a.penetration(&b);
        assert!((found.depth - b.penetration(&a).depth).abs() < 1e-3, "{a:?} {b:?}");
        if found.depth < -1e-3 {
            assert!(gap(&a, &b) >= -found.depth - 1e-3, "{a:?} {b:?}");
        } else if found.depth > 1e-2 {
            overlapping += 1;
            assert!(gap(&a.translated(found.normal * (found.depth - 5e-3)), &b) < 1e-3, "{a:?} {b:?}");
            assert!(gap(&a.translated(found.normal * (found.depth + 1e-2)), &b) > 0.0, "{a:?} {b:?}");
        }
    }
    assert!(overlapping > 2_000);
}

#[test]
fn a_sweep_stops_where_small_steps_first_touch() {
    let (mut dice, mut hits) = (Dice(2), 0);
    for _ in 0..4_000 {
        let (a, b, motion) = (dice.primitive(25.0), dice.primitive(10.0), dice.point(60.0));
        if gap(&a, &b) < 0.01 {
            continue;
        }
        let impact = a.sweep(motion, &b, a.slack());
        let free = impact.map_or(1.0, |impact| impact.fraction);
        for step in 0..=40 {
            let depth = a.translated(motion * free * step as f32 / 40.0).penetration(&b).depth;
            assert!(depth < 0.01, "passed through: {a:?} {motion} {b:?}");
        }
        if let Some(impact) = impact {
            hits += 1;
            let stopped = a.translated(motion * impact.fraction);
            assert!(gap(&stopped, &b) < 0.01, "stopped short: {a:?} {motion} {b:?}");
            assert!(impact.normal.is_normalized() && impact.normal.dot(motion) <= 0.0);
            let point = Shape::POINT.primitive(stopped.touch_point(&b, impact.normal), &Pose::IDENTITY);
            assert!(gap(&point, &stopped) < 0.1 && gap(&point, &b) < 0.1, "{a:?} {motion} {b:?} {point:?}");
        }
    }
    assert!(hits > 200);
}

#[test]
fn a_sweep_passes_over_what_it_starts_in_and_meets_what_it_leans_on() {
    let wall = Primitive::Box(Rect::new(10.0, -50.0, 10.0, 100.0));
    for shape in [Shape::Box(Vec2::splat(8.0)), Shape::Circle(4.0)] {
        let sweep = |x, motion| {
            let primitive = shape.primitive(vec2(x, 0.0), &Pose::IDENTITY);
            primitive.sweep(motion, &wall, primitive.slack()).map(|impact| (impact.fraction, impact.normal))
        };
        assert_eq!(sweep(8.0, Vec2::X), None);
        assert_eq!(sweep(6.0, Vec2::X), Some((0.0, Vec2::NEG_X)));
        assert_eq!(sweep(6.0, Vec2::Y), None);
        assert_eq!(sweep(6.0, Vec2::NEG_X), None);
        assert_eq!(sweep(6.0, Vec2::ZERO), None);
    }
}
