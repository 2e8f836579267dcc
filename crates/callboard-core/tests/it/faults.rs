//! Errors and panics in hooks.

use crate::support::*;
use callboard_core::testing::TestWorld;
use std::sync::{Arc, Mutex};

#[test]
fn a_fault_names_the_actor_controller_hook_and_tick() {
    let mut world = play();
    let actor = world.run(2).spawn("hero", (A, B));
    world.on("A.simulate", fail).on("B.on(Ping)", |_| panic!("out of {}", "luck")).allow_faults();
    world.run(1).edit(|cx| cx.send(actor, Ping));
    assert_eq!(
        world.faults(),
        ["tick 3: hero #0.1 A.simulate failed: no luck", "tick 3: hero #0.1 B.on(Ping) panicked: out of luck"]
    );
}

#[test]
fn an_error_stops_nothing_and_a_panic_disables_that_controller_alone() {
    for tracing in [true, false] {
        let mut world = play();
        let actors = ["x", "erring", "panicking", "z"].map(|name| world.spawn(name, (A, B)));
        world.on("A.simulate", |cx| {
            let name = cx.name(cx.me()).unwrap().to_owned();
            note(cx, name)
        });
        world.on("erring A.simulate", fail).on("panicking A.simulate", |_| panic!("no luck")).allow_faults();
        world.set_tracing(tracing);
        assert_eq!(world.run(2).notes(), ["x", "erring", "panicking", "z", "x", "erring", "z"]);
        let who = |fault: &String| fault.split(' ').nth(2).unwrap().to_owned();
        assert_eq!(world.faults().iter().map(who).collect::<Vec<_>>(), ["erring", "panicking", "erring"]);
        let copy = World::clone(&world);
        assert_eq!((copy.is_enabled::<A>(actors[2]), copy.is_enabled::<B>(actors[2])), (false, true));
    }
}

#[test]
fn a_controller_that_panicked_is_still_ended_and_cleared() {
    let mut world = play();
    let actor = world.on("A.simulate", |_| panic!("no luck")).make(A);
    world.allow_faults();
    world.run(1).forget().destroy(actor);
    world.expect("*", "A.end_play(Destroyed), A.clear").fault();
}

#[test]
fn a_panic_inside_a_call_gives_the_callee_back() {
    let mut world = play();
    let callee = world.make(Keep(1));
    world.on("A.simulate", move |cx| {
        cx.call(callee, |keep: &mut Keep, _| {
            keep.0 = 2;
            panic!("no luck")
        })?
    });
    world.allow_faults().edit(|cx| cx.spawn(A)).unwrap();
    world.run(1).fault();
    assert_eq!(world.of(callee), Ok(&Keep(2)));
}

#[test]
fn a_panic_in_rendering_stops_only_that_view() {
    data! { struct Glitch(bool); }
    impl Controller for Glitch {
        fn render(&self, _: &mut RenderCx) -> Result {
            assert!(!self.0, "no luck");
            Ok(())
        }
    }
    let mut world = Play::new(cast().controller::<Glitch>("Glitch"));
    world.spawn("bad", (Glitch(true), A));
    world.spawn("good", Glitch(false));
    let before = world.checksum();
    world.render(Frame::new(0.0, 0.0));
    assert_eq!(world.fault(), "tick 0: bad #0.1 Glitch.render panicked: no luck");
    world.forget().render(Frame::new(0.0, 0.0));
    assert_eq!(world.expect("render", "bad A.render, good Glitch.render").checksum(), before);
}

#[test]
fn faults_are_not_state_and_the_handler_only_observes() {
    let [mut watched, mut quiet] = [play(), play()];
    let seen = Arc::new(Mutex::new(Vec::new()));
    let sink = seen.clone();
    watched.on("A.simulate", fail).on_fault(move |fault| sink.lock().unwrap().push(fault.place().tick));
    watched.make(A);
    quiet.make(A);
    assert_eq!(watched.run(2).checksum(), quiet.run(2).checksum());
    assert_eq!(
        (&seen.lock().unwrap()[..], watched.fault_count(), World::clone(&watched).fault_count()),
        (&[1, 2][..], 2, 0)
    );
}

