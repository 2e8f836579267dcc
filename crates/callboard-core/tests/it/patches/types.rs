//! Patches that change a game's types and formulas along with its content.

use super::*;

data! {
    struct Walk { stride: i32 }
    struct Legs;
    struct Total(i32);
}
impl Controller for Walk {}
impl Controller for Legs {}

/// A game in which a `W` is registered as `Walk`, and is given by the prefab `walker`, which its level places.
fn walkers<W: Controller>(controllers: &str) -> AppBuilder {
    let mut app =
        game(&format!(r#""walker": (controllers: [{controllers}])"#), r#"(name: "home"), (prefab: "walker")"#);
    app.controller::<W>("Walk").controller::<Legs>("Legs");
    app
}

#[test]
fn an_added_field_takes_its_prefabs_value_whatever_its_type() -> Result {
    data! {
        enum Gait { #[default] Amble, Trot }
        struct Later { stride: i32, speed: f32, gait: Gait, #[serde(default)] rest: u8 }
    }
    impl Controller for Later {}
    let mut world = start(&walkers::<Walk>("Walk(stride: 1)"));
    world.edit(|cx| cx.spawn(Spawn::prefab("walker")))?;
    world.edit(|cx| cx.actors::<Walk>().try_for_each(|it| cx.of_mut::<Walk>(it).map(|walk| walk.stride = 2)))?;
    let mut later = walkers::<Later>("Walk(stride: 1, speed: 4, gait: Trot, rest: 7)");
    for app in [later.clone(), later.progress("Walk").clone()] {
        let (world, _) = loaded(&world, &app);
        let all: Vec<_> = world.actors::<Later>().map(|it| world.of::<Later>(it).unwrap()).collect();
        assert_eq!(all, [&Later { stride: 2, speed: 4.0, gait: Gait::Trot, rest: 7 }; 2]);
    }
    Ok(())
}

#[test]
fn an_added_handle_leads_to_its_placement() -> Result {
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Later {
        stride: i32,
        home: Actor,
    }
    impl Controller for Later {}
    let level = |home: &str, field: &str| format!(r#"{home} (name: "it", controllers: [Walk(stride: 1, {field})])"#);
    let world = start(game("", &level("", "")).controller::<Walk>("Walk"));
    let later = level(r#"(name: "home"),"#, r#"home: Link("home")"#);
    let (world, _) = loaded(&world, game("", &later).controller::<Later>("Walk"));
    assert_eq!(world.of::<Later>(world.find("it")?)?.home, world.find("home")?);
    Ok(())
}

#[test]
fn a_field_that_was_left_out_for_being_empty_is_not_taken_for_an_added_one() -> Result {
    data! { struct Bag { stride: i32, #[serde(default, skip_serializing_if = "Option::is_none")] key: Option<u8> } }
    impl Controller for Bag {}
    let mut world = start(&walkers::<Bag>("Walk(stride: 1, key: 1)"));
    let bag = world.actors::<Bag>().next().unwrap();
    world.edit(|cx| cx.of_mut::<Bag>(bag).map(|bag| bag.key = None))?;
    assert_eq!(patched(&world, &walkers::<Bag>("Walk(stride: 2, key: 2)")).of(bag), Ok(&Bag { stride: 2, key: None }));
    Ok(())
}

#[test]
fn a_field_that_is_renamed_widened_and_wrapped_still_follows() -> Result {
    data! { struct Later { pace: Option<f64> } }
    impl Controller for Later {}
    let world = start(&walkers::<Walk>("Walk(stride: 1)"));
    let mut later = walkers::<Later>("Walk(pace: 2.5)");
    let (world, _) = loaded(&world, later.save_version(2, |it| it.renamed_field("Walk", "stride", "pace")));
    assert_eq!(world.of(world.actors::<Later>().next().unwrap()), Ok(&Later { pace: Some(2.5) }));
    Ok(())
}

#[test]
fn a_controller_that_is_now_required_is_added_from_the_prefab_or_else_refuses_the_save() -> Result {
    data! { struct Later { stride: i32 } }
    impl Controller for Later {
        fn describe(this: &mut Describe<Self>) {
            this.requires::<Shield>();
        }
    }
    let later = walkers::<Later>("Walk(stride: 1), Shield");
    let (world, _) = loaded(&start(&walkers::<Walk>("Walk(stride: 1)")), &later);
    assert_eq!(logged(&world), ["shield began"]);

    // It comes back even where play had removed it.
    let mut world = start(&walkers::<Walk>("Walk(stride: 1), Shield"));
    world.edit(|cx| cx.actors::<Walk>().try_for_each(|it| cx.remove::<Shield>(it).map(drop)))?;
    assert_eq!(loaded(&world, later.clone().build_id("2")).0.actors::<(Later, Shield)>().len(), 1);

    world.edit(|cx| cx.spawn(Walk::default()))?;
    let error = World::from_bytes(&later.clone().build_id("2").build()?, &world.to_bytes()?).unwrap_err().to_string();
    assert!(error.contains("`Walk` requires `Shield`, which #2.1 lacks. Declare an `.edit(..)`"), "{error}");
    Ok(())
}

#[test]
fn a_computed_value_is_worked_out_again_by_its_new_formula() -> Result {
    let build = |factor: i32| {
        let mut app = walkers::<Walk>("Walk(stride: 3)");
        app.computed("Total", Group::of::<Walk>(), move |all: Members<Walk>| {
            Total(all.map(|it| factor * it.1.stride).sum())
        });
        app
    };
    assert_eq!(loaded(&start(&build(1)), &build(2)).0.computed::<Total>()?.0, 6);
    assert_eq!(loaded(&start(build(1).build_id("1")), build(2).build_id("2")).0.computed::<Total>()?.0, 6);
    Ok(())
}

#[test]
fn spawns_follow_a_prefab_through_a_declared_rename() -> Result {
    let mut world = start(&game(PREFABS, ""));
    let hero = world.edit(|cx| cx.spawn(Spawn::prefab("hero")))?;
    let mut later = game(&PREFABS.replace(r#""hero": "#, r#""knight": "#).replace("90", "140"), "");
    let (plain, _) = loaded(&world, &later);
    assert_eq!((plain.of::<Stats>(hero)?.speed, plain.spawned_from(hero)), (90, None));
    let (declared, _) = loaded(&world, later.save_version(2, |it| it.renamed_prefab("hero", "knight")));
    assert_eq!((declared.of::<Stats>(hero)?.speed, declared.spawned_from(hero)), (140, Some("knight")));
    Ok(())
}
