//! What the host draws over a game. It is measured in window points, so that it reads the same under any camera.

use callboard_2d::{Anchor, Color, Draw, DrawList, Space, Vec2, Viewport, vec2};
use callboard_core::World;

pub(crate) const TEXT_HEIGHT: f32 = 16.0;

/// Which of its English words the host may draw.
#[derive(Clone, Copy)]
pub(crate) struct Shown {
    pub notices: bool,
    /// How a connection is doing.
    #[cfg_attr(not(feature = "net"), allow(dead_code, reason = "there is no connection"))]
    pub stats: bool,
}

/// Adds an item on top of everything, with its own `anchor` point this far from that of the screen.
pub(crate) fn put(world: &mut World, anchor: Anchor, offset: Vec2, item: Draw) {
    let scale = world.local::<Viewport>().scale(Space::Screen(anchor));
    let item = item.screen(anchor).align(anchor).at(offset / scale).scale(Vec2::splat(1.0 / scale));
    world.local::<DrawList>().push(item.layer(i32::MAX));
}

/// Text that can be read over any game.
pub(crate) fn text(text: String) -> Draw {
    Draw::text(text, TEXT_HEIGHT).halo(1.5, Color::BLACK)
}

/// A line at the top of the window.
pub(crate) fn banner(world: &mut World, line: &str) {
    const MARGIN: f32 = 12.0;
    let width = world.local::<Viewport>().area().size().x - 2.0 * MARGIN;
    put(world, Anchor::Top, vec2(0.0, MARGIN), text(line.into()).wrap(width));
}
