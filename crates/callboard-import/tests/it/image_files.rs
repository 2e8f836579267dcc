//! The images of a level: every format that is drawn, their real sizes, and those that are refused.

use std::io::Write;

use image::ImageFormat;

use crate::{pictures::Picture, support::*};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn halves(x: u32, _: u32) -> [u8; 3] {
    if x < 16 { [255, 0, 0] } else { [0, 0, 255] }
}

/// An Aseprite file of 32 by 16 with one layer, whose cel says that it is of `cel_size` and holds [`halves`].
fn aseprite(cel_size: [u16; 2]) -> Vec<u8> {
    let words = |words: &[u16]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let sized = |rest: Vec<u8>| [&(rest.len() as u32 + 4).to_le_bytes()[..], &rest].concat();
    let layer = sized([words(&[0x2004, 1, 0, 0, 0, 0, 0]), vec![255, 0, 0, 0], words(&[0])].concat());
    let start = [words(&[0x2005, 0, 0, 0]), vec![255], words(&[2]), vec![0; 7], words(&cel_size)].concat();
    let mut cel = flate2::write::ZlibEncoder::new(start, flate2::Compression::fast());
    for pixel in 0..32 * 16 {
        cel.write_all(&if pixel % 32 < 16 { RED } else { BLUE }).unwrap();
    }
    let of_a_later_version = sized(words(&[0x2fff, 1]));
    let frame =
        sized([words(&[0xf1fa, 3, 100, 0, 3, 0]), layer, of_a_later_version, sized(cel.finish().unwrap())].concat());
    let mut header = words(&[0xa5e0, 1, 32, 16, 32, 1]);
    header.resize(124, 0);
    sized([header, frame].concat())
}

fn every_format() -> Vec<(&'static str, Vec<u8>)> {
    let common = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::Bmp, ImageFormat::WebP];
    let files = common.map(|format| (format.extensions_str()[0], image_file(format, [32, 16], halves)));
    files.into_iter().chain([("aseprite", aseprite([32, 16]))]).collect()
}

/// Imports a Tiled map and an LDtk project, which both put the sheet's second tile at (0, 0) and its first beside it.
fn import_both(extension: &str, sheet: &[u8]) -> [Result<(Imported, Picture), String>; 2] {
    let (folder, name) = (tempfile::tempdir().unwrap(), format!("sheet.{extension}"));
    let map = tmx(&format!(r#"{SHEET}<layer><data encoding="csv">2,1,0,0,0,0</data></layer>"#));
    let stamps = json!({"gridTiles": [{"px": [0, 0], "src": [16, 0]}, {"px": [16, 0], "src": [0, 0]}]});
    let project = project(json!([level("Cave", [0, 0], json!([layer("Tiles", stamps)]))])).to_string();
    std::fs::write(folder.path().join(&name), sheet).unwrap();
    [("a.tmx", map.replace("sheet.png", &name)), ("a.ldtk", project.replace("art/sheet.png", &name))].map(
        |(file, text)| {
            write(folder.path(), &[(file, &text)]);
            let imported = Import::file(folder.path().join(file)).add_to(&game()).map_err(|error| error.to_string())?;
            let picture = Picture::of(imported.app(), Rect::new(0.0, 0.0, 32.0, 16.0));
            Ok((imported, picture))
        },
    )
}

/// JPEG changes colours a little.
fn is_near(found: [u8; 4], expected: [u8; 4]) -> bool {
    found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) < 12)
}

#[test]
fn a_sheet_in_any_format_of_the_editors_is_drawn() {
    for (extension, sheet) in every_format() {
        for (imported, picture) in import_both(extension, &sheet).map(Result::unwrap) {
            assert_eq!(warnings(&imported), [""; 0]);
            assert!(is_near(picture.at(8, 8), BLUE) && is_near(picture.at(24, 8), RED), "{extension}");
        }
    }
    let sheet = Bitmap::decode(&std::fs::read(case("notpng/sheet.jpg")).unwrap()).unwrap();
    for file in ["notpng/map.tmx", "notpng/world.ldtk"] {
        let app = Import::file(case(file)).add_to(&game()).unwrap().into_app();
        assert_eq!(Picture::of(&app, Rect::new(0.0, 0.0, 32.0, 16.0)).at(0, 0), sheet.rgba()[..4]);
    }
}

