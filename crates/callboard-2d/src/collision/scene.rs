//! The cache of everything that collides, in world space.

use std::sync::Arc;

use callboard_core::{Actor, CacheChanges, Error, Inspect, Refusal, Stage, WorldCx};
use glam::Vec2;

use super::{
    Class,
    contacts::Scratch,
    grid::Grid,
    slide::{Obstacle, Obstacles},
    sweeps::SweepStart,
};
use crate::{
    Collider, ColliderKind, Pose, Rect, TileMap, Tiles, TilesError, Transform, geometry::Form, transform::pose_of,
};

/// Ids follow from history, so no answer may depend on one: results are ordered by handle.
#[derive(Default)]
pub(crate) struct Scene {
    pub(super) grid: Grid,
    items: Vec<Option<Item>>,
    free: Vec<u32>,
    /// By actor index.
    slots: Vec<Slot>,
    movers: Vec<Mover>,
    /// Counts catch-ups, so that each visits a node once however many of its ancestors moved.
    round: u64,
    stack: Vec<Actor>,
    /// At least the nodes whose sweep does not start where they are.
    pub(super) behind: Vec<Actor>,
    pub(super) scratch: Scratch,
}

/// A cache that holds nothing. It tells the scene of writes to transforms apart from other changes, as most of those
/// need little work.
#[derive(Default)]
pub(crate) struct Moves;

#[derive(Clone, Copy, Default)]
struct Slot {
    /// Of its collider and of its tile map.
    ids: [Option<u32>; 2],
    round: u64,
}

/// What follows when a node's transform is written to.
#[derive(Clone, Copy, Default)]
enum Mover {
    /// It and all below it must be looked at again.
    #[default]
    Entangled,
    /// Nothing on it or below it collides.
    Bare,
    /// Only this item moves: the node has no parent, children or tile map, and its collider is not swept.
    Lone(u32),
}

pub(super) struct Item {
    pub node: Actor,
    pub actor: Actor,
    pub class: Class,
    /// Queries find what is still starting; contacts wait for it.
    pub playing: bool,
    pub stay: bool,
    /// How far a swept collider has come in this tick.
    pub motion: Vec2,
    /// Of its node, in the world.
    pub position: Vec2,
    /// The bits of the rotation and scale that its form has been given.
    turn: [u32; 3],
    pub geometry: Geometry,
}

pub(super) enum Geometry {
    /// Measured from the item's position.
    Form(ColliderKind, Form),
    Tiles(Arc<Tiles>, Pose),
}

impl Item {
    /// Visits at least its forms that intersect `area`.
    #[inline]
    pub fn forms_near(&self, area: Rect, mut visit: impl FnMut(ColliderKind, Form)) {
        match &self.geometry {
            Geometry::Form(kind, form) => visit(*kind, form.translated(self.position)),
            Geometry::Tiles(tiles, pose) => tiles.forms_near(pose, area, visit),
        }
    }

    /// Visits exactly its forms whose bounds intersect `area`, so that no answer depends on how the item was found.
    #[inline]
    pub fn obstacles_near(&self, area: Rect, visit: &mut impl FnMut(Obstacle<Owner>)) {
        let owner = (self.node, self.actor, matches!(self.geometry, Geometry::Tiles(..)));
        self.forms_near(area, |kind, form| {
            if form.bounds().intersects(&area) {
                visit(Obstacle { owner, form, kind });
            }
        });
    }

    /// A node's collider at rest, and its form, if it is enabled and alive.
    #[inline]
    pub fn of_collider(cx: &(impl Inspect + ?Sized), node: Actor, collider: &Collider) -> Option<(Self, Form)> {
        let pose = cx.is_enabled::<Collider>(node).then(|| pose_of(cx, node))?;
        let form = turned(collider, &pose);
        let item = Self::new(cx, node, collider.class(), &pose, Geometry::Form(collider.kind, form))?;
        Some((item, form.translated(pose.position)))
    }

    /// A node's tile map and the box around its shapes, if it is enabled and alive and has any.
    #[inline]
    pub fn of_tiles(cx: &(impl Inspect + ?Sized), node: Actor) -> Result<Option<(Self, Form)>, TilesError> {
        let map = (cx.is_enabled::<TileMap>(node) && cx.is_alive(node)).then(|| cx.of::<TileMap>(node));
        let Some(Ok(map)) = map else { return Ok(None) };
        let (tiles, pose) = (map.shared(cx)?.clone(), pose_of(cx, node));
        let hull = tiles.collision_bounds().map(|bounds| Form::Box(bounds).posed(&pose));
        Ok(Self::new(cx, node, Class { layer: map.layer, mask: map.mask }, &pose, Geometry::Tiles(tiles, pose))
            .zip(hull))
    }

