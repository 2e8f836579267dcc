//! What is known about each actor and part: its stage, its place in the hierarchy, its labels and its switches.

mod check;

use super::{Levels, PoolSeat};
use crate::base::{Actor, EndReason, Hasher, Kind, Player, Rng, Scale, Stage, Stamped, Var, reusing_clone};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::{iter, ops, sync::Arc};

/// The last start hook that a controller has had, in their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) enum Step {
    #[default]
    Unborn,
    PoolSpawned,
    Awake,
    Created,
    Constructed,
    Duplicated,
    Init,
    PostInit,
    SceneAwake,
    SceneStart,
    Announced,
    Begun,
    Cleared,
}

impl Step {
    /// The step before this one.
    #[inline]
    pub fn previous(self) -> Self {
        Self::ALL[(self as usize).saturating_sub(1)]
    }

    pub const ALL: [Self; 12] = [
        Self::Unborn,
        Self::PoolSpawned,
        Self::Awake,
        Self::Created,
        Self::Constructed,
        Self::Duplicated,
        Self::Init,
        Self::PostInit,
        Self::SceneAwake,
        Self::SceneStart,
        Self::Announced,
        Self::Begun,
    ];
}

/// How an actor came to be, which decides its script's second hook.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub(crate) enum Path {
    #[default]
    Spawned,
    /// With the version that its file gives.
    Loaded(u32),
    Duplicated,
}

/// One of the three culling switches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cull {
    /// Simulation and rendering. Gameplay sets it.
    Everything,
    /// The fixed-step phases only. Gameplay sets it.
    Simulation,
    /// The render phases only. The host sets it, and gameplay cannot read it.
    Rendering,
}

impl Cull {
    pub(crate) const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// What every slot has. It is kept small, since a snapshot copies one for each actor.
#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    /// Its [`Extra`]; 0 is a shared blank one.
    pub extra: u32,
    /// Tells two spawns apart that got the same handle on either side of a restore.
    pub birth: [u8; 3],
    /// Set once it is ending.
    pub reason: Option<EndReason>,
    /// Its place among the loaded levels; 0 for none.
    pub level: u16,
    /// The step of each controller that is not [`Odd`].
    pub step: Step,
    pub stage: Stage,
}

/// What passes down the hierarchy.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Inherited {
    /// [`Cull`] bits.
    pub culled: u8,
    pub while_paused: bool,
    pub authority: Option<Player>,
    pub scale: Scale,
}

impl Inherited {
    #[inline]
    pub fn has_own_time(self) -> bool {
        self.while_paused || self.scale != Scale::ONE
    }
}

#[derive(Clone, Default, Serialize)]
pub(crate) struct Labels {
    pub name: Option<Arc<str>>,
    pub tags: Vec<Arc<str>>,
    pub vars: BTreeMap<Arc<str>, Var>,
}

/// A controller that differs from its siblings.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Odd {
    pub kind: Kind,
    pub step: Option<Step>,
    pub disabled: bool,
    /// It gets no phase hook, but everything else.
    pub asleep: bool,
    /// It was removed, and waits for its teardown.
    pub leaving: bool,
    /// It was kept from an earlier life.
    pub skips_awake: bool,
}

/// What only some nodes need.
#[derive(Default, Serialize)]
pub(crate) struct Extra {
    pub parent: Option<Actor>,
    pub first_child: Option<Actor>,
    last_child: Option<Actor>,
    previous: Option<Actor>,
    next: Option<Actor>,
    /// How many ancestors it has.
    pub depth: u32,
    pub part: bool,
    /// How many of its children are parts.
    pub parts: u32,
    /// Until it has begun play.
    pub path: Path,
    pub deferred: bool,
    /// The actor that deferred it.
    pub caller: Option<Actor>,
    pub persistent: bool,
    /// Whether it may listen or be listened to. It stays set when the subscriptions end.
    #[serde(skip)]
    pub subscribed: bool,
    pub paced: bool,
    /// Its own switches; the authority is that of its possessor.
    pub own: Inherited,
    /// The [`Cull`] bits that it does not take from its parent.
    pub opted_out: u8,
    /// The scale of its own hit-stops and slow motion, in this tick.
    pub slowed: Scale,
    pub spawner_authority: Option<Player>,
    pub effective: Inherited,
    pub first_timer: u32,
    pub rng: Option<Rng>,
    pub seat: Option<PoolSeat>,
    /// Shared with its prefab and with snapshots until it is written to.
    #[serde(serialize_with = "none_as_empty")]
    pub labels: Option<Arc<Labels>>,
    /// By kind.
    pub odd: Vec<Odd>,
}

