//! Prefabs and levels in code and in files, and their errors.

use crate::support::*;

data! {
    struct Stats { health: u32, armour: Armour, #[serde(default)] drops: Vec<Loot> }
    struct Armour { head: u8, body: u8 }
    enum Loot { Coin, Gem { carats: u8 } }
    struct Lever { near: Actor, far: Link }
    struct Calm;
}

struct Mood;
impl MachineKind for Mood {}
impl Controller for Stats {}
impl Controller for Lever {}

impl State for Calm {
    type Machine = Mood;
}

const PREFABS: &str = include_str!("../fixtures/prefabs-1.ron");
const LEVEL: &str = include_str!("../fixtures/level-1.ron");

fn game(prefabs: Source, level: Source) -> AppBuilder {
    let mut app = cast();
    app.controller::<Stats>("Stats").controller::<Lever>("Lever").machine::<Mood>("Mood").state::<Calm>("Calm");
    app.prefab_file(prefabs).level_file("camp", level).first_level("camp");
    app
}

fn camp() -> AppBuilder {
    game(Source::new("prefabs.ron", PREFABS), Source::new("camp.ron", LEVEL))
}

/// Each node on a line, parents first: its name, tags, variables and controllers.
fn describe(world: &World, node: Actor) -> Vec<String> {
    let value = |name| format!("{name}{}", world.value_of(node, name).unwrap());
    let own_vars = world.vars(node).filter(|_| !world.is_part(node));
    let words = (world.name(node).map(String::from).into_iter())
        .chain(world.tags(node).map(|tag| format!("#{tag}")))
        .chain(own_vars.map(|(name, var)| format!("{name}={}", Value::of(var).unwrap())))
        .chain(world.controllers(node).filter(|name| *name != "Mood").map(value));
    let line = words.collect::<Vec<_>>().join(" ");
    [line].into_iter().chain(world.children(node).flat_map(|child| describe(world, child))).collect()
}

#[test]
fn files_of_format_1_are_read_in_full() {
    let world = Play::new(&camp());
    let [lever, boss, wolf] = ["lever", "boss", "wolf"].map(|name| world.the(name));
    let guards: Vec<_> = world.named("guard").collect();
    assert_eq!(
        describe(&world, guards[0]),
        [
            r#"guard #enemy angry=Bool(false) cry=Text("Waaagh") gold=Number(3.0) Stats(health: 1, armour: (head: 1, body: 2), drops: [Coin]) A()"#,
            "club Health(points: 5)",
        ]
    );
    assert_eq!(
        describe(&world, boss),
        [
            r#"boss #boss #enemy angry=Bool(false) cry=Text("Waaagh") gold=Number(50.5) pet=Actor(Handle(7, 1)) Stats(health: 30, armour: (head: 9, body: 2), drops: [Gem(carats: 2), Coin])"#,
            "club Health(points: 8)",
            "wolf",
        ]
    );
    let Lever { near, far } = world.of(lever).unwrap();
    assert_eq!((*near, world.follow(far), world.var(boss, "pet")), (guards[1], Some(boss), Ok(wolf)));
    assert_eq!(world.follow(&world.var(guards[1], "leader").unwrap()), Some(boss));
    assert_eq!((world.var(lever, "version"), world.is_in::<Calm>(boss)), (Ok(12), true));
    assert_eq!((world.life_span(wolf), world.idle_count("spark")), (Some(secs(0.5)), 3));
}

#[test]
fn a_prefab_in_code_extends_one_from_a_file_and_a_spawn_overrides_it() {
    let runt = Prefab::extending("orc").field("Stats", "health", Value::Int(2)).without("A").with(Health { points: 1 });
    let mut world = Play::new(camp().prefab("runt", runt));
    let runt = world.make(Spawn::prefab("runt").with((B, Health { points: 7 })));
    assert_eq!(world.controllers(runt).collect::<Vec<_>>(), ["Stats", "Mood", "Health", "B"]);
    assert_eq!(world.of(runt), Ok(&Stats { health: 2, armour: Armour { head: 1, body: 2 }, drops: vec![Loot::Coin] }));
    assert_eq!(world.of(runt), Ok(&Health { points: 7 }));
}

#[test]
fn each_spawn_of_a_prefab_links_to_its_own_children() {
    let mut world = Play::new(&camp());
    for chief in world.edit(|cx| [(); 2].map(|()| cx.spawn(Spawn::prefab("chief")).unwrap())) {
        assert_eq!(world.parent(world.var(chief, "pet").unwrap()), Some(chief));
    }
}

/// The error of the fixtures with one piece of one of them replaced, and `dress` applied to their texts.
fn error_with(old: &str, new: &str, dress: fn(String) -> String) -> ContentError {
    assert_eq!(PREFABS.matches(old).count() + LEVEL.matches(old).count(), 1, "{old}");
    let source = |path, text: &str| Source::new(path, dress(text.replace(old, new)));
    match game(source("prefabs.ron", PREFABS), source("camp.ron", LEVEL)).build() {
        Err(BuildError::Content(error)) => error,
        other => panic!("{new} gave {other:?}"),
    }
}

/// On each line, what is replaced and by what; on the next, the error.
const MISTAKES: &str = r#"
Stats(health: 1) => Stats(helth: 1)
    camp.ron:7:73: Stats.helth: unknown field `helth`; did you mean `health`?
Stats(health: 1) => Stat(health: 1)
    camp.ron:7:67: controllers: unknown controller `Stat`; did you mean `Stats`?
Stats(health: 1) => Stats(health: -1)
    camp.ron:7:73: Stats.health: invalid value: integer `-1`, expected u32
Stats(health: 1) => Stats(health: 1, health: 2)
    camp.ron:7:84: field `health` is given twice
Stats(health: 1) => A, A
    camp.ron:7:70: actors[1].controllers[1]: `A` is given twice; put the second on a part
Stats(health: 1) => Stats(health 1)
    camp.ron:7:80: expected `,` or `)`, found `1`
(head: 9) => (head: "high")
    prefabs.ron:15:42: Stats.armour.head: invalid type: string "high", expected u8
Gem(carats: 2) => Gen(carats: 2)
    prefabs.ron:15:60: Stats.drops[0]: unknown variant `Gen`; did you mean `Gem`?
health: 30, =>
    prefabs.ron:8:27: Stats: missing field `health`
Mood(Calm) => Mood(Clam)
    prefabs.ron:8:92: Mood: unknown type `Clam`; did you mean `Calm`?
prefab: "chief" => prefab: "cheif"
    camp.ron:9:24: prefab: unknown prefab `cheif`; did you mean `chief`?
extends: "orc" => extends: "ork"
    prefabs.ron:12:13: extends: unknown prefab `ork`; did you mean `orc`?
prefab: "spark" => prefab: "chief"
    prefabs.ron:18:39: prefab: these prefabs need each other: chief -> chief
Link("second") => Link("secnd")
    camp.ron:6:48: Lever.near: unknown placement `secnd`; did you mean `second`?
id: "first" => id: "second"
    camp.ron:8:25: id: an earlier placement has the id `second` too; give each its own
far: Link("camp", "boss") => far: Link("cmap", "boss")
    camp.ron:6:70: Lever.far: unknown level `cmap`; did you mean `camp`?
Link("wolf") => Link("woof")
    prefabs.ron:14:34: vars.pet: unknown placement `woof`; did you mean `wolf`?
without: ["A"] => without: ["B"]
    prefabs.ron:16:13: without: unknown inherited controller `B`; did you mean `A`?
life_span: 0.5 => lifespan: 0.5
    prefabs.ron:22:13: prefabs.spark.lifespan: unknown field `lifespan`; did you mean `life_span`?
life_span: 0.5 => life_span: -1
    prefabs.ron:22:13: prefabs.spark.life_span: a time cannot be -1 seconds
prewarm: 4 => prewarm: 9
    prefabs.ron:23:13: pool: `prewarm` is above the limit of 8; raise `idle_limit`
"gold": 3 => "gold": [3]
    prefabs.ron:7:36: prefabs.orc.vars.gold: a variable is a bool, a number, text or a link, not [3]
"spark": ( => "orc": (
    prefabs.ron:21:9: prefabs[2]: `orc` is given twice
"#;

#[test]
fn a_content_error_shows_file_line_and_field_and_suggests_the_nearest_name() {
    let dresses: [fn(String) -> String; 3] =
        [|text| text, |text| text.replace('\n', "\r\n"), |text| format!("\u{feff}{text}")];
    let lines: Vec<_> = MISTAKES.trim().lines().map(str::trim).collect();
    for dress in dresses {
        let wrong = lines.chunks(2).filter_map(|case| {
            let (old, new) = case[0].split_once(" =>").unwrap();
            let error = error_with(old, new.trim(), dress).to_string();
            error.lines().next().filter(|&found| found != case[1]).map(String::from)
        });
        assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
    }
}

#[test]
fn a_content_error_quotes_its_line() {
    let error = error_with("life_span: 0.5", "lifespan: 0.5", |text| text);
    assert_eq!(
        (error.file(), error.line(), error.field()),
        (Some("prefabs.ron".as_ref()), Some(22), Some("prefabs.spark.lifespan"))
    );
    let text = error.to_string();
    assert_eq!(
        text.lines().skip(2).collect::<Vec<_>>(),
        ["22 |             lifespan: 0.5,", "   |             ^^^^^^^^"]
    );
}

#[test]
fn a_file_of_a_later_format_or_of_none_is_refused_as_such() {
    let message = |text| Level::from_ron(&Source::new("a.ron", text)).unwrap_err().message().to_owned();
    assert_eq!(message("(weather: Rain, format: 2)"), "this build reads level files up to format 1, not format 2");
    assert_eq!(message("(actors: [])"), "a level file begins with `(format: 1, ..`");
    assert_eq!(message(""), "expected a value, found the end of the file");
}

#[test]
fn a_file_may_have_a_byte_order_mark_crlf_and_a_path_and_names_in_any_script() {
    let text = "\u{feff}(format: 1, actors: [\r\n(name: \"勇者\", vars: {\"ключ\": \"a\r\nb\"}, controllers: [स्वास्थ्य(points: 3)]), // é\r\n])";
    let utf16 = |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("مرحلة 一.ron");
    for bytes in [text.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        std::fs::write(&path, bytes).unwrap();
        let mut app = App::builder();
        app.controller::<Health>("स्वास्थ्य").level_file("洞窟", Source::read(&path).unwrap()).first_level("洞窟");
        let world = World::new(&app.build().unwrap(), 0);
        let hero = world.find("勇者").unwrap();
        assert_eq!((world.of(hero), world.var(hero, "ключ")), (Ok(&Health { points: 3 }), Ok(String::from("a\nb"))));
    }
}

#[test]
fn a_file_that_cannot_be_read_is_an_error_that_names_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("latin.ron");
    assert_eq!(Source::read(&path).unwrap_err().file(), Some(&*path));
    std::fs::write(&path, b"(\n\n\"caf\xe9\")").unwrap();
    let error = Source::read(&path).unwrap_err();
    assert_eq!((error.line(), error.message()), (Some(3), "the file is not UTF-8; save it in that encoding"));
    // An image, UTF-16 that is cut in the middle of a character, and UTF-16 with half of a surrogate pair.
    for bytes in [&b"\x89PNG\r\n"[..], b"\xff\xfe(\0)", b"\xfe\xff\xd8\0\0("] {
        assert_eq!(Source::from_bytes("a.ron", bytes).unwrap_err().message(), error.message());
    }
}

#[test]
fn a_damaged_file_is_read_or_refused_in_plain_text_and_never_panics() {
    let mut dice = Rng::new(1, 0);
    let scraps: Vec<char> = "()[]{},:\"'\\#r/*-.0e9 \n\r\u{1b}é字\u{feff}".chars().collect();
    for _ in 0..run_length("CALLBOARD_DAMAGED_FILES", 400) {
        let mut texts = [PREFABS, LEVEL].map(|text| text.chars().collect::<Vec<_>>());
        let text = &mut texts[dice.below(2) as usize];
        let at = dice.below(text.len() as u32) as usize;
        let end = text.len().min(at + (1 << dice.below(5)) - 1);
        text.splice(at..end, (0..dice.below(3)).map(|_| *dice.pick(&scraps).unwrap()).collect::<Vec<_>>());
        let [prefabs, level] = texts.map(|text| Source::new("a.ron", String::from_iter(text)));
        match game(prefabs, level).build() {
            Ok(app) => World::new(&app, 0).validate().unwrap(),
            Err(error) => {
                assert!(error.to_string().starts_with("a.ron:") && !error.to_string().contains(['\u{1b}', '\r']))
            }
        }
    }
}

#[test]
fn an_id_that_a_level_or_a_prefab_gives_twice_is_refused_where_it_repeats() {
    let text = "(format: 1, actors: [\n(id: \"door\"),\n(children: [\n(id: \"door\")])])";
    let error = cast().level_file("hall", Source::new("hall.ron", text)).build().unwrap_err().to_string();
    assert!(error.contains("hall.ron:4") && error.contains("an earlier placement has the id `door` too"), "{error}");

    let twins = Prefab::new().child(Prefab::new().id("arm")).part(Prefab::new().id("arm"));
    let error = cast().prefab("robot", twins).build().unwrap_err().to_string();
    assert!(error.contains("prefab `robot`") && error.contains("the id `arm`"), "{error}");
}

#[test]
fn copies_of_a_prefab_share_its_ids_and_an_id_wins_over_a_name() {
    let robot = Prefab::new().child(Prefab::new().id("arm"));
    let placements = [Prefab::extending("robot"), Prefab::extending("robot"), Prefab::new().named("door")];
    let hall = placements.into_iter().fold(Level::new(), Level::place).place(Prefab::new().id("door").named("front"));
    let world = Play::new(cast().prefab("robot", robot).level("hall", hall).first_level("hall"));
    assert_eq!(world.follow(&Link::new("hall", "door")), Some(world.the("front")));

    let doors = Level::new().place(Prefab::new().named("door")).place(Prefab::new().named("door"));
    let error = cast().level("hall", doors.place(Prefab::new().handle_var("exit", "door"))).build().unwrap_err();
    assert!(
        error.to_string().ends_with("2 placements are called `door`; give the one that is meant an `id`"),
        "{error}"
    );
}

#[test]
fn content_past_its_limit_is_refused_before_it_is_unfolded() {
    let limit = "the limit of 1000 actors in all prefabs and levels was reached";
    let limited = || cast().limits(|limits| limits.content = 1000).clone();
    let level = |count| Source::new("big.ron", format!("(format: 1, actors: [{}])", "(),".repeat(count)));
    limited().level_file("big", level(1000)).build().unwrap();
    let error = limited().level_file("big", level(1001)).build().unwrap_err().to_string();
    assert!(error.contains(limit) && error.contains("big.ron"), "{error}");
    let error = limited().level_file("a", level(600)).level_file("b", level(600)).build().unwrap_err().to_string();
    assert!(error.contains(limit), "{error}");
    let error = Level::from_ron(&level(500_001)).unwrap_err().to_string();
    assert!(error.contains("the limit of 500000 actors"), "{error}");
}

#[test]
fn a_file_of_too_many_values_is_refused_before_they_are_all_read() {
    let level = Source::new("tags.ron", format!("(format: 1, actors: [(tags: [{}!", "\"\", ".repeat(900)));
    let error = cast().limits(|limits| limits.content = 100).level_file("tags", level).build().unwrap_err().to_string();
    assert!(error.contains("the limit of 800 values in one file"), "{error}");
}
