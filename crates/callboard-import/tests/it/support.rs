//! A small game, and short ways to write each editor's files.

use std::path::Path;

pub use callboard_2d::*;
pub use callboard_core::{testing::TestWorld, *};
pub use callboard_import::*;
use serde::{Deserialize, Serialize};
pub use serde_json::{Value as Json, json};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Guard {
    pub hit_points: u8,
    pub speed: f32,
    pub angry: bool,
    pub greeting: String,
    pub weapon: Weapon,
    pub spare: Option<Weapon>,
    pub loot: Vec<Weapon>,
    pub post: Vec2,
    pub route: Vec<Vec2>,
    pub cloak: Color,
    pub boss: Option<Actor>,
    pub home: Option<Link>,
    pub armour: Armour,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Weapon {
    #[default]
    Fists,
    LongBow,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Armour {
    pub front: u32,
    pub back: u32,
}

impl Controller for Guard {}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Horse {
    pub speed: f32,
}

impl Controller for Horse {}

pub fn guard() -> Guard {
    Guard { hit_points: 10, armour: Armour { front: 1, back: 2 }, ..Guard::default() }
}

pub fn game() -> App {
    let mut app = App::builder();
    app.plugin(ImportPlugin::new()).controller::<Guard>("Guard").controller::<Horse>("Horse");
    app.prefab("guard", Prefab::new().with((Transform::default(), guard())));
    app.prefab("knight", Prefab::extending("guard").with(Horse::default()));
    app.prefab("zone", Prefab::new().with((Transform::default(), Collider::new(Shape::POINT))));
    app.prefab("hero", Prefab::new().with((Transform::default(), StreamLevels::default())).named("hero"));
    app.build().unwrap()
}

/// Imports the first of these files, which are in memory.
pub fn try_import(files: &[(&str, &str)]) -> Result<Imported, BuildError> {
    let mut sources = files.iter().map(|(path, text)| Source::new(path, (*text).to_owned()));
    Import::embedded(sources.next().unwrap(), sources).add_to(&game())
}

#[track_caller]
pub fn start(files: &[(&str, &str)]) -> TestWorld {
    let mut world = TestWorld::new(try_import(files).unwrap().app());
    world.run(1);
    world
}

#[track_caller]
pub fn error(files: &[(&str, &str)]) -> String {
    try_import(files).unwrap_err().to_string()
}

pub fn warnings(imported: &Imported) -> Vec<String> {
    imported.warnings().iter().map(Warning::to_string).collect()
}

#[track_caller]
pub fn assert_mentions(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} should mention {parts:?}");
}

#[track_caller]
pub fn assert_near(found: Vec2, x: f32, y: f32) {
    assert!(found.distance(vec2(x, y)) < 0.01, "{found} is not ({x}, {y})");
}

pub fn write(folder: &Path, files: &[(&str, &str)]) {
    for (path, text) in files {
        std::fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        std::fs::write(folder.join(path), text).unwrap();
    }
}

/// The actor that an entity's id placed, in any loaded level.
#[track_caller]
pub fn placed(world: &World, id: &str) -> Actor {
    world.levels().find_map(|(_, level)| world.follow(&Link::new(level, id))).unwrap()
}

pub fn tiles(world: &World) -> &Tiles {
    world.of::<TileMap>(placed(world, "level")).unwrap().content(world).unwrap()
}

/// The top left corners of the tiles in a layer.
#[track_caller]
pub fn corners(world: &World, layer: &str) -> Vec<[f32; 2]> {
    let layer = tiles(world).layers().find(|it| it.name == layer).unwrap();
    layer.tiles().map(|(corner, _)| (corner + layer.offset).into()).collect()
}

/// The boxes around the first level's tile shapes.
pub fn shapes(world: &World) -> Vec<(ColliderKind, Rect)> {
    world.tile_bounds(placed(world, "level"), Rect::centered(Vec2::ZERO, Vec2::splat(1e6))).unwrap()
}

/// A digest of all that an import made: the app's content, and the world in each level.
pub fn digest(imported: &Imported) -> Checksum {
    let mut world = TestWorld::new(imported.app());
    let levels = imported.levels().iter().map(|level| {
        world.edit(|cx| cx.open_level(level)).unwrap();
        world.run(2);
        world.checksum()
    });
    Checksum::of(&(levels.collect::<Vec<_>>(), imported.app().fingerprint()))
}

/// Eight tiles of 16 by 16, in two rows.
pub const SHEET: &str = r#"<tileset firstgid="1" name="sheet" tilewidth="16" tileheight="16" tilecount="8" columns="4">
<image source="sheet.png" width="64" height="32"/></tileset>"#;

/// An orthogonal map of 3 by 2 cells.
pub fn tmx(content: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" width="3" height="2" tilewidth="16" tileheight="16">
{content}
</map>"#
    )
}

