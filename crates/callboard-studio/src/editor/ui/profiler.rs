//! Where the time goes: by phase, and by controller type and system.

use std::{cmp::Reverse, time::Duration};

use eframe::egui::{Align, RichText, ScrollArea, Ui, vec2};

use super::theme::{self, ROW, cell};
use crate::editor::{play::Profile, state::EditorState};

fn millis(time: Duration) -> String {
    format!("{:.3} ms", time.as_secs_f64() * 1000.0)
}

fn bar(ui: &mut Ui, time: Duration, longest: Duration) {
    let area = ui.allocate_space(vec2(ui.available_width(), ROW)).1;
    let (figure, track) = area.split_left_right_at_x(area.left() + 70.0);
    theme::paint_text(ui, figure, Align::Max, &millis(time), theme::TEXT);
    let (track, share) = (track.shrink2(vec2(8.0, 5.0)), time.div_duration_f32(longest.max(Duration::from_nanos(1))));
    ui.painter().rect_filled(track.with_max_x(track.lerp_inside(vec2(share, 0.0)).x), 2.0, theme::SELECTED);
}

pub(crate) fn show(ui: &mut Ui, state: &EditorState) {
    let Some(means) = state.play.as_ref().map(|play| &play.profile.means).filter(|means| !means.is_empty()) else {
        return theme::hint(
            ui,
            "Play with this tab open to see the time that each phase, controller type and system takes.",
        );
    };
    let total = |phase: &str| means.iter().filter(|(key, _)| key.0 == phase).map(|(_, time)| *time).sum::<Duration>();
    let phases = || Profile::STEP_PHASES.into_iter().chain(Profile::FRAME_PHASES);
    let mut types: Vec<_> = means.iter().collect();
    types.sort_by_key(|(_, time)| Reverse(**time));
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.columns(2, |columns| {
        let sum = |phases: &[&str]| millis(phases.iter().map(|phase| total(phase)).sum());
        columns[0].weak(format!(
            "A tick takes {}, and a frame {}",
            sum(&Profile::STEP_PHASES),
            sum(&Profile::FRAME_PHASES)
        ));
        let longest = phases().map(total).max().unwrap_or_default();
        ScrollArea::vertical().id_salt("phases").auto_shrink(false).show(&mut columns[0], |ui| {
            for phase in phases() {
                ui.horizontal(|ui| {
                    cell(ui, 110.0, phase);
                    bar(ui, total(phase), longest);
                });
            }
        });
        columns[1].weak("By controller type and system");
        ScrollArea::vertical().id_salt("types").auto_shrink(false).show_rows(
            &mut columns[1],
            ROW,
            types.len(),
            |ui, range| {
                for &(&(phase, name), &time) in &types[range] {
                    ui.horizontal(|ui| {
                        cell(ui, 120.0, if name.is_empty() { "(runtime)" } else { name });
                        cell(ui, 100.0, RichText::new(phase).weak());
                        bar(ui, time, *types[0].1);
                    });
                }
            },
        );
    });
}
