//! The records of all actors and parts, with their hierarchy and the indices of their labels.

use super::directory::Directory;
use super::level_index::LevelIndex;
use super::node::{ChildLinks, ControllerFlags, Inherited, Labels, Node, NodeDetails, Vars};
use crate::base::{Actor, Checksum, Hasher, Stage, Stamped, TypeIndex, versioned};
use crate::level::Levels;
use crate::lifecycle::Step;
use crate::spawn::PoolMembership;
use smol_str::SmolStr;
use std::sync::Arc;
use std::{iter, ops};

/// Indexed by a handle's slot. The store knows the generations, so callers check a handle there first.
pub(crate) struct Nodes {
    pub(super) nodes: Stamped<Node>,
    pub(super) details: Stamped<NodeDetails>,
    pub(super) free_details: Stamped<u32>,
    /// By pool, the entry that its roots share, or 0 until one has needed it.
    pool_details: Vec<u32>,
    /// Those that are starting, playing or ending.
    pub count: usize,
    /// The actors, not parts, that are starting or playing.
    pub living_actors: usize,
    /// Each node's parent again, by slot. Climbing through the large details would miss the cache at every step.
    parents: Stamped<Option<Actor>>,
    /// By slot, as far as a prefab has been spawned into any: the [`origin`](Self::origin) of the last node there.
    origins: Stamped<u32>,
    pub levels: LevelIndex,
    /// These two follow from the labels. A failed search shares the names with its error.
    pub names: Arc<Directory>,
    pub tags: Directory,
}

versioned!(Nodes {
    cloned: pool_details, count, living_actors, names, tags;
    versioned: nodes, details, free_details, parents, origins, levels;
});

impl Default for Nodes {
    fn default() -> Self {
        let (names, tags) = Default::default();
        Self {
            nodes: Stamped::default(),
            details: vec![NodeDetails { shared: true, ..NodeDetails::default() }].into(),
            pool_details: Vec::new(),
            free_details: Stamped::default(),
            count: 0,
            living_actors: 0,
            parents: Stamped::default(),
            origins: Stamped::default(),
            levels: LevelIndex::default(),
            names,
            tags,
        }
    }
}

impl Nodes {
    /// So many slots, none of which has a node.
    pub fn vacant(slots: usize) -> Self {
        Self { nodes: vec![Node::default(); slots].into(), ..Self::default() }
    }

    /// Adds what the simulation can tell of each node: not where its details are kept, nor its level's number.
    pub fn hash(&self, hasher: &mut Hasher, levels: &Levels) {
        let (blank, mut level) = (Checksum::of(&self.details[0]), (0, None));
        hasher.add_all(self.nodes.iter().enumerate().map(|(slot, node)| {
            if node.level != level.0 {
                level = (node.level, levels.numbered(node.level).map(|level| level.id));
            }
            let details = if node.details == 0 { blank } else { Checksum::of(&self.details[node.details as usize]) };
            let reason = node.reason.filter(|_| node.stage != Stage::Gone).map_or(0, |reason| reason as u8 + 1);
            let origin = self.origins.get(slot).filter(|_| node.stage.is_alive()).map_or(0, |&origin| origin);
            let progress = u32::from_le_bytes([node.stage as u8, node.step as u8, reason, 0]);
            (u64::from(origin) << 32 | u64::from(progress), level.1.map_or(0, |id| id.0), details)
        }));
    }

    /// Works out a node's depth and switches from its own and its parent's, and returns the switches from before.
    pub fn inherit(&mut self, node: Actor) -> Inherited {
        let above = self.details(node).parent.map(|parent| self.details(parent));
        let (depth, above) = above.map_or((0, Inherited::default()), |above| (above.depth + 1, above.effective));
        let details = self.details_mut(node);
        let now = Inherited {
            culled: details.own.culled | above.culled & !details.opted_out,
            while_paused: details.own.while_paused || above.while_paused,
            authority: details.own.authority.or(above.authority).or(details.spawner_authority),
            scale: details.own.scale.times(details.slowed).times(above.scale),
        };
        details.depth = depth;
        std::mem::replace(&mut details.effective, now)
    }

    #[inline]
    pub fn all(&self) -> &[Node] {
        &self.nodes
    }

