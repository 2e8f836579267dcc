//! Image files to egui's images.

use callboard_2d::{Bitmap, UVec2};
use eframe::egui::ColorImage;

/// Refuses an image that the display cannot take before any room is made for its pixels.
pub(crate) fn decode(bytes: &[u8], max_side: usize) -> Result<ColorImage, String> {
    check_size(Bitmap::size_of(bytes).map_err(|error| error.to_string())?, max_side)?;
    let bitmap = Bitmap::decode(bytes).map_err(|error| error.to_string())?;
    Ok(ColorImage::from_rgba_unmultiplied(bitmap.size().to_array().map(|side| side as usize), bitmap.rgba()))
}

pub(crate) fn check_size(size: UVec2, max_side: usize) -> Result<(), String> {
    if size.max_element() as usize > max_side {
        return Err(format!("it is {}x{}, and this display takes at most {max_side} pixels a side", size.x, size.y));
    }
    Ok(())
}

#[cfg(test)]
pub(crate) mod tests {
    use eframe::egui::Color32;
    use png::{BitDepth, ColorType, Encoder};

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
        let cases: [(&[u8], _); 3] =
            [(b"GIF89a", "not a readable GIF"), (&whole[..whole.len() / 2], "not a readable PNG"), (&[], "empty file")];
        for (bytes, expected) in cases {
            assert!(decode(bytes, 16).unwrap_err().contains(expected));
        }
    }
}
