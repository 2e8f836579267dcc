//! Cuts a text into letters, and its letters into lines.

use std::{ops::Range, sync::Arc};

use glam::{Vec2, vec2};
use unicode_linebreak::{BreakOpportunity, linebreaks};
use unicode_segmentation::UnicodeSegmentation;

use super::shaper::Shaped;
use crate::math;

/// How much room a text takes, from [`Render2d::measure`](crate::Render2d::measure).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TextMetrics {
    /// The width of its longest line and the height of all, in the item's units, before it is scaled or turned.
    pub size: Vec2,
    /// How many lines it has. An empty text has one.
    pub lines: usize,
    /// How many letters there are to [reveal](crate::Draw::reveal), spaces and line breaks included.
    pub letters: usize,
}

/// What a reader takes for one character: a grapheme cluster.
pub(crate) struct Letter {
    pub bytes: Range<usize>,
    /// Its number among the text's faces.
    pub face: usize,
    /// In ems of that face.
    pub advance: f32,
    pub is_control: bool,
    pub ends_line: bool,
    /// A space takes no room at the end of a line that has been wrapped.
    is_space: bool,
    may_break_after: bool,
}

impl Letter {
    /// A tab's width, in ems.
    pub const TAB: f32 = 2.0;
}

/// The letters of a text, with no face or width yet.
pub(super) fn letters_of(text: &str) -> Vec<Letter> {
    let mut breaks = linebreaks(text).peekable();
    let letters = text.grapheme_indices(true).map(|(start, written)| {
        let end = start + written.len();
        while breaks.next_if(|&(at, _)| at < end).is_some() {}
        let first = written.chars().next().unwrap_or_default();
        let ends_line = matches!(first, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
        // Unicode's rules may break between any two syllables of Korean, but games keep its words whole.
        let is_in_korean_word = is_hangul(first) && text[end..].starts_with(is_hangul);
        Letter {
            bytes: start..end,
            face: 0,
            advance: 0.0,
            is_control: first.is_control() || ends_line,
            ends_line,
            is_space: first.is_whitespace() && !matches!(first, '\u{a0}' | '\u{2007}' | '\u{202f}'),
            may_break_after: breaks.peek() == Some(&(end, BreakOpportunity::Allowed)) && !is_in_korean_word,
        }
    });
    letters.collect()
}

fn is_hangul(character: char) -> bool {
    matches!(character, '\u{ac00}'..='\u{d7a3}' | '\u{1100}'..='\u{11ff}' | '\u{3131}'..='\u{318e}')
}

pub(crate) struct Line {
    /// Without the break that ends it, or the spaces at which it was wrapped.
    pub letters: Range<usize>,
    pub width: f32,
}

/// A shaped text at one size, in lines.
pub(crate) struct Layout {
    pub shaped: Arc<Shaped>,
    pub height: f32,
    pub lines: Vec<Line>,
    /// The width of the longest line.
    width: f32,
}

impl Layout {
    /// Lines break where Unicode allows it. A word that is wider than `wrap` is broken between two letters.
    pub fn new(shaped: Arc<Shaped>, height: f32, wrap: Option<f32>) -> Self {
        let mut layout = Self { shaped, height, lines: Vec::new(), width: 0.0 };
        // The slack lets a text fit in exactly the width that it was measured to have.
        let room = wrap.map_or(f32::INFINITY, |width| width * 1.000_01);
        let letters = &layout.shaped.letters;
        let mut lines = Vec::new();
        let (mut start, mut at, mut used, mut last_break) = (0, 0, 0.0, None);
        while let Some(letter) = letters.get(at) {
            used += layout.advance(letter);
            if letter.ends_line {
                lines.push(start..at);
                (start, at, used, last_break) = (at + 1, at + 1, 0.0, None);
            } else if used > room && at > start && !letter.is_space {
                let end = last_break.unwrap_or(at);
                let spaces = letters[start..end].iter().rev().take_while(|letter| letter.is_space).count();
                lines.push(start..end - spaces);
                (start, at, used, last_break) = (end, end, 0.0, None);
            } else {
                at += 1;
                last_break = if letter.may_break_after { Some(at) } else { last_break };
            }
        }
        lines.push(start..letters.len());
        for range in lines {
            let width: f32 = letters[range.clone()].iter().map(|letter| layout.advance(letter)).sum();
            // Spaces at the very end count, so that a caret can follow them, but they make no line too wide.
            let ends_in_space = letters[range.clone()].last().is_some_and(|letter| letter.is_space);
            let width = if ends_in_space { math::min(width, wrap.unwrap_or(width)) } else { width };
            layout.width = math::max(layout.width, width);
            layout.lines.push(Line { letters: range, width });
        }
        layout
    }

    pub fn advance(&self, letter: &Letter) -> f32 {
        letter.advance * self.shaped.em(letter.face, self.height)
    }

    pub fn metrics(&self) -> TextMetrics {
        let lines = self.lines.len();
        TextMetrics { size: vec2(self.width, self.height * lines as f32), lines, letters: self.shaped.letters.len() }
    }

    /// Each line with its top left corner, measured from the pivot. The pivot's x also aligns the lines.
    pub fn placed_lines(&self, pivot: Vec2) -> impl Iterator<Item = (&Line, Vec2)> {
        let size = self.metrics().size;
        let alignment = (pivot.x.clamp(0.0, 1.0) * 2.0).round() / 2.0;
        self.lines.iter().zip(0..).map(move |(line, row)| {
            (line, vec2((size.x - line.width) * alignment, self.height * row as f32) - size * pivot)
        })
    }
}
