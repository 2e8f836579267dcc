//! A newcomer's first mistakes get a message that says what to do instead.

use callboard_core::*;
use serde::{Deserialize, Serialize};

#[test]
fn possessing_before_the_first_tick_points_to_the_join() -> Result {
    let mut world = World::new(&App::builder().build()?, 0);
    let hero = world.edit(|cx| cx.spawn(()))?;
    let refusal = world.edit(|cx| cx.possess(Player::FIRST, hero)).unwrap_err();
    assert!(refusal.to_string().contains("`PlayerJoined`"), "{refusal}");
    Ok(())
}

#[test]
fn a_bare_name_in_the_place_of_a_link_shows_how_to_write_one() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Switch {
        near: Option<Actor>,
        far: Option<Link>,
    }
    impl Controller for Switch {}

    for field in ["near", "far"] {
        let text = format!(r#"(format: 1, actors: [(name: "door", controllers: [Switch({field}: "door")])])"#);
        let built =
            App::builder().controller::<Switch>("Switch").level_file("hall", Source::new("hall.ron", text)).build();
        let error = built.unwrap_err().to_string();
        assert!(error.contains(r#"such as Link("name")"#), "{error}");
    }
}
