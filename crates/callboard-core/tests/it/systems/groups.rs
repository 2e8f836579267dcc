//! Who is in a group, and when setups and teardowns run.

use super::*;

system!(Vitals, |this| {
    this.group(Group::of::<(Health, A)>().without::<B>())
        .setup(|_, cx| say(cx, format!("setup {}", cx.get::<Health>()?.points)))
        .teardown(|_, cx| say(cx, format!("teardown {}", cx.get::<Health>()?.points)))
});

#[test]
fn setup_comes_between_scene_start_and_begin_play_and_teardown_between_end_play_and_clear() {
    let mut play = play_with(Vitals);
    let x = play.spawn("x", (health(1), A));
    play.destroy(x);
    play.expect(
        "scene_start setup begin_play end_play teardown clear",
        "x A.scene_start, x It.setup, x A.begin_play, x A.end_play(Destroyed), x It.teardown, x A.clear",
    );
}

#[test]
fn an_actor_that_dies_as_it_starts_gets_a_whole_pair_or_nothing() {
    for (hook, notes) in [("A.init", &[][..]), ("A.scene_start", &[]), ("A.begin_play", &["setup 1 x", "teardown 1 x"])]
    {
        let mut play = play_with(Vitals);
        play.on(hook, die).spawn("x", (health(1), A));
        assert_eq!(play.notes(), notes, "{hook}");
    }
}

#[test]
fn an_actor_that_is_completed_and_destroyed_in_one_edit_is_never_seen() {
    let mut play = play_with(Vitals);
    let x = play.spawn("x", A);
    play.change(|cx| cx.add(x, health(1)).map(drop).map(|()| cx.destroy(x)));
    assert!(play.notes().is_empty());
}

#[test]
fn however_a_member_leaves_its_teardown_runs_once_and_reads_the_departing_values() {
    let ways: [fn(&mut Play, Actor); 6] = [
        |play, x| _ = play.change(|cx| cx.remove::<Health>(x)),
        |play, x| _ = play.change(|cx| cx.remove::<Health>(x).and(cx.remove::<A>(x))),
        |play, x| play.change(|cx| cx.add(x, B).map(drop)),
        |play, x| _ = play.destroy(x),
        |play, _| play.change(|cx| cx.set_system_on::<Vitals>(false)),
        |play, _| play.shut_down(EndReason::Quit),
    ];
    for leave in ways {
        let mut play = play_with(Vitals);
        let x = play.spawn("x", (health(1), A));
        play.change(|cx| set_health(cx, x, 7));
        leave(&mut play, x);
        assert_eq!(play.notes(), ["setup 1 x", "teardown 7 x"]);
        assert_eq!(play.members::<Vitals>().len(), 0);
        play.shut_down(EndReason::Quit);
        assert!(play.notes().is_empty());
    }
}

#[test]
fn an_actor_joins_when_it_loses_the_excluded_controller_that_it_gained_first() {
    let mut play = play_with(Vitals);
    let x = play.spawn("x", B);
    play.change(|cx| cx.add(x, A).map(drop));
    play.change(|cx| cx.add(x, health(3)).map(drop));
    assert!(play.notes().is_empty());
    play.forget().change(|cx| cx.remove::<B>(x));
    play.expect("end_play clear setup", "x B.end_play(Destroyed), x B.clear, x It.setup");
    assert_eq!(play.members::<Vitals>().as_slice(), [x]);
}

#[test]
fn a_late_controller_is_initialised_before_a_system_sees_it() {
    let mut play = play_with(Vitals);
    let x = play.spawn("x", health(1));
    play.forget().change(|cx| cx.add(x, A).map(drop));
    play.expect("init scene_start setup begin_play", "x A.init, x A.scene_start, x It.setup, x A.begin_play");
}

