//! Writing the solver's results to the controllers, and to the models, which must go on agreeing with those.

use callboard_core::{Actor, Inspect, Result, WorldCx};
use glam::Vec2;
use rapier2d::prelude::RigidBodyHandle;

use super::{
    RigidBody,
    model::Model,
    shapes::{angle, vec2},
    simulation::Simulation,
};
use crate::{
    Pose, Transform, math,
    transform::{pose_of, to_parent_space},
};

/// Moves a kinematic body by its velocity. The solver then follows it as it does any solid that is moved.
pub(super) fn drive(cx: &mut WorldCx, root: Actor, model: &mut Model, dt: f32) -> Result {
    let Some(RigidBody { velocity, angular_velocity, .. }) = model.rigid else { return Ok(()) };
    let dt = dt * model.time_scale;
    let rotation = (angular_velocity != 0.0).then(|| math::wrap_angle(model.rotation + angular_velocity * dt));
    place(cx, root, model.position + velocity * dt, rotation, model)
}

/// `moved` has at least the bodies that were awake, in any order and any number of times.
pub(super) fn write_all(cx: &mut WorldCx, simulation: &mut Simulation, moved: &[RigidBodyHandle]) -> Result {
    let mut is_done = Vec::new();
    for &body in moved {
        let index = body.into_raw_parts().0 as usize;
        is_done.resize(is_done.len().max(index + 1), false);
        if !std::mem::replace(&mut is_done[index], true) && simulation.entry(body).is_some_and(|it| it.model.depth == 0)
        {
            write(cx, simulation, body)?;
        }
    }
    // A body below another stays where it is in the world, even in its sleep. So it is written after its ancestors.
    let busy = simulation.busy.iter().filter_map(|&root| simulation.body_of_root(root));
    let mut nested: Vec<_> =
        busy.map(|(body, entry)| (entry.model.depth, body)).filter(|(depth, _)| *depth > 0).collect();
    nested.sort_by_key(|&(depth, _)| depth);
    for (_, body) in nested {
        write(cx, simulation, body)?;
    }
    super::joints::note_positions(cx)
}

fn write(cx: &mut WorldCx, simulation: &mut Simulation, handle: RigidBodyHandle) -> Result {
    let Some(body) = simulation.solver.0.bodies.get(handle).filter(|body| body.is_dynamic()) else { return Ok(()) };
    let (pose, asleep) = (*body.position(), body.is_sleeping());
    let (velocity, angular_velocity) = (vec2(body.linvel()), body.angvel());
    let Some(entry) = simulation.entry_mut(handle) else { return Ok(()) };
    let (root, model) = (entry.root, &mut entry.model);
    let Some(rigid) = &mut model.rigid else { return Ok(()) };
    let (scale, turns) = (model.time_scale, rigid.turns || rigid.angular_velocity != 0.0);
    if scale > 0.0 {
        (rigid.velocity, rigid.angular_velocity, rigid.asleep) = (velocity / scale, angular_velocity / scale, asleep);
        *cx.of_mut(root)? = *rigid;
        // An upright body keeps its exact angle, which the way through a sine and a cosine would not.
        place(cx, root, vec2(pose.translation), turns.then(|| angle(&pose.rotation)), model)?;
    } else if model.depth > 0 {
        place(cx, root, model.position, None, model)?;
    }
    Ok(())
}

/// Puts a root at a world position and rotation. The model gets those as they read back, after any rounding.
#[inline]
fn place(cx: &mut WorldCx, root: Actor, position: Vec2, rotation: Option<f32>, model: &mut Model) -> Result {
    let (parent, rotation) = (cx.parent(root), rotation.unwrap_or(model.rotation));
    let mut pose = Pose { position, rotation, scale: Vec2::ONE };
    let local = to_parent_space(cx, parent, pose);
    let transform = cx.of_mut::<Transform>(root)?;
    (transform.position, transform.rotation) = (local.position, local.rotation);
    if parent.is_some() {
        pose = pose_of(cx, root);
    }
    (model.position, model.rotation) = (pose.position, pose.rotation);
    Ok(())
}