    #[inline]
    fn new(cx: &(impl Inspect + ?Sized), node: Actor, class: Class, pose: &Pose, geometry: Geometry) -> Option<Self> {
        let stage = Some(cx.stage(node)).filter(|stage| stage.is_alive())?;
        let (actor, playing) = (cx.actor_of(node)?, stage == Stage::Playing);
        let (position, turn) = (pose.position, turn_of(pose));
        Some(Self { node, actor, class, playing, stay: false, motion: Vec2::ZERO, position, turn, geometry })
    }
}

#[inline]
fn turn_of(pose: &Pose) -> [u32; 3] {
    [pose.rotation, pose.scale.x, pose.scale.y].map(f32::to_bits)
}

/// A collider's form at a pose's rotation and scale, but not its position.
#[inline]
fn turned(collider: &Collider, pose: &Pose) -> Form {
    collider.shape.form(collider.offset, &Pose { position: Vec2::ZERO, ..*pose })
}

/// The box that the grid holds for a form, which takes in whatever might count as touching it.
#[inline]
fn reach_of(form: &Form) -> Rect {
    form.bounds().grown(Vec2::splat(form.tolerance()))
}

impl Scene {
    /// Lends out the scene as the world is at this moment.
    pub(super) fn with<R>(cx: &mut WorldCx, work: impl FnOnce(&mut Self, &mut WorldCx) -> R) -> Result<R, Refusal> {
        cx.cache(|scene: &mut Self, changes, cx| {
            cx.cache(|_: &mut Moves, moves, cx| scene.catch_up(cx, changes, moves))?;
            Ok(work(scene, cx))
        })?
    }

    fn catch_up(&mut self, cx: &mut WorldCx, changes: CacheChanges, moves: CacheChanges) {
        self.round += 1;
        if let (CacheChanges::Nodes(changed), CacheChanges::Nodes(moved)) = (changes, moves) {
            // These come first, since they decide which nodes are lone.
            changed.iter().for_each(|&node| self.refresh_tree(cx, node));
            for &node in moved {
                if self.follow(cx, node).is_none() {
                    self.refresh_tree(cx, node);
                }
            }
        } else {
            let (colliders, maps) = (cx.actors::<Collider>(), cx.actors::<TileMap>());
            *self = Self { items: Vec::with_capacity(colliders.len() + maps.len()), round: 1, ..Self::default() };
            colliders.chain(maps).for_each(|node| self.refresh_tree(cx, node));
        }
    }

    /// Does what [`Self::refresh_tree`] would for a node of which only the transform has changed, if that is simple.
    #[inline]
    fn follow(&mut self, cx: &WorldCx, node: Actor) -> Option<()> {
        let id = match *self.movers.get(index(node))? {
            Mover::Entangled => return None,
            Mover::Bare => return Some(()),
            Mover::Lone(id) => id,
        };
        let (item, pose) = (self.items[id as usize].as_mut()?, cx.of::<Transform>(node).ok()?.pose());
        let Geometry::Form(_, form) = &mut item.geometry else { return None };
        if item.turn != turn_of(&pose) {
            (*form, item.turn) = (turned(cx.of(node).ok()?, &pose), turn_of(&pose));
        }
        item.position = pose.position;
        let form = Some(form.translated(pose.position)).filter(Form::is_finite)?;
        self.grid.set(id, item.class, reach_of(&form));
        Some(())
    }

    pub(super) fn item(&self, id: u32) -> &Item {
        item(&self.items, id)
    }

    /// Visits each pair of items that may touch, and of which one has been written to since contacts were last found.
    pub(super) fn touched_pairs(&mut self, mut visit: impl FnMut(&Item, &Item)) {
        self.grid.touched_pairs(|a, b| visit(item(&self.items, a), item(&self.items, b)));
    }

    /// The collider and the tile map of a node, as far as it has them.
    pub(super) fn items_of(&self, node: Actor) -> impl Iterator<Item = (u32, &Item)> {
        let ids = self.slots.get(index(node)).into_iter().flat_map(|slot| slot.ids).flatten();
        ids.map(|id| (id, self.item(id))).filter(move |(_, item)| item.node == node)
    }

    /// Whether the node collides, and nothing about it has been written since contacts were last found.
    pub(super) fn is_at_rest(&self, node: Actor) -> bool {
        self.items_of(node).next().is_some_and(|(id, _)| self.grid.is_at_rest(id))
    }

