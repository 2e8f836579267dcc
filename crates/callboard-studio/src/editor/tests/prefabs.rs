//! Making, opening, varying and unpacking prefabs, and reaching into placed ones.

use callboard_2d::{Collider, Figure, Transform};

use super::{
    game::{Lever, Plank},
    rig::*,
};

const TRAIN: &str = r#""train": (controllers: [Transform()], children: [
            (prefab: "crate", controllers: [Transform(position: (-40, 0))]), // The first.
            (prefab: "crate", controllers: [Transform(position: (40, 0))]),
        ])"#;

#[test]
fn an_actor_becomes_a_prefab_and_keeps_its_name_its_place_and_its_comments() {
    let actors = r#"
    // By the gate.
    (name: "post", tags: ["wood"], controllers: [Transform(position: (8, 16), rotation: 1), /* Thin. */ Figure()]), // Old.
"#;
    let mut rig = Rig::with_actors(actors);
    let level = rig.select("post").in_one_step(|rig| rig.make_prefab("pole")).saved();
    let placed = r#"(prefab: "pole", name: "post", controllers: [Transform(position: (8, 16))]), // Old."#;
    assert!(level.contains(&format!("// By the gate.\n    {placed}")), "{level}");
    let prefab = r#""pole": (tags: ["wood"], controllers: [Transform(rotation: 1), /* Thin. */ Figure()]),"#;
    assert_eq!(rig.file("prefabs.ron"), PREFABS.replace("    },", &format!("        {prefab}\n    }},")));
    assert_eq!(rig.kill_and_reopen().place("pole").edited().tagged("wood").count(), 2);
}

#[test]
fn several_actors_become_one_prefab_whose_copies_have_links_of_their_own() {
    let mut rig = Rig::with_actors(
        r#"(prefab: "crate", name: "gate", controllers: [Transform(position: (64, 0))]),
        (prefab: "walker", name: "guard", controllers: [Walker(friend: Link("gate"))], vars: {"boss": Link("king")}),
        (name: "king", vars: {"door": Link("gate")})"#,
    );
    rig.select_all(&["gate", "guard"]).in_one_step(|rig| rig.make_prefab("post"));
    assert_eq!((rig.position("gate"), rig.position("guard")), (vec2(64.0, 0.0), Vec2::ZERO));
    let world = rig.edited();
    assert_eq!(world.var::<Actor>(world.find("guard").unwrap(), "boss").ok(), world.find("king").ok());

    rig.place("post").saved();
    assert!(!rig.file("prefabs.ron").contains("\"king"));
    let world = rig.edited();
    let door = world.var::<Actor>(world.find("king").unwrap(), "door").unwrap();
    assert_eq!(world.world_position(door).unwrap(), vec2(64.0, 0.0));
    let guards: Vec<_> = world.named("guard").collect();
    assert_eq!(guards.len(), 2);
    for guard in guards {
        assert_eq!(world.parent(world.of::<Walker>(guard).unwrap().friend.unwrap()), world.parent(guard));
    }
}