#[test]
fn a_replaced_controller_is_torn_down_with_its_old_value_and_set_up_with_the_new() {
    let mut play = play_with(Vitals);
    let x = play.spawn("x", (health(1), A));
    play.change(|cx| cx.remove::<Health>(x).map(|_| _ = cx.add(x, health(2))));
    assert_eq!(play.notes(), ["setup 1 x", "teardown 1 x", "setup 2 x"]);
}

#[test]
fn a_deferred_spawn_joins_only_once_it_is_let_go_on() {
    let mut play = play_with(Vitals);
    let x = play.make(Spawn::new((health(1), A)).named("x").deferred());
    play.change(|cx| cx.set_system_on::<Vitals>(false));
    play.change(|cx| cx.set_system_on::<Vitals>(true));
    assert!(play.notes().is_empty());
    play.edit(|cx| cx.init(x));
    assert_eq!(play.notes(), ["setup 1 x"]);
}

#[test]
fn a_part_is_a_member_by_its_own_controllers() {
    let mut play = play_with(Vitals);
    let tank = play.spawn("tank", health(9));
    play.make(Spawn::new((health(2), A)).named("turret").part_of(tank));
    play.destroy(tank);
    assert_eq!(play.notes(), ["setup 2 turret", "teardown 2 turret"]);
}

#[test]
fn a_setup_that_destroys_its_actor_leaves_no_timer_subscription_or_half_pair_behind() {
    fn wire<S>(_: &mut S, cx: &mut Cx) -> Result {
        cx.every(secs(0.1), Ping)?;
        cx.subscribe::<Ping>(cx.find("beacon")?)?;
        say(cx, "setup")
    }
    fn declare<S: System>(this: &mut DescribeSystem<S>) -> &mut DescribeSystem<S> {
        this.group(Group::of::<Health>()).setup(wire).teardown(|_, cx| say(cx, "teardown"));
        this.react_to_actor(Trigger::event::<Ping>(), |_, cx| say(cx, "ping"))
    }
    system!(First, |this| declare(this));
    system!(Killer, |this| declare(this).setup(|_, cx| die(cx)).setup(wire));
    system!(Last, |this| declare(this));
    let mut play = Play::new(cast().system("First", First).system("Killer", Killer).system("Last", Last));
    let beacon = play.spawn("beacon", ());
    play.spawn("x", health(1));
    play.expect("setup teardown", "x First.setup, x Killer.setup, x Killer.setup, x Killer.teardown, x First.teardown")
        .forget();
    // The slot's next occupant is no member, and inherits nothing.
    play.run(2).spawn("y", ());
    play.change(|cx| cx.as_actor(beacon, |cx| cx.emit(Ping)));
    assert!(play.run(30).notes().is_empty());
}

#[test]
fn a_members_timers_and_subscriptions_end_when_it_leaves_though_it_lives_on() {
    system!(Poison, |this| {
        this.group(Group::of::<Health>()).react_to_actor(Trigger::event::<Ping>(), |_, cx| say(cx, "ping"));
        this.setup(|_, cx| {
            cx.subscribe::<Ping>(cx.find("beacon")?)?;
            done(cx.every(cx.ticks(2), Ping))
        })
    });
    let mut play = play_with(Poison);
    let (beacon, x) = (play.spawn("beacon", ()), play.spawn("x", (health(1), A)));
    let emit = |play: &mut Play| play.change(|cx| cx.as_actor(beacon, |cx| cx.emit(Ping)));
    emit(play.run(2));
    assert_eq!(play.notes(), ["ping x", "ping x"]);
    play.change(|cx| cx.remove::<Health>(x));
    emit(play.forget().run(10));
    play.expect("on actor", "");
}

