//! The Machines tab: a machine or a chart as boxes and arrows, which can be zoomed and follows the active states.

mod layout;
mod placement;
mod routing;

use std::{
    collections::BTreeSet,
    hash::{DefaultHasher, Hasher},
    sync::Arc,
};

use eframe::egui::{
    self, Align, Align2, Button, Color32, CursorIcon, FontId, Galley, Painter, Pos2, Rangef, Rect, Response, Role,
    ScrollArea, Sense, Shape, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, emath::TSTransform, pos2, vec2,
};

use self::layout::{LINE, Layout, NAME_SIZE, SMALL_SIZE};
use super::{
    graph::{Edge, Graph},
    theme,
};
use crate::editor::state::EditorState;

const ZOOMS: Rangef = Rangef { min: 0.1, max: 3.0 };
/// Left to itself it shows the whole chart, but no smaller than can be read.
const AUTOMATIC_ZOOMS: Rangef = Rangef { min: 0.8, max: 1.2 };
/// Smaller text is left out.
const SMALLEST_TEXT: f32 = 4.0;
/// How much of its surroundings is kept in sight around an active state.
const FOLLOW_MARGIN: f32 = 24.0;
/// A longer text is cut short. The whole of it shows under the pointer.
const MAX_CHARS: usize = 36;

#[derive(Default)]
pub(crate) struct Diagram {
    /// Which of the selected actor's graphs is shown.
    chosen: usize,
    /// The layout of the graph that was last shown, and a hash of what that depends on.
    layout: Option<(u64, Layout)>,
    view: View,
}

#[derive(Default)]
struct View {
    /// The title of the graph that it is of. A reloaded chart keeps its view, and another gets a fresh one.
    title: String,
    /// `None` until the user zooms.
    zoom: Option<f32>,
    center: Pos2,
    /// Whether the user has turned following off.
    stands_still: bool,
    wants_fit: bool,
    /// The innermost active states, the last one entered first.
    active: Vec<String>,
}

impl Diagram {
    /// The view's buttons, and those that choose among the selected actor's machines.
    pub fn toolbar(&mut self, ui: &mut Ui, editor_state: &EditorState) {
        let graphs = editor_state.primary().map(|node| Graph::all(editor_state, node)).unwrap_or_default();
        self.chosen = self.chosen.min(graphs.len().saturating_sub(1));
        if graphs.is_empty() {
            return;
        }
        ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
            self.view.wants_fit |= ui.button("Fit").on_hover_text("Show all of it. The wheel zooms").clicked();
            let follow = ui.selectable_label(!self.view.stands_still, "Follow");
            self.view.stands_still ^= follow.on_hover_text("Keep the active states in sight").clicked();
            ui.with_layout(egui::Layout::left_to_right(Align::Center), |ui| {
                ScrollArea::horizontal().show(ui, |ui| {
                    for (at, graph) in graphs.iter().enumerate() {
                        let button = Button::selectable(self.chosen == at, graph.caption()).min_size(vec2(130.0, 0.0));
                        if ui.add(button.frame_when_inactive(true)).clicked() {
                            self.chosen = at;
                        }
                    }
                });
            });
        });
    }

    pub fn show(&mut self, ui: &mut Ui, editor_state: &mut EditorState) {
        let graphs = editor_state.primary().map(|node| Graph::all(editor_state, node)).unwrap_or_default();
        let Some(graph) = graphs.get(self.chosen) else {
            let hint = "Select an actor that has a state machine or a chart. A click on a state sets a breakpoint.";
            return theme::hint(ui, hint);
        };
        let mut hasher = DefaultHasher::new();
        graph.hash_shape(&mut hasher);
        self.layout.take_if(|(hash, _)| *hash != hasher.finish());
        let width = |words: &str, size| text(ui.painter(), words, size).size().x;
        let (_, layout) = self.layout.get_or_insert_with(|| (hasher.finish(), Layout::new(graph, width)));
        if self.view.title != graph.title {
            self.view = View { title: graph.title.clone(), stands_still: self.view.stands_still, ..View::default() };
        }

        let (area, response) = ui.allocate_exact_size(ui.available_size().max(Vec2::splat(1.0)), Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Diagram"));
        let to_screen = self.view.update(ui, &response, graph, layout);
        let drawing = Drawing { painter: ui.painter_at(area), to_screen, graph, layout };
        drawing.painter.rect_filled(area, 3.0, theme::SUNKEN);
        drawing.states(ui, &mut editor_state.breakpoints.states);
        drawing.edges(ui);
    }
}

