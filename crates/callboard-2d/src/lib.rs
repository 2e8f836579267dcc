//! Transforms, colliders, tile maps and the draw list for callboard.
//!
//! X points right and **y points down**, as in LDtk, Tiled and on a screen. Angles are in radians and turn from +x
//! towards +y, which looks clockwise. A unit is meant to be one pixel of the game's art.
#![allow(dead_code, reason = "the controllers that use the geometry are not here yet")]

mod collision;
mod draw;
mod geometry;
pub mod math;
mod shared_str;
mod tiles;

pub use collision::{ColliderKind, Layer, Mask};
pub use draw::{
    Anchor, Color, Draw, DrawList, Fit, Flip, Images, MissingImage, Painter, Pointer, Space, TextRun, Textures, View,
    Viewport,
};
pub use geometry::{Pose, Rect, Shape};
pub use glam::{IVec2, UVec2, Vec2, ivec2, uvec2, vec2};
pub use shared_str::SharedStr;
pub use tiles::{Placed, Tile, TileId, TileLayer, Tiles, TilesError};
