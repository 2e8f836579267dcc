//! Keeping what was done in play.

use super::rig::*;

const NEST: &str = r#"(prefab: "nest"), (prefab: "crate", name: "box"), (prefab: "walker", name: "ann")"#;

#[test]
fn placings_and_deletions_are_kept_and_no_prefab_changes() {
    for stops_first in [false, true] {
        let mut rig = Rig::new();
        rig.play(2).place("slab").fill("Slab.width", "200").fill("Name", "ledge").select("box").key(Key::Delete);
        let position = rig.position("ledge");
        if stops_first {
            rig.key(Key::F8);
        }
        let level = rig.chord(CTRL, Key::K).saved();
        assert_eq!(rig.file("prefabs.ron"), PREFABS);
        assert!(level.contains("Slab(width: 200)") && !level.contains("box"), "{level}");
        assert_eq!((rig.kill_and_reopen().position("ledge"), rig.edited().actor_count()), (position, 2));
    }
}

#[test]
fn an_actor_that_was_placed_and_kept_takes_later_tunings_and_is_not_placed_twice() {
    let mut rig = Rig::new();
    rig.play(2).place("cart").fill("Name", "new").chord(CTRL, Key::K).fill("Transform.rotation", "90");
    rig.click("Unfold new").select("wheel").fill("Transform.position.x", "5").chord(CTRL, Key::K);
    let level = rig.saved();
    assert!(level.contains("rotation: 1.5707964") && level.contains(r#"(name: "wheel", controllers"#), "{level}");
    assert_eq!((level.matches("cart").count(), rig.file("prefabs.ron")), (1, PREFABS.into()));
}

#[test]
fn keeping_one_controller_of_an_actor_that_was_placed_in_play_keeps_its_placing() {
    let mut rig = Rig::new();
    let level = rig.play(2).place("slab").fill("Slab.width", "200").click("Keep Slab").saved();
    assert!(level.contains("Slab(width: 200)") && rig.file("prefabs.ron") == PREFABS, "{level}");
}

#[test]
fn names_tags_parents_and_controllers_are_kept() {
    let mut rig = Rig::new();
    rig.play(2)
        .select("box")
        .fill("Name", "chest")
        .fill("Tags", "wood")
        .click("Figure menu")
        .click("Remove controller");
    rig.drag(rig.row("ann"), rig.row("chest")).chord(CTRL, Key::K).key(Key::F8);
    let (world, chest) = (rig.edited(), rig.edited().find("chest").unwrap());
    assert_eq!(world.parent(world.find("ann").unwrap()), Some(chest));
    assert!(world.tags(chest).eq(["wood"]) && world.controllers(chest).eq(["Transform"]));
}

#[test]
fn a_prefab_changes_only_after_its_file_and_values_were_shown_and_never_takes_a_position() {
    let mut rig = Rig::with_actors(NEST);
    rig.play(2).select("chick").fill("Walker.speed", "4").fill("Transform.position.y", "9").chord(CTRL, Key::K);
    assert!(rig.shows("prefabs.ron") && rig.shows("walker: Walker.speed = 4 (was 1)"));
    assert!(rig.shows("chick: change Transform: a position"));
    rig.click("Cancel").saved();
    assert_eq!(rig.file("prefabs.ron"), PREFABS);
    rig.chord(CTRL, Key::K).click("Keep").saved();
    assert_eq!(rig.file("prefabs.ron"), PREFABS.replace("speed: 1", "speed: 4"));
    assert!(rig.chord(CTRL, Key::Q).has_ended());
}

#[test]
fn what_cannot_be_kept_is_named_and_does_not_hold_up_the_rest() {
    let mut rig = Rig::with_actors(
        r#"(prefab: "walker", name: "a", controllers: [Walker(friend: Link("b"))]), (name: "b"), (prefab: "slab")"#,
    );
    rig.play(2).fill("Weather.wind", "7").select("b").key(Key::Delete).select("slab").fill("Slab.area", "1");
    rig.select("a").fill("Walker.speed", "4").chord(CTRL, Key::K);
    assert!(rig.shows("b: delete") && rig.shows("change Weather") && rig.shows("Slab.area is set by `construct`"));
    let level = rig.click("Keep").saved();
    assert!(level.contains("speed: 4") && level.contains(r#"(name: "b")"#) && !level.contains("area"), "{level}");
}

#[test]
fn a_tuning_outlasts_its_actor_and_a_change_to_the_file() {
    let mut rig = Rig::with_actors(NEST);
    rig.play(2).select("chick").fill("Walker.leaves_at", "20").select("ann").fill("Walker.speed", "4").play(30);
    let theirs = rig.file("yard.ron").replace("[(", r#"[(prefab: "walker"), ("#).replace("ann\"", "ann\", tags: []");
    rig.write("yard.ron", &theirs).key(Key::F8).chord(CTRL, Key::K).click("Keep");
    assert_eq!(rig.saved(), theirs.replace("tags: []", "tags: [], controllers: [Walker(speed: 4)]"));
    assert!(rig.file("prefabs.ron").contains("leaves_at: 20"));
}

#[test]
fn running_again_after_keeping_does_each_thing_once_and_to_the_same_actor() {
    let mut rig = Rig::with_actors(NEST);
    rig.play(2).select("box").key(Key::Delete).place("slab").place("slab").fill("Name", "last").chord(CTRL, Key::K);
    rig.fill("Slab.width", "50").select("ann").fill("Walker.speed", "4").select("chick").fill("Walker.speed", "6");
    let (tick, count) = (rig.play(3).played().tick(), rig.played().actor_count());
    let check = |rig: &mut Rig| {
        let world = rig.until(|rig| rig.played().tick() == tick).played();
        assert_eq!((world.actor_count(), world.of::<Slab>(world.find("last").unwrap()).unwrap().width), (count, 50.0));
        assert_eq!((rig.walker("ann").speed, rig.walker("chick").speed), (4.0, 6.0));
    };
    check(rig.chord(CTRL, Key::R));

    *rig.host.build.borrow_mut() = "--version";
    rig.chord(CTRL, Key::B).until(Rig::has_ended);
    let Some(Exit::Restart(state)) = rig.ui.state().exit().cloned() else { panic!("it did not ask to restart") };
    check(rig.restart(1.0, |app, host| Editor::resume(app, &state, host)));
    let level = rig.chord(CTRL, Key::K).click("Keep").saved();
    assert!(level.matches("slab").count() == 2 && level.contains("Slab(width: 50)"), "{level}");
    assert!(!rig.kill_and_reopen().shows("Recover"));
}

#[test]
fn leaving_with_tuned_values_asks() {
    let ways: [fn(&mut Rig) -> &mut Rig; 3] = [
        |rig| rig.chord(CTRL, Key::Q),
        |rig| rig.key(Key::F8).chord(CTRL, Key::N),
        |rig| rig.go_to(1).click("File").click("Open a level of the game").click("coded"),
    ];
    for leave in ways {
        for keeps in [false, true] {
            let mut rig = Rig::new();
            let has_left = |rig: &Rig| rig.has_ended() || rig.edited().find("ann").is_err();
            rig.select("ann").play(2).fill("Walker.speed", "4");
            assert!(leave(&mut rig).shows("ann: Walker.speed = 4") && !has_left(rig.click("Cancel")));
            leave(&mut rig);
            assert!(has_left(if keeps { rig.click("Keep").click("Save") } else { rig.click("Don't keep") }));
            assert_eq!(rig.file("yard.ron").contains("speed: 4"), keeps);
            assert!(!rig.kill_and_reopen().shows("Recover"));
        }
    }
}

#[test]
fn tuned_values_wait_through_edits_and_plays_until_they_are_kept_or_discarded() {
    let mut rig = Rig::new();
    rig.select("ann").play(2).fill("Walker.speed", "4").key(Key::F8).key(Key::ArrowDown).play(2).key(Key::F8);
    assert!(rig.chord(CTRL, Key::K).click("Keep").saved().contains("(0, 8)), Walker(speed: 4)"));
    assert!(rig.play(2).fill("Walker.speed", "5").key(Key::F8).click("Discard them").chord(CTRL, Key::Q).has_ended());
}
