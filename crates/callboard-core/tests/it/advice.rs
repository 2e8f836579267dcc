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

#[derive(Clone, Serialize, Deserialize)]
struct Order;

#[test]
fn a_handler_for_a_command_that_is_not_registered_points_to_command() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Clerk;
    impl Controller for Clerk {
        fn describe(this: &mut Describe<Self>) {
            this.on(|_, _: &Command<Order>, _| Ok(()));
        }
    }
    let error = App::builder().controller::<Clerk>("Clerk").build().unwrap_err().to_string();
    assert!(error.ends_with("add `.command::<Order>(..)` to the app"), "{error}");
}

#[test]
fn a_command_from_a_player_who_has_not_joined_points_to_join() -> Result {
    let mut world = testing::TestWorld::new(&App::builder().command::<Order>("Order").build()?);
    world.allow_faults().step(Inputs::new().command(Player::FIRST, Order));
    let faults = world.faults().concat();
    assert!(faults.contains("command failed") && faults.contains("`Inputs::join`"), "{faults}");
    Ok(())
}

#[test]
fn a_controller_in_a_file_that_is_like_no_other_points_to_its_registration() {
    let level = Source::new("hall.ron", "(format: 1, actors: [(controllers: [Brain()])])");
    let error = App::builder().level_file("hall", level).build().unwrap_err().to_string();
    assert!(error.contains("`.controller::<..>(..)`"), "{error}");
}
