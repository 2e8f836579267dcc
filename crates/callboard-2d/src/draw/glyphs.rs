//! Paints laid-out text as one textured quad for each glyph.

use glam::{Vec2, vec2};

use super::lettering::Lettering;
use crate::{
    AssetWarnings, Painter, Rect, math,
    text::{GlyphAtlas, GlyphKey},
};

/// Up to this many pixels in an em, a glyph has a picture for each size and each quarter of a pixel's shift.
const EXACT_SIZE: f32 = 48.0;
/// Larger glyphs are magnified from this size.
const LARGEST_SIZE: f32 = 192.0;

/// A glyph in the window.
pub(super) struct Quad {
    page: usize,
    corners: [Vec2; 4],
    uvs: [Vec2; 4],
}

impl Lettering<'_> {
    /// The glyphs that are revealed and in sight. Those that the atlas lacks are added to it.
    pub fn quads<T>(&self, atlas: &mut GlyphAtlas<T>, pixels_per_point: f32) -> Vec<Quad> {
        let (shaped, height) = (&self.layout.shaped, self.layout.height);
        let sight = self.placed.area.grown(Vec2::splat(2.0 * height * self.scale()));
        let mut quads = Vec::new();
        for (line, corner) in self.layout.placed_lines(self.placed.item.pivot) {
            let first = shaped.glyphs.partition_point(|glyph| glyph.letter < line.letters.start);
            let end = line.letters.end.min(self.revealed());
            let start = corner + Vec2::Y * shaped.baseline(height);
            let (mut pen, mut letter) = (0.0, line.letters.start);
            for glyph in shaped.glyphs[first..].iter().take_while(|glyph| glyph.letter < end) {
                pen += shaped.letters[letter..glyph.letter].iter().map(|it| self.layout.advance(it)).sum::<f32>();
                letter = glyph.letter;
                let face = shaped.letters[letter].face;
                let along = Vec2::X * pen + glyph.offset * shaped.em(face, height);
                if sight.contains(self.to_window(start + along)) {
                    quads.extend(self.quad(atlas, (face, glyph.id), (start, along), pixels_per_point));
                }
            }
        }
        quads
    }

    /// `start` is where the glyph's line begins on its baseline, and `along` leads from there to the glyph.
    fn quad<T>(
        &self,
        atlas: &mut GlyphAtlas<T>,
        (face, glyph): (usize, u32),
        (start, along): (Vec2, Vec2),
        pixels_per_point: f32,
    ) -> Option<Quad> {
        let em = self.layout.shaped.em(face, self.layout.height);
        let (face, rotation) = (&self.layout.shaped.faces[face], self.placed.rotation);
        let wanted = em * self.scale() * pixels_per_point;
        if !(0.5..1e6).contains(&wanted) {
            return None;
        }
        let mut key = GlyphKey { face: face.id, glyph, size: 0, quarters: 0 };
        // These are in the display's pixels.
        let (origin, magnification) = match face.pixels_per_em {
            Some(pixels) => {
                // All of a line's pixels keep to one grid, which begins on a pixel of the display.
                let along = (along * pixels / em).round() * wanted / pixels;
                let start = (self.to_window(start) * pixels_per_point).round();
                (start + math::rotate(along, rotation), wanted / pixels)
            }
            None if wanted <= EXACT_SIZE && rotation == 0.0 => {
                let origin = self.to_window(start + along) * pixels_per_point;
                let quarters = (origin.x * 4.0).round();
                (key.size, key.quarters) = (wanted.round() as u32, quarters.rem_euclid(4.0) as u8);
                (vec2((quarters / 4.0).floor(), origin.y.round()), 1.0)
            }
            None => {
                // Sizes go in steps, or text that grows would need new pictures in every frame.
                key.size = (math::min(wanted, LARGEST_SIZE) as u32 + 1).next_multiple_of(8);
                (self.to_window(start + along) * pixels_per_point, wanted / key.size as f32)
            }
        };
        let picture = atlas.picture(face, key)?;
        let place = |corner: Vec2| (origin + math::rotate(corner * magnification, rotation)) / pixels_per_point;
        let corners = picture.bounds.corners().map(place);
        let quad = Quad { page: picture.page, corners, uvs: picture.uvs.corners() };
        Rect::around(corners).intersects(&self.placed.area).then_some(quad)
    }

    pub fn paint_glyphs<P: Painter>(
        &self,
        quads: &[Quad],
        atlas: &mut GlyphAtlas<P::Texture>,
        painter: &mut P,
        warnings: &AssetWarnings,
    ) {
        let (density, is_pixel_font) =
            (painter.pixels_per_point(), self.layout.shaped.faces[0].pixels_per_em.is_some());
        for (shift, color) in self.copies() {
            // A pixel font's halo is square, so that it keeps to the font's grid.
            let square = shift.normalize_or_zero().round() * shift.length();
            let shift = if is_pixel_font { (square * density).round() / density } else { shift };
            for quad in quads {
                if let Some(texture) = atlas.texture(quad.page, painter, warnings) {
                    painter.image(texture, quad.corners.map(|corner| corner + shift), quad.uvs, color);
                }
            }
        }
    }
}
