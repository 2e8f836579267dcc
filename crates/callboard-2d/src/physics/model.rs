//! Reading from the controllers all that the solver is to know of one of its bodies.
//!
//! A *root* is a node that has a body in the solver: one with an enabled [`RigidBody`], or a solid that is below none.

use callboard_core::{Actor, Inspect, Stage, WorldCx};
use glam::Vec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{RigidBody, RigidKind, is_in_range};
use crate::{
    Body, Collider, ColliderKind, Pose, SharedStr, TileMap, Transform,
    collision::Class,
    geometry::Primitive,
    pace::time_scale_of,
    transform::{continuity_hash, pose_of, self_and_ancestors},
};

/// It holds no NaN, so that it equals itself.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Model {
    pub position: Vec2,
    pub rotation: f32,
    /// See [`continuity_hash`].
    pub continuity: u32,
    pub rigid: Option<RigidBody>,
    /// Whether it is a [`Body`], which moves itself and pushes by impulses.
    pub is_character: bool,
    /// Zero while it is culled or paused.
    pub time_scale: f32,
    /// How many of its ancestors are rigid bodies.
    pub depth: u16,
    pub parts: SmallVec<[Part; 1]>,
}

/// A collider or a tile map, measured in its root's frame. That frame moves and turns, but is not scaled.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Part {
    pub node: Actor,
    pub class: Class,
    pub form: Form,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Form {
    Primitive(ColliderKind, Primitive),
    Tiles { name: SharedStr, position: Vec2, rotation: f32, scale: Vec2 },
}

impl Model {
    /// `None` unless the node is a root. `is_paused` is whether the pause freezes what does not run in it.
    pub fn read(cx: &WorldCx, node: Actor, is_paused: bool) -> Option<Self> {
        if cx.stage(node) != Stage::Playing || root_of(cx, node) != node {
            return None;
        }
        let (pose, rigid) = (pose_of(cx, node), rigid_body(cx, node).copied());
        let (frame, mut parts) = (Pose { scale: pose.scale, ..Pose::IDENTITY }, SmallVec::new());
        read_parts(cx, node, &frame, rigid.is_some_and(|rigid| rigid.kind == RigidKind::Dynamic), &mut parts);
        if rigid.is_some() {
            read_parts_below(cx, node, &frame, &mut parts);
        }
        (is_sound(&pose) && (rigid.is_some() || !parts.is_empty())).then(|| Self {
            position: pose.position,
            rotation: pose.rotation,
            continuity: continuity_hash(cx, node),
            rigid,
            is_character: cx.is_enabled::<Body>(node),
            time_scale: if rigid.is_some() { time_scale_of(cx, node, is_paused) } else { 1.0 },
            depth: self_and_ancestors(cx, node).skip(1).filter(|&it| cx.is_enabled::<RigidBody>(it)).count() as u16,
            parts,
        })
    }

    pub fn of_kind(&self, kind: RigidKind) -> Option<&RigidBody> {
        self.rigid.as_ref().filter(|rigid| rigid.kind == kind)
    }

    pub fn is_dynamic(&self) -> bool {
        self.of_kind(RigidKind::Dynamic).is_some()
    }

    /// Whether the solver's colliders for one would do for the other.
    pub fn has_colliders_of(&self, other: &Self) -> bool {
        self.parts == other.parts && (self.is_dynamic(), self.is_character) == (other.is_dynamic(), other.is_character)
    }

    /// Whether its controller has something for the next step to do, even if nothing is written to it.
    pub fn has_work(&self) -> bool {
        let drives = |rigid: &RigidBody| rigid.velocity != Vec2::ZERO || rigid.angular_velocity != 0.0;
        self.time_scale > 0.0
            && (self.of_kind(RigidKind::Kinematic).is_some_and(drives)
                || self.of_kind(RigidKind::Dynamic).is_some_and(|rigid| !rigid.impulse.is_zero()))
    }
}

/// Whether the solver can take a pose.
pub(super) fn is_sound(pose: &Pose) -> bool {
    is_in_range(pose.position) && is_in_range(pose.scale) && pose.rotation.is_finite()
}

pub(super) fn rigid_body(cx: &impl Inspect, node: Actor) -> Option<&RigidBody> {
    cx.is_enabled::<RigidBody>(node).then(|| cx.of(node).ok()).flatten()
}

/// The nearest rigid body at or above a node, or else the node itself. A [`Body`] is never a part of another's shape.
pub(super) fn root_of(cx: &impl Inspect, node: Actor) -> Actor {
    let mut own =
        self_and_ancestors(cx, node).filter(|&it| cx.is_enabled::<RigidBody>(it) || cx.is_enabled::<Body>(it));
    own.next().filter(|&nearest| cx.is_enabled::<RigidBody>(nearest)).unwrap_or(node)
}

/// A node's pose in its root's frame. It is the same wherever the root is.
pub(super) fn pose_in_root(cx: &impl Inspect, node: Actor, root: Actor) -> Pose {
    match cx.parent(node).filter(|_| node != root) {
        Some(parent) => child_frame(cx, node, &pose_in_root(cx, parent, root)),
        None => Pose { scale: pose_of(cx, root).scale, ..Pose::IDENTITY },
    }
}

fn child_frame(cx: &impl Inspect, child: Actor, frame: &Pose) -> Pose {
    cx.of::<Transform>(child).map_or(*frame, |transform| frame.of_child(&transform.pose()))
}

fn read_parts_below(cx: &WorldCx, node: Actor, frame: &Pose, parts: &mut SmallVec<[Part; 1]>) {
    for child in cx.children(node) {
        if cx.stage(child) == Stage::Playing && !cx.is_enabled::<RigidBody>(child) && !cx.is_enabled::<Body>(child) {
            let frame = child_frame(cx, child, frame);
            read_parts(cx, child, &frame, false, parts);
            read_parts_below(cx, child, &frame, parts);
        }
    }
}

/// What is not finite is left out. The search for contacts reports it.
fn read_parts(cx: &WorldCx, node: Actor, frame: &Pose, takes_triggers: bool, parts: &mut SmallVec<[Part; 1]>) {
    if !is_sound(frame) {
        return;
    }
    if cx.is_enabled::<Collider>(node)
        && let Ok(collider) = cx.of::<Collider>(node)
        && (takes_triggers || collider.kind != ColliderKind::Trigger)
    {
        let primitive = collider.shape.primitive(collider.offset, frame);
        if primitive.is_finite() && is_in_range(primitive.bounds().min) && is_in_range(primitive.bounds().max) {
            parts.push(Part { node, class: collider.class(), form: Form::Primitive(collider.kind, primitive) });
        }
    }
    if cx.is_enabled::<TileMap>(node)
        && let Ok(map) = cx.of::<TileMap>(node)
    {
        let Pose { position, rotation, scale } = *frame;
        let form = Form::Tiles { name: map.tiles.clone(), position, rotation, scale };
        parts.push(Part { node, class: Class::new(map.layer, map.mask), form });
    }
}