#[test]
fn a_controller_that_needs_a_link_to_the_outside_stays_with_the_placement() {
    let mut rig = Rig::with_actors(r#"(name: "a", controllers: [Transform(), Lever(opens: Link("b"))]), (name: "b")"#);
    rig.select("a").in_one_step(|rig| rig.make_prefab("lever"));
    assert_eq!(Some(rig.controller::<Lever>("a").opens), rig.edited().find("b").ok());
}

#[test]
fn a_prefabs_name_must_be_new() {
    let mut rig = Rig::new();
    assert!(rig.select("box").make_prefab("walker").shows("there is a prefab `walker` already"));
    assert!(rig.chord(CTRL, Key::A).type_text(" ").key(Key::Enter).shows("give the prefab a name"));
    assert_eq!(rig.chord(CTRL, Key::A).type_text("a \"big\" one").key(Key::Enter).selected(), ["box"]);
    assert!(rig.texts()[1].contains(r#""a \"big\" one": (extends: "crate"),"#), "{}", rig.texts()[1]);
}

#[test]
fn a_prefab_is_edited_alone_and_every_copy_follows() {
    let mut rig = Rig::new();
    let view = rig.point(96.0, 64.0);
    rig.select("ann").click("Open the prefab");
    assert!(rig.shows("Editing the prefab walker") && rig.edited().find("box").is_err());
    rig.in_one_step(|rig| rig.fill("Walker.speed", "4"));
    let spot = rig.point(0.0, -16.0);
    rig.in_one_step(|rig| rig.drag(rig.at("Place crate"), spot))
        .fill("Name", "hat")
        .in_one_step(|rig| rig.click("Part"));
    assert!(rig.select("walker").key(Key::Delete).shows("root of the open prefab"));
    assert!(rig.drag(rig.at("Place walker"), spot).shows("need each other"));

    assert_eq!(rig.click("‹ Back to yard.ron").selected(), ["ann"]);
    assert_eq!((rig.walker("ann").speed, rig.position("hat"), rig.point(96.0, 64.0)), (4.0, vec2(0.0, -16.0), view));
    assert!(rig.edited().is_part(rig.edited().find("hat").unwrap()));
    assert_eq!(rig.saved(), LEVEL);
    // Undoing goes to where the edit was made, and playing comes back.
    assert!(rig.chord(CTRL, Key::Z).shows("Editing the prefab walker"));
    assert!(rig.play(1).played().find("box").is_ok());
}

#[test]
fn a_variant_follows_its_base_in_all_that_it_does_not_change() {
    let mut rig = Rig::new();
    rig.press(PointerButton::Secondary, rig.at("Place walker"))
        .click("Make a variant…")
        .type_text("runner")
        .key(Key::Enter);
    assert!(rig.shows("Editing the prefab runner") && rig.shows("variant of walker"));
    assert!(rig.in_one_step(|rig| rig.fill("Walker.speed", "9")).shows("Walker.speed (overridden)"));
    assert!(rig.texts()[1].contains(r#""runner": (extends: "walker", controllers: [Walker(speed: 9)]),"#));

    rig.click("Open the prefab").fill("Walker.speed", "2").fill("Walker.trips_at", "7");
    rig.click("‹ Back to runner").chord(Modifiers::SHIFT, Key::P).place("runner").fill("Name", "bob");
    assert_eq!((rig.walker("bob").speed, rig.walker("bob").trips_at, rig.walker("ann").speed), (9.0, 7, 2.0));
    for _ in 0..6 {
        rig.chord(CTRL, Key::Z);
    }
    assert_eq!(rig.texts(), [LEVEL, PREFABS]);
    assert!(!rig.shows("Editing the prefab"));
}

#[test]
fn unpacking_writes_out_the_prefab_and_its_bases_and_leaves_the_prefabs_within() {
    let prefabs = format!(
        r#"{TRAIN}, "express": (extends: "train", tags: ["fast"], pool: (prewarm: 1), controllers: [Collider(), Plank()])"#
    );
    let actor =
        r#"(prefab: "express", name: "a", without: ["Collider"], controllers: [Plank(span: (to: 5)) /* Far. */])"#;
    let mut rig = Rig::with_prefabs(&prefabs, actor);
    let level = rig.select("a").in_one_step(|rig| rig.prefab_menu("Unpack")).saved();
    assert!(!level.contains("express") && !level.contains("train") && level.contains("/* Far. */"), "{level}");
    assert_eq!(level.matches(r#"prefab: "crate""#).count(), 2);
    let (world, span) = (rig.edited(), rig.controller::<Plank>("a").span);
    let a = world.find("a").unwrap();
    assert_eq!((span.from, span.to, world.has_tag(a, "fast"), world.has::<Collider>(a)), (1.0, 5.0, true, false));
    assert_eq!(rig.click("Unfold a").select("crate").key(Key::Delete).edited().actor_count(), 2);
}

#[test]
fn a_part_with_no_name_is_reached_overridden_reverted_and_applied() {
    let actors =
        r#"(prefab: "train", name: "a"), (prefab: "train", name: "b", controllers: [Transform(position: (0, 64))])"#;
    let mut rig = Rig::with_prefabs(TRAIN, actors);
    let xs = |rig: &Rig, name| {
        let world = rig.edited();
        world
            .children(world.find(name).unwrap())
            .map(|it| world.of::<Transform>(it).unwrap().position.x)
            .collect::<Vec<_>>()
    };
    let spot = rig.look_at_origin().point(48.0, 8.0);
    assert_eq!(rig.click_at(spot).selected(), ["a"]);
    rig.double_click_at(spot).in_one_step(|rig| rig.key(Key::ArrowRight));
    assert_eq!((xs(&rig, "a"), xs(&rig, "b")), (vec![-40.0, 48.0], vec![-40.0, 40.0]));
    assert!(
        rig.texts()[1].contains(r#"(prefab: "crate", name: "crate 1", controllers: [Transform(position: (40, 0))])"#)
    );

    rig.click("Transform menu").click("Revert to prefab");
    assert_eq!(rig.texts()[0], rig.file("yard.ron"));
    rig.key(Key::ArrowRight).in_one_step(|rig| rig.click("Transform menu").click("Apply to prefab"));
    assert_eq!((xs(&rig, "b"), &rig.texts()[0]), (vec![-40.0, 48.0], &rig.file("yard.ron")));

    rig.press(PointerButton::Secondary, rig.point(-40.0, 64.0)).click_containing("Select").click("b / crate");
    assert!(rig.click("Figure menu").click("Remove controller").shows("now called \"crate 2\" in prefabs.ron"));
    assert_eq!(rig.edited().actors::<Figure>().count(), 3);
}

#[test]
fn overrides_in_every_level_stay_on_their_part_when_the_prefab_is_edited() {
    let cart = r#"(prefab: "cart", name: "a", parts: [(name: "wheel", controllers: [Transform(position: (5, 0))])], children: [(name: "load")])"#;
    let mut rig = Rig::with_actors(cart);
    let text = rig.file("yard.ron");
    rig.add_cave(&text);
    rig.open_prefab("cart").select("wheel").in_one_step(|rig| rig.fill("Name", "tyre"));
    assert_eq!([rig.saved(), rig.file("cave.ron")], [(); 2].map(|()| text.replace("wheel", "tyre")));

    assert!(rig.fill("Name", "load").shows("adds a `load` of its own"));
    assert!(rig.chord(CTRL, Key::G).shows("overrides `tyre`"));
    assert!(rig.key(Key::Escape).select("tyre").chord(CTRL, Key::X).shows("overrides `tyre`"));
    rig.in_one_step(|rig| rig.key(Key::Delete));
    assert!(rig.texts().iter().all(|text| !text.contains("tyre")));
}

#[test]
fn a_prefab_is_deleted_only_while_nothing_places_it() {
    let mut rig = Rig::new();
    assert!(rig.delete_prefab("crate").shows("`crate` is still in use"));
    rig.delete_prefab("slab");
    assert!(!rig.shows("Place slab") && rig.chord(CTRL, Key::Z).shows("Place slab"));
}

#[test]
fn an_open_prefab_that_another_program_takes_out_gives_way_to_the_level() {
    let mut rig = Rig::new();
    rig.double_click_at(rig.at("Place cart"));
    assert!(rig.shows("Editing the prefab cart"));
    rig.write("prefabs.ron", &PREFABS.replace("\"cart\"", "\"wagon\""));
    assert!(!rig.shows("Editing the prefab") && rig.edited().find("ann").is_ok());
}

#[test]
fn a_link_to_a_part_stays_on_it_when_its_prefab_is_placed_again() {
    let mut rig = Rig::with_actors(r#"(prefab: "cart", name: "a"), (prefab: "walker", name: "b")"#);
    rig.select("b").click("Walker.friend is set").click("Choose Walker.friend").type_text("wheel").key(Key::Enter);
    assert_eq!(rig.place("cart").edited().named("wheel").count(), 2);
    assert_eq!(rig.edited().parent(rig.walker("b").friend.unwrap()), rig.edited().find("a").ok());
}