#[test]
fn a_predicate_is_asked_again_when_its_actor_is_written_to() {
    system!(Wounded, |this| {
        this.group(Group::of::<()>().when(|health: &Health| health.points < 5))
            .setup(|_, cx| say(cx, "wounded"))
            .teardown(|_, cx| say(cx, "healed"))
    });
    let mut play = play_with(Wounded);
    let x = play.spawn("x", health(9));
    for (points, notes) in [(6, &[][..]), (4, &["wounded x"]), (3, &[]), (8, &["healed x"]), (0, &["wounded x"])] {
        play.change(|cx| set_health(cx, x, points));
        assert_eq!(play.notes(), notes);
    }
}

#[test]
fn predicates_read_pairs_variables_and_tags() {
    system!(Picky, |this| {
        let group = Group::of::<()>().when_both(|health: &Health, keep: &Keep| health.points == keep.0 as i32);
        this.group(group.when_var("awake", |awake| *awake == Var::Bool(true)).tagged("foe")).setup(nothing)
    });
    let mut play = play_with(Picky);
    let x = play.spawn("x", (health(1), Keep(1)));
    let mut is_member_after = |change: &dyn Fn(&mut WorldCx) -> Result<(), Refusal>| {
        play.change(change);
        play.members::<Picky>().len() == 1
    };
    assert!(!is_member_after(&|cx| cx.set_var(x, "awake", true)));
    assert!(is_member_after(&|cx| cx.set_tag(x, "foe", true)));
    assert!(!is_member_after(&|cx| set_health(cx, x, 2)));
    assert!(is_member_after(&|cx| Ok(cx.of_mut::<Keep>(x).map(|keep| keep.0 = 2)?)));
    assert!(!is_member_after(&|cx| cx.set_var(x, "awake", false)));
    assert!(is_member_after(&|cx| cx.set_var(x, "awake", true)));
    assert!(!is_member_after(&|cx| cx.set_tag(x, "foe", false)));
}

data! { struct Census(u32); }

impl System for Census {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.starts_off().group(Group::of::<Health>());
        this.manual(|_, cx| done(cx.every(cx.ticks(1), Pong)), |_, _| Ok(())).react_to_event(|_, _: &Pong, _| Ok(()));
        this.setup(|census, _| Ok(()).map(|()| census.0 += 1)).teardown(nothing);
        this.react_to_group(Trigger::each_tick(Phase::Simulate), nothing);
    }
}

#[test]
fn a_system_that_comes_on_late_catches_up_and_one_that_goes_off_lets_go_of_everything() {
    let mut play = play_with(Census(0));
    play.spawn("x", health(1));
    play.spawn("y", health(1));
    play.run(1).expect("*", "");
    assert!(!play.is_system_on::<Census>());

    play.change(|cx| cx.set_system_on::<Census>(true));
    play.run(1).expect("*", "It.start, x It.setup, y It.setup, It.on(Pong), x It.group, y It.group");
    play.change(|cx| cx.set_system_on::<Census>(false));
    play.run(2).expect("*", "x It.teardown, y It.teardown, It.stop");
    assert_eq!(play.system::<Census>().unwrap().0, 2);
}

#[test]
fn switching_on_and_off_before_a_settle_point_does_nothing() {
    let mut play = play_with(Census(0));
    play.spawn("x", health(1));
    play.change(|cx| cx.set_system_on::<Census>(true).and(cx.set_system_on::<Census>(false)));
    play.run(1).expect("*", "");
}

#[test]
fn what_is_on_whom_it_has_set_up_and_its_data_are_state() {
    let mut play = play_with(Census(0));
    play.spawn("x", health(1));
    let off = play.snapshot();
    play.change(|cx| cx.set_system_on::<Census>(true));
    let on = play.snapshot();
    assert_ne!(on.checksum(), off.checksum());

    play.forget().restore(&off);
    play.run(1).expect("*", "");
    assert_eq!((play.is_system_on::<Census>(), play.system::<Census>().unwrap().0), (false, 0));
    play.restore(&on);
    play.run(1).expect("*", "It.on(Pong), x It.group");
    play.shut_down(EndReason::Quit);
    play.expect("*", "x It.teardown, It.stop");
}

