//! Paints a draw list with egui.

use callboard_2d::{Color, DrawList, Images, Painter, Pixels, Textures, UVec2, Vec2, Viewport, hard_edges, uvec2};
use eframe::egui::{
    self, Color32, ColorImage, Mesh, Pos2, Shape, Stroke, TextureFilter, TextureHandle, TextureOptions, epaint::Vertex,
};

use crate::decode::{check_size, decode};

/// Pixel art stays sharp when magnified, and does not sparkle when shrunk.
const SAMPLING: TextureOptions = TextureOptions { magnification: TextureFilter::Nearest, ..TextureOptions::LINEAR };

/// The textures of one window, and the means to paint with them.
pub(crate) struct Canvas {
    textures: Textures<TextureHandle>,
    sampling: TextureOptions,
}

impl Canvas {
    pub(crate) fn new(images: Images) -> Self {
        Self { textures: Textures::new(images), sampling: SAMPLING }
    }

    /// A canvas that never blends texels. It is for a view that is often shrunk, in which blending would show the
    /// neighbours of each tile of a sheet.
    #[cfg(feature = "editor")]
    pub(crate) fn sharp(images: Images) -> Self {
        Self { sampling: TextureOptions::NEAREST, ..Self::new(images) }
    }

    pub(crate) fn set_images(&mut self, images: Images) {
        self.textures.set_images(images);
    }

    /// Paints `list` with the top left of the viewport at `origin`.
    pub(crate) fn paint(&mut self, target: &egui::Painter, origin: Pos2, list: &DrawList, viewport: &Viewport) {
        let area = viewport.area();
        let area = egui::Rect::from_min_max(point(origin, area.min), point(origin, area.max));
        let target = target.with_clip_rect(area);
        target.rect_filled(area, 0.0, color32(list.background));
        let mut painter = EguiPainter { target, origin, quads: Mesh::default(), sampling: self.sampling };
        list.paint(viewport, &mut self.textures, &mut painter);
        painter.flush();
    }
}

struct EguiPainter {
    target: egui::Painter,
    origin: Pos2,
    /// Consecutive quads of one texture, which go out as one mesh.
    quads: Mesh,
    sampling: TextureOptions,
}

impl EguiPainter {
    fn flush(&mut self) {
        if !self.quads.is_empty() {
            self.target.add(std::mem::take(&mut self.quads));
        }
    }

    fn add(&mut self, shape: impl Into<Shape>) {
        self.flush();
        self.target.add(shape);
    }

    fn path(&self, points: &[Vec2]) -> Vec<Pos2> {
        points.iter().map(|&at| point(self.origin, at)).collect()
    }
}

impl Painter for EguiPainter {
    type Texture = TextureHandle;

    fn load(&mut self, name: &str, bytes: &[u8]) -> Result<(TextureHandle, UVec2), String> {
        let egui = self.target.ctx();
        let image = decode(bytes, egui.input(|input| input.max_texture_side))?;
        let size = uvec2(image.width() as u32, image.height() as u32);
        Ok((egui.load_texture(name, image, self.sampling), size))
    }

    fn load_pixels(&mut self, pixels: &Pixels<'_>) -> Result<TextureHandle, String> {
        let egui = self.target.ctx();
        check_size(pixels.size, egui.input(|input| input.max_texture_side))?;
        let image = ColorImage::from_rgba_unmultiplied(pixels.size.to_array().map(|side| side as usize), pixels.rgba);
        Ok(egui.load_texture(pixels.name, image, if pixels.is_smooth { TextureOptions::LINEAR } else { self.sampling }))
    }

    fn image(&mut self, texture: &TextureHandle, corners: [Vec2; 4], uvs: [Vec2; 4], tint: Color) {
        if self.quads.texture_id != texture.id() {
            self.flush();
            self.quads.texture_id = texture.id();
        }
        let first = self.quads.vertices.len() as u32;
        self.quads.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        for (at, uv) in corners.into_iter().zip(uvs) {
            let (pos, uv) = (point(self.origin, at), Pos2::new(uv.x, uv.y));
            self.quads.vertices.push(Vertex { pos, uv, color: color32(tint) });
        }
    }

