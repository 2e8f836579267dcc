//! Editing, arranging, placing and pasting several actors at once.

use callboard_2d::{Figure, Transform};

use super::{game::Mood, rig::*};

const THREE: &str = r#"
    (prefab: "walker", name: "a", tags: ["old"], vars: {"gold": 1, "age": 3}, controllers: [Transform(position: (0, 8))]),
    (prefab: "walker", name: "b", vars: {"gold": 2}, controllers: [Transform(position: (24, 40)), Walker(speed: 0)]),
    (prefab: "crate", name: "c", controllers: [Transform(position: (104, -16))]),
"#;

fn three() -> Rig {
    let mut rig = Rig::with_actors(THREE);
    rig.look_at_origin();
    rig
}

fn positions(rig: &Rig) -> [(f32, f32); 3] {
    ["a", "b", "c"].map(|name| rig.position(name).into())
}

#[test]
fn the_inspector_changes_only_the_edited_value_of_each() {
    let mut rig = three();
    assert!(rig.select_all(&["a", "b", "c"]).shows("Transform.position (overridden)") && !rig.shows("Walker.speed"));
    assert!(rig.shows("Figure.shape (mixed)") && rig.shows("Figure.color (field)"));
    // The value that is typed is one that the last already has.
    rig.in_one_step(|rig| rig.fill("Transform.position.y", "-16"));
    rig.in_one_step(|rig| rig.fill("Transform.position.x", "+= 8"));
    assert_eq!(positions(&rig), [(8.0, -16.0), (32.0, -16.0), (112.0, -16.0)]);

    rig.select_all(&["a", "b"]).in_one_step(|rig| rig.fill("Walker.speed", "*= 2"));
    rig.in_one_step(|rig| rig.click("Walker.mood").click("Wild")).in_one_step(|rig| rig.click("Add to Walker.stops"));
    for (name, speed) in [("a", 2.0), ("b", 0.0)] {
        let walker = rig.walker(name);
        assert_eq!((walker.speed, walker.mood, walker.stops.len()), (speed, Mood::Wild { anger: 0 }, 1));
    }
    rig.in_one_step(|rig| rig.click("Walker menu").click("Revert to prefab"));
    assert!(!rig.saved().contains("Walker"));
}

#[test]
fn looking_at_a_mixed_field_changes_nothing() {
    let mut rig = three();
    let before = rig.texts();
    assert_eq!(rig.select_all(&["a", "b"]).click("Walker.speed").key(Key::Enter).texts(), before);
}

#[test]
fn tags_variables_and_controllers_are_given_to_all() {
    let mut rig = three();
    assert!(!rig.select_all(&["a", "b"]).shows("Variables.age"));
    rig.in_one_step(|rig| rig.fill("Tags", "new")).in_one_step(|rig| rig.fill("Variables.gold", "+= 10"));
    rig.in_one_step(|rig| rig.click("Add controller").type_text("plank").key(Key::Enter));
    rig.in_one_step(|rig| rig.click("Figure menu").click("Remove controller"));
    let world = rig.edited();
    assert_eq!((world.tagged("new").count(), world.tagged("old").count()), (2, 1));
    assert_eq!((world.actors::<super::game::Plank>().count(), world.actors::<Figure>().count()), (2, 1));
    assert_eq!(["a", "b"].map(|name| world.var::<f64>(world.find(name).unwrap(), "gold").unwrap()), [11.0, 12.0]);
}

#[test]
fn aligning_goes_by_what_is_seen_and_distributing_makes_the_gaps_equal() {
    let mut rig = three();
    rig.chord(CTRL, Key::A).in_one_step(|rig| rig.click("Align bottom edges"));
    rig.in_one_step(|rig| rig.click("Distribute horizontally"));
    assert_eq!(positions(&rig), [(0.0, 40.0), (48.0, 40.0), (104.0, 32.0)]);
    rig.click("Edit").click_containing("Arrange").click("Align left edges");
    assert_eq!(positions(&rig), [(0.0, 40.0), (0.0, 40.0), (8.0, 32.0)]);
}

