//! Saves and replays on disk: compressed, checksummed, and written so that a crash leaves the earlier file whole.
//!
//! ```
//! # use {callboard_core::*, callboard_host::files};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("slot-1.save");
//! let mut world = World::new(&App::builder().build()?, 7);
//! files::write(&path, &world.to_bytes()?)?;
//! files::read(&path, |bytes| world.load(bytes))?;
//! # Ok::<(), Error>(())
//! ```

#[cfg(feature = "files")]
mod disk;
#[cfg(test)]
mod tests;

use callboard_core::{Limits, SaveError};
use xxhash_rust::xxh3::xxh3_64;

#[cfg(feature = "files")]
pub(crate) use self::disk::replace;
#[cfg(feature = "files")]
pub use self::disk::{FileError, check_writable, read, write};

/// The high bit and the line ending show a transfer that took the file for text.
const MAGIC: [u8; 8] = *b"\x89CALLB\r\n";
/// How a world and a recording begin when a host has stored their bytes as they are.
const UNPACKED: [[u8; 8]; 2] = [*b"cb.world", *b"cb.ticks"];
const FORMAT: u32 = 1;
/// The limit on a file's size allows for data that grows a little when compressed.
pub(crate) const MAX_FILE_BYTES: usize = Limits::FILE_BYTES + Limits::FILE_BYTES / 128;
/// One byte of LZ4 unpacks to no more than this many.
const MAX_RATIO: usize = 255;

/// The file for the bytes of a world or a recording.
#[doc(hidden)]
pub fn pack(bytes: &[u8]) -> Result<Vec<u8>, SaveError> {
    if bytes.len() > Limits::FILE_BYTES {
        return Err(SaveError::Unwritable(too_large()));
    }
    let mut file = [&MAGIC[..], &FORMAT.to_le_bytes(), &(bytes.len() as u32).to_le_bytes()].concat();
    file.extend(lz4_flex::block::compress(bytes));
    file.extend(xxh3_64(&file).to_le_bytes());
    Ok(file)
}

fn too_large() -> String {
    format!("the limit of {} bytes was reached", Limits::FILE_BYTES)
}

/// Whether unpacked bytes are those of a recording, and not of a world.
#[doc(hidden)]
pub fn is_recording(bytes: &[u8]) -> bool {
    bytes.starts_with(&UNPACKED[1])
}

/// The reverse of [`pack`].
#[doc(hidden)]
pub fn unpack(file: Vec<u8>) -> Result<Vec<u8>, SaveError> {
    if file.is_empty() {
        return Err(SaveError::WrongKind("it is empty".into()));
    }
    if UNPACKED.iter().any(|start| file.starts_with(start)) {
        return Ok(file);
    }
    if !MAGIC.starts_with(&file) && !file.starts_with(&MAGIC) {
        return Err(SaveError::WrongKind("it is not a callboard save or replay, or its start is damaged".into()));
    }
    let parts = || {
        let (sealed, _) = file.split_last_chunk().filter(|(sealed, hash)| xxh3_64(sealed).to_le_bytes() == **hash)?;
        let (format, rest) = sealed.get(MAGIC.len()..)?.split_first_chunk()?;
        let (length, packed) = rest.split_first_chunk()?;
        Some((u32::from_le_bytes(*format), u32::from_le_bytes(*length) as usize, packed))
    };
    let (format, length, packed) = parts().ok_or_else(|| SaveError::Damaged("it was cut short or altered".into()))?;
    if format != FORMAT {
        return Err(SaveError::Newer(format!("this one reads files of format {FORMAT}, not format {format}")));
    }
    if length > Limits::FILE_BYTES {
        return Err(SaveError::Damaged(too_large()));
    }
    let mut bytes = vec![0; length.min(packed.len().saturating_mul(MAX_RATIO))];
    match lz4_flex::block::decompress_into(packed, &mut bytes) {
        Ok(unpacked) if unpacked == length => Ok(bytes),
        _ => Err(SaveError::Damaged("it does not unpack to the length that it gives".into())),
    }
}
