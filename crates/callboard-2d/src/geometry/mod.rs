//! Shapes and the tests between them. Nothing here knows of a world.

mod rect;

pub use rect::Rect;