/// For the checksum: a node whose last label was removed is the same as one that never had any.
fn none_as_empty<S: serde::Serializer>(labels: &Option<Arc<Labels>>, serializer: S) -> Result<S::Ok, S::Error> {
    labels.as_deref().unwrap_or(&Labels::default()).serialize(serializer)
}

impl Extra {
    /// Whether its start waits for no other node's, and holds up none.
    #[inline]
    pub fn stands_alone(&self) -> bool {
        self.parent.is_none() && self.first_child.is_none() && !self.deferred && self.odd.is_empty()
    }

    /// Whether timers, paces, subscriptions or a player may mention its node.
    #[inline]
    pub fn is_listed(&self) -> bool {
        self.first_timer != 0 || self.paced || self.subscribed || self.own.authority.is_some()
    }

    /// Whether it calls for any gate where every actor simulates.
    #[inline]
    pub fn has_gates(&self) -> bool {
        self.effective.culled != 0 || self.effective.has_own_time() || self.paced || !self.odd.is_empty()
    }
}

reusing_clone!(Extra {
    parent,
    first_child,
    last_child,
    previous,
    next,
    depth,
    part,
    parts,
    path,
    deferred,
    caller,
    persistent,
    subscribed,
    paced,
    own,
    opted_out,
    slowed,
    spawner_authority,
    effective,
    first_timer,
    rng,
    seat,
    labels,
    odd
});

/// Nodes by name or by tag. Each level is shared with snapshots until it changes.
type Directory = Arc<BTreeMap<Arc<str>, Arc<BTreeSet<Actor>>>>;

/// Indexed by a handle's slot. The store knows the generations, so callers check a handle there first.
pub(crate) struct Nodes {
    nodes: Stamped<Node>,
    extras: Stamped<Extra, 2>,
    free_extras: Stamped<u32, 256>,
    /// Those that are starting, playing or ending.
    pub count: usize,
    /// The actors, not parts, that are starting or playing.
    pub living_actors: usize,
    /// Each extra's parent again, by slot, since climbing would miss the cache at every extra.
    parents: Stamped<Option<Actor>, 64>,
    /// These two follow from the labels.
    names: Directory,

    tags: Directory,
}

reusing_clone!(Nodes { nodes, extras, free_extras, count, living_actors, parents, names, tags });

