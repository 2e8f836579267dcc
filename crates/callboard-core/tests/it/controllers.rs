//! Controllers and scripts: registering, requiring, asking about and looking up.

use crate::support::*;

data! {
    struct NeedsHealth;
    struct NeedsScript;
    struct OtherScript;
    struct Stranger;
}

impl Controller for NeedsHealth {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Health>();
    }
}

impl Controller for NeedsScript {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<S>();
    }
}

impl Script for OtherScript {}
impl Controller for Stranger {}

fn needy() -> AppBuilder {
    let mut app = cast();
    app.controller::<NeedsHealth>("NeedsHealth").controller::<NeedsScript>("NeedsScript");
    app.controller::<OtherScript>("OtherScript");
    app
}

const FULL: Health = Health { points: 10 };

#[test]
fn an_actor_is_an_ordered_list_of_controllers_with_one_of_each_type() {
    let mut world = play();
    let actor = world.make((B, FULL, A));
    world.change(|cx| cx.add(actor, C).map(drop));
    assert_eq!(world.controllers(actor).collect::<Vec<_>>(), ["B", "Health", "A", "C"]);
    assert_eq!(world.edit(|cx| cx.spawn((A, B, A))), Err(Refusal::DuplicateController("A")));
}

#[test]
fn plain_data_has_no_hooks() {
    let mut world = play();
    let actor = world.make(FULL);
    world.run(1).render(Frame::new(0.0, 0.0));
    world.destroy(actor);
    world.expect("*", "");
}

#[test]
fn an_actor_has_one_script_from_its_spawn_to_its_end() {
    let mut world = Play::new(&needy());
    let (scripted, plain) = (world.make(S), world.make(A));
    world.edit(|cx| {
        assert_eq!(cx.spawn((S, OtherScript)), Err(Refusal::TwoScripts("S", "OtherScript")));
        assert_eq!(cx.spawn(Spawn::new(S).part_of(plain)), Err(Refusal::MisplacedScript("S")));
        assert_eq!(cx.add(plain, S), Err(Refusal::MisplacedScript("S")));
        assert_eq!(cx.remove::<S>(scripted), Err(Refusal::MisplacedScript("S")));
    });
}

#[test]
fn registering_is_get_or_add_and_runs_no_hook() {
    let mut world = play();
    let actor = world.make(FULL);
    world.edit(|cx| {
        assert_eq!(cx.add(actor, Health { points: 1 }), Ok(&mut { FULL }));
        cx.add(actor, A).unwrap();
        cx.add(actor, A).unwrap();
        assert!(cx.has::<A>(actor) && !cx.is_controller_initialized::<A>(actor));
    });
    world.expect("*", "A.awake, A.init, A.scene_awake, A.scene_start, A.begin_play");
}

#[test]
fn a_controller_that_is_registered_before_post_init_is_initialised_in_that_pass() {
    for hook in ["S.awake", "A.awake", "S.created", "S.construct", "S.init", "A.init"] {
        let mut world = play();
        world.on(hook, |cx| done(cx.add(cx.me(), B))).make((S, A));
        world.expect(
            "awake init post_init begin_play",
            "S.awake, A.awake, S.init, A.init, B.awake, B.init, S.post_init, A.begin_play, B.begin_play, S.begin_play",
        );
        world.run(1).expect("simulate", "S.simulate, A.simulate, B.simulate");
    }
}

#[test]
fn a_controller_that_is_registered_by_the_first_hook_of_a_batch_misses_no_hook() {
    data! { struct Giver; }
    impl Controller for Giver {
        fn pool_spawned(&mut self, cx: &mut Cx) -> Result {
            cx.find("x").map_or(Ok(()), |other| done(cx.add(other, B)))
        }
    }
    let giver = Prefab::new().with(Giver).pooled(Pool::new());
    let mut world = Play::new(cast().controller::<Giver>("Giver").prefab("giver", giver));
    // From the second on, the world knows that a giver has no other hook to call.
    world.make(Spawn::prefab("giver"));
    world.change(|cx| cx.spawn(Spawn::prefab("giver")).and(cx.spawn(Spawn::new(C).named("x"))));
    world.expect("awake", "x C.awake, x B.awake");
}

