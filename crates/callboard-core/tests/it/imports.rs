//! The core's files import each other in no cycle, so each can be read after those that it names.

use std::collections::{BTreeMap, BTreeSet};
use std::{fs, path::Path};

/// A module's path from the crate's root.
type Module = Vec<String>;

/// These types contain each other. An app keeps its builder, whose plugins are shown the app, and whose autopilot is a
/// function of a world and a pad.
fn is_exempt(module: &[String]) -> bool {
    module[0] == "app" || module == ["world"] || module == ["world", "pad"]
}

fn read_modules(folder: &Path, module: &[String], all: &mut BTreeMap<Module, String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let inner = if ["mod", "lib"].contains(&name) { module.to_vec() } else { [module, &[name.into()]].concat() };
        if path.is_dir() {
            read_modules(&path, &inner, all);
        } else {
            all.insert(inner, fs::read_to_string(&path).unwrap());
        }
    }
}

/// The paths that a file's own statements with one of these beginnings name. Braces must not be nested.
fn paths(code: &str, beginnings: &[&str]) -> Vec<Vec<String>> {
    let starts =
        beginnings.iter().flat_map(|beginning| code.split(&format!("\n{beginning} ")).skip(1).collect::<Vec<_>>());
    let mut found = Vec::new();
    for statement in starts.map(|rest| rest.split(';').next().unwrap()) {
        let (prefix, names) = statement.split_once('{').unwrap_or(("", statement));
        for name in names.split([',', '}']).filter_map(|name| name.split_whitespace().next()) {
            found.push(format!("{prefix}{name}").split("::").map(String::from).collect());
        }
    }
    found
}

fn exports(code: &str) -> Vec<Vec<String>> {
    paths(code, &["pub use", "pub(crate) use", "pub(super) use"])
}

/// The module that defines what a path in `from` names, through any re-exports. `None` for another crate's item.
fn resolve(all: &BTreeMap<Module, String>, from: &[String], path: &[String]) -> Option<Module> {
    let (name, steps) = path.split_last()?;
    let mut module = from.to_vec();
    for step in steps {
        match step.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            _ => module.push(step.clone()),
        }
    }
    let export = exports(all.get(&module)?).into_iter().find(|export| export.len() > 1 && export.last() == Some(name));
    export.map_or(Some(module.clone()), |export| resolve(all, &module, &export))
}

/// The modules that are in a cycle, or that lead from one cycle to another.
fn in_cycles(all: &BTreeMap<Module, String>) -> BTreeSet<Module> {
    let mut edges = BTreeSet::new();
    for (module, code) in all.iter().filter(|(module, _)| !module.is_empty()) {
        // A file that names what it re-exports more than once also uses it.
        let words: Vec<&str> = code
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.'))
            .collect();
        let is_used = |path: &Vec<String>| {
            let name = path.last().unwrap();
            name.starts_with(char::is_uppercase) && words.iter().filter(|word| *word == name).count() > 1
        };
        let imports = paths(code, &["use"]).into_iter().chain(exports(code).into_iter().filter(is_used));
        let targets = imports.filter_map(|path| resolve(all, module, &path));
        edges.extend(targets.filter(|to| to != module).map(|to| (module.clone(), to)));
    }
    edges.retain(|(from, to)| !(from[0] == "app" && is_exempt(to)));
    loop {
        let (sources, targets): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
        let before = edges.len();
        edges.retain(|(from, to)| targets.contains(from) && sources.contains(to));
        if edges.len() == before {
            return sources;
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_cycle() {
    let mut all = BTreeMap::new();
    read_modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut all);
    assert!(all.len() > 100);
    assert_eq!(in_cycles(&all), BTreeSet::new());
}

#[test]
fn a_cycle_is_found_through_a_re_export() {
    let module = |path: &str| path.split('/').map(String::from).collect::<Module>();
    let files = [
        ("a", "\nmod x;\npub(crate) use x::{\n    X, Y,\n};"),
        ("a/x", "\nuse crate::b::B;\nuse std::fmt;"),
        ("b", "\nuse crate::a::{Y as Z};"),
        ("c", "\nuse crate::b::B;"),
    ];
    let all = files.into_iter().map(|(path, code)| (module(path), code.into())).collect();
    assert_eq!(in_cycles(&all), [module("a/x"), module("b")].into());
}
