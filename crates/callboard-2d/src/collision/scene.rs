//! The cache of everything that collides, in world space.

use std::ops::ControlFlow;

use callboard_core::{Actor, CacheChanges, Error, Inspect, Refusal, WorldCx};
use glam::Vec2;

use super::{
    Class,
    carry::CarryPass,
    contact_search::ContactSearch,
    contacts::ContactEventSender,
    grid::Grid,
    item::{Geometry, Item, LocatedItem, Placed, local_primitive},
    obstacles::{Obstacle, Obstacles},
    sweeps::SweepStart,
};
use crate::{Body, Collider, Pose, Rect, TileMap, Transform, geometry::Primitive, transform::self_and_ancestors};

/// A box that reaches outside this area takes the full refresh, which checks that it is still finite.
const FAST_PATH_AREA: Rect = Rect { min: Vec2::splat(-1e30), max: Vec2::splat(1e30) };

/// Every item that collides, and the grid that finds them. The items' ids depend on history, so no answer may depend on
/// one: results are ordered by handle.
#[derive(Default)]
pub(crate) struct Scene {
    pub(super) grid: Grid,
    /// The items, by id.
    items: Vec<Option<Item>>,
    positions: Vec<Vec2>,
    free: Vec<u32>,
    /// The items of each node, by actor index.
    slots: Vec<Slot>,
    move_handling: Vec<MoveHandling>,
    /// Counts updates, so that each visits a node once however many of its ancestors moved.
    round: u64,
    stack: Vec<Actor>,
    /// At least the nodes whose sweep does not start where they are.
    pub(super) stale_sweeps: Vec<Actor>,
    /// At least the nodes whose placements are out of date, unless all may be.
    moved: Vec<Actor>,
    all_moved: bool,
    /// How many items are bodies.
    bodies: usize,
    pub(super) carry: CarryPass,
    pub(super) contact_search: ContactSearch,
    pub(super) event_sender: ContactEventSender,
}

/// A cache that holds nothing. It tells the scene of writes to transforms apart from other changes, as most of those
/// need little work.
#[derive(Default)]
pub(crate) struct Moves;

#[derive(Clone, Copy, Default)]
struct Slot {
    /// The ids of the node's collider and of its tile map.
    ids: [Option<u32>; 2],
    round: u64,
}

/// What the scene must do when a node's transform is written to.
#[derive(Clone, Copy, Default)]
enum MoveHandling {
    /// The node and all below it must be looked at again.
    #[default]
    RefreshTree,
    /// Nothing on the node or below it collides.
    Ignore,
    /// Only this item moves: the node has no parent, children or tile map, and its collider is not swept.
    SingleCollider(SingleCollider),
}

/// Enough to move an item without reading it, which in a crowd would miss the processor's cache.
#[derive(Clone, Copy)]
struct SingleCollider {
    id: u32,
    /// The bits of the rotation and scale that its primitive has been given.
    orientation: [u32; 3],
    /// The bounds of that primitive, relative to the node's position.
    bounds: Rect,
    has_placement: bool,
}

#[inline]
fn orientation_bits(pose: &Pose) -> [u32; 3] {
    [pose.rotation.to_bits(), pose.scale.x.to_bits(), pose.scale.y.to_bits()]
}

/// The box that the grid holds for some bounds, which takes in whatever might count as touching them.
#[inline]
fn padded(bounds: Rect) -> Rect {
    bounds.grown(Vec2::splat(Primitive::Box(bounds).tolerance()))
}

impl Scene {
    /// Lends out the scene as the world is at this moment.
    pub(super) fn with<R>(cx: &mut WorldCx, work: impl FnOnce(&mut Self, &mut WorldCx) -> R) -> Result<R, Refusal> {
        cx.cache(|scene: &mut Self, changes, cx| {
            cx.cache(|_: &mut Moves, moves, cx| scene.update(cx, changes, moves))?;
            Ok(work(scene, cx))
        })?
    }

    fn update(&mut self, cx: &mut WorldCx, changes: CacheChanges, moves: CacheChanges) {
        self.round += 1;
        if let (CacheChanges::Nodes(changed), CacheChanges::Nodes(moved)) = (changes, moves) {
            // Changed nodes come before moved ones, since they decide how a move is handled.
            for &node in changed {
                self.refresh_tree(cx, node);
            }
            for &node in moved {
                if self.try_fast_move(cx, node).is_none() {
                    self.refresh_tree(cx, node);
                }
            }
            // In a world that is edited and never ticks, nothing would empty the list.
            if self.moved.len() > 2 * self.items.len() {
                self.moved.clear();
                self.all_moved = true;
            }
        } else {
            self.rebuild(cx);
        }
    }

