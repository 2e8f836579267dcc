//! Image files to pixels. The window, the editor and the importer all decode here, so they agree on every file.

mod aseprite;

use std::{fmt, io::Cursor};

use glam::UVec2;
use image::{ImageFormat, ImageReader};

use crate::draw::size_error;

/// The pixels of a PNG, JPEG, GIF, BMP, WebP or Aseprite file. Of an animation, it is one frame.
///
/// A [`Painter`](crate::Painter) of your own can make its textures from one. It needs the feature `decode`.
#[derive(Clone, PartialEq, Eq)]
pub struct Bitmap {
    size: UVec2,
    rgba: Vec<u8>,
}

/// Why an image file cannot be drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    /// It is not in a format that is drawn. The text says what it is.
    #[error("it is {0}; save it as PNG, JPEG, GIF, BMP, WebP or Aseprite")]
    Unsupported(String),
    /// It is the note that Git LFS leaves in the place of a file that it has not fetched.
    #[error("it is a Git LFS pointer; run `git lfs pull` to get the file")]
    NotFetched,
    /// It is past a limit. The text says which.
    #[error("{0}")]
    TooLarge(String),
    /// It begins as an image does, but cannot be read to its end.
    #[error("it is not a readable {format} file: {cause}")]
    #[non_exhaustive]
    Broken {
        /// The name of its format, such as `PNG`.
        format: &'static str,
        /// What the decoder met.
        cause: String,
    },
}

impl Bitmap {
    /// The most pixels along one side, which is the largest texture that most graphics cards take.
    pub const MAX_SIDE: u32 = crate::draw::MAX_SIDE;

    /// Decodes a file, whose format is told from its first bytes.
    ///
    /// One that is over [`MAX_SIDE`](Self::MAX_SIDE), or 256 MiB once unpacked, is refused before any of it is unpacked.
    pub fn decode(file: &[u8]) -> Result<Self, ImageError> {
        let format = Self::checked_format(file)?;
        let pixels = match format {
            Format::Aseprite => aseprite::frames(file, 1)?.remove(0),
            Format::Common(ImageFormat::Jpeg, _) if !jpeg_is_whole(file) => return Err(format.broken("it stops short")),
            Format::Common(common, _) => {
                let decoded = ImageReader::with_format(Cursor::new(file), common).decode();
                decoded.map_err(|error| format.broken(error))?.into_rgba8()
            }
        };
        Ok(Self::of(pixels))
    }

    /// Every frame of an Aseprite file, with its visible layers blended. Any other file has one frame.
    ///
    /// The limits of [`decode`](Self::decode) hold for all frames together.
    pub fn frames(file: &[u8]) -> Result<Vec<Self>, ImageError> {
        match Self::checked_format(file)? {
            Format::Aseprite => Ok(aseprite::frames(file, u16::MAX)?.into_iter().map(Self::of).collect()),
            Format::Common(..) => Ok(vec![Self::decode(file)?]),
        }
    }

    fn of(pixels: image::RgbaImage) -> Self {
        Self { size: pixels.dimensions().into(), rgba: pixels.into_raw() }
    }

    fn checked_format(file: &[u8]) -> Result<Format, ImageError> {
        let (format, size) = (Format::of(file)?, Self::size_of(file)?);
        match size_error(size.x.into(), size.y.into()) {
            Some(error) => Err(ImageError::TooLarge(error)),
            None if size.min_element() == 0 => Err(format.broken("it has no pixels")),
            None => Ok(format),
        }
    }

    /// The width and height that a file's header gives. No pixel is decoded.
    #[doc(hidden)]
    pub fn size_of(file: &[u8]) -> Result<UVec2, ImageError> {
        match Format::of(file)? {
            Format::Aseprite => Ok(crate::aseprite::size(file)?),
            format @ Format::Common(common, _) if !common.reading_enabled() => {
                Err(format.broken("this build lacks callboard's feature `decode`"))
            }
            format @ Format::Common(common, _) => {
                let size = ImageReader::with_format(Cursor::new(file), common).into_dimensions();
                size.map(UVec2::from).map_err(|error| format.broken(error))
            }
        }
    }

    /// Its width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Red, green, blue and alpha for each pixel, in rows from the top. The colours are not multiplied by alpha.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    /// The same, for a caller that will change or keep them.
    #[doc(hidden)]
    pub fn into_rgba(self) -> Vec<u8> {
        self.rgba
    }
}

impl fmt::Debug for Bitmap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Bitmap").field("size", &self.size).finish_non_exhaustive()
    }
}

#[derive(Clone, Copy)]
enum Format {
    /// One that the `image` crate reads, and its name.
    Common(ImageFormat, &'static str),
    Aseprite,
}

impl Format {
    fn of(file: &[u8]) -> Result<Self, ImageError> {
        let unsupported = |what: &str| Err(ImageError::Unsupported(what.into()));
        match image::guess_format(file) {
            Ok(format @ ImageFormat::Png) => Ok(Self::Common(format, "PNG")),
            Ok(format @ ImageFormat::Gif) => Ok(Self::Common(format, "GIF")),
            // An Aseprite file begins with its length, which may look like one of the shorter signatures.
            _ if crate::aseprite::has_signature(file) => Ok(Self::Aseprite),
            Ok(format @ ImageFormat::Jpeg) => Ok(Self::Common(format, "JPEG")),
            Ok(format @ ImageFormat::Bmp) => Ok(Self::Common(format, "BMP")),
            Ok(format @ ImageFormat::WebP) => Ok(Self::Common(format, "WebP")),
            Ok(other) => unsupported(&format!("in the format {}", format!("{other:?}").to_uppercase())),
            Err(_) if file.is_empty() => unsupported("an empty file"),
            Err(_) if file.starts_with(b"version https://git-lfs") => Err(ImageError::NotFetched),
            Err(_) => unsupported("in no image format that can be drawn"),
        }
    }

    fn broken(self, cause: impl fmt::Display) -> ImageError {
        let format = if let Self::Common(_, name) = self { name } else { "Aseprite" };
        ImageError::Broken { format, cause: cause.to_string() }
    }
}

/// Whether a JPEG file has its end marker. The decoder would fill the rest of a cut file with grey and say nothing.
fn jpeg_is_whole(file: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    // The segments before the scan are passed over by their lengths, since a thumbnail in one has an end of its own.
    let mut rest = file.get(2..).unwrap_or_default();
    loop {
        rest = match rest {
            [0xff, START_OF_SCAN, scan @ ..] => return scan.windows(2).any(|pair| pair == END_OF_IMAGE),
            [0xff, 0xc0..=0xfe, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([*high, *low]))..).unwrap_or_default()
            }
            [_padding, after @ ..] => after,
            [] => return false,
        };
    }
}
