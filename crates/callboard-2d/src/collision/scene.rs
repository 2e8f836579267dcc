//! The cache of everything that collides, in world space.

use std::{
    hint::black_box,
    ops::{BitOr, ControlFlow},
};

use callboard_core::{Actor, CacheChanges, Error, Inspect, Refusal, WorldCx, Written};
use glam::Vec2;

use super::{
    Class,
    carry::CarryPass,
    cells::Proxy,
    contact_search::ContactSearch,
    contacts::{ContactEventSender, Contacts},
    grid::Grid,
    item::{Geometry, Item, LocatedItem, Placed},
    obstacles::{Obstacle, Obstacles},
    placement::Placements,
    solver::is_solved,
    sweeps::SweepStart,
};
use crate::{
    Body, Collider, ColliderKind, Pose, Rect, TileMap, Transform,
    follower::{Followed, Follower},
    geometry::Primitive,
    math,
};

/// Every item that collides, and the grid that finds them. The order of both depends on history, so no answer may
/// depend on it: results are ordered by handle.
#[derive(Default)]
pub(crate) struct Scene {
    pub(super) grid: Grid,
    followed: Followed,
    /// By [`id`], the item's place in `items`, or [`NONE`].
    places: Vec<u32>,
    items: Vec<Option<Item>>,
    free: Vec<u32>,
    /// By actor index.
    movers: Vec<Mover>,
    /// The nodes that this update has read afresh, and what it could not make to collide.
    refreshed: Vec<Actor>,
    errors: Vec<Error>,
    /// At least the nodes whose sweep does not start where they are.
    pub(super) stale_sweeps: Vec<Actor>,
    /// The nodes whose placements may be out of date.
    moved: NodeList,
    /// The nodes that may have contacts which the grid no longer knows of, as it has no item of theirs.
    lost: NodeList,
    /// A buffer for [`Self::dirty_pairs`].
    candidates: Vec<[Proxy; 2]>,
    /// How many items are bodies.
    bodies: usize,
    pub(super) carry: CarryPass,
    pub(super) contact_search: ContactSearch,
    pub(super) event_sender: ContactEventSender,
}

/// Enough to move a node's collider without reading its item, which in a crowd would miss the processor's cache.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Mover {
    /// The bits of the rotation and scale that its primitive has been given.
    orientation: [u32; 3],
    /// The bounds of that primitive with a margin, relative to the node's position.
    bounds: Rect,
    /// The upper half of the bits of the [`Margin::range`].
    range: u16,
    has_placement: bool,
}

impl Mover {
    #[inline]
    fn of(LocatedItem { item, pose, bounds }: &LocatedItem) -> Option<Self> {
        /// Beyond this, a move may make a box that the grid must cut down.
        const FAR: f32 = 1e20;
        let Geometry::Primitive(_, primitive) = item.geometry else { return None };
        let Margin { width, range } = Margin::of((*bounds)?, pose.position);
        (width.x < FAR).then(|| Self {
            orientation: orientation_bits(pose),
            bounds: primitive.bounds().grown(width),
            range: (range.to_bits() >> 16) as u16,
            has_placement: item.has_placement(),
        })
    }
}

/// For a node whose every move needs a refresh.
const NO_MOVER: Mover =
    Mover { orientation: [0; 3], bounds: Rect::new(0.0, 0.0, 0.0, 0.0), range: 0, has_placement: false };

const NONE: u32 = u32::MAX;

/// The id in the grid of the collider at an actor index. That of the tile map is the next.
#[inline]
fn id(index: u32) -> u32 {
    2 * index
}

/// Some nodes, or else all.
#[derive(Default)]
struct NodeList {
    nodes: Vec<Actor>,
    all: bool,
}

impl NodeList {
    /// In a world that is edited and never ticks, nothing would empty the list.
    fn limit(&mut self, most: usize) {
        if self.nodes.len() > most {
            self.nodes.clear();
            self.all = true;
        }
    }
}

#[inline]
fn orientation_bits(pose: &Pose) -> [u32; 3] {
    [pose.rotation.to_bits(), pose.scale.x.to_bits(), pose.scale.y.to_bits()]
}

