//! Draws states in a row, nested ones within their parents. Edges to the right run above it, and edges back below.
//!
//! No box can then cover another, and each edge gets a lane in which its label has room.

use std::{collections::BTreeSet, sync::Arc};

use eframe::egui::{
    Align2, Button, FontId, Galley, Pos2, Rangef, Rect, Role, ScrollArea, Sense, Shape, Stroke, StrokeKind, Ui,
    WidgetInfo, pos2, vec2,
};

use super::{
    graph::{Edge, Graph},
    theme,
};
use crate::editor::state::EditorState;

const HEIGHT: f32 = 30.0;
/// The smallest and the largest gap between two states.
const GAPS: (f32, f32) = (18.0, 70.0);
/// The margin between a state's border and that of its parent.
const INSET: f32 = 4.0;
const LANE_HEIGHT: f32 = 13.0;
/// The distance between the ends of two edges at one state.
const PORT_SPACING: f32 = 11.0;
/// A longer label is cut short. The whole label shows under the pointer.
const MAX_LABEL_CHARS: usize = 36;

/// The buttons that choose among the selected actor's machines.
pub(crate) fn toolbar(ui: &mut Ui, editor_state: &EditorState, chosen: &mut usize) {
    let graphs = editor_state.primary().map(|node| Graph::all(editor_state, node)).unwrap_or_default();
    *chosen = (*chosen).min(graphs.len().saturating_sub(1));
    ScrollArea::horizontal().show(ui, |ui| {
        for (at, graph) in graphs.iter().enumerate() {
            let button = Button::selectable(*chosen == at, graph.caption()).min_size(vec2(130.0, 0.0));
            if ui.add(button.frame_when_inactive(true)).clicked() {
                *chosen = at;
            }
        }
    });
}

pub(crate) fn show(ui: &mut Ui, editor_state: &mut EditorState, chosen: usize) {
    match editor_state.primary().and_then(|node| Graph::all(editor_state, node).into_iter().nth(chosen)) {
        Some(graph) => {
            _ = ScrollArea::both()
                .auto_shrink(false)
                .show(ui, |ui| draw(ui, &graph, &mut editor_state.breakpoints.states))
        }
        None => theme::hint(
            ui,
            "Select an actor that has a state machine or a chart. A click on a state sets a breakpoint.",
        ),
    }
}

struct Route {
    /// From the one state's border to the other's.
    points: [Pos2; 4],
    label: Arc<Galley>,
    label_area: Rect,
}

struct DiagramLayout {
    boxes: Vec<Rect>,
    /// The part of each box that is not its children's.
    heads: Vec<Rect>,
    routes: Vec<Route>,
}

/// Where an edge meets a state.
struct Port {
    edge: usize,
    arrives: bool,
}

fn is_forward(edge: &Edge) -> bool {
    edge.from.is_some_and(|from| edge.to > from)
}

/// The ends of edges that meet a state on one side, from left to right, so that nested edges do not cross.
fn ports(graph: &Graph, state: usize, above: bool) -> Vec<Port> {
    let edges = graph.edges.iter().enumerate().filter(|(_, edge)| is_forward(edge) == above);
    let mut ends = Vec::new();
    for (at, edge) in edges {
        if edge.from == Some(state) {
            ends.push((edge.to, Port { edge: at, arrives: false }));
        }
        if edge.to == state {
            ends.push((edge.from.unwrap_or(state), Port { edge: at, arrives: true }));
        }
    }
    ends.sort_by_key(|&(other, _)| (other.cmp(&state), std::cmp::Reverse(other)));
    ends.into_iter().map(|(_, port)| port).collect()
}

fn text(ui: &Ui, text: &str, size: f32) -> Arc<Galley> {
    let mut shown: String = callboard_core::tools::printable(text).chars().take(MAX_LABEL_CHARS).collect();
    shown.extend(text.chars().nth(MAX_LABEL_CHARS).map(|_| '…'));
    ui.painter().layout_no_wrap(shown, FontId::proportional(size), eframe::egui::Color32::PLACEHOLDER)
}

