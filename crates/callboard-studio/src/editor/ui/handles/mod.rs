//! The handles on the selection, which turn a drag into changes.

mod grip;
mod listing;

use callboard_2d::Vec2;
use callboard_core::{Actor, Value, World};
use eframe::egui::{self, Color32, CursorIcon, Key, Pos2, Rect, Role, Sense, Shape, Stroke, WidgetInfo};

use self::{
    grip::{Gesture, Grip},
    listing::Listing,
};
use super::{extents::Extents, theme, viewport::SceneFrame};
use crate::editor::{arrange, field_path::Segment};

/// How near the pointer must be to a handle, in points.
const REACH: f32 = 7.0;
/// A press that moves less far than this is a click.
const SLACK: f32 = 2.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tool {
    #[default]
    Move,
    Rotate,
    Scale,
    Resize,
    Collider,
}

impl Tool {
    pub const ALL: [(Self, &str); 5] = [
        (Self::Move, "Move"),
        (Self::Rotate, "Rotate"),
        (Self::Scale, "Scale"),
        (Self::Resize, "Resize"),
        (Self::Collider, "Edit the collider"),
    ];
}

#[derive(Clone, Copy)]
enum Look {
    Square,
    Dot,
    /// Adds a point.
    Plus,
    /// A line from this point, with an arrow's head.
    Arrow(Pos2),
    /// A line from this point, with a square.
    Stalk(Pos2),
    /// A circle around this point, all of which can be dragged.
    Ring(Pos2),
}

struct Handle {
    /// What a screen reader calls it.
    name: String,
    at: Pos2,
    look: Look,
    color: Color32,
    grip: Grip,
}

impl Handle {
    /// How far a point is from it. A line counts as further than it is, so that a point which lies on it wins.
    fn distance(&self, point: Pos2) -> f32 {
        let to_line = match self.look {
            Look::Ring(center) => (point.distance(center) - self.at.distance(center)).abs(),
            Look::Arrow(from) | Look::Stalk(from) => {
                let along = (point - from).dot(self.at - from) / (self.at - from).length_sq();
                point.distance(from.lerp(self.at, along.clamp(0.5, 1.0)))
            }
            _ => f32::INFINITY,
        };
        point.distance(self.at).min(to_line + 2.0)
    }

    fn paint(&self, painter: &egui::Painter, is_lit: bool) {
        let (at, color) = (self.at, if is_lit { Color32::WHITE } else { self.color });
        let (line, edge) = (Stroke::new(2.0, color), Stroke::new(1.0, theme::SUNKEN));
        let square = || {
            painter.rect(
                Rect::from_center_size(at, egui::Vec2::splat(8.0)),
                1.0,
                color,
                edge,
                egui::StrokeKind::Outside,
            )
        };
        match self.look {
            Look::Square => _ = square(),
            Look::Dot => _ = painter.circle(at, 4.5, color, edge),
            Look::Plus => {
                painter.circle(at, 5.0, theme::SUNKEN, Stroke::new(1.0, color));
                for arm in [egui::vec2(3.0, 0.0), egui::vec2(0.0, 3.0)] {
                    painter.line_segment([at - arm, at + arm], Stroke::new(1.0, color));
                }
            }
            Look::Arrow(from) => {
                let along = (at - from).normalized() * 5.0;
                painter.line_segment([from + along, at], line);
                let head = vec![at + along, at - along + along.rot90(), at - along - along.rot90()];
                painter.add(Shape::convex_polygon(head, color, edge));
            }
            Look::Stalk(from) => {
                painter.line_segment([from, at], line);
                square();
            }
            Look::Ring(center) => {
                painter.circle_stroke(center, at.distance(center), line);
                painter.line_segment([center, at], Stroke::new(1.0, color));
                painter.circle(at, 4.5, color, edge);
            }
        }
    }
}

/// A handle that is being held.
struct Held {
    name: String,
    grip: Grip,
    pressed_at: Pos2,
    /// Where in the world the press was.
    from: Vec2,
    /// The nodes that move together, and the world as it was at the press. It is copied once the pointer has moved.
    nodes: Vec<Actor>,
    start: Option<World>,
    /// Whether a mere click belongs to the handle, and not to what is under it.
    takes_clicks: bool,
}

#[derive(Default)]
pub(crate) struct Handles {
    pub tool: Tool,
    held: Option<Held>,
}

impl Handles {
    pub fn is_dragged(&self) -> bool {
        self.held.as_ref().is_some_and(|held| held.start.is_some())
    }

