//! Which of the solver's contacts hold: the rules of triggers, one-way platforms, characters and seams.

use rapier2d::{
    parry::query::{ShapeCastOptions, cast_shapes},
    prelude as rapier,
};

use super::shapes::vec2;
use crate::{
    ColliderKind,
    collision::{Class, blocks},
    math,
};

/// The flags in a collider's `user_data`.
const ONE_WAY: u128 = 1;
const CHARACTER: u128 = 2;
/// A manifold's `user_data` once a body has landed on a one-way platform, after which it may sink in by any depth.
const LANDED: u32 = 1;

/// Gives a collider what the rules need to know of it. A pair of dynamic solids needs no rule, and is the cheaper for it.
pub(super) fn mark(
    collider: rapier::ColliderBuilder,
    kind: ColliderKind,
    class: Class,
    is_dynamic: bool,
    is_character: bool,
) -> rapier::ColliderBuilder {
    let groups = |memberships, filter| {
        let [memberships, filter] = [memberships, filter].map(rapier::Group::from_bits_retain);
        rapier::InteractionGroups::new(memberships, filter, rapier::InteractionTestMode::And)
    };
    let hooks = match is_dynamic && kind != ColliderKind::OneWay {
        true => rapier::ActiveHooks::empty(),
        false => rapier::ActiveHooks::MODIFY_SOLVER_CONTACTS | rapier::ActiveHooks::FILTER_CONTACT_PAIRS,
    };
    collider
        .collision_groups(groups(1 << class.layer.number(), class.mask.bits()))
        // Two triggers pass through each other.
        .solver_groups(if kind == ColliderKind::Trigger { groups(0b10, 0b01) } else { groups(0b01, 0b11) })
        .active_hooks(hooks)
        .user_data(if kind == ColliderKind::OneWay { ONE_WAY } else { 0 } | if is_character { CHARACTER } else { 0 })
}

pub(super) struct ContactRules {
    pub dt: f32,
    /// The gap within which the solver takes two shapes to touch.
    pub slop: f32,
    /// Whether characters stand on what is below them, as they do not when seen from above.
    pub has_floors: bool,
}

/// One of the two colliders of a contact.
struct Side<'a> {
    collider: &'a rapier::Collider,
    body: &'a rapier::RigidBody,
}

impl<'a> Side<'a> {
    fn both(
        bodies: &'a rapier::RigidBodySet,
        colliders: &'a rapier::ColliderSet,
        handles: [rapier::ColliderHandle; 2],
    ) -> Option<[Self; 2]> {
        let side = |handle| {
            let collider = colliders.get(handle)?;
            Some(Self { collider, body: bodies.get(collider.parent()?)? })
        };
        Some([side(handles[0])?, side(handles[1])?])
    }

    fn is(&self, flag: u128) -> bool {
        self.collider.user_data & flag != 0
    }

    fn is_solid(&self) -> bool {
        !self.is(ONE_WAY) && self.collider.solver_groups().memberships.bits() == 0b01
    }

    /// Whether this side can stop the other at all. A one-way platform cannot while the other's middle is below its top,
    /// which also keeps continuous collision from stopping what comes from below or from the side.
    fn may_stop(&self, other: &Self) -> bool {
        let is_above = || {
            let bounds = self.collider.compute_aabb();
            let is_level = self.collider.shape().as_cuboid().is_some() && self.collider.rotation().im == 0.0;
            other.collider.translation().y <= if is_level { bounds.mins.y } else { bounds.maxs.y }
        };
        other.body.is_dynamic() && (self.is_solid() || self.is(ONE_WAY) && is_above())
    }
}

impl rapier::PhysicsHooks for ContactRules {
    fn filter_contact_pair(&self, pair: &rapier::PairFilterContext) -> Option<rapier::SolverFlags> {
        let [a, b] = Side::both(pair.bodies, pair.colliders, [pair.collider1, pair.collider2])?;
        ((a.may_stop(&b) || b.may_stop(&a)) && !self.only_grazes(&a, &b)).then(rapier::SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut rapier::ContactModificationContext) {
        let sides = Side::both(context.bodies, context.colliders, [context.collider1, context.collider2]);
        let (Some([a, b]), Some(contact)) = (sides, context.rigid_mut()) else { return };
        let holds = !contact.solver_contacts.is_empty()
            && !self.is_seam(contact, [&a, &b])
            && (self.stops(&a, &b, 1.0, contact) || self.stops(&b, &a, -1.0, contact));
        *contact.user_data = if holds { LANDED } else { 0 };
        if !holds {
            contact.solver_contacts.clear();
        }
    }
}

impl ContactRules {
    /// `sign` turns the contact's normal to point from `obstacle` to `mover`.
    fn stops(&self, obstacle: &Side, mover: &Side, sign: f32, contact: &rapier::ModifiableManifold) -> bool {
        let normal = vec2(*contact.normal) * sign;
        // A character is carried by what it stands on, and must not hold that down.
        if !obstacle.may_stop(mover) || self.has_floors && obstacle.is(CHARACTER) && normal.y > 0.5 {
            return false;
        }
        let lands = || {
            let approach = (vec2(obstacle.body.linvel()) - vec2(mover.body.linvel())).dot(normal);
            let deepest = 3.0 * self.slop + math::max(approach, 0.0) * self.dt;
            *contact.user_data == LANDED || contact.solver_contacts.iter().all(|point| -point.dist <= deepest)
        };
        obstacle.is_solid() || blocks(ColliderKind::OneWay, normal) && lands()
    }

    /// Whether continuous collision is asking about a fast box or circle that merely skims what stands still. That would stop
    /// it for the rest of the step at each seam of a floor.
    fn only_grazes(&self, mover: &Side, obstacle: &Side) -> bool {
        // Only in continuous collision does a body have a next position, and its collider then comes first.
        let (from, to) = (mover.body.position(), mover.body.next_position());
        let Some(offset) = mover.collider.position_wrt_parent().filter(|_| from != to && obstacle.body.is_fixed())
        else {
            return false;
        };
        let (from, to, shape) = (from * offset, to * offset, mover.collider.shape());
        let misses = |core: &dyn rapier::Shape| {
            let (way, theirs) = (to.translation - from.translation, obstacle.collider);
            let options = ShapeCastOptions::with_max_time_of_impact(1.0);
            matches!(
                cast_shapes(&from, way, core, theirs.position(), rapier::Vector::ZERO, theirs.shape(), options),
                Ok(None)
            )
        };
        let skin = math::min(self.slop, shape.ccd_thickness() / 4.0);
        match shape.as_typed_shape() {
            rapier::TypedShape::Ball(ball) => misses(&rapier::Ball::new(ball.radius - skin)),
            rapier::TypedShape::Cuboid(&rapier::Cuboid { half_extents }) => {
                let swing = (to.rotation * half_extents).distance(from.rotation * half_extents);
                swing < skin && misses(&rapier::Cuboid::new(half_extents - skin))
            }
            _ => false,
        }
    }

    /// Whether two faces meet only by their very corners, as a crate's side meets that of the next slab in a level floor.
    fn is_seam(&self, contact: &rapier::ModifiableManifold, sides: [&Side; 2]) -> bool {
        let [first, second] = &contact.manifold.points[..] else { return false };
        let overlap = (first.local_p1 - second.local_p1).perp_dot(contact.manifold.local_n1).abs();
        overlap < self.slop && sides.iter().all(|side| overlap < side.collider.shape().ccd_thickness() / 2.0)
    }
}
