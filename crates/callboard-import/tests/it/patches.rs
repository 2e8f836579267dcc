//! Saves and running worlds under a project or a map that has been edited.

use crate::support::*;

/// Two rooms, each given by its left edge and its width, and the second also by where its guard is in it.
fn rooms([a_x, a_width]: [i32; 2], [b_x, b_width]: [i32; 2], guard_x: i32) -> App {
    let room = |name, x, width, placed| with(level(name, [x, 0], json!([entities(placed)])), json!({"pxWid": width}));
    let guards = [("still", guard_x), ("roving", guard_x + 8)];
    let guards = guards.map(|(id, x)| with(entity("Guard", id, json!([])), json!({"px": [x, 16]})));
    let levels =
        [room("A", a_x, a_width, json!([entity("Hero", "h", json!([]))])), room("B", b_x, b_width, json!(guards))];
    try_import(&[("a.ldtk", &project(json!(levels)).to_string())]).unwrap().into_app()
}

/// The world under another app. Loading a save and reloading must come to the very same.
#[track_caller]
fn patched(world: &World, app: &App) -> TestWorld {
    let loaded = TestWorld::with(app, |_| World::from_bytes(app, &world.to_bytes().unwrap()).unwrap());
    let mut reloaded = world.clone();
    reloaded.reload(app).unwrap();
    assert_eq!((reloaded.diff(&loaded), reloaded.checksum()), (Ok(vec![]), loaded.checksum()));
    loaded
}

/// The hero at `x` with a torch in hand, and in room B its level's actor, a guard at its post, one that has walked, and
/// one that was spawned.
fn played(x: f32) -> (TestWorld, [Actor; 6]) {
    let mut world = TestWorld::new(&rooms([0, 48], [48, 48], 8));
    world.run(1);
    let (hero, room) = (world.find("hero").unwrap(), world.find("B").unwrap());
    let (still, roving) = (placed(&world, "still"), placed(&world, "roving"));
    let spawn = |cx: &mut WorldCx| -> Result<_> {
        cx.set_world_position(hero, vec2(x, 16.0))?;
        cx.set_world_position(roving, vec2(80.0, 16.0))?;
        let at = |x| Transform::at(vec2(x, 0.0));
        Ok([cx.spawn(Spawn::new(at(2.0)).parent(hero))?, cx.spawn(Spawn::prefab("guard").with(at(90.0)))?])
    };
    let [torch, spawned] = world.edit(spawn).unwrap();
    world.run(1);
    (world, [hero, torch, room, still, roving, spawned])
}

fn places(world: &World, actors: [Actor; 6]) -> [f32; 6] {
    actors.map(|actor| world.world_position(actor).unwrap().x)
}

#[test]
fn a_room_that_shifts_moves_with_all_that_is_in_it_and_only_once() {
    let (world, actors) = played(60.0);
    assert_eq!(places(&world, actors), [60.0, 62.0, 48.0, 56.0, 80.0, 90.0]);
    let mut later = patched(&world, &rooms([0, 148], [148, 48], 8));
    assert_eq!(places(later.run(2), actors), [160.0, 162.0, 148.0, 156.0, 180.0, 190.0]);
    assert_eq!(later.of::<StreamLevels>(actors[0]).unwrap().inside(), Some("B"));

    let again = patched(&later, &rooms([0, 148], [148, 48], 10));
    assert_eq!(places(&again, actors), [160.0, 162.0, 148.0, 158.0, 180.0, 190.0]);
    assert_eq!(places(&patched(&again, world.app()), actors), places(&world, actors));
}

#[test]
fn a_persistent_actor_moves_with_the_room_that_it_stands_in_and_not_with_the_one_that_placed_it() {
    let hero_after = |x, a_x, b_x| {
        let (world, actors) = played(x);
        places(&patched(&world, &rooms([a_x, 48], [b_x, 48], 8)), actors)[0]
    };
    assert_eq!([hero_after(20.0, 0, 500), hero_after(20.0, -100, 48)], [20.0, -80.0]);
    assert_eq!([hero_after(60.0, 0, 500), hero_after(60.0, -100, 48)], [512.0, 60.0]);
}

