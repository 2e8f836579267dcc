//! Shows a message across the top of the game.

use callboard_2d::{Anchor, Color, Draw, DrawList, Rect, Space, Vec2, Viewport, vec2};
use callboard_core::World;

/// Sizes are in window points, so that it reads the same under any camera.
const LINE_HEIGHT: f32 = 18.0;
const MARGIN: f32 = 10.0;
/// A longer message is cut short, since all of it is in the log.
const MAX_LINES: usize = 10;

pub(super) fn draw(message: &str, world: &mut World) {
    let viewport = *world.local::<Viewport>();
    let (width, scale) = (viewport.area().size().x, viewport.scale(Space::Screen(Anchor::TopLeft)));
    let on_top = |item: Draw| item.screen(Anchor::TopLeft).align(Anchor::TopLeft).layer(i32::MAX);
    let text = Draw::text(message.to_owned(), LINE_HEIGHT / scale).wrap((width - 2.0 * MARGIN) / scale);
    let list = world.local::<DrawList>();
    let bottom = list.measure(&text).lines.min(MAX_LINES) as f32 * LINE_HEIGHT + MARGIN;
    list.push(on_top(Draw::rect(vec2(width, bottom + MARGIN) / scale).color(Color::rgba(110, 16, 24, 235))));
    list.push(on_top(text).at(Vec2::splat(MARGIN / scale)).clip(Rect::new(0.0, 0.0, width / scale, bottom / scale)));
}
