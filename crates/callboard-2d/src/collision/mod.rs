//! Colliders, contacts, queries and bodies.

mod grid;
mod layers;
mod slide;

pub(crate) use layers::Class;
pub use layers::{ColliderKind, Layer, Mask};
