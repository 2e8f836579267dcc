//! The bar at the top, with the menus and the play buttons, and the status bar.

use callboard_core::Inspect;
use eframe::egui::{self, Align, ComboBox, DragValue, Label, Layout, RichText, Ui};

use super::{
    command::{Command, actor_menu, prefab_menu},
    theme::{self, Icon},
};
use crate::editor::{flags::Flag, history::History, layout, origin::Origin, state::EditorState};

const SPEEDS: [f32; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];
/// The width of the play buttons, to centre them by.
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
    pub fn show(
        &mut self,
        ui: &mut Ui,
        state: &mut EditorState,
        layout: &mut layout::Layout,
        commands: &mut Vec<Command>,
    ) {
        let middle = ui.max_rect().center().x;
        egui::MenuBar::new().ui(ui, |ui| {
            ui.menu_button("File", |ui| file_menu(ui, state, &layout.recent, commands));
            ui.menu_button("Edit", |ui| edit_menu(ui, state, commands));
            ui.menu_button("Prefab", |ui| prefab_menu(ui, state, commands));
            ui.menu_button("View", |ui| view_menu(ui, state, layout, commands));
            ui.menu_button("Run", |ui| run_menu(ui, state, commands));
            ui.add_space((middle - TRANSPORT_WIDTH / 2.0 - ui.cursor().left()).max(0.0));
            ui.reset_style();
            self.buttons(ui, state, commands);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let rebuild =
                    ui.button("Rebuild").on_hover_text("Build the game's code again, and come back to this moment");
                if rebuild.clicked() {
                    commands.push(Command::Rebuild);
                }
                let seed =
                    ui.add_enabled(state.play.is_none(), DragValue::new(&mut state.seed).update_while_editing(false));
                if seed.labelled_by(ui.weak("Seed").id).changed() {
                    state.reload_level();
                }
            });
        });
    }

    fn buttons(&mut self, ui: &mut Ui, state: &EditorState, commands: &mut Vec<Command>) {
        let paused = state.play.as_ref().is_some_and(|play| play.paused);
        for (command, icon, name, lit) in [
            (Command::Play, Icon::Play, "Play", state.is_running()),
            (Command::Pause, Icon::Pause, "Pause", paused),
            (Command::Stop, Icon::Stop, "Stop", false),
            (Command::StepBack, Icon::StepBack, "Step back", false),
            (Command::Step, Icon::Step, "Step", false),
        ] {
            let button = theme::icon_button(ui, icon, name, command.is_possible(state), lit);
            let tip = format!("{name} ({})", command.shortcut(ui));
            if button.on_hover_text(tip).clicked() {
                commands.push(command);
            }
        }
        let speeds = ComboBox::from_id_salt("speed").width(56.0).selected_text(format!("{}×", self.speed));
        let list = |ui: &mut Ui| SPEEDS.map(|speed| ui.selectable_value(&mut self.speed, speed, format!("{speed}×")));
        speeds.show_ui(ui, list).response.accessible_name("Speed");
        if state.base.autopilot().is_some() {
            ui.checkbox(&mut self.autopilot, "Autopilot");
        }
    }
}

fn file_menu(ui: &mut Ui, state: &EditorState, recent: &[layout::RecentLevel], commands: &mut Vec<Command>) {
    Command::New.item(ui, "New level", state, commands);
    Command::Open.item(ui, "Open…", state, commands);
    ui.menu_button("Open recent", |ui| {
        for level in recent {
            let (command, text) = match &level.origin {
                Origin::File(path) if path.exists() => {
                    let folder = path.parent().and_then(|folder| folder.file_name()).unwrap_or_default();
                    let text = format!("{} ({})", path.file_name().unwrap_or_default().display(), folder.display());
                    (Command::OpenFile(path.clone()), text)
                }
                Origin::Level(name) if state.base.levels().any(|level| level == name) => {
                    (Command::OpenLevel(name.clone()), name.clone())
                }
                _ => continue,
            };
            command.item(ui, &text, state, commands);
        }
    });
    ui.menu_button("Open a level of the game", |ui| {
        egui::ScrollArea::vertical().max_height(400.0).show(ui, |ui| {
            for level in state.base.levels() {
                Command::OpenLevel(level.into()).item(ui, level, state, commands);
            }
        });
    });
    ui.separator();
    Command::Save.item(ui, "Save", state, commands);
    Command::SaveAs.item(ui, "Save as…", state, commands);
    ui.separator();
    Command::OpenReplay.item(ui, "Open a replay…", state, commands);
    Command::SaveReplay.item(ui, "Save the timeline as a replay…", state, commands);
    ui.separator();
    Command::Quit.item(ui, "Quit", state, commands);
}

