//! The importer, tried on files that are written here as the formats' specifications describe them.

mod corpus;
mod fields;
mod ldtk;
mod limits;
mod pictures;
mod saved_otherwise;
mod streaming;
mod support;
mod tiled_layers;
mod tiled_objects;
