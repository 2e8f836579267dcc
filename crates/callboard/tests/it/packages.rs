//! A package gives what its folder gives from the disk.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use callboard::import::{Atlas, Import};
use callboard::{App, AppBuilder, Controller, DrawList, Images, Inspect, Package, Prefab, testing::TestWorld};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
struct Orc {
    points: u32,
}

impl Controller for Orc {}

fn case(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name)
}

/// What `package!()` is in a crate at `root`.
fn package(root: &Path) -> Package {
    let read = |name: String| {
        let bytes = &*fs::read(root.join(&name)).unwrap().leak();
        (&*name.leak(), bytes)
    };
    let files: Vec<_> = callboard_build::packaged_files(root).unwrap().into_iter().map(read).collect();
    Package::__new("1.0.0", "f00d", root.to_str().unwrap().to_owned().leak(), files.leak())
}

fn game() -> AppBuilder {
    let mut game = App::builder();
    game.controller::<Orc>("Orc").prefab("orc", Prefab::new().with(Orc { points: 30 }));
    game
}

/// The app with the package, or its error, once that is seen to be the same as with this file from the disk.
#[track_caller]
fn alike(root: &Path, file: &str) -> Result<App, String> {
    let from_disk = Import::file(root.join(file)).add_to(&game().build().unwrap()).map(|it| it.into_app());
    let [from_disk, packaged] = [from_disk, game().plugin(package(root)).build()].map(|result| {
        // The disk's paths begin with the root, and its images are named from the imported file.
        let relative = |text: String| text.replace(&format!("{}{}", root.display(), std::path::MAIN_SEPARATOR), "");
        let app = result.map_err(|error| relative(error.to_string()))?;
        let mut world = TestWorld::new(&app);
        world.frame(Duration::ZERO);
        let drawn = format!("{:?}", world.local::<DrawList>().items());
        let warnings: Vec<_> = Import::warnings_of(&app).map(|warning| relative(warning.to_string())).collect();
        let points: Vec<_> = world.actors::<Orc>().map(|orc| world.of::<Orc>(orc).unwrap().points).collect();
        let summary = format!("{:?} {warnings:?} {points:?} {drawn}", app.levels().collect::<Vec<_>>());
        Ok::<_, String>((summary.replace("import 1/", "content/levels/"), app))
    });
    assert_eq!(packaged.as_ref().map(|(summary, _)| summary), from_disk.as_ref().map(|(summary, _)| summary));
    packaged.map(|(_, app)| app)
}

fn folder(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
        fs::write(root.path().join(name), bytes).unwrap();
    }
    root
}

const SHEET: &[u8] = include_bytes!("../cases/case/content/levels/sheet.png");
const MAP: &str = r#"<map width="2" height="1" tilewidth="16" tileheight="16"><tileset firstgid="1" source="a.tiles"/>
    <layer><data encoding="csv">1,4</data></layer><objectgroup><object id="1" type="orc"/></objectgroup></map>"#;
const TILESET: &str =
    r#"<tileset tilewidth="16" tileheight="16"><image source="a.png" width="16" height="16"/></tileset>"#;

#[test]
fn a_map_takes_its_classes_from_a_tiled_project_above_the_content() {
    let world = TestWorld::new(&alike(&case("project"), "content/levels/cave.tmx").unwrap());
    assert_eq!(world.of::<Orc>(world.find("Grub").unwrap()).unwrap().points, 99);
}

#[test]
fn a_backup_does_not_replace_its_project() {
    let app = alike(&case("backup"), "content/levels/world.ldtk").unwrap();
    assert!(app.service::<Atlas>().unwrap().areas().iter().map(|area| area.bounds().size().x).eq([320.0]));
}

#[test]
fn an_image_whose_name_differs_only_in_case_is_reported() {
    // From the disk it is reported only where the file system tells cases apart, and from a package everywhere.
    let packaged = game().plugin(package(&case("case"))).build().unwrap();
    assert!(Import::warnings_of(&packaged).any(|it| it.message.contains("\"sheet.png\" differs only in case")));
    if !case("case/content/levels/Sheet.png").exists() {
        alike(&case("case"), "content/levels/map.tmx").unwrap();
    }
}

#[test]
fn files_are_found_measured_and_refused_as_on_the_disk() {
    let wide: Vec<u8> = format!("\u{feff}{TILESET}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files = [
        ("content/levels/a.tmx", MAP.as_bytes()),
        ("content/levels/a.tiles", &wide),
        ("content/levels/a.png", SHEET),
        ("content/unrelated.json", b"caf\xe9"),
    ];
    let try_with = |files: &[_]| alike(folder(files).path(), "content/levels/a.tmx");
    assert_eq!(Import::warnings_of(&try_with(&files).unwrap()).count(), 0);
    assert_eq!(Import::warnings_of(&try_with(&files[..2]).unwrap()).count(), 2);
    assert!(try_with(&files[..1]).unwrap_err().contains("a.tiles"));
    assert!(try_with(&[files[0], files[1], (files[2].0, &SHEET[..60])]).unwrap_err().contains("cannot be drawn"));
}

#[test]
fn a_file_outside_the_content_is_reported_with_the_way_to_ship_it() {
    let tileset = TILESET.replace("a.png", "../../art/a.png");
    let files = [
        ("content/levels/a.tmx", MAP.as_bytes()),
        ("content/levels/a.tiles", tileset.as_bytes()),
        ("art/a.png", SHEET),
    ];
    let app = game().plugin(package(folder(&files).path())).build().unwrap();
    assert!(Import::warnings_of(&app).any(|it| it.message.contains("move it into the `content` folder")));
}

#[test]
fn the_copy_that_ldtk_exports_for_tiled_adds_no_levels() {
    let root = folder(&[
        ("content/levels/world.ldtk", include_bytes!("../cases/backup/content/levels/world.ldtk")),
        ("content/levels/sheet.png", SHEET),
        ("content/levels/world/tiled/world.world", br#"{"maps": [{"fileName": "Cave.tmx"}]}"#),
        ("content/levels/world/tiled/Cave.tmx", MAP.as_bytes()),
    ]);
    alike(root.path(), "content/levels/world.ldtk").unwrap();
}

#[test]
fn an_image_of_any_format_has_its_name_and_an_export_wins_over_its_source() {
    const PHOTO: &[u8] = include_bytes!("../cases/photo.jpg");
    let files = [
        ("content/images/a.aseprite", &include_bytes!("../cases/knight.aseprite")[..]),
        ("content/images/a.png", SHEET),
        ("content/images/b.JPG", PHOTO),
    ];
    let app = game().plugin(package(folder(&files).path())).build().unwrap();
    let images = app.service::<Images>().unwrap();
    assert_eq!([images.bytes("a").unwrap(), images.bytes("b").unwrap()], [SHEET, PHOTO]);
}
