//! Saves, replays and `verify`, through the real binary.

use std::fs;

use callboard::{Attempt, Ghost, Inputs, Recording, Replay, files, prelude::*};

use crate::{commands::Shell, support::*};

const KEYS: &str = "5 jump down\n20 jump up\n290 jump down\n310 jump up\n400 slide down\n";

fn bytes_of(shell: &Shell, name: &str) -> Vec<u8> {
    fs::read(shell.0.path().join(name)).unwrap()
}

#[test]
fn three_hundred_ticks_a_save_and_three_hundred_more_in_a_new_process_equal_six_hundred() {
    let shell = Shell::new();
    shell.write("keys.txt", KEYS);
    for player in ["", "--autopilot", "--input keys.txt"] {
        shell.json(&format!("run --ticks 300 --seed 7 {player} --save half.save"));
        let resumed = shell.json(&format!("run --ticks 300 {player} --load half.save"));
        assert_eq!(resumed, shell.json(&format!("run --ticks 600 --seed 7 {player}")), "{player}");
        assert_eq!(resumed["tick"], 600);
    }
}

#[test]
fn a_replay_gives_the_answer_of_its_run_and_can_be_saved_on_the_way() {
    let shell = Shell::new();
    let half = shell.json("run --ticks 150 --autopilot --save half.save");
    let whole = shell.json("run --ticks 300 --autopilot --record whole.replay");
    assert_eq!(shell.json("replay whole.replay"), whole);
    assert_eq!(shell.json("replay whole.replay --ticks 150 --save again.save"), half);
    assert_eq!(bytes_of(&shell, "again.save"), bytes_of(&shell, "half.save"));
    shell.json("run --ticks 150 --autopilot --load half.save --record rest.replay");
    assert_eq!(shell.json("replay rest.replay"), whole);
}

#[test]
fn the_runner_passes_verify() {
    let shell = Shell::new();
    assert_eq!(shell.json("verify --ticks 200 --autopilot"), shell.json("run --ticks 200 --autopilot"));
}

#[test]
fn a_replay_from_other_content_says_so_and_names_the_tick_that_diverges() {
    let shell = Shell::new();
    let inputs = [Inputs::new(), Inputs::new()];
    let moon = runner::app().unwrap().to_builder().prefab("moon", Prefab::new()).build().unwrap();
    let harmless = Recording::of(World::new(&moon, 0).snapshot(), inputs);
    files::write(shell.0.path().join("moon.replay"), &harmless.to_bytes().unwrap()).unwrap();
    let outcome = shell.run("replay moon.replay");
    assert!(outcome.code == Some(0) && outcome.errors.contains("may diverge: prefab `moon`"), "{outcome:?}");

    let slower = runner::app().unwrap().to_builder().timestep(secs(0.1)).build().unwrap();
    let mut world = World::new(&slower, 0);
    let mut recording = Recording::new(&world);
    recording.step(&mut world, &Inputs::new());
    files::write(shell.0.path().join("slow.replay"), &recording.to_bytes().unwrap()).unwrap();
    shell.refuses("replay slow.replay", 1, &["tick 1 diverged", "the step"]);
}

#[test]
fn a_bad_file_gets_its_cause_and_exit_code_1_and_nothing_is_written() {
    let shell = Shell::new();
    shell.json("run --ticks 20 --save a.save --record a.replay");
    let store = |name: &str, app: &mut AppBuilder| {
        let world = World::new(&app.build().unwrap(), 0);
        files::write(shell.0.path().join(format!("{name}.save")), &world.to_bytes().unwrap()).unwrap();
        files::write(shell.0.path().join(format!("{name}.replay")), &Recording::new(&world).to_bytes().unwrap())
            .unwrap();
    };
    store("other", App::builder().name("Chess"));
    store("newer", runner::app().unwrap().to_builder().save_version(99, |changes| changes));
    for (kind, call) in [("save", "run --ticks 1 --save out --load"), ("replay", "replay --save out")] {
        let mut bytes = bytes_of(&shell, &format!("a.{kind}"));
        shell.write(&format!("cut.{kind}"), &bytes[..bytes.len() / 2]).write(&format!("empty.{kind}"), "");
        bytes[100] ^= 1;
        shell.write(&format!("altered.{kind}"), bytes).write(&format!("text.{kind}"), KEYS);
        for (name, cause) in [
            ("cut", "damaged"),
            ("altered", "damaged"),
            ("empty", "it is empty"),
            ("text", "not a callboard save or replay"),
            ("missing", "cannot read it"),
            ("other", "belongs to the game `Chess`"),
            ("newer", "not version 99"),
        ] {
            shell.refuses(&format!("{call} {name}.{kind}"), 1, &[&format!("{name}.{kind}: "), cause]);
        }
    }
    shell.refuses("replay a.save", 1, &["it is a save, not a replay"]);
    shell.refuses("verify --ticks 1 --load a.replay", 1, &["it is a replay, not a save"]);
    assert!(!shell.0.path().join("out").exists());
}

#[test]
fn a_path_that_cannot_be_written_is_refused_before_the_first_tick() {
    let shell = Shell::new();
    shell.refuses("run --ticks 99999999999 --save nowhere/a.save", 1, &["nowhere/a.save: cannot write it"]);
    shell.refuses("run --ticks 99999999999 --save a --record a", 1, &["the same file"]);
    shell.refuses("run --ticks 99999999999 --record .", 1, &[".: cannot write it"]);
}

/// A limit on the size of files stops the write half way: by killing the process, or with an error as a full disk does.
#[cfg(unix)]
#[test]
fn dying_or_running_out_of_room_in_the_middle_of_a_save_leaves_the_earlier_file_whole() {
    let shell = Shell::new();
    shell.json("run --ticks 10 --save a.save");
    let earlier = bytes_of(&shell, "a.save");
    let limited = |signal: &str| {
        let script = format!("{signal} ulimit -c 0; ulimit -f 1; exec \"$0\" run --ticks 20 --save a.save");
        let mut command = std::process::Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_runner")]).current_dir(&shell.0).output().unwrap()
    };

    let refused = limited("trap '' XFSZ;");
    assert_eq!(refused.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("a.save: cannot write it"), "{refused:?}");
    assert_eq!((bytes_of(&shell, "a.save"), fs::read_dir(&shell.0).unwrap().count()), (earlier.clone(), 1));

    assert_eq!(limited("").status.code(), None, "it should have been killed");
    assert_eq!(bytes_of(&shell, "a.save"), earlier);
    assert_eq!(shell.json("run --ticks 5 --load a.save --save a.save")["tick"], 15);
}

#[test]
fn a_run_is_marked_out_for_the_host_and_its_ghost_is_drawn() {
    let mut world = running([ground(-100.0, 400.0, 0.0)]);
    assert_eq!(world.effects::<Attempt>(), [Attempt::Begun("test".into())]);
    let ghost = Ghost::new(Replay::new(Recording::new(&world)));
    assert!(!texts(&mut world).contains(&"BEST".into()));
    *world.local() = ghost;
    assert_shows(&mut world, "BEST");

    world.run(400);
    assert_eq!(world.effects::<Attempt>(), [Attempt::Ended(score(&world).points().into())]);
    world.tap(runner::RETRY).run(3);
    assert_eq!(world.effects::<Attempt>(), [Attempt::Begun("test".into())]);
}