    #[inline(always)]
    pub fn insert(&mut self, actor: Actor, spawn_digest: [u8; 3], level: u16) {
        let node =
            Node { details: 0, spawn_digest, reason: None, level, step: Step::NotStarted, stage: Stage::Starting };
        self.nodes.put(actor.slot as usize, node);
        self.levels.note(level, actor.slot);
        self.count += 1;
    }

    pub fn set_level(&mut self, node: Actor, level: u16) {
        self[node].level = level;
        self.levels.note(level, node.slot);
    }

    /// The slots of the living nodes of a loaded level, in ascending order.
    pub fn slots_in_level(&self, level: u16) -> impl Iterator<Item = u32> {
        let is_member = move |node: &Node| node.level == level && node.stage.is_alive();
        self.levels.slots(level).filter(move |&slot| self.nodes.get(slot as usize).is_some_and(is_member))
    }

    /// The [`Blueprint::origin`](crate::spawn::Blueprint::origin) of a living node that was spawned from a prefab, or 0.
    #[inline(always)]
    pub fn origin(&self, node: Actor) -> u32 {
        self.origins.get(node.slot as usize).map_or(0, |&origin| origin)
    }

    /// It writes nothing if the slot's last node had the same origin, so most spawns leave a snapshot nothing to copy.
    #[inline(always)]
    pub fn set_origin(&mut self, node: Actor, origin: u32) {
        if self.origin(node) != origin {
            self.origins.grow_to(node.slot as usize + 1, || 0);
            self.origins[node.slot as usize] = origin;
        }
    }

    /// Forgets all but the stage and the reason of a node that has no children left.
    #[inline(always)]
    pub fn remove(&mut self, actor: Actor, stage: Stage) {
        let Node { details, reason, .. } = self[actor];
        if details != 0 && !self.details[details as usize].shared {
            self.free_details_of(actor, details);
        }
        self[actor] = Node { stage, reason, ..Node::default() };
        self.count -= 1;
    }

    fn free_details_of(&mut self, actor: Actor, details: u32) {
        if self.labels(actor).is_some() {
            self.set_labels(actor, None);
        }
        self.unlink(actor);
        let freed = &mut self.details[details as usize];
        freed.flags.clear();
        *freed = NodeDetails { flags: std::mem::take(&mut freed.flags), ..NodeDetails::default() };
        self.free_details.push(details);
    }

    #[inline]
    pub fn details(&self, actor: Actor) -> &NodeDetails {
        &self.details[self[actor].details as usize]
    }

    #[inline]
    pub fn details_mut(&mut self, actor: Actor) -> &mut NodeDetails {
        if self.details(actor).shared {
            self.unshare(actor);
        }
        &mut self.details[self.nodes[actor.slot as usize].details as usize]
    }

    #[inline(never)]
    fn unshare(&mut self, actor: Actor) {
        let (pooled, own) = (self.details(actor).pooled, self.blank_details());
        (self.details[own as usize].pooled, self[actor].details) = (pooled, own);
    }

    fn blank_details(&mut self) -> u32 {
        self.free_details.pop().unwrap_or_else(|| {
            self.details.push(NodeDetails::default());
            self.details.len() as u32 - 1
        })
    }

    /// Gives a new node its place in a pooled tree.
    #[inline(always)]
    pub fn set_pooled(&mut self, actor: Actor, pooled: PoolMembership) {
        if pooled.root.is_some() || self[actor].details != 0 {
            self.details_mut(actor).pooled = Some(pooled);
            return;
        }
        self[actor].details = match self.pool_details.get(pooled.pool as usize) {
            Some(&shared @ 1..) => shared,
            _ => self.share_details(pooled),
        };
    }

    #[cold]
    fn share_details(&mut self, pooled: PoolMembership) -> u32 {
        let (at, pool) = (self.blank_details(), pooled.pool as usize);
        self.details[at as usize] = NodeDetails { shared: true, pooled: Some(pooled), ..NodeDetails::default() };
        self.pool_details.resize(self.pool_details.len().max(pool + 1), 0);
        self.pool_details[pool] = at;
        at
    }

