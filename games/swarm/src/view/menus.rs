//! The words before and after a fight, and the menu.

use callboard::{
    host::{Layout, OnlineStatus},
    menu::{Menu, Ui, hint, screens},
    prelude::*,
};

use super::{GOLD, ROSE, hud::label};
use crate::{
    JOIN, PAUSE,
    fight::{Fight, Request},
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
        if Menu::new("pause").show_on(PAUSE, cx, pause)? {
            return Ok(());
        }
        match *cx.resource()? {
            Fight::Title => {
                line("advice", 40.0, 240.0, cx);
                line("keys", 28.0, 320.0, cx);
                let join = cx.devices().bindings().keys(Layout::Keyboard(1), JOIN).first().copied();
                let join = join.map(|key| cx.devices().label(key)).unwrap_or_default();
                let invitation = cx.translate("second-player", &[("join", join.into())]);
                cx.draw(label(invitation, 28.0).screen(Anchor::Center).at(Vec2::Y * 375.0));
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
    // The simulation cannot tell two on a couch from two online, and pauses by itself only for one player.
    if ui.has_just_opened() && ui.online().status() == OnlineStatus::Offline && ui.players().count() > 1 {
        ui.command(Request::Pause)?;
    }
    ui.title(if ui.is_paused() { "paused" } else { "menu" });
    let resumes = ui.button("callboard-resume") | ui.backs_out() | ui.pressed(PAUSE);
    if resumes || ui.is_paused() && ui.button("give-up") {
        ui.close();
        ui.command(if resumes { Request::Resume } else { Request::GiveUp })?;
    }
    screens::main_rows(ui)
}

/// A message, which may name the first player's keys.
fn line(id: &str, height: f32, y: f32, cx: &mut FrameCx) {
    let text = hint(cx, id, Some(Player::FIRST));
    cx.draw(label(text, height).screen(Anchor::Center).at(Vec2::Y * y));
}
