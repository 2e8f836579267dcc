use glam::Vec2;

use crate::math;

/// A position, rotation and scale in the world. A local point is scaled, then turned, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Where the local origin is.
    pub position: Vec2,
    /// In radians, clockwise on screen.
    pub rotation: f32,
    /// A negative factor mirrors.
    pub scale: Vec2,
}

impl Pose {
    /// At the origin, unturned and unscaled.
    pub const IDENTITY: Self = Self { position: Vec2::ZERO, rotation: 0.0, scale: Vec2::ONE };

    /// The world position of a local point.
    #[inline]
    pub fn to_world(&self, point: Vec2) -> Vec2 {
        self.position + math::rotate(point * self.scale, self.rotation)
    }

    /// The local point at a world position. An axis scaled to nothing gives 0.
    pub fn to_local(&self, position: Vec2) -> Vec2 {
        unscale(math::rotate(position - self.position, -self.rotation), self.scale)
    }

    /// The pose of a child. Its position is exact, but the shear of a turned child of a stretched parent is dropped.
    #[inline]
    pub(crate) fn of_child(&self, child: &Self) -> Self {
        Self {
            position: self.to_world(child.position),
            rotation: self.rotation + self.handedness() * child.rotation,
            scale: self.scale * child.scale,
        }
    }

    /// The inverse of [`Self::of_child`].
    pub(crate) fn child_at(&self, world: &Self) -> Self {
        Self {
            position: self.to_local(world.position),
            rotation: self.handedness() * (world.rotation - self.rotation),
            scale: unscale(world.scale, self.scale),
        }
    }

    /// Part of the way to `other`, turning the short way round. A change of mirroring happens at once.
    pub(crate) fn lerp(&self, other: &Self, fraction: f32) -> Self {
        if self == other {
            return *self;
        }
        let mirrored = (self.scale * other.scale).cmplt(Vec2::ZERO);
        Self {
            position: self.position + (other.position - self.position) * fraction,
            rotation: other.rotation - math::wrap_angle(other.rotation - self.rotation) * (1.0 - fraction),
            scale: Vec2::select(mirrored, other.scale, self.scale + (other.scale - self.scale) * fraction),
        }
    }

    fn handedness(&self) -> f32 {
        if self.scale.x * self.scale.y < 0.0 { -1.0 } else { 1.0 }
    }
}

fn unscale(vector: Vec2, scale: Vec2) -> Vec2 {
    Vec2::select(scale.cmpeq(Vec2::ZERO), Vec2::ZERO, vector / scale)
}

impl Default for Pose {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<Vec2> for Pose {
    fn from(position: Vec2) -> Self {
        Self { position, ..Self::IDENTITY }
    }
}
