//! Shows a message across the top of the game.

use callboard_2d::{Anchor, Color, Draw, DrawList, Space, Viewport, vec2};
use callboard_core::World;

/// Sizes are in window points, so that it reads the same under any camera.
const LINE_HEIGHT: f32 = 18.0;
const MARGIN: f32 = 10.0;
/// A little more than a monospace letter takes.
const LETTER_WIDTH: f32 = LINE_HEIGHT * 0.54;
/// A longer message is cut short, since all of it is in the log.
const MAX_LINES: usize = 10;

pub(super) fn draw(message: &str, world: &mut World) {
    let viewport = *world.local::<Viewport>();
    let (width, scale) = (viewport.area().size().x, viewport.scale(Space::Screen(Anchor::TopLeft)));
    let columns = (((width - 2.0 * MARGIN) / LETTER_WIDTH) as usize).max(1);
    let lines: Vec<_> = message.lines().flat_map(|line| wrap(line, columns)).take(MAX_LINES).collect();

    let on_top = |item: Draw| item.screen(Anchor::TopLeft).align(Anchor::TopLeft).layer(i32::MAX);
    let size = vec2(width, lines.len() as f32 * LINE_HEIGHT + 2.0 * MARGIN);
    let list = world.local::<DrawList>();
    list.push(on_top(Draw::rect(size / scale).color(Color::rgba(110, 16, 24, 235))));
    list.push(on_top(Draw::text(lines.join("\n"), LINE_HEIGHT / scale).at(vec2(MARGIN, MARGIN) / scale)));
}

/// Breaks after a space where there is one.
fn wrap(mut rest: &str, columns: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let too_long = rest.char_indices().nth(columns).map(|(end, _)| end);
        let end = too_long.map_or(rest.len(), |end| rest[..end].rfind(' ').map_or(end, |space| space + 1));
        let line;
        (line, rest) = rest.split_at(end);
        (!line.is_empty()).then_some(line)
    })
}
