//! Tiled's transparent colour, which stands in for an alpha channel in older art.

use std::io::Cursor;

use callboard_2d::Color;
use png::{BitDepth, ColorType, Decoder, Encoder, Transformations};

/// A PNG file like this one, in which every pixel of the colour is clear. Its pixels may take `room` bytes.
pub(crate) fn cleared(file: &[u8], key: Color, room: &mut u64) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let mut decoder = Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
    let mut reader = decoder.read_info()?;
    let (width, height) = reader.info().size();
    let bytes = (u64::from(width) * u64::from(height)).saturating_mul(4);
    *room = room.checked_sub(bytes).ok_or("its pixels are past the import's size limit")?;

    let mut samples = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
    let frame = reader.next_frame(&mut samples)?;
    for pixel in samples.chunks_exact_mut(frame.color_type.samples()) {
        match pixel {
            [r, g, b, alpha] if [*r, *g, *b] == [key.r, key.g, key.b] => *alpha = 0,
            [gray, alpha] if [*gray; 3] == [key.r, key.g, key.b] => *alpha = 0,
            _ => {}
        }
    }
    let mut out = Vec::new();
    let mut encoder = Encoder::new(&mut out, frame.width, frame.height);
    encoder.set_color(if frame.color_type.samples() == 2 { ColorType::GrayscaleAlpha } else { ColorType::Rgba });
    encoder.set_depth(BitDepth::Eight);
    encoder.set_compression(png::Compression::Fastest);
    encoder.write_header()?.write_image_data(&samples[..frame.buffer_size()])?;
    Ok(out)
}
