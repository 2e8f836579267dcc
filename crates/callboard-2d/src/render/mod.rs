//! The controllers that draw, and what render hooks can ask.

mod animation_starts;
mod figure;
mod frame;
mod sight;
mod sprite;
mod text;

pub(crate) use animation_starts::{AnimationStarts, NoteAnimations, SpriteWrites};
pub use figure::Figure;
pub use frame::Render2d;
pub(crate) use frame::{BeginFrame, CullTiles, Frames};
pub(crate) use sight::Sight;
pub use sprite::{Animation, Sprite};
pub use text::Text;

use callboard_core::{RenderCx, Result};
use glam::Vec2;

use crate::{Anchor, Draw, Space};

fn draw_on_node(cx: &mut RenderCx, item: Draw, offset: Vec2, screen: Option<Anchor>) -> Result {
    let pose = cx.drawn_pose(cx.me())?;
    cx.draw(Draw { space: screen.map_or(Space::World, Space::Screen), ..item.posed(&pose, offset) });
    Ok(())
}
