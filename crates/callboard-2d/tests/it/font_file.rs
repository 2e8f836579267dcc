//! Writes small TrueType files for the tests.

/// A pixel font with lines of five pixels, of which four are above the baseline. Each glyph is rows of `#` and `.`,
/// and a pixel is `unit` of the font's units.
pub fn pixel_font(unit: f32, glyphs: &[(char, &[&str])]) -> Vec<u8> {
    let words = |words: &[i32]| words.iter().flat_map(|&word| (word as u16).to_be_bytes()).collect::<Vec<_>>();
    let longs = |longs: &[usize]| longs.iter().flat_map(|&long| (long as u32).to_be_bytes()).collect::<Vec<_>>();
    let units = |pixels: i32| (pixels as f32 * unit).round() as i32;

    let (mut glyf, mut loca, mut hmtx, mut groups) = (Vec::new(), vec![0, 0], vec![units(2), 0], Vec::new());
    for (&(character, rows), id) in glyphs.iter().zip(1..) {
        let mut corners = Vec::new();
        for (row, top) in rows.iter().zip((-9..=4).rev()) {
            for (_, x) in row.chars().zip(0..).filter(|&(pixel, _)| pixel == '#') {
                corners.extend([(x, top - 1), (x, top), (x + 1, top), (x + 1, top - 1)]);
            }
        }
        let width = rows[0].len() as i32;
        if !corners.is_empty() {
            let squares = corners.len() as i32 / 4;
            glyf.extend(words(&[squares, 0, units(-1), units(width), units(4)]));
            glyf.extend(words(&(0..squares).map(|square| square * 4 + 3).chain([0]).collect::<Vec<_>>()));
            glyf.extend(vec![1; corners.len()]);
            for axis in [|corner: &(i32, i32)| corner.0, |corner: &(i32, i32)| corner.1] {
                let places: Vec<_> = [0].into_iter().chain(corners.iter().map(axis).map(units)).collect();
                glyf.extend(words(&places.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>()));
            }
        }
        loca.push(glyf.len());
        hmtx.extend([units(width + 1), 0]);
        groups.push([character as usize, character as usize, id]);
    }
    groups.sort_unstable();
    let count = glyphs.len() as i32 + 1;
    let subtable = longs(&[&[16 + 12 * groups.len(), 0, groups.len()], groups.as_flattened()].concat());
    let head = [&[1, 0, 1, 0, 0, 0, 0x5f0f, 0x3cf5, 0, units(6)][..], &[0; 15], &[1, 0]].concat();
    let tables = [
        (b"cmap", [words(&[0, 1, 3, 10, 0, 12, 12, 0]), subtable].concat()),
        (b"glyf", glyf),
        (b"head", words(&head)),
        (b"hhea", words(&[&[1, 0, units(4), units(-1)][..], &[0; 13], &[count]].concat())),
        (b"hmtx", words(&hmtx)),
        (b"loca", longs(&loca)),
        (b"maxp", words(&[&[1, 0, count, 256, 64][..], &[0; 11]].concat())),
    ];
    let (mut file, mut body) = (words(&[1, 0, tables.len() as i32, 0, 0, 0]), Vec::new());
    for (tag, table) in &tables {
        file.extend([&tag[..], &longs(&[0, 12 + 16 * tables.len() + body.len(), table.len()])].concat());
        body.extend(table);
        body.resize(body.len().next_multiple_of(4), 0);
    }
    [file, body].concat()
}
