//! Shapes and the tests between them. Nothing here knows of a world.

mod overlap;
mod pose;
mod primitive;
mod rect;
mod sweep;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use overlap::Penetration;
pub use pose::Pose;
pub(crate) use primitive::Primitive;
pub use primitive::Shape;
pub use rect::Rect;
pub(crate) use sweep::Impact;
