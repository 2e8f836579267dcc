//! Pictures of glyphs, packed into pages that a painter holds as textures.

use std::{collections::BTreeMap, fmt};

use glam::{UVec2, Vec2, uvec2, vec2};
use zeno::{Fill, Mask, Transform};

use super::face::Face;
use crate::{AssetWarnings, Painter, Pixels, Rect};

const PAGE_SIDE: u32 = 512;
/// With more pages than this, the next frame starts afresh, which drops the glyphs that are no longer drawn.
const MOST_PAGES: usize = 24;
/// Clear pixels around each glyph, so that its edges blend and its neighbours do not show.
const PADDING: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct GlyphKey {
    pub face: u64,
    pub glyph: u32,
    /// The pixels in an em. A pixel font has only its own size, and this is then 0.
    pub size: u32,
    /// How many quarters of a pixel it is shifted to the right.
    pub quarters: u8,
}

#[derive(Clone, Copy)]
pub(crate) struct Picture {
    pub page: usize,
    /// In its pixels, from the glyph's origin on the baseline.
    pub bounds: Rect,
    pub uvs: Rect,
}

/// Glyphs are put side by side in rows, of which only the last has room.
struct Page<T> {
    coverage: Vec<u8>,
    is_smooth: bool,
    cursor: UVec2,
    row_height: u32,
    is_changed: bool,
    texture: Option<T>,
}

pub(crate) struct GlyphAtlas<T> {
    pages: Vec<Page<T>>,
    /// `None` for a glyph that draws nothing.
    pictures: BTreeMap<GlyphKey, Option<Picture>>,
}

impl<T> GlyphAtlas<T> {
    pub fn new() -> Self {
        Self { pages: Vec::new(), pictures: BTreeMap::new() }
    }

    pub fn begin_frame(&mut self) {
        if self.pages.len() > MOST_PAGES {
            *self = Self::new();
        }
    }

    pub fn picture(&mut self, face: &Face, key: GlyphKey) -> Option<Picture> {
        if let Some(picture) = self.pictures.get(&key) {
            return *picture;
        }
        let picture = self.rasterize(face, key);
        self.pictures.insert(key, picture);
        picture
    }

    fn rasterize(&mut self, face: &Face, key: GlyphKey) -> Option<Picture> {
        let scale = face.pixels_per_em.unwrap_or(key.size as f32) / face.units_per_em;
        let outline = face.outline(key.glyph);
        let mut to_pixels = Transform::scale(scale, -scale).then_translate(f32::from(key.quarters) / 4.0, 0.0);
        let bounds = zeno::bounds(&outline, Fill::NonZero, Some(to_pixels));
        let (mut min, mut max) = (vec2(bounds.min.x, bounds.min.y), vec2(bounds.max.x, bounds.max.y));
        let is_smooth = face.pixels_per_em.is_none();
        if !is_smooth {
            // The glyph's own grid may lie between whole pixels.
            let shift = min.round() - min;
            (min, max, to_pixels) = (min.round(), (max + shift).round(), to_pixels.then_translate(shift.x, shift.y));
        }
        let (min, max) = (min.floor() - PADDING as f32, max.ceil() + PADDING as f32);
        if outline.is_empty() || !(max - min).cmple(Vec2::splat(PAGE_SIDE as f32)).all() {
            return None;
        }
        let size = (max - min).as_uvec2();
        let mut mask = Mask::new(&outline);
        let (coverage, _) =
            mask.transform(Some(to_pixels.then_translate(-min.x, -min.y))).size(size.x, size.y).render();

        let (page, corner) = self.allocate(size, is_smooth);
        for (row, y) in coverage.chunks(size.x.max(1) as usize).zip(corner.y..) {
            let start = (y * PAGE_SIDE + corner.x) as usize;
            for (pixel, &covered) in self.pages[page].coverage[start..].iter_mut().zip(row) {
                *pixel = if is_smooth { covered } else { u8::from(covered >= 128) * 255 };
            }
        }
        let uvs = Rect { min: corner.as_vec2() / PAGE_SIDE as f32, max: (corner + size).as_vec2() / PAGE_SIDE as f32 };
        Some(Picture { page, bounds: Rect { min, max }, uvs })
    }

    fn allocate(&mut self, size: UVec2, is_smooth: bool) -> (usize, UVec2) {
        if let Some(number) = self.pages.iter().rposition(|page| page.is_smooth == is_smooth) {
            let page = &mut self.pages[number];
            if page.cursor.x + size.x > PAGE_SIDE {
                (page.cursor, page.row_height) = (uvec2(0, page.cursor.y + page.row_height), 0);
            }
            if page.cursor.y + size.y <= PAGE_SIDE {
                let corner = page.cursor;
                (page.cursor.x, page.row_height, page.is_changed) =
                    (corner.x + size.x, page.row_height.max(size.y), true);
                return (number, corner);
            }
        }
        let (coverage, cursor) = (vec![0; (PAGE_SIDE * PAGE_SIDE) as usize], uvec2(size.x, 0));
        self.pages.push(Page { coverage, is_smooth, cursor, row_height: size.y, is_changed: true, texture: None });
        (self.pages.len() - 1, UVec2::ZERO)
    }

    /// A page as it now is. It is handed to the painter again only if it has gained a glyph.
    pub fn texture(
        &mut self,
        number: usize,
        painter: &mut impl Painter<Texture = T>,
        warnings: &AssetWarnings,
    ) -> Option<&T> {
        let page = &mut self.pages[number];
        if std::mem::take(&mut page.is_changed) {
            let mut rgba = vec![255; page.coverage.len() * 4];
            for (pixel, &covered) in rgba.as_chunks_mut::<4>().0.iter_mut().zip(&page.coverage) {
                pixel[3] = covered;
            }
            let name = format!("glyphs {number}");
            let pixels = Pixels { name: &name, size: UVec2::splat(PAGE_SIDE), rgba: &rgba, is_smooth: page.is_smooth };
            let report = |cause| warnings.warn(format_args!("text cannot be drawn: {cause}"));
            page.texture = painter.load_pixels(&pixels).map_err(report).ok();
        }
        page.texture.as_ref()
    }
}

impl<T> fmt::Debug for GlyphAtlas<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("GlyphAtlas").field("pages", &self.pages.len()).finish_non_exhaustive()
    }
}