/// What the grid adds to an item's bounds, to take in whatever might count as touching it.
#[derive(Clone, Copy)]
struct Margin {
    width: Vec2,
    /// It is wide enough while the item's position is this near the origin along both axes, however a move rounds.
    range: f32,
}

impl Margin {
    #[inline]
    fn of(bounds: Rect, position: Vec2) -> Self {
        let range = 2.0 * math::max(position.x.abs(), position.y.abs()) + 4096.0;
        Self { width: Vec2::splat(2.0 * Primitive::Box(bounds.grown(Vec2::splat(2.0 * range))).tolerance()), range }
    }
}

impl Scene {
    /// Lends out the scene as the world is at this moment.
    pub(super) fn with<R>(cx: &mut WorldCx, work: impl FnOnce(&mut Self, &mut WorldCx) -> R) -> Result<R, Refusal> {
        cx.cache(|scene: &mut Self, changes, cx| {
            if !changes.is_empty() {
                scene.update(cx, changes);
            }
            work(scene, cx)
        })
    }

    fn update(&mut self, cx: &mut WorldCx, changes: CacheChanges) {
        // Past the limit of contacts, pairs at rest have been passed over.
        let overflowed = || self.contact_search.has_overflowed() || cx.resource().is_ok_and(Contacts::has_overflowed);
        if changes.is_everything() || changes.is_after_restore() && overflowed() {
            return self.rebuild(cx);
        }
        let mut followed = std::mem::take(&mut self.followed);
        followed.update(cx, changes, self);
        self.followed = followed;
        if changes.is_after_restore() {
            // The restored state may have contacts or a placement for a node that has had no such item here.
            let has_no_item = |node: &&Actor| self.places[id(node.index()) as usize..][..2] == [NONE; 2];
            self.lost.nodes.extend(self.refreshed.iter().filter(has_no_item));
            match cx.resource::<Placements>() {
                Ok(placements) if placements.len() < self.refreshed.len() => {
                    self.moved.nodes.extend(placements.nodes())
                }
                _ => self.moved.nodes.append(&mut self.refreshed),
            }
        }
        self.moved.limit(2 * self.items.len());
        self.lost.limit(self.places.len());
        self.finish_update(cx);
    }

    /// Looks at each node that collides, and at no other. Afterwards every item counts as written to.
    pub(super) fn rebuild(&mut self, cx: &mut WorldCx) {
        self.grid.clear();
        self.items.clear();

        self.free.clear();
        self.places.clear();
        self.movers.clear();
        self.stale_sweeps.clear();
        self.moved.nodes.clear();
        (self.moved.all, self.lost.all, self.bodies) = (true, true, 0);
        let mut followed = std::mem::take(&mut self.followed);
        followed.rebuild(cx, self);
        self.followed = followed;
        self.finish_update(cx);
    }

    fn finish_update(&mut self, cx: &mut WorldCx) {
        self.refreshed.clear();
        for error in self.errors.drain(..) {
            cx.report(error);
        }
    }

