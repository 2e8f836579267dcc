//! Hiding, locking and grouping, links in the scene, pickers, and what the editor remembers.

use callboard_2d::{Animator, Collider, DrawList, Layer, Mask, SoundSource, Sprite};

use super::{game::Patrol, rig::*};

fn drawn(rig: &mut Rig) -> usize {
    rig.ui.state_mut().state.world_mut().local::<DrawList>().items().len()
}

#[test]
fn what_is_hidden_is_not_drawn_or_picked_in_the_scene_and_is_in_the_game() {
    let mut rig = Rig::new();
    let (checksum, spot) = (rig.edited().checksum(), rig.point(96.0, 64.0));
    assert_eq!((drawn(&mut rig), drawn(rig.click("Hide box"))), (2, 1));
    assert!(rig.click_at(spot).selected().is_empty());
    assert_eq!((rig.edited().checksum(), rig.texts()[0].as_str()), (checksum, LEVEL));
    // It stays hidden through an edit that gives it another handle.
    assert_eq!(drawn(rig.select("ann").key(Key::Delete)), 0);
    assert_eq!(drawn(rig.chord(CTRL, Key::Z)), 1);
    assert_eq!((drawn(rig.play(1)), drawn(rig.click("Scene"))), (2, 1));
    assert_eq!(drawn(rig.key(Key::F8).select("ann").key(Key::H)), 0);
    assert_eq!(drawn(rig.click("View").click("Show all")), 2);
}

#[test]
fn what_is_locked_is_not_picked_or_moved_in_the_scene_and_is_in_the_inspector() {
    let mut rig = Rig::new();
    let spot = rig.point(96.0, 64.0);
    assert!(rig.click("Lock box").click_at(spot).selected().is_empty());
    assert_eq!(rig.drag(rig.point(130.0, 100.0), rig.point(-30.0, -30.0)).selected(), ["ann"]);
    rig.select("box").key(Key::ArrowUp);
    assert!(!rig.shows("Handle move x") && rig.texts()[0] == LEVEL);
    assert_eq!(rig.fill("Transform.position.x", "88").position("box").x, 88.0);
    assert_eq!(rig.key(Key::L).key(Key::Escape).click_at(spot).selected(), ["box"]);
}

