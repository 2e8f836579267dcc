//! Stands in for the shaper in a build without the feature `text`, such as a server's. It reads no font, and gives every
//! letter the width that it has in the built-in one.

use std::sync::Arc;

use unicode_width::UnicodeWidthStr;

use super::{
    Fonts,
    layout::{Letter, letters_of},
};
use crate::{AssetWarnings, SharedStr};

/// The built-in font's measures, in ems.
const LINE_HEIGHT: f32 = 2384.0 / 2048.0;
const ADVANCE: f32 = 1233.0 / 2048.0;

pub(crate) struct Shaped {
    pub letters: Vec<Letter>,
    pub is_in_host_font: bool,
    pub has_every_glyph: bool,
}

impl Shaped {
    pub fn em(&self, _face: usize, height: f32) -> f32 {
        height / LINE_HEIGHT
    }
}

pub(super) struct Shaper;

impl Shaper {
    pub fn new(_: Arc<Fonts>, _language: SharedStr) -> Self {
        Self
    }

    pub fn shape(&mut self, text: &str, _font: &str, _: &AssetWarnings) -> Shaped {
        let mut letters = letters_of(text);
        for letter in &mut letters {
            letter.advance = match &text[letter.bytes.clone()] {
                "\t" => Letter::TAB,
                _ if letter.is_control => 0.0,
                written => [0.0, ADVANCE, 1.0][written.width().min(2)],
            };
        }
        Shaped { letters, is_in_host_font: true, has_every_glyph: false }
    }
}