    #[inline]
    fn item(&self, proxy: &Proxy) -> Placed<'_> {
        placed(&self.items, &self.places, proxy)
    }

    #[inline]
    fn proxies_of(&self, node: Actor) -> impl Iterator<Item = &Proxy> {
        [0, 1].into_iter().filter_map(move |which| self.grid.get(id(node.index()) + which))
    }

    /// Visits each pair of items that may touch, and of which one has been written to since contacts were last found,
    /// until `visit` breaks off.
    pub(super) fn dirty_pairs(&mut self, mut visit: impl FnMut(Placed, Placed) -> ControlFlow<()>) -> ControlFlow<()> {
        /// The items of this many pairs are fetched from memory together.
        const BATCH: usize = 64;
        let Self { grid, items, places, candidates, .. } = self;
        let mut flush = |candidates: &mut Vec<[Proxy; 2]>| {
            let stays = candidates.as_flattened().iter().map(|proxy| placed(items, places, proxy).stay);
            black_box(stays.fold(false, BitOr::bitor));
            candidates.drain(..).try_for_each(|[a, b]| visit(placed(items, places, &a), placed(items, places, &b)))
        };
        grid.dirty_pairs(|&a, &b| {
            candidates.push([a, b]);
            if candidates.len() < BATCH { ControlFlow::Continue(()) } else { flush(candidates) }
        })?;
        flush(candidates)
    }

    /// At least the nodes that are not [at rest](Self::is_at_rest), unless there are more than `most`. Only their indices
    /// count.
    pub(super) fn restless(&self, most: usize) -> Option<impl Iterator<Item = Actor>> {
        let nodes = self.grid.dirty().map(|proxy| self.item(proxy).node).chain(self.lost.nodes.iter().copied());
        (!self.lost.all && self.grid.dirty_count() + self.lost.nodes.len() <= most).then_some(nodes)
    }

    /// Says that contacts have been found.
    pub(super) fn put_at_rest(&mut self) {
        self.grid.clear_dirty();
        self.lost.nodes.clear();
        self.lost.all = false;
    }

    /// A node's collider and its tile map, as far as they collide.
    pub(super) fn items_of(&self, node: Actor) -> impl Iterator<Item = Placed<'_>> {
        self.proxies_of(node).map(|proxy| self.item(proxy)).filter(move |item| item.node == node)
    }

    /// Whether whichever node has this one's index collides, and nothing about it has been written since contacts were last
    /// found.
    #[inline]
    pub(super) fn is_at_rest(&self, node: Actor) -> bool {
        self.proxies_of(node).next().is_some_and(|proxy| !proxy.dirty)
    }

    pub(super) fn has_bodies(&self) -> bool {
        self.bodies > 0
    }

    /// Whether any placement may be out of date.
    pub(super) fn has_moves(&self) -> bool {
        self.moved.all || !self.moved.nodes.is_empty()
    }

    /// Fills an empty list with at least the nodes whose placements are out of date, in order. `placed` are all the
    /// nodes that have one.
    pub(super) fn take_moves(&mut self, placed: impl Iterator<Item = Actor>, moved: &mut Vec<Actor>) {
        moved.append(&mut self.moved.nodes);
        if std::mem::take(&mut self.moved.all) {
            moved.extend(self.items.iter().flatten().filter(|item| item.has_placement()).map(|item| item.node));
            moved.extend(placed);
        }
        moved.sort_unstable();
        moved.dedup();
    }

    /// Visits each item of a wanted class that may intersect `area`, in an order that depends on history.
    #[inline]
    pub(super) fn search(&self, area: Rect, wanted: impl Fn(Class) -> bool, mut visit: impl FnMut(Placed)) {
        self.grid.search(area, wanted, |proxy| visit(self.item(proxy)));
    }

    /// The obstacles of some classes and items. Call [`Grid::prepare_search`] first, or searches may stay slow.
    pub(super) fn obstacles<C, I>(&self, classes: C, items: I) -> SceneObstacles<'_, C, I>
    where
        C: Fn(Class) -> bool,
        I: Fn(&Item) -> bool,
    {
        SceneObstacles { scene: self, classes, items }
    }

    /// Replaces the item with this id.
    #[inline(always)]
    fn store(&mut self, node: Actor, id: u32, mut found: Option<LocatedItem>) {
        let held = self.places[id as usize];
        if found.take_if(|found| found.bounds.is_none() || !found.item.motion.is_finite()).is_some() {
            self.errors
                .push(Error::msg(format_args!("{node} cannot collide: its position or shape is not a finite number")));
        }
        let (old, new) = (self.items.get(held as usize).and_then(Option::as_ref), found.as_ref().map(|it| &it.item));
        if old.is_some_and(Item::has_placement) || new.is_some_and(Item::has_placement) {
            self.moved.nodes.push(node);
        }
        self.bodies += usize::from(new.is_some_and(|item| item.is_body));
        self.bodies -= usize::from(old.is_some_and(|item| item.is_body));
        let Some(LocatedItem { item, pose, bounds: Some(bounds) }) = found else {
            if held != NONE {
                self.grid.remove(id);
                (self.items[held as usize], self.places[id as usize]) = (None, NONE);
                self.free.push(held);
                self.lost.nodes.push(node);
            }
            return;
        };
        let place = Some(held).filter(|&place| place != NONE).or_else(|| self.free.pop()).unwrap_or_else(|| {
            self.items.push(None);
            self.items.len() as u32 - 1
        });
        // The second margin keeps the box in its level of the grid as it moves.
        let bounds = bounds.grown(2.0 * Margin::of(bounds, pose.position).width);
        let class = Class { is_solved: item.is_solved && item.kind() == Some(ColliderKind::Solid), ..item.class };
        self.grid.set(id, class, bounds.union(&bounds.translated(-item.motion)), pose.position);
        (self.items[place as usize], self.places[id as usize]) = (Some(item), place);
    }
}