    fn fill(&mut self, points: &[Vec2], color: Color) {
        let mut edges = Mesh::default();
        for corner in hard_edges(points, color).flatten() {
            edges.indices.push(edges.vertices.len() as u32);
            edges.colored_vertex(point(self.origin, corner), color32(color));
        }
        if !edges.is_empty() {
            self.add(edges);
        }
        self.add(Shape::convex_polygon(self.path(points), color32(color), Stroke::NONE));
    }

    fn stroke(&mut self, points: &[Vec2], closed: bool, width: f32, color: Color) {
        let (path, stroke) = (self.path(points), Stroke::new(width, color32(color)));
        self.add(if closed { Shape::closed_line(path, stroke) } else { Shape::line(path, stroke) });
    }

    fn pixels_per_point(&self) -> f32 {
        self.target.pixels_per_point()
    }
}

fn point(origin: Pos2, at: Vec2) -> Pos2 {
    origin + egui::vec2(at.x, at.y)
}

fn color32(color: Color) -> Color32 {
    Color32::from_rgba_unmultiplied(color.r, color.g, color.b, color.a)
}

#[cfg(test)]
mod tests {
    use callboard_2d::{Anchor, Draw, vec2};
    use png::{BitDepth, ColorType};

    use super::*;
    use crate::decode::tests::png;

    /// The shapes that these items become, after the background.
    fn painted(items: impl IntoIterator<Item = Draw>) -> Vec<Shape> {
        let dot = || png(1, ColorType::Grayscale, BitDepth::Eight, &[255]);
        let mut canvas = Canvas::new(Images::new().embed("a", dot()).embed("b", dot()).clone());
        let mut list = DrawList::default();
        for item in items {
            list.push(item);
        }
        let mut output = egui::Context::default().run_ui(egui::RawInput::default(), |ui| {
            canvas.paint(ui.painter(), Pos2::ZERO, &list, &Viewport::default());
        });
        output.textures_delta.clear();
        output.shapes.into_iter().skip(1).map(|clipped| clipped.shape).collect()
    }

    #[test]
    fn sprites_of_one_image_share_a_mesh_without_changing_the_order() {
        let [a, b] = [Draw::image("a"), Draw::image("b")];
        let shapes = painted([a.clone(), a.clone(), b, Draw::circle(4.0), a]);
        let quads = shapes.iter().map(|shape| if let Shape::Mesh(mesh) = shape { mesh.vertices.len() / 4 } else { 0 });
        assert_eq!(quads.collect::<Vec<_>>(), [2, 1, 0, 1]);
    }

    #[test]
    fn an_opaque_shape_is_solid_up_to_its_level_and_upright_edges() {
        let solid_edges = |item: Draw| match &painted([item])[..] {
            [Shape::Mesh(mesh), Shape::Path(path)] => {
                assert_eq!(mesh.calc_bounds(), egui::Rect::from_points(&path.points));
                mesh.indices.len() / 3
            }
            [Shape::Path(_)] => 0,
            other => panic!("{other:?}"),
        };
        let floor = Draw::rect(vec2(30.5, 8.5));
        let slope = Draw::polygon([Vec2::ZERO, vec2(16.0, 0.0), vec2(16.0, -8.0)]);
        let glass = floor.clone().color(Color::rgba(0, 0, 0, 128));
        assert_eq!([floor, slope, glass, Draw::circle(4.0)].map(solid_edges), [4, 2, 0, 0]);
    }

    #[test]
    fn text_has_its_height_and_hangs_on_its_pivot_at_any_size() {
        for height in [20.0, 600.0] {
            let text = Draw::text("Hi", height).screen(Anchor::TopLeft).at(vec2(900.0, 700.0));
            let [Shape::Mesh(mesh)] = &painted([text.align(Anchor::BottomRight)])[..] else { panic!("not one mesh") };
            // The letters are two thirds of a line high, on a baseline that is a fifth of a line above the bottom.
            let ink = mesh.calc_bounds().shrink(1.0);
            assert!(((700.0 - ink.max.y) / height - 0.2).abs() < 0.05, "{ink:?}");
            assert!((0.0..0.1).contains(&((900.01 - ink.max.x) / height)), "{ink:?}");
            assert!((ink.height() / height - 0.67).abs() < 0.06, "{ink:?}");
        }
    }

    #[test]
    fn text_of_no_sensible_size_is_left_out() {
        assert_eq!(painted([0.0, -3.0, f32::NAN, f32::INFINITY].map(|height| Draw::text("Hi", height))), []);
    }
}