    /// Looks at each node that collides, and at no other. Afterwards every item counts as written to.
    pub(super) fn rebuild(&mut self, cx: &mut WorldCx) {
        self.round += 1;
        self.grid.clear();
        self.items.clear();
        self.positions.clear();
        self.free.clear();
        self.slots.clear();
        self.move_handling.clear();
        self.stale_sweeps.clear();
        self.moved.clear();
        (self.all_moved, self.bodies) = (true, 0);
        for node in cx.actors::<Collider>().chain(cx.actors::<TileMap>()) {
            if self.is_first_visit(node) {
                self.refresh(cx, node, false);
                self.stack.extend(cx.parent(node));
            }
        }
        while let Some(parent) = self.stack.pop() {
            self.mark_ancestors(cx, parent);
        }
    }

    /// Does what [`Self::refresh_tree`] would for a node of which only the transform has changed, if that is simple.
    #[inline(always)]
    fn try_fast_move(&mut self, cx: &WorldCx, node: Actor) -> Option<()> {
        let single = match self.move_handling.get_mut(index(node))? {
            MoveHandling::RefreshTree => return None,
            MoveHandling::Ignore => return Some(()),
            MoveHandling::SingleCollider(single) => single,
        };
        let pose = cx.of::<Transform>(node).ok()?.pose();
        if single.orientation != orientation_bits(&pose) {
            single.reorient(self.items[single.id as usize].as_mut()?, cx)?;
        }
        self.positions[single.id as usize] = pose.position;
        if single.has_placement {
            self.moved.push(node);
        }
        let bounds = single.bounds.translated(pose.position);
        (FAST_PATH_AREA.contains(bounds.min) & FAST_PATH_AREA.contains(bounds.max)
            && self.grid.move_box(single.id, padded(bounds)))
        .then_some(())
    }