impl Default for Nodes {
    fn default() -> Self {
        let (names, tags) = Default::default();
        Self {
            nodes: Stamped::default(),
            extras: vec![Extra::default()].into(),
            free_extras: Stamped::default(),
            count: 0,
            living_actors: 0,
            parents: Stamped::default(),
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

    /// Adds what the simulation can tell of each node: not where its extra is kept, nor its level's number.
    pub fn hash(&self, hasher: &mut Hasher, levels: &Levels) {
        let (blank, mut level) = (Hasher::of(&self.extras[0]), (0, None));
        hasher.add_all(self.nodes.iter().map(|node| {
            if node.level != level.0 {
                level = (node.level, levels.numbered(node.level).map(|level| level.id));
            }
            let extra = if node.extra == 0 { blank } else { Hasher::of(&self.extras[node.extra as usize]) };
            let reason = node.reason.filter(|_| node.stage != Stage::Gone).map_or(0, |reason| reason as u8 + 1);
            (u32::from_le_bytes([node.stage as u8, node.step as u8, reason, 0]), level.1.map_or(0, |id| id.0), extra)
        }));
    }

    /// Works out a node's depth and switches from its own and its parent's, and returns the switches from before.
    pub fn inherit(&mut self, node: Actor) -> Inherited {
        let above = self.extra(node).parent.map(|parent| self.extra(parent));
        let (depth, above) = above.map_or((0, Inherited::default()), |above| (above.depth + 1, above.effective));
        let extra = self.extra_mut(node);
        let now = Inherited {
            culled: extra.own.culled | above.culled & !extra.opted_out,
            while_paused: extra.own.while_paused || above.while_paused,
            authority: extra.own.authority.or(above.authority).or(extra.spawner_authority),
            scale: extra.own.scale.times(extra.slowed).times(above.scale),
        };
        extra.depth = depth;
        std::mem::replace(&mut extra.effective, now)
    }

    #[inline]
    pub fn all(&self) -> &[Node] {
        &self.nodes
    }

    #[inline(always)]
    pub fn insert(&mut self, actor: Actor, birth: [u8; 3], level: u16) {
        let node = Node { extra: 0, birth, reason: None, level, step: Step::Unborn, stage: Stage::Starting };
        self.nodes.put(actor.slot as usize, node);
        self.count += 1;
    }

    /// Forgets all but the stage and the reason of a node that has no children left.
    #[inline(always)]
    pub fn remove(&mut self, actor: Actor, stage: Stage) {
        let Node { extra, reason, .. } = self[actor];
        if extra != 0 {
            self.free_extra(actor, extra);
        }
        self[actor] = Node { stage, reason, ..Node::default() };
        self.count -= 1;
    }

    fn free_extra(&mut self, actor: Actor, extra: u32) {
        if self.labels(actor).is_some() {
            self.set_labels(actor, None);
        }
        self.unlink(actor);
        let freed = &mut self.extras[extra as usize];
        freed.odd.clear();
        *freed = Extra { odd: std::mem::take(&mut freed.odd), ..Extra::default() };
        self.free_extras.push(extra);
    }

    #[inline]
    pub fn extra(&self, actor: Actor) -> &Extra {
        &self.extras[self[actor].extra as usize]
    }

    #[inline]
    pub fn extra_mut(&mut self, actor: Actor) -> &mut Extra {
        if self[actor].extra == 0 {
            self[actor].extra = self.free_extras.pop().unwrap_or_else(|| {
                self.extras.push(Extra::default());
                self.extras.len() as u32 - 1
            });
        }
        &mut self.extras[self.nodes[actor.slot as usize].extra as usize]
    }

    #[inline]
    pub fn odd(&self, actor: Actor, kind: Kind) -> Odd {
        self.extra(actor).odd.iter().find(|odd| odd.kind == kind).copied().unwrap_or(Odd { kind, ..Odd::default() })
    }

    pub fn change_odd(&mut self, actor: Actor, kind: Kind, change: impl FnOnce(&mut Odd)) -> Odd {
        let (before, mut odd) = (self.odd(actor, kind), self.odd(actor, kind));
        change(&mut odd);
        if odd != before {
            let list = &mut self.extra_mut(actor).odd;
            list.retain(|other| other.kind != kind);
            if odd != (Odd { kind, ..Odd::default() }) {
                list.insert(list.partition_point(|other| other.kind < kind), odd);
            }
        }
        odd
    }

    /// The last start hook that a controller is recorded to have had.
    #[inline]
    pub fn step(&self, actor: Actor, kind: Kind) -> Step {
        self.odd(actor, kind).step.unwrap_or(self[actor].step)
    }

    /// Records that a node has taken a step. A controller that was removed before its turn stays where it was.
    #[inline(always)]
    pub fn set_step(&mut self, node: Actor, step: Step) {
        let before = std::mem::replace(&mut self[node].step, step);
        if !self.extra(node).odd.is_empty() {
            for odd in self.extra_mut(node).odd.iter_mut().filter(|odd| odd.leaving) {
                odd.step.get_or_insert(before);
            }
        }
    }

    /// Makes a node that has no parent the last child of `parent`.
    pub fn link(&mut self, child: Actor, parent: Actor) {
        let part = self.extra(child).part;
        let above = self.extra_mut(parent);
        above.parts += u32::from(part);
        above.first_child.get_or_insert(child);
        let previous = above.last_child.replace(child);
        if let Some(previous) = previous {
            self.extra_mut(previous).next = Some(child);
        }
        let extra = self.extra_mut(child);
        (extra.parent, extra.previous) = (Some(parent), previous);
        self.note_parent(child.slot, parent);
    }

    fn note_parent(&mut self, slot: u32, parent: Actor) {
        self.parents.grow_to(slot as usize + 1, || None);
        self.parents[slot as usize] = Some(parent);
    }

    #[inline]
    pub fn parent(&self, node: Actor) -> Option<Actor> {
        *self.parents.get(node.slot as usize)?
    }

    pub fn unlink(&mut self, child: Actor) {
        let Some(parent) = self.extra(child).parent else { return };
        self.parents[child.slot as usize] = None;
        let extra = self.extra_mut(child);
        let (previous, next) = (extra.previous.take(), extra.next.take());
        extra.parent = None;
        if extra.part {
            self.extra_mut(parent).parts -= 1;
        }
        match previous {
            Some(previous) => self.extra_mut(previous).next = next,
            None => self.extra_mut(parent).first_child = next,
        }
        match next {
            Some(next) => self.extra_mut(next).previous = previous,
            None => self.extra_mut(parent).last_child = previous,
        }
    }

    pub fn children(&self, parent: Actor) -> impl Iterator<Item = Actor> {
        iter::successors(self.extra(parent).first_child, |&child| self.extra(child).next)
    }

    /// The node and then each one above it.
    #[inline]
    pub fn lineage(&self, node: Actor) -> impl Iterator<Item = Actor> {
        iter::successors(Some(node), |&node| self.parent(node))
    }

    /// The nearest actor at or above a node.
    #[inline]
    pub fn actor_of(&self, node: Actor) -> Actor {
        self.lineage(node).find(|&above| !self.extra(above).part).unwrap_or(node)
    }

    /// The node and those below it, parents first. A node that `wanted` refuses is left out with all below it.
    #[inline]
    pub fn walk<'a>(&'a self, root: Actor, wanted: impl Fn(Actor) -> bool + 'a) -> impl Iterator<Item = Actor> + 'a {
        iter::successors(Some(root), move |&node| {
            let first = |from| iter::successors(from, |&node| self.extra(node).next).find(|&node| wanted(node));
            let onwards = || {
                self.lineage(node).take_while(|&above| above != root).find_map(|above| first(self.extra(above).next))
            };
            first(self.extra(node).first_child).or_else(onwards)
        })
    }

    /// A node and the parts below it, parents first. It stops at nested actors.
    #[inline]
    pub fn scope(&self, root: Actor) -> impl Iterator<Item = Actor> {
        // An actor with a great many nested actors and no part need not look at them.
        let count = if self.extra(root).parts != 0 { usize::MAX } else { 1 };
        self.walk(root, |node| self.extra(node).part).take(count)
    }

    /// Overwrites a list with a node's [`scope`](Self::scope).
    #[inline(always)]
    pub fn list_scope(&self, root: Actor, list: &mut Vec<Actor>) {
        list.clear();
        list.push(root);
        if self.extra(root).parts != 0 {
            list.extend(self.scope(root).skip(1));
        }
    }

    /// The next node below `root` with children before their parents, starting from `None`.
    pub fn after_children(&self, root: Actor, node: Option<Actor>, wanted: impl Fn(Actor) -> bool) -> Option<Actor> {
        let first = |from| iter::successors(from, |&node| self.extra(node).next).find(|&node| wanted(node));
        let deepest = |from| iter::successors(Some(from), |&node| first(self.extra(node).first_child)).last();
        match node {
            None => deepest(root),
            Some(node) if node == root => None,
            Some(node) => first(self.extra(node).next).map_or(self.extra(node).parent, deepest),
        }
    }

    pub fn labels(&self, node: Actor) -> Option<&Labels> {
        self.extra(node).labels.as_deref()
    }

    pub fn vars_mut(&mut self, node: Actor) -> &mut BTreeMap<Arc<str>, Var> {
        &mut Arc::make_mut(self.extra_mut(node).labels.get_or_insert_default()).vars
    }

    /// Changes a node's name or tags.
    pub fn relabel(&mut self, node: Actor, change: impl FnOnce(&mut Labels)) {
        let mut labels = self.set_labels(node, None).unwrap_or_default();
        change(Arc::make_mut(&mut labels));
        self.set_labels(node, Some(labels));
    }

    pub fn set_labels(&mut self, node: Actor, labels: Option<Arc<Labels>>) -> Option<Arc<Labels>> {
        let old = self.extra_mut(node).labels.take();
        for (labels, listed) in [(&old, false), (&labels, true)] {
            let Some(labels) = labels else { continue };
            labels.name.iter().for_each(|name| list(&mut self.names, name, node, listed));
            labels.tags.iter().for_each(|tag| list(&mut self.tags, tag, node, listed));
        }
        self.extra_mut(node).labels = labels;
        old
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = Actor> + use<'_> {
        self.names.get(name).into_iter().flat_map(|nodes| nodes.iter().copied())
    }

    /// Names to suggest, but not so many that a failed search is slow.
    pub fn some_names(&self) -> impl Iterator<Item = &str> {
        self.names.keys().take(256).map(|name| &**name)
    }

    pub fn tagged(&self, tag: &str) -> impl Iterator<Item = Actor> + use<'_> {
        self.tags.get(tag).into_iter().flat_map(|nodes| nodes.iter().copied())
    }
}

fn list(directory: &mut Directory, label: &Arc<str>, node: Actor, listed: bool) {
    let directory = Arc::make_mut(directory);
    let nodes = Arc::make_mut(directory.entry(label.clone()).or_default());
    if listed {
        nodes.insert(node);
    } else if nodes.remove(&node) && nodes.is_empty() {
        directory.remove(label);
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
