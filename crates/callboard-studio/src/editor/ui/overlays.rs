//! What the editor draws over a world.

use callboard_2d::{Camera, Collider, ColliderKind, Color, Mark, Rect, Space, Spatial, TileMap, Vec2, Viewport, vec2};
use callboard_core::{Actor, Cull, Inspect, World};
use eframe::egui::{self, Align2, Color32, FontId, Painter, Pos2, Shape, Stroke, StrokeKind};

use super::{extents::outline, theme};
use crate::editor::state::EditorState;

/// Past this many of a kind in sight, no more are drawn: they could not be told apart.
pub(crate) const MAX_MARKERS: usize = 4000;
/// Lines of the grid that would be closer than this many points are left out.
const MIN_GRID_SPACING: f32 = 10.0;

/// Paints in the world's units.
pub(crate) struct OverlayPainter {
    pub painter: Painter,
    pub origin: Pos2,
    pub viewport: Viewport,
}

impl OverlayPainter {
    pub fn point(&self, position: Vec2) -> Pos2 {
        let point = self.viewport.to_window(Space::World, position);
        self.origin + egui::vec2(point.x, point.y)
    }

    pub fn position(&self, point: Pos2) -> Vec2 {
        self.viewport.from_window(Space::World, vec2(point.x - self.origin.x, point.y - self.origin.y))
    }

    pub fn rect(&self, area: Rect) -> egui::Rect {
        egui::Rect::from_points(&area.corners().map(|corner| self.point(corner)))
    }

    pub fn scale(&self) -> f32 {
        self.viewport.scale(Space::World)
    }

    pub fn visible_area(&self) -> Rect {
        self.viewport.visible(Space::World)
    }

    pub fn path(&self, corners: &[Vec2], color: Color32) {
        let points = corners.iter().map(|&corner| self.point(corner)).collect();
        self.painter.add(Shape::closed_line(points, Stroke::new(1.0, color)));
    }

    pub fn note(&self, at: Pos2, text: &str, color: Color32) {
        let galley =
            self.painter.layout_no_wrap(callboard_core::tools::printable(text), FontId::proportional(11.0), color);
        let place = Align2::CENTER_BOTTOM.anchor_size(at, galley.size());
        self.painter.rect_filled(place.expand2(egui::vec2(3.0, 0.0)), 2.0, Color32::from_black_alpha(150));
        self.painter.galley(place.min, galley, color);
    }

    pub fn grid(&self, step: f32) {
        let step = step * 2_f32.powf((MIN_GRID_SPACING / (step * self.scale())).log2().ceil().max(0.0));
        let (visible_area, area) = (self.visible_area(), self.painter.clip_rect());
        let (first, count) = ((visible_area.min / step).ceil(), (visible_area.size() / step).as_ivec2());
        for (axis, line) in [0, 1].into_iter().flat_map(|axis| (0..=count[axis].min(1000)).map(move |it| (axis, it))) {
            let number = first[axis] + line as f32;
            let strength = if number == 0.0 {
                46
            } else if number % 8.0 == 0.0 {
                14
            } else {
                5
            };
            let (at, stroke) =
                (self.point(Vec2::splat(number * step)), Stroke::new(1.0, Color32::from_white_alpha(strength)));
            match axis {
                0 => self.painter.vline(at.x, area.y_range(), stroke),
                _ => self.painter.hline(area.x_range(), at.y, stroke),
            };
        }
    }

    /// A diamond for each actor that shows nothing, and the frame of each camera.
    pub fn markers(&self, state: &EditorState, visible_nodes: &[(Actor, Rect)]) {
        let world = state.world();
        let unseen = visible_nodes.iter().filter(|(node, extent)| extent.size() == Vec2::ZERO && !world.is_part(*node));
        for &(node, extent) in unseen.take(MAX_MARKERS / 8) {
            let at = self.point(extent.min);
            let corners = [(0.0, -5.0), (5.0, 0.0), (0.0, 5.0), (-5.0, 0.0)].map(|(x, y)| at + egui::vec2(x, y));
            self.painter.add(Shape::convex_polygon(corners.into(), theme::SUNKEN, Stroke::new(1.0, theme::TEXT)));
            if world.children(node).next().is_none() {
                self.note(at - egui::vec2(0.0, 8.0), state.label(node), theme::TEXT);
            }
        }
        for node in world.actors::<Camera>().take(MAX_MARKERS) {
            if let (Ok(camera @ Camera { size: Some(size), .. }), Ok(at)) = (world.of(node), world.world_position(node))
            {
                self.path(&Rect::centered(at + camera.offset, *size / camera.zoom).corners(), theme::FAINT);
            }
        }
    }

