//! The words before and after a fight, and the menu.

use callboard::{
    host::{Action, Layout, OnlineStatus},
    menu::{Menu, Ui, screens},
    prelude::*,
};

use super::{GOLD, ROSE, hud::label};
use crate::{
    BOMB, FIRE, FOCUS, JOIN, PAUSE, RETRY,
    fight::{Fight, Request},
};

const HINTED_KEYS: [(&str, Action); 8] = [
    ("fire", Action::Button(FIRE)),
    ("bomb", Action::Button(BOMB)),
    ("focus", Action::Button(FOCUS)),
    ("menu", Action::Button(PAUSE)),
    ("retry", Action::Button(RETRY)),
    ("rewind", Action::Rewind),
    ("save", Action::QuickSave),
    ("load", Action::QuickLoad),
];

#[derive(Clone, Serialize, Deserialize)]
pub struct Menus;

/// Whether the player has opened the menu, which online does not pause.
#[derive(Default)]
struct IsOpen(bool);

impl System for Menus {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.render(Self::draw);
    }
}

impl Menus {
    fn draw(&self, cx: &mut FrameCx) -> Result {
        if cx.devices().pressed(PAUSE) && !std::mem::replace(cx.local::<IsOpen>(), IsOpen(true)).0 {
            // The simulation cannot tell two on a couch from two online, and pauses by itself only for one player.
            if cx.online().status() == OnlineStatus::Offline && cx.players().count() > 1 && !cx.is_paused() {
                cx.command(Request::Pause)?;
            }
        }
        if cx.is_paused() || cx.local::<IsOpen>().0 {
            return Menu::new("pause").show(cx, pause);
        }
        match *cx.resource()? {
            Fight::Title => {
                for (id, height, y) in [("advice", 40.0, 240.0), ("keys", 28.0, 320.0), ("second-player", 28.0, 375.0)]
                {
                    line(id, height, y, cx);
                }
                cx.draw(label("S W A R M", 150.0).color(GOLD).screen(Anchor::Center).at(Vec2::Y * -270.0));
            }
            Fight::Over { won, took } => {
                let heading = cx.translate(
                    if won { "victory" } else { "swarmed" },
                    &[("seconds", format!("{:.1}", took.as_secs_f32()).into())],
                );
                cx.draw(
                    label(heading, 120.0)
                        .color(if won { GOLD } else { ROSE })
                        .screen(Anchor::Center)
                        .at(Vec2::Y * -270.0),
                );
                line("again", 40.0, 240.0, cx);
            }
            Fight::On { .. } => {}
        }
        Ok(())
    }
}

fn pause(ui: &mut Ui) -> Result {
    ui.title(if ui.is_paused() { "paused" } else { "menu" });
    let resumes = ui.button("resume") | ui.backs_out() | ui.pressed(PAUSE);
    if resumes || ui.is_paused() && ui.button("give-up") {
        *ui.local() = IsOpen(false);
        ui.command(if resumes { Request::Resume } else { Request::GiveUp })?;
    }
    if ui.devices().seats()[1].is_taken() && ui.button("second-leaves") {
        ui.devices().leave(1);
    }
    ui.link("callboard-saves", screens::saves);
    ui.link("callboard-online", screens::online);
    ui.link("callboard-options", screens::options);
    if ui.button("quit") {
        ui.window().close();
    }
    Ok(())
}

/// A message, which may name the first player's keys, and the key by which a second joins.
fn line(id: &str, height: f32, y: f32, cx: &mut FrameCx) {
    let mut keys =
        HINTED_KEYS.map(|(name, action)| (name, cx.devices().prompt(Some(Player::FIRST), action).into())).to_vec();
    let join = cx.devices().bindings().keys(Layout::Keyboard(1), JOIN).first().copied();
    keys.push(("join", join.map(|key| cx.devices().label(key)).unwrap_or_default().into()));
    let text = cx.translate(id, &keys);
    cx.draw(label(text, height).screen(Anchor::Center).at(Vec2::Y * y));
}
