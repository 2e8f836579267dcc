//! Lays out the panels in the window.

use std::ops::RangeInclusive;

use eframe::egui::{self, CentralPanel, Panel, Ui};

use super::{
    Editor,
    ui::{bars, command::Command, palette::Pictures},
};

impl Editor {
    /// Shows the panels. The inspector comes first, so that a text box is left before a click elsewhere selects another
    /// actor.
    pub(super) fn panels(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let Self { state, scene, dock, layout, layout_resets, .. } = self;
        let (size, frame) =
            (ui.max_rect().size(), egui::Frame::side_top_panel(ui.style()).inner_margin(egui::Margin::symmetric(8, 4)));
        layout.is_maximized = ui.input(|input| input.viewport().maximized) == Some(true);
        if !layout.is_maximized {
            layout.window = Some(callboard_2d::vec2(size.x, size.y));
        }
        Panel::top("menus").frame(frame).show(ui, |ui| self.transport.show(ui, state, layout, commands));
        Panel::bottom("status").show(ui, |ui| bars::status(ui, state, commands));
        let sizes = &mut layout.panels;
        let inspector = Panel::right(("inspector", *layout_resets)).frame(frame);
        sized(inspector, &mut sizes.inspector, 160.0 + size.x / 8.0, 280.0..=size.x * 0.35, ui, |ui| {
            let pictures = Pictures { palette: &mut dock.palette, canvas: &mut scene.canvas };
            self.inspector.show(ui, state, pictures, commands);
        });
        let bottom = Panel::bottom(("dock", *layout_resets)).frame(frame).resizable(true);
        sized(bottom, &mut sizes.dock, (size.y * 0.35).min(300.0), 120.0..=size.y * 0.7, ui, |ui| {
            ui.take_available_space();
            dock.show(ui, state, &mut scene.canvas, self.build.as_ref(), commands);
        });
        let outliner = Panel::left(("outliner", *layout_resets)).frame(frame);
        sized(outliner, &mut sizes.outliner, 230.0, 170.0..=size.x * 0.3, ui, |ui| {
            self.outliner.show(ui, state, layout.folds_alike, commands);
        });
        CentralPanel::no_frame().show(ui, |ui| {
            Panel::top("tools").frame(frame).show(ui, |ui| {
                scene.toolbar(ui, state);
                bars::banner(ui, state, commands);
            });
            scene.show(ui, state, &mut dock.palette, commands);
        });
    }
}

/// Shows a panel at the size that it was last dragged to, or else at `default`, and notes a drag of its border.
fn sized(
    panel: Panel,
    size: &mut Option<f32>,
    default: f32,
    range: RangeInclusive<f32>,
    ui: &mut Ui,
    content: impl FnOnce(&mut Ui),
) {
    let room = ui.available_size();
    let wanted = size.unwrap_or(default).min(*range.end()).max(*range.start());
    panel.default_size(wanted).size_range(range).show(ui, content);
    let taken = (room - ui.available_size()).max_elem().round();
    if ui.input(|input| input.pointer.primary_down() || input.pointer.primary_released())
        && (taken - wanted).abs() > 1.0
    {
        *size = Some(taken);
    }
}
