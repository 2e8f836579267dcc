//! Shapes and the tests between them. Nothing here knows of a world.

mod form;
mod overlap;
mod pose;
mod rect;
mod sweep;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use form::Form;
pub use form::Shape;
pub(crate) use overlap::Penetration;
pub use pose::Pose;
pub use rect::Rect;
pub(crate) use sweep::Impact;
