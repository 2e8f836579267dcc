//! `callboard chart`.

use std::{fs, path::Path, process::Command};

const BAT: &str = r#"Chart(format: 1, vars: {"health": 1}, states: [
    State(name: "asleep", transitions: [(when: "health <= 0", to: "dead"), (on: "noise", to: "awake")]),
    Parallel(name: "awake", transitions: (after: 0.25, to: "asleep"), states: [State(name: "wings"), State(name: "eyes")]),
    Final(name: "dead")])"#;

/// The exit code, standard output and standard error.
fn run<'a>(file: &Path, words: impl IntoIterator<Item = &'a str>) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_callboard")).arg("chart").arg(file).args(words).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, errors)
}

fn chart(text: &str, words: &str) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("蝙蝠 chart");
    fs::write(&file, text).unwrap();
    run(&file, words.split_whitespace())
}

#[test]
fn json_has_the_sorted_leaves_at_the_start_and_after_each_step() {
    let (code, out, errors) = chart(BAT, "noise +249ms +1ms health=0 noise --json");
    let (asleep, awake, dead) = (r#"["asleep"]"#, r#"["eyes","wings"]"#, r#"["dead"]"#);
    assert_eq!(out.lines().collect::<Vec<_>>(), [asleep, awake, awake, asleep, dead, dead]);
    assert_eq!((code, &*errors), (0, ""));
}

#[test]
fn plain_output_names_each_step_and_a_trace_goes_to_standard_error() {
    let (_, out, errors) = chart(BAT, "noise --trace");
    assert_eq!(out, "start: asleep\nnoise: eyes, wings\n");
    assert_eq!(errors, "  enter asleep\n  exit asleep\n  enter awake\n  enter wings\n  enter eyes\n");
    assert_eq!(chart(BAT, "--var health=0").1, "start: dead\n");
}

#[test]
fn a_games_chart_runs_with_stand_ins() {
    let text = r#"Chart(format: 1, states: [
        State(name: "a", enter: Call("roar"), transitions: (when: "near()", to: "b")), State(name: "b")])"#;
    let (code, out, errors) = chart(text, "");
    assert!(code == 1 && out.is_empty() && errors.contains(":2:") && errors.contains("--stand-ins"), "{errors}");
    assert_eq!(chart(text, "+1s --stand-ins").1, "start: a\n+1s: a\n");
    assert_eq!(chart(text, "--stand-ins --guard near").1, "start: b\n");
    assert!(chart(text, "--mermaid").1.starts_with("stateDiagram-v2\n"));
}

#[test]
fn a_bad_chart_is_exit_1_and_a_wrong_call_exit_2() {
    let spin = "<scxml><state id='a'><transition cond='1 &lt; 2' target='a'/></state></scxml>";
    let cases = [
        (BAT.replace(r#"to: "awake""#, r#"to: "awoke""#), "", 1, "did you mean `awake`"),
        (BAT.to_owned(), "helth=0", 1, "did you mean `health`"),
        (String::new(), "", 1, "chart"),
        (spin.to_owned(), "--json", 1, "limit of 1000 steps"),
        (BAT.to_owned(), "+1ms +3000d", 1, "past the limit"),
        (BAT.to_owned(), "+soon", 2, "not a duration"),
        (BAT.to_owned(), "--mermaid --json", 2, "cannot be used"),
    ];
    for (text, words, expected, message) in cases {
        let (code, out, errors) = chart(&text, words);
        assert!(code == expected && out.is_empty() && errors.contains(message), "{words}: {code} {out} {errors}");
    }
}

#[test]
fn a_charts_own_text_cannot_steer_the_terminal() {
    let text =
        r#"Chart(format: 1, states: [State(name: "a\u{1b}[2J", enter: Log("'\u{1b}[2J'")), State(name: "\u{1b}b")])"#;
    for words in ["--trace", "--json", "--mermaid"] {
        let (code, out, errors) = chart(text, words);
        assert!(code == 0 && errors.contains("unreachable") && !(out + &errors).contains('\u{1b}'), "{words}");
    }
}

mod corpus {
    use super::*;

    #[derive(serde::Deserialize)]
    struct Case {
        file: String,
        steps: Vec<String>,
        leaves: Vec<Option<Vec<String>>>,
    }

    #[test]
    #[ignore = "needs the corpus in CALLBOARD_DATA"]
    fn every_chart_goes_through_its_expected_states() {
        let folder = Path::new(&std::env::var_os("CALLBOARD_DATA").unwrap()).join("charts");
        let cases: Vec<Case> = serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
        assert!(!cases.is_empty());
        for Case { file, steps, leaves } in cases {
            let (code, out, errors) = run(&folder.join(&file), steps.iter().map(String::as_str).chain(["--json"]));
            assert_eq!((code, out.lines().count()), (0, leaves.len()), "{file}: {errors}");
            for (line, expected) in out.lines().zip(leaves) {
                let found: Vec<String> = serde_json::from_str(line).unwrap();
                assert!(
                    expected.as_ref().is_none_or(|expected| *expected == found),
                    "{file}: {found:?}, not {expected:?}"
                );
            }
        }
    }
}