impl Follower for Scene {
    type Kinds = (Collider, TileMap);

    #[inline]
    fn refresh(&mut self, cx: &impl Inspect, node: Actor) -> bool {
        let (index, id) = (node.index() as usize, id(node.index()));
        if self.movers.len() <= index {
            self.movers.resize((index + 1).next_multiple_of(256), NO_MOVER);
            self.places.resize(2 * self.movers.len(), NONE);
        }
        let (collider, has_tiles) =
            (cx.has::<Collider>(node).then(|| cx.of::<Collider>(node).ok()).flatten(), cx.has::<TileMap>(node));
        let found = collider.and_then(|collider| moving_collider(cx, node, collider, &mut self.stale_sweeps));
        let is_simple = !has_tiles && collider.is_some_and(|collider| !collider.swept);
        self.movers[index] = found.as_ref().filter(|_| is_simple).and_then(Mover::of).unwrap_or(NO_MOVER);
        self.store(node, id, found);
        if has_tiles || self.places[id as usize + 1] != NONE {
            let tiles = LocatedItem::tiles(cx, node).map_err(|error| self.errors.push(error.into()));
            let mut tiles = tiles.ok().flatten();
            if let Some(tiles) = &mut tiles {
                tiles.item.is_solved = is_solved(cx, node);
            }
            self.store(node, id + 1, tiles);
        }
        self.refreshed.push(node);
        collider.is_some() || has_tiles
    }

    #[inline(always)]
    fn moved(&mut self, written: &Written<Transform>) -> bool {
        let (mover, pose) = (&self.movers[written.index() as usize], written.value().pose());
        let farthest = pose.position.x.abs().to_bits().max(pose.position.y.abs().to_bits());
        if farthest >> 16 >= mover.range.into() || mover.orientation != orientation_bits(&pose) {
            return false;
        }
        self.grid.shift_box(id(written.index()), mover.bounds.translated(pose.position), pose.position);
        if mover.has_placement {
            self.moved.nodes.push(written.node());
        }
        true
    }
}

#[inline]
fn placed<'a>(items: &'a [Option<Item>], places: &[u32], proxy: &Proxy) -> Placed<'a> {
    Placed(
        items[places[proxy.id as usize] as usize].as_ref().expect("the grid holds only the ids of items"),
        proxy.position,
    )
}

#[inline]
fn moving_collider(
    cx: &impl Inspect,
    node: Actor,
    collider: &Collider,
    stale_sweeps: &mut Vec<Actor>,
) -> Option<LocatedItem> {
    let start = SweepStart::now(cx, node, collider);
    if collider.swept_from != start {
        stale_sweeps.push(node);
    }
    let mut found = LocatedItem::collider(cx, node, collider)?;
    (found.item.stay, found.item.motion) = (collider.stay, SweepStart::motion(collider.swept_from, start));
    (found.item.is_body, found.item.is_solved) = (cx.is_enabled::<Body>(node), is_solved(cx, node));
    Some(found)
}

/// The part of a scene that a query or a body cares about.
pub(super) struct SceneObstacles<'a, C, I> {
    scene: &'a Scene,
    classes: C,
    items: I,
}

impl<C: Fn(Class) -> bool, I: Fn(&Item) -> bool> Obstacles for SceneObstacles<'_, C, I> {
    fn near(&self, area: Rect, visit: &mut impl FnMut(Obstacle)) {
        self.scene.search(area, &self.classes, |item| {
            if (self.items)(&item) {
                item.obstacles_near(area, visit);
            }
        });
    }
}
