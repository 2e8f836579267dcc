//! A save file and a replay file of each format, with the state of every plugin in mid-run. `.ci/fixtures` wrote them.

use callboard::{Fit, LocalRunner, Recording, Replay, Tile, TileLayer, Tiles, files, import::StreamLevels, prelude::*};

const WALK: Axis = Axis::new("walk");

/// At tick 5 it has a history, a delayed signal, a time-out and a tween under way.
const DOOR: &str = r#"Chart(format: 1, vars: {"knocks": 0}, states: [Parallel(name: "all", states: [
    State(name: "leaf", states: [
        State(name: "whole", initial: "shut", transitions: (on: "smash", to: "broken"), states: [
            History(name: "last", default: "shut"),
            State(name: "shut", transitions: (on: "knock", to: "open", do: Set("knocks", "knocks + 1"))),
            State(name: "open")]),
        State(name: "broken", enter: SendAfter(delay: 0.8, event: "mend"), transitions: (on: "mend", to: "last"))]),
    State(name: "hinge", states: [
        State(name: "swinging", plays: "swing", transitions: (after: 1.5, to: "still")),
        State(name: "still")])])])"#;
const SWING: &str = r#"Sequence(format: 1, steps: [
    Repeat(3, [Together([[Tween(target: "Transform.position.x", by: 40, over: 0.4)], [Wait(0.2)]])])])"#;

