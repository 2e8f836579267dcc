//! The plugin, used as a game would use it.

mod allocation;
mod bodies;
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
mod support;
#[cfg(all(feature = "decode", feature = "text"))]
mod text;
mod transforms;
#[cfg(feature = "translations")]
mod translations;
mod wrapping;
