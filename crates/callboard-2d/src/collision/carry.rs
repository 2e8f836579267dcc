//! The pass in which solids that have moved carry the bodies on them, and push those in their way.
//!
//! Games move solids by writing transforms, at any time. A pass compares each with its [`Placement`], moves the bodies
//! concerned, and brings the placements up to date. So a motion is passed on exactly once, by the first pass after it.
//! There is one at the start of a tick, before bodies move, after each body's move, before contacts are found, and
//! at the end of `after_simulate`. A pass in which nothing has moved costs next to nothing.

use std::collections::BinaryHeap;

use callboard_core::{Actor, DescribeSystem, Inspect, Phase, Result, System, WorldCx};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{
    body::is_in_the_way,
    item::{Item, Placed},
    placement::{Displacement, Motion, Placement, Placements},
    scene::Scene,
    stacks::stands_on,
    surroundings::Surroundings,
};
use crate::{Body, Collider, ColliderKind, Place, Rect, geometry::Primitive, math, transform::pose_of};

/// The system that runs a pass just before bodies move.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CarryBodies;

impl System for CarryBodies {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.order(Body::ORDER).while_paused().in_phase(Phase::Simulate, |_, cx| run(cx, None));
    }
}

/// The system that runs a pass after the hooks of `simulate`, and another after those of `after_simulate`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CarryBodiesLate;

impl System for CarryBodiesLate {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.order(i32::MAX).while_paused();
        this.in_phase(Phase::Simulate, |_, cx| run(cx, None)).in_phase(Phase::AfterSimulate, |_, cx| run(cx, None));
    }
}

/// Runs a pass. `walker` is the body whose own move it follows, if it does.
pub(super) fn run(cx: &mut WorldCx, walker: Option<Actor>) -> Result {
    // The scene is borrowed anew for each body, so that it sees where the one before has come to.
    let mut begun = false;
    while Scene::with(cx, |scene, cx| {
        if !begun && !scene.has_moves() {
            return Ok(false);
        }
        let mut pass = std::mem::take(&mut scene.carry);
        if !std::mem::replace(&mut begun, true) {
            pass.begin(walker);
        }
        let continues = pass.step(scene, cx);
        scene.carry = pass;
        continues
    })?? {}
    Ok(())
}

/// The progress of a pass. Between passes it is only buffers.
#[derive(Default)]
pub(super) struct CarryPass {
    /// Counts passes.
    number: u64,
    walker: Option<Actor>,
    /// By actor index, the number of the last pass that queued the body. Each is moved once in a pass.
    queued_in: Vec<u64>,
    queue: BinaryHeap<QueuedBody>,
    /// The furthest that any point of any solid has moved along each axis.
    reach: Vec2,
    moved: Vec<Actor>,
    /// The nodes whose placements are out of date.
    stale: Vec<Actor>,
    changes: Vec<(Actor, Option<Placement>)>,
}

/// A body's place in the queue. The greatest goes first, so that each follows what it rides and what is ahead of it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct QueuedBody {
    blocks: bool,
    bottom: i64,
    lead: i64,
    node: Actor,
}

impl CarryPass {
    fn begin(&mut self, walker: Option<Actor>) {
        (self.number, self.walker, self.reach) = (self.number + 1, walker, Vec2::ZERO);
        self.queue.clear();
        self.stale.clear();
    }

    /// Moves the next body, or ends the pass if there is none. It says whether the pass goes on.
    fn step(&mut self, scene: &mut Scene, cx: &mut WorldCx) -> Result<bool> {
        let (placements, mut moved) = (cx.resource::<Placements>()?, std::mem::take(&mut self.moved));
        scene.take_moves(placements.nodes(), &mut moved);
        for node in moved.drain(..) {
            self.queue_affected(node, scene, placements, cx);
        }
        self.moved = moved;
        if let Some(QueuedBody { node, .. }) = self.queue.pop() {
            self.move_body(node, scene, cx)?;
            return Ok(true);
        }
        if !self.stale.is_empty() {
            self.changes.extend(self.stale.iter().map(|&node| (node, placement_of(node, scene, cx))));
            cx.resource_mut::<Placements>()?.apply(&mut self.changes);
        }
        Ok(false)
    }

    /// Queues the bodies that a node's change concerns. The cache may list a node that has not changed, to no effect.
    fn queue_affected(&mut self, node: Actor, scene: &mut Scene, placements: &Placements, cx: &WorldCx) {
        let now = placement_of(node, scene, cx);
        if placements.at_index(node.index()).copied() == now.map(|now| (node, now)) {
            return;
        }
        self.stale.push(node);
        let Some((before, now)) = placements.get(node).zip(now).filter(|_| scene.has_bodies()) else { return };
        let motion = before.motion_to(&now);
        if motion.is_some() && scene.items_of(node).any(|item| item.blocks()) {
            scene.grid.prepare_search(|_| true);
        }
        for item in scene.items_of(node) {
            if item.is_body
                && let Some(Displacement { inherited, .. }) = before.displacement_to(&now, cx)
                && inherited != Vec2::ZERO
            {
                self.enqueue(item, inherited);
            }
            if let Some(motion) = motion.filter(|_| item.blocks()) {
                self.enqueue_near(item, motion, scene, cx);
            }
        }
    }

