//! What shapes the ground: solids, tile maps, rooms and terrain, as they are in the world.

use std::{collections::BTreeMap, sync::Arc};

use callboard_core::{Actor, Checksum, Controller, Inspect, Written};
use glam::Vec2;

use super::{Terrain, cells::Footprint};
use crate::{
    Body, CameraRoom, Collider, ColliderKind, Layer, Mask, Pose, Rect, SharedStr, TileMap, Tiles, Transform,
    collision::{Class, Grid},
    follower::Follower,
    geometry::Primitive,
    transform::{pose_of, self_and_ancestors},
};

#[derive(Clone, PartialEq)]
pub(super) enum Feature {
    Solid(Class, Primitive),
    Tiles(Class, NamedTiles, Pose),
    Room(Rect),
    Terrain(Rect, u8),
}

#[derive(Clone)]
pub(super) struct NamedTiles(SharedStr, pub Arc<Tiles>);

impl PartialEq for NamedTiles {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 && Arc::ptr_eq(&self.1, &other.1)
    }
}

impl Feature {
    fn bounds(&self) -> Option<Rect> {
        let primitive = match self {
            Self::Solid(_, primitive) => *primitive,
            Self::Tiles(_, tiles, pose) => {
                let all = [tiles.1.ground_bounds(), tiles.1.collision_bounds()];
                Primitive::Box(all.into_iter().flatten().reduce(|a, b| a.union(&b))?).posed(pose)
            }
            Self::Room(area) | Self::Terrain(area, _) => Primitive::Box(*area),
        };
        primitive.is_finite().then(|| primitive.bounds())
    }

    /// The part of the map that it makes.
    pub fn floor(&self) -> Option<Rect> {
        match self {
            Self::Tiles(_, tiles, pose) => Some(Primitive::Box(tiles.1.ground_bounds()?).posed(pose).bounds()),
            Self::Room(area) => Some(*area),
            _ => None,
        }
    }

    /// It stays the same while the feature moves by much less than a cell.
    fn digest(&self, bounds: Rect, cell_size: f32) -> u64 {
        let rough = |point: Vec2| (point * (2.0 / cell_size)).round().as_ivec2();
        let (class, corners, name, cost) = match self {
            Self::Solid(class, Primitive::Quad(corners)) => (Some(class), *corners, "", 0),
            Self::Solid(class, _) => (Some(class), bounds.corners(), "", 0),
            Self::Tiles(class, tiles, _) => (Some(class), bounds.corners(), &*tiles.0, 0),
            Self::Room(_) => (None, bounds.corners(), "", 0),
            Self::Terrain(_, cost) => (None, bounds.corners(), "", *cost),
        };
        Checksum::of(&(class, corners.map(rough), name, cost)).to_bits()
    }
}

/// How many features one node can have. The first is its solid.
const PER_NODE: u32 = 4;
const ANY: Class = Class::new(Layer::new(0), Mask::ALL);

#[derive(Default)]
pub(super) struct Features {
    cell_size: f32,
    /// Each with its bounds, by a number that follows from its node's index.
    all: BTreeMap<u32, (Feature, Rect)>,
    /// The parts of the map, by the same numbers.
    floors: BTreeMap<u32, Rect>,
    grid: Grid,
    /// It changes when the ground may have, and is the same in every copy of a world.
    pub digest: u64,
    /// The areas in which something has changed, for the grid to take.
    pub dirty: Vec<Rect>,
}

impl Features {
    pub fn new(cell_size: f32) -> Self {
        Self { cell_size, ..Self::default() }
    }

    pub fn has_floors(&self) -> bool {
        !self.floors.is_empty()
    }

    /// The box around the map. Without tile maps and rooms, the map is the box around all else.
    pub fn bounds(&self) -> Option<Rect> {
        let around = |a: Rect, b: Rect| a.union(&b);
        self.floors.values().copied().reduce(around).or_else(|| self.all.values().map(|it| it.1).reduce(around))
    }