#[test]
fn views_are_wired_first_then_setups_by_order_and_registration_and_all_stop_in_reverse() {
    fn manual<S: System>(this: &mut DescribeSystem<S>) -> &mut DescribeSystem<S> {
        this.manual(|_, _| Ok(()), |_, _| Ok(())).group(Group::of::<Health>()).teardown(nothing)
    }
    system!(Plain, |this| manual(this).order(-9));
    system!(Second, |this| manual(this).setup(nothing));
    system!(Third, |this| manual(this).setup(nothing));
    system!(First, |this| manual(this).setup(nothing).order(-1));
    system!(Viewer, |this| manual(this).order(9).setup(nothing).resolve_view(|_, _| Ok(()), |_, (), _| Ok(())));
    let mut app = cast();
    app.system("Plain", Plain).system("Second", Second).system("Third", Third);
    let mut play = Play::new(app.system("Viewer", Viewer).system("First", First));
    play.expect("*", "Viewer.start, First.start, Second.start, Third.start, Plain.start");
    play.spawn("x", health(1));
    play.expect("*", "x Viewer.view, x First.setup, x Second.setup, x Third.setup, x Viewer.setup");
    play.shut_down(EndReason::Quit);
    play.expect(
        "*",
        "x Plain.teardown, x Viewer.teardown, x Third.teardown, x Second.teardown, x First.teardown,
         x Viewer.remove_view, Plain.stop, Third.stop, Second.stop, First.stop, Viewer.stop",
    );
}

#[test]
fn systems_sleep_in_an_edited_world_and_set_up_its_played_copy_before_begin_play() {
    let mut app = cast();
    app.system("It", Vitals).level("yard", Level::new().place(Prefab::new().with(health(1)).with(A)));
    let app = app.first_level("yard").build().unwrap();
    let mut edited = Play(testing::TestWorld::with(&app, WorldBuilder::edited));
    edited.expect("setup", "");
    let mut played = Play(testing::TestWorld::with(&app, |world| world.play(&edited).unwrap()));
    played.expect("setup begin_play", "It.setup, A.begin_play");
}

#[test]
fn a_system_that_fails_goes_on_and_one_that_panics_is_switched_off_with_its_teardowns() {
    system!(Shaky, |this| {
        this.group(Group::of::<Health>()).teardown(|_, cx| say(cx, "teardown"));
        this.react_to_group(Trigger::each_tick(Phase::Simulate), |_, cx| match cx.get::<Health>()?.points {
            0 => fail(cx),
            1 => say(cx, "ran"),
            _ => panic!("too much"),
        })
    });
    let mut play = play_with(Shaky);
    let x = play.spawn("x", health(0));
    play.spawn("y", health(1));
    play.allow_faults().run(1);
    assert_eq!(play.fault(), format!("tick 1: x {x} It.group failed: no luck"));
    assert_eq!(play.notes(), ["ran y"]);

    play.change(|cx| set_health(cx, x, 2));
    assert_eq!(play.run(3).fault(), format!("tick 2: x {x} It.group panicked: too much"));
    assert_eq!(play.notes(), ["teardown x", "teardown y"]);
    assert!(!play.is_system_on::<Shaky>());
}

#[test]
fn a_declaration_that_cannot_work_is_refused_when_the_app_is_built() {
    data! { struct Stray; }
    impl Controller for Stray {}
    fn refusal(system: impl System) -> String {
        cast().system("It", system).build().unwrap_err().to_string()
    }
    system!(NoGroup, |this| this.setup(nothing));
    system!(Twice, |this| this.group(Group::of::<A>()).group(Group::of::<B>()));
    system!(Never, |this| this.react_to(Trigger::every(0, Phase::Simulate), |_, (), _| Ok(())));
    system!(Nobody, |this| this.group(Group::of::<A>().without::<(B, A)>()));
    system!(Unknown, |this| this.group(Group::of::<Stray>()));
    assert_eq!(refusal(NoGroup), "the system `It` is about members, but has no `.group(..)`");
    assert_eq!(refusal(Twice), "the system `It` declares two groups; make a system for each");
    assert_eq!(refusal(Never), "the system `It` has a trigger for every 0 ticks; ask for 1 or more");
    assert_eq!(refusal(Nobody), "the group of `It` both needs and leaves out `A`");
    assert!(refusal(Unknown).contains("add `.controller::<Stray>(..)`"));
}