#[test]
fn a_later_controller_gets_the_hooks_that_it_missed_at_the_next_settle_point() {
    for hook in ["S.post_init", "S.scene_awake", "S.scene_start", "S.begin_play"] {
        let mut world = play();
        world.on(hook, |cx| done(cx.add(cx.me(), B))).make(S);
        world.expect(
            "*",
            "S.awake, S.created, S.construct, S.init, S.post_init, S.scene_awake, S.scene_start, S.begin_play
             B.awake, B.init, B.scene_awake, B.scene_start, B.begin_play",
        );
    }
}

#[test]
fn a_controller_that_is_registered_in_a_phase_starts_after_it() {
    let mut world = play();
    world.once("A.simulate", |cx| done(cx.add(cx.me(), B))).make((A, C));
    world.forget().run(1).expect(
        "simulate begin_play after_simulate",
        "A.simulate, C.simulate, B.begin_play, A.after_simulate, B.after_simulate, C.after_simulate",
    );
}

#[test]
fn a_controller_from_a_level_file_a_prefab_or_code_is_initialised_once_and_cleared_once() {
    let level = r#"(format: 1, actors: [(name: "filed", controllers: [A]), (name: "fabbed", prefab: "thing")])"#;
    let mut app = cast();
    app.prefab("thing", Prefab::new().with(A)).level_file("one", Source::new("one.ron", level)).first_level("one");
    let mut world = Play::new(&app);
    let coded = world.spawn("coded", ());
    world.run(2).edit(|cx| cx.actors::<()>().for_each(|actor| _ = cx.add(actor, A).unwrap()));
    world.edit(|cx| [cx.find("filed"), cx.find("fabbed"), Ok(coded)].map(|actor| cx.destroy(actor.unwrap())));
    world.expect(
        "init clear",
        "filed A.init, fabbed A.init, coded A.init, filed A.clear, fabbed A.clear, coded A.clear",
    );
}

#[test]
fn unregistering_says_whether_it_was_there_and_ends_and_clears_it() {
    let mut world = play();
    let actor = world.make((A, B));
    let answers = world.forget().edit(|cx| {
        cx.send(actor, Ping);
        [cx.remove::<A>(actor), cx.remove::<A>(actor), cx.remove::<C>(actor)]
    });
    assert_eq!(answers, [Ok(true), Ok(false), Ok(false)]);
    world.expect("*", "B.on(Ping), A.end_play(Destroyed), A.clear");
    world.run(1).expect("simulate", "B.simulate");
}

#[test]
fn a_controller_that_is_unregistered_in_a_phase_loses_its_turn() {
    let mut world = play();
    world.on("A.simulate", |cx| done(cx.remove::<B>(cx.me()).and(cx.remove::<A>(cx.me())))).make((A, B));
    world.run(2).expect("simulate clear", "A.simulate, B.clear, A.clear");
}

#[test]
fn a_controller_that_is_unregistered_while_its_actor_starts_gets_only_the_hooks_that_pair() {
    for (hook, calls) in [
        ("A.awake", ""),
        ("A.init", ""),
        ("B.init", "B.init, B.clear"),
        ("A.begin_play", "B.init, B.clear"),
        ("B.begin_play", "B.init, B.begin_play, B.end_play(Destroyed), B.clear"),
    ] {
        let mut world = play();
        world.on(hook, |cx| done(cx.remove::<B>(cx.me()))).make((A, B));
        let mut trace = world.trace_of(&["init", "begin_play", "end_play", "clear"]);
        trace.retain(|call| call.starts_with('B'));
        assert_eq!(trace.join(", "), calls, "{hook}");
    }
}

#[test]
fn unregistering_and_registering_at_once_ends_the_old_and_starts_the_new() {
    let mut world = play();
    let actor = world.make(Keep(1));
    world.forget().change(|cx| cx.remove::<Keep>(actor).and_then(|_| cx.add(actor, Keep(2)).map(|new| new.0 += 1)));
    world.expect("init begin_play end_play clear", "Keep.end_play(Destroyed), Keep.clear, Keep.init, Keep.begin_play");
    assert_eq!(world.of(actor), Ok(&Keep(3)));
}

