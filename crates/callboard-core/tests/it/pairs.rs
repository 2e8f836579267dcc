//! No limit leaves an actor with half of a pair of events.

use crate::support::*;

fn crowded() -> Play {
    let mut world = Play::new(cast().limits(|limits| (limits.events, limits.settle_rounds) = (50, 20)));
    world.allow_faults();
    world
}

fn flood(cx: &mut WorldCx, actor: Actor) {
    (0..60).for_each(|_| cx.send(actor, Ping));
}

#[test]
fn culled_resumed_and_ended_arrive_though_the_queue_is_full() {
    let mut world = crowded();
    let (ear, sink, dead) = (world.spawn("ear", Ear), world.make(A), world.make(()));
    world.destroy(dead);
    world.change(|cx| {
        cx.set_culled(ear, Cull::Simulation, true)?;
        flood(cx, sink);
        cx.set_culled(ear, Cull::Simulation, false)?;
        cx.call(ear, |_: &mut Ear, cx| cx.subscribe::<Ended>(dead))?
    });
    assert!(world.fault().contains("queued events"));
    assert_eq!(world.notes(), ["Culled ear", "Resumed ear", "Ended ? Destroyed"]);
}

#[test]
fn handlers_that_cull_and_resume_for_ever_are_stopped_after_a_whole_event() {
    let mut world = crowded();
    let ear = world.spawn("ear", Ear);
    world.on("Ear.on(Culled)", |cx| done(cx.set_culled(cx.me(), Cull::Simulation, false)));
    world.on("Ear.on(Resumed)", |cx| done(cx.set_culled(cx.me(), Cull::Simulation, true)));
    world.change(|cx| cx.set_culled(ear, Cull::Simulation, true));
    assert!(world.fault().contains("settle rounds"));
    assert_eq!(world.trace_of(&["on"]).len() % 2 == 1, world.is_culled(ear, Cull::Simulation));
}

#[test]
fn a_listener_that_subscribes_again_at_each_end_is_stopped() {
    let mut world = crowded();
    let (ear, dead) = (world.spawn("ear", Ear), world.make(()));
    world.destroy(dead);
    world.on("Ear.on(Ended)", move |cx| {
        cx.unsubscribe::<Ended>(dead);
        done(cx.subscribe::<Ended>(dead))
    });
    world.change(|cx| cx.call(ear, |_: &mut Ear, cx| cx.subscribe::<Ended>(dead))?);
    assert!(world.fault().contains("settle rounds"));
}

#[test]
fn a_timer_whose_event_finds_the_queue_full_ends() {
    let mut world = crowded();
    let hero = world.make(A);
    world.run(1).change(|cx| cx.possess(Player::FIRST, hero));
    let timer = world.change(|cx| cx.as_actor(hero, |cx| cx.after(Time::ZERO, Pong))?);
    world.once("A.input", |cx| {
        let me = cx.me();
        flood(cx, me);
        Ok(())
    });
    assert!(world.run(1).fault().contains("queued events"));
    assert_eq!(world.time_left(timer), None);
}
