//! The limits, and runaway cascades.
//!
//! The limits on actors and events are lowered here. With `CALLBOARD_FULL_LIMITS` set they are the defaults, which
//! takes an optimised build.

use crate::support::*;

data! {
    struct Breeder(u32);
    struct Echo;
    struct Phoenix;
    struct Domino(Option<Actor>);
}

impl Controller for Breeder {
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        (0..self.0).try_for_each(|_| done(cx.spawn(self.clone())))
    }
}

impl Controller for Echo {
    fn describe(this: &mut Describe<Self>) {
        this.on(|_, _: &Ping, cx| {
            (0..2).for_each(|_| cx.send(cx.me(), Ping));
            Ok(())
        });
    }
}

impl Controller for Phoenix {
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        die(cx)
    }
    fn end_play(&mut self, _: EndReason, cx: &mut Cx) -> Result {
        (0..2).try_for_each(|_| done(cx.spawn(Self)))
    }
}

impl Controller for Domino {
    fn end_play(&mut self, _: EndReason, cx: &mut Cx) -> Result {
        self.0.into_iter().for_each(|next| _ = cx.destroy(next));
        done(cx.spawn(()))
    }
}

/// A world that does not trace, and its limit on actors and on events.
fn limited() -> (Play, usize) {
    let most = if std::env::var_os("CALLBOARD_FULL_LIMITS").is_some() { Limits::default().actors } else { 5000 };
    let mut app = cast();
    app.controller::<Breeder>("Breeder").controller::<Echo>("Echo").controller::<Phoenix>("Phoenix");
    let mut world =
        Play::new(app.controller::<Domino>("Domino").limits(|limits| (limits.actors, limits.events) = (most, most)));
    world.set_tracing(false);
    (world, most)
}

/// How often `verb` succeeds, and its refusal then.
fn until_refused<T>(mut verb: impl FnMut() -> Result<T, Refusal>) -> (usize, String) {
    (0..).find_map(|count| Some((count, verb().err()?.to_string()))).unwrap()
}

fn reached(limit: usize, what: &str) -> (usize, String) {
    (limit, format!("the limit of {limit} {what} was reached"))
}

#[test]
fn the_defaults_are_as_documented() {
    let Limits { actors, hierarchy, calls, settle_rounds, events, .. } = Limits::default();
    assert_eq!([actors, hierarchy, calls, settle_rounds, events], [4_000_000, 256, 64, 1000, 4_000_000]);
    assert_eq!([Limits::CONTROLLER_TYPES, Limits::NESTING, Limits::FILE_BYTES], [1024, 64, 256 << 20]);
}

#[test]
fn one_actor_too_many_is_refused_until_one_is_torn_down() {
    let (mut world, most) = limited();
    let first = world.make(());
    assert_eq!(
        world.edit(|cx| until_refused(|| cx.spawn(Health { points: 1 }))),
        (most - 1, reached(most, "actors").1)
    );
    world.destroy(first);
    world.make(());
}

#[test]
fn a_hierarchy_that_is_too_deep_is_refused_whether_spawned_or_moved() {
    let (mut world, _) = limited();
    let mut last = None;
    let outcome = world.edit(|cx| {
        until_refused(|| {
            cx.spawn(last.map_or(Spawn::new(()), |last| Spawn::new(()).parent(last))).map(|new| last = Some(new))
        })
    });
    assert_eq!(outcome, reached(256, "levels of hierarchy"));
    let (above_last, pair) = (world.parent(last.unwrap()), world.make(()));
    world.make(Spawn::new(()).parent(pair));
    assert_eq!(world.edit(|cx| cx.set_parent(pair, above_last)).unwrap_err().to_string(), outcome.1);
    world.change(|cx| cx.set_parent(pair, cx.parent(above_last.unwrap())));
}

#[test]
fn calls_that_nest_too_deeply_are_refused() {
    fn dive(cx: &mut WorldCx, depth: usize) -> (usize, String) {
        let next = cx.spawn(Keep(0)).unwrap();
        cx.call(next, |_: &mut Keep, cx| dive(cx, depth + 1)).unwrap_or_else(|refusal| (depth, refusal.to_string()))
    }
    assert_eq!(limited().0.edit(|cx| dive(cx, 0)), reached(64, "nested calls"));
}

#[test]
fn too_many_controller_types_are_refused() {
    let mut app = App::builder();
    (0..1025).for_each(|_| _ = app.controller::<A>("A"));
    assert_eq!(app.build().unwrap_err().to_string(), reached(1024, "controller types").1);
}

#[test]
fn too_many_timers_are_refused() {
    let (mut world, most) = limited();
    assert_eq!(world.edit(|cx| until_refused(|| cx.after(secs(9.0), Ping))), reached(most, "timers"));
}

#[test]
fn too_many_events_at_once_are_dropped_with_one_fault() {
    let (mut world, most) = limited();
    let actor = world.make(());
    world.edit(|cx| (0..2 * most).for_each(|_| cx.send(actor, Ping)));
    assert!(world.fault().contains(&reached(most, "queued events").1));
}

#[test]
fn too_many_effects_that_the_host_has_not_taken_are_refused() {
    let (mut world, most) = limited();
    world.edit(|cx| (0..=most).for_each(|_| cx.effect(Quit)));
    assert!(world.fault().ends_with(&reached(most, "effects that the host has not taken").1));
}

