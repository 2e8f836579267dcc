//! The pixels of an Aseprite file.
//!
//! The `ah-asefile` crate blends the layers. It trusts every size in a file and unpacks all frames, so it is given a
//! copy with only the chunks that the wanted frames are drawn from, once their sizes have been checked. The offsets here
//! are those of Aseprite's `ase-file-specs.md`.

use std::io::{self, Read};
use std::panic::catch_unwind;

use ah_asefile::AsepriteFile;
use callboard_core::Limits;
use image::RgbaImage;

use super::{Format, ImageError};
use crate::aseprite::{self, CEL, FILE_HEADER, FRAME_HEADER, StopsShort, array, dword, from, word};

const OLD_PALETTE: u16 = 0x0004;
const OLDER_PALETTE: u16 = 0x0011;
const LAYER: u16 = 0x2004;
const PALETTE: u16 = 0x2019;
const TILESET: u16 = 0x2023;

type Result<T> = std::result::Result<T, ImageError>;

fn broken(cause: impl std::fmt::Display) -> ImageError {
    Format::Aseprite.broken(cause)
}

impl From<StopsShort> for ImageError {
    fn from(StopsShort: StopsShort) -> Self {
        broken("it stops short")
    }
}

/// The product of a width and the height that follows it.
fn area(bytes: &[u8], at: usize) -> Result<u64> {
    Ok(u64::from(word(bytes, at)?) * u64::from(word(bytes, at + 2)?))
}

/// At least one frame, and at most `most`.
pub(super) fn frames(file: &[u8], most: u16) -> Result<Vec<RgbaImage>> {
    let copy = checked_copy(file, most)?;
    let draw = |sprite: AsepriteFile| (0..sprite.num_frames()).map(|frame| sprite.frame(frame).image()).collect();
    // The crate still panics on some damage, such as a tile that its tileset lacks.
    let drawn = catch_unwind(|| AsepriteFile::read(&copy[..]).map(draw));
    drawn.map_err(|_| broken("its layers do not fit together"))?.map_err(broken)
}

fn checked_copy(file: &[u8], most: u16) -> Result<Vec<u8>> {
    let (mut copy, frames) = (array::<FILE_HEADER>(file, 0)?.to_vec(), aseprite::frames(file, most)?);
    if frames.is_empty() {
        return Err(broken("it has no frames"));
    }
    copy[6..8].copy_from_slice(&(frames.len() as u16).to_le_bytes());
    // Editors draw every pixel square, and the crate refuses any other shape.
    copy[34..36].fill(1);
    let mut sizes = Sizes { bytes_per_pixel: (word(file, 12)? / 8).into(), ..Sizes::default() };
    sizes.add_pixels(area(file, 8)? * (frames.len() as u64 - 1))?;
    for (mut frame, number) in frames.into_iter().zip(0..) {
        let (mut chunks, mut kept) = (Vec::new(), 0_u32);
        for chunk in &frame.chunks {
            match chunk.kind {
                OLD_PALETTE | OLDER_PALETTE | PALETTE => {}
                LAYER => sizes.layers += 1,
                CEL => sizes.check_cel(chunk.body, number)?,
                TILESET => sizes.check_tileset(chunk.body)?,
                _ => continue,
            }
            chunks.extend((chunk.body.len() as u32 + 6).to_le_bytes());
            chunks.extend(chunk.kind.to_le_bytes());
            chunks.extend_from_slice(chunk.body);
            kept += 1;
        }
        frame.header[..4].copy_from_slice(&((FRAME_HEADER + chunks.len()) as u32).to_le_bytes());
        frame.header[6..8].fill(0);
        frame.header[12..].copy_from_slice(&kept.to_le_bytes());
        copy.extend(frame.header);
        copy.extend(chunks);
    }
    Ok(copy)
}

/// What the chunks so far have declared.
#[derive(Default)]
struct Sizes {
    bytes_per_pixel: u64,
    layers: usize,
    /// The pixels of each cel that has its own, by layer and frame.
    cels: std::collections::BTreeMap<(u16, u16), u64>,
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

    fn check_cel(&mut self, cel: &[u8], frame: u16) -> Result<()> {
        const RAW: u16 = 0;
        const LINKED: u16 = 1;
        const COMPRESSED: u16 = 2;
        const TILE_MAP: u16 = 3;
        let (layer, kind) = (word(cel, 0)?, word(cel, 7)?);
        if usize::from(layer) >= self.layers {
            return Err(broken("a cel is in no layer"));
        }
        let pixels = match kind {
            RAW | COMPRESSED => area(cel, 16)?,
            TILE_MAP => area(cel, 16)? * self.largest_tile.max(1),
            LINKED => *self.cels.get(&(layer, word(cel, 16)?)).ok_or_else(|| broken("a cel is linked to none"))?,
            _ => return Err(broken("a cel has no pixels")),
        };
        self.add_pixels(pixels)?;
        if kind != LINKED {
            self.cels.insert((layer, frame), pixels);
        }
        match kind {
            COMPRESSED => check_length(from(cel, 20)?, pixels * self.bytes_per_pixel),
            TILE_MAP => check_length(from(cel, 48)?, area(cel, 16)? * 4),
            _ => Ok(()),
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
