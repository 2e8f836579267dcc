//! The title, the pause and the end of a run. What a click means goes to the simulation as a command.

use std::cmp::Ordering;

use callboard::{SharedStr, prelude::*};

use super::{CREAM, GOLD, HUD, INK, ORANGE, TEAL, label, local_hero, wave};
use crate::{
    hero::{Finished, Hero, leader},
    race::{Race, Retry},
    score::Score,
};

/// Measured from the middle of the screen.
const RETRY_BUTTON: Rect = Rect::new(-48.0, 4.0, 96.0, 26.0);
const PANEL: Rect = Rect::new(-96.0, -76.0, 192.0, 128.0);
/// A crash is in plain sight for this long before the panel covers it.
const PANEL_DELAY: Time = secs(0.4);

#[derive(Clone, Serialize, Deserialize)]
pub struct Menus;

impl System for Menus {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.render(Self::draw);
    }
}

impl Menus {
    fn draw(&self, cx: &mut FrameCx) -> Result {
        let race = cx.resource::<Race>()?;
        if race.start.is_none() {
            // An edited world has no race either, and never ticks.
            if cx.tick() > 0 {
                line("This level has no \"start\", so there is no race.", 14.0, CREAM, 0.0, cx);
            }
        } else if !race.begun {
            title(cx);
        } else if cx.is_paused() {
            panel("PAUSED", TEAL, cx);
            line("P to go on", 12.0, CREAM, -22.0, cx);
            retry_button(0.0, cx)?;
        } else if let Some(hero) = local_hero(cx)
            && cx.of::<Hero>(hero)?.time_out(cx.time()) > Some(PANEL_DELAY)
        {
            // A panel would hide those who still run.
            if leader(cx).is_some() { retry_button(-124.0, cx)? } else { result(hero, cx)? }
        }
        Ok(())
    }
}

fn title(cx: &mut FrameCx) {
    cx.draw(Draw::image("title").screen(Anchor::Center).at(vec2(0.0, -70.0 + 2.0 * wave(cx, 0.4))).layer(HUD));
    line("Press Z or Space to run", 15.0, GOLD.mix(CREAM, 0.5 + 0.5 * wave(cx, 1.0)), -24.0, cx);
    line("Z: jump, double jump    X: slide, dive    P: pause", 11.0, CREAM, 112.0, cx);
}

fn result(hero: Actor, cx: &mut FrameCx) -> Result {
    let score = cx.of::<Score>(hero)?;
    let all: Vec<_> =
        cx.actors::<(Hero, Score)>().filter_map(|hero| cx.of::<Score>(hero).ok().map(Score::points)).collect();
    let count = |than: Ordering| all.iter().filter(|points| points.cmp(&&score.points()) == than).count();
    match (all.len(), count(Ordering::Greater)) {
        (1, _) if cx.is_in::<Finished>(hero) => panel("FINISH!", TEAL, cx),
        (1, _) => panel("GAME OVER", ORANGE, cx),
        (_, 0) => panel(if count(Ordering::Equal) > 1 { "A TIE!" } else { "YOU WIN!" }, GOLD, cx),
        (racers, ahead) => panel(format!("PLACE {} OF {racers}", ahead + 1), ORANGE, cx),
    }
    let (caption, color) = if score.is_record { ("NEW BEST", GOLD) } else { ("SCORE", CREAM) };
    line(format!("{caption} {}", score.points()), 16.0, color, -28.0, cx);
    let coins = if score.coins == 1 { "coin" } else { "coins" };
    line(format!("{} m, {} {coins}", score.metres, score.coins), 11.0, CREAM, -11.0, cx);
    retry_button(0.0, cx)
}

fn panel(heading: impl Into<SharedStr>, color: Color, cx: &mut FrameCx) {
    let panel = plate(PANEL, 8.0);
    cx.draw(panel.clone().color(INK.faded(0.88)));
    cx.draw(panel.outline(1.5).color(color));
    line(heading, 26.0, color, -55.0, cx);
}

fn retry_button(drop: f32, cx: &mut FrameCx) -> Result {
    let (area, pointer) = (RETRY_BUTTON.translated(Vec2::Y * drop), cx.pointer());
    let hovered = pointer.is_over(&cx.viewport(), Space::Screen(Anchor::Center), area);
    cx.draw(plate(area, 5.0).color(if hovered { CREAM } else { GOLD }));
    cx.draw(Draw::text("Retry", 17.0).color(INK).screen(Anchor::Center).at(area.center()).layer(HUD));
    line("or press Enter", 9.0, CREAM, area.max.y + 10.0, cx);
    if hovered && pointer.pressed {
        cx.command(Retry)?;
    }
    Ok(())
}

fn plate(area: Rect, corner_radius: f32) -> Draw {
    Draw::rect(area.size()).rounded(corner_radius).screen(Anchor::Center).at(area.center()).layer(HUD)
}

fn line(text: impl Into<SharedStr>, height: f32, color: Color, y: f32, cx: &mut FrameCx) {
    cx.draw(label(text, height).color(color).screen(Anchor::Center).at(Vec2::Y * y));
}
