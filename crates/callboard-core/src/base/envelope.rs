//! What surrounds a stored world or replay, and why one is refused.

use super::debug::debug_as_display;
use super::limits::Limits;
use super::suggest::printable;
use super::wire::{Document, Writer};
use xxhash_rust::xxh3::xxh3_64;

/// Why a world or a replay could not be turned into bytes, or read from them. No world was changed.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The bytes are something else.
    #[error("{0}")]
    WrongKind(String),
    /// The bytes were cut or altered.
    #[error("it is damaged: {}", printable(.0))]
    Damaged(String),
    /// Another game wrote them.
    #[error("it belongs to the game `{}`, and this is `{}`", printable(.saved), printable(.running))]
    #[non_exhaustive]
    OtherGame {
        /// The game that wrote them.
        saved: String,
        /// The game that tried to read them.
        running: String,
    },
    /// A later build, of the game or of callboard, wrote them.
    #[error("it is from a newer build: {0}")]
    Newer(String),
    /// A type has changed in a way that was not declared, or a migration failed.
    #[error(
        "it does not fit this build: {}\nin a new `save_version`, declare `.renamed_field(TYPE, OLD, NEW)`, \
         `.removed_field(TYPE, OLD)` or a `.migration(TYPE, ..)`; an added field needs only `#[serde(default)]`",
        printable(.0)
    )]
    Changed(String),
    /// It names content that this build lacks, or an actor in it lacks a controller that another now requires.
    #[error("it needs what this build does not have:\n    {0}")]
    Missing(String),
    /// A value refused to be written, or the whole is past a limit.
    #[error("it cannot be saved: {}", printable(.0))]
    Unwritable(String),
}

debug_as_display!(SaveError);

impl SaveError {
    pub(crate) fn damaged(cause: impl std::fmt::Display) -> Self {
        Self::Damaged(cause.to_string())
    }

    pub(crate) fn unwritable(cause: impl std::fmt::Display) -> Self {
        Self::Unwritable(cause.to_string())
    }

    /// Each line names something that is missing, and is safe to print.
    pub(crate) fn missing(next_version: u32, lines: &[String]) -> Self {
        let lines = lines.join("\n    ");
        Self::Missing(format!("{lines}\ndeclarations go in `.save_version({next_version}, |changes| changes..)`"))
    }
}

/// How the files that `callboard::files` writes begin.
const PACKED: &[u8] = b"\x89CALLB";

/// Eight bytes that say what it is, the number of its format, a document, and a hash of all that.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Envelope {
    magic: [u8; 8],
    word: &'static str,
    format: u32,
}

impl Envelope {
    pub const WORLD: Self = Self { magic: *b"cb.world", word: "save", format: 2 };
    pub const REPLAY: Self = Self { magic: *b"cb.ticks", word: "replay", format: 2 };

    pub fn seal(self, writer: &mut Writer) -> Result<Vec<u8>, SaveError> {
        let mut bytes = [&self.magic[..], &self.format.to_le_bytes()].concat();
        writer.finish(&mut bytes);
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        Limits::check(bytes.len(), Limits::FILE_BYTES, "bytes").map_err(SaveError::unwritable)?;
        Ok(bytes)
    }

    /// Gives the number of the format too.
    pub fn open(self, bytes: &[u8]) -> Result<(u32, Document<'_>), SaveError> {
        let Self { word, format, .. } = self;
        match [Self::WORLD, Self::REPLAY].into_iter().find(|kind| bytes.starts_with(&kind.magic)) {
            Some(kind) if kind == self => {}
            Some(other) => return Err(SaveError::WrongKind(format!("it is a {}, not a {word}", other.word))),
            None if bytes.starts_with(PACKED) => {
                return Err(SaveError::WrongKind(
                    "it is a packed file; unpack it with `callboard::files::read`".into(),
                ));
            }
            None => return Err(SaveError::WrongKind(format!("it is not a callboard {word}"))),
        }
        Limits::check(bytes.len(), Limits::FILE_BYTES, "bytes").map_err(SaveError::damaged)?;
        let whole = bytes.split_last_chunk().filter(|(sealed, hash)| xxh3_64(sealed).to_le_bytes() == **hash);
        let inside = whole.and_then(|(sealed, _)| sealed.get(self.magic.len()..)?.split_first_chunk());
        let (found, document) = inside.ok_or_else(|| SaveError::damaged("it was cut short or altered"))?;
        match u32::from_le_bytes(*found) {
            0 => Err(SaveError::damaged("there is no format 0")),
            found if found > format => {
                Err(SaveError::Newer(format!("this one reads a {word} up to format {format}, not format {found}")))
            }
            found => Ok((found, Document::open(document).map_err(SaveError::damaged)?)),
        }
    }
}
