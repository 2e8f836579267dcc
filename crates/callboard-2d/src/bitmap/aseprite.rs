//! The first frame of an Aseprite file.
//!
//! The `ah-asefile` crate blends the layers. It trusts every size in a file and unpacks all frames, so it is given a
//! copy with only the chunks that the first frame is drawn from, once their sizes have been checked. The offsets here
//! are those of Aseprite's `ase-file-specs.md`.

use std::io::{self, Read};
use std::panic::catch_unwind;

use ah_asefile::AsepriteFile;
use callboard_core::Limits;
use glam::{UVec2, uvec2};
use image::RgbaImage;

use super::{Format, ImageError};

const FILE_HEADER: usize = 128;
const FRAME_HEADER: usize = 16;
const CHUNK_HEADER: usize = 6;

const OLD_PALETTE: u16 = 0x0004;
const OLDER_PALETTE: u16 = 0x0011;
const LAYER: u16 = 0x2004;
const CEL: u16 = 0x2005;
const PALETTE: u16 = 0x2019;
const TILESET: u16 = 0x2023;

type Result<T> = std::result::Result<T, ImageError>;

fn broken(cause: impl std::fmt::Display) -> ImageError {
    Format::Aseprite.broken(cause)
}

fn from(bytes: &[u8], at: usize) -> Result<&[u8]> {
    bytes.get(at..).ok_or_else(|| broken("it stops short"))
}

fn array<const N: usize>(bytes: &[u8], at: usize) -> Result<[u8; N]> {
    from(bytes, at)?.first_chunk().copied().ok_or_else(|| broken("it stops short"))
}

fn word(bytes: &[u8], at: usize) -> Result<u16> {
    array(bytes, at).map(u16::from_le_bytes)
}

fn dword(bytes: &[u8], at: usize) -> Result<u32> {
    array(bytes, at).map(u32::from_le_bytes)
}

/// The product of a width and the height that follows it.
fn area(bytes: &[u8], at: usize) -> Result<u64> {
    Ok(u64::from(word(bytes, at)?) * u64::from(word(bytes, at + 2)?))
}

pub(super) fn has_signature(file: &[u8]) -> bool {
    word(file, 4) == Ok(0xa5e0)
}

pub(super) fn size(file: &[u8]) -> Result<UVec2> {
    Ok(uvec2(word(file, 8)?.into(), word(file, 10)?.into()))
}

pub(super) fn first_frame(file: &[u8]) -> Result<RgbaImage> {
    let copy = checked_copy(file)?;
    // The crate still panics on some damage, such as a tile that its tileset lacks.
    let drawn = catch_unwind(|| AsepriteFile::read(&copy[..]).map(|sprite| sprite.frame(0).image()));
    drawn.map_err(|_| broken("its layers do not fit together"))?.map_err(broken)
}

fn checked_copy(file: &[u8]) -> Result<Vec<u8>> {
    let mut copy = array::<{ FILE_HEADER + FRAME_HEADER }>(file, 0)?.to_vec();
    let frame = &file[FILE_HEADER..];
    let chunk_count = match dword(frame, 12)? {
        0 => word(frame, 6)?.into(),
        count => count,
    };
    let mut sizes = Sizes { bytes_per_pixel: (word(file, 12)? / 8).into(), ..Sizes::default() };
    let (mut rest, mut kept) = (&frame[FRAME_HEADER..], 0_u32);
    for _ in 0..chunk_count {
        let (chunk, after) = rest.split_at_checked(dword(rest, 0)? as usize).ok_or_else(|| broken("it stops short"))?;
        rest = after;
        match word(chunk, 4)? {
            OLD_PALETTE | OLDER_PALETTE | PALETTE => {}
            LAYER => sizes.layers += 1,
            CEL => sizes.check_cel(&chunk[CHUNK_HEADER..])?,
            TILESET => sizes.check_tileset(&chunk[CHUNK_HEADER..])?,
            _ => continue,
        }
        copy.extend_from_slice(chunk);
        kept += 1;
    }
    // One frame, of these chunks. Editors draw every pixel square, and the crate refuses any other shape.
    let frame_length = (copy.len() - FILE_HEADER) as u32;
    copy[6..8].copy_from_slice(&1_u16.to_le_bytes());
    copy[34..36].fill(1);
    copy[FILE_HEADER..][..4].copy_from_slice(&frame_length.to_le_bytes());
    copy[FILE_HEADER..][6..8].fill(0);
    copy[FILE_HEADER..][12..16].copy_from_slice(&kept.to_le_bytes());
    Ok(copy)
}

/// What the chunks so far have declared.
#[derive(Default)]
struct Sizes {
    bytes_per_pixel: u64,
    layers: usize,
    /// The pixels in the largest tile.
    largest_tile: u64,
    /// The pixels that will be unpacked or drawn.
    pixels: u64,
}

impl Sizes {
    fn add_pixels(&mut self, count: u64) -> Result<()> {
        self.pixels = self.pixels.saturating_add(count);
        if self.pixels > Limits::FILE_BYTES as u64 / 4 {
            let limit = Limits::FILE_BYTES >> 20;
            return Err(ImageError::TooLarge(format!("its layers unpack to more than the limit of {limit} MiB")));
        }
        Ok(())
    }

    fn check_cel(&mut self, cel: &[u8]) -> Result<()> {
        const RAW: u16 = 0;
        const COMPRESSED: u16 = 2;
        const TILE_MAP: u16 = 3;
        if usize::from(word(cel, 0)?) >= self.layers {
            return Err(broken("a cel is in no layer"));
        }
        match word(cel, 7)? {
            RAW => self.add_pixels(area(cel, 16)?),
            COMPRESSED => {
                self.add_pixels(area(cel, 16)?)?;
                check_length(from(cel, 20)?, area(cel, 16)? * self.bytes_per_pixel)
            }
            TILE_MAP => {
                self.add_pixels(area(cel, 16)? * self.largest_tile.max(1))?;
                check_length(from(cel, 48)?, area(cel, 16)? * 4)
            }
            // A linked cel refers to an earlier frame, so the first has none.
            _ => Err(broken("a cel of its first frame has no pixels")),
        }
    }

    fn check_tileset(&mut self, tileset: &[u8]) -> Result<()> {
        const LINKS_TO_A_FILE: u32 = 1;
        const HAS_TILES: u32 = 2;
        let (flags, tile) = (dword(tileset, 4)?, area(tileset, 12)?);
        if flags & HAS_TILES == 0 {
            return Err(broken("a tileset is kept in another file"));
        }
        let pixels = tile * u64::from(dword(tileset, 8)?);
        self.largest_tile = self.largest_tile.max(tile);
        self.add_pixels(pixels)?;
        let after_name = 34 + usize::from(word(tileset, 32)?);
        let link = if flags & LINKS_TO_A_FILE == 0 { 0 } else { 8 };
        check_length(from(tileset, after_name + link + 4)?, pixels * self.bytes_per_pixel)
    }
}

/// Unpacks zlib data without keeping it, to see that it is as long as its chunk says.
fn check_length(packed: &[u8], declared: u64) -> Result<()> {
    let mut unpacked = flate2::bufread::ZlibDecoder::new(packed).take(declared + 1);
    match io::copy(&mut unpacked, &mut io::sink()).map_err(broken)? {
        length if length == declared => Ok(()),
        _ => Err(broken("a layer's pixels do not match its size")),
    }
}
