//! The resource that holds the solver, and how it is saved.

use std::sync::Arc;

use base64::prelude::*;
use callboard_core::{Actor, Error, Inspect, Result, WorldCx, tools::Merge};
use glam::Vec2;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::simulation::Simulation;
use crate::collision::{Key, rank};

/// Names the layout of a [`Simulation`]'s bytes: rapier's version, and a number to raise when a type of ours in it changes.
const SOLVER: &str = "rapier2d 0.36.1, 1";

/// Snapshots share it until it is next stepped, so a world in which all sleep pays nothing for them.
#[derive(Clone, Default)]
pub(super) struct Physics {
    /// `None` until the next tick builds it from the controllers.
    pub simulation: Option<Arc<Simulation>>,
    /// The pairs that touched in the last step, by [`rank`].
    pub touches: Arc<Vec<Touch>>,
    /// What bodies have done to dynamic ones in this tick.
    pub shoves: Vec<Touch>,
    /// Set by a patch.
    pub is_stale: bool,
    /// Set by a tick that took no step, after which every node must be compared with its model.
    pub has_waited: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Touch {
    /// The lower comes first.
    pub nodes: Key,
    /// What the second gave to the first.
    pub impulse: Vec2,
}

impl Touch {
    pub fn new((a, b): Key, impulse: Vec2) -> Self {
        if a < b { Self { nodes: (a, b), impulse } } else { Self { nodes: (b, a), impulse: -impulse } }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Physics")]
struct Saved {
    solver: String,
    /// In base64, so that a tool which shows or compares saves has one value and not millions.
    bytes: String,
    touches: Arc<Vec<Touch>>,
    shoves: Vec<Touch>,
    is_stale: bool,
    has_waited: bool,
}

impl Serialize for Physics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Only a checksum is not human-readable. It leaves the solver out, which would be most of its cost: a difference
        // there shows in the controllers by the next tick, or has no effect.
        let bytes = match &self.simulation {
            Some(simulation) if serializer.is_human_readable() => {
                postcard::to_allocvec(&**simulation).map_err(ser::Error::custom)?
            }
            _ => Vec::new(),
        };
        let Self { touches, shoves, is_stale, has_waited, .. } = self.clone();
        Saved { solver: SOLVER.into(), bytes: BASE64_STANDARD.encode(bytes), touches, shoves, is_stale, has_waited }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Physics {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Saved { solver, bytes, touches, shoves, is_stale, has_waited } = Saved::deserialize(deserializer)?;
        let decode =
            || -> Result<Simulation> { postcard::from_bytes(&BASE64_STANDARD.decode(&bytes)?).map_err(Error::msg) };
        let simulation = (solver == SOLVER && !bytes.is_empty()).then(decode).transpose();
        let simulation =
            simulation.map_err(|error| de::Error::custom(format_args!("the solver's bytes are damaged: {error}")))?;
        Ok(Self { simulation: simulation.map(Arc::new), touches, shoves, is_stale, has_waited })
    }
}

/// The solver knows tiles only by their name, and what sleeps may have lost its floor.
pub(super) fn rebuild_after_patch(cx: &mut WorldCx, _: &mut Merge) -> Result {
    cx.resource_mut::<Physics>()?.is_stale = true;
    Ok(())
}

/// Whether a node's collider is a part of a dynamic body. The solver then says which solids it touches.
#[inline]
pub(crate) fn is_solved(cx: &impl Inspect, node: Actor) -> bool {
    let simulation = cx.resource::<Physics>().ok().and_then(|physics| physics.simulation.as_ref());
    simulation.and_then(|simulation| simulation.member(node)).is_some_and(|member| member.is_solved)
}

/// The pairs that touched in the last step, in order.
pub(crate) fn solved_pairs(cx: &impl Inspect) -> impl Iterator<Item = Key> {
    let touches = cx.resource::<Physics>().map_or(&[][..], |physics| &physics.touches);
    touches.iter().map(|touch| touch.nodes)
}

/// The impulse that the second node gave to the first in the last tick that moved either.
pub(crate) fn impulse_on(cx: &impl Inspect, nodes: Key) -> Vec2 {
    let Ok(Physics { touches, shoves, .. }) = cx.resource() else { return Vec2::ZERO };
    let Touch { nodes, impulse: sign } = Touch::new(nodes, Vec2::ONE);
    let solved = touches.get(touches.partition_point(|touch| rank(touch.nodes) < rank(nodes)));
    solved.into_iter().chain(shoves).filter(|touch| touch.nodes == nodes).map(|touch| touch.impulse * sign).sum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_tag_names_the_version_of_rapier_that_is_built() {
        assert!(super::SOLVER.starts_with(&format!("rapier2d {},", rapier2d::VERSION)));
    }
}
