//! From a string to placed glyphs: translation, fonts, shaping and wrapping. None of it is state.
//!
//! ```text
//! Translations ─ text ─▶ Shaper ─ letters ─▶ Layout ─ lines ─▶ draw/lettering.rs ─ quads ─▶ Painter
//!                          ▲                                          ▲
//!                        Fonts                                   GlyphAtlas
//! ```

#[cfg(feature = "text")]
mod atlas;
#[cfg(feature = "text")]
mod face;
#[cfg(feature = "translations")]
mod fluent;
mod fonts;
mod layout;
#[cfg(feature = "text")]
mod shaper;
#[cfg(not(feature = "text"))]
#[path = "plain_shaper.rs"]
mod shaper;
#[cfg(all(feature = "system-fonts", not(target_family = "wasm")))]
mod system_fonts;
mod translations;
mod typesetter;

#[cfg(feature = "text")]
pub(crate) use atlas::{GlyphAtlas, GlyphKey};
pub use fonts::Fonts;
pub(crate) use layout::Layout;
pub use layout::TextMetrics;
pub use translations::{Argument, Language, LanguageName, Translations};
pub(crate) use typesetter::Typesetter;
