//! The same level, as other tools, systems and people save it.

use crate::support::*;

const TILESET: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<tileset name="sheet" tilewidth="16" tileheight="16">
 <image source="../art/sheet.png" width="64" height="32"/>
</tileset>"#;

fn map() -> String {
    tmx(r#"<tileset firstgid="1" source="sets/sheet.tsx"/>
<layer name="ground" width="3" height="2">
<data encoding="csv">
1,0,2,
0,8,0
</data>
</layer>
<objectgroup name="things">
<object id="1" name="守衛" type="guard" x="1" y="2">
<properties>
<property name="greeting">Halt!
Стой!</property>
</properties>
</object>
</objectgroup>"#)
}

fn ldtk() -> String {
    let guard = entity("Guard", "g", json!([field("greeting", "String", json!("Стой!"))]));
    let grid = json!({"intGridCsv": [1, 0, 0, 0, 0, 3], "autoLayerTiles": [{"px": [16, 0], "src": [0, 0], "f": 0}]});
    cave(json!([entities(json!([guard])), layer("IntGrid", grid)]))
}

/// The digest of a file and its tileset, once `save` has made their bytes, in a folder of this name.
#[track_caller]
fn digest_of(folder: &str, text: &str, save: impl Fn(&str) -> Vec<u8>) -> Checksum {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join(folder);
    std::fs::create_dir_all(folder.join("sets")).unwrap();
    std::fs::write(folder.join("level"), save(text)).unwrap();
    std::fs::write(folder.join("sets/sheet.tsx"), save(TILESET)).unwrap();
    digest(&Import::file(folder.join("level")).add_to(&game()).unwrap())
}

#[test]
fn marks_line_ends_encodings_backslashes_and_folders_make_no_difference() {
    let ways: [fn(&str) -> Vec<u8>; 6] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\n\t {}\n\n", text.replace(">\n<", ">\n\n\t<").replace(",\n", " ,\n\t")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| {
            let slash = if text.starts_with('{') { r"\\" } else { r"\" };
            ["sets", "..", "art"]
                .iter()
                .fold(text.to_owned(), |text, it| text.replace(&format!("{it}/"), &format!("{it}{slash}")))
                .into()
        },
    ];
    for text in [map(), ldtk()] {
        let clean = digest_of("plain", &text, |text| text.into());
        for (number, way) in ways.iter().enumerate() {
            assert_eq!(digest_of("Уровни/ステージ 1", &text, way), clean, "way {number}");
        }
    }
}