    pub fn prepare_search(&mut self) {
        self.grid.prepare_search(|_| true);
    }

    /// Visits at least those that intersect an area, in an order that depends on history.
    pub fn near(&self, area: Rect, mut visit: impl FnMut(&Feature)) {
        self.grid.search(area, |_| true, |proxy| visit(&self.all[&proxy.id].0));
    }

    /// Whether a node's collider is a wall.
    pub fn is_solid(&self, node: Actor) -> bool {
        self.all.contains_key(&(node.index() * PER_NODE))
    }

    /// Visits at least the solid shapes in an area that a walker must go round.
    pub fn solids_near(&self, area: Rect, footprint: Footprint, mut visit: impl FnMut(Primitive)) {
        let walker = footprint.class;
        self.grid.search(
            area,
            |_| true,
            |proxy| match &self.all[&proxy.id].0 {
                Feature::Solid(..) if footprint.target == Some(proxy.id / PER_NODE) => {}
                Feature::Solid(class, primitive) if class.meets(walker) => visit(*primitive),
                Feature::Tiles(class, tiles, pose) if class.meets(walker) => {
                    tiles.1.primitives_near(pose, area, |kind, primitive| {
                        if kind == ColliderKind::Solid {
                            visit(primitive);
                        }
                    });
                }
                _ => {}
            },
        );
    }

    fn set(&mut self, id: u32, feature: Option<Feature>) {
        if self.all.get(&id).map(|(old, _)| old) == feature.as_ref() {
            return;
        }
        if let Some((old, bounds)) = self.all.remove(&id) {
            self.digest = self.digest.wrapping_sub(old.digest(bounds, self.cell_size));
            self.floors.remove(&id);
            self.grid.remove(id);
            self.dirty.push(bounds);
        }
        if let Some((bounds, feature)) = feature.and_then(|feature| Some((feature.bounds()?, feature))) {
            self.digest = self.digest.wrapping_add(feature.digest(bounds, self.cell_size));
            self.floors.extend(feature.floor().map(|floor| (id, floor)));
            self.grid.set(id, ANY, bounds, Vec2::ZERO);
            self.dirty.push(bounds);
            self.all.insert(id, (feature, bounds));
        }
    }
}

impl Follower for Features {
    type Kinds = (Collider, TileMap, CameraRoom, Terrain);

    fn refresh(&mut self, cx: &impl Inspect, node: Actor) -> bool {
        fn enabled<T: Controller>(cx: &impl Inspect, node: Actor) -> Option<&T> {
            (cx.is_enabled::<T>(node) && cx.is_alive(node)).then(|| cx.of(node).ok()).flatten()
        }
        // A body walks off by itself, and takes along what it holds.
        let walks = || self_and_ancestors(cx, node).any(|it| cx.is_enabled::<Body>(it));
        let solid = enabled::<Collider>(cx, node).filter(|it| it.kind == ColliderKind::Solid && !walks());
        let area = |area: Rect| Rect::around(area.translated(pose_of(cx, node).position).corners());
        let features = [
            solid.map(|it| Feature::Solid(it.class(), it.shape.primitive(it.offset, &pose_of(cx, node)))),
            enabled::<TileMap>(cx, node).and_then(|map| {
                let tiles = NamedTiles(map.tiles.clone(), map.shared(cx).ok()?.clone());
                Some(Feature::Tiles(Class::new(map.layer, map.mask), tiles, pose_of(cx, node)))
            }),
            enabled::<CameraRoom>(cx, node).map(|room| Feature::Room(area(room.area))),
            enabled::<Terrain>(cx, node).map(|terrain| Feature::Terrain(area(terrain.area), terrain.cost)),
        ];
        let is_followed = features.iter().any(Option::is_some);
        for (id, feature) in (node.index() * PER_NODE..).zip(features) {
            self.set(id, feature);
        }
        is_followed
    }

    fn moved(&mut self, _: &Written<Transform>) -> bool {
        false
    }
}
