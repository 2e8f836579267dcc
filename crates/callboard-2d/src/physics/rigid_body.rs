//! The controller of a rigid body.

use callboard_core::{Controller, Describe, FieldHint};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{MAX_NUMBER, check_range};
use crate::{Body, Transform};

/// What moves a [`RigidBody`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RigidKind {
    /// Gravity, forces, contacts and joints.
    #[default]
    Dynamic,
    /// Its own velocity, whatever is in the way.
    Kinematic,
    /// Nothing. It is like any solid, but has a friction and a bounce of its own.
    Fixed,
}

/// Makes an actor fall, tumble and bounce. Its shape is its own collider and those below it that are not triggers.
///
/// Every field may be written at any time, and so may its [`Transform`]. While it is disabled, its colliders stand still.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RigidBody {
    /// What moves it.
    pub kind: RigidKind,
    /// It is spread evenly over the body's shape; 1 unless set.
    pub mass: f32,
    /// 0 is ice, and 1 is rubber; 0.5 unless set. Of two that touch, the lower counts.
    pub friction: f32,
    /// How much of its speed it keeps in a bounce, from 0 to 1. Of two that touch, the higher counts.
    pub bounce: f32,
    /// Slows it as water would: at 1 it loses about two thirds of its speed in a second.
    pub damping: f32,
    /// The same for its turning.
    pub angular_damping: f32,
    /// How strongly gravity pulls on it; 1 unless set.
    pub gravity_scale: f32,
    /// In world units a second.
    pub velocity: Vec2,
    /// In radians a second, clockwise on screen.
    pub angular_velocity: f32,
    /// Whether contacts and joints can turn it; they can unless set.
    pub turns: bool,
    /// Keeps a fast body from passing through those that move. None passes through what stands still.
    pub continuous: bool,
    /// Whether it is left out of the work once it has come to rest; it is unless set.
    pub sleeps: bool,
    pub(super) asleep: bool,
    pub(super) force: Load,
    pub(super) impulse: Load,
}

/// The forces or the impulses that wait for the next step, which is the first to know the centre of mass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Load {
    pub at_center: Vec2,
    /// This acts at the node's position.
    pub at_origin: Vec2,
    pub torque: f32,
}

impl Load {
    pub fn is_zero(&self) -> bool {
        *self == Self::default()
    }

    fn add_at(&mut self, amount: Vec2, offset: Vec2) {
        self.at_origin += amount;
        self.torque += offset.perp_dot(amount);
    }

    /// The whole of it, and its torque about a centre of mass that is this far from the node.
    pub fn about(&self, center: Vec2) -> (Vec2, f32) {
        (self.at_center + self.at_origin, self.torque - center.perp_dot(self.at_origin))
    }

    fn size(&self) -> f32 {
        (self.at_center.abs() + self.at_origin.abs()).element_sum() + self.torque.abs()
    }
}

impl Default for RigidBody {
    fn default() -> Self {
        Self {
            kind: RigidKind::Dynamic,
            mass: 1.0,
            friction: 0.5,
            bounce: 0.0,
            damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            velocity: Vec2::ZERO,
            angular_velocity: 0.0,
            turns: true,
            continuous: false,
            sleeps: true,
            asleep: false,
            force: Load::default(),
            impulse: Load::default(),
        }
    }
}

impl RigidBody {
    /// The order of physics within `simulate`, which is just before that of a [`Body`].
    pub const ORDER: i32 = Body::ORDER - 1;

    /// A body of this kind.
    pub fn new(kind: RigidKind) -> Self {
        Self { kind, ..Self::default() }
    }

    /// The same, with a mass.
    #[must_use]
    pub fn mass(self, mass: f32) -> Self {
        Self { mass, ..self }
    }

    /// The same, with a friction.
    #[must_use]
    pub fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// The same, with a bounce.
    #[must_use]
    pub fn bounce(self, bounce: f32) -> Self {
        Self { bounce, ..self }
    }

    /// The same, with this damping of both its motion and its turning. Seen from above, that is the floor's friction.
    #[must_use]
    pub fn damping(self, damping: f32) -> Self {
        Self { damping, angular_damping: damping, ..self }
    }

    /// The same, with a velocity.
    #[must_use]
    pub fn velocity(self, velocity: Vec2) -> Self {
        Self { velocity, ..self }
    }

    /// The same, never turning.
    #[must_use]
    pub fn upright(self) -> Self {
        Self { turns: false, ..self }
    }

    /// The same, with continuous collision against moving bodies.
    #[must_use]
    pub fn continuous(self) -> Self {
        Self { continuous: true, ..self }
    }

    /// Pushes it for one tick.
    pub fn add_force(&mut self, force: Vec2) {
        self.force.at_center += force;
    }

    /// Pushes it for one tick, at a point that is `offset` from the node's position along the world's axes.
    pub fn add_force_at(&mut self, force: Vec2, offset: Vec2) {
        self.force.add_at(force, offset);
    }

    /// Turns it clockwise for one tick.
    pub fn add_torque(&mut self, torque: f32) {
        self.force.torque += torque;
    }

    /// Strikes it, which adds `impulse / mass` to its velocity when its time next passes.
    pub fn add_impulse(&mut self, impulse: Vec2) {
        self.impulse.at_center += impulse;
    }

    /// Strikes it at a point that is `offset` from the node's position along the world's axes.
    pub fn add_impulse_at(&mut self, impulse: Vec2, offset: Vec2) {
        self.impulse.add_at(impulse, offset);
    }

    /// Whether it has come to rest. A contact wakes it, and so does any change to it or to what it lies on.
    pub fn is_asleep(&self) -> bool {
        self.asleep
    }

    /// Says why the solver cannot take it.
    pub(super) fn check(&self) -> Result<(), String> {
        check_range(1e-6, [("mass", self.mass)])?;
        check_range(0.0, [("friction", self.friction), ("bounce", self.bounce), ("damping", self.damping)])?;
        check_range(0.0, [("angular_damping", self.angular_damping)])?;
        check_range(0.0, [("force", self.force.size()), ("impulse", self.impulse.size())])?;
        check_range(-MAX_NUMBER, [("velocity", self.velocity.x), ("velocity", self.velocity.y)])?;
        check_range(-MAX_NUMBER, [("angular_velocity", self.angular_velocity), ("gravity_scale", self.gravity_scale)])
    }
}

impl Controller for RigidBody {
    fn describe(this: &mut Describe<Self>) {
        this.hint("angular_velocity", FieldHint::Angle)
            .hint("asleep", FieldHint::Internal)
            .hint("force", FieldHint::Internal)
            .hint("impulse", FieldHint::Internal);
        this.requires::<Transform>();
    }
}