#[test]
fn a_controller_that_is_being_replaced_counts_as_there_during_the_old_ones_teardown() {
    let mut world = play();
    let actor = world.make(Keep(1));
    world.on("Keep.clear", |cx| {
        assert_eq!(cx.add(cx.me(), Keep(3))?.0, 2);
        Ok(())
    });
    world.change(|cx| cx.remove::<Keep>(actor).and_then(|_| cx.add(actor, Keep(2)).map(drop)));
    assert_eq!(world.of(actor), Ok(&Keep(2)));
}

#[test]
fn a_controller_that_is_unregistered_as_its_actor_ends_is_ended_once() {
    let mut world = play();
    let actor = world.make((A, B));
    world.change(|cx| cx.remove::<A>(actor).map(|_| cx.destroy(actor)));
    world.expect("end_play clear", "B.end_play(Destroyed), A.end_play(Destroyed), B.clear, A.clear");
}

#[test]
fn registering_on_an_ending_actor_is_refused() {
    let mut world = play();
    let actor = world.make(A);
    world.edit(|cx| {
        cx.destroy(actor);
        assert_eq!(cx.add(actor, B), Err(Refusal::NotAlive(actor)));
    });
}

#[test]
fn unregistering_what_another_requires_is_refused() {
    let mut world = Play::new(&needy());
    let actor = world.make((NeedsHealth, FULL));
    world.edit(|cx| {
        assert_eq!(cx.remove::<Health>(actor).unwrap_err().to_string(), "`NeedsHealth` requires `Health`");
        assert_eq!((cx.remove::<NeedsHealth>(actor), cx.remove::<Health>(actor)), (Ok(true), Ok(true)));
    });
}

#[test]
fn an_actor_ends_if_a_dropped_cascade_takes_a_controller_that_it_requires() {
    let mut world = Play::new(needy().limits(|limits| limits.settle_rounds = 1));
    let actor = world.make(FULL);
    world.change(|cx| {
        cx.remove::<Health>(actor)?;
        cx.add(actor, FULL)?;
        cx.add(actor, NeedsHealth).map(drop)
    });
    world.fault();
    assert_eq!(world.end_reason(actor), Some(EndReason::FailedToStart));
}

#[test]
fn a_spawn_a_prefab_or_an_addition_that_lacks_a_requirement_is_refused_by_name() {
    let mut world = Play::new(&needy());
    let bare = world.make(());
    let refusals = world.edit(|cx| {
        [cx.spawn(NeedsHealth).err(), cx.spawn((NeedsScript, OtherScript)).err(), cx.add(bare, NeedsHealth).err()]
    });
    let health = "`NeedsHealth` requires `Health`";
    assert_eq!(refusals.map(|refusal| refusal.unwrap().to_string()), [health, "`NeedsScript` requires `S`", health]);
    assert_eq!(world.actor_count(), 1);
    world.make((NeedsScript, S));

    let error = needy().prefab("ghost", Prefab::new().with(NeedsHealth)).build().unwrap_err();
    assert_eq!(error.to_string(), format!("prefab `ghost`: controllers: {health}"));
}

