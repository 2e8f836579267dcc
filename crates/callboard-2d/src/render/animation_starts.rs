//! The tick in which each sprite's animation was set. It is state, since a host does not draw every tick.

use callboard_core::{Actor, DescribeSystem, Inspect, Result, Stage, System, WorldCx};
use serde::{Deserialize, Serialize};

use crate::{Animation, Sprite, sorted_map::NodeTable};

/// The resource, with a row for each sprite that had an animation at the end of the last tick.
pub(crate) type AnimationStarts = NodeTable<Start>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Start {
    /// As [`Animation::identity`] gives it.
    animation: Animation,
    tick: u64,
}

/// The first tick that ended with this animation on the node, of those in a row up to now. For one that the host has
/// set since the last tick, that is the next.
pub(super) fn start_of(cx: &(impl Inspect + ?Sized), node: Actor, animation: Animation) -> Result<u64> {
    let start = cx.resource::<AnimationStarts>()?.get(node).filter(|start| start.animation == animation.identity());
    Ok(start.map_or(cx.tick() + 1, |start| start.tick))
}

/// A cache that hears of writes to sprites. It holds only a buffer.
#[derive(Default)]
pub(crate) struct SpriteWrites(Vec<(Actor, Option<Start>)>);

/// The system that brings the starts up to date.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct NoteAnimations;

impl System for NoteAnimations {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.at_end_of_tick(Self::run);
    }
}

impl NoteAnimations {
    fn run(&mut self, cx: &mut WorldCx) -> Result {
        cx.cache(|SpriteWrites(changes), written, cx| {
            let starts = cx.resource::<AnimationStarts>()?;
            let change = |node| change_of(cx, starts, node);
            if written.is_everything() {
                changes.extend(starts.nodes().chain(cx.actors::<Sprite>()).filter_map(change));
            } else {
                let sprites = written.written::<Sprite>(cx).map(|sprite| sprite.node());
                changes.extend(written.nodes(cx).chain(sprites).filter_map(change));
            }
            if !changes.is_empty() {
                cx.resource_mut::<AnimationStarts>()?.apply(changes);
            }
            Ok(())
        })?
    }
}

/// What the row at a node's index must become, unless it is right.
fn change_of(cx: &WorldCx, starts: &AnimationStarts, node: Actor) -> Option<(Actor, Option<Start>)> {
    let animation = cx.of::<Sprite>(node).ok().and_then(|sprite| sprite.animation);
    let wanted = animation.filter(|_| cx.stage(node) == Stage::Playing).map(Animation::identity);
    let held = starts.at_index(node.index()).map(|&(held, start)| (held, start.animation));
    let start = wanted.map(|animation| Start { animation, tick: cx.tick() });
    (held != wanted.map(|animation| (node, animation))).then_some((node, start))
}
