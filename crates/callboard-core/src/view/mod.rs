//! Frames, render hooks, and the views that they keep for the host. Nothing here can write to the state.

mod contexts;
mod frame;
mod render;
mod resolvers;

pub use contexts::{FrameCx, LateRendering, RenderCx};
pub(crate) use contexts::{Host, Local};
pub use frame::Frame;
pub(crate) use frame::Uncorrected;
