//! The plugin, used as a game would use it.

mod allocation;
mod bodies;
mod contacts;
mod copies;
mod drawing;
mod files;
mod interpolation;
mod limits;
mod plate;
mod queries;
mod support;
mod transforms;
