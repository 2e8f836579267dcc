//! One font: its measures and its outlines.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use skrifa::{
    FontRef, GlyphId, MetadataProvider,
    instance::{LocationRef, Size},
    outline::OutlinePen,
};
use zeno::{Command, PathBuilder};

pub(super) type FontData = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// Its measures are in ems.
pub(crate) struct Face {
    /// Tells it from every other face in the process, such as the one that it was reloaded from.
    pub id: u64,
    data: FontData,
    index: u32,
    pub(super) shaping: harfrust::Font,
    pub(super) units_per_em: f32,
    /// From the top of a line to the baseline.
    pub(super) ascent: f32,
    pub(super) line_height: f32,
    /// For a pixel font, how many of its pixels make an em.
    pub pixels_per_em: Option<f32>,
}

impl Face {
    pub(super) fn new(data: FontData, index: u32) -> Result<Self, String> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let font = FontRef::from_index((*data).as_ref(), index).map_err(|error| format!("it is damaged: {error}"))?;
        for table in font.table_directory.table_records() {
            if font.table_data(table.tag()).is_none() && table.length() > 0 {
                return Err(format!("it stops short, in its table `{}`", table.tag()));
            }
        }
        let metrics = font.metrics(Size::unscaled(), LocationRef::default());
        let (units_per_em, height) = (f32::from(metrics.units_per_em), metrics.ascent - metrics.descent);
        if units_per_em < 16.0 || height <= 0.0 {
            return Err("it is damaged: it gives no size for its letters".into());
        }
        if !font.charmap().has_map() {
            return Err("it has no table of Unicode characters".into());
        }
        if font.outline_glyphs().format().is_none() {
            return Err("it has no outlines, and fonts of bitmaps are not drawn".into());
        }
        let leading = metrics.leading.clamp(0.0, height);
        let mut face = Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            shaping: harfrust::Font::new(data.clone(), index).ok_or("it is damaged")?,
            ascent: (metrics.ascent + leading / 2.0) / units_per_em,
            line_height: (height + leading) / units_per_em,
            pixels_per_em: None,
            units_per_em,
            data,
            index,
        };
        face.pixels_per_em = face.pixel_size().map(|size| units_per_em / size);
        Ok(face)
    }

    fn font(&self) -> Option<FontRef<'_>> {
        FontRef::from_index((*self.data).as_ref(), self.index).ok()
    }

    pub(super) fn has(&self, character: char) -> bool {
        self.font().and_then(|font| font.charmap().map(character)).is_some_and(|glyph| glyph != GlyphId::NOTDEF)
    }

    /// A glyph's outline in the font's units, with y up. A damaged glyph has none.
    pub(super) fn outline(&self, glyph: u32) -> Vec<Command> {
        let mut pen = Pen(Vec::new());
        let outline = self.font().and_then(|font| font.outline_glyphs().get(glyph.into()));
        match outline.map(|outline| outline.draw(Size::unscaled(), &mut pen)) {
            Some(Ok(_)) => pen.0,
            _ => Vec::new(),
        }
    }

    /// The side of one pixel in the font's units, if a sample of its glyphs is made of squares on one grid.
    fn pixel_size(&self) -> Option<f32> {
        const SAMPLE: &str = "AOSWagesx0258&?가을あの永";
        /// A font with a finer grid has merely square letters.
        const MOST_PER_EM: f32 = 64.0;
        let charmap = self.font()?.charmap();
        let mut glyphs: Vec<_> = SAMPLE.chars().filter_map(|character| charmap.map(character)).collect();
        if glyphs.is_empty() {
            glyphs.extend(charmap.mappings().map(|(_, glyph)| glyph).take(64));
        }
        // Each glyph's corners are measured from its first, as some fonts centre their glyphs off the grid.
        let mut distances = Vec::new();
        for glyph in glyphs {
            let (mut first, mut last) = (None, zeno::Point::ZERO);
            for command in self.outline(glyph.to_u32()) {
                last = match command {
                    Command::MoveTo(to) => to,
                    Command::LineTo(to) if to.x == last.x || to.y == last.y => to,
                    Command::Close => continue,
                    _ => return None,
                };
                let from_first = last - *first.get_or_insert(last);
                distances.extend([from_first.x.abs(), from_first.y.abs()]);
            }
        }
        // Corners are whole units, so a grid that does not divide the em is off by up to one.
        let rough = distances.iter().copied().filter(|&distance| distance > 1.0).min_by(f32::total_cmp)?;
        let longest = distances.iter().copied().max_by(f32::total_cmp)?;
        let fits = |size: &f32| {
            let slack = (size / 16.0).clamp(0.0, 2.0);
            distances.iter().all(|distance| (distance - (distance / size).round() * size).abs() <= slack)
        };
        let sizes = (1..=4).map(|parts| longest / (longest / rough * parts as f32).round());
        sizes.take_while(|size| self.units_per_em / size <= MOST_PER_EM).find(fits)
    }
}

struct Pen(Vec<Command>);

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to((x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to((x, y));
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        self.0.quad_to((control_x, control_y), (x, y));
    }

    fn curve_to(&mut self, first_x: f32, first_y: f32, second_x: f32, second_y: f32, x: f32, y: f32) {
        self.0.curve_to((first_x, first_y), (second_x, second_y), (x, y));
    }

    fn close(&mut self) {
        self.0.close();
    }
}
