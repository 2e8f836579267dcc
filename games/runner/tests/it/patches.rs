//! Saves under a patched course, and the `check` command.

use callboard::prelude::*;
use runner::course::Ground;
use serde_json::json;

use crate::commands::Shell;

fn course(width: u32, coins: &[u32]) -> String {
    let coins = coins.iter().map(|x| format!(r#"(prefab: "coin", controllers: [Transform(position: ({x}, -12))]),"#));
    let ground = format!(r#"(prefab: "ground", controllers: [Transform(position: (-64, 0)), Ground(width: {width})])"#);
    format!(r#"(format: 1, actors: [(prefab: "start"), {ground}, {}])"#, coins.collect::<String>())
}

#[test]
fn the_collider_that_construct_works_out_widens_with_the_ground() -> Result {
    let with = |width| -> Result<App> {
        let course = Source::new("course.ron", course(width, &[]));
        Ok(runner::app()?.to_builder().level_file("course", course).first_level("course").build()?)
    };
    let mut world = World::new(&with(1000)?, 1);
    (0..30).for_each(|_| world.step(&Inputs::new()));
    let later = World::from_bytes(&with(2000)?, &world.to_bytes()?)?;
    let ground = later.actors::<Ground>().as_slice()[0];
    assert_eq!((later.collider_bounds(ground)?.size().x, later.actor_count()), (2000.0, world.actor_count()));
    Ok(())
}

/// The hero has collected the coin at 100, and has not come to the one at 3,000.
fn with_save() -> Shell {
    let shell = Shell::new();
    shell.write("course.ron", course(9000, &[100, 3000]));
    shell.json("run --level course.ron --autopilot --ticks 400 --save a.save");
    shell
}

#[test]
fn check_lists_nothing_for_the_same_build_and_content() {
    let answer = with_save().json("check a.save --level course.ron");
    let save = json!({
        "file": "a.save", "ok": true, "refusal": null, "changes": [], "doubtful_matches": [], "unlisted": 0,
        "faults": [], "fault_count": 0,
    });
    assert_eq!(answer, json!({"ok": true, "saves": [save]}));
}

#[test]
fn check_lists_what_a_patch_changed_and_each_doubtful_match() {
    let shell = with_save();
    shell.write("course.ron", course(9500, &[96, 104, 3000]));
    let outcome = shell.run("check a.save --level course.ron");
    assert_eq!((outcome.code, &*outcome.errors), (Some(0), ""), "{outcome:?}");
    assert!(outcome.out.starts_with("ok: a.save: changes "), "{}", outcome.out);
    for words in [["changed: ", "Ground.width"], ["changed: ", "Collider.shape"], ["doubtful: ", "coin"]] {
        assert!(outcome.out.lines().any(|line| words.iter().all(|word| line.contains(word))), "{}", outcome.out);
    }
}

#[test]
fn check_goes_through_every_save_and_exits_with_1_if_one_is_refused() {
    let shell = Shell::new();
    shell.write("cut.save", "cb.world").write("old.save", include_bytes!("../fixtures/race-1.save"));
    let outcome = shell.run("check cut.save gone.save old.save --json");
    let answer: serde_json::Value = serde_json::from_str(&outcome.out).unwrap();
    let verdicts =
        [0, 1, 2].map(|at| (answer["saves"][at]["ok"].as_bool(), answer["saves"][at]["refusal"].is_string()));
    assert_eq!((outcome.code, &answer["ok"]), (Some(1), &json!(false)));
    assert_eq!(verdicts, [(Some(false), true), (Some(false), true), (Some(true), false)]);
    // Since that save, sprites have gained two fields, bodies a mass and the hero an animator.
    let gained = ["Sprite.flash_until: added as 0.0", "Sprite.y_sort: added as false", "Body.mass: added as 1.0"];
    let changes = answer["saves"][2]["changes"].as_array().unwrap().iter().map(|change| change.as_str().unwrap());
    let others: Vec<_> = changes.filter(|change| !gained.iter().any(|field| change.ends_with(field))).collect();
    assert_eq!(others, ["hero #9.1: `Animator` was added from the prefab `hero`"]);
    assert!(shell.run("check cut.save").out.starts_with("refused: cut.save"));
    shell.refuses("check", 2, &["SAVE"]);
}

#[test]
fn check_exits_with_1_on_a_fault() {
    let shell = with_save();
    let broken = r#"(controllers: [Transform(), Endless(sections: [(level: "nowhere", after: 0)])]),"#;
    shell.write("course.ron", course(9000, &[100, 3000]).replace("actors: [", &format!("actors: [{broken}")));
    let outcome = shell.run("check a.save --level course.ron");
    assert_eq!(outcome.code, Some(1), "{outcome:?}");
    assert!(outcome.out.starts_with("failed: a.save") && outcome.out.contains("    fault: "), "{outcome:?}");
}
