//! `run` and `play`, through the real binary.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

/// An empty working folder, which is also the home folder. There is no display.
pub struct Shell(pub TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub out: String,
    pub errors: String,
}

impl Shell {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.0.path().join(name), contents).unwrap();
        self
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_runner"));
        command.args(arguments.split_whitespace()).current_dir(&self.0).env("HOME", self.0.path());
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "XDG_DATA_HOME", "CARGO_MANIFEST_DIR"] {
            command.env_remove(name);
        }
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        let output = self.command(arguments).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { code: output.status.code(), out, errors }
    }

    /// The answer of a call that must succeed without a word of complaint.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        let outcome = self.run(&format!("{arguments} --json"));
        assert_eq!((outcome.code, &*outcome.errors), (Some(0), ""));
        serde_json::from_str(&outcome.out).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &str, code: i32, words: &[&str]) {
        let outcome = self.run(arguments);
        assert_eq!((outcome.code, &*outcome.out), (Some(code), ""), "{arguments}: {}", outcome.errors);
        assert!(words.iter().all(|word| outcome.errors.contains(word)), "{arguments}: {}", outcome.errors);
    }
}

const KEYS: &str = "# a jump, then a slide\n120 jump down\n126 jump up\n200 slide down\n230 slide up\n";
const COURSE: &str = r#"(format: 1, actors: [
    (prefab: "start"),
    (prefab: "ground", controllers: [Transform(position: (-64, 0)), Ground(width: 1000)]),
    (prefab: "finish", controllers: [Transform(position: (500, 0))]),
])"#;

#[test]
fn json_is_one_object_with_four_keys_and_nothing_is_written() {
    let shell = Shell::new();
    let answer = shell.json("run --ticks 600 --autopilot");
    assert_eq!(answer.as_object().unwrap().len(), 4, "{answer}");
    assert_eq!((&answer["tick"], &answer["faults"]), (&600.into(), &0.into()));
    assert!(answer["actors"].as_u64().unwrap() > 10);
    assert!(u64::from_str_radix(answer["checksum"].as_str().unwrap(), 16).is_ok());
    assert_eq!(shell.0.path().read_dir().unwrap().count(), 0, "the profile must be left alone");
    assert_eq!(shell.json("run --ticks 0")["tick"], 0);
}

#[test]
fn ten_minutes_on_autopilot_end_with_no_fault_and_a_checksum_that_follows_the_seed() {
    let run = |seed| Shell::new().json(&format!("run --ticks 36000 --seed {seed} --autopilot"));
    let [first, again, other] =
        std::thread::scope(|scope| [1, 1, 2].map(|seed| scope.spawn(move || run(seed))).map(|run| run.join().unwrap()));
    assert_eq!((&first["tick"], &first["faults"]), (&36000.into(), &0.into()));
    assert_eq!(first, again);
    assert_ne!(first["checksum"], other["checksum"]);
    assert!(first["actors"].as_u64().unwrap() < 120, "the course must stream out: {first}");
}

#[test]
fn a_trace_of_an_input_file_shows_the_states_change() {
    let shell = Shell::new();
    let text = shell.write("keys", KEYS).run("run --ticks 240 --input keys --trace").out;
    let changes =
        text.lines().filter_map(|line| Some((line.split(':').next()?, line.split_once("Moves.transition")?.1)));
    let expected = [
        ("tick 120", "(Ready -> Run)"),
        ("tick 121", "(Run -> Jump)"),
        ("tick 155", "(Jump -> Run)"),
        ("tick 200", "(Run -> Slide)"),
        ("tick 230", "(Slide -> Run)"),
    ];
    assert_eq!(changes.collect::<Vec<_>>(), expected);

    let traced = shell.json("run --ticks 240 --input keys --trace");
    let lines = traced["trace"].as_array().unwrap().iter().map(|line| line.as_str().unwrap());
    assert!(lines.eq(text.lines().take(text.lines().count() - 1)));
    assert_eq!(traced["checksum"], shell.json("run --ticks 240 --input keys")["checksum"]);
}

