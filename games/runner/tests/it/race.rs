//! Pause, retry, and several players in one world.

use callboard::{Frame, Inputs, prelude::*};
use runner::{
    JUMP, PAUSE, RETRY,
    course::{Ground, Pickup},
    hero::*,
    race::{Race, Retry},
    score::Score,
};

use crate::support::*;

fn joining(seats: impl IntoIterator<Item = u8>) -> Inputs {
    let mut inputs = Inputs::new();
    seats.into_iter().for_each(|seat| _ = inputs.join(Player::new(seat)));
    inputs
}

/// A race in which the autopilot plays for `pilots`, this many ticks on.
fn race(app: &App, seats: &[u8], pilots: &[u8], ticks: u32) -> World {
    let mut world = World::new(app, 1);
    fly(&mut world, pilots, joining(seats.iter().copied()));
    go_on(&mut world, pilots, ticks);
    world
}

#[track_caller]
fn go_on(world: &mut World, pilots: &[u8], ticks: u32) {
    (0..ticks).for_each(|_| fly(world, pilots, Inputs::new()));
}

fn hero_in(world: &World, seat: u8) -> Actor {
    hero_of(world, Player::new(seat)).unwrap()
}

fn x_of(world: &World, seat: u8) -> f32 {
    world.world_position(hero_in(world, seat)).unwrap().x
}

/// How far ahead of a hero the middle of a player's view is.
fn view_ahead(world: &mut World, watcher: Option<u8>, seat: u8) -> f32 {
    world.render(Frame::new(0.0, 0.0).player(watcher.map(Player::new)));
    (world.local::<Viewport>().view.center.x - x_of(world, seat)).round()
}

#[test]
fn a_pause_holds_everything_until_it_is_pressed_again() -> Result {
    let mut world = running([flat()]);
    world.tap(JUMP).run(5).tap(PAUSE).run(2);
    let held = (feet(&world), world.resource::<Race>()?.elapsed);
    world.tap(JUMP).run(100);
    assert_eq!((feet(&world), world.resource::<Race>()?.elapsed), held);
    assert_shows(&mut world, "PAUSED");
    world.tap(PAUSE).run(60);
    assert_eq!(changes(&mut world), ["Run -> Jump", "Jump -> Run"]);
    Ok(())
}

#[test]
fn retry_starts_afresh_when_dead_or_paused_and_not_otherwise() {
    let mut world = running([flat(), place("coin", 150.0, -10.0), place("beetle", 300.0, 0.0)]);
    let first = hero(&world);
    assert_eq!(hero(world.tap(RETRY).run(2)), first);

    for dead in [true, false] {
        run_to(&mut world, 200.0);
        assert_eq!(score(&world).coins, 1);
        if dead {
            _ = until::<Dead>(&mut world)
        } else {
            _ = world.tap(PAUSE).run(2)
        }
        world.tap(RETRY).run(3);
        assert_eq!((state(&world), score(&world).points(), world.actors::<Pickup>().len()), ("Run", 0, 1));
        assert!(!world.is_paused() && feet(&world).x < 10.0);
    }
}

#[test]
fn eight_players_race_and_a_ninth_watches_the_leader() -> Result {
    let seats = [0, 1, 2, 3, 4, 5, 6, 7, 8];
    let mut world = race(&runner::app()?, &seats, &seats, 600);
    assert_eq!((runners(&world).count(), hero_of(&world, Player::new(8))), (8, None));
    for (watcher, watched) in [(Some(0), 0), (Some(3), 3), (Some(8), 7), (None, 7)] {
        assert_eq!(view_ahead(&mut world, watcher, watched), 130.0);
    }
    Ok(())
}

#[test]
fn each_player_can_take_a_coin_once() -> Result {
    let world = race(&app_with([flat(), place("coin", 400.0, -10.0)]), &[2, 5], &[2], 200);
    assert_eq!([2, 5].map(|seat| world.of::<Score>(hero_in(&world, seat)).unwrap().coins), [1, 1]);
    assert_eq!(world.actors::<Pickup>().len(), 0);
    Ok(())
}

#[test]
fn nobody_pauses_a_race_and_a_newcomer_ends_a_pause() {
    let mut world = running([flat()]);
    assert!(world.tap(PAUSE).run(2).is_paused());
    world.step(&joining([1]));
    assert!(!world.is_paused() && !world.tap(PAUSE).run(2).is_paused());
}

