//! Hit-stops and slow motion.

use crate::support::*;

/// A world with two actors that note their `dt`, in steps, in each tick.
fn timed() -> (Play, Actor, Actor) {
    let mut world = play();
    let (hero, orc) = (world.spawn("hero", A), world.spawn("orc", B));
    for call in ["A.simulate", "B.simulate"] {
        world.on(call, |cx| {
            let steps = cx.delta().as_secs_f64() / cx.ticks(1).as_secs_f64();
            note(cx, format!("{steps:.2}").trim_end_matches('0').trim_end_matches('.'))
        });
    }
    world.run(1).forget();
    (world, hero, orc)
}

/// Runs ticks, and gives each one's notes as `hero/orc`.
fn steps(world: &mut Play, ticks: u32) -> String {
    (0..ticks).map(|_| world.run(1).notes().join("/")).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_hit_stop_ends_by_itself_though_the_blow_killed_its_caller() {
    let (mut world, _, orc) = timed();
    world.on("B.on(Ping)", |cx| cx.slow_time(0.0, cx.ticks(3)).map_err(Error::from).and(die(cx)));
    world.edit(|cx| cx.send(orc, Ping));
    assert_eq!(steps(&mut world, 5), "0 0 0 1 1");
}

#[test]
fn of_overlapping_slowdowns_the_slowest_holds_and_the_set_scale_is_kept() {
    let (mut world, ..) = timed();
    world.change(|cx| cx.set_world_time_scale(2.0).and(cx.slow_time(0.25, cx.ticks(5))));
    assert_eq!(steps(&mut world, 1), "0.5/0.5");
    world.change(|cx| cx.slow_time(0.0, cx.ticks(2)).and(cx.slow_time(0.0, cx.ticks(1))));
    assert_eq!(steps(&mut world, 5), "0/0 0/0 0.5/0.5 0.5/0.5 2/2");
}

#[test]
fn an_actors_slowdown_holds_up_its_timers_and_its_children_and_no_other() {
    let (mut world, hero, orc) = timed();
    let timer = world.change(|cx| cx.as_actor(hero, |cx| cx.after(cx.ticks(9), Ping))?);
    world.change(|cx| cx.slow_time_of(hero, 0.0, cx.ticks(2)));
    assert_eq!(steps(&mut world, 3), "0/1 0/1 1/1");
    assert_eq!(world.time_left(timer), Some(world.ticks(8)));
    world.change(|cx| cx.set_parent(orc, hero).and(cx.slow_time_of(hero, 0.5, cx.ticks(1))));
    assert_eq!(steps(&mut world, 2), "0.5/0.5 1/1");
}

#[test]
fn in_a_pause_a_slowdown_neither_applies_nor_runs_out() {
    let (mut world, hero, _) = timed();
    world.change(|cx| cx.set_runs_while_paused(hero, true).and(cx.slow_time(0.0, cx.ticks(2))));
    assert_eq!(steps(&mut world, 1), "0/0");
    world.edit(|cx| cx.set_paused(true));
    assert_eq!(steps(&mut world, 3), "1 1 1");
    world.edit(|cx| cx.set_paused(false));
    assert_eq!(steps(&mut world, 2), "0/0 1/1");
}

#[test]
fn a_slowdown_is_state() {
    let (mut world, hero, _) = timed();
    world.change(|cx| cx.slow_time(0.5, cx.ticks(4)).and(cx.slow_time_of(hero, 0.0, cx.ticks(2))));
    let bytes = world.run(1).to_bytes().unwrap();
    world.run(9).forget().load(&bytes).unwrap();
    assert_eq!(steps(&mut world, 4), "0/0.5 0.5/0.5 0.5/0.5 1/1");
}

#[test]
fn a_factor_that_does_not_slow_is_refused() {
    for factor in [-0.1, 1.5, f32::NAN] {
        let refusal = play().edit(|cx| cx.slow_time(factor, secs(1.0))).unwrap_err();
        assert_eq!(refusal.to_string(), format!("time slows by a factor from 0 to 1, not {factor}"));
    }
}
