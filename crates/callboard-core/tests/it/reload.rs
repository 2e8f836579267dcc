//! A running world under new content.

use callboard_core::{testing::TestWorld, *};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Stats {
    speed: u32,
    health: u32,
}

impl Controller for Stats {}

#[derive(Clone, Serialize, Deserialize)]
struct Shield;

impl Controller for Shield {}

/// An app with the prefabs and the placements of the levels `a` and `b`. A level with no placements is left out.
fn app(prefabs: &str, a: &str, b: &str) -> App {
    let mut app = App::builder();
    app.controller::<Stats>("Stats").controller::<Shield>("Shield");
    app.prefab_file(Source::new("prefabs.ron", format!("(format: 1, prefabs: {{{prefabs}}})")));
    for (name, actors) in [("b", b), ("a", a)].into_iter().filter(|(_, actors)| !actors.is_empty()) {
        app.level_file(name, Source::new(name, format!("(format: 1, actors: [{actors}])"))).first_level(name);
    }
    app.build().unwrap()
}

fn start(app: &App) -> TestWorld {
    TestWorld::new(app)
}

const ORC: &str = r#""orc": (controllers: [Stats(speed: 1, health: 10)], vars: {"mood": 1, "gold": 1}, tags: ["old"])"#;
const ROCK: &str = r#"(name: "rock")"#;

#[test]
fn a_level_that_differs_follows_and_does_not_restart() {
    let mut world = start(&app(ORC, ROCK, r#"(name: "orc", prefab: "orc")"#));
    world.edit(|cx| cx.add_level("b")).unwrap();
    let (rock, orc) = (world.find("rock").unwrap(), world.find("orc").unwrap());

    let checksum = world.checksum();
    world.reload(&app(ORC, &format!("// a note\n{ROCK}"), r#"(prefab: "orc", name: "orc")"#)).unwrap();
    assert_eq!(world.checksum(), checksum);

    world.reload(&app(&ORC.replace("speed: 1", "speed: 2"), ROCK, r#"(name: "orc", prefab: "orc")"#)).unwrap();
    assert_eq!((world.is_alive(rock), world.of::<Stats>(orc).unwrap().speed), (true, 2));
}

#[test]
fn a_spawn_takes_new_values_where_play_has_not_changed_the_old() {
    let twin = ORC.replace("\"orc\"", "\"twin\"");
    let mut world = start(&app(&format!("{ORC}, {twin}"), ROCK, ""));
    let [orc, other] = ["orc", "twin"].map(|name| world.edit(|cx| cx.spawn(Spawn::prefab(name))).unwrap());
    world.edit(|cx| {
        cx.of_mut::<Stats>(orc).unwrap().health = 3;
        cx.set_var(orc, "gold", 7).unwrap();
    });

    let new =
        r#""orc": (controllers: [Stats(speed: 2, health: 20), Shield], vars: {"mood": 2, "gold": 2}, tags: ["new"])"#;
    world.reload(&app(&format!("{new}, {twin}"), ROCK, "")).unwrap();
    assert_eq!(world.of::<Stats>(orc), Ok(&Stats { speed: 2, health: 3 }));
    assert_eq!((world.var(orc, "mood"), world.var(orc, "gold")), (Ok(2), Ok(7)));
    assert_eq!((world.has::<Shield>(orc), world.tags(orc).collect()), (true, vec!["new"]));
    assert_eq!(world.of::<Stats>(other), Ok(&Stats { speed: 1, health: 10 }));

    world.reload(&app(ORC, ROCK, "")).unwrap();
    assert_eq!((world.of::<Stats>(orc).unwrap().speed, world.has::<Shield>(orc)), (1, false));
    assert!(world.is_alive(other));
}

#[test]
fn a_persistent_placement_stays_when_others_are_put_before_it() {
    for hero in [r#"(prefab: "orc", persistent: true, name: "hero")"#, r#"(prefab: "orc", persistent: true)"#] {
        let mut world = start(&app(ORC, hero, ""));
        let before: Vec<_> = world.actors::<Stats>().collect();
        let faster = ORC.replace("speed: 1", "speed: 2");
        world.reload(&app(&faster, &format!(r#"(persistent: true, name: "flag"), {hero}"#), "")).unwrap();
        assert_eq!(world.actors::<Stats>().collect::<Vec<_>>(), before);
        assert_eq!((world.of::<Stats>(before[0]).unwrap().speed, world.actor_count()), (2, 2));

        world.reload(&app(&faster, ROCK, "")).unwrap();
        assert_eq!(world.run(1).actor_count(), 1);
    }
}

#[test]
fn a_placement_that_play_made_persistent_stays_through_edits_to_its_level() {
    let hero = r#"(prefab: "orc", name: "hero")"#;
    let mut world = start(&app(ORC, hero, ""));
    let before = world.find("hero").unwrap();
    world.edit(|cx| cx.set_persistent(before, true)).unwrap();
    for rocks in 1..3 {
        world.reload(&app(ORC, &format!("{}{hero}", format!("{ROCK},").repeat(rocks)), "")).unwrap();
        assert_eq!((world.named("hero").as_slice(), world.actor_count()), (&[before][..], rocks + 1));
    }
}

#[test]
fn a_placement_that_play_made_persistent_takes_its_prefabs_new_values() {
    let hero = r#"(prefab: "orc", name: "hero")"#;
    let mut world = start(&app(ORC, hero, ""));
    let actor = world.find("hero").unwrap();
    world.edit(|cx| cx.set_persistent(actor, true)).unwrap();
    world.reload(&app(&ORC.replace("speed: 1", "speed: 2"), &format!("{ROCK}, {hero}"), "")).unwrap();
    assert_eq!((world.find("hero").unwrap(), world.actor_count()), (actor, 2));
    assert_eq!(world.of::<Stats>(actor).unwrap().speed, 2);
}

#[test]
fn a_level_that_is_gone_is_removed_and_the_main_one_gives_way_to_the_first() {
    let loaded = |world: &World| world.levels().map(|(_, name)| name).collect::<String>();
    let mut world = start(&app("", ROCK, ROCK));
    world.edit(|cx| cx.add_level("b")).unwrap();
    world.reload(&app("", ROCK, "")).unwrap();
    assert_eq!(loaded(&world), "a");
    world.reload(&app("", "", ROCK)).unwrap();
    assert_eq!((&*loaded(&world), world.actor_count()), ("b", 1));
}

#[test]
fn other_types_are_refused_and_change_nothing() {
    let mut world = start(&app(ORC, ROCK, ""));
    let before = world.checksum();
    assert!(world.reload(&App::builder().build().unwrap()).is_err());
    assert_eq!(world.checksum(), before);
}

#[test]
fn a_snapshot_from_before_a_reload_brings_its_content_back() {
    let mut world = start(&app(ORC, r#"(prefab: "orc")"#, ""));
    let (orc, snapshot) = (world.actors::<Stats>().next().unwrap(), world.snapshot());
    let later = app(&ORC.replace("speed: 1", "speed: 2"), &format!(r#"{ROCK}, (prefab: "orc")"#), "");
    world.reload(&later).unwrap();
    world.restore(&snapshot);
    assert_eq!(world.to_bytes(), snapshot.to_bytes());
    world.reload(&later).unwrap();
    assert_eq!((world.of::<Stats>(orc).unwrap().speed, world.actor_count()), (2, 2));
}
