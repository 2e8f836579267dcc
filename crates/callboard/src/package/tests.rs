use super::*;
use crate::{Images, Sounds};

const LEVEL: &[u8] = b"(format: 1, actors: [(prefab: \"rock\"), (prefab: \"tree\")])";
const IMAGE: &[u8] = include_bytes!("../../tests/cases/case/content/levels/sheet.png");
const SOUND: &[u8] = include_bytes!("../../tests/cases/click.wav");
const CHART: &[u8] = br#"<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0"><state id="a"/></scxml>"#;

fn package(files: &'static [(&'static str, &'static [u8])]) -> Package {
    Package::__new("1.2.3", "f00d", "nowhere", files)
}

#[test]
fn files_are_added_by_where_they_are() {
    let package = package(&[
        ("content/charts/door.scxml", CHART),
        ("content/images/hero.png", IMAGE),
        ("content/levels.ron", b"not a level"),
        ("content/levels/caves/deep.v2.ron", LEVEL),
        ("content/prefabs.ron", b"(format: 1, prefabs: {\"rock\": ()})"),
        ("content/prefabs/wood.ron", b"(format: 1, prefabs: {\"tree\": ()})"),
        ("content/sounds/thud.WAV", SOUND),
    ]);
    let app = App::builder().plugin(package).build().unwrap();
    assert!(app.levels().eq(["caves/deep.v2"]) && app.prefabs().eq(["rock", "tree"]));
    assert!(app.service::<callboard_chart::Charts>().unwrap().chart_files().map(|(name, _)| name).eq(["door"]));
    for name in ["hero", "images/hero.png", "content/images/hero.png"] {
        assert_eq!(*app.service::<Images>().unwrap().bytes(name).unwrap(), *IMAGE);
    }
    assert_eq!(app.service::<Sounds>().unwrap().bytes("thud").unwrap(), SOUND);
    assert_eq!((app.build_id(), package.source("levels.ron").unwrap().text()), (Some("f00d"), "not a level"));
}

#[test]
fn the_case_of_an_extension_does_not_count() {
    assert!(classify("content/images/Hero.Clips.RON") == Some((Kind::Clips, "Hero")));
    assert!(classify("content/translations/ko.FTL") == Some((Kind::Translation, "ko")));
}

#[test]
fn the_case_of_a_folder_does_not_count() {
    let files: &[File] = &[
        ("content/Images/Hero.png", IMAGE),
        ("content/LEVELS/Caves/Deep.ron", LEVEL),
        ("content/Prefabs.ron", b"(format: 1, prefabs: {\"rock\": (), \"tree\": ()})"),
    ];
    let app = App::builder().plugin(package(files)).build().unwrap();
    assert!(app.levels().eq(["Caves/Deep"]) && app.service::<Images>().unwrap().has("Hero"));
    assert!(classify("content/Translations/ko.ftl") == Some((Kind::Translation, "ko")));

    let twice = package(&[("content/Sounds/a.wav", SOUND), ("content/sounds/a.wav", SOUND)]);
    assert!(App::builder().plugin(twice).build().unwrap_err().to_string().contains("has the same name"));
}

#[test]
fn an_export_in_a_wrong_encoding_is_refused_by_name_and_the_games_own_json_is_not() {
    let build = |json| App::builder().plugin(package(vec![("content/images/a.json", json)].leak())).build();
    let latin: &[u8] = b"{\"frames\": {\"caf\xe9\": {\"sourceSize\": {}, \"duration\": 1}}}";
    let unmarked_utf16 = latin.iter().flat_map(|&byte| [byte, 0]).collect::<Vec<_>>().leak();
    for export in [latin, unmarked_utf16] {
        let error = build(export).unwrap_err().to_string();
        assert!(error.starts_with("content/images/a.json:1: the file is not UTF-8"), "{error}");
    }
    build(b"{\"caf\xe9\": 1}").unwrap();
}

