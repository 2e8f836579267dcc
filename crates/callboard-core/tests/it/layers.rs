//! The core's modules import only downwards: from those that `lib.rs` declares before them.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// An app holds its autopilot, which is a function of a world and a pad.
const EXCEPTION: (&str, &str) = ("app/mod.rs", "use crate::world::{Pad, World};");

/// The first name of each path that passes through the crate's root, in a file that is `depth` modules below it.
fn reached(code: &str, depth: usize) -> Vec<&str> {
    let (up, mut names) = ("super::".repeat(depth), Vec::new());
    // In a file's own tests, `super` is one step shorter.
    let tests = code.find("#[cfg(test)]\nmod tests {").unwrap_or(code.len());
    for (part, up) in [(&code[..tests], up.clone()), (&code[tests..], up + "super::")] {
        for line in part.lines().filter(|line| !line.trim_start().starts_with("//")) {
            for rest in ["crate::", &up].into_iter().flat_map(|root| line.split(root).skip(1)) {
                let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
                names.push(if length == 0 { rest } else { &rest[..length] });
            }
        }
    }
    names
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(&path) else { return vec![path] };
    entries.flat_map(|entry| files(entry.unwrap().path())).collect()
}

#[test]
fn modules_import_only_downwards() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(src.join("lib.rs")).unwrap();
    let declared = |line: &str| Some(line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';')?.into());
    let order: Vec<String> = root.lines().filter_map(declared).collect();
    let mut upward = Vec::new();
    for file in files(src.clone()).iter().filter(|file| file.extension().is_some_and(|ending| ending == "rs")) {
        let path = file.strip_prefix(&src).unwrap();
        let mut modules: Vec<_> = path.with_extension("").iter().map(|name| name.display().to_string()).collect();
        modules.retain(|name| name != "mod");
        if modules == ["lib"] {
            continue;
        }
        let layer = order.iter().position(|name| *name == modules[0]).unwrap();
        let code = fs::read_to_string(file).unwrap().replace('\r', "");
        let code = if path == Path::new(EXCEPTION.0) { code.replace(EXCEPTION.1, "") } else { code };
        let wrong =
            reached(&code, modules.len()).into_iter().filter(|name| !order[..=layer].iter().any(|it| it == name));
        upward.extend(wrong.map(|name| format!("{} uses crate::{name}", path.display())));
    }
    assert!(upward.is_empty(), "each path must begin with the name of a lower module: {upward:#?}");
}

#[test]
fn no_way_of_writing_an_import_hides_it() {
    let code = "use crate::a::A;\n/// [B](crate::B)\nuse super::{super_c, C};\nuse super::super::d;\nuse crate::{e, f};\n\
                fn g(_: $crate::G) {}\n#[cfg(test)]\nmod tests {\nuse super::super::H;\nuse super::super::super::i;}";
    assert_eq!(reached(code, 2), ["a", "d", "{e, f};", "G", "i"]);
}
