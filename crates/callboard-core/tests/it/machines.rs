//! State machines.

use crate::support::*;

struct Body;
struct Mood;
impl MachineKind for Body {}
impl MachineKind for Mood {}

/// States whose hooks take cues. The actor's tags `stuck` and `shut` make them refuse.
macro_rules! states {
    ($($type:ident of $machine:ident: $describe:expr;)*) => {$(
        data! { struct $type(u32); }
        impl State for $type {
            type Machine = $machine;
            fn describe(this: &mut DescribeState<Self>) {
                let describe: fn(&mut DescribeState<Self>) -> &mut DescribeState<Self> = $describe;
                describe(this).on(|_, _: &Ping, cx| cue(cx, concat!(stringify!($type), ".on(Ping)")));
            }
            fn can_enter(&self, cx: &Cx) -> bool {
                !cx.has_tag(cx.me(), "shut")
            }
            fn can_exit(&self, cx: &Cx) -> bool {
                !cx.has_tag(cx.me(), "stuck")
            }
            fn enter(&mut self, cx: &mut Cx) -> Result {
                cue(cx, concat!(stringify!($type), ".enter"))
            }
            fn input(&mut self, _: &mut Input, cx: &mut Cx) -> Result {
                cue(cx, concat!(stringify!($type), ".input"))
            }
            fn update(&mut self, cx: &mut Cx) -> Result {
                cue(cx, concat!(stringify!($type), ".update"))
            }
            fn exit(&mut self, cx: &mut Cx) -> Result {
                cue(cx, concat!(stringify!($type), ".exit"))
            }
        }
    )*};
}

states! {
    Idle of Body: |this| this.from::<Hurt>().after(secs(0.05), |_| Some(Idle(0)));
    Run of Body: |this| this.from::<Idle>().when(|cx| cx.has_tag(cx.me(), "eager").then_some(Run(0)));
    Hurt of Body: |this| this.from::<Idle>().or::<Run>().on(|_: &Ping, cx| cx.has_tag(cx.me(), "soft").then_some(Hurt(0)));
    Dead of Body: |this| this.from_any().on(|_: &Ping, cx| cx.has_tag(cx.me(), "frail").then_some(Dead(0)));
    Calm of Mood: |this| this;
}

fn machines() -> Play {
    let mut app = cast();
    app.machine::<Body>("Body").state::<Idle>("Idle").state::<Run>("Run").state::<Hurt>("Hurt").state::<Dead>("Dead");
    Play::new(app.machine::<Mood>("Mood").state::<Calm>("Calm"))
}

/// An idle actor with these tags, and an empty trace.
fn idle(tags: &[&str]) -> (Play, Actor) {
    let mut world = machines();
    let actor = world.run(1).make(Machine::new(Idle(0)));
    world.forget().change(|cx| tags.iter().try_for_each(|tag| cx.set_tag(actor, tag, true)));
    (world, actor)
}

#[test]
fn the_first_state_is_entered_at_begin_play_and_the_last_is_left_first_at_the_end() {
    let mut world = machines();
    let actor = world.make((Machine::new(Idle(0)), S, A));
    world.change(|cx| cx.set_tag(actor, "stuck", true).map(|()| cx.destroy(actor)));
    world.expect(
        "begin_play enter exit end_play",
        "A.begin_play, S.begin_play, Idle.enter, Idle.exit, S.end_play(Destroyed), A.end_play(Destroyed)",
    );
}

#[test]
fn an_actor_runs_several_machines_and_any_hook_can_read_their_states() {
    let mut world = machines();
    let actor = world.make((Machine::new(Idle(0)), Machine::new(Calm(4))));
    world.forget().change(|cx| cx.change_state(actor, Run(7)));
    world.run(1).expect("*", "Body.transition(Idle -> Run), Idle.exit, Run.enter, Run.update, Calm.update");
    assert_eq!((world.state(actor), world.state(actor)), (Ok(&Run(7)), Ok(&Calm(4))));
    assert_eq!((world.is_in::<Idle>(actor), world.state_name::<Body>(actor)), (false, Some("Run")));
    assert_eq!(world.state::<Idle>(actor).unwrap_err().why(), Missing::NoController);
}

#[test]
fn a_change_is_exit_swap_enter() {
    let (mut world, actor) = idle(&[]);
    for hook in ["Idle.exit", "Run.enter"] {
        world.on(hook, |cx| {
            let state = cx.state_name::<Body>(cx.me());
            note(cx, state.unwrap())
        });
    }
    world.edit(|cx| {
        assert_eq!(cx.change_state(actor, Run(0)), Ok(StateChange::Queued));
        assert!(cx.is_in::<Idle>(actor));
    });
    assert_eq!(world.notes(), ["Idle", "Run"]);
}