/// JSON on one line, with its keys reversed, its whole numbers as decimals, and an unknown key in every object.
fn rewritten(value: &Json) -> String {
    match value {
        Json::Object(members) => {
            let members = members.iter().rev().map(|(key, value)| format!("{key:?}:{},", rewritten(value)));
            format!(r#"{{{}"fromAPlugin":{{"x":[null]}}}}"#, members.collect::<String>())
        }
        Json::Array(items) => format!("[{}]", items.iter().map(rewritten).collect::<Vec<_>>().join(",")),
        Json::Number(number) => format!("{:?}", number.as_f64().unwrap()),
        other => other.to_string(),
    }
}

#[test]
fn key_order_and_unknown_editor_fields_make_no_difference() {
    let same = |a: &str, b: &str| {
        assert_eq!(digest_of("a", a, |text| text.into()), digest_of("a", b, |text| text.into()), "{b}")
    };
    let layers = json!([
        {"type": "tilelayer", "name": "ground", "width": 3, "height": 2, "data": [1, 0, 2, 0, 8, 0]},
        {"type": "objectgroup", "objects": [{"id": 1, "type": "guard", "properties": [{"name": "hit_points", "type": "int", "value": 3}]}]},
    ]);
    for text in [ldtk(), tmj(layers).to_string()] {
        same(&text, &rewritten(&serde_json::from_str(&text).unwrap()));
    }
    let other = (map().replace(r#"x="1" y="2""#, "y='2' locked='1'\nx = '1'"))
        .replace("<layer ", "<editorsettings><export target=\"a>b\"/></editorsettings><!-- <layer> -->\n<layer ")
        .replace("<map ", "<!DOCTYPE map SYSTEM \"map.dtd\">\n<map ");
    same(&map(), &other);
}

#[test]
fn files_may_refer_to_names_in_any_script() {
    let folder = tempfile::tempdir().unwrap();
    let map = map().replace("sets/sheet.tsx", "наборы\\タイル #1.tsx");
    write(folder.path(), &[("洞窟.tmx", &map), ("наборы/タイル #1.tsx", TILESET), ("art/sheet.png", "")]);
    std::fs::write(folder.path().join("art/sheet.png"), image_file(image::ImageFormat::Png, [64, 32], |_, _| [0; 3]))
        .unwrap();
    let imported = Import::file(folder.path().join("洞窟.tmx")).add_to(&game()).unwrap();
    assert_eq!(
        (imported.levels(), imported.warnings(), imported.counts().tiles),
        (&["洞窟".to_owned()][..], &[][..], 3)
    );
}

#[test]
fn a_file_that_is_no_level_says_what_it_is() {
    for (text, cause) in [
        ("", "empty"),
        (TILESET, "a Tiled tileset"),
        ("{}", "not an LDtk project"),
        ("{\"layers\": [],\n}", ":2: bad JSON: a comma before"),
        ("{\"layers\": [1,]}", "a comma before"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("{\n<<<<<<< ours\n=======\n>>>>>>> theirs\n}", "merge conflict"),
    ] {
        assert_mentions(&error(&[("a.json", text)]), &["a.json", cause]);
    }
}

#[test]
fn a_file_cut_off_anywhere_is_refused() {
    for text in [map(), ldtk()] {
        for (end, _) in text.char_indices().step_by(23) {
            assert_mentions(&error(&[("cut", &text[..end]), ("sets/sheet.tsx", TILESET)]), &["cut:"]);
        }
    }
}

/// `CALLBOARD_FUZZ` sets the number of cases.
#[test]
fn a_file_with_odd_numbers_is_refused_or_runs() {
    const ODD: [&str; 12] =
        ["0", "-1", "0.001", "1e9", "-1e9", "1e39", "4294967295", "2147483648", "1e-40", "null", "", "65536"];
    let rich = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/maps/orthogonal.tmx")).unwrap();
    let kinds = ["orthogonal", "isometric", "hexagonal"];
    let texts: Vec<_> = kinds.iter().map(|kind| rich.replace("orthogonal", kind)).chain([map(), ldtk()]).collect();
    let (game, mut accepted) = (game(), 0);
    for seed in 0..std::env::var("CALLBOARD_FUZZ").map_or(200, |cases| cases.parse().unwrap()) {
        let pick = |salt: u32, count: usize| Checksum::of(&(seed, salt)).to_bits() as usize % count;
        let mut text = texts[pick(0, texts.len())].clone();
        for round in 0..=pick(1, 3) as u32 {
            let starts = text.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at);
            let starts: Vec<_> = starts.filter(|&at| text[..at].ends_with(['"', ' '])).collect();
            let start = starts[pick(10 + round, starts.len())];
            let length = text[start..].find(|c: char| !c.is_ascii_digit()).unwrap();
            text.replace_range(start..start + length, ODD[pick(20 + round, ODD.len())]);
        }
        let others = [
            Source::new("sets/sheet.tsx", TILESET),
            Source::new("letters.tsx", include_str!("../maps/letters.tsx")),
            Source::new("post.tx", include_str!("../maps/post.tx")),
        ];
        match Import::embedded(Source::new("odd", text), others).add_to(&game) {
            Ok(imported) => {
                TestWorld::new(imported.app()).frame(std::time::Duration::from_millis(20));
                accepted += 1;
            }
            Err(error) => assert_mentions(&error.to_string(), &["odd:"]),
        }
    }
    assert!(accepted > 0);
}