pub fn tmx_objects(objects: &str) -> String {
    tmx(&format!("<objectgroup name=\"things\">\n{objects}</objectgroup>{SHEET}"))
}

/// The same map as JSON.
pub fn tmj(layers: Json) -> Json {
    let sheet = json!({
        "firstgid": 1, "name": "sheet", "tilewidth": 16, "tileheight": 16, "tilecount": 8, "columns": 4,
        "image": "sheet.png", "imagewidth": 64, "imageheight": 32,
    });
    json!({
        "type": "map", "version": "1.10", "orientation": "orthogonal", "width": 3, "height": 2,
        "tilewidth": 16, "tileheight": 16, "tilesets": [sheet], "layers": layers,
    })
}

/// `base`, with the members of `extra` added or replaced.
pub fn with(mut base: Json, extra: Json) -> Json {
    base.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    base
}

pub fn project(levels: Json) -> Json {
    let names = ["wall", "Water", "One_way", "spikes"];
    let values: Vec<_> = (1..).zip(names).map(|(value, name)| json!({"value": value, "identifier": name})).collect();
    let defs = json!({
        "layers": [{"uid": 1, "intGridValues": values}],
        "entities": [{"uid": 2, "width": 8, "height": 24, "pivotX": 0.5, "pivotY": 1, "tags": ["living"]},
                     {"uid": 3, "width": 16, "height": 16, "resizableX": true}],
        "tilesets": [{"uid": 4, "identifier": "Sheet", "relPath": "art/sheet.png", "tileGridSize": 16, "pxWid": 64,
                      "enumTags": [{"enumValueId": "Solid", "tileIds": [5]}],
                      "customData": [{"tileId": 5, "data": "crumbles"}]},
                     {"uid": 5, "identifier": "Internal_Icons", "relPath": null, "tileGridSize": 16}],
    });
    json!({"jsonVersion": "1.5.3", "worldLayout": "Free", "defs": defs, "levels": levels, "worlds": []})
}

/// A level of 3 by 2 cells.
pub fn level(name: &str, [x, y]: [i32; 2], layers: Json) -> Json {
    json!({
        "identifier": name, "iid": format!("{name}-iid"), "worldX": x, "worldY": y, "pxWid": 48, "pxHei": 32,
        "fieldInstances": [], "layerInstances": layers,
    })
}

pub fn layer(kind: &str, content: Json) -> Json {
    let common = json!({
        "__identifier": kind, "__type": kind, "__cWid": 3, "__cHei": 2, "__gridSize": 16, "layerDefUid": 1,
        "__tilesetDefUid": 4, "intGridCsv": [], "autoLayerTiles": [], "gridTiles": [], "entityInstances": [],
    });
    with(common, content)
}

pub fn entities(entities: Json) -> Json {
    layer("Entities", json!({"entityInstances": entities}))
}

pub fn entity(class: &str, id: &str, fields: Json) -> Json {
    json!({"__identifier": class, "iid": id, "defUid": 2, "px": [8, 16], "fieldInstances": fields})
}

pub fn field(name: &str, kind: &str, value: Json) -> Json {
    json!({"__identifier": name, "__type": kind, "__value": value})
}

pub fn reference(level: &str, id: &str) -> Json {
    json!({"entityIid": id, "levelIid": format!("{level}-iid"), "layerIid": "", "worldIid": ""})
}

/// A project whose one level, Cave, has these layers.
pub fn cave(layers: Json) -> String {
    format!("{:#}", project(json!([level("Cave", [100, 200], layers)])))
}

/// One of the files in `tests/cases`.
pub fn case(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(path)
}

/// An image file whose pixels are `color(x, y)`.
pub fn image_file(format: image::ImageFormat, [width, height]: [u32; 2], color: fn(u32, u32) -> [u8; 3]) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_fn(width, height, |x, y| color(x, y).into()).write_to(&mut file, format).unwrap();
    file.into_inner()
}
