//! Tile maps: content that is built once and shared by every copy of a world.

mod controller;
mod index;
mod layer;
mod map;
mod tile;

#[cfg(feature = "navigation")]
pub(crate) use controller::lacks_layer;
pub use controller::{AddTiles, TileMap};
pub use layer::{PlacedTile, TileLayer};
pub use map::{Tiles, TilesError};
pub use tile::{Tile, TileId};
