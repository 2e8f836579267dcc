//! The bar at the top, with the menus and the play buttons, and the status bar.

use callboard_core::Inspect;
use eframe::egui::{self, Align, ComboBox, DragValue, Label, Layout, RichText, Ui};

use super::{
    command::{Command, actor_menu},
    theme::{self, Icon},
};
use crate::editor::{desk::Desk, history::History};

const SPEEDS: [f32; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];
/// Of the play buttons, to centre them by.
const TRANSPORT_WIDTH: f32 = 184.0;

/// How the game is played, which lasts from one play to the next.
pub(crate) struct Transport {
    pub speed: f32,
    pub autopilot: bool,
}

impl Default for Transport {
    fn default() -> Self {
        Self { speed: 1.0, autopilot: false }
    }
}

impl Transport {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk, commands: &mut Vec<Command>) {
        let middle = ui.max_rect().center().x;
        egui::MenuBar::new().ui(ui, |ui| {
            ui.menu_button("File", |ui| file_menu(ui, desk, commands));
            ui.menu_button("Edit", |ui| edit_menu(ui, desk, commands));
            ui.menu_button("Run", |ui| run_menu(ui, desk, commands));
            ui.add_space((middle - TRANSPORT_WIDTH / 2.0 - ui.cursor().left()).max(0.0));
            ui.reset_style();
            self.buttons(ui, desk, commands);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let rebuild =
                    ui.button("Rebuild").on_hover_text("Build the game's code again, and come back to this moment");
                commands.extend(rebuild.clicked().then_some(Command::Rebuild));
                let seed =
                    ui.add_enabled(desk.play.is_none(), DragValue::new(&mut desk.seed).update_while_editing(false));
                if seed.labelled_by(ui.weak("Seed").id).changed() {
                    desk.restage(&desk.stage.world.app().clone());
                }
            });
        });
    }

    fn buttons(&mut self, ui: &mut Ui, desk: &Desk, commands: &mut Vec<Command>) {
        let paused = desk.play.as_ref().is_some_and(|play| play.paused);
        for (command, icon, name, lit) in [
            (Command::Play, Icon::Play, "Play", desk.is_running()),
            (Command::Pause, Icon::Pause, "Pause", paused),
            (Command::Stop, Icon::Stop, "Stop", false),
            (Command::StepBack, Icon::StepBack, "Step back", false),
            (Command::Step, Icon::Step, "Step", false),
        ] {
            let button = theme::icon_button(ui, icon, name, command.is_possible(desk), lit);
            let tip = format!("{name} ({})", command.shortcut(ui));
            commands.extend(button.on_hover_text(tip).clicked().then_some(command));
        }
        let speeds = ComboBox::from_id_salt("speed").width(56.0).selected_text(format!("{}×", self.speed));
        let list = |ui: &mut Ui| SPEEDS.map(|speed| ui.selectable_value(&mut self.speed, speed, format!("{speed}×")));
        speeds.show_ui(ui, list).response.accessible_name("Speed");
        if desk.base.autopilot().is_some() {
            ui.checkbox(&mut self.autopilot, "Autopilot");
        }
    }
}

fn file_menu(ui: &mut Ui, desk: &Desk, commands: &mut Vec<Command>) {
    Command::New.item(ui, "New level", desk, commands);
    Command::Open.item(ui, "Open…", desk, commands);
    ui.menu_button("Open a level of the game", |ui| {
        egui::ScrollArea::vertical().max_height(400.0).show(ui, |ui| {
            desk.base.levels().for_each(|level| Command::OpenLevel(level.into()).item(ui, level, desk, commands));
        });
    });
    ui.separator();
    Command::Save.item(ui, "Save", desk, commands);
    Command::SaveAs.item(ui, "Save as…", desk, commands);
    ui.separator();
    Command::OpenReplay.item(ui, "Open a replay…", desk, commands);
    Command::SaveReplay.item(ui, "Save the timeline as a replay…", desk, commands);
    ui.separator();
    Command::Quit.item(ui, "Quit", desk, commands);
}

fn edit_menu(ui: &mut Ui, desk: &Desk, commands: &mut Vec<Command>) {
    let History { undos, redos } = &desk.history;
    for (command, verb, steps) in [(Command::Undo, "Undo", undos), (Command::Redo, "Redo", redos)] {
        command.item(ui, &steps.last().map_or(verb.into(), |step| format!("{verb} {}", step.label)), desk, commands);
    }
    ui.separator();
    actor_menu(ui, desk, commands);
    ui.separator();
    Command::SelectAll.item(ui, "Select all", desk, commands);
    Command::Find.item(ui, "Find", desk, commands);
}

fn run_menu(ui: &mut Ui, desk: &mut Desk, commands: &mut Vec<Command>) {
    for (command, text) in [
        (Command::Play, "Play"),
        (Command::Pause, "Pause"),
        (Command::Stop, "Stop"),
        (Command::Step, "Step"),
        (Command::StepBack, "Step back"),
        (Command::Keep, "Keep tuned values"),
        (Command::DiscardTuned, "Discard earlier tuned values"),
        (Command::Rerun, "Run again to this tick"),
        (Command::Rebuild, "Rebuild and come back"),
    ] {
        command.item(ui, text, desk, commands);
    }
    ui.separator();
    let breakpoints = &mut desk.breakpoints;
    ui.checkbox(&mut breakpoints.on_fault, "Break on a fault");
    let count = breakpoints.states.len() + breakpoints.endings.len();
    if ui.add_enabled(count > 0, egui::Button::new(format!("Clear breakpoints ({count})"))).clicked() {
        (breakpoints.states, breakpoints.endings) = Default::default();
    }
}

/// What is going on, in a word or two.
pub(crate) fn mode(desk: &Desk) -> &'static str {
    match &desk.play {
        None => "Editing",
        Some(play) if play.is_seeking() => "Seeking",
        Some(play) if play.paused => "Paused",
        Some(play) if play.timeline().is_none() => "Replaying",
        Some(_) => "Playing",
    }
}

pub(crate) fn status(ui: &mut Ui, desk: &Desk, commands: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let actors = desk.world().actor_count();
            ui.weak(format!("{actors} actor{}", if actors == 1 { "" } else { "s" }));
            ui.label(RichText::new(mode(desk)).color(if desk.play.is_some() { theme::ACTIVE } else { theme::FAINT }));
            if desk.play.is_none() && Command::DiscardTuned.is_possible(desk) && ui.button("Discard them").clicked() {
                commands.push(Command::DiscardTuned);
            }
            if Command::Keep.is_possible(desk)
                && ui.button(RichText::new("Keep tuned values").color(theme::TUNED)).clicked()
            {
                commands.push(Command::Keep);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let (notice, color) = (&desk.notice, if desk.notice.is_error { theme::FAULT } else { theme::TEXT });
                let line = RichText::new(notice.text.lines().next().unwrap_or_default()).color(color);
                let label = ui.add(Label::new(line).truncate().show_tooltip_when_elided(false));
                label.on_hover_text(RichText::new(&notice.text).monospace());
            });
        });
    });
}
