//! Each kind of row, by keyboard, gamepad and pointer.

use crate::rig::*;

fn all_kinds(ui: &mut Ui, form: &mut Form) -> Result {
    ui.title("Title");
    ui.label("Some words");
    if ui.button("First") {
        form.pressed.push("first".into());
    }
    ui.toggle("Switch", &mut form.switch);
    ui.slider("Level", &mut form.level, 0.0..=10.0, 2.0);
    ui.choice("Size", &mut form.chosen, ["small", "medium", "large"]);
    if ui.text_field("Name", &mut form.text, 6) {
        form.pressed.push(form.text.clone());
    }
    form.is_closed = ui.button("Last") || ui.backs_out();
    Ok(())
}

fn long_list(ui: &mut Ui, form: &mut Form) -> Result {
    ui.title("Title");
    ui.list(4, |ui| form.pressed.extend((0..30).map(|row| format!("row {row}")).filter(|row| ui.button(row.clone()))));
    ui.button("Footer");
    Ok(())
}

#[test]
fn the_keyboard_and_a_gamepad_work_every_row_alike_and_the_game_hears_neither() {
    for [up, down, left, right, accept] in
        [["Up", "S", "Left", "D", "Space"], ["PadUp", "PadDown", "PadLeft", "PadRight", "PadSouth"]]
    {
        let mut rig = Rig::new(all_kinds);
        rig.key(accept, true).frames(3);
        assert!(!rig.world().input_of(Player::FIRST).held(JUMP));
        rig.key(accept, false).keys(&[down, accept, down, left, right, right, right, down, left, up, left].join(" "));
        let form = rig.form();
        assert_eq!(
            (&form.pressed[..], form.switch, form.level, form.chosen),
            (&["first".to_owned()][..], true, 4.0, 2)
        );
        assert!(rig.keys(&[up, up, up, accept].join(" ")).form().is_closed, "the focus goes round");
        assert!(rig.key(accept, true).frames(3).world().input_of(Player::FIRST).held(JUMP));
    }
}

#[test]
fn the_pointer_clicks_buttons_turns_choices_and_drags_a_slider() {
    let mut rig = Rig::new(all_kinds);
    rig.click("Some words").click_at(vec2(5.0, 5.0)).click("First").click("Switch").click("small");
    assert_eq!((rig.form().pressed.len(), rig.form().switch, rig.form().chosen), (1, true, 1));
    let middle = rig.at("medium");
    assert_eq!(rig.click_at(middle - Vec2::X * 110.0).form().chosen, 0);

    let level = vec2(middle.x, rig.at("Level").y);
    assert_eq!(rig.click("Level").form().level, 0.0, "its name is not its track");
    assert_eq!(
        rig.send(DeviceEvent::Pointer(Some((level + Vec2::X * 20.0).into())))
            .key("MouseLeft", true)
            .frames(1)
            .form()
            .level,
        6.0
    );
    assert_eq!(rig.send(DeviceEvent::Pointer(Some([799.0, 0.0]))).frames(1).form().level, 10.0);
    assert_eq!(rig.key("MouseLeft", false).send(DeviceEvent::Pointer(Some(level.into()))).frames(2).form().level, 10.0);
}

#[test]
fn a_field_takes_typed_text_up_to_its_limit_and_the_keys_that_type_move_nothing() {
    let mut rig = Rig::new(all_kinds);
    rig.keys("Up Up").send(DeviceEvent::Text("s 한글abc".into())).keys("S Space Backspace");
    assert!(rig.0.devices().is_typing());
    assert_eq!(rig.keys("Enter").form().pressed, ["s 한글a"]);
    assert!(!rig.keys("Down").0.devices().is_typing());
}

#[test]
fn a_gamepad_spells_a_field() {
    let mut rig = Rig::new(all_kinds);
    rig.keys(
        "PadUp PadUp PadSouth PadDown PadDown PadRight PadDown PadRight PadRight PadLeft PadUp PadUp PadUp PadSouth",
    );
    assert_eq!(rig.form().pressed, ["bcZ"]);
    assert!(!rig.keys("PadSouth PadEast").form().is_closed && rig.keys("PadEast").form().is_closed);
}

#[test]
fn presses_within_one_frame_all_count_in_their_order() {
    let mut rig = Rig::new(all_kinds);
    for name in ["Enter", "Down", "Enter", "Down", "Right", "Right"] {
        rig.key(name, true).key(name, false);
    }
    let form = rig.frames(5).form();
    assert_eq!((form.pressed.len(), form.switch, form.level), (1, true, 4.0));
}

#[test]
fn a_held_direction_repeats_and_the_press_that_opens_a_menu_does_nothing_in_it() {
    let mut rig = Rig::new(all_kinds);
    assert_eq!(rig.keys("Down Down").key("Right", true).frames(10).form().level, 2.0);
    assert_eq!(rig.frames(40).key("Right", false).form().level, 10.0);
    rig.keys("Escape").form().is_closed = false;
    assert!(rig.keys("Enter").form().pressed.is_empty());
    assert_eq!(rig.keys("Enter").form().pressed, ["first"], "it opens with its first focus");
}

