use glam::{IVec2, Vec2};
use serde::Serialize;

use crate::{Color, Flip, TileId};

/// A tile as it is put down.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[must_use]
pub struct PlacedTile {
    pub(super) tile: TileId,
    pub(super) flip: Flip,
    pub(super) alpha: u8,
}

impl PlacedTile {
    /// Mirrors its picture and shapes. A diagonal flip swaps its width and height, and keeps its top left corner.
    pub fn flip(self, flip: Flip) -> Self {
        Self { flip, ..self }
    }

    /// Fades it, from 1 to 0.
    pub fn opacity(self, opacity: f32) -> Self {
        Self { alpha: Color::WHITE.faded(opacity).a, ..self }
    }
}

impl From<TileId> for PlacedTile {
    fn from(tile: TileId) -> Self {
        Self { tile, flip: Flip::NONE, alpha: 255 }
    }
}

/// Tiles that are drawn together, in the order put down. They may be stacked, off the grid, or far apart.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TileLayer {
    /// What [`Tiles::value_at`](crate::Tiles::value_at) knows it by.
    pub name: String,
    /// Moves all its tiles.
    pub offset: Vec2,
    /// See [`Draw::parallax`](crate::Draw::parallax). It does not move the tiles' shapes.
    pub parallax: Vec2,
    /// Its tint and opacity.
    pub color: Color,
    /// A hidden layer still collides.
    pub visible: bool,
    /// Whether its tiles' shapes count; they do by default.
    pub collides: bool,
    /// Its layer in the draw list.
    pub layer: i32,
    pub(super) cell_size: Vec2,
    pub(super) tiles: Vec<(Vec2, PlacedTile)>,
}

impl TileLayer {
    /// An empty layer whose cell (0, 0) has its top left corner at the origin.
    pub fn new(name: impl Into<String>, cell_size: Vec2) -> Self {
        Self {
            name: name.into(),
            offset: Vec2::ZERO,
            parallax: Vec2::ONE,
            color: Color::WHITE,
            visible: true,
            collides: true,
            layer: 0,
            cell_size,
            tiles: Vec::new(),
        }
    }

    /// Puts a tile's top left corner on a cell's, over whatever is there.
    pub fn put(&mut self, cell: IVec2, tile: impl Into<PlacedTile>) {
        self.put_at(cell.as_vec2() * self.cell_size, tile);
    }

    /// Puts a tile's top left corner anywhere.
    pub fn put_at(&mut self, top_left: Vec2, tile: impl Into<PlacedTile>) {
        self.tiles.push((top_left, tile.into()));
    }

    /// Each tile with its top left corner, before the layer's offset.
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = (Vec2, TileId)> {
        self.tiles.iter().map(|&(position, placed)| (position, placed.tile))
    }
}
