//! How a [`Body`](crate::Body) pushes a dynamic body, and weighs on one.

use callboard_core::{Inspect, Result, WorldCx};

use super::{
    RigidBody,
    shapes::vec2,
    state::{Physics, Touch},
};
use crate::{collision::Shove, math};

/// Treats the meeting as a collision with no bounce, and returns the speed that the shover is left with.
pub(crate) fn shove(cx: &mut WorldCx, shove: &Shove) -> Result<f32> {
    let &Shove { nodes, mass, velocity, is_riding, point, direction } = shove;
    let Some(simulation) = &cx.resource::<Physics>()?.simulation else { return Ok(0.0) };
    let Some(handle) = simulation.member(nodes.1).map(|member| member.body) else { return Ok(0.0) };
    let (Some(entry), body) = (simulation.entry(handle), &simulation.solver.0.bodies[handle]) else { return Ok(0.0) };
    let (root, origin) = (entry.root, entry.model.position);
    let Some(rigid) = cx.of::<RigidBody>(root).ok().filter(|_| entry.model.time_scale > 0.0) else { return Ok(0.0) };

    let (center, properties) = (vec2(body.center_of_mass() - body.translation()), body.mass_properties());
    let (inverse_mass, inverse_inertia) = (properties.effective_inv_mass.x, properties.effective_world_inv_inertia);
    // Others may have shoved it already in this tick.
    let (impulse, angular_impulse) = rigid.impulse.about(center);
    let lever = (point - origin - center).perp_dot(direction);
    let their_speed = (rigid.velocity + impulse * inverse_mass).dot(direction)
        + (rigid.angular_velocity + angular_impulse * inverse_inertia) * lever;
    let our_speed = velocity.dot(direction);
    let closing = if is_riding { our_speed } else { our_speed - their_speed };
    let size = closing / (1.0 / mass + inverse_mass + lever * lever * inverse_inertia);
    if !(size > 0.0 && size.is_finite()) {
        return Ok(math::max(our_speed, 0.0));
    }
    cx.of_mut::<RigidBody>(root)?.add_impulse_at(direction * size, point - origin);
    cx.resource_mut::<Physics>()?.shoves.push(Touch::new(nodes, -direction * size));
    Ok(math::max(our_speed - size / mass, 0.0))
}
