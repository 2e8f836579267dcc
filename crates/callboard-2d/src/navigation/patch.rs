//! What agents do when a patch moves the ground under them.

use callboard_core::{Actor, Inspect, Result, WorldCx, tools::Merge};
use glam::Vec2;

use super::{Agent, Goal};

/// Drops every agent's path, and moves each goal that play has given by what `shift` says for that agent and point.
pub(crate) fn move_goals(cx: &mut WorldCx, merge: &Merge, shift: impl Fn(&WorldCx, Actor, Vec2) -> Vec2) -> Result {
    for node in cx.actors::<Agent>() {
        let was = cx.of::<Agent>(node)?.goal;
        let goal = match was {
            Goal::Point(point) if !merge.is_added(node) && !merge.follows_level(cx, node, "Agent", "goal") => {
                Goal::Point(point + shift(cx, node, point))
            }
            _ => was,
        };
        let agent = cx.of_mut::<Agent>(node)?;
        // One that has arrived must not hear so again.
        if agent.progress.goal == was {
            agent.progress.goal = goal;
        }
        agent.goal = goal;
        agent.progress.corners.clear();
    }
    Ok(())
}
