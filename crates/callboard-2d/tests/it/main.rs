//! The plugin, used as a game would use it.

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
mod limits;
#[cfg(feature = "decode")]
mod picture;
mod plate;
mod queries;
mod random_bodies;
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