    pub fn release(&mut self) {
        self.held = None;
    }

    /// Shows the handles, and follows the one that is held. It says whether the pointer is theirs in this frame.
    pub fn show(&mut self, frame: &mut SceneFrame, extents: &mut Extents) -> bool {
        let (is_busy, readout) = self.follow(frame);
        let SceneFrame { ui, response, overlay, ref mut state, .. } = *frame;
        let Listing { handles, remark, .. } = Listing::of(self.tool, overlay, state, extents);
        let near = |point: Pos2| {
            let near = handles.iter().rev().filter(|handle| handle.distance(point) <= REACH);
            near.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)))
        };
        let is_dragging = self.held.is_some() || response.dragged();
        let hovered = response.hover_pos().filter(|_| !is_dragging).and_then(near);
        let lit = self.held.as_ref().map(|held| &held.name).or(hovered.map(|handle| &handle.name));
        for handle in handles.iter().filter(|handle| response.rect.expand(64.0).contains(handle.at)) {
            handle.paint(&overlay.painter, lit == Some(&handle.name));
            let area = Rect::from_center_size(handle.at, egui::Vec2::splat(REACH));
            let widget = ui.interact(area, response.id.with(&handle.name), Sense::hover());
            widget.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("Handle {}", handle.name)));
        }
        if let Some((text, at)) = readout.zip(response.interact_pointer_pos()) {
            overlay.note(at - egui::vec2(0.0, 14.0), &text, Color32::WHITE);
        } else if let Some(handle) = hovered {
            ui.ctx().set_cursor_icon(CursorIcon::Grab);
            if matches!(handle.look, Look::Dot | Look::Plus) {
                overlay.note(handle.at - egui::vec2(0.0, 10.0), &handle.name, theme::TEXT);
            }
        } else if let Some(remark) = remark {
            overlay.note(response.rect.center_bottom() - egui::vec2(0.0, 6.0), &remark, theme::TEXT);
        }

        let press = ui
            .input(|it| it.pointer.press_origin().filter(|_| it.pointer.primary_pressed() && !it.key_down(Key::Space)));
        if let Some((pressed_at, handle)) =
            press.zip(press.and_then(near)).filter(|_| response.is_pointer_button_down_on())
        {
            let (name, grip, from) = (handle.name.clone(), handle.grip.clone(), overlay.position(pressed_at));
            let nodes = arrange::positions(state).into_iter().map(|(node, _)| node).collect();
            let takes_clicks = matches!(handle.look, Look::Square | Look::Dot | Look::Plus);
            self.held = Some(Held { name, grip, pressed_at, from, nodes, start: None, takes_clicks });
        }
        if let Some(Grip::Point { place, adds: false, .. }) =
            hovered.map(|it| &it.grip).filter(|_| response.secondary_clicked())
            && let [list @ .., Segment::Item(at)] = &place.path[..]
            && place.is_in_list(state.world())
        {
            let remove = |value: &mut Value| {
                if let Value::List(points) = value {
                    points.remove(*at);
                }
            };
            state.change(place.with_path(list).change(state.world(), remove).as_slice());
            return true;
        }
        is_busy
    }

    /// Makes the changes that the held handle asks for. Returns whether it has the pointer, and a text to show there.
    fn follow(&mut self, frame: &mut SceneFrame) -> (bool, Option<String>) {
        let SceneFrame { ui, response, overlay, snap, ref mut state } = *frame;
        let Some(mut held) = self.held.take() else { return (false, None) };
        let (pointer, is_down, modifiers) =
            ui.input(|it| (it.pointer.latest_pos(), it.pointer.primary_down(), it.modifiers));
        let pointer = pointer.unwrap_or(held.pressed_at);
        if ui.input(|input| input.key_pressed(Key::Escape)) {
            state.cancel_pending_edit();
            return (true, None);
        }
        let is_added = matches!(held.grip, Grip::Point { adds: true, .. });
        if held.start.is_none() && (is_added || pointer.distance(held.pressed_at) > SLACK) {
            held.start = Some(state.world().clone());
        }
        let (mut readout, is_busy) = (None, held.start.is_some() || held.takes_clicks || !response.clicked());
        if let Some(start) = &held.start {
            let (from, to) = (held.from, overlay.position(pointer));
            let gesture = Gesture { start, nodes: &held.nodes, from, to, snap, modifiers };
            let (changes, text) = held.grip.changes(&gesture, state);
            state.change(&changes);
            readout = Some(text);
        }
        self.held = Some(held).filter(|_| is_down);
        (is_busy, readout)
    }
}
