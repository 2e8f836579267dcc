//! Keeping the solver's joints as their controllers say. All are read in each tick.

use callboard_core::{Actor, Inspect, Result, Stage, WorldCx, tools::Merge};
use glam::Vec2;
use rapier2d::prelude::{self as rapier, JointAxis};
use serde::{Deserialize, Serialize};

use super::{
    Joint, JointBroken, JointKind, Motor, RigidBody, RigidKind,
    joint::Hold,
    model::{is_sound, pose_in_root, rigid_body, root_of},
    shapes,
    simulation::Simulation,
    step::give_up,
};
use crate::{
    Pose, math,
    pace::time_scale_of,
    transform::{continuity_hash, pose_of, self_and_ancestors},
};

/// All that the solver is to know of a joint.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct JointModel {
    /// The other end comes first, so that angles and distances are those of the joint's own node from the other.
    ends: [End; 2],
    kind: JointKind,
    collides: bool,
    time_scale: f32,
}

/// A point and an angle in a root's frame.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct End {
    /// `None` for the world.
    root: Option<Actor>,
    point: Vec2,
    angle: f32,
    /// Where the root is, unless it is dynamic. A node that has no body in the solver is held as a spot in the world.
    place: Option<(Vec2, f32)>,
}

/// The joints that hold, by node. It lets new ones take hold, and disables those that cannot.
pub(super) fn read(cx: &mut WorldCx, is_paused: bool) -> Result<Vec<(Actor, JointModel)>> {
    let mut nodes: Vec<_> = cx.actors::<Joint>().collect();
    nodes.sort_unstable();
    let mut models = Vec::with_capacity(nodes.len());
    for node in nodes {
        let joint = *cx.of::<Joint>(node)?;
        let is_starting = |node| cx.stage(node) == Stage::Starting;
        if is_starting(node) || joint.to.is_some_and(is_starting) {
            continue;
        }
        let mut hold = None;
        if cx.is_enabled::<Joint>(node) {
            match (joint.to.filter(|&other| !cx.is_alive(other)), joint.hold) {
                (Some(other), Some(hold)) if hold.to == joint.to => {
                    cx.set_enabled::<Joint>(node, false)?;
                    cx.send_paired(cx.actor_of(node).unwrap_or(node), JointBroken { part: node, other });
                }
                _ => match check(cx, node, &joint) {
                    Ok(()) => hold = Some(hold_of(cx, node, &joint)),
                    Err(why) => give_up::<Joint>(cx, node, "Joint", &why)?,
                },
            }
        }
        if hold != joint.hold {
            cx.of_mut::<Joint>(node)?.hold = hold;
        }
        models.extend(hold.and_then(|hold| model(cx, node, &joint, &hold, is_paused)).map(|model| (node, model)));
    }
    Ok(models)
}

fn check(cx: &WorldCx, node: Actor, joint: &Joint) -> Result<(), String> {
    let ends = || [Some(node), joint.to].into_iter().flatten();
    match joint.to {
        Some(other) if !cx.is_alive(other) => Err(format!("it is joined to {other}, which is not there")),
        Some(other) if root_of(cx, other) == root_of(cx, node) && rigid_body(cx, root_of(cx, node)).is_some() => {
            Err("it joins a body to itself".into())
        }
        _ if !ends().flat_map(|end| self_and_ancestors(cx, end)).any(|it| cx.has::<RigidBody>(it)) => {
            Err("neither of its ends has a `RigidBody`".into())
        }
        _ if !ends().all(|end| is_sound(&pose_of(cx, end))) => Err("an end's position is not a finite number".into()),
        _ => joint.check(),
    }
}

