//! A save of the first release follows a patch as far as it has the facts, and one of today follows it in all.

mod keep;

use callboard::{files, prelude::*};
use keep::{Awake, Bat, Coin, Exit, Hero, Torch, Wear};

const FIRST_COIN: &str = r#"(prefab: "coin", controllers: [Transform(position: (10, 0))]),"#;
const HERO: &str = r#"(prefab: "hero"),"#;
const TORCH: &str = r#"(prefab: "torch", controllers: [Transform(position: (5, 0))]),"#;

fn patched(patch: &[(&str, &str)]) -> App {
    keep::app::<Bat, false>(patch).unwrap()
}

/// The same game from a save of format 1 and from one of today's, opened in this app.
#[track_caller]
fn opened(place: &str, app: &App) -> [World; 2] {
    let path = format!("{}/tests/fixtures/keep-{place}-1.save", env!("CARGO_MANIFEST_DIR"));
    let released = files::read(path, |bytes| World::from_bytes(app, bytes)).unwrap();
    let current = World::from_bytes(app, &keep::played(place).unwrap().to_bytes().unwrap()).unwrap();
    [released, current].map(|mut world| {
        world.validate().unwrap();
        world.on_fault(|fault| panic!("{fault}"));
        world
    })
}

/// Where the actors with a controller are, from left to right.
fn places<C: Controller>(world: &World) -> Vec<i32> {
    let mut places: Vec<_> = world.actors::<C>().map(|it| world.world_position(it).unwrap().x as i32).collect();
    places.sort_unstable();
    places
}

fn run(world: &mut World, ticks: u32) {
    (0..ticks).for_each(|_| world.step(&Inputs::new()));
}

#[test]
fn with_no_patch_nothing_appears_or_goes() {
    for world in opened("hall", &patched(&[])) {
        assert_eq!((places::<Coin>(&world), places::<Hero>(&world)), (vec![10, 30], vec![25]));
        assert_eq!(world.actor_count(), keep::played("hall").unwrap().actor_count());
    }
}

#[test]
fn a_traveller_is_not_placed_again_whatever_comes_or_goes_before_it() {
    let with_torch = format!("{TORCH}{FIRST_COIN}");
    let swapped = format!("{HERO}{TORCH}");
    let patches: [(&[_], &[i32]); 3] = [
        (&[(FIRST_COIN, "")], &[]),
        (&[(FIRST_COIN, &with_torch)], &[5]),
        (&[(HERO, ""), (FIRST_COIN, &swapped)], &[5]),
    ];
    for (patch, torches) in patches {
        for mut world in ["hall", "yard"].into_iter().flat_map(|place| opened(place, &patched(patch))) {
            world.edit(|cx| cx.open_level("hall")).unwrap();
            run(&mut world, 1);
            let found = (places::<Hero>(&world), places::<Exit>(&world), places::<Torch>(&world));
            assert_eq!(found, (vec![25], vec![90], torches.to_vec()), "{patch:?}");
        }
    }
}

#[test]
fn placements_come_and_go_and_a_collected_coin_stays_collected() {
    let bat = r#"(prefab: "bat", controllers: [Transform(position: (50, 0))]),"#;
    for world in opened("hall", &patched(&[(bat, TORCH), ("(20, 0)", "(22, 0)")])) {
        assert_eq!((places::<Coin>(&world), places::<Torch>(&world)), (vec![10, 30], vec![5]));
        assert_eq!(places::<Bat>(&world), [0], "only the one that was spawned is left");
    }
    // For all that format 1 tells, play may have moved the coin at 10 there from 20. So the player keeps it.
    let coins = opened("hall", &patched(&[(FIRST_COIN, "")])).map(|world| places::<Coin>(&world));
    assert_eq!(coins, [vec![10, 30], vec![30]]);
}

#[test]
fn only_a_save_that_has_what_to_compare_with_follows_a_value() {
    let speeds = opened("yard", &patched(&[("speed: 90", "speed: 140")]))
        .map(|world| world.of::<Hero>(world.actors::<Hero>().as_slice()[0]).unwrap().speed);
    assert_eq!(speeds, [90, 140]);
}

