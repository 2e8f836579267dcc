//! Lays out text for measuring and for painting alike, and remembers what it has shaped.

use std::{collections::BTreeMap, fmt, sync::Arc};

use super::{
    Fonts, Layout,
    shaper::{Shaped, Shaper},
};
use crate::{AssetWarnings, SharedStr, draw::TextItem};

/// Longer text is cut here, so that one item cannot stall every frame.
const MAX_TEXT_BYTES: usize = 64 << 10;
/// The cache is swept after this many frames, or sooner once it has taken in about this many letters.
const SWEEP_FRAMES: u32 = 120;
const SWEEP_LETTERS: usize = 100_000;

struct Entry {
    shaped: Arc<Shaped>,
    /// Whether it has been asked for since the last sweep.
    is_used: bool,
}

pub(crate) struct Typesetter {
    fonts: Arc<Fonts>,
    language: SharedStr,
    pub warnings: AssetWarnings,
    shaper: Shaper,
    /// By font and text.
    cache: BTreeMap<(SharedStr, SharedStr), Entry>,
    /// The frames and the new letters since the last sweep.
    frames: u32,
    letters: usize,
}

impl Typesetter {
    pub fn new(fonts: Arc<Fonts>, language: SharedStr, warnings: AssetWarnings) -> Self {
        let shaper = Shaper::new(fonts.clone(), language.clone());
        Self { fonts, language, warnings, shaper, cache: BTreeMap::new(), frames: 0, letters: 0 }
    }

    pub fn is_for(&self, fonts: &Arc<Fonts>, language: &str) -> bool {
        Arc::ptr_eq(&self.fonts, fonts) && *self.language == *language
    }

    /// A text of no sensible size has no layout.
    pub fn layout(&mut self, item: &TextItem) -> Option<Layout> {
        (item.height.is_finite() && item.height > 0.0).then(|| Layout::new(self.shaped(item), item.height, item.wrap))
    }

    pub fn begin_frame(&mut self) {
        self.frames += 1;
        if self.frames == SWEEP_FRAMES {
            self.sweep();
        }
    }

    /// Forgets the texts that are no longer shown, such as each earlier reading of a clock.
    fn sweep(&mut self) {
        self.cache.retain(|_, entry| std::mem::take(&mut entry.is_used));
        (self.frames, self.letters) = (0, 0);
    }

    fn shaped(&mut self, item: &TextItem) -> Arc<Shaped> {
        let key = (item.font.clone(), item.text.clone());
        if let Some(entry) = self.cache.get_mut(&key) {
            entry.is_used = true;
            return entry.shaped.clone();
        }
        if let Err(error) = self.fonts.check_name(&item.font) {
            self.warnings.warn(error);
        }
        if item.text.len() > MAX_TEXT_BYTES {
            self.warnings.warn(format_args!("a text is over the limit of {} KiB, and is cut", MAX_TEXT_BYTES >> 10));
        }
        let text = &item.text[..item.text.floor_char_boundary(MAX_TEXT_BYTES)];
        let shaped = Arc::new(self.shaper.shape(text, &item.font, &self.warnings));
        // An entry costs about as much as a few letters do, even if it has none.
        self.letters += item.text.len() + 4;
        if self.letters > SWEEP_LETTERS {
            self.sweep();
        }
        self.cache.insert(key, Entry { shaped: shaped.clone(), is_used: true });
        shaped
    }
}

impl Default for Typesetter {
    fn default() -> Self {
        Self::new(Arc::default(), SharedStr::default(), AssetWarnings::default())
    }
}

impl fmt::Debug for Typesetter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Typesetter").field("language", &self.language).finish_non_exhaustive()
    }
}
