//! The machine's own fonts, as the last resort for a letter.

use std::sync::{LazyLock, Mutex, PoisonError};

use fontique::{Collection, CollectionOptions, FallbackKey, GenericFamily, QueryStatus, Script, SourceCache};
use unicode_script::UnicodeScript;

use super::face::{Face, FontData};

/// Listing the fonts is slow, so it is done once, and only if a letter needs it.
static INSTALLED: LazyLock<Mutex<(Collection, SourceCache)>> = LazyLock::new(|| {
    Mutex::new((Collection::new(CollectionOptions { shared: false, system_fonts: true }), SourceCache::default()))
});

/// The font that the system would choose for a character in a language.
pub(super) fn find(character: char, language: &str) -> Option<Face> {
    let (collection, sources) = &mut *INSTALLED.lock().unwrap_or_else(PoisonError::into_inner);
    let han = Script::from_bytes(*b"Hani");
    let script = Script::parse(character.script().short_name()).unwrap_or(han);
    // Punctuation has no script of its own, and a Han character may be in only one country's font.
    let attempts = [(script, language), (script, ""), (han, "ja"), (han, "zh-TW"), (han, "ko")];
    attempts.into_iter().find_map(|(script, language)| {
        let mut query = collection.query(sources);
        query.set_fallbacks(FallbackKey::new(script, fontique::Language::parse(language).ok().as_ref()));
        let families: &[_] = if language.is_empty() { &[GenericFamily::SansSerif] } else { &[] };
        query.set_families(families.iter().copied());
        let mut found = None;
        query.matches_with(|font| {
            if font.charmap().and_then(|charmap| charmap.map(character)).is_some_and(|glyph| glyph != 0) {
                let data: FontData = font.blob.clone().into_raw_parts().0;
                found = Face::new(data, font.index).ok();
            }
            if found.is_some() { QueryStatus::Stop } else { QueryStatus::Continue }
        });
        found
    })
}
