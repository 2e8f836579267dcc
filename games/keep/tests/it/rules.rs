//! One rule at a time, with scripted input.

use callboard::physics::RigidBody;
use keep::{
    BOMB, MOVE_X, MOVE_Y, SWORD,
    talk::{self, Answer},
};

use crate::support::*;

fn walk(world: &mut TestWorld, x: f32, y: f32, ticks: u32) {
    for (x, y, ticks) in [(x, y, ticks), (0.0, 0.0, 1)] {
        world.pad().set_axis(MOVE_X, x).and(world.pad().set_axis(MOVE_Y, y)).unwrap();
        world.run(ticks);
    }
}

#[test]
fn a_swing_hurts_once_in_its_hit_frame_and_only_ahead() {
    let mut world = at_peace("Hall");
    let hero = hero(&world);
    put(&mut world, hero, 190.0, 120.0);
    walk(&mut world, 1.0, 0.0, 2);
    let [ahead, behind] = [212.0, 172.0].map(|x| spawn(&mut world, "eye", x, 120.0));
    let whole = health(&world, ahead);
    assert_eq!(health(world.tap(SWORD).run(3), ahead), whole);
    world.run(30);
    assert_eq!([ahead, behind].map(|foe| health(&world, foe)), [whole - 2, whole]);
}

#[test]
fn a_foe_finds_its_way_round_a_hedge_and_those_of_other_rooms_stand_still() {
    let mut world = at_peace("Yard");
    let (hero, bat) = (hero(&world), world.tagged("Bat").next().unwrap());
    put(&mut world, hero, 192.0, 124.0);
    spawn(&mut world, "slime", 192.0, 84.0);
    let (whole, roost) = (health(&world, hero), spot(&world, bat));
    assert!(world.run_until(700, |world| health(world, hero) < whole) > 150);
    assert_eq!(spot(&world, bat), roost);
}

#[test]
fn a_room_that_comes_back_is_as_the_party_left_it() {
    let count = |world: &World| ["crate", "socket", "Socket_gate"].map(|tag| here(world, tag).count());
    assert_eq!(count(&at("Pantry")), [2, 2, 2]);

    // From the ferry, the crates' room is two doors back, and has been streamed out.
    let mut world = at("Ferry");
    assert!(world.run(1).find("Pantry").is_err());
    let hero = hero(&world);
    for _ in 0..2 {
        put(&mut world, hero, -20.0, 128.0);
        world.run(2);
    }
    assert_eq!((room_name(&*world), count(&world)), ("Pantry", [0, 0, 0]));
}

#[test]
fn a_crate_is_pushed_and_is_put_back_when_the_party_leaves() {
    let mut world = at_peace("Library");
    let (hero, it) = (hero(&world), here(&*world, "crate").min().unwrap());
    let (home, start) = (world.world_position(it).unwrap(), spot(&world, it));
    put(&mut world, hero, start.x - 14.0, start.y);
    walk(&mut world, 1.0, 0.0, 30);
    assert!(spot(&world, it).x > start.x + 10.0);
    put(&mut world, hero, 400.0, 128.0);
    assert_eq!(world.run(2).world_position(it), Ok(home));
}

#[test]
fn water_costs_half_a_heart_and_a_raft_carries_whoever_stands_on_it() {
    let mut world = at_peace("Ferry");
    let (hero, raft) = (hero(&world), here(&*world, "Raft").next().unwrap());
    let whole = health(&world, hero);
    put(&mut world, hero, 200.0, 50.0);
    world.run(20);
    assert!(health(&world, hero) == whole - 1 && spot(&world, hero).x < 32.0);

    let start = spot(&world, raft);
    put(&mut world, hero, start.x, start.y);
    world.run_until(300, |world| spot(world, raft).distance(start) > 50.0);
    assert!(spot(&world, hero).distance(spot(&world, raft)) < 2.0 && health(&world, hero) == whole - 1);
}

#[test]
fn a_thrown_bomb_bounces_off_a_wall_and_its_blast_spares_heroes() {
    let mut world = at_peace("Chapel");
    let hero = hero(&world);
    put(&mut world, hero, 330.0, 190.0);
    let whole = health(&world, hero);
    walk(world.tap(BOMB), 0.0, 1.0, 1);
    let bomb = world.actors::<RigidBody>().find(|&body| world.life_span(body).is_some()).unwrap();
    assert!(world.run(30).of::<RigidBody>(bomb).unwrap().velocity.y < -20.0);

    world.run_until(90, |world| world.life_span(bomb) < Some(secs(0.1)));
    let end = spot(&world, bomb);
    put(&mut world, hero, end.x, end.y);
    let eye = spawn(&mut world, "eye", end.x + 25.0, end.y);
    assert!(!world.run(30).is_alive(eye) && health(&world, hero) == whole);
}

