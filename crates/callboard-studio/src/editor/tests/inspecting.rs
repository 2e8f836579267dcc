//! The inspector's widgets.

use super::{
    game::{Lives, Mood},
    rig::*,
};

#[test]
fn an_enum_and_a_list_are_edited_with_their_own_widgets() {
    let mut rig = Rig::new();
    rig.select("ann").click("Walker.mood").click("Wild").fill("Walker.mood.anger", "999");
    assert_eq!(rig.walker("ann").mood, Mood::Wild { anger: 255 });
    rig.click("Add to Walker.stops").click("Unfold Walker.stops").fill("Walker.stops.0", "7");
    rig.click("Add to Walker.stops").fill("Walker.stops.1", "8").click("Remove Walker.stops.0");
    assert!(rig.saved().contains("Walker(mood: Wild(anger: 255), stops: [8])"), "{}", rig.file("yard.ron"));
}

#[test]
fn a_handle_is_set_by_a_drop_saved_as_a_link_and_followed_by_a_click() {
    let mut rig = Rig::new();
    let name = |rig: &Rig, name| format!("{name} {}", rig.edited().find(name).unwrap());
    rig.select("ann").click("Walker.friend is set");
    rig.drag(rig.row("box"), rig.at(&name(&rig, "ann")));
    assert!(rig.saved().contains(r#"Walker(friend: Some(Link("box")))"#));
    assert_eq!(rig.click(&name(&rig, "box")).selected(), ["box"]);
}

#[test]
fn an_override_is_marked_and_can_be_reverted_or_given_to_the_prefab() {
    let mut rig = Rig::new();
    assert!(rig.select("ann").shows("Walker.speed (field)"));
    rig.fill("Walker.speed", "2.5");
    rig.press(PointerButton::Secondary, rig.at("Walker.speed (overridden)")).click("Revert");
    assert_eq!((rig.walker("ann").speed, rig.saved()), (1.0, LEVEL.into()));

    rig.fill("Walker.speed", "2.5").click("Walker menu").click("Apply to prefab");
    assert_eq!((rig.walker("ann").speed, rig.saved()), (2.5, LEVEL.into()));
    assert_eq!(rig.file("prefabs.ron"), PREFABS.replace("speed: 1", "speed: 2.5"));
}

#[test]
fn controllers_are_added_and_removed() {
    let mut rig = Rig::new();
    rig.select("box").click("Figure menu").click("Remove controller");
    rig.click("Add controller").type_text("walk").key(Key::Enter);
    assert!(rig.saved().contains(r#"without: ["Figure"]"#));
    assert_eq!(rig.walker("box").speed, 0.0);

    rig.click("Add controller").type_text("lives").key(Key::Enter);
    assert!(rig.shows("nonzero"));
    rig.chord(CTRL, Key::A).type_text("(left: 3)").click("Apply");
    assert_eq!(rig.edited().of::<Lives>(rig.edited().find("box").unwrap()).unwrap().left.get(), 3);
}

#[test]
fn variables_and_tags_are_written_in_one_order_whatever_that_of_the_edits() {
    let [one, other] = [["gold", "age"], ["age", "gold"]].map(|names| {
        let mut rig = Rig::new();
        rig.select("box");
        for name in names {
            rig.click("Add variable").type_text(name).click("Number").fill(&format!("Variables.{name}"), "4");
        }
        rig.fill("Tags", "wood, \"big\"").saved()
    });
    assert!(one.contains(r#"tags: ["wood", "\"big\""]"#) && one.contains(r#"vars: {"age": 4, "gold": 4}"#), "{one}");
    assert_eq!(one, other);
}

#[test]
fn what_is_being_typed_goes_to_its_own_actor_and_into_the_save() {
    let mut rig = Rig::new();
    rig.select("ann").key(Key::F2).type_text("anna").select("box");
    assert!(rig.key(Key::F2).type_text("chest").saved().contains(r#""anna""#));
    assert!(rig.file("yard.ron").contains(r#"prefab: "crate",   name: "chest""#));
}

#[test]
fn applying_to_a_prefab_leaves_the_position_and_links_with_the_actor() {
    let actors = r#"(prefab: "walker", name: "a", controllers: [
        Transform(position: (8, 8), rotation: 2), Walker(speed: 3 /* Brisk. */, friend: Link("b"))]), (name: "b")"#;
    let mut rig = Rig::with_actors(actors);
    rig.select("a").click("Transform menu").click("Apply to prefab").click("Walker menu").click("Apply to prefab");
    assert!(rig.click("Transform menu").click("Apply to prefab").shows("belongs to one actor"));
    let level = rig.saved();
    assert!(level.contains(r#"Transform(position: (8, 8)), Walker(friend: Link("b"))"#), "{level}");
    assert!(level.contains("/* Brisk. */"), "{level}");
    let walker = "Figure(shape: Box((16, 16))), Walker(speed:";
    let applied = PREFABS.replace(&format!("(), {walker} 1"), &format!("(rotation: 2), {walker} 3"));
    assert_eq!(rig.file("prefabs.ron"), applied);
}

#[test]
fn a_value_that_construct_overwrites_is_refused_and_one_that_it_adjusts_is_not() {
    let mut rig = Rig::with_actors(r#"(prefab: "slab", name: "a")"#);
    let before = rig.file("yard.ron");
    assert!(rig.select("a").fill("Slab.area", "5").shows("Slab.area is set by `construct`"));
    assert!(rig.fill("Variables.solid", "5").shows("solid is set by `construct`"));
    let area = rig.at("Slab.area");
    assert!(rig.drag(area, area + egui::vec2(40.0, 0.0)).shows("Slab.area is set by `construct`"));
    assert_eq!(rig.saved(), before);

    rig.click("Slab menu").click("Edit as text…").chord(CTRL, Key::A).type_text("(width: 2, area: 5)").click("Apply");
    assert!(rig.click("Cancel").saved().contains("[Slab(width: 2)]"), "{}", rig.file("yard.ron"));
}

#[test]
fn a_number_is_saved_as_it_was_typed_and_looking_at_it_changes_nothing() {
    let mut rig = Rig::with_actors(
        r#"(prefab: "walker", name: "a", controllers: [Walker(speed: NaN), Transform(rotation: 0.123456789)])"#,
    );
    let before = rig.file("yard.ron");
    assert_eq!(rig.select("a").click("Transform.rotation").key(Key::Enter).saved(), before);
    for typed in ["2", "NaN", "-inf", "0.000001234", "inf", "3"] {
        let number: f32 = typed.parse().unwrap();
        rig.fill("Walker.speed", typed).saved();
        assert_eq!(rig.kill_and_reopen().select("a").walker("a").speed.to_string(), number.to_string());
    }
    rig.fill("Walker.speed", "1e39").fill("Walker.trips_at", "NaN");
    assert_eq!((rig.walker("a").speed, rig.walker("a").trips_at), (3.0, 0));
}
