//! What is too large for one message is compressed, and sent in pieces on the bulk channel.

use callboard_core::Limits;
use renet::Bytes;

/// LZ4 cannot pack more tightly than this.
const MAX_RATIO: usize = 256;

pub(crate) fn pack(bytes: &[u8]) -> Result<Bytes, String> {
    check(bytes.len()).map(|()| lz4_flex::compress_prepend_size(bytes).into())
}

pub(crate) fn unpack(packed: &[u8]) -> Result<Vec<u8>, String> {
    let (size, _) = lz4_flex::block::uncompressed_size(packed).map_err(|error| error.to_string())?;
    check(size)?;
    if size / MAX_RATIO > packed.len() {
        return Err(format!("{} bytes cannot unpack to {size}", packed.len()));
    }
    lz4_flex::decompress_size_prepended(packed).map_err(|error| error.to_string())
}

fn check(size: usize) -> Result<(), String> {
    if size > Limits::FILE_BYTES {
        Err(format!("a snapshot of more than {} bytes", Limits::FILE_BYTES))
    } else {
        Ok(())
    }
}
