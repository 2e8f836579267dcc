//! Paints a draw list with the page's WebGL.

use std::collections::BTreeMap;

use callboard_2d::{
    Bitmap, Color, DrawList, Images, Painter, Pixels, Rect, TextRun, Textures, UVec2, Vec2, Viewport, hard_edges, math,
};

use crate::{
    bridge::Request,
    mesh::{Mesh, WHITE},
};

/// Text is drawn by the browser no larger than this many pixels, and stretched from there.
const MAX_TEXT_HEIGHT: f32 = 256.0;

pub(crate) struct Canvas {
    images: Images,
    textures: Textures<Texture>,
    brush: Brush,
}

pub(crate) struct Texture(u32);

impl Drop for Texture {
    fn drop(&mut self) {
        Request::DropTexture { texture: self.0 }.tell(&[]);
    }
}

#[derive(Default)]
struct Brush {
    mesh: Mesh,
    /// For this frame, and for the last.
    texts: [DrawnTexts; 2],
}

/// The text that the browser has drawn, with its size, by its words, its height and its alignment.
type DrawnTexts = BTreeMap<(String, u32, u32), (Texture, Vec2)>;

impl Canvas {
    pub fn new(images: Images) -> Self {
        Self { textures: Textures::new(images.clone()), images, brush: Brush::default() }
    }

    pub fn forget_textures(&mut self) {
        *self = Self::new(self.images.clone());
    }

    pub fn paint(&mut self, list: &DrawList, viewport: &Viewport, density: f32) {
        let (area, mesh) = (viewport.area(), &mut self.brush.mesh);
        mesh.vertices.clear();
        mesh.batches.clear();
        mesh.pixel = 1.0 / density;
        mesh.image(WHITE, area.corners(), [Vec2::ZERO; 4], list.background);
        list.paint(viewport, &mut self.textures, &mut self.brush);
        let Mesh { vertices, batches, .. } = &self.brush.mesh;
        Request::Paint { area: [area.min.x, area.min.y, area.max.x, area.max.y], batches }.tell(vertices);
        self.brush.texts[1] = std::mem::take(&mut self.brush.texts[0]);
    }
}

fn upload(size: UVec2, rgba: &[u8], is_smooth: bool) -> Result<Texture, String> {
    let request = Request::Texture { width: size.x, height: size.y, is_smooth };
    request.value(rgba).map(Texture).map_err(|error| error.to_string())
}

impl Painter for Brush {
    type Texture = Texture;

    fn load(&mut self, _: &str, bytes: &[u8]) -> Result<(Texture, UVec2), String> {
        let bitmap = Bitmap::decode(bytes).map_err(|error| error.to_string())?;
        Ok((upload(bitmap.size(), bitmap.rgba(), false)?, bitmap.size()))
    }

    fn load_pixels(&mut self, pixels: &Pixels<'_>) -> Result<Texture, String> {
        upload(pixels.size, pixels.rgba, pixels.is_smooth)
    }

    fn image(&mut self, texture: &Texture, corners: [Vec2; 4], uvs: [Vec2; 4], tint: Color) {
        self.mesh.image(texture.0, corners, uvs, tint);
    }

    fn fill(&mut self, points: &[Vec2], color: Color) {
        for corners in hard_edges(points, color) {
            self.mesh.triangle(corners, color);
        }
        self.mesh.fill(points, color);
    }

    fn stroke(&mut self, points: &[Vec2], closed: bool, width: f32, color: Color) {
        self.mesh.stroke(points, closed, width, color);
    }

    /// A page cannot read the machine's fonts, so the browser draws the text that the built-in font has no letters for.
    fn text(&mut self, run: &TextRun<'_>) {
        if run.has_every_glyph {
            return run.decline();
        }
        let height = (run.height / self.mesh.pixel).round().clamp(1.0, MAX_TEXT_HEIGHT);
        let key = (run.text.to_owned(), height as u32, run.pivot.x.to_bits());
        let [now, before] = &mut self.texts;
        let drawn = now.remove(&key).or_else(|| before.remove(&key)).or_else(|| {
            let (texture, size) =
                Request::TextTexture { text: run.text, height, align: run.pivot.x }.value(&[]).ok()?;
            Some((Texture(texture), size))
        });
        let Some((texture, size)) = drawn else { return run.decline() };
        let (unit, scale) = (Rect::new(0.0, 0.0, 1.0, 1.0).corners(), size * (run.height / height));
        let corners = unit.map(|corner| run.position + math::rotate((corner - run.pivot) * scale, run.rotation));
        self.mesh.image(texture.0, corners, unit, run.color);
        now.insert(key, (texture, size));
    }

    fn pixels_per_point(&self) -> f32 {
        1.0 / self.mesh.pixel
    }
}
