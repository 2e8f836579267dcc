use std::time::Instant;

use callboard_2d::{DrawList, Plugin2d, Spatial, TileMap, vec2};
use callboard_chart::{AddCharts, Statechart};
use callboard_core::{Inspect, Source};
use callboard_import::Import;
use tempfile::TempDir;

use super::*;

const PREFABS: &str =
    r#"(format: 1, prefabs: {"door": (vars: {"width": 1}, controllers: [Statechart(chart: "door")])})"#;
const LEVEL: &str = r#"(format: 1, actors: [(prefab: "door", name: "front")])"#;
const CHART: &str = r#"<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0"><state id="shut"/></scxml>"#;
const MAP: &str = r#"<map width="2" height="1" tilewidth="8" tileheight="8"><tileset firstgid="1" source="a.tsx"/>
<layer name="solid"><data encoding="csv">1,0</data></layer>
<objectgroup><object id="1" name="back" type="door" x="5"/></objectgroup></map>"#;
const TILESET: &str = r#"<tileset tilewidth="8" tileheight="8"><image source="a.png" width="8" height="8"/></tileset>"#;
const IMAGE: &[u8] = include_bytes!("../../../callboard/tests/cases/case/content/levels/sheet.png");

/// A game whose files are in a folder, and a watcher that is driven by hand.
struct Rig {
    folder: TempDir,
    world: World,
    watcher: Watcher,
    saves: u64,
}

impl Rig {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let files = [
            ("prefabs.ron", PREFABS),
            ("hall.ron", LEVEL),
            ("door.scxml", CHART),
            ("yard.tmx", MAP),
            ("a.tsx", TILESET),
        ];
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        let mut app = App::builder();
        app.plugin(Plugin2d).source_folder(folder.path()).prefab_file(Source::new("prefabs.ron", PREFABS));
        app.level_file("hall", Source::read(folder.path().join("hall.ron")).unwrap()).first_level("hall");
        app.chart_file("door", Source::new("door.scxml", CHART));
        let app = Import::file(folder.path().join("yard.tmx")).add_to(&app.build().unwrap()).unwrap().into_app();
        let mut world = World::builder(&app).on_fault(|fault| panic!("{fault}")).start();
        world.edit(|cx| cx.add_level("yard")).unwrap();
        Self { watcher: Watcher::new(&app), folder, world, saves: 0 }
    }

    /// Each save gets a time of its own, however coarse the file system's clock is.
    fn write(&mut self, name: &str, text: impl AsRef<[u8]>) {
        self.saves += 1;
        let (path, time) = (self.folder.path().join(name), std::time::UNIX_EPOCH + Duration::from_secs(self.saves));
        std::fs::write(&path, text).unwrap();
        std::fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
    }

    fn settle(&mut self) -> Result<(), String> {
        assert!(self.watcher.poll().is_none(), "a change was read before it had settled");
        let app = self.watcher.poll().expect("the change was not noticed").map_err(|error| error.to_string())?;
        assert!(self.watcher.poll().is_none());
        self.world.reload(&app).unwrap();
        self.world.step(&Default::default());
        Ok(())
    }

    fn save(&mut self, name: &str, text: impl AsRef<[u8]>) -> Result<(), String> {
        self.write(name, text);
        self.settle()
    }

    fn width_of(&self, name: &str) -> u32 {
        self.world.var(self.world.find(name).unwrap(), "width").unwrap()
    }
}

#[test]
fn a_saved_level_prefab_chart_or_map_shows() {
    let mut rig = Rig::new();
    rig.save("hall.ron", LEVEL.replace("front", "side")).unwrap();
    rig.save("prefabs.ron", PREFABS.replace("\": 1", "\": 2")).unwrap();
    assert_eq!([rig.width_of("side"), rig.width_of("back")], [2, 2]);

    rig.save("door.scxml", CHART.replace("shut", "open")).unwrap();
    assert!(rig.world.of::<Statechart>(rig.world.find("side").unwrap()).unwrap().is_in("open"));

    rig.save("yard.tmx", MAP.replace("x=\"5\"", "x=\"6\"")).unwrap();
    assert_eq!(rig.world.world_position(rig.world.find("back").unwrap()), Ok(vec2(6.0, 0.0)));
    assert_eq!(rig.world.app().first_level(), Some("hall"));
}

