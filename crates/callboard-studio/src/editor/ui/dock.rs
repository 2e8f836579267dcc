//! The tabs along the bottom, under the timeline.

use eframe::egui::{Align, Label, Layout, RichText, ScrollArea, TextStyle, TextWrapMode, Ui};

use super::{
    activity,
    command::Command,
    diagram::Diagram,
    palette::Palette,
    profiler, ruler,
    theme::{self, ROW},
};
use crate::{
    canvas::Canvas,
    editor::{play::WatchOptions, state::EditorState},
    rebuild::Rebuild,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Tab {
    #[default]
    Prefabs,
    Machines,
    Activity,
    Profiler,
    Faults,
    Build,
}

#[derive(Default)]
pub(crate) struct Dock {
    pub tab: Tab,
    pub palette: Palette,
    with_routine: bool,
    diagram: Diagram,
}

impl Dock {
    pub fn watch_options(&self, state: &EditorState, trace: bool) -> WatchOptions {
        let activity = state.primary().filter(|_| self.tab == Tab::Activity);
        WatchOptions { activity, transitions: self.tab == Tab::Machines, times: self.tab == Tab::Profiler, trace }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        state: &mut EditorState,
        canvas: &mut Canvas,
        build: Option<&Rebuild>,
        commands: &mut Vec<Command>,
    ) {
        ui.add_space(2.0);
        ruler::show(ui, state);
        ui.separator();
        ui.horizontal(|ui| self.tabs(ui, state, build.is_some()));
        ui.add_space(2.0);
        ui.push_id(self.tab, |ui| match self.tab {
            Tab::Prefabs => self.palette.show(ui, state, canvas, commands),
            Tab::Machines => self.diagram.show(ui, state),
            Tab::Activity => activity::show(ui, state, self.with_routine),
            Tab::Profiler => profiler::show(ui, state),
            Tab::Faults => faults(ui, state),
            Tab::Build => output(ui, build.map_or(&[], |build| &build.lines)),
        });
    }

    fn tabs(&mut self, ui: &mut Ui, state: &mut EditorState, has_build: bool) {
        let count = state.faults().lock().kept.len();
        let faults = RichText::new(if count == 0 { "Faults".into() } else { format!("Faults ({count})") });
        let faults = if count == 0 || self.tab == Tab::Faults { faults } else { faults.color(theme::FAULT) };
        ui.selectable_value(&mut self.tab, Tab::Prefabs, "Prefabs");
        ui.selectable_value(&mut self.tab, Tab::Machines, "Machines");
        ui.selectable_value(&mut self.tab, Tab::Activity, "Activity");
        ui.selectable_value(&mut self.tab, Tab::Profiler, "Profiler");
        ui.selectable_value(&mut self.tab, Tab::Faults, faults);
        if has_build {
            ui.selectable_value(&mut self.tab, Tab::Build, "Build");
        }
        if self.tab == Tab::Machines {
            ui.separator();
            return self.diagram.toolbar(ui, state);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| match self.tab {
            Tab::Prefabs => self.palette.toolbar(ui),
            Tab::Activity => _ = ui.checkbox(&mut self.with_routine, "Every tick's hooks"),
            Tab::Faults => _ = ui.checkbox(&mut state.breakpoints.on_fault, "Break on a fault"),
            _ => {}
        });
    }
}

/// A click on a fault goes to its tick, and selects its actor.
fn faults(ui: &mut Ui, state: &mut EditorState) {
    let (log, mut chosen) = (state.faults().clone(), None);
    let faults = log.lock();
    if faults.kept.is_empty() {
        return theme::hint(ui, "No hook has failed.");
    }
    if faults.dropped > 0 {
        ui.weak(format!("These are the first. Another {} came after them.", faults.dropped));
    }
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, faults.kept.len(), |ui, range| {
        for fault in &faults.kept[range] {
            let text = RichText::new(fault.to_string()).color(theme::FAULT);
            let line = eframe::egui::Button::selectable(false, text).truncate();
            if ui.add(line).clicked() {
                chosen = Some(fault.place().clone());
            }
        }
    });
    if let Some(place) = chosen {
        state.selection = place.actor.into_iter().collect();
        if let Some(play) = state.play.as_deref_mut() {
            play.seek(play.position_of(place.tick));
        }
    }
}

fn output(ui: &mut Ui, lines: &[String]) {
    let height = ui.text_style_height(&TextStyle::Monospace);
    ScrollArea::both().auto_shrink(false).stick_to_bottom(true).show_rows(ui, height, lines.len(), |ui, range| {
        for line in &lines[range] {
            let color = if line.starts_with("error") { theme::FAULT } else { theme::TEXT };
            let text = RichText::new(callboard_core::tools::printable(line)).monospace().color(color);
            ui.add(Label::new(text).wrap_mode(TextWrapMode::Extend).selectable(true));
        }
    });
}
