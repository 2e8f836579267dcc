//! Keeping the levels around an actor loaded.

use crate::support::*;

/// A to D side by side, with the hero in A.
fn corridor() -> TestWorld {
    let hero = json!([entities(json!([entity("Hero", "h", json!([]))]))]);
    let levels = (0..)
        .zip(["A", "B", "C", "D"])
        .map(|(at, name)| level(name, [at * 48, 0], if at == 0 { hero.clone() } else { json!([]) }));
    start(&[("a.ldtk", &project(levels.collect()).to_string())])
}

fn walk_to(world: &mut TestWorld, x: f32) -> String {
    let hero = world.find("hero").unwrap();
    world.edit(|cx| cx.set_world_position(hero, vec2(x, 8.0))).unwrap();
    let mut levels: Vec<_> = world.run(1).levels().map(|(_, name)| name).collect();
    levels.sort_unstable();
    levels.concat()
}

#[test]
fn the_level_of_the_hero_and_its_neighbours_are_loaded() {
    let mut world = corridor();
    assert_eq!([8.0, 50.0, 100.0, 150.0, 900.0].map(|x| walk_to(&mut world, x)), ["AB", "ABC", "BCD", "CD", "CD"]);
}

#[test]
fn it_tells_the_level_that_its_actor_is_in() {
    let mut world = corridor();
    walk_to(&mut world, 100.0);
    let stream = world.of::<StreamLevels>(world.find("hero").unwrap()).unwrap();
    assert_eq!(stream.area(&*world).map(|area| area.bounds().min.x), Some(96.0));
    assert_eq!(stream.level(&*world), world.level_of(world.find("C").unwrap()));
}

#[test]
fn the_hero_is_not_placed_again_when_its_level_comes_back() {
    let mut world = corridor();
    let hero = world.find("hero").unwrap();
    assert_eq!([150.0, 8.0].map(|x| walk_to(&mut world, x)), ["CD", "AB"]);
    assert_eq!(world.actors::<StreamLevels>().collect::<Vec<_>>(), [hero]);
}

#[test]
fn a_copy_from_bytes_streams_as_the_original_does() {
    let mut world = corridor();
    walk_to(&mut world, 100.0);
    let mut copy =
        TestWorld::with(world.app(), |_| World::from_bytes(world.app(), &world.to_bytes().unwrap()).unwrap());
    assert_eq!(walk_to(&mut copy, 8.0), walk_to(&mut world, 8.0));
    assert_eq!(copy.checksum(), world.checksum());
}

#[test]
fn a_save_follows_levels_that_are_renamed_or_swap_names_with_no_declaration() {
    let mut world = corridor();
    let hero = world.find("hero").unwrap();
    world.edit(|cx| cx.set_var(hero, "home", Link::new("A", "h"))).unwrap();
    walk_to(&mut world, 50.0);

    let placed = json!([entities(json!([entity("Hero", "h", json!([]))]))]);
    let levels = (0..).zip([("A", "Hall"), ("B", "C"), ("C", "B"), ("D", "D")]).map(|(at, (old, new))| {
        with(level(old, [at * 48, 0], if at == 0 { placed.clone() } else { json!([]) }), json!({"identifier": new}))
    });
    let later = try_import(&[("a.ldtk", &project(levels.collect()).to_string())]).unwrap().into_app();
    let mut loaded = TestWorld::with(&later, |_| World::from_bytes(&later, &world.to_bytes().unwrap()).unwrap());
    assert_eq!(loaded.of::<StreamLevels>(hero).unwrap().inside(), Some("C"));
    assert_eq!(loaded.var(hero, "home"), Ok(Link::new("Hall", "h")));
    loaded.frame(std::time::Duration::ZERO);
    assert_eq!([50.0, 150.0, 8.0].map(|x| walk_to(&mut loaded, x)), ["BCHall", "BD", "CHall"]);
    assert_eq!(loaded.actors::<StreamLevels>().as_slice(), [hero]);
}

#[test]
fn the_size_of_a_level_is_part_of_the_apps_fingerprint() {
    let [narrow, wide] = [48, 64].map(|width| {
        let file = project(json!([with(level("A", [0, 0], json!([])), json!({"pxWid": width}))])).to_string();
        try_import(&[("a.ldtk", &file)]).unwrap().into_app()
    });
    assert_eq!(
        narrow.fingerprint().differences(wide.fingerprint()),
        ["level `A`", "the places of the levels of import 1"]
    );
}

#[test]
fn neighbours_touch_at_one_depth_or_overlap_at_the_next() {
    let at = |name, place, depth| with(level(name, place, json!([])), json!({"worldDepth": depth}));
    let levels = json!([
        at("Here", [0, 0], 0),
        at("Corner", [48, 32], 0),
        at("Apart", [49, 0], 0),
        at("Above", [10, 10], 1),
        at("AboveBeside", [48, 0], 1),
        at("FarAbove", [0, 0], 2),
    ]);
    let imported = try_import(&[("a.ldtk", &project(levels).to_string())]).unwrap();
    let atlas = imported.app().service::<Atlas>().unwrap();
    assert_eq!(atlas.neighbors(&atlas.areas()[0]).map(Area::name).collect::<Vec<_>>(), ["Corner", "Above"]);
}