/// What a joint holds by now, or would if it took hold now.
pub(super) fn hold_of(cx: &impl Inspect, node: Actor, joint: &Joint) -> Hold {
    let &Joint { to, anchor, other_anchor, .. } = joint;
    let ours = pose_of(cx, node);
    let (position, continuity) =
        if to.is_none() { (ours.position, continuity_hash(cx, node)) } else { (Vec2::ZERO, 0) };
    if let Some(hold) = joint.hold.filter(|it| (it.to, it.anchor, it.other_anchor) == (to, anchor, other_anchor)) {
        let jump = if continuity == hold.continuity { Vec2::ZERO } else { position - hold.position };
        return Hold { point: hold.point + jump, position, continuity, ..hold };
    }
    let theirs = to.map_or(Pose::IDENTITY, |other| pose_of(cx, other));
    let (point, angle) = (held_point(joint, &ours, &theirs), ours.rotation - theirs.rotation);
    Hold { to, anchor, other_anchor, point, angle, position, continuity }
}

/// The point of the other node, or of the world, that a joint takes hold of while its ends have these poses.
fn held_point(joint: &Joint, ours: &Pose, theirs: &Pose) -> Vec2 {
    match (joint.to, joint.other_anchor, joint.kind) {
        (Some(_), Some(point), _) => point,
        (Some(_), None, JointKind::Rope { .. } | JointKind::Spring { .. }) => Vec2::ZERO,
        (None, Some(offset), _) => ours.position + offset,
        (_, None, _) => theirs.to_local(ours.to_world(joint.anchor)),
    }
}

/// Notes where a step has left the nodes that are joined to the world, so that a teleport is measured from there.
pub(super) fn note_positions(cx: &mut WorldCx) -> Result {
    for node in cx.actors::<Joint>() {
        let Some(hold) = cx.of::<Joint>(node)?.hold.filter(|hold| hold.to.is_none()) else { continue };
        let position = pose_of(cx, node).position;
        if position != hold.position {
            cx.of_mut::<Joint>(node)?.hold = Some(Hold { position, ..hold });
        }
    }
    Ok(())
}

/// Measures the anchors that a patch has changed from where the joint took hold, and not from where it has swung to.
pub(super) fn follow_anchors(cx: &mut WorldCx, merge: &mut Merge) -> Result {
    for node in merge.written("Joint") {
        let Ok(&joint @ Joint { to, anchor, other_anchor, hold: Some(hold), .. }) = cx.of(node) else { continue };
        if hold.to != to || (hold.anchor, hold.other_anchor) == (anchor, other_anchor) {
            continue;
        }
        let before = Joint { anchor: hold.anchor, other_anchor: hold.other_anchor, ..joint };
        let theirs = to.map_or(Pose::IDENTITY, |other| pose_of(cx, other));
        let mut ours = Pose { rotation: theirs.rotation + hold.angle, ..pose_of(cx, node) };
        ours.position += theirs.to_world(hold.point) - theirs.to_world(held_point(&before, &ours, &theirs));
        let point = held_point(&joint, &ours, &theirs);
        cx.of_mut::<Joint>(node)?.hold = Some(Hold { anchor, other_anchor, point, ..hold });
    }
    Ok(())
}

/// `None` while neither end is dynamic.
fn model(cx: &WorldCx, node: Actor, joint: &Joint, hold: &Hold, is_paused: bool) -> Option<JointModel> {
    let axis = match joint.kind {
        JointKind::Slider { axis, .. } => axis * pose_of(cx, node).scale,
        _ => Vec2::X,
    };
    let axis = math::atan2(axis.y, axis.x);
    let end = |node: Option<Actor>, point, angle| {
        let Some(node) = node else { return End { root: None, point, angle, place: Some((Vec2::ZERO, 0.0)) } };
        let root = root_of(cx, node);
        let is_dynamic = rigid_body(cx, root).is_some_and(|rigid| rigid.kind == RigidKind::Dynamic);
        let place = (!is_dynamic).then(|| pose_of(cx, root)).map(|pose| (pose.position, pose.rotation));
        let frame = pose_in_root(cx, node, root);
        End { root: Some(root), point: frame.to_world(point), angle: frame.rotation + angle, place }
    };
    let ends = [end(joint.to, hold.point, hold.angle + axis), end(Some(node), joint.anchor, axis)];
    let moved = ends.iter().rev().find(|end| end.place.is_none())?.root?;
    Some(JointModel {
        ends,
        kind: joint.kind,
        collides: joint.collides,
        time_scale: time_scale_of(cx, moved, is_paused),
    })
}