    pub fn colliders(&self, world: &World, is_shown: impl Fn(&Actor) -> bool) {
        let color = |kind| match kind {
            ColliderKind::Solid => theme::ACTIVE,
            ColliderKind::OneWay => Color32::YELLOW,
            _ => Color32::from_rgb(0x50, 0xe0, 0xf0),
        };
        let visible_area = self.visible_area();
        let seen = |node: &Actor| world.collider_bounds(*node).is_ok_and(|bounds| bounds.intersects(&visible_area));
        for node in world.actors::<Collider>().filter(seen).filter(&is_shown).take(MAX_MARKERS) {
            let (Ok(collider), pose) = (world.of::<Collider>(node), world.world_pose(node)) else { continue };
            let color = if world.is_enabled::<Collider>(node) { color(collider.kind) } else { theme::FAINT };
            self.path(&outline(collider.shape, collider.offset, &pose.unwrap_or_default()), color);
        }
        let tiles = world
            .actors::<TileMap>()
            .filter(&is_shown)
            .flat_map(|node| world.tile_bounds(node, visible_area).unwrap_or_default());
        for (kind, bounds) in tiles.take(MAX_MARKERS) {
            self.path(&bounds.corners(), color(kind));
        }
    }

    /// Paints what a plugin has listed.
    pub fn marks(&self, marks: Vec<Mark>) {
        let color = |Color { r, g, b, a }| Color32::from_rgba_unmultiplied(r, g, b, a);
        self.painter.extend(marks.into_iter().map(|mark| match mark {
            Mark::Line(points, it) => {
                Shape::line(points.into_iter().map(|at| self.point(at)).collect(), (1.5, color(it)))
            }
            Mark::Fill(area, it) => Shape::rect_filled(self.rect(area), 0.0, color(it)),
            Mark::Dot(at, it) => Shape::circle_filled(self.point(at), 3.0, color(it)),
        }));
    }

    /// Marks where two colliders meet.
    pub fn contacts(&self, world: &World, visible_nodes: &[(Actor, Rect)]) {
        let contacts = visible_nodes.iter().flat_map(|&(node, _)| world.contacts(node));
        for contact in contacts.take(MAX_MARKERS) {
            let Ok(ours) = world.collider_bounds(contact.part) else { continue };
            let theirs = world.collider_bounds(contact.other_part).unwrap_or(ours);
            let at = self.point((ours.min.max(theirs.min) + ours.max.min(theirs.max)) / 2.0);
            self.painter.circle(at, 4.5, theme::FAULT, Stroke::new(1.0, Color32::WHITE));
        }
    }

    pub fn culling(&self, world: &World, visible_nodes: &[(Actor, Rect)]) {
        let culled = visible_nodes.iter().filter_map(|&(node, extent)| match node {
            _ if world.is_culled(node, Cull::Everything) => Some((extent, "culled", theme::FAULT)),
            _ if world.is_culled(node, Cull::Simulation) => Some((extent, "not simulated", theme::TUNED)),
            _ => world.is_render_culled(node).then_some((extent, "not drawn", theme::ACCENT)),
        });
        for (extent, what, color) in culled.take(MAX_MARKERS / 8) {
            let area = self.rect(extent).expand(2.0);
            self.painter.rect(area, 0.0, color.gamma_multiply(0.2), Stroke::new(1.0, color), StrokeKind::Outside);
            self.note(area.center_top(), what, color);
        }
    }

    pub fn highlight(&self, extent: Rect, position: Option<Vec2>, color: Color32) {
        let area = self.rect(extent).expand(if extent.size() == Vec2::ZERO { 7.0 } else { 1.0 });
        self.painter.rect_stroke(area, 1.0, Stroke::new(1.5, color), StrokeKind::Outside);
        if let Some(position) = position {
            self.painter.circle(self.point(position), 2.5, color, Stroke::new(1.0, Color32::BLACK));
        }
    }
}
