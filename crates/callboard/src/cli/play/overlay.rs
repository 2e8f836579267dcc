//! What the host draws over a game. It is measured in window points, so that it reads the same under any camera.

use std::time::Duration;

use callboard_2d::{Anchor, Color, Draw, DrawList, Space, Vec2, Viewport, vec2};
use callboard_core::World;

pub(super) const TEXT_HEIGHT: f32 = 16.0;
const NOTICE_TIME: Duration = Duration::from_secs(2);

/// Adds an item on top of everything, with its own `anchor` point this far from that of the screen.
pub(super) fn put(world: &mut World, anchor: Anchor, offset: Vec2, item: Draw) {
    let scale = world.local::<Viewport>().scale(Space::Screen(anchor));
    let item = item.screen(anchor).align(anchor).at(offset / scale).scale(Vec2::splat(1.0 / scale));
    world.local::<DrawList>().push(item.layer(i32::MAX));
}

pub(super) fn text(text: String) -> Draw {
    Draw::text(text, TEXT_HEIGHT).halo(1.5, Color::rgb(0, 0, 0))
}

/// A line at the top of the window that goes away by itself.
#[derive(Default)]
pub(super) struct Notice {
    text: String,
    left: Duration,
}

impl Notice {
    pub fn show(&mut self, text: impl Into<String>) {
        *self = Self { text: text.into(), left: NOTICE_TIME };
    }

    /// Shows it in this frame only.
    pub fn flash(&mut self, text: &str) {
        *self = Self { text: text.into(), left: Duration::from_nanos(1) };
    }

    /// Call it after rendering.
    pub fn draw(&mut self, world: &mut World, elapsed: Duration) {
        if !self.left.is_zero() {
            put(world, Anchor::Top, vec2(0.0, 12.0), text(self.text.clone()));
        }
        self.left = self.left.saturating_sub(elapsed);
    }
}