pub(super) fn are_as(simulation: &Simulation, models: &[(Actor, JointModel)]) -> bool {
    simulation.joints.iter().map(|(&node, &(model, _))| (node, model)).eq(models.iter().copied())
}

/// The bodies must be up to date already. The solver drops a joint with either of its bodies.
pub(super) fn apply(simulation: &mut Simulation, models: Vec<(Actor, JointModel)>) {
    let mut old = std::mem::take(&mut simulation.joints);
    for (node, model) in models {
        let [(first, first_frame), (second, second_frame)] = model.ends.map(|end| attach(simulation, end));
        let data = || *joint_data(&model).set_local_frame1(first_frame).set_local_frame2(second_frame);
        let joints = &mut simulation.solver.0.impulse_joints;
        let has_bodies = |handle| joints.get(handle).is_some_and(|it| (it.body1(), it.body2()) == (first, second));
        let handle = match old.get(&node).copied().filter(|&(_, handle)| has_bodies(handle)) {
            Some((before, handle)) => {
                old.remove(&node);
                if before != model
                    && let Some(joint) = joints.get_mut(handle, true)
                {
                    joint.data = data();
                }
                handle
            }
            None => joints.insert(first, second, data(), true),
        };
        simulation.joints.insert(node, (model, handle));
    }
    for (_, handle) in old.into_values() {
        simulation.solver.0.impulse_joints.remove(handle, true);
    }
}

fn attach(simulation: &mut Simulation, end: End) -> (rapier::RigidBodyHandle, rapier::Pose) {
    let frame = shapes::pose(end.point, end.angle);
    if let Some((body, _)) = end.root.and_then(|root| simulation.body_of_root(root)) {
        return (body, frame);
    }
    let Simulation { ground, solver, .. } = simulation;
    let ground = *ground.get_or_insert_with(|| solver.0.insert_body(rapier::RigidBodyBuilder::fixed()));
    let (position, rotation) = end.place.unwrap_or_default();
    (ground, shapes::pose(position, rotation) * frame)
}

fn joint_data(&JointModel { kind, collides, time_scale: scale, .. }: &JointModel) -> rapier::GenericJoint {
    /// So high that a motor reaches its speed within a step, as far as its strength allows.
    const MOTOR_GAIN: f32 = 1e6;
    let driven = |locked, axis, limits: Option<(f32, f32)>, motor: Option<Motor>| {
        let mut data = rapier::GenericJoint::new(locked);
        if let Some(limits) = limits {
            data.set_limits(axis, limits.into());
        }
        if let Some(Motor { speed, strength }) = motor {
            data.set_motor_velocity(axis, speed * scale, MOTOR_GAIN)
                .set_motor_max_force(axis, strength * scale * scale);
        }
        data
    };
    let mut data = match kind {
        JointKind::Hinge { limits, motor } => {
            driven(rapier::JointAxesMask::LOCKED_REVOLUTE_AXES, JointAxis::AngX, limits, motor)
        }
        JointKind::Slider { limits, motor, .. } => {
            driven(rapier::JointAxesMask::LOCKED_PRISMATIC_AXES, JointAxis::LinX, limits, motor)
        }
        JointKind::Rope { length } => rapier::RopeJoint::new(length).data,
        JointKind::Spring { length, stiffness, damping } => {
            rapier::SpringJoint::new(length, stiffness * scale * scale, damping * scale).data
        }
    };
    *data.set_contacts_enabled(collides)
}
