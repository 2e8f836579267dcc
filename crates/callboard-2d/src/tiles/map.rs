use glam::Vec2;
use serde::Serialize;

use super::index::{Index, TileExtent};
use crate::{
    ColliderKind, Color, Draw, DrawList, PlacedTile, Pose, Rect, Space, Tile, TileId, TileLayer, Viewport,
    geometry::Primitive,
};

/// The content of a tile map: kinds of tile, from any number of images, and layers of them.
///
/// ```
/// # use callboard_2d::*;
/// let cell = Rect::new(0.0, 0.0, 16.0, 16.0);
/// let mut tiles = Tiles::new();
/// let rock = tiles.define(Tile::image("cave", cell).solid(cell).value(1));
/// let mut ground = TileLayer::new("ground", cell.size());
/// (-5..5).for_each(|x| ground.put(ivec2(x, 0), rock));
/// tiles.add_layer(ground)?;
/// assert_eq!(tiles.value_at("ground", vec2(-3.0, 8.0))?, 1);
/// # Ok::<(), TilesError>(())
/// ```
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tiles {
    kinds: Vec<Tile>,
    layers: Vec<Indexed>,
}

#[derive(Clone, Debug, Serialize)]
struct Indexed {
    layer: TileLayer,
    #[serde(skip)]
    areas: Index,
    #[serde(skip)]
    shapes: Index,
}

/// Why a map or a layer was refused or not found.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TilesError {
    /// No tiles were added to the app under this name.
    #[error("no tiles are named {0:?}; add them to the app with `.tiles(..)`")]
    NoSuchMap(String),
    /// No layer has this name.
    #[error("the tile map has no layer {0:?}")]
    NoSuchLayer(String),
    /// This layer's cells are not of a positive, finite size.
    #[error("the cells of the tile layer {0:?} must have a positive size")]
    BadCellSize(String),
    /// This layer holds a tile that another map defined.
    #[error("the tile layer {0:?} holds a tile that its map does not define")]
    UnknownTile(String),
    /// Something in this layer is at an infinite position, or at none.
    #[error("the tile layer {0:?} has a position or size that is not a finite number")]
    NotFinite(String),
}

impl Tiles {
    /// A map with no tiles.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a kind of tile.
    pub fn define(&mut self, tile: Tile) -> TileId {
        self.kinds.push(tile);
        TileId(self.kinds.len() as u32 - 1)
    }

    /// Adds a layer, which covers the earlier ones that share its draw layer.
    pub fn add_layer(&mut self, layer: TileLayer) -> Result<(), TilesError> {
        if !(layer.cell_size.is_finite() && layer.cell_size.cmpgt(Vec2::ZERO).all()) {
            return Err(TilesError::BadCellSize(layer.name));
        }
        for &(corner, placed) in &layer.tiles {
            let Some(kind) = self.kinds.get(placed.tile.0 as usize) else {
                return Err(TilesError::UnknownTile(layer.name));
            };
            if !(corner + layer.offset + kind.size).is_finite()
                || kind.shapes.iter().any(|(_, primitive)| !primitive.is_finite())
            {
                return Err(TilesError::NotFinite(layer.name));
            }
        }
        let index = |extent: &dyn Fn(&Tile, PlacedTile) -> Option<Rect>| {
            let tiles = (0..).zip(&layer.tiles).filter_map(|(number, &(corner, placed))| {
                Some(TileExtent { number, corner: corner + layer.offset, extent: extent(self.kind(placed), placed)? })
            });
            Index::new(layer.cell_size, tiles)
        };
        let areas = index(&|kind, placed| Some(kind.area(placed.flip)));
        let shapes = index(&|kind, placed| {
            let bounds = kind.primitives(placed.flip).map(|(_, primitive)| primitive.bounds());
            bounds.reduce(|a, b| a.union(&b)).filter(|_| layer.collides)
        });
        self.layers.push(Indexed { layer, areas, shapes });
        Ok(())
    }

