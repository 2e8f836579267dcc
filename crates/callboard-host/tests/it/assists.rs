//! The window's sessions, driven without a window.

use std::{fs, path::Path, time::Duration};

use callboard_2d::{DrawList, Pointer, Viewport, vec2};
use callboard_core::{Inputs, Recording, Replay};

use super::{Interrupt, LocalGame, Play, Session, Setup, Viewer};
use crate::{Assists, Attempt, Ghost, LoadGame, SaveGame, files, prelude::*};

const WALK: Button = Button::new("walk");
const BEGIN: Button = Button::new("begin");
const END: Button = Button::new("end");
const PAUSE: Button = Button::new("pause");
const TRIP: Button = Button::new("trip");
const PRAY: Button = Button::new("pray");
const DIE: Button = Button::new("die");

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
    [WALK, BEGIN, END, PAUSE, TRIP, PRAY, DIE].into_iter().for_each(|button| _ = app.button(button, [button.name()]));
    app.plugin(Assists::new().quick_save("F5", "F9").rewind("R", secs(2.0))).timestep(secs(0.1));
    app.system("Walker", Walker::default()).build().unwrap()
}

fn game(folder: &Path) -> LocalGame {
    let (app, profile) = (app(), Some(folder.join("profile.ron")));
    let setup = Setup { seed: Some(0), level: None };
    let play = Play { setup, autopilot: false, profile, load: None, record: None, replay: None, trace: false };
    play.start(&app, Interrupt::default()).unwrap()
}

/// Holds a key for some frames of one tick each.
fn hold(session: &mut impl Session, key: &str, frames: u32) {
    session.key(key, true);
    for _ in 0..frames {
        session.world().local::<DrawList>().clear();
        assert!(session.frame(Duration::from_millis(100)).is_continue());
    }
    session.key(key, false);
}

fn steps(world: &World) -> u32 {
    world.system::<Walker>().unwrap().steps
}

fn ghost(game: &mut LocalGame) -> Option<u32> {
    game.world().local::<Ghost>().world().map(steps)
}

fn shown(session: &mut impl Session) -> String {
    session.world().local::<DrawList>().texts().collect()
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
    assert_eq!((second.world().tick(), steps(second.world())), (7, 5));
    assert_eq!(second.world().system::<Walker>().unwrap().profiles, 2);
}

#[test]
fn a_game_saves_and_loads_a_slot_of_its_own_and_plays_on_if_that_is_empty_or_damaged() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = game(folder.path());
    for (key, frames) in [("walk", 2), ("die", 1), ("walk", 3), ("pray", 1), ("walk", 9)] {
        hold(&mut first, key, frames);
    }
    assert_eq!((steps(first.world()), shown(&mut first)), (14, String::new()));

    let mut second = game(folder.path());
    hold(&mut second, "die", 1);
    assert_eq!((second.world().tick(), steps(second.world())), (7, 5));

    let file = folder.path().join("%2e;%2e;%2f;shrine.save");
    assert!(file.is_file());
    fs::write(file, "?").unwrap();
    hold(&mut first, "die", 1);
    assert!(steps(first.world()) == 14 && shown(&mut first).starts_with("A save could not"));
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
        assert_eq!(steps(second.world()), 6);
    }
}

#[test]
fn a_damaged_quick_save_leaves_the_game_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("quick.save"), "?").unwrap();
    let mut game = game(folder.path());
    hold(&mut game, "walk", 5);
    hold(&mut game, "F9", 1);
    assert_eq!((game.world().tick(), shown(&mut game).as_str()), (6, "That failed; the log says why"));
}

#[test]
fn holding_rewind_goes_back_as_far_as_its_reach_and_play_goes_on_from_there() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = game(folder.path());
    hold(&mut game, "walk", 50);
    hold(&mut game, "R", 3);
    assert_eq!(steps(game.world()), 46);
    hold(&mut game, "R", 100);
    assert_eq!(steps(game.world()), 30);
    hold(&mut game, "walk", 2);
    assert_eq!((game.world().tick(), steps(game.world())), (32, 32));
}

#[test]
fn the_ghost_is_the_best_run_and_keeps_in_step_through_pauses_and_rewinds() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = game(folder.path());
    for (key, frames) in [("begin", 1), ("walk", 10), ("pause", 5), ("walk", 11), ("R", 3), ("walk", 4), ("end", 1)] {
        hold(&mut first, key, frames);
        assert_eq!(ghost(&mut first), None);
    }
    assert_eq!(steps(first.world()), 20);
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
    let mut viewer = Viewer::new(Replay::new(recording), Interrupt::default());
    viewer.world().local::<Viewport>().window = vec2(424.0, 300.0);
    let keys = ["idle", "Up", "Space", "Right", "Comma", "Period", "Left", "End", "Home"];
    let ticks = keys.map(|key| {
        hold(&mut viewer, key, 3);
        viewer.world().tick()
    });
    assert_eq!(ticks, [3, 9, 9, 59, 58, 59, 9, 200, 0]);

    let pointer = viewer.world().local::<Pointer>();
    (pointer.position, pointer.pressed) = (Some(vec2(312.0, 250.0)), true);
    hold(&mut viewer, "idle", 1);
    assert!(shown(&mut viewer).ends_with("0:15 / 0:20   tick 150   paused"), "{}", shown(&mut viewer));
}

#[test]
fn closing_the_window_writes_the_recording_and_ends_the_world_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let (profile, record) = (Some(folder.path().join("profile.ron")), folder.path().join("run.replay"));
    let setup = Setup { seed: Some(0), level: None };
    let play =
        Play { setup, autopilot: false, profile, load: None, record: Some(record.clone()), replay: None, trace: false };
    let mut game = play.start(&app(), Interrupt::default()).unwrap();
    hold(&mut game, WALK.name(), 3);
    game.close();
    assert!(game.recorded.is_ok() && !game.world().is_playing());
    assert_eq!(crate::cli::replay::open(&record, &app()).unwrap().recording().len(), 3);
}
