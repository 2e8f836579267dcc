//! Transforms, colliders, tile maps and the draw list for callboard. Add [`Plugin2d`] to an app to use them.
//!
//! X points right and **y points down**, as in LDtk, Tiled and on a screen. Angles are in radians and turn from +x
//! towards +y, which looks clockwise. A unit is meant to be one pixel of the game's art.
//!
//! The verbs that this crate adds to a hook's context are in [`Spatial`], [`Place`], [`Collide`], [`Animate`] and [`Render2d`].

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::return_self_not_must_use)]

mod animation;
mod aseprite;
mod assets;
#[cfg(feature = "decode")]
mod bitmap;
mod camera;
mod choices;
mod collision;
mod draw;
mod follower;
mod forward;
mod geometry;
pub mod math;
#[cfg(feature = "navigation")]
pub mod navigation;
mod overlay;
#[cfg(any(feature = "navigation", feature = "physics"))]
mod pace;
mod patch;
#[cfg(feature = "physics")]
pub mod physics;
mod plugin;
mod render;
mod shared_screen;
mod shared_str;
mod sorted_map;
mod sound;
mod text;
mod tiles;
mod transform;

pub use animation::{AddSpriteSheets, Animate, Animator, ClipEnded, ClipEvent, HitBox, Slice, SpriteSheet};
pub use assets::AssetWarnings;
#[cfg(feature = "decode")]
pub use bitmap::{Bitmap, ImageError};
pub use camera::{Camera, CameraFollow, CameraRoom, CameraTarget, Shake};
#[doc(hidden)]
pub use choices::{Choice, choices};
pub use collision::{
    Body, BodyCrushed, Collide, Collider, ColliderKind, Contact, ContactEnter, ContactExit, ContactStay, Filter, Hit,
    Layer, LayerNames, Mask, Scan,
};
#[doc(hidden)]
pub use draw::hard_edges;
pub use draw::{
    Anchor, CameraView, Color, Draw, DrawList, Fit, Flip, Images, MissingImage, Painter, Pixels, Pointer, Space,
    TextRun, Textures, Viewport,
};
pub use geometry::{Pose, Rect, Shape};
pub use glam::{IVec2, UVec2, Vec2, ivec2, uvec2, vec2};
#[doc(hidden)]
pub use overlay::{Mark, Overlay};
#[doc(hidden)]
pub use patch::move_held_points;
pub use plugin::Plugin2d;
pub use render::{Animation, Figure, Render2d, Sprite, Text};
pub use shared_screen::SharedScreen;
pub use shared_str::SharedStr;
#[cfg(feature = "mixer")]
pub use sound::{Mixer, MixerOutput};
pub use sound::{Music, Playlist, Sound, SoundHandle, SoundSource, Sounds, Volumes};
pub use text::{Argument, Fonts, Language, LanguageName, TextMetrics, Translations};
pub use tiles::{AddTiles, PlacedTile, Tile, TileId, TileLayer, TileMap, Tiles, TilesError};
pub use transform::{Place, Spatial, Transform};

mod sealed {
    pub trait Sealed {}

    impl Sealed for callboard_core::AppBuilder {}
    impl Sealed for callboard_core::Cx<'_> {}
    impl Sealed for callboard_core::FrameCx<'_> {}
    impl Sealed for callboard_core::RenderCx<'_> {}
    impl Sealed for callboard_core::WorldCx<'_> {}
}
use sealed::Sealed;