    /// Queues the bodies on and along a solid's way.
    fn enqueue_near(&mut self, solid: Placed, motion: Motion, scene: &Scene, cx: &WorldCx) {
        let (bounds, is_walker) = (solid.bounds(), self.walker == Some(solid.node));
        let earlier = bounds.corners().map(|corner| motion.undo(corner));
        for (was, is) in earlier.into_iter().zip(bounds.corners()) {
            let way = (is - was).abs();
            self.reach = Vec2::new(math::max(self.reach.x, way.x), math::max(self.reach.y, way.y));
        }
        let way = bounds.union(&Rect::around(earlier));
        let area = way.grown(Vec2::splat(Primitive::Box(way).tolerance() * 2.0));
        scene.search(
            area,
            |class| class.meets(solid.class),
            |item| {
                if !(item.is_body && item.playing && item.actor != solid.actor) {
                    return;
                }
                // A body's own move has stopped at every solid one, so it can only carry those.
                let was_avoided =
                    is_walker && item.kind() == Some(ColliderKind::Solid) && !stands_on(item.node, solid.node, cx);
                if !was_avoided {
                    self.enqueue(item, motion.of(item.1));
                }
            },
        );
    }

    fn enqueue(&mut self, body: Placed, heading: Vec2) {
        let index = body.node.index() as usize;
        if self.queued_in.len() <= index {
            self.queued_in.resize((index + 1).next_multiple_of(256), 0);
        }
        if std::mem::replace(&mut self.queued_in[index], self.number) != self.number {
            // These are rounded so that bodies on one floor tie.
            let bounds = body.bounds();
            let [bottom, lead] =
                [bounds.max.y, bounds.center().dot(heading.normalize_or_zero())].map(|it| it.round() as i64);
            self.queue.push(QueuedBody { blocks: body.blocks(), bottom, lead, node: body.node });
        }
    }

    fn move_body(&self, node: Actor, scene: &mut Scene, cx: &mut WorldCx) -> Result {
        // A body whose hook is running cannot be reached, and has just made its own move.
        let (Ok(&body), Ok(&collider)) = (cx.of::<Body>(node), cx.of::<Collider>(node)) else { return Ok(()) };
        let (placements, Some(actor)) = (cx.resource::<Placements>()?, cx.actor_of(node)) else { return Ok(()) };
        let displacement = placements.get(node).and_then(|before| before.displacement_to(&Placement::of(cx, node), cx));
        let Some(Displacement { inherited, written }) = displacement else { return Ok(()) };

        scene.grid.prepare_search(|class| collider.class().meets(class));
        // What it has inherited is undone and made again, so that no parent drags it through a wall.
        let pose = pose_of(cx, node);
        let mut slide = body.slide(
            &collider,
            collider.shape.primitive(collider.offset, &pose).translated(-inherited),
            body.velocity,
        );
        let (bounds, skin) = (slide.primitive.bounds(), slide.skin);
        // A solid body lifts those on top of it, which have their turn later, unless they have nowhere to go.
        let lifts = |item: &Item| {
            let is_on_top = || {
                let above = |other: Placed| other.is_body && other.bounds().max.y <= bounds.min.y + skin;
                stands_on(item.node, node, cx) || scene.items_of(item.node).any(above)
            };
            item.is_body
                && collider.kind != ColliderKind::Trigger
                && body.has_floors()
                && cx.of::<Body>(item.node).is_ok_and(|other| !other.is_crushed())
                && is_on_top()
        };
        // A solid body stops a rigid one, unless that is its floor.
        let (is_solid, floor) = (slide.is_solid, body.ground().map(|(floor, _)| floor));
        let stops = |item: &Item| is_solid && item.is_solved && floor != Some(item.node);
        let surroundings = Surroundings {
            scene,
            cx,
            placements,
            class: collider.class(),
            counts: &|item| is_in_the_way(item, node, actor, cx) && !lifts(item) && !stops(item),
            reach: Some(self.reach),
            anchor: match inherited {
                Vec2::ZERO if body.on_ground() => Vec2::new(bounds.center().x, bounds.max.y),
                Vec2::ZERO => bounds.center(),
                _ => pose.position - inherited,
            },
            written,
        };
        surroundings.carry(&mut slide, body.has_floors(), inherited);

        let (mut changed, position) = (body, pose.position + (slide.moved - inherited));
        changed.keep(&slide, node, cx);
        if changed != body {
            *cx.of_mut(node)? = changed;
        }
        if position != pose.position && position.is_finite() {
            cx.set_world_position(node, position)?;
        }
        Ok(())
    }
}

/// A node's placement now, if it is to have one.
fn placement_of(node: Actor, scene: &Scene, cx: &WorldCx) -> Option<Placement> {
    scene.items_of(node).any(|item| item.has_placement()).then(|| Placement::of(cx, node))
}