#[derive(Clone, Serialize, Deserialize)]
struct Walker {
    steps: u32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Stride(u32);

impl Controller for Walker {
    fn describe(this: &mut Describe<Self>) {
        this.on(|walker, stride: &Command<Stride>, _| {
            walker.steps += stride.value.0;
            Ok(())
        });
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        cx.get_mut::<Body>()?.velocity.x = cx.input_of(Player::FIRST).axis(WALK) * 20.0;
        Ok(())
    }
}

fn app() -> Result<App> {
    Ok(builder("floor")?.build()?)
}

fn builder(tiles_name: &'static str) -> Result<AppBuilder> {
    let (cell, mut tiles) = (Rect::new(0.0, 0.0, 16.0, 16.0), Tiles::new());
    let (rock, mut ground) =
        (tiles.define(Tile::blank(cell.size()).solid(cell)), TileLayer::new("ground", cell.size()));
    (0..16).for_each(|x| ground.put(ivec2(x, 0), rock));
    tiles.add_layer(ground)?;

    let mut app = App::builder();
    app.name("Stage").timestep(secs(0.1)).plugin(ImportPlugin::new()).tiles(tiles_name, tiles).axis(WALK, ["A"], ["D"]);
    app.controller::<Walker>("Walker").command::<Stride>("Stride");
    app.chart_file("door", Source::new("door.ron", DOOR)).sequence_file("swing", Source::new("swing.ron", SWING));
    app.level_file("stage", Source::new("stage-1.ron", include_str!("../fixtures/stage-1.ron")));
    app.first_level("stage");
    Ok(app)
}

fn at_tick_5(app: &App) -> Result<LocalRunner> {
    let mut runner = LocalRunner::new(World::new(app, 1));
    runner.world_mut().edit(|cx| ["knock", "smash"].into_iter().for_each(|name| cx.broadcast(Signal::new(name))));
    (0..5).for_each(|_| _ = runner.tick());
    let hero = runner.world().find("hero")?;
    runner.world_mut().edit(|cx| cx.possess(Player::FIRST, hero))?;
    Ok(runner)
}

const NEWEST_FORMAT: u32 = 2;

fn fixture(format: u32, ending: &str, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<String> {
    let path = format!("{}/tests/fixtures/stage-{format}.{ending}", env!("CARGO_MANIFEST_DIR"));
    if format == NEWEST_FORMAT && std::env::var_os("CALLBOARD_WRITE_FIXTURES").is_some() {
        files::write(&path, &make()?)?;
    }
    Ok(path)
}

/// The door's states, and how far it has swung.
fn door(world: &World) -> Result<(String, f32)> {
    let door = world.find("door")?;
    let states: Vec<_> = world.of::<Statechart>(door)?.leaves().collect();
    Ok((states.join(" "), world.world_position(door)?.x.round()))
}

fn check_what_never_changes(world: &World) -> Result {
    let (hero, sign) = (world.find("hero")?, world.find("sign")?);
    let (sprite, camera, collider) =
        (world.of::<Sprite>(hero)?, world.of::<Camera>(hero)?, world.of::<Collider>(hero)?);
    assert_eq!((&*sprite.image, sprite.flip, sprite.color), ("hero", Flip::X, Color::rgba(255, 0, 0, 128)));
    assert_eq!(sprite.animation.map(|animation| (animation.count, animation.looping)), Some((4, false)));
    assert_eq!((camera.fit, camera.size, camera.priority), (Fit::Letterbox, Some(vec2(480.0, 270.0)), 5));
    assert_eq!((collider.kind, collider.layer, collider.swept), (ColliderKind::Solid, Layer::new(2), true));
    assert_eq!((world.of::<Body>(hero)?.gravity, world.of::<StreamLevels>(hero)?.inside()), (900.0, Some("cellar")));
    assert_eq!((&*world.of::<Text>(sign)?.text, world.of::<Figure>(sign)?.outline), ("Тут", Some(2.0)));
    assert_eq!((&world.of::<Footprint>(sign)?.points[..], world.fault_count()), (&[Vec2::ZERO, vec2(8.0, 0.0)][..], 0));
    Ok(())
}

#[test]
fn a_level_with_every_field_of_the_plugins_controllers_loads() -> Result {
    check_what_never_changes(&World::new(&app()?, 1))
}

#[test]
fn a_save_goes_on_from_the_middle_of_a_chart_a_sequence_and_a_contact() -> Result {
    (1..=NEWEST_FORMAT).try_for_each(check_save)
}

fn check_save(format: u32) -> Result {
    let app = app()?;
    let path = fixture(format, "save", || Ok(at_tick_5(&app)?.world().to_bytes()?))?;
    let mut world = files::read(path, |bytes| World::from_bytes(&app, bytes))?;
    let (hero, sign) = (world.find("hero")?, world.find("sign")?);
    assert_eq!((world.tick(), world.var::<f64>(world.find("door")?, "knocks")?), (5, 1.0));
    assert_eq!(world.of::<Body>(hero)?.ground().map(|ground| ground.0), Some(world.find("floor")?));
    assert!(world.contacts(hero).any(|contact| contact.other == sign));

    let stages = [(5, "broken swinging", 50.0), (7, "broken swinging", 70.0), (8, "open swinging", 80.0)];
    for (tick, states, x) in stages.into_iter().chain([(14, "open swinging", 120.0), (15, "open still", 120.0)]) {
        (world.tick()..tick).for_each(|_| world.step(&Inputs::new()));
        assert_eq!(door(&world)?, (states.into(), x), "at tick {tick}");
    }
    check_what_never_changes(&world)
}

/// Checksums belong to one build, so the stored replay has none, and is held to what the game shows instead.
#[test]
fn a_slot_of_the_first_release_loads_in_a_host_and_outlasts_the_next_save() -> Result {
    use callboard::host::{Host, HostAccess, MemoryStorage, Storage};

    let (storage, released) = (MemoryStorage::new(), include_bytes!("../fixtures/stage-1.save"));
    storage.write("quick.save", released)?;
    let mut host = Host::builder(&app()?, storage.clone()).start()?;
    host.slots().load("quick");
    host.slots().save("quick");
    host.flush();
    assert_eq!(host.world().map(World::tick), Some(5));
    assert_eq!(storage.read("quick.previous.save", released.len())?, released);
    Ok(())
}

#[test]
fn a_replay_gives_its_axes_and_commands_again() -> Result {
    (1..=NEWEST_FORMAT).try_for_each(check_replay)
}

fn check_replay(format: u32) -> Result {
    let app = app()?;
    let path = fixture(format, "replay", || {
        let mut runner = at_tick_5(&app)?;
        let start = runner.world().snapshot();
        runner.pad().key("D", true);
        let inputs = (1..=10).map(|stride| {
            runner.pad().command(Stride(stride));
            runner.tick();
            runner.last_inputs().clone()
        });
        Ok(Recording::of(start, inputs).to_bytes()?)
    })?;
    let mut replay = Replay::new(files::read(path, |bytes| Recording::from_bytes(&app, bytes))?);
    while replay.step()? {}
    let (world, hero) = (replay.world(), replay.world().find("hero")?);
    assert_eq!((world.tick(), door(world)?), (15, ("open still".into(), 120.0)));
    assert_eq!((world.world_position(hero)?.round(), world.of::<Walker>(hero)?.steps), (vec2(20.0, 27.0), 55));
    check_what_never_changes(world)
}

#[test]
fn renamed_tiles_refuse_a_save_of_any_format_until_that_is_declared() -> Result {
    let level = include_str!("../fixtures/stage-1.ron").replace("tiles: \"floor\"", "tiles: \"ground\"");
    let stored = |format| {
        let path = format!("{}/tests/fixtures/stage-{format}.save", env!("CARGO_MANIFEST_DIR"));
        files::read(path, |bytes| Ok(bytes.to_vec()))
    };
    let check_stands = |app: App, bytes: &[u8]| -> Result {
        let mut world = World::from_bytes(&app, bytes)?;
        (0..20).for_each(|_| world.step(&Inputs::new()));
        assert!(world.of::<Body>(world.find("hero")?)?.on_ground() && world.fault_count() == 0);
        Ok(())
    };
    let mut later = builder("ground")?;
    later.level_file("stage", Source::new("stage.ron", level));
    let undeclared = later.build()?;
    let declared = later.save_version(2, |changes| changes.renamed_tiles("floor", "ground")).build()?;

    // A map that a level placed follows that level, if the save has its baseline. One that play has made cannot.
    check_stands(undeclared.clone(), &stored(NEWEST_FORMAT)?)?;
    let mut played = World::from_bytes(&app()?, &stored(NEWEST_FORMAT)?)?;
    played.edit(|cx| cx.spawn((Transform::at(vec2(900.0, 0.0)), TileMap::new("floor"))))?;
    for bytes in [stored(1)?, played.to_bytes()?] {
        let error = World::from_bytes(&undeclared, &bytes).unwrap_err().to_string();
        assert!(error.contains("unknown tiles `floor`; did you mean `ground`? Declare `.renamed_tiles("), "{error}");
        check_stands(declared.clone(), &bytes)?;
    }
    Ok(())
}
