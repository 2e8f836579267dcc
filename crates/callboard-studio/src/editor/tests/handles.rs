//! Dragging the handles in the scene, and typing angles and arithmetic.

use std::f32::consts::FRAC_PI_2;

use callboard_2d::{Collider, Figure, Rect, Shape, Sprite, Transform};

use super::{
    game::{Patrol, Plank},
    rig::*,
};

/// One selected actor, `a`, with these controllers.
fn with(controllers: &str) -> Rig {
    let mut rig = Rig::with_actors(&format!(r#"(name: "a", controllers: [{controllers}])"#));
    rig.look_at_origin().select("a");
    rig
}

#[test]
fn an_arrow_moves_along_its_axis_alone_and_escape_gives_a_drag_up() {
    let mut rig = with("Transform(position: (0, 3)), Figure()");
    assert_eq!(rig.in_one_step(|rig| rig.pull("move x", 33.0, 20.0)).position("a"), vec2(32.0, 3.0));

    let (from, before) = (rig.at("Handle move y"), rig.texts());
    let to = from + egui::vec2(0.0, 58.0);
    assert_eq!(
        rig.send([Event::PointerMoved(from), button(from, true), Event::PointerMoved(to)]).position("a").y,
        32.0
    );
    assert_eq!(rig.key(Key::Escape).send([button(to, false)]).texts(), before);
    assert_eq!((rig.position("a").y, rig.selected()), (3.0, vec!["a"]));
}

#[test]
fn the_ring_turns_by_fifteen_degrees_and_several_turn_about_their_middle() {
    let mut rig = with("Transform(), Figure()");
    rig.key(Key::E).in_one_step(|rig| rig.pull("rotate", -23.0, 24.0));
    assert_eq!(rig.controller::<Transform>("a").rotation, FRAC_PI_2);
    assert!(!rig.saved().contains("position"));

    let mut rig = Rig::with_actors(
        r#"(prefab: "crate", name: "a"), (prefab: "crate", name: "b", controllers: [Transform(position: (64, 0))])"#,
    );
    rig.look_at_origin().chord(CTRL, Key::A).click("Tool: Rotate").in_one_step(|rig| rig.pull("rotate", -24.0, 24.0));
    assert_eq!((rig.position("a"), rig.position("b")), (vec2(32.0, -32.0), vec2(32.0, 32.0)));
    assert_eq!(rig.controller::<Transform>("a").rotation, FRAC_PI_2);
}

#[test]
fn a_node_below_a_mirrored_parent_turns_the_way_that_it_is_dragged() {
    let mut rig = Rig::with_actors(
        r#"(name: "p", controllers: [Transform(scale: (-1, 1))], children: [(prefab: "crate", name: "a")])"#,
    );
    rig.look_at_origin().click("Unfold p").select("a").key(Key::E).pull("rotate", -24.0, 24.0);
    assert_eq!(rig.edited().world_pose(rig.edited().find("a").unwrap()).unwrap().rotation, FRAC_PI_2);
}

#[test]
fn scaling_goes_along_one_axis_or_both() {
    let mut rig = with("Transform(), Figure()");
    rig.key(Key::R).in_one_step(|rig| rig.pull("scale x", 24.0, 5.0));
    assert_eq!(rig.controller::<Transform>("a").scale, vec2(2.0, 1.0));
    assert_eq!(rig.pull("scale", 8.4, 8.4).controller::<Transform>("a").scale, vec2(3.0, 1.5));
}

#[test]
fn resizing_leaves_the_other_sides_where_they_are_and_takes_a_matching_collider_along() {
    let mut rig = with("Transform(), Figure(shape: Box((32, 32))), Collider(shape: Box((32, 32)))");
    let bounds = |rig: &Rig| rig.edited().collider_bounds(rig.edited().find("a").unwrap()).unwrap();
    rig.key(Key::T).in_one_step(|rig| rig.pull("Figure right", 33.0, 9.0));
    assert_eq!(
        (bounds(&rig), rig.controller::<Figure>("a").shape),
        (Rect::new(-16.0, -16.0, 64.0, 32.0), Shape::Box(vec2(64.0, 32.0)))
    );
    rig.holding(Modifiers::ALT, |rig| rig.pull("Figure top", 0.0, -8.0));
    assert_eq!(bounds(&rig), Rect::new(-16.0, -24.0, 64.0, 48.0));
    rig.holding(Modifiers::SHIFT, |rig| rig.pull("Figure bottom right", 64.0, 0.0));
    assert_eq!(bounds(&rig), Rect::new(-16.0, -24.0, 128.0, 96.0));
    assert!(!rig.saved().contains("offset"));
}

#[test]
fn a_turned_sprite_is_resized_along_its_own_axes() {
    let mut rig = with(r#"Transform(rotation: 1.5707964), Sprite(image: "moss", size: (32, 16), pivot: (0, 0))"#);
    rig.key(Key::T).in_one_step(|rig| rig.pull("Sprite left", 0.0, -16.0));
    assert_eq!((rig.controller::<Sprite>("a").size, rig.position("a")), (Some(vec2(48.0, 16.0)), vec2(0.0, -16.0)));
}

#[test]
fn a_games_own_width_and_height_are_resized() {
    let mut rig = with("Transform(), Plank()");
    rig.key(Key::T).in_one_step(|rig| rig.pull("Plank top left", -16.0, -8.0));
    let plank = rig.controller::<Plank>("a");
    assert_eq!((plank.width, plank.depth, rig.position("a")), (48.0, 24.0, vec2(-16.0, -8.0)));
}

#[test]
fn a_collider_of_each_shape_is_edited_without_moving_its_actor() {
    let mut rig = with("Transform(scale: (2, 2)), Collider(shape: Box((16, 16)))");
    let collider = |rig: &Rig| (rig.controller::<Collider>("a").shape, rig.controller::<Collider>("a").offset);
    rig.key(Key::Y).in_one_step(|rig| rig.pull("Collider right", 16.0, 0.0));
    assert_eq!(collider(&rig), (Shape::Box(vec2(24.0, 16.0)), vec2(4.0, 0.0)));
    rig.in_one_step(|rig| rig.pull("Collider.offset", -8.0, 16.0));
    rig.click("Collider.shape").click("Circle").in_one_step(|rig| rig.pull("Collider radius right", 8.0, 0.0));
    assert_eq!(collider(&rig), (Shape::Circle(12.0), vec2(0.0, 8.0)));
    rig.click("Collider.shape").click("Triangle").in_one_step(|rig| rig.pull("Collider.shape.2", 24.0, 0.0));
    assert_eq!(collider(&rig).0, Shape::Triangle(vec2(-12.0, 12.0), vec2(12.0, 12.0), vec2(12.0, -12.0)));
    assert_eq!(rig.position("a"), Vec2::ZERO);
}

#[test]
fn the_points_of_a_path_are_dragged_added_and_removed() {
    let mut rig = with("Transform(position: (0, -64)), Patrol(route: [(0, 64), /* Far. */ (64, 64)])");
    rig.in_one_step(|rig| rig.pull("Patrol.route.1", 17.0, 0.0))
        .in_one_step(|rig| rig.pull("add Patrol.route.1", 0.0, 24.0));
    rig.in_one_step(|rig| rig.click("Handle add Patrol.route.3"));
    let route = [vec2(0.0, 64.0), vec2(40.0, 88.0), vec2(80.0, 64.0), vec2(88.0, 56.0)];
    assert_eq!((&rig.controller::<Patrol>("a").route[..], rig.selected()), (&route[..], vec!["a"]));
    rig.in_one_step(|rig| rig.press(PointerButton::Secondary, rig.at("Handle Patrol.route.2")));
    assert_eq!(rig.controller::<Patrol>("a").route, [route[0], route[1], route[3]]);
    assert!(rig.saved().contains("/* Far. */"));
}

#[test]
fn a_point_a_radius_and_an_area_have_handles_also_in_play() {
    let mut rig =
        with("Transform(position: (8, 0)), Patrol(post: (-80, 40), sight: 40, beat: (min: (64, 0), max: (96, 32)))");
    rig.in_one_step(|rig| rig.pull("Patrol.post", 8.0, 8.0))
        .in_one_step(|rig| rig.pull("Patrol.sight left", -8.0, 0.0));
    rig.in_one_step(|rig| rig.pull("Patrol.beat bottom right", 8.0, 16.0));
    let patrol = rig.controller::<Patrol>("a");
    assert_eq!(
        (patrol.post, patrol.sight, patrol.beat),
        (Some(vec2(-72.0, 48.0)), Some(48.0), Some(Rect::new(64.0, 0.0, 40.0, 48.0)))
    );

    rig.play(1).click("Scene").pull("Patrol.post", 8.0, 0.0).chord(CTRL, Key::K);
    assert!(rig.saved().contains("post: (-64, 48)"), "{}", rig.file("yard.ron"));
}

#[test]
fn angles_are_typed_in_degrees_and_numbers_take_arithmetic() {
    let mut rig = Rig::new();
    rig.select("box").in_one_step(|rig| rig.fill("Transform.rotation", "180 / 2"));
    assert_eq!(rig.controller::<Transform>("box").rotation, FRAC_PI_2);
    assert_eq!(rig.ui.get_by_label("Transform.rotation").value().as_deref(), Some("90°"));
    rig.fill("Transform.position.x", "3 * (16 + 1)").in_one_step(|rig| rig.fill("Transform.position.y", "-= 4"));
    assert_eq!(rig.position("box"), vec2(51.0, 60.0));
    assert!(rig.fill("Transform.position.x", "3 *").shows("`3 *` is not a number"));
    assert!(rig.fill("Transform.position.x", "/= 0").shows("cannot hold"));
    assert_eq!(rig.position("box"), vec2(51.0, 60.0));
}
