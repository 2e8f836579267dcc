//! The title, the pause and the end of a run. What a button means goes to the simulation as a command.

use std::cmp::Ordering;

use callboard::{
    menu::{Menu, Ui, hint, screens},
    prelude::*,
};

use super::{CREAM, GOLD, HUD, label, local_hero, wave};
use crate::{
    PAUSE, RETRY,
    hero::{Finished, Hero, leader},
    race::{Race, Resume, Retry},
    score::Score,
};

/// A crash is in plain sight for this long before the result covers it.
const RESULT_DELAY: Time = secs(0.4);

#[derive(Clone, Serialize, Deserialize)]
pub struct Menus;

impl System for Menus {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.render(Self::draw);
    }
}

impl Menus {
    fn draw(&self, cx: &mut FrameCx) -> Result {
        let race = cx.resource::<Race>()?.clone();
        let out = local_hero(cx)
            .filter(|&hero| cx.of::<Hero>(hero).is_ok_and(|it| it.time_out(cx.time()) > Some(RESULT_DELAY)));
        match out {
            // An edited world has no race either, and never ticks.
            _ if cx.tick() == 0 && race.start.is_none() => {}
            _ if race.start.is_none() => line("no-start", 14.0, CREAM, 0.0, cx),
            _ if Menu::new("pause").show_on(PAUSE, cx, pause)? => {}
            _ if !race.begun => title(cx),
            // A panel would hide those who still run.
            Some(_) if leader(cx).is_some() => Menu::new("out").bare().at(Vec2::Y * -110.0).show(cx, retry)?,
            Some(hero) => Menu::new("result").show(cx, |ui| result(hero, ui))?,
            None => {}
        }
        Ok(())
    }
}

fn title(cx: &mut FrameCx) {
    cx.draw(Draw::image("title").screen(Anchor::Center).at(vec2(0.0, -70.0 + 2.0 * wave(cx, 0.4))).layer(HUD));
    line("press-to-run", 15.0, GOLD.mix(CREAM, 0.5 + 0.5 * wave(cx, 1.0)), -24.0, cx);
    line("keys", 11.0, CREAM, 112.0, cx);
}

fn pause(ui: &mut Ui) -> Result {
    ui.title(if ui.is_paused() { "paused" } else { "menu" });
    if ui.button("callboard-resume") | ui.backs_out() | ui.pressed(PAUSE) {
        ui.close();
        ui.command(Resume)?;
    }
    if ui.is_paused() {
        retry(ui)?;
    }
    screens::main_rows(ui)
}

fn result(hero: Actor, ui: &mut Ui) -> Result {
    let score = ui.of::<Score>(hero)?;
    let all: Vec<_> =
        ui.actors::<(Hero, Score)>().filter_map(|hero| ui.of::<Score>(hero).ok().map(Score::points)).collect();
    let count = |than: Ordering| all.iter().filter(|points| points.cmp(&&score.points()) == than).count();
    let heading = match (all.len(), count(Ordering::Greater)) {
        (1, _) if ui.is_in::<Finished>(hero) => "finish",
        (1, _) => "game-over",
        (_, 0) if count(Ordering::Equal) > 1 => "tie",
        (_, 0) => "win",
        _ => "place",
    };
    let numbers = [
        ("place", (count(Ordering::Greater) + 1).into()),
        ("racers", all.len().into()),
        ("points", score.points().into()),
        ("metres", score.metres.into()),
        ("coins", score.coins.into()),
    ];
    let [heading, points, tally] =
        [heading, if score.is_record { "new-best" } else { "score" }, "tally"].map(|id| ui.translate(id, &numbers));
    ui.title(heading);
    ui.label(points);
    ui.label(tally);
    retry(ui)
}

/// In the pause, the key to retry would be the one that works every button.
fn retry(ui: &mut Ui) -> Result {
    if ui.button("retry") || !ui.is_paused() && ui.pressed(RETRY) {
        ui.command(Retry)?;
    }
    Ok(())
}

/// A message, which may name the keys.
fn line(id: &str, height: f32, color: Color, y: f32, cx: &mut FrameCx) {
    let text = hint(cx, id, None);
    cx.draw(label(text, height).color(color).screen(Anchor::Center).at(Vec2::Y * y));
}
