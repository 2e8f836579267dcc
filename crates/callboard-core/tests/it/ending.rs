//! The end of a life: reasons, teardown, pending kill and collection.

use crate::support::*;

fn family(world: &mut Play) -> [Actor; 3] {
    let mut parent = None;
    [("top", 1), ("middle", 2), ("bottom", 3)].map(|(name, points)| {
        let spawn = Spawn::new((S, Health { points })).named(name);
        *parent.insert(world.make(parent.map_or(spawn.clone(), |parent| spawn.parent(parent))))
    })
}

#[test]
fn a_teardown_runs_in_order() {
    let mut world = play();
    let (ear, actor) = (world.make(Ear), world.spawn("x", (A, S, B)));
    world.change(|cx| cx.as_actor(ear, |cx| cx.subscribe::<Ended>(actor))?);
    world.forget().destroy(actor);
    world.expect(
        "*",
        "x S.end_play(Destroyed), x B.end_play(Destroyed), x A.end_play(Destroyed), Ear.on(callboard.Ended)
         x S.clear, x B.clear, x A.clear, x S.post_clear",
    );
    assert_eq!(world.notes(), ["Ended x Destroyed"]);
}

#[test]
fn each_way_to_end_gives_its_reason_to_the_actor_and_its_descendants() {
    type Way = fn(&mut Play, Actor, LevelId);
    let ways: [(&str, Way); 8] = [
        ("Destroyed", |world, actor, _| _ = world.destroy(actor)),
        ("LifeSpanExpired", |world, _, _| _ = world.run(3)),
        ("FailedToStart", |world, actor, _| {
            world.on("B.init", fail).change(|cx| cx.add(actor, B).map(drop));
            world.fault();
        }),
        ("LevelTransition", |world, _, _| _ = world.change(|cx| cx.open_level("empty"))),
        ("LevelTransition", |world, _, level| world.change(|cx| cx.restart_level(level))),
        ("RemovedFromWorld", |world, _, level| world.change(|cx| cx.remove_level(level))),
        ("EndPlayInEditor", |world, _, _| world.shut_down(EndReason::EndPlayInEditor)),
        ("Quit", |world, _, _| world.shut_down(EndReason::Quit)),
    ];
    for (reason, way) in ways {
        let prefab = Prefab::new().named("x").with(A).life_span(secs(0.05)).child(Prefab::new().named("y").with(A));
        let mut world = Play::new(cast().level("one", Level::new().place(prefab)).level("empty", Level::new()));
        let level = world.change(|cx| cx.open_level("one"));
        let actor = world.the("x");
        way(&mut world, actor, level);
        world.expect("end_play", &format!("y A.end_play({reason}), x A.end_play({reason})"));
    }
}

#[test]
fn a_life_span_starts_at_begin_play() {
    let mut world = Play::new(cast().prefab("spark", Prefab::new().life_span(secs(0.5))));
    let spark = world.make(Spawn::prefab("spark").deferred());
    world.run(100).edit(|cx| cx.init(spark));
    assert_eq!(world.life_span(spark), Some(secs(0.5)));
    assert_eq!(world.run_until(99, |world| !world.is_alive(spark)), 30);
}

#[test]
fn a_life_span_can_be_replaced_or_taken_away() {
    let mut world = Play::new(cast().prefab("spark", Prefab::new().life_span(secs(0.5))));
    let [renewed, freed] = [(); 2].map(|()| world.make(Spawn::prefab("spark")));
    world.run(20).edit(|cx| (cx.set_life_span_of(renewed, secs(1.0)), cx.set_life_span_of(freed, None)));
    assert_eq!(world.run_until(99, |world| !world.is_alive(renewed)), 60);
    assert!(world.is_alive(freed));
}

#[test]
fn destroy_marks_at_once_and_only_the_first_call_succeeds() {
    let mut world = play();
    let family = family(&mut world);
    world.edit(|cx| {
        assert_eq!([family[1], family[1], family[2]].map(|actor| cx.destroy(actor)), [true, false, false]);
        assert_eq!(family.map(|actor| cx.stage(actor)), [Stage::Playing, Stage::Ending, Stage::Ending]);
        assert_eq!((cx.actors::<S>().as_slice(), cx.actor_count()), (&family[..1], 1));
        assert_eq!(cx.named("bottom").len() + cx.children(family[0]).len(), 0);
        assert_eq!(cx.of(family[2]), Ok(&Health { points: 3 }));
    });
    assert_eq!(world.of::<Health>(family[2]).unwrap_err().why(), Missing::Gone);
}

