//! Turns tile and IntGrid layers into one tile map.

use std::collections::BTreeMap;

use callboard_2d::{self as twod, ColliderKind, Flip, PlacedTile, Rect, SharedStr, TileId, TileLayer, Tiles};
use callboard_core::Var;
use glam::Vec2;

use super::Converter;
use super::collision::Solidity;
use crate::Area;
use crate::model::{Content, Grid, Layer, Picture, Tile};
use crate::outline::Piece;
use crate::report::Result;

/// A white pixel, which is tinted to show IntGrid values.
pub(crate) const WHITE: (&str, &[u8]) = ("import white", include_bytes!("white.png"));

/// No image has this name, so it is drawn as a placeholder.
const NO_IMAGE: SharedStr = SharedStr::from_static("import placeholder");

pub(super) fn image_name(picture: &Picture) -> SharedStr {
    picture.image.clone().unwrap_or(NO_IMAGE)
}

/// A tile's picture and animation.
pub(super) fn looks_of(tile: &Tile) -> twod::Tile {
    let still = twod::Tile::image(image_name(&tile.picture), tile.picture.region).size(tile.size);
    let frame = |kind: twod::Tile, (picture, time): &(Picture, u32)| {
        kind.frame(image_name(picture), picture.region, *time as f32 / 1000.0)
    };
    tile.frames.iter().fold(still, frame)
}

/// A tile map in the making.
struct Scenery {
    tiles: Tiles,
    area: Area,
    /// For each way that a layer can say its tiles collide, the kinds made so far, by the map's tile index.
    kinds: Vec<(Option<Solidity>, Vec<Option<TileId>>)>,
}