#[test]
fn many_of_a_kind_are_one_line_that_unfolds_selects_and_hides_them() {
    let mut rig = Rig::with_actors(&(r#"(prefab: "crate"), "#.repeat(12) + r#"(prefab: "walker")"#));
    let lines = |rig: &Rig| rig.ui.query_all_by_role(Role::TreeItem).count();
    assert_eq!((lines(&rig), rig.select("crate × 12").selected().len()), (3, 12));
    assert_eq!((lines(rig.click("Unfold crate × 12")), lines(rig.click("Unfold crate × 12"))), (15, 3));
    assert_eq!(drawn(rig.click("Hide crate × 12")), 1);
    // One that is placed later is hidden too, and selecting it unfolds the line.
    assert_eq!((drawn(rig.place("crate")), lines(&rig)), (1, 16));
    assert_eq!(lines(rig.click("View").click("Fold many of a kind in the outliner")), 15);
}

#[test]
fn a_group_leaves_its_members_where_they_are_and_then_moves_them() {
    let mut rig = Rig::new();
    rig.chord(CTRL, Key::A).in_one_step(|rig| rig.chord(CTRL, Key::G));
    assert_eq!(
        (rig.selected(), rig.position("ann"), rig.position("box")),
        (vec!["group"], Vec2::ZERO, vec2(96.0, 64.0))
    );
    assert_eq!(rig.key(Key::ArrowDown).position("box"), vec2(96.0, 72.0));
    assert!(rig.saved().contains("// Our hero.") && rig.file("yard.ron").contains("// Heavy."));
}

#[test]
fn links_are_drawn_and_their_targets_are_chosen_by_name() {
    let mut rig = Rig::with_actors(
        r#"(prefab: "walker", name: "a", controllers: [Walker(friend: Link("b"))], vars: {"home": Link("yard", "c")}),
        (prefab: "crate", name: "b", controllers: [Transform(position: (96, 0))]),
        (prefab: "crate", name: "c", controllers: [Transform(position: (0, 96))])"#,
    );
    assert!(rig.shows("Link from a to b by Walker.friend") && rig.shows("Link from a to c by home"));
    rig.select("a").in_one_step(|rig| rig.click("Choose Walker.friend").type_text("c").key(Key::Enter));
    assert!(rig.shows("Link from a to c by Walker.friend") && !rig.shows("Link from a to b"));
    assert!(!rig.click("Links").shows("Link from"));
}

#[test]
fn images_clips_sounds_and_prefabs_are_picked_from_what_the_game_has() {
    let mut rig = Rig::with_actors(
        r#"(name: "a", controllers: [Transform(), Sprite(image: "moss")]), (name: "b", controllers: [SoundSource(), Patrol()]),
        (name: "c", controllers: [Animator(clip: "peck"), Sprite(image: "hen")])"#,
    );
    assert!(!rig.select("a").click("Choose Sprite.image").shows("stone.png"));
    rig.in_one_step(|rig| rig.click("stone"));
    rig.select("c").in_one_step(|rig| rig.click("Choose Animator.clip").type_text("STR").key(Key::Enter));
    rig.select("b").in_one_step(|rig| rig.click("Choose SoundSource.sound").key(Key::ArrowDown).key(Key::Enter));
    assert_eq!(
        rig.in_one_step(|rig| rig.click("Choose Patrol.drops").click("cart")).controller::<Patrol>("b").drops,
        "cart"
    );
    rig.in_one_step(|rig| rig.drag(rig.at("Place slab"), rig.at("Patrol.drops")));
    assert_eq!((&*rig.controller::<Sprite>("a").image, &*rig.controller::<Animator>("c").clip), ("stone", "strut"));
    assert_eq!((&*rig.controller::<SoundSource>("b").sound, &*rig.controller::<Patrol>("b").drops), ("thud", "slab"));
    assert!(rig.click("Choose SoundSource.sound").type_text("boom").key(Key::Enter).shows("no such sounds"));
}

#[test]
fn collision_layers_are_chosen_by_name() {
    let mut rig = Rig::with_actors(
        r#"(name: "a", controllers: [Collider()]), (name: "b", controllers: [Collider(mask: Only([0]))])"#,
    );
    rig.select("a").in_one_step(|rig| rig.click("Collider.layer").click("2: pests"));
    rig.in_one_step(|rig| rig.click("Collider.mask").click("No layer").key(Key::Escape));
    rig.select_all(&["a", "b"]).in_one_step(|rig| rig.click("Collider.mask").click("1: heroes").key(Key::Escape));
    let [a, b] = ["a", "b"].map(|name| *rig.controller::<Collider>(name));
    assert_eq!(
        (a.layer, a.mask, b.mask),
        (Layer::new(2), Layer::new(1).into(), Mask::only(&[Layer::new(0), Layer::new(1)]))
    );
    assert_eq!(rig.select("a").ui.get_by_label("Collider.mask").value().as_deref(), Some("heroes"));
}

#[test]
fn a_field_that_the_game_keeps_for_itself_is_not_offered() {
    let mut rig = Rig::with_actors(r#"(name: "a", controllers: [Transform(), Collider(), Patrol(laps: 3)])"#);
    assert!(!rig.shows("CarryPlacements") && rig.select("a").shows("Collider.swept"));
    assert!(!["teleports", "swept_from", "laps"].iter().any(|field| rig.shows(field)));
    rig.click("Patrol menu").click("Edit as text…");
    assert!(!rig.ui.get_by_label("Value").value().unwrap().contains("laps"));
    assert_eq!(rig.click("Apply").controller::<Patrol>("a").laps, 3);
    assert!(rig.play(1).ui.get_by_label("Transform.teleports").accesskit_node().is_disabled());
}

fn remembering() -> Rig {
    let mut rig = Rig::new();
    rig.host.layout = Some(rig.path("data/editor.ron"));
    rig.kill_and_reopen();
    rig
}

#[test]
fn the_layout_the_view_and_recent_levels_are_remembered() {
    let mut rig = remembering();
    let scene = |rig: &Rig| rig.ui.get_by_label("Viewport").rect();
    let first = scene(&rig);
    let (left, bottom) = (first.left_center() - egui::vec2(1.0, 0.0), first.center_bottom() + egui::vec2(0.0, 1.0));
    rig.drag(left, left + egui::vec2(61.0, 0.0)).drag(bottom, bottom - egui::vec2(0.0, 81.0));
    rig.fill("Grid size", "16").look_at_origin();
    let (dragged, origin) = (scene(&rig), rig.point(0.0, 0.0));
    assert_eq!(dragged.size(), first.size() - egui::vec2(60.0, 80.0));
    rig.chord(CTRL, Key::N).place("crate").chord(CTRL, Key::S).type_text("cave").key(Key::Enter).chord(CTRL, Key::Q);

    rig.kill_and_reopen();
    assert_eq!((scene(&rig), rig.point(0.0, 0.0)), (dragged, origin));
    assert_eq!(rig.select("ann").key(Key::ArrowRight).position("ann").x, 16.0);
    rig.chord(CTRL, Key::Z).click("File").click_containing("Open recent").click_containing("cave.ron");
    assert_eq!(rig.edited().actor_count(), 1);
    assert_eq!(scene(rig.click("View").click("Reset the layout")), first);
}

#[test]
fn a_layout_of_format_1_opens_and_one_that_cannot_be_read_is_left_alone() {
    let mut rig = remembering();
    let stored = include_str!("../../../tests/fixtures/layout-1.ron");
    std::fs::create_dir_all(rig.path("data")).unwrap();
    let reopen_with = |rig: &mut Rig, text: &str| {
        std::fs::write(rig.path("data/editor.ron"), text).unwrap();
        rig.kill_and_reopen();
    };
    reopen_with(&mut rig, stored);
    // The harness has a margin of 8 points.
    assert_eq!((rig.ui.get_by_label("Viewport").rect().left(), rig.ui.state().scene.zoom), (308.0, 4.0));
    for broken in [stored.replace("format: 1", "format: 2"), stored.replace("16.0", "NaN"), "(((".into()] {
        reopen_with(&mut rig, &broken);
        assert!(rig.shows("cannot use the layout"));
        assert_eq!(rig.click("Colliders").chord(CTRL, Key::Q).file("data/editor.ron"), broken);
    }
}
