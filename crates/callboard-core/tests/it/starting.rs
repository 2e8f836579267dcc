//! The start of a life, along each path.

use crate::support::*;

const START_HOOKS: [&str; 8] =
    ["awake", "created", "construct", "init", "post_init", "scene_awake", "scene_start", "begin_play"];

fn actor(name: &str) -> Prefab {
    Prefab::new().named(name).with((A, S))
}

#[test]
fn a_spawn_starts_in_order() {
    let mut world = play();
    world.spawn("x", (A, S, B));
    world.expect(
        "*",
        "x S.awake, x A.awake, x B.awake
         x S.created, x S.construct
         x S.init, x A.init, x B.init, x S.post_init
         x S.scene_awake, x A.scene_awake, x B.scene_awake
         x S.scene_start, x A.scene_start, x B.scene_start
         x A.begin_play, x B.begin_play, x S.begin_play",
    );
}

#[test]
fn a_loaded_actor_gets_post_load_with_its_files_version() {
    let mut world = Play::new(cast().level("one", Level::new().version(7).place(actor("x"))).first_level("one"));
    world.expect(
        "*",
        "x S.awake, x A.awake, x S.post_load, x S.construct, x S.init, x A.init, x S.post_init
         x S.scene_awake, x A.scene_awake, x S.scene_start, x A.scene_start, x A.begin_play, x S.begin_play",
    );
    assert_eq!(world.var(world.the("x"), "version"), Ok(7));
}

#[test]
fn listeners_hear_of_a_spawn_between_scene_start_and_begin_play() {
    let mut world = play();
    let ear = world.spawn("ear", Ear);
    world.change(|cx| {
        let new = cx.spawn(Spawn::new(A).named("x"))?;
        cx.as_actor(ear, |cx| cx.subscribe::<Spawned>(new))?
    });
    world.expect("scene_start on begin_play", "x A.scene_start, ear Ear.on(callboard.Spawned), x A.begin_play");
}