#[test]
fn an_endless_exchange_of_events_is_dropped_with_one_fault_that_shows_its_chain() {
    let mut world = play();
    let actor = world.make(A);
    world.on("A.on(Ping)", |cx| done(cx.as_actor(cx.me(), |cx| cx.send(cx.me(), Pong))));
    world.on("A.on(Pong)", |cx| done(cx.as_actor(cx.me(), |cx| cx.send(cx.me(), Ping))));
    world.edit(|cx| cx.send(actor, Ping));
    assert_eq!(
        world.fault(),
        "tick 0: settle failed: a runaway cascade was dropped, as the limit of 1000 settle rounds was reached; \
         it went on: event Pong for #0.1 -> event Ping for #0.1 -> and so on"
    );
    world.forget().run(1).expect("*", "A.before_simulate, A.simulate, A.after_simulate");
}

#[test]
fn events_that_multiply_are_dropped_with_one_fault() {
    let (mut world, most) = limited();
    let actor = world.make(Echo);
    world.edit(|cx| cx.send(actor, Ping));
    let fault = world.fault();
    assert!(
        fault.contains(&reached(most, "queued events").1) && fault.ends_with("event Ping for #0.1 -> and so on"),
        "{fault}"
    );
}

#[test]
fn spawns_that_go_on_or_multiply_are_dropped_with_one_fault() {
    for litter in [1, 2, 10, 1000] {
        let (mut world, most) = limited();
        world.make(Breeder(litter));
        let (fault, limit) =
            (world.fault(), if litter == 1 { reached(1000, "settle rounds") } else { reached(most, "actors") });
        assert!(fault.contains(&limit.1) && fault.contains("start (Breeder)"), "{fault}");
    }
}

#[test]
fn actors_that_respawn_as_they_end_are_dropped_with_one_fault() {
    let (mut world, _) = limited();
    world.make(Phoenix);
    assert!(world.fault().contains("(Phoenix)"));
    assert_eq!(world.run(1).actor_count(), 0);
}

#[test]
fn teardowns_still_finish_when_a_cascade_is_dropped() {
    let (mut world, _) = limited();
    let first = world.change(|cx| (0..1500).try_fold(None, |next, _| cx.spawn(Domino(next)).map(Some)));
    world.destroy(first.unwrap());
    assert!(world.fault().contains("end (Domino)"));
    assert_eq!(world.actors::<Domino>().len(), 0);
}

#[test]
fn a_game_can_raise_a_limit() {
    let mut world = Play::new(cast().controller::<Domino>("Domino").limits(|limits| limits.settle_rounds = 2000));
    let first = world.change(|cx| (0..1500).try_fold(None, |next, _| cx.spawn(Domino(next)).map(Some)));
    world.destroy(first.unwrap());
    assert_eq!(world.actor_count(), 1500);
}

#[test]
fn nesting_in_a_file_is_refused_at_its_limit() {
    for (open, close) in [("[", "]"), ("(", ")"), ("Some(", ")"), ("(a: ", ")"), ("{1: ", "}")] {
        let nested = |depth| {
            Value::from_ron(&Source::new("deep.ron", format!("{}0{}", open.repeat(depth), close.repeat(depth))))
        };
        nested(64).unwrap();
        for depth in [65, 1_000_000] {
            assert_eq!(nested(depth).unwrap_err().message(), reached(64, "levels of nesting").1);
        }
    }
}

#[test]
fn prefabs_that_nest_too_deeply_or_double_at_each_level_are_refused() {
    let build = |count: u32, around: &dyn Fn(Prefab) -> Prefab| {
        let mut app = cast();
        (0..count)
            .for_each(|nth| _ = app.prefab(format!("{nth:03}"), around(Prefab::extending(format!("{:03}", nth + 1)))));
        app.prefab(format!("{count:03}"), Prefab::new()).build().unwrap_err().to_string()
    };
    assert!(build(100, &|base| base).ends_with(&reached(64, "prefabs within prefabs").1));
    assert!(
        build(60, &|base| Prefab::new().child(base.clone()).child(base)).ends_with(&reached(4_000_000, "actors").1)
    );
    let deep = |base| (0..250).fold(base, |below, _| Prefab::new().child(below));
    assert!(build(60, &deep).ends_with(&reached(256, "levels of hierarchy").1));
}

#[test]
fn a_file_that_is_too_large_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(Limits::FILE_BYTES as u64 + 1).unwrap();
    assert_eq!(Source::read(file.path()).unwrap_err().message(), "the file is over the limit of 256 MiB");
}

#[test]
fn paired_events_arrive_past_the_limit_of_events_and_when_a_cascade_is_dropped() {
    let (mut world, most) = limited();
    let (actor, other) = (world.make(A), world.make(()));
    world.set_tracing(true);
    world.edit(|cx| {
        (0..=most).for_each(|_| cx.send(other, Ping));
        cx.send_paired(actor, Ping);
        cx.send_paired(actor, Pong);
    });
    assert!(world.fault().contains(&reached(most, "queued events").1));
    world.expect("*", "A.on(Ping), A.on(Pong)");
}
