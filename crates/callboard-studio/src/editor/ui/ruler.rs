//! The timeline's bar, which scrubs.

use eframe::egui::{self, Align, Align2, DragValue, FontId, Layout, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};

use super::theme;
use crate::editor::{
    play::{BUDGET, Play},
    state::EditorState,
};

/// The bar spans at least this many seconds.
const MIN_SPAN: f32 = 10.0;
/// The intervals, in seconds, at which the bar may be numbered.
const STEPS: [f32; 8] = [1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 300.0, 600.0];
const HEIGHT: f32 = 22.0;

pub(crate) fn show(ui: &mut Ui, state: &mut EditorState) {
    let step = state.base.timestep().as_secs_f32();
    ui.horizontal(|ui| {
        ui.set_min_height(HEIGHT);
        ui.strong("Timeline");
        let Some(play) = &mut state.play else {
            let area = ui.allocate_space(vec2(ui.available_width(), HEIGHT)).1;
            ui.painter().rect_filled(area, 3.0, theme::SUNKEN);
            let hint = "Play, and then drag here to go back to any tick.";
            theme::paint_text(ui, area.shrink2(vec2(8.0, 0.0)), Align::Min, hint, theme::FAINT);
            return;
        };
        let mut position = play.playhead();
        let tick = DragValue::new(&mut position).range(play.range()).update_while_editing(false);
        if ui.add_sized(vec2(56.0, theme::ROW), tick).accessible_name("Tick").changed() {
            play.seek(position);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            match play.timeline() {
                Some(timeline) => {
                    let size = theme::cell(
                        ui,
                        60.0,
                        egui::RichText::new(format!("{:.1} MiB", timeline.past.bytes() as f32 / 1048576.0)).weak(),
                    );
                    size.on_hover_text(format!(
                        "Its snapshots, which are thinned out to stay within {} MiB",
                        BUDGET >> 20
                    ));
                }
                None if ui.button("Take over").on_hover_text("Play on from this tick yourself").clicked() => {
                    play.take_over()
                }
                None => {}
            }
            bar(ui, play, step);
        });
    });
}

fn bar(ui: &mut Ui, play: &mut Play, step: f32) {
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::slider(true, play.playhead() as f64, "Timeline bar"));
    let (first, last) = play.range().into_inner();
    let (track, span) = (area.shrink2(vec2(6.0, 0.0)), ((last - first) as f32).max(MIN_SPAN / step));
    if let Some(pointer) = response.interact_pointer_pos() {
        play.seek(first + ((pointer.x - track.left()) / track.width() * span).round() as u64);
    }
    let x = |position: u64| track.left() + position.saturating_sub(first) as f32 / span * track.width();
    let painter = ui.painter_at(area);
    painter.rect_filled(area, 3.0, theme::SUNKEN);
    painter.rect_filled(area.with_max_x(x(last)), 3.0, theme::RAISED);
    painter.rect_filled(area.with_max_x(x(play.position())), 3.0, theme::SELECTED);

    let seconds = STEPS.into_iter().find(|seconds| seconds / step / span * track.width() > 60.0).unwrap_or(3600.0);
    let marks = (first as f32 * step / seconds).ceil() as u64..=((first as f32 + span) * step / seconds) as u64;
    for second in marks.map(|mark| mark * seconds as u64).take(200) {
        let at = x((second as f32 / step).round() as u64);
        painter.vline(at, area.top()..=area.top() + 5.0, Stroke::new(1.0, theme::FAINT));
        if at + 30.0 < area.right() {
            let text = format!("{}:{:02}", second / 60, second % 60);
            painter.text(
                pos2(at + 3.0, area.top() + 2.0),
                Align2::LEFT_TOP,
                text,
                FontId::proportional(10.0),
                theme::TEXT,
            );
        }
    }
    let tunings = play.timeline().into_iter().flat_map(|it| it.tunings.keys()).map(|&tick| (tick, theme::TUNED));
    let faults = play.faults.lock();
    let faults = faults.kept.iter().map(|fault| (play.position_of(fault.place().tick), theme::FAULT));
    let mut spots: Vec<_> = tunings.chain(faults).map(|(position, color)| (x(position).round(), color)).collect();
    spots.dedup();
    painter.extend(spots.into_iter().map(|(x, color)| Shape::circle_filled(pos2(x, area.bottom() - 4.0), 2.5, color)));
    painter.vline(x(play.playhead()), area.y_range(), Stroke::new(2.0, egui::Color32::WHITE));
}
