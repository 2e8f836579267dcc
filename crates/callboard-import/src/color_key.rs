//! Tiled's transparent colour, which stands in for an alpha channel in older art.

use callboard_2d::{Bitmap, Color};

/// A PNG file of this image, in which every pixel of the colour is clear. Its pixels may take `room` bytes.
pub(crate) fn cleared(file: &[u8], key: Color, room: &mut u64) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let bitmap = Bitmap::decode(file)?;
    *room = room.checked_sub(bitmap.rgba().len() as u64).ok_or("its pixels are past the import's size limit")?;
    let (size, mut rgba) = (bitmap.size(), bitmap.into_rgba());
    for [r, g, b, alpha] in rgba.as_chunks_mut().0 {
        if [*r, *g, *b] == [key.r, key.g, key.b] {
            *alpha = 0;
        }
    }
    let mut out = Vec::new();
    let mut encoder = png::Encoder::new(&mut out, size.x, size.y);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fastest);
    encoder.write_header()?.write_image_data(&rgba)?;
    Ok(out)
}
