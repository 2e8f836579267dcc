//! Chooses a font for each letter of a text, and has that font turn the letters into glyphs.

use std::{collections::BTreeMap, sync::Arc};

use glam::{Vec2, vec2};

use super::{
    Fonts,
    face::Face,
    layout::{Letter, letters_of},
};
use crate::{AssetWarnings, SharedStr};

/// A text's letters and glyphs, which do not depend on its size or its wrapping.
pub(crate) struct Shaped {
    pub letters: Vec<Letter>,
    /// In the order of their letters.
    pub glyphs: Vec<Glyph>,
    /// The first is the text's own font, whether or not a letter is in it.
    pub faces: Vec<Arc<Face>>,
    /// Whether no font of the game's is the text's own or draws any of it.
    pub is_in_host_font: bool,
    pub has_every_glyph: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Glyph {
    pub id: u32,
    pub letter: usize,
    /// In ems, from the start of its letter on the baseline.
    pub offset: Vec2,
}

impl Shaped {
    /// The size of an em in one of the faces, for lines of this height.
    pub fn em(&self, face: usize, height: f32) -> f32 {
        let fitted = |face: &Face, em: f32| face.pixels_per_em.map_or(em, |pixels| pixels * whole(em / pixels));
        let own = fitted(&self.faces[0], height / self.faces[0].line_height);
        if face == 0 { own } else { fitted(&self.faces[face], own) }
    }

    /// From the top of a line to its baseline.
    pub fn baseline(&self, height: f32) -> f32 {
        let (face, em) = (&self.faces[0], self.em(0, height));
        (height - em * face.line_height) / 2.0 + em * face.ascent
    }
}

/// The size for a pixel font's pixel: a whole number of units, or a whole fraction of one. It is rounded down unless
/// it is nearly the next, so that lines do not run into each other.
fn whole(size: f32) -> f32 {
    if size >= 0.75 { (size + 0.25).floor() } else { 1.0 / (1.0 / size - 0.25).ceil() }
}

pub(super) struct Shaper {
    fonts: Arc<Fonts>,
    language: SharedStr,
    /// The game's fonts that have been needed, and under `None` the built-in one.
    opened: BTreeMap<Option<SharedStr>, Option<Arc<Face>>>,
    from_system: Vec<Arc<Face>>,
    /// The characters that the system has been asked for in vain.
    #[cfg(all(feature = "system-fonts", not(target_family = "wasm")))]
    not_in_system: std::collections::BTreeSet<char>,
}

impl Shaper {
    pub fn new(fonts: Arc<Fonts>, language: SharedStr) -> Self {
        Self {
            fonts,
            language,
            opened: BTreeMap::new(),
            from_system: Vec::new(),
            #[cfg(all(feature = "system-fonts", not(target_family = "wasm")))]
            not_in_system: Default::default(),
        }
    }

    pub fn shape(&mut self, text: &str, font: &str, warnings: &AssetWarnings) -> Shaped {
        let chain = self.chain(font);
        let is_games = |face: &Arc<Face>| chain.iter().any(|(other, is_games)| *is_games && other.id == face.id);
        let (mut letters, mut faces) = (letters_of(text), vec![chain[0].0.clone()]);
        let mut missing = Vec::new();
        for (number, letter) in letters.iter_mut().enumerate().filter(|(_, letter)| !letter.ends_line) {
            let written = &text[letter.bytes.clone()];
            let Some(first) = written.chars().find(|&character| is_visible(character)) else { continue };
            let has_all = |face: &Face| written.chars().all(|character| !is_visible(character) || face.has(character));
            let mut known = chain.iter().map(|(face, _)| face).chain(&self.from_system);
            let found = known.clone().find(|face| has_all(face)).or_else(|| known.find(|face| face.has(first)));
            let Some(face) = found.cloned().or_else(|| self.ask_system(first)) else {
                missing.push((number, first));
                continue;
            };
            letter.face = faces.iter().position(|other| other.id == face.id).unwrap_or(faces.len());
            if letter.face == faces.len() {
                faces.push(face);
            }
        }

        let (mut glyphs, mut first) = (Vec::new(), 0);
        for run in letters.chunk_by_mut(|a, b| a.face == b.face && !a.is_control && !b.is_control) {
            let face = &faces[run[0].face];
            match run {
                [tab] if &text[tab.bytes.clone()] == "\t" => tab.advance = Letter::TAB,
                [control] if control.is_control => {}
                _ => self.shape_run(text, run, first, face, &mut glyphs),
            }
            first += run.len();
        }
        let is_in_host_font = !faces.iter().any(is_games);
        for &(number, character) in &missing {
            if cfg!(target_family = "wasm") && is_in_host_font {
                // The browser draws it from a font that cannot be measured here. Few letters are wider than an em.
                letters[number].advance = 1.0;
            } else {
                let code = u32::from(character);
                warnings.warn(format_args!("no font has {character:?} (U+{code:04X}); add one to `content/fonts`"));
            }
        }
        Shaped { letters, glyphs, faces, is_in_host_font, has_every_glyph: missing.is_empty() }
    }

