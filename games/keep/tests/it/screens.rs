//! What is drawn, in both languages, and the menus under a host.

use std::time::Duration;

use callboard::{
    AssetWarnings, DrawList, Language, Translations,
    host::{DeviceEvent, Host, Key, MemoryStorage},
};

use crate::support::*;

#[test]
fn each_moment_has_its_words_in_each_language() -> Result {
    for (moment, _) in SOLO.iter() {
        let mut world = at(moment);
        let [english, korean] = ["en", "ko"].map(|language| {
            *world.local() = Language::new(language);
            Vec::from_iter(world.frame(Duration::ZERO).local::<DrawList>().texts().map(str::to_owned))
        });
        assert_eq!(english.len(), korean.len(), "{moment}");
        let has_words = |text: &&String| text.len() > 3;
        assert!(korean.iter().filter(has_words).all(|text| !text.is_ascii()), "{korean:?}");
    }
    assert_eq!(APP.service::<AssetWarnings>()?.all(), Vec::<String>::new());
    Ok(())
}

#[test]
fn both_languages_have_the_same_messages_and_every_kept_item_has_one() -> Result {
    let ids = |file: &'static str| Vec::from_iter(file.lines().filter_map(|line| line.split_once(" =")).map(|it| it.0));
    assert_eq!(
        ids(include_str!("../../content/translations/en.ftl")),
        ids(include_str!("../../content/translations/ko.ftl"))
    );
    let world = World::new(&APP, 0);
    for (id, _) in world.table::<keep::items::Item>()?.iter().filter(|&(id, item)| item.kept && !bag(&world).has(id)) {
        assert!(APP.service::<Translations>()?.has_message(&format!("found-{id}")), "{id}");
    }
    Ok(())
}

#[test]
fn a_player_begins_saves_goes_back_to_the_title_and_continues() -> Result {
    let mut host = Host::builder(&APP, MemoryStorage::new()).start()?;
    host.input(DeviceEvent::Resized([1152.0, 672.0], 1.0));
    let mut press = |keys: &str| {
        for name in keys.split(' ') {
            for is_down in [true, false] {
                host.input(DeviceEvent::Key(Key::named(name).unwrap(), is_down));
                for _ in 0..2 {
                    host.flush();
                    host.frame(Duration::from_millis(17));
                }
            }
        }
        let world = host.world_mut().unwrap();
        (*world.resource::<Quest>().unwrap(), world.local::<DrawList>().texts().collect::<Vec<_>>().join("|"))
    };
    assert!(press("F1").1.contains("New game"));
    let (begun, _) = press("Z");
    assert!(matches!(begun, Quest::Begun(_)));
    assert!(press("Escape Down Down Enter Enter F1").1.contains("|The gatehouse"));
    let (quest, texts) = press("Escape Up Enter Down Enter F1");
    assert!(quest == Quest::Title && texts.contains("Continue"), "{texts}");
    let (quest, texts) = press("Down Enter Enter Enter F1");
    assert!(quest == begun && texts.contains("Paused"), "{texts}");
    Ok(())
}
