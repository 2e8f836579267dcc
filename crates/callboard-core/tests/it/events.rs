//! Events and subscriptions.

use crate::support::*;

data! {
    struct Numbered(u32);
    struct Logger;
    struct Unheard;
    struct Unknown;
}

impl Controller for Logger {
    fn describe(this: &mut Describe<Self>) {
        this.on(|_, event: &Numbered, cx| note(cx, event.0));
    }
}

fn logging() -> Play {
    Play::new(cast().controller::<Logger>("Logger").event::<Numbered>("Numbered").event::<Unheard>("Unheard"))
}

fn emit_ping(world: &mut Play, source: Actor) {
    world.change(|cx| cx.as_actor(source, |cx| cx.emit(Ping)));
}

fn listen_for_end(cx: &mut WorldCx, ear: Actor, source: Actor) -> Result<(), Refusal> {
    cx.call(ear, |_: &mut Ear, cx| cx.subscribe::<Ended>(source))?
}

#[test]
fn an_event_goes_to_an_actor_to_its_subscribers_or_to_the_world() {
    let mut world = play();
    let source = world.spawn("source", B);
    world.on("A.begin_play", move |cx| done(cx.subscribe::<Ping>(source).and(cx.subscribe::<Ping>(source))));
    world.spawn("fan", (A, B));
    world.edit(|cx| cx.send(source, Ping));
    world.expect("on", "source B.on(Ping)");
    emit_ping(&mut world, source);
    world.expect("on", "fan A.on(Ping)").edit(|cx| cx.broadcast(Ping));
    world.expect("on", "source B.on(Ping), fan A.on(Ping), fan B.on(Ping)");
}

#[test]
fn delivery_is_first_in_first_out() {
    let mut world = logging();
    let [x, y] = [(); 2].map(|()| world.make(Logger));
    world.edit(|cx| {
        (cx.send(y, Numbered(1)), cx.broadcast(Numbered(2)), cx.send(x, Numbered(3)), cx.send(y, Numbered(4)))
    });
    assert_eq!(world.notes(), ["1", "2", "2", "3", "4"]);
}

#[test]
fn events_that_wait_for_begin_play_keep_their_order() {
    let mut world = logging();
    world.on("A.begin_play", |cx| {
        let [x, y] = [cx.spawn(Logger)?, cx.spawn(Logger)?];
        [x, y, x, y].into_iter().zip(1..).for_each(|(to, number)| cx.send(to, Numbered(number)));
        Ok(())
    });
    world.make(A);
    assert_eq!(world.notes(), ["1", "2", "3", "4"]);
}

#[test]
fn a_messages_b_who_answers_a_at_the_same_settle_point() {
    let mut world = play();
    let (a, b) = (world.make(A), world.make(B));
    world.on("A.simulate", move |cx| {
        cx.send(b, Ping);
        Ok(())
    });
    world.on("B.on(Ping)", move |cx| {
        cx.send(a, Pong);
        Ok(())
    });
    let calls = "A.simulate, B.simulate, B.on(Ping), A.on(Pong), A.after_simulate, B.after_simulate";
    world.run(1).expect("simulate on after_simulate", calls);
}

#[test]
fn an_event_outlives_its_sender() {
    let mut world = play();
    let source = world.spawn("source", B);
    let fan = world.on("A.begin_play", move |cx| done(cx.subscribe::<Ping>(source))).spawn("fan", A);
    world.on("B.clear", move |cx| {
        cx.emit(Ping);
        cx.send(fan, Pong);
        Ok(())
    });
    world.destroy(source);
    world.expect("on clear", "source B.clear, fan A.on(Ping), fan A.on(Pong)");
}

#[test]
fn a_destroys_b_during_a_delivery_and_c_still_hears() {
    for to_the_world in [false, true] {
        let mut world = play();
        let source = world.make(());
        world.on("A.begin_play", move |cx| done(cx.subscribe::<Ping>(source)));
        let [_, b, _] = ["a", "b", "c"].map(|name| world.spawn(name, A));
        world.on("a A.on(Ping)", move |cx| cx.as_actor(b, die)?);
        if to_the_world {
            world.edit(|cx| cx.broadcast(Ping))
        } else {
            emit_ping(&mut world, source)
        }
        world.expect("on", "a A.on(Ping), c A.on(Ping)");
    }
}

#[test]
fn a_subscription_ends_when_it_is_cancelled_or_its_owner_ends_even_with_an_event_on_its_way() {
    let ways: [fn(&mut Cx, Actor) -> Result; 3] = [
        |cx, source| {
            assert_eq!([cx.unsubscribe::<Ping>(source), cx.unsubscribe::<Ping>(source)], [true, false]);
            Ok(())
        },
        |cx, _| done(cx.remove::<A>(cx.me()).and_then(|_| cx.add(cx.me(), A))),
        |cx, _| die(cx),
    ];
    for way in ways {
        let mut world = play();
        let source = world.make(());
        world.once("A.begin_play", move |cx| done(cx.subscribe::<Ping>(source))).make(A);
        world.once("A.simulate", move |cx| way(cx, source).and(done(cx.as_actor(source, |cx| cx.emit(Ping))))).run(1);
        emit_ping(&mut world, source);
        world.expect("on", "");
    }
}

#[test]
fn a_subscription_needs_a_handler() {
    let mut world = logging();
    let actor = world.make(Logger);
    let refusal = world.change(|cx| cx.call(actor, |_: &mut Logger, cx| cx.subscribe::<Ping>(actor))).unwrap_err();
    assert_eq!(refusal.to_string(), "`Logger` subscribes to `Ping`, but its `describe` has no handler for it");
}