#[test]
fn a_byte_order_mark_crlf_and_foreign_names_make_no_difference() {
    let shell = Shell::new();
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide = |text: &str| windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    shell.write("keys", KEYS).write("клавиши", windows(KEYS)).write("wide", wide(KEYS));
    shell.write("course.ron", COURSE).write("道.ron", windows(COURSE));

    let clean = shell.json("run --ticks 240 --input keys --level course.ron");
    assert_eq!(shell.json("run --ticks 240 --input клавиши --level 道.ron"), clean);
    assert_eq!(shell.json("run --ticks 240 --input wide --level course.ron"), clean);
    assert_ne!(shell.json("run --ticks 240 --level course.ron"), clean);
}

#[test]
fn a_given_course_is_played_to_its_finish_and_again_on_retry() {
    let trace =
        Shell::new().write("course.ron", COURSE).run("run --ticks 600 --autopilot --level course.ron --trace").out;
    assert_eq!(trace.matches("-> Finished").count(), 2);
}

#[test]
fn a_broken_input_file_is_named_with_its_line_and_cause() {
    let shell = Shell::new();
    shell.write("keys", "1 jump down\r\n\r\n9 jmup up\r\n").write("binary", [0xff, 0, 0xc3, 0x28]);
    shell.refuses("run --ticks 9 --input keys --json", 1, &["keys:3", "`jmup`", "did you mean `jump`"]);
    shell.refuses("run --ticks 9 --input binary", 1, &["binary", "UTF-8"]);
    shell.refuses("run --ticks 9 --input absent", 1, &["absent"]);
    shell.refuses("run --ticks 9 --input .", 1, &["error: ."]);
}

#[test]
fn a_broken_level_is_named_with_its_line_and_cause() {
    let shell = Shell::new();
    for (right, wrong, words) in [
        ("\"finish\"", "\"finnish\"", ["bad.ron:4", "did you mean `finish`"]),
        ("Ground(", "Grund(", ["bad.ron:3", "did you mean `Ground`"]),
        ("width", "widht", ["bad.ron:3", "did you mean `width`"]),
        ("1000", "\"long\"", ["bad.ron:3", "long"]),
        ("1000", "-5", ["bad.ron:3", "-5"]),
        ("(500, 0)", "(500 0)", ["bad.ron:4", "expected"]),
        ("format: 1", "format: 9", ["bad.ron:1", "not format 9"]),
    ] {
        shell.write("bad.ron", COURSE.replace(right, wrong)).refuses("run --ticks 9 --level bad.ron --json", 1, &words);
    }
    shell.refuses("run --ticks 9 --level absent.ron", 1, &["absent.ron"]);
}

#[test]
fn a_run_with_faults_reports_them_and_fails() {
    let two_starts = COURSE.replace("\"finish\"", "\"start\"");
    let outcome = Shell::new().write("two.ron", two_starts).run("run --ticks 9 --level two.ron --json");
    assert!(outcome.errors.contains("a course has one start"), "{outcome:?}");
    assert!(outcome.code == Some(1) && outcome.out.contains("\"faults\":1"), "{outcome:?}");
}

#[test]
fn a_wrong_call_exits_with_2() {
    for (arguments, word) in [
        ("run", "--ticks"),
        ("run --ticks many", "many"),
        ("run --ticks 1 --seed=-1", "-1"),
        ("run --ticks 1 --fast", "--fast"),
        ("run --ticks 1 --autopilot --input keys", "cannot be used with"),
        ("dance", "dance"),
    ] {
        Shell::new().refuses(arguments, 2, &[word]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_play_says_so_and_names_run() {
    let shell = Shell::new();
    shell.refuses("", 1, &["window", "`run --ticks N`"]);
    if cfg!(feature = "default") {
        shell.refuses("play", 1, &["no display", "`run --ticks N`"]);
        shell.write("bad.ron", "(format: 1,\nactors: [3])").refuses("play --level bad.ron", 1, &["bad.ron:2"]);
    }
}

#[test]
fn a_reader_that_has_seen_enough_ends_a_trace_quietly() {
    let shell = Shell::new();
    let mut command = shell.command("run --ticks 100000000 --trace");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &[][..]));
}

#[test]
#[cfg(unix)]
fn an_interrupt_ends_the_actors_and_exits_with_130() {
    let shell = Shell::new();
    let mut child = shell.command("run --ticks 100000000 --trace").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    lines.find(|line| line.starts_with("tick 2:")).unwrap();
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert!(lines.filter(|line| line.contains("end_play(Quit)")).count() > 0);
    assert_eq!(child.wait().unwrap().code(), Some(130));
}
