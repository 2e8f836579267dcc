//! Working out which nodes a cache of world positions must look at again.

use callboard_core::{Actor, CacheChanges, Inspect};

use crate::{Transform, transform::self_and_ancestors};

/// A cache that holds something in world space for some nodes.
pub(crate) trait Follower {
    /// Reads a node afresh, or forgets what it held at the node's index. It says whether it holds anything now.
    fn refresh(&mut self, cx: &impl Inspect, node: Actor) -> bool;

    /// Moves what it holds for a node that has no parent, and says whether that was enough.
    fn moved(&mut self, index: u32, transform: &Transform) -> bool;
}

/// Which nodes a [`Follower`] holds something for, or for one below them.
#[derive(Default)]
pub(crate) struct Followed {
    /// By actor index, the flags below.
    flags: Vec<u8>,
    /// The indices that have been visited in this update.
    visited: Vec<u32>,
    stack: Vec<Actor>,
}

const HELD: u8 = 1;
const HAS_PARENT: u8 = 1 << 1;
/// It may stay set when nothing below the node is held any longer.
const HELD_BELOW: u8 = 1 << 2;
const VISITED: u8 = 1 << 3;

impl Followed {
    /// Starts afresh with these nodes, for a follower that holds nothing.
    pub fn rebuild(&mut self, cx: &impl Inspect, nodes: impl Iterator<Item = Actor>, follower: &mut impl Follower) {
        self.flags.clear();
        self.update(cx, nodes, None, follower);
    }

    /// Follows the nodes whose own controllers have `changed`, and the nodes and transforms that `changes` lists.
    pub fn update(
        &mut self,
        cx: &impl Inspect,
        changed: impl Iterator<Item = Actor>,
        changes: Option<CacheChanges>,
        follower: &mut impl Follower,
    ) {
        changed.for_each(|node| self.refresh_tree(cx, node, follower));
        if let Some(changes) = changes {
            changes.nodes(cx).for_each(|node| self.refresh_tree(cx, node, follower));
            changes.written::<Transform>(cx).for_each(
                #[inline(always)]
                |written| match self.flags.get(written.index() as usize) {
                    None | Some(0) => {}
                    Some(&HELD) if follower.moved(written.index(), written.value()) => {}
                    Some(flags) if flags & VISITED != 0 => {}
                    Some(_) => self.refresh_tree(cx, written.node(), follower),
                },
            );
        }
        for index in self.visited.drain(..) {
            self.flags[index as usize] &= !VISITED;
        }
    }

    #[inline(never)]
    fn refresh_tree(&mut self, cx: &impl Inspect, root: Actor, follower: &mut impl Follower) {
        let mut next = Some(root);
        while let Some(node) = next {
            let before = *self.flags_of(node);
            if before & VISITED == 0 {
                let waiting = self.stack.len();
                if before & HELD_BELOW != 0 {
                    self.stack.extend(cx.children(node));
                }
                let mut flags = if self.stack.len() > waiting { VISITED | HELD_BELOW } else { VISITED };
                if follower.refresh(cx, node) {
                    flags |= HELD;
                }
                if let Some(parent) = cx.parent(node).filter(|_| flags != VISITED) {
                    flags |= HAS_PARENT;
                    for above in self_and_ancestors(cx, parent) {
                        *self.flags_of(above) |= HELD_BELOW;
                    }
                }
                *self.flags_of(node) = flags;
                self.visited.push(node.index());
            }
            next = self.stack.pop();
        }
    }

    #[inline]
    fn flags_of(&mut self, node: Actor) -> &mut u8 {
        let index = node.index() as usize;
        if self.flags.len() <= index {
            self.flags.resize((index + 1).next_multiple_of(256), 0);
        }
        &mut self.flags[index]
    }
}
