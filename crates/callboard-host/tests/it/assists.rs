//! Quick saves, rewinding, ghosts, the replay of a fault, and watching a replay.

use std::{fs, path::Path, time::Duration};

use callboard_2d::DrawList;
use callboard_core::*;
use callboard_host::*;
use serde::{Deserialize, Serialize};

const WALK: Button = Button::new("walk");
const BEGIN: Button = Button::new("begin");
const END: Button = Button::new("end");
const PAUSE: Button = Button::new("pause");
const TRIP: Button = Button::new("trip");
const PRAY: Button = Button::new("pray");
const DIE: Button = Button::new("die");
const BUTTONS: [Button; 7] = [WALK, BEGIN, END, PAUSE, TRIP, PRAY, DIE];
const KEYS: [&str; 7] = ["1", "2", "3", "4", "5", "6", "7"];

#[derive(Clone, Default, Serialize, Deserialize)]
struct Walker {
    steps: u32,
    profiles: u32,
}

impl System for Walker {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.while_paused().react_to_event(|walker, _: &Command<Profile>, _| {
            walker.profiles += 1;
            Ok(())
        });
        this.in_phase(Phase::Simulate, |walker, cx| {
            let [walk, begin, end, pause, trip] =
                [WALK, BEGIN, END, PAUSE, TRIP].map(|it| cx.input_of(Player::FIRST).held(it));
            walker.steps = if begin { 0 } else { walker.steps + u32::from(walk && !cx.is_paused()) };
            cx.set_paused(pause);
            begin.then(|| cx.effect(Attempt::Begun("lane".into())));
            end.then(|| cx.effect(Attempt::Ended(walker.steps.into())));
            cx.input_of(Player::FIRST).pressed(PRAY).then(|| cx.effect(SaveGame::new("../shrine")));
            cx.input_of(Player::FIRST).pressed(DIE).then(|| cx.effect(LoadGame::new("../shrine")));
            if trip { Err(Error::msg("tripped")) } else { Ok(()) }
        });
    }
}

fn app() -> App {
    let mut app = App::builder();
    BUTTONS.into_iter().zip(KEYS).for_each(|(button, key)| _ = app.button(button, [key]));
    app.plugin(Assists::new().quick_save("F5", "F9").rewind("R", secs(2.0))).timestep(secs(0.1));
    app.system("Walker", Walker::default()).build().unwrap()
}

fn game(folder: &Path) -> Host {
    let app = app();
    Host::builder(&app, Folder::new(folder)).start_in(World::new(&app, 0)).unwrap()
}

/// Holds a key, or the key of a button, for some frames of one tick each. The storage keeps up with the frames.
fn hold(host: &mut Host, name: &str, frames: u32) {
    let key = Key::named(BUTTONS.iter().position(|button| button.name() == name).map_or(name, |at| KEYS[at]));
    if let Some(key) = key {
        host.input(DeviceEvent::Key(key, true));
    }
    for _ in 0..frames {
        host.flush();
        host.frame(Duration::from_millis(100));
    }
    if let Some(key) = key {
        host.input(DeviceEvent::Key(key, false));
    }
    host.flush();
}

fn world(host: &mut Host) -> &mut World {
    host.world_mut().unwrap()
}

fn steps(world: &World) -> u32 {
    world.system::<Walker>().unwrap().steps
}

fn ghost(game: &mut Host) -> Option<u32> {
    world(game).local::<Ghost>().world().map(steps)
}

fn shown(host: &mut Host) -> String {
    host.frame(Duration::ZERO);
    world(host).local::<DrawList>().texts().collect()
}

#[test]
fn a_quick_save_outlasts_the_window_and_the_loaded_world_is_told_the_profile_again() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = game(folder.path());
    hold(&mut first, "F9", 1);
    assert_eq!(shown(&mut first), "Nothing is saved yet");
    hold(&mut first, "walk", 5);
    hold(&mut first, "F5", 1);
    assert_eq!(shown(&mut first), "Saved");

    let mut second = game(folder.path());
    hold(&mut second, "walk", 20);
    hold(&mut second, "F9", 1);
    assert_eq!((second.world().unwrap().tick(), steps(second.world().unwrap())), (7, 5));
    assert_eq!(second.world().unwrap().system::<Walker>().unwrap().profiles, 2);
}

#[test]
fn a_game_saves_and_loads_a_slot_of_its_own_and_plays_on_if_that_is_empty_or_damaged() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = game(folder.path());
    for (key, frames) in [("walk", 2), ("die", 1), ("walk", 3), ("pray", 1), ("walk", 9)] {
        hold(&mut first, key, frames);
    }
    assert_eq!((steps(first.world().unwrap()), shown(&mut first)), (14, String::new()));

    let mut second = game(folder.path());
    hold(&mut second, "die", 1);
    assert_eq!((second.world().unwrap().tick(), steps(second.world().unwrap())), (7, 5));

    let file = folder.path().join("%2e;%2e;%2f;shrine.save");
    assert!(file.is_file());
    fs::write(file, "?").unwrap();
    hold(&mut first, "die", 1);
    assert!(
        steps(first.world().unwrap()) == 14 && shown(&mut first).starts_with("The slot `../shrine` was not loaded")
    );
}