#[test]
fn a_destroyed_actor_gets_no_further_phase_hook_or_event() {
    let mut world = play();
    world.spawn("killer", (A, B));
    let victim = world.spawn("victim", (A, B));
    world.once("killer A.simulate", move |cx| {
        cx.send(victim, Ping);
        cx.destroy(victim);
        Ok(())
    });
    world.run(1).expect("simulate on clear", "killer A.simulate, killer B.simulate, victim B.clear, victim A.clear");
}

#[test]
fn a_controller_that_destroys_its_actor_is_the_last_to_hear_the_event() {
    let mut world = play();
    let actor = world.on("A.on(Ping)", die).make((A, B));
    world.edit(|cx| cx.send(actor, Ping));
    world.expect("on", "A.on(Ping)");
}

#[test]
fn an_enemy_that_is_poisoned_and_killed_in_one_tick_poisons_no_later_occupant() {
    fn poison(cx: &mut Cx) -> Result {
        let enemy = cx.var(cx.me(), "enemy")?;
        cx.send(enemy, Ping);
        cx.as_actor(enemy, |cx| cx.every(cx.ticks(1), Ping))??;
        cx.of_mut::<Health>(enemy)?.points -= 1;
        match cx.add(enemy, C) {
            Err(Refusal::NotAlive(_)) => Ok(()),
            added => done(added),
        }
    }
    fn kill(cx: &mut Cx) -> Result {
        cx.destroy(cx.var(cx.me(), "enemy")?);
        Ok(())
    }
    for [first, second] in [[poison, kill], [kill, poison]] {
        let mut world = play();
        let (hero, enemy) = (world.make((A, B)), world.make((S, Health { points: 5 })));
        world.change(|cx| cx.set_var(hero, "enemy", enemy));
        let next = world.once("A.simulate", first).once("B.simulate", second).run(2).make((S, Health { points: 5 }));
        assert_eq!(next.index(), enemy.index());
        world.run(3).expect("on", "");
        assert_eq!((world.has::<C>(next), world.of(next)), (false, Ok(&Health { points: 5 })));
    }
}

#[test]
fn children_are_torn_down_first_and_each_hook_can_reach_its_ancestors() {
    let mut world = play();
    let [top, ..] = family(&mut world);
    for hook in ["S.end_play", "S.clear", "S.post_clear"] {
        world.on(hook, |cx| {
            let lineage = std::iter::successors(Some(cx.me()), |&node| cx.parent(node));
            let line: String =
                lineage.filter_map(|node| Some(cx.of::<Health>(node).ok()?.points.to_string())).collect();
            note(cx, line)
        });
    }
    world.destroy(top);
    world.expect("post_clear", "bottom S.post_clear, middle S.post_clear, top S.post_clear");
    assert_eq!(world.notes(), ["321", "321", "21", "21", "21", "1", "1", "1", ""]);
}

#[test]
fn a_teardown_hook_can_destroy_its_parent_and_spawn() {
    let mut world = play();
    let [top, _, bottom] = family(&mut world);
    world.on("bottom S.end_play", move |cx| {
        cx.destroy(top);
        done(cx.spawn(Spawn::new(A).named("loot")))
    });
    world.forget().destroy(bottom);
    world.expect("begin_play clear", "bottom S.clear, loot A.begin_play, middle S.clear, top S.clear");
}

#[test]
fn a_teardown_hook_that_fails_or_panics_stops_no_other() {
    let calls = "S.end_play(Destroyed), B.end_play(Destroyed), A.end_play(Destroyed), S.clear, B.clear, A.clear, \
        S.post_clear, S.begin_destroy, S.ready_to_finish_destroy, S.finish_destroy";
    let ways: [fn(&mut Cx) -> Result; 2] = [fail, |_| panic!("no luck")];
    for (call, way) in calls.split(", ").flat_map(|call| ways.map(|way| (call, way))) {
        let mut world = play();
        world.allow_faults();
        let actor = world.on(call.trim_end_matches("(Destroyed)"), way).make((S, A, B));
        world.forget().destroy(actor);
        world.run(1).expect("*", calls).fault();
        assert_eq!(world.stage(actor), Stage::Gone);
    }
}