#[test]
fn a_drag_places_a_row_side_by_side_or_with_a_gap() {
    let mut rig = Rig::with_actors("");
    let placed = |rig: &Rig| {
        rig.ui
            .state()
            .selection()
            .iter()
            .map(|&it| rig.edited().world_position(it).unwrap().into())
            .collect::<Vec<(f32, f32)>>()
    };
    rig.look_at_origin().click("Place crate").in_one_step(|rig| rig.drag(rig.point(-63.0, 1.0), rig.point(40.0, 12.0)));
    assert_eq!(placed(&rig), [(-64.0, 0.0), (-32.0, 0.0), (0.0, 0.0), (32.0, 0.0)]);
    rig.fill("Gap in a row", "8");
    rig.drag(rig.point(80.0, 48.0), rig.point(80.0, -40.0));
    assert_eq!(placed(&rig), [(80.0, 48.0), (80.0, 8.0), (80.0, -32.0)]);
}

#[test]
fn the_systems_clipboard_has_actors_as_a_level_file_writes_them() {
    let mut rig = Rig::new();
    let copied = rig.select("box").click("Edit").click("Copy").clipboard();
    assert!(
        copied.contains(r#"(prefab: "crate",   name: "box", controllers: [Transform(position: (96, 64))]), // Heavy."#)
    );

    let lines = "(name: \"x\"), // One.\n(name: \"y\")";
    for (text, count) in [(lines, 4), ("(name: \"z\")", 5), (LEVEL, 7)] {
        rig.set_clipboard(text).in_one_step(|rig| rig.click("Edit").click("Paste"));
        assert_eq!(rig.edited().actor_count(), count, "{text}");
    }
    for text in ["Dear Ann,", "[1, 2]", "// Nothing."] {
        assert!(rig.set_clipboard(text).chord(CTRL, Key::V).shows("the clipboard holds no actors"), "{text}");
    }
    assert!(rig.saved().contains("// One."));
}

#[test]
fn a_paste_lands_where_it_can_be_seen() {
    let mut rig = three();
    rig.select("c").chord(CTRL, Key::C).in_one_step(|rig| rig.chord(CTRL, Key::V)).chord(CTRL, Key::V);
    assert_eq!((rig.position("c 2"), rig.position("c 3")), (vec2(112.0, -8.0), vec2(120.0, 0.0)));
    rig.send([Event::PointerMoved(rig.point(-49.0, 33.0))]).chord(CTRL, Key::V);
    assert_eq!(rig.position("c 4"), vec2(-48.0, 32.0));
    assert_eq!(rig.chord(CTRL | Modifiers::SHIFT, Key::V).position("c 5"), vec2(104.0, -16.0));
    rig.press(PointerButton::Secondary, rig.point(-80.0, -80.0)).click("Paste");
    assert_eq!(rig.position("c 6"), vec2(-80.0, -80.0));

    rig.set_clipboard(r#"(prefab: "crate", name: "far", controllers: [Transform(position: (9000, 0))])"#);
    assert!(rig.select("a").chord(CTRL, Key::V).position("far").length() < 32.0);
}

#[test]
fn links_among_actors_that_are_copied_together_lead_to_the_copies() {
    let mut rig = Rig::with_actors(
        r#"(prefab: "walker", name: "a", controllers: [Walker(friend: Link("b"))]), (prefab: "crate", name: "b")"#,
    );
    rig.chord(CTRL, Key::A).chord(CTRL, Key::C).chord(CTRL, Key::D).chord(CTRL, Key::V);
    for copy in ["", " 2", " 3"] {
        assert_eq!(rig.walker(&format!("a{copy}")).friend, rig.edited().find(&format!("b{copy}")).ok());
    }
}

#[test]
fn holding_a_key_is_one_step_and_pressing_it_again_is_another() {
    let mut rig = Rig::new();
    let hold = |rig: &mut Rig, key| {
        let event =
            |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers: Modifiers::NONE };
        rig.send([true, true, true, true, false].map(event));
    };
    rig.select("box");
    hold(&mut rig, Key::ArrowRight);
    hold(&mut rig, Key::ArrowRight);
    assert_eq!(rig.position("box").x, 160.0);
    assert_eq!(rig.chord(CTRL, Key::Z).position("box").x, 128.0);
    assert_eq!(rig.chord(CTRL, Key::Z).texts()[0], LEVEL);

    hold(rig.click("Transform.rotation"), Key::ArrowUp);
    assert_eq!(rig.controller::<Transform>("box").rotation, 2_f32.to_radians());
    assert_eq!(rig.key(Key::Enter).chord(CTRL, Key::Z).texts()[0], LEVEL);
}
