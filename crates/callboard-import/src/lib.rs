//! Loads LDtk and Tiled files as ordinary callboard levels.
//!
//! [`Import`] reads a file and adds its levels to an app. Entities place the prefabs of their names, fields set
//! controllers or variables, and tile layers are drawn and collide. [`ImportPlugin`] holds a game's own rules for that.

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::return_self_not_must_use)]

// Lowest first: files, the model that both editors are read into, the readers, and the conversion to levels.
mod color_key;
mod document;
mod files;
mod image_files;
mod node;
mod relative;
mod report;

mod model;
mod outline;
mod reading;

mod ldtk;
mod tiled;

mod atlas;
mod convert;
mod footprint;
mod import;
mod memory;
mod plugin;
mod room;
mod stream;

pub use atlas::{Area, Atlas};
pub use convert::Counts;
pub use footprint::Footprint;
pub use import::{Import, Imported};
pub use memory::Remembered;
pub use plugin::ImportPlugin;
pub use report::Warning;
pub use stream::StreamLevels;