#[test]
fn the_warden_gives_the_one_gift_that_is_chosen() {
    let mut world = at("warden-hello");
    for (answer, line) in [
        (1, Some("warden-story")),
        (7, Some("warden-story")),
        (0, Some("warden-gift")),
        (1, Some("warden-farewell")),
        (0, None),
    ] {
        world.pad().command(Answer(answer));
        assert_eq!(talk::line(&**world.run(2)), line);
    }
    assert!(bag(&world).has("boots") && !bag(&world).has("charm"));
    assert_eq!(talk::line(&**world.tap(SWORD).run(2)), Some("warden-again"));
}

#[test]
fn the_pedlar_sells_only_to_those_who_can_pay() -> Result {
    let price = at("Chapel").table::<keep::items::Item>()?.get("tonic")?.price;
    for (coins, line, left) in [(price - 1, Some("pedlar-poor"), price - 1), (price + 2, None, 2)] {
        let mut world = at("pedlar-hello");
        world.edit(|cx| cx.resource_mut::<Bag>().map(|bag| bag.coins = coins))?;
        world.pad().command(Answer(1));
        world.run(1);
        assert_eq!((talk::line(&*world), bag(&world).coins, bag(&world).has("tonic")), (line, left, line.is_none()));
    }
    Ok(())
}

#[test]
fn a_fallen_hero_gets_up_beside_a_friend_and_a_beaten_party_meets_the_king_afresh() -> Result {
    let fell = |world: &mut TestWorld, hero| {
        let now = world.time();
        world.edit(|cx| cx.of_mut::<Health>(hero).map(|health| (health.lost, health.hit_at) = (health.most, now)))
    };
    let mut world = at_peace("Hall");
    let first = hero(world.join(Player::new(1)).run(2));
    fell(&mut world, first)?;
    assert!(world.run_until(400, |world| health(world, first) > 0) > 300);

    let mut world = at("angry");
    let hero = hero(&world);
    fell(&mut world, hero)?;
    world.run_until(200, |world| health(world, hero) > 0);
    let kings: Vec<_> = here(&*world, "foe").map(|foe| world.of::<Health>(foe).unwrap().share()).collect();
    assert!(kings == [1.0] && spot(&world, hero).y > 200.0);
    world.run(60);
    assert!(king_is_in(&world, "asleep"));
    walk(&mut world, 0.0, -1.0, 60);
    assert!(king_is_in(&world, "proud"));
    Ok(())
}

#[test]
fn the_party_follows_whoever_leaves_the_room_and_a_fifth_player_waits_for_a_hero() {
    let mut world = at_peace("Hall");
    for seat in 1..5 {
        world.join(Player::new(seat));
    }
    let last = world.run(2).possessed(Player::new(3)).next().unwrap();
    put(&mut world, last, 192.0, 240.0);
    world.run(2);
    assert_eq!((room_name(&*world), world.actors::<Hero>().len()), ("Yard", 4));
    assert!(world.actors::<Hero>().all(|hero| spot(&world, hero).distance(vec2(192.0, 16.0)) < 8.0));
    assert_eq!(world.effects::<callboard::SaveGame>().len(), 1);
    assert_eq!(world.leave(Player::new(1)).run(2).possessed(Player::new(4)).len(), 1);
}

#[test]
fn what_is_dropped_comes_to_a_hero_who_is_near() {
    let mut world = at_peace("Chapel");
    let hero = hero(&world);
    put(&mut world, hero, 190.0, 128.0);
    let [near, far] = [220.0, 120.0].map(|x| spawn(&mut world, "gem", x, 128.0));
    let coins = bag(&world).coins;
    world.run(30);
    assert_eq!((world.is_alive(near), world.is_alive(far), bag(&world).coins), (false, true, coins + 5));
}

#[test]
fn a_bolt_ends_at_a_wall_on_any_side() {
    let mut world = at_peace("Great_hall");
    let bolts = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|way| {
        let bolt = spawn(&mut world, "bolt", 140.0, 70.0);
        world.edit(|cx| cx.of_mut::<Body>(bolt).unwrap().velocity = 300.0 * way);
        bolt
    });
    world.run(60);
    assert!(bolts.iter().all(|&bolt| !world.is_alive(bolt)));
}