    /// `None` for the many nodes that have no details, which is quicker to learn than anything from the blank.
    #[inline(always)]
    pub fn own_details(&self, actor: Actor) -> Option<&NodeDetails> {
        let at = self[actor].details as usize;
        (at != 0).then(|| &self.details[at])
    }

    #[inline]
    pub fn flags(&self, actor: Actor, kind: TypeIndex) -> ControllerFlags {
        let found = self.own_details(actor).and_then(|details| details.flags.iter().find(|flags| flags.kind == kind));
        found.copied().unwrap_or(ControllerFlags { kind, ..ControllerFlags::default() })
    }

    pub fn change_flags(
        &mut self,
        actor: Actor,
        kind: TypeIndex,
        change: impl FnOnce(&mut ControllerFlags),
    ) -> ControllerFlags {
        let (before, mut flags) = (self.flags(actor, kind), self.flags(actor, kind));
        change(&mut flags);
        if flags != before {
            let list = &mut self.details_mut(actor).flags;
            list.retain(|other| other.kind != kind);
            if flags != (ControllerFlags { kind, ..ControllerFlags::default() }) {
                list.insert(list.partition_point(|other| other.kind < kind), flags);
            }
        }
        flags
    }

    /// The last start hook that a controller is recorded to have had.
    #[inline]
    pub fn step(&self, actor: Actor, kind: TypeIndex) -> Step {
        self.flags(actor, kind).step.unwrap_or(self[actor].step)
    }

    /// Records that a node has taken a step. A controller that was removed before its turn stays where it was.
    #[inline(always)]
    pub fn set_step(&mut self, node: Actor, step: Step) {
        let before = std::mem::replace(&mut self[node].step, step);
        if self.own_details(node).is_some_and(|details| !details.flags.is_empty()) {
            for flags in self.details_mut(node).flags.iter_mut().filter(|flags| flags.removed) {
                flags.step.get_or_insert(before);
            }
        }
    }

    /// Makes a node that has no parent the last child of `parent`.
    pub fn link(&mut self, child: Actor, parent: Actor) {
        self.append(child, parent, |details| &mut details.children);
        if self.details(child).part {
            self.append(child, parent, |details| &mut details.parts);
        }
        self.details_mut(child).parent = Some(parent);
        self.parents.grow_to(child.slot as usize + 1, || None);
        self.parents[child.slot as usize] = Some(parent);
    }

    fn append(&mut self, child: Actor, parent: Actor, list: impl Fn(&mut NodeDetails) -> &mut ChildLinks) {
        let above = list(self.details_mut(parent));
        above.first.get_or_insert(child);
        if let Some(previous) = above.last.replace(child) {
            list(self.details_mut(previous)).next = Some(child);
            list(self.details_mut(child)).previous = Some(previous);
        }
    }

    #[inline]
    pub fn parent(&self, node: Actor) -> Option<Actor> {
        *self.parents.get(node.slot as usize)?
    }

    pub fn unlink(&mut self, child: Actor) {
        let Some(parent) = self.details(child).parent else { return };
        self.parents[child.slot as usize] = None;
        self.details_mut(child).parent = None;
        self.cut_out(child, parent, |details| &mut details.children);
        if self.details(child).part {
            self.cut_out(child, parent, |details| &mut details.parts);
        }
    }

    fn cut_out(&mut self, child: Actor, parent: Actor, list: impl Fn(&mut NodeDetails) -> &mut ChildLinks) {
        let links = list(self.details_mut(child));
        let (previous, next) = (links.previous.take(), links.next.take());
        match previous {
            Some(previous) => list(self.details_mut(previous)).next = next,
            None => list(self.details_mut(parent)).first = next,
        }
        match next {
            Some(next) => list(self.details_mut(next)).previous = previous,
            None => list(self.details_mut(parent)).last = previous,
        }
    }

    pub fn children(&self, parent: Actor) -> impl Iterator<Item = Actor> {
        iter::successors(self.details(parent).children.first, |&child| self.details(child).children.next)
    }

    /// The node and then each one above it.
    #[inline]
    pub fn lineage(&self, node: Actor) -> impl Iterator<Item = Actor> {
        iter::successors(Some(node), |&node| self.parent(node))
    }

