//! The phases of a tick, their settle points, intervals, the game's pause and time scales.

use crate::support::*;

data! {
    struct Early;
    struct Late;
    struct Third;
    struct Menu;
    struct Sweep;
}

/// Notes how many steps' worth of time the hook was given.
fn note_steps(cx: &mut Cx) -> Result {
    let steps = cx.delta().as_secs_f64() * 60.0;
    assert_eq!(cx.dt(), cx.delta().as_secs_f32());
    note(cx, format!("{steps:.2}"))
}

macro_rules! simulating {
    ($($type:ident: $declare:expr;)*) => {$(
        impl Controller for $type {
            fn describe(this: &mut Describe<Self>) {
                let declare: fn(&mut Describe<Self>) -> &mut Describe<Self> = $declare;
                declare(this);
            }
            fn simulate(&mut self, cx: &mut Cx) -> Result {
                cue(cx, concat!(stringify!($type), ".simulate"))
            }
        }
    )*};
}

simulating! {
    Early: |this| this.order(-1);
    Late: |this| this.order(1);
    Third: |this| this.every(3);
    Menu: |this| this.while_paused().on(|_, _: &Ping, _| Ok(()));
}

impl System for Sweep {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.in_phase(Phase::Simulate, |_, _| Ok(()));
    }
}

fn ticking() -> AppBuilder {
    let mut app = cast();
    app.controller::<Late>("Late").controller::<Early>("Early").controller::<Third>("Third").controller::<Menu>("Menu");
    app
}

fn ping_myself(cx: &mut Cx) -> Result {
    cx.send(cx.me(), Ping);
    Ok(())
}

#[test]
fn a_phase_finishes_for_all_actors_before_the_next() {
    let mut world = play();
    world.spawn("x", A);
    world.spawn("y", A);
    world.forget().run(1).render(Frame::new(0.0, 0.0));
    world.expect(
        "*",
        "x A.before_simulate, y A.before_simulate, x A.simulate, y A.simulate, x A.after_simulate, y A.after_simulate
         x A.render, y A.render, x A.after_render, y A.after_render",
    );
}

#[test]
fn input_comes_before_timers_and_a_settle_point_follows_each_row() {
    let mut world = play();
    let actor = world.run(1).make((A, B));
    world.change(|cx| cx.possess(Player::FIRST, actor).and(cx.as_actor(actor, |cx| cx.after(Time::ZERO, Pong))?));
    for hook in ["A.input", "A.before_simulate", "A.simulate", "A.after_simulate"] {
        world.on(hook, ping_myself);
    }
    world.forget().run(1).expect(
        "*",
        "A.input, B.input, A.on(Ping), B.on(Ping), A.on(Pong), B.on(Pong)
         A.before_simulate, B.before_simulate, A.on(Ping), B.on(Ping)
         A.simulate, B.simulate, A.on(Ping), B.on(Ping)
         A.after_simulate, B.after_simulate, A.on(Ping), B.on(Ping)",
    );
}

#[test]
fn a_round_is_starts_then_events_then_teardowns_and_no_hook_runs_inside_a_verb() {
    let mut world = play();
    let (doomed, hearer) = (world.make(A), world.make(B));
    for hook in ["A.clear", "B.on(Ping)", "C.awake"] {
        world.on(hook, move |cx| note(cx, hook));
    }
    world.on("B.on(Ping)", |cx| done(cx.spawn(Keep(0)))).on("Keep.awake", |cx| note(cx, "next round"));
    world.edit(|cx| {
        cx.destroy(doomed);
        cx.send(hearer, Ping);
        cx.spawn(C).unwrap();
        note(cx, "returning").unwrap();
    });
    assert_eq!(world.notes(), ["returning", "C.awake", "B.on(Ping)", "A.clear", "next round"]);
}

#[test]
fn types_and_systems_run_by_order_and_then_by_registration() {
    let mut world = Play::new(ticking().system("Sweep", Sweep));
    world.make((Late, Menu, B, A, Early));
    let calls = "Early.simulate, A.simulate, B.simulate, Menu.simulate, Sweep.simulate, Late.simulate";
    world.run(1).expect("simulate", calls);
}

#[test]
fn the_order_among_actors_is_the_same_in_every_copy() {
    let mut world = play();
    let actors: Vec<_> = (0..20).map(|nth| world.spawn(&nth.to_string(), A)).collect();
    world.edit(|cx| actors.iter().step_by(3).for_each(|&actor| _ = cx.destroy(actor)));
    world.change(|cx| cx.add(actors[1], B).map(drop));
    let mut copy = Play(testing::TestWorld::with(world.app(), |copy| {
        let mut copy = copy.start();
        copy.clone_from(&world);
        copy
    }));
    assert_eq!(copy.run(1).trace(), world.forget().run(1).trace());
}

