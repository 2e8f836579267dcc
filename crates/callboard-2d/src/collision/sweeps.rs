//! Keeping each swept collider's starting point, which is state.

use callboard_core::{Actor, DescribeSystem, Inspect, Phase, Result, Stage, System, WorldCx};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Scene, carry};
use crate::{
    Collider,
    transform::{continuity_hash, pose_of},
};

/// Where a node was when contacts were last found, and its [`continuity_hash`] then.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SweepStart {
    position: Vec2,
    #[serde(rename = "journey")]
    continuity: u32,
}

impl SweepStart {
    /// The start of a sweep from where the node is now; none unless its collider is swept, enabled and playing.
    #[inline]
    pub fn now(cx: &impl Inspect, node: Actor, collider: &Collider) -> Option<Self> {
        let sweeps = collider.swept && cx.is_enabled::<Collider>(node) && cx.stage(node) == Stage::Playing;
        sweeps.then(|| Self { position: pose_of(cx, node).position, continuity: continuity_hash(cx, node) })
    }

    /// The way from one start to the next, unless a teleport lies between.
    #[inline]
    pub fn motion(from: Option<Self>, to: Option<Self>) -> Vec2 {
        let both = from.zip(to).filter(|(from, to)| from.continuity == to.continuity);
        both.map_or(Vec2::ZERO, |(from, to)| to.position - from.position)
    }
}

/// Moves each sweep's start to where its node is now. Without `all`, only colliders that have no start get one. Writing
/// the start makes the next pass look at that collider again.
pub(super) fn restart(scene: &mut Scene, cx: &mut WorldCx, all: bool) {
    scene.stale_sweeps.retain(|&node| {
        let Some(collider) = cx.of::<Collider>(node).ok().filter(|_| cx.is_alive(node)) else { return false };
        let (held, now) = (collider.swept_from, SweepStart::now(cx, node, collider));
        let waits = !all && held.is_some();
        if held != now
            && !waits
            && let Ok(collider) = cx.of_mut::<Collider>(node)
        {
            collider.swept_from = now;
        }
        waits
    });
}

/// The system that has a new collider's first sweep, and a new solid's first motion, start from wherever its start
/// hooks put it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct BeginSweeps;

impl System for BeginSweeps {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.order(i32::MIN).while_paused().in_phase(Phase::BeforeSimulate, Self::run);
    }
}

impl BeginSweeps {
    fn run(&mut self, cx: &mut WorldCx) -> Result {
        carry::run(cx, None)?;
        Ok(Scene::with(cx, |scene, cx| restart(scene, cx, false))?)
    }
}
