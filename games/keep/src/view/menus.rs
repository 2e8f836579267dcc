//! The title, talks and the ending.

use callboard::{
    Music, Playlist,
    menu::{Menu, Ui, hint, screens},
    prelude::*,
};

use super::{HUD, INK, label, pinned, skin};
use crate::{
    SWORD,
    items::{Bag, Item},
    party::{Quest, Request},
    talk::{self, ANSWERS, Answer},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Menus;

impl System for Menus {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.render(Self::draw);
    }
}

impl Menus {
    fn draw(&self, cx: &mut FrameCx) -> Result {
        let quest = *cx.resource()?;
        if !matches!(quest, Quest::Begun(_)) {
            cx.local::<Playlist>().offer_music(&Music::new("hearth").priority(9));
        }
        match (quest, talk::line(cx).map(str::to_owned)) {
            // An edited world never ticks.
            _ if cx.tick() == 0 => Ok(()),
            (Quest::Title, _) => {
                cx.draw(Draw::image("title").screen(Anchor::Center).layer(HUD));
                let invitation = label(hint(cx, "invitation", None));
                cx.draw(pinned(invitation, Anchor::Bottom, 0.0, -3.0));
                Menu::new("title").accept_with(SWORD).bare().at(vec2(-92.0, 38.0)).show(cx, title)
            }
            (Quest::Won(took, at), _) if cx.time() > at + secs(2.5) => {
                Menu::new("ending").at(Vec2::Y * 60.0).show(cx, |ui| ending(took, ui))
            }
            (_, Some(line)) => {
                let mut skin = skin();
                skin.shade = INK.faded(0.0);
                Menu::new(line.clone())
                    .accept_with(SWORD)
                    .skin(skin)
                    .at(Vec2::Y * 200.0)
                    .show(cx, |ui| converse(&line, ui))
            }
            _ => Ok(()),
        }
    }
}

fn title(ui: &mut Ui) -> Result {
    if ui.button("begin") {
        ui.command(Request::Begin)?;
    }
    screens::title_rows(ui)
}

pub fn pause_rows(ui: &mut Ui) -> Result {
    if ui.is_paused() {
        ui.link("to-title", |ui| {
            ui.label("unsaved");
            ui.back_button();
            start_over(ui)
        });
    }
    screens::main_rows(ui)
}

fn start_over(ui: &mut Ui) -> Result {
    if ui.button("to-title") {
        ui.command(Request::StartOver)?;
        // From the pause, that is this screen and then the menu itself.
        ui.close();
        ui.close();
    }
    Ok(())
}

/// A line may name any item's price.
fn converse(line: &str, ui: &mut Ui) -> Result {
    let prices: Vec<_> = ui.table::<Item>()?.iter().map(|(id, item)| (id.to_owned(), item.price)).collect();
    let prices: Vec<_> = prices.iter().map(|(id, price)| (id.as_str(), (*price).into())).collect();
    let words = ui.translate(line, &prices);
    ui.label(words);
    for (number, answer) in (0..).zip(ANSWERS) {
        if ui.try_translate(&format!("{line}.{answer}"), &prices).is_some_and(|words| ui.button(words)) {
            ui.command(Answer(number))?;
        }
    }
    Ok(())
}

fn ending(took: Time, ui: &mut Ui) -> Result {
    let (seconds, coins) = (took.as_secs_f32() as u32, ui.resource::<Bag>()?.coins);
    let time = format!("{}:{:02}", seconds / 60, seconds % 60);
    let words = ui.translate("ending", &[("time", time.into()), ("coins", coins.into())]);
    ui.label(words);
    start_over(ui)
}
