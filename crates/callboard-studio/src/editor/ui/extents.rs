//! The room that each node takes in the world, for picking and framing.

use std::collections::BTreeMap;

use callboard_2d::{
    Animate, Animator, Bitmap, Figure, Images, Pose, Rect, Shape, Spatial, Sprite, TileMap, Transform, Vec2,
};
use callboard_core::{Actor, Inspect, World};

use crate::editor::arrange::bounding_box;

/// The size at which a missing image is drawn.
const PLACEHOLDER: Vec2 = Vec2::splat(32.0);

/// The corners of a shape in the world; a circle has many.
pub(crate) fn outline(shape: Shape, offset: Vec2, pose: &Pose) -> Vec<Vec2> {
    let place = |point: Vec2| pose.to_world(offset + point);
    match shape {
        Shape::Box(size) => Rect::centered(Vec2::ZERO, size).corners().map(place).into(),
        Shape::Triangle(a, b, c) => [a, b, c].map(place).into(),
        Shape::Circle(radius) => {
            let rim = |step: u8| Vec2::from_angle(f32::from(step) / 24.0 * std::f32::consts::TAU);
            (0..24).map(|step| place(Vec2::ZERO) + rim(step) * radius * pose.scale.abs().max_element()).collect()
        }
        _ => Vec::new(),
    }
}

#[derive(Default)]
pub(crate) struct Extents {
    /// Each node that has a position. One that shows nothing has an empty box.
    all: Vec<(Actor, Rect)>,
    version: Option<(u64, u64)>,
    image_sizes: BTreeMap<String, Vec2>,
}

impl Extents {
    pub fn all(&mut self, world: &World, version: (u64, u64)) -> &[(Actor, Rect)] {
        if self.version.replace(version) != Some(version) {
            self.all = world.actors::<()>().filter_map(|node| Some((node, self.of_node(world, node)?))).collect();
        }
        &self.all
    }

    /// The box around what a node and all below it show, or else its position.
    pub fn of_subtree(&mut self, world: &World, node: Actor) -> Option<Rect> {
        let of_node = self.of_node(world, node);
        let all = world.children(node).filter_map(|child| self.of_subtree(world, child)).chain(of_node);
        all.filter(|extent| extent.size() != Vec2::ZERO).reduce(|a, b| a.union(&b)).or(of_node)
    }

    /// The box around one node: around what it draws, or else around its collider.
    fn of_node(&mut self, world: &World, node: Actor) -> Option<Rect> {
        let pose = world.world_pose(node).ok()?;
        let posed = |local: Rect| bounding_box(local.corners().map(|corner| pose.to_world(corner)));
        let extent = if let Ok(sprite) = world.of::<Sprite>(node) {
            self.sprite_box(world, node).and_then(posed).filter(|_| sprite.screen.is_none())
        } else if let Ok(figure) = world.of::<Figure>(node) {
            bounding_box(outline(figure.shape, figure.offset, &pose)).filter(|_| figure.screen.is_none())
        } else if let Ok(map) = world.of::<TileMap>(node) {
            map.content(world).ok().and_then(|tiles| posed(tiles.bounds()?))
        } else {
            world.collider_bounds(node).ok()
        };
        let point = || world.has::<Transform>(node).then_some(Rect { min: pose.position, max: pose.position });
        extent.or_else(point).filter(|extent| extent.min.is_finite() && extent.max.is_finite())
    }

    /// The box of a node's sprite, in the node's own coordinates.
    pub fn sprite_box(&mut self, world: &World, node: Actor) -> Option<Rect> {
        let sprite = world.of::<Sprite>(node).ok()?;
        if let Some(frame) = world.has::<Animator>(node).then(|| world.sprite_box(node).ok()).flatten() {
            return Some(frame);
        }
        let size = sprite.size.or(sprite.region.map(|region| region.size()));
        let size = size.unwrap_or_else(|| self.image_size(world, &sprite.image));
        let min = sprite.offset - size * sprite.pivot;
        bounding_box([min, min + size])
    }

    pub fn image_size(&mut self, world: &World, name: &str) -> Vec2 {
        if let Some(&size) = self.image_sizes.get(name) {
            return size;
        }
        let bytes = world.service::<Images>().ok().and_then(|images| images.bytes(name).ok());
        let size = bytes.and_then(|bytes| Bitmap::size_of(&bytes).ok()).map(|size| size.as_vec2());
        *self.image_sizes.entry(name.into()).or_insert(size.unwrap_or(PLACEHOLDER))
    }
}
