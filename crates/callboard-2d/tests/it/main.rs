//! The plugin, used as a game would use it.

#[cfg(feature = "navigation")]
mod agents;
mod allocation;
mod animation;
mod aseprite_file;
mod bodies;
mod cameras;
mod carrying;
mod contacts;
mod copies;
mod drawing;
mod files;
#[cfg(all(feature = "decode", feature = "text"))]
mod font_file;
mod interpolation;
#[cfg(feature = "physics")]
mod joints;
mod limits;
#[cfg(feature = "navigation")]
mod paths;
#[cfg(feature = "decode")]
mod picture;
mod plate;
mod queries;
mod random_bodies;
#[cfg(all(feature = "navigation", feature = "physics"))]
mod random_scenes;
#[cfg(feature = "physics")]
mod rigid_bodies;
#[cfg(feature = "physics")]
mod rigid_lifecycle;
#[cfg(feature = "decode")]
mod sheets;
#[cfg(feature = "mixer")]
mod sound;
mod support;
#[cfg(all(feature = "decode", feature = "text"))]
mod text;
mod transforms;
#[cfg(feature = "translations")]
mod translations;
mod wrapping;