impl Converter<'_> {
    pub(super) fn scenery(&mut self, depths: &[i32]) -> Result<(Tiles, Area)> {
        let map = self.map;
        let area = Area {
            name: self.name().to_owned(),
            world: (0, map.world.clone()),
            origin: map.origin,
            bounds: map.bounds.translated(map.origin),
            depth: map.depth,
            tile_properties: Vec::new(),
            value_names: BTreeMap::new(),
        };
        let mut scenery = Scenery { tiles: Tiles::new(), area, kinds: Vec::new() };
        let grids = map.layers.iter().zip(depths).filter_map(|(layer, depth)| match &layer.content {
            Content::Grid(grid) => Some((layer, grid, *depth)),
            _ => None,
        });
        let blockout = grids.clone().all(|(_, grid, _)| grid.tiles.is_empty() && grid.tiles_outside == 0);
        for (layer, grid, depth) in grids {
            let is_int_grid = grid.is_int_grid;
            let mut drawn = TileLayer::new(&layer.name, grid.cell_size);
            drawn.offset = layer.look.offset + self.parallax_shift(layer);
            (drawn.parallax, drawn.color, drawn.visible, drawn.layer) =
                (layer.look.parallax, layer.look.tint, layer.look.visible, depth);
            let mut layers = Vec::new();
            if is_int_grid {
                layers.push(self.values(&mut scenery, layer, grid));
                drawn.name += " tiles";
            }
            if is_int_grid && blockout {
                layers.extend(colored_cells(&mut scenery.tiles, grid, &drawn));
            } else {
                // An IntGrid's name speaks of its values, not of the tiles that its rules draw.
                let said = self.rules.names.of(&layer.fields, [&*layer.class, &*layer.name]).filter(|_| !is_int_grid);
                layers.push(self.stamps(&mut scenery, layer, grid, said, drawn)?);
            }
            for made in layers {
                scenery.tiles.add_layer(made).map_err(|error| layer.at.error("", error.to_string()))?;
            }
        }
        Ok((scenery.tiles, scenery.area))
    }

    fn values(&mut self, scenery: &mut Scenery, layer: &Layer, grid: &Grid) -> TileLayer {
        let (mut cells, mut kinds) = (TileLayer::new(&layer.name, grid.cell_size), BTreeMap::new());
        (cells.offset, cells.visible) = (layer.look.offset, false);
        for (area, value) in grid.cells() {
            let define = || {
                let solidity =
                    self.rules.names.of_int_grid(&layer.name, grid.legend.get(&value).map_or("", |it| &it.0));
                let whole = Piece::of_box(Rect { min: Vec2::ZERO, max: area.size() });
                let blank = twod::Tile::blank(area.size()).value(value);
                scenery.tiles.define(with_shapes(blank, solidity.map(|kind| (kind, whole))))
            };
            cells.put_at(area.min, *kinds.entry((value, size_key(area.size()))).or_insert_with(define));
        }
        let names = grid.legend.iter().filter(|(_, (name, _))| !name.is_empty());
        scenery
            .area
            .value_names
            .insert(layer.name.clone(), names.map(|(value, (name, _))| (*value, name.clone())).collect());
        self.out.counts.cells += grid.values.len();
        cells
    }

    fn stamps(
        &mut self,
        scenery: &mut Scenery,
        layer: &Layer,
        grid: &Grid,
        said: Option<Solidity>,
        mut drawn: TileLayer,
    ) -> Result<TileLayer> {
        let way = scenery.kinds.iter().position(|(other, _)| *other == said).unwrap_or_else(|| {
            scenery.kinds.push((said, vec![None; self.map.tiles.len()]));
            scenery.kinds.len() - 1
        });
        for stamp in &grid.tiles {
            let index = stamp.tile as usize;
            let kind = match scenery.kinds[way].1[index] {
                Some(kind) => kind,
                None => {
                    let kind = self.tile_kind(&self.map.tiles[index], layer, said, &mut scenery.area)?;
                    *scenery.kinds[way].1[index].insert(scenery.tiles.define(kind))
                }
            };
            drawn.put_at(
                stamp.position,
                PlacedTile::from(kind).flip(stamp.flip).opacity(f32::from(stamp.alpha) / 255.0),
            );
        }
        // A layer that slides with the camera is scenery, wherever its shapes would be.
        drawn.collides = layer.look.parallax == Vec2::ONE;
        let has_shapes = || grid.tiles.iter().any(|stamp| !self.map.tiles[stamp.tile as usize].shapes.is_empty());
        if !drawn.collides && said.map_or_else(has_shapes, |solidity| solidity.is_some()) {
            self.reading.warnings.add(&layer.at, &layer.subject(), "a layer with parallax does not collide");
        }
        self.out.counts.tiles += drawn.tiles().len() + grid.tiles_outside;
        Ok(drawn)
    }

    /// `said` is what its layer says about colliding. A layer's "no" beats the tile's word, and the tile's word a "yes".
    fn tile_kind(&mut self, tile: &Tile, layer: &Layer, said: Option<Solidity>, area: &mut Area) -> Result<twod::Tile> {
        let own = self.rules.names.of(&tile.fields, tile.classes.iter().map(|class| &**class));
        let said = if said == Some(None) { said } else { own.or(said) };
        let whole = Rect { min: Vec2::ZERO, max: tile.size };
        let pieces = match said {
            Some(None) => Vec::new(),
            Some(Some(kind)) if tile.shapes.is_empty() && self.map.projection.is_none() => {
                vec![(kind, Piece::of_box(whole))]
            }
            _ => {
                let kind = said.flatten().unwrap_or(ColliderKind::Solid);
                self.rules.names.tile_pieces(tile, (whole, Flip::NONE), kind, self.reading)?
            }
        };
        let mut properties: BTreeMap<_, _> =
            tile.classes.iter().map(|class| (class.to_string(), Var::Bool(true))).collect();
        for (name, field) in &tile.fields {
            properties.extend(self.flattened(name, field, &layer.subject())?);
        }
        let mut kind = with_shapes(looks_of(tile), pieces);
        if !properties.is_empty() {
            area.tile_properties.push(properties);
            kind = kind.value(area.tile_properties.len() as u32);
        }
        Ok(kind)
    }
}

/// A size as a map's key. Cells at a level's edge may be smaller than the rest.
fn size_key(size: Vec2) -> [u32; 2] {
    size.to_array().map(f32::to_bits)
}

fn with_shapes(tile: twod::Tile, pieces: impl IntoIterator<Item = (ColliderKind, Piece)>) -> twod::Tile {
    pieces.into_iter().fold(tile, |tile, (kind, piece)| tile.shape(kind, piece.shape, piece.center, piece.rotation))
}

/// A layer for each IntGrid value, in its colour, so that a level can be played before it has any art.
fn colored_cells(tiles: &mut Tiles, grid: &Grid, model: &TileLayer) -> impl Iterator<Item = TileLayer> + use<> {
    let mut define = |size| tiles.define(twod::Tile::image(WHITE.0, Rect::new(0.0, 0.0, 1.0, 1.0)).size(size));
    let mut whites = BTreeMap::from([(size_key(grid.cell_size), define(grid.cell_size))]);
    let mut layers = BTreeMap::new();
    for (area, value) in grid.cells() {
        let white = *whites.entry(size_key(area.size())).or_insert_with(|| define(area.size()));
        let known = grid.legend.get_key_value(&value);
        let fresh = || {
            let mut layer = model.clone();
            layer.color = known.map_or(model.color, |(_, (_, color))| model.color.tinted(*color));
            layer
        };
        layers.entry(known.map(|(value, _)| *value)).or_insert_with(fresh).put_at(area.min, white);
    }
    layers.into_values()
}