impl View {
    /// Pans, zooms and follows, and gives the way from the layout to the screen.
    fn update(&mut self, ui: &Ui, response: &Response, graph: &Graph, layout: &Layout) -> TSTransform {
        let (area, bounds) = (response.rect, layout.bounds);
        let fitting = (area.size() / bounds.size()).min_elem();
        if std::mem::take(&mut self.wants_fit) {
            (self.zoom, self.center) = (Some(ZOOMS.clamp(fitting.min(AUTOMATIC_ZOOMS.max))), bounds.center());
        }
        let mut zoom = self.zoom.unwrap_or(AUTOMATIC_ZOOMS.clamp(fitting));
        let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y / 400.0).exp());
        if let Some(pointer) = ui.pointer_hover_pos().filter(|_| response.contains_pointer() && factor != 1.0) {
            let (from_middle, new) = (pointer - area.center(), ZOOMS.clamp(zoom * factor));
            self.center += from_middle / zoom - from_middle / new;
            (zoom, self.zoom) = (new, Some(new));
        }
        if response.dragged() {
            (self.center, self.stands_still) = (self.center - response.drag_delta() / zoom, true);
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        }
        let size = area.size() / zoom;
        if let Some(focus) = self.focus(graph, layout, size).filter(|_| !self.stands_still) {
            self.center = nearest_center(self.center, size, focus);
        }
        self.center = match self.zoom {
            // What is under the pointer must stay there in a zoom, even with empty room beside the chart.
            Some(_) => bounds.clamp(self.center),
            None => nearest_center(self.center, size, Rect::from_center_size(bounds.center(), bounds.size().max(size))),
        };
        TSTransform::new(area.center().to_vec2() - self.center.to_vec2() * zoom, zoom)
    }

    /// As many of the active states as fit into a view of this size, from the last one entered on. Before play, when a
    /// chart has none, it is the state that the chart starts in.
    fn focus(&mut self, graph: &Graph, layout: &Layout, size: Vec2) -> Option<Rect> {
        let mut active: Vec<_> = graph.active_leaves().collect();
        active.sort_by_key(|&at| self.active.iter().position(|name| *name == graph.states[at].name));
        let is_fresh = self.active.is_empty() && self.zoom.is_none();
        self.active = active.iter().map(|&at| graph.states[at].name.clone()).collect();
        let first = (0..graph.states.len()).find(|&at| graph.is_leaf(at) && graph.states[at].is_initial);
        let areas = active.into_iter().chain(first.filter(|_| is_fresh && self.active.is_empty()));
        let fits = |area: Rect| area.width() <= size.x && area.height() <= size.y;
        let focus =
            areas.map(|at| layout.boxes[at]).reduce(|all, next| if fits(all | next) { all | next } else { all })?;
        Some(focus.expand2(((size - focus.size()) / 2.0).clamp(Vec2::ZERO, Vec2::splat(FOLLOW_MARGIN))))
    }
}

/// The centre nearest to this one at which a view shows all of an area, or if the area is larger, nothing else.
fn nearest_center(center: Pos2, size: Vec2, area: Rect) -> Pos2 {
    let [a, b] = [area.min + size / 2.0, area.max - size / 2.0];
    center.clamp(a.min(b), a.max(b))
}

fn text(painter: &Painter, text: &str, size: f32) -> Arc<Galley> {
    let mut shown: String = callboard_core::tools::printable(text).chars().take(MAX_CHARS).collect();
    shown.extend(text.chars().nth(MAX_CHARS).map(|_| '…'));
    painter.layout_no_wrap(shown, FontId::proportional(size), Color32::PLACEHOLDER)
}

struct Drawing<'a> {
    painter: Painter,
    to_screen: TSTransform,
    graph: &'a Graph,
    layout: &'a Layout,
}