#[test]
fn a_save_that_is_refused_is_never_overwritten_whether_or_not_it_was_tried() {
    let newer = World::new(&app().to_builder().save_version(2, |changes| changes).build().unwrap(), 0);
    for (tried, refused) in
        [(true, newer.to_bytes().unwrap()), (false, newer.to_bytes().unwrap()), (false, b"torn".to_vec())]
    {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("quick.save");
        fs::write(&path, &refused).unwrap();
        let mut first = game(folder.path());
        if tried {
            hold(&mut first, "F9", 1);
        }
        for _ in 0..2 {
            hold(&mut first, "walk", 3);
            hold(&mut first, "F5", 1);
        }
        assert_eq!(fs::read(&path).unwrap(), refused);
        assert!(folder.path().join("quick.2.save").exists() && !folder.path().join("quick.3.save").exists());

        let mut second = game(folder.path());
        hold(&mut second, "F9", 0);
        assert_eq!(steps(second.world().unwrap()), 6);
    }
}

#[test]
fn a_damaged_quick_save_leaves_the_game_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("quick.save"), "?").unwrap();
    let mut game = game(folder.path());
    hold(&mut game, "walk", 5);
    hold(&mut game, "F9", 1);
    assert_eq!((game.world().unwrap().tick(), &shown(&mut game)[..31]), (6, "The slot `quick` was not loaded"));
}

#[test]
fn holding_rewind_goes_back_as_far_as_its_reach_and_play_goes_on_from_there() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = game(folder.path());
    hold(&mut game, "walk", 50);
    hold(&mut game, "R", 3);
    assert_eq!(steps(game.world().unwrap()), 46);
    hold(&mut game, "R", 100);
    assert_eq!(steps(game.world().unwrap()), 30);
    hold(&mut game, "walk", 2);
    assert_eq!((game.world().unwrap().tick(), steps(game.world().unwrap())), (32, 32));
}

#[test]
fn the_ghost_is_the_best_run_and_keeps_in_step_through_pauses_and_rewinds() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = game(folder.path());
    for (key, frames) in [("begin", 1), ("walk", 10), ("pause", 5), ("walk", 11), ("R", 3), ("walk", 4), ("end", 1)] {
        hold(&mut first, key, frames);
        assert_eq!(ghost(&mut first), None);
    }
    assert_eq!(steps(first.world().unwrap()), 20);
    for (key, frames) in [("begin", 1), ("walk", 3), ("end", 1)] {
        hold(&mut first, key, frames);
    }

    for mut game in [first, game(folder.path())] {
        let seen =
            [("begin", 1), ("idle", 6), ("R", 3), ("pause", 9), ("idle", 12), ("idle", 30)].map(|(key, frames)| {
                hold(&mut game, key, frames);
                ghost(&mut game).unwrap()
            });
        // The tick that asks for a pause takes time, and the one that ends it does not.
        assert_eq!(seen, [0, 6, 2, 3, 13, 20]);
    }
}

#[test]
fn a_fault_writes_one_replay_that_has_the_fault_in_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = game(folder.path());
    hold(&mut game, "walk", 30);
    hold(&mut game, "R", 3);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    hold(&mut game, "trip", 5);

    let written: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(written.len(), 1);
    let mut replay = Replay::new(files::read(&written[0], |bytes| Recording::from_bytes(&app(), bytes)).unwrap());
    replay.seek(usize::MAX).unwrap();
    assert_eq!((replay.world().tick(), replay.world().fault_count()), (27, 1));
}

#[test]
fn the_viewer_plays_pauses_and_seeks() {
    let recording = Recording::of(World::new(&app(), 0).snapshot(), vec![Inputs::new(); 200]);
    let mut viewer = Host::builder(&app(), MemoryStorage::new()).watch(Replay::new(recording)).unwrap();
    viewer.input(DeviceEvent::Resized([424.0, 300.0], 1.0));
    let keys = ["idle", "Up", "Space", "Right", "Comma", "Period", "Left", "End", "Home"];
    let ticks = keys.map(|key| {
        hold(&mut viewer, key, 3);
        viewer.world().unwrap().tick()
    });
    assert_eq!(ticks, [3, 9, 9, 59, 58, 59, 9, 200, 0]);

    viewer.input(DeviceEvent::Pointer(Some([312.0, 250.0])));
    hold(&mut viewer, "MouseLeft", 1);
    assert!(shown(&mut viewer).ends_with("0:15 / 0:20   tick 150   paused"), "{}", shown(&mut viewer));
}

#[test]
fn closing_ends_the_world_and_leaves_the_whole_recording() {
    let mut game = Host::builder(&app(), MemoryStorage::new()).record(true).start().unwrap();
    hold(&mut game, "walk", 3);
    game.close();
    assert!(!game.world().unwrap().is_playing() && game.recording().unwrap().len() == 3);
}

#[test]
fn a_second_plugin_with_settings_is_merged_or_refused_and_never_dropped() {
    let mut app = App::builder();
    app.plugin(Assists::new().quick_save("F5", "F9")).plugin(Assists::new().rewind("Backspace", secs(1.0)));
    let keys: Vec<_> = app.build().unwrap().service::<Assists>().unwrap().keys().map(|(_, key)| key).collect();
    assert_eq!(keys, ["F5", "F9", "Backspace"]);

    app.plugin(WindowOptions::new().title("Keep")).plugin(WindowOptions::new().touch_stick());
    assert_eq!(app.build().unwrap_err().to_string(), "`WindowOptions` is added twice; give all of its settings to one");
}
