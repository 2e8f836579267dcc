//! The solver's world, with the [`Model`] that each of its bodies was last given.

use std::collections::{BTreeMap, BTreeSet};

use callboard_core::{Actor, WorldCx};
use glam::Vec2;
use rapier2d::prelude::{self as rapier, RigidBodyHandle, RigidBodyType};
use serde::{Deserialize, Serialize};

use super::{
    RigidBody, RigidKind,
    contact_rules::{self, ContactRules},
    joints::JointModel,
    model::Model,
    rigid_body::Load,
    shapes::{self, vec2, vector},
    state::Touch,
};
use crate::math;

/// No edit may wait in it at the end of a tick, since rapier does not serialise those. So each is followed by a step.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Simulation {
    pub solver: Solver,
    /// By the index of the body's handle.
    entries: Vec<Option<Entry>>,
    /// By [`Actor::index`], each root and each node that has a part in one.
    members: BTreeMap<u32, Member>,
    /// By the index of the collider's handle.
    collider_nodes: Vec<Option<Actor>>,
    /// The roots that must be looked at in each tick, whether or not anything is written to them.
    pub busy: BTreeSet<Actor>,
    pub joints: BTreeMap<Actor, (JointModel, rapier::ImpulseJointHandle)>,
    /// The body that joints to the world hold on to.
    pub ground: Option<RigidBodyHandle>,
    /// Whether the models were read in a pause in which some bodies run.
    pub is_paused: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Solver(pub rapier::PhysicsWorld);

