//! Named clips. A sheet is content, an [`Animator`]'s place in a clip is state, and only the pixels are a view.

mod animator;
mod aseprite;
mod grid;
mod hit_box;
mod json;
mod sheet;
mod tags;

pub use animator::{Animate, Animator, ClipEnded, ClipEvent};
pub use hit_box::HitBox;
pub use sheet::{AddSpriteSheets, Slice, SpriteSheet};
pub(crate) use sheet::{SheetFrame, SpriteSheets};
