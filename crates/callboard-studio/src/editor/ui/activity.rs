//! The selected actor's latest hooks and events, and its timers.

use std::collections::BTreeMap;

use callboard_core::{Inspect, Trace};
use eframe::egui::{Label, Panel, RichText, ScrollArea, Ui};

use super::theme::{self, ROW, cell};
use crate::editor::state::EditorState;

/// These hooks run in every tick, and would bury the rest.
const ROUTINE: [&str; 5] = ["input", "before_simulate", "simulate", "after_simulate", "update"];

fn color(line: &Trace) -> eframe::egui::Color32 {
    match line.hook {
        "on" => theme::ACCENT,
        "transition" | "enter" | "exit" => theme::ACTIVE,
        hook if ROUTINE.contains(&hook) => theme::FAINT,
        _ => theme::TEXT,
    }
}

pub(crate) fn show(ui: &mut Ui, state: &mut EditorState, with_routine: bool) {
    let (Some(node), Some(play)) = (state.primary(), &mut state.play) else {
        return theme::hint(ui, "Play, and select an actor, to see its hooks, events and timers.");
    };
    if !ui.input(|input| input.pointer.any_down()) {
        play.rebuild_activity(node);
    }
    let world = play.world();
    Panel::right("timers").resizable(false).exact_size((ui.available_width() * 0.4).min(420.0)).show(ui, |ui| {
        let timers = world.timers(node);
        ui.weak(if timers.is_empty() { "No timers" } else { "Timers" });
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, timers.len(), |ui, range| {
            for timer in &timers[range] {
                ui.horizontal(|ui| {
                    cell(ui, 56.0, RichText::new(format!("{:.2} s", timer.left.as_secs_f32())).color(theme::TUNED));
                    let every =
                        timer.period.map(|period| format!(", every {} s", period.as_secs_f32())).unwrap_or_default();
                    let owner = if timer.owner.is_empty() { String::new() } else { format!("{}: ", timer.owner) };
                    ui.add(Label::new(format!("{owner}{}{every}", timer.purpose)).truncate());
                });
            }
        });
    });
    let mut last_ticks = BTreeMap::new();
    let mut is_routine = |line: &Trace| {
        let before = last_ticks.insert((line.actor, line.type_name, line.hook), line.tick);
        // A system's function counts as routine if it ran in the tick before too.
        ROUTINE.contains(&line.hook) || color(line) == theme::TEXT && before.is_some_and(|tick| tick + 1 == line.tick)
    };
    let lines: Vec<_> = play.activity.lines.iter().filter(|line| with_routine || !is_routine(line)).collect();
    if lines.is_empty() {
        return theme::hint(ui, "Nothing has happened to it lately.");
    }
    let mut goal = None;
    ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show_rows(ui, ROW, lines.len(), |ui, range| {
        for line in &lines[range] {
            ui.horizontal(|ui| {
                if ui.link(format!("tick {}", line.tick)).on_hover_text("Go to this tick").clicked() {
                    goal = Some(line.tick);
                }
                let part = line.actor.filter(|&it| it != node).map(|part| world.name(part).unwrap_or("part"));
                if let Some(part) = part {
                    ui.weak(part);
                }
                ui.add(Label::new(RichText::new(line.call()).color(color(line))).truncate());
            });
        }
    });
    if let Some(tick) = goal {
        let position = play.position_of(tick);
        play.seek(position);
    }
}
