//! Rebinding.

use callboard_core::{FrameCx, Result};
use callboard_host::{Action, Conflict, HostAccess, Key, Layout};

use crate::{
    Ui,
    words::{action_id, say, try_say},
};

/// The index of the layout that is shown.
#[derive(Default)]
struct Shown(usize);

/// Each action with its keys, on each part of the keyboard and on gamepads. Choosing one waits for its new key.
pub fn controls(ui: &mut Ui) -> Result {
    ui.title("callboard-controls");
    let layouts: Vec<_> = ui.devices().bindings().layouts().collect();
    let names: Vec<_> = layouts.iter().map(|&layout| layout_name(ui, layout)).collect();
    let mut shown = ui.local::<Shown>().0.min(layouts.len() - 1);
    ui.choice("callboard-device", &mut shown, names);
    *ui.local() = Shown(shown);
    let layout = layouts[shown];

    let (actions, awaited): (Vec<_>, _) = (ui.devices().bindings().actions().collect(), ui.devices().rebinding());
    let mut conflict = None;
    ui.list(7, |ui| -> Result {
        for action in actions {
            let bindings = ui.devices().bindings();
            let (keys, conflicts) = (bindings.keys(layout, action).to_vec(), bindings.conflicts(layout, action));
            let keys: Vec<_> = keys.into_iter().map(|key| key_name(ui, key)).collect();
            let keys = if awaited == Some((layout, action)) { "…".into() } else { keys.join(", ") };
            conflict = conflicts.first().copied().filter(|_| ui.has_focus()).or(conflict);
            let name = action_name(ui, action);
            if ui.entry(name, keys) {
                ui.devices().rebind(layout, action)?;
            }
            if !conflicts.is_empty() {
                ui.mark_as_warning();
            }
        }
        let mut dead_zone = ui.settings().dead_zone();
        if layout == Layout::Gamepad && ui.slider("callboard-dead-zone", &mut dead_zone, 0.0..=0.6, 0.05) {
            ui.settings().set_dead_zone(dead_zone);
        }
        Ok(())
    })?;

    // The line is there even when it is empty, so that the rows do not move under the pointer.
    match (awaited, conflict) {
        (Some(_), _) => {
            ui.label(if layout == Layout::Gamepad { "callboard-press-button" } else { "callboard-press-key" })
        }
        (None, Some(conflict)) => {
            let text = describe(ui, conflict, layout);
            ui.warning(text);
        }
        (None, None) => ui.label(""),
    }
    if ui.button("callboard-reset") {
        ui.devices().bindings().reset(layout);
    }
    ui.back_button();
    Ok(())
}

fn describe(cx: &mut FrameCx, Conflict { key, layout, action, .. }: Conflict, shown: Layout) -> String {
    let [key, action, device] = [key_name(cx, key), action_name(cx, action), layout_name(cx, layout)].map(Into::into);
    let id = if layout == shown { "callboard-conflict" } else { "callboard-conflict-elsewhere" };
    say(cx, id, &[("key", key), ("action", action), ("device", device)])
}

fn layout_name(cx: &mut FrameCx, layout: Layout) -> String {
    match layout {
        Layout::Keyboard(part) if cx.devices().bindings().layouts().count() > 2 => {
            say(cx, "callboard-keyboard-part", &[("number", (part + 1).into())])
        }
        Layout::Keyboard(_) => say(cx, "callboard-keyboard", &[]),
        _ => say(cx, "callboard-gamepad", &[]),
    }
}

/// What to call an action: the game's message `action-NAME`, or for a side of an axis `action-NAME-negative` or
/// `action-NAME-positive`. Without one it is the name that the game has registered.
pub fn action_name(cx: &mut FrameCx, action: Action) -> String {
    let is_the_games = matches!(action, Action::Button(_) | Action::Negative(_) | Action::Positive(_));
    let id = format!("{}action-{}", if is_the_games { "" } else { "callboard-" }, action_id(action));
    try_say(cx, &id, &[]).unwrap_or_else(|| action.to_string())
}

/// What to call a key: the game's message `key-NAME`, such as `key-Space`, or else its label.
pub fn key_name(cx: &mut FrameCx, key: Key) -> String {
    try_say(cx, &format!("key-{}", key.name()), &[]).unwrap_or_else(|| cx.devices().label(key))
}
