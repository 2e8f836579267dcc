//! `callboard new`. That what it writes builds and runs is checked by `.ci/install`.

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;

const TOOL: &str = env!("CARGO_BIN_EXE_callboard");
const CRATE: &str = env!("CARGO_MANIFEST_DIR");

/// The exit code and the errors.
fn new_with(tool: impl AsRef<OsStr>, at: &Path, arguments: &[&str]) -> (i32, String) {
    let output = Command::new(tool).arg("new").args(arguments).current_dir(at).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[track_caller]
fn new(at: &Path, arguments: &[&str]) {
    assert_eq!(new_with(TOOL, at, arguments), (0, String::new()));
}

/// The package in a folder, as Cargo reads it.
fn package(folder: &Path) -> Value {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let output = Command::new(env!("CARGO")).args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut all: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(all["packages"].as_array().unwrap().len(), 1);
    all["packages"][0].take()
}

/// One key of the dependencies on `callboard` and `callboard-build`.
fn dependencies(folder: &Path, key: &str) -> [String; 2] {
    let package = package(folder);
    let find = |name| package["dependencies"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
    ["callboard", "callboard-build"].map(|name| find(name)[key].as_str().unwrap().to_owned())
}

/// Every file below a folder, by its path from there.
fn files(folder: &Path) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        if path.is_dir() {
            found.extend(files(&path).into_iter().map(|(below, text)| (format!("{name}/{below}"), text)));
        } else {
            found.insert(name.to_owned(), String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned());
        }
    }
    found
}

fn scratch() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().canonicalize().unwrap();
    (folder, path)
}

