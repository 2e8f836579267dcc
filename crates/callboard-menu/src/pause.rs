//! A ready pause menu.

use callboard_core::{
    AppBuilder, BuildError, Button, Command, DescribeSystem, FrameCx, Inspect, Plugin, Result, System,
};
use callboard_host::{HostAccess, OnlineStatus, SlotEffects};
use serde::{Deserialize, Serialize};

use crate::{
    Menu, Screen,
    menu::{has_closed, is_any_open},
    screens,
};

const NAME: &str = "callboard-pause";

/// A plugin that gives a game a pause menu, with its saves, online play and options. It also lets gameplay save, with
/// [`SaveGame`](callboard_host::SaveGame).
///
/// Its button opens the menu, and pauses a game that is not online. A local game also pauses when its window loses the
/// keyboard in the middle of play. For rules of your own about who may pause, use [`Menu::show_on`] instead.
#[derive(Clone, Debug)]
#[must_use]
pub struct PauseMenu {
    button: Button,
    rows: Screen,
}

impl PauseMenu {
    /// A menu that one of the game's buttons opens and closes.
    pub fn new(button: Button) -> Self {
        Self { button, rows: screens::main_rows }
    }

    /// With these rows below "Go on", in place of [`main_rows`](screens::main_rows).
    pub fn rows(self, rows: Screen) -> Self {
        Self { rows, ..self }
    }
}

impl Plugin for PauseMenu {
    fn repeated(&self, app: &mut AppBuilder) {
        app.refuse(BuildError::Duplicate("`PauseMenu` is added twice; give all of its settings to one".into()));
    }

    fn starting(&self, app: &mut AppBuilder) {
        app.service(self.clone())
            .plugin(SlotEffects)
            .command::<SetPaused>("callboard.menu.SetPaused")
            .system("callboard.menu.Pause", Pausing);
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct SetPaused(bool);

#[derive(Clone, Serialize, Deserialize)]
struct Pausing;

impl System for Pausing {
    fn describe(this: &mut DescribeSystem<Self>) {
        // It is drawn before the game's own menus, so that those give way in the frame in which it opens.
        this.while_paused().order(-1).render(Self::draw);
        this.react_to_event(|_, request: &Command<SetPaused>, cx| {
            cx.set_paused(request.value.0);
            Ok(())
        });
    }
}

/// Whether the player has pressed anything since the window last lacked the keyboard. A window that opens without the
/// keyboard, as a page's frame does, has interrupted nobody.
#[derive(Default)]
struct IsPlaying(bool);

impl Pausing {
    fn draw(&self, cx: &mut FrameCx) -> Result {
        let PauseMenu { button, rows } = PauseMenu::clone(cx.service()?);
        let may_pause = !cx.is_paused() && cx.online().status() == OnlineStatus::Offline;
        cx.local::<IsPlaying>().0 |= !cx.devices().presses().is_empty();
        let is_interrupted = !cx.window().is_focused() && std::mem::take(cx.local::<IsPlaying>()).0;
        // Another menu is waiting for the player already.
        if is_interrupted && may_pause && !is_any_open(cx) {
            cx.command(SetPaused(true))?;
        }
        let is_open = Menu::new(NAME).show_on(button, cx, |ui| {
            if ui.has_just_opened() && may_pause {
                ui.command(SetPaused(true))?;
            }
            ui.title(if ui.is_paused() { "callboard-paused" } else { "callboard-menu" });
            if ui.button("callboard-resume") | ui.backs_out() | ui.pressed(button) {
                ui.close();
            }
            rows(ui)
        })?;
        if is_open && has_closed(NAME, cx) {
            cx.command(SetPaused(false))?;
        }
        Ok(())
    }
}
