//! Playing, going back, breaking and rebuilding.

use super::{game::Weather, rig::*};

#[test]
fn steps_and_speed_decide_when_ticks_run() {
    let mut rig = Rig::new();
    assert_eq!(rig.key(Key::F10).key(Key::F10).key(Key::F10).frames(5).played().tick(), 2);
    assert_eq!(rig.chord(Modifiers::SHIFT, Key::F10).played().tick(), 1);
    rig.click("Speed").click("0.25×").key(Key::F5);
    let before = rig.played().tick();
    assert_eq!(rig.frames(40).played().tick(), before + 10);
}

#[test]
fn the_past_comes_back_with_its_keys_and_play_goes_on_from_there() {
    let mut rig = Rig::new();
    rig.key(Key::F5).frames(40).key(Key::Space).frames(40).key(Key::F7);
    let (end, checksum) = (rig.played().tick(), rig.played().checksum());
    assert_eq!(rig.position("ann").y, -1.0);

    let bar = rig.ui.get_by_label("Timeline bar").rect();
    rig.drag(bar.center(), bar.left_center() + egui::vec2(20.0, 0.0)).until(|rig| rig.played().tick() < 30);
    assert_eq!(rig.position("ann").y, 0.0);
    assert_eq!(rig.go_to(end).played().checksum(), checksum);

    rig.go_to(20).play(100).go_to(end);
    assert_eq!(rig.position("ann"), vec2(end as f32, 0.0));
}

#[test]
fn a_tuned_value_is_in_the_timeline_and_reaches_the_level_only_on_request() {
    let mut rig = Rig::new();
    let checksum = rig.edited().checksum();
    rig.select("ann").play(20).go_to(10).fill("Walker.speed", "5").play(40);
    assert_eq!(rig.go_to(9).walker("ann").speed, 1.0);
    assert_eq!(rig.go_to(12).position("ann").x, 20.0);
    assert!(rig.shows("Walker.speed (tuned)"));
    assert_eq!(rig.key(Key::F8).edited().checksum(), checksum);
    assert!(rig.click("Keep tuned values").saved().contains("Transform(position: (0, 0)), Walker(speed: 5)"));
}