#[test]
fn a_pass_visits_members_in_the_order_of_their_rows_however_few_they_are() {
    data! { struct Census(Vec<Actor>); }
    impl System for Census {
        fn describe(this: &mut DescribeSystem<Self>) {
            this.group(Group::of::<Health>().tagged("counted"));
            this.react_to_group(Trigger::each_tick(Phase::Simulate), |census, cx| {
                census.0.push(cx.me());
                Ok(())
            });
        }
    }
    let app = cast().system("Census", Census(Vec::new())).build().unwrap();
    for counted in [0, 1, 12, 400] {
        let (mut world, mut rng) = (World::new(&app, 0), Rng::new(counted, 0));
        world.edit(|cx| {
            (0..600).for_each(|_| _ = (cx.spawn(Health { points: 1 }), cx.spawn((Health { points: 1 }, Ear))))
        });
        // Endings move rows, so that they are no longer in the order of their slots.
        world.edit(|cx| cx.actors::<Health>().step_by(7).for_each(|actor| _ = cx.destroy(actor)));
        let all: Vec<Actor> = world.actors::<Health>().collect();
        for _ in 0..counted {
            let neighbours = all.iter().skip(rng.below(all.len() as u32) as usize).take(2);
            world.edit(|cx| neighbours.for_each(|&actor| cx.set_tag(actor, "counted", true).unwrap()));
        }
        world.step(&Inputs::new());
        let expected: Vec<Actor> = all.into_iter().filter(|&actor| world.has_tag(actor, "counted")).collect();
        assert_eq!(world.system::<Census>().unwrap().0, expected);
    }
}

#[test]
fn a_system_that_stops_ends_its_timers_and_subscriptions_on_actors_that_are_no_members() {
    data! { struct Visitor(Option<Timer>); }
    impl System for Visitor {
        fn describe(this: &mut DescribeSystem<Self>) {
            let start = |visitor: &mut Self, cx: &mut WorldCx| {
                let [host, other] = [cx.find("host")?, cx.find("other")?];
                visitor.0 = Some(cx.as_actor(host, |cx| cx.after(secs(9.0), Ping))??);
                Ok(cx.as_actor(other, |cx| cx.subscribe::<Ping>(host))??)
            };
            this.starts_off().manual(start, |_, _| Ok(())).react_to_event(|_, _: &Ping, _| Ok(()));
        }
    }
    let app = cast().system("Visitor", Visitor(None)).build().unwrap();
    let mut world = World::new(&app, 0);
    world.edit(|cx| ["host", "other"].map(|name| cx.spawn(Spawn::new(()).named(name)).unwrap()));
    world.edit(|cx| cx.set_system_on::<Visitor>(true)).unwrap();
    let timer = world.system::<Visitor>().unwrap().0.unwrap();
    let subscribes = |world: &World| {
        SavedWorld::read(&world.to_bytes().unwrap()).unwrap().to_text().unwrap().contains("subscribers")
    };
    for mut world in [World::from_bytes(&app, &world.to_bytes().unwrap()).unwrap(), world.clone(), world] {
        assert!(world.time_left(timer).is_some() && subscribes(&world));
        world.edit(|cx| cx.set_system_on::<Visitor>(false)).unwrap();
        assert!(world.time_left(timer).is_none() && !subscribes(&world));
    }
}
