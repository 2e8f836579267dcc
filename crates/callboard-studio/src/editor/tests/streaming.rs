//! Tuning and keeping what the game has streamed in.

use super::{
    course::{self, SECTION, size},
    rig::*,
};

/// A play with two copies of the section, and the far one's ledge selected and 40 wide.
fn tuned() -> Rig {
    let mut rig = course::rig("(controllers: [Builder])");
    rig.play(2).click("Unfold far").select("ledge").fill("Floor.width", "40");
    rig
}

/// The widths of the near ledge's collider and the far one's.
fn widths(rig: &Rig) -> [f32; 2] {
    let world = rig.played();
    ["near", "far"].map(|anchor| size(world, world.children(world.find(anchor).unwrap()).next().unwrap()).x)
}

fn with_wide_ledge() -> String {
    SECTION.replace(r#""ledge""#, r#""ledge", controllers: [Floor(width: 40)]"#)
}

#[test]
fn a_streamed_placement_is_kept_in_its_own_level_after_review_and_that_can_be_undone() {
    let mut rig = tuned();
    let open_level = rig.file("next.ron");
    assert_eq!(widths(&rig), [16.0, 40.0]);
    rig.chord(CTRL, Key::K);
    assert!(rig.shows("section.ron") && rig.shows("ledge: Floor.width = 40"));
    rig.click("Keep").key(Key::F8).chord(CTRL, Key::S);
    assert_eq!((rig.file("section.ron"), rig.file("next.ron")), (with_wide_ledge(), open_level));
    assert_eq!(widths(rig.play(2)), [40.0, 40.0]);
    assert_eq!(rig.key(Key::F8).chord(CTRL, Key::Z).chord(CTRL, Key::S).file("section.ron"), SECTION);
    assert_eq!(rig.chord(CTRL, Key::Y).chord(CTRL, Key::S).file("section.ron"), with_wide_ledge());
}

#[test]
fn a_streamed_levels_deletions_and_parts_are_kept_and_what_construct_overwrites_is_not() {
    let mut rig = tuned();
    rig.click("Unfold ledge").select("edge").fill("Transform.rotation", "90").fill("Transform.position.x", "3");
    rig.select("loot").key(Key::Delete).select("far").key(Key::Delete).chord(CTRL, Key::K);
    assert!(rig.shows("Transform.position is set by `construct`") && rig.shows("far: delete"));
    let section = rig.click("Keep").chord(CTRL, Key::S).file("section.ron");
    assert!(section.contains("rotation") && section.contains("// Mind the gap."), "{section}");
    assert!(!section.contains("loot") && !section.contains("position"), "{section}");
}

#[test]
fn running_again_tunes_the_same_copy() {
    let mut rig = tuned();
    let end = rig.play(3).played().tick();
    assert_eq!(widths(rig.chord(CTRL, Key::R).until(|rig| rig.played().tick() == end)), [16.0, 40.0]);
}

#[test]
fn a_streamed_tuning_outlasts_a_crash_whether_or_not_it_was_kept() {
    for keeps_first in [false, true] {
        let mut rig = tuned();
        if keeps_first {
            rig.chord(CTRL, Key::K).click("Keep");
        }
        course::reopen(&mut rig, |app, host, file| Editor::new(app, Some(file), host)).click("Recover");
        if !keeps_first {
            rig.chord(CTRL, Key::K).click("Keep");
        }
        assert_eq!(rig.chord(CTRL, Key::S).file("section.ron"), with_wide_ledge());
    }
}

#[test]
fn keeping_never_overwrites_another_programs_change_to_a_streamed_level() {
    let mut rig = tuned();
    let theirs = |text: &str| text.replace("[\n", "[\n    (name: \"new\"),\n");
    rig.write("section.ron", &theirs(SECTION)).chord(CTRL, Key::K).click("Keep").chord(CTRL, Key::S);
    assert_eq!(rig.file("section.ron"), theirs(&with_wide_ledge()));
}

#[test]
fn a_streamed_child_that_its_prefab_does_not_name_is_kept_too() {
    let mut rig = tuned();
    rig.click("Unfold pile").select("post").fill("Transform.position.x", "5").chord(CTRL, Key::K).click("Keep");
    let world = rig.key(Key::F8).play(2).played();
    let posts = world.actors::<()>().filter(|&node| world.name(node).is_some_and(|name| name.starts_with("post")));
    assert_eq!(posts.map(|post| world.world_position(post).unwrap().x).collect::<Vec<_>>(), [5.0, 5.0]);
}
