use callboard_core::{Actor, DescribeSystem, FrameCx, Inspect, LookupError, Missing, Result, System};
use serde::{Deserialize, Serialize};

use super::camera::Chosen;
use crate::{Draw, DrawList, Pointer, Pose, Transform, Viewport};

/// After more ticks than this out of sight, nothing is known of how a node was last moving.
const LONGEST_GAP: u64 = 16;

/// What a render hook can do in two dimensions.
pub trait Render2d: crate::Sealed {
    /// Adds an item to this frame's [`DrawList`].
    fn draw(&mut self, item: Draw);

    /// The window, and the active camera's view through it.
    fn viewport(&mut self) -> Viewport;

    /// The mouse or finger.
    fn pointer(&mut self) -> Pointer;

    /// Where to draw a node in this frame: between where it was at the last two ticks. It fails if the node is gone.
    fn drawn_pose(&mut self, node: Actor) -> Result<Pose, LookupError>;
}

impl Render2d for FrameCx<'_> {
    fn draw(&mut self, item: Draw) {
        self.local::<DrawList>().push(item);
    }

    fn viewport(&mut self) -> Viewport {
        *self.local()
    }

    fn pointer(&mut self) -> Pointer {
        *self.local()
    }

    fn drawn_pose(&mut self, node: Actor) -> Result<Pose, LookupError> {
        let (tick, alpha) = (self.tick(), self.alpha());
        let (mut below, mut next) = (Pose::IDENTITY, Some(node));
        // Each local pose is blended by itself, so that a child keeps to its parent even in the tick that it appears.
        while let Some(node) = next {
            next = self.parent(node);
            let transform = match self.of::<Transform>(node) {
                Ok(&transform) => transform,
                Err(error) if error.why() == Missing::NoController => continue,
                Err(error) => return Err(error),
            };
            let Some(trail) = self.view_of::<Option<Trail>>(node) else { continue };
            let trail = trail.insert(Trail::after(*trail, tick, &transform, next));
            below = trail.previous.lerp(&trail.current, alpha).of_child(&below);
        }
        Ok(below)
    }
}

/// The view from which a node is interpolated. Being a view, it costs the simulation and its snapshots nothing.
#[derive(Clone, Copy)]
struct Trail {
    tick: u64,
    previous: Pose,
    current: Pose,
    /// Its parent and its count of teleports. Poses on different journeys are not blended.
    journey: (Option<Actor>, u8),
}

impl Trail {
    fn after(earlier: Option<Self>, tick: u64, transform: &Transform, parent: Option<Actor>) -> Self {
        let (current, journey) = (transform.pose(), (parent, transform.teleports));
        let earlier = earlier.filter(|earlier| earlier.journey == journey);
        let previous = match earlier.and_then(|earlier| Some((earlier, tick.checked_sub(earlier.tick)?))) {
            Some((earlier, 0)) if earlier.current == current => earlier.previous,
            // An edit or a rollback has changed this tick. The motion into it is taken to be the same.
            Some((earlier, 0)) => {
                Pose { position: current.position + (earlier.previous.position - earlier.current.position), ..current }
            }
            // Where a frame ran several ticks, the motion is taken to be spread evenly over them.
            Some((earlier, ticks @ 1..=LONGEST_GAP)) => earlier.current.lerp(&current, 1.0 - 1.0 / ticks as f32),
            _ => current,
        };
        Self { tick, previous, current, journey }
    }
}

/// The system that starts each frame afresh.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct BeginFrame;

impl System for BeginFrame {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.order(i32::MIN).render(Self::render);
    }
}

impl BeginFrame {
    fn render(&self, cx: &mut FrameCx) -> Result {
        cx.local::<DrawList>().clear();
        *cx.local() = Chosen::default();
        Ok(())
    }
}