#[test]
fn a_list_scrolls_with_the_focus_and_the_wheel_and_hides_what_is_out_of_sight() {
    let mut rig = Rig::new(long_list);
    assert_eq!(rig.texts(), ["Title", "row 0", "row 1", "row 2", "row 3", "Footer"]);
    assert_eq!(rig.keys("Up Up Enter").texts(), ["Title", "row 26", "row 27", "row 28", "row 29", "Footer"]);
    rig.send(DeviceEvent::Scroll(99.0)).frames(2).click("row 1").click("Footer");
    assert_eq!(rig.form().pressed, ["row 29", "row 1"]);
}

#[test]
fn a_menu_stays_on_a_screen_of_any_shape_and_its_last_row_can_be_reached() {
    let mut skin = Skin::default();
    skin.text_height = Some(20.0);
    for size in [[1920.0, 1080.0], [320.0, 900.0], [900.0, 150.0], [1.0, 1.0], [0.0, 0.0]] {
        for rows in [all_kinds, long_list] {
            let mut rig = Rig::with(builder().plugin(skin.clone()), &MemoryStorage::new(), rows);
            let painted = rig.send(DeviceEvent::Resized(size, 1.0)).frames(1).keys("Up").painted();
            if size[0] > 1.0 {
                assert!(
                    painted.iter().all(|(_, at)| Rect::new(0.0, 0.0, size[0], size[1]).contains(*at)),
                    "{painted:?}"
                );
                assert!(painted.last().is_some_and(|(text, _)| text == "Last" || text == "Footer"), "{painted:?}");
            }
        }
    }
}

#[test]
fn on_a_phone_rows_grow_to_the_size_of_a_finger_as_far_as_all_stay_in_sight() {
    let on_phone = |size: [f32; 2], camera: Option<Vec2>, rows: fn(&mut Ui, &mut Form) -> Result| {
        let mut rig = Rig::new(rows);
        let on_desktop = rig.texts();
        if let Some(camera) = camera {
            rig.world().edit(|cx| cx.spawn((Transform::default(), Camera::new(camera)))).unwrap();
        }
        assert_eq!(rig.send(DeviceEvent::Resized(size, 3.0)).frames(3).texts(), on_desktop);
        rig
    };
    for camera in [None, Some(vec2(480.0, 270.0)), Some(vec2(1920.0, 1080.0))] {
        for size in [[390.0, 844.0], [320.0, 568.0], [844.0, 390.0]] {
            on_phone(size, camera, all_kinds);
            let mut rig = on_phone(size, camera, long_list);
            let middle = rig.at("row 1");
            rig.click_at(middle - Vec2::Y * 21.5).click_at(middle + Vec2::Y * 21.5);
            assert_eq!(rig.form().pressed, ["row 1", "row 1"], "{size:?}");
        }
    }
}

#[test]
fn a_press_beside_the_scroll_bar_takes_hold_of_it() {
    let mut rig = Rig::new(long_list);
    rig.send(DeviceEvent::Resized([390.0, 844.0], 3.0)).frames(2);
    // A line is 16.25 points here, and the rows are seven lines wide.
    let beside = rig.at("row 3") + vec2(3.5 * 16.25 + 30.0, 20.0);
    assert!(rig.click_at(beside).texts().contains(&"row 28".into()));
    assert!(rig.form().pressed.is_empty());
}

#[test]
fn a_skin_gives_the_shapes_and_the_sounds() {
    let mut skin = Skin::default();
    skin.shapes = Some(|part, area| vec![Draw::text(format!("{part:?}"), 1.0).at(area.center())]);
    (skin.move_sound, skin.accept_sound) = (Some("tick".into()), Some("ding".into()));
    let mut rig = Rig::with(builder().plugin(skin), &MemoryStorage::new(), long_list);
    assert_eq!(rig.texts()[..5], ["Panel", "Title", "FocusedRow", "row 0", "Row"]);
    let heard = ["Down", "Enter", "X"].map(|name| {
        let playlist = rig.key(name, true).frames(1).world().local::<Playlist>();
        playlist.take().map(|sound| sound.name.to_string()).collect::<String>()
    });
    assert_eq!(heard, ["tick", "ding", ""]);
}

#[test]
fn a_written_id_is_translated_and_a_players_text_is_not() {
    let mut app = builder();
    app.service_mut::<Translations>().add("en", &Source::new("en.ftl", "play = Play now")).unwrap();
    let mut rig = Rig::with(&app, &MemoryStorage::new(), |ui, _| {
        ui.label("play");
        ui.label("play".to_owned());
        Ok(())
    });
    assert_eq!(rig.texts(), ["Play now", "play"]);
}