    pub(super) fn among<C, I>(&mut self, classes: C, items: I) -> Among<'_, C, I>
    where
        C: Fn(Class) -> bool,
        I: Fn(&Item) -> bool,
    {
        self.grid.expect_search(&classes);
        Among { scene: self, classes, items }
    }

    fn refresh_tree(&mut self, cx: &mut WorldCx, root: Actor) {
        let mut next = Some(root);
        while let Some(node) = next {
            self.make_room(node);
            if std::mem::replace(&mut self.slots[index(node)].round, self.round) != self.round {
                let waiting = self.stack.len();
                self.stack.extend(cx.children(node));
                self.refresh(cx, node, self.stack.len() > waiting);
            }
            next = self.stack.pop();
        }
    }

    #[inline]
    fn make_room(&mut self, node: Actor) {
        if self.slots.len() <= index(node) {
            let length = (index(node) + 1).next_multiple_of(256);
            self.slots.resize(length, Slot::default());
            self.movers.resize(length, Mover::Entangled);
        }
    }

    #[inline]
    fn refresh(&mut self, cx: &mut WorldCx, node: Actor, has_children: bool) {
        let collider = cx.of::<Collider>(node).ok();
        let swept = collider.map(|collider| collider.swept);
        let collider = collider.and_then(|collider| collider_item(cx, node, collider, &mut self.behind));
        self.store(cx, node, 0, collider);
        let has_tiles = cx.has::<TileMap>(node);
        let tiles = has_tiles.then(|| Item::of_tiles(cx, node).map_err(|error| cx.report(error)).ok()?);
        self.store(cx, node, 1, tiles.flatten());

        let parent = cx.parent(node);
        self.movers[index(node)] = match (swept, self.slots[index(node)].ids[0]) {
            _ if has_children || has_tiles => Mover::Entangled,
            (None, _) => Mover::Bare,
            (Some(false), Some(id)) if parent.is_none() => Mover::Lone(id),
            _ => Mover::Entangled,
        };
        // A node is not listed as changed when it gets a child.
        if let Some(mover) = parent.and_then(|parent| self.movers.get_mut(index(parent))) {
            *mover = Mover::Entangled;
        }
    }

    #[inline]
    fn store(&mut self, cx: &mut WorldCx, node: Actor, which: usize, mut item: Option<(Item, Form)>) {
        if item.take_if(|(item, hull)| !(hull.is_finite() && item.motion.is_finite())).is_some() {
            cx.report(Error::msg(format_args!("{node} cannot collide: its position or shape is not a finite number")));
        }
        let held = &mut self.slots[index(node)].ids[which];
        if let Some((item, hull)) = item {
            let id = *held.get_or_insert_with(|| {
                self.free.pop().unwrap_or_else(|| {
                    self.items.push(None);
                    self.items.len() as u32 - 1
                })
            });
            let bounds = reach_of(&hull);
            self.grid.set(id, item.class, bounds.union(&bounds.translated(-item.motion)));
            self.items[id as usize] = Some(item);
        } else if let Some(id) = held.take() {
            self.grid.remove(id);
            self.items[id as usize] = None;
            self.free.push(id);
        }
    }
}

fn index(node: Actor) -> usize {
    node.index() as usize
}

#[inline]
fn item(items: &[Option<Item>], id: u32) -> &Item {
    items[id as usize].as_ref().expect("the grid holds only the ids of items")
}

#[inline]
fn collider_item(cx: &WorldCx, node: Actor, collider: &Collider, behind: &mut Vec<Actor>) -> Option<(Item, Form)> {
    let start = SweepStart::now(cx, node, collider);
    if collider.swept_from != start {
        behind.push(node);
    }
    let (item, form) = Item::of_collider(cx, node, collider)?;
    Some((Item { stay: collider.stay, motion: SweepStart::motion(collider.swept_from, start), ..item }, form))
}

/// The part of a scene that a query or a body cares about.
pub(super) struct Among<'a, C, I> {
    scene: &'a Scene,
    classes: C,
    items: I,
}

/// A node, its actor, and whether this is its tile map.
pub(super) type Owner = (Actor, Actor, bool);

impl<C: Fn(Class) -> bool, I: Fn(&Item) -> bool> Obstacles for Among<'_, C, I> {
    type Owner = Owner;

    fn near(&self, area: Rect, visit: &mut impl FnMut(Obstacle<Owner>)) {
        self.scene.grid.search(area, &self.classes, |id| {
            let item = self.scene.item(id);
            if (self.items)(item) {
                item.obstacles_near(area, visit);
            }
        });
    }
}
