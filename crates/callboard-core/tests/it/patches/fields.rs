//! Values and controllers that a patch changes.

use super::*;

const HERO: &str = r#"(prefab: "hero"),"#;

fn faster() -> String {
    PREFABS.replace("speed: 90, health: 10", "speed: 140, health: 20, gold: 5")
}

#[test]
fn a_field_follows_its_prefab_unless_play_has_changed_it() -> Result {
    let mut world = start(&game(PREFABS, &format!(r#"{HERO} (prefab: "hero", controllers: [Stats(speed: 1)])"#)));
    world.edit(|cx| cx.spawn(Spawn::prefab("hero")).and(cx.spawn(Stats { speed: 90, ..Stats::default() })))?;
    let mut all: Vec<_> = world.actors::<Stats>().collect();
    all.sort_unstable();
    world.edit(|cx| all.iter().try_for_each(|&actor| cx.of_mut::<Stats>(actor).map(|stats| stats.health = 3)))?;
    let later = game(&faster(), &format!(r#"{HERO} (prefab: "hero", controllers: [Stats(speed: 1)])"#));
    let world = patched(&world, &later);
    let stats = all.iter().map(|&actor| world.of::<Stats>(actor).map(|it| (it.speed, it.health)).unwrap());
    assert_eq!(stats.collect::<Vec<_>>(), [(140, 3), (1, 3), (140, 3), (90, 3)]);
    Ok(())
}

#[test]
fn the_report_names_each_change() {
    let (_, report) =
        loaded(&start(&game(PREFABS, HERO)), &game(&PREFABS.replace("90", "140"), &(row("torch", [1]) + HERO)));
    assert_eq!(report.changes(), ["#1.1: added to the level `a`, as a `torch`", "hero #0.1: Stats.speed: 90 -> 140"]);
}

#[test]
fn a_save_of_the_same_build_and_content_loads_exactly_and_reports_nothing() {
    let mut app = game(PREFABS, &format!(r#"{HERO} (prefab: "ground"), {}"#, row("coin", [1, 2])));
    let mut world = start(app.build_id("1"));
    collect(&mut world, 1);
    let (copy, report) = loaded(&world, &app);
    assert_eq!((copy.to_bytes(), report), (world.to_bytes(), PatchReport::default()));
    let (copy, report) = loaded(&world, app.build_id("2"));
    assert_eq!((copy.checksum(), report), (world.checksum(), PatchReport::default()));
}

#[test]
fn where_a_spawn_came_from_is_state() -> Result {
    let app = game(r#""twin": (controllers: [Marker]), "other": (controllers: [Marker])"#, "");
    let [twin, other] = ["twin", "other"].map(|prefab| {
        let mut world = start(&app);
        let actor = world.edit(|cx| cx.spawn(Spawn::prefab(prefab))).unwrap();
        assert_eq!(loaded(&world.clone(), &app).0.spawned_from(actor), Some(prefab));
        world.edit(|cx| cx.destroy(actor));
        (0..2).for_each(|_| world.step(&Inputs::new()));
        let bare = world.edit(|cx| cx.spawn(Marker)).unwrap();
        assert_eq!((bare.index(), world.spawned_from(bare)), (actor.index(), None));
        world.edit(|cx| cx.spawn(Spawn::prefab(prefab))).unwrap();
        world.checksum()
    });
    assert_ne!(twin, other);
    Ok(())
}

#[test]
fn vectors_and_collections_merge_whole() -> Result {
    let walker = |at: &str, route: &str| {
        game("", &format!(r#"(name: "it", controllers: [Spot(at: {at}), Switch(route: {route})])"#))
    };
    let (mut world, later) = (start(&walker("(0, 0)", "[1, 2]")), walker("(0, 9)", "[1, 7]"));
    let it = world.find("it")?;
    let both = |world: &World| (world.of::<Spot>(it).unwrap().at, world.of::<Switch>(it).unwrap().route.clone());
    assert_eq!(both(&patched(&world, &later)), ((0, 9), vec![1, 7]));
    world.edit(|cx| cx.several_mut::<(Spot, Switch)>([it, it]).map(|both| (both.0.at.0, both.1.route[0]) = (5, 5)))?;
    assert_eq!(both(&patched(&world, &later)), ((5, 0), vec![5, 2]));
    Ok(())
}

#[test]
fn progress_never_follows() -> Result {
    let with_gold =
        |prefabs: &str, gold| prefabs.replace("persistent", &format!(r#"vars: {{"xp": {gold}}}, persistent"#));
    let world = start(&game(&with_gold(PREFABS, 0), HERO));
    let hero = world.find("hero")?;
    let mut later = game(&with_gold(&faster(), 5), HERO);
    assert_eq!(patched(&world, &later).var(hero, "xp"), Ok(5));
    let some = patched(&world, later.progress_field("Stats", "gold").progress_var("xp"));
    assert_eq!((some.of(hero), some.var(hero, "xp")), (Ok(&Stats { speed: 140, health: 20, gold: 0 }), Ok(0)));
    assert_eq!(patched(&world, later.progress("Stats")).of::<Stats>(hero), world.of(hero));
    let without = r#"(prefab: "hero", without: ["Stats"])"#;
    assert_eq!(patched(&world, game(PREFABS, without).progress("Stats")).of::<Stats>(hero), world.of(hero));
    Ok(())
}

#[test]
fn misspelt_progress_fails_the_build() {
    let error = |of, field| game("", "").progress_field(of, field).build().unwrap_err().to_string();
    assert!(error("Stats", "glod").ends_with("did you mean `gold`?"));
    assert!(error("Stat", "gold").ends_with("did you mean `Stats`?"));
    assert!(error("Stats", "gold.coins").contains("unknown field `coins`"));
}

#[test]
fn what_start_hooks_work_out_follows_and_no_spawn_or_effect_is_repeated() -> Result {
    let mut world = start(&game(PREFABS, r#"(prefab: "ground")"#));
    let (ground, later) = (
        world.actors::<Ground>().next().unwrap(),
        game(PREFABS, r#"(), (prefab: "ground", controllers: [Ground(width: 30)])"#),
    );
    let wider = patched(&world, &later);
    assert_eq!((wider.of(ground), wider.actors::<Marker>().len()), (Ok(&Reach { constructed: 60, begun: 90 }), 1));
    assert_eq!(wider.of::<Ground>(ground)?.marker, world.of::<Ground>(ground)?.marker);

    assert_eq!(world.take_effects().len(), 1);
    world.edit(|cx| cx.of_mut::<Reach>(ground).map(|reach| reach.begun = 1))?;
    world.reload(&later.build()?)?;
    assert_eq!(world.take_effects().len(), 0);
    assert_eq!(world.of(ground), Ok(&Reach { constructed: 60, begun: 1 }));
    Ok(())
}

#[test]
fn what_the_start_of_an_added_actor_does_to_another_is_done_once() -> Result {
    let town = |deposits| {
        game("", &format!(r#"(name: "bank", controllers: [Stats]), {}"#, "(controllers: [Deposit]),".repeat(deposits)))
    };
    let world = patched(&start(&town(1)), &town(3));
    assert_eq!(world.of::<Stats>(world.find("bank")?)?.gold, 3);
    Ok(())
}

#[test]
fn a_prefab_that_cannot_start_in_an_empty_world_follows_all_the_same() -> Result {
    let town = |speed| {
        game(
            &format!(r#""saver": (controllers: [Deposit, Stats(speed: {speed})])"#),
            r#"(name: "bank", controllers: [Stats])"#,
        )
    };
    let mut world = start(&town(1));
    let saver = world.edit(|cx| cx.spawn(Spawn::prefab("saver")))?;
    assert_eq!(patched(&world, &town(2)).of::<Stats>(saver)?.speed, 2);
    Ok(())
}

#[test]
fn controllers_come_and_go_with_their_prefab_but_not_against_play() -> Result {
    let (plain, shielded) = (game(PREFABS, HERO), game(&PREFABS.replace("[Spot, Stats", "[Shield, Spot, Stats"), HERO));
    let mut world = patched(&start(&plain), &shielded);
    let hero = world.find("hero")?;
    assert_eq!(logged(&world), ["shield began"]);
    assert_eq!(logged(&patched(&world, &plain)), ["shield RemovedFromWorld"]);

    world.edit(|cx| cx.remove::<Shield>(hero))?;
    assert!(
        !patched(&world, &game(&faster().replace("[Spot, Stats", "[Shield, Spot, Stats"), HERO)).has::<Shield>(hero)
    );
    Ok(())
}

#[test]
fn a_script_that_a_patch_adds_is_constructed() -> Result {
    let world = start(&game("", r#"(name: "it", controllers: [Reach])"#));
    let world = patched(&world, &game("", r#"(name: "it", controllers: [Ground(width: 2), Reach])"#));
    assert_eq!(world.of(world.find("it")?), Ok(&Reach { constructed: 4, begun: 6 }));
    Ok(())
}

#[test]
fn a_life_span_keeps_the_time_that_it_has_run() -> Result {
    let spark = |span: &str| game("", &format!(r#"(name: "spark", {span})"#));
    let mut world = start(&spark("life_span: 1"));
    (0..30).for_each(|_| world.step(&Inputs::new()));
    let left = |span| patched(&world, &spark(span)).life_span(world.find("spark").unwrap());
    assert_eq!(["life_span: 3", ""].map(left), [Some(secs(2.5)), None]);
    Ok(())
}

#[test]
fn migrations_come_first_and_nothing_is_applied_twice() -> Result {
    fn tenfold(stats: &mut Value) -> Result {
        let old: Stats = stats.to()?;
        *stats = Value::of(&Stats { speed: 10 * old.speed, health: 10 * old.health, ..old })?;
        Ok(())
    }
    fn edit_tenfold(cx: &mut WorldCx) -> Result {
        cx.actors::<Stats>().try_for_each(|actor| cx.rewrite(actor, "Stats", tenfold)?)
    }
    let mut world = start(&game(PREFABS, HERO));
    let hero = world.find("hero")?;
    world.edit(|cx| cx.of_mut::<Stats>(hero).map(|stats| stats.health = 3))?;
    for speed in [900, 1400] {
        let later = || game(&PREFABS.replace("speed: 90, health: 10", &format!("speed: {speed}, health: 200")), HERO);
        for app in [
            later().save_version(2, |it| it.migration("Stats", tenfold)),
            later().save_version(2, |it| it.edit(edit_tenfold)),
        ] {
            assert_eq!(loaded(&world, app).0.of(hero), Ok(&Stats { speed, health: 30, gold: 0 }));
        }
    }
    Ok(())
}

#[test]
fn a_deferred_spawn_and_an_edited_world_follow_too() -> Result {
    let mut world = start(&game(PREFABS, ""));
    let ground = world.edit(|cx| cx.spawn(Spawn::prefab("ground").deferred()))?;
    let wider = PREFABS.replace("width: 10", "width: 20");
    let mut world = patched(&world, &game(&wider, ""));
    world.edit(|cx| cx.init(ground));
    assert_eq!(world.of(ground), Ok(&Reach { constructed: 40, begun: 60 }));

    let edited = World::builder(&game(PREFABS, r#"(prefab: "ground")"#).build()?).edited();
    let edited = patched(&edited, &game(&wider, r#"(prefab: "ground")"#));
    assert_eq!(edited.of(edited.actors::<Reach>().next().unwrap()), Ok(&Reach { constructed: 40, begun: 0 }));
    Ok(())
}
