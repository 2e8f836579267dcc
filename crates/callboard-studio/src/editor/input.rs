//! Shares out a frame's input between the editor's shortcuts and the game that is being played.

use callboard_host::{DeviceEvent, HostAccess};
use eframe::egui::{self, Event, Key};

use super::{Editor, ui::command::Command};
use crate::events;

impl Editor {
    /// Sorts the keys into shortcuts and the game's input.
    pub(super) fn read_input(&mut self, egui: &egui::Context) -> Vec<Command> {
        let (has_press, has_repeat) = egui.input(|input| {
            let has_key = |is| {
                input.events.iter().any(|it| matches!(it, Event::Key { pressed: true, repeat, .. } if *repeat == is))
            };
            (has_key(false) || input.pointer.any_pressed(), has_key(true))
        });
        self.state.history.note_input(has_press, has_repeat);
        let (typing, running) = (egui.text_edit_focused(), self.state.is_running());
        let is_unobstructed = self.dialog.is_none() && !egui::Popup::is_any_open(egui);
        let bindings =
            self.state.play.as_mut().filter(|_| running && !typing).map(|play| &*play.host.devices().bindings());
        let binds = |name| callboard_host::Key::named(name).zip(bindings).is_some_and(|(key, all)| all.is_bound(key));
        // A key with Ctrl, or on macOS with Cmd, is no shortcut if the game binds both.
        let is_bound = |key: Key, modifiers: egui::Modifiers| {
            let held = if modifiers.mac_cmd { ["SuperLeft", "SuperRight"] } else { ["ControlLeft", "ControlRight"] };
            modifiers.command && binds(key.name()) && held.into_iter().any(binds)
        };
        let shortcuts = |input: &mut egui::InputState| Command::from_keys(input, typing || running, is_bound);
        let commands = if is_unobstructed { egui.input_mut(shortcuts) } else { Vec::new() };
        self.pass_input(egui, running && is_unobstructed, typing);
        if is_unobstructed && !typing && egui.input(|input| input.key_pressed(Key::Escape) && !input.pointer.any_down())
        {
            if self.dock.palette.armed.take().is_none() {
                self.state.selection.clear();
            }
            self.state.set_notice("");
        }
        self.state.set_mouse_down(egui.input(|input| input.pointer.primary_down() || input.pointer.primary_released()));
        commands
    }

    /// Gives a play the events that are for it. What lets go of a key always is, so that none stays held.
    fn pass_input(&mut self, egui: &egui::Context, listens: bool, typing: bool) {
        let gamepad_events = self.gamepads.poll();
        let Some(play) = &mut self.state.play else { return };
        let (has_keys, has_pointer) = (listens && !typing, listens && self.scene.is_pointed_at());
        egui.input_mut(|input| {
            input.events.retain(|event| {
                let is_key = matches!(event, Event::Key { .. } | Event::Text(_));
                let is_for_game = if is_key { has_keys } else { has_pointer };
                match events::translate_key(event).or_else(|| events::translate(event, self.scene.origin)) {
                    Some(event @ (DeviceEvent::Key(_, false) | DeviceEvent::Focus(_))) => play.host.input(event),
                    Some(DeviceEvent::Pointer(_)) if !self.scene.as_game => play.host.input(DeviceEvent::Pointer(None)),
                    Some(event @ DeviceEvent::Pointer(_)) => play.host.input(event),
                    Some(event) if is_for_game => play.host.input(event),
                    _ => {}
                }
                !(is_key && is_for_game)
            });
        });
        for event in gamepad_events {
            if listens || !matches!(event, DeviceEvent::Button(.., true)) {
                play.host.input(event);
            }
        }
    }
}
