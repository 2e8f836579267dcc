//! Saving, closing, and files that change behind the editor's back.

use super::rig::*;

#[test]
fn closing_with_unsaved_changes_asks() {
    assert_eq!(Rig::new().close_window().ui.state().exit(), Some(&Exit::Closed));
    for (answer, closes, saves) in [("Cancel", false, false), ("Don't save", true, false), ("Save", true, true)] {
        let mut rig = Rig::nudged();
        assert_eq!(rig.close_window().ui.state().exit(), None);
        rig.click(answer);
        assert_eq!((rig.ui.state().exit().is_some(), rig.file("yard.ron") != LEVEL), (closes, saves), "{answer}");
    }
}

#[test]
fn a_file_that_changed_on_disk_is_never_overwritten_unasked() {
    let theirs = LEVEL.replace("ann", "annie");
    for (answer, on_disk, y) in
        [("Cancel", "annie", 72.0), ("Overwrite it", "72", 72.0), ("Load it, and drop my changes", "annie", 64.0)]
    {
        let mut rig = Rig::nudged();
        std::fs::write(rig.path("yard.ron"), &theirs).unwrap();
        assert!(rig.frames(20).shows("has changed on disk"));
        assert_eq!(rig.saved(), theirs);
        assert_eq!(rig.key(Key::Enter).file("yard.ron"), theirs);
        assert!(rig.click(answer).file("yard.ron").contains(on_disk), "{answer}");
        assert_eq!(rig.position("box").y, y);
    }
}

#[test]
fn with_nothing_unsaved_the_disk_is_followed_unless_it_is_broken() {
    let mut rig = Rig::new();
    std::fs::write(rig.path("yard.ron"), LEVEL.replace("crate", "crates")).unwrap();
    assert!(rig.frames(20).shows("did you mean `crate`"));
    std::fs::write(rig.path("yard.ron"), LEVEL.replace("96", "960")).unwrap();
    std::fs::write(rig.path("prefabs.ron"), PREFABS.replace("speed: 1", "speed: 12")).unwrap();
    assert_eq!((rig.frames(20).position("box").x, rig.walker("ann").speed), (960.0, 12.0));
}

#[test]
fn undo_and_redo_never_revert_what_another_program_wrote() {
    let mut rig = Rig::nudged();
    let theirs = PREFABS.replace("    },", "        \"rock\": (),\n    },");
    rig.write("prefabs.ron", &theirs).chord(CTRL, Key::Z).chord(CTRL, Key::Z);
    assert_eq!(rig.position("box").y, 64.0);
    assert_eq!(rig.select("box").key(Key::ArrowUp).saved(), LEVEL.replace("64", "56"));
    assert_eq!(rig.file("prefabs.ron"), theirs);

    // The same for a file that this editor has changed too, with steps on both sides of the present.
    rig.key(Key::ArrowUp).chord(CTRL, Key::Z);
    let theirs = LEVEL.replace("ann", "annie");
    rig.write("yard.ron", &theirs);
    for key in [Key::Y, Key::Z, Key::Z, Key::Z] {
        assert_eq!(rig.chord(CTRL, key).saved(), theirs);
    }
    assert_eq!(rig.selected(), ["box"]);
}

#[test]
fn a_file_that_changed_under_an_edit_is_loaded_once_that_edit_is_undone_or_dropped() {
    let theirs = LEVEL.replace("96", "960");
    let mut rig = Rig::nudged();
    assert_eq!(rig.write("yard.ron", &theirs).chord(CTRL, Key::Z).frames(20).position("box").x, 960.0);

    let mut rig = Rig::nudged();
    rig.write("yard.ron", &theirs).chord(CTRL, Key::S).click("Load it, and drop my changes");
    assert_eq!(rig.chord(CTRL, Key::Z).saved(), theirs);
}

#[test]
fn a_save_names_every_file_that_it_wrote() {
    let mut rig = Rig::nudged();
    rig.select("ann").fill("Walker.speed", "2").click("Walker menu").click("Apply to prefab");
    assert!(rig.chord(CTRL, Key::Q).shows("unsaved changes to yard.ron, prefabs.ron"));
    assert!(rig.click("Cancel").chord(CTRL, Key::S).shows("Saved yard.ron, prefabs.ron"));
    assert!(rig.chord(CTRL, Key::S).shows("nothing to save"));

    rig.fill("Walker.speed", "3").click("Walker menu").click("Apply to prefab");
    rig.save_as("other");
    assert!(rig.shows("Saved other.ron, prefabs.ron"));
    assert!(rig.key(Key::ArrowUp).chord(CTRL, Key::N).click("Save").shows("Saved other.ron"));
}

