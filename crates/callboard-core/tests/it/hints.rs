//! What a controller tells the editor about its fields.

use callboard_core::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
enum Aim {
    Ahead,
    Fixed { turn: f32 },
}

#[derive(Clone, Serialize, Deserialize)]
struct Wave {
    aim: Option<Aim>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Spawner<const IS_MISSPELT: bool> {
    waves: Vec<Wave>,
}

impl<const IS_MISSPELT: bool> Controller for Spawner<IS_MISSPELT> {
    fn describe(this: &mut Describe<Self>) {
        this.hint(if IS_MISSPELT { "waves.aim.Fixed.tunr" } else { "waves.aim.Fixed.turn" }, FieldHint::Angle);
    }
}

#[test]
fn a_hint_leads_through_lists_options_and_variants() {
    let app = App::builder().controller::<Spawner<false>>("Spawner").build().unwrap();
    assert_eq!(app.field_hints("Spawner"), [("waves.aim.Fixed.turn", FieldHint::Angle)]);
    assert_eq!(app.field_hints("Unknown"), []);
}

#[test]
fn a_hint_for_a_field_that_is_not_there_fails_the_build() {
    let error = App::builder().controller::<Spawner<true>>("Spawner").build().unwrap_err().to_string();
    assert!(error.contains("`Spawner` has a hint for `waves.aim.Fixed.tunr`") && error.contains("`turn`"), "{error}");
}
