//! Parents and children, and what passes down from one to the other.

use super::node::NodeDetails;
use crate::base::{Actor, Boxed, Limits, Refusal};
use crate::cx::WorldCx;
use crate::event::{Culled, EventBody, QueuedEvent, Resumed};

impl WorldCx<'_> {
    /// Moves an actor or part under another, or makes an actor a root. No hook is repeated, and timers go on.
    ///
    /// The tree that moves joins its new parent's level.
    pub fn set_parent(&mut self, child: Actor, parent: impl Into<Option<Actor>>) -> Result<(), Refusal> {
        let parent = parent.into();
        self.check_pairs_open()?;
        self.check_move(child, parent)?;
        if self.records.state.nodes.details(child).parent == parent {
            return Ok(());
        }
        let nodes = &mut self.records.state.nodes;
        nodes.unlink(child);
        if let Some(parent) = parent {
            nodes.link(child, parent);
        }
        let (old, new) = (nodes[child].level, nodes[parent.unwrap_or(child)].level);
        self.each_below(child, |cx, node| {
            // A level that is anchored in the tree keeps its own actors.
            if cx.records.state.nodes[node].level == old {
                cx.records.state.nodes.set_level(node, new);
            }
            cx.inherit(node);
            cx.store.notify_caches(node);
            // A part's variables are now another actor's.
            if cx.records.state.nodes.details(node).part && !cx.catalog.watched_labels.vars.is_empty() {
                cx.records.pending.systems.regroup.push(node);
            }
        });
        // It may have come out from under a deferred spawn.
        self.queue_starts(child);
        Ok(())
    }

    fn check_move(&self, child: Actor, parent: Option<Actor>) -> Result<(), Refusal> {
        let (world, nodes) = (self.read(), &self.records.state.nodes);
        world.alive(child)?;
        if let Some(parent) = parent {
            world.alive(parent)?;
            if nodes.lineage(parent).any(|above| above == child) {
                return Err(Refusal::Cycle { child, parent });
            }
            let deepest = nodes.walk(child, |_| true).map(|node| nodes.details(node).depth).max().unwrap_or(0);
            let levels = nodes.details(parent).depth + 2 + deepest - nodes.details(child).depth;
            Limits::check(levels as usize, self.catalog.limits.hierarchy, "levels of hierarchy")?;
        }
        let mut parts = nodes.scope(child).filter(|&part| nodes.details(child).part && world.is_alive(part));
        parts.try_for_each(|part| self.check_kinds(&world.kinds(part).collect::<Vec<_>>(), true, parent))
    }

    /// Visits a node and all below it, parents first.
    pub(crate) fn each_below(&mut self, root: Actor, mut visit: impl FnMut(&mut Self, Actor)) {
        let mut tree = self.records.list();
        tree.extend(self.records.state.nodes.walk(root, |_| true));
        tree.iter().for_each(|&node| visit(self, node));
        self.records.recycle(tree);
    }

    /// Passes a change of a node's own switches down. If they come to the same as before, it looks at no other node.
    pub(crate) fn pass_down(&mut self, root: Actor) {
        let before = self.records.state.nodes.details(root).effective;
        self.inherit(root);
        if self.records.state.nodes.details(root).effective != before {
            self.each_below(root, Self::inherit);
        }
    }

    /// Works out a node's switches from its own and its parent's, and has its gates and timers follow.
    pub(crate) fn inherit(&mut self, node: Actor) {
        let state = &mut self.records.state;
        let before = state.nodes.inherit(node);
        let &NodeDetails { effective: now, part, .. } = state.nodes.details(node);
        if now == before {
            return;
        }
        if (now.simulates(), now.scale, now.while_paused) != (before.simulates(), before.scale, before.while_paused) {
            self.store.notify_caches(node);
        }
        state.timers.retime_span(node, [before, now], &state.clock);
        state.timers.follow(node, self.catalog, &state.nodes, &state.clock);
        if now.simulates() != before.simulates() && !part && state.nodes[node].stage.is_alive() {
            let event = if now.simulates() { Boxed::new(Resumed {}) } else { Boxed::new(Culled {}) };
            self.queue(QueuedEvent { to: Some(node), body: EventBody::Paired(event) });
        }
        self.refresh_gates(node);
    }
}