#[test]
fn painting_tiles_restarts_nothing() {
    let mut rig = Rig::new();
    let yard = rig.world.find("yard").unwrap();
    rig.save("yard.tmx", MAP.replace("1,0", "1,1")).unwrap();
    assert_eq!(rig.world.of::<TileMap>(yard).unwrap().content(&rig.world).unwrap().bounds().unwrap().max.x, 16.0);
}

#[test]
fn a_broken_file_is_an_error_until_it_is_mended_and_no_other_save_is_lost() {
    for (name, text) in [("hall.ron", LEVEL), ("door.scxml", CHART), ("yard.tmx", MAP), ("a.tsx", TILESET)] {
        let mut rig = Rig::new();
        assert!(rig.save(name, &text[..text.len() / 2]).unwrap_err().contains(name));
        assert!(rig.save("prefabs.ron", PREFABS.replace("\": 1", "\": 2")).unwrap_err().contains(name));
        std::fs::remove_file(rig.folder.path().join(name)).unwrap();
        assert!(rig.settle().unwrap_err().contains(name));
        assert_eq!(rig.width_of("front"), 1);
        rig.save(name, text).unwrap();
        assert_eq!(rig.width_of("front"), 2);
    }
}

#[test]
fn a_file_that_a_map_begins_to_need_is_watched_before_it_exists() {
    let mut rig = Rig::new();
    assert!(rig.save("yard.tmx", MAP.replace("a.tsx", "b.tsx")).unwrap_err().contains("b.tsx"));
    rig.save("b.tsx", TILESET).unwrap();
    assert!(rig.save("a.png", &IMAGE[..60]).unwrap_err().contains("a.png"));
    rig.save("a.png", IMAGE).unwrap();
}

#[test]
fn the_map_tileset_and_image_of_a_package_are_watched_where_it_was_built() {
    const FILES: &[(&str, &[u8])] =
        &[("content/levels/a.tsx", TILESET.as_bytes()), ("content/levels/yard.tmx", MAP.as_bytes())];
    let mut rig = Rig::new();
    std::fs::create_dir_all(rig.folder.path().join("content/levels")).unwrap();
    for (name, bytes) in FILES {
        rig.write(name, bytes);
    }
    let app = App::builder().source_folder(rig.folder.path()).build().unwrap();
    let app = Import::packaged("content/levels/yard.tmx", FILES).add_to(&app).unwrap().into_app();
    (rig.watcher, rig.world) = (Watcher::new(&app), World::builder(&app).start());

    rig.save("content/levels/yard.tmx", MAP.replace("x=\"5\"", "x=\"6\"")).unwrap();
    assert_eq!(rig.world.world_position(rig.world.find("back").unwrap()), Ok(vec2(6.0, 0.0)));
    assert!(rig.save("content/levels/a.tsx", "<tileset").unwrap_err().starts_with("content/levels/a.tsx"));
    rig.save("content/levels/a.tsx", TILESET).unwrap();
    rig.save("content/levels/a.png", IMAGE).unwrap();
    let images = rig.world.app().service::<callboard_2d::Images>().unwrap();
    assert_eq!(*images.bytes("content/levels/a.png").unwrap(), *IMAGE);
}

#[test]
fn the_error_is_drawn_until_a_sound_file_arrives() {
    let mut rig = Rig::new();
    let mut reload = LiveReload::watch(rig.world.app()).unwrap();
    let mut save = |text: &str, is_sound: bool| {
        rig.write("hall.ron", text);
        let began = Instant::now();
        while if is_sound { !reload.update(&mut rig.world) } else { reload.error().is_none() } {
            assert!(began.elapsed().as_secs() < 60, "the watcher's thread is stuck");
            std::thread::sleep(INTERVAL / 4);
            assert!(is_sound || !reload.update(&mut rig.world));
        }
        rig.world.local::<DrawList>().clear();
        reload.draw(&mut rig.world);
        rig.world.local::<DrawList>().texts().collect::<String>()
    };
    assert!(save(&LEVEL.replace("door", "dor"), false).replace('\n', "").contains("did you mean `door`?"));
    assert_eq!(save(LEVEL, true), "");
}