#[test]
#[should_panic = "A.simulate failed: no luck"]
fn a_fault_fails_a_test() {
    let mut world = play();
    world.on("A.simulate", fail).make(A);
    world.run(1);
}

#[test]
#[should_panic = "edit failed: no luck"]
fn a_fault_in_a_tests_last_edit_fails_it_too() {
    TestWorld::new(&cast().build().unwrap()).edit(|cx| cx.report(Error::msg("no luck")));
}

#[test]
fn by_default_faults_are_logged_without_flooding() {
    #[derive(Clone, Default)]
    struct Log(Arc<Mutex<Vec<u8>>>);
    impl std::io::Write for Log {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.lock().unwrap().write(bytes)
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let (mut world, log) = (play(), Log::default());
    world.on("A.simulate", fail).make(A);
    let (mut unwatched, writer) = (World::clone(&world), log.clone());
    let logger = tracing_subscriber::fmt().with_writer(move || writer.clone()).finish();
    tracing::subscriber::with_default(logger, || (0..500).for_each(|_| unwatched.step(&Inputs::new())));
    let log = String::from_utf8(log.0.lock().unwrap().clone()).unwrap();
    let ticks = log.lines().map(|line| line.split("tick ").nth(1).unwrap().split(':').next().unwrap());
    assert_eq!(ticks.collect::<Vec<_>>(), ["1", "2", "3", "10", "100"]);
}

#[test]
fn a_panic_in_the_hosts_edit_is_the_hosts_and_leaves_the_world_at_rest() {
    let mut world = play();
    let edit = std::panic::AssertUnwindSafe(|| world.edit(|cx| cx.spawn(A).map(|_| panic!("no luck"))));
    assert!(std::panic::catch_unwind(edit).is_err());
    world.expect("begin_play", "A.begin_play");
}

#[test]
#[should_panic(expected = "A.simulate failed: no luck")]
fn a_fault_fails_a_test_that_has_not_asked_for_it() {
    let mut world = play();
    world.on("A.simulate", fail).make(A);
    world.run(1);
}

#[test]
fn a_panic_in_an_events_drop_is_a_fault_wherever_the_event_ends() {
    data! { struct Dud; struct Holder; }
    impl Drop for Dud {
        fn drop(&mut self) {
            assert!(std::thread::panicking(), "dud");
        }
    }
    impl Controller for Holder {
        fn describe(this: &mut Describe<Self>) {
            this.on(|_, _: &Dud, _| Ok(()));
        }
    }
    fn arm(cx: &mut WorldCx, actor: Actor, ticks: u32) -> Result<(), Refusal> {
        cx.call(actor, |_: &mut Holder, cx| cx.after(cx.ticks(ticks), Dud).and(cx.after(cx.ticks(ticks), Dud)))?
            .map(drop)
    }
    fn send(cx: &mut WorldCx, actor: Actor) -> Result<(), Refusal> {
        (0..2).for_each(|_| cx.send(actor, Dud));
        Ok(())
    }
    let ways: [Verb; 7] = [
        send,
        |cx, actor| send(cx, actor).map(|()| _ = cx.destroy(actor)),
        |cx, _| cx.spawn(Spawn::new(Holder).deferred().named("late")).and_then(|late| send(cx, late)),
        |cx, actor| arm(cx, actor, 1),
        |cx, actor| arm(cx, actor, 9).map(|()| _ = cx.destroy(actor)),
        |cx, actor| arm(cx, actor, 9).and(cx.remove::<Holder>(actor)).map(drop),
        |cx, _| cx.after(secs(9.0), Dud).and(cx.after(secs(9.0), Dud)).map(drop),
    ];
    for (nth, way) in ways.into_iter().enumerate() {
        let mut world = Play::new(cast().controller::<Holder>("Holder").event::<Dud>("Dud"));
        let actor = world.make(Holder);
        world.allow_faults();
        world.change(|cx| way(cx, actor));
        world.run(2).shut_down(EndReason::Quit);
        let faults = world.faults();
        assert!(faults.len() == 2 && faults.iter().all(|it| it.ends_with("drop panicked: dud")), "{nth}: {faults:?}");
    }
}