    /// The layers, from the back.
    pub fn layers(&self) -> impl ExactSizeIterator<Item = &TileLayer> {
        self.layers.iter().map(|indexed| &indexed.layer)
    }

    /// The box around all tiles, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        self.layers.iter().filter_map(|indexed| indexed.areas.bounds).reduce(|a, b| a.union(&b))
    }

    /// The value of the topmost tile that has one at a point of the map, in the first layer of that name; or else 0.
    pub fn value_at(&self, layer: &str, point: Vec2) -> Result<u32, TilesError> {
        let named = self.layers.iter().find(|indexed| indexed.layer.name == layer);
        let Indexed { layer, areas, .. } = named.ok_or_else(|| TilesError::NoSuchLayer(layer.to_owned()))?;
        let mut top = (0, 0);
        areas.search(Rect { min: point, max: point }, |number| {
            let (corner, placed) = layer.tiles[number];
            let (kind, inside) = (self.kind(placed), point - (corner + layer.offset));
            if kind.value != 0 && (inside.cmpge(Vec2::ZERO) & inside.cmplt(kind.area(placed.flip).max)).all() {
                top = top.max((number, kind.value));
            }
        });
        Ok(top.1)
    }

    /// Adds to a draw list the tiles that are in sight when the map is at `pose`. `clock` is in seconds.
    pub fn draw(&self, pose: &Pose, viewport: &Viewport, clock: f64, list: &mut DrawList) {
        let mut seen = Vec::new();
        for Indexed { layer, areas, .. } in self.layers.iter().filter(|indexed| indexed.layer.visible) {
            let lag = viewport.view.center * (Vec2::ONE - layer.parallax);
            seen.clear();
            areas.search(local_area(pose, viewport.visible(Space::World).translated(-lag)), |number| seen.push(number));
            seen.sort_unstable();
            for (corner, placed) in seen.iter().map(|&number| layer.tiles[number]) {
                let kind = self.kind(placed);
                let Some(picture) = kind.picture(clock) else { continue };
                let tile = Draw::image(&picture.image).region(picture.region).size(kind.area(placed.flip).max);
                let tile = tile.flip(placed.flip).color(layer.color.tinted(Color { a: placed.alpha, ..Color::WHITE }));
                let tile = tile.pivot(Vec2::ZERO).posed(pose, corner + layer.offset);
                list.push(tile.parallax(layer.parallax).layer(layer.layer));
            }
        }
    }

    pub(crate) fn collision_bounds(&self) -> Option<Rect> {
        self.layers.iter().filter_map(|indexed| indexed.shapes.bounds).reduce(|a, b| a.union(&b))
    }

    /// The box around the tiles of the layers that have no parallax.
    #[cfg(feature = "navigation")]
    pub(crate) fn ground_bounds(&self) -> Option<Rect> {
        let fixed = self.layers.iter().filter(|indexed| indexed.layer.parallax == Vec2::ONE);
        fixed.filter_map(|indexed| indexed.areas.bounds).reduce(|a, b| a.union(&b))
    }

    /// Visits the world boxes of at least those tiles in `area` that have a value and are in a layer of this name.
    #[cfg(feature = "navigation")]
    pub(crate) fn areas_of_value(&self, name: &str, value: u32, pose: &Pose, area: Rect, mut visit: impl FnMut(Rect)) {
        for Indexed { layer, areas, .. } in self.layers.iter().filter(|indexed| indexed.layer.name == name) {
            areas.search(local_area(pose, area), |number| {
                let (corner, placed) = layer.tiles[number];
                if self.kind(placed).value == value {
                    let tile = self.kind(placed).area(placed.flip).translated(corner + layer.offset);
                    visit(Primitive::Box(tile).posed(pose).bounds());
                }
            });
        }
    }

    /// Visits, in a fixed order, at least the shapes that intersect `area` of the world when the map is at `pose`.
    pub(crate) fn primitives_near(&self, pose: &Pose, area: Rect, mut visit: impl FnMut(ColliderKind, Primitive)) {
        let area = local_area(pose, area);
        for Indexed { layer, shapes, .. } in &self.layers {
            shapes.search(area, |number| {
                let (corner, placed) = layer.tiles[number];
                for (kind, primitive) in self.kind(placed).primitives(placed.flip) {
                    let primitive = primitive.translated(corner + layer.offset);
                    if primitive.bounds().intersects(&area) {
                        visit(kind, primitive.posed(pose));
                    }
                }
            });
        }
    }

    fn kind(&self, placed: PlacedTile) -> &Tile {
        &self.kinds[placed.tile.0 as usize]
    }
}

