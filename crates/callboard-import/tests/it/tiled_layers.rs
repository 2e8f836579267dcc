//! Tiled's maps, tile layers, tilesets and worlds.

use std::io::Write;

use base64::{Engine, engine::general_purpose::STANDARD};
use flate2::{Compression, write::GzEncoder, write::ZlibEncoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use crate::support::*;

const FLIP_X: u32 = 1 << 31;
const FLIP_DIAGONAL: u32 = 1 << 29;
const CELLS: [u32; 6] = [1, 0, 2 | FLIP_X, 0, 8, 0];

/// Cells in Base64, compressed as named.
pub fn packed(cells: impl IntoIterator<Item = u32>, compression: &str) -> String {
    let bytes: Vec<u8> = cells.into_iter().flat_map(u32::to_le_bytes).collect();
    let mut out = Vec::new();
    match compression {
        "zlib" => ZlibEncoder::new(&mut out, Compression::fast()).write_all(&bytes).unwrap(),
        "gzip" => GzEncoder::new(&mut out, Compression::fast()).write_all(&bytes).unwrap(),
        "zstd" => out = compress_to_vec(&bytes[..], CompressionLevel::Fastest),
        _ => out = bytes,
    }
    STANDARD.encode(out)
}

fn csv(name: &str, cells: [u32; 6]) -> String {
    let cells = cells.map(|gid| gid.to_string()).join(",");
    format!(r#"<layer name="{name}" width="3" height="2"><data encoding="csv">{cells}</data></layer>"#)
}

fn with_data(data: &str) -> String {
    tmx(&format!(r#"{SHEET}<layer name="ground" width="3" height="2">{data}</layer>"#))
}

#[test]
fn every_encoding_and_compression_gives_the_same_level() {
    let plain = tmx(&(SHEET.to_owned() + &csv("ground", CELLS)));
    assert_eq!(corners(&start(&[("a", &plain)]), "ground"), [[0.0, 0.0], [32.0, 0.0], [16.0, 16.0]]);

    let json = |data| tmj(json!([with(json!({"type": "tilelayer", "name": "ground", "width": 3, "height": 2}), data)]));
    let elements = CELLS.map(|gid| if gid == 0 { "<tile/>".to_owned() } else { format!(r#"<tile gid="{gid}"/>"#) });
    let mut files =
        vec![with_data(&format!("<data>{}</data>", elements.concat())), json(json!({"data": CELLS})).to_string()];
    for compression in ["", "zlib", "gzip", "zstd"] {
        let data = packed(CELLS, compression);
        files.push(with_data(&format!("<data encoding=\"base64\" compression=\"{compression}\">\n  {data}\n </data>")));
        files.push(json(json!({"encoding": "base64", "compression": compression, "data": data})).to_string());
    }
    let expected = digest(&try_import(&[("a", &plain)]).unwrap());
    for file in files {
        assert_eq!(digest(&try_import(&[("a", &file)]).unwrap()), expected, "{file}");
    }
}

#[test]
fn data_that_does_not_fit_its_layer_is_refused() {
    for (data, cause) in [
        (r#"<data encoding="csv">1,2,3</data>"#, "3 cells, too few for 3 by 2"),
        (r#"<data encoding="csv">1,2,3,4,5,6,7</data>"#, "more cells than the declared 3 by 2"),
        (r#"<data encoding="csv">1,2,x,4,5,6</data>"#, r#"expected a tile id, found "x""#),
        (r#"<data encoding="base64">!!</data>"#, "bad Base64"),
        (r#"<data encoding="base64">AAAAAAA=</data>"#, "middle of a cell"),
        (r#"<data encoding="base64" compression="zlib">AAAAAAAA</data>"#, "cannot unpack"),
        (r#"<data encoding="base64" compression="lzma">AAAA</data>"#, r#"found "lzma""#),
    ] {
        assert_mentions(&error(&[("a.tmx", &with_data(data))]), &["a.tmx:4", cause]);
    }
}

#[test]
fn an_infinite_map_has_chunks_anywhere() {
    let chunks = r#"<data encoding="csv"><chunk x="-16" y="-1" width="2" height="1">0,1</chunk>
<chunk x="100000" y="0" width="2" height="1">2,0</chunk></data>"#;
    let xml = with_data(chunks).replace("<map ", r#"<map infinite="1" "#);
    let chunk = |x, y, cells| json!({"x": x, "y": y, "width": 2, "height": 1, "data": packed(cells, "zlib")});
    let layer = json!({
        "type": "tilelayer", "name": "ground", "encoding": "base64", "compression": "zlib", "startx": -16, "starty": -1,
        "chunks": [chunk(-16, -1, [0, 1]), chunk(100_000, 0, [2, 0])],
    });
    for file in [xml, with(tmj(json!([layer])), json!({"infinite": true})).to_string()] {
        let world = start(&[("a", &file)]);
        assert_eq!(corners(&world, "ground"), [[-240.0, -16.0], [1_600_000.0, 0.0]]);
        let bounds = world.service::<Atlas>().unwrap().areas()[0].bounds();
        assert_eq!((bounds.min, bounds.max), (vec2(-240.0, -16.0), vec2(1_600_016.0, 16.0)));
    }
}

#[test]
fn groups_pass_their_offset_opacity_visibility_and_parallax_down() {
    let ground =
        csv("ground", [1, 0, 0, 0, 0, 0]).replace("<layer ", r#"<layer offsetx="1" opacity="0.5" parallaxx="0.5" "#);
    let world = start(&[(
        "a.tmx",
        &tmx(&format!(
            r#"{SHEET}<group offsetx="10" offsety="20" opacity="0.5" visible="0"><group offsetx="100">
<group parallaxx="0.5">{ground}</group>
<objectgroup offsety="3"><object id="1" type="guard" x="1" y="1"><point/></object></objectgroup></group></group>"#
        )),
    )]);
    assert_eq!(corners(&world, "ground"), [[111.0, 20.0]]);
    let layer = tiles(&world).layers().next().unwrap();
    assert_eq!((layer.color.a, layer.visible, layer.parallax), (64, false, vec2(0.25, 1.0)));
    assert_eq!(world.world_position(placed(&world, "1")), Ok(vec2(111.0, 24.0)));
}

#[test]
fn a_tiles_collision_shapes_flip_with_it() {
    let tileset = r#"<tileset name="sheet" tilewidth="16" tileheight="16"><image source="s.png" width="64" height="32"/>
<tile id="0"><objectgroup><object id="1" x="0" y="0" width="4" height="2"/></objectgroup></tile>
<tile id="1"><objectgroup><object id="1" type="one_way" x="0" y="8"><polygon points="0,0 16,0 16,8"/></object></objectgroup></tile>
</tileset>"#;
    let cells = [11, 11 | FLIP_X, 11 | FLIP_X | FLIP_DIAGONAL, 12, 13, 0];
    let map = tmx(&format!(r#"<tileset firstgid="11" source="../sets/s.tsx"/>{}"#, csv("ground", cells)));
    let expected = [
        (ColliderKind::Solid, Rect::new(0.0, 0.0, 4.0, 2.0)),
        (ColliderKind::Solid, Rect::new(28.0, 0.0, 4.0, 2.0)),
        (ColliderKind::Solid, Rect::new(46.0, 0.0, 2.0, 4.0)),
        (ColliderKind::OneWay, Rect::new(0.0, 24.0, 16.0, 8.0)),
    ];
    assert_eq!(shapes(&start(&[("maps/a.tmx", &map), ("sets/s.tsx", tileset)])), expected);
}

#[test]
fn a_layers_name_or_a_tiles_property_makes_whole_tiles_solid() {
    let marked = r#"<tile id="1"><properties><property name="collides" type="bool" value="true"/></properties></tile></tileset>"#;
    let solids = |name| {
        let map = tmx(&(SHEET.replace("</tileset>", marked) + &csv(name, [1, 2, 0, 0, 0, 0])));
        shapes(&start(&[("a.tmx", &map)])).iter().map(|(_, area)| area.min.x).collect::<Vec<_>>()
    };
    assert_eq!(solids("ground"), [16.0]);
    assert_eq!(solids("Collision"), [0.0, 16.0]);
}

#[test]
fn an_animated_tile_shows_each_frame_for_its_time() {
    let frames = r#"<tile id="0"><animation><frame tileid="1" duration="100"/><frame tileid="2" duration="50"/></animation></tile></tileset>"#;
    let mut world =
        start(&[("a.tmx", &tmx(&(SHEET.replace("</tileset>", frames) + &csv("ground", [1, 0, 0, 0, 0, 0]))))]);
    for (milliseconds, x) in [(90, 16.0), (20, 32.0), (50, 16.0)] {
        world.frame(std::time::Duration::from_millis(milliseconds));
        let shown = &world.local::<DrawList>().items()[0];
        assert_eq!(*shown, shown.clone().region(Rect::new(x, 0.0, 16.0, 16.0)));
    }
}

#[test]
fn every_orientation_loads_and_says_what_it_cannot_do() {
    for orientation in ["isometric", "staggered", "hexagonal", "oblique", "spherical"] {
        let map = tmx(&(SHEET.to_owned() + &csv("ground", CELLS))).replace("orthogonal", orientation);
        let imported = try_import(&[("a.tmx", &map)]).unwrap();
        assert_eq!(imported.counts().tiles, 3);
        assert_mentions(&warnings(&imported).concat(), &[orientation, "only shapes collide"]);
        assert_eq!(warnings(&imported).concat().contains("not known"), orientation == "spherical");
    }
}

#[test]
fn a_tile_outside_every_tileset_is_kept_with_a_warning() {
    let imported = try_import(&[("a.tmx", &tmx(&(SHEET.to_owned() + &csv("ground", [9, 0, 0, 0, 0, 0]))))]).unwrap();
    assert_mentions(&warnings(&imported)[0], &["a.tmx:4", r#"layer "ground""#, r#"not in the tileset "sheet""#]);
    assert_eq!(imported.counts().tiles, 1);
}

#[test]
fn a_missing_tileset_is_an_error_that_suggests_the_nearest_file() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), &[("a.tmx", &tmx(r#"<tileset firstgid="1" source="Sheet.tsx"/>"#)), ("sheets.tsx", "")]);
    let message = Import::file(folder.path().join("a.tmx")).add_to(&game()).unwrap_err().to_string();
    assert_mentions(&message, &["a.tmx:3", "Sheet.tsx", r#"the nearest is "sheets.tsx""#]);
}

#[test]
fn a_world_places_maps_by_name_and_by_pattern() {
    let world = json!({
        "type": "world",
        "maps": [{"fileName": "rooms/hall.tmx", "x": -48, "y": 5}],
        "patterns": [{"regexp": r"m-(\d+)-(\d+)\.tmx", "multiplierX": 48, "multiplierY": 32, "offsetY": 5}],
    });
    let (world, map) = (world.to_string(), tmx_objects(r#"<object id="1" type="guard" x="1" y="2"/>"#));
    let files = [
        ("a.world", &*world),
        ("m-2-1.tmx", &map),
        ("m-0-0.tmx", &map),
        ("m-0-0.tmx.bak", ""),
        ("rooms/hall.tmx", &map),
    ];
    let world = start(&files);
    let atlas = world.service::<Atlas>().unwrap();
    let places: Vec<_> = atlas.areas().iter().map(|area| (area.name(), area.bounds().min.to_array())).collect();
    assert_eq!(places, [("rooms/hall", [-48.0, 5.0]), ("m-0-0", [0.0, 5.0]), ("m-2-1", [96.0, 37.0])]);
    assert_eq!(atlas.neighbors(&atlas.areas()[0]).map(Area::name).collect::<Vec<_>>(), ["m-0-0"]);
    assert_eq!(world.world_position(placed(&world, "1")), Ok(vec2(-47.0, 7.0)));
}
