//! Where each solid and body was when solids last carried and pushed bodies. It is state.

use std::f32::consts::FRAC_PI_4;

use callboard_core::{Actor, Inspect, WorldCx};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{
    Pose, Transform, math,
    sorted_map::NodeTable,
    transform::{continuity_hash, pose_of, self_and_ancestors},
};

/// The resource, with a row for each playing node that can stop a body or is one.
pub(crate) type Placements = NodeTable<Placement>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Placement {
    /// The node's position in the world. The rotation and scale are in the world too.
    position: Vec2,
    rotation: f32,
    scale: Vec2,
    /// Its position relative to its parent.
    local: Vec2,
    parent: Option<Actor>,
    /// See [`continuity_hash`].
    #[serde(rename = "journey")]
    continuity: u32,
}

/// How a body has been moved by others than itself.
pub(super) struct Displacement {
    /// How far its ancestors have moved it.
    pub inherited: Vec2,
    /// How far the game's writes to its own transform have moved it.
    pub written: Vec2,
}

/// A solid's way from one pose to another.
#[derive(Clone, Copy)]
pub(super) struct Motion {
    from: Pose,
    to: Pose,
}

impl Placement {
    pub(super) fn of(cx: &WorldCx, node: Actor) -> Self {
        let Pose { position, rotation, scale } = pose_of(cx, node);
        let local = cx.of::<Transform>(node).map_or(Vec2::ZERO, |transform| transform.position);
        Self { position, rotation, scale, local, parent: cx.parent(node), continuity: continuity_hash(cx, node) }
    }

    fn pose(&self) -> Pose {
        Pose { position: self.position, rotation: self.rotation, scale: self.scale }
    }

    /// A solid's motion from here to `now`; none if it is still, or was teleported or reparented.
    pub(super) fn motion_to(&self, now: &Self) -> Option<Motion> {
        let (mut from, to) = (self.pose(), now.pose());
        // To face the other way, or to snap to another angle or size, is not to pass through those between.
        let growth = to.scale / from.scale;
        let gradual = growth.cmpgt(Vec2::splat(0.5)).all() && growth.cmplt(Vec2::splat(2.0)).all();
        if !(gradual && (from.rotation == to.rotation || Motion { from, to }.turn() < FRAC_PI_4)) {
            from = Pose { position: from.position, ..to };
        }
        let moved = from != to && (to.position - from.position).length().is_finite();
        (moved && self.continuity == now.continuity).then_some(Motion { from, to })
    }

    /// How a body has come from here to `now`; none if it was teleported.
    pub(super) fn displacement_to(&self, now: &Self, cx: &WorldCx) -> Option<Displacement> {
        let inherited = match now.parent {
            parent if parent != self.parent => Vec2::ZERO,
            _ if self.continuity != now.continuity => return None,
            None => Vec2::ZERO,
            Some(parent) => {
                // This rounds as `pose_of` does, so it is exactly zero under ancestors that are still.
                let ancestors = self_and_ancestors(cx, parent).filter_map(|above| cx.of::<Transform>(above).ok());
                ancestors.fold(self.local, |point, above| above.pose().to_world(point)) - self.position
            }
        };
        let written = now.position - self.position - inherited;
        written.length().is_finite().then_some(Displacement { inherited, written })
    }
}

impl Motion {
    /// How far it has taken a point of the world that was fixed to the solid.
    pub fn of(&self, point: Vec2) -> Vec2 {
        if self.is_translation() {
            return self.to.position - self.from.position;
        }
        self.to.to_world(self.from.to_local(point)) - point
    }

    /// Where a point that is fixed to the solid was before.
    pub fn undo(&self, point: Vec2) -> Vec2 {
        point + Self { from: self.to, to: self.from }.of(point)
    }

    /// How far it has turned the solid, either way.
    pub fn turn(&self) -> f32 {
        math::wrap_angle(self.to.rotation - self.from.rotation).abs()
    }

    fn is_translation(&self) -> bool {
        (self.from.rotation, self.from.scale) == (self.to.rotation, self.to.scale)
    }
}
