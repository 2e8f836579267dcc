//! The plugin, used as a game would use it.

mod allocation;
mod bodies;
mod carrying;
mod contacts;
mod copies;
mod drawing;
mod files;
mod interpolation;
mod limits;
mod plate;
mod queries;
mod random_bodies;
mod support;
mod transforms;
