//! Turning colliders and tiles into the solver's shapes.

use callboard_core::WorldCx;
use glam::Vec2;
use rapier2d::prelude as rapier;

use super::{is_in_range, model::Form};
use crate::{ColliderKind, Pose, Rect, TileMap, Tiles, geometry::Primitive, math};

pub(super) fn vector(ours: Vec2) -> rapier::Vector {
    rapier::Vector::new(ours.x, ours.y)
}

pub(super) fn vec2(theirs: rapier::Vector) -> Vec2 {
    Vec2::new(theirs.x, theirs.y)
}

pub(super) fn pose(position: Vec2, angle: f32) -> rapier::Pose {
    let right = math::direction(angle);
    rapier::Pose::from_parts(vector(position), rapier::Rotation::from_cos_sin_unchecked(right.x, right.y))
}

pub(super) fn angle(rotation: &rapier::Rotation) -> f32 {
    math::atan2(rotation.im, rotation.re)
}

/// What becomes one of the solver's colliders.
pub(super) struct Piece {
    pub kind: ColliderKind,
    pub pose: rapier::Pose,
    pub shape: rapier::SharedShape,
}

/// The solid tiles of a map are one piece. Each run of one-way tiles is its own, since its top must be known.
pub(super) fn pieces(cx: &WorldCx, form: &Form) -> Vec<Piece> {
    let piece = |kind, (pose, shape)| Piece { kind, pose, shape };
    match *form {
        Form::Primitive(kind, primitive) => vec![piece(kind, shape(primitive))],
        Form::Tiles { ref name, position, rotation, scale } => {
            // A map with no such tiles has been reported by its `init`, or by the search for contacts.
            let Ok(tiles) = TileMap::new(name.clone()).content(cx) else { return Vec::new() };
            let frame = Pose { position, rotation, scale };
            let shapes = |kind| {
                let posed = merged(tiles, kind).into_iter().map(|primitive| primitive.posed(&frame));
                posed.filter(|it| is_in_range(it.bounds().min) && is_in_range(it.bounds().max)).map(shape)
            };
            let mut pieces: Vec<_> = shapes(ColliderKind::OneWay).map(|it| piece(ColliderKind::OneWay, it)).collect();
            let solids: Vec<_> = shapes(ColliderKind::Solid).collect();
            if !solids.is_empty() {
                pieces
                    .push(piece(ColliderKind::Solid, (rapier::Pose::IDENTITY, rapier::SharedShape::compound(solids))));
            }
            pieces
        }
    }
}

/// The solver needs every shape to have an area, so one that has none is given this much thickness.
const THINNEST: f32 = 1.0 / 512.0;

fn shape(primitive: Primitive) -> (rapier::Pose, rapier::SharedShape) {
    let cuboid = |center, angle, size: Vec2| {
        let half = size.max(Vec2::splat(THINNEST)) / 2.0;
        (pose(center, angle), rapier::SharedShape::cuboid(half.x, half.y))
    };
    match primitive {
        Primitive::Box(rect) => cuboid(rect.center(), 0.0, rect.size()),
        Primitive::Circle(center, radius) => {
            (pose(center, 0.0), rapier::SharedShape::ball(math::max(radius, THINNEST)))
        }
        Primitive::Quad(corners) => {
            let pairs = corners.into_iter().flat_map(|from| corners.map(|to| (from, to)));
            let (from, to) = pairs.fold((corners[0], corners[0]), |longest, pair| {
                if pair.0.distance_squared(pair.1) > longest.0.distance_squared(longest.1) { pair } else { longest }
            });
            let (center, along) = (from.midpoint(to), to - from);
            let has_area = corners.iter().any(|&it| along.perp_dot(it - from).abs() > along.length() * THINNEST);
            let hull = has_area.then(|| rapier::SharedShape::convex_hull(&corners.map(|it| vector(it - center))));
            match hull.flatten() {
                Some(hull) => (pose(center, 0.0), hull),
                None => cuboid(center, math::atan2(along.y, along.x), Vec2::new(along.length(), 0.0)),
            }
        }
    }
}

/// A map's shapes of one kind. Boxes are joined into rows, and solid rows into blocks, which leaves few of them.
fn merged(tiles: &Tiles, wanted: ColliderKind) -> Vec<Primitive> {
    let (mut boxes, mut others) = (Vec::new(), Vec::new());
    if let Some(bounds) = tiles.collision_bounds() {
        tiles.primitives_near(&Pose::IDENTITY, bounds, |kind, primitive| match primitive {
            _ if kind != wanted => {}
            Primitive::Box(rect) => boxes.push(rect),
            _ => others.push(primitive),
        });
    }
    join_along(0, &mut boxes);
    if wanted == ColliderKind::Solid {
        join_along(1, &mut boxes);
    }
    others.extend(boxes.into_iter().map(Primitive::Box));
    others
}

fn join_along(axis: usize, boxes: &mut Vec<Rect>) {
    let lane = |rect: &Rect| [rect.min[1 - axis], rect.max[1 - axis]].map(f32::to_bits);
    boxes.sort_by(|a, b| lane(a).cmp(&lane(b)).then(a.min[axis].total_cmp(&b.min[axis])));
    boxes.dedup_by(|next, kept| {
        let joins = lane(next) == lane(kept) && next.min[axis] <= kept.max[axis];
        if joins {
            *kept = kept.union(next);
        }
        joins
    });
}
