//! LDtk cuts its layers at the edges of their level.

use crate::{pictures::Picture, support::*};

const CLEAR: [u8; 4] = [0; 4];

#[test]
fn a_tile_beyond_the_edge_of_its_level_is_not_drawn() {
    let imported = Import::file(case("overhang/world.ldtk")).add_to(&game()).unwrap();
    let picture = Picture::of(imported.app(), Rect::new(0.0, 0.0, 64.0, 16.0));
    assert_eq!(picture.at(31, 8)[3], 255);
    assert!((32..64).all(|x| picture.at(x, 8) == CLEAR));
}

#[test]
fn a_tile_across_an_edge_shows_the_very_pixels_that_are_inside() {
    let folder = tempfile::tempdir().unwrap();
    let sheet = image_file(image::ImageFormat::Png, [64, 32], |x, y| [4 * x as u8, 8 * y as u8, 255]);
    std::fs::create_dir(folder.path().join("art")).unwrap();
    std::fs::write(folder.path().join("art/sheet.png"), sheet).unwrap();
    // The level of 48 by 32 is at (0, 0). With a margin, it is larger, and its layer stays in the same place.
    let draw = |margin: i32, flip: i32| {
        let corners = [[-9, -5], [36, -12], [-14, 21], [40, 27], [16, 8], [60, 0]];
        let tiles = corners.map(|px| json!({"px": px, "src": [16, 16], "f": flip}));
        let content = json!({"autoLayerTiles": tiles, "__pxTotalOffsetX": 3 + margin, "__pxTotalOffsetY": margin - 2});
        let level = level("Cave", [-margin; 2], json!([layer("AutoLayer", content)]));
        let level = with(level, json!({"pxWid": 48 + 2 * margin, "pxHei": 32 + 2 * margin}));
        write(folder.path(), &[("a.ldtk", &project(json!([level])).to_string())]);
        let app = Import::file(folder.path().join("a.ldtk")).add_to(&game()).unwrap().into_app();
        Picture::of(&app, Rect::new(-16.0, -16.0, 96.0, 64.0))
    };
    for flip in 0..4 {
        let (clipped, whole) = (draw(0, flip), draw(32, flip));
        assert_ne!(whole.at(12, 12), CLEAR);
        for (x, y) in (0..96).flat_map(|x| (0..64).map(move |y| (x, y))) {
            let is_inside = (16..64).contains(&x) && (16..48).contains(&y);
            assert_eq!(clipped.at(x, y), if is_inside { whole.at(x, y) } else { CLEAR }, "({x}, {y}), flip {flip}");
        }
    }
}

#[test]
fn nothing_collides_beyond_the_edge_of_its_level() {
    let cells = layer("IntGrid", json!({"intGridCsv": [0, 0, 1, 0, 0, 0]}));
    let solid_tile = layer("Tiles", json!({"gridTiles": [{"px": [32, 16], "src": [16, 16]}]}));
    let level = with(level("Cave", [0, 0], json!([solid_tile, cells])), json!({"pxWid": 40, "pxHei": 20}));
    let world = start(&[("a.ldtk", &project(json!([level])).to_string())]);
    let boxes: Vec<_> = shapes(&world).into_iter().map(|(_, area)| area).collect();
    assert_eq!(boxes, [Rect::new(32.0, 0.0, 8.0, 16.0), Rect::new(32.0, 16.0, 8.0, 4.0)]);
    assert_eq!([39.0, 41.0].map(|x| tiles(&world).value_at("IntGrid", vec2(x, 8.0)).unwrap()), [1, 0]);
}

#[test]
fn tiled_does_not_cut_a_layer_that_is_moved_off_its_map() {
    let layer = r#"<layer name="ground" offsetx="40"><data encoding="csv">0,0,1,0,0,0</data></layer>"#;
    assert_eq!(corners(&start(&[("a.tmx", &tmx(&format!("{SHEET}{layer}")))]), "ground"), [[72.0, 0.0]]);
}