#[test]
fn a_new_level_asks_for_its_name_and_before_it_replaces_a_file() {
    let mut rig = Rig::new();
    rig.chord(CTRL, Key::N)
        .click("Place crate")
        .click("Viewport")
        .chord(CTRL, Key::S)
        .type_text("yard")
        .key(Key::Enter);
    assert!(rig.shows("exists"));
    assert_eq!(rig.click("Cancel").file("yard.ron"), LEVEL);
    assert!(rig.chord(CTRL, Key::S).type_text("no/such").key(Key::Enter).shows("cannot save"));
    rig.click("Cancel").chord(CTRL, Key::S).type_text("höhle").key(Key::Enter);
    let placed = "        (prefab: \"crate\", controllers: [Transform(position: (0, 0))]),\n";
    assert_eq!(rig.file("höhle.ron"), format!("(\n    format: 1,\n    actors: [\n{placed}    ],\n)\n"));
    assert_eq!(rig.chord(CTRL, Key::O).type_text("yard.ron").key(Key::Enter).edited().actor_count(), 2);
}

#[test]
fn an_imported_level_plays_and_says_where_it_is_edited() {
    struct Importer;
    impl EditorHost for Importer {
        fn import(&mut self, app: &App, _: &std::path::Path) -> Option<Result<App>> {
            let deep = Level::new().place(Prefab::extending("cart"));
            Some(app.to_builder().level("deep", deep).first_level("coded").build().map_err(Error::from))
        }
    }
    let mut rig = Rig::new();
    let path = rig.path("cave.ldtk");
    rig.restart(1.0, |app, _| Editor::new(app, Some(&path), Importer));
    assert!(rig.shows("cave.ldtk is edited in LDtk"));
    rig.select("fixed").fill("Transform.position.x", "5").key(Key::Delete).chord(CTRL, Key::S);
    assert_eq!((rig.position("fixed").x, path.exists()), (0.0, false));
    assert_eq!(rig.play(3).fill("Transform.position.x", "5").position("fixed").x, 5.0);
    rig.click("File").click("Open a level of the game").click("deep").click("Don't keep").select("cart");
    assert!(rig.shows("prefab cart") && rig.shows("edited in LDtk"));
}

#[cfg(unix)]
#[test]
fn saving_keeps_a_symbolic_link_and_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let mut rig = Rig::nudged();
    std::fs::rename(rig.path("yard.ron"), rig.path("real.ron")).unwrap();
    std::fs::set_permissions(rig.path("real.ron"), PermissionsExt::from_mode(0o666)).unwrap();
    symlink("real.ron", rig.path("yard.ron")).unwrap();
    assert!(rig.saved().contains("72") && rig.path("yard.ron").is_symlink());
    assert_eq!(rig.path("real.ron").metadata().unwrap().permissions().mode() & 0o777, 0o666);
}

#[test]
fn a_level_whose_file_is_deleted_is_unsaved_work() {
    let mut rig = Rig::new();
    std::fs::remove_file(rig.path("yard.ron")).unwrap();
    assert!(rig.frames(20).chord(CTRL, Key::Q).shows("unsaved changes to yard.ron"));
    assert_eq!(rig.click("Cancel").saved(), LEVEL);

    // Some programs save by deleting a file and writing it again.
    std::fs::remove_file(rig.path("yard.ron")).unwrap();
    assert_eq!(rig.frames(20).write("yard.ron", &LEVEL.replace("96", "8")).position("box").x, 8.0);
    assert!(rig.chord(CTRL, Key::Q).has_ended());
}

#[test]
fn a_file_keeps_its_encoding_and_its_line_ends() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let level = LEVEL.replace("Heavy.", "무겁다 🪨").replace('\n', "\r\n");
    for encode in encodings {
        let mut rig = Rig::new();
        std::fs::write(rig.path("yard.ron"), encode(&level)).unwrap();
        rig.frames(20).select("box").key(Key::ArrowDown).kill_and_reopen().click("Recover").chord(CTRL, Key::S);
        assert_eq!(std::fs::read(rig.path("yard.ron")).unwrap(), encode(&level.replace("64", "72")));
    }
}