    /// The nearest actor at or above a node.
    #[inline]
    pub fn actor_of(&self, node: Actor) -> Actor {
        self.lineage(node).find(|&above| !self.details(above).part).unwrap_or(node)
    }

    /// The node and those below it, parents first. A node that `wanted` refuses is left out with all below it.
    #[inline]
    pub fn walk<'a>(&'a self, root: Actor, wanted: impl Fn(Actor) -> bool + 'a) -> impl Iterator<Item = Actor> + 'a {
        self.walk_lists(root, |details| &details.children, wanted)
    }

    /// A node and the parts below it, parents first. It stops at nested actors.
    #[inline]
    pub fn scope(&self, root: Actor) -> impl Iterator<Item = Actor> {
        self.walk_lists(root, |details| &details.parts, |_| true)
    }

    #[inline]
    fn walk_lists(
        &self,
        root: Actor,
        list: impl Fn(&NodeDetails) -> &ChildLinks,
        wanted: impl Fn(Actor) -> bool,
    ) -> impl Iterator<Item = Actor> {
        iter::successors(Some(root), move |&node| {
            let links = |node| list(self.details(node));
            let first = |from| iter::successors(from, |&node| links(node).next).find(|&node| wanted(node));
            let onwards =
                || self.lineage(node).take_while(|&above| above != root).find_map(|above| first(links(above).next));
            first(links(node).first).or_else(onwards)
        })
    }

    /// The next node below `root` with children before their parents, starting from `None`.
    pub fn after_children(&self, root: Actor, node: Option<Actor>, wanted: impl Fn(Actor) -> bool) -> Option<Actor> {
        let links = |node| &self.details(node).children;
        let first = |from| iter::successors(from, |&node| links(node).next).find(|&node| wanted(node));
        let deepest = |from| iter::successors(Some(from), |&node| first(links(node).first)).last();
        match node {
            None => deepest(root),
            Some(node) if node == root => None,
            Some(node) => first(links(node).next).map_or(self.details(node).parent, deepest),
        }
    }

    pub fn labels(&self, node: Actor) -> Option<&Labels> {
        self.details(node).labels.as_deref()
    }

    fn labels_mut(&mut self, node: Actor) -> &mut Labels {
        Arc::make_mut(self.details_mut(node).labels.get_or_insert_default())
    }

    pub fn vars_mut(&mut self, node: Actor) -> &mut Vars {
        &mut self.labels_mut(node).vars
    }

    pub fn set_name(&mut self, node: Actor, name: Option<SmolStr>) {
        if let Some(old) = std::mem::replace(&mut self.labels_mut(node).name, name.clone()) {
            Arc::make_mut(&mut self.names).set(&old, node, false);
        }
        if let Some(name) = name {
            Arc::make_mut(&mut self.names).set(&name, node, true);
        }
    }

    /// A tag that is given again becomes the node's last.
    pub fn set_tag(&mut self, node: Actor, tag: &str, tagged: bool) {
        let tags = &mut self.labels_mut(node).tags;
        let held = tags.extract_if(.., |held| **held == *tag).last();
        if let Some(tag) = held.or_else(|| tagged.then(|| tag.into())) {
            tags.extend(tagged.then(|| tag.clone()));
            self.tags.set(&tag, node, tagged);
        }
    }

    pub fn set_labels(&mut self, node: Actor, labels: Option<Arc<Labels>>) {
        let old = self.details_mut(node).labels.take();
        for (labels, listed) in [(&old, false), (&labels, true)] {
            let Some(labels) = labels else { continue };
            if let Some(name) = &labels.name {
                Arc::make_mut(&mut self.names).set(name, node, listed);
            }
            for tag in &labels.tags {
                self.tags.set(tag, node, listed);
            }
        }
        self.details_mut(node).labels = labels;
    }
}

impl ops::Index<Actor> for Nodes {
    type Output = Node;
    #[inline]
    fn index(&self, actor: Actor) -> &Node {
        &self.nodes[actor.slot as usize]
    }
}

impl ops::IndexMut<Actor> for Nodes {
    #[inline]
    fn index_mut(&mut self, actor: Actor) -> &mut Node {
        &mut self.nodes[actor.slot as usize]
    }
}