#[test]
fn any_folder_name_gives_a_package_that_cargo_reads() {
    let (_kept, at) = scratch();
    let long = "a".repeat(200);
    let names = [
        ("My Game!", "my-game", r#""My Game!""#),
        ("deep/er/2048", "game-2048", r#""2048""#),
        ("洞窟", "game", r#""洞窟""#),
        ("test", "game-test", r#""test""#),
        ("examples", "game-examples", r#""examples""#),
        ("callboard", "game-callboard", r#""callboard""#),
        ("$BUILD {x}", "build-x", r#""$BUILD {x}""#),
        (&long, &long[..56], &format!("{long:?}")),
        #[cfg(unix)]
        ("a\"b\\c\u{202e}", "a-b-c", r#""a\"b\\c\u{202e}""#),
    ];
    for (folder, name, literal) in names {
        new(&at, &[folder]);
        assert_eq!(package(&at.join(folder))["name"], name);
        assert!(files(&at.join(folder))["src/lib.rs"].contains(&format!(".name({literal})")), "{folder}");
    }
}

#[test]
fn nothing_is_overwritten_and_a_refusal_writes_nothing() {
    let (_kept, at) = scratch();
    fs::create_dir_all(at.join("old/src")).unwrap();
    fs::write(at.join("old/src/hero.rs"), "mine").unwrap();
    // This one is found only once other files have been written.
    fs::create_dir(at.join("blocked")).unwrap();
    fs::write(at.join("blocked/tests"), "mine").unwrap();
    let before = files(&at);
    let refusals: [(&[&str], i32, &str); _] = [
        (&["old"], 1, "already has src/hero.rs; nothing was written"),
        (&["blocked"], 1, "cannot write it, so nothing was written"),
        (&["old/src/hero.rs"], 1, "not a directory"),
        (&["a\u{1b}[2Jb"], 1, "control character"),
        (&["x", "--path", "old"], 1, "old: the crate `callboard` is not there"),
        (&["x", "--path", "nowhere"], 1, "nowhere: cannot find callboard there"),
        (&["x", "--git", "git@localhost:callboard"], 1, "ssh://git@HOST/PATH"),
        (&["x", "--git", "file:///a", "--path", "b"], 2, "cannot be used with"),
    ];
    for (arguments, code, message) in refusals {
        let (got, errors) = new_with(TOOL, &at, arguments);
        assert!(got == code && errors.contains(message) && !errors.contains('\u{1b}'), "{arguments:?}: {errors}");
        assert_eq!((files(&at), fs::read_dir(&at).unwrap().count()), (before.clone(), 2));
    }
    assert_eq!(fs::read_dir(at.join("blocked")).unwrap().count(), 1);
}

#[test]
fn a_fresh_repository_keeps_its_readme_and_names_the_game() {
    let (_kept, at) = scratch();
    let moon = at.join("moon");
    fs::create_dir(&moon).unwrap();
    ["README.md", ".gitignore"].into_iter().for_each(|name| fs::write(moon.join(name), "mine").unwrap());
    new(&moon, &["."]);
    assert_eq!(package(&moon)["name"], "moon");
    assert_eq!([&files(&moon)["README.md"], &files(&moon)[".gitignore"]], ["mine"; 2]);
}

#[test]
fn a_path_may_be_a_checkout_or_unpacked_crates_under_any_name() {
    let (_kept, at) = scratch();
    let root = Path::new(CRATE).ancestors().nth(2).unwrap();
    for (game, path) in [("a", root), ("b", CRATE.as_ref())] {
        new(&at, &[game, "--path", path.to_str().unwrap()]);
        assert_eq!(dependencies(&at.join(game), "path"), [CRATE.to_owned(), format!("{CRATE}-build")]);
    }

    let vendor = at.join(if cfg!(unix) { "c/\"$NAME\\ é" } else { "c/$NAME é" });
    let folders = ["callboard", "callboard-build", "callboard-core", "callboard-web"].map(|name| {
        let folder = vendor.join(format!("{name}-0.1.0"));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("Cargo.toml"), format!("[package]\nname = \"{name}\"\n")).unwrap();
        fs::write(folder.join("Cargo.toml.orig"), "").unwrap();
        folder.to_str().unwrap().to_owned()
    });
    new(&at, &["c", "--path", vendor.to_str().unwrap()]);
    assert_eq!(dependencies(&at.join("c"), "path"), folders[..2]);
    let manifest = &files(&at.join("c"))["Cargo.toml"];
    assert!(
        manifest.contains("[patch.crates-io]\ncallboard-build = { path = ")
            && manifest.contains("\ncallboard-core = ")
            && manifest.contains("\ncallboard-web = ")
    );
}

#[test]
fn the_default_source_is_the_one_that_cargo_installed_the_tool_from() {
    let (_kept, at) = scratch();
    // A copy could not be run while another test's child still held it open.
    let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let tool = root.path().join("bin").join(Path::new(TOOL).file_name().unwrap());
    fs::create_dir(root.path().join("bin")).unwrap();
    fs::hard_link(TOOL, &tool).unwrap();
    let (commit, registry) = ("0123abcd".repeat(5), "registry+https://github.com/rust-lang/crates.io-index");
    let cases = [
        (
            "a",
            format!("git+file:///some%20where?branch=b#{commit}"),
            "source",
            format!("git+file:///some%20where?rev={commit}"),
        ),
        ("b", registry.into(), "source", registry.into()),
        ("c", "registry+file:///index".into(), "source", "registry+file:///index".into()),
        ("d", "path+file:///anywhere".into(), "path", CRATE.into()),
    ];
    for (game, source, key, expected) in cases {
        let record = format!("[v1]\n\"callboard {} ({source})\" = [\"callboard\"]\n", env!("CARGO_PKG_VERSION"));
        fs::write(root.path().join(".crates.toml"), record).unwrap();
        assert_eq!(new_with(&tool, &at, &[game]), (0, String::new()));
        assert_eq!(dependencies(&at.join(game), key)[0], expected);
    }
}

#[test]
fn a_new_game_bans_what_the_workspace_bans() {
    let (_kept, at) = scratch();
    new(&at, &["game"]);
    let ours = fs::read_to_string(format!("{CRATE}/../../clippy.toml")).unwrap();
    assert_eq!(files(&at.join("game"))["clippy.toml"], ours, "copy clippy.toml to crates/callboard/template");
}

/// A block whose first line is `// PATH` is a new file, and one whose first line is `--- PATH` changes that file.
#[test]
fn following_the_tutorial_gives_the_game_that_the_workspace_builds() {
    let (_kept, at) = scratch();
    new(&at, &["coins"]);
    let mut game = files(&at.join("coins"));
    let page = fs::read_to_string(format!("{CRATE}/../../docs/tutorial.md")).unwrap();
    for block in page.split("```").skip(1).step_by(2) {
        let [language, first, body] = block.splitn(3, '\n').collect::<Vec<_>>()[..] else { panic!("{block}") };
        match language {
            "diff" => {
                let side = |other| body.split_inclusive('\n').filter(move |line| !line.starts_with(other));
                let [old, new] = ['+', '-'].map(|other| {
                    side(other).map(|line| line.strip_prefix([' ', '+', '-']).unwrap_or(line)).collect::<String>()
                });
                let text = game.get_mut(first.strip_prefix("--- ").unwrap()).unwrap();
                assert_eq!(text.matches(&old).count(), 1, "{block}");
                *text = text.replace(&old, &new);
            }
            "rust" | "ron" => assert!(game.insert(first.strip_prefix("// ").unwrap().into(), body.into()).is_none()),
            _ => assert!(["sh", "text"].contains(&language), "{block}"),
        }
    }
    let mut built = files(format!("{CRATE}/../../games/tutorial").as_ref());
    // This opens files from a release, which a reader of the tutorial does not have.
    built.remove("tests/released.rs");
    for files in [&mut game, &mut built] {
        files.retain(|path, _| path.ends_with(".rs") || path.ends_with(".ron"));
    }
    assert!(game.keys().eq(built.keys()), "{:?} versus {:?}", game.keys(), built.keys());
    for (path, text) in &game {
        assert_eq!(text, &built[path], "{path}: change the template, docs/tutorial.md and games/tutorial alike");
    }
}
