//! What a patch does to transforms, and to the points of the world that other controllers hold.

use callboard_core::{Actor, Inspect, Result, WorldCx, tools::Merge};
use glam::Vec2;

use crate::{
    Pose, Transform,
    transform::{self_and_ancestors, to_parent_space},
};

pub(crate) fn follow_transforms(cx: &mut WorldCx, merge: &mut Merge) -> Result {
    keep_reparented_in_place(cx, merge)?;
    // What a patch has moved was not on its way there, so it must not push, carry or sweep through anything.
    for node in merge.written("Transform") {
        if let Ok(transform) = cx.of_mut::<Transform>(node) {
            transform.teleport(transform.position);
        }
    }
    Ok(())
}

/// What play has written to a transform is relative to the old parent. Under the new one it must mean the same in the world.
fn keep_reparented_in_place(cx: &mut WorldCx, merge: &Merge) -> Result {
    let mut moved = Vec::<(usize, Actor, Vec2, Pose)>::new();
    for &node in merge.old_parents().keys().filter(|&&node| cx.is_alive(node)) {
        if let Some(local) = local_before(cx, merge, node) {
            let above = std::iter::successors(parent_before(cx, merge, node), |&it| parent_before(cx, merge, it));
            let world = above.filter_map(|it| local_before(cx, merge, it)).fold(local, |below, it| it.of_child(&below));
            // Parents go first.
            let depth = self_and_ancestors(cx, node).count();
            moved.insert(moved.partition_point(|&(other, ..)| other <= depth), (depth, node, local.position, world));
        }
    }
    for (_, node, position_before, world) in moved {
        let (kept, now) = (to_parent_space(cx, cx.parent(node), world), *cx.of::<Transform>(node)?);
        let follows = |field| merge.follows(cx, node, "Transform", field);
        let transform = Transform {
            position: if follows("position") { now.position } else { kept.position },
            rotation: if follows("rotation") { now.rotation } else { kept.rotation },
            scale: if follows("scale") { now.scale } else { kept.scale },
            ..now
        };
        *cx.of_mut(node)? = transform;
        merge.shift(cx, node, "Transform.position", (transform.position - position_before).into());
    }
    Ok(())
}

fn parent_before(cx: &WorldCx, merge: &Merge, node: Actor) -> Option<Actor> {
    merge.old_parents().get(&node).copied().unwrap_or_else(|| cx.parent(node))
}

fn local_before(cx: &WorldCx, merge: &Merge, node: Actor) -> Option<Pose> {
    let now = *cx.of::<Transform>(node).ok()?;
    Some(merge.value_before(node, "Transform").and_then(|before| before.to().ok()).unwrap_or(now).pose())
}

/// Moves held points, for an importer whose levels a patch has moved. `shift` says how far a point has moved that a node holds.
#[cfg_attr(not(feature = "navigation"), expect(unused_variables, reason = "only agents hold such points"))]
pub fn move_held_points(cx: &mut WorldCx, merge: &Merge, shift: impl Fn(&WorldCx, Actor, Vec2) -> Vec2) -> Result {
    #[cfg(feature = "navigation")]
    crate::navigation::patch::move_goals(cx, merge, shift)?;
    Ok(())
}