impl Clone for Solver {
    /// The pipelines are made afresh. They remember their last step, which is not the last of a restored world.
    fn clone(&self) -> Self {
        Self(rapier::PhysicsWorld {
            gravity: self.0.gravity,
            integration_parameters: self.0.integration_parameters,
            physics_pipeline: Default::default(),
            collision_pipeline: Default::default(),
            islands: self.0.islands.clone(),
            broad_phase: self.0.broad_phase.clone(),
            narrow_phase: self.0.narrow_phase.clone(),
            bodies: self.0.bodies.clone(),
            colliders: self.0.colliders.clone(),
            impulse_joints: self.0.impulse_joints.clone(),
            multibody_joints: self.0.multibody_joints.clone(),
            soft_bodies: self.0.soft_bodies.clone(),
            ccd_solver: Default::default(),
        })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub root: Actor,
    pub model: Model,
    /// Whether it has been given a motion or a force for one tick, which the next must take away.
    pub needs_reset: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Member {
    pub node: Actor,
    pub body: RigidBodyHandle,
    /// Whether its collider is a part of a dynamic body.
    pub is_solved: bool,
}

fn slot<T>(list: &mut Vec<Option<T>>, (index, _): (u32, u32)) -> &mut Option<T> {
    if list.len() <= index as usize {
        list.resize_with(index as usize + 1, || None);
    }
    &mut list[index as usize]
}

impl Simulation {
    pub fn new(units_per_meter: f32) -> Self {
        let mut simulation = Self::default();
        simulation.solver.0.integration_parameters.length_unit = units_per_meter;
        simulation
    }

    /// Whichever node has or had this one's index.
    pub fn member_at(&self, node: Actor) -> Option<&Member> {
        self.members.get(&node.index())
    }

    pub fn member(&self, node: Actor) -> Option<&Member> {
        self.member_at(node).filter(|member| member.node == node)
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.members.values()
    }

    pub fn entry(&self, body: RigidBodyHandle) -> Option<&Entry> {
        self.entries.get(body.into_raw_parts().0 as usize)?.as_ref()
    }

    pub fn entry_mut(&mut self, body: RigidBodyHandle) -> Option<&mut Entry> {
        self.entries.get_mut(body.into_raw_parts().0 as usize)?.as_mut()
    }

    pub fn body_of_root(&self, root: Actor) -> Option<(RigidBodyHandle, &Entry)> {
        let body = self.member(root)?.body;
        Some((body, self.entry(body).filter(|entry| entry.root == root)?))
    }

    /// Takes away a root's colliders, and without `keeps_body` the rest of it.
    pub fn strip(&mut self, root: Actor, keeps_body: bool) {
        let Some((body, _)) = self.body_of_root(root) else { return };
        let Self { solver: Solver(solver), entries, members, busy, .. } = self;
        let entry = slot(entries, body.into_raw_parts());
        for part in entry.iter_mut().flat_map(|entry| entry.model.parts.drain(..)).filter(|part| part.node != root) {
            members.remove(&part.node.index());
        }
        for collider in solver.bodies[body].colliders().to_vec() {
            solver.remove_collider(collider);
        }
        if !keeps_body {
            *entry = None;
            members.remove(&root.index());
            busy.remove(&root);
            solver.remove_body(body);
        }
    }

    /// Gives a root its model, and returns its body. Unless it `has_colliders` that fit, it must have none.
    ///
    /// The forces are used up, and so are the impulses unless its time stands still.
    pub fn set(
        &mut self,
        cx: &WorldCx,
        root: Actor,
        mut model: Model,
        has_colliders: bool,
        dt: f32,
    ) -> RigidBodyHandle {
        let body = self.body_of_root(root).map(|(body, _)| body).unwrap_or_else(|| {
            self.solver
                .0
                .insert_body(rapier::RigidBodyBuilder::fixed().pose(shapes::pose(model.position, model.rotation)))
        });
        let old = slot(&mut self.entries, body.into_raw_parts()).take().map(|entry| entry.model);
        if !has_colliders {
            self.add_colliders(cx, root, body, &model);
        }
        let material = |model: &Model| model.rigid.map(|rigid| (rigid.kind, rigid.mass, rigid.friction, rigid.bounce));
        if !has_colliders || old.as_ref().and_then(material) != material(&model) {
            self.set_material(body, &model);
        }

        let top_speed = self.solver.0.integration_parameters.max_linear_velocity();
        let target = &mut self.solver.0.bodies[body];
        let needs_reset = match model.of_kind(RigidKind::Dynamic) {
            Some(rigid) => set_dynamic(target, rigid, &model, old.as_ref()),
            None => set_solid(target, &model, old.as_ref(), dt, top_speed),
        };
        let keeps_impulse = model.is_dynamic() && model.time_scale == 0.0;
        if let Some(rigid) = &mut model.rigid {
            (rigid.force, rigid.asleep) = (Load::default(), false);
            rigid.impulse = if keeps_impulse { rigid.impulse } else { Load::default() };
        }
        if needs_reset || model.has_work() || model.depth > 0 {
            self.busy.insert(root);
        } else {
            self.busy.remove(&root);
        }
        *slot(&mut self.entries, body.into_raw_parts()) = Some(Entry { root, model, needs_reset });
        body
    }

    fn add_colliders(&mut self, cx: &WorldCx, root: Actor, body: RigidBodyHandle, model: &Model) {
        self.members.insert(root.index(), Member { node: root, body, is_solved: false });
        for part in &model.parts {
            self.members.insert(part.node.index(), Member { node: part.node, body, is_solved: model.is_dynamic() });
            for piece in shapes::pieces(cx, &part.form) {
                let collider = rapier::ColliderBuilder::new(piece.shape)
                    .position(piece.pose)
                    .density(0.0)
                    .friction_combine_rule(rapier::CoefficientCombineRule::Min)
                    .restitution_combine_rule(rapier::CoefficientCombineRule::Max);
                let collider =
                    contact_rules::mark(collider, piece.kind, part.class, model.is_dynamic(), model.is_character);
                let handle = self.solver.0.insert_collider(collider, Some(body));
                *slot(&mut self.collider_nodes, handle.into_raw_parts()) = Some(part.node);
            }
        }
    }

    fn set_material(&mut self, body: RigidBodyHandle, model: &Model) {
        let rapier::PhysicsWorld { bodies, colliders, integration_parameters, .. } = &mut self.solver.0;
        let (body, mut spread) = (&mut bodies[body], rapier::MassProperties::default());
        for &handle in body.colliders() {
            let collider = &mut colliders[handle];
            // A plain solid leaves both to the body that meets it.
            collider.set_friction(model.rigid.map_or(super::MAX_NUMBER, |rigid| rigid.friction));
            collider.set_restitution(model.rigid.map_or(0.0, |rigid| rigid.bounce));
            if let Some(pose) = collider.position_wrt_parent().filter(|_| model.is_dynamic()) {
                spread += collider.shape().mass_properties(1.0).transform_by(pose);
            }
        }
        if let Some(rigid) = model.of_kind(RigidKind::Dynamic) {
            if body.colliders().is_empty() {
                spread = rapier::MassProperties::from_ball(1.0, integration_parameters.length_unit / 4.0);
            }
            spread.set_mass(rigid.mass, true);
        }
        body.set_additional_mass_properties(spread, true);
        body.recompute_mass_properties_from_colliders(colliders);
    }

    /// Steps once, and adds the pairs that touch to a list.
    pub fn step(&mut self, dt: f32, touches: &mut Vec<Touch>) {
        let solver = &mut self.solver.0;
        solver.integration_parameters.dt = dt;
        if !solver.impulse_joints.is_empty() {
            // The pipeline reuses what it has worked out for joints, which rounds otherwise than a copy's new pipeline does.
            solver.physics_pipeline = Default::default();
        }
        let slop = solver.integration_parameters.prediction_distance();
        solver.step_with_events(&ContactRules { dt, slop, has_floors: solver.gravity.y > 0.0 }, &());

        let node = |collider: rapier::ColliderHandle| self.collider_nodes[collider.into_raw_parts().0 as usize];
        for pair in solver.narrow_phase.contact_pairs() {
            let mut impulse = None;
            for manifold in pair.manifolds() {
                let rapier::ContactManifoldData { solver_contacts, solver_flags, normal, .. } = &manifold.data;
                if !solver_contacts.is_empty() && solver_flags.contains(rapier::SolverFlags::COMPUTE_RIGID_IMPULSES) {
                    let size: f32 = manifold.points.iter().map(|point| point.data.impulse).sum();
                    *impulse.get_or_insert(Vec2::ZERO) -= vec2(*normal) * size;
                }
            }
            if let (Some(impulse), Some(a), Some(b)) = (impulse, node(pair.collider1), node(pair.collider2)) {
                touches.push(Touch::new((a, b), impulse));
            }
        }
    }
}

/// Says whether it gave the body a force.
///
/// The solver has one clock. A body on a slower one is given the velocities and forces that make it go the same way in
/// more time, and one whose time stands still has an infinite mass.
fn set_dynamic(body: &mut rapier::RigidBody, rigid: &RigidBody, model: &Model, old: Option<&Model>) -> bool {
    let scale = model.time_scale;
    body.set_body_type(RigidBodyType::Dynamic, true);
    if old.is_none_or(|old| !old.is_dynamic() || (old.position, old.rotation) != (model.position, model.rotation)) {
        body.set_position(shapes::pose(model.position, model.rotation), true);
    }
    let locked = match rigid.turns {
        _ if scale == 0.0 => rapier::LockedAxes::all(),
        true => rapier::LockedAxes::empty(),
        false => rapier::LockedAxes::ROTATION_LOCKED,
    };
    body.set_locked_axes(locked, true);
    body.set_linvel(vector(rigid.velocity * scale), true);
    body.set_angvel(rigid.angular_velocity * scale, true);
    body.set_linear_damping(rigid.damping * scale);
    body.set_angular_damping(rigid.angular_damping * scale);
    body.set_gravity_scale(rigid.gravity_scale * scale * scale, true);
    body.enable_ccd(rigid.continuous);
    let limits =
        if rigid.sleeps { rapier::RigidBodyActivation::active() } else { rapier::RigidBodyActivation::cannot_sleep() };
    let activation = body.activation_mut();
    // Slow motion must not pass for rest.
    let slowness = if scale > 0.0 { math::min(scale, 1.0) } else { 1.0 };
    activation.normalized_linear_threshold = limits.normalized_linear_threshold * slowness;
    activation.angular_threshold = limits.angular_threshold * slowness;
    activation.time_until_sleep = limits.time_until_sleep / slowness;
    body.wake_up(true);

    body.reset_forces(false);
    body.reset_torques(false);
    if scale == 0.0 {
        return false;
    }
    let center = vec2(body.center_of_mass() - body.translation());
    let [(impulse, angular_impulse), (force, torque)] = [rigid.impulse, rigid.force].map(|load| load.about(center));
    body.apply_impulse(vector(impulse * scale), false);
    body.apply_torque_impulse(angular_impulse * scale, false);
    body.add_force(vector(force * (scale * scale)), false);
    body.add_torque(torque * scale * scale, false);
    !rigid.force.is_zero()
}

/// Says whether it set the body in motion, which it does to take it to its new pose over `dt`. That lets friction carry
/// what lies on it. A jump that no motion could make is taken at once.
fn set_solid(body: &mut rapier::RigidBody, model: &Model, old: Option<&Model>, dt: f32, top_speed: f32) -> bool {
    let way = model.position - vec2(body.translation());
    let turn = math::wrap_angle(model.rotation - shapes::angle(body.rotation()));
    let has_moved = |old: &Model| (old.position, old.rotation) != (model.position, model.rotation);
    let moves = !model.is_character
        && old.is_some_and(|old| old.continuity == model.continuity && has_moved(old))
        && way.length() < top_speed * dt
        && turn.abs() < std::f32::consts::FRAC_PI_4;
    body.set_locked_axes(rapier::LockedAxes::empty(), false);
    if moves {
        body.set_body_type(RigidBodyType::KinematicVelocityBased, true);
        body.set_linvel(vector(way / dt), true);
        body.set_angvel(turn / dt, true);
    } else {
        body.set_body_type(RigidBodyType::Fixed, true);
        body.set_position(shapes::pose(model.position, model.rotation), true);
    }
    moves
}
