//! Timers.

use crate::support::*;

/// An actor that notes the tick of each `Ping`.
fn clock() -> (Play, Actor) {
    let mut world = play();
    let actor = world.make((A, B));
    world.on("B.on(Ping)", |cx| {
        let tick = cx.tick();
        note(cx, tick)
    });
    (world, actor)
}

/// Has the actor's `A` set a timer.
fn set(world: &mut Play, actor: Actor, set: impl FnOnce(&mut Cx) -> Result<Timer, Refusal>) -> Timer {
    world.change(|cx| cx.call(actor, |_: &mut A, cx| set(cx))?)
}

#[test]
fn a_wait_ends_on_the_first_later_tick_that_reaches_it() {
    for (seconds, tick) in
        [(0.0, "1"), (1.0 / 60.0, "1"), (0.017, "2"), (0.1, "6"), (f64::from(0.1_f32), "6"), (1.0, "60")]
    {
        let (mut world, actor) = clock();
        set(&mut world, actor, |cx| cx.after(secs(seconds), Ping));
        assert_eq!(world.run(70).notes(), [tick], "{seconds}");
    }
}

#[test]
fn a_wait_of_nothing_that_is_set_before_the_timers_ring_ends_in_the_next_tick() {
    let (mut world, actor) = clock();
    world.run(1).change(|cx| cx.possess(Player::FIRST, actor));
    assert_eq!(world.once("A.input", |cx| done(cx.after(Time::ZERO, Ping))).run(3).notes(), ["3"]);
}

#[test]
fn a_repeat_carries_its_remainder() {
    let (mut world, actor) = clock();
    set(&mut world, actor, |cx| cx.every(Time::from_millis(25), Ping));
    assert_eq!(world.run(6).notes(), ["2", "3", "5", "6"]);
    assert_eq!(world.run(594).notes().len(), 396);
}

#[test]
fn a_period_shorter_than_a_step_rings_several_times_in_it() {
    let (mut world, actor) = clock();
    set(&mut world, actor, |cx| cx.every(secs(1.0 / 150.0), Ping));
    assert_eq!(world.run(2).notes(), ["1", "1", "2", "2", "2"]);
    assert!(matches!(world.edit(|cx| cx.every(Time::ZERO, Ping)), Err(Refusal::Invalid(_))));
}

#[test]
fn ties_go_in_the_order_set() {
    let mut world = play();
    let [x, y, z] = ["x", "y", "z"].map(|name| world.spawn(name, A));
    set(&mut world, z, |cx| cx.after(cx.ticks(2), Ping));
    set(world.run(1), x, |cx| cx.every(cx.ticks(1).unscaled(), Ping));
    set(&mut world, y, |cx| cx.after(cx.ticks(1), Ping));
    world.run(1).expect("on", "z A.on(Ping), x A.on(Ping), y A.on(Ping)");
}

#[test]
fn a_timer_can_be_paused_and_asked_what_is_left() {
    let (mut world, actor) = clock();
    let timer = set(&mut world, actor, |cx| cx.after(cx.ticks(5), Ping));
    assert!(world.run(2).edit(|cx| cx.set_timer_paused(timer, true)));
    assert_eq!(world.run(10).time_left(timer), Some(world.ticks(3)));
    world.edit(|cx| cx.set_timer_paused(timer, false));
    assert_eq!(world.run(5).notes(), ["15"]);
    assert_eq!(world.time_left(timer), None);
}

#[test]
fn a_timer_can_be_cancelled_even_in_the_tick_in_which_it_is_due() {
    let mut world = play();
    let actor = world.make(A);
    set(&mut world, actor, |cx| cx.after(cx.ticks(1), Ping));
    let second = set(&mut world, actor, |cx| cx.after(cx.ticks(1), Pong));
    world.on("A.on(Ping)", move |cx| {
        assert!(cx.cancel(second));
        Ok(())
    });
    world.run(2).expect("on", "A.on(Ping)");
}

#[test]
fn a_stale_timer_handle_is_harmless() {
    let (mut world, actor) = clock();
    let stale = set(&mut world, actor, |cx| cx.after(cx.ticks(1), Ping));
    set(world.run(1), actor, |cx| cx.after(cx.ticks(1), Ping));
    for timer in [stale, Timer::default()] {
        let answers = world.edit(|cx| (cx.cancel(timer), cx.set_timer_paused(timer, true), cx.time_left(timer)));
        assert_eq!(answers, (false, false, None));
    }
    assert_eq!(world.run(1).notes(), ["1", "2"]);
}

#[test]
fn a_repeating_timer_whose_owner_ends_on_the_tick_it_is_due_never_fires_again() {
    let ways: [fn(&mut Play, Actor); 4] = [
        |world, _| _ = world.once("B.input", die),
        |world, _| _ = world.once("B.input", |cx| done(cx.remove::<A>(cx.me()))),
        |world, actor| world.edit(|cx| cx.set_life_span_of(actor, cx.ticks(1))),
        |world, actor| {
            world.once("B.on(Pong)", die);
            set(world, actor, |cx| cx.after(Time::ZERO, Pong));
        },
    ];
    for way in ways {
        let (mut world, actor) = clock();
        let timer = set(&mut world, actor, |cx| cx.every(cx.ticks(2), Ping));
        world.run(3).change(|cx| cx.possess(Player::FIRST, actor));
        way(&mut world, actor);
        assert_eq!((world.run(5).notes(), world.time_left(timer)), (vec!["2".into()], None));
    }
}

#[test]
fn a_timer_that_is_set_in_a_teardown_hook_is_not_left_behind() {
    let mut world = play();
    let actor = world.on("A.clear", |cx| done(cx.every(cx.ticks(1), Ping))).make((A, B));
    world.change(|cx| cx.remove::<A>(actor));
    world.run(2).change(|cx| cx.add(actor, A).map(drop));
    world.destroy(actor);
    world.run(2).expect("on", "");
}

#[test]
fn a_timer_that_the_host_sets_goes_to_the_world() {
    let (mut world, _) = clock();
    world.change(|cx| cx.after(cx.ticks(2), Ping));
    assert_eq!(world.run(3).notes(), ["2"]);
}
