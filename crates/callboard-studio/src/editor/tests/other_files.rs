//! Work on one file never breaks another of the game's files.

use super::rig::*;

const CART: &str =
    r#"(prefab: "cart", name: "a", parts: [(name: "wheel", controllers: [Transform(position: (5, 0))])])"#;

fn rename_wheel(rig: &mut Rig) -> &mut Rig {
    rig.open_prefab("cart").select("wheel").fill("Name", "tyre").chord(Modifiers::SHIFT, Key::P)
}

#[test]
fn a_level_whose_place_another_file_has_taken_still_follows_its_prefabs() {
    let ways: [fn(&mut Rig) -> &mut Rig; 3] = [
        |rig| rig.chord(CTRL, Key::N).save_as("new"),
        |rig| rig.save_as("copy").select("a").key(Key::Delete),
        |rig| {
            let path = rig.path("new.ron");
            rig.restart(1.0, |app, host| Editor::new(app, Some(&path), host))
        },
    ];
    for way in ways {
        let mut rig = Rig::with_actors(CART);
        let level = rig.file("yard.ron");
        assert!(way(&mut rig).delete_prefab("cart").shows("`cart` is still in use"));
        assert_eq!(rename_wheel(&mut rig).saved(), level.replace("wheel", "tyre"));
    }
}

#[test]
fn a_first_level_in_code_keeps_its_prefabs_while_a_new_level_is_open() {
    let mut rig = Rig::with_actors("");
    rig.restart(1.0, |app, host| Editor::new(&app.to_builder().first_level("coded").build()?, None, host));
    assert!(rig.chord(CTRL, Key::N).delete_prefab("crate").shows("`crate` is still in use"));
}

#[test]
fn saving_as_leaves_no_level_behind_that_the_changed_prefabs_would_break() {
    let edits: [fn(&mut Rig) -> &mut Rig; 2] =
        [rename_wheel, |rig| rig.select("a").key(Key::Delete).delete_prefab("cart")];
    for edit in edits {
        let mut rig = Rig::with_actors(CART);
        assert!(edit(&mut rig).save_as("copy").shows("save it first"));
        assert_eq!((rig.file("prefabs.ron"), rig.path("copy.ron").exists()), (PREFABS.into(), false));
        assert!(rig.click("Cancel").chord(CTRL, Key::S).save_as("copy").shows("Saved copy.ron"));
    }
}

#[test]
fn a_level_is_saved_over_no_other_kind_of_file_and_a_replay_over_no_content() {
    let mut rig = Rig::nudged();
    assert!(rig.save_as("prefabs.ron").click("Replace").shows("holds the game's prefabs"));
    assert_eq!(rig.click("Cancel").file("prefabs.ron"), PREFABS);

    rig.write("cave.ldtk", "{}").save_as("cave.ldtk");
    assert!(rig.file("cave.ldtk") == "{}" && rig.file("cave.ldtk.ron").contains("72"));
    assert!(rig.without_fonts().save_as("동굴 '1.5").file("동굴 '1.5.ron").contains("72"));

    rig.play(2).click("File").click("Save the timeline as a replay…").type_text("yard.ron").key(Key::Enter);
    assert!(rig.file("yard.ron") == LEVEL && rig.path("yard.ron.replay").exists());
}

#[test]
fn a_level_that_is_saved_over_another_becomes_that_level_and_keeps_its_history() {
    let mut rig = Rig::with_actors(r#"(prefab: "crate", name: "box")"#);
    let yard = rig.file("yard.ron");
    rename_wheel(rig.add_cave(&format!("(format: 1, actors: [{CART}])")));
    let cave = rig.select("box").key(Key::ArrowDown).save_as("cave").click("Replace").frames(20).file("cave.ron");
    assert!(cave.contains("(0, 8)") && rig.file("prefabs.ron").contains("tyre"), "{cave}");
    assert_eq!(rig.edited().levels().map(|(_, name)| name).collect::<Vec<_>>(), ["cave"]);
    assert_eq!([rig.chord(CTRL, Key::Z).saved(), rig.file("cave.ron")], [yard.clone(), yard]);
}

#[test]
fn a_save_writes_all_of_its_files_or_none() {
    for locked in ["yard.ron", "prefabs.ron", "cave.ron"] {
        let mut rig = Rig::with_actors(CART);
        let files = |rig: &Rig| ["yard.ron", "prefabs.ron", "cave.ron"].map(|name| rig.file(name));
        let level = rig.file("yard.ron");
        let before = files(rename_wheel(rig.add_cave(&level)));
        let writable = rig.path(locked).metadata().unwrap().permissions();
        let mut read_only = writable.clone();
        read_only.set_readonly(true);
        std::fs::set_permissions(rig.path(locked), read_only).unwrap();
        assert!(rig.chord(CTRL, Key::Q).click("Save").shows("cannot save") && !rig.has_ended());
        assert_eq!(files(&rig), before, "{locked}");

        std::fs::set_permissions(rig.path(locked), writable).unwrap();
        assert!(rig.click("Save").has_ended());
        assert_eq!(files(&rig), before.map(|text| text.replace("wheel", "tyre")));
    }
}

#[test]
fn an_edit_of_several_files_is_never_undone_by_half() {
    let mut rig = Rig::with_actors(CART);
    let level = rig.file("yard.ron");
    rename_wheel(rig.add_cave(&level)).select("a").key(Key::ArrowDown).chord(CTRL, Key::S);
    rig.write("cave.ron", &format!("// Theirs.\n{}", rig.file("cave.ron")));
    assert_eq!(rig.chord(CTRL, Key::Z).chord(CTRL, Key::Z).saved(), level.replace("wheel", "tyre"));
    assert!(rig.file("prefabs.ron").contains("tyre"));
}

#[test]
fn what_is_left_of_an_edit_that_was_dropped_from_one_file_can_be_undone() {
    let (mut rig, theirs) = (Rig::with_actors(CART), format!("// Theirs.\n{PREFABS}"));
    let level = rig.file("yard.ron");
    rename_wheel(&mut rig).write("prefabs.ron", &theirs).chord(CTRL, Key::S).click("Load it, and drop my changes");
    assert_eq!(rig.chord(CTRL, Key::Z).texts(), [level, theirs]);
}

#[test]
fn an_answer_about_one_changed_file_is_not_taken_for_another() {
    for answer in ["Overwrite it", "Load it, and drop my changes"] {
        let mut rig = Rig::nudged();
        rig.select("ann").fill("Walker.speed", "2").click("Walker menu").click("Apply to prefab");
        let (ours, theirs) = (rig.texts(), PREFABS.replace("slab", "plank"));
        rig.write("yard.ron", &LEVEL.replace("ann", "annie")).chord(CTRL, Key::S).write("prefabs.ron", &theirs);
        assert!(rig.click(answer).shows("changed yard.ron, prefabs.ron"));
        assert_eq!((rig.texts(), rig.file("prefabs.ron")), (ours, theirs));
    }
}

#[test]
fn a_prefab_that_is_renamed_as_text_costs_no_unsaved_work() {
    let (mut rig, rename) = (Rig::nudged(), |text: &str| text.replace("\"crate\"", "\"crate 상자\""));
    let ours = rig.texts();
    assert!(rig.without_fonts().write("prefabs.ron", &rename(PREFABS)).shows("not reloaded"));
    assert_eq!(rig.write("yard.ron", &rename(LEVEL)).texts(), ours);
    assert!(rig.save_as("mine").file("mine.ron").contains("72"));
    assert_eq!((rig.file("yard.ron"), rig.file("prefabs.ron")), (rename(LEVEL), rename(PREFABS)));
}