    /// Each face with whether it is the game's. There is at least the built-in one.
    fn chain(&mut self, font: &str) -> Vec<(Arc<Face>, bool)> {
        let chain = self.fonts.chain(font, &self.language).into_iter().filter_map(|file| {
            let open = || match file {
                Some((_, bytes)) => Face::new(Arc::new(bytes.clone()), 0),
                None => Face::new(Arc::new(epaint_default_fonts::HACK_REGULAR), 0),
            };
            let opened = self.opened.entry(file.map(|(name, _)| name.clone()));
            Some((opened.or_insert_with(|| open().ok().map(Arc::new)).clone()?, file.is_some()))
        });
        chain.collect()
    }

    #[cfg(all(feature = "system-fonts", not(target_family = "wasm")))]
    fn ask_system(&mut self, character: char) -> Option<Arc<Face>> {
        if !self.not_in_system.insert(character) {
            return None;
        }
        self.from_system.push(Arc::new(super::system_fonts::find(character, &self.language)?));
        self.not_in_system.remove(&character);
        self.from_system.last().cloned()
    }

    #[cfg(not(all(feature = "system-fonts", not(target_family = "wasm"))))]
    fn ask_system(&self, _: char) -> Option<Arc<Face>> {
        None
    }

    /// Shapes neighbouring letters of one face. `first` is the number of the first among all of the text's.
    fn shape_run(&self, text: &str, run: &mut [Letter], first: usize, face: &Face, glyphs: &mut Vec<Glyph>) {
        let mut buffer = harfrust::Buffer::new();
        for (letter, number) in run.iter().zip(0..) {
            for character in text[letter.bytes.clone()].chars() {
                buffer.push(character.into(), number);
            }
        }
        buffer.set_direction(harfrust::Direction::LeftToRight);
        buffer.set_language(harfrust::Language::new(&*self.language));
        buffer.guess_segment_properties();
        if harfrust::shape(&harfrust::ShaperFont::new(&face.shaping), &mut buffer, Default::default()).is_err() {
            return;
        }
        for (glyph, place) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
            let Some(letter) = run.get_mut(glyph.cluster as usize) else { continue };
            let shift = vec2(place.x_offset as f32, -place.y_offset as f32) / face.units_per_em;
            let offset = shift + Vec2::X * letter.advance;
            glyphs.push(Glyph { id: glyph.glyph_id, letter: first + glyph.cluster as usize, offset });
            letter.advance += place.x_advance as f32 / face.units_per_em;
        }
    }
}

/// Whether a character needs a glyph. The shaper makes up spaces, and hides joiners, direction marks and selectors.
fn is_visible(character: char) -> bool {
    let is_format =
        matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}');
    let is_selector = matches!(character, '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..='\u{e0fff}');
    !(character.is_control() || character.is_whitespace() || is_format || is_selector)
}
