//! `callboard show` and `callboard diff`.

use std::{path::Path, process::Command};

use callboard::{files, prelude::*};

#[derive(Clone, Serialize, Deserialize)]
struct Health {
    points: u32,
}

impl Controller for Health {}

fn save(folder: &Path, name: &str, points: u32) {
    let mut world = World::new(&App::builder().controller::<Health>("Health").build().unwrap(), 0);
    world.edit(|cx| cx.spawn(Spawn::new(Health { points }).named("hero"))).unwrap();
    files::write(folder.join(name), &world.to_bytes().unwrap()).unwrap();
}

/// The exit code, the output and the errors.
fn tool(folder: &Path, arguments: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_callboard"));
    let output = command.args(arguments.split(' ')).current_dir(folder).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn show_prints_a_save_and_diff_names_the_field() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    [("a", 10), ("b", 7), ("c", 7)].into_iter().for_each(|(name, points)| save(folder, name, points));
    let (code, text, _) = tool(folder, "show a");
    assert!(code == 0 && text.contains("actor #0.1 \"hero\"\n    Health: (points: 10)\n"), "{text}");
    assert_eq!(tool(folder, "diff a b"), (1, "hero #0.1 Health.points: 10 versus 7\n".into(), String::new()));
    assert_eq!(tool(folder, "diff b c"), (0, String::new(), String::new()));

    std::fs::write(folder.join("c"), &std::fs::read(folder.join("b")).unwrap()[..50]).unwrap();
    for call in ["show c", "diff a c"] {
        assert_eq!(
            tool(folder, call),
            (1, String::new(), "error: c: it is damaged: it was cut short or altered\n".into())
        );
    }
}