#[test]
fn dragging_the_left_edge_of_a_room_moves_nothing_in_it() {
    let (world, actors) = played(60.0);
    let later = patched(&world, &rooms([0, 32], [32, 64], 24));
    assert_eq!(places(&later, actors), [60.0, 62.0, 32.0, 56.0, 80.0, 90.0]);
}

#[test]
fn what_play_has_moved_keeps_its_place_among_the_entities_of_a_room_that_is_resized() {
    let (world, actors) = played(60.0);
    let edits = [
        ("both edges are dragged", [32, 96], 24, 0.0),
        ("the left edge is dragged, and then it is moved", [132, 64], 24, 100.0),
        ("it is moved, and cut off where it ended", [56, 40], 8, 8.0),
        ("it grows on the left, and keeps its origin", [48, 64], 24, 16.0),
        ("it grows on the right, and its entities go elsewhere", [48, 64], 2, 0.0),
    ];
    for (edit, room, guard_x, shift) in edits {
        let [hero, .., roving, spawned] = places(&patched(&world, &rooms([-48, 48], room, guard_x)), actors);
        assert_eq!([hero, roving, spawned], [60.0, 80.0, 90.0].map(|x| x + shift), "{edit}");
    }
}

#[test]
fn an_object_that_is_added_on_an_earlier_layer_appears_and_the_hero_stays_one() {
    let map = |earlier: &str| {
        let things = r#"<object id="1" type="hero" x="8"/><object id="2" type="knight" x="40"/>"#;
        let layers =
            format!(r#"<objectgroup name="a">{earlier}</objectgroup><objectgroup name="b">{things}</objectgroup>"#);
        try_import(&[("a.tmx", &tmx(&layers))]).unwrap().into_app()
    };
    let mut world = TestWorld::new(&map(""));
    let hero = world.find("hero").unwrap();
    world.edit(|cx| cx.set_persistent(hero, true)).unwrap();
    let mut later = patched(world.run(1), &map(r#"<object id="3" type="guard" x="20"/>"#));
    for _ in 0..2 {
        assert_eq!(later.actors::<StreamLevels>().as_slice(), [hero]);
        assert_eq!((later.actors::<Guard>().count(), later.actors::<Horse>().count()), (2, 1));
        later.edit(|cx| cx.open_level("a")).unwrap();
        later.run(1);
    }
}

#[test]
fn a_room_that_a_patch_puts_next_door_is_streamed_in_and_one_that_it_takes_away_is_streamed_out() {
    let loaded = |world: &mut TestWorld| world.run(1).levels().count();
    let (mut world, _) = played(8.0);
    let mut apart = patched(&world, &rooms([0, 48], [200, 48], 8));
    assert_eq!([loaded(&mut world), loaded(&mut apart)], [2, 1]);
    assert_eq!(loaded(&mut patched(&apart, world.app())), 2);
}

#[test]
fn the_point_that_an_agent_walks_to_moves_with_its_room() {
    use callboard_2d::navigation::*;

    let app = |x| rooms([x, 48], [x + 48, 48], 8).to_builder().plugin(NavigationPlugin::new(8.0)).build().unwrap();
    let mut world = TestWorld::new(&app(0));
    let agent = Agent::new(60.0).goal(Goal::Point(vec2(80.0, 20.0)));
    let walker = (Transform::at(vec2(8.0, 12.0)), Collider::new(Shape::Circle(3.0)), Body::default(), agent);
    let walker = world.run(1).edit(|cx| cx.spawn(walker)).unwrap();
    let mut later = patched(world.run(10), &app(500));
    assert_near(later.run(80).world_position(walker).unwrap(), 580.0, 20.0);
}