#[test]
fn an_image_that_cannot_be_drawn_is_refused_by_name_when_its_level_is_imported() {
    let declaring = |width: u32, height: u32| {
        let mut file = Vec::new();
        let mut writer = png::Encoder::new(&mut file, width, height).write_header().unwrap();
        writer.write_chunk(png::chunk::IDAT, &[0]).unwrap();
        drop(writer);
        file
    };
    let mut cases = vec![
        ("tiff", b"II*\0and so on".to_vec(), "TIFF"),
        ("svg", b"<svg/>".to_vec(), "no image format"),
        ("png", Vec::new(), "empty"),
        ("png", b"version https://git-lfs.github.com/spec/v1".to_vec(), "git lfs pull"),
        ("png", declaring(40_000, 16), "16384 pixels a side"),
        ("png", declaring(16_000, 16_000), "256 MiB"),
        ("aseprite", aseprite([65_535, 65_535]), "256 MiB"),
        ("aseprite", aseprite([2, 2]), "do not match"),
    ];
    for (extension, file) in every_format() {
        cases.push((extension, file[..file.len() - file.len() / 5].to_vec(), "not a readable"));
    }
    for (extension, file, cause) in cases {
        for result in import_both(extension, &file) {
            let error =
                result.err().unwrap_or_else(|| panic!("a .{extension} was taken, and not refused as {cause:?}"));
            assert_mentions(&error, &[&format!("\"sheet.{extension}\" cannot be drawn"), cause]);
        }
    }
}

#[test]
fn a_damaged_image_is_decoded_or_refused_and_never_panics() {
    let mut dice = Rng::new(3, 0);
    for (_, whole) in every_format() {
        for _ in 0..60 {
            let mut file = whole.clone();
            file[dice.below(whole.len().min(300) as u32) as usize] ^= 1 << dice.below(8);
            // A large canvas is sound, and only slow.
            if Bitmap::size_of(&file).is_ok_and(|size| size.max_element() < 1000)
                && let Ok(bitmap) = Bitmap::decode(&file)
            {
                assert_eq!(bitmap.rgba().len(), 4 * bitmap.size().element_product() as usize);
            }
        }
    }
}

#[test]
fn the_real_image_decides_how_a_sheet_is_cut() {
    let imported = Import::file(case("grown/map.tmx")).add_to(&game()).unwrap();
    let picture = Picture::of(imported.app(), Rect::new(0.0, 0.0, 32.0, 16.0));
    assert_eq!((warnings(&imported), picture.at(8, 8), picture.at(24, 8)), (vec![], RED, [255, 255, 0, 255]));

    // The files say 64 by 32. In the real sheet, which has one column, Tiled's second tile is below the first.
    let narrow = image_file(ImageFormat::Png, [16, 32], |x, y| halves(y, x));
    let map = tmx(&format!(r#"{SHEET}<layer><data encoding="csv">2,0,0,0,0,0</data></layer>"#));
    let stamps = json!([layer("Tiles", json!({"gridTiles": [{"px": [0, 0], "src": [16, 0]}]}))]);
    let mut game = game().to_builder();
    game.service_mut::<Images>().embed("sheet.png", narrow.clone()).embed("art/sheet.png", narrow);
    let import = |path, text| Import::embedded(Source::new(path, text), []).add_to(&game.build().unwrap()).unwrap();
    assert_eq!(Picture::of(import("a.tmx", map).app(), Rect::new(0.0, 0.0, 16.0, 16.0)).at(8, 8), BLUE);
    assert_mentions(&warnings(&import("a.ldtk", cave(stamps)))[0], &["outside the image \"art/sheet.png\""]);
}

#[test]
fn an_image_layer_and_a_tile_of_a_collection_have_the_size_of_their_real_image() {
    let image = r#"<image source="wide.png" width="8" height="8"/>"#;
    let collection =
        format!(r#"<tileset firstgid="1" tilewidth="8" tileheight="8"><tile id="0">{image}</tile></tileset>"#);
    let tile = format!(r#"{collection}<layer><data encoding="csv">1,0,0,0,0,0</data></layer>"#);
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("wide.png"), image_file(ImageFormat::Png, [32, 16], halves)).unwrap();
    for content in [format!("<imagelayer>{image}</imagelayer>"), tile] {
        write(folder.path(), &[("a.tmx", &tmx(&content))]);
        let app = Import::file(folder.path().join("a.tmx")).add_to(&game()).unwrap().into_app();
        let picture = Picture::of(&app, Rect::new(0.0, 0.0, 32.0, 16.0));
        assert_eq!([picture.at(0, 0), picture.at(31, 15)], [RED, BLUE]);
    }
}
