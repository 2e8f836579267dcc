//! A world that is loaded from bytes goes on as the original does.

use super::{state, zoo};
use callboard_core::*;

#[test]
fn a_copy_loaded_at_any_tick_has_the_same_hooks_and_checksums_from_then_on() {
    let app = zoo::app();
    for seed in 0..3 {
        let (mut world, mut copies) = (World::new(&app, seed), Vec::new());
        world.set_tracing(true);
        for tick in 0..150 {
            if tick % 13 == 0 {
                let mut copy = World::from_bytes(&app, &world.to_bytes().unwrap()).unwrap();
                copy.validate().unwrap();
                assert_eq!(copy.to_bytes(), world.to_bytes());
                copy.set_tracing(true);
                copies.push(copy);
            }
            zoo::step(&mut world);
            let expected = (world.checksum(), world.take_trace());
            for copy in &mut copies {
                zoo::step(copy);
                assert_eq!((copy.checksum(), copy.take_trace()), expected, "seed {seed}, tick {tick}");
            }
        }
        assert_eq!(world.fault_count(), 0);
    }
}

#[test]
fn the_original_a_clone_and_a_loaded_copy_give_a_hundred_spawns_the_same_handles() {
    let world = zoo::after(&zoo::app(), 1, 200);
    let loaded = World::from_bytes(world.app(), &world.to_bytes().unwrap()).unwrap();
    let [first, second, third] = [world.clone(), loaded, world].map(|mut world| {
        let handles: Vec<_> = world.edit(|cx| (0..100).map(|_| cx.spawn(Spawn::prefab("lion")).unwrap()).collect());
        (handles, world.actors::<zoo::Animal>().collect::<Vec<_>>())
    });
    assert!(first.0.iter().any(|actor| actor.to_bits() >> 32 > 1), "some slot should have been used before");
    assert_eq!(first, second);
    assert_eq!(first, third);
}

#[test]
fn a_machine_that_is_saved_in_mid_time_out_leaves_its_state_on_the_same_tick() {
    let app = zoo::builder().remove_level("yard").build().unwrap();
    let mut world = World::new(&app, 0);
    let lion = world.edit(|cx| cx.spawn(Spawn::prefab("lion"))).unwrap();
    (0..10).for_each(|_| zoo::step(&mut world));
    let mut loaded = World::from_bytes(&app, &world.to_bytes().unwrap()).unwrap();
    while loaded.is_in::<zoo::Awake>(lion) && loaded.tick() < 100 {
        zoo::step(&mut loaded);
    }
    assert_eq!(loaded.tick(), 18);
}

#[test]
fn an_event_that_waits_for_a_deferred_spawn_is_saved_with_it() {
    let mut world = World::new(&zoo::app(), 0);
    let lion = world.edit(|cx| cx.spawn(Spawn::prefab("lion").deferred())).unwrap();
    world.edit(|cx| cx.send(lion, zoo::Meal(40)));
    let mut loaded = World::from_bytes(world.app(), &world.to_bytes().unwrap()).unwrap();
    loaded.edit(|cx| cx.init(lion));
    assert_eq!(loaded.of::<zoo::Animal>(lion).unwrap().meals, 40);
}

#[test]
fn loading_runs_no_hook() {
    let bytes = zoo::after(&zoo::app(), 0, 50).to_bytes().unwrap();
    let mut world = zoo::after(&zoo::app(), 1, 70);
    world.set_tracing(true);
    world.load(&bytes).unwrap();
    assert_eq!((world.tick(), world.take_trace()), (50, vec![]));
}

#[test]
fn an_edited_world_and_one_that_was_shut_down_load_as_they_were() {
    let app = zoo::app();
    let mut ended = zoo::after(&app, 0, 30);
    ended.shut_down(EndReason::Quit);
    for (world, may_spawn) in [(World::builder(&app).edited(), true), (ended, false)] {
        let mut loaded = World::from_bytes(&app, &world.to_bytes().unwrap()).unwrap();
        assert_eq!((loaded.checksum(), loaded.is_playing()), (world.checksum(), false));
        assert_eq!(loaded.edit(|cx| cx.spawn(Spawn::prefab("lion"))).is_ok(), may_spawn);
    }
}

#[test]
fn a_value_that_could_not_be_loaded_again_is_not_saved() {
    state! { struct Chain(Option<Box<Chain>>); }
    let chain = (0..100).fold(Chain(None), |chain, _| Chain(Some(Box::new(chain))));
    let world = World::new(&App::builder().resource("Chain", chain).build().unwrap(), 0);
    let error = world.to_bytes().unwrap_err().to_string();
    assert_eq!(error, "it cannot be saved: resources.Chain: the limit of 128 levels of nesting was reached");
}

#[test]
fn a_fingerprint_names_what_differs_between_two_apps() {
    let app = zoo::app();
    let differences = |other: &mut AppBuilder| app.fingerprint().differences(other.build().unwrap().fingerprint());
    assert_eq!(differences(&mut zoo::builder()), [""; 0]);
    assert_eq!(app.fingerprint().checksum(), zoo::app().fingerprint().checksum());
    assert_eq!(differences(zoo::builder().level("yard", Level::new())), ["level `yard`"]);
    assert_eq!(differences(zoo::builder().prefab("seal", Prefab::new())), ["prefab `seal`"]);
    assert_eq!(differences(zoo::builder().content("the prices", &[1, 2])), ["the prices"]);
    assert_eq!(differences(zoo::builder().effect::<u8>("Beep")), ["the registered types"]);
    assert_eq!(differences(zoo::builder().build_id("2")), ["the build id"]);
    assert_eq!(differences(zoo::builder().timestep(secs(0.1))), ["the step and the limits"]);
}

#[test]
fn a_world_plays_alike_on_any_thread_while_others_play() {
    let app = zoo::app();
    let on_a_new_thread_at_each_tick = || {
        let hop = |bytes: Vec<u8>, _| {
            let work = || {
                let mut world = World::from_bytes(&app, &bytes)?;
                zoo::step(&mut world);
                world.to_bytes()
            };
            std::thread::scope(|scope| scope.spawn(work).join().unwrap()).unwrap()
        };
        (0..20).fold(World::new(&app, 5).to_bytes().unwrap(), hop)
    };
    let ends =
        std::thread::scope(|scope| [0; 3].map(|_| scope.spawn(on_a_new_thread_at_each_tick)).map(|it| it.join()));
    let expected = zoo::after(&app, 5, 20).to_bytes().unwrap();
    assert!(ends.into_iter().all(|end| end.unwrap() == expected));
}
