//! The rows that lead to the other screens.

use callboard_core::Result;
use callboard_host::HostAccess;

use crate::{Ui, words::say};

/// The rows that end most pause menus: one by which each further player at this machine leaves, the ways to
/// [`saves`](super::saves), [`online`](super::online) and [`options`](super::options), and "Quit".
pub fn main_rows(ui: &mut Ui) -> Result {
    for seat in 1..ui.devices().seats().len() {
        let words = say(ui, "callboard-seat-leaves", &[("number", (seat + 1).into())]);
        if ui.devices().seats()[seat].is_taken() && ui.button(words) {
            ui.devices().leave(seat);
        }
    }
    ui.link("callboard-saves", super::saves);
    last_rows(ui);
    Ok(())
}

/// The same for a title screen, below its "New game". The first is "Continue", which leads to [`load`](super::load).
/// Backing out goes to "Quit".
pub fn title_rows(ui: &mut Ui) -> Result {
    ui.link("callboard-continue", super::load);
    last_rows(ui);
    if ui.backs_out() {
        // The layout brings this back to the last row.
        ui.page.focus = usize::MAX;
    }
    Ok(())
}

fn last_rows(ui: &mut Ui) {
    ui.link("callboard-online", super::online);
    ui.link("callboard-options", super::options);
    if ui.button("callboard-quit") {
        ui.window().close();
    }
}
