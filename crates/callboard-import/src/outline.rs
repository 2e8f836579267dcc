//! Turns the shapes that editors draw into the boxes, circles and triangles that collide.

use std::f32::consts::{FRAC_PI_2, TAU};

use callboard_2d::{self as twod, Rect, math};
use glam::{Affine2, Vec2};

use crate::model::{Entity, Shape};

/// The most points in a colliding polygon. Cutting one into triangles can take quadratic time.
pub(crate) const MAX_POINTS: usize = 4096;

/// How many sides stand in for an ellipse.
const SIDES: usize = 16;

/// How thick a polyline is.
const LINE_WIDTH: f32 = 1.0;

#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub shape: twod::Shape,
    pub center: Vec2,
    pub rotation: f32,
}

impl Piece {
    pub fn of_box(area: Rect) -> Self {
        Self { shape: twod::Shape::Box(area.size().abs()), center: area.center(), rotation: 0.0 }
    }
}

/// The points around an entity, from its pivot and before rotation, and whether the last joins the first.
pub(crate) fn points(entity: &Entity) -> (Vec<Vec2>, bool) {
    let (area, half) = (entity.area(), entity.size / 2.0);
    let around = (0..SIDES).map(|side| math::direction(side as f32 * TAU / SIDES as f32));
    let points = match &entity.shape {
        Shape::Path { points, closed } => return (points.clone(), *closed),
        Shape::Point => Vec::new(),
        Shape::Ellipse => around.map(|direction| area.center() + direction * half).collect(),
        Shape::Capsule => {
            // A quarter circle in each corner.
            let radius = math::min(half.x, half.y);
            let corner = |quarter: usize| {
                let center =
                    area.center() + math::direction((quarter as f32 + 0.5) * FRAC_PI_2).signum() * (half - radius);
                let sides = quarter * SIDES / 4..=(quarter + 1) * SIDES / 4;
                sides.map(move |side| center + math::direction(side as f32 * TAU / SIDES as f32) * radius)
            };
            (0..4).flat_map(corner).collect()
        }
        _ => area.corners().into(),
    };
    (points, true)
}

/// What an entity collides as, from its pivot and before rotation, once `map` has moved every point.
pub(crate) fn pieces(entity: &Entity, map: Affine2) -> Vec<Piece> {
    let (x, y) = (map.matrix2.x_axis, map.matrix2.y_axis);
    let keeps_axes = (x.y == 0.0 && y.x == 0.0) || (x.x == 0.0 && y.y == 0.0);
    let (center, size) = (map.transform_point2(entity.area().center()), map.transform_vector2(entity.size).abs());
    match entity.shape {
        Shape::Path { .. } | Shape::Point => {}
        _ if !entity.size.abs().cmpgt(Vec2::ZERO).all() => return Vec::new(),
        Shape::Ellipse | Shape::Capsule if keeps_axes && size.x == size.y => {
            return vec![Piece { shape: twod::Shape::Circle(size.x / 2.0), center, rotation: 0.0 }];
        }
        Shape::Ellipse | Shape::Capsule => {}
        _ if keeps_axes => return vec![Piece::of_box(Rect::centered(center, size))],
        _ => {}
    }
    let (mut points, closed) = points(entity);
    points.iter_mut().for_each(|point| *point = map.transform_point2(*point));
    points.dedup();
    if closed { triangles(&points) } else { points.windows(2).map(|ends| line(ends[0], ends[1])).collect() }
}

fn line(from: Vec2, to: Vec2) -> Piece {
    let along = to - from;
    let shape = twod::Shape::Box(Vec2::new(along.length(), LINE_WIDTH));
    Piece { shape, center: from.midpoint(to), rotation: math::atan2(along.y, along.x) }
}

fn triangles(points: &[Vec2]) -> Vec<Piece> {
    let mut corners = Vec::<usize>::new();
    earcut::Earcut::new().earcut(points.iter().map(|point| point.to_array().map(f64::from)), &[], &mut corners);
    let triangle = |&[a, b, c]: &[usize; 3]| twod::Shape::Triangle(points[a], points[b], points[c]);
    corners.as_chunks().0.iter().map(|it| Piece { shape: triangle(it), center: Vec2::ZERO, rotation: 0.0 }).collect()
}

/// From an entity's own coordinates to its layer's or tile's.
pub(crate) fn pose(entity: &Entity) -> Affine2 {
    let x = if entity.rotation == 0.0 { Vec2::X } else { math::direction(entity.rotation) };
    Affine2::from_cols(x, x.perp(), entity.position)
}
