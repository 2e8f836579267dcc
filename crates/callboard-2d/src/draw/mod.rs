//! What to draw, as plain data. Render hooks fill a [`DrawList`]; a host paints it through a [`Painter`].

mod clip;
mod color;
#[cfg(feature = "text")]
mod glyphs;
mod images;
mod item;
mod lettering;
mod list;
mod paint;
mod painter;
mod textures;
mod viewport;

pub use color::Color;
pub use images::{Images, MissingImage};
#[cfg(feature = "decode")]
pub(crate) use images::{MAX_SIDE, size_error};
pub(crate) use item::TextItem;
pub use item::{Draw, Flip};
pub use list::DrawList;
pub use painter::{Painter, Pixels, TextRun, hard_edges};
pub use textures::Textures;
pub use viewport::{Anchor, CameraView, Fit, Pointer, Space, Viewport};
