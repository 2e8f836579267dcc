//! A tuning has the effect that the same edit would have.

use callboard_2d::Camera;

use super::{
    course::{self, Fence, Floor, size},
    rig::*,
};

const FLOOR: &str = r#"(prefab: "floor", name: "a", vars: {"scale": 1}), (prefab: "floor", name: "b")"#;

fn size_of(rig: &Rig, name: &str) -> Vec2 {
    size(rig.shown(), rig.shown().find(name).unwrap())
}

/// All that can be seen of an actor and those below it, short of their handles.
fn picture(world: &World, node: Actor) -> String {
    let values = world.controllers(node).filter(|name| *name != "Fence").map(|it| world.value_of(node, it).unwrap());
    let children: Vec<_> = world.children(node).map(|child| picture(world, child)).collect();
    format!("{:?} {:?} {children:?}", values.collect::<Vec<_>>(), world.tags(node).collect::<Vec<_>>())
}

#[test]
fn tuning_in_play_gives_what_editing_and_then_playing_gives() {
    type Edit = fn(&mut Rig) -> &mut Rig;
    let fence = r#"(prefab: "fence", name: "a")"#;
    let cases: [(&str, Edit); 6] = [
        (FLOOR, |rig| rig.fill("Floor.width", "40").fill("Floor.depth", "9")),
        (FLOOR, |rig| rig.fill("Floor.width", "3").fill("Variables.scale", "2")),
        (FLOOR, |rig| rig.click("Floor.is_icy")),
        (FLOOR, |rig| rig.click("Floor.is_icy").fill("Floor.width", "20").click("Floor.is_icy")),
        (fence, |rig| rig.fill("Fence.posts", "4").fill("Fence.gap", "3")),
        (fence, |rig| rig.fill("Fence.posts", "1")),
    ];
    for (nth, (actors, edit)) in cases.into_iter().enumerate() {
        let mut rig = course::rig(actors);
        let seen = |rig: &mut Rig| (picture(rig.played(), rig.played().find("a").unwrap()), rig.played().actor_count());
        let tuned = seen(edit(rig.select("a").play(2)));
        let edited = seen(edit(rig.key(Key::F8).click("Discard them")).play(2));
        assert_eq!(tuned, edited, "case {nth}");
    }
}

#[test]
fn what_follows_a_tuning_is_of_that_actor_alone_and_spares_what_play_has_changed() {
    let mut rig = course::rig(FLOOR);
    rig.select("a").play(2).fill("Floor.strength", "5");
    let strength = |rig: &Rig| rig.played().of::<Floor>(rig.played().find("a").unwrap()).unwrap().strength;
    rig.fill("Floor.depth", "9");
    assert_eq!((size_of(&rig, "a"), size_of(&rig, "b"), strength(&rig)), (vec2(16.0, 9.0), vec2(16.0, 4.0), 5.0));
}

#[test]
fn a_spawned_actor_follows_from_the_values_that_its_spawn_gave_it() {
    let mut rig = course::rig("(controllers: [Builder])");
    rig.play(2);
    for name in ["poured", "bare"] {
        rig.select(name).fill("Floor.width", "50").fill("Floor.width", "60");
        assert_eq!(size_of(&rig, name), vec2(60.0, 6.0), "{name}");
    }
}

#[test]
fn handles_in_what_follows_lead_to_the_played_actors() {
    let mut rig = course::rig(r#"(prefab: "crate"), (prefab: "fence", name: "a")"#);
    let world = rig.select("a").play(2).fill("Fence.posts", "1").play(3).fill("Fence.posts", "3").played();
    let fence = world.find("a").unwrap();
    assert_eq!(world.of::<Fence>(fence).unwrap().made, world.children(fence).collect::<Vec<_>>());
    assert_eq!(world.children(fence).count(), 3);
}

#[test]
fn a_drag_while_the_game_runs_follows_at_its_end_and_alike_in_every_replay() {
    let mut rig = course::rig(FLOOR);
    let from = rig.select("a").key(Key::F5).at("Floor.width");
    rig.drag(from, from + egui::vec2(60.0, 0.0)).frames(40).key(Key::F7).click("Floor.is_icy");
    let (a, end) = (rig.played().find("a").unwrap(), rig.played().tick());
    let width = rig.played().of::<Floor>(a).unwrap().width;
    assert!(width > 16.0 && size_of(&rig, "a") == vec2(width, 4.0) && rig.played().has::<Camera>(a));
    let checksum = rig.played().checksum();
    assert_eq!(size_of(rig.go_to(1), "a"), vec2(16.0, 4.0));
    assert_eq!(rig.go_to(end).played().checksum(), checksum);
    assert_eq!(rig.chord(CTRL, Key::R).until(|rig| rig.played().tick() == end).played().checksum(), checksum);
}

#[test]
fn only_the_tuned_value_is_kept_and_keeping_can_be_undone() {
    let mut rig = course::rig(FLOOR);
    rig.select("a").play(2).fill("Floor.width", "40").chord(CTRL, Key::K).key(Key::F8).chord(CTRL, Key::S);
    assert!(rig.file("next.ron").contains("controllers: [Floor(width: 40)]"), "{}", rig.file("next.ron"));
    assert_eq!(size_of(rig.chord(CTRL, Key::Z), "a").x, 16.0);
    assert_eq!(size_of(rig.chord(CTRL, Key::Y), "a").x, 40.0);
}

#[test]
fn a_value_that_the_actor_would_not_start_with_is_reported() {
    let mut rig = course::rig(FLOOR);
    assert!(rig.select("a").play(2).fill("Floor.depth", "-1").shows("a floor has no negative depth"));
    assert_eq!(size_of(rig.fill("Floor.depth", "2"), "a"), vec2(16.0, 2.0));
}