#[test]
fn a_player_who_is_out_watches_the_leader_and_can_rejoin() -> Result {
    let mut world = race(&runner::app()?, &[0, 1], &[1], 1200);
    assert!(world.is_in::<Dead>(hero_in(&world, 0)));
    assert_eq!(view_ahead(&mut world, Some(0), 1), 130.0);

    let leader = hero_in(&world, 1);
    world.step(Inputs::new().command(Player::FIRST, Retry));
    go_on(&mut world, &[0, 1], 300);
    assert_eq!((runners(&world).count(), hero_in(&world, 1)), (2, leader));
    assert!((0.0..1200.0).contains(&(x_of(&world, 1) - x_of(&world, 0))));
    assert_eq!(view_ahead(&mut world, Some(0), 0), 130.0);
    assert!(world.of::<Score>(hero_in(&world, 0))?.metres < 60, "only what it ran itself counts");
    Ok(())
}

#[test]
fn the_course_stays_under_a_hero_that_is_far_behind() -> Result {
    let mut world = race(&runner::app()?, &[0, 1], &[0, 1], 10);
    let straggler = hero_in(&world, 0);
    world.edit(|cx| cx.set_time_scale(straggler, 0.0))?;
    go_on(&mut world, &[1], 900);
    world.edit(|cx| cx.set_time_scale(straggler, 1.0))?;
    let grounds = world.actors::<Ground>().len();
    go_on(&mut world, &[0, 1], 900);
    assert!(runners(&world).count() == 2 && x_of(&world, 1) - x_of(&world, 0) > 2000.0);

    world.step(Inputs::new().leave(Player::FIRST));
    go_on(&mut world, &[1], 60);
    assert!(!world.is_alive(straggler) && world.actors::<Ground>().len() < grounds);
    Ok(())
}

#[test]
fn when_all_are_out_one_retry_or_several_restart_the_race_for_all() -> Result {
    for asking in [&[1][..], &[0, 1]] {
        let mut world = race(&runner::app()?, &[0, 1], &[0], 4);
        go_on(&mut world, &[], 600);
        assert_eq!(runners(&world).count(), 0);
        let mut inputs = Inputs::new();
        asking.iter().for_each(|&seat| _ = inputs.command(Player::new(seat), Retry));
        world.step(&inputs);
        go_on(&mut world, &[], 5);
        assert_eq!((runners(&world).count(), world.actors::<Hero>().len()), (2, 2));
        assert!(x_of(&world, 0) < 20.0);
    }
    Ok(())
}

#[test]
fn someone_who_joins_a_deserted_race_gets_the_title() -> Result {
    let mut world = race(&runner::app()?, &[0], &[0], 900);
    world.step(Inputs::new().leave(Player::FIRST));
    go_on(&mut world, &[], 60);
    world.step(&joining([4]));
    go_on(&mut world, &[], 60);
    assert!(world.is_in::<Ready>(hero_in(&world, 4)) && !world.resource::<Race>()?.begun);
    Ok(())
}

#[test]
fn random_comings_goings_and_keys_cause_no_fault_and_leave_everyone_one_hero() -> Result {
    let (app, mut dice) = (runner::app()?, callboard::Rng::new(1, 0));
    let (mut world, mut pads) = (World::new(&app, 1), [0; 3].map(|_| Pad::new(&app)));
    for _ in 0..4000 {
        let mut inputs = Inputs::new();
        for (pad, player) in pads.iter_mut().zip((0..).map(Player::new)) {
            match (world.players().any(|joined| joined == player), dice.chance(0.01)) {
                (true, true) => _ = inputs.leave(player),
                (false, true) => _ = inputs.join(player),
                (true, false) => {
                    pad.set(dice.pick(app.buttons()).unwrap().name(), dice.chance(0.2))?;
                    pad.sample(player, &mut inputs);
                }
                (false, false) => {}
            }
        }
        fly(&mut world, &[], inputs);
        assert!(world.players().all(|player| world.possessed(player).len() == 1), "at tick {}", world.tick());
        assert_eq!(world.actors::<Hero>().len(), world.players().count());
        assert!(!world.is_paused() || world.players().count() <= 1);
    }
    Ok(())
}