#[test]
fn asking_for_the_current_type_of_state_does_nothing_and_re_entering_is_separate() {
    let (mut world, actor) = idle(&[]);
    assert_eq!(world.change(|cx| cx.change_state(actor, Idle(1))), StateChange::AlreadyThere);
    assert_eq!(world.expect("*", "").state(actor), Ok(&Idle(0)));
    world.change(|cx| cx.reenter_state(actor, Idle(2)));
    assert_eq!(world.expect("exit enter", "Idle.exit, Idle.enter").state(actor), Ok(&Idle(2)));
    world.change(|cx| cx.change_state(actor, Run(1)).and(cx.change_state(actor, Run(2))));
    assert_eq!(world.expect("exit enter", "Idle.exit, Run.enter").state(actor), Ok(&Run(1)));
}

#[test]
fn a_change_that_is_asked_for_on_input_is_updated_in_the_same_tick() {
    let (mut world, actor) = idle(&[]);
    world.on("Idle.input", |cx| done(cx.go(Run(0)))).change(|cx| cx.possess(Player::FIRST, actor));
    world.run(1).expect("*", "Idle.input, Body.transition(Idle -> Run), Idle.exit, Run.enter, Run.update");
}

#[test]
fn an_update_that_asks_for_a_change_is_told_what_any_other_hook_would_be() {
    let cases: [(Verb, &str, &str); 4] = [
        (|_, _| Ok(()), "Ok(AlreadyThere) Ok(Queued)", "Idle.exit, Run.enter"),
        (|cx, me| Ok(()).map(|()| _ = cx.destroy(me)), "Ok(Ended) Ok(Ended)", "Idle.exit"),
        (|cx, me| cx.set_enabled::<Machine<Body>>(me, false), "Err(()) Err(())", ""),
        (|cx, me| cx.remove::<Machine<Body>>(me).map(drop), "Err(()) Err(())", "Idle.exit"),
    ];
    for (first, answers, calls) in cases {
        let (mut world, actor) = idle(&[]);
        world.once("Idle.update", move |cx| {
            first(cx, actor)?;
            assert!(cx.go(Calm(0)) != Ok(StateChange::Queued), "it has no such machine");
            let line = format!("{:?} {:?}", cx.go(Idle(1)).map_err(drop), cx.go(Run(0)).map_err(drop));
            note(cx, line)
        });
        assert_eq!(world.run(1).expect("exit enter", calls).notes(), [answers]);
    }
}

#[test]
fn a_request_inside_enter_or_exit_waits_its_turn() {
    let (mut world, actor) = idle(&[]);
    world.on("Idle.exit", |cx| done(cx.go(Hurt(0)))).on("Run.enter", |cx| done(cx.go(Dead(0))));
    world.change(|cx| cx.change_state(actor, Run(0)));
    world.expect("exit enter", "Idle.exit, Run.enter, Run.exit, Hurt.enter, Hurt.exit, Dead.enter");
}

#[test]
fn a_request_to_a_machine_that_has_not_begun_waits_for_its_first_state() {
    for late in [false, true] {
        let mut world = machines();
        world.on("A.begin_play", move |cx| {
            let node = if late {
                cx.add(cx.me(), Machine::new(Idle(0))).map(drop).map(|()| cx.me())
            } else {
                cx.spawn(Machine::new(Idle(0)))
            };
            done(cx.change_state(node?, Run(0)))
        });
        world.make(A);
        world.expect("exit enter", "Idle.enter, Idle.exit, Run.enter");
    }
}

#[test]
fn an_endless_chain_stops_at_the_limit_and_names_its_states() {
    let (mut world, actor) = idle(&[]);
    world.on("Idle.enter", |cx| done(cx.go(Run(0)))).on("Run.enter", |cx| done(cx.go(Idle(0))));
    world.change(|cx| cx.change_state(actor, Run(0)));
    let fault = world.fault();
    assert!(
        fault.contains("1000 settle rounds")
            && fault.contains("state Idle for #0.1 in Run -> state Run for #0.1 in Idle -> and so on"),
        "{fault}"
    );
    world.forget().run(1).expect("*", "Idle.update");
}

#[test]
fn a_state_can_refuse_entry_or_exit_except_at_the_end_of_play() {
    for tag in ["shut", "stuck"] {
        let (mut world, actor) = idle(&[tag, "soft"]);
        world.change(|cx| cx.change_state(actor, Run(0)).map(|_| cx.send(actor, Ping)));
        world.expect("*", "Idle.on(Ping)").destroy(actor);
        world.expect("*", "Idle.exit");
    }
}

