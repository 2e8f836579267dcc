//! Checking the lists and indices of the nodes.

use super::node::NodeDetails;
use super::nodes::Nodes;
use crate::base::{Actor, Broken, Checksum, holds};

impl Nodes {
    /// Once this holds, any slot's details can be reached.
    pub fn check_details(&self) -> Result<(), Broken> {
        let blank = Checksum::of(&NodeDetails::default());
        let is_blank = |at: u32| self.details.get(at as usize).is_some_and(|details| Checksum::of(details) == blank);
        holds(is_blank(0) && self.free_details.iter().all(|&at| is_blank(at)), "unused details are blank", None)?;
        let mut unclaimed = vec![true; self.details.len()];
        let used = self
            .nodes
            .iter()
            .map(|node| node.details)
            .filter(|&at| self.details.get(at as usize).is_none_or(|details| !details.shared));
        let shared = (0..).zip(self.details.iter()).filter(|(_, details)| details.shared).map(|(at, _)| at);
        let mut claims = used.chain(self.free_details.iter().copied()).chain(shared);
        let once = claims.all(|at| unclaimed.get_mut(at as usize).is_some_and(std::mem::take));
        holds(once && !unclaimed.contains(&true), "each entry of details is used once, or is free", None)
    }

    /// Once this holds for all of `living`, every walk of the hierarchy ends.
    pub fn check_family(&self, living: &[Actor], is_alive: impl Fn(Actor) -> bool) -> Result<(), Broken> {
        let (mut listed, mut with_parent) = (0, 0);
        for &node in living {
            let details = self.details(node);
            holds(details.parent.is_none_or(&is_alive), "a parent outlives its children", node)?;
            holds(details.parent == self.parent(node), "a parent is in the index", node)?;
            holds(self.levels.covers(self[node].level, node.slot), "a node is in its level's index", node)?;
            let depth = details.parent.map_or(Some(0), |parent| self.details(parent).depth.checked_add(1));
            holds(depth == Some(details.depth), "depths count ancestors", node)?;
            let alone = details.children.previous.is_none() && details.children.next.is_none() && !details.part;
            holds(details.parent.is_some() || alone, "a part or a sibling has a parent", node)?;
            with_parent += usize::from(details.parent.is_some());

            let (mut previous, mut next) = (None, details.children.first);
            while let Some(child) = next {
                holds(is_alive(child), "a listed child lives", node)?;
                let below = self.details(child);
                let placed = (below.parent, below.children.previous) == (Some(node), previous);
                holds(placed, "a child knows its place", child)?;
                (previous, next, listed) = (next, below.children.next, listed + 1);
            }
            holds(details.children.last == previous, "a parent knows its last child", node)?;

            let (mut previous, mut next) = (None, details.parts.first);
            for part in self.children(node).filter(|&child| self.details(child).part) {
                let links = self.details(part).parts;
                holds((next, links.previous) == (Some(part), previous), "parts are listed in their order", part)?;
                (previous, next) = (next, links.next);
            }
            holds((next, details.parts.last) == (None, previous), "only parts are listed as parts", node)?;
        }
        holds(listed == with_parent, "a parent lists its child", None)
    }

    pub fn is_listed(&self, node: Actor) -> bool {
        let Some(labels) = self.labels(node) else { return true };
        labels.name.iter().all(|name| self.names.contains(name, node))
            && labels.tags.iter().all(|tag| self.tags.contains(tag, node))
    }
}
