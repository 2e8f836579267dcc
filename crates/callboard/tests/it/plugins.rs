//! What a game is told when it uses a type of a plugin that it has not added.

use callboard::{Attempt, LoadGame, SaveGame, host::SlotReport, prelude::*, testing::TestWorld};

#[track_caller]
fn assert_names(plugin: &str, misuse: impl FnOnce(&mut WorldCx) -> Result) {
    let mut world = TestWorld::new(&App::builder().build().unwrap());
    world.allow_faults();
    let refusal = world.edit(misuse).err().map(|error| error.to_string());
    let message = refusal.unwrap_or_else(|| world.faults().concat());
    assert!(message.contains(&format!("add the plugin `{plugin}`")), "{message}");
}

fn raise(effect: impl callboard::Data) -> impl FnOnce(&mut WorldCx) -> Result {
    |cx| {
        cx.effect(effect);
        Ok(())
    }
}

#[test]
fn an_effect_or_a_report_of_saving_names_its_plugin() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Shrine;

    impl Controller for Shrine {
        fn describe(this: &mut Describe<Self>) {
            this.on(|_, _: &Command<SlotReport>, _| Ok(()));
        }
    }

    assert_names("Assists", raise(SaveGame::new("shrine")));
    assert_names("Assists", raise(LoadGame::new("shrine")));
    assert_names("Assists", raise(Attempt::Ended(1.0)));
    let refusal = App::builder().controller::<Shrine>("Shrine").build().unwrap_err().to_string();
    assert!(refusal.contains("add the plugin `Assists`"), "{refusal}");
}

#[test]
#[cfg(all(feature = "chart", feature = "import"))]
fn a_controller_names_its_plugin() {
    assert_names("Plugin2d", |cx| Ok(cx.spawn(Transform::default()).map(drop)?));
    assert_names("ChartPlugin", |cx| Ok(cx.spawn(Statechart::new("guard")).map(drop)?));
    assert_names("ImportPlugin", |cx| Ok(cx.spawn(callboard::import::Remembered::default()).map(drop)?));
    #[cfg(feature = "navigation")]
    assert_names("NavigationPlugin", |cx| Ok(cx.spawn(callboard::navigation::Agent::new(1.0)).map(drop)?));
    #[cfg(feature = "physics")]
    assert_names("PhysicsPlugin", |cx| Ok(cx.spawn(callboard::physics::RigidBody::default()).map(drop)?));
}
