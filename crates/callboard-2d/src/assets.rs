//! What images, fonts and sounds have in common.

use std::{
    borrow::Cow,
    collections::BTreeSet,
    fmt,
    sync::{Arc, Mutex, PoisonError},
};

use callboard_core::tools::printable;

/// A file's bytes, which are cloned without being copied.
#[derive(Clone)]
pub(crate) enum FileBytes {
    Static(&'static [u8]),
    Shared(Arc<[u8]>),
}

impl FileBytes {
    /// Whether the two are one piece of memory. That tells a reloaded file from the old one without reading either.
    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.as_ref(), other.as_ref())
    }
}

impl From<Cow<'static, [u8]>> for FileBytes {
    fn from(bytes: Cow<'static, [u8]>) -> Self {
        match bytes {
            Cow::Borrowed(bytes) => Self::Static(bytes),
            Cow::Owned(bytes) => Self::Shared(bytes.into()),
        }
    }
}

impl AsRef<[u8]> for FileBytes {
    fn as_ref(&self) -> &[u8] {
        match self {
            Self::Static(bytes) => bytes,
            Self::Shared(bytes) => bytes,
        }
    }
}

impl fmt::Debug for FileBytes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} bytes", self.as_ref().len())
    }
}

/// What is wrong with a file that holds nothing of any format, if it is one.
pub(crate) fn not_a_file(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [] => Some("the file is empty"),
        _ if bytes.starts_with(b"version https://git-lfs") => {
            Some("it is a Git LFS pointer; run `git lfs pull` to get the file")
        }
        _ => None,
    }
}

/// The service that logs each missing message, glyph, font and sound once, however many worlds ask for it.
///
/// A game's test can show every screen in every language, and then assert that [`all`](Self::all) is empty.
#[derive(Clone, Debug, Default)]
pub struct AssetWarnings(Arc<Mutex<BTreeSet<String>>>);

impl AssetWarnings {
    /// Text from players can lack any number of glyphs, so the list stops here.
    pub(crate) const MOST: usize = 256;

    /// The warnings so far, sorted.
    pub fn all(&self) -> Vec<String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    pub(crate) fn warn(&self, message: impl fmt::Display) {
        let mut logged = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let message = match logged.len() {
            ..Self::MOST => printable(&message.to_string()),
            _ => format!("there are more than {} warnings of missing assets; the rest are left out", Self::MOST),
        };
        if !logged.contains(&message) {
            tracing::warn!("{message}");
            logged.insert(message);
        }
    }
}
