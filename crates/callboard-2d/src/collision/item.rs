//! One thing that collides: a node's collider, or its tile map.

use std::{ops::Deref, sync::Arc};

use callboard_core::{Actor, Inspect, Stage};
use glam::Vec2;

use super::{
    Class,
    obstacles::{Obstacle, Owner},
};
use crate::{Collider, ColliderKind, Pose, Rect, TileMap, Tiles, TilesError, geometry::Primitive, transform::pose_of};

/// Everything about one collider or tile map but its position, which changes far more often and is kept apart.
pub(super) struct Item {
    pub node: Actor,
    pub actor: Actor,
    pub class: Class,
    /// Whether the node has begun play. Queries find a node that is still starting, but it makes no contacts yet.
    pub playing: bool,
    pub stay: bool,
    /// Whether this is the collider of an enabled [`Body`](crate::Body). Only the scene sets it.
    pub is_body: bool,
    /// Whether it is a part of a dynamic rigid body. Only the scene sets it.
    pub is_solved: bool,
    /// How far a swept collider has come in this tick.
    pub motion: Vec2,
    pub geometry: Geometry,
}

pub(super) enum Geometry {
    /// A collider, measured from the node's position.
    Primitive(ColliderKind, Primitive),
    Tiles(Arc<Tiles>, Pose),
}

impl Item {
    /// A collider's kind. Each shape of a tile map has its own.
    #[inline]
    pub fn kind(&self) -> Option<ColliderKind> {
        if let Geometry::Primitive(kind, _) = self.geometry { Some(kind) } else { None }
    }

    /// Whether any of it may stop a body.
    #[inline]
    pub fn blocks(&self) -> bool {
        self.kind() != Some(ColliderKind::Trigger)
    }

    /// Whether its node's [`Placement`](super::placement::Placement) is kept.
    #[inline]
    pub fn has_placement(&self) -> bool {
        self.playing && (self.is_body || self.blocks())
    }
}

/// An item, and its node's position in the world.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a>(pub &'a Item, pub Vec2);

impl Deref for Placed<'_> {
    type Target = Item;
    #[inline]
    fn deref(&self) -> &Item {
        self.0
    }
}

impl Placed<'_> {
    /// The box around it in the world.
    pub fn bounds(self) -> Rect {
        match &self.geometry {
            Geometry::Primitive(_, primitive) => primitive.bounds().translated(self.1),
            Geometry::Tiles(tiles, pose) => {
                Primitive::Box(tiles.collision_bounds().unwrap_or_default()).posed(pose).bounds()
            }
        }
    }

    /// Visits at least its primitives that intersect `area`.
    #[inline]
    pub fn primitives_near(self, area: Rect, mut visit: impl FnMut(ColliderKind, Primitive)) {
        match &self.geometry {
            Geometry::Primitive(kind, primitive) => visit(*kind, primitive.translated(self.1)),
            Geometry::Tiles(tiles, pose) => tiles.primitives_near(pose, area, visit),
        }
    }

    /// Visits exactly its primitives whose bounds intersect `area`, so that no answer depends on how the item was
    /// found.
    #[inline]
    pub fn obstacles_near(self, area: Rect, visit: &mut impl FnMut(Obstacle)) {
        let owner =
            Owner { node: self.node, actor: self.actor, is_tile: self.kind().is_none(), is_solved: self.is_solved };
        self.primitives_near(area, |kind, primitive| {
            if primitive.bounds().intersects(&area) {
                visit(Obstacle { owner, primitive, kind, motion: Vec2::ZERO });
            }
        });
    }
}

/// An item as it was read from the world.
pub(super) struct LocatedItem {
    pub item: Item,
    pub pose: Pose,
    /// The box around it in the world; `None` if any of it is not finite.
    pub bounds: Option<Rect>,
}

impl LocatedItem {
    /// A node's collider at rest, if it is enabled and alive.
    #[inline]
    pub fn collider(cx: &(impl Inspect + ?Sized), node: Actor, collider: &Collider) -> Option<Self> {
        let pose = cx.is_enabled::<Collider>(node).then(|| pose_of(cx, node))?;
        let primitive = local_primitive(collider, &pose);
        let bounds =
            primitive.translated(pose.position).is_finite().then(|| primitive.bounds().translated(pose.position));
        Some(Self {
            item: item(cx, node, collider.class(), Geometry::Primitive(collider.kind, primitive))?,
            pose,
            bounds,
        })
    }

    /// A node's tile map, if it is enabled and alive and has any shapes.
    pub fn tiles(cx: &(impl Inspect + ?Sized), node: Actor) -> Result<Option<Self>, TilesError> {
        let map = (cx.is_enabled::<TileMap>(node) && cx.is_alive(node)).then(|| cx.of::<TileMap>(node));
        let Some(Ok(map)) = map else { return Ok(None) };
        let (tiles, pose) = (map.shared(cx)?.clone(), pose_of(cx, node));
        let hull = tiles.collision_bounds().map(|bounds| Primitive::Box(bounds).posed(&pose));
        let item = item(cx, node, Class::new(map.layer, map.mask), Geometry::Tiles(tiles, pose));
        Ok(item.zip(hull).map(|(item, hull)| Self { item, pose, bounds: hull.is_finite().then(|| hull.bounds()) }))
    }
}

#[inline]
fn item(cx: &(impl Inspect + ?Sized), node: Actor, class: Class, geometry: Geometry) -> Option<Item> {
    let stage = Some(cx.stage(node)).filter(|stage| stage.is_alive())?;
    // Only a node with a parent can be a part, and that is much cheaper to ask.
    let actor = if cx.parent(node).is_some() { cx.actor_of(node)? } else { node };
    Some(Item {
        node,
        actor,
        class,
        playing: stage == Stage::Playing,
        stay: false,
        is_body: false,
        is_solved: false,
        motion: Vec2::ZERO,
        geometry,
    })
}

/// A collider's primitive at a pose's rotation and scale, but not its position.
#[inline]
pub(super) fn local_primitive(collider: &Collider, pose: &Pose) -> Primitive {
    collider.shape.primitive(collider.offset, &Pose { position: Vec2::ZERO, ..*pose })
}