#[test]
fn the_world_hears_of_spawns_and_ends_but_not_of_loads_or_parts() {
    data! { struct Census; }
    impl Controller for Census {
        fn describe(this: &mut Describe<Self>) {
            this.on(|_, event: &AnySpawned, cx| done(cx.set_tag(event.actor, "counted", true)));
            this.on(|_, event: &AnyEnded, cx| {
                let line = format!("{:?} {:?}", cx.name(event.actor), event.reason);
                note(cx, line)
            });
        }
    }
    let mut world = Play::new(cast().controller::<Census>("Census").level("one", Level::new().place(actor("placed"))));
    world.make(Census);
    world.change(|cx| cx.add_level("one"));
    let spawned = world.spawn("spawned", A);
    world.make(Spawn::new(A).part_of(spawned));
    assert_eq!(world.tagged("counted").as_slice(), [spawned]);
    world.destroy(spawned);
    assert_eq!(world.notes(), [r#"Some("spawned") Destroyed"#]);
}

#[test]
fn each_step_finishes_for_all_that_start_together_and_parents_come_first() {
    let level = Level::new().place(actor("p").child(actor("c"))).place(actor("q"));
    Play::new(cast().level("one", level).first_level("one")).expect(
        "*",
        "p S.awake, p A.awake, c S.awake, c A.awake, q S.awake, q A.awake
         p S.post_load, p S.construct, c S.post_load, c S.construct, q S.post_load, q S.construct
         p S.init, p A.init, p S.post_init, c S.init, c A.init, c S.post_init, q S.init, q A.init, q S.post_init
         p S.scene_awake, p A.scene_awake, c S.scene_awake, c A.scene_awake, q S.scene_awake, q A.scene_awake
         p S.scene_start, p A.scene_start, c S.scene_start, c A.scene_start, q S.scene_start, q A.scene_start
         p A.begin_play, p S.begin_play, c A.begin_play, c S.begin_play, q A.begin_play, q S.begin_play",
    );
}

#[test]
fn a_parent_starts_first_even_if_it_was_spawned_last() {
    let mut world = play();
    world.change(|cx| {
        let child = cx.spawn(Spawn::new(A).named("child"))?;
        let parent = cx.spawn(Spawn::new(A).named("parent"))?;
        cx.set_parent(child, parent)
    });
    world.expect("awake begin_play", "parent A.awake, child A.awake, parent A.begin_play, child A.begin_play");
}

#[test]
fn a_level_lists_a_service_and_its_user_in_either_order() {
    let service = Prefab::new().named("service").with((B, Health { points: 0 })).var("port", 80);
    let user = Prefab::new().named("user").with(A).handle_var("server", "service");
    for placements in [[service.clone(), user.clone()], [user, service]] {
        let mut level = Level::new();
        level.extend(placements);
        let mut world = Play::new(cast().level("one", level));
        world.on("user A.awake", |cx| {
            let service = cx.find("service")?;
            assert_eq!(cx.var(cx.me(), "server"), Ok(service));
            assert_eq!(cx.var(service, "port"), Ok(80));
            done(cx.of::<Health>(service))
        });
        world.on("service B.scene_awake", |cx| done(cx.get_mut::<Health>().map(|health| health.points = 9)));
        world.on("user A.scene_start", |cx| {
            assert_eq!(cx.of::<Health>(cx.find("service")?)?.points, 9);
            Ok(())
        });
        world.change(|cx| cx.open_level("one"));
    }
}

#[test]
fn a_new_actor_can_at_once_be_read_written_parented_and_subscribed_to() {
    let mut world = play();
    let maker = world.spawn("maker", A);
    world.once("maker A.simulate", |cx| {
        let new = cx.spawn(Spawn::new((B, Health { points: 1 })).named("new"))?;
        assert_eq!(cx.stage(new), Stage::Starting);
        cx.of_mut::<Health>(new)?.points += 1;
        cx.set_parent(new, cx.me())?;
        done(cx.subscribe::<Ping>(new))
    });
    world.on("new B.awake", |cx| {
        assert_eq!(cx.get::<Health>()?.points, 2);
        cx.emit(Ping);
        Ok(())
    });
    world.run(1).expect("on", "maker A.on(Ping)");
    assert_eq!(world.parent(world.the("new")), Some(maker));
}

#[test]
fn a_spawn_from_any_phase_is_drawn_that_frame_and_first_simulates_in_the_next_tick() {
    for hook in ["before_simulate", "simulate", "after_simulate"] {
        let mut world = play();
        world.make(A);
        world.once(&format!("A.{hook}"), |cx| done(cx.spawn(B)));
        world.run(1).render(Frame::new(0.0, 0.0));
        let of_b = |trace: Vec<String>| trace.into_iter().filter(|call| call.starts_with('B')).collect::<Vec<_>>();
        assert_eq!(of_b(world.trace())[4..], ["B.begin_play", "B.render", "B.after_render"]);
        assert_eq!(of_b(world.run(1).trace()), ["B.before_simulate", "B.simulate", "B.after_simulate"]);
    }
}

#[test]
fn an_actor_spawns_another_from_each_start_hook_and_each_gets_every_hook_once() {
    let mut world = play();
    for hook in START_HOOKS {
        world.on(&format!("first S.{hook}"), move |cx| done(cx.spawn(Spawn::new(S).named(hook))));
    }
    world.spawn("first", S);
    let own = START_HOOKS.map(|hook| format!("first S.{hook}"));
    let steps =
        [&START_HOOKS[..1], &START_HOOKS[1..3], &START_HOOKS[3..5]].into_iter().chain(START_HOOKS[5..].chunks(1));
    let others = steps.flat_map(|step| {
        START_HOOKS.into_iter().flat_map(move |name| step.iter().map(move |hook| format!("{name} S.{hook}")))
    });
    assert_eq!(world.trace(), own.into_iter().chain(others).collect::<Vec<_>>());
}

#[test]
fn a_deferred_spawn_stops_after_created_and_holds_back_only_its_descendants() {
    let mut world = play();
    let held = world.change(|cx| {
        let held = cx.spawn(Spawn::new(S).named("held").deferred())?;
        cx.spawn(Spawn::new(S).named("child").parent(held))?;
        cx.spawn(Spawn::new(S).named("free"))?;
        cx.send(held, Ping);
        Ok(held)
    });
    let hooks = "created construct init begin_play on simulate";
    world.run(1).expect(
        hooks,
        "held S.created, child S.created, free S.created, free S.construct, free S.init, free S.begin_play
         free S.simulate",
    );
    assert_eq!(world.edit(|cx| [cx.init(held), cx.init(held)]), [true, false]);
    world.expect(
        hooks,
        "held S.construct, child S.construct, held S.init, child S.init, held S.begin_play, child S.begin_play
         held S.on(Ping)",
    );
    assert!(!world.edit(|cx| cx.init(held)));
    world.expect("*", "");
}

#[test]
fn a_child_that_leaves_a_deferred_parent_goes_on_starting() {
    let mut world = play();
    let held = world.make(Spawn::new(()).deferred());
    let child = world.make(Spawn::new(A).parent(held));
    world.expect("*", "A.awake").change(|cx| cx.set_parent(child, None));
    world.expect("*", "A.init, A.scene_awake, A.scene_start, A.begin_play");
}

#[test]
fn a_deferred_spawn_ends_if_its_caller_ends_first() {
    let mut world = play();
    world.on("caller A.begin_play", |cx| {
        cx.spawn(Spawn::new(S).named("waiting").deferred())?;
        let released = cx.spawn(Spawn::new(B).named("released").deferred())?;
        cx.init(released);
        Ok(())
    });
    let caller = world.spawn("caller", A);
    let waiting = world.the("waiting");
    world.forget().destroy(caller);
    world.expect("*", "caller A.end_play(Destroyed), caller A.clear");
    assert_eq!([waiting, world.the("released")].map(|actor| world.stage(actor)), [Stage::PendingKill, Stage::Playing]);
}

#[test]
fn an_actor_that_is_destroyed_before_it_starts_gets_no_hook() {
    let mut world = play();
    world.change(|cx| cx.spawn((S, A)).map(|actor| cx.destroy(actor)));
    world.expect("*", "");
}

/// The start of `(S, A, B)`, and the teardown that is owed after each of its calls.
fn starts_and_teardowns(reason: &str) -> impl Iterator<Item = (Vec<&'static str>, Vec<String>)> {
    let start: Vec<_> = "S.awake A.awake B.awake S.created S.construct S.init A.init B.init S.post_init S.scene_awake
        A.scene_awake B.scene_awake S.scene_start A.scene_start B.scene_start A.begin_play B.begin_play S.begin_play"
        .split_whitespace()
        .collect();
    (1..=start.len()).map(move |count| {
        let had = |who: &str, hook: &str| start[..count].contains(&&*format!("{who}.{hook}"));
        let ends = ["S", "B", "A"].into_iter().filter(|who| had(who, "begin_play"));
        let clears = ["S", "B", "A"].into_iter().filter(|who| had(who, "init")).map(|who| format!("{who}.clear"));
        let last = had("S", "init").then(|| "S.post_clear".into());
        (
            start[..count].to_vec(),
            ends.map(|who| format!("{who}.end_play({reason})")).chain(clears).chain(last).collect(),
        )
    })
}

#[test]
fn an_actor_that_is_destroyed_in_any_start_hook_gets_no_further_one() {
    for (start, teardown) in starts_and_teardowns("Destroyed") {
        let mut world = play();
        world.on(start[start.len() - 1], die).make((S, A, B));
        world.expect("*", &format!("{}, {}", start.join(","), teardown.join(",")));
    }
}

#[test]
fn any_start_hook_that_fails_or_panics_counts_as_having_run_and_the_actor_is_torn_down() {
    let ways: [fn(&mut Cx) -> Result; 2] = [fail, |_| panic!("no luck")];
    for (start, teardown) in starts_and_teardowns("FailedToStart") {
        for way in ways {
            let (mut world, last) = (play(), start[start.len() - 1]);
            let actor = world.on(last, way).make((S, A, B));
            assert!(world.fault().contains(last));
            world.expect("*", &format!("{}, {}", start.join(","), teardown.join(",")));
            assert_eq!(world.end_reason(actor), Some(EndReason::FailedToStart));
        }
    }
}

#[test]
fn a_failed_start_stops_no_other_actor_of_its_batch() {
    let mut world = play();
    world.on("A.init", fail).change(|cx| cx.spawn(A).and(cx.spawn(B)));
    world.fault();
    world.expect("init begin_play clear", "A.init, B.init, B.begin_play, A.clear");
}

#[test]
fn a_controller_that_begin_play_adds_hears_what_is_sent_after_that() {
    let mut world = play();
    world.on("A.begin_play", |cx| {
        let me = cx.me();
        cx.add(me, B)?;
        cx.send(me, Ping);
        Ok(())
    });
    world.make(A);
    world.expect("begin_play on", "A.begin_play, B.begin_play, A.on(Ping), B.on(Ping)");
}
