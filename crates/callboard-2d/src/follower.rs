//! Working out which nodes a cache of world positions must look at again.

use callboard_core::{Actor, CacheChanges, Controller, Inspect, Written, WrittenRun};

use crate::{Transform, transform::self_and_ancestors};

/// A cache that holds something in world space for the nodes that have any of some controllers.
pub(crate) trait Follower {
    type Kinds: Kinds;

    /// Reads a node afresh, or forgets what it held at the node's index. It says whether to go on following the node.
    fn refresh(&mut self, cx: &impl Inspect, node: Actor) -> bool;

    /// Moves what it holds for a node that has no parent, and says whether that was enough.
    fn moved(&mut self, transform: &Written<Transform>) -> bool;
}

/// A tuple of controller types.
pub(crate) trait Kinds {
    /// The nodes that have any of them, once for each.
    fn nodes(cx: &impl Inspect) -> impl Iterator<Item = Actor>;

    fn each_written(cx: &impl Inspect, changes: CacheChanges, visit: impl FnMut(Actor));

    fn any_in(run: &WrittenRun<Transform>) -> bool;
}

macro_rules! kinds {
    ($($kind:ident),*) => {
        impl<$($kind: Controller),*> Kinds for ($($kind,)*) {
            fn nodes(cx: &impl Inspect) -> impl Iterator<Item = Actor> {
                std::iter::empty()$(.chain(cx.actors::<$kind>()))*
            }

            #[inline]
            fn each_written(cx: &impl Inspect, changes: CacheChanges, mut visit: impl FnMut(Actor)) {
                $(for written in changes.written::<$kind>(cx) {
                    visit(written.node());
                })*
            }

            #[inline]
            fn any_in(run: &WrittenRun<Transform>) -> bool {
                $(run.has::<$kind>())||*
            }
        }
    };
}

kinds!(A, B);
kinds!(A, B, C);
kinds!(A, B, C, D);

/// Which nodes a [`Follower`] holds something for, or for one below them.
#[derive(Default)]
pub(crate) struct Followed {
    /// By actor index, the flags below.
    flags: Vec<u8>,
    /// The indices that are [`LISTED`]: at least those with something held below them, and nothing of their own.
    ancestors: Vec<u32>,
    /// The indices whose flags this update has set.
    visited: Vec<u32>,
    stack: Vec<Actor>,
}

const HELD: u8 = 1;
const HAS_PARENT: u8 = 1 << 1;
/// It may stay set when nothing below the node is held any longer.
const HELD_BELOW: u8 = 1 << 2;
const VISITED: u8 = 1 << 3;
const LISTED: u8 = 1 << 4;

impl Followed {
    /// Starts afresh, for a follower that holds nothing.
    pub fn rebuild<F: Follower>(&mut self, cx: &impl Inspect, follower: &mut F) {
        self.flags.clear();
        self.ancestors.clear();
        for node in F::Kinds::nodes(cx) {
            self.refresh_tree(cx, node, follower);
        }
        self.finish();
    }

    pub fn update<F: Follower>(&mut self, cx: &impl Inspect, changes: CacheChanges, follower: &mut F) {
        // These come first, since they lie in order in their tables.
        F::Kinds::each_written(cx, changes, |node| self.refresh_tree(cx, node, follower));
        for node in changes.nodes(cx) {
            self.refresh_tree(cx, node, follower);
        }
        // A node with none of the controllers matters only as an ancestor.
        let asks_ancestors = self.ancestors.len() <= changes.len_hint();
        for run in changes.runs::<Transform>(cx) {
            if asks_ancestors && !F::Kinds::any_in(&run) {
                continue;
            }
            for written in run.rows() {
                match self.flags.get(written.index() as usize).map_or(0, |flags| flags & !LISTED) {
                    0 => {}
                    HELD if follower.moved(&written) => {}
                    flags if flags & VISITED != 0 => {}
                    _ => self.refresh_tree(cx, written.node(), follower),
                }
            }
        }
        for nth in 0..if asks_ancestors { self.ancestors.len() } else { 0 } {
            if let Some(written) = changes.written_at::<Transform>(cx, self.ancestors[nth]) {
                self.refresh_tree(cx, written, follower);
            }
        }
        self.finish();
    }

    fn finish(&mut self) {
        for index in self.visited.drain(..) {
            let flags = &mut self.flags[index as usize];
            *flags &= !VISITED;
            if *flags & (HELD | HELD_BELOW | LISTED) == HELD_BELOW {
                *flags |= LISTED;
                self.ancestors.push(index);
            }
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
                        let flags = self.flags_of(above);
                        if std::mem::replace(flags, *flags | HELD_BELOW) & HELD_BELOW == 0 {
                            self.visited.push(above.index());
                        }
                    }
                }
                *self.flags_of(node) = flags | before & LISTED;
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
