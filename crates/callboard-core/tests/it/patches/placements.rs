//! Placements and parts that a patch adds, removes, moves and reorders.

use super::*;

const HERO: &str = r#"(prefab: "hero"),"#;
const EXIT: &str = r#"(name: "exit"),"#;

#[test]
fn a_traveller_is_not_placed_twice_when_what_was_listed_before_it_comes_or_goes() {
    let (coin, torch) = (row("coin", [1]), row("torch", [2]));
    for hero in [HERO, r#"(persistent: true, controllers: [Stats]),"#] {
        for (before, torches) in [(String::new(), 0), (format!("{torch}{coin}"), 1)] {
            for is_away in [false, true] {
                let mut world = start(&game(PREFABS, &format!("{coin}{hero}{EXIT}")));
                let heroes: Vec<_> = world.actors::<Stats>().collect();
                if is_away {
                    world.edit(|cx| cx.open_level("b")).unwrap();
                }
                let mut world = patched(&world, &game(PREFABS, &format!("{before}{hero}{EXIT}")));
                world.edit(|cx| cx.open_level("a")).unwrap();
                assert_eq!(world.actors::<Stats>().as_slice(), heroes);
                assert_eq!((world.named("exit").len(), world.actors::<Marker>().len()), (1, torches));
            }
        }
    }
}

#[test]
fn an_added_placement_starts_and_a_removed_one_drops_no_loot() {
    let world = start(&game(PREFABS, &row("coin", [0, 100])));
    let more = patched(&world, &game(PREFABS, &row("coin", [200, 100, 0])));
    assert_eq!((coins(&more), logged(&more)), (vec![0, 100, 200], &["coin began".to_owned()][..]));
    let fewer = patched(&world, &game(PREFABS, &row("coin", [100])));
    assert_eq!((at(&fewer, 100), logged(&fewer)), (at(&world, 100), &["coin RemovedFromWorld".to_owned()][..]));
}

#[test]
fn a_collected_coin_stays_collected_however_its_row_is_reordered_nudged_or_shifted() {
    let mut world = start(&game(PREFABS, &row("coin", [0, 100, 200])));
    collect(&mut world, 100);
    let cases: [(&[i32], &[i32]); 5] = [
        (&[200, 0, 100], &[0, 200]),
        (&[100, 200], &[200]),
        (&[900, 203, 96, 5], &[5, 203, 900]),
        (&[70, 170, 270], &[70, 270]),
        (&[0, 200, 900], &[0, 200]),
    ];
    for (places, left) in cases {
        assert_eq!(coins(&patched(&world, &game(PREFABS, &row("coin", places.iter().copied())))), left, "{places:?}");
    }
}

#[test]
fn a_match_by_nearness_alone_is_reported_and_a_sure_one_is_not() {
    let mut world = start(&game(PREFABS, &row("coin", [0, 100])));
    collect(&mut world, 100);
    let doubts =
        |prefabs: &str, places| loaded(&world, &game(prefabs, &row("coin", places))).1.doubtful_matches().to_vec();
    assert_eq!(doubts(PREFABS, [104, 0]), ["level `a`: #1.1, which stays destroyed, is taken to be its node 0 `coin`"]);
    assert_eq!(doubts(PREFABS, [100, 0]), [""; 0]);
    assert_eq!(doubts(&PREFABS.replace("[Coin, Spot]", "[Coin, Spot, Stats(gold: 5)]"), [100, 0]), [""; 0]);
}

#[test]
fn of_two_that_are_alike_the_one_that_is_left_is_the_destroyed_one() {
    for nth in 0..2 {
        let mut world = start(&game(PREFABS, &row("coin", [7, 7])));
        let coin = world.actors::<Coin>().nth(nth).unwrap();
        world.edit(|cx| cx.destroy(coin));
        assert_eq!(coins(&patched(&world, &game(PREFABS, &row("coin", [7])))), [0; 0]);
    }
}

