//! How fast time passes for a node, for a system that works on many at once.

use callboard_core::{Actor, Cull, Inspect};

/// A node's time scale without the world's. It is zero if the node is culled, or is stopped by a pause that `is_paused`.
pub(crate) fn time_scale_of(cx: &impl Inspect, node: Actor, is_paused: bool) -> f32 {
    let is_stopped = cx.is_culled(node, Cull::Simulation) || is_paused && !cx.runs_while_paused(node);
    cx.time_scale(node).filter(|_| !is_stopped).unwrap_or(0.0)
}