#[test]
fn collection_comes_at_the_end_of_the_next_tick() {
    let mut world = Play::new(cast().level("one", Level::new()).first_level("one"));
    let actor = world.on("S.simulate", die).make(S);
    world.make(A);
    assert!(world.level_of(actor).is_some());
    world.run(1).forget();
    assert_eq!((world.stage(actor), world.level_of(actor)), (Stage::PendingKill, None));
    assert_ne!(world.make(()).index(), actor.index());
    world.run(1).expect(
        "*",
        "A.before_simulate, A.simulate, A.after_simulate, S.begin_destroy, S.ready_to_finish_destroy, S.finish_destroy",
    );
    assert_eq!((world.stage(actor), world.make(()).index()), (Stage::Gone, actor.index()));
}

data! { struct Slow { asked: u32 } }

impl Script for Slow {
    fn begin_destroy(&mut self, _: &mut Cx) -> Result {
        Ok(())
    }
    fn ready_to_finish_destroy(&mut self, _: &mut Cx) -> Result<bool> {
        self.asked += 1;
        Ok(self.asked == 3)
    }
    fn finish_destroy(&mut self, _: &mut Cx) -> Result {
        Ok(())
    }
}

#[test]
fn a_script_is_asked_each_tick_until_it_is_ready_and_holds_back_no_other() {
    let mut world = Play::new(cast().controller::<Slow>("Slow"));
    let actors = [world.make(Slow { asked: 0 }), world.make(())];
    world.edit(|cx| actors.map(|actor| cx.destroy(actor)));
    world.run(1).expect("*", "Slow.begin_destroy, Slow.ready_to_finish_destroy");
    assert_eq!(actors.map(|actor| world.stage(actor)), [Stage::PendingKill, Stage::Gone]);
    world.run(1).expect("*", "Slow.ready_to_finish_destroy");
    world.run(2).expect("*", "Slow.ready_to_finish_destroy, Slow.finish_destroy");
}

#[test]
fn shutting_down_ends_every_actor_and_collects_all_without_waiting() {
    let mut world = Play::new(cast().controller::<Slow>("Slow"));
    let actors = [world.make(Slow { asked: 0 }), world.make(S), world.make(Spawn::new(A).deferred())];
    world.destroy(actors[0]);
    world.change(|cx| cx.set_persistent(actors[1], true));
    world.forget().shut_down(EndReason::Quit);
    world.expect(
        "*",
        "S.end_play(Quit), S.clear, S.post_clear
         Slow.begin_destroy, Slow.finish_destroy, S.begin_destroy, S.finish_destroy",
    );
    assert_eq!(actors.map(|actor| world.stage(actor)), [Stage::Gone; 3]);
    assert_eq!(world.edit(|cx| cx.spawn(A)), Err(Refusal::Closed("is shut down")));
}

#[test]
fn what_is_spawned_during_a_shutdown_ends_before_it_starts_and_its_spawner_goes_on() {
    let mut world = Play::new(cast().prefab("loot", Prefab::new().with((S, B)).pooled(Pool::new())));
    let drop_loot = |cx: &mut Cx| {
        let (loot, _) = (cx.spawn((S, B, Health { points: 1 }))?, cx.spawn(Spawn::prefab("loot").deferred())?);
        cx.of_mut::<Health>(loot)?.points += 1;
        cx.send(loot, Ping);
        note(cx, "went on")
    };
    world.on("A.end_play", drop_loot).on("S.finish_destroy", drop_loot).make((S, A));
    world.forget().shut_down(EndReason::Quit);
    world.expect(
        "*",
        "S.end_play(Quit), A.end_play(Quit), S.clear, A.clear, S.post_clear, S.begin_destroy, S.finish_destroy",
    );
    assert_eq!((world.notes().len(), world.actor_count()), (2, 0));
}

#[test]
fn a_pending_kill_is_out_of_its_level() {
    let mut world = Play::new(cast().level("yard", Level::new().place(Prefab::new().named("x"))).first_level("yard"));
    let actor = world.the("x");
    assert!(world.edit(|cx| cx.destroy(actor) && cx.level_of(actor).is_some()));
    assert_eq!((world.stage(actor), world.level_of(actor)), (Stage::PendingKill, None));
}

#[test]
fn dropping_a_world_runs_no_hook() {
    let mut world = play();
    let ran = std::sync::Arc::new(std::sync::atomic::AtomicU32::new(0));
    for hook in ["S.end_play", "S.clear", "S.finish_destroy"] {
        let ran = ran.clone();
        world.on(hook, move |_| {
            ran.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            Ok(())
        });
    }
    world.make(S);
    drop(World::clone(&world));
    world.shut_down(EndReason::Quit);
    assert_eq!(ran.load(std::sync::atomic::Ordering::Relaxed), 3);
}