#[test]
fn mistakes_name_the_file() {
    let twice = package(&[("content/sounds/a.ogg", SOUND), ("content/sounds/a.wav", SOUND)]);
    assert_eq!(
        App::builder().plugin(twice).build().unwrap_err().to_string(),
        "content/sounds/a.wav: \"content/sounds/a.ogg\" has the same name; rename or remove one"
    );
    assert_eq!(
        twice.bytes("sound/a.ogg").unwrap_err().to_string(),
        "sound/a.ogg: the package has no such file; the nearest is \"sounds/a.ogg\""
    );
    assert!(twice.source("content/sounds/a.wav").unwrap_err().to_string().contains("not UTF-8"));
}

#[test]
fn an_import_finds_its_tileset_and_its_image() {
    let package = package(&[
        ("content/art/rock.png", IMAGE),
        (
            "content/art/rock.tsx",
            br#"<tileset name="rock" tilewidth="8" tileheight="8" tilecount="1" columns="1">
                <image source="rock.png" width="8" height="8"/></tileset>"#,
        ),
        (
            "content/maps/cave.tmx",
            br#"<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">
                <tileset firstgid="1" source="../art/rock.tsx"/>
                <layer name="ground" width="1" height="1"><data encoding="csv">1</data></layer></map>"#,
        ),
    ]);
    let game = App::builder().plugin(package).build().unwrap();
    let imported = package.import("content/maps/cave.tmx").unwrap().add_to(&game).unwrap();
    assert_eq!(imported.levels(), ["cave"]);

    let mut world = crate::testing::TestWorld::new(imported.app());
    world.frame(std::time::Duration::from_millis(20));
    let drawn = format!("{:?}", world.local::<crate::DrawList>().items());
    assert!(drawn.contains("\"content/art/rock.png\""), "{drawn}");
    assert_eq!(*imported.app().service::<Images>().unwrap().bytes("content/art/rock.png").unwrap(), *IMAGE);
}

#[test]
fn an_editors_file_among_the_levels_is_imported_and_may_hold_the_first_level() {
    const MAP: &[u8] = br#"<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">
        <objectgroup><object id="1" type="rok" x="0" y="0"><point/></object></objectgroup></map>"#;
    const WORLD: &[u8] = br#"{"type": "world", "maps": [{"fileName": "hall.tmx", "x": 0, "y": 0}]}"#;
    let build = |files, first| App::builder().plugin(package(files)).first_level(first).build();

    let maps = &[("content/levels/cave.tmx", MAP), ("content/levels/hall.tmx", MAP)];
    let app = build(maps, "hall").unwrap();
    assert!(app.levels().eq(["cave", "hall"]) && app.first_level() == Some("hall"));
    assert_eq!(callboard_import::Import::warnings_of(&app).filter(|it| it.message.contains("rok")).count(), 2);
    assert_eq!(app.to_builder().build().unwrap().fingerprint(), app.fingerprint());
    assert!(build(maps, "hal").unwrap_err().to_string().contains("did you mean `hall`?"));

    let world =
        &[("content/levels/all.world", WORLD), ("content/levels/cave.tmx", MAP), ("content/levels/hall.tmx", MAP)];
    assert!(build(world, "hall").unwrap().levels().eq(["hall"]));
}

#[test]
fn text_is_decoded_as_it_is_from_the_disk() {
    let wide =
        |text: &str| &*format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>().leak();
    let prefabs = ("content/prefabs.ron", wide("(format: 1, prefabs: {\"rock\": (), \"tree\": (), \"é\": ()})"));
    let files = vec![("content/levels/yard.ron", LEVEL), prefabs].leak();
    assert!(App::builder().plugin(package(files)).build().unwrap().prefabs().eq(["rock", "tree", "é"]));

    let latin = package(&[("content/levels/yard.ron", LEVEL), ("content/prefabs.ron", b"(\n\"caf\xe9\")")]);
    assert_eq!(
        App::builder().plugin(latin).first_level("yard").build().unwrap_err().to_string(),
        "content/prefabs.ron:2: the file is not UTF-8; save it in that encoding"
    );
}