fn edit_menu(ui: &mut Ui, state: &EditorState, commands: &mut Vec<Command>) {
    let History { undos, redos, .. } = &state.history;
    for (command, verb, steps) in [(Command::Undo, "Undo", undos), (Command::Redo, "Redo", redos)] {
        command.item(ui, &steps.last().map_or(verb.into(), |step| format!("{verb} {}", step.label)), state, commands);
    }
    ui.separator();
    actor_menu(ui, state, None, commands);
    ui.separator();
    Command::SelectAll.item(ui, "Select all", state, commands);
    Command::Find.item(ui, "Find", state, commands);
}

fn view_menu(ui: &mut Ui, state: &EditorState, layout: &mut layout::Layout, commands: &mut Vec<Command>) {
    Command::Clear(Flag::Hidden).item(ui, "Show all", state, commands);
    Command::Clear(Flag::Locked).item(ui, "Unlock all", state, commands);
    ui.separator();
    ui.checkbox(&mut layout.folds_alike, "Fold many of a kind in the outliner");
    Command::ResetLayout.item(ui, "Reset the layout", state, commands);
}

/// The line above the scene that says which prefab is open, or why the level cannot be edited.
pub(crate) fn banner(ui: &mut Ui, state: &EditorState, commands: &mut Vec<Command>) {
    if let Some(why) = state.document.why_read_only() {
        ui.colored_label(theme::TUNED, why);
    }
    let Some(prefab) = &state.document.prefab else { return };
    ui.horizontal(|ui| {
        let back = state.trail.last().and_then(|(left, _)| left.clone()).unwrap_or_else(|| state.document.title());
        if ui.button(format!("‹ Back to {back}")).on_hover_text(Command::LeavePrefab.shortcut(ui)).clicked() {
            commands.push(Command::LeavePrefab);
        }
        let text = format!("Editing the prefab {prefab}. Every copy of it follows.");
        ui.add(Label::new(RichText::new(text).color(theme::ACCENT)).truncate());
    });
}

fn run_menu(ui: &mut Ui, state: &mut EditorState, commands: &mut Vec<Command>) {
    for (command, text) in [
        (Command::Play, "Play"),
        (Command::PlayFrom(None), "Play from the pointer, or the scene's middle"),
        (Command::Pause, "Pause"),
        (Command::Stop, "Stop"),
        (Command::Step, "Step"),
        (Command::StepBack, "Step back"),
        (Command::Keep, "Keep tuned values"),
        (Command::DiscardTuned, "Discard earlier tuned values"),
        (Command::Rerun, "Run again to this tick"),
        (Command::Rebuild, "Rebuild and come back"),
    ] {
        command.item(ui, text, state, commands);
    }
    ui.separator();
    let breakpoints = &mut state.breakpoints;
    ui.checkbox(&mut breakpoints.on_fault, "Break on a fault");
    let count = breakpoints.states.len() + breakpoints.endings.len();
    if ui.add_enabled(count > 0, egui::Button::new(format!("Clear breakpoints ({count})"))).clicked() {
        (breakpoints.states, breakpoints.endings) = Default::default();
    }
}

/// What is going on, in a word or two.
pub(crate) fn mode(state: &EditorState) -> &'static str {
    match &state.play {
        None => "Editing",
        Some(play) if play.is_seeking() => "Seeking",
        Some(play) if play.paused => "Paused",
        Some(play) if play.timeline().is_none() => "Replaying",
        Some(_) => "Playing",
    }
}

pub(crate) fn status(ui: &mut Ui, state: &EditorState, commands: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let actors = state.world().actor_count();
            ui.weak(format!("{actors} actor{}", if actors == 1 { "" } else { "s" }));
            ui.label(RichText::new(mode(state)).color(if state.play.is_some() { theme::ACTIVE } else { theme::FAINT }));
            if state.play.is_none() && Command::DiscardTuned.is_possible(state) && ui.button("Discard them").clicked() {
                commands.push(Command::DiscardTuned);
            }
            if Command::Keep.is_possible(state)
                && ui.button(RichText::new("Keep tuned values").color(theme::TUNED)).clicked()
            {
                commands.push(Command::Keep);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let (notice, color) = (&state.notice, if state.notice.is_error { theme::FAULT } else { theme::TEXT });
                let line = RichText::new(notice.text.lines().next().unwrap_or_default()).color(color);
                let label = ui.add(Label::new(line).truncate().show_tooltip_when_elided(false));
                label.on_hover_text(RichText::new(&notice.text).monospace());
            });
        });
    });
}
