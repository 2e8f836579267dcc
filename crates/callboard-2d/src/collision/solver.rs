//! What collision asks of the rigid bodies' solver. Without the feature `physics`, there are no such bodies.

#[cfg(feature = "physics")]
pub(super) use crate::physics::{is_solved, shove, solved_pairs};

#[cfg(not(feature = "physics"))]
#[inline]
pub(super) fn is_solved(_: &impl callboard_core::Inspect, _: callboard_core::Actor) -> bool {
    false
}

#[cfg(not(feature = "physics"))]
pub(super) fn solved_pairs(_: &impl callboard_core::Inspect) -> impl Iterator<Item = super::Key> {
    std::iter::empty()
}

#[cfg(not(feature = "physics"))]
pub(super) fn shove(_: &mut callboard_core::WorldCx, _: &Shove) -> callboard_core::Result<f32> {
    Ok(0.0)
}

/// A [`Body`](crate::Body) that has run into a dynamic rigid body, or stands on one.
#[cfg_attr(not(feature = "physics"), expect(dead_code, reason = "nothing can be shoved"))]
pub(crate) struct Shove {
    /// The node with the `Body`, and the one with the collider that it met.
    pub nodes: super::Key,
    pub mass: f32,
    pub velocity: glam::Vec2,
    /// Whether it has been carried by what it met, so that its velocity is relative to that.
    pub is_riding: bool,
    pub point: glam::Vec2,
    /// The unit direction in which it presses.
    pub direction: glam::Vec2,
}