#[test]
fn an_added_field_takes_the_prefabs_value_and_a_required_controller_is_added() -> Result {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct FastBat {
        wings: u32,
        speed: u32,
    }
    impl Controller for FastBat {
        fn describe(this: &mut Describe<Self>) {
            this.requires::<Torch>();
        }
    }
    let app = keep::app::<FastBat, false>(&[("Bat(wings: 2)", "Bat(wings: 2, speed: 4), Torch")])?;
    for world in opened("hall", &app) {
        let bats: Vec<_> = world.actors::<(FastBat, Torch)>().map(|bat| world.of::<FastBat>(bat).unwrap()).collect();
        assert_eq!(bats, [&FastBat { wings: 2, speed: 4 }; 2]);
    }
    Ok(())
}

#[test]
fn a_time_out_that_is_left_keeps_its_own_time_and_an_added_region_pays_nothing_again() -> Result {
    let weather = r#"State(name: "weather", states: [State(name: "rain")]), State(name: "clock""#;
    let app = patched(&[(r#"(after: 10, to: "hint"), "#, ""), (r#"State(name: "clock""#, weather)]);
    for mut world in opened("hall", &app) {
        let king = world.find("king")?;
        for (ticks, leaves) in [(590, "done rain playing"), (1, "done rain over")] {
            run(&mut world, ticks);
            assert_eq!(world.of::<Statechart>(king)?.leaves().collect::<Vec<_>>().join(" "), leaves);
        }
        assert_eq!(world.var::<f64>(king, "paid")?, 1.0);
    }
    Ok(())
}

#[test]
fn a_time_out_that_is_added_to_a_machine_fires() -> Result {
    for mut world in opened("hall", &keep::app::<Bat, true>(&[])?) {
        run(&mut world, 1);
        assert!(world.is_in::<Awake<true>>(world.find("king")?));
    }
    Ok(())
}

#[test]
fn a_part_that_is_inserted_into_a_pooled_prefab_gets_its_own_value() -> Result {
    let app = patched(&[("parts: [", r#"parts: [(name: "lamp", controllers: [Wear(level: 5), Torch]), "#)]);
    for mut world in opened("hall", &app) {
        let cart = world.edit(|cx| cx.spawn(Spawn::prefab("cart")))?;
        let levels: Vec<_> = world.children(cart).map(|part| world.of::<Wear>(part).unwrap().level).collect();
        assert_eq!(levels, [5, 77]);
    }
    Ok(())
}

#[test]
fn a_room_that_shifts_takes_the_hero_along() -> Result {
    let app = patched(&[(r#""pxWid": 160"#, r#""pxWid": 320"#), (r#""worldX": 160"#, r#""worldX": 320"#)]);
    for mut world in opened("east", &app) {
        run(&mut world, 2);
        assert_eq!((places::<Hero>(&world), places::<Exit>(&world)), (vec![340], vec![400]));
        assert_eq!(world.world_position(world.find("East")?)?, vec2(320.0, 0.0));
    }
    Ok(())
}

#[test]
fn a_sequence_that_moves_an_actor_goes_on_in_the_room_that_has_shifted() -> Result {
    let to = |target, to: f32| Sequence::new().tween(target, to, secs(4.0), Ease::Linear);
    let by = |x| Sequence::new().tween_by("Transform.position", vec2(x, 0.0), secs(4.0), Ease::Linear);
    let there_and_back =
        by(-40.0).wait(secs(1.0)).together([to("Transform.position.x", 240.0), to("Transform.position.y", 30.0)]);
    let app = patched(&[
        (r#""worldX": 160, "worldY": 0"#, r#""worldX": 160, "worldY": 32"#),
        (r#""pxWid": 160"#, r#""pxWid": 320"#),
        (r#""worldX": 160"#, r#""worldX": 320"#),
    ]);
    for ticks in [0, 1, 3, 7] {
        let mut world = keep::played("east")?;
        let exit = world.actors::<Exit>().as_slice()[0];
        let sequence = Sequence::new().wait(secs(1.0)).repeat(2, there_and_back.clone());
        world.edit(|cx| cx.as_actor(exit, |cx| cx.play(sequence)))??;
        run(&mut world, ticks);
        let mut later = World::from_bytes(&app, &world.to_bytes()?)?;
        for _ in 0..24 {
            assert_eq!(later.world_position(exit)?, world.world_position(exit)? + vec2(160.0, 32.0), "after {ticks}");
            run(&mut world, 1);
            run(&mut later, 1);
        }
    }
    Ok(())
}
