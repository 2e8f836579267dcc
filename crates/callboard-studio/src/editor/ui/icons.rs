//! Small pictures for the tools. They are drawn as shapes, as the fonts have no such signs.

use eframe::egui::{Button, Color32, Painter, Pos2, Rect, Response, Shape, Stroke, Ui, Vec2, vec2};

use super::{handles::Tool, theme};
use crate::editor::{arrange::Arrangement, flags::Flag};

/// Draws around a middle, within 8 points of it.
pub(crate) struct Pen<'a> {
    pub painter: &'a Painter,
    pub middle: Pos2,
    pub color: Color32,
}

pub(crate) fn button(ui: &mut Ui, name: &str, enabled: bool, lit: bool, draw: impl FnOnce(&Pen)) -> Response {
    let response = ui.add_enabled(enabled, Button::new("").min_size(vec2(28.0, 24.0)).selected(lit));
    let color = if enabled { theme::TEXT } else { theme::FAINT.gamma_multiply(0.5) };
    draw(&Pen { painter: ui.painter(), middle: response.rect.center(), color });
    response.accessible_name(name)
}

impl Pen<'_> {
    fn line(&self, points: impl IntoIterator<Item = impl Into<Vec2>>) {
        let points = points.into_iter().map(|point| self.middle + point.into()).collect();
        self.painter.add(Shape::line(points, Stroke::new(1.3, self.color)));
    }

    fn block(&self, from: impl Into<Vec2>, to: impl Into<Vec2>) {
        self.painter.rect_filled(
            Rect::from_two_pos(self.middle + from.into(), self.middle + to.into()),
            0.0,
            self.color,
        );
    }

    fn frame(&self, half: f32) {
        self.line([(-half, -half), (half, -half), (half, half), (-half, half), (-half, -half)]);
    }

    /// A part of a circle, in turns from the right.
    fn arc(&self, center: Vec2, radius: f32, from: f32, to: f32) {
        let angle = |step: u8| (from + (to - from) * f32::from(step) / 16.0) * std::f32::consts::TAU;
        self.line((0..=16).map(|step| center + Vec2::angled(angle(step)) * radius));
    }

    fn arrow_head(&self, tip: Vec2, direction: Vec2) {
        let corners =
            [tip, tip - direction * 4.0 + direction.rot90() * 3.0, tip - direction * 4.0 - direction.rot90() * 3.0];
        self.painter.add(Shape::convex_polygon(corners.map(|it| self.middle + it).into(), self.color, Stroke::NONE));
    }

    pub fn tool(&self, tool: Tool) {
        match tool {
            Tool::Move => {
                for direction in [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y] {
                    self.line([Vec2::ZERO, direction * 5.0]);
                    self.arrow_head(direction * 8.5, direction);
                }
            }
            Tool::Rotate => {
                self.arc(Vec2::ZERO, 6.0, 0.0, 0.78);
                self.arrow_head(vec2(5.0, -5.5), Vec2::X);
            }
            Tool::Scale => {
                self.block((-7.0, 1.0), (-1.0, 7.0));
                self.line([(-2.0, 2.0), (5.0, -5.0)]);
                self.arrow_head(vec2(7.0, -7.0), vec2(0.707, -0.707));
            }
            Tool::Resize => {
                self.frame(5.5);
                for corner in [vec2(-5.5, -5.5), vec2(5.5, -5.5), vec2(5.5, 5.5), vec2(-5.5, 5.5)] {
                    self.block(corner - Vec2::splat(2.0), corner + Vec2::splat(2.0));
                }
            }
            Tool::Collider => {
                let green = Pen { color: theme::ACTIVE, ..*self };
                green.frame(6.5);
                green.arc(Vec2::ZERO, 3.5, 0.0, 1.0);
            }
        }
    }

    pub fn arrangement(&self, arrangement: Arrangement) {
        let (Arrangement::Align(axis, _) | Arrangement::Distribute(axis)) = arrangement;
        let at = |along: f32, across: f32| if axis == 0 { vec2(along, across) } else { vec2(across, along) };
        match arrangement {
            Arrangement::Align(_, part) => {
                let edge = part * 12.0 - 6.0;
                self.line([at(edge, -8.0), at(edge, 8.0)]);
                for (length, across) in [(12.0, -5.0), (7.0, 1.0)] {
                    self.block(at(edge - length * part, across), at(edge + length * (1.0 - part), across + 4.0));
                }
            }
            Arrangement::Distribute(_) => {
                for (along, half) in [(-6.0, 7.0), (0.0, 4.0), (6.0, 7.0)] {
                    self.block(at(along - 1.5, -half), at(along + 1.5, half));
                }
            }
        }
    }

    /// An eye or a padlock.
    pub fn flag(&self, flag: Flag, is_set: bool) {
        match flag {
            Flag::Hidden => {
                self.arc(vec2(0.0, 3.6), 7.2, 0.585, 0.915);
                self.arc(vec2(0.0, -3.6), 7.2, 0.085, 0.415);
                self.painter.circle_filled(self.middle, 1.7, self.color);
                if is_set {
                    self.line([(-5.0, 5.0), (5.0, -5.0)]);
                }
            }
            Flag::Locked => {
                self.block((-4.0, -1.0), (4.0, 5.0));
                self.arc(vec2(if is_set { 0.0 } else { 4.0 }, -2.0), 2.8, 0.45, 1.05);
            }
        }
    }
}