#[test]
fn a_name_beats_nearness_and_two_names_are_two_placements() {
    let coin = |name: &str, x: i32| format!(r#"(prefab: "coin", name: "{name}", controllers: [Spot(at: ({x}, 0))]),"#);
    let mut world = start(&game(PREFABS, &(coin("west", 0) + &coin("east", 100))));
    collect(&mut world, 0);
    let left = |placements: String| coins(&patched(&world, &game(PREFABS, &placements)));
    assert_eq!(left(coin("west", 100) + &coin("east", 0)), [0]);
    assert_eq!(left(coin("north", 5) + &coin("east", 100)), [5, 100]);
    assert_eq!(left(coin("renamed", 0) + &coin("east", 100)), [100]);
}

#[test]
fn a_renamed_prefab_or_a_new_group_brings_no_coin_back() {
    let mut world = start(&game(PREFABS, &row("coin", [0, 100])));
    collect(&mut world, 0);
    let renamed = patched(&world, &game(&PREFABS.replace("coin", "penny"), &row("penny", [100, 0])));
    assert_eq!((coins(&renamed), logged(&renamed).len()), (vec![100], 0));
    let grouped =
        patched(&world, &game(PREFABS, &format!(r#"(name: "hoard", children: [{}])"#, row("coin", [0, 100]))));
    assert_eq!((coins(&grouped), grouped.parent(at(&world, 100))), (vec![100], grouped.find("hoard").ok()));
}

#[test]
fn many_nudged_coins_are_each_still_themselves() {
    let mut world = start(&game(PREFABS, &row("coin", (0..600).map(|nth| nth * 100))));
    (0..600).step_by(2).for_each(|nth| collect(&mut world, nth * 100));
    let nudged = |nth: i32| nth * 100 + 1 + nth % 7;
    let world = patched(&world, &game(PREFABS, &row("coin", (2..600).rev().map(nudged))));
    assert_eq!(coins(&world), (3..600).step_by(2).map(nudged).collect::<Vec<_>>());
}

#[test]
fn a_removed_placement_stays_if_play_has_possessed_reparented_or_carried_it_off() -> Result {
    let mut world = start(&game(PREFABS, &format!("{HERO}{}", row("coin", [1, 2, 3, 4, 5]))));
    world.step(Inputs::new().join(Player::FIRST));
    let ([possessed, pocketed, kept, shelf], hero) = ([1, 2, 3, 4].map(|x| at(&world, x)), world.find("hero")?);
    let vase = world.edit(|cx| -> Result<Actor> {
        cx.possess(Player::FIRST, possessed)?;
        cx.set_parent(pocketed, hero)?;
        cx.set_persistent(kept, true)?;
        Ok(cx.spawn(Spawn::new(Marker).parent(shelf))?)
    })?;
    let later = patched(&world, &game(PREFABS, HERO));
    assert_eq!((coins(&later), later.is_alive(vase), later.parent(vase)), (vec![1, 2, 3], true, None));

    world.edit(|cx| cx.open_level("b"))?;
    let later = patched(&world, &game(PREFABS, EXIT));
    assert_eq!((coins(&later), later.is_alive(hero), later.named("exit").len()), (vec![2, 3], true, 0));
    Ok(())
}

#[test]
fn what_a_start_hook_put_under_a_removed_placement_goes_with_it() {
    let world = start(&game(PREFABS, r#"(prefab: "ground")"#));
    assert_eq!((world.actor_count(), patched(&world, &game(PREFABS, "")).actor_count()), (2, 0));
}

#[test]
fn each_copy_of_a_level_follows_under_its_own_anchor_and_they_share_their_travellers() -> Result {
    let mut world = start(&game(PREFABS, &format!("{HERO}{}", row("coin", [1]))));
    let anchor =
        world.edit(|cx| cx.spawn(Marker).and_then(|anchor| cx.add_level_under("a", anchor).map(|_| anchor)))?;
    let prefabs = PREFABS.replace("persistent: true,", r#"persistent: true, parts: [(name: "hat")],"#);
    let later = game(&prefabs, &format!(r#"{}{HERO} (name: "pet", persistent: true)"#, row("coin", [2, 1])));
    let mut world = patched(&world, &later);
    assert_eq!((coins(&world), world.children(anchor).count()), (vec![1, 1, 2, 2], 2));
    world.edit(|cx| cx.open_level("a"))?;
    assert_eq!(["hero", "hat", "pet"].map(|name| world.named(name).len()), [1; 3]);
    Ok(())
}

#[test]
fn handles_and_links_lead_to_what_the_patch_adds() -> Result {
    let lever =
        |to: &str| format!(r#"(name: "lever", controllers: [Switch(target: Link("{to}"), exit: Link("{to}"))]),"#);
    let world = start(&game(PREFABS, &format!("{}{EXIT}", lever("exit"))));
    let gate = r#"(name: "gate", controllers: [Switch(target: Link("lever"))]),"#;
    let later = patched(&world, &game(PREFABS, &format!("{gate}{EXIT}{}", lever("gate"))));
    let (lever, gate) = (world.find("lever")?, later.find("gate")?);
    let switch = later.of::<Switch>(lever)?;
    assert_eq!([switch.target, later.follow(switch.exit.as_ref().unwrap())], [Some(gate); 2]);
    assert_eq!(later.of::<Switch>(gate)?.target, Some(lever));
    Ok(())
}

#[test]
fn a_spawn_gains_and_loses_parts_but_not_one_that_play_destroyed() -> Result {
    let tank = |parts: &[&str]| {
        let parts: String = parts.iter().map(|name| format!(r#"(name: "{name}"),"#)).collect();
        game(&format!(r#""tank": (parts: [{parts}])"#), "")
    };
    let mut world = start(&tank(&["gun", "lamp", "horn"]));
    let actor = world.edit(|cx| cx.spawn(Spawn::prefab("tank")))?;
    world.edit(|cx| cx.find("gun").map(|gun| cx.destroy(gun)))?;
    let later = patched(&world, &tank(&["flag", "horn", "gun"]));
    assert!(later.children(actor).map(|part| later.name(part)).eq([Some("horn"), Some("flag")]));
    assert_eq!(later.find("horn"), world.find("horn"));
    Ok(())
}

#[test]
fn a_part_that_is_inserted_into_a_pooled_prefab_gets_no_other_parts_kept_value() -> Result {
    let cart = |parts: &[&str], limit: i32| {
        let part = |name| format!(r#"(name: "{name}", controllers: [Wear(limit: {limit})]),"#);
        game(&format!(r#""cart": (pool: (), parts: [{}])"#, parts.iter().map(part).collect::<String>()), "")
    };
    for is_idle in [true, false] {
        let mut world = start(&cart(&["wheel"], 5));
        let first = world.edit(|cx| cx.spawn(Spawn::prefab("cart")))?;
        let wheel = world.find("wheel")?;
        world.edit(|cx| cx.of_mut::<Wear>(wheel).map(|wear| wear.level = 3))?;
        world.edit(|cx| is_idle && cx.destroy(first));
        let mut world = patched(&world, &cart(&["axle", "wheel"], 8));
        world.edit(|cx| cx.destroy(first));
        world.edit(|cx| cx.spawn(Spawn::prefab("cart")))?;
        let wear = ["axle", "wheel"].map(|name| world.of::<Wear>(world.find(name).unwrap()).unwrap().clone());
        assert_eq!(wear, [Wear { level: 0, limit: 8 }, Wear { level: 3, limit: 8 }]);
    }
    Ok(())
}

#[test]
fn a_hook_that_fails_in_what_the_patch_adds_refuses_the_save() {
    let world = start(&game(PREFABS, ""));
    let later = game(PREFABS, "(controllers: [Deposit])").build().unwrap();
    let error = World::from_bytes(&later, &world.to_bytes().unwrap()).unwrap_err().to_string();
    assert!(error.contains("following the patch failed") && error.contains("Deposit.begin_play"), "{error}");
}

#[test]
fn a_placement_that_goes_from_one_group_to_another_is_still_itself() {
    let groups = |west: &str, east: &str| {
        game(PREFABS, &format!(r#"(name: "west", children: [{west}]), (name: "east", children: [{east}])"#))
    };
    let key = |x| format!(r#"(prefab: "coin", name: "key", controllers: [Spot(at: ({x}, 0))]),"#);
    let mut world = start(&groups(&(key(1) + &row("coin", [2, 3])), ""));
    let kept = at(&world, 3);
    collect(&mut world, 1);
    collect(&mut world, 2);
    let later = patched(&world, &groups("", &(key(9) + &row("coin", [2, 3]))));
    assert_eq!((coins(&later), later.parent(kept)), (vec![3], later.find("east").ok()));
}
