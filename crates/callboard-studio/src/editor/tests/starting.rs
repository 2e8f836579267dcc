//! Playing from a point.

use callboard_2d::Camera;

use super::{course, rig::*};

const WITH_GATE: &str = r#"(prefab: "crate"), (name: "own", controllers: [Transform(), Gate(friend: None)])"#;
const SECTION: &str = r#"(prefab: "crate")"#;
/// The scene has framed the crate at the origin, at two points to a pixel.
const HERE: Vec2 = vec2(50.0, -30.0);

fn play_from_here(rig: &mut Rig) -> &mut Rig {
    let point = rig.at("Viewport") + egui::vec2(HERE.x, HERE.y) * 2.0;
    rig.press(PointerButton::Secondary, point).click("Play from here").frames(3)
}

#[test]
fn the_players_actor_starts_where_the_menu_was_opened_and_the_level_is_unchanged() {
    let mut rig = course::rig(WITH_GATE);
    let checksum = rig.edited().checksum();
    assert_eq!((play_from_here(&mut rig).position("hero"), rig.played().actor_count()), (HERE, 3));
    assert!(!rig.key(Key::F8).shows("Keep tuned values") && rig.edited().checksum() == checksum);
    assert_eq!(rig.play(3).position("hero"), Vec2::ZERO);
}

#[test]
fn the_shortcut_plays_from_the_pointer() {
    let mut rig = course::rig(WITH_GATE);
    let point = rig.at("Viewport") + egui::vec2(-40.0, 20.0);
    assert_eq!(rig.send([Event::PointerMoved(point)]).chord(CTRL, Key::F5).position("hero"), vec2(-20.0, 10.0));
}

#[test]
fn a_section_borrows_the_start_of_another_level_with_its_camera_and_what_it_links_to() {
    let mut rig = course::rig(SECTION);
    assert!(play_from_here(&mut rig).shows("the gate of the level track"));
    let world = rig.played();
    assert_eq!((rig.position("hero"), world.actor_count(), world.actors::<Camera>().count()), (HERE, 5, 1));
    assert!(world.has_tag(world.find("mascot").unwrap(), "greeted"));
    assert_eq!(rig.key(Key::F8).edited().actor_count(), 1);
}

#[test]
fn a_retry_starts_here_too_and_the_past_comes_back_as_it_was() {
    for actors in [WITH_GATE, SECTION] {
        let mut rig = course::rig(actors);
        let first = play_from_here(&mut rig).played().find("hero").unwrap();
        rig.frames(30).key(Key::Space).frames(5).key(Key::F7);
        assert!(rig.played().find("hero").unwrap() != first && rig.position("hero") == HERE);

        let (end, checksum) = (rig.played().tick(), rig.played().checksum());
        assert_eq!(rig.go_to(0).go_to(end).played().checksum(), checksum);
        assert_eq!(rig.chord(CTRL, Key::R).until(|rig| rig.played().tick() == end).played().checksum(), checksum);
        assert_eq!(rig.go_to(0).play(5).position("hero"), HERE);
    }
}

#[test]
fn a_game_that_possesses_nothing_plays_and_says_so() {
    let mut rig = Rig::new();
    assert!(rig.chord(CTRL, Key::F5).shows("No level gives the player an actor") && rig.played().tick() > 0);
}