#[test]
fn a_spawned_actors_tuning_is_kept_in_its_prefab_and_a_resource_can_be_tuned() {
    let mut rig = Rig::with_actors(r#"(prefab: "nest")"#);
    rig.play(2).fill("Weather.wind", "7").select("chick").fill("Walker.speed", "4").click("Keep Walker");
    rig.click("Keep").saved();
    assert_eq!(rig.played().resource::<Weather>().unwrap().wind, 7);
    assert_eq!(rig.file("prefabs.ron"), PREFABS.replace("speed: 1", "speed: 4"));
}

#[test]
fn a_fault_breaks_each_time_it_is_reached_and_the_list_leads_back_to_it() {
    let mut rig =
        Rig::with_actors(r#"(name: "other"), (prefab: "walker", name: "ann", controllers: [Walker(trips_at: 20)])"#);
    assert_eq!((rig.key(Key::F5).frames(40).played().tick(), rig.selected()), (20, vec!["ann"]));
    assert_eq!(rig.go_to(5).key(Key::F5).frames(40).played().tick(), 20);
    let line = format!("tick 20: ann {} Walker.simulate failed: tripped", rig.played().find("ann").unwrap());
    rig.play(30).select("other").click("Faults (1)").click(&line).until(|rig| rig.played().tick() == 20);
    assert_eq!(rig.selected(), ["ann"]);
}

#[test]
fn the_active_states_are_lit_and_entering_one_breaks() {
    let mut rig = Rig::with_actors(r#"(prefab: "walker", name: "ann"), (prefab: "door", name: "gate")"#);
    rig.click("Machines").select("ann").click("State Resting").select("gate").click("State open");
    assert_eq!(rig.key(Key::F5).frames(40).played().tick(), 12);
    assert!(rig.shows("State whole (active)") && rig.shows("State open (active)") && !rig.shows("State shut (active)"));
    assert_eq!((rig.key(Key::F5).frames(40).played().tick(), rig.selected()), (30, vec!["ann"]));
    assert!(rig.shows("State Resting (active)") && rig.shows("Resting was entered"));
}

#[test]
fn an_actors_end_breaks() {
    let mut rig = Rig::new();
    rig.select("ann").click("Break when it ends").fill("Walker.leaves_at", "15").key(Key::F5).frames(40);
    assert_eq!(rig.played().tick(), 15);
    assert!(rig.shows("ended (Destroyed)"));
}

#[test]
fn an_actors_hooks_are_listed_even_if_nobody_was_watching() {
    let mut rig = Rig::new();
    rig.play(50).select("ann").click("Activity");
    assert!(rig.shows("Gait.transition(Walking -> Resting)") && rig.shows("Walking.enter"));
    rig.go_to(15);
    assert!(!rig.shows("Gait.transition") && rig.shows("Gait: time-out to Resting") && rig.shows("0.25 s"));
}

#[test]
fn the_profiler_lists_phases_and_types() {
    let mut rig = Rig::new();
    // The list of types is by time, so all of it has to be in sight.
    let top = rig.at("Timeline") - egui::vec2(0.0, 17.0);
    rig.drag(top, top - egui::vec2(0.0, 340.0)).click("Profiler").play(5);
    assert!(rig.shows("A tick takes") && rig.shows("after_simulate"));
    assert!(rig.shows("Walker") && rig.shows("Figure"));
}

#[test]
fn a_timeline_is_saved_as_a_replay_which_scrubs_and_can_be_taken_over() {
    let mut rig = Rig::new();
    rig.select("ann").key(Key::F5).key(Key::Space).key(Key::F7).fill("Walker.speed", "2").play(30);
    let (end, checksum) = (rig.played().tick(), rig.played().checksum());
    rig.click("File").click("Save the timeline as a replay…").key(Key::Enter).key(Key::F8);
    assert!(rig.click("File").click("Open a replay…").type_text("yard.ron").key(Key::Enter).shows("not a"));
    rig.click("Cancel").click("File").click("Open a replay…").type_text("yard.replay").key(Key::Enter);
    assert_eq!(rig.go_to(end).played().checksum(), checksum);
    assert!(rig.go_to(5).click("Take over").play(end as usize).played().tick() > end);
}

#[test]
fn a_rebuild_comes_back_to_the_same_tick_with_the_new_code_and_what_was_unsaved() {
    let mut rig = Rig::new();
    rig.select("box").key(Key::ArrowDown).select("ann").key(Key::F5).key(Key::Space).frames(30).key(Key::F7);
    rig.go_to(20).fill("Walker.speed", "3").play(30).go_to(30);

    *rig.host.build.borrow_mut() = "--no-such-flag";
    rig.chord(CTRL, Key::B).until(|rig| rig.shows("The build failed") && rig.shows("unexpected argument"));
    *rig.host.build.borrow_mut() = "--version";
    rig.chord(CTRL, Key::B).until(|rig| rig.ui.state().exit().is_some());
    let Some(Exit::Restart(state)) = rig.ui.state().exit().cloned() else { panic!("it did not ask to restart") };

    rig.restart(2.0, |app, host| Editor::resume(app, &state, host));
    rig.until(|rig| rig.played().tick() == 30);
    assert_eq!((rig.position("ann"), rig.selected()), (vec2(2.0 * (20.0 + 30.0), -1.0), vec!["ann"]));
    assert_eq!(rig.saved(), LEVEL.replace("(96, 64)", "(96, 72)"));
}

#[test]
fn the_state_of_an_editor_of_the_first_format_resumes() {
    let (mut rig, state) = (Rig::new(), include_str!("../../../tests/fixtures/resume-1.ron"));
    rig.restart(1.0, |app, host| {
        assert!(Editor::resume(app, &state.replace("format: 1,\n", "format: 2,\n"), ()).is_err());
        Editor::resume(app, state, host)
    });
    assert_eq!(rig.until(|rig| rig.played().tick() == 3).position("ann"), vec2(9.0, -1.0));
}

#[test]
fn running_again_shows_a_changed_level_at_the_same_tick() {
    let mut rig = Rig::new();
    rig.key(Key::F5).key(Key::Space).frames(30).key(Key::F7).go_to(20);
    std::fs::write(rig.path("prefabs.ron"), PREFABS.replace("speed: 1", "speed: 10")).unwrap();
    assert_eq!(rig.frames(20).position("ann"), vec2(20.0, -1.0));
    rig.chord(CTRL, Key::R).until(|rig| rig.played().tick() == 20);
    assert_eq!(rig.position("ann"), vec2(200.0, -1.0));
}

#[test]
fn each_overlay_draws_only_while_it_is_on() {
    let mut rig = Rig::with_actors(
        r#"(prefab: "nest"), (controllers: [Transform(), Collider()]), (controllers: [Transform(), Collider()])"#,
    );
    rig.play(3);
    for overlay in ["Colliders", "Contacts", "Culling", "Middle"] {
        let area = rig.ui.get_by_label("Viewport").rect();
        let count = |rig: &mut Rig| rig.ui.output().shapes.iter().filter(|shape| shape.clip_rect == area).count();
        let (off, on, off_again) = (count(&mut rig), count(rig.click(overlay)), count(rig.click(overlay)));
        assert!(on > off && off_again == off, "{overlay}: {off}, {on}, {off_again}");
    }
}

#[test]
fn a_game_that_binds_ctrl_and_a_key_gets_them_while_it_runs() {
    let mut rig = Rig::new();
    rig.restart(1.0, |app, host| {
        Editor::new(&app.to_builder().button(Button::new("act"), ["ControlLeft", "Q"]).build()?, None, host)
    });
    assert!(!rig.key(Key::F5).chord(CTRL, Key::Q).has_ended());
    assert!(rig.key(Key::F7).chord(CTRL, Key::Q).has_ended());
}
