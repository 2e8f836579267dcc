//! The controller of a joint.

use callboard_core::{Actor, Controller, Describe, FieldHint};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{MAX_NUMBER, check_range};

/// How a [`Joint`] holds. Limits are the least and the most that it may move from where it took hold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum JointKind {
    /// The anchors stay together, and it turns about them.
    Hinge {
        /// In radians, from -π to π.
        #[serde(default)]
        limits: Option<(f32, f32)>,
        /// What drives it.
        #[serde(default)]
        motor: Option<Motor>,
    },
    /// It slides along a line, and does not turn.
    Slider {
        /// The line's direction on the joint's node.
        axis: Vec2,
        /// In world units.
        #[serde(default)]
        limits: Option<(f32, f32)>,
        /// What drives it.
        #[serde(default)]
        motor: Option<Motor>,
    },
    /// The anchors stay no further apart than a length.
    Rope {
        /// In world units.
        length: f32,
    },
    /// The anchors are pulled or pushed to a distance.
    Spring {
        /// The distance at rest.
        length: f32,
        /// The force for each unit that it is stretched.
        stiffness: f32,
        /// The force against each unit a second of stretching.
        damping: f32,
    },
}

/// Drives a hinge or a slider.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Motor {
    /// In radians or units a second.
    pub speed: f32,
    /// The most torque or force that it has.
    pub strength: f32,
}

/// Joins its node's [`RigidBody`](super::RigidBody) to another node, or to the world. For several, use parts.
///
/// Every field may be written at any time. While it is disabled it does not hold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Joint {
    /// How it holds; as a free hinge unless set.
    pub kind: JointKind,
    /// The other node, or `None` for the world. Only one of the two needs a rigid body.
    pub to: Option<Actor>,
    /// Where it holds its own node.
    pub anchor: Vec2,
    /// Where it holds the other node; or for the world, how far that spot is from its own node as it takes hold.
    ///
    /// With `None`, a rope or a spring holds the other node's origin. Any other joint holds where `anchor` then is.
    pub other_anchor: Option<Vec2>,
    /// Whether the two still collide with each other.
    pub collides: bool,
    pub(super) hold: Option<Hold>,
}

/// What a joint has measured as it took hold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Hold {
    /// The joint's fields at that time. If one has changed, it takes hold anew.
    pub to: Option<Actor>,
    pub anchor: Vec2,
    pub other_anchor: Option<Vec2>,
    /// On the other node, or in the world.
    pub point: Vec2,
    /// How far its own node was turned from the other.
    pub angle: f32,
    /// For a joint to the world, where its node was last seen, so that `point` can follow a teleport.
    pub position: Vec2,
    pub continuity: u32,
}

/// Sent to a joint's actor when the node that it held has ended. The joint is then disabled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JointBroken {
    /// The node with the joint.
    pub part: Actor,
    /// The node that has ended.
    pub other: Actor,
}

impl Default for Joint {
    fn default() -> Self {
        Self::new(JointKind::Hinge { limits: None, motor: None })
    }
}

impl Joint {
    /// A joint of any kind, at its node's origin and to the world.
    pub fn new(kind: JointKind) -> Self {
        Self { kind, to: None, anchor: Vec2::ZERO, other_anchor: None, collides: false, hold: None }
    }

    /// A free hinge.
    pub fn hinge() -> Self {
        Self::default()
    }

    /// A free slider.
    pub fn slider(axis: Vec2) -> Self {
        Self::new(JointKind::Slider { axis, limits: None, motor: None })
    }

    /// A rope, whose ends collide.
    pub fn rope(length: f32) -> Self {
        Self { collides: true, ..Self::new(JointKind::Rope { length }) }
    }

    /// A spring, whose ends collide.
    pub fn spring(length: f32, stiffness: f32, damping: f32) -> Self {
        Self { collides: true, ..Self::new(JointKind::Spring { length, stiffness, damping }) }
    }

    /// The same, to another node.
    #[must_use]
    pub fn to(self, other: Actor) -> Self {
        Self { to: Some(other), ..self }
    }

    /// The same, at another point of its own node.
    #[must_use]
    pub fn anchor(self, anchor: Vec2) -> Self {
        Self { anchor, ..self }
    }

    /// The same, at a given point of the other node or of the world.
    #[must_use]
    pub fn other_anchor(self, other_anchor: Vec2) -> Self {
        Self { other_anchor: Some(other_anchor), ..self }
    }

    /// Says why the solver cannot take it.
    pub(super) fn check(&self) -> Result<(), String> {
        let (ours, theirs) = (self.anchor, self.other_anchor.unwrap_or_default());
        check_range(-MAX_NUMBER, [("anchor", ours.x), ("anchor", ours.y)])?;
        check_range(-MAX_NUMBER, [("other_anchor", theirs.x), ("other_anchor", theirs.y)])?;
        let (limits, motor) = match self.kind {
            JointKind::Rope { length } => return check_range(1e-3, [("length", length)]),
            JointKind::Spring { length, stiffness, damping } => {
                return check_range(0.0, [("length", length), ("stiffness", stiffness), ("damping", damping)]);
            }
            JointKind::Hinge { limits, motor } => (limits, motor),
            JointKind::Slider { axis, limits, motor } => {
                check_range(1e-6, [("axis's length", axis.length())])?;
                (limits, motor)
            }
        };
        if let Some((least, most)) = limits {
            check_range(-MAX_NUMBER, [("lower limit", least)])?;
            check_range(least, [("upper limit", most)])?;
        }
        if let Some(Motor { speed, strength }) = motor {
            check_range(-MAX_NUMBER, [("motor's speed", speed)])?;
            check_range(0.0, [("motor's strength", strength)])?;
        }
        Ok(())
    }
}

impl Controller for Joint {
    fn describe(this: &mut Describe<Self>) {
        this.hint("anchor", FieldHint::Point)
            .hint("kind.Hinge.limits", FieldHint::Angle)
            .hint("kind.Hinge.motor.speed", FieldHint::Angle)
            .hint("hold", FieldHint::Internal);
    }
}
