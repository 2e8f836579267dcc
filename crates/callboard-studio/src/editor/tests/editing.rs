//! Placing, moving and arranging actors.

use super::rig::*;

#[test]
fn place_edit_undo_save_reopen_play_rewind_stop() {
    let mut rig = Rig::new();
    let spot = rig.in_scene(41.0, -30.0);
    rig.click("Place walker").click_at(spot).key(Key::Escape).fill("Name", "bob");
    assert_eq!(rig.position("bob"), vec2(40.0, -32.0));

    rig.fill("Walker.speed", "3").fill("Walker.speed", "9").chord(CTRL, Key::Z);
    assert_eq!(rig.walker("bob").speed, 3.0);
    let line = r#"(prefab: "walker", name: "bob", controllers: [Transform(position: (40, -32)), Walker(speed: 3)]),"#;
    assert_eq!(rig.saved(), LEVEL.replace("    ],", &format!("        {line}\n    ],")));

    let checksum = rig.edited().checksum();
    rig.restart(1.0, |app, host| Editor::new(app, None, host));
    assert_eq!(rig.edited().checksum(), checksum);

    rig.play(40).go_to(10);
    assert_eq!(rig.position("bob").x, 70.0);
    rig.click("Stop");
    assert!(rig.ui.state().played().is_none());
    assert!(rig.host.trace.borrow().contains(&"Walker.end_play(EndPlayInEditor)".into()));
    assert_eq!((rig.edited().checksum(), rig.position("bob").x), (checksum, 40.0));
}

#[test]
fn a_drag_snaps_is_one_step_and_changes_one_line() {
    let mut rig = Rig::new();
    rig.drag(rig.in_scene(100.0, 60.0), rig.in_scene(49.0, 83.0));
    assert_eq!((rig.selected(), rig.position("box")), (vec!["box"], vec2(48.0, 88.0)));
    assert_eq!(rig.saved(), LEVEL.replace("(96, 64)", "(48, 88)"));
    assert_eq!(rig.chord(CTRL, Key::Z).saved(), LEVEL);
    assert_eq!(rig.chord(CTRL, Key::Y).key(Key::ArrowRight).position("box"), vec2(56.0, 88.0));
}

#[test]
fn the_wheel_zooms_around_the_pointer_and_a_frame_selects_what_is_in_it() {
    let mut rig = Rig::new();
    rig.drag(rig.in_scene(-30.0, -30.0), rig.in_scene(130.0, 100.0));
    assert_eq!(rig.selected(), ["ann", "box"]);
    let (on_box, on_ann) = (rig.in_scene(96.0, 64.0), rig.in_scene(0.0, 0.0));
    rig.send([Event::PointerMoved(on_box), Event::Zoom(0.5)]).click_at(on_ann);
    assert!(rig.selected().is_empty());
    assert_eq!(rig.click_at(on_box.lerp(on_ann, 0.5)).selected(), ["ann"]);
}

#[test]
fn a_prefab_is_dragged_in_duplicated_copied_and_deleted() {
    let mut rig = Rig::new();
    rig.drag(rig.at("Place crate"), rig.in_scene(-64.0, 0.0)).key(Key::F2).type_text("new").key(Key::Enter);
    rig.chord(CTRL, Key::D);
    assert_eq!((rig.position("new"), rig.position("new 2")), (vec2(-64.0, 0.0), vec2(-48.0, 0.0)));
    rig.chord(CTRL, Key::C).chord(CTRL, Key::V);
    assert_eq!(rig.selected(), ["new 3"]);
    for name in ["new", "new 2", "new 3"] {
        rig.select(name).key(Key::Delete);
    }
    assert_eq!(rig.saved(), LEVEL);
}

#[test]
fn a_duplicate_gets_ids_of_its_own_at_every_depth_and_its_links_follow() {
    let mut rig = Rig::with_actors(
        r#"(prefab: "walker", name: "a", controllers: [Walker(friend: Link("pet"))], children: [(id: "pet")])"#,
    );
    rig.select("a").chord(CTRL, Key::D);
    let level = rig.saved();
    for text in [r#"id: "pet")"#, r#"Link("pet")"#, r#"id: "pet 2")"#, r#"Link("pet 2")"#] {
        assert_eq!(level.matches(text).count(), 1, "{text} in {level}");
    }
}

#[test]
fn reparenting_leaves_an_actor_where_it_is_and_refuses_a_circle() {
    let mut rig = Rig::new();
    rig.drag(rig.row("ann"), rig.row("box"));
    let world = rig.edited();
    assert_eq!((world.parent(world.find("ann").unwrap()), rig.position("ann")), (world.find("box").ok(), Vec2::ZERO));
    assert!(rig.saved().contains("(-96, -64)"));
    assert!(rig.drag(rig.row("box"), rig.row("ann")).shows("cannot go below itself"));
    rig.drag(rig.row("ann"), rig.row("yard.ron"));
    assert_eq!(rig.edited().parent(rig.edited().find("ann").unwrap()), None);
}

#[test]
fn a_prefabs_part_is_overridden_by_name_and_cannot_be_deleted() {
    let mut rig = Rig::with_actors(r#"(prefab: "cart", name: "a"), (prefab: "cart", name: "b")"#);
    rig.click("Unfold b").select("wheel").fill("Transform.position.x", "5").key(Key::Delete);
    assert!(rig.shows("comes from a prefab"));
    let part = r#"name: "b", parts: [(name: "wheel", controllers: [Transform(position: (5, 0))])])"#;
    assert!(rig.saved().contains(part), "{}", rig.file("yard.ron"));
    assert_eq!(rig.selected(), ["wheel"]);
}

#[test]
fn an_edit_that_the_level_would_not_load_with_is_refused() {
    let mut rig =
        Rig::with_actors(r#"(prefab: "walker", name: "a", controllers: [Walker(friend: Link("b"))]), (name: "b")"#);
    let before = rig.edited().checksum();
    assert!(rig.select("b").key(Key::Delete).shows("placement"));
    assert_eq!(rig.chord(CTRL, Key::Z).edited().checksum(), before);
}

#[test]
fn the_outliner_draws_a_screenful_of_a_hundred_thousand_and_finds_one() {
    let mut rig = Rig::new();
    rig.restart(1.0, |app, host| {
        let mut crowd = Level::new();
        crowd.extend((0..100_000).map(|_| Prefab::new()).chain([Prefab::new().named("Needle").tagged("sharp")]));
        Editor::new(&app.to_builder().level("crowd", crowd).first_level("crowd").build()?, None, host)
    });
    assert!(rig.shows("100001 actors"));
    assert!(rig.ui.query_all_by_role(Role::TreeItem).count() < 50);
    let began = std::time::Instant::now();
    rig.frames(20);
    println!("a frame takes {:?}", began.elapsed() / 20);
    rig.chord(CTRL, Key::F).type_text("need SHARP");
    assert_eq!(rig.ui.query_all_by_role(Role::TreeItem).count(), 1);
    assert_eq!(rig.select("Needle").selected(), ["Needle"]);
}