impl Drawing<'_> {
    /// The part of an area of the layout that is in sight, on the screen.
    fn visible(&self, area: Rect) -> Option<Rect> {
        Some((self.to_screen * area).intersect(self.painter.clip_rect())).filter(Rect::is_positive)
    }

    fn write(&self, words: &str, size: f32, (anchor, at): (Align2, Pos2), color: Color32) {
        // Each size needs glyphs of its own, so zooming goes through only a few.
        let size = (size * self.to_screen.scaling * 2.0).floor() / 2.0;
        if size >= SMALLEST_TEXT {
            let galley = text(&self.painter, words, size);
            self.painter.galley(anchor.anchor_size(self.to_screen * at, galley.size()).min, galley, color);
        }
    }

    fn states(&self, ui: &Ui, breakpoints: &mut BTreeSet<String>) {
        for (at, state) in self.graph.states.iter().enumerate() {
            let (area, head, is_leaf) = (self.layout.boxes[at], self.layout.heads[at], self.graph.is_leaf(at));
            if self.visible(area).is_none() {
                continue;
            }
            let response = self.visible(head).map(|head| ui.interact(head, ui.make_persistent_id(at), Sense::CLICK));
            let fill = match (state.active, is_leaf && state.can_be_entered) {
                (true, _) => theme::RAISED.lerp_to_gamma(theme::ACTIVE, if is_leaf { 0.45 } else { 0.06 }),
                (false, true) => theme::RAISED,
                (false, false) => theme::PANEL,
            };
            let idle = if response.as_ref().is_some_and(Response::hovered) { theme::TEXT } else { theme::FAINT };
            let (stroke, zoom) =
                (Stroke::new(1.0, if state.active { theme::ACTIVE } else { idle }), self.to_screen.scaling);
            self.painter.rect(self.to_screen * area, 6.0 * zoom, fill, stroke, StrokeKind::Middle);

            let (lines, color) = (state.lines(), if state.active { Color32::WHITE } else { theme::TEXT });
            let (anchor, name_at) = match is_leaf {
                true => (Align2::CENTER_CENTER, head.center() - vec2(0.0, LINE * lines.len() as f32 / 2.0)),
                false => (Align2::LEFT_CENTER, head.min + vec2(13.0, 11.0)),
            };
            self.write(&state.name, NAME_SIZE, (anchor, name_at), color);
            for (nth, line) in lines.iter().enumerate() {
                let below = vec2(0.0, 1.0 + LINE * (nth + 1) as f32);
                self.write(line, SMALL_SIZE, (anchor, name_at + below), color.gamma_multiply(0.75));
            }
            if breakpoints.contains(&state.name) {
                self.painter.circle_filled(self.to_screen * pos2(head.left() + 7.0, name_at.y), 3.5, theme::FAULT);
            }

            let Some(response) = response else { continue };
            let name = format!("State {}{}", state.name, if state.active { " (active)" } else { "" });
            response.widget_info(|| WidgetInfo::labeled(Role::Button, state.can_be_entered, &name));
            let tip = [&state.name, "Click to break when any actor enters this state"].into_iter().chain(lines);
            if state.can_be_entered
                && response.on_hover_text(tip.collect::<Vec<_>>().join("\n")).clicked()
                && !breakpoints.remove(&state.name)
            {
                breakpoints.insert(state.name.clone());
            }
        }
    }

    fn edges(&self, ui: &Ui) {
        let color = |edge: &Edge| if self.graph.states[edge.from].active { theme::ACTIVE } else { theme::FAINT };
        let edges = || self.graph.edges.iter().zip(&self.layout.routes);
        for (edge, route) in edges() {
            let points: Vec<_> = route.points.iter().map(|&point| self.to_screen * point).collect();
            let (&[.., before, tip], stroke) = (&points[..], Stroke::new(1.0, color(edge))) else { continue };
            let back = (before - tip).normalized() * 7.0 * self.to_screen.scaling;
            let arrow = vec![tip, tip + back + back.rot90() / 2.0, tip + back - back.rot90() / 2.0];
            self.painter.add(Shape::convex_polygon(arrow, stroke.color, Stroke::NONE));
            match edge.is_undeclared {
                true => self.painter.extend(Shape::dashed_line(&points, stroke, 4.0, 3.0)),
                false => _ = self.painter.line(points, stroke),
            }
        }
        for (at, (edge, route)) in edges().enumerate().filter(|(_, (edge, _))| !edge.label.is_empty()) {
            let Some(area) = self.visible(route.label.expand2(vec2(2.0, 1.0))) else { continue };
            self.painter.rect_filled(area, 2.0, theme::SUNKEN);
            self.write(&edge.label, SMALL_SIZE, (Align2::CENTER_CENTER, route.label.center()), color(edge));
            ui.interact(area, ui.make_persistent_id(("edge", at)), Sense::hover()).on_hover_text(&edge.label);
        }
    }
}
