//! What belongs to this machine.

use crate::rig::*;

fn text_of(storage: &MemoryStorage, name: &str) -> String {
    String::from_utf8(storage.read(name, 1 << 20).unwrap()).unwrap()
}

#[test]
fn a_render_hook_changes_settings_that_last_and_never_enter_the_world() {
    let (storage, app) = (MemoryStorage::new(), builder().build().unwrap());
    let [mut host, mut plain] = [storage.clone(), MemoryStorage::new()]
        .map(|it| Host::builder(&app, it).start_in(World::new(&app, 1)).unwrap());
    host.world_mut().unwrap().on_render(|cx| {
        let settings = cx.settings();
        settings.set_volume("music", settings.volume("music") - 0.25);
        settings.set_language("ko");
        settings.set("language", "mine");
        settings.set_fullscreen(true);
        Ok(())
    });
    assert_eq!(host.ticks(3).world().unwrap().checksum(), plain.ticks(3).world().unwrap().checksum());
    drop(host);

    let mut later = start(&builder(), &storage);
    let settings = later.settings();
    assert_eq!((settings.volume("music"), settings.volume("effects"), settings.is_fullscreen()), (0.25, 1.0, true));
    assert_eq!((settings.language(), settings.get("language")), (Some("ko".into()), Ok(Some("mine".to_owned()))));
    assert!(settings.get::<bool>("language").is_err());
}

#[test]
fn a_render_hook_reads_the_profile_as_it_is_stored() {
    let storage = MemoryStorage::new();
    let mut host = start(&builder(), &storage);
    host.order(Order::Best(7));
    for mut host in [host, start(&builder(), &storage)] {
        host.world_mut().unwrap().on_render(|cx| {
            *cx.local() = cx.profile().get::<u32>("best")?;
            Ok(())
        });
        assert_eq!(*host.ticks(1).world_mut().unwrap().local::<Option<u32>>(), Some(7));
    }
}

#[test]
fn settings_of_format_1_still_read() {
    let storage = MemoryStorage::new();
    storage.write("settings.ron", include_bytes!("../fixtures/settings-1.ron")).unwrap();
    let mut host = start(&couch(), &storage);
    assert_eq!(host.told(), []);
    let settings = host.settings();
    assert_eq!((settings.volume("music"), settings.window_size(), settings.dead_zone()), (0.5, [1280.0, 720.0], 0.25));
    assert!(settings.is_fullscreen() && settings.has_integer_scaling() && settings.get("subtitles") == Ok(Some(true)));
    let bindings = host.devices().bindings();
    assert_eq!(bindings.keys(Layout::Keyboard(1), Action::Negative(WALK)), [key("J"), key("Numpad4")]);
    assert_eq!(
        (bindings.keys(Layout::Gamepad, HOP), bindings.keys(Layout::Keyboard(0), HOP)),
        (&[][..], &[key("W")][..])
    );
    assert_eq!((host.devices().prompt(None, HOP), host.settings().language()), ("Z".into(), Some("fr".into())));
}

#[test]
fn a_file_that_windows_has_saved_reads_alike() {
    let text = "(format: 1,\r\n values: {\"language\": Text(\"한\")})\r\n";
    let utf16: Vec<u8> = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{text}").into_bytes(), utf16] {
        let storage = MemoryStorage::new();
        storage.write("settings.ron", &bytes).unwrap();
        assert_eq!(start(&builder(), &storage).settings().language().as_deref(), Some("한"));
    }
}

#[test]
fn a_broken_or_newer_file_is_told_of_and_kept_and_changes_last_again() {
    let storage = MemoryStorage::new();
    for (text, copy) in [("(format: 1, values: {", "settings.unread.ron"), ("(format: 2)", "settings.unread.2.ron")] {
        storage.write("settings.ron", text.as_bytes()).unwrap();
        let mut host = start(&builder(), &storage);
        assert!(host.seen().notices[0].to_string().contains("settings.ron"));
        assert_eq!(
            (host.told(), text_of(&storage, "settings.ron")),
            (vec![(NoticeKind::SettingsFailed, "damaged")], text.into())
        );
        host.settings().set_volume("music", 0.5);
        host.settle();
        assert_eq!(
            (start(&builder(), &storage).settings().volume("music"), text_of(&storage, copy)),
            (0.5, text.into())
        );
    }
}

#[test]
fn one_bad_value_is_named_and_costs_no_other() {
    let storage = MemoryStorage::new();
    let values = r#""volume.music": Number(7), "keys.keyboard.button.hop": Text("Spcae"), "keys.gamepad.button.gone": Text("PadEast"),
        "language": Text("ko"), "window.fullscreen": Text("yes"), "window.width": 1234"#;
    storage.write("settings.ron", format!("(format: 1, values: {{{values}}})").as_bytes()).unwrap();
    let mut host = start(&builder(), &storage);
    let told: Vec<_> = host.seen().notices.iter().map(Notice::to_string).collect();
    assert!(
        told.len() == 4 && told[0].contains("hop") && told[0].contains("\"Space\"") && told[1].contains("from 0 to 1"),
        "{told:?}"
    );
    assert_eq!(
        (host.tap("Z").hops(), host.settings().volume("music"), host.settings().language()),
        (vec![(0, 1)], 1.0, Some("ko".into()))
    );
    host.settings().set_volume("effects", 0.0);
    host.settle();
    assert!(
        ["Spcae", "gone", "yes", "1234", "effects"].iter().all(|kept| text_of(&storage, "settings.ron").contains(kept))
    );
    host.devices().bindings().reset(Layout::Keyboard(0));
    host.settle();
    assert!(!text_of(&storage, "settings.ron").contains("Spcae"));
}

#[test]
fn two_hosts_keep_each_others_settings() {
    let storage = MemoryStorage::new();
    let [mut first, mut second] = [0, 1].map(|_| start(&builder(), &storage));
    first.settings().set_volume("music", 0.5);
    second.settings().set_language("de");
    drop((first, second));
    let mut later = start(&builder(), &storage);
    assert_eq!((later.settings().volume("music"), later.settings().language()), (0.5, Some("de".into())));
}

#[test]
fn without_a_host_a_render_hook_gets_the_defaults() {
    let mut world = testing::TestWorld::new(&builder().build().unwrap());
    world.on_render(|cx| {
        *cx.local() = (cx.settings().volume("music"), cx.devices().prompt(None, HOP), cx.slots().is_listed());
        Ok(())
    });
    assert_eq!(*world.frame(TICK).local::<(f32, String, bool)>(), (1.0, "Z".into(), true));
}
