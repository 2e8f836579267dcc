use callboard::{Inputs, LocalRunner, prelude::*, testing::TestWorld};
use swarm::{
    boss::{Boss, Hull},
    bullet::Bullet,
    fight::*,
    ship::*,
    *,
};

use crate::support::{app, *};

#[test]
fn nothing_happens_until_a_player_fires() {
    let mut world = TestWorld::new(&app());
    assert_eq!(world.run(120).actors::<Bullet>().len(), 0);
    assert_shows(&mut world, "S W A R M");
    world.tap(FIRE).run_until(70, |world| world.actors::<Bullet>().len() > 0);
    assert!(boss_is_in(&world, "bloom"));
    assert_shows(&mut world, "YOU  LIVES 5  BOMBS 3");
}

#[test]
fn a_ship_is_slower_with_focus_and_keeps_to_the_arena_and_off_the_boss() -> Result {
    let mut world = fighting(0.0);
    let fly = |world: &mut TestWorld, course: Vec2, ticks| -> Result<Vec2> {
        world.pad().set_axis(MOVE_X, course.x)?;
        world.pad().set_axis(MOVE_Y, course.y)?;
        let ship = ship(&**world);
        Ok(world.run(ticks).world_position(ship)?.round())
    };
    assert_eq!(fly(&mut world, Vec2::NEG_Y, 15)?, vec2(-420.0, 120.0 - SPEED / 4.0));
    assert_eq!(fly(world.press(FOCUS), Vec2::NEG_Y, 25)?, vec2(-420.0, 0.0));
    assert_eq!(fly(world.release(FOCUS), Vec2::X, 60)?, vec2(-KEEP_OUT, 0.0));
    assert_eq!(fly(&mut world, vec2(-1.0, 1.0), 200)?, vec2(-784.0, 434.0));
    Ok(())
}

#[test]
fn a_bullet_that_leaves_the_arena_goes_back_to_its_pool() {
    let mut world = fighting(0.0);
    let idle = world.idle_count("bullet");
    let bullet = bullet(&mut world, vec2(-75.0, 0.0), vec2(-600.0, 0.0));
    assert_eq!(world.idle_count("bullet"), idle - 1);
    assert_eq!(world.run_until(60, |world| !world.is_alive(bullet)), 31);
    assert_eq!(world.run(2).idle_count("bullet"), idle);
}

#[test]
fn a_hit_costs_one_life_and_stops_the_world_for_a_moment() -> Result {
    let mut world = fighting(0.0);
    let harmless = bullet(&mut world, Vec2::ZERO, Vec2::ZERO);
    assert!(!world.run(1).is_alive(harmless) && lives(&world) == 5, "a new ship is safe");

    world.run(150);
    let far = bullet(&mut world, vec2(0.0, -400.0), Vec2::X * 60.0);
    (0..3).for_each(|_| _ = bullet(&mut world, Vec2::ZERO, Vec2::ZERO));
    let held_at = world.run(1).world_position(far)?;
    assert_eq!((lives(&world), world.effects::<Explosion>().len()), (4, 1));
    assert_eq!(world.run(12).world_position(far)?, held_at);
    assert_eq!(world.run(1).world_position(far)?, held_at + Vec2::X);
    Ok(())
}

#[test]
fn a_bomb_sweeps_away_the_bullets_nearby_while_there_are_bombs() {
    let mut world = fighting(0.0);
    let far = bullet(&mut world, vec2(0.0, -300.0), Vec2::ZERO);
    let survived = [(); 4].map(|()| {
        let near = bullet(&mut world, vec2(0.0, -150.0), Vec2::ZERO);
        world.tap(BOMB).run(40).is_alive(near)
    });
    assert_eq!((survived, world.is_alive(far)), ([false, false, false, true], true));
}

#[test]
fn the_core_is_shielded_until_its_turrets_are_broken_and_breaking_it_wins() -> Result {
    let mut world = fighting(0.0);
    let core = boss(&*world);
    assert_eq!(turrets(&*world).len(), 6);
    world.edit(|cx| cx.actors::<Hull>().try_for_each(|hull| cx.of_mut::<Hull>(hull).map(|hull| hull.strength = 2)))?;

    world.press(FIRE).run_until(1200, |world| turrets(world).is_empty());
    assert!(boss_is_in(&world, "exposed") && world.find("shield").is_err());
    assert_eq!((world.of::<Hull>(core)?.damage, world.effects::<Explosion>().len()), (0, 6));

    let stray = bullet(&mut world, vec2(-300.0, 300.0), Vec2::ZERO);
    world.run_until(60, |world| matches!(fight(world), Fight::Over { won: true, .. }));
    assert_shows(&mut world, "VICTORY");
    assert!(!world.run(130).is_alive(core) && !world.is_alive(stray));
    Ok(())
}