#[test]
fn an_event_goes_to_controllers_then_states_then_declared_transitions() {
    let mut world = machines();
    let actor = world.make((Machine::new(Idle(0)), A, Machine::new(Calm(0)), B));
    world.change(|cx| cx.set_tag(actor, "soft", true).map(|()| cx.send(actor, Ping)));
    world
        .expect("on transition", "A.on(Ping), B.on(Ping), Idle.on(Ping), Calm.on(Ping), Body.transition(Idle -> Hurt)");
}

#[test]
fn the_first_declared_transition_that_holds_wins_and_one_from_any_state_leaves_out_its_own() {
    let (mut world, actor) = idle(&["soft", "frail"]);
    for calls in ["Body.transition(Idle -> Hurt)", "Body.transition(Hurt -> Dead)", ""] {
        world.edit(|cx| cx.send(actor, Ping));
        world.expect("transition", calls);
    }
    let (mut world, actor) = idle(&["frail"]);
    world.edit(|cx| cx.send(actor, Ping));
    world.expect("transition", "Body.transition(Idle -> Dead)");
}

#[test]
fn a_guard_is_checked_when_its_transition_is_taken() {
    let (mut world, actor) = idle(&["soft"]);
    world.change(|cx| {
        cx.send(actor, Ping);
        cx.set_tag(actor, "soft", false)
    });
    world.expect("transition", "");
}

#[test]
fn a_transition_on_a_condition_is_taken_after_the_update() {
    let (mut world, actor) = idle(&[]);
    world.run(1).change(|cx| cx.set_tag(actor, "eager", true));
    world.run(2).expect("update enter", "Idle.update, Idle.update, Run.enter, Run.update");
}

#[test]
fn a_time_out_counts_from_the_latest_entry() {
    let (mut world, actor) = idle(&[]);
    world.change(|cx| cx.change_state(actor, Hurt(0)));
    world.run(2).change(|cx| cx.reenter_state(actor, Hurt(0)));
    assert_eq!(world.run_until(9, |world| world.is_in::<Idle>(actor)), 3);
}

#[test]
fn a_states_timers_and_subscriptions_end_when_it_is_left_and_its_actors_do_not() {
    let mut world = machines();
    let source = world.make(());
    world.on("Idle.enter", move |cx| done(cx.every(cx.ticks(1), Ping).and(cx.subscribe::<Ping>(source))));
    world.on("A.begin_play", |cx| done(cx.after(cx.ticks(2), Pong)));
    let actor = world.make((Machine::new(Idle(0)), A));
    world.run(1).change(|cx| cx.change_state(actor, Run(0)));
    world.change(|cx| cx.as_actor(source, |cx| cx.emit(Ping)));
    world.run(2).expect("on", "A.on(Ping), Idle.on(Ping), A.on(Pong)");
}

#[test]
fn an_exit_that_ends_the_actor_enters_nothing_and_is_not_repeated() {
    let (mut world, actor) = idle(&[]);
    world.on("Idle.exit", die).change(|cx| cx.change_state(actor, Run(0)));
    world.expect("exit enter", "Idle.exit");
    assert_eq!(world.change(|cx| cx.change_state(actor, Run(0))), StateChange::Ended);
}

#[test]
fn a_machine_that_is_removed_leaves_its_state() {
    let (mut world, actor) = idle(&["stuck"]);
    world.change(|cx| cx.remove::<Machine<Body>>(actor));
    world.run(1).expect("*", "Idle.exit");
    assert!(matches!(world.edit(|cx| cx.change_state(actor, Run(0))), Err(Refusal::Lookup(_))));
}

#[test]
fn a_view_follows_the_state_on_a_proxy_and_after_a_restore() {
    data! { struct Puppet; }
    impl Controller for Puppet {
        fn render(&self, cx: &mut RenderCx) -> Result {
            let state = cx.state_name::<Body>(cx.me());
            cx.view::<Vec<&str>>().extend(state);
            Ok(())
        }
    }
    let mut world = Play::new(machines().app().to_builder().controller::<Puppet>("Puppet"));
    let actor = world.make((Puppet, Machine::new(Idle(0))));
    world.predict_only(Some(Player::FIRST));
    let before = world.snapshot();
    world.change(|cx| cx.change_state(actor, Run(0)));
    world.render(Frame::new(0.0, 0.0));
    world.restore(&before);
    world.render(Frame::new(0.0, 0.0));
    assert_eq!(world.find_view::<Vec<&str>>(actor).unwrap(), &["Run", "Idle"]);
}