fn local_area(pose: &Pose, area: Rect) -> Rect {
    Rect::around(area.corners().map(|corner| pose.to_local(corner)))
}

#[cfg(test)]
mod tests {
    use glam::{ivec2, vec2};

    use super::*;
    use crate::{Flip, geometry::tests::Dice};

    fn primitives(tiles: &Tiles, area: Rect) -> Vec<Rect> {
        let mut found = Vec::new();
        tiles.primitives_near(&Pose::IDENTITY, area, |_, primitive| found.push(primitive.bounds()));
        found
    }

    #[test]
    fn a_search_finds_the_shapes_that_trying_every_tile_finds() {
        let (mut dice, mut tiles, mut all) = (Dice(6), Tiles::new(), Vec::new());
        let shapes = [Rect::new(0.0, 0.0, 16.0, 16.0), Rect::new(-20.0, 3.0, 70.0, 5.0)];
        let kinds = shapes.map(|shape| tiles.define(Tile::blank(vec2(16.0, 16.0)).solid(shape)));
        let mut layer = TileLayer::new("ground", vec2(16.0, 16.0));
        layer.offset = vec2(3.0, -40.0);
        for _ in 0..2_000 {
            let kind = dice.below(2) as usize;
            let corner = dice.point(400.0).round() + [0.0, 0.0, 1e7][dice.below(3) as usize];
            layer.put_at(corner, kinds[kind]);
            all.push(shapes[kind].translated(corner + layer.offset));
        }
        tiles.add_layer(layer).unwrap();
        for _ in 0..300 {
            let area = Rect::centered(dice.point(450.0), dice.point(90.0).abs());
            let (found, expected) = (primitives(&tiles, area), all.iter().filter(|shape| shape.intersects(&area)));
            assert_eq!(found.len(), expected.clone().count());
            assert!(expected.into_iter().all(|shape| found.contains(shape)));
        }
        assert_eq!(primitives(&tiles, Rect::centered(Vec2::ZERO, Vec2::splat(1e30))).len(), 2_000);
    }

    #[test]
    fn shapes_flip_with_their_tile_diagonal_first() {
        let flipped = |flip| {
            let mut tiles = Tiles::new();
            let kind = tiles.define(Tile::blank(vec2(16.0, 32.0)).solid(Rect::new(0.0, 0.0, 4.0, 2.0)));
            let mut layer = TileLayer::new("ground", vec2(16.0, 16.0));
            layer.put(ivec2(0, 0), PlacedTile::from(kind).flip(flip));
            tiles.add_layer(layer).unwrap();
            primitives(&tiles, Rect::new(0.0, 0.0, 32.0, 32.0))
        };
        assert_eq!(flipped(Flip::X), [Rect::new(12.0, 0.0, 4.0, 2.0)]);
        assert_eq!(flipped(Flip::Y), [Rect::new(0.0, 30.0, 4.0, 2.0)]);
        assert_eq!(flipped(Flip { diagonal: true, ..Flip::X }), [Rect::new(30.0, 0.0, 2.0, 4.0)]);
    }
}