#[test]
fn a_controller_ticks_every_nth_step_with_the_time_since_its_last() {
    let mut world = Play::new(&ticking());
    let actor = world.on("Third.simulate", note_steps).make((Third, Early));
    world.run(3).expect("simulate", "Early.simulate, Early.simulate, Early.simulate, Third.simulate");
    world.run(1).change(|cx| cx.set_time_scale(actor, 0.5));
    assert_eq!(world.run(5).notes(), ["3.00", "2.00", "1.50"]);
}

#[test]
fn an_interval_can_be_changed_without_losing_time() {
    let mut world = play();
    let actor = world.on("A.simulate", note_steps).make(A);
    world.run(1).change(|cx| cx.set_interval::<A>(actor, 4));
    world.run(6).change(|cx| cx.set_interval::<A>(actor, 1));
    assert_eq!(world.run(3).notes(), ["1.00", "4.00", "3.00", "1.00", "1.00"]);
}

#[test]
fn an_interval_that_is_set_before_begin_play_overrides_the_types() {
    for (steps, notes) in [(1, &["1.00"; 4][..]), (2, &["2.00"; 2])] {
        let mut world = Play::new(&ticking());
        world
            .on("Third.simulate", note_steps)
            .change(|cx| cx.spawn(Third).and_then(|new| cx.set_interval::<Third>(new, steps)));
        assert_eq!(world.run(4).notes(), notes);
    }
}

#[test]
fn a_disabled_controller_gets_only_its_lifecycle_hooks() {
    let mut world = play();
    let actor = world.run(1).change(|cx| {
        let actor = cx.spawn(A)?;
        cx.set_enabled::<A>(actor, false).and(cx.possess(Player::FIRST, actor)).map(|()| actor)
    });
    world.edit(|cx| cx.send(actor, Ping));
    world.run(1).render(Frame::new(0.0, 0.0));
    world.destroy(actor);
    world.expect("*", "A.awake, A.init, A.scene_awake, A.scene_start, A.begin_play, A.end_play(Destroyed), A.clear");
}

#[test]
fn a_controller_stays_disabled_while_its_actor_gains_and_loses_others() {
    let mut world = play();
    let (other, actor) = (world.make((A, B)), world.make((A, B)));
    world.change(|cx| cx.set_enabled::<A>(actor, false).map(|()| cx.destroy(other)));
    world.run(1).change(|cx| cx.add(actor, C).map(drop));
    world.run(1).change(|cx| cx.remove::<B>(actor));
    world.run(1).expect("simulate", "B.simulate, B.simulate, C.simulate, C.simulate");
    world.change(|cx| cx.set_enabled::<A>(actor, true));
    world.run(1).expect("simulate", "A.simulate, C.simulate");
}

#[test]
fn a_controller_that_is_not_ticking_still_hears_events() {
    let mut world = play();
    let actor = world.make(A);
    world.forget().change(|cx| cx.set_ticking::<A>(actor, false).map(|()| cx.send(actor, Ping)));
    world.run(1).expect("*", "A.on(Ping)");
}

#[test]
fn in_the_games_pause_steps_go_on_but_only_what_is_marked_gets_hooks() {
    let mut world = Play::new(ticking().system("Sweep", Sweep));
    let (frozen, marked) = (world.run(1).spawn("frozen", (A, Menu)), world.spawn("marked", B));
    world.make(Spawn::new(C).named("below").parent(marked));
    world.change(|cx| {
        cx.set_paused(true);
        cx.possess(Player::FIRST, frozen).and(cx.possess(Player::FIRST, marked))?;
        cx.set_runs_while_paused(marked, true)
    });
    world.on("B.input", |cx| {
        let pressed = cx.input().pressed(JUMP);
        note(cx, pressed)
    });
    world.forget().press(JUMP);
    world.run(1).expect("input simulate", "marked B.input, marked B.simulate, below C.simulate, frozen Menu.simulate");
    assert_eq!((world.tick(), world.time(), world.notes()), (2, secs(1.0 / 60.0), vec!["true".into()]));
    assert!(World::clone(&world).is_paused());
}

#[test]
fn in_the_games_pause_only_what_is_marked_gets_time() {
    let mut world = Play::new(&ticking());
    let [frozen, marked] = ["frozen", "marked"].map(|name| world.spawn(name, A));
    let menu = world.spawn("menu", Menu);
    world.change(|cx| {
        cx.as_actor(frozen, |cx| cx.after(cx.ticks(2).unscaled(), Ping))??;
        cx.as_actor(marked, |cx| cx.after(cx.ticks(2), Ping))??;
        cx.call(menu, |_: &mut Menu, cx| cx.after(cx.ticks(2), Ping))??;
        cx.set_life_span_of(frozen, cx.ticks(3));
        cx.set_paused(true);
        cx.set_runs_while_paused(marked, true)
    });
    world.run(9).expect("on", "marked A.on(Ping), menu Menu.on(Ping)").edit(|cx| cx.set_paused(false));
    world.run(2).expect("on end_play", "frozen A.on(Ping)");
    world.run(1).expect("on end_play", "frozen A.end_play(LifeSpanExpired)");
}

