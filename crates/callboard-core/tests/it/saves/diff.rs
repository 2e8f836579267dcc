//! Naming what differs between two worlds, and reading a save without its game.

use super::zoo::{self, Animal, Takings};
use callboard_core::*;

fn with_lion() -> (World, Actor) {
    let mut world = World::new(&zoo::app(), 0);
    let lion = world.edit(|cx| cx.spawn(Spawn::prefab("lion").named("Leo\u{1b}"))).unwrap();
    (world, lion)
}

fn changes(change: impl FnOnce(&mut WorldCx, Actor)) -> Vec<String> {
    let (world, lion) = with_lion();
    let mut other = world.clone();
    other.edit(|cx| change(cx, lion));
    world.diff(&other).unwrap().iter().map(ToString::to_string).collect()
}

#[test]
fn a_difference_names_the_actor_the_field_and_both_values() {
    assert_eq!(changes(|_, _| {}), [""; 0]);
    assert_eq!(
        changes(|cx, lion| cx.of_mut::<Animal>(lion).unwrap().meals = 7),
        [r"Leo\u{1b} #2.1 Animal.meals: 0 versus 7"]
    );
    assert_eq!(
        changes(|cx, _| cx.resource_mut::<Takings>().unwrap().coins = 3),
        ["resources.Takings.coins: 0 versus 3"]
    );
    assert_eq!(
        changes(|cx, lion| cx.set_var(lion, "age", 4).unwrap()),
        [r#"Leo\u{1b} #2.1 vars: nothing versus {"age": Number(4.0)}"#]
    );
}

#[test]
fn an_actor_that_one_world_lacks_comes_before_the_records_that_follow_from_that() {
    let found = changes(|cx, lion| _ = cx.destroy(lion));
    assert!(found[0].starts_with(r"Leo\u{1b} #2.1: (Animal: (x: 0.0, meals: 0), "), "{found:?}");
    assert!(found[0].ends_with("versus nothing"), "{found:?}");
}

#[test]
fn floats_differ_exactly_when_their_checksums_do() {
    let (world, lion) = with_lion();
    for (pair, differ) in [([0.0, -0.0], true), ([f32::NAN, -f32::NAN], false)] {
        let [left, right] = pair.map(|x| {
            let mut world = world.clone();
            world.edit(|cx| cx.of_mut::<Animal>(lion).unwrap().x = x);
            world
        });
        assert_eq!(left.checksum() != right.checksum(), differ);
        assert_eq!(left.diff(&right).unwrap().len(), usize::from(differ));
    }
}

#[test]
fn a_save_prints_without_its_game() {
    let bytes = with_lion().0.to_bytes().unwrap();
    let text = SavedWorld::read(&bytes).unwrap().to_text().unwrap();
    assert!(text.starts_with("game: \"Zoo\"\nversion: 1\n"), "{text}");
    assert!(text.contains("actor #2.1 \"Leo\\u{1b}\"\n    Animal: (x: 0.0, meals: 0)\n    Mood: Awake"), "{text}");
    for word in ["extra", "birth", "seat", "odd", "Position"] {
        assert!(!text.contains(word), "{word}: {text}");
    }
    assert!(text.contains("    children: [Handle(3, 1)]\n") && text.contains("does: Send(Meal((1)))"), "{text}");
    assert!(text.contains("Takings") && !text.contains('\u{1b}'), "{text}");
}
