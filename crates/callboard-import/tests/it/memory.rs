//! What a level remembers while it is out.

use crate::support::*;

fn thing(name: &str) -> Prefab {
    Prefab::new().named(name).with(Remembered::default())
}

fn builder(level: &str, things: impl IntoIterator<Item = Prefab>) -> AppBuilder {
    let mut app = App::builder();
    app.plugin(ImportPlugin::new()).level(level, things.into_iter().fold(Level::new(), Level::place));
    app.level("outside", Level::new()).first_level(level);
    app
}

fn lever(weight: u32) -> Prefab {
    thing("lever").var("pulled", false).var("rusty", true).var("weight", weight)
}

/// The key is taken and the lever is pulled, and then the cave is left.
fn played() -> TestWorld {
    let mut world = TestWorld::new(&builder("cave", [thing("key"), lever(1), thing("coin")]).build().unwrap());
    let [key, lever] = ["key", "lever"].map(|name| world.find(name).unwrap());
    world.edit(|cx| {
        cx.destroy(key);
        cx.set_var(lever, "pulled", true).unwrap();
        cx.set_var(lever, "by", lever).unwrap();
        cx.remove_var(lever, "rusty");
    });
    open(&mut world, "outside");
    world
}

/// Lists each actor with its variables.
fn open(world: &mut World, level: &str) -> Vec<String> {
    world.edit(|cx| cx.open_level(level)).unwrap();
    let describe = |actor| format!("{} {:?}", world.name(actor).unwrap(), Vec::from_iter(world.vars(actor)));
    let mut actors: Vec<_> = world.actors::<Remembered>().map(describe).collect();
    actors.sort();
    actors
}

fn pulled(weight: f64) -> String {
    format!(r#"lever [("pulled", Bool(true)), ("weight", Number({weight:?}))]"#)
}

#[test]
fn what_was_destroyed_stays_away_and_the_rest_keeps_its_variables_on_every_return() {
    let mut world = played();
    for _ in 0..3 {
        assert_eq!(open(&mut world, "cave"), ["coin []".into(), pulled(1.0)]);
    }
}

#[test]
fn forgetting_all_also_forgets_what_happened_in_the_level_that_is_still_open() {
    let mut world = played();
    open(&mut world, "cave");
    world.edit(Remembered::forget_all).unwrap();
    assert_eq!(open(&mut world, "cave"), open(&mut World::new(&played().app().clone(), 0), "cave"));
    assert!(world.find("key").is_ok());
}

#[test]
fn taking_the_controller_off_is_not_remembered_as_a_destruction() {
    let mut world = played();
    open(&mut world, "cave");
    world.edit(|cx| cx.remove::<Remembered>(cx.find("coin").unwrap())).unwrap();
    assert_eq!(open(&mut world, "cave")[0], "coin []");
}

#[test]
fn a_patch_may_remove_what_is_remembered_and_reaches_the_variables_that_play_left_alone() {
    let app = builder("cave", [lever(2)]).build().unwrap();
    let mut world = World::from_bytes(&app, &played().to_bytes().unwrap()).unwrap();
    assert_eq!(open(&mut world, "cave"), [pulled(2.0)]);
}

#[test]
fn what_is_remembered_follows_a_renamed_level_and_placement() {
    let mut app = builder("grotto", [thing("old_key"), lever(1)]);
    app.save_version(2, |changes| changes.renamed_level("cave", "grotto").renamed_placement("cave", "key", "old_key"));
    let mut world = World::from_bytes(&app.build().unwrap(), &played().to_bytes().unwrap()).unwrap();
    assert_eq!(open(&mut world, "grotto"), [pulled(1.0)]);
}

#[test]
fn a_patch_that_adds_the_controller_remembers_what_play_had_done_in_the_level_that_is_open() {
    let plain = |name| Prefab::new().named(name);
    let before = [plain("key"), plain("lever").var("pulled", false).var("rusty", true).var("weight", 1), plain("coin")];
    let mut world = TestWorld::new(&builder("cave", before).build().unwrap());
    let [key, handle] = ["key", "lever"].map(|name| world.find(name).unwrap());
    world.edit(|cx| {
        cx.destroy(key);
        cx.set_var(handle, "pulled", true).unwrap();
        cx.remove_var(handle, "rusty");
    });
    let load = |world: &World, weight| {
        let app = builder("cave", [thing("key"), lever(weight), thing("coin")]).build().unwrap();
        World::from_bytes(&app, &world.to_bytes().unwrap()).unwrap()
    };
    let mut patched = load(&world, 2);
    let mut patched_again = load(&patched, 3);
    assert_eq!(open(&mut patched, "cave"), ["coin []".into(), pulled(2.0)]);
    assert_eq!(open(&mut patched_again, "cave"), ["coin []".into(), pulled(3.0)]);
    assert_eq!(open(&mut load(&patched, 4), "cave"), ["coin []".into(), pulled(4.0)]);
}
