//! The ready screens.

use crate::rig::*;

fn main_menu(ui: &mut Ui, _: &mut Form) -> Result {
    ui.link("options", screens::options);
    ui.link("saves", screens::saves);
    ui.link("load", screens::load);
    ui.link("online", |ui| screens::online_with(ui, Hosting::new(), 0));
    Ok(())
}

#[track_caller]
fn assert_shows(rig: &mut Rig, text: &str) {
    assert!(rig.texts().iter().any(|shown| shown == text), "{text:?} is not among {:?}", rig.texts());
}

#[test]
fn options_change_the_settings_and_the_language_and_a_game_can_replace_any_word() {
    let mut app = builder();
    for (tag, words) in [("en", "callboard-volume-music = Tunes"), ("ko", "language-name = 한국어")] {
        app.service_mut::<Translations>().add(tag, &Source::new(format!("{tag}.ftl"), words)).unwrap();
    }
    let mut rig = Rig::with(&app, &MemoryStorage::new(), main_menu);
    assert_shows(rig.keys("Enter Down Left Left"), "Tunes");
    assert_eq!(rig.world().local::<Volumes>().get("music"), 0.9);
    assert_shows(rig.click("Full screen").click("Language"), "음악");
    assert_eq!((rig.0.settings().language(), rig.0.settings().is_fullscreen()), (Some("ko".into()), true));
    assert_eq!(rig.click("뒤로").texts()[0], "options");
}

#[test]
fn controls_wait_for_a_key_show_its_conflict_and_reset() {
    let mut rig = Rig::new(main_menu);
    assert_shows(rig.click("options").click("Controls").click("jump"), "Press a key. Escape backs out.");
    assert_shows(rig.keys("Escape"), "Space");
    assert_shows(rig.keys("Enter X"), "X also works duck.");
    // The click that becomes the key presses no button under it.
    rig.click("duck").click("Reset");
    assert_eq!(rig.0.devices().bindings().keys(Layout::Keyboard(0), DUCK), [Key::named("MouseLeft").unwrap()]);
    assert_shows(rig.click("Reset"), "Space");
    assert_shows(rig.click("Device"), "Dead zone");
    assert_eq!(rig.keys("Escape Escape").texts()[0], "options");
}

#[test]
fn saves_are_made_loaded_and_deleted_and_a_damaged_one_offers_the_one_before() {
    let storage = MemoryStorage::new();
    let mut rig = Rig::with(&builder(), &storage, main_menu);
    assert_eq!(rig.click("load").texts(), ["Saves", "Nothing is saved yet.", "Back"]);
    assert_shows(rig.keys("Escape").click("saves").click("New save").click("New save"), "Saved.");
    let saved_at = rig.0.slots().get("1").unwrap().last.clone().unwrap().summary;
    assert_shows(&mut rig, &format!("{saved_at}, just now"));
    rig.click("Slot 1").click("Save over it");
    storage.write("1.save", b"torn").unwrap();

    let mut rig = Rig::with(&builder(), &storage, main_menu);
    assert_shows(rig.frames(100).click("load").click("Slot 1"), "The file is damaged.");
    assert_eq!(rig.click("Load the one before").texts()[0], "options");
    assert!(rig.world().tick() < 30);
    assert_eq!(rig.click("load").click("Slot 2").click("Delete").keys("Enter").0.slots().list().len(), 2);
    assert_eq!(
        rig.click("Delete").click("Delete").texts(),
        ["Saves", "Slot 1", "cannot be loaded", "Back", "Deleted."]
    );
}

#[test]
fn the_online_screen_hosts_on_loopback_and_says_why_it_cannot_join() {
    let until = |rig: &mut Rig, done: fn(&mut Online) -> bool| {
        let began = std::time::Instant::now();
        while !done(rig.frames(1).0.online()) {
            assert!(began.elapsed().as_secs() < 120);
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    };
    let mut rig = Rig::new(main_menu);
    rig.click("online").click("Address or token").send(DeviceEvent::Text("127.0.0.1:x".into())).keys("Enter");
    until(&mut rig, |online| online.ended().is_some());
    assert_shows(rig.frames(1), "Cannot go online. That is not an address.");
    assert_shows(rig.send(DeviceEvent::Text("y".into())).frames(1), "127.0.0.1:xy");

    until(rig.click("Host a match"), |online| online.status() == OnlineStatus::Playing);
    assert!(rig.0.online().hosted_at().unwrap().ip().is_loopback());
    rig.0.online().leave();
    assert_shows(rig.frames(2), "Disconnected. You have left the match.");
}
