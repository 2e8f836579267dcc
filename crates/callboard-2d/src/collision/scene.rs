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
use crate::{Collider, ColliderKind, Pose, Rect, TileMap, Tiles, TilesError, geometry::Form, transform::pose_of};

/// Ids follow from history, so no answer may depend on one: results are ordered by handle.
#[derive(Default)]
pub(crate) struct Scene {
    pub(super) grid: Grid,
    items: Vec<Option<Item>>,
    free: Vec<u32>,
    /// By actor index.
    slots: Vec<Slot>,
    /// Counts catch-ups, so that each visits a node once however many of its ancestors moved.
    round: u64,
    stack: Vec<Actor>,
    /// At least the nodes whose sweep does not start where they are.
    pub(super) behind: Vec<Actor>,
    pub(super) scratch: Scratch,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// Of its collider and of its tile map.
    ids: [Option<u32>; 2],
    round: u64,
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
    pub geometry: Geometry,
}

pub(super) enum Geometry {
    Form(ColliderKind, Form),
    Tiles(Arc<Tiles>, Pose),
}

impl Item {
    /// Visits at least its forms that intersect `area`.
    #[inline]
    pub fn forms_near(&self, area: Rect, mut visit: impl FnMut(ColliderKind, Form)) {
        match &self.geometry {
            Geometry::Form(kind, form) => visit(*kind, *form),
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
        let form = cx.is_enabled::<Collider>(node).then(|| collider.shape.form(collider.offset, &pose_of(cx, node)))?;
        Some((Self::new(cx, node, collider.class(), Geometry::Form(collider.kind, form))?, form))
    }

    /// A node's tile map and the box around its shapes, if it is enabled and alive and has any.
    #[inline]
    pub fn of_tiles(cx: &(impl Inspect + ?Sized), node: Actor) -> Result<Option<(Self, Form)>, TilesError> {
        let map = cx.of::<TileMap>(node).ok().filter(|_| cx.is_enabled::<TileMap>(node) && cx.is_alive(node));
        let Some(map) = map else { return Ok(None) };
        let (tiles, pose) = (map.shared(cx)?.clone(), pose_of(cx, node));
        let hull = tiles.collision_bounds().map(|bounds| Form::Box(bounds).posed(&pose));
        Ok(Self::new(cx, node, Class { layer: map.layer, mask: map.mask }, Geometry::Tiles(tiles, pose)).zip(hull))
    }

    #[inline]
    fn new(cx: &(impl Inspect + ?Sized), node: Actor, class: Class, geometry: Geometry) -> Option<Self> {
        let stage = Some(cx.stage(node)).filter(|stage| stage.is_alive())?;
        let (actor, playing) = (cx.actor_of(node)?, stage == Stage::Playing);
        Some(Self { node, actor, class, playing, stay: false, motion: Vec2::ZERO, geometry })
    }
}

impl Scene {
    /// Lends out the scene as the world is at this moment.
    pub(super) fn with<R>(cx: &mut WorldCx, work: impl FnOnce(&mut Self, &mut WorldCx) -> R) -> Result<R, Refusal> {
        cx.cache(|scene: &mut Self, changes, cx| {
            scene.round += 1;
            match changes {
                CacheChanges::Nodes(nodes) => nodes.iter().for_each(|&node| scene.refresh_tree(cx, node)),
                _ => {
                    let nodes = cx.actors::<Collider>().chain(cx.actors::<TileMap>());
                    nodes.for_each(|node| scene.refresh_tree(cx, node));
                }
            }
            work(scene, cx)
        })
    }

    pub(super) fn item(&self, id: u32) -> &Item {
        self.items[id as usize].as_ref().expect("the grid holds only the ids of items")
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

    pub(super) fn among<C, I>(&self, classes: C, items: I) -> Among<'_, C, I>
    where
        C: Fn(Class) -> bool,
        I: Fn(&Item) -> bool,
    {
        Among { scene: self, classes, items }
    }

    #[inline]
    fn refresh_tree(&mut self, cx: &mut WorldCx, root: Actor) {
        let mut next = Some(root);
        while let Some(node) = next {
            if self.slots.len() <= index(node) {
                self.slots.resize(index(node) + 1, Slot::default());
            }
            if std::mem::replace(&mut self.slots[index(node)].round, self.round) != self.round {
                self.refresh(cx, node);
                self.stack.extend(cx.children(node));
            }
            next = self.stack.pop();
        }
    }

    #[inline]
    fn refresh(&mut self, cx: &mut WorldCx, node: Actor) {
        let collider = collider_item(cx, node, &mut self.behind);
        self.store(cx, node, 0, collider);
        let tiles = Item::of_tiles(cx, node).map_err(|error| cx.report(error)).ok().flatten();
        self.store(cx, node, 1, tiles);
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
            let bounds = hull.bounds().grown(Vec2::splat(hull.tolerance()));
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
fn collider_item(cx: &WorldCx, node: Actor, behind: &mut Vec<Actor>) -> Option<(Item, Form)> {
    let collider = cx.of::<Collider>(node).ok()?;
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
