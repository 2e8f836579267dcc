//! An edit changes no more of a file's text than it must.

use super::rig::*;

const ODD: &str = r#"#![enable(implicit_some)]
(actors: [
    // Those who move.

    // Our hero.
    (
        controllers: [
            Walker(stops: [0x10, 1_000], speed: 1.50), // Slow.
            // Where she starts.
            Transform(rotation: 0e0, position: (/* x */ 8.0, 0.10)),
        ],
        tags: [],
        name: r"ann", prefab: "walker",
    ), // Last word.
    (name: "box", prefab: "crate", children: [
        // The lid.
        (name: "lid", controllers: [Transform(position: (0, 0.1))]),
    ], controllers: [Transform(position: (0, 1000))]),
], format: 1)
"#;

/// The lines from ann's comment to her last.
fn ann() -> &'static str {
    &ODD[ODD.find("    // Our hero").unwrap()..ODD.find("    (name: \"box\"").unwrap()]
}

#[test]
fn a_nudge_changes_one_number_and_its_opposite_changes_that_back() {
    let mut rig = Rig::with_level(ODD);
    assert_eq!(rig.select("ann").key(Key::ArrowRight).saved(), ODD.replace("8.0", "16.0"));
    assert_eq!(rig.key(Key::ArrowLeft).saved(), ODD);
    assert_eq!(rig.click("Unfold box").select("lid").key(Key::ArrowRight).saved(), ODD.replace("(0, 0.1)", "(8, 0.1)"));
}

#[test]
fn a_reparented_actor_takes_its_text_along_and_leaves_a_heading_behind() {
    let level = ODD.replace("(0, 1000)", "(0, 0)");
    let mut rig = Rig::with_level(&level);
    let indented: String = ann().lines().map(|line| format!("    {line}\n")).collect();
    let without = level.replace(ann(), "");
    assert_eq!(
        rig.drag(rig.row("ann"), rig.row("box")).saved(),
        without.replace("    ], con", &(indented + "    ], con"))
    );
    let at_the_end = without.replace("], format", &format!("{}], format", ann()));
    assert_eq!(rig.drag(rig.row("ann"), rig.row("yard.ron")).saved(), at_the_end);
}

#[test]
fn cutting_and_pasting_moves_the_text_as_it_is() {
    let mut rig = Rig::with_level(ODD);
    let moved = ODD.replace(ann(), "").replace("], format", &format!("{}], format", ann()));
    assert_eq!(rig.select("ann").chord(CTRL, Key::X).chord(CTRL, Key::V).saved(), moved);
}

#[test]
fn links_follow_a_renamed_actor() {
    let actors = r#"(prefab: "walker", controllers: [Walker(friend: Link("b") /* Dear. */)], vars: {"b": Link("yard", "b")}),
        (name: "b", vars: {"me": Link("b"), "text": "b", "x": 1})"#;
    let mut rig = Rig::with_actors(actors);
    let expected = rig.file("yard.ron").replace("\"b\")", "\"c\")").replace("name: \"b", "name: \"c");
    assert_eq!(rig.select("b").fill("Name", "c").saved(), expected);
}

#[test]
fn links_that_cannot_take_the_new_name_keep_their_target_by_an_id() {
    let linker = r#"(prefab: "walker", name: "a", controllers: [Walker(friend: Link("b"))]), (name: "b"), (name: "c")"#;
    for name in ["c", " "] {
        let mut rig = Rig::with_actors(linker);
        let target = rig.edited().find("b").ok();
        assert!(rig.select("b").fill("Name", name).saved().contains(r#"id: "b""#));
        assert_eq!(rig.walker("a").friend, target);
    }

    let mut rig = Rig::new();
    rig.restart(1.0, |app, host| {
        let cave = Source::new("cave.ron", r#"(format: 1, actors: [(vars: {"way": Link("yard", "box")})])"#);
        Editor::new(&app.to_builder().level_file("cave", cave).build()?, None, host)
    });
    assert_eq!(rig.select("box").fill("Name", "chest").saved(), LEVEL.replace("\"box\"", r#""chest", id: "box""#));
}

#[test]
fn links_follow_any_name_and_nothing_else_that_reads_like_it_changes() {
    let actors =
        r#"(name: "b"), (name: "bb", vars: {"b": Link("b"), "bb": Link("bb"), "c": "Link(\"b\")"}) /* Link("b") */"#;
    for name in ["b b", "\"b\" \\ // /*", "문 🚪", "bbb"] {
        let mut rig = Rig::with_actors(actors);
        let (level, text) = (rig.file("yard.ron"), Value::Text(name.into()));
        let expected = level.replace("(name: \"b\")", &format!("(name: {text})"));
        let expected = expected.replace(": Link(\"b\")", &format!(": Link({text})"));
        assert_eq!(rig.without_fonts().select("b").fill("Name", name).saved(), expected);
        assert_eq!(rig.chord(CTRL, Key::Z).saved(), level);
    }
}

#[test]
fn adding_a_tag_leaves_the_others_as_they_are() {
    let mut rig = Rig::with_actors(r#"(name: "a", tags: ["red, dark", " wet"])"#);
    let expected = rig.file("yard.ron").replace("wet\"", "wet\", \"new\"");
    assert_eq!(rig.select("a").click("Tags").key(Key::End).type_text(", new").key(Key::Enter).saved(), expected);
}

#[test]
fn a_controller_that_keep_takes_out_of_a_prefab_leaves_its_comment() {
    let prefabs = PREFABS.replace("Box((16, 16)))", "Box((16, 16)) /* Small. */)");
    let mut rig = Rig::with_files(&prefabs, r#"(format: 1, actors: [(prefab: "nest")])"#);
    rig.play(2).select("chick").click("Figure menu").click("Remove controller").chord(CTRL, Key::K).click("Keep");
    let prefabs = rig.chord(CTRL, Key::S).file("prefabs.ron");
    assert!(prefabs.contains("/* Small. */") && !prefabs.contains("(16, 16)"), "{prefabs}");
}
