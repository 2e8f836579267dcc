//! What a host implements to show a draw list.

use std::cell::Cell;

use glam::{UVec2, Vec2};

use crate::Color;

/// The few things that a host must be able to paint. Everything arrives in window points, back to front.
pub trait Painter {
    /// The host's handle to a decoded image.
    type Texture;

    /// Decodes an image file, giving its texture and its size in pixels, or the reason why not.
    fn load(&mut self, name: &str, bytes: &[u8]) -> Result<(Self::Texture, UVec2), String>;

    /// Makes a texture of pixels that are in no file: a page of glyphs, a frame of an Aseprite file, or a flash.
    /// Unless this is written, they come to [`load`](Self::load) as a PNG, which is slower.
    fn load_pixels(&mut self, pixels: &Pixels<'_>) -> Result<Self::Texture, String> {
        self.load(pixels.name, &pixels.to_png()?).map(|(texture, _)| texture)
    }

    /// Paints a textured quad. Texture coordinates run from 0 to 1; the corners may wind either way.
    fn image(&mut self, texture: &Self::Texture, corners: [Vec2; 4], uvs: [Vec2; 4], tint: Color);

    /// Fills a convex polygon, whose points run clockwise.
    fn fill(&mut self, points: &[Vec2], color: Color);

    /// Paints a line through the points, and back to the first if `closed`.
    fn stroke(&mut self, points: &[Vec2], closed: bool, width: f32, color: Color);

    /// Paints text in a font of the host's, which gets only the text that uses none of the game's fonts.
    ///
    /// Unless this is written, all text comes to [`image`](Self::image) as glyphs, and is exactly as it was measured.
    /// That needs the feature `text`.
    fn text(&mut self, run: &TextRun<'_>) {
        run.decline();
    }

    /// How many of the display's pixels a window point covers. Glyphs are drawn for that density.
    fn pixels_per_point(&self) -> f32 {
        1.0
    }
}

/// Text for a [`Painter`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextRun<'a> {
    /// What it says; it may have several lines.
    pub text: &'a str,
    /// Where its pivot goes.
    pub position: Vec2,
    /// A point of the laid-out block, from (0, 0) at the top left to (1, 1). Its x also aligns the lines.
    pub pivot: Vec2,
    /// The height of a line.
    pub height: f32,
    /// How far it is turned around its pivot.
    pub rotation: f32,
    /// Its colour.
    pub color: Color,
    /// Whether callboard could draw every letter itself.
    pub has_every_glyph: bool,
    pub(super) declined: &'a Cell<bool>,
}

impl TextRun<'_> {
    /// Has this text come to [`Painter::image`] as glyphs after all.
    pub fn decline(&self) {
        self.declined.set(true);
    }
}

/// A picture for [`Painter::load_pixels`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pixels<'a> {
    /// What to call the texture when debugging.
    pub name: &'a str,
    /// Its width and height.
    pub size: UVec2,
    /// Red, green, blue and alpha for each pixel, in rows from the top. The colours are not multiplied by alpha.
    pub rgba: &'a [u8],
    /// Whether its pixels should blend when it is magnified. Pixel art's should not.
    pub is_smooth: bool,
}

impl Pixels<'_> {
    #[cfg(any(feature = "decode", feature = "text"))]
    fn to_png(self) -> Result<Vec<u8>, String> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.size.x, self.size.y);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fastest);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(self.rgba));
        written.map(|()| file).map_err(|error| error.to_string())
    }

    #[cfg(not(any(feature = "decode", feature = "text")))]
    fn to_png(self) -> Result<Vec<u8>, String> {
        Err("writing a PNG needs the feature `decode` or `text`".into())
    }
}

/// The triangles to paint unsmoothed under an opaque box or triangle, so that it covers each pixel up to its level and
/// upright edges.
///
/// A painter that fades every edge over a pixel lets the background show between two shapes that abut, such as a floor
/// and a slope. Slanted edges are left to fade, since they would look jagged.
pub fn hard_edges(points: &[Vec2], color: Color) -> impl Iterator<Item = [Vec2; 3]> {
    let corners = if color.a == u8::MAX && (3..=4).contains(&points.len()) { points } else { &[] };
    let middle = corners.iter().sum::<Vec2>() / corners.len() as f32;
    let edges = corners.iter().zip(corners.iter().cycle().skip(1));
    // Rounding leaves an edge a little askew after a quarter turn.
    edges.map(move |(&from, &to)| [from, to, middle]).filter(|&[from, to, _]| (to - from).abs().min_element() < 0.01)
}
