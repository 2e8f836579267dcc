//! Saves of the first version, in the game as it has been patched since.
//!
//! The patch moved every room, renamed four, put the vault at another door and a bridge before the king, retuned the
//! items and the king, gave him a third phase, and gave heroes a `Magnet`. It needed no declaration.
//!
//! Each save is from `run --seed 4 --autopilot`, and three more players joined before the last.

use callboard::{files, import::Atlas};
use keep::{items::total, talk};

use crate::support::*;

/// Opens a save, and checks what holds of each: where the party is, and that the patch has reached its heroes.
#[track_caller]
fn open(name: &str, tick: u64, room: &str) -> World {
    let path = format!("{}/tests/fixtures/{name}-1.save", env!("CARGO_MANIFEST_DIR"));
    let (world, report) = files::read(path, |bytes| World::from_bytes_with_report(&APP, bytes)).unwrap();
    assert_eq!((world.tick(), room_name(&world), report.doubtful_matches().len()), (tick, room, 0));
    let bounds = APP.service::<Atlas>().unwrap().area(room).unwrap().bounds();
    for hero in world.actors::<Hero>() {
        assert!(bounds.contains(world.world_position(hero).unwrap()));
        assert!(world.controllers(hero).any(|name| name == "Magnet"));
    }
    assert!(bounds.contains(world.world_position(world.find("party").unwrap()).unwrap()));
    assert_eq!(total(&world, |item| item.speed).unwrap(), 88);
    world
}

fn items(world: &World) -> Vec<&str> {
    bag(world).items.iter().map(String::as_str).collect()
}

fn spots(world: &World, tag: &str) -> Vec<[f32; 2]> {
    here(world, tag).map(|actor| spot(world, actor).round().into()).collect()
}

/// How many actors with each tag the party would find if it went to a room now.
fn revisited<const N: usize>(world: &World, room: &str, tags: [&str; N]) -> [usize; N] {
    let mut world = world.clone();
    let (hero, bounds) = (hero(&world), APP.service::<Atlas>().unwrap().area(room).unwrap().bounds());
    world.edit(|cx| cx.set_world_position(hero, bounds.center())).unwrap();
    for _ in 0..2 {
        world.step(&Inputs::new());
    }
    assert_eq!(room_name(&world), room);
    tags.map(|tag| here(&world, tag).count())
}

#[test]
fn a_save_from_pushing_a_crate_keeps_it_where_it_was_in_the_renamed_room() {
    let world = open("crates", 1960, "Pantry");
    assert_eq!((items(&world), bag(&world).coins), (vec!["charm", "sword"], 8));
    assert_eq!(spots(&world, "crate"), [[116.0, 72.0], [248.0, 152.0]]);
    assert_eq!(revisited(&world, "Yard", ["foe", "Gate"]), [0, 0]);

    let mut home = TestWorld::with(&APP, |_| world.clone());
    let hero = hero(&home);
    put(&mut home, hero, 400.0, 128.0);
    put(home.run(2), hero, -20.0, 128.0);
    assert_eq!(spots(home.run(2), "crate"), [[232.0, 72.0], [248.0, 152.0]]);
    assert_eq!(home.of::<Health>(hero).unwrap().most, 12, "the charm has been made stronger");
    assert!(bag(&finish(world, 1, |_| {})).has("relic"));
}

#[test]
fn a_save_from_the_raft_rides_on_and_finds_the_vault_at_its_new_door() {
    let world = open("raft", 4260, "Ferry");
    assert_eq!(items(&world), ["charm", "iron_key", "sword"]);
    assert_eq!(revisited(&world, "Barracks", ["foe", "loot", "Pot"]), [0, 0, 5]);
    assert_eq!(revisited(&world, "Armoury", ["brittle"]), [2]);

    let (hero, raft) = (hero(&world), here(&world, "Raft").next().unwrap());
    let mut riding = TestWorld::with(&APP, |_| world.clone());
    let (start, aboard) = (spot(&world, raft), spot(&world, hero) - spot(&world, raft));
    riding.run(2);
    assert!((140.0..245.0).contains(&start.x) && aboard.abs().max_element() < 25.0, "{start} {aboard}");
    assert!((0.5..4.0).contains(&spot(&riding, raft).distance(start)));
    assert!((spot(&riding, hero) - spot(&riding, raft)).distance(aboard) < 2.0);
    assert!(bag(&finish(world, 1, |_| {})).has("relic"));
}

#[test]
fn a_save_from_a_talk_buys_at_the_new_price_and_the_moved_vault_stays_empty() {
    let world = open("talk", 10180, "Chapel");
    assert_eq!((talk::line(&world), bag(&world).coins), (Some("pedlar-hello"), 36));
    assert_eq!(revisited(&world, "Vault", ["loot", "Spikes"]), [0, 16]);
    assert_eq!(revisited(&world, "Armoury", ["foe", "brittle"]), [0, 0]);

    let mut change = None;
    finish(world, 1, |world| {
        if bag(world).has("whetstone") {
            change.get_or_insert(bag(world).coins);
        }
    });
    assert_eq!(change, Some(11));
}

#[test]
fn a_save_from_the_kings_first_phase_keeps_his_wounds_and_has_the_new_bridge_behind_it() {
    let mut world = open("proud", 13380, "Great_hall");
    let king = world.of::<Health>(world.tagged("boss").next().unwrap()).unwrap();
    assert!((king.lost, king.most) == (21, 120) && king_is_in(&world, "proud"));
    assert_eq!(revisited(&world, "Stair", ["foe", "Gate"]), [0, 0]);
    world.step(&Inputs::new());
    assert!(world.find("Bridge").is_ok() && world.find("Stair").is_err());

    let mut phases = Vec::new();
    finish(world, 1, |world| phases.extend(PHASES.into_iter().find(|phase| king_is_in(world, phase))));
    phases.dedup();
    assert_eq!(phases, PHASES);
}

#[test]
fn a_save_of_four_from_his_second_phase_goes_on_to_the_new_third() {
    let world = open("angry", 14020, "Great_hall");
    let mut wounds: Vec<_> = world.actors::<Hero>().map(|hero| world.of::<Health>(hero).unwrap().lost).collect();
    wounds.sort_unstable();
    assert_eq!(wounds, [3, 3, 3, 4]);
    assert_eq!(world.of::<Health>(world.tagged("boss").next().unwrap()).unwrap().lost, 81);

    let mut was_desperate = false;
    finish(world, 4, |world| was_desperate |= king_is_in(world, "desperate"));
    assert!(was_desperate);
}
