//! Paints a text item: in the host's font if the painter has one and the game has none, and otherwise as glyphs.

use std::{cell::Cell, f32::consts::TAU};

use glam::Vec2;

use super::{TextItem, paint::Placed};
use crate::{Color, Painter, TextRun, math, text::Layout};

/// A text item with its layout.
pub(super) struct Lettering<'a> {
    pub placed: Placed<'a>,
    pub text: &'a TextItem,
    pub layout: Layout,
}

impl Lettering<'_> {
    /// How many window points a unit of the text covers.
    pub fn scale(&self) -> f32 {
        self.placed.item.scale.y.abs() * self.placed.zoom
    }

    pub fn to_window(&self, local: Vec2) -> Vec2 {
        self.placed.to_window.translation + math::rotate(local * self.scale(), self.placed.rotation)
    }

    pub fn revealed(&self) -> usize {
        self.text.reveal.map_or(usize::MAX, |letters| letters as usize)
    }

    /// The shift in window points and the colour of each copy to paint: eight for a halo, and then the text itself.
    pub fn copies(&self) -> impl Iterator<Item = (Vec2, Color)> {
        let color = self.placed.item.color;
        let halo = self.text.halo.into_iter().flat_map(move |(width, edge)| {
            let shift = move |eighth| math::direction(TAU * eighth as f32 / 8.0) * width * self.placed.zoom;
            (0..8).map(move |eighth| (shift(eighth), edge.faded(f32::from(color.a) / 255.0)))
        });
        halo.chain([(Vec2::ZERO, color)])
    }

    /// Offers the text to the painter's own font, and says whether the painter took it.
    pub fn paint_in_host_font(&self, painter: &mut impl Painter) -> bool {
        if !self.layout.shaped.is_in_host_font {
            return false;
        }
        let (item, letters, declined) = (self.placed.item, &self.layout.shaped.letters, Cell::new(false));
        let mut runs = vec![(&*self.text.text, self.to_window(Vec2::ZERO), item.pivot)];
        // The host cannot wrap or reveal, so it gets each line by itself.
        if self.text.wrap.is_some() || self.text.reveal.is_some() || item.clip.is_some() {
            runs.clear();
            for (line, corner) in self.layout.placed_lines(item.pivot) {
                let shown = letters.get(line.letters.start..line.letters.end.min(self.revealed())).unwrap_or_default();
                if let Some((first, last)) = shown.first().zip(shown.last()) {
                    let middle = self.to_window(corner + Vec2::Y * self.layout.height / 2.0);
                    runs.push((&self.text.text[first.bytes.start..last.bytes.end], middle, Vec2::Y / 2.0));
                }
            }
        }
        let (height, rotation) = (self.layout.height * self.scale(), self.placed.rotation);
        let has_every_glyph = self.layout.shaped.has_every_glyph;
        for (shift, color) in self.copies() {
            for &(text, position, pivot) in &runs {
                let position = position + shift;
                painter.text(&TextRun {
                    text,
                    position,
                    pivot,
                    height,
                    rotation,
                    color,
                    has_every_glyph,
                    declined: &declined,
                });
                if declined.get() {
                    return false;
                }
            }
        }
        true
    }
}
