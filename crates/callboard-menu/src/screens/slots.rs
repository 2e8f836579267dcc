//! Saving, loading and deleting.

use std::time::Duration;

use callboard_core::{FrameCx, Result};
use callboard_host::{HostAccess, SaveInfo, Slot};

use crate::{Ui, words::say};

/// The slot that the player has chosen, and whether the list that it was in lets them save.
#[derive(Clone, Default)]
struct Chosen {
    slot: String,
    may_save: bool,
}

/// The slots, to save to, load or delete. A new save gets the lowest number that no slot has for its name.
pub fn saves(ui: &mut Ui) -> Result {
    list(ui, true)
}

/// The same with no saving, as for a title screen.
pub fn load(ui: &mut Ui) -> Result {
    list(ui, false)
}

fn list(ui: &mut Ui, may_save: bool) -> Result {
    ui.title("callboard-saves");
    let slots = ui.slots().list().to_vec();
    // Until the list is whole, a number that seems free may not be.
    let is_settled = ui.slots().is_listed() && !ui.slots().is_saving();
    if may_save && ui.button("callboard-new-save") && is_settled {
        let free = (1_u32..).map(|number| number.to_string()).find(|name| slots.iter().all(|slot| slot.name != *name));
        ui.slots().save(&free.unwrap_or_default());
    }
    ui.list(6, |ui| {
        for slot in &slots {
            let (name, about) = (name_of(ui, slot), about(ui, slot));
            if ui.entry(name, about) {
                *ui.local() = Chosen { slot: slot.name.clone(), may_save };
                ui.open(chosen);
            }
            if slot.last.is_err() {
                ui.mark_as_warning();
            }
        }
    });
    if ui.slots().is_saving() {
        ui.label("callboard-saving");
    } else if is_settled && slots.is_empty() {
        ui.label("callboard-no-saves");
    }
    ui.back_button();
    Ok(())
}

fn chosen(ui: &mut Ui) -> Result {
    let Chosen { slot, may_save } = ui.local::<Chosen>().clone();
    let Some(slot) = ui.slots().get(&slot).cloned() else {
        ui.close();
        return Ok(());
    };
    let name = name_of(ui, &slot);
    ui.title(name);
    match &slot.last {
        Ok(save) => {
            let (about, played) =
                (about(ui, &slot), say(ui, "callboard-played", &[("time", clock(save.play_time).into())]));
            ui.label(format!("{about}\n{played}"));
            if ui.button("callboard-load") {
                ui.slots().load(&slot.name);
            }
        }
        Err(error) => {
            let why = say(ui, &format!("callboard-cause-{}", error.id()), &[]);
            ui.warning(why);
        }
    }
    if let Some(previous) = &slot.previous {
        let age = age_of(ui, previous);
        if ui.entry("callboard-load-previous", age) {
            ui.slots().load_previous(&slot.name);
        }
    }
    if may_save && ui.button("callboard-overwrite") {
        ui.slots().save(&slot.name);
        ui.close();
    }
    ui.link("callboard-delete", confirm_deletion);
    ui.back_button();
    Ok(())
}

/// The harmless answer comes first, and so has the focus.
fn confirm_deletion(ui: &mut Ui) -> Result {
    ui.title("callboard-really-delete");
    if ui.button("callboard-keep") {
        ui.close();
    }
    if ui.button("callboard-delete") {
        let slot = ui.local::<Chosen>().slot.clone();
        ui.slots().delete(&slot);
        (0..2).for_each(|_| ui.close());
    }
    Ok(())
}

/// A slot that the game has named is called by its message `slot-NAME`, or else by that name.
fn name_of(cx: &mut FrameCx, slot: &Slot) -> String {
    match slot.name.parse::<u32>() {
        Ok(number) if number.to_string() == slot.name => say(cx, "callboard-slot", &[("number", number.into())]),
        _ if slot.name == "quick" => say(cx, "callboard-quick-slot", &[]),
        _ => crate::words::try_say(cx, &format!("slot-{}", slot.name), &[]).unwrap_or_else(|| slot.name.clone()),
    }
}

fn about(cx: &mut FrameCx, slot: &Slot) -> String {
    match &slot.last {
        Ok(save) if save.summary.is_empty() => age_of(cx, save),
        Ok(save) => {
            let summary = crate::words::try_say(cx, &format!("summary-{}", save.summary), &[]);
            format!("{}, {}", summary.as_ref().unwrap_or(&save.summary), age_of(cx, save))
        }
        Err(_) => say(cx, "callboard-unreadable", &[]),
    }
}

fn age_of(cx: &mut FrameCx, save: &SaveInfo) -> String {
    let (id, count) = match cx.slots().age(save).as_secs() / 60 {
        0 => ("callboard-just-now", 0),
        minutes @ ..60 => ("callboard-minutes-ago", minutes),
        minutes @ ..2880 => ("callboard-hours-ago", minutes / 60),
        minutes => ("callboard-days-ago", minutes / 1440),
    };
    say(cx, id, &[("count", count.into())])
}

fn clock(time: Duration) -> String {
    let seconds = time.as_secs();
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