impl DiagramLayout {
    fn bounds(&self) -> Rect {
        let areas = self.boxes.iter().copied().chain(self.routes.iter().map(|route| route.label_area));
        areas.fold(Rect::ZERO, Rect::union).expand(3.0)
    }

    fn new(ui: &Ui, graph: &Graph, gap: f32) -> Self {
        let deepest = graph.states.iter().map(|state| state.depth).max().unwrap_or(0);
        let (mut boxes, mut heads, mut open, mut x) = (Vec::<Rect>::new(), Vec::new(), Vec::<usize>::new(), 0.0);
        let mut ends = vec![[Pos2::ZERO; 2]; graph.edges.len()];
        let close = |open: &mut Vec<usize>, boxes: &mut Vec<Rect>, x: &mut f32, depth| {
            for at in open.drain(depth..).rev() {
                boxes[at].max.x = *x;
                *x += INSET * 1.5;
            }
        };
        for (at, state) in graph.states.iter().enumerate() {
            let follows = open.len() > state.depth;
            close(&mut open, &mut boxes, &mut x, state.depth);
            x += if follows { gap } else { 0.0 };
            let sides = [true, false].map(|above| ports(graph, at, above));
            let words = text(ui, &state.name, 13.0).size().x.max(text(ui, state.note, 9.0).size().x);
            let width = (words + 22.0).max(PORT_SPACING * (sides[0].len().max(sides[1].len()) + 1) as f32);
            let half = HEIGHT / 2.0 + INSET * (deepest - state.depth) as f32;
            let head = Rect::from_x_y_ranges(x..=x + width, -half..=half);
            for (side, y) in sides.iter().zip([-half, half]) {
                for (nth, &Port { edge, arrives }) in side.iter().enumerate() {
                    let along = x + width * (nth + 1) as f32 / (side.len() + 1) as f32;
                    ends[edge][usize::from(arrives)] = pos2(along.round(), y);
                }
            }
            x += width;
            heads.push(head);
            boxes.push(head);
            open.push(at);
        }
        close(&mut open, &mut boxes, &mut x, 0);
        Self { boxes, heads, routes: routes(ui, graph, &ends, HEIGHT / 2.0 + INSET * deepest as f32) }
    }
}

/// Shorter edges get the lanes that are nearer to the states.
fn routes(ui: &Ui, graph: &Graph, ends: &[[Pos2; 2]], border: f32) -> Vec<Route> {
    let mut order: Vec<_> = (0..ends.len()).collect();
    // An edge from any state starts right below where it ends.
    let ends: Vec<_> =
        ends.iter().zip(&graph.edges).map(|(&[from, to], edge)| [edge.from.map_or(to, |_| from), to]).collect();
    order.sort_by_key(|&at| (ends[at][0].x - ends[at][1].x).abs() as i64);
    let (mut taken, mut routes) = (Vec::<(f32, Rangef)>::new(), Vec::new());
    for at in order {
        let ([from, to], edge) = (ends[at], &graph.edges[at]);
        let (label, side) = (text(ui, &edge.caption(), 10.5), if is_forward(edge) { -1.0 } else { 1.0 });
        let (middle, half) = ((from.x + to.x) / 2.0, (from.x - to.x).abs() / 2.0);
        // A label that would hide its whole edge goes beside it.
        let fits = edge.from.is_none() || label.size().x + 10.0 < 2.0 * half;
        let label_x = if fits { middle } else { middle + half + 5.0 + label.size().x / 2.0 };
        let reach = label.size().x / 2.0;
        let span = Rangef::new((middle - half).min(label_x - reach), (middle + half).max(label_x + reach)).expand(3.0);
        let mut lanes =
            (1 + usize::from(edge.from.is_none())..).map(|lane| side * (border + LANE_HEIGHT * lane as f32));
        let y = lanes.find(|y| !taken.iter().any(|(lane, other)| lane == y && other.intersects(span))).unwrap_or(0.0);
        taken.push((y, span));
        let label_area = Rect::from_center_size(pos2(label_x, y), label.size());
        routes.push((at, Route { points: [from, pos2(from.x, y), pos2(to.x, y), to], label, label_area }));
    }
    routes.sort_by_key(|(at, _)| *at);
    routes.into_iter().map(|(_, route)| route).collect()
}

