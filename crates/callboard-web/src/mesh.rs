//! Triangles for the page to paint. Shapes get a rim that fades out over one pixel, which smooths their edges.

use callboard_2d::{Color, Vec2, math};

/// The texture of plain shapes, which is one white pixel.
pub(crate) const WHITE: u32 = 0;

#[derive(Default)]
pub(crate) struct Mesh {
    /// For each corner of each triangle: x, y, u and v as floats, and then RGBA.
    pub vertices: Vec<u8>,
    /// Each is a texture, and how many vertices in a row use it.
    pub batches: Vec<(u32, u32)>,
    /// The size of a pixel, in points.
    pub pixel: f32,
}

#[derive(Clone, Copy)]
struct Vertex(Vec2, Vec2, Color);

impl Mesh {
    fn triangles(&mut self, texture: u32, corners: &[Vertex]) {
        match self.batches.last_mut() {
            Some((last, count)) if *last == texture => *count += corners.len() as u32,
            _ => self.batches.push((texture, corners.len() as u32)),
        }
        for &Vertex(at, uv, Color { r, g, b, a }) in corners {
            let [x, y, u, v] = [at.x, at.y, uv.x, uv.y].map(f32::to_le_bytes);
            self.vertices.extend_from_slice([x, y, u, v, [r, g, b, a]].as_flattened());
        }
    }

    pub fn image(&mut self, texture: u32, corners: [Vec2; 4], uvs: [Vec2; 4], tint: Color) {
        self.triangles(texture, &[0, 1, 2, 0, 2, 3].map(|at| Vertex(corners[at], uvs[at], tint)));
    }

    /// It has no rim.
    pub fn triangle(&mut self, corners: [Vec2; 3], color: Color) {
        self.triangles(WHITE, &corners.map(|at| Vertex(at, Vec2::ZERO, color)));
    }

    /// The points are convex, and run clockwise.
    pub fn fill(&mut self, points: &[Vec2], color: Color) {
        let (rim, half) = (outwards(points, true), self.pixel / 2.0);
        let inner = |at: usize| Vertex(rim[at].0 - rim[at].1 * half, Vec2::ZERO, color);
        for at in 2..rim.len() {
            self.triangles(WHITE, &[inner(0), inner(at - 1), inner(at)]);
        }
        if rim.len() > 2 {
            self.band(&rim, true, [(-half, color), (half, Color { a: 0, ..color })]);
        }
    }

    pub fn stroke(&mut self, points: &[Vec2], is_closed: bool, width: f32, color: Color) {
        // A line that is thinner than a pixel is fainter instead.
        let (color, core) = (color.faded(math::min(width / self.pixel, 1.0)), math::max(width - self.pixel, 0.0) / 2.0);
        let (line, clear) = (outwards(points, is_closed), Color { a: 0, ..color });
        let edges = [(-core - self.pixel, clear), (-core, color), (core, color), (core + self.pixel, clear)];
        for pair in edges.windows(2) {
            self.band(&line, is_closed, [pair[0], pair[1]]);
        }
    }

    /// The strip between two distances from a line.
    fn band(&mut self, line: &[(Vec2, Vec2)], is_closed: bool, edges: [(f32, Color); 2]) {
        for from in 0..line.len().saturating_sub(usize::from(!is_closed)) {
            let ends = [line[from], line[(from + 1) % line.len()]];
            let corner = |(end, edge): (usize, usize)| {
                Vertex(ends[end].0 + ends[end].1 * edges[edge].0, Vec2::ZERO, edges[edge].1)
            };
            self.triangles(WHITE, &[(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)].map(corner));
        }
    }
}

/// Each distinct point, with the step that moves both of its edges one unit to their left.
fn outwards(points: &[Vec2], is_closed: bool) -> Vec<(Vec2, Vec2)> {
    /// At a sharp corner the step would be endless.
    const LONGEST: f32 = 3.0;
    let mut points = points.to_vec();
    points.dedup();
    if is_closed && points.first() == points.last() {
        points.pop();
    }
    let count = points.len();
    let normal = |from: usize| -(points[(from + 1) % count] - points[from]).normalize_or_zero().perp();
    let step = |at: usize| {
        let before = if at > 0 || is_closed { (at + count - 1) % count } else { at };
        let middle = (normal(before) + normal(if at + 1 < count || is_closed { at } else { before })) / 2.0;
        (middle / math::max(middle.length_squared(), 1e-6)).clamp_length_max(LONGEST)
    };
    (0..count).map(|at| (points[at], step(at))).collect()
}

#[cfg(test)]
mod tests {
    use callboard_2d::{Rect, vec2};

    use super::*;

    /// The area that a mesh covers, with each part counted by its opacity.
    fn ink(draw: impl FnOnce(&mut Mesh)) -> f32 {
        let mut mesh = Mesh { pixel: 0.5, ..Mesh::default() };
        draw(&mut mesh);
        let number = |bytes: &[u8]| f32::from_le_bytes(bytes[..4].try_into().unwrap());
        let of_triangle = |bytes: &[u8]| {
            let [a, b, c] = [0, 20, 40].map(|at| vec2(number(&bytes[at..]), number(&bytes[at + 4..])));
            (b - a).perp_dot(c - a).abs() / 2.0 * [19, 39, 59].map(|at| f32::from(bytes[at])).iter().sum::<f32>()
                / 765.0
        };
        mesh.vertices.chunks(60).map(of_triangle).sum()
    }

    #[test]
    fn a_shape_has_as_much_ink_as_it_has_area() {
        let (square, line) = (Rect::new(0.0, 0.0, 20.0, 10.0).corners(), [Vec2::ZERO, Vec2::ZERO, vec2(30.0, 40.0)]);
        let found = [
            ink(|mesh| mesh.fill(&square, Color::WHITE)),
            ink(|mesh| mesh.stroke(&square, true, 2.0, Color::WHITE)),
            ink(|mesh| mesh.stroke(&line, false, 3.0, Color::WHITE)),
            ink(|mesh| mesh.stroke(&line, false, 0.1, Color::WHITE)),
            ink(|mesh| mesh.fill(&line, Color::WHITE)),
            ink(|mesh| mesh.stroke(&[], true, 1.0, Color::WHITE)),
        ];
        assert_eq!(found.map(f32::round), [200.0, 120.0, 150.0, 5.0, 0.0, 0.0]);
    }
}