#[test]
fn an_end_is_heard_exactly_once_whenever_and_however_often_one_subscribes() {
    for moment in ["alive", "ending", "A.end_play", "A.clear", "pending kill", "gone"] {
        let mut world = play();
        let (ear, source) = (world.run(1).make(Ear), world.make(A));
        let twice = move |cx: &mut WorldCx, now| {
            (0..2).filter(|_| moment == now).try_for_each(|_| listen_for_end(cx, ear, source))
        };
        world
            .on("A.end_play", move |cx| done(twice(cx, "A.end_play")))
            .on("A.clear", move |cx| done(twice(cx, "A.clear")));
        world.change(|cx| twice(cx, "alive"));
        world.change(|cx| {
            cx.destroy(source);
            twice(cx, "ending")
        });
        world.change(|cx| twice(cx, "pending kill"));
        world.run(1).change(|cx| twice(cx, "gone"));
        let reason = if moment == "gone" { "" } else { " Destroyed" };
        assert_eq!(world.run(2).notes(), [format!("Ended ?{reason}")], "{moment}");
    }
}

#[test]
fn subscribing_again_while_hearing_an_end_does_not_repeat_it() {
    for dead_already in [false, true] {
        let mut world = play();
        let (ear, source) = (world.make(Ear), world.make(()));
        world.on("Ear.on(Ended)", move |cx| done(cx.subscribe::<Ended>(source)));
        if dead_already {
            world.destroy(source);
        }
        world.change(|cx| listen_for_end(cx, ear, source));
        world.destroy(source);
        assert_eq!(world.notes().len(), 1);
    }
}

#[test]
fn the_end_of_an_actor_that_was_dead_already_is_not_heard_after_unsubscribing() {
    let mut world = play();
    let (ear, source) = (world.make(Ear), world.make(()));
    world.destroy(source);
    world.change(|cx| {
        listen_for_end(cx, ear, source).and(cx.call(ear, |_: &mut Ear, cx| cx.unsubscribe::<Ended>(source)))
    });
    world.expect("*", "");
}

#[test]
fn a_listener_that_has_not_begun_play_hears_of_an_end_afterwards() {
    for dead_already in [false, true] {
        let mut world = play();
        let (ear, source) = (world.make(Spawn::new(Ear).deferred()), world.make(()));
        if dead_already {
            world.destroy(source);
        }
        world.change(|cx| listen_for_end(cx, ear, source));
        world.destroy(source);
        world.run(3).expect("*", "").edit(|cx| cx.init(ear));
        assert_eq!(world.notes(), ["Ended ? Destroyed"]);
    }
}

#[test]
fn a_bow_drops_the_arrows_that_end_and_destroys_the_rest_while_it_walks_its_list() {
    data! { struct Bow { arrows: Vec<Actor> } }
    impl Controller for Bow {
        fn describe(this: &mut Describe<Self>) {
            this.on(|bow, ended: &Ended, _| {
                bow.arrows.retain(|&arrow| arrow != ended.actor);
                Ok(())
            });
            this.on(|bow, _: &Ping, cx| {
                bow.arrows.iter().for_each(|&arrow| assert!(cx.destroy(arrow)));
                Ok(())
            });
        }
        fn simulate(&mut self, cx: &mut Cx) -> Result {
            let arrow = cx.spawn(Spawn::prefab("arrow"))?;
            self.arrows.push(arrow);
            done(cx.subscribe::<Ended>(arrow))
        }
    }
    for arrow in [Prefab::new(), Prefab::new().pooled(Pool::new())] {
        let mut world = Play::new(cast().controller::<Bow>("Bow").prefab("arrow", arrow.life_span(secs(0.05))));
        let bow = world.make(Bow { arrows: Vec::new() });
        assert_eq!((world.run(10).actor_count(), world.of::<Bow>(bow).unwrap().arrows.len()), (4, 3));
        world.edit(|cx| cx.send(bow, Ping));
        assert_eq!((world.actor_count(), world.of::<Bow>(bow).unwrap().arrows.len()), (1, 0));
    }
}

#[test]
fn an_unregistered_type_is_refused_by_name_at_first_use() {
    let mut world = play();
    let actor = world.make(A);
    let advice = "`Unknown` is not registered as an event; add `.event::<Unknown>(..)` to the app";
    world.edit(|cx| cx.send(actor, Unknown));
    assert_eq!(world.fault(), format!("tick 0: edit failed: {advice}"));
    world.edit(|cx| cx.effect(Unknown));
    assert!(world.fault().contains("`Unknown` is not registered as an effect"));
    let refusals = world.edit(|cx| [cx.after(secs(1.0), Unknown).err(), cx.subscribe::<Unknown>(actor).err()]);
    assert_eq!(refusals.map(|refusal| refusal.unwrap().to_string()), [advice; 2]);
    assert!(world.edit(|cx| cx.spawn(Logger)).unwrap_err().to_string().starts_with("`Logger` is not registered"));
}

#[test]
fn sending_what_nothing_in_the_app_handles_is_reported_once() {
    let mut world = logging();
    let actor = world.make(A);
    world.edit(|cx| (cx.send(actor, Unheard), cx.broadcast(Unheard), cx.send(actor, Numbered(1))));
    assert!(world.fault().contains("nothing in the app handles `Unheard`"));
}