#[test]
fn a_controller_knows_its_owner_from_init_to_the_end_of_clear() {
    let mut world = play();
    for hook in ["A.init", "A.begin_play", "A.end_play", "A.clear"] {
        world.on(hook, |cx| {
            let line = format!("{:?} {}", cx.name(cx.actor()), cx.get::<Health>()?.points);
            note(cx, line)
        });
    }
    let actor = world.spawn("owner", (A, FULL));
    world.destroy(actor);
    assert_eq!(world.notes(), [r#"Some("owner") 10"#; 4]);
}

#[test]
fn one_can_ask_whether_an_actor_or_controller_is_initialised_or_cleared_and_for_its_stage() {
    let mut world = play();
    for hook in ["awake", "init", "post_init", "simulate", "end_play", "post_clear", "begin_destroy"] {
        world.on(&format!("S.{hook}"), move |cx| {
            let me = cx.me();
            let actor = (cx.is_initialized(me), cx.is_cleared(me));
            let controller = (cx.is_controller_initialized::<A>(me), cx.is_controller_cleared::<A>(me));
            let line = format!("{hook}: {:?} {actor:?} {controller:?}", cx.stage(me));
            note(cx, line)
        });
    }
    let actor = world.make((S, A));
    world.run(1).destroy(actor);
    assert_eq!(
        world.run(1).notes(),
        [
            "awake: Starting (false, false) (false, false)",
            "init: Starting (false, false) (false, false)",
            "post_init: Starting (true, false) (true, false)",
            "simulate: Playing (true, false) (true, false)",
            "end_play: Ending (true, false) (true, false)",
            "post_clear: Ending (false, true) (false, true)",
            "begin_destroy: PendingKill (false, true) (false, true)",
        ]
    );
    assert_eq!(world.stage(actor), Stage::Gone);
}

#[test]
fn a_mobs_hook_damages_a_neighbouring_mob() {
    data! { struct Mob { points: i32 } }
    impl Controller for Mob {
        fn simulate(&mut self, cx: &mut Cx) -> Result {
            for other in cx.actors::<Mob>() {
                if other != cx.me() {
                    cx.of_mut::<Mob>(other)?.points -= 1;
                    self.points += 10;
                }
            }
            Ok(())
        }
    }
    let mut world = Play::new(cast().controller::<Mob>("Mob"));
    let mobs = [0, 100].map(|points| world.make(Mob { points }));
    world.run(1);
    assert_eq!(mobs.map(|mob| world.of::<Mob>(mob).unwrap().points), [9, 109]);
}

#[test]
fn several_controllers_can_be_written_at_once_unless_one_is_named_twice() {
    let mut world = play();
    let [x, y] = [1, 2].map(|points| world.make((Health { points }, Keep(0))));
    world.edit(|cx| {
        let (first, second, keep) = cx.several_mut::<(Health, Health, Keep)>([x, y, x]).unwrap();
        std::mem::swap(first, second);
        keep.0 = 5;
        assert_eq!(cx.several_mut::<(Health, Health)>([x, x]).unwrap_err().why(), Missing::Running);
    });
    assert_eq!(
        (world.of(x), world.of(y), world.of(x)),
        (Ok(&Health { points: 2 }), Ok(&Health { points: 1 }), Ok(&Keep(5)))
    );
}

#[test]
fn a_hook_can_call_into_a_controller_with_that_ones_context() {
    let mut world = play();
    let (caller, callee) = (world.make(A), world.make((Keep(1), FULL)));
    world.on("A.simulate", move |cx| {
        cx.call(callee, |keep: &mut Keep, cx| {
            keep.0 += 1;
            assert_eq!((cx.me(), cx.get()), (callee, Ok(&FULL)));
            assert_eq!(cx.of::<A>(caller).unwrap_err().why(), Missing::Running);
            assert!(matches!(cx.call(caller, |_: &mut A, _| ()), Err(Refusal::Lookup(_))));
        })?;
        done(cx.of::<Keep>(callee))
    });
    assert_eq!(world.run(1).of(callee), Ok(&Keep(2)));
}

#[test]
fn a_failed_look_up_says_why() {
    let mut world = play();
    let gone = world.make(A);
    world.destroy(gone);
    world.make(A);
    world.on("A.simulate", move |cx| {
        let errors = [cx.of::<A>(gone).err(), cx.get::<B>().err(), cx.get_mut::<A>().err(), cx.get::<Stranger>().err()];
        errors.into_iter().flatten().try_for_each(|error| note(cx, format!("{:?}: {error}", error.why())))
    });
    assert_eq!(
        world.run(1).notes(),
        [
            "Gone: actor #0.1 is gone, and its `A` with it",
            "NoController: actor #1.1 has no `B`",
            "Running: the `A` of actor #1.1 is in use; inside its own hook, use `self`",
            "Unregistered: `Stranger` is not registered; add `.controller::<Stranger>(..)` to the app",
        ]
    );
}
