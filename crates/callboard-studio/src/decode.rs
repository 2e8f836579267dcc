//! Image files to pixels.

use std::io::Cursor;

use eframe::egui::{Color32, ColorImage};
use png::{ColorType, Decoder, Transformations};

/// The most that one image may take once unpacked.
const MAX_BYTES: usize = 256 << 20;

/// Decodes a PNG of any colour type. Its size is checked before any room is made for its pixels.
pub(crate) fn decode(bytes: &[u8], max_side: usize) -> Result<ColorImage, String> {
    let unreadable = |error| format!("it is not a readable PNG file: {error}");
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let (width, height) = (reader.info().width as usize, reader.info().height as usize);
    if width.max(height) > max_side {
        return Err(format!("it is {width}x{height}, and this display takes at most {max_side} pixels a side"));
    }
    if width.saturating_mul(height).saturating_mul(4) > MAX_BYTES {
        return Err(format!("it is {width}x{height}, which unpacks to more than the limit of {} MiB", MAX_BYTES >> 20));
    }

    let mut samples = vec![0; width * height * reader.output_color_type().0.samples()];
    let frame = reader.next_frame(&mut samples).map_err(unreadable)?;
    let pixel: fn(&[u8]) -> Color32 = match frame.color_type {
        ColorType::Grayscale => |s| Color32::from_gray(s[0]),
        ColorType::GrayscaleAlpha => |s| Color32::from_rgba_unmultiplied(s[0], s[0], s[0], s[1]),
        ColorType::Rgb => |s| Color32::from_rgb(s[0], s[1], s[2]),
        ColorType::Rgba => |s| Color32::from_rgba_unmultiplied(s[0], s[1], s[2], s[3]),
        ColorType::Indexed => return Err("its palette could not be expanded".into()),
    };
    let pixels = samples[..frame.buffer_size()].chunks_exact(frame.color_type.samples()).map(pixel).collect();
    Ok(ColorImage::new([frame.width as usize, frame.height as usize], pixels))
}

#[cfg(test)]
pub(crate) mod tests {
    use png::{BitDepth, Encoder};

    use super::*;

    pub(crate) fn png(width: u32, color: ColorType, depth: BitDepth, samples: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = Encoder::new(&mut bytes, width, 1);
        encoder.set_color(color);
        encoder.set_depth(depth);
        if color == ColorType::Indexed {
            encoder.set_palette(&[9, 9, 9, 255, 255, 255][..]);
            encoder.set_trns(&[0][..]);
        }
        encoder.write_header().unwrap().write_image_data(samples).unwrap();
        bytes
    }

    #[test]
    fn every_colour_type_decodes() {
        let (white, black, clear) = (Color32::WHITE, Color32::BLACK, Color32::TRANSPARENT);
        let cases: [(_, _, &[u8], _); 6] = [
            (ColorType::Grayscale, BitDepth::One, &[0b1000_0000], [white, black]),
            (ColorType::Grayscale, BitDepth::Sixteen, &[255, 255, 0, 0], [white, black]),
            (ColorType::GrayscaleAlpha, BitDepth::Eight, &[255, 255, 7, 0], [white, clear]),
            (ColorType::Indexed, BitDepth::Eight, &[1, 0], [white, clear]),
            (ColorType::Rgb, BitDepth::Eight, &[255, 0, 0, 0, 0, 255], [Color32::RED, Color32::BLUE]),
            (ColorType::Rgba, BitDepth::Eight, &[255, 0, 0, 255, 1, 2, 3, 0], [Color32::RED, clear]),
        ];
        for (color, depth, samples, expected) in cases {
            assert_eq!(decode(&png(2, color, depth, samples), 16).unwrap().pixels(), expected, "{color:?}");
        }
    }

    #[test]
    fn an_image_too_large_for_the_display_is_refused() {
        let wide = png(17, ColorType::Grayscale, BitDepth::Eight, &[0; 17]);
        assert!(decode(&wide, 16).unwrap_err().contains("at most 16 pixels"));
    }

    #[test]
    fn a_cut_or_foreign_file_is_refused() {
        let whole = png(2, ColorType::Rgb, BitDepth::Eight, &[1; 6]);
        for bytes in [&b"GIF89a and more"[..], &whole[..whole.len() / 2], &[]] {
            assert!(decode(bytes, 16).unwrap_err().contains("not a readable PNG"));
        }
    }
}
