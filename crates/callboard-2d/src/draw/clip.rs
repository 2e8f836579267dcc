//! Cuts what is painted to a box, so that no painter has to.

use glam::{UVec2, Vec2};

use crate::{Color, Painter, Pixels, Rect, TextRun, math};

/// A painter that passes on only what lies in `area`, which is in window points.
pub(super) struct Clipped<'a, P> {
    pub painter: &'a mut P,
    pub area: Rect,
}

/// A corner of a polygon, and its texture coordinates.
type Vertex = (Vec2, Vec2);

impl<P> Clipped<'_, P> {
    /// How far inside each of the four sides a point is.
    fn depths(&self, point: Vec2) -> [f32; 4] {
        let (from_min, to_max) = (point - self.area.min, self.area.max - point);
        [from_min.x, from_min.y, to_max.x, to_max.y]
    }

    /// Cuts a convex polygon by each side in turn, as Sutherland and Hodgman do.
    fn cut(&self, mut polygon: Vec<Vertex>) -> Vec<Vertex> {
        for side in 0..4 {
            let whole = std::mem::take(&mut polygon);
            for (&from, &to) in whole.iter().zip(whole.iter().cycle().skip(1)) {
                let (before, after) = (self.depths(from.0)[side], self.depths(to.0)[side]);
                if before >= 0.0 {
                    polygon.push(from);
                }
                if before * after < 0.0 {
                    let part = before / (before - after);
                    polygon.push((from.0.lerp(to.0, part), from.1.lerp(to.1, part)));
                }
            }
        }
        polygon
    }

    fn holds(&self, points: &[Vec2]) -> bool {
        points.iter().all(|&point| self.area.contains(point))
    }
}

impl<P: Painter> Painter for Clipped<'_, P> {
    type Texture = P::Texture;

    fn load(&mut self, name: &str, bytes: &[u8]) -> Result<(P::Texture, UVec2), String> {
        self.painter.load(name, bytes)
    }

    fn load_pixels(&mut self, pixels: &Pixels<'_>) -> Result<P::Texture, String> {
        self.painter.load_pixels(pixels)
    }

    fn image(&mut self, texture: &P::Texture, corners: [Vec2; 4], uvs: [Vec2; 4], tint: Color) {
        if self.holds(&corners) {
            return self.painter.image(texture, corners, uvs, tint);
        }
        // The polygon is painted as a fan of quads, of which the last may repeat a corner.
        let polygon = self.cut(corners.into_iter().zip(uvs).collect());
        for second in (1..polygon.len().saturating_sub(1)).step_by(2) {
            let quad = [0, second, second + 1, (second + 2).min(polygon.len() - 1)].map(|corner| polygon[corner]);
            self.painter.image(texture, quad.map(|(at, _)| at), quad.map(|(_, uv)| uv), tint);
        }
    }

    fn fill(&mut self, points: &[Vec2], color: Color) {
        let polygon = self.cut(points.iter().map(|&point| (point, Vec2::ZERO)).collect());
        if polygon.len() >= 3 {
            self.painter.fill(&polygon.iter().map(|&(point, _)| point).collect::<Vec<_>>(), color);
        }
    }

    /// A line that crosses the box is painted as a strip for each of its segments.
    fn stroke(&mut self, points: &[Vec2], closed: bool, width: f32, color: Color) {
        let inner = self.area.grown(Vec2::splat(-width / 2.0));
        if points.iter().all(|&point| inner.contains(point)) {
            return self.painter.stroke(points, closed, width, color);
        }
        let mut points = points.to_vec();
        points.dedup();
        let count = points.len();
        let across = |segment: usize| {
            let segment = if closed { segment % count } else { segment.clamp(count, 2 * count - 2) - count };
            (points[(segment + 1) % count] - points[segment]).normalize_or_zero().perp()
        };
        // Two strips meet along the line that halves their corner, so that they leave no gap and paint nothing twice.
        let mitre = |corner: usize| {
            let (before, after) = (across(count + corner - 1), across(count + corner));
            (before + after) / math::max(1.0 + before.dot(after), 0.1) * width / 2.0
        };
        for start in (0..count).filter(|&start| count > 1 && (closed || start + 1 < count)) {
            let (from, to, first, second) =
                (points[start], points[(start + 1) % count], mitre(start), mitre(start + 1));
            self.fill(&[from - first, to - second, to + second, from + first], color);
        }
    }

    /// The host's own text cannot be cut, so a run is painted whole if its pivot is in the box.
    fn text(&mut self, run: &TextRun<'_>) {
        let text = if self.area.contains(run.position) { run.text } else { "" };
        self.painter.text(&TextRun { text, ..*run });
    }

    fn pixels_per_point(&self) -> f32 {
        self.painter.pixels_per_point()
    }
}
