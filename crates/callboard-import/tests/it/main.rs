//! The importer, tried on files that are written here as the formats' specifications describe them.

mod clipping;
mod corpus;
mod editor_values;
mod fields;
mod image_files;
mod ldtk;
mod limits;
mod memory;
mod patches;
mod pictures;
mod saved_otherwise;
mod streaming;
mod support;
mod tiled_layers;
mod tiled_objects;
