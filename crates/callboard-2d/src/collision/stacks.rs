//! Solid bodies that stand on each other. The lower one moves first and passes into the upper, which it then carries.

use callboard_core::{Actor, Inspect, WorldCx};
use glam::Vec2;

use super::{
    body::is_in_the_way,
    item::{Geometry, Item, Placed},
    obstacles::{Obstacles, blocks},
    scene::Scene,
};
use crate::Body;

/// A body's own move lifts no more than this many, one on another. It also ends a ring of bodies that each last stood
/// on the next.
const MAX_STACK_HEIGHT: u32 = 64;

/// Whether a body's last move left it on this node.
pub(super) fn stands_on(body: Actor, floor: Actor, cx: &WorldCx) -> bool {
    cx.of::<Body>(body).is_ok_and(|body| body.ground().is_some_and(|(ground, _)| ground == floor))
}

/// Whether an item is a body that stands on `floor`, and has room to go up by `rise` with all that stands on it.
pub(super) fn can_be_lifted(item: &Item, floor: Actor, rise: f32, scene: &Scene, cx: &WorldCx) -> bool {
    has_headroom(item, floor, Vec2::NEG_Y * rise, MAX_STACK_HEIGHT, (scene, cx))
}

fn has_headroom(item: &Item, floor: Actor, lift: Vec2, max_height: u32, (scene, cx): (&Scene, &WorldCx)) -> bool {
    if !(item.is_body
        && max_height > 0
        && stands_on(item.node, floor, cx)
        && cx.of(item.node).is_ok_and(Body::has_floors))
    {
        return false;
    }
    let Some(Placed(Item { geometry: Geometry::Primitive(_, primitive), .. }, position)) =
        scene.items_of(item.node).next()
    else {
        return false;
    };
    let primitive = primitive.translated(position);
    let stays = |other: &Item| {
        is_in_the_way(other, item.node, item.actor, cx)
            && !has_headroom(other, item.node, lift, max_height - 1, (scene, cx))
    };
    let above = scene.obstacles(|class| item.class.meets(class), stays);
    let ceiling = above.first_impact(&primitive, lift, |obstacle| {
        primitive
            .sweep(lift, &obstacle.primitive, primitive.slack())
            .filter(|impact| blocks(obstacle.kind, impact.normal))
    });
    ceiling.is_none()
}