    #[inline]
    fn item(&self, id: u32) -> Placed<'_> {
        placed(&self.items, &self.positions, id)
    }

    /// Visits each pair of items that may touch, and of which one has been written to since contacts were last found,
    /// until `visit` breaks off.
    pub(super) fn dirty_pairs(&mut self, mut visit: impl FnMut(Placed, Placed) -> ControlFlow<()>) -> ControlFlow<()> {
        let Self { grid, items, positions, .. } = self;
        grid.dirty_pairs(|a, b| visit(placed(items, positions, a), placed(items, positions, b)))
    }

    /// A node's collider and its tile map, as far as they collide.
    pub(super) fn items_of(&self, node: Actor) -> impl Iterator<Item = Placed<'_>> {
        let ids = self.slots.get(index(node)).map_or([None; 2], |slot| slot.ids);
        ids.into_iter().flatten().map(|id| self.item(id)).filter(move |item| item.node == node)
    }

    /// Whether the node collides, and nothing about it has been written since contacts were last found.
    pub(super) fn is_at_rest(&self, node: Actor) -> bool {
        let id = self.slots.get(index(node)).and_then(|slot| slot.ids[0].or(slot.ids[1]));
        id.is_some_and(|id| self.grid.is_at_rest(id) && self.item(id).node == node)
    }

    pub(super) fn has_bodies(&self) -> bool {
        self.bodies > 0
    }

    /// Whether any placement may be out of date.
    pub(super) fn has_moves(&self) -> bool {
        self.all_moved || !self.moved.is_empty()
    }

    /// Fills an empty list with at least the nodes whose placements are out of date, in order. `placed` are all the
    /// nodes that have one.
    pub(super) fn take_moves(&mut self, placed: impl Iterator<Item = Actor>, moved: &mut Vec<Actor>) {
        moved.append(&mut self.moved);
        if std::mem::take(&mut self.all_moved) {
            moved.extend(self.items.iter().flatten().filter(|item| item.has_placement()).map(|item| item.node));
            moved.extend(placed);
        }
        moved.sort_unstable();
        moved.dedup();
    }

    /// Visits each item of a wanted class that may intersect `area`, in an order that depends on history.
    #[inline]
    pub(super) fn search(&self, area: Rect, wanted: impl Fn(Class) -> bool, mut visit: impl FnMut(Placed)) {
        self.grid.search(area, wanted, |id| visit(self.item(id)));
    }

    /// The obstacles of some classes and items. Call [`Grid::prepare_search`] first, or searches may stay slow.
    pub(super) fn obstacles<C, I>(&self, classes: C, items: I) -> SceneObstacles<'_, C, I>
    where
        C: Fn(Class) -> bool,
        I: Fn(&Item) -> bool,
    {
        SceneObstacles { scene: self, classes, items }
    }

    #[inline(never)]
    fn refresh_tree(&mut self, cx: &mut WorldCx, root: Actor) {
        let mut next = Some(root);
        while let Some(node) = next {
            if self.is_first_visit(node) {
                let waiting = self.stack.len();
                self.stack.extend(cx.children(node));
                self.refresh(cx, node, self.stack.len() > waiting);
            }
            next = self.stack.pop();
        }
        // A node is not listed as changed when it gets a child.
        if let Some(parent) = cx.parent(root) {
            self.mark_ancestors(cx, parent);
        }
    }

    fn mark_ancestors(&mut self, cx: &WorldCx, parent: Actor) {
        for above in self_and_ancestors(cx, parent) {
            if let Some(mover) = self.move_handling.get_mut(index(above)) {
                *mover = MoveHandling::RefreshTree;
            }
        }
    }

    /// Notes a visit to a node in this round, and makes room for it.
    #[inline]
    fn is_first_visit(&mut self, node: Actor) -> bool {
        if self.slots.len() <= index(node) {
            let length = (index(node) + 1).next_multiple_of(256);
            self.slots.resize(length, Slot::default());
            self.move_handling.resize(length, MoveHandling::RefreshTree);
        }
        std::mem::replace(&mut self.slots[index(node)].round, self.round) != self.round
    }

    #[inline]
    fn refresh(&mut self, cx: &mut WorldCx, node: Actor, has_children: bool) {
        let collider = cx.of::<Collider>(node).ok();
        let swept = collider.map(|collider| collider.swept);
        let found = collider.and_then(|collider| moving_collider(cx, node, collider, &mut self.stale_sweeps));
        let shape = found.as_ref().and_then(|found| match &found.item.geometry {
            Geometry::Primitive(_, primitive) => Some((orientation_bits(&found.pose), primitive.bounds())),
            Geometry::Tiles(..) => None,
        });
        let has_placement = found.as_ref().is_some_and(|found| found.item.has_placement());
        self.store(cx, node, 0, found);
        let has_tiles = cx.has::<TileMap>(node);
        let tiles = has_tiles.then(|| LocatedItem::tiles(cx, node).map_err(|error| cx.report(error)).ok()?);
        self.store(cx, node, 1, tiles.flatten());

        self.move_handling[index(node)] = match (swept, self.slots[index(node)].ids[0], shape) {
            _ if has_children || has_tiles => MoveHandling::RefreshTree,
            (None, ..) => MoveHandling::Ignore,
            (Some(false), Some(id), Some((orientation, bounds))) if cx.parent(node).is_none() => {
                MoveHandling::SingleCollider(SingleCollider { id, orientation, bounds, has_placement })
            }
            _ => MoveHandling::RefreshTree,
        };
    }

    #[inline(always)]
    fn store(&mut self, cx: &mut WorldCx, node: Actor, which: usize, mut found: Option<LocatedItem>) {
        if found.take_if(|found| found.bounds.is_none() || !found.item.motion.is_finite()).is_some() {
            cx.report(Error::msg(format_args!("{node} cannot collide: its position or shape is not a finite number")));
        }
        let held = &mut self.slots[index(node)].ids[which];
        let (old, new) =
            (held.and_then(|id| self.items[id as usize].as_ref()), found.as_ref().map(|found| &found.item));
        if old.is_some_and(Item::has_placement) || new.is_some_and(Item::has_placement) {
            self.moved.push(node);
        }
        self.bodies += usize::from(new.is_some_and(|item| item.is_body));
        self.bodies -= usize::from(old.is_some_and(|item| item.is_body));
        if let Some(LocatedItem { item, pose, bounds: Some(bounds) }) = found {
            let id = *held.get_or_insert_with(|| {
                self.free.pop().unwrap_or_else(|| {
                    self.items.push(None);
                    self.positions.push(Vec2::ZERO);
                    self.items.len() as u32 - 1
                })
            });
            let bounds = padded(bounds);
            self.grid.set(id, item.class, bounds.union(&bounds.translated(-item.motion)));
            (self.items[id as usize], self.positions[id as usize]) = (Some(item), pose.position);
        } else if let Some(id) = held.take() {
            self.grid.remove(id);
            self.items[id as usize] = None;
            self.free.push(id);
        }
    }
}

impl SingleCollider {
    /// Gives an item the rotation and scale that its node has now, unless its primitive is then not finite.
    #[inline(never)]
    fn reorient(&mut self, item: &mut Item, cx: &WorldCx) -> Option<()> {
        let (Geometry::Primitive(_, primitive), pose) =
            (&mut item.geometry, cx.of::<Transform>(item.node).ok()?.pose())
        else {
            return None;
        };
        *primitive = Some(local_primitive(cx.of(item.node).ok()?, &pose)).filter(Primitive::is_finite)?;
        (self.orientation, self.bounds) = (orientation_bits(&pose), primitive.bounds());
        Some(())
    }
}

#[inline]
fn index(node: Actor) -> usize {
    node.index() as usize
}

#[inline]
fn placed<'a>(items: &'a [Option<Item>], positions: &[Vec2], id: u32) -> Placed<'a> {
    Placed(items[id as usize].as_ref().expect("the grid holds only the ids of items"), positions[id as usize])
}

#[inline]
fn moving_collider(
    cx: &WorldCx,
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
    found.item.is_body = cx.is_enabled::<Body>(node);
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