#[test]
fn the_games_pause_stops_no_event_start_end_or_rendering() {
    let mut world = play();
    world.edit(|cx| cx.set_paused(true));
    let actor = world.on("S.begin_play", ping_myself).make(S);
    world.render(Frame::new(0.0, 0.0));
    world.destroy(actor);
    world.run(1).expect(
        "begin_play on render end_play finish_destroy",
        "S.begin_play, S.on(Ping), S.render, S.end_play(Destroyed), S.finish_destroy",
    );
}

#[test]
fn time_scales_multiply_down_the_hierarchy() {
    let mut world = play();
    let parent = world.on("A.simulate", note_steps).make(A);
    let child = world.make(Spawn::new(A).parent(parent));
    world.make(A);
    world.change(|cx| {
        cx.set_world_time_scale(0.5).and(cx.set_time_scale(parent, 0.5)).and(cx.set_time_scale(child, 3.0))
    });
    assert_eq!(world.run(1).notes(), ["0.25", "0.75", "0.50"]);
    world.change(|cx| cx.set_parent(child, None));
    assert_eq!(world.run(1).notes(), ["0.25", "1.50", "0.50"]);
}

#[test]
fn time_scales_stretch_timers_and_life_spans_unless_a_timer_asks_for_unscaled_time() {
    let ways: [Verb; 2] = [|cx, _| cx.set_world_time_scale(0.25), |cx, actor| cx.set_time_scale(actor, 0.25)];
    for slow_down in ways {
        let mut world = play();
        let actor = world.make(A);
        for hook in ["A.on(Ping)", "A.on(Pong)", "A.end_play"] {
            world.on(hook, move |cx| {
                let line = format!("{} {hook}", cx.tick());
                note(cx, line)
            });
        }
        world.change(|cx| {
            cx.set_life_span_of(actor, cx.ticks(5));
            cx.as_actor(actor, |cx| cx.after(cx.ticks(4), Ping).and(cx.after(cx.ticks(4).unscaled(), Pong)))?
        });
        world.run(2).change(|cx| slow_down(cx, actor));
        assert_eq!(world.run(20).notes(), ["4 A.on(Pong)", "10 A.on(Ping)", "14 A.end_play"]);
    }
}

#[test]
fn a_hit_stop_freezes_time_and_an_unscaled_timer_ends_it() {
    let mut world = play();
    let actor = world.on("A.simulate", note_steps).make(A);
    world.on("A.on(Pong)", |cx| done(cx.set_time_scale(cx.me(), 1.0)));
    let timer = world.change(|cx| {
        cx.set_time_scale(actor, 0.0)?;
        cx.as_actor(actor, |cx| cx.after(cx.ticks(3).unscaled(), Pong).and(cx.after(cx.ticks(9), Ping)))?
    });
    assert_eq!(world.run(4).notes(), ["0.00", "0.00", "1.00", "1.00"]);
    assert_eq!(world.time_left(timer), Some(world.ticks(8)));
}

#[test]
fn the_pause_scales_and_gameplay_culling_are_state() {
    let changes: [Verb; 6] = [
        |cx, _| {
            cx.set_paused(true);
            Ok(())
        },
        |cx, _| cx.set_world_time_scale(2.0),
        |cx, actor| cx.set_time_scale(actor, 2.0),
        |cx, actor| cx.set_culled(actor, Cull::Everything, true),
        |cx, actor| cx.set_culled(actor, Cull::Simulation, true),
        |cx, actor| cx.possess(Player::FIRST, actor),
    ];
    let mut world = play();
    let actor = world.run(1).spawn("x", A);
    let before = world.snapshot();
    for change in changes {
        world.change(|cx| change(cx, actor));
        assert_ne!(world.checksum(), before.checksum());
        world.restore(&before);
        world.forget().run(1).expect("*", "x A.before_simulate, x A.simulate, x A.after_simulate").restore(&before);
    }
}

#[test]
fn a_time_scale_that_makes_no_sense_is_refused() {
    for factor in [-1.0, f32::NAN, f32::INFINITY] {
        assert!(matches!(play().edit(|cx| cx.set_world_time_scale(factor)), Err(Refusal::Invalid(_))));
    }
}

#[test]
fn the_end_of_a_tick_comes_after_its_last_settle_point() {
    data! {
        struct Census(usize);
    }
    impl System for Census {
        fn describe(this: &mut DescribeSystem<Self>) {
            this.in_phase(Phase::AfterSimulate, |_, cx| done(cx.spawn(()))).at_end_of_tick(|census, cx| {
                census.0 = cx.actors::<()>().filter(|&actor| cx.stage(actor) == Stage::Playing).count();
                Ok(())
            });
        }
    }
    let mut world = World::new(&App::builder().system("Census", Census(0)).build().unwrap(), 0);
    world.step(&Inputs::new());
    assert_eq!(world.system::<Census>().unwrap().0, 1);
}
