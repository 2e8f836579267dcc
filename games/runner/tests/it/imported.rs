//! The courses that are made in LDtk, in Tiled and in the editor.

use callboard::{Inputs, prelude::*};

use crate::support::*;

#[test]
fn each_editors_course_imports_without_a_warning_and_can_be_run_to_its_finish() -> Result {
    for file in ["orchard.ldtk", "quarry.tmx"] {
        let game = runner::app()?;
        let course = Import::file(format!("{}/courses/{file}", env!("CARGO_MANIFEST_DIR")));
        let imported = course.named(game.first_level().unwrap()).add_to(&game)?;
        assert_eq!(imported.warnings(), [], "{file}");
        run_to_the_finish(imported.app(), file);
    }
    Ok(())
}

#[test]
fn the_course_from_our_own_editor_can_be_run_to_its_finish() -> Result {
    let (game, course) = (runner::app()?, Source::new("ridge.ron", include_str!("../../courses/ridge.ron")));
    run_to_the_finish(&game.to_builder().level_file(game.first_level().unwrap(), course).build()?, "ridge.ron");
    Ok(())
}

fn run_to_the_finish(app: &App, file: &str) {
    let mut world = World::new(app, 0);
    world.step(Inputs::new().join(Player::FIRST));
    while state(&world) != "Finished" {
        fly(&mut world, &[0], Inputs::new());
        assert!(state(&world) != "Dead" && world.tick() < 3000, "in {file} at {}", feet(&world));
    }
    assert!(score(&world).coins > 10, "{file}");
}
