//! Parents and children, and what passes down from one to the other.

use super::list::Actors;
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
        for node in self.tree(child) {
            // A level that is anchored in the tree keeps its own actors.
            if self.records.state.nodes[node].level == old {
                self.records.state.nodes.set_level(node, new);
            }
            self.inherit(node);
            self.store.notify_caches(node);
            // A part's variables are now another actor's.
            if self.records.state.nodes.details(node).part && !self.catalog.watched_labels.vars.is_empty() {
                self.records.pending.systems.regroup.push(node);
            }
        }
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

    /// A node and all below it, parents first.
    fn tree(&self, root: Actor) -> Actors {
        Actors::of(self.records.state.nodes.walk(root, |_| true))
    }

    /// Passes a change of a node's own switches down. If they come to the same as before, it looks at no other node.
    pub(crate) fn pass_down(&mut self, root: Actor) {
        let before = self.records.state.nodes.details(root).effective;
        self.inherit(root);
        if self.records.state.nodes.details(root).effective != before {
            for node in self.tree(root) {
                self.inherit(node);
            }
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
