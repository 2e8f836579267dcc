//! Writes small Aseprite files for the tests, as `ase-file-specs.md` lays them out.

fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn longs(longs: &[i32]) -> Vec<u8> {
    longs.iter().flat_map(|long| long.to_le_bytes()).collect()
}

fn string(text: &str) -> Vec<u8> {
    [&words(&[text.len() as u16]), text.as_bytes()].concat()
}

fn chunk(kind: u16, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [longs(&[body.len() as i32 + 6]), words(&[kind]), body].concat()
}

/// One opaque pixel of this red, at `x` in the top row.
pub fn cel(x: u16, red: u8) -> Vec<u8> {
    chunk(0x2005, &[&words(&[0, x, 0]), &[255], &[0; 9], &words(&[1, 1]), &[red, 0, 0, 255]])
}

pub fn linked_cel(x: u16, frame: u16) -> Vec<u8> {
    chunk(0x2005, &[&words(&[0, x, 0]), &[255], &words(&[1]), &[0; 7], &words(&[frame])])
}

pub fn user_data(text: &str) -> Vec<u8> {
    chunk(0x2020, &[&longs(&[1]), &string(text)])
}

/// Each has a name, its first and last frame, a direction and a count of repeats.
pub fn tags(tags: &[(&str, u16, u16, u8, u16)]) -> Vec<u8> {
    let each = tags.iter().flat_map(|&(name, first, last, direction, repeats)| {
        [words(&[first, last]), vec![direction], words(&[repeats]), vec![0; 10], string(name)].concat()
    });
    chunk(0x2018, &[&words(&[tags.len() as u16]), &[0; 8], &each.collect::<Vec<_>>()])
}

/// Each key is a frame, a box, and a pivot.
pub fn slice(name: &str, keys: &[[i32; 7]]) -> Vec<u8> {
    chunk(0x2022, &[&longs(&[keys.len() as i32, 2, 0]), &string(name), &longs(keys.as_flattened())])
}

/// A sprite with one layer. Each frame has its milliseconds and its chunks.
pub fn file([width, height]: [u16; 2], frames: &[(u16, Vec<Vec<u8>>)]) -> Vec<u8> {
    let mut layer = Some(chunk(0x2004, &[&words(&[3, 0, 0, 0, 0, 0]), &[255, 0, 0, 0], &string("only")]));
    let mut file = words(&[0, 0, 0xa5e0, frames.len() as u16, width, height, 32, 1, 0, 100]);
    file.resize(128, 0);
    for (millis, chunks) in frames {
        let chunks: Vec<_> = layer.take().into_iter().chain(chunks.clone()).collect();
        let (count, body) = (chunks.len(), chunks.concat());
        let header =
            [longs(&[body.len() as i32 + 16]), words(&[0xf1fa, count as u16, *millis, 0]), longs(&[count as i32])];
        file.extend([header.concat(), body].concat());
    }
    file
}

/// Four frames of 4 by 2, in which a pixel moves to the right and then comes back.
pub fn knight() -> Vec<u8> {
    let all =
        [("walk", 0, 2, 0, 0), ("back", 0, 2, 1, 0), ("sway", 0, 2, 2, 0), ("nod", 0, 2, 3, 2), ("swing", 1, 3, 0, 1)];
    let blade = slice("blade", &[[2, 3, 0, 5, 1, 1, 1], [3, 0, 0, 0, 0, 0, 0]]);
    let first = vec![tags(&all), user_data("of a tag"), blade, user_data("of a slice"), cel(0, 10)];
    let frames = [
        (50, first),
        (50, vec![cel(1, 20)]),
        (100, vec![cel(2, 30), user_data("hit, whoosh")]),
        (50, vec![linked_cel(1, 1)]),
    ];
    file([4, 2], &frames)
}
