//! Files that other people made, in the folder that `CALLBOARD_DATA` names.

use std::path::PathBuf;

use crate::support::*;

fn folder() -> PathBuf {
    PathBuf::from(std::env::var_os("CALLBOARD_DATA").expect("CALLBOARD_DATA is not set")).join("levels")
}

/// Each file, and the counts that were taken straight from its text.
fn cases() -> Vec<(PathBuf, Json)> {
    let list: Vec<Json> = serde_json::from_slice(&std::fs::read(folder().join("expected.json")).unwrap()).unwrap();
    assert!(!list.is_empty());
    list.iter().map(|case| (folder().join(case["file"].as_str().unwrap()), case["counts"].clone())).collect()
}

fn import(file: &PathBuf) -> Imported {
    Import::file(file).add_to(&App::builder().build().unwrap()).unwrap()
}

#[test]
#[ignore = "needs the corpus in CALLBOARD_DATA"]
fn every_file_has_its_counts_and_each_level_ticks_and_draws() {
    for (file, expected) in cases() {
        let imported = import(&file);
        let counts = serde_json::to_value(imported.counts()).unwrap();
        assert_eq!(with(counts.clone(), expected), counts, "{file:?}");

        let (mut world, mut actors) = (TestWorld::new(imported.app()), 0);
        for level in imported.levels() {
            world.edit(|cx| cx.open_level(level)).unwrap();
            actors += world.frame(std::time::Duration::from_millis(50)).actors::<Footprint>().count();
        }
        assert_eq!(actors, imported.counts().actors, "{file:?}");
    }
}

#[test]
#[ignore = "needs the corpus in CALLBOARD_DATA"]
fn importing_a_file_twice_gives_the_same_levels() {
    for (file, _) in cases() {
        assert_eq!(digest(&import(&file)), digest(&import(&file)), "{file:?}");
    }
}

#[test]
#[ignore = "needs the corpus in CALLBOARD_DATA"]
fn neighbours_include_those_that_ldtk_lists() {
    let mut compared = 0;
    for (file, _) in cases().into_iter().filter(|(file, _)| file.extension().is_some_and(|it| it == "ldtk")) {
        let project: Json = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        let (imported, levels) = (import(&file), project["levels"].as_array().unwrap());
        let atlas = imported.app().service::<Atlas>().unwrap();
        for (level, area) in levels.iter().zip(atlas.areas()) {
            for listed in level["__neighbours"].as_array().unwrap() {
                let is_listed = |other: &&Json| {
                    other["uid"] == listed["levelUid"] || other["iid"].is_string() && other["iid"] == listed["levelIid"]
                };
                let name = levels.iter().find(is_listed).unwrap()["identifier"].as_str().unwrap();
                assert!(
                    atlas.neighbors(area).any(|other| other.name() == name),
                    "{file:?}: {} and {name}",
                    area.name()
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 0);
}