fn draw(ui: &mut Ui, graph: &Graph, breakpoints: &mut BTreeSet<String>) {
    let spare = ui.available_width() - DiagramLayout::new(ui, graph, GAPS.0).bounds().width();
    let layout =
        DiagramLayout::new(ui, graph, (GAPS.0 + spare / graph.states.len() as f32).clamp(GAPS.0, GAPS.1).floor());
    let bounds = layout.bounds();
    let shift = (ui.allocate_space(bounds.size().max(ui.available_size())).1.center() - bounds.center()).round();
    let painter = ui.painter();

    for (at, state) in graph.states.iter().enumerate() {
        let (area, head) = (layout.boxes[at].translate(shift), layout.heads[at].translate(shift));
        let response = ui.interact(head, ui.make_persistent_id(at), Sense::CLICK);
        let name = format!("State {}{}", state.name, if state.active { " (active)" } else { "" });
        response.widget_info(|| WidgetInfo::labeled(Role::Button, state.can_be_entered, &name));
        let lit = theme::RAISED.lerp_to_gamma(theme::ACTIVE, if area == head { 0.45 } else { 0.12 });
        let fill = if state.active {
            lit
        } else if area == head && state.can_be_entered {
            theme::RAISED
        } else {
            theme::PANEL
        };
        let border = if state.active {
            theme::ACTIVE
        } else if response.hovered() {
            theme::TEXT
        } else {
            theme::FAINT
        };
        painter.rect(area, 6.0, fill, Stroke::new(1.0, border), StrokeKind::Inside);
        let lift = if state.note.is_empty() { 0.0 } else { 5.0 };
        for (words, size, y) in [(&*state.name, 13.0, -lift), (state.note, 9.0, 8.0)] {
            let galley = text(ui, words, size);
            let place = Align2::CENTER_CENTER.anchor_size(head.center() + vec2(0.0, y), galley.size());
            painter.galley(place.min, galley, if state.active { eframe::egui::Color32::WHITE } else { theme::TEXT });
        }
        if breakpoints.contains(&state.name) {
            painter.circle_filled(head.left_center() + vec2(6.0, 0.0), 3.5, theme::FAULT);
        }
        if state.can_be_entered
            && response.on_hover_text("Click to break when any actor enters this state").clicked()
            && !breakpoints.remove(&state.name)
        {
            breakpoints.insert(state.name.clone());
        }
    }
    let color = |edge: &Edge| {
        if edge.from.is_some_and(|from| graph.states[from].active) { theme::ACTIVE } else { theme::FAINT }
    };
    for (edge, route) in graph.edges.iter().zip(&layout.routes) {
        let (points, stroke) = (route.points.map(|point| point + shift), Stroke::new(1.0, color(edge)));
        match edge.is_undeclared {
            true => painter.extend(Shape::dashed_line(&points, stroke, 4.0, 3.0)),
            false => _ = painter.line(points.into(), stroke),
        }
        let (tip, back) = (points[3], (points[2].y - points[3].y).signum() * 6.0);
        painter.add(Shape::convex_polygon(
            vec![tip, tip + vec2(-3.5, back), tip + vec2(3.5, back)],
            stroke.color,
            Stroke::NONE,
        ));
    }
    for (at, (edge, route)) in
        graph.edges.iter().zip(layout.routes).enumerate().filter(|(_, it)| !it.0.label.is_empty())
    {
        let area = route.label_area.translate(shift);
        painter.rect_filled(area.expand2(vec2(3.0, 0.0)), 2.0, theme::PANEL);
        painter.galley(area.min, route.label, color(edge));
        ui.interact(area, ui.make_persistent_id(("edge", at)), Sense::hover()).on_hover_text(edge.caption());
    }
}
