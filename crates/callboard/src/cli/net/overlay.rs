//! What the window says about the connection, over the game.

use callboard_2d::{Anchor, Color, Draw, DrawList, Space, Vec2, Viewport, vec2};
use callboard_core::World;
use callboard_net::Stats;

/// Sizes are in points of the window, whatever the game's own scale.
const TEXT: f32 = 14.0;
const MARGIN: f32 = 6.0;
/// The room that a character of the window's font takes, for a height of 1.
const GLYPH: Vec2 = vec2(0.61, 1.17);

pub(super) fn stats(world: &mut World, stats: &Stats) {
    let kilobytes = |rate: u32| rate as f32 / 1000.0;
    let lines = [
        format!("round trip {} ms, loss {:.0}%", stats.round_trip.as_millis(), stats.loss * 100.0),
        format!("ahead {} ticks, rollback {}", stats.ahead, stats.rollback_depth),
        format!("down {:.1} KB/s, up {:.1} KB/s", kilobytes(stats.receive_rate), kilobytes(stats.send_rate)),
        format!("late inputs {}, desyncs {}", stats.late_inputs, stats.desyncs),
    ];
    draw_label(world, lines.join("\n"), Anchor::BottomLeft, TEXT);
}

pub(super) fn banner(world: &mut World, text: String) {
    draw_label(world, text, Anchor::Top, TEXT * 1.25);
}

/// Text on a dark ground, so that it can be read over any game.
fn draw_label(world: &mut World, text: String, anchor: Anchor, height: f32) {
    let point = world.local::<Viewport>().scale(Space::Screen(anchor)).recip();
    let columns = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
    let size = vec2(columns as f32, text.lines().count() as f32) * GLYPH * height + 2.0 * MARGIN;
    let ground = Draw::rect(size * point).color(Color::BLACK.faded(0.75));
    let text = Draw::text(text, height * point).at((1.0 - 2.0 * anchor.fraction()) * MARGIN * point);
    for (item, layer) in [(ground, i32::MAX - 1), (text, i32::MAX)] {
        world.local::<DrawList>().push(item.screen(anchor).align(anchor).layer(layer));
    }
}
