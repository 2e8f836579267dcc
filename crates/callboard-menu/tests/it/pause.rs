//! The ready pause menu.

use crate::rig::*;

const PAUSE: Button = Button::new("pause");

fn pausable() -> AppBuilder {
    let mut app = builder();
    app.button(PAUSE, ["Escape", "P"]).plugin(PauseMenu::new(PAUSE));
    app
}

/// A game with no other menu.
fn playing(app: &AppBuilder) -> Rig {
    let mut rig = Rig::with(app, &MemoryStorage::new(), |_, _| Ok(()));
    rig.form().is_closed = true;
    rig.frames(2);
    rig
}

#[test]
fn the_button_pauses_and_each_way_out_resumes() {
    let mut rig = playing(&pausable());
    for way_out in ["Enter", "Escape", "P", "PadEast"] {
        assert_eq!(rig.keys("P").texts(), ["Paused", "Go on", "Saves", "Play online", "Options", "Quit"]);
        assert!(rig.world().is_paused());
        assert!(rig.keys(way_out).texts().is_empty() && !rig.world().is_paused(), "{way_out}");
    }
}

#[test]
fn backing_out_of_one_of_its_screens_does_not_resume() {
    let mut rig = playing(&pausable());
    assert_eq!(rig.keys("Escape").click("Options").keys("Escape").texts()[0], "Paused");
    assert_eq!(rig.click("Options").click("Back").texts()[0], "Paused");
}

#[test]
fn losing_the_keyboard_pauses_and_the_menu_closes_when_the_game_resumes_by_itself() {
    let mut rig = playing(&pausable());
    assert!(rig.send(DeviceEvent::Focus(false)).frames(3).texts().is_empty(), "nobody has played yet");
    rig.send(DeviceEvent::Focus(true)).keys("Space");
    assert_eq!(rig.send(DeviceEvent::Focus(false)).frames(3).texts()[0], "Paused");
    rig.send(DeviceEvent::Focus(true)).world().edit(|cx| cx.set_paused(false));
    assert!(rig.frames(1).texts().is_empty());
}

#[test]
fn a_row_of_the_games_own_can_resume() {
    let mut app = builder();
    app.button(PAUSE, ["P"]).plugin(PauseMenu::new(PAUSE).rows(|ui| {
        if ui.button("Retry") {
            ui.close();
        }
        ui.link("Give up", |ui| {
            if ui.button("Really") {
                ui.close();
                ui.close();
            }
            Ok(())
        });
        Ok(())
    }));
    let mut rig = playing(&app);
    assert_eq!(rig.keys("P").texts(), ["Paused", "Go on", "Retry", "Give up"]);
    assert!(!rig.click("Retry").world().is_paused());
    assert!(!rig.keys("P").click("Give up").click("Really").world().is_paused());
}

#[test]
fn a_title_is_covered_neither_by_escape_nor_by_losing_the_keyboard() {
    let mut rig = Rig::with(&pausable(), &MemoryStorage::new(), |ui, _| screens::title_rows(ui));
    rig.keys("Escape").send(DeviceEvent::Focus(false)).frames(3).send(DeviceEvent::Focus(true));
    assert_eq!(rig.texts(), ["Continue", "Play online", "Options", "Quit"]);
    assert_eq!(rig.keys("Up Enter").texts()[0], "Options");
}

#[test]
fn a_menu_under_another_name_starts_afresh_and_a_games_button_can_press_its_rows() {
    let mut rig = playing(&builder());
    rig.world().on_render(|cx| {
        Menu::new(format!("line {}", cx.local::<Form>().pressed.len())).accept_with(DUCK).show(cx, |ui| {
            for answer in ["yes", "no"] {
                if ui.button(answer) {
                    ui.local::<Form>().pressed.push(answer.into());
                }
            }
            Ok(())
        })
    });
    assert_eq!(rig.frames(2).keys("Down X X").form().pressed, ["no", "yes"]);
}

#[test]
fn another_menu_gives_way_to_it_unless_the_press_backs_out_of_that() {
    let mut rig = Rig::with(&pausable(), &MemoryStorage::new(), |ui, _| {
        ui.link("inner", screens::options);
        Ok(())
    });
    assert_eq!(rig.keys("Enter Escape").texts(), ["inner"]);
    let over_it = rig.keys("Escape").texts();
    assert!(over_it[0] == "Paused" && !over_it.contains(&"inner".into()));
    assert_eq!(rig.keys("Enter").texts(), ["inner"]);

    let mut rig = Rig::with(&pausable(), &MemoryStorage::new(), |ui, form| {
        form.is_closed = ui.backs_out();
        Ok(())
    });
    assert!(rig.keys("Escape").form().is_closed && !rig.world().is_paused());
}

#[test]
fn a_further_player_can_leave_from_it() {
    let mut app = pausable();
    app.seats(2).keyboard_part(["X"]);
    let mut rig = playing(&app);
    assert_eq!(rig.keys("Space X").world().players().count(), 2);
    assert_eq!(rig.keys("P").click("Player 2 leaves").world().players().count(), 1);
}

#[test]
fn online_it_opens_without_pausing() {
    let mut rig = playing(&pausable());
    rig.0.online().host(Hosting::new().listen("127.0.0.1:0"));
    let began = std::time::Instant::now();
    while rig.frames(1).0.online().status() != OnlineStatus::Playing {
        assert!(began.elapsed().as_secs() < 120);
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert_eq!(rig.keys("P").frames(10).texts()[0], "Menu");
    assert!(!rig.world().is_paused());
}

#[test]
fn a_hint_names_the_keys_and_a_summary_is_translated() {
    let mut app = App::builder();
    app.plugin(Plugin2d).button(JUMP, ["Space"]).axis(Axis::new("steer"), ["A"], ["D"]);
    app.plugin(Assists::new().summary(|_| Ok("Cave".into())));
    let words = "keys = { $jump } { $steer-negative } { $steer-positive }\nsummary-Cave = The cave";
    app.service_mut::<Translations>().add("en", &Source::new("en.ftl", words)).unwrap();
    let mut rig = Rig::with(&app, &MemoryStorage::new(), |ui, _| {
        let keys = hint(ui, "keys", None);
        ui.link(keys, screens::saves);
        Ok(())
    });
    assert!(rig.click("Space A D").click("New save").texts().contains(&"The cave, just now".into()));
}

#[test]
fn a_game_with_only_the_menu_saves_at_a_checkpoint_and_loads_it() {
    let mut app = App::builder();
    app.plugin(Plugin2d).button(PAUSE, ["P"]).plugin(PauseMenu::new(PAUSE));
    let mut rig = playing(&app);
    rig.world().edit(|cx| cx.effect(SaveGame::new("checkpoint")));
    let later = rig.frames(30).world().tick();
    rig.world().edit(|cx| cx.effect(LoadGame::new("checkpoint")));
    assert!(rig.frames(3).world().tick() < later);
    rig.keys("P").click("Saves").at("checkpoint");
}

#[test]
fn loading_a_save_that_was_made_in_a_pause_goes_back_to_the_first_screen_and_says_so() {
    let mut rig = playing(&pausable());
    let texts = rig.keys("P").click("Saves").click("New save").click("Slot 1").click("Load").frames(2).texts();
    assert!(texts[0] == "Paused" && texts.contains(&"Loaded.".into()), "{texts:?}");
}
