//! Getting back the work of an editor that was killed.

use super::{game, rig::*};

const OFFER: &str = "Recover unsaved work?";

#[test]
fn edits_prefabs_and_tunings_come_back_however_often_it_is_killed() {
    let mut rig = Rig::nudged();
    rig.select("ann").fill("Walker.speed", "2").click("Walker menu").click("Apply to prefab");
    rig.play(2).fill("Walker.trips_at", "900").place("slab").fill("Slab.width", "50");
    rig.kill_and_reopen().click("Not now").kill_and_reopen().click("Recover").kill_and_reopen().click("Recover");
    assert_eq!((rig.file("yard.ron"), rig.file("prefabs.ron")), (LEVEL.into(), PREFABS.into()));

    let level = rig.chord(CTRL, Key::K).click("Keep").saved();
    assert!(["(96, 72)", "trips_at: 900", "Slab(width: 50)"].iter().all(|it| level.contains(it)), "{level}");
    assert_eq!(rig.file("prefabs.ron"), PREFABS.replace("speed: 1", "speed: 2"));
    assert_eq!(std::fs::read_dir(rig.path("recovery")).unwrap().count(), 0);
}

#[test]
fn nothing_is_offered_that_was_saved_undone_or_given_up() {
    let ways: [fn(&mut Rig) -> &mut Rig; 4] = [
        |rig| rig.chord(CTRL, Key::S),
        |rig| rig.chord(CTRL, Key::Z),
        |rig| rig.chord(CTRL, Key::Q).click("Don't save"),
        |rig| rig.kill_and_reopen().click("Discard"),
    ];
    for way in ways {
        assert!(!way(&mut Rig::nudged()).kill_and_reopen().shows(OFFER));
    }
}

#[test]
fn the_work_of_an_editor_that_still_runs_is_not_offered() {
    let mut rig = Rig::nudged();
    let other = Editor::new(&game::app(&rig.path(""), 1.0), None, rig.host.clone()).unwrap();
    assert!(other.dialog.is_none());
    drop(other);
    assert!(rig.kill_and_reopen().shows(OFFER));
}

#[test]
fn recovered_work_never_overwrites_a_newer_file_unasked() {
    let (mut rig, theirs) = (Rig::nudged(), LEVEL.replace("ann", "annie"));
    std::fs::write(rig.path("yard.ron"), &theirs).unwrap();
    assert_eq!(rig.kill_and_reopen().click("Recover").saved(), theirs);
    assert!(rig.shows("Changed on disk"));
}

#[test]
fn work_that_no_longer_loads_stays_until_it_does() {
    let mut rig = Rig::new();
    rig.place("slab");
    std::fs::write(rig.path("prefabs.ron"), PREFABS.replace("\"slab\"", "\"plank\"")).unwrap();
    assert!(rig.kill_and_reopen().click("Recover").shows("The work stays in"));
    std::fs::write(rig.path("prefabs.ron"), PREFABS).unwrap();
    assert!(rig.kill_and_reopen().click("Recover").saved().contains("slab"));
}

#[test]
fn work_on_another_level_is_offered_unless_a_file_was_asked_for() {
    let mut rig = Rig::new();
    let path = rig.chord(CTRL, Key::N).place("crate").path("yard.ron");
    assert!(!rig.restart(1.0, |app, host| Editor::new(app, Some(&path), host)).shows(OFFER));
    assert!(rig.kill_and_reopen().shows("a new level"));
    assert_eq!(rig.click("Recover").edited().actor_count(), 1);
}

#[test]
fn a_copy_that_cannot_be_written_or_read_is_reported() {
    let mut rig = Rig::new();
    assert!(rig.write("recovery", "").select("box").key(Key::ArrowDown).shows("no copy for recovery"));

    let mut rig = Rig::nudged();
    assert!(rig.chord(CTRL, Key::S).write("recovery/a.ron", "(format: 9)").kill_and_reopen().shows("cannot recover"));
    assert!(rig.path("recovery/a.ron").exists());
}

#[test]
fn stored_tunings_of_the_first_format_are_recovered() {
    let mut rig = Rig::new();
    std::fs::create_dir(rig.path("recovery")).unwrap();
    rig.write("recovery/a.ron", include_str!("../../../tests/fixtures/resume-1-tuned.ron"));
    assert!(rig.kill_and_reopen().click("Recover").chord(CTRL, Key::K).shows("walker: Walker.speed = 4 (was 1)"));
    assert_eq!((rig.click("Keep").position("ledge"), rig.position("wheel")), (vec2(8.0, 16.0), vec2(3.0, 0.0)));
}

#[test]
fn work_on_a_level_whose_file_is_gone_is_offered() {
    let mut rig = Rig::nudged();
    let path = rig.path("yard.ron");
    rig.restart(1.0, |app, host| {
        std::fs::remove_file(&path)?;
        Editor::new(app, None, host)
    });
    assert_eq!(rig.click("Recover").saved(), LEVEL.replace("64", "72"));
}
