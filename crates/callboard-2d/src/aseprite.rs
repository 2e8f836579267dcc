//! The framing of an Aseprite file: its frames and their chunks. The offsets are those of Aseprite's `ase-file-specs.md`.

use glam::{UVec2, uvec2};

pub(crate) const FILE_HEADER: usize = 128;
pub(crate) const FRAME_HEADER: usize = 16;
const CHUNK_HEADER: usize = 6;

pub(crate) const CEL: u16 = 0x2005;

/// The file ends before something that it declares.
pub(crate) struct StopsShort;

type Result<T> = std::result::Result<T, StopsShort>;

pub(crate) fn from(bytes: &[u8], at: usize) -> Result<&[u8]> {
    bytes.get(at..).ok_or(StopsShort)
}

pub(crate) fn array<const N: usize>(bytes: &[u8], at: usize) -> Result<[u8; N]> {
    from(bytes, at)?.first_chunk().copied().ok_or(StopsShort)
}

pub(crate) fn word(bytes: &[u8], at: usize) -> Result<u16> {
    array(bytes, at).map(u16::from_le_bytes)
}

pub(crate) fn dword(bytes: &[u8], at: usize) -> Result<u32> {
    array(bytes, at).map(u32::from_le_bytes)
}

pub(crate) fn has_signature(file: &[u8]) -> bool {
    matches!(word(file, 4), Ok(0xa5e0))
}

pub(crate) fn size(file: &[u8]) -> Result<UVec2> {
    Ok(uvec2(word(file, 8)?.into(), word(file, 10)?.into()))
}

pub(crate) struct Frame<'a> {
    pub header: [u8; FRAME_HEADER],
    pub chunks: Vec<Chunk<'a>>,
}

pub(crate) struct Chunk<'a> {
    pub kind: u16,
    pub body: &'a [u8],
}

/// Up to `most` frames, from the first.
pub(crate) fn frames(file: &[u8], most: u16) -> Result<Vec<Frame<'_>>> {
    let (mut rest, mut frames) = (from(file, FILE_HEADER)?, Vec::new());
    for _ in 0..word(file, 6)?.min(most) {
        let header = array(rest, 0)?;
        let count = match dword(&header, 12)? {
            0 => word(&header, 6)?.into(),
            count => count,
        };
        let mut chunks = Vec::new();
        rest = from(rest, FRAME_HEADER)?;
        for _ in 0..count {
            let (chunk, after) = rest.split_at_checked(dword(rest, 0)? as usize).ok_or(StopsShort)?;
            chunks.push(Chunk { kind: word(chunk, 4)?, body: from(chunk, CHUNK_HEADER)? });
            rest = after;
        }
        frames.push(Frame { header, chunks });
    }
    Ok(frames)
}
