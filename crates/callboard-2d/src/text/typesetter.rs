//! Lays out text for measuring and for painting alike, and remembers what it has shaped.

use std::{collections::BTreeMap, fmt, sync::Arc};

use super::{
    Fonts, Layout,
    shaper::{Shaped, Shaper},
};
use crate::{AssetWarnings, SharedStr, draw::TextItem};

/// Longer text is cut here, so that one item cannot stall every frame.
const MAX_TEXT_BYTES: usize = 64 << 10;
/// The cache turns over when it has taken in about this many letters.
const CACHE_LETTERS: usize = 100_000;

/// By font and text.
type Cache = BTreeMap<(SharedStr, SharedStr), Arc<Shaped>>;

pub(crate) struct Typesetter {
    fonts: Arc<Fonts>,
    language: SharedStr,
    pub warnings: AssetWarnings,
    shaper: Shaper,
    /// What has been asked for since the last turn-over, and in the period before.
    recent: Cache,
    older: Cache,
    recent_letters: usize,
}

impl Typesetter {
    pub fn new(fonts: Arc<Fonts>, language: SharedStr, warnings: AssetWarnings) -> Self {
        let shaper = Shaper::new(fonts.clone(), language.clone());
        Self { fonts, language, warnings, shaper, recent: Cache::new(), older: Cache::new(), recent_letters: 0 }
    }

    pub fn is_for(&self, fonts: &Arc<Fonts>, language: &str) -> bool {
        Arc::ptr_eq(&self.fonts, fonts) && *self.language == *language
    }

    /// A text of no sensible size has no layout.
    pub fn layout(&mut self, item: &TextItem) -> Option<Layout> {
        (item.height.is_finite() && item.height > 0.0).then(|| Layout::new(self.shaped(item), item.height, item.wrap))
    }

    fn shaped(&mut self, item: &TextItem) -> Arc<Shaped> {
        let key = (item.font.clone(), item.text.clone());
        if let Some(shaped) = self.recent.get(&key) {
            return shaped.clone();
        }
        let shaped = self.older.remove(&key).unwrap_or_else(|| {
            if let Err(error) = self.fonts.check_name(&item.font) {
                self.warnings.warn(error);
            }
            if item.text.len() > MAX_TEXT_BYTES {
                self.warnings
                    .warn(format_args!("a text is over the limit of {} KiB, and is cut", MAX_TEXT_BYTES >> 10));
            }
            let text = &item.text[..item.text.floor_char_boundary(MAX_TEXT_BYTES)];
            Arc::new(self.shaper.shape(text, &item.font, &self.warnings))
        });
        // An entry costs about as much as a few letters do, even if it has none.
        self.recent_letters += item.text.len() + 4;
        if self.recent_letters > CACHE_LETTERS {
            (self.older, self.recent_letters) = (std::mem::take(&mut self.recent), 0);
        }
        self.recent.insert(key, shaped.clone());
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
