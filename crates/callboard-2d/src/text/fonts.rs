use std::{borrow::Cow, collections::BTreeMap};

use callboard_core::{ContentError, tools::unknown};

use crate::{
    SharedStr,
    assets::{FileBytes, not_a_file},
};

/// The service that holds a game's fonts by name. A package adds those under `content/fonts`.
///
/// Each letter is drawn in the first of these that has it: the text's own font, or else the default one; the fonts in a
/// folder that is named for the language, such as `ja/gothic`; the [fallbacks](Self::set_fallbacks); the game's other
/// fonts, by name; the built-in font; and with the feature `system-fonts`, those of the machine.
#[derive(Clone, Debug, Default)]
pub struct Fonts {
    files: BTreeMap<SharedStr, FileBytes>,
    default: Option<SharedStr>,
    fallbacks: Vec<SharedStr>,
}

impl Fonts {
    /// The extensions of the font files that are drawn. Of a collection, the first font is used.
    pub const EXTENSIONS: &[&str] = &["ttf", "otf", "ttc", "otc"];
    /// The largest font file, in bytes.
    pub const MAX_BYTES: usize = 64 << 20;

    /// Names the bytes of a TrueType or OpenType file, in place of any font of that name. A broken one is refused.
    pub fn embed(
        &mut self,
        name: impl Into<SharedStr>,
        bytes: impl Into<Cow<'static, [u8]>>,
    ) -> Result<&mut Self, ContentError> {
        let (name, bytes) = (name.into(), FileBytes::from(bytes.into()));
        check(&bytes).map_err(|cause| ContentError::new(format!("the font {name:?} cannot be used: {cause}")))?;
        self.files.insert(name, bytes);
        Ok(self)
    }

    /// Chooses the font for text that names none. Unless this is called, it is the font `default`, if there is one.
    pub fn set_default(&mut self, name: impl Into<SharedStr>) -> &mut Self {
        self.default = Some(name.into());
        self
    }

    /// Chooses the fonts to try, in order, for a letter that the text's own font lacks.
    pub fn set_fallbacks<N: Into<SharedStr>>(&mut self, names: impl IntoIterator<Item = N>) -> &mut Self {
        self.fallbacks = names.into_iter().map(Into::into).collect();
        self
    }

    /// The names of the fonts, sorted.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(|name| &**name)
    }

    /// The error for a name that no font has. The empty name stands for the default font.
    pub(crate) fn check_name(&self, name: &str) -> Result<(), String> {
        if name.is_empty() || self.files.contains_key(name) { Ok(()) } else { Err(unknown("font", name, self.names())) }
    }

    pub(crate) fn check_choices(&self) -> Result<(), String> {
        self.default.iter().chain(&self.fallbacks).try_for_each(|name| self.check_name(name))
    }

    /// The fonts to try for a text, in order. `None` stands for the built-in one.
    #[cfg(feature = "text")]
    pub(super) fn chain(&self, font: &str, language: &str) -> Vec<Option<(&SharedStr, &FileBytes)>> {
        let find = |name: &str| self.files.get_key_value(name);
        let first = find(font).or_else(|| find(self.default.as_deref().unwrap_or("default")));
        let is_for_language = |name: &str| {
            let Some((folder, _)) = name.split_once('/') else { return false };
            language.get(..folder.len()).is_some_and(|start| start.eq_ignore_ascii_case(folder))
                && matches!(language.as_bytes().get(folder.len()), None | Some(b'-' | b'_'))
        };
        let local = self.files.iter().filter(|(name, _)| is_for_language(name));
        let others = local.chain(self.fallbacks.iter().filter_map(|name| find(name))).chain(&self.files);
        let mut chain = vec![first];
        for next in others.map(Some).chain([None]) {
            if chain.iter().all(|listed| listed.map(|(name, _)| name) != next.map(|(name, _)| name)) {
                chain.push(next);
            }
        }
        chain
    }
}

/// A build that draws no text checks only the size and the signature.
fn check(file: &FileBytes) -> Result<(), String> {
    let bytes = file.as_ref();
    if bytes.len() > Fonts::MAX_BYTES {
        return Err(format!("it is over the limit of {} MiB", Fonts::MAX_BYTES >> 20));
    }
    match bytes.first_chunk() {
        Some(b"\0\x01\0\0" | b"true" | b"OTTO" | b"ttcf") => {}
        Some(b"wOFF" | b"wOF2") => return Err("it is a web font; get it as TrueType or OpenType".into()),
        _ => return Err(not_a_file(bytes).unwrap_or("it is not a TrueType or OpenType file").into()),
    }
    #[cfg(feature = "text")]
    super::face::Face::new(std::sync::Arc::new(file.clone()), 0)?;
    Ok(())
}
