//! The editor's diagram of bodies and joints.

use callboard_core::{Actor, Inspect, World};
use glam::Vec2;

use super::{Joint, JointKind, RigidBody, RigidKind, joints::hold_of, model::root_of};
use crate::{Collider, ColliderKind, Color, Mark, Rect, geometry::Primitive, math, transform::pose_of};

const AWAKE: Color = Color::hex(0xff9a3c);
const ASLEEP: Color = Color::hex(0x8c8c8c);
const KINEMATIC: Color = Color::hex(0x78a0ff);
const FIXED: Color = Color::hex(0x6ec878);
const JOINT: Color = Color::hex(0xf078dc);

pub(super) fn draw(world: &World, area: Rect, _: &[Actor]) -> Vec<Mark> {
    let mut marks = Vec::new();
    for node in world.actors::<Joint>().filter(|&node| world.is_enabled::<Joint>(node)) {
        let Ok(joint) = world.of::<Joint>(node) else { continue };
        let (ours, theirs) = (pose_of(world, node), joint.to.map(|other| pose_of(world, other)));
        let from = ours.to_world(joint.anchor);
        let to = theirs.unwrap_or_default().to_world(hold_of(world, node, joint).point);
        let line = [ours.position, from, to, theirs.map_or(to, |theirs| theirs.position)];
        if Rect::around(line).intersects(&area) {
            marks.extend([Mark::Line(line.into(), JOINT), Mark::Dot(from, JOINT), Mark::Dot(to, JOINT)]);
            if let JointKind::Slider { axis, limits, .. } = joint.kind {
                let (along, (least, most)) =
                    ((ours.to_world(axis) - ours.position).normalize_or_zero(), limits.unwrap_or((-32.0, 32.0)));
                marks.push(Mark::Line(vec![to + along * least, to + along * most], JOINT));
            }
        }
    }
    for node in world.actors::<Collider>().filter(|&node| world.is_enabled::<Collider>(node)) {
        let root = root_of(world, node);
        let (Ok(collider), Ok(rigid)) = (world.of::<Collider>(node), world.of::<RigidBody>(root)) else { continue };
        let pose = pose_of(world, node);
        let primitive = collider.shape.primitive(collider.offset, &pose);
        if !primitive.bounds().intersects(&area) || node != root && collider.kind == ColliderKind::Trigger {
            continue;
        }
        let color = match rigid.kind {
            _ if rigid.asleep || !world.is_enabled::<RigidBody>(root) => ASLEEP,
            RigidKind::Dynamic => AWAKE,
            RigidKind::Kinematic => KINEMATIC,
            RigidKind::Fixed => FIXED,
        };
        marks.push(Mark::Line(outline(primitive, pose.rotation), color));
        if node == root {
            let ahead = pose.position + rigid.velocity / 10.0;
            marks.extend([Mark::Dot(pose.position, color), Mark::Line(vec![pose.position, ahead], color)]);
        }
    }
    marks
}

/// A circle has a spoke, so that its turning shows.
fn outline(primitive: Primitive, rotation: f32) -> Vec<Vec2> {
    let closed = |corners: [Vec2; 4]| corners.into_iter().chain([corners[0]]).collect();
    match primitive {
        Primitive::Box(rect) => closed(rect.corners()),
        Primitive::Quad(corners) => closed(corners),
        Primitive::Circle(center, radius) => {
            let rim = (0..=24).map(|nth| math::direction(rotation + nth as f32 * std::f32::consts::TAU / 24.0));
            rim.map(|direction| center + direction * radius).chain([center]).collect()
        }
    }
}