#[test]
fn a_broken_turret_fires_no_more() {
    let bullets_with = |turrets_left: usize| {
        let mut world = fighting(0.01);
        world.edit(|cx| turrets(cx).into_iter().skip(turrets_left).for_each(|turret| _ = cx.destroy(turret)));
        world.run(215).actors::<Bullet>().len()
    };
    assert_eq!(bullets_with(6) - bullets_with(2), 4);
}

#[test]
fn the_last_life_loses_the_fight_and_a_retry_begins_afresh_even_in_the_hit_stop() {
    let mut world = fighting(0.05);
    world.run(90);
    change_ship(&mut world, |ship| (ship.lives, ship.safe_until) = (1, Time::ZERO));
    bullet(&mut world, Vec2::ZERO, Vec2::ZERO);
    assert!(matches!(fight(world.run(1)), Fight::Over { won: false, .. }) && boss_is_in(&world, "gloating"));
    assert_shows(&mut world, "SWARMED");

    world.tap(RETRY).run(2);
    assert_eq!((fight(&world), lives(&world), world.world_time_scale()), (Fight::Title, 5, 1.0));
    assert_eq!((world.actors::<Bullet>().len(), world.actors::<Ship>().len()), (0, 1));
}

#[test]
fn a_lone_player_can_pause_and_give_up() -> Result {
    let mut world = fighting(0.0);
    let bullet = bullet(&mut world, vec2(0.0, -100.0), Vec2::X * 60.0);
    let held_at = world.tap(PAUSE).run(2).world_position(bullet)?;
    assert_eq!(world.run(30).world_position(bullet)?, held_at);
    assert_shows(&mut world, "PAUSED");
    assert_ne!(world.tap(PAUSE).run(2).world_position(bullet)?, held_at);
    world.tap(PAUSE).run(2).tap(RETRY).run(2);
    assert_eq!((fight(&world), world.is_paused()), (Fight::Title, false));
    Ok(())
}

#[test]
fn a_third_player_watches_until_a_ship_is_free() {
    let (mut world, players) = (World::new(&app(), 0), [1, 2, 5].map(Player::new));
    players.into_iter().for_each(|player| world.step(Inputs::new().join(player)));
    assert_eq!(players.map(|player| ship_of(&world, player).is_some()), [true, true, false]);
    world.step(Inputs::new().leave(players[0]));
    assert_eq!(players.map(|player| ship_of(&world, player).is_some()), [false, true, true]);
    assert_eq!(world.fault_count(), 0);
}

#[test]
fn the_autopilot_wins_and_plays_again() -> Result {
    let mut runner = LocalRunner::new(World::new(&app(), 0));
    runner.set_autopilot(true)?;
    let mut next = |ticks, done: fn(Fight) -> bool| {
        (0..ticks).map(|_| (runner.tick().len(), fight(runner.world())).1).find(|&fight| done(fight))
    };
    let end = next(6000, |fight| matches!(fight, Fight::Over { .. }));
    assert!(matches!(end, Some(Fight::Over { won: true, .. })), "{end:?}");
    assert!(next(310, |fight| matches!(fight, Fight::On { .. })).is_some());
    assert_eq!(runner.world().fault_count(), 0);
    Ok(())
}

/// Time runs fast, so that a debug build gets there. Nothing hits the ship, as a hit-stop would end that.
#[test]
fn the_storm_has_twenty_thousand_bullets_in_the_air() -> Result {
    let mut world = fighting(0.0);
    world.edit(|cx| cx.set_enabled::<Collider>(ship(cx), false).and(cx.set_world_time_scale(30.0)))?;
    world.run_until(100, |world| boss_is_in(world, "storm"));
    world.edit(|cx| cx.of_mut::<Boss>(boss(cx)).map(|boss| boss.density = 1.0))?;
    let mut world = world.clone();
    (0..26).for_each(|_| world.step(&Inputs::new()));
    assert!(world.actors::<(Bullet, Collider)>().len() > 20_000 && world.fault_count() == 0);
    Ok(())
}
