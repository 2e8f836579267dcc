//! What to draw, as plain data. Render hooks fill a [`DrawList`]; a host paints it through a [`Painter`].

mod color;
mod images;
mod item;
mod list;
mod paint;
mod viewport;

pub use color::Color;
pub use images::{Images, MissingImage, Textures};
pub use item::{Draw, Flip};
pub use list::DrawList;
pub use paint::{Painter, TextRun};
pub use viewport::{Anchor, CameraView, Fit, Pointer, Space, Viewport};
